"""Small widgets that the whole window uses."""

import html
from collections.abc import Callable, Iterable

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Plain text, whatever it holds. `role` is "title", "faint" or "heading"."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    return widget


def plain_tip(text: str) -> str:
    """A tool tip that wraps, and shows `text` as it is."""
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>")


def plain_menu_text(text: str) -> str:
    return text.replace("&", "&&").replace("\t", " ")


def combo(
    name: str, items: list[str], current: str, changed: Callable[[], object] = lambda: None
) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    box.addItems(items)
    box.setCurrentText(current)
    box.currentIndexChanged.connect(lambda _: changed())
    return box


def button(text: str, clicked: Callable[[], object], tip: str = "") -> QPushButton:
    widget = QPushButton(plain_menu_text(text))
    widget.setToolTip(tip and plain_tip(tip))
    widget.clicked.connect(lambda: clicked())
    return widget


def tool_button(action: QAction, text: str = "") -> QToolButton:
    """The action's icon, with `text` beside it if given."""
    widget = QToolButton()
    if text:
        action.setIconText(text)
    widget.setDefaultAction(action)
    widget.setAccessibleName(action.text().replace("&", ""))
    styles = Qt.ToolButtonStyle
    widget.setToolButtonStyle(styles.ToolButtonTextBesideIcon if text else styles.ToolButtonIconOnly)
    return widget


def row(
    *parts: QWidget | QLayout | None, spacing: int = 6, margins: tuple[int, ...] = (0, 0, 0, 0)
) -> QHBoxLayout:
    """Side by side. None is a stretch."""
    layout = QHBoxLayout()
    _fill(layout, parts, spacing, margins)
    return layout


def column(
    *parts: QWidget | QLayout | None, spacing: int = 6, margins: tuple[int, ...] = (0, 0, 0, 0)
) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, parts, spacing, margins)
    return layout


def _fill(
    layout: QBoxLayout, parts: Iterable[QWidget | QLayout | None], spacing: int, margins: tuple[int, ...]
) -> None:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)


class Caption(QWidget):
    """One line of plain text that may change often: it elides, and never asks for a new layout."""

    def __init__(self, widest: str = "", *, faint: bool = False) -> None:
        super().__init__()
        self._text, self._widest, self._faint = "", widest, faint
        policy = QSizePolicy.Policy
        self.setSizePolicy(policy.Fixed if widest else policy.Expanding, policy.Preferred)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setAccessibleName(text)
            self.update()

    def set_widest(self, widest: str) -> None:
        if widest != self._widest:
            self._widest = widest
            self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self._widest) + 4, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self._text, Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.setPen(
                (self.palette().placeholderText() if self._faint else self.palette().text()).color()
            )
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


class Segments(QWidget):
    """A row of buttons of which one is on."""

    chosen = Signal(str)

    def __init__(self, choices: Iterable[tuple[str, str]]) -> None:
        """`choices` are (name, tool tip)."""
        super().__init__()
        self.buttons: dict[str, QToolButton] = {}
        group = QButtonGroup(self)
        for name, tip in choices:
            segment = self.buttons[name] = QToolButton()
            segment.setText(name)
            segment.setToolTip(tip)
            segment.setCheckable(True)
            segment.setChecked(len(self.buttons) == 1)
            segment.setProperty("segment", True)
            segment.toggled.connect(lambda on, name=name: on and self.chosen.emit(name))
            group.addButton(segment)
        self.setLayout(row(*self.buttons.values(), spacing=1))

    @property
    def current(self) -> str:
        return next((name for name, segment in self.buttons.items() if segment.isChecked()), "")

    def choose(self, name: str) -> None:
        if name in self.buttons:
            self.buttons[name].setChecked(True)


class WheelGuard(QObject):
    """Lets the wheel scroll past a slider, spin box or list that does not have the focus."""

    def guard(self, *widgets: QWidget) -> None:
        for widget in widgets:
            widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel and isinstance(watched, QWidget) and not watched.hasFocus():
            event.ignore()
            return True
        return False
