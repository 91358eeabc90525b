"""The main window. It only wires the session, the commands and the workspaces together."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QStackedWidget, QWidget

from dreamviz.render.icons import icon
from dreamviz.session.session import Session
from dreamviz.theme import Theme
from dreamviz.window import filing
from dreamviz.window.appearance import Appearance
from dreamviz.window.banner import Banner
from dreamviz.window.commands import COMMANDS, MENUS, Command
from dreamviz.window.display import Display
from dreamviz.window.listen import ListenWorkspace
from dreamviz.window.panel_canvas import PanelCanvas
from dreamviz.window.projector import enlarged
from dreamviz.window.recent import RecentMenu
from dreamviz.window.status import Status
from dreamviz.window.suiting import applies
from dreamviz.window.toolbar import Toolbar
from dreamviz.window.widgets import Segments, column
from dreamviz.window.workspace import WORKSPACES, Workspace, build

_FRAME = QSize(8, 32)  # what a window manager adds, roughly


class MainWindow(QMainWindow):
    session: Session
    appearance: Appearance
    theme: Theme
    listen: ListenWorkspace

    def __init__(self, session: Session, settings: QSettings | None = None) -> None:
        """Without `settings`, it opens in the default layout and remembers nothing."""
        super().__init__()
        self.session, self._settings = session, settings
        self.appearance = Appearance(settings, self)
        self.theme = self.appearance.theme
        self._before_projector: tuple[Workspace, Qt.WindowState] | None = None
        self._asked = False
        self.setAcceptDrops(True)
        self.setWindowIcon(icon("app", self.theme))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        session.locate = lambda found: filing.locate_audio(self, found)
        session.leave = lambda then: filing.leaving(self, then)
        session.show_queue = lambda: self.open_workspace("Review")

        self.commands = {key: self._action(command) for key, command in COMMANDS.items()}
        self._states: dict[str, tuple[bool, bool]] = {}
        self.menus = {title.replace("&", ""): self._menu(title) for title in MENUS}
        self.listen = ListenWorkspace(self)
        self.workspaces: dict[str, Workspace] = {"Listen": self.listen}
        self.workspace: Workspace = self.listen
        self._pages = QStackedWidget()
        self._pages.addWidget(self.listen)
        self.switch = Segments((name, tip) for name, (tip, _, _) in WORKSPACES.items() if tip)
        self.switch.chosen.connect(self._show_workspace)
        self.banner = Banner(session.notices)
        self.toolbar = Toolbar(session, self.commands, self.switch)
        self.display = Display(session, self._canvases, self)
        self.status = Status(session, lambda: self.display.frames_per_second)

        self.menus["Microphone"].insertMenu(self.commands["headphones"], self.toolbar.devices)
        self.recent = RecentMenu(settings, lambda path: filing.open_path(self, path), self)
        self.menus["File"].insertMenu(self.commands["demo"], self.recent)
        self.addActions(list(self.commands.values()))  # their keys work while the menus are hidden
        self.menus["View"].addSeparator()
        self.menus["View"].addActions([dock.toggleViewAction() for dock in self.listen.docks.values()])
        centre = QWidget()
        layout = column(self.banner, self._pages, spacing=0)
        layout.setStretch(1, 1)
        centre.setLayout(layout)
        self.setCentralWidget(centre)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.display.refreshed.connect(self._refresh)
        for signal in (self.listen.changed, self.banner.acted, self.status.step.clicked):
            signal.connect(self.display.wake)

        self.appearance.changed.connect(self._tint)
        self._tint()
        room = self.screen().availableSize()
        self.resize((room - _FRAME).boundedTo(QSize(1600, 900)))
        if settings:
            geometry = settings.value("geometry")
            if isinstance(geometry, QByteArray):
                self.restoreGeometry(geometry)
            self.listen.recall(settings)
        self.listen.overview.setFocus()
        self._refresh()

    def open_workspace(self, name: str) -> Workspace:
        if self.projecting:
            self.toggle_projector()
        self.switch.choose(name)
        return self.workspace

    @property
    def projecting(self) -> bool:
        return self._before_projector is not None

    def toggle_projector(self) -> None:
        before, self._before_projector = self._before_projector, None
        if before:
            self._turn_to(before[0])
        else:
            self._before_projector = self.workspace, self.windowState()
            if self.workspace is self.listen:
                self._show_workspace("Projector")
        for bar in (self.menuBar(), self.toolbar, self.status):
            bar.setVisible(bool(before))
        self.setWindowState(before[1] if before else Qt.WindowState.WindowFullScreen)
        self._tint()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.projecting:
            self.toggle_projector()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        files = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if files:
            filing.open_path(self, files[0])
            self.display.wake()

    def close_unasked(self) -> None:
        self._asked = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._asked and self.session.document and self.session.document.at_stake:
            event.ignore()
            filing.leaving(self, self.close_unasked)
            return
        if self.projecting:
            self.toggle_projector()
        if self._settings:
            self._settings.setValue("geometry", self.saveGeometry())
            for workspace in self.workspaces.values():
                workspace.remember(self._settings)
        self.hide()
        for dialog in self.findChildren(QDialog):
            if not dialog.isModal():
                dialog.close()
        for workspace in self.workspaces.values():
            workspace.stop()
        self.display.close()
        self.session.close()

    def _tint(self) -> None:
        self.theme = self.appearance.theme
        for workspace in self.workspaces.values():
            large = self.projecting and workspace is self.workspace
            workspace.set_theme(enlarged(self.theme, self.screen().size().height()) if large else self.theme)
        for key, command in COMMANDS.items():
            if command.icon and key != "play":
                self.commands[key].setIcon(icon(command.icon, self.theme))

    def _action(self, command: Command) -> QAction:
        action = QAction(command.text, self, checkable=command.checked is not None, iconVisibleInMenu=False)
        action.setShortcuts([QKeySequence(keys) for keys in command.keys.split()])
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip((command.tip or command.text.rstrip("…")) + (f" ({keys})" if keys else ""))

        def run() -> None:
            command.run(self)
            self._states.pop(command.key, None)  # Qt has flipped the tick by itself
            self.display.wake()

        action.triggered.connect(run)
        return action

    def _menu(self, title: str) -> QMenu:
        menu = self.menuBar().addMenu(title)
        for command in MENUS[title]:
            if command:
                menu.addAction(self.commands[command.key])
            else:
                menu.addSeparator()
        return menu

    def _show_workspace(self, name: str) -> None:
        if name not in self.workspaces:
            made = self.workspaces[name] = build(name, self)
            made.changed.connect(self.display.wake)
            if self._settings:
                made.recall(self._settings)
            self._pages.addWidget(made)
        self._turn_to(self.workspaces[name])

    def _turn_to(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._pages.setCurrentWidget(self.workspace)
        self._refresh()
        self.display.wake()

    def _canvases(self) -> list[PanelCanvas]:
        return self.listen.canvases() + (
            self.workspace.canvases() if self.workspace is not self.listen else []
        )

    def _refresh(self) -> None:
        if self.session.reviewing:
            self.session.desk.update()
        for key, command in COMMANDS.items():
            offered = (command.everywhere or self.workspace.offers(key)) and applies(
                key, self.session.document
            )
            state = bool(offered and command.enabled(self)), bool(command.checked and command.checked(self))
            if state != self._states.get(key):
                self._states[key] = state
                self.commands[key].setEnabled(state[0])
                self.commands[key].setChecked(state[1])
        document = self.session.document
        # Qt reads "[*]" in a title as a placeholder, and a doubled one as the text itself.
        name = f"{document.title.replace('[*]', '[*][*]')}{' •' * document.unsaved} – " if document else ""
        self.setWindowTitle(f"{name}dreamviz")
        self.recent.note(self.session)
        self.toolbar.refresh(self.theme)
        self.banner.refresh()
        self.status.refresh()
        self.listen.refresh()
        if self.workspace is not self.listen:
            self.workspace.refresh()
