"""A theme at one screen's pixel density: lengths, pens and text, made once.

The renderer works in device pixels throughout, so that lines are crisp at any scale and every
picture is copied without resampling.
"""

from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Literal

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter, QPen

from dreamviz.theme import DARK, Theme

Face = Literal["small", "body", "strong"]


class Look:
    def __init__(self, theme: Theme, ratio: float) -> None:
        self.theme = theme
        self.ratio = ratio
        self.hair = max(1, int(ratio))  # the width of a rule
        self.stroke = max(1, round(ratio * theme.line_width))  # the width of a trace
        self.fonts: dict[Face, QFont] = {
            "small": self._font(11, QFont.Weight.Normal),
            "body": self._font(12, QFont.Weight.Normal),
            "strong": self._font(11, QFont.Weight.DemiBold),
        }
        self.metrics = {face: QFontMetrics(font) for face, font in self.fonts.items()}
        self.row = max(self.px(16), self.metrics["small"].height())  # the height of a line of text
        self._baseline = (self.row + self.metrics["small"].capHeight() + 1) // 2
        self._labels: dict[tuple[str, str, Face], QImage] = {}

    @cached_property
    def on_dark(self) -> "Look":
        """The look for what lies over a map of magnitudes, which is dark in either theme."""
        if self.theme.dark:
            return self
        return Look(replace(DARK, scale=self.theme.scale, line_width=self.theme.line_width), self.ratio)

    def px(self, length: float) -> int:
        """Device pixels for a length that grows with the text."""
        return round(length * self.ratio * self.theme.scale)

    def width(self, text: str, face: Face = "small") -> int:
        return self.metrics[face].horizontalAdvance(text)

    def elide(self, text: str, width: int, face: Face = "small") -> str:
        """`text`, shortened to `width`; nothing at all if too little of it would be left to read."""
        if self.width(text, face) <= width:
            return text
        short = self.metrics[face].elidedText(text, Qt.TextElideMode.ElideRight, width)
        return short if len(short) > 3 else ""

    def write(self, painter: QPainter, x: int, y: int, text: str, colour: str, face: Face = "small") -> None:
        """Draw one line of plain text in the row whose top left corner is (x, y)."""
        painter.setFont(self.fonts[face])
        painter.setPen(pen(colour))
        painter.drawText(x, y + self._baseline, text)

    def label(self, text: str, colour: str, face: Face = "small") -> QImage:
        """A picture of one row of text, for text that is drawn again and again."""
        image = self._labels.get((text, colour, face))
        if image is None:
            if len(self._labels) > 256:
                self._labels.clear()
            image = self._labels[text, colour, face] = clear_image(self.width(text, face) + 1, self.row)
            with QPainter(image) as painter:
                self.write(painter, 0, 0, text, colour, face)
        return image

    def outline(self, painter: QPainter, rect: QRect, colour: str) -> None:
        """Draw a rule just inside `rect`."""
        x, y, width, height = rect.x(), rect.y(), rect.width(), rect.height()
        for top in (y, y + height - self.hair):
            painter.fillRect(x, top, width, self.hair, ink(colour))
        for left in (x, x + width - self.hair):
            painter.fillRect(left, y, self.hair, height, ink(colour))

    def _font(self, size: int, weight: QFont.Weight) -> QFont:
        font = QFont()
        font.setPixelSize(self.px(size))
        font.setWeight(weight)
        font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
        font.setFeature(QFont.Tag("tnum"), 1)  # digits of equal width do not dance
        return font


@lru_cache(maxsize=512)
def ink(colour: str, opacity: float = 1.0) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


@lru_cache(maxsize=64)
def rgb(colour: str) -> int:
    return 0xFF000000 | int(colour[1:], 16)


@lru_cache(maxsize=512)
def pen(colour: str, opacity: float = 1.0, width: float = 0.0) -> QPen:
    """A round pen. The default, one pixel wide, is many times faster than any other."""
    cap = Qt.PenCapStyle.RoundCap if width else Qt.PenCapStyle.FlatCap
    return QPen(ink(colour, opacity), width, Qt.PenStyle.SolidLine, cap, Qt.PenJoinStyle.RoundJoin)


def clear_image(width: int, height: int) -> QImage:
    image = QImage(max(width, 1), max(height, 1), QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    return image
