"""Lines, filled areas, envelopes, points and bars."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPen

from dreamviz.render.look import Look, ink, pen, rgb
from dreamviz.render.ruler import FAR, Ruler
from dreamviz.render.sheet import Sheet
from dreamviz.render.strokes import dot, draw_segments, polygon, stamp
from dreamviz.scene import Bars, Line, Values

AREA_OPACITY = 0.28
_BAND_OPACITY = 0.22
_ENVELOPE_OPACITY = 0.6
_FEW_POINTS = 130  # up to here a wide pen is affordable


def draw_line(sheet: Sheet, look: Look, line: Line, x: Ruler, y: Ruler) -> None:
    if not len(line.x):
        return
    order = slice(None, None, 1 if x.low < x.high else -1)
    xs, ys = x.pixels(line.x[order]), y.pixels(line.y[order])
    lows = None if line.low is None else y.pixels(line.low[order])
    colour = look.theme.colour(line.colour)
    if line.style == "points" or len(xs) == 1:
        _draw_points(sheet.painter, look, xs, ys, lows, colour)
        return
    base = np.full(len(xs), y.clamped(y.pixel(0)), float) if line.style == "area" else None
    if x.axis.kind != "clock" and len(xs) <= _FEW_POINTS:
        for others, opacity in ((base, AREA_OPACITY), (lows, _BAND_OPACITY)):
            if others is not None:
                _fill_smoothly(sheet.painter, xs, ys, others, ink(colour, opacity))
        _stroke_smoothly(sheet.painter, xs, ys, pen(colour, 1.0, 1.6 * look.ratio * look.theme.line_width))
        return
    coats = (base, 0, AREA_OPACITY), (lows, look.stroke, _ENVELOPE_OPACITY), (ys, look.stroke, 1.0)
    for others, brush, opacity in coats:
        if others is not None:
            sheet.raster.band(sheet.pixels, xs, ys, others, brush, rgb(colour), opacity)


def draw_bars(sheet: Sheet, look: Look, bars: Bars, x: Ruler, y: Ruler) -> None:
    edges, tops = x.pixels(bars.edges).clip(-FAR, FAR), y.pixels(bars.heights).clip(-FAR, FAR)
    lefts, rights = np.minimum(edges[:-1], edges[1:]).round(), np.maximum(edges[:-1], edges[1:]).round()
    widths = rights - lefts
    gaps = np.where(widths > 3 * look.hair, np.maximum(look.hair, widths // 10), 0)
    base = round(y.clamped(y.pixel(0)))
    heights = np.ceil(np.abs(tops - base) - 1e-6)  # the smallest count still shows
    starts = np.where(tops < base, base - heights, base)
    rects = np.column_stack([lefts + gaps // 2, starts, np.maximum(widths - gaps, 1), heights])
    colour = ink(look.theme.colour(bars.colour), 0.85)
    for left, top, width, height in rects[(heights > 0) & (widths >= 0)].astype(int).tolist():
        sheet.painter.fillRect(left, top, width, height, colour)


def _fill_smoothly(painter: QPainter, xs: Values, ys: Values, lows: Values, colour: QColor) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    for run in _unbroken(xs, ys, lows):
        painter.drawPolygon(polygon(np.vstack([run[:, :2], run[::-1, ::2]])))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def _stroke_smoothly(painter: QPainter, xs: Values, ys: Values, style: QPen) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(style)
    for run in _unbroken(xs, ys):
        painter.drawPolyline(polygon(run if len(run) > 1 else run + np.array([[-1, 0], [1, 0]])))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def _unbroken(*columns: Values) -> list[Values]:
    """The runs of rows in which every column is finite."""
    rows = np.column_stack(columns)
    ends = np.flatnonzero(np.diff(np.isfinite(rows.sum(axis=1)), prepend=False, append=False))
    return [rows[start:stop].clip(-FAR, FAR) for start, stop in ends.reshape(-1, 2)]


def _draw_points(
    painter: QPainter, look: Look, xs: Values, ys: Values, lows: Values | None, colour: str
) -> None:
    known = (np.abs(xs) < FAR) & (np.abs(ys) < FAR)
    if lows is not None:
        painter.setPen(pen(colour, 0.7, look.stroke))
        draw_segments(painter, np.column_stack([xs, ys, xs, lows])[known & (np.abs(lows) < FAR)])
    image = dot(colour, (3.0 if len(xs) <= _FEW_POINTS else 1.5) * look.ratio * look.theme.line_width**0.5)
    for px, py in np.unique(np.column_stack([xs, ys])[known].astype(int), axis=0).tolist():
        stamp(painter, image, px, py)
