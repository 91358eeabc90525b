"""Projector mode: the whole screen, large text and thick lines. From Listen it shows one to three panels."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QToolButton, QWidget

from dreamviz.panels.table import PANELS
from dreamviz.theme import Theme
from dreamviz.ticks import clock
from dreamviz.window.panel_canvas import PanelCanvas
from dreamviz.window.widgets import Caption, button, column, label, row
from dreamviz.window.workspace import Workspace

if TYPE_CHECKING:
    from dreamviz.window.main_window import MainWindow

MOST_PANELS = 3
_KEY = "projector/panels"


def enlarged(theme: Theme, height: int) -> Theme:
    """For a screen `height` pixels high, to be read from the back of a room."""
    return replace(theme, scale=min(2.2, max(1.35, height / 560)), line_width=2)


class ProjectorWorkspace(Workspace):
    def __init__(self, host: "MainWindow") -> None:
        super().__init__(host)
        self.shown = ["spectrogram", "surprise"]
        self.buttons: dict[str, QToolButton] = {}
        self.panels: dict[str, PanelCanvas] = {}
        self._blocks: dict[str, QWidget] = {}
        self._titles = {}
        for key, panel in PANELS.items():
            if panel.place not in ("time", "state"):
                continue
            choice = self.buttons[key] = QToolButton(checkable=True)  # type: ignore[call-arg]
            choice.setText(panel.title)
            choice.setProperty("segment", True)
            choice.clicked.connect(lambda _=False, key=key: self._toggle(key))
            self.panels[key] = PanelCanvas(panel, host.theme)
            self.steer(self.panels[key])
            self._titles[key] = label(panel.title, "title")
            block = self._blocks[key] = QWidget(autoFillBackground=True)
            block.setLayout(
                column(row(self._titles[key], margins=(16, 6, 0, 0)), self.panels[key], spacing=0)
            )
            block.layout().setStretch(1, 1)  # type: ignore[union-attr]
        self.clock = Caption("Listening  00:00:00.0", faint=True)
        leave = button("Leave (Esc)", host.toggle_projector)
        layout = column(row(*self.buttons.values(), None, self.clock, leave, margins=(8, 4, 8, 0)), spacing=4)
        for block in self._blocks.values():
            layout.addWidget(block, 1)
        self.setLayout(layout)
        self._arrange()

    def offers(self, command: str) -> bool:
        return self.host.listen.offers(command)

    def canvases(self) -> list[PanelCanvas]:
        return [self.panels[key] for key in self.shown]

    def refresh(self) -> None:
        for key, choice in self.buttons.items():
            choice.setVisible(self.host.listen.panels[key].toggleViewAction().isEnabled())
        for key in self.shown:
            self.panels[key].mode = self.host.listen.panels[key].canvas.mode
        transport = self.session.transport
        state = "Listening" if transport and transport.following else ""
        self.clock.setText(f"{state}  {clock(transport.view.playhead, 1)}" if transport else "")

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        for title in self._titles.values():
            title.setStyleSheet(f"font-size: {round(14 * theme.scale)}px;")

    def remember(self, settings: QSettings) -> None:
        settings.setValue(_KEY, " ".join(self.shown))

    def recall(self, settings: QSettings) -> None:
        kept = [key for key in dict.fromkeys(str(settings.value(_KEY, "")).split()) if key in self.panels]
        self.shown = kept[:MOST_PANELS] or self.shown
        self._arrange()

    def _toggle(self, key: str) -> None:
        """A fourth panel replaces the one chosen first; the last one stays."""
        others = [other for other in self.shown if other != key]
        self.shown = (others or self.shown) if key in self.shown else [*others, key][-MOST_PANELS:]
        self._arrange()
        self.changed.emit()

    def _arrange(self) -> None:
        for key, block in self._blocks.items():
            block.setVisible(key in self.shown)
            self.buttons[key].setChecked(key in self.shown)
