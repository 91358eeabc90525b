"""The parts of a scene that are mostly words: gauges, readings and messages."""

import math
import re
from functools import lru_cache

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QImage, QLinearGradient, QPainter

from dreamviz.render.frame import PAD, clock_margins
from dreamviz.render.item import Item, Readout
from dreamviz.render.look import Look, ink, pen
from dreamviz.render.ruler import Ruler
from dreamviz.render.strokes import dot, stamp
from dreamviz.scene import Gauge, Message, Readings
from dreamviz.theme import mix
from dreamviz.ticks import quantity

_PIECES = re.compile(r"\d|\D+")  # of a number: pictures of these are kept, and cost less than setting text
_ZEROS = str.maketrans("123456789", "0" * 9)  # all digits are equally wide


class GaugeItem(Item[Gauge]):
    """A track as wide as a clock plot's data, with words above it and ticks below."""

    def shape(self) -> object:
        return self.part.axis, self.part.ends, self.part.colour

    def fixed_height(self, width: int, most: int) -> int:
        full = 2 * self.look.row + self.look.px(14)
        return full if full <= most else full - self.look.row + self.look.px(2)

    def place(self, rect: QRect) -> None:
        look = self.look
        self.rect = rect
        left, right = clock_margins(look, rect.width())
        self._ruler = Ruler(self.part.axis, rect.x() + left, rect.x() + rect.width() - right)
        self._top = rect.y() + max(look.px(2), (rect.height() - 2 * look.row - look.px(10)) // 2)
        self._middle = self._top + look.row + look.px(5)
        self._fixed: QImage | None = None
        # The label keeps its place, and the value grows to the right of it.
        value = look.width(f"0.000 {self.part.axis.unit}", "strong")
        ends = 2 * (max(look.width(word) for word in self.part.ends) + look.px(8))
        room = int(self._ruler.end - self._ruler.start)
        self._with_ends = room >= ends + value
        fits = look.width(self.part.axis.label) + look.px(6) <= room - ends * self._with_ends - value
        self._label = self.part.axis.label if fits else ""
        label = look.width(self._label) + look.px(6) * bool(self._label)
        self._label_left = int(self._ruler.start) + (room - label - value + look.px(8)) // 2
        self._value_left = self._label_left + label

    def paint(self, painter: QPainter, exposed: QRect) -> None:
        look, theme, gauge = self.look, self.look.theme, self.part
        if self._fixed is None:
            self._fixed = self.picture(self._draw_fixed)
        self.copy(painter, self._fixed, exposed)
        left = self._value_left
        for piece in _PIECES.findall(quantity(gauge.value, gauge.axis.unit)):
            image = look.label(piece, theme.text, "strong")
            painter.drawImage(left, self._top, image)
            left += image.width() - 1
        if not math.isnan(gauge.value):
            x = self._ruler.clamped(self._ruler.pixel(gauge.value))
            stamp(painter, dot(theme.panel, look.px(6)), x, self._middle)
            stamp(painter, dot(theme.colour(gauge.colour), look.px(4.5)), x, self._middle)

    def readout(self, point: QPointF) -> Readout:
        axis = self.part.axis
        return Readout([(f"{axis.label}: {quantity(self.part.value, axis.unit)}", None)])

    def _draw_fixed(self, painter: QPainter) -> None:
        look, theme, ruler = self.look, self.look.theme, self._ruler
        start, end, half = int(ruler.start), int(ruler.end), look.px(2)
        colour = theme.colour(self.part.colour)
        track = QLinearGradient(start, 0, end, 0)
        track.setColorAt(0, ink(mix(theme.panel, colour, 0.15)))
        track.setColorAt(1, ink(mix(theme.panel, colour, 0.55)))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(track)
        painter.drawRoundedRect(QRectF(start, self._middle - half, end - start, 2 * half + 1), half, half)
        look.write(painter, self._label_left, self._top, self._label, theme.faint)
        if self._with_ends:
            low, high = self.part.ends
            look.write(painter, start, self._top, low, theme.faint)
            look.write(painter, end - look.width(high), self._top, high, theme.faint)
        top = self._middle + look.px(5)
        if top + look.row <= self.rect.bottom() + look.px(2):
            for x, text in ruler.ticks(look, upright=False):
                painter.fillRect(x, self._middle - half, look.hair, 2 * half + 1, ink(theme.panel))
                left = min(x - look.width(text) // 2, self.rect.right() - look.width(text))
                look.write(painter, max(left, self.rect.x()), top, text, theme.faint)


class ReadingsItem(Item[Readings]):
    """Readings in slots that only ever grow, so that labels hold still while the numbers change."""

    def __init__(self, part: Readings, look: Look) -> None:
        super().__init__(part, look)
        self._slots: dict[tuple[int, str], int] = {}
        self._places: list[tuple[int, int]] = []
        self._measure()

    def shape(self) -> object:
        return self._slots

    def show(self, part: Readings) -> QRect:
        dirty = super().show(part)
        if not dirty.isNull() or self.rect.isNull():
            self._measure()
        return dirty

    def column_width(self) -> int:
        """The width needed to stand one under another."""
        return max(self._slots.values(), default=0) + 2 * self.look.px(PAD)

    def fixed_height(self, width: int, most: int) -> int:
        rows = max((row + 1 for _, row in self._flow(width)), default=0)
        return min(rows, max(1, most // self.look.row)) * self.look.row + self.look.px(6) * bool(rows)

    def place(self, rect: QRect) -> None:
        look = self.look
        self.rect = rect
        places = [place for place in self._flow(rect.width()) if (place[1] + 1) * look.row <= rect.height()]
        top = rect.y() + (rect.height() - max((row + 1 for _, row in places), default=0) * look.row) // 2
        self._places = [(rect.x() + left, top + row * look.row) for left, row in places]

    def paint(self, painter: QPainter, exposed: QRect) -> None:
        look, theme = self.look, self.look.theme
        self.clear(painter, exposed)
        end = self.rect.right() - look.px(2)
        for reading, slot, (left, top) in zip(
            self.part.items, self._slots.values(), self._places, strict=False
        ):
            label, text = reading.label, reading.text
            if left + slot > end:
                text = look.elide(text, end - left, "strong")
                label = look.elide(label, end - left - look.width(text, "strong") - look.px(6))
            if label:
                image = look.label(label, theme.faint)
                painter.drawImage(left, top, image)
                left += image.width() + look.px(5)
            colour = theme.colour(reading.colour) if reading.colour else theme.text
            look.write(painter, left, top, text, colour, "strong")

    def readout(self, point: QPointF) -> Readout | None:
        """All the readings, if any had to be left out."""
        if len(self._places) == len(self.part.items) and self.column_width() <= self.rect.width():
            return None
        return Readout([(f"{reading.label}: {reading.text}", None) for reading in self.part.items])

    def _measure(self) -> None:
        slots = {}
        for index, reading in enumerate(self.part.items):
            key = (index, reading.label)
            slots[key] = max(
                self._slots.get(key, 0), _slot_width(self.look, reading.label, reading.text.translate(_ZEROS))
            )
        self._slots = slots

    def _flow(self, width: int) -> list[tuple[int, int]]:
        """Each reading's left edge and row."""
        pad, gap = self.look.px(PAD), self.look.px(14)
        places, left, row = [], pad, 0
        for slot in self._slots.values():
            if left > pad and left + slot > width - pad:
                left, row = pad, row + 1
            places.append((left, row))
            left += slot + gap
        return places


@lru_cache(maxsize=256)
def _slot_width(look: Look, label: str, text: str) -> int:
    """A decimal number gets room for its usual longest form from the start."""
    text = re.sub(r"\d+\.\d+", lambda found: "0.".ljust(max(len(found[0]), 5), "0"), text)
    return look.width(label) + look.px(6) + look.width(text, "strong")


class MessageItem(Item[Message]):
    def paint(self, painter: QPainter, exposed: QRect) -> None:
        look = self.look
        self.clear(painter, exposed)
        inset = max(look.px(12), (self.rect.width() - look.px(420)) // 2)
        painter.setFont(look.fonts["body"])
        painter.setPen(pen(look.theme.faint))
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(self.rect.adjusted(inset, 0, -inset, 0), flags, self.part.text)
