"""What both export dialogs share: which panels, over what range, and the news of a saved file."""

import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFormLayout, QGridLayout, QWidget

from dream_engine.errors import DreamvizError
from dream_engine.events.detection import CHANGE_DELAY_S
from dreamviz.export.events import with_events
from dreamviz.export.shots import DEFAULT_PANELS, Shot
from dreamviz.panels.sight import Sight
from dreamviz.scene import Span
from dreamviz.session.document import Document
from dreamviz.session.jobs import Job
from dreamviz.session.session import Session
from dreamviz.ticks import clock
from dreamviz.window.widgets import Caption, Segments, combo

if TYPE_CHECKING:
    from dreamviz.window.main_window import MainWindow

_AHEAD_S = 2.0  # a picked value's history runs this far past the playhead


class Order(NamedTuple):
    """What is to be exported, as it stood when it was asked for."""

    document: Document
    shots: tuple[Shot, ...]
    span: Span
    playhead: float

    def sight(self, job: Job) -> Sight:
        """For a job: waits until the runs cover the order, so that no export shows a stale or missing stretch."""
        document, (start, stop) = self.document, self.span
        needed = max(stop + CHANGE_DELAY_S, self.playhead + _AHEAD_S)
        while True:
            engine = document.engine
            current, settled, sight = engine.current, engine.settled, document.sight()
            if sight and current and not engine.error:
                runs = [run for run in (sight.analysis, sight.pinned) if run]
                if document.source.growing:
                    needed = min(needed, sight.analysis.frames and sight.analysis.duration - 0.2)
                if settled or all(run.frames > needed * run.frame_rate for run in runs):
                    at = min(self.playhead, (sight.analysis.frames - 1) / sight.analysis.frame_rate)
                    sight = replace(sight, playhead=at, visible=(start, stop), outdated=None, selection=None)
                    return with_events(sight, document.extras)  # the window's may still be an earlier run's
            if engine.error or engine.closed:
                raise DreamvizError("The analysis ended before the export could be made. Export it again.")
            job.progress(0)
            time.sleep(0.02)


class PanelChoices(QWidget):
    """A tick and a mode for each panel, at first as they are in the window."""

    changed = Signal()

    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        docks = (dock for dock in window.listen.panels.values() if dock.toggleViewAction().isEnabled())
        canvases = [window.listen.overview, *(dock.canvas for dock in docks)]
        own = [] if window.workspace is window.listen else window.workspace.canvases()
        self._canvases = {canvas.panel.key: canvas for canvas in canvases + own}
        self.ticks: dict[str, QCheckBox] = {}
        self.modes: dict[str, QComboBox] = {}
        comparing = bool(window.session.document and window.session.document.version.pinned)
        usual = [canvas.panel.key for canvas in own if canvas.panel.place != "strip"] or DEFAULT_PANELS
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        for row, (key, canvas) in enumerate(self._canvases.items()):
            panel = canvas.panel
            tick = self.ticks[key] = QCheckBox(panel.title)
            tick.setChecked(key in usual)
            tick.toggled.connect(self.changed)
            grid.addWidget(tick, row, 0)
            grid.setRowMinimumHeight(row, 24)
            if modes := [name for name, _ in panel.modes + panel.comparing_modes * comparing]:
                box = self.modes[key] = combo(f"{panel.title} shows", modes, canvas.mode, self.changed.emit)
                grid.addWidget(box, row, 1)

    def choose(self, key: str) -> None:
        for name, tick in self.ticks.items():
            tick.setChecked(name == key)

    @property
    def shots(self) -> tuple[Shot, ...]:
        return tuple(
            Shot(canvas.panel, self.modes[key].currentText() if key in self.modes else "", canvas.pick)
            for key, canvas in self._canvases.items()
            if self.ticks[key].isChecked()
        )


class ExportDialog(QDialog):
    """It stays open beside the window, and follows the range that is chosen there."""

    def __init__(self, window: "MainWindow", title: str) -> None:
        super().__init__(window)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.host, self.session = window, window.session
        self.panels = PanelChoices(window)
        self.range = Segments(
            [
                ("Visible", "The range in view"),
                ("Selection", "The selected range"),
                ("All", "The whole sound"),
            ]
        )
        if self.session.document and self.session.document.viewport.selection:
            self.range.choose("Selection")
        self.times = Caption("10:00:00.00 to 10:00:00.00", faint=True)
        self.form = QFormLayout()
        self.form.setHorizontalSpacing(12)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.FieldsStayAtSizeHint)
        self.form.addRow("Range", self.range)
        self.form.addRow("", self.times)
        self.panels.changed.connect(self.refresh)
        self.range.chosen.connect(self.refresh)
        window.display.refreshed.connect(self.refresh)

    @property
    def order(self) -> Order | None:
        document, shots = self.session.document, self.panels.shots
        if not (document and shots):
            return None
        view = document.viewport
        spans = {
            "Visible": view.visible,
            "Selection": view.selection or view.visible,
            "All": (0.0, view.duration),
        }
        start, stop = map(view.clamped, spans[self.range.current])
        return Order(document, shots, (start, stop), view.playhead) if stop > start else None

    def done(self, result: int) -> None:
        self.host.display.refreshed.disconnect(self.refresh)
        super().done(result)

    def refresh(self) -> None:
        selected = bool(self.session.document and self.session.document.viewport.selection)
        self.range.buttons["Selection"].setEnabled(selected)
        if not selected and self.range.current == "Selection":
            self.range.choose("Visible")
        self.times.setText(" to ".join(map(clock, order.span)) if (order := self.order) else "")


def announce(session: Session, path: Path, note: str) -> str:
    session.notices.news = news = f"Saved {path.name}."
    if note:
        session.notices.tell(f"{news} {note}", topic="export")
    return news


def theme_choice(first: str) -> Segments:
    themes = Segments([("Light", "Dark lines on white"), ("Dark", "Light lines on black")])
    themes.choose(first)
    return themes
