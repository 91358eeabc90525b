"""A dock with our own title bar, and the dock that shows a panel."""

import html

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDockWidget, QMenu, QSizePolicy, QToolButton, QToolTip, QWidget

from dreamviz.panels.sight import Panel
from dreamviz.render.canvas import Canvas
from dreamviz.render.icons import icon
from dreamviz.theme import Theme
from dreamviz.window.panel_canvas import PanelCanvas
from dreamviz.window.widgets import Segments, label, row


class Dock(QDockWidget):
    def __init__(self, key: str, title: str, parent: QWidget) -> None:
        super().__init__(title, parent)
        self.setObjectName(key)
        self.on_screen = False  # unlike isVisible, false behind another tab
        self.visibilityChanged.connect(lambda visible: setattr(self, "on_screen", visible))
        self.menu = QMenu(self)
        self._float = self.menu.addAction("Float", lambda: self.setFloating(not self.isFloating()))
        self.menu.addAction("Hide", self.close)
        self.topLevelChanged.connect(lambda floating: self._float.setText("Dock" if floating else "Float"))

        self._icons: dict[str, QToolButton] = {}
        name = self._name = label(title, "title")
        name.setMinimumWidth(24)
        more = self.title_button("more", f"More for {title}")
        more.setMenu(self.menu)
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        more.setStyleSheet("QToolButton::menu-indicator { image: none; }")
        bar = QWidget()
        bar.setObjectName("dockTitle")
        bar.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._bar = row(name, None, more, spacing=2, margins=(10, 3, 4, 1))
        bar.setLayout(self._bar)
        self.setTitleBarWidget(bar)

    def title_button(self, icon_name: str, tip: str) -> QToolButton:
        button = self._icons[icon_name] = QToolButton()
        button.setIconSize(QSize(15, 15))
        button.setToolTip(tip)
        button.setAccessibleName(tip)
        return button

    def add_to_menu(self, *actions: QAction) -> None:
        first = self.menu.actions()[0]
        self.menu.insertActions(first, actions)
        self.menu.insertSeparator(first)

    def add_to_title(self, widget: QWidget, before: QWidget | None = None) -> None:
        self._bar.insertWidget(self._bar.indexOf(before) if before else self._bar.count() - 1, widget)

    def set_theme(self, theme: Theme) -> None:
        for name, button in self._icons.items():
            button.setIcon(icon(name, theme))
        for canvas in self.findChildren(Canvas):
            canvas.set_theme(theme)


class PanelDock(Dock):
    def __init__(self, panel: Panel, theme: Theme, parent: QWidget) -> None:
        super().__init__(panel.key, panel.title, parent)
        self.panel = self._shown = panel
        self.canvas = PanelCanvas(panel, theme)
        self.canvas.setMinimumSize(260, 96)
        self.setWidget(self.canvas)
        if panel.place != "side":  # so that docks keep their proportions as the window is resized
            self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

        self.modes = Segments(panel.modes + panel.comparing_modes)
        self.modes.chosen.connect(self.canvas.set_mode)
        self.add_to_title(self.modes)
        self.help = self.title_button("help", f"About {panel.title}")
        self.help.clicked.connect(self._explain)
        self.add_to_title(self.help)
        self.set_comparing(False)

    def show_as(self, panel: Panel, suffix: str) -> None:
        """Take the title, modes and help that the panel has for the open run."""
        if (panel, panel.title + suffix) == (self._shown, self._name.text()):
            return
        self._shown = panel
        self._name.setText(panel.title + suffix)
        self.setWindowTitle(panel.title)
        self.modes.setVisible(len(panel.modes) > 1)
        for name, tip in panel.modes:
            self.modes.buttons[name].setToolTip(tip)

    def set_comparing(self, comparing: bool) -> None:
        for name, _ in self.panel.comparing_modes:
            self.modes.buttons[name].setVisible(comparing)
            if not comparing and self.modes.current == name:
                self.modes.choose(self.panel.modes[0][0])

    def _explain(self) -> None:
        panel = self._shown
        equations = "<br>".join(map(html.escape, panel.equation.split("      ")))
        levels = " · ".join(level.title for level in panel.levels)
        text = (
            f"<table width=380><tr><td><b>{html.escape(panel.title)}</b><p>{equations}</p>"
            f"<p>{html.escape(panel.help)}</p><p><b>{levels}.</b> <i>{html.escape(panel.evidence)}</i></p>"
            "</td></tr></table>"
        )
        QToolTip.showText(
            self.help.mapToGlobal(self.help.rect().bottomLeft()), text, self.help, msecShowTime=60_000
        )
