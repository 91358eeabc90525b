"""An axis laid along a stretch of pixels."""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np

from dreamviz.render.look import Look
from dreamviz.scene import Axis, Values
from dreamviz.ticks import axis_ticks, clock, limits, number, quantity

MOST_STEPS = 8
FAR = 1e6  # pixels: well off any screen, yet safe to round and to hand to Qt

Tick = tuple[int, str]  # pixel, label


class Ruler:
    """Puts `axis.low` at pixel `start` and `axis.high` at pixel `end`."""

    def __init__(self, axis: Axis, start: float, end: float) -> None:
        self.axis = axis
        self.start, self.end = start, end
        self.low, self.high = limits(axis)
        self._log = axis.kind == "log"
        self._origin = self._warp(self.low)
        self._gain = ((end - start) or 1) / (self._warp(self.high) - self._origin)

    def shifted(self, pixels: int) -> "Ruler":
        other = object.__new__(Ruler)  # copy.copy is slow, and this is done for every picture
        vars(other).update(vars(self), start=self.start + pixels, end=self.end + pixels)
        return other

    def pixel(self, value: float) -> float:
        """Where `value` lies; NaN lies far outside."""
        pixel = self.exact_pixel(value)
        return min(pixel, FAR) if pixel > -FAR else -FAR

    def exact_pixel(self, value: float) -> float:
        """However far outside that is."""
        return self.start + (self._warp(float(value)) - self._origin) * self._gain

    def pixels(self, values: Values) -> Values:
        """Where each of `values` lies; NaN stays NaN."""
        if self._log:
            values = np.log(np.maximum(values, 1e-300, dtype=np.float64))
        pixels: Values = np.subtract(values, self._origin - self.start / self._gain, dtype=np.float64)
        pixels *= self._gain
        return pixels

    def value(self, pixel: float) -> float:
        warped = self._origin + (pixel - self.start) / self._gain
        return math.exp(min(warped, 700)) if self._log else warped

    def clamped(self, pixel: float) -> float:
        return min(max(pixel, min(self.start, self.end)), max(self.start, self.end))

    def ticks(self, look: Look, *, upright: bool) -> list[Tick]:
        """As many ticks as leave their labels well apart."""
        length = abs(self.end - self.start)
        if self.axis.kind == "clock" and not upright and not self.axis.ticks:
            # Spaced for the longest label at this zoom, so that the step holds still while scrolling.
            room = 56 + 20 * (abs(self.high - self.low) < 5) + 20 * (self.high >= 3600)
            count = max(1, min(10, round(length / look.px(room))))
            return _clock_ticks(self.low, self.high, self.start, self.end, count)
        most = max(1, min(MOST_STEPS, int(length / look.px(22 if upright else 40))))
        ticks = self.placed(most)
        while len(ticks) < 2 and most < MOST_STEPS:
            most += 1
            ticks = self.placed(most)
        if self.axis.ticks and not upright and len(ticks) > 1:  # names are better shortened than skipped
            room = min(abs(a - b) for (a, _), (b, _) in pairwise(ticks)) - look.px(6)
            short = [(pixel, look.elide(label, room)) for pixel, label in ticks]
            if all(label for _, label in short):
                return short
        sizes = [look.px(12) if upright else look.width(label) + look.px(8) for _, label in ticks]
        for stride in range(1, len(ticks)):
            pairs = zip(range(0, len(ticks), stride), range(stride, len(ticks), stride), strict=False)
            if all(abs(ticks[a][0] - ticks[b][0]) * 2 >= sizes[a] + sizes[b] for a, b in pairs):
                return ticks[::stride]
        return ticks[:1]

    def describe(self, value: float) -> str:
        """A position on this axis as the hover readout words it."""
        axis = self.axis
        if axis.kind == "clock":
            return clock(value)
        if axis.values:
            text = quantity(axis.values[min(max(round(value), 0), len(axis.values) - 1)], axis.unit)
        elif axis.kind == "index":
            named = dict(axis.ticks).get(round(value))
            text = named or f"{number(round(value), 9)} {axis.unit}".rstrip()
        else:
            text = quantity(value, axis.unit)
        return f"{axis.label}: {text}" if axis.label else text

    def placed(self, count: int) -> list[Tick]:
        return [(round(self.pixel(value)), label) for value, label in axis_ticks(self.axis, count)]

    def _warp(self, value: float) -> float:
        return math.log(max(value, 1e-300)) if self._log else value


@lru_cache(maxsize=8)
def _clock_ticks(low: float, high: float, start: float, end: float, count: int) -> list[Tick]:
    """Stacked panels scroll together, so all but the first find their ticks ready."""
    return Ruler(Axis("", "", low, high, "clock"), start, end).placed(count)
