"""The dialog that exports a video."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QProgressBar

from dream_engine.analysis import archive
from dream_engine.files import WorkFolder
from dreamviz.export import tasks
from dreamviz.export.video import VideoStyle
from dreamviz.session.jobs import Job
from dreamviz.session.session import Session
from dreamviz.session.worker import Worker
from dreamviz.window.dialogs import ask_save
from dreamviz.window.export_choices import ExportDialog, Order, announce, theme_choice
from dreamviz.window.filing import stem
from dreamviz.window.widgets import Caption, button, column, combo, label, row

if TYPE_CHECKING:
    from dreamviz.window.main_window import MainWindow

_SIZES = {"1280 × 720": (1280, 720), "1920 × 1080": (1920, 1080), "3840 × 2160": (3840, 2160)}
_SPANS = {"Automatic": None, "5 s": 5.0, "10 s": 10.0, "30 s": 30.0, "The whole range": float("inf")}


def export(
    session: Session, order: Order, style: VideoStyle, path: Path, saved: Callable[[str], object]
) -> Job:
    """The other process is handed a saved copy of the analysis, so the user may go on changing this one."""
    job, document = Job(f"Filming {path.name}", cancellable=True), order.document
    plan, layer, inputs = document.plan(), document.layer, [document.path, document.source.sound.path]

    def work() -> str:
        with WorkFolder() as folder, Worker() as worker:
            with document.writing:
                archive.save(plan, folder / "film.dreamviz")
            arguments = folder / "film.dreamviz", order.shots, order.span, layer, path, style, inputs
            return worker.call(tasks.film, *arguments, progress=job.progress)

    return session.jobs.start(job, work, lambda note: saved(announce(session, path, note)))


class VideoDialog(ExportDialog):
    """Closing it leaves a video that is under way to the status bar."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window, "Export a video")
        self.job: Job | None = None
        self._outcome = [""]  # a job adds to it, perhaps after the dialog has gone
        self.picture = combo("Size", list(_SIZES), "")
        self.rate = combo("Frame rate", ["25 a second", "30 a second", "60 a second"], "30 a second")
        self.span = combo("In view", list(_SPANS), "")
        self.span.setToolTip("A longer range scrolls. Automatic shows all of up to 45 s, and else 20 s.")
        self.theme = theme_choice("Dark" if window.theme.dark else "Light")
        fields = {"In view": self.span, "Size": self.picture, "Frame rate": self.rate, "Theme": self.theme}
        for name, widget in fields.items():
            self.form.addRow(name, widget)
        self.progress, self.state = QProgressBar(textVisible=False, maximum=1000), Caption(faint=True)
        self.progress.setAccessibleName("Progress")
        self.cancel, self.save = button("Close", self._stop), button("Export…", self._ask_where)
        self.save.setDefault(True)
        choices = row(
            column(label("Panels", "title"), self.panels, None, spacing=10),
            column(self.form, None),
            spacing=28,
        )
        buttons = row(self.state, self.cancel, self.save)
        self.setLayout(column(choices, self.progress, buttons, spacing=12, margins=(14,) * 4))
        self.refresh()

    def refresh(self) -> None:
        super().refresh()
        job = self.job if self.job in self.session.jobs.running else None
        self.save.setEnabled(not job and self.order is not None)
        self.cancel.setText("Cancel" if job else "Close")
        self.progress.setValue(round(1000 * (job.share or 0)) if job else 0)
        if job:
            self.state.setText("Stopping…" if job.cancelled else f"{job.label}: {job.share or 0:.0%}")
        else:
            self.state.setText(self._outcome[-1])

    def _stop(self) -> None:
        if self.job and self.job in self.session.jobs.running:
            self.job.cancelled = True
        else:
            self.close()

    def _ask_where(self) -> None:
        if not (order := self.order):
            return
        size, rate = _SIZES[self.picture.currentText()], int(self.rate.currentText().split()[0])
        style = VideoStyle(size, rate, self.theme.current.lower(), _SPANS[self.span.currentText()])

        def chosen(path: Path) -> None:
            self._outcome.append("No video was written.")
            self.job = export(self.session, order, style, path, self._outcome.append)
            self.host.display.wake()

        ask_save(self, "Export the video", stem(order.document), ["MP4 video (*.mp4)"], chosen)
