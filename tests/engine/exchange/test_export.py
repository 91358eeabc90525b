import csv
import json

import numpy as np
import pytest
import soundfile

import dreamviz
from dream_engine.audio.decode import AudioFile
from dream_engine.exchange import traces
from dream_engine.exchange.clips import write_clips
from dream_engine.exchange.label import Label


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "FLOAT"])
def test_clips_keep_every_sample(tmp_path, subtype):
    path = tmp_path / "night.wav"
    soundfile.write(path, np.random.default_rng(0).uniform(-0.1, 0.1, (96_000 * 3, 2)), 96_000, subtype)
    samples = soundfile.read(path)[0]
    labels = [
        Label(0.25, 0.5, "../a:b"),
        Label(0.25, 0.5, "../A:B"),
        Label(2.75, 3, "é" * 300),
        Label(9, 9, ""),
    ]
    clips = write_clips(AudioFile(path), labels, tmp_path / "clips", 0.5)
    assert [clip.name for clip in clips[:2]] == ["night_00000.250s_a-b.wav", "night_00000.250s_A-B_2.wav"]
    assert sorted(clips) == sorted((tmp_path / "clips").iterdir()) and len(clips) == 3
    assert (soundfile.info(clips[0]).subtype, soundfile.info(clips[0]).samplerate) == (subtype, 96_000)
    assert np.array_equal(soundfile.read(clips[0])[0], samples[:96_000])
    assert np.array_equal(soundfile.read(clips[2])[0], samples[216_000:])
    assert not set(clips) & set(write_clips(AudioFile(path), labels, tmp_path / "clips"))


def test_traces_hold_the_analysis(demo, tmp_path, monkeypatch):
    monkeypatch.setattr(traces, "_BLOCK", 1000)
    fork = demo.fork(at=10, plasticity=0)
    fork.export(tmp_path / "a.npz")
    fork.export(tmp_path / "a.traces.csv")
    rows = list(csv.reader((tmp_path / "a.traces.csv").read_text().splitlines()))
    assert rows[0][:2] == ["time (s)", "error (dB)"] and {len(row) for row in rows} == {len(rows[0])}
    table = np.array([row[:-1] for row in rows[1:]], float)
    with np.load(tmp_path / "a.npz") as arrays:
        for place, name in enumerate(traces.COLUMNS):
            assert np.array_equal(arrays[name], getattr(fork, name))
            np.testing.assert_allclose(table[:, place], arrays[name], rtol=1e-6)
        about = json.loads(arrays["about"].item())
    assert about == json.loads(rows[1][-1])
    assert (about["model"]["digest"], about["units"]["tau"]) == (demo.model.digest, "ms")
    assert about["parameters"] == demo.model.parameters._asdict()
    assert [(edit["frame"], edit["name"]) for edit in about["edits"]] == [(1000, "plasticity")]


@pytest.mark.parametrize("name", ["a.csv", "a.TXT", "a.selections.txt"])
def test_exported_events_score_perfectly_against_their_analysis(demo, tmp_path, name):
    demo.export(tmp_path / name)
    assert dreamviz.compare(demo.events, dreamviz.read_labels(tmp_path / name), 1e-6).f1 == 1


def test_an_export_refuses_a_wrong_name(voice_file):
    analysis = dreamviz.analyze(voice_file, backend="cpu")
    for format, cause in (
        (None, "Cannot tell"),
        ("csv", "is an input"),
        ("npz", "End it"),
        ("x", "no format"),
    ):
        with pytest.raises(dreamviz.DreamvizError, match=cause):
            analysis.export(voice_file, format)


@pytest.mark.soak
def test_crowsetta_opens_the_labels(demo, tmp_path):
    crowsetta = pytest.importorskip("crowsetta")
    demo.export(tmp_path / "a.txt")
    demo.export(tmp_path / "a.selections.txt")
    formats = crowsetta.formats.bbox
    for opened in (
        formats.AudBBox.from_file(tmp_path / "a.txt"),
        formats.Raven.from_file(tmp_path / "a.selections.txt"),
    ):
        assert sorted(box.onset for box in opened.to_bbox()) == pytest.approx([e.time for e in demo.events])
