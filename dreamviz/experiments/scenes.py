"""A result's charts as a scene."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from dream_engine.experiments.result import Chart, Grid, Outcome, Scale, Series
from dreamviz.scene import Axis, Colour, Heatmap, Layer, Level, Line, Plot, Scene, Values, across, down

_COLOURS: tuple[Colour, ...] = ("surprise", "error", "tau", "sleep", "fast", "memory", "threshold", "other")
_GROUP_WIDTH = 0.6
_MOST_TICKS = 8
_LETTERS_IN_HALF_A_ROW = 48  # of the names along an axis, in a window 1280 pixels wide


def result_scene(result: Outcome) -> Scene:
    """The charts in rows. One label has one colour in all of them, and lends it to no unlabelled series."""
    labels = (series.label for chart in result.charts if isinstance(chart, Chart) for series in chart.series)
    colours = dict(zip(dict.fromkeys(filter(None, labels)), itertools.cycle(_COLOURS), strict=False))
    plots = [_grid(chart) if isinstance(chart, Grid) else _chart(chart, colours) for chart in result.charts]
    if len(plots) == 2 or _crowded(result.charts[0]):
        return down(plots[0], across(*plots[1:]))
    return down(*(across(*plots[first : first + 2]) for first in range(0, len(plots), 2)))


def _crowded(chart: Chart | Grid) -> bool:
    """Whether its names would be cut short beside another chart."""
    if isinstance(chart, Grid) or not chart.named:
        return False
    return len(chart.places) * max(len(str(place)) for place in chart.places) > _LETTERS_IN_HALF_A_ROW


def _chart(chart: Chart, colours: dict[str, Colour]) -> Plot:
    count, layers = len(chart.places), list[Layer]()
    places = np.arange(count, dtype=float) if chart.named else np.array(chart.places, float)
    for index, series in enumerate(chart.series):
        colour = colours.get(series.label, "other")
        if chart.named:
            shift = _GROUP_WIDTH * ((index + 0.5) / len(chart.series) - 0.5)
            layers += _dots(series, places + shift, colour)
        else:
            layers += _curve(series, places, colour)
    layers += [Level(label, level, "muted") for label, level in chart.levels.items()]
    if chart.named:
        x = Axis(chart.x.label, "", -0.5, count - 0.5, "index", tuple(enumerate(map(str, chart.places))))
    else:
        x = _axis(chart.x, places[0], places[-1])
    return Plot(x, _height(chart), tuple(layers), chart.title)


def _columns(series: Series) -> Values:
    return np.array([(point.low, point.mean, point.high) for point in series.points]).T


def _dots(series: Series, places: Values, colour: Colour) -> Iterator[Line]:
    low, mean, high = _columns(series)
    yield Line(series.label, places, mean, colour, low, "points")
    yield Line("", places, mean, colour, high, "points")


def _curve(series: Series, places: Values, colour: Colour) -> Iterator[Line]:
    low, mean, high = _columns(series)
    if np.isfinite(low).all():
        yield Line("", places, mean, colour, high)
    yield Line(series.label, places, mean, colour, low if np.isfinite(low).all() else None)


def _height(chart: Chart) -> Axis:
    """It shows every mean and level, and the intervals unless one would flatten the rest."""
    low, mean, high = np.concatenate([_columns(series) for series in chart.series], 1)
    shown, ends = np.append(mean, list(chart.levels.values())), np.append(low, high)
    if chart.y.log:
        shown = shown[shown > 0] if (shown > 0).any() else np.ones(1)
        return _axis(chart.y, shown.min() / 1.5, shown.max() * 1.5)
    shown = shown[np.isfinite(shown)] if np.isfinite(shown).any() else np.zeros(1)
    reach = float(np.ptp(shown)) or abs(float(shown[0])) or 1.0
    shown = np.append(shown, ends[np.isfinite(ends)].clip(shown.min() - reach, shown.max() + reach))
    margin = 0.08 * (float(np.ptp(shown)) or reach)
    return _axis(chart.y, shown.min() - margin, shown.max() + margin)


def _axis(scale: Scale, low: float, high: float) -> Axis:
    return Axis(scale.label, scale.unit, float(low), float(high), "log" if scale.log else "linear")


def _grid(grid: Grid) -> Plot:
    values = np.array(grid.values)
    x, y = _cells(grid.x, grid.columns), _cells(grid.y, grid.rows)
    scale = _axis(grid.colour, values.min(), max(values.max(), values.min() + 1e-6))
    ring = grid.ringed and (grid.columns.index(grid.ringed[0]), grid.rows.index(grid.ringed[1]))
    return Plot(x, y, (Heatmap(values, (x.low, x.high), (y.low, y.high), scale),), grid.title, picked=ring)


def _cells(scale: Scale, values: Sequence[float]) -> Axis:
    ticks = tuple((place, f"{value:g}".replace("-", "−")) for place, value in enumerate(values))
    every = -(-len(values) // _MOST_TICKS)
    return Axis(scale.label, scale.unit, -0.5, len(values) - 0.5, "index", ticks[::every], tuple(values))
