"""The review's commands that ask for a word, a file or a folder before they act."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from dream_engine.errors import ParameterError
from dream_engine.exchange.label import Label
from dream_engine.exchange.label_reading import read_labels
from dream_engine.exchange.label_writing import FORMATS
from dream_engine.exchange.traces import write_traces
from dreamviz.review import exports
from dreamviz.review.inputs import InputDialog
from dreamviz.session.jobs import Job
from dreamviz.window.dialogs import ask_folder, ask_open, ask_save, ask_text
from dreamviz.window.filing import stem

if TYPE_CHECKING:
    from dreamviz.window.main_window import MainWindow

_KINDS = {"audacity": "Audacity labels (*.txt)", "raven": "Raven table (*.txt)", "csv": "CSV (*.csv)"}


def label(window: "MainWindow") -> None:
    desk = window.session.desk
    if desk.row is None or not (note := desk.note):
        return
    sheet = desk.listing.sheet(desk.row)
    last = next((each.label for each in reversed(sheet.review.notes) if each.label), "")

    def typed(text: str) -> None:
        desk.write(sheet, note._replace(label=" ".join(text.split())))
        window.display.wake()

    ask_text(window, "Label the event", "Label:", note.label or last, typed)


def start(window: "MainWindow") -> None:
    desk = window.session.desk
    if not (sheet := desk.shelf.open):
        return

    def typed(text: str) -> None:
        try:
            moment = datetime.fromisoformat(" ".join(text.upper().split())) if text.strip() else None
            if moment and not 1800 < moment.year < 9000:
                raise ValueError(text)
        except ValueError:
            error = ParameterError(f"“{text}” is not a date and time. Type it like 2024-05-31 21:30:00.")
            window.session.notices.trouble(error, ("Try again", lambda: start(window)), topic="review")
        else:
            window.session.notices.withdraw("review")
            desk.amend(sheet, start=moment)
        window.display.wake()

    now = sheet.start.isoformat(" ", "seconds") if sheet.start else ""
    ask_text(window, "Start time", "When the recording began, like 2024-05-31 21:30:00", now, typed)


def inputs(window: "MainWindow") -> None:
    dialog = InputDialog(window.session.desk, window)
    dialog.finished.connect(window.display.wake)
    dialog.open()


def reference(window: "MainWindow") -> None:
    session, desk = window.session, window.session.desk
    if not (sheet := desk.shelf.open):
        return

    def chosen(path: Path) -> None:
        def use(labels: list[Label]) -> None:
            desk.amend(sheet, reference=tuple(labels), reference_name=path.name)
            session.notices.news = f"Read {len(labels):,} labels from {path.name}."

        session.jobs.start(Job(f"Reading {path.name}"), lambda: read_labels(path, sheet.path), use)

    ask_open(window, "Import reference labels", ["Labels (*.txt *.csv *.tsv *.rttm)"], chosen)


def export(window: "MainWindow", format: str) -> None:
    """`format` is one of FORMATS, or "clips"."""
    session, desk = window.session, window.session.desk
    folder, several = desk.shelf.folder, len(desk.shelf.sheets) > 1

    def into_folder(parent: Path) -> None:
        parts = exports.parts_of(desk.listing)
        job = Job("Exporting the events", cancellable=True, essential=True)
        session.jobs.start(
            job,
            lambda: exports.write_folder(parts, parent, format, job.progress),
            lambda made: setattr(session.notices, "news", f"Exported the events to {made}."),
        )

    def into_file(path: Path) -> None:
        parts = exports.parts_of(desk.listing)
        session.write(path, lambda: exports.write_file(parts, path, format))

    if format == "clips" or (several and format != "csv"):
        ask_folder(window, "Export into a new folder inside", into_folder)
    else:
        name = folder.path.name if folder else stem(session.document) if session.document else "Events"
        middle = FORMATS[format].rpartition(".")[0] or ".events"
        ask_save(window, "Export the events", name + middle, [_KINDS[format]], into_file)


def traces(window: "MainWindow") -> None:
    session = window.session
    if not (document := session.document):
        return

    def chosen(path: Path) -> None:
        analysis = document.analysis
        engine = document.engine
        whole = engine.settled and not (engine.cancelled or engine.error)
        if not analysis or not (whole or document.source.growing):
            session.notices.tell("The analysis has not reached the end. Export the traces once it has.")
            return
        job = Job(f"Saving {path.name}", cancellable=True, essential=True)
        session.jobs.start(
            job,
            lambda: write_traces(analysis, path, [document.path], job.progress),
            lambda _: setattr(session.notices, "news", f"Saved {path.name}."),
        )

    ask_save(window, "Export every frame", f"{stem(document)}.traces", ["CSV (*.csv)", "NPZ (*.npz)"], chosen)
