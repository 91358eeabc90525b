import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dream_engine.bdh import load_bdh
from dream_engine.errors import ParameterError
from dream_engine.lab.scoring import recalled, scores, target_margins
from dream_engine.lab.setup import Script
from dream_engine.memory.symbols import unit
from dreamviz import lab
from dreamviz.lab import Setup

setups = st.builds(
    Setup,
    dim=st.sampled_from([4, 8, 32]),
    retention=st.floats(0.9, 1),
    strength=st.floats(0.1, 1),
    interference=st.floats(0, 1),
    seed=st.integers(0, 1000),
    count=st.integers(1, 40),
)


def plain_loop(setup, delta):
    script, matrix = Script.of(setup), np.zeros((setup.dim, setup.dim))
    vectors = script.vectors(setup.dim, setup.seed)
    for k, v, weight in zip(vectors[script.keys], vectors[script.values], script.weights, strict=True):
        matrix = setup.retention * matrix
        matrix = matrix + setup.strength * weight * np.outer(v - delta * matrix @ k, k)
    return matrix


@given(setups, st.booleans())
def test_the_memory_and_the_sweep_both_follow_a_plain_loop(setup, delta):
    found, matrix = lab.recall(setup, delta=delta), plain_loop(setup, delta)
    np.testing.assert_allclose(found.memory.matrix, matrix, atol=1e-9)
    vectors = found.script.vectors(setup.dim, setup.seed)
    np.testing.assert_allclose(
        scores(setup, found.script, vectors[None], delta=delta)[0], found.scores, atol=1e-6
    )
    asked = found.memory.query(found.keys[0], found.candidates)
    assert asked.answer == found.answers[0]
    assert asked.target_margin(found.expected[0]) == pytest.approx(found.margins[0])


@given(setups, st.floats(0, 1))
def test_single_precision_changes_no_verdict(setup, retention):
    setup, dims = setup.but(retention=retention), (2, 8, 64)
    script = Script.of(setup)
    draws = np.random.default_rng(setup.seed).standard_normal((3, len(script.symbols), 64))
    # In the first memory two candidates are so alike that only double precision tells them apart.
    draws[0, script.candidates[0]] = draws[0, script.candidates[-1]] + 1e-9 * draws[1, 0]
    exact = [target_margins(scores(setup, script, unit(draws[..., :d])), script.right) > 0 for d in dims]
    assert np.array_equal(recalled(setup, script, dims, draws), np.stack(exact, 1))


@given(setups)
def test_the_pipeline_and_the_spectrum_show_that_same_memory(setup):
    matrix = plain_loop(setup, False)
    np.testing.assert_allclose(lab.trace(setup, setup.count // 2).matrix, matrix, atol=1e-9)
    last = lab.filling(setup, 4).singular_values[-1]
    np.testing.assert_allclose(last, np.linalg.svdvals(matrix)[: len(last)], atol=1e-9)


def test_small_fails_and_large_recalls_all():
    for seed in (42, 77, 12345):
        assert lab.recall(Setup(dim=4, seed=seed)).margins.min() < 0
        assert lab.recall(Setup(dim=32, seed=seed)).recalled == 8


def test_mean_recall_over_seeds():
    expected = [0.42, 0.75, 0.95, 1.00]
    np.testing.assert_allclose(lab.capacity(Setup(), (4, 8, 16, 32), 2000).recall.mean, expected, atol=0.015)
    named = [lab.recall(Setup(dim=8, seed=seed)).recalled / 8 for seed in range(300)]
    assert np.mean(named) == pytest.approx(expected[1], abs=0.025)


def test_a_sweep_gives_one_figure_whatever_else_is_swept():
    assert lab.capacity(Setup(), (8, 64)).recall.mean[0] == lab.remedy(Setup(dim=8)).mean_recall


def test_theory_follows_the_measurements():
    found = lab.capacity(Setup(count=32, retention=0.95), (32, 64, 128))
    np.testing.assert_allclose(found.theory, found.recall.mean, atol=0.06)
    lasting = lab.persistence(Setup())
    np.testing.assert_allclose(lasting.theory, lasting.score.mean, atol=0.05)


def test_any_process_gives_the_same_matrix_without_qt_or_torch():
    code = (
        "import sys, dreamviz; lab = dreamviz.lab; lab.order(lab.Setup(count=20), shuffled=True);"
        "print(lab.recall(lab.Setup(interference=0.7)).memory.matrix.tobytes().hex());"
        "assert not {'PySide6', 'torch'} & set(sys.modules)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "7"}, text=True
    )
    assert printed.strip() == lab.recall(Setup(interference=0.7)).memory.matrix.tobytes().hex()


def test_duplicates_and_an_empty_memory():
    facts = [("日本", "東京"), ("Peru", "Lima"), ("PERU", "lima"), ("Perú", "Lima"), ("日本", "大阪")]
    found = lab.recall(Setup(dim=256, retention=0.7).holding(facts))
    assert dict(zip(found.keys, found.answers, strict=True)) == {
        "日本": "大阪",
        "Peru": "Lima",
        "Perú": "Lima",
    }
    assert found.recalled == 3
    empty = lab.recall(Setup(count=0))
    assert empty.asked == 0
    assert empty.memory.query("Japan").answer is None
    with pytest.raises(ParameterError, match="empty"):
        lab.capacity(Setup(count=0))


@pytest.mark.parametrize(
    "bad",
    [{"dim": 1000}, {"retention": float("nan")}, {"seed": -1}, {"facts": ["ab"]}, {"facts": [("a", [])]}],
)
def test_bad_settings_are_named(bad):
    with pytest.raises(ParameterError, match=next(iter(bad))):
        Setup(**bad)


def test_order_matters_only_when_the_memory_fades():
    assert np.abs(lab.order(Setup()).difference).max() > 0.01
    np.testing.assert_allclose(*lab.order(Setup(retention=1, interference=0.6), shuffled=True).margins)


def test_surgery_removes_exactly_what_was_left_of_one_write():
    pair = lab.surgery(Setup(), 2)
    vector = pair.a.memory.vector
    np.testing.assert_allclose(
        pair.difference, -(0.9**5) * np.outer(vector("Lima"), vector("Peru")), atol=1e-9
    )


def test_the_delta_rule_replaces_where_the_hebbian_rule_adds():
    hebbian, delta = (lab.overwrite(Setup(dim=256, retention=1), delta=rule) for rule in (False, True))
    assert hebbian.old[1] == pytest.approx(hebbian.new[1], abs=0.05)
    assert delta.new[1] == pytest.approx(1)
    assert delta.answers[:2] == ["Tokyo", "Osaka"]


def test_remedies_and_their_costs():
    plain, orthogonal, sparse = (
        lab.remedy(Setup(dim=8), method) for method in ("plain", "orthogonal", "sparse")
    )
    assert plain.mean_recall < sparse.mean_recall < orthogonal.mean_recall == 1
    np.testing.assert_allclose(plain.recall.margins, lab.recall(Setup(dim=8)).margins, atol=1e-9)
    assert (plain.bytes, orthogonal.bytes, sparse.bytes) == (512, 512, 2048)


def test_the_cache_keeps_everything_and_the_state_its_size():
    race = lab.cache_against_state(Setup(dim=4), 1024)
    assert (race.cache.recall == 1).all()
    assert race.state.recall[0] == 1 > 0.1 > race.state.recall[-1]
    assert (race.cache.bytes == 64 * race.lengths).all()
    assert (race.state.bytes == 128).all()


def test_errors_pile_up_over_hops_unless_rounds_clear_them():
    found = lab.multi_hop(Setup(retention=1), 50)
    assert found.latent[0, 0] == found.chain[0]
    assert found.latent[0, -1] < 0.5 < 0.9 < found.latent[2, -1] <= found.chain[-1]


@pytest.mark.parametrize(
    ("kind", "solution"),
    [
        ("crowding", Setup(dim=16, retention=1, count=64)),
        ("forgetting", Setup(retention=0.5)),
        ("distraction", Setup(dim=16, retention=1, interference=1)),
    ],
)
def test_each_failure_has_a_solution_of_its_own(kind, solution):
    solved = [
        each
        for each in ("crowding", "forgetting", "distraction")
        if lab.find_the_failure(solution, each).passed
    ]
    assert solved == [kind]
    assert not lab.find_the_failure(Setup(dim=4), kind).passed
    assert not lab.find_the_failure(solution.but(count=0), kind).passed


def test_the_final_challenge_needs_both_the_budget_and_the_recall():
    assert lab.final_challenge(Setup(dim=16, retention=0.96), "orthogonal").passed
    assert [check.passed for check in lab.final_challenge(Setup(dim=16, retention=0.96)).checks] == [
        True,
        False,
    ]
    assert [check.passed for check in lab.final_challenge(Setup(dim=64, retention=0.96)).checks] == [
        False,
        True,
    ]


def test_claims_hold_at_first_and_can_fail():
    assert all(check.passed for check in lab.check_claims(Setup()))
    failed = [check.statement for check in lab.check_claims(Setup(retention=1)) if not check.passed]
    assert "The order of writes matters" in failed


def test_the_microscope(demo):
    bdh, heard = load_bdh(), demo.mel_db[200:400]
    state = bdh.run(heard[:-1], bdh.first_state())[1]
    layers = bdh.stages(heard[-1], state).layers
    synapses = lab.busiest_synapses(layers[0])
    whole = layers[0].synapses_after[np.ix_(synapses.neurons, synapses.neurons)]
    np.testing.assert_allclose(synapses.after, whole, atol=1e-2)
    assert lab.silence(bdh, heard[-1], state, int(layers[0].y.argmax())).shift.any()
    assert not lab.silence(bdh, heard[-1], state, int((layers[0].x + layers[1].x).argmin())).shift.any()
    states = lab.state_space(heard)
    assert 0.3 < (states < 0).mean() < 0.7
    np.testing.assert_allclose(lab.state_space(heard[:50]), states[:50], atol=1e-6)
