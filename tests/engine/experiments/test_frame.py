import json
import math
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from dream_engine.dream.model import load_model
from dream_engine.errors import AudioError, ParameterError
from dream_engine.experiments.estimate import estimate, judged, saving
from dream_engine.experiments.material import Material
from dream_engine.experiments.progress import shares, unwatched
from dream_engine.experiments.table import experiment_name, run_experiment


def test_the_interval_is_students():
    found = estimate([1, 2, 3, math.nan])
    assert (found.mean, found.sd, found.count) == (2, 1, 3)
    assert found.high == pytest.approx(2 + 4.3027 / math.sqrt(3), abs=1e-3)
    assert found.text(".1f", " dB") == "2.0 ± 2.5 dB"
    assert saving([11, 22], [10, 20]).change("error") == "10.0 ± 0.0% more error"


@pytest.mark.parametrize(
    ("values", "limits", "verdict"),
    [
        ([9, 10, 11], {"above": 5}, "reproduced"),
        ([9, 10, 11], {"above": 9}, "inconclusive"),
        ([9, 10, 11], {"above": 13}, "not reproduced"),
        ([9, 10, 11], {"below": 5, "ours": True}, "missed"),
        ([9, 10, 11], {"below": 13, "ours": True}, "met"),
        ([0, 0, 0], {"above": 0}, "not reproduced"),
        ([100], {"above": 0}, "inconclusive"),
        ([], {"above": 0}, "inconclusive"),
    ],
)
def test_a_verdict_needs_the_whole_interval(values, limits, verdict):
    assert judged(estimate(values), **limits) == verdict


def test_stages_share_the_progress_by_weight():
    told = []
    for stage in shares(told.append, 1, 3):
        stage(0.5)
    assert told == [0.125, 0.625]


def test_names_are_taken_as_people_type_them():
    assert experiment_name("Speaker_Switch") == "speaker-switch"
    with pytest.raises(ParameterError, match="Did you mean noise"):
        experiment_name("nose")


def write_tones(folder, hertz, seconds=3):
    folder.mkdir(parents=True, exist_ok=True)
    for each in hertz:
        time = np.arange(seconds * 22_050) / 22_050
        loudness = 0.1 + 0.03 * time
        soundfile.write(folder / f"{each}.wav", loudness * np.sin(2 * np.pi * each * time), 22_050)


def test_dev_is_measured_on_and_train_is_fitted_on(model, tmp_path):
    write_tones(tmp_path / "Train" / "hum", [300, 400])
    write_tones(tmp_path / "Dev" / "hum", [500])
    corpus, held, _ = (material := Material.read(tmp_path, model, False, unwatched)).split()
    assert [clip.name for clip in corpus.clips] == ["300.wav", "400.wav"]
    assert [(take.name, take.group) for take in held + material.takes] == [("hum/500.wav", "hum")] * 2


def test_a_flat_folder_of_many_files_holds_whole_files_out(model, tmp_path):
    write_tones(tmp_path, range(300, 1200, 100))
    corpus, held, _ = Material.read(tmp_path, model, False, unwatched).split()
    assert (len(corpus.clips), len(held)) == (6, 3)
    assert not {clip.name for clip in corpus.clips} & {take.name for take in held}


def test_a_lone_file_is_cut_in_time(model, tmp_path):
    write_tones(tmp_path, [440], seconds=6)
    material = Material.read(tmp_path, model, False, unwatched)
    corpus, (held,), _ = material.split()
    np.testing.assert_array_equal(held.samples, material.takes[0].samples[4 * 16_000 :])
    assert 395 < corpus.frames <= 400


def test_unusable_files_are_named_and_the_rest_is_used(tmp_path):
    with pytest.raises(AudioError, match="Cannot open the folder"):
        run_experiment("noise", tmp_path / "missing")
    (tmp_path / "broken.wav").write_text("not sound")
    soundfile.write(tmp_path / "quiet.wav", np.zeros(48_000), 16_000)
    with pytest.raises(AudioError, match=r"None of its files can be used.*broken\.wav"):
        run_experiment("noise", tmp_path)
    write_tones(tmp_path, [440])
    result = run_experiment("noise", tmp_path)
    assert len(result.skipped) == 2 and "quiet.wav is silent" in result.skipped[1]
    # One clip has no spread: no verdict, and null in place of NaN.
    assert {finding.verdict for finding in result.findings} == {"inconclusive"}
    assert json.loads(result.to_json())["findings"][0]["estimate"]["sd"] is None


@pytest.mark.parametrize("given", ["nothing", "a cell", "a stack"])
def test_a_result_names_the_stack_that_ran(given, model):
    bundled = load_model("stack")
    own = replace(bundled, above=replace(bundled.above, above=None), name="two layers")
    chosen, ran = {"nothing": (None, bundled), "a cell": (model, bundled), "a stack": (own, own)}[given]
    written = json.loads(run_experiment("stack", quick=True, model=chosen).to_json())
    assert written["protocol"].startswith(f"The model {ran.name} heard")
    assert (written["model"], written["model_digest"]) == (ran.name, ran.digest)


def test_progress_can_cancel():
    def stop(share):
        if share > 0.2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_experiment("sleep", progress=stop)
