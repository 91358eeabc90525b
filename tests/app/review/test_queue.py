"""A folder, or a batch's output, as one ranked list."""

import csv

import numpy as np
from PySide6.QtWidgets import QMessageBox

import dreamviz
from dream_engine.analysis.analysis import Analysis
from dream_engine.analysis.features import Features
from dream_engine.batch.results import STORE
from dream_engine.batch.run import run_batch
from dream_engine.batch.settings import Settings
from dreamviz.panels import events
from dreamviz.panels.sight import Sight
from dreamviz.review.shelf import Input


def listed(review):
    return sorted((review.desk.listing.sheet(row).name, note.time) for row, note in enumerate(review.notes))


def detected(folder, **settings):
    files = sorted(folder.glob("2024*"))
    return [(f.name, e.time) for f in files for e in dreamviz.analyze(f, backend="cpu", **settings).events]


def test_a_folder_is_one_queue_and_its_review_is_found_again(reviewer, folder, tmp_path):
    (folder / "bad.wav").write_text("not sound")
    review = reviewer()
    user = review.user
    user.window.open_workspace("Listen")
    user.command("open_folder")
    user.choose_file(folder)
    user.settle().settle()
    assert (
        user.window.workspace is review.page and "bad.wav" in user.banner and len(list(folder.iterdir())) == 3
    )
    assert listed(review) == detected(folder)
    assert review.column("score") == sorted(review.column("score"), reverse=True)
    assert all(clock.startswith("31 May 2") for clock in review.column("clock"))
    review.click(9, "210000")
    user.settle().document.set_marks([dreamviz.Mark(1, 1, "mine")])
    review.click(14, "220000")
    user.wait(lambda: user.document.title == "20240531_220000.wav")
    assert user.transport.playing and not user.window.findChildren(QMessageBox)
    user.press("A")
    user.command("export_csv")
    user.choose_file(tmp_path / "all.csv")
    user.settle()
    with (tmp_path / "all.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["file"] for row in rows if row["verdict"]] == ["20240531_220000.wav"]
    user.command("export_raven")
    user.choose_file(tmp_path)
    user.settle()
    assert sum(len(dreamviz.read_labels(f)) for f in tmp_path.glob("Events*/*.selections.txt")) == len(rows)

    again = reviewer().open(folder)
    assert again.judged("accepted") == [14] and not again.desk.shelf.folder.report.analysed
    again.click(9, "210000")
    assert again.user.settle().document.version.marks[0].label == "mine"
    again.open(folder / "20240531_220000.wav")
    assert not again.desk.shelf.folder and again.judged("accepted") == [14]


def test_a_batch_opens_with_its_settings_and_is_left_as_it_is(reviewer, folder, tmp_path):
    out = tmp_path / "out"
    run_batch([folder], out, Settings(parameters={"plasticity": 0.25}, band=(300, 1000), backend="cpu"))
    before = {file: file.read_bytes() for file in out.rglob("*") if file.is_file()}
    review = reviewer().open(out)
    review.click(3, "210000")
    document = review.user.settle().document
    assert document.analysis.band == (300, 1000) and document.parameters_at(0).plasticity == 0.25
    review.user.press("Shift+D")
    review.user.settle()
    assert review.judged("rejected") == [3, 5]
    assert [len(dreamviz.read_review(file)) for file in folder.iterdir()] == [1, 1]
    review.desk.use(Input(band=(1500, 8000)))
    review.user.settle().settle()
    assert [time for _, time in listed(review)] == [
        t for _, t in detected(folder, plasticity=0.25, band=(1500, 8000))
    ]
    assert review.user.document.analysis.band == (1500, 8000)
    assert before == {file: file.read_bytes() for file in out.rglob("*") if file.is_file()}


def test_changes_to_the_cell_stay_with_their_file_or_go_to_all(reviewer, folder):
    review = reviewer().open(folder)
    user = review.user

    def go(file):  # in silence, or a missing speaker would take the banner
        names = review.column("file")
        review.desk.go(next(row for row, name in enumerate(names) if file in name), play=False)

    go("210000")
    user.settle().document.set_parameters({"gain": -6}, 0)
    changed = user.settle().settle().document.analysis.findings()
    sheet = review.desk.shelf.open
    go("220000")
    assert user.settle().document.parameters_at(0).gain == 0 and "stay with 20240531_210000" in user.banner
    assert sheet.findings is changed
    go("210000")
    assert user.settle().document.analysis.parameters_at(0).gain == -6 and user.document.history.can_undo
    user.take_step("Use them for all files")
    user.settle().settle()
    assert listed(review) == detected(folder, gain=-6)
    go("220000")
    assert user.settle().document.parameters_at(0).gain == -6 and not user.banner
    review.desk.undo()
    user.settle().settle()
    assert listed(review) == detected(folder)


def test_a_damaged_result_of_a_batch_is_named(reviewer, folder, tmp_path):
    run_batch([folder], tmp_path / "out", Settings(backend="cpu"))
    damaged = next((tmp_path / "out" / STORE).glob("*.npz"))
    damaged.write_bytes(b"cut short")
    review = reviewer().open(tmp_path / "out")
    assert len(review.desk.shelf.sheets) == 1 and f"{damaged.name} is damaged" in review.user.banner


def test_an_event_chosen_as_the_queue_opens_still_plays(reviewer, folder, tmp_path):
    run_batch([folder], tmp_path / "out", Settings(backend="cpu"))
    review = reviewer()

    def choose_at_once():
        review.desk.go(1)
        review.page.refresh()  # before its file has opened

    review.user.session.show_queue = choose_at_once
    review.user.session.open(tmp_path / "out")
    review.user.wait(lambda: review.user.transport)
    assert review.user.transport.playing and review.desk.row == 1


def test_a_cancelled_folder_resumes(reviewer, folder):
    review = reviewer()
    review.user.session.show_queue = lambda: review.desk.shelf.folder.cancel()
    review.open(folder)
    assert "stopped" in review.page.pane.progress.text()
    review.user.click(review.page.pane.resume)
    review.user.settle()
    assert len(review.desk.shelf.sheets) == 2 and not review.page.pane.resume.isVisible()


def test_a_folder_without_audio_leaves_the_open_sound(reviewer, night, tmp_path):
    (tmp_path / "empty").mkdir()
    review = reviewer().open(night).open(tmp_path / "empty")
    assert "no audio" in review.user.banner and review.notes


def test_context_is_read_from_the_audio_where_no_analysis_has_reached(night):
    whole = dreamviz.analyze(night, backend="cpu")
    unread = Analysis(Features(whole.features.source, whole.model), whole.model, (), "cpu")
    first, second = (
        events.PANEL.scene(Sight(run, 11, (8, 14), 20)).parts[0].layers[0] for run in (whole, unread)
    )
    assert first.x == second.x and np.allclose(first.values, second.values, atol=1e-3)
