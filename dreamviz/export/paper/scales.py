"""A scene's axes as matplotlib's: limits, ticks that do not collide, and captions with units."""

from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes

from dreamviz.export.paper.lettering import ROW, SMALL, elided, lettered, printable, width
from dreamviz.export.paper.page import HAIR
from dreamviz.scene import Axis
from dreamviz.theme import Theme
from dreamviz.ticks import Ticks, axis_ticks, caption, limits, round_ticks

TICK_ROOM = 4.0  # the tick and the gap before its label
_SECONDS_UP_TO = 120  # a shorter clock reads better in plain seconds


def caption_of(axis: Axis) -> str:
    if axis.kind != "clock" or axis.ticks or axis.high <= _SECONDS_UP_TO:
        return caption(axis)
    return f"{axis.label} ({'h:' * (axis.high >= 3600)}min:s)"


def fitting_ticks(axis: Axis, length: float, *, upright: bool) -> Ticks:
    """As many as read easily along `length` points."""
    for count in range(max(3 if upright else 5, min(10, int(length / (13 if upright else 32)))), 1, -1):
        ticks = _ticks(axis, count)
        if _apart(axis, ticks, length, upright):
            return ticks
    thinned = (ticks[::step] for step in range(2, len(ticks) + 1))
    return next((few for few in thinned if _apart(axis, few, length, upright)), ticks)


def slanted_room(axis: Axis, length: float) -> float:
    """The height of names that must slant to all be read along `length` points; 0 if they need not, or cannot."""
    ticks = _ticks(axis, 2)
    if not axis.ticks or _apart(axis, ticks, length, False) or not _apart(axis, ticks, length, True):
        return 0.0
    return 0.87 * min(max(width(label, SMALL) for _, label in ticks), 90)


def label_room(axis: Axis) -> float:
    """The width of an upright axis's tick labels, however long it turns out to be."""
    labels = (label for count in (2, 4, 7, 10) for _, label in _ticks(axis, count))
    return min(max((width(label, SMALL) for label in labels), default=0), 90) + TICK_ROOM


def set_scale(axes: Axes, axis: Axis, theme: Theme, ticks: Ticks, *, upright: bool, labels: bool) -> None:
    side = axes.yaxis if upright else axes.xaxis
    if axis.kind == "log":
        (axes.set_yscale if upright else axes.set_xscale)("log")
    side.set_tick_params(
        direction="out", length=2, width=HAIR, pad=TICK_ROOM - 2, color=theme.border, labelsize=SMALL
    )
    texts = [elided(label, 90, SMALL) * labels for _, label in ticks]
    side.set_ticks([value for value, _ in ticks], texts, **lettered("".join(texts), theme.faint, SMALL))
    side.set_ticks([], minor=True)
    (axes.set_ylim if upright else axes.set_xlim)(*limits(axis))


def share_along(axis: Axis, values: list[float]) -> list[float]:
    """How far along the axis each value is, from 0 to 1."""
    places = np.array([*limits(axis), *values])
    if axis.kind == "log":
        places = np.log(np.maximum(places, 1e-300))
    shares: list[float] = ((places[2:] - places[0]) / (places[1] - places[0])).tolist()
    return shares


def _ticks(axis: Axis, count: int) -> Ticks:
    clock = axis.kind == "clock" and not axis.ticks
    if clock and axis.high <= _SECONDS_UP_TO:
        low, high = sorted(limits(axis))
        return round_ticks(max(low, 0), max(high, 0.01), count)
    ticks = [(value, printable(label)) for value, label in axis_ticks(axis, count)]
    if clock and axis.high >= 3600:  # "30:00" beside "1:00:00" would read as hours
        return [(t, label if t >= 3600 else f"0:{'0' * (t < 600)}{label}") for t, label in ticks]
    return ticks


def _apart(axis: Axis, ticks: Ticks, length: float, upright: bool) -> bool:
    places = share_along(axis, [value for value, _ in ticks])
    sizes = [ROW - 2.5 if upright else min(width(label, SMALL), 90) + 5 for _, label in ticks]
    return all(
        abs(b - a) * length >= (one + other) / 2
        for (a, one), (b, other) in pairwise(zip(places, sizes, strict=True))
    )
