"""What is drawn over a plot's data: levels, marks and regions."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QBrush, QPainter

from dreamviz.render.look import Look, ink, rgb
from dreamviz.render.ruler import Ruler
from dreamviz.render.sheet import Sheet, pixels_of
from dreamviz.render.strokes import pointer
from dreamviz.scene import Level, Marks, Region, Values


def draw_level(sheet: Sheet, look: Look, level: Level, x: Ruler, y: Ruler) -> None:
    row = y.pixel(level.y)
    if abs(row - y.clamped(row)) > 0.5:
        return
    top = int(max(min(round(row) - look.stroke // 2, y.start - look.stroke), y.end))
    dashes = np.arange(x.start, x.end) % look.px(8) <= look.px(4)
    sheet.pixels[top : top + look.stroke, dashes] = rgb(look.theme.colour(level.colour))


def draw_marks(sheet: Sheet, look: Look, marks: Marks, x: Ruler, y: Ruler) -> None:
    if not len(marks.x):
        return
    xs = x.pixels(marks.x)
    crowded = len(xs) > 8 and xs.max() - xs.min() < look.px(20) * len(xs)
    picture = _pointer(look.theme.colour(marks.colour), look.theme.plot, look.px(5 if crowded else 9))
    sheet.raster.hang(sheet.pixels, picture, xs)


@lru_cache(maxsize=32)
def _pointer(colour: str, edge: str, size: int) -> Values:
    return pixels_of(pointer(colour, edge, size)).copy()


def draw_region(sheet: Sheet, look: Look, region: Region, x: Ruler, y: Ruler) -> None:
    theme = look.theme
    start, end = sorted((x.pixel(region.x[0]), x.pixel(region.x[1])))
    if end < x.start or start > x.end:
        return
    painter = sheet.painter
    least = look.px(3) if region.style == "frame" else look.hair
    width = max(round(x.clamped(end)) - round(x.clamped(start)), least)
    rect = QRect(min(round(x.clamped(start)), int(x.end) - width), int(y.end), width, int(y.start - y.end))
    if region.style == "dim":
        painter.fillRect(rect, ink(theme.plot, 0.65))
    elif region.style == "hatch":
        painter.fillRect(rect, ink(theme.plot, 0.8))
        painter.fillRect(rect, QBrush(ink(theme.faint, 0.5), Qt.BrushStyle.BDiagPattern))
    elif region.style == "frame":
        for left, right in ((int(x.start), rect.x()), (rect.right() + 1, int(x.end))):
            painter.fillRect(left, rect.y(), right - left, rect.height(), ink(theme.plot, 0.45))
        look.outline(painter, rect, theme.accent)
        look.outline(painter, rect.adjusted(look.hair, look.hair, -look.hair, -look.hair), theme.accent)
    elif region.style == "tint":
        painter.fillRect(rect, ink(theme.accent, 0.18))
        for edge in (start, end - look.hair):
            painter.fillRect(round(edge), rect.y(), look.hair, rect.height(), ink(theme.accent, 0.8))
    else:
        _draw_caption(painter, look, region.label, rect, (start, end))


def _draw_caption(painter: QPainter, look: Look, label: str, rect: QRect, ends: tuple[float, float]) -> None:
    theme, gap = look.theme, look.px(5)
    band = rect.adjusted(look.hair, 0, -look.hair, 0)
    text = look.elide(label, band.width() - 2 * gap)
    if text and rect.height() > look.row:
        image = look.label(text, theme.text)
        left, top = band.x(), band.y()
        painter.fillRect(left, top, band.width(), look.row + look.hair, ink(theme.plot, 0.8))
        painter.drawImage(left + gap, top + look.hair, image)
    painter.fillRect(band.x(), band.y(), band.width(), look.hair, ink(theme.faint))
    for edge in (ends[0] + look.hair, ends[1] - 2 * look.hair):
        painter.fillRect(round(edge), band.y(), look.hair, gap, ink(theme.faint))
