"""The dialog that exports figures and numbers, with a preview."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QRectF, QSettings, Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QRadioButton, QSizePolicy, QWidget

from dreamviz import __version__
from dreamviz.export import tasks
from dreamviz.export.style import WIDTHS, FigureStyle
from dreamviz.scene import Scene
from dreamviz.session.jobs import Job
from dreamviz.session.session import Session
from dreamviz.session.worker import Worker
from dreamviz.window.dialogs import ask_save
from dreamviz.window.export_choices import ExportDialog, Order, announce, theme_choice
from dreamviz.window.filing import stem
from dreamviz.window.widgets import Caption, Segments, button, column, combo, label, plain_menu_text, row

if TYPE_CHECKING:
    from dreamviz.window.main_window import MainWindow

_FORMATS = {
    "PDF": "A figure for a paper, with real text",
    "SVG": "A figure to edit, with real text",
    "PNG": "A figure for slides and the web",
    "CSV": "The numbers, for a spreadsheet",
    "NPZ": "The numbers, for NumPy",
}
_STILL_MS = 200  # the choices must rest this long before a preview is drawn


class Request(NamedTuple):
    subject: Order | tuple[str, Scene]  # panels of the sound, or a view with its title
    style: FigureStyle
    playhead: bool

    def gather(self, job: Job, *, numbers: bool = False) -> tasks.Content:
        """For a job, as it may wait for the analysis."""
        if not isinstance(self.subject, Order):
            return tasks.Content([self.subject], {"dreamviz": __version__, "view": self.subject[0]})
        style = None if numbers else self.style
        return tasks.gather(self.subject.sight(job), self.subject.shots, style, playhead=self.playhead)


def export(session: Session, request: Request, path: Path) -> None:
    job, document = Job(f"Exporting {path.name}", cancellable=True, essential=True), session.document
    inputs = [document.path, document.source.sound.path] if document else []

    def work() -> str:
        content = request.gather(job, numbers=tasks.holds_numbers(path))
        with Worker() as worker:
            return worker.call(tasks.write, content, path, request.style, inputs, progress=job.progress)

    session.jobs.start(job, work, lambda note: announce(session, path, note))


class Preview(QWidget):
    """A page, as large as fits; or words in its place."""

    def __init__(self) -> None:
        super().__init__()
        self.image: QImage | None = None
        self.words = ""
        self.setAccessibleName("Preview")
        self.setMinimumSize(420, 320)
        self.setContentsMargins(12, 12, 12, 12)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    @property
    def room(self) -> tuple[int, int]:
        """For the page, in device pixels."""
        size = self.contentsRect().size() * self.devicePixelRatioF()
        return size.width(), size.height()

    def present(self, image: QImage | None, words: str = "") -> None:
        self.image, self.words = image, words
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().mid())
            if self.image is None:
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.contentsRect(), flags, self.words)
                return
            size = self.image.size().toSizeF() / self.devicePixelRatioF()
            left, top = (self.width() - size.width()) // 2, (self.height() - size.height()) // 2
            painter.drawImage(QRectF(left, top, size.width(), size.height()), self.image)


class FigureDialog(ExportDialog):
    def __init__(self, window: "MainWindow", panel: str = "", view: tuple[str, Scene] | None = None) -> None:
        """It starts with one `panel` ticked, if given, or else with a `view` that is not a panel."""
        super().__init__(window, "Export a figure or its numbers")
        self._view = view
        self._worker, self._drawing = Worker(), threading.Lock()
        self._job: Job | None = None
        self._wanted: object = None  # all that the preview depends on
        self._shown: object = None
        self._timer = QTimer(self, singleShot=True, interval=_STILL_MS)
        self._timer.timeout.connect(self._draw)

        kept = QSettings()
        self.of_view = QRadioButton(
            plain_menu_text(self.fontMetrics().elidedText(view[0], Qt.TextElideMode.ElideRight, 260))
            if view
            else ""
        )
        self.of_panels = QRadioButton("Panels")
        (self.of_view if view else self.of_panels).setChecked(True)
        self.playhead = QCheckBox("Show the playhead")
        self.kind = Segments(_FORMATS.items())
        self.kind.choose(str(kept.value("export/format")))
        self.theme = theme_choice(str(kept.value("export/theme")))
        self.columns = Segments(
            (f"{name.title()} column{'s' * (name != 'one')}", f"{width:g} mm")
            for name, width in WIDTHS.items()
        )
        self.columns.choose(str(kept.value("export/width", "Two columns")))
        self.dpi = combo(
            "Resolution",
            ["150 dpi", "300 dpi", "600 dpi", "1200 dpi"],
            str(kept.value("export/dpi", "300 dpi")),
        )
        self.dpi.setToolTip("Of a PNG, and of the heatmaps in a PDF or an SVG")
        self.preview, self.about = Preview(), Caption(faint=True)
        self.save = button("Export…", self._ask_where)
        self.save.setDefault(True)
        self.form.addRow("", self.playhead)
        for name, widget in {
            "Format": self.kind,
            "Theme": self.theme,
            "Width": self.columns,
            "Resolution": self.dpi,
        }.items():
            self.form.addRow(name, widget)
        heading = [self.of_view, self.of_panels] if view else [label("Panels", "title")]
        choices = column(*heading, self.panels, self.form, None, spacing=10)
        buttons = row(self.about, button("Close", self.close), self.save)
        body = row(choices, self.preview, spacing=20)
        body.setStretch(1, 1)
        self.setLayout(column(body, buttons, spacing=12, margins=(14,) * 4))
        self.resize(min(1060, window.width() - 40), min(620, window.height() - 40))

        if panel:
            self.panels.choose(panel)
        changes = self.of_view.toggled, self.playhead.toggled, self.dpi.currentIndexChanged
        for signal in (*changes, self.kind.chosen, self.theme.chosen, self.columns.chosen):
            signal.connect(self.refresh)
        self.refresh()

    @property
    def request(self) -> Request | None:
        subject = self._view if self.of_view.isChecked() else self.order
        width, dpi = self.columns.current.split()[0].lower(), int(self.dpi.currentText().split()[0])
        return subject and Request(
            subject, FigureStyle(self.theme.current.lower(), width, dpi), self.playhead.isChecked()
        )

    @property
    def up_to_date(self) -> bool:
        """Whether the preview shows what would be exported."""
        return self._shown == self._wanted

    def refresh(self) -> None:
        super().refresh()
        request, figure = self.request, self.kind.current not in ("CSV", "NPZ")
        for widget in (self.panels, self.range, self.times, self.playhead):
            widget.setEnabled(self.of_panels.isChecked())
        for look in (self.theme, self.columns, self.dpi):
            look.setEnabled(figure)
        self.save.setEnabled(request is not None)
        # While the sound runs the range never rests, so only the user's own choices are worth a new preview.
        transport, order = self.session.transport, self.order
        running = bool(transport and (transport.playing or transport.capture))
        place = order and (order.document.version, None if running else (order.span, order.playhead))
        subject = self.of_view.isChecked() or (
            order and (id(order.document), order.shots, self.range.current, place)
        )
        wanted = subject, request and request[1:], self.preview.room
        if wanted != self._wanted:
            self._wanted = wanted
            self._timer.start()

    def done(self, result: int) -> None:
        self._timer.stop()
        if self._job:
            self._job.cancelled = True
        worker, drawing = self._worker, self._drawing

        def release() -> None:
            with drawing:
                worker.close()

        self.session.jobs.start(Job(""), release)
        super().done(result)

    def _draw(self) -> None:
        request, wanted = self.request, self._wanted
        if self._job:
            return  # it looks again when it ends
        if not request:
            empty = (
                "Tick a panel." if self.session.document else "Open a recording, or listen to the microphone."
            )
            self._present(wanted, None, empty)
            return
        job = self._job = Job("")
        worker, drawing = self._worker, self._drawing
        room = self.preview.room
        self.about.setText("Drawing the preview…")
        if self.preview.image is None:
            self.preview.present(None, "Drawing the preview…")

        def work() -> tuple[QImage, str]:
            scenes = request.gather(job).scenes
            with drawing:
                job.progress(0)
                rgba, height = worker.call(tasks.preview, scenes, request.style, room, progress=job.progress)
            image = QImage(rgba.data, rgba.shape[1], rgba.shape[0], QImage.Format.Format_RGBX8888).copy()
            return image, f"{request.style.millimetres:g} × {height:.0f} mm"

        self.session.jobs.start(
            job,
            work,
            lambda drawn: job.cancelled or self._present(wanted, *drawn),
            lambda error: job.cancelled or self._present(wanted, None, f"There is no preview. {error}"),
        )

    def _present(self, shown: object, image: QImage | None, words: str) -> None:
        self._job, self._shown = None, shown
        self.preview.present(image, words)
        self.about.setText("" if image is None else words)
        if not self.up_to_date:
            self._timer.start()

    def _ask_where(self) -> None:
        request, kind, session = self.request, self.kind.current, self.session
        if not request:
            return
        choices = {"format": kind, "theme": self.theme.current, "width": self.columns.current}
        for key, value in (choices | {"dpi": self.dpi.currentText()}).items():
            QSettings().setValue(f"export/{key}", value)
        subject = request.subject
        name = (
            stem(subject.document)
            if isinstance(subject, Order)
            else "".join(filter(_in_a_name, subject[0]))[:80]
        )
        kinds = [f"{each} (*.{each.lower()})" for each in dict.fromkeys([kind, *_FORMATS])]

        def chosen(path: Path) -> None:
            export(session, request, path)
            self.host.display.wake()

        ask_save(self, "Export", name or "figure", kinds, chosen)


def _in_a_name(letter: str) -> bool:
    return letter.isalnum() or letter in " -"
