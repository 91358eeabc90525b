"""Heatmaps: sharp cells, averaged only where several fall on one pixel."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtGui import QImage

from dreamviz.render.look import rgb
from dreamviz.render.ruler import Ruler
from dreamviz.render.sheet import Sheet, pixels_of
from dreamviz.scene import Heatmap, Values
from dreamviz.theme import Theme
from dreamviz.ticks import colour_scale, limits


def draw_heatmap(sheet: Sheet, theme: Theme, layer: Heatmap, x: Ruler, y: Ruler) -> None:
    if layer.values.size == 0:
        return
    values, (low, high) = layer.values, limits(colour_scale(layer))
    if layer.scale.kind == "log":
        values, low, high = np.log(np.maximum(values, 0)), math.log(low), math.log(high)
    edges = *map(x.exact_pixel, layer.x), *map(y.exact_pixel, layer.y)
    columns = np.ascontiguousarray(values.T, np.float32)
    sheet.raster.heatmap(sheet.pixels, columns, *edges, low, high, _colours(theme, layer.signed))


def colour_bar_image(theme: Theme, signed: bool) -> QImage:
    """One column of every colour, the highest on top."""
    colours = _colours(theme, signed)[-2::-1]
    image = QImage(1, len(colours), QImage.Format.Format_RGB32)
    pixels_of(image)[:, 0] = colours
    return image


def cell_at(layer: Heatmap, x: Ruler, y: Ruler, at: tuple[float, float]) -> tuple[int, int] | None:
    """The row and column under a pixel."""
    if layer.values.size == 0:
        return None
    cell = []
    for ruler, span, count, pixel in zip(
        (y, x), (layer.y, layer.x), layer.values.shape, at[::-1], strict=True
    ):
        start, end = ruler.pixel(span[0]), ruler.pixel(span[1])
        if start == end or not min(start, end) <= pixel <= max(start, end):
            return None
        cell.append(min(int((pixel - start) / (end - start) * count), count - 1))
    return cell[0], cell[1]


@lru_cache(maxsize=8)
def _colours(theme: Theme, signed: bool) -> Values:
    """An odd number, so that zero has a colour of its own, and then the one for NaN."""
    colours = np.delete(theme.colour_map(signed), 128, axis=0).tolist()
    known = [0xFF000000 | r << 16 | g << 8 | b for r, g, b in colours]
    return np.array([*known, rgb(theme.plot)], np.uint32)
