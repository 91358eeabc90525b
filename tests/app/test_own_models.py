"""Signals, traced cells and stacks in the real window."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import dreamviz
from dreamviz.scene import Heatmap, Line, Message, Plot
from dreamviz.showing import _plan
from tests.sensors import CHANGE, example, machine


def shown(user):
    return {key for key, dock in user.window.listen.docks.items() if not dock.isHidden()}


def look_at(user, analysis):
    user.session.adopt(_plan(analysis))
    return user.settle().settle()


def line(user, key, label):
    return next(each.y for each in user.parts(key, Line) if each.label == label)


def test_a_signal_opens_plays_forks_and_saves(start, tmp_path):
    made = machine()
    np.save(tmp_path / "today.npy", made.sensors(3, CHANGE))
    user = start(model=made.model).open(tmp_path / "today.npy").settle()
    assert "bdh" not in shown(user) and not user.window.commands["save_audio"].isEnabled()
    assert user.parts("spectrogram", Plot)[0].y.label == user.parts("fast", Plot)[0].y.label == "Channel"
    user.transport.seek(CHANGE)
    user.transport.play()
    user.wait(lambda: user.view.playhead > CHANGE + 0.2)
    user.transport.pause()
    assert not user.session.player.playing and user.view.playhead < CHANGE + 30
    user.command("pin")
    user.command("reset")
    for mode in ("Predicted", "Error"):
        user.mode("spectrogram", mode)
        assert np.abs(user.parts("spectrogram", Heatmap)[0].values).max() < 8
    user.session.save(tmp_path / "kept.dreamviz")
    user.settle()
    assert np.array_equal(dreamviz.load(tmp_path / "kept.dreamviz").pinned.error, made.analysis.error)
    user.session.load_model(None)
    assert "(6000, 6)" in user.settle().banner and "(frames, 80)" in user.banner
    user.window.open_workspace("Review")
    user.wait(lambda: len(user.session.desk.listing))
    user.command("event_next")
    user.transport.pause()
    user.settle()
    user.window.open_workspace("Listen")
    user.session.options.model = None
    assert "bdh" in shown(user.open())


def test_a_year_of_minutes_can_be_navigated(user):
    model = replace(machine().model, signal_rate=1 / 60)
    look_at(user, dreamviz.analyze(features=np.resize(machine().sensors(1), (525_600, 6)), model=model))
    assert user.view.span == pytest.approx(3000 * 60)
    user.transport.play()
    user.wait(lambda: user.view.playhead > 120)
    user.press("End")
    user.press("F")
    user.settle()
    assert "365 d" in user.window.toolbar.clock.text()
    assert user.parts("spectrogram", Heatmap)[0].x[1] > 364 * 86400


def test_the_authors_cell_shows_its_own_numbers(user, voice_file, monkeypatch):
    dream_net = pytest.importorskip("dream_net")
    import torch

    monkeypatch.chdir(voice_file.rename(voice_file.with_name("talk.wav")).parent)
    made = example("watched_gate")
    analysis, cell = made.analysis, dream_net.DREAMCell(made.cell.config)
    cell.load_state_dict(made.cell.state_dict())
    state, means = cell.init_state(), [0.0]
    state.h.zero_()
    with torch.no_grad():
        for frame in torch.tensor(analysis.mel_db[:301]):
            hidden, state = cell((frame[None] + 55) / 60, state)
            means.append(float(state.avg_surprise))
    surprise = (np.array(means[1:]) - 0.99 * np.array(means[:-1])) / 0.01  # undoes its running mean

    look_at(user, analysis)
    user.view.span = 3.0
    user.transport.seek(3.0)
    user.settle()
    assert user.document.analysis is analysis
    assert np.allclose(line(user, "surprise", "Surprise")[:301], surprise, atol=1e-3)
    assert np.allclose(line(user, "tau", "")[:301], 100 / (1 + 10 * surprise), rtol=2e-2)
    assert user.parts("tau", Plot)[0].y.unit == "frames"
    assert np.array_equal(analysis.state_at(3.0).hidden, hidden[0])
    [fast] = user.parts("fast", Heatmap)
    assert fast.values.shape == (256, 16) and not analysis.norm.any() and not state.U.any()
    assert np.ptp(surprise) > 0.5
    assert shown(user) == {"spectrogram", "surprise", "tau", "fast", "inspector", "events"}


def test_what_a_trace_lacks_is_hidden_and_comes_back(start):
    user = start(remember=True)
    user.window.listen.docks["memory"].close()
    usual = shown(user.open())
    look_at(user, dreamviz.trace(lambda x, t: ({"error": x[0]}, t), np.arange(500), frame_rate=5))
    assert shown(user) == {"spectrogram", "surprise", "events"}
    assert not any(user.window.commands[key].isEnabled() for key in ("save", "pin", "reset", "load_model"))
    assert not user.window.listen.panels["spectrogram"].modes.isVisible()
    user.leave()
    assert shown(start(remember=True).open()) == usual


def test_a_stack_shows_each_layer_and_compares_with_a_cell(user, voice_file):
    user.open(voice_file)
    assert "layers" not in shown(user)
    user.command("pin")
    user.command("bundled_stack")
    user.settle().settle()
    stack, selector = user.document.analysis, user.window.listen.suiting.selector
    user.view.span = 3.0
    user.transport.seek(2.0)
    user.click(selector.buttons["Layer 3"])
    user.settle()
    gates, taus = (picture.values[:, :300] for picture in user.parts("layers", Heatmap))
    assert np.array_equal(gates, [layer.surprise[:300] for layer in stack.layers])
    assert np.array_equal(taus, [layer.tau[:300] for layer in stack.layers])
    assert np.array_equal(user.parts("fast", Heatmap)[0].values, stack.layers[2].state_at(2.0).fast)
    assert np.array_equal(line(user, "surprise", "Error")[:300], stack.layers[2].error[:300])
    user.command("pin")
    user.command("pin")
    user.command("reset")
    user.settle()
    assert np.array_equal(line(user, "surprise", "A")[:300], stack.layers[2].error[:300])
    assert line(user, "surprise", "B error")[201] != stack.layers[2].error[201]
    assert not [each for each in user.window.listen.canvases() if isinstance(each.scene, Message)]
    user.press("Y")
    assert user.settle().window.listen.suiting.selector.current == "Layer 1"


SCRIPT = """
import dreamviz, numpy as np
from PySide6.QtCore import QTimer
from dreamviz.session.worker import Worker
from dreamviz.window.app import application

print("started", flush=True)
analysis = dreamviz.trace(lambda x, t: ({"error": x[0]}, t), np.arange(500), frame_rate=5)

def use():
    with Worker() as worker:
        print(worker.call(bool), flush=True)
    application().closeAllWindows()

application()
QTimer.singleShot(0, use)
print(dreamviz.show(analysis).isVisible())
window = dreamviz.show(analysis, at=7, block=False)
print(window.isVisible(), window.session.transport.view.playhead)
window.close()
"""


def test_show_blocks_a_script_and_an_export_does_not_run_it_again(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run(
        [sys.executable, tmp_path / "script.py"], capture_output=True, text=True, timeout=150
    )
    assert done.stdout.split() == ["started", "True", "False", "True", "7"], done.stderr
