"""What the panels show, against the engine's numbers."""

from dataclasses import replace

import numpy as np
import pytest

from dream_engine.bdh.model import load_bdh
from dream_engine.memory.live import LiveMemory
from dreamviz.panels.sight import Sight
from dreamviz.panels.table import PANELS
from dreamviz.render.canvas import Canvas
from dreamviz.scene import Bars, Gauge, Graph, Heatmap, Level, Line, Marks, Steps
from dreamviz.theme import DARK
from dreamviz.ticks import number


@pytest.fixture
def at_twelve(user):
    """The demo, zoomed in until a column is a frame, with the playhead at 12 s."""
    user.open()
    user.transport.seek(12.0)
    for _ in range(3):
        user.press("+")
    return user.settle()


def frames_of(line):
    return np.rint(line.x * 100).astype(int)


def test_the_app_opens_ready_to_play_with_the_microphone_shut(user):
    user.open()
    assert "synthetic" in user.window.windowTitle()
    assert user.view.visible == pytest.approx((0, 41.53), abs=0.01)
    assert not user.transport.playing and not user.session.listening.microphone
    assert user.window.status.backend.text().startswith("Back end: cpu")


def test_spectrogram_modes(at_twelve, demo):
    for mode, expected in [
        ("Heard", demo.mel_db),
        ("Predicted", demo.prediction_db),
        ("Error", demo.mel_db - demo.prediction_db),
    ]:
        at_twelve.mode("spectrogram", mode)
        [picture] = at_twelve.parts("spectrogram", Heatmap)
        start, stop = (round(100 * edge + 0.5) for edge in picture.x)
        np.testing.assert_array_equal(picture.values.T, expected[start:stop])
        assert start < 1200 < stop and picture.signed == (mode == "Error")


def test_surprise_and_tau(at_twelve, demo):
    lines = at_twelve.parts("surprise", Line) + at_twelve.parts("tau", Line)
    for line, trace in zip(lines, (demo.threshold, demo.error, demo.surprise, demo.tau), strict=True):
        np.testing.assert_array_equal(line.y, trace[frames_of(line)])
    [sleep] = at_twelve.parts("surprise", Marks)
    shown = frames_of(lines[0])
    assert frames_of(sleep).tolist() == shown[demo.sleep[shown] > 0].tolist() != []
    [gauge] = at_twelve.parts("tau", Gauge)
    assert (gauge.value, gauge.axis.unit) == (demo.tau[1200], "ms")


def test_zoomed_out_traces_keep_their_peaks(user, demo):
    user.open()
    error = user.parts("surprise", Line)[1]
    assert len(error.y) < demo.frames / 2
    assert (error.y.max(), error.low.min()) == (demo.error.max(), demo.error.min())


def test_fast_weight_modes(at_twelve, demo):
    state, weights = demo.state_at(12.0), demo.model.weights
    for mode, expected in {
        "U": state.fast,
        "ΔU": state.fast - demo.state_at(11.99).fast,
        "Slow": state.slow,
        "UV′": state.fast @ (weights["context_gain"][:, None] * weights["basis"]),
    }.items():
        at_twelve.mode("fast", mode)
        [picture] = at_twelve.parts("fast", Heatmap)
        np.testing.assert_allclose(picture.values, expected, atol=1e-7)
        assert picture.scale.low == -picture.scale.high
    assert float(at_twelve.readings("fast")["‖U‖"]) == pytest.approx(np.linalg.norm(state.fast), abs=1e-3)
    assert at_twelve.parts("fast", Level)[0].y == demo.model.parameters.norm_limit


def test_memory_after_a_jump_is_that_of_a_run_from_the_start(user, demo):
    user.open().transport.seek(30.0)
    user.settle()
    live = LiveMemory.for_model(demo.model)
    hidden = np.concatenate((np.zeros((1, 256), np.float32), demo.hidden[:3000]))
    x = demo.model.scaling.encode(demo.mel_db[:3001])
    live.hear(hidden[:-1], x[:-1], demo.surprise[:3000])
    before = live.memory.matrix.copy()
    [recall] = live.hear(hidden[-1:], x[-1:], demo.surprise[3000:3001])
    after = live.memory.matrix
    for picture, expected in zip(user.parts("memory", Heatmap), (before, after - before, after), strict=True):
        np.testing.assert_allclose(picture.values, expected, atol=1e-6)
    shown = {label: float(text.replace("−", "-")) for label, text in user.readings("memory").items()}
    change = np.abs(after - before)
    assert [shown["Mean |ΔM|"], shown["Max |ΔM|"]] == pytest.approx([change.mean(), change.max()], abs=1e-4)
    assert [shown["‖M‖"], shown["Recall"]] == pytest.approx([np.linalg.norm(after), recall], abs=0.01)


def test_bdh_layers(at_twelve, demo):
    bdh = load_bdh()
    activity, _ = bdh.run(demo.mel_db[:1201], bdh.first_state())
    for layer in (0, 1):
        at_twelve.mode("bdh", f"Layer {layer + 1}")
        [graph] = at_twelve.parts("bdh", Graph)
        np.testing.assert_allclose(graph.node_values, activity.x[-1, layer, bdh.graph.neurons], atol=1e-3)
        share = at_twelve.parts("bdh", Line)[0].y
        np.testing.assert_allclose(share, 100 * (activity.x[-1000:, layer] > 0).mean(1), atol=0.5)
    assert at_twelve.parts("bdh", Bars)[0].heights.sum() == bdh.neurons


def test_clicking_a_weight_or_a_neuron_plots_its_history(at_twelve, demo):
    canvas = at_twelve.canvas("fast")
    at_twelve.click(canvas, canvas.point_of(0, 5, 40))
    at_twelve.settle()
    [line] = at_twelve.parts("fast", Line)
    band = canvas.pick.y
    assert abs(band - 40) <= 1
    for seconds in (-7.0, 0.0, 1.5):
        assert line.y[np.abs(line.x - seconds).argmin()] == demo.state_at(12 + seconds).fast[band, 5]

    canvas = at_twelve.canvas("bdh")
    at_twelve.click(canvas, canvas.point_of_node(7))
    at_twelve.settle()
    [graph], line = at_twelve.parts("bdh", Graph), at_twelve.parts("bdh", Line)[0]
    assert graph.picked == 7 and line.y[line.x == 0] == graph.node_values[7] and line.x[-1] == 2


def test_the_inspector_works_through_the_frame(at_twelve, demo):
    at_twelve.window.listen.docks["inspector"].raise_()
    at_twelve.wait(lambda: at_twelve.parts("inspector", Steps))
    numbers = {step.title: step.numbers for step in at_twelve.parts("inspector", Steps)[0].items}
    assert numbers["Error"] == f"e = {number(demo.error[1200])} dB"
    assert numbers["Threshold"].endswith(f"= {number(demo.threshold[1200])} dB")
    assert numbers["Surprise"].endswith(f"= {number(demo.surprise[1200])}")
    assert numbers["Tau"].endswith(f"= {number(demo.tau[1200])} ms")
    hidden = demo.state_at(12).hidden
    np.testing.assert_array_equal(at_twelve.parts("inspector", Bars)[0].heights, hidden)
    assert at_twelve.readings("inspector")["norm"] == number(np.linalg.norm(hidden))


@pytest.mark.parametrize("seconds", [0.0, 41.53])
def test_the_ends_of_a_sound_have_a_state(user, demo, seconds):
    user.open().transport.seek(seconds)
    user.settle()
    np.testing.assert_array_equal(user.parts("fast", Heatmap)[0].values, demo.state_at(seconds).fast)


@pytest.mark.parametrize("key", [key for key, panel in PANELS.items() if panel.move])
@pytest.mark.parametrize("visible", [(5.0, 15.0), (0.0, 41.5)])
def test_a_scene_moved_to_another_playhead_looks_like_a_fresh_one(qtbot, demo, key, visible):
    before = Sight(demo.fork(at=6, plasticity=0), 7.0, visible, demo.duration, pinned=demo)
    after, panel = replace(before, playhead=12.3), PANELS[key]
    moved, fresh = Canvas(DARK), Canvas(DARK)
    moved.set_scene(earlier := panel.scene(before))
    for canvas, scene in ((moved, panel.scene(after, earlier=earlier)), (fresh, panel.scene(after))):
        qtbot.addWidget(canvas)
        canvas.resize(800, 300)
        canvas.grab()
        canvas.set_scene(scene)
    assert moved.grab().toImage() == fresh.grab().toImage()
