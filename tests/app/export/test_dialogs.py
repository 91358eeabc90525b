import json
import multiprocessing
import os
import shutil

import av
import numpy as np
import pytest
from PIL import Image

import dreamviz
from dream_engine.analysis import archive
from dream_engine.errors import DreamvizError
from dreamviz.cli import main
from dreamviz.export.shots import figure_scenes, named_shots, sight_of
from dreamviz.export.style import FigureStyle
from dreamviz.scene import Marks, Plot
from dreamviz.session.worker import Worker
from dreamviz.window.export_figure import FigureDialog
from dreamviz.window.export_video import VideoDialog


@pytest.fixture
def out(tmp_path):
    """A folder to export into."""
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def export(user, dialog, path):
    user.click(dialog.save)
    user.choose_file(path)
    user.wait(lambda: path.exists() or user.session.notices.waiting)
    user.settle()


def test_a_figure_of_the_selection_with_its_preview(user, voice_file, out):
    user.open(voice_file).transport.select(2, 6)
    user.mode("spectrogram", "Error")
    user.press("Ctrl+E")
    dialog = user.dialog(FigureDialog)
    user.wait(lambda: dialog.up_to_date)
    assert not dialog.isModal() and dialog.preview.image.pixelColor(0, 0).lightness() > 250
    for control in (
        dialog.theme.buttons["Dark"],
        dialog.kind.buttons["PNG"],
        dialog.columns.buttons["One column"],
    ):
        user.click(control)
    user.wait(lambda: dialog.up_to_date)
    assert dialog.preview.image.pixelColor(0, 0).lightness() < 40 and dialog.about.text().startswith("85 ×")

    user.document.set_parameters({"plasticity": 0.25}, 0)  # the export must wait for this run
    export(user, dialog, out / "a.png")
    about = json.loads(Image.open(out / "a.png").info["Description"])
    assert (about["range_s"], about["parameters"]["plasticity"]) == ([2, 6], 0.25)
    assert about["panels"] == ["spectrogram:error", "surprise", "tau"] and about["figure"]["theme"] == "dark"
    user.leave()
    user.wait(lambda: not multiprocessing.active_children())


def test_a_panels_menu_exports_its_numbers(user, voice_file, out):
    user.open(voice_file)
    next(
        a for a in user.window.listen.panels["tau"].menu.actions() if a.text().startswith("Export")
    ).trigger()
    dialog = user.dialog(FigureDialog)
    user.click(dialog.kind.buttons["NPZ"])
    export(user, dialog, out / "a.npz")
    with np.load(out / "a.npz") as file:
        assert set(file) == {"about", "tau/time", "tau/τ"}
        assert np.array_equal(file["tau/τ"], user.document.analysis.tau)
    dialog.panels.ticks["tau"].setChecked(False)
    assert not dialog.save.isEnabled()


def test_a_workspaces_view_is_exported_with_no_sound_open(user, parts, out, monkeypatch):
    monkeypatch.setattr(user.window.workspace, "current_scene", lambda: ("<b>$Lab$ & co", parts[-1]))
    user.command("export_figure")
    dialog = user.dialog(FigureDialog)
    user.click(dialog.kind.buttons["SVG"])
    export(user, dialog, out / "a.svg")
    assert "&lt;b&gt;$Lab$ &amp; co</text>" in (out / "a.svg").read_text(encoding="utf-8")


def test_a_video_of_the_demo_can_be_cancelled_and_made(user, out):
    user.open().command("export_video")
    dialog = user.dialog(VideoDialog)
    user.click(dialog.save)
    user.choose_file(out / "a.mp4")
    user.wait(dialog.progress.value)
    user.click(dialog.cancel)
    user.settle()
    assert not list(out.iterdir()) and dialog.state.text() == "No video was written."

    user.transport.select(1, 2)
    user.settle().click(dialog.range.buttons["Selection"])
    export(user, dialog, out / "a.mp4")
    with av.open(str(out / "a.mp4")) as file:
        assert file.streams.video[0].frames == 30
    assert dialog.state.text() == "Saved a.mp4." and not multiprocessing.active_children()


def pointers(plot):
    return {layer.colour: layer.x.tolist() for layer in plot.layers if isinstance(layer, Marks)}


def test_python_and_the_command_mark_the_events_that_the_window_marks(user, demo_path, out):
    audio = shutil.copy(demo_path, out / "demo.ogg")
    user.open(audio)
    user.view.span = user.view.duration
    desk = user.session.desk
    user.wait(lambda: desk.shelf.settled and len(desk.listing) > 2)

    def agree(analysis):
        user.wait(lambda: not user.session.jobs.running)
        shown = pointers(*user.settle().parts("spectrogram", Plot))
        [(_, plot)] = figure_scenes(
            sight_of(analysis), named_shots("spectrogram"), FigureStyle(), playhead=False
        )
        assert pointers(plot) == shown
        return sum(map(len, shown.values()))

    analysis = dreamviz.analyze(audio, backend="cpu")
    detected = agree(analysis)
    for row in (0, 1):
        desk.write(desk.listing.sheet(row), desk.listing.note(row)._replace(verdict="rejected"))
    user.transport.seek(1)
    desk.add()
    assert agree(analysis) == detected - 1
    desk.choose(sensitivity=0.9)
    desk.update()
    archive.save(user.document.plan(), out / "a.dreamviz")
    assert agree(dreamviz.load(out / "a.dreamviz", backend="cpu")) >= detected

    assert main(["figure", str(audio), "--out", str(out / "a.svg"), "--panels", "spectrogram"]) == 0
    drawn = (out / "a.svg").read_text(encoding="utf-8")
    assert all(f">{kind}</text>" in drawn for kind in ("Onset", "Added"))


def test_a_worker_that_dies_is_reported():
    with Worker() as worker, pytest.raises(DreamvizError, match="stopped unexpectedly"):
        worker.call(Fatal())


class Fatal:
    """Ends the process that unpickles it."""

    def __reduce__(self):
        return os._exit, (1,)
