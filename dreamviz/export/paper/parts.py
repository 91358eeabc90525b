"""The parts of a scene that are not plots, in a figure: gauges, readings, steps, messages and graphs."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba

from dreamviz.export.paper.lettering import ROW, SMALL, elided, width, wrapped
from dreamviz.export.paper.page import Block, Page
from dreamviz.export.paper.scales import TICK_ROOM, fitting_ticks, share_along
from dreamviz.scene import Gauge, Graph, Message, Reading, Readings, Steps
from dreamviz.theme import mix
from dreamviz.ticks import quantity

_GAP = 10.0


class GaugeBlock(Block):
    left = right = 6.0
    height = 2 * ROW + TICK_ROOM + 1

    def __init__(self, gauge: Gauge) -> None:
        self.gauge = gauge

    def draw(self, page: Page, x: float, y: float, height: float) -> None:
        gauge, theme, axis = self.gauge, page.theme, self.gauge.axis
        colour, value = theme.colour(gauge.colour), f"{axis.label} = {quantity(gauge.value, axis.unit)}"
        value = elided(value, self.width, bold=True)
        page.write(x + self.width / 2, y, value, theme.text, bold=True, align="center")
        room = (self.width - width(value, bold=True)) / 2 - 4
        page.write(x, y, elided(gauge.ends[0], room), theme.faint)
        page.write(x + self.width, y, elided(gauge.ends[1], room), theme.faint, align="right")
        page.fill(x, y + ROW + 1, self.width, 2.5, mix(theme.plot, colour, 0.3))
        for tick, label in fitting_ticks(axis, self.width, upright=False):
            place = x + self.width * share_along(axis, [tick])[0]
            page.fill(place - 0.25, y + ROW + 1, 0.5, 4, theme.border)
            page.write(place, y + ROW + TICK_ROOM + 1, label, theme.faint, SMALL, align="center")
        if np.isfinite(gauge.value):
            share = min(max(share_along(axis, [gauge.value])[0], 0), 1)
            page.fill(x + self.width * share - 1.25, y + ROW - 0.5, 2.5, 5.5, colour)


class ReadingsBlock(Block):
    least_width = 0.0

    def __init__(self, readings: Readings) -> None:
        self.items = readings.items

    def own_width(self) -> float:
        return max(map(_reading_width, self.items), default=0)

    def fit(self, width: float) -> None:
        self.width, self._places = width, []
        left, row = 0.0, 0
        for size in map(_reading_width, self.items):
            if left and left + size > width:
                left, row = 0.0, row + 1
            self._places.append((left, row * ROW))
            left += size + _GAP
        self.height = (row + 1) * ROW * bool(self.items)

    def draw(self, page: Page, x: float, y: float, height: float) -> None:
        theme = page.theme
        for reading, (left, top) in zip(self.items, self._places, strict=True):
            text = elided(reading.text, self.width, bold=True)
            label = elided(reading.label, self.width - width(text, bold=True) - 2.9)
            colour = theme.colour(reading.colour) if reading.colour else theme.text
            page.write(x + left, y + top, label, theme.faint)
            page.write(x + left + width(label) + 3 * bool(label), y + top, text, colour, bold=True)


def _reading_width(reading: Reading) -> float:
    return width(reading.label) + 3 + width(reading.text, bold=True)


class StepsBlock(Block):
    """A table of name, formula and numbers; where that is too wide, each takes its own line."""

    def __init__(self, steps: Steps) -> None:
        self.items = steps.items
        titles = max((width(step.title, bold=True) for step in self.items), default=0) + _GAP
        formulas = max((width(step.formula) for step in self.items), default=0) + _GAP
        self._lefts = 0.0, titles, titles + formulas
        self._table_width = 5 + titles + formulas + max((width(s.numbers) for s in self.items), default=0)

    def fit(self, width: float) -> None:
        self.width = width
        self._tabled = self._table_width <= width
        self._cells = [
            [wrapped(text, width - 5) for text in (step.title, step.formula, step.numbers)]
            for step in self.items
        ]
        self._heights = [ROW * (1 if self._tabled else sum(map(len, cells))) for cells in self._cells]
        self.height = sum(self._heights) + 2 * len(self.items)

    def draw(self, page: Page, x: float, y: float, height: float) -> None:
        theme = page.theme
        for step, cells, size in zip(self.items, self._cells, self._heights, strict=True):
            page.fill(x, y + 0.5, 1.5, size - 1, theme.colour(step.colour))
            top = y
            for index, (lines, left) in enumerate(zip(cells, self._lefts, strict=True)):
                for line in lines:
                    colour = theme.faint if index == 1 else theme.text
                    page.write(x + 5 + left * self._tabled, top, line, colour, bold=not index)
                    top += 0 if self._tabled else ROW
            y += size + 2


class MessageBlock(Block):
    def __init__(self, message: Message) -> None:
        self.text = message.text

    def fit(self, width: float) -> None:
        self.width, self._lines = width, wrapped(self.text, width)
        self.height = (len(self._lines) + 1) * ROW

    def draw(self, page: Page, x: float, y: float, height: float) -> None:
        for row, line in enumerate(self._lines):
            page.write(x + self.width / 2, y + (row + 0.5) * ROW, line, page.theme.faint, align="center")


class GraphBlock(Block):
    top, bottom, least_width, stretches = ROW + 3, 1.0, 110.0, True

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def fit(self, width: float) -> None:
        self.width, self.height = width, min(0.75 * width, 200)

    def draw(self, page: Page, x: float, y: float, height: float) -> None:
        graph, theme = self.graph, page.theme
        axes = page.axes(x, y, self.width, height)
        axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), xticks=[], yticks=[])
        places = np.nan_to_num(graph.positions).reshape(-1, 2)
        segments = places[graph.edges.astype(np.intp)].reshape(-1, 2, 2)
        edges, nodes = (np.nan_to_num(light).clip(0, 1) for light in (graph.edge_light, graph.node_light))
        resting, neuron = mix(theme.plot, theme.colour("muted"), 0.7), theme.colour("neuron")
        axes.add_collection(LineCollection(list(segments), colors=resting, alpha=0.3, linewidths=0.25))
        lit = np.flatnonzero(edges > 0.02)
        colours = [to_rgba(theme.colour("synapse"), 0.1 + 0.8 * light) for light in edges[lit]]
        axes.add_collection(LineCollection(list(segments[lit]), colors=colours, linewidths=0.6))
        largest = min(0.44 * (self.width * height / max(len(places), 1)) ** 0.5, 8)
        sizes = (largest * (0.45 + 0.55 * np.nan_to_num(graph.sizes).clip(0, 1))) ** 2
        fills = [mix(resting, neuron, float(light) ** 0.6) for light in nodes]
        axes.scatter(places[:, 0], places[:, 1], sizes, fills or None, linewidths=0, zorder=3)
        if graph.picked is not None and 0 <= graph.picked < len(places):
            axes.plot(
                *places[graph.picked], "o", ms=largest + 3, mfc="none", mec=theme.text, mew=0.8, zorder=4
            )

        right, top = x + self.width - width("high", SMALL) - 2, y - ROW - 1
        for step in range(8):
            page.fill(right - 24 + 3 * step, top + 2.5, 3.1, 4, mix(resting, neuron, step / 7))
        page.write(right + 2, top, "high", theme.faint, SMALL)
        key = elided(f"{graph.value_label}: low", right - 26 - x, SMALL)
        page.write(right - 26, top, key, theme.faint, SMALL, align="right")
