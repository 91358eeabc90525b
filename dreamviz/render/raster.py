"""Kernels that put dense data into pixels, several times as fast as numpy and QPainter can.

`pixels` is (rows, columns) of 0xAARRGGBB, and every position counts from its top left corner.
"""

import math
from typing import Any

import numba
import numpy as np
from numba import float32, float64, int64, uint32
from numba.types import Array
from numpy.typing import NDArray

from dream_engine.arrays import Floats
from dream_engine.kernels import F, loaded

Pixels = NDArray[np.uint32]
Places = NDArray[np.float64]
Real = Any  # of 32 or 64 bits, whichever numba is given

_SLICES = 3  # of a pixel's width, in each of which a trace's reach is found
_BLOCK = 64  # columns whose rows are gone through together, in vectors
_ZERO, _NUDGE = np.float32(0), np.float32(1e-3)  # the nudge keeps what sums to just under a level on it
_PIXELS, _PLACES = uint32[:, ::1], float64[::1]
_EVEN, _ODD = np.uint32(0x00FF00FF), np.uint32(0xFF00FF00)
_OPAQUE, _WHOLE, _BYTE = np.uint32(0xFF000000), np.uint32(256), np.uint32(8)


def _part(function: F) -> F:
    inlined: F = numba.njit(forceinline=True, no_cpython_wrapper=True, error_model="numpy")(function)
    return inlined


@_part
def _scaled(colour: np.uint32, share: np.uint32) -> np.uint32:
    """`share` is of 256. numba widens what it computes, so each step is narrowed again."""
    even = np.uint32(np.uint32(colour & _EVEN) * share)
    odd = np.uint32(np.uint32(colour >> _BYTE & _EVEN) * share)
    return np.uint32((even >> _BYTE & _EVEN) | (odd & _ODD))


@_part
def _lesser(a: Real, b: Real) -> Real:
    """Unlike `min`, this and the next are one instruction."""
    return a if a < b else b


@_part
def _greater(a: Real, b: Real) -> Real:
    return a if a > b else b


@loaded(_PIXELS, uint32, uint32, int64[::1], int64[::1], int64)
def clear(
    pixels: Pixels, colour: int, grid: int, rows: NDArray[np.int64], columns: NDArray[np.int64], hair: int
) -> None:
    """Fill with `colour`, and rule these rows and columns `hair` wide."""
    height, width = pixels.shape
    for row in range(height):
        for column in range(width):
            pixels[row, column] = colour
        for first in columns:
            for column in range(max(first, 0), min(first + hair, width)):
                pixels[row, column] = grid
    for first in rows:
        for row in range(max(first, 0), min(first + hair, height)):
            for column in range(width):
                pixels[row, column] = grid


@_part
def _cells(pixel: int, start: float, size: float, count: int) -> tuple[float, float]:
    """From where to where a pixel lies, in cells of this `size`. A pixel shows only one of larger cells."""
    near, far = (pixel - start) / size, (pixel + 1 - start) / size
    middle = (near + far) / 2
    if not 0 <= middle < count:
        return 0.0, 0.0
    if abs(size) >= 1:
        return float(int(middle)), int(middle) + 1.0
    return max(min(near, far), 0.0), min(max(near, far), count)


@_part
def _weight(cell: int, near: float, far: float) -> np.float32:
    return np.float32((min(cell + 1.0, far) - max(float(cell), near)) / (far - near))


@loaded(_PIXELS, Array(float32, 2, "C", readonly=True), *[float64] * 4, float32, float32, uint32[::1])
def heatmap(
    pixels: Pixels, values: Floats, left: float, right: float, bottom: float, top: float,
    low: float, high: float, colours: NDArray[np.uint32],
) -> None:  # fmt: skip
    """Spread `values`, (columns, rows), over a rectangle. Cells that share a pixel are averaged.

    `colours` run from `low` to `high`, and one more stands for NaN.
    """
    (height, width), (across, up) = pixels.shape, values.shape
    unknown = np.float32(len(colours) - 1)
    gain, last = unknown / (high - low), unknown - np.float32(1)
    levels = np.zeros((width, up), np.float32)
    first, end = width, 0
    for column in range(width):
        near, far = _cells(column, left, (right - left) / across, across)
        for cell in range(int(near), math.ceil(far)):
            first, end = min(first, column), column + 1
            weight, source, level = _weight(cell, near, far), values[cell], levels[column]
            for row in range(up):
                own = (source[row] - low) * gain
                level[row] += weight * _lesser(last, _greater(_ZERO, own))  # in this order, NaN stays
    line, before = np.empty(max(end - first, 0), np.float32), (0.0, 0.0)
    for row in range(height):
        near, far = cells = _cells(row, bottom, (top - bottom) / up, up)
        target = pixels[row, first:end]
        if far and cells == before:
            above = pixels[row - 1, first:end]
            for column in range(len(target)):
                target[column] = above[column]
        elif far:
            for column in range(len(line)):
                line[column] = _NUDGE
            for cell in range(int(near), math.ceil(far)):
                weight, source = _weight(cell, near, far), levels[first:end, cell]
                for column in range(len(line)):
                    line[column] += weight * source[column]
            for column in range(len(line)):
                target[column] = colours[np.uint32(_lesser(line[column], unknown))]
        before = cells


@_part
def _reach(xs: Places, ys: Places, others: Places, tops: Floats, bottoms: Floats) -> None:
    """For each slice, the first and last row between two traces. NaN in either leaves a gap.

    Those are at the points within the slice, or where the traces cross its edges.
    """
    count = len(tops)
    passed = np.zeros(count + 2, np.uintp)  # for each edge, one more than the last point before it
    for point in range(len(xs)):
        place, row, other = xs[point] * _SLICES, ys[point], others[point]
        passed[np.uintp(_lesser(_greater(place + 1, 0.0), count + 1.0))] = point + 1
        if 0 <= place < count and math.isfinite(row + other):
            index = np.uintp(place)
            tops[index] = _lesser(np.float32(_lesser(row, other)), tops[index])
            bottoms[index] = _greater(np.float32(_greater(row, other)), bottoms[index])
    after = np.uintp(0)
    for edge in range(count + 1):
        after = max(after, passed[edge])
        if not 0 < after < len(xs):
            continue
        before = np.uintp(after - np.uintp(1))
        share = (edge / _SLICES - xs[before]) / (xs[after] - xs[before])
        row = np.float32(ys[before] + share * (ys[after] - ys[before]))
        other = np.float32(others[before] + share * (others[after] - others[before]))
        if math.isfinite(row + other):
            for index in (np.uintp(max(edge - 1, 0)), np.uintp(min(edge, count - 1))):
                tops[index] = _lesser(_lesser(row, other), tops[index])
                bottoms[index] = _greater(_greater(row, other), bottoms[index])


@loaded(_PIXELS, _PLACES, _PLACES, _PLACES, int64, uint32, float64)
def band(
    pixels: Pixels, xs: Places, ys: Places, others: Places, brush: int, colour: int, opacity: float
) -> None:
    """Paint between two traces over ascending `xs`, widened by a square `brush`. One trace twice makes a line."""
    height, width = pixels.shape
    spread, half = max(brush * _SLICES - 1, 0) // 2, np.float32(brush / 2)
    reach = np.empty((2, width * _SLICES + 2 * spread), np.float32)
    tops, bottoms = reach[0], reach[1]
    for index in range(len(tops)):
        tops[index], bottoms[index] = height + brush, -brush
    _reach(xs, ys, others, tops[spread : len(tops) - spread], bottoms[spread : len(tops) - spread])
    for _ in range(2 * spread):  # each takes in the next, until it spans the brush
        for index in range(len(tops) - 1):
            tops[index] = _lesser(tops[index], tops[index + 1])
            bottoms[index] = _greater(bottoms[index], bottoms[index + 1])
    starts, ends = np.empty((_SLICES, _BLOCK), np.float32), np.empty((_SLICES, _BLOCK), np.float32)
    ink, gain = np.uint32(colour), np.float32(256 * opacity / _SLICES)
    for left in range(0, width, _BLOCK):
        count, first, last = min(_BLOCK, width - left), np.float32(height), _ZERO
        for column in range(count):
            for own in range(_SLICES):
                at = np.uintp((left + column) * _SLICES + own)
                start, end = tops[at] - half, bottoms[at] + half
                starts[own, column], ends[own, column] = start, end
                first, last = _lesser(first, start), _greater(last, end)
        for row in range(int(_greater(first, _ZERO)), math.ceil(_lesser(last, np.float32(height)))):
            target, upper, lower = pixels[row, left:], np.float32(row), np.float32(row + 1)
            for column in range(count):
                cover = _ZERO
                for own in range(_SLICES):
                    inside = _lesser(ends[own, column], lower) - _greater(starts[own, column], upper)
                    cover += _greater(inside, _ZERO)
                share = np.uint32(np.int32(cover * gain + _NUDGE))
                rest = _scaled(target[column], np.uint32(_WHOLE - share))
                target[column] = rest + _scaled(ink, share) | _OPAQUE


@loaded(_PIXELS, _PIXELS, _PLACES)
def hang(pixels: Pixels, picture: Pixels, xs: Places) -> None:
    """Draw a premultiplied `picture` from the top edge down, centred on each of `xs` that is in sight."""
    (height, width), done = pixels.shape, -1
    for x in xs:
        if not 0 <= x <= width or int(x) == done:
            continue
        done = int(x)
        left = done - picture.shape[1] // 2
        for row in range(min(len(picture), height)):
            for column in range(max(left, 0), min(left + picture.shape[1], width)):
                over = picture[row, column - left]
                rest = np.uint32(_WHOLE - (over >> 24))
                pixels[row, column] = over + _scaled(pixels[row, column], rest) | _OPAQUE
