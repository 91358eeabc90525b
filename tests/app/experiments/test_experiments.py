import io
import json

import numpy as np
import pytest
import soundfile
from PySide6.QtWidgets import QToolButton

from dream_engine.dream.model import load_model
from dream_engine.experiments.estimate import estimate
from dream_engine.experiments.result import Chart, Outcome, Product, Scale, Series
from dream_engine.experiments.table import EXPERIMENTS
from dreamviz.cli import main
from dreamviz.experiments.products import take_up
from dreamviz.experiments.scenes import result_scene
from dreamviz.scene import Plot, leaves


def test_the_command_writes_what_it_prints(voice_file, tmp_path, capsys):
    out = tmp_path / "new" / "noise"
    assert main(["experiment", "Noise", str(voice_file.parent), "--out", str(out), "--quick"]) == 0
    assert sorted(path.name for path in out.iterdir()) == ["figure.pdf", "figure.png", "results.json"]
    results, printed = json.loads((out / "results.json").read_text()), capsys.readouterr().out
    assert (results["version"], results["quick"], results["model_digest"]) == (1, True, load_model().digest)
    assert all(finding["ours"] in printed and finding["stated"] in printed for finding in results["findings"])


def test_the_command_refuses_in_one_line(tmp_path, capsys):
    assert main(["experiment", "noise", str(tmp_path), "--out", str(tmp_path / "out")]) == 1
    assert capsys.readouterr().err.count("\n") == 1


def test_the_workspace_runs_on_the_demo_and_can_cancel(user, tmp_path):
    page = user.window.open_workspace("Experiments")
    page.open("prediction")
    assert page.current_scene() is None and "synthetic" in page.canvas.scene.text
    user.click(page.start)
    assert page.canvas.scene.text.startswith("Running") and page.names.currentItem().text().endswith("%")
    page.open("sleep")
    assert page.start.text() == "Cancel Prediction" and "Prediction is running" in page.canvas.scene.text
    user.click(page.start)
    user.settle()
    assert not page.done and not user.banner and page.start.text() == "Run"
    assert page.canvas.scene.text.startswith("Press Run")

    page.open("noise")
    user.click(page.start)
    user.settle()
    result, folder = page.done["noise"]
    assert (folder / "results.json").exists() and "synthetic" in page.caveat.text()
    assert [card.verdict.text().lower() for card in page.verdicts.cards] == [
        f.verdict for f in result.findings
    ]
    assert [type(part) for part in leaves(page.current_scene()[1])] == [Plot, Plot]
    assert page.names.currentItem().text().endswith("done") and page.export.isVisible()


def test_long_names_get_a_row_and_an_unlabelled_series_borrows_no_colour():
    def chart(label, *places):
        return Chart("", Scale(""), Scale(""), places, (Series(label, (estimate([1, 2]),) * len(places)),))

    short = chart("", "a", "b")
    for first, widths in ((chart("One", "a", "b"), [2, 2]), (chart("One", *["Error feedback"] * 6), [1, 3])):
        scene = result_scene(Outcome((), (first, short, short, short), ""))
        assert [len(leaves(part)) for part in scene.parts] == widths
        assert len({plot.layers[0].colour for plot in leaves(scene)}) == 2


def test_a_switch_opens_in_the_panels_at_its_cut(user, voice, tmp_path):
    file = io.BytesIO()
    soundfile.write(file, voice, 16_000, format="FLAC")
    user.window.open_workspace("Experiments")
    take_up(user.window, Product("switch.flac", "", file.getvalue(), 4.0), tmp_path)
    user.settle()
    assert user.window.workspace is user.window.listen and user.view.playhead == pytest.approx(4.01)
    assert user.document.analysis.duration == pytest.approx(12, abs=0.05) and not user.document.unsaved


def test_the_docks_button_calibrates_and_undo_takes_it_back(user, voice_file):
    user.open(voice_file).document.set_parameters({"threshold": 10}, 0)
    user.settle()
    action = user.window.commands["calibrate"]
    user.click(next(each for each in user.window.findChildren(QToolButton) if each.defaultAction() is action))
    user.settle()
    assert user.transport.parameters.threshold < 10 and "stays selective" in user.banner
    assert (user.document.analysis.surprise > 0.5).mean() > 0.005
    user.command("undo")
    assert user.transport.parameters.threshold == 10


def test_the_cell_menu_saves_a_consolidated_model_that_loads_again(user, voice_file, tmp_path):
    path = tmp_path / "slept.safetensors"
    user.open(voice_file).command("save_model")
    user.choose_file(path)
    assert "Move the playhead later" in user.settle().banner and not path.exists()
    user.transport.seek(10)
    slow = user.settle().document.analysis.state_at(10).slow
    user.command("save_model")
    user.choose_file(path)
    user.settle().command("load_model")
    user.choose_file(path)
    np.testing.assert_array_equal(user.settle().document.analysis.state_at(0).slow, slow)


@pytest.mark.soak
@pytest.mark.timeout(900)
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_quick_run_gives_findings(name, tmp_path):
    assert main(["experiment", name, "--out", str(tmp_path), "--quick"]) == 0
    assert json.loads((tmp_path / "results.json").read_text())["findings"]
