"""One part of a scene on screen. An item outlives the scenes it shows, so that it can keep pictures."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from PySide6.QtCore import QPoint, QPointF, QRect
from PySide6.QtGui import QImage, QPainter

from dreamviz.render.look import Look, ink

Part = TypeVar("Part")


@dataclass(frozen=True)
class Readout:
    """What lies under the pointer: lines of text, each with the colour of its dot, if it has one."""

    lines: list[tuple[str, str | None]]
    rules: tuple[QRect, ...] = ()  # the crosshair
    spots: tuple[tuple[QPointF, str], ...] = ()  # the points that were read, and their colours


class Item(ABC, Generic[Part]):
    """Draws `part` into `rect`, in device pixels."""

    def __init__(self, part: Part, look: Look) -> None:
        self.part = part
        self.look = look
        self.rect = QRect()

    def shape(self) -> object:
        """Whatever the layout depends on: the canvas is laid out again when it changes."""
        return None

    def fixed_height(self, width: int, most: int) -> int | None:
        """The height this item needs, or None if it takes any."""
        return None

    def place(self, rect: QRect) -> None:
        self.rect = rect

    def show(self, part: Part) -> QRect:
        """Take the next scene's part, and return what must be painted again."""
        same, self.part = part == self.part, part
        return QRect() if same else self.rect

    @abstractmethod
    def paint(self, painter: QPainter, exposed: QRect) -> None:
        """Cover every pixel of `exposed`, which lies within `rect`."""

    def readout(self, point: QPointF) -> Readout | None:
        return None

    def pick(self, point: QPointF) -> tuple[str, float, float] | None:
        """What a click at `point` reports, if anything."""
        return None

    def clear(self, painter: QPainter, exposed: QRect) -> None:
        painter.fillRect(exposed, ink(self.look.theme.panel))

    def picture(self, draw: Callable[[QPainter], None]) -> QImage:
        """What `draw` paints over the panel's background, kept for `copy`."""
        image = QImage(self.rect.size(), QImage.Format.Format_RGB32)
        image.fill(ink(self.look.theme.panel))
        with QPainter(image) as painter:
            painter.translate(QPoint() - self.rect.topLeft())
            draw(painter)
        return image

    def copy(self, painter: QPainter, picture: QImage, exposed: QRect) -> None:
        if not exposed.isEmpty():
            painter.drawImage(exposed.topLeft(), picture, exposed.translated(-self.rect.topLeft()))
