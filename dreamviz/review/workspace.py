"""The Review workspace: the list of events beside the chosen one in context."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton, QSplitter, QWidget

from dreamviz.panels import change_drift, events, overview
from dreamviz.panels.sight import Sight
from dreamviz.review import words
from dreamviz.review.pane import EventsPane, say
from dreamviz.scene import Message, Scene, down
from dreamviz.theme import Theme
from dreamviz.ticks import clock
from dreamviz.window.commands import COMMANDS, MENUS
from dreamviz.window.panel_canvas import PanelCanvas
from dreamviz.window.widgets import Caption, column, label, row, tool_button
from dreamviz.window.workspace import Workspace

if TYPE_CHECKING:
    from dreamviz.window.main_window import MainWindow

_OFFERED = {each.key for menu in ("&Edit", "&Play", "&Review", "&View") for each in MENUS[menu] if each}
_BUTTONS = {
    "event_accept": "Accept",
    "event_reject": "Reject",
    "event_label": "Label",
    "event_replay": "Replay",
    "event_alike": "More like this",
}


class _Canvas(PanelCanvas):
    def reach(self, sight: Sight) -> int:
        """A change is scored some seconds after it, and drift covers the whole recording."""
        ahead = sight.duration if self.panel.place == "strip" else 10
        return super().reach(sight) + round(ahead * sight.analysis.frame_rate)


class ReviewWorkspace(Workspace):
    def __init__(self, host: "MainWindow") -> None:
        super().__init__(host)
        self.desk, theme = self.session.desk, host.theme
        self.pane = EventsPane(self.desk, theme)
        self.pane.changed.connect(self.changed)
        self.overview = PanelCanvas(overview.PANEL, theme)
        self.context, self.drift = _Canvas(events.PANEL, theme), _Canvas(change_drift.PANEL, theme)
        self.overview.setFixedHeight(60)
        for canvas in (self.overview, self.context, self.drift):
            self.steer(canvas)
        self.title = Caption()
        self.agreement, self.unheard = label(wrap=True), label(wrap=True)
        self.unheard.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.input = tool_button(host.commands["event_input"], "Input…")
        self.buttons = {
            key: tool_button(
                host.commands[key], f"{text}  {COMMANDS[key].keys.split()[0].replace('Return', '↵')}"
            )
            for key, text in _BUTTONS.items()
        }
        more, menu = QPushButton("More"), QMenu(self)
        menu.addActions(host.menus["Review"].actions())
        menu.addSeparator()
        menu.addActions([host.commands[f"export_{kind}"] for kind in ("audacity", "raven", "csv", "clips")])
        more.setMenu(menu)
        inset = 10, 0, 10, 0
        layout = column(
            row(self.title, self.input, margins=inset),
            row(self.unheard, margins=inset),
            self.context,
            self.drift,
            row(self.agreement, margins=inset),
            row(*self.buttons.values(), None, more, spacing=2, margins=inset),
            spacing=4,
            margins=(0, 6, 0, 8),
        )
        layout.setStretchFactor(self.context, 3)
        layout.setStretchFactor(self.drift, 1)
        right = QWidget()
        right.setAutoFillBackground(True)
        right.setLayout(layout)
        self._split = QSplitter(childrenCollapsible=False)
        self._split.addWidget(self.pane)
        self._split.addWidget(right)
        self._split.setStretchFactor(1, 1)
        self._fitted: object = None
        self._greeted: object = None
        whole = column(self.overview, self._split, spacing=4)
        whole.setStretch(1, 1)
        self.setLayout(whole)
        self.set_theme(theme)

    def offers(self, command: str) -> bool:
        return command in _OFFERED and command != "reset_layout"

    def canvases(self) -> list[PanelCanvas]:
        if self.desk.shelf.folder and not self.session.document:
            return []
        return [canvas for canvas in (self.context, self.overview, self.drift) if canvas.isVisible()]

    def current_scene(self) -> tuple[str, Scene] | None:
        if not self.session.document:
            return None
        both = down(self.context.scene, self.drift.scene, weights=(3, 1))
        return "Events", both if self.drift.isVisible() else self.context.scene

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.pane.table.set_theme(theme)
        self.unheard.setStyleSheet(f"color: {theme.warning}")

    def refresh(self) -> None:
        desk, shelf = self.desk, self.desk.shelf
        if shelf.folder and not self.session.document:
            self._await_choice()
        self.pane.refresh()
        self.title.setText(self._title())
        if (text := words.inputs(desk)) != self.input.text():
            self.host.commands["event_input"].setIconText(text)
        say(self.agreement, words.agreement(desk))
        say(self.unheard, words.unheard(desk))
        self.drift.setVisible(bool(shelf.open and shelf.open.review.normal))
        if (shape := (desk.listing.has_clock, len(shelf.sheets) > 1)) != self._fitted and self.isVisible():
            self._fitted, width = (
                shape,
                min(max(self.pane.table.needed_width + 30, 560), self.width() * 3 // 5),
            )
            self._split.setSizes([width, self.width() - width])

    def showEvent(self, event: object) -> None:
        self.pane.table.setFocus()
        self.changed.emit()

    def _await_choice(self) -> None:
        """A queue opens at its best event, in silence, once that is known."""
        desk, folder = self.desk, self.desk.shelf.folder
        assert folder
        if len(desk.listing) and not folder.job and self._greeted is not folder.report:
            self._greeted = folder.report
            if not desk.shelf.visiting:  # the user was quicker
                desk.go(desk.row or 0, play=False)
        for canvas, text in ((self.context, "Click an event to hear it in context."), (self.overview, "")):
            canvas.shown_for = None
            canvas.set_scene(Message(text if len(desk.listing) else ""))

    def _title(self) -> str:
        desk = self.desk
        if desk.row is None or not (note := desk.note):
            return "Click an event to hear it, or press ↓." if len(desk.listing) else ""
        sheet = desk.listing.sheet(desk.row)
        parts = [f"{note.label or note.kind.capitalize()} at {clock(note.time)}"]
        parts += [sheet.name] * bool(desk.shelf.folder)
        parts += [f"{note.end - note.time:.2f} s"] * (note.end > note.time)
        reach = f"{note.low:,.0f} to {note.high:,.0f}"
        parts += [f"{reach} Hz" if sheet.run.model.front_end else f"channels {reach}"] * (
            note.kind == "onset" and sheet.audible
        )
        return "  ·  ".join(parts)
