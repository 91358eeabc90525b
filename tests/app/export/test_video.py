import json
import os
import subprocess
import sys

import av
import numpy as np
import pytest

import dreamviz
from dream_engine.errors import ParameterError
from dreamviz.export import mp4, tasks
from dreamviz.export.shots import named_shots, sight_of
from dreamviz.export.video import VideoStyle, write_video

SMALL = VideoStyle((640, 360), 25)


def decoded(path):
    """The pictures with their times, and the sound with its rate and its first sample's time."""
    with av.open(str(path)) as file:
        frames = list(file.decode())
    pictures = [
        (f.time, f.to_ndarray(format="rgb24").astype(int)) for f in frames if isinstance(f, av.VideoFrame)
    ]
    sound = [frame for frame in frames if isinstance(frame, av.AudioFrame)]
    return pictures, np.hstack([frame.to_ndarray() for frame in sound]), sound[0].sample_rate, sound[0].time


def meeting(pictures):
    """When the playhead is nearest the click. Both are upright lines; only the click stays where it is."""
    rows = np.array([picture[120:140].sum(axis=(0, 2)) for _, picture in pictures])[:, 50:-80]
    still = np.median(rows, axis=0)
    light = np.maximum(still - np.median(still), 0) * (still > 0.8 * still.max())
    click, playheads = np.average(np.arange(len(still)), weights=light), np.abs(rows - still).argmax(axis=1)
    in_sight = np.abs(rows - still).max(axis=1) > 1000  # beyond the crop, all that moves is the codec's noise
    return pictures[np.where(in_sight, np.abs(playheads - click), np.inf).argmin()][0]


@pytest.mark.parametrize(("rate", "written"), [(44_100, 44_100), (16_000, 16_000), (37_000, 48_000)])
def test_a_click_is_heard_within_a_frame_of_being_seen(qapp, tmp_path, rate, written):
    samples = np.zeros(3 * rate)
    samples[round(1.9 * rate)] = 0.9
    sight = sight_of(dreamviz.analyze(samples, sample_rate=rate, backend="cpu"), 0.7, 2.7)
    assert not write_video(sight, named_shots("spectrogram"), tmp_path / "a.mp4", SMALL)
    pictures, sound, sound_rate, first = decoded(tmp_path / "a.mp4")
    heard = first + np.abs(sound[0]).argmax() / sound_rate
    assert (len(pictures), sound_rate) == (50, written)
    assert heard == pytest.approx(1.2, abs=0.001)
    assert abs(meeting(pictures) - heard) < 1 / 25


def test_the_command_needs_no_display_and_keeps_the_sound(beep_file, tmp_path):
    out = tmp_path / "a b 鳥.mp4"
    words = [
        "--panels",
        "all",
        "--from",
        "2",
        "--to",
        "3",
        "--span",
        "0.5",
        "--size",
        "960x540",
        "--fps",
        "10",
    ]
    environment = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "QT_QPA_PLATFORM")}
    subprocess.run(
        [sys.executable, "-m", "dreamviz", "video", beep_file, "--out", out, *words],
        check=True,
        env=environment,
    )
    with av.open(str(out)) as file:
        assert [stream.codec_context.name for stream in file.streams] == ["h264", "aac"]
        assert json.loads(file.metadata["comment"])["range_s"] == [2, 3]
    pictures, (left, right), rate, _ = decoded(out)
    assert (len(pictures), pictures[0][1].shape, rate) == (10, (540, 960, 3), 44_100)
    assert left[22_500:26_000].std() == pytest.approx(0.5 / 2**0.5, rel=0.03) and right.std() < 0.003


def test_without_an_h264_encoder_it_falls_back_and_says_so(qapp, demo, tmp_path, monkeypatch):
    monkeypatch.setattr(mp4, "ENCODERS", {"absent264": {}, "mpeg4": mp4.ENCODERS["mpeg4"]})
    assert "MPEG-4" in write_video(sight_of(demo, 1, 1.4), named_shots("tau"), tmp_path / "a.mp4", SMALL)
    assert len(decoded(tmp_path / "a.mp4")[0]) == 10


def test_the_windows_video_shows_the_chosen_layer_of_a_stack(qapp, beep_file, tmp_path):
    dreamviz.analyze(beep_file, model="stack", backend="cpu").save(saved := tmp_path / "a.dreamviz")
    plots = []
    for layer in (0, 1):
        tasks.film(
            saved, named_shots("tau"), (2.5, 2.6), layer, tmp_path / "a.mp4", SMALL, [], lambda _: None
        )
        plots.append(decoded(tmp_path / "a.mp4")[0][0][1][40:])  # below the title
    assert np.abs(plots[0] - plots[1]).max() > 100


def test_stopping_leaves_the_old_file(qapp, demo, tmp_path):
    def progress(share):
        if share > 0.01:
            raise KeyboardInterrupt

    (out := tmp_path / "a.mp4").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_video(sight_of(demo), named_shots("tau"), out, SMALL, progress=progress)
    assert list(tmp_path.iterdir()) == [out] and out.read_text() == "old"


@pytest.mark.parametrize(
    "options", [{"size": (641, 360)}, {"size": (8000, 4000)}, {"rate": 500}, {"span": 0}]
)
def test_impossible_videos_are_refused(options):
    with pytest.raises(ParameterError, match="Give"):
        VideoStyle(**options)
