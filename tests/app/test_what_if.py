"""Changing parameters, comparing runs and sweeping, in the window."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

import dreamviz
from dream_engine.analysis.analysis import Analysis
from dream_engine.analysis.edits import Edit
from dream_engine.dream.parameters import DECLARATIONS
from dreamviz.panels.sight import Sight
from dreamviz.panels.table import PANELS
from dreamviz.scene import Heatmap, Line, Region
from dreamviz.theme import DARK
from dreamviz.ticks import number
from dreamviz.window.panel_canvas import PanelCanvas


@pytest.fixture
def page(user):
    return user.open().window.listen.parameters


def type_into(user, box, text):
    box.setFocus()
    box.selectAll()
    user.qtbot.keyClicks(box, text)
    user.qtbot.keyClick(box, Qt.Key.Key_Return)
    box.clearFocus()


def assert_shows(user, expected):
    np.testing.assert_array_equal(user.settle().document.analysis.error, expected.error)


def test_every_parameter_has_a_control(page):
    assert {*page.controls, *page.switches} == set(DECLARATIONS)


def test_a_change_applies_from_the_selection_then_to_all_and_is_undone(user, page, demo):
    user.transport.select(10, 15)
    type_into(user, page.controls["plasticity"].number, "0.25")
    assert_shows(user, demo.fork(at=10, plasticity=0.25))
    assert (
        page.anchor.text() == "Changes apply from 00:10.00"
        and page.controls["plasticity"].slider.value() == 125
    )
    user.command("apply_whole")
    assert_shows(user, demo.fork(plasticity=0.25))
    user.press("Ctrl+Z")
    user.press("Ctrl+Z")
    assert_shows(user, demo)
    assert page.controls["plasticity"].number.value() == demo.model.parameters.plasticity
    user.press("Ctrl+Shift+Z")
    assert_shows(user, demo.fork(at=10, plasticity=0.25))


def test_a_drag_applies_from_the_visible_range_and_is_one_step_of_undo(user, page, demo):
    user.view.start, user.view.span = 20, 10
    for notch in (100, 200, 300):
        page.controls["plasticity"].slider.setValue(notch)
    assert_shows(user, demo.fork(at=20, plasticity=0.6))
    user.press("Ctrl+Z")
    assert_shows(user, demo)


@pytest.mark.parametrize("name", ["learning", "gate", "liquid", "sleep"])
def test_switches(user, page, demo, name):
    user.click(page.switches[name], QPointF(8, page.switches[name].height() - 8))
    assert_shows(user, demo.fork(**{name: False}))


def test_presets_and_toml(user, page, tmp_path):
    assert page.presets.currentText() == "Model's defaults"
    page.presets.textActivated.emit("Going deaf")
    assert user.settle().document.analysis.surprise.max() < 0.01
    user.command("export_parameters")
    user.choose_file(tmp_path / "deaf")
    user.settle().command("clear")
    assert user.settle().document.analysis.surprise.max() > 0.9
    user.command("import_parameters")
    user.choose_file(tmp_path / "deaf.toml")
    assert user.settle().document.analysis.surprise.max() < 0.01
    assert page.presets.currentText() == "Going deaf"


def test_sleep_now_reset_and_surgery(user, page, demo):
    user.transport.seek(26)
    user.press("S")
    user.transport.seek(30)
    user.press("X")
    user.transport.select(35, 36)
    user.press("Shift+X")
    assert_shows(
        user, demo.fork(at=26, sleep_now=True).fork(at=30, reset=True).fork(at=35, suppress_until=36)
    )


def test_comparing_with_a_pinned_run(user, page, demo):
    user.press("P")
    user.transport.select(19.5, 27)
    user.transport.seek(25)
    type_into(user, page.controls["plasticity"].number, "0")
    fork = demo.fork(at=19.5, plasticity=0)
    assert_shows(user, fork)
    lines = {line.label: line for line in user.parts("surprise", Line)[:3]}
    assert lines["A"].low.min() == demo.error.min() and lines["B error"].low.min() == fork.error.min()
    a, b = demo.error[1950:2700].mean(), fork.error[1950:2700].mean()
    assert list(user.readings("surprise").values()) == [
        f"{number(a)} dB",
        f"{number(b)} dB",
        f"{100 * (b / a - 1):+.1f}%",
    ]
    user.mode("fast", "B−A")
    np.testing.assert_array_equal(
        user.parts("fast", Heatmap)[0].values, fork.state_at(25).fast - demo.state_at(25).fast
    )
    user.press("Shift+P")
    assert_shows(user, demo)
    user.press("P")
    assert user.settle().window.listen.panels["fast"].modes.current == "U"


def test_another_model_as_b(user, page, demo, tmp_path):
    dreamviz.DreamCell(39, 100, 7).save(tmp_path / "small.safetensors")
    user.press("P")
    user.command("load_model")
    user.choose_file(tmp_path / "small.safetensors")
    assert_shows(user, demo.fork(model=tmp_path / "small.safetensors"))
    assert user.parts("fast", Heatmap)[0].values.shape == (39, 7)
    assert user.readings("surprise")["Mean error in view: A"] == f"{number(demo.error.mean())} dB"


@pytest.mark.parametrize("second", ["nothing else", "elasticity"])
def test_a_sweep_and_a_click_on_it(user, page, demo, second):
    sweep = user.window.listen.sweep
    user.window.listen.docks["sweep"].raise_()
    user.transport.select(20, 24)
    sweep.second.setCurrentText(second)
    user.click(sweep.start)
    user.wait(lambda: sweep.result)
    place = (3, 2)[: sweep.result.error.ndim]
    user.click(sweep.canvas, sweep.canvas.point_of(0, 3, 2 if place[1:] else sweep.result.error[3]))
    setting = {
        name: values[index] for (name, values), index in zip(sweep.result.values.items(), place, strict=True)
    }
    assert_shows(user, demo.fork(at=20, **setting))
    assert user.document.analysis.error[2000:2400].mean() == pytest.approx(
        sweep.result.error[place], rel=1e-5
    )
    assert sweep.result
    user.document.act("reset", 21)  # its numbers are now another run's
    assert not user.settle().window.listen.sweep.result


def test_what_is_not_yet_recomputed_is_the_old_run_dimmed(demo):
    fork: Analysis = demo.with_edits((Edit(1024, "set", "plasticity", 0.0),))
    sight = Sight(fork, 12.0, (8.0, 14.0), demo.duration, outdated=demo)
    error = PANELS["surprise"].scene(sight).parts[0]
    np.testing.assert_array_equal(error.layers[1].y, demo.error[800:1401])
    assert Region((10.24, 14.0), "dim") in error.layers
    matrix = PANELS["fast"].scene(sight).parts[1].parts[0]
    assert any(getattr(layer, "style", "") == "dim" for layer in matrix.layers)


@pytest.mark.parametrize("key", [key for key, panel in PANELS.items() if panel.place in ("time", "state")])
def test_a_panel_needs_no_frame_beyond_its_reach(qtbot, demo, key):
    canvas = PanelCanvas(PANELS[key], DARK)
    qtbot.addWidget(canvas)
    canvas.resize(260, 200)
    whole = Sight(demo, 8.0, (3.0, 29.0), demo.duration)
    partial = Analysis(demo.features, demo.model, backend="cpu").complete()
    partial.frames = canvas.reach(whole)
    assert partial.frames < demo.frames
    pictures = []
    for sight in (whole, replace(whole, analysis=partial)):
        canvas.set_scene(canvas.panel.scene(sight, columns=160))
        pictures.append(canvas.grab().toImage())
    assert pictures[0] == pictures[1]
