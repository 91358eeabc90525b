"""Each experiment on a case whose answer is known without running it."""

import numpy as np
import pytest
import torch

from dream_engine.dream.layout import Sizes
from dream_engine.errors import AudioError
from dream_engine.experiments.claims import (
    ablation,
    edge_of_chaos,
    noise,
    prediction,
    reconstruction,
    sleep,
    speaker_switch,
)
from dream_engine.experiments.fitted import CELL, LINEAR, LSTM, TRANSFORMER, TWIN, Workshop
from dream_engine.experiments.gate_map import THRESHOLDS
from dream_engine.experiments.material import Take
from dream_engine.experiments.progress import unwatched
from dream_engine.experiments.trial import hear, mean_square, white_noise
from dream_engine.files import cache_folder
from dream_engine.training.corpus import Clip
from dream_engine.training.dream import new_cell
from dream_engine.training.fit import Schedule
from dream_engine.training.scores import repeat_last


def verdicts(outcome):
    return [finding.verdict for finding in outcome.findings]


def test_reconstruction_uses_the_papers_sizes_and_copying_scores_zero(trial, monkeypatch, means):
    monkeypatch.setattr(reconstruction, "QUICK", (1, 2, 10))
    outcome = reconstruction.run(trial())
    weights = outcome.details["weights"]
    assert [round(weights[kind], -3) for kind in (CELL, LSTM, TRANSFORMER)] == [82_000, 893_000, 551_000]
    *others, copied = means(outcome.charts[1])[0]
    assert copied == 0 and min(others) > 1


def test_reconstruction_reports_a_known_loss_and_ratio(model):
    x = torch.zeros(2, 5, 80)
    assert reconstruction.clip_losses(x + 3 / 60, x, model.scaling).tolist() == pytest.approx([9, 9])
    cell = np.array([1.0, 2.0, 3.0])
    final = {CELL: cell, LSTM: 47 * cell, TRANSFORMER: 2 * cell, TWIN: cell, reconstruction.COPY: 0 * cell}
    found = reconstruction.findings(final, {CELL: 82_000, LSTM: 893_000})
    assert found[0].ours == "47.00 ± 0.00 times"
    assert [each.verdict for each in found[:4]] == ["reproduced", "not reproduced"] * 2


def test_prediction_errors_are_pooled_by_frame_and_paired_by_seed():
    ramps = [
        Clip("", "", np.arange(n, dtype=np.float32)[:, None] * np.full(80, step))
        for n, step in ((11, 1), (31, 3))
    ]

    def off_by(*amounts):
        return [lambda features, amount=amount: features + amount for amount in amounts]

    models = {CELL: off_by(1, 2), LSTM: off_by(2, 4), TWIN: off_by(1), "repeat": [repeat_last]}
    errors = prediction.Errors.of(models, ramps, unwatched)
    assert errors.pooled("repeat").tolist() == [(10 * 1 + 30 * 9) / 40]
    assert [(lead.mean, over) for lead, over in map(errors.lead_over, (LSTM, TWIN))] == [
        (75, "seeds"),
        (0, "clips"),
    ]


def test_a_cell_without_plasticity_ties_with_its_twin(trial, brief_training, means):
    outcome = prediction.run(trial(plasticity=0.0))
    twin = [series.label for series in outcome.charts[1].series].index(TWIN)
    assert not means(outcome.charts[1])[twin].any()
    assert verdicts(outcome)[-2:] == ["not reproduced", "missed"]
    weights = outcome.details["weights"]
    assert all(1 <= weights[kind] / weights[CELL] < 1.05 for kind in (LSTM, TRANSFORMER))


@pytest.mark.parametrize("kind", [LSTM, TRANSFORMER, LINEAR])
def test_a_baseline_sees_only_the_past_in_blocks_of_any_size(model, material, kind):
    corpus = material.clips(material.takes[:1])
    static = Workshop(corpus, model, Schedule(steps=4, streams=2)).static(kind, unwatched)
    features = torch.from_numpy(corpus.clips[0].features[None, :150])
    altered = torch.cat((features[:, :120], features[:, 120:] + 9), 1)
    with torch.no_grad():
        whole, other = static(features)[0], static(altered)[0]
        head, memory = static(features[:, :7])
        pieces = torch.cat((head, static(features[:, 7:], memory)[0]), 1)
    torch.testing.assert_close(pieces, whole, atol=1e-3, rtol=0)
    assert whole[:, :121].equal(other[:, :121]) and not whole[:, 121].allclose(other[:, 121])


def test_fitting_works_where_the_caller_has_switched_gradients_off(model, material):
    workshop = Workshop(material.clips(material.takes[2:3]), model, Schedule(steps=1, streams=2))
    with torch.no_grad():
        assert workshop.static(LINEAR, unwatched).readout.bias.any()


def test_a_fitted_model_is_reused_only_for_the_same_recipe(model, material):
    corpus, schedule = material.clips(material.takes[1:2]), Schedule(steps=2, streams=2)
    workshop = Workshop(corpus, model, schedule)
    first, again, reseeded = (workshop.static(LSTM, unwatched, seed).readout.weight for seed in (0, 0, 1))
    assert workshop.reused == 1 and first.equal(again) and not first.equal(reseeded)
    for kept in cache_folder("experiments").iterdir():
        kept.write_bytes(b"damaged")
    assert workshop.static(LSTM, unwatched).readout.weight.equal(first) and workshop.reused == 1
    other = Workshop(material.clips(material.takes[3:4]), model, schedule)
    other.static(LSTM, unwatched)
    assert not other.reused


def test_a_join_knows_the_first_frame_that_hears_the_new_sound(material):
    features, first = material.joined(np.zeros(16_000, np.float32), white_noise(8000))
    assert first == (features.max(1) > -109).argmax() == 99


def test_waits_and_recoveries_are_counted_in_frames():
    surprise = np.array([[0.1, 0.2, 0.9, 0.1], [0.1] * 4])
    assert speaker_switch.frames_until_open(surprise).tolist() == [2, 4]
    uncut = np.ones((3, 40))
    cut = uncut + np.array([0, 9, 9])[:, None] * (np.arange(40) < np.array([0, 7, 40])[:, None])
    assert speaker_switch.frames_to_recover(cut, uncut).tolist() == [0, 7, 40]


def test_a_switch_between_two_tones_opens_the_gate_at_once_and_no_cut_never_does(
    trial, brief_training, means
):
    hiss = 1e-3 * white_noise(15 * 16_000)
    takes = [Take(f"{hertz}", "", sleep.tone([hertz], 16_000, 15) + hiss) for hertz in (400, 2500)]
    outcome = speaker_switch.run(trial(takes))
    switched, _, uncut = means(outcome.charts[0])[:, speaker_switch.BEFORE - 1 :]
    assert switched[0] < 0.5 < switched[1] and uncut.max() < 0.5
    assert outcome.findings[0].estimate.mean == 100
    with pytest.raises(AudioError, match="two recordings"):
        speaker_switch.run(trial(takes[:1]))


@pytest.mark.parametrize("ratio", [0, 20])
def test_noise_is_added_at_the_stated_ratio(voice, ratio):
    added = noise.with_noise(voice, ratio, 0) - voice
    assert 10 * np.log10(mean_square(voice) / mean_square(added)) == pytest.approx(ratio, abs=0.05)


def test_noise_finds_no_effect_of_an_entropy_term_that_is_zero(trial, means):
    outcome = noise.run(trial(entropy_weight=0.0))
    for chart in outcome.charts:
        np.testing.assert_array_equal(*means(chart))
    assert verdicts(outcome)[2:] == ["not reproduced"] * 2
    assert (means(noise.run(trial(gate=0.0)).charts[0]) == 100).all()


@pytest.fixture
def short_sleep(monkeypatch):
    monkeypatch.setattr(sleep, "_LONG_S", 12)


def test_sleep_of_no_depth_gains_and_costs_nothing(trial, means, short_sleep):
    outcome = sleep.run(trial(sleep_rate=0.0))
    assert not any(means(chart).any() for chart in outcome.charts)
    assert verdicts(outcome)[0] == "missed"


def test_sleep_helps_the_sound_that_was_slept_on_and_no_other(trial, means, short_sleep):
    same, other, *_ = means(sleep.run(trial()).charts[1])[0]
    assert same > 5 > other


def test_skipping_equals_a_frame_by_frame_decision(model, material):
    features = material.clips(material.takes[:1]).clips[0].features[:150]
    error, skipped, unsettled = ablation.skipping(model, features, [0, 0.3, 2])
    written = np.ones(len(features), np.float32)
    for frame in range(len(features)):
        written[frame] = (
            hear(model, features[: frame + 1], writable=written[: frame + 1]).surprise[0, -1] >= 0.3
        )
    expected = [
        mean_square(hear(model, features, writable=each).error[0, 1:]) for each in (1.0, written, 0.0)
    ]
    assert error.tolist() == pytest.approx(expected)
    assert skipped.tolist() == pytest.approx([0, 1 - written.mean(), 1]) and not unsettled
    assert ablation.write_share(Sizes(2, 4, 1)) == 6 / (6 + 24 + 4 + 4)


def test_idle_ranks_change_nothing(model, material):
    corpus = material.clips(material.takes[:1])
    narrow, features = new_cell(corpus, 256, 4, 0), corpus.clips[0].features[:40]
    expected = narrow(torch.from_numpy(features))[0].error.detach()
    np.testing.assert_allclose(
        hear(ablation.widened(narrow.to_model(), 16), features).error[0], expected, 1e-4
    )


def test_a_block_that_is_off_already_costs_nothing_to_remove(trial, brief_training, monkeypatch, means):
    monkeypatch.setattr(ablation, "RANKS", (2, 16))
    outcome = ablation.run(trial(learning=0.0))
    blocks, _, _, skipping = map(means, outcome.charts)
    costs = dict(zip(outcome.charts[0].places, blocks.T.tolist(), strict=True))
    assert costs["Fast weights"] == costs["Sleep"] == [0, 0] and not skipping.any()
    assert costs["Error feedback"][0] > 1


def test_the_map_is_flat_where_the_gate_drives_nothing(trial, material):
    takes = [take._replace(samples=take.samples[:32_000]) for take in material.takes[:4]]
    made = trial(takes, learning=0.0, liquid=0.0)
    outcome = edge_of_chaos.run(made)
    error, opened, _, on_noise = (np.array(grid.values) for grid in outcome.charts)
    assert not error.any() and verdicts(outcome)[:3] == ["not reproduced"] * 3
    # Whether the gate is above a half depends on the threshold alone.
    assert (np.diff(opened) <= 0).all() and (opened == opened[0]).all()
    assert on_noise[0, 0] == 100 and on_noise[0, len(THRESHOLDS) - 1] == 0
