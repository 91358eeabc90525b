"""A plot on screen, which repaints only what changed since the last scene."""

import math
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF
from PySide6.QtGui import QImage, QPainter, QRegion

from dreamviz.render.annotations import draw_level, draw_marks, draw_region
from dreamviz.render.axes import Axes
from dreamviz.render.frame import Frame, Needs, legend_of, needs_of, plan
from dreamviz.render.heatmap import draw_heatmap
from dreamviz.render.item import Item, Readout
from dreamviz.render.look import Look, ink, rgb
from dreamviz.render.readout import read_plot
from dreamviz.render.ruler import Ruler
from dreamviz.render.sheet import Sheet
from dreamviz.render.strokes import draw_ring
from dreamviz.render.traces import draw_bars, draw_line
from dreamviz.scene import Bars, Heatmap, Level, Line, Marks, Plot, Values, colour_bar_layer


class PlotItem(Item[Plot]):
    """Painted in three coats: the fixed surroundings, the data, and the cursor."""

    def __init__(self, part: Plot, look: Look) -> None:
        super().__init__(part, look)
        self._needs = needs_of(part, look)
        self._fixed_key = _fixed_key(part)
        self.place(QRect(0, 0, 1, 1))

    def shape(self) -> Needs:
        return self._needs

    def plan(self, rect: QRect) -> Frame:
        return plan(self._needs, self.look, rect.width(), rect.height())

    def place(self, rect: QRect, frame: Frame | None = None, area: QRect | None = None) -> None:
        """Take `rect`. Neighbours that line up are handed their `frame` and data `area`."""
        self.rect = rect
        frame = frame or self.plan(rect)
        area = rect.marginsRemoved(frame.margins) if area is None else area
        self.area = QRect(area.x(), area.y(), max(area.width(), 1), max(area.height(), 1))
        self._axes = Axes(self.look, frame, self.area, rect)
        self._strip = self._axes.clock_strip if self.on_clock and frame.x_ticks else QRect()
        self._moving = self.area.united(self._strip)
        self._exposed = QRect()  # last time, which is nearly always the same
        self._around: list[tuple[QPoint, QRect]] = []  # the parts of it that come from `_fixed`
        self._fixed: QImage | None = None
        self._sheet: Sheet | None = None
        self._drawn = False  # whether the sheet shows this data
        self._set_x()
        self._set_y()

    @property
    def on_clock(self) -> bool:
        return self._needs.clock

    def show(self, part: Plot) -> QRect:
        old, self.part = self.part, part
        if part is old:
            return QRect()
        dirty = QRect()
        if part.y != old.y:
            self._set_y()
        if part.x != old.x:
            self._set_x()
            dirty = self._moving
        elif part.layers != old.layers:
            dirty = self.area
        if (key := _fixed_key(part)) != self._fixed_key:
            self._needs, self._fixed_key = needs_of(part, self.look), key
            self._fixed, dirty = None, self.rect
        if not dirty.isNull():
            self._drawn = False
            return dirty
        if part.picked != old.picked:
            return self.area
        before, after = self._cursor_rect(old.cursor), self._cursor_rect(part.cursor)
        return dirty if before == after else before.united(after)

    def paint(self, painter: QPainter, exposed: QRect) -> None:
        plot, area = self.part, self.area
        if self._fixed is None:
            self._fixed = self.picture(lambda own: self._axes.draw_fixed(own, plot, self.x, self.y))
            ticks = self.y.ticks(self.look, upright=True) if plot.show_y else []
            self._grid_rows = np.array([row - area.y() for row, _ in ticks], np.int64)
        if exposed != self._exposed:
            sides: Any = QRegion(exposed) - QRegion(area) - QRegion(self._strip)
            self._around = [(side.topLeft(), side.translated(-self.rect.topLeft())) for side in sides]
            self._exposed = exposed
        for corner, side in self._around:
            painter.drawImage(corner, self._fixed, side)
        if self._strip.intersects(exposed):
            self._axes.draw_clock(painter, self.x)
        self._sheet = self._sheet or Sheet(area.width(), area.height())
        if not self._drawn:
            with self._sheet:
                self._draw_data(self._sheet)
            self._drawn = True
        painter.drawImage(self._axes.left, self._axes.top, self._sheet.image)
        self._draw_pointers(painter)

    def readout(self, point: QPointF) -> Readout | None:
        return read_plot(self.part, self.look, self.x, self.y, point) if self.holds(point) else None

    def pick(self, point: QPointF) -> tuple[str, float, float] | None:
        if self.part.name and self.holds(point):
            return self.part.name, self.x.value(point.x()), self.y.value(point.y())
        return None

    def holds(self, point: QPointF) -> bool:
        return QRectF(self.area).contains(point)

    def _set_x(self) -> None:
        self.x = Ruler(self.part.x, self._axes.left, self._axes.right)
        self._sheet_x = self.x.shifted(-self._axes.left)

    def _set_y(self) -> None:
        self.y = Ruler(self.part.y, self._axes.bottom, self._axes.top)
        self._sheet_y = self.y.shifted(-self._axes.top)

    @np.errstate(all="ignore")  # NaN and infinity are left out where they fall
    def _draw_data(self, sheet: Sheet) -> None:
        plot, look, theme = self.part, self.look, self.look.theme
        x, y = self._sheet_x, self._sheet_y
        grid = self._grid_rows, self._grid_columns(), look.hair
        sheet.raster.clear(sheet.pixels, rgb(theme.plot), rgb(theme.grid), *grid)
        for layer in plot.layers:
            if isinstance(layer, Heatmap):
                draw_heatmap(sheet, theme, layer, x, y)
            elif isinstance(layer, Line):
                draw_line(sheet, look, layer, x, y)
            elif isinstance(layer, Bars):
                draw_bars(sheet, look, layer, x, y)
            elif isinstance(layer, Level):
                draw_level(sheet, look, layer, x, y)
            elif isinstance(layer, Marks):
                draw_marks(sheet, look, layer, x, y)
            else:
                legible = self._overlay_look() if layer.style in ("tint", "caption") else look
                draw_region(sheet, legible, layer, x, y)

    def _grid_columns(self) -> Values:
        plot, left = self.part, self._axes.left
        plain = not (plot.x.ticks or any(isinstance(layer, Heatmap) for layer in plot.layers))
        ticks = self.x.ticks(self.look, upright=False) if plain else []
        return np.array([column - left for column, _ in ticks if column > left], np.int64)

    def _overlay_look(self) -> Look:
        dark = any(isinstance(layer, Heatmap) and not layer.signed for layer in self.part.layers)
        return self.look.on_dark if dark else self.look

    def _draw_pointers(self, painter: QPainter) -> None:
        look = self._overlay_look()
        theme, hair = look.theme, look.hair
        cursor = self._cursor_rect(self.part.cursor)
        if not cursor.isNull():
            painter.fillRect(cursor & self.area, ink(theme.plot, 0.55))
            painter.fillRect(cursor.adjusted(hair, 0, -hair, 0), ink(theme.text))
        if self.part.picked is not None:
            centre = QPointF(self.x.pixel(self.part.picked[0]), self.y.pixel(self.part.picked[1]))
            painter.setClipRect(self.area)
            draw_ring(painter, look, centre, look.px(6))
            painter.setClipping(False)

    def _cursor_rect(self, cursor: float | None) -> QRect:
        """The cursor's line with a rim on each side; null if it is out of sight."""
        axes, look = self._axes, self.look
        pixel = self.x.pixel(math.nan if cursor is None else cursor)
        if not axes.left - 0.5 <= pixel <= axes.right + 0.5:
            return QRect()
        left = min(max(int(pixel) - look.stroke // 2, axes.left), axes.right - look.stroke)
        return QRect(left - look.hair, axes.top, look.stroke + 2 * look.hair, axes.bottom - axes.top)


def _fixed_key(plot: Plot) -> object:
    """All that the fixed surroundings and their layout depend on."""
    x, bar = plot.x, colour_bar_layer(plot)
    axes = (x.label, x.unit, x.high >= 3600) if x.kind == "clock" else x, plot.y, plot.show_x, plot.show_y
    return axes, plot.title, plot.square, legend_of(plot), bar and (bar.scale, bar.signed)
