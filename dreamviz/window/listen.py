"""The Listen workspace: the overview above the docked panels."""

from itertools import pairwise
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QScrollArea, QTabBar, QTabWidget, QWidget

from dreamviz.panels.table import PANELS
from dreamviz.theme import Theme
from dreamviz.window.dock import Dock, PanelDock
from dreamviz.window.exporting import export_figure
from dreamviz.window.panel_canvas import PanelCanvas
from dreamviz.window.parameters import ParametersPage
from dreamviz.window.pictures import copy_picture, save_picture
from dreamviz.window.suiting import Suiting
from dreamviz.window.sweep import SweepPage
from dreamviz.window.widgets import column
from dreamviz.window.workspace import Workspace

if TYPE_CHECKING:
    from dreamviz.review.pane import EventsPane
    from dreamviz.window.main_window import MainWindow

LAYOUT_VERSION = 2
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_SIDE_WIDTH = 310


class ListenWorkspace(Workspace):
    def __init__(self, host: "MainWindow") -> None:
        super().__init__(host)
        session, actions, theme = host.session, host.commands, host.theme
        self.area = QMainWindow(self)
        self.area.setWindowFlags(Qt.WindowType.Widget)
        self.area.setDockOptions(
            QMainWindow.DockOption.AllowNestedDocks | QMainWindow.DockOption.AllowTabbedDocks
        )
        self.area.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.South)
        self.overview = PanelCanvas(PANELS["overview"], theme)
        self.overview.setFixedHeight(60)
        self.setLayout(column(self.overview, self.area, spacing=4))

        self.panels = {
            key: PanelDock(panel, theme, self.area) for key, panel in PANELS.items() if panel.place != "strip"
        }
        self.parameters, self.sweep = ParametersPage(session, actions), SweepPage(session, theme)
        self.docks: dict[str, Dock] = {
            "parameters": self._side_dock("Parameters", self.parameters),
            "events": self._side_dock("Events", QWidget()),
            **self.panels,
        }
        self.events: EventsPane | None = None  # made when its tab is first shown
        self.docks["events"].visibilityChanged.connect(self.changed)
        self.docks["sweep"] = self._side_dock("Sweep", self.sweep)
        export = QAction("Export figure or numbers…", self)
        export.triggered.connect(lambda: export_figure(host, view=("Sweep", self.sweep.canvas.scene)))
        self.docks["sweep"].add_to_menu(export)
        for page in (self.parameters, self.sweep):
            page.changed.connect(self.changed)
        for dock in self.panels.values():
            self.steer(dock.canvas)
            self._offer_pictures(dock)
            dock.visibilityChanged.connect(self.changed)
        self.steer(self.overview)
        self._scroll_inspector()
        self._comparing = False
        self._sized = False
        self._shares: dict[Dock, tuple[float, float]] = {}  # of the width and height, while out of sight
        self._arrange()
        self._default_layout = self.area.saveState(LAYOUT_VERSION)
        self.suiting = Suiting(session, self.docks)

    def offers(self, command: str) -> bool:
        return not command.startswith("event_")

    def canvases(self) -> list[PanelCanvas]:
        """Floating panels stay on screen in any workspace."""
        shown = [dock.canvas for dock in self.panels.values() if dock.on_screen and dock.isVisible()]
        return [*shown, self.overview] if self.isVisible() else shown

    def refresh(self) -> None:
        self.suiting.refresh()
        self.parameters.refresh()
        self.sweep.refresh()
        self._refresh_events()
        comparing = bool(self.session.document and self.session.document.version.pinned)
        if comparing != self._comparing:
            self._comparing = comparing
            for dock in self.panels.values():
                dock.set_comparing(comparing)

    def set_theme(self, theme: Theme) -> None:
        self.overview.set_theme(theme)
        if self.events:
            self.events.table.set_theme(theme)
        for dock in self.docks.values():
            dock.set_theme(theme)

    def reset_layout(self) -> None:
        with self.suiting.undone():
            self.area.restoreState(self._default_layout, LAYOUT_VERSION)
        self._sized = False
        self._size_docks()
        self._clear_stale_tabs()

    def _arrange(self) -> None:
        """Three columns: panels on the clock, panels of the state, and the side tabs."""
        time, state, side = self._columns()
        self.area.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, time[0])
        self.area.splitDockWidget(time[0], state[0], _ACROSS)
        self.area.splitDockWidget(state[0], side[0], _ACROSS)
        for docks in (time, state):
            for above, below in pairwise(docks):
                self.area.splitDockWidget(above, below, _DOWN)
        self.area.tabifyDockWidget(self.docks["tau"], self.docks["layers"])
        for dock in side[1:]:
            self.area.tabifyDockWidget(side[0], dock)
        for dock in self.docks.values():
            dock.show()
        side[0].raise_()

    def remember(self, settings: QSettings) -> None:
        with self.suiting.undone():
            settings.setValue("listen/docks", self.area.saveState(LAYOUT_VERSION))
        for key, dock in self.panels.items():
            settings.setValue(f"listen/{key}", dock.modes.current)

    def recall(self, settings: QSettings) -> None:
        state = settings.value("listen/docks")
        with self.suiting.undone():
            self._sized = isinstance(state, QByteArray) and self.area.restoreState(state, LAYOUT_VERSION)
        for key, dock in self.panels.items():
            dock.modes.choose(str(settings.value(f"listen/{key}", "")))
            dock.set_comparing(False)

    def hideEvent(self, event: object) -> None:
        docked = [d for d in self.docks.values() if not (d.isHidden() or d.isFloating()) and d.x() >= 0]
        self._shares = {d: (d.width() / self.area.width(), d.height() / self.area.height()) for d in docked}

    def showEvent(self, event: object) -> None:
        # Qt forgets the docks' proportions when they are resized behind another workspace.
        for way, (direction, whole) in enumerate(((_ACROSS, self.area.width()), (_DOWN, self.area.height()))):
            self.area.resizeDocks(
                [*self._shares], [round(whole * s[way]) for s in self._shares.values()], direction
            )
        self._size_docks()
        self._clear_stale_tabs()
        self.changed.emit()

    def _clear_stale_tabs(self) -> None:
        """Qt leaves the tab bars of an earlier layout on screen. It puts those in use back in their places."""
        for bar in self.area.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            bar.move(-bar.width() - 1000, -1000)
        size = self.area.size()
        self.area.resize(size.width() + 1, size.height())
        self.area.resize(size)

    def _refresh_events(self) -> None:
        dock = self.docks["events"]
        if not (dock.on_screen and dock.isVisible()):
            return
        if not self.events:
            from dreamviz.review.pane import EventsPane

            self.events = EventsPane(self.session.desk, self.host.theme, compact=True)
            self.events.changed.connect(self.changed)
            dock.setWidget(self.events)
        self.events.refresh()

    def _columns(self) -> tuple[list[Dock], list[Dock], list[Dock]]:
        time: list[Dock] = [dock for dock in self.panels.values() if dock.panel.place == "time"]
        state: list[Dock] = [dock for dock in self.panels.values() if dock.panel.place == "state"]
        side = [dock for dock in self.docks.values() if dock not in time + state]
        time.remove(self.docks["layers"])  # it shares the place of tau
        return time, state, side

    def _size_docks(self) -> None:
        if self._sized or not self.isVisible():
            return
        self._sized = True
        time, state, side = self._columns()
        rest, height = self.area.width() - _SIDE_WIDTH, self.area.height()
        self.area.resizeDocks(
            [time[0], state[0], side[0]], [rest * 55 // 100, rest * 45 // 100, _SIDE_WIDTH], _ACROSS
        )
        shares = {"spectrogram": 36, "surprise": 37, "tau": 27, "fast": 32, "memory": 30, "bdh": 38}
        docks = time + state
        self.area.resizeDocks(
            docks, [height * shares.get(dock.objectName(), 30) // 100 for dock in docks], _DOWN
        )

    def _side_dock(self, title: str, page: QWidget) -> Dock:
        dock = Dock(title.lower(), title, self.area)
        page.setAutoFillBackground(True)
        dock.setWidget(page)
        return dock

    def _scroll_inspector(self) -> None:
        dock = self.panels["inspector"]
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QScrollArea.Shape.NoFrame)
        dock.canvas.setMinimumHeight(490)
        scroll.setWidget(dock.canvas)
        dock.setWidget(scroll)

    def _offer_pictures(self, dock: PanelDock) -> None:
        copy, save = QAction("Copy picture", dock), QAction("Save picture…", dock)
        copy.triggered.connect(lambda: copy_picture(self.session, dock))
        save.triggered.connect(lambda: save_picture(self.session, dock, dock.panel.key))
        export = QAction("Export figure or numbers…", dock)
        export.triggered.connect(lambda: export_figure(self.host, dock.panel.key))
        dock.add_to_menu(export, copy, save)
