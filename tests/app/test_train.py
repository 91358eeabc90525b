import multiprocessing

import pytest

from dream_engine.dream.model import load_model
from dream_engine.events.readout import readout_of
from dreamviz.scene import Line, leaves
from dreamviz.window.train import TrainDialog
from tests.virtual_audio import wait_until


@pytest.fixture(autouse=True)
def usual_priority(monkeypatch):
    """On a busy machine, a process of low priority would hardly run."""
    monkeypatch.setattr("dreamviz.session.training._NICENESS", 0)


def train(user, folder):
    user.command("train")
    dialog = user.dialog(TrainDialog)
    dialog.folder.setText(str(folder))
    dialog.hidden.setValue(8)
    dialog.rank.setValue(2)
    dialog.steps.setValue(200)
    dialog.refresh()
    user.click(dialog.start)
    return dialog


def test_train_stop_compare_and_rewind(user, recordings):
    dialog = train(user, recordings)
    user.wait(lambda: len(leaves(dialog.plot.scene)) == 2, 300)
    assert "broken.mp3" in dialog.notes.toPlainText() and "12 files" in dialog.state.text()
    assert dialog.state.height() >= dialog.fontMetrics().height()
    assert dialog.focusWidget() is dialog.stop
    user.click(dialog.stop)
    user.wait(dialog.compare.isEnabled, 300)
    status = user.session.training.status
    line = next(layer for layer in leaves(dialog.plot.scene)[1].layers if isinstance(layer, Line))
    assert list(zip(line.x, line.y, strict=True)) == list(status.curve) and status.done < 200
    assert "does not beat" in dialog.notes.toPlainText() and not multiprocessing.active_children()
    assert readout_of(load_model(recordings.with_suffix(".safetensors")))

    user.click(dialog.listen)
    assert user.settle().document.version.run.model.name == "recordings.safetensors"
    user.command("train")
    user.click(dialog.compare)
    version = user.settle().document.version
    assert (version.pinned.model.name, version.run.model.name) == ("default", "recordings.safetensors")
    user.transport.seek(3)
    sight = user.settle().document.sight()
    assert [run.state_at(3).fast.shape for run in (sight.pinned, sight.analysis)] == [(80, 16), (80, 2)]


def test_a_failure_reaches_the_banner_once_the_dialog_is_closed(user, tmp_path):
    (tmp_path / "empty").mkdir()
    dialog = train(user, tmp_path / "empty")
    dialog.close()
    user.wait(lambda: "There is no audio in" in user.banner, 300)
    user.take_step("Show it")
    assert "There is no audio in" in dialog.notes.toPlainText() and not dialog.listen.isEnabled()


def test_it_asks_before_replacing_and_ends_with_the_window(user, recordings):
    out = recordings.with_name("old.safetensors")
    out.write_bytes(b"precious")
    user.command("train")
    user.dialog(TrainDialog).out.setText(str(out.with_suffix("")))
    dialog = train(user, recordings)
    assert not user.session.training.running
    user.answer("Replace")
    user.wait(multiprocessing.active_children)
    user.leave()
    wait_until(lambda: not multiprocessing.active_children())
    assert out.read_bytes() == b"precious" and not dialog.isVisible()
