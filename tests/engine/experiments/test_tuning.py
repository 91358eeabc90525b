import numpy as np
import pytest

import dreamviz
from dream_engine.dream.inputs import Scaling
from dream_engine.errors import AudioError
from dream_engine.experiments.calibration import calibrated
from dream_engine.experiments.claims.sleep import tone
from dream_engine.experiments.progress import unwatched
from dream_engine.experiments.trial import white_noise


def analysis_of(samples, **options):
    return dreamviz.analyze(samples, sample_rate=16_000, backend="cpu", **options)


def test_calibration_opens_a_deaf_gate(voice):
    deaf = analysis_of(voice, threshold=10, steepness=20)
    found = dreamviz.calibrate(deaf)
    tuned = deaf.fork(**found.settings)
    assert found.changed and 0.01 < (tuned.surprise > 0.5).mean() < 0.25


def test_calibration_lets_a_gate_leak_enough_to_learn_a_tone():
    sharp = analysis_of(tone([440], 16_000), steepness=20)
    found = dreamviz.calibrate(sharp)
    assert found.settings["steepness"] < 5 and found.error[1] < 0.8 * found.error[0] and "lower" in str(found)
    assert np.square(sharp.fork(**found.settings).error[100:]).mean() < np.square(sharp.error[100:]).mean()


def test_calibration_shuts_a_wide_gate():
    wide = analysis_of(tone([440, 554], 16_000, 6), threshold=-3, plasticity=1)
    found = dreamviz.calibrate(wide)
    assert found.changed and found.opened_on_noise[0] > 0.9
    assert (analysis_of(0.03 * white_noise(160_000, 7), **found.settings).surprise[100:] > 0.5).mean() < 0.02


def test_calibration_keeps_a_gate_that_it_cannot_better(voice):
    found = dreamviz.calibrate(analysis_of(voice, learning=0, liquid=0, threshold=0.7))
    assert not found.changed and found.settings["threshold"] == 0.7 and "stays" in str(found)


def test_calibration_refuses_a_short_sound(voice):
    with pytest.raises(AudioError, match="needs 4 s"):
        dreamviz.calibrate(analysis_of(voice[:32_000]))


def test_a_consolidated_model_starts_from_what_it_slept_on(tmp_path):
    sound = tone([440], 16_000)
    first = analysis_of(sound)
    dreamviz.consolidated(first).save(tmp_path / "slept.safetensors")
    again = analysis_of(sound[:32_000], model=tmp_path / "slept.safetensors")
    np.testing.assert_array_equal(again.model.weights["slow"], first.state_at(10).slow)
    assert again.error[20:].mean() < 0.8 * first.error[20:200].mean()
    assert again.model.extras.keys() == first.model.extras.keys() and not first.model.weights["slow"].any()


def test_a_cell_that_hears_another_signal_can_be_calibrated():
    wave = np.sin(np.arange(900)[:, None] / [7, 11, 19]).astype(np.float32)
    cell = dreamviz.DreamCell(3, 8, 2, scaling=Scaling.deviations([wave]), threshold=-3)
    found = calibrated(cell.to_model(), cell.settings, np.split(wave, 2), unwatched)
    assert found.changed and found.opened_on_noise[0] > 0.9 > 0.01 >= found.opened_on_noise[1]
