from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dreamviz
from dream_engine.analysis.analysis import Analysis
from dream_engine.analysis.features import Features
from dream_engine.analysis.source import Source
from dream_engine.audio.sound import AudioArray
from dream_engine.dream.backends.scan import TRACES
from dream_engine.dream.model import Model, load_model
from dream_engine.experiments.claims.stack import time_scale
from dream_engine.experiments.table import run_experiment
from dream_engine.files import bundled
from tests.sensors import example

few = settings(max_examples=8)


@pytest.fixture(scope="module")
def stack(voice):
    return dreamviz.analyze(voice, sample_rate=16_000, model="stack", backend="cpu")


def assert_same(one, other):
    for a, b in zip(one.layers, other.layers, strict=True):
        assert a.frames == b.frames == one.features.frames
        assert np.array_equal(a.traces(0, a.frames), b.traces(0, b.frames))
        assert np.array_equal(a.features.peaks(0, a.frames, 64), b.features.peaks(0, b.frames, 64))
        assert np.array_equal(a.state_at(9.87).flat, b.state_at(9.87).flat)
        assert a.events == b.events


def test_the_first_layer_is_the_bundled_cell_and_all_weights_are_small(stack, voice):
    alone = dreamviz.analyze(voice, sample_rate=16_000, backend="cpu")
    assert alone.layers == [alone] and len(stack.layers) == 3
    assert np.array_equal(stack.error, alone.error) and stack.layers[2].events == alone.events
    assert sum(file.stat().st_size for file in bundled("").glob("*.safetensors")) < 2_000_000


def test_each_layer_is_the_torch_cell_on_the_state_below_with_what_is_left_to_write(stack):
    import torch

    allowed = np.ones(stack.frames, np.float32)
    for below, layer in zip(stack.layers, stack.layers[1:], strict=False):
        allowed = allowed * (1 - below.surprise)
        heard = np.asarray(below.hidden) @ layer.model.projection.T
        assert np.allclose(layer.inputs, heard, atol=1e-4) and np.allclose(layer.writable, allowed)
        cell = dreamviz.DreamCell.pretrained(layer.model).double()
        with torch.no_grad():
            output, _ = cell(torch.tensor(heard[:200]), writable=torch.tensor(allowed[:200]).double())
        assert np.allclose(output.error, layer.error[:200], atol=2e-3)
        assert np.allclose(output.norm, layer.norm[:200], atol=2e-3)
        repeating = np.square(np.diff(heard, axis=0) / layer.model.scaling.size).mean()
        assert np.square(layer.error[1:]).mean() < repeating
    assert sum(layer.surprise * layer.writable for layer in stack.layers).max() <= 1 + 1e-6


@few
@given(st.lists(st.integers(1, 300), min_size=1, max_size=5))
def test_block_size_and_the_future_change_nothing(stack, sizes):
    features = Features(stack.features.source, stack.model)
    list(features.fill())
    run, total, features.frames, features.finished = (
        Analysis(features, stack.model, backend="cpu"),
        features.frames,
        0,
        False,
    )
    for size in [*sizes * 3, total]:
        features.frames = min(total, features.frames + size)
        run.complete()
        assert {layer.frames for layer in run.layers} == {features.frames}
    features.finished = True
    assert_same(run, stack)


@few
@given(
    st.lists(
        st.tuples(
            st.floats(0, 11),
            st.sampled_from([{"plasticity": 1.5}, {"gain": 12}, {"reset": True}, {"suppress_until": 11.5}]),
        ),
        min_size=1,
        max_size=3,
    )
)
def test_a_fork_equals_a_run_from_the_start_and_leaves_its_parent(stack, changes):
    fork, before = stack, [layer.traces(0, stack.frames) for layer in stack.layers]
    for at, change in changes:
        fork = fork.fork(at, **change)
    assert_same(fork, Analysis(stack.features, stack.model, fork.edits, "cpu").complete())
    shared = round(100 * min(at for at, _ in changes))
    for layer, forked, traces in zip(stack.layers, fork.layers, before, strict=True):
        assert np.array_equal(layer.traces(0, stack.frames), traces)
        assert np.array_equal(forked.traces(0, shared), traces[:shared])


@few
@given(st.integers(0, 1190), st.integers(0, 2))
def test_a_rewind_gives_the_numbers_of_the_first_pass(stack, frame, index):
    layer = stack.layers[index]
    assert list(layer.moment(frame).trace) == [getattr(layer, name)[frame] for name in TRACES]


def test_a_saved_stack_holds_every_layer(stack, tmp_path):
    fork = stack.fork(3, plasticity=0)
    fork.pinned = stack.fork(model=stack.model.coordinated(0))
    fork.save(tmp_path / "stack.dreamviz")
    again = dreamviz.load(tmp_path / "stack.dreamviz", backend="cpu")
    assert_same(again, fork)
    assert_same(again.pinned, fork.pinned)
    assert again.pinned.layers[2].writable.min() == 1
    with pytest.raises(dreamviz.DreamvizError, match="whole analysis"):
        stack.layers[1].save(tmp_path / "layer.dreamviz")


def test_every_layer_stands_still_in_a_gap(voice):
    model = load_model("stack")
    run = Analysis(
        Features(Source(AudioArray(voice, 16_000), gaps=[(32_000, 48_000)]), model), model
    ).finish()
    for layer in run.layers:
        assert np.array_equal(layer.state_at(2.1).flat, layer.state_at(2.9).flat) and layer.error[350] > 0


def test_a_layer_that_does_not_fit_names_both_shapes():
    stack = load_model("stack")
    assert Model.from_bytes(stack.to_bytes(), "copy").digest == stack.digest
    with pytest.raises(dreamviz.DreamvizError, match=r"\(24, 144\).*\(24, 256\)"):
        replace(stack, above=stack.layers[2])


def test_the_docs_example(voice_file, monkeypatch):
    monkeypatch.chdir(voice_file.rename(voice_file.with_name("talk.wav")).parent)
    made = example('model="stack"')
    assert not np.array_equal(made.free.layers[1].error, made.stack.layers[1].error)
    assert made.frozen.layers[2].parameters_at(3).plasticity == 0


def test_the_experiment_measures_a_known_time_scale_and_runs():
    from scipy.signal import lfilter

    noise = np.random.default_rng(0).normal(size=(20_000, 8))
    assert time_scale(lfilter([1], [1, -np.exp(-1 / 12)], noise, axis=0)) == pytest.approx(12, rel=0.1)
    result = run_experiment("stack", quick=True)
    assert all(np.isfinite(finding.estimate.mean) for finding in result.findings)
    assert "on 0.0% with it" in result.findings[1].ours and result.findings[1].estimate.mean > 0
