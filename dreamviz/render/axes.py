"""Draws what surrounds a plot's data: header, tick labels, captions and colour bar."""

from functools import lru_cache

from PySide6.QtCore import QRect
from PySide6.QtGui import QImage, QPainter

from dreamviz.render import frame as sizes
from dreamviz.render.frame import Entry, Frame, entry_width
from dreamviz.render.heatmap import colour_bar_image
from dreamviz.render.look import Look, ink, rgb
from dreamviz.render.ruler import Ruler, Tick
from dreamviz.render.sheet import pixels_of
from dreamviz.render.strokes import dot, pointer, stamp
from dreamviz.render.traces import AREA_OPACITY
from dreamviz.scene import Plot, Values, colour_bar_layer
from dreamviz.ticks import caption, colour_scale


class Axes:
    """A frame in its place: `area` holds the data, and `bounds` everything."""

    def __init__(self, look: Look, frame: Frame, area: QRect, bounds: QRect) -> None:
        self.look, self.frame, self.area, self.bounds = look, frame, area, bounds
        self.left, self.right = area.x(), area.x() + area.width()
        self.top, self.bottom = area.y(), area.y() + area.height()
        self.tick_row = self.bottom + look.hair + look.px(1) * (frame.margins.bottom() > look.row)
        start, end = max(self.left - look.px(14), bounds.x()), min(self.right + look.px(14), bounds.right())
        self.clock_strip = QRect(start, self.tick_row, end - start, look.row)  # where clock labels may go
        self._clock_ends = start, end

    def draw_fixed(self, painter: QPainter, plot: Plot, x: Ruler, y: Ruler) -> None:
        """Everything but the ticks of a clock axis, which scroll."""
        look, theme, hair = self.look, self.look.theme, self.look.hair
        if self.frame.y_ticks:
            edge = self.left - look.px(sizes.TICK_GAP)
            self._draw_column(painter, y.ticks(look, upright=True), edge, self.bounds.x() - edge)
        if self.frame.y_turned:
            self._draw_turned(painter, caption(plot.y), self.left - self.frame.margins.left() + look.px(4))
        if plot.x.kind == "clock":
            self._draw_clock_caption(painter, plot, x)
        else:
            self._draw_x(painter, plot, x)
        look.outline(painter, self.area.adjusted(-hair, -hair, hair, hair), theme.border)
        self._draw_colour_bar(painter, plot)
        self._draw_header(painter)

    def draw_clock(self, painter: QPainter, x: Ruler) -> None:
        ticks, (left, end) = tuple(x.ticks(self.look, upright=False)), self._clock_ends
        painter.drawImage(left, self.tick_row, _clock_strip(self.look, ticks, left, end))

    def _draw_clock_caption(self, painter: QPainter, plot: Plot, x: Ruler) -> None:
        """The label before the ticks and the unit after them, which saves a row."""
        look, strip = self.look, self.clock_strip
        if not self.frame.x_ticks:
            return
        left = strip.x() - look.px(5) - look.width(plot.x.label)
        if left >= self.bounds.x():
            look.write(painter, left, self.tick_row, plot.x.label, look.theme.faint)
        unit = "d h:m" if x.high >= 360_000 else "h:m:s" if x.high >= 3600 else "m:ss"
        left = min(strip.right() + look.px(8), self.bounds.right() - look.px(2) - look.width(unit))
        if left > strip.right():
            look.write(painter, left, self.tick_row, unit, look.theme.faint)

    def _draw_x(self, painter: QPainter, plot: Plot, x: Ruler) -> None:
        look, faint = self.look, self.look.theme.faint
        ticks = x.ticks(look, upright=False)
        if not self.frame.x_ticks:
            return
        free, end = self.bounds.x(), self.bounds.right()
        if self.frame.x_caption == "below":
            text = look.elide(caption(plot.x), self.bounds.width() - look.px(4))
            left = (self.left + self.right - look.width(text)) // 2
            left = max(free, min(left, end - look.width(text)))
            look.write(painter, left, self.tick_row + look.row - look.px(1), text, faint)
        elif self.frame.x_caption == "beside":
            reach = min(self.right + look.px(6), end)
            text = look.elide(caption(plot.x), (reach - self.left) * 2 // 3)
            end = reach - look.width(text) - look.px(8) * bool(text)
            look.write(painter, reach - look.width(text), self.tick_row, text, faint)
        for column, text in sorted(ticks):
            width = look.width(text)
            left = max(self.bounds.x(), min(column - width // 2, self.bounds.right() - look.px(3) - width))
            if free <= left and left + width <= end:
                look.write(painter, left, self.tick_row, text, faint)
                free = left + width + look.px(4)

    def _draw_column(self, painter: QPainter, ticks: list[Tick], edge: int, room: int) -> None:
        """Tick labels that start at `edge`, or end there if `room` is negative."""
        look = self.look
        overhang = look.px(4)
        highest = max(self.top - overhang - look.px(2), self.bounds.y() - look.px(3))
        lowest = min(self.bottom + overhang, self.bounds.bottom() + look.px(3)) - look.row
        free = highest
        for row, label in sorted(ticks):
            text = look.elide(label, abs(room))
            top = max(highest, min(row - look.row // 2, lowest))
            if top >= free:
                look.write(painter, edge - look.width(text) * (room < 0), top, text, look.theme.faint)
                free = top + look.px(9)

    def _draw_turned(self, painter: QPainter, text: str, left: int) -> None:
        image = self.look.label(
            self.look.elide(text, self.area.height() + self.look.row), self.look.theme.faint
        )
        painter.save()
        painter.translate(left, (self.top + self.bottom + image.width()) // 2)
        painter.rotate(-90)
        painter.drawImage(0, 0, image)
        painter.restore()

    def _draw_colour_bar(self, painter: QPainter, plot: Plot) -> None:
        layer, look = colour_bar_layer(plot), self.look
        if layer is None or not self.frame.bar:
            return
        bar = QRect(
            self.right + look.px(sizes.BAR_GAP), self.top, look.px(sizes.BAR_WIDTH), self.area.height()
        )
        painter.drawImage(bar, colour_bar_image(look.theme, layer.signed))
        look.outline(painter, bar.adjusted(0, -look.hair, 0, look.hair), look.theme.border)
        ticks = Ruler(colour_scale(layer), self.bottom, self.top).ticks(look, upright=True)
        edge = bar.right() + look.px(sizes.TICK_GAP)
        self._draw_column(painter, ticks, edge, self.bounds.right() + 1 - edge)
        if self.frame.bar_turned:
            self._draw_turned(
                painter, caption(layer.scale), self.right + self.frame.margins.right() - look.row
            )

    def _draw_header(self, painter: QPainter) -> None:
        """Titles and the y caption on the left; the legend, then the colour bar's caption, on the right."""
        look, gap, pad = self.look, self.look.px(sizes.ENTRY_GAP), self.look.px(sizes.PAD)
        top = self.top - look.px(4) - look.row * len(self.frame.header)
        for row in self.frame.header:
            leading = [entry for entry in row if not (entry.swatch or entry.over_bar)]
            trailing = sorted(
                (entry for entry in row if entry not in leading), key=lambda entry: entry.over_bar
            )
            total = sum(entry_width(entry, look) + gap for entry in row) - gap
            end = self.right
            if trailing and trailing[-1].over_bar:
                end += look.px(sizes.BAR_GAP) + entry_width(trailing[-1], look)
                end = min(end, self.right + self.frame.margins.right(), self.bounds.right() - look.px(3))
            start = max(self.bounds.x() + pad, min(self.left, self.bounds.right() - look.px(3) - total))
            end = max(end, start + total)
            for entry in leading:
                self._draw_entry(painter, entry, start, top)
                start += entry_width(entry, look) + gap
            for entry in reversed(trailing):
                end -= entry_width(entry, look)
                self._draw_entry(painter, entry, end, top)
                end -= gap
            top += look.row

    def _draw_entry(self, painter: QPainter, entry: Entry, left: int, top: int) -> None:
        look, theme = self.look, self.look.theme
        if entry.swatch and entry.colour:
            colour, middle = theme.colour(entry.colour), top + look.row // 2
            width, thick = look.px(12), look.px(2)
            if entry.swatch == "points":
                stamp(painter, dot(colour, look.px(3)), left + look.px(8), middle)
            elif entry.swatch == "marks":
                stamp(painter, pointer(colour, theme.panel, look.px(9)), left + look.px(8), middle + thick)
            elif entry.swatch == "bars":
                painter.fillRect(
                    left + 2 * thick, middle - 2 * thick, 4 * thick, 4 * thick, ink(colour, 0.85)
                )
            elif entry.swatch == "area":
                painter.fillRect(left, middle - 2 * thick, width, 4 * thick, ink(colour, AREA_OPACITY))
                painter.fillRect(left, middle - 2 * thick, width, thick, ink(colour))
            else:
                painter.fillRect(left, middle - thick // 2, width, thick, ink(colour))
                if entry.swatch == "level":
                    painter.fillRect(left + look.px(5), middle - thick, thick, 2 * thick, ink(theme.panel))
            left += look.px(sizes.SWATCH)
        look.write(
            painter, left, top, entry.text, theme.text if entry.face == "strong" else theme.faint, entry.face
        )


@lru_cache(maxsize=2)  # stacked panels scroll together
def _clock_strip(look: Look, ticks: tuple[Tick, ...], start: int, end: int) -> QImage:
    """Labels leave at the ends instead of being cut."""
    strip = QImage(max(end - start, 1), look.row, QImage.Format.Format_RGB32)
    strip.fill(rgb(look.theme.panel))
    pixels = pixels_of(strip)
    for column, text in ticks:
        label = _clock_label(look, text)
        width = label.shape[1]
        left = max(start, min(column - width // 2, end - width))
        if abs(left + width // 2 - column) <= width // 4 and left + width <= end:
            pixels[:, left - start : left - start + width] = label
    return strip


@lru_cache(maxsize=64)
def _clock_label(look: Look, text: str) -> Values:
    image = QImage(look.width(text) + 1, look.row, QImage.Format.Format_RGB32)
    image.fill(rgb(look.theme.panel))
    with QPainter(image) as painter:
        look.write(painter, 0, 0, text, look.theme.faint)
    return pixels_of(image).copy()
