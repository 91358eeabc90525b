"""A plot in a figure: its axes, legend and colour bar."""

import math

import numpy as np
from matplotlib.axes import Axes

from dreamviz.export.paper.layers import colour_map, draw_layer, swatch
from dreamviz.export.paper.lettering import ROW, SIZE, SMALL, elided, lettered, width, wrapped
from dreamviz.export.paper.page import HAIR, Block, Page
from dreamviz.export.paper.scales import (
    TICK_ROOM,
    caption_of,
    fitting_ticks,
    label_room,
    set_scale,
    slanted_room,
)
from dreamviz.scene import Axis, Heatmap, Plot, Region, colour_bar_layer
from dreamviz.theme import Theme
from dreamviz.ticks import colour_scale, limits

_BAR_GAP, _BAR_WIDTH = 4.0, 5.0
_SWATCH = 3 * SMALL  # with the gaps on either side
_CAPTIONS = ROW + 2


class PlotBlock(Block):
    def __init__(self, plot: Plot, *, x_caption: bool = True) -> None:
        """Without `x_caption`, a plot further down names the axis that both share."""
        self.plot, self.stretches = plot, not plot.square
        self._x_caption = caption_of(plot.x) if plot.show_x and x_caption else ""
        self._bar = colour_bar_layer(plot)
        self._pictured = any(isinstance(layer, Heatmap) for layer in plot.layers)
        self._keys = {
            layer.label: layer
            for layer in plot.layers
            if not isinstance(layer, Heatmap | Region) and layer.label and np.size(getattr(layer, "x", 0))
        }
        if len(self._keys) == 1 and plot.show_y and plot.y.label in self._keys:
            self._keys = {}  # it would only repeat the caption
        self.left = _side_room(plot.y) if plot.show_y else 2.0
        self.right = _BAR_GAP + _BAR_WIDTH + _side_room(colour_scale(self._bar)) if self._bar else 6.0
        if plot.show_x and (ticks := fitting_ticks(plot.x, 300, upright=False)):
            overhang = min(max(width(label, SMALL) for _, label in ticks), 40) / 2
            self.left, self.right = max(self.left, overhang), max(self.right, overhang)
        self.share_left(self.left)
        self.least_width = 34 if plot.square else 60

    def share_left(self, left: float) -> None:
        self._caption_offset = min(left, self.left + 12) - SIZE

    def fit(self, width: float) -> None:
        plot, self.width = self.plot, width
        if plot.square:
            self.height = min(width, self.largest_square)
        elif plot.x.kind == "clock":
            self.height = (80 if self._pictured else 46) if plot.show_y else 24
        else:
            self.height = min(max(0.4 * width, 46), 110)
        if plot.show_y and not plot.square:  # named rows all deserve their names
            self.height = max(self.height, min(len(plot.y.ticks), 40) * ROW)
        self._title = wrapped(plot.title, width + self.right, bold=True)
        self._columns, beside = self._legend_columns()
        rows = math.ceil(len(self._keys) / self._columns)
        captioned = any(isinstance(layer, Region) and layer.style == "caption" for layer in plot.layers)
        self._lift = _CAPTIONS * captioned
        self._title_lift = self._lift + (0 if beside else rows * ROW)
        self.top = 3 + max(self._title_lift + len(self._title) * ROW, self._lift + rows * ROW)
        self._x_lines = wrapped(self._x_caption, width + 2 * min(self.left, self.right))
        self._slant = slanted_room(plot.x, self.height if plot.square else width)
        self.bottom = TICK_ROOM + SMALL + self._slant + len(self._x_lines) * ROW + 1 if plot.show_x else 3

    def draw(self, page: Page, x: float, y: float, height: float) -> None:
        plot, theme, across = self.plot, page.theme, self.width
        if plot.square:
            across = height = self.height
            x += (self.width - across) / 2
        axes = page.axes(x, y, across, height)
        x_ticks, y_ticks = fitting_ticks(plot.x, across, upright=bool(self._slant)), []
        if plot.show_y:
            y_ticks = fitting_ticks(plot.y, height, upright=True)
            _side_caption(axes, plot.y, theme, -self._caption_offset / across, height)
        set_scale(axes, plot.x, theme, x_ticks, upright=False, labels=plot.show_x)
        set_scale(axes, plot.y, theme, y_ticks, upright=True, labels=True)
        for name in axes.get_xticklabels() if self._slant else ():
            name.set(rotation=60, ha="right", va="center", rotation_mode="anchor")
        if caption := "\n".join(self._x_lines):
            axes.set_xlabel(caption, labelpad=2, **lettered("".join(self._x_lines), theme.text))
        if not self._pictured:
            axes.spines[["top", "right"]].set_visible(False)
            axes.set_axisbelow(True)
            axes.grid(True, axis="y", color=theme.grid, linewidth=HAIR, linestyle="-")
        for order, layer in enumerate(plot.layers):
            draw_layer(axes, layer, theme, order)
        self._draw_pointers(axes, theme)
        for index, line in enumerate(reversed(self._title), 1):
            page.write(x, y - 1 - self._title_lift - index * ROW, line, theme.text, bold=True)
        if self._keys:
            self._draw_legend(axes, theme, height)
        if self._bar:
            _draw_bar(page, self._bar, x + across + _BAR_GAP, y, height)

    def _legend_columns(self) -> tuple[int, bool]:
        """How many entries go in a row, and whether they fit beside the title."""
        sizes = [width(label, SMALL) + _SWATCH for label in self._keys]
        if sum(sizes) + width(" ".join(self._title), bold=True) <= self.width:
            return max(len(sizes), 1), True
        return max(1, int(self.width // max(sizes, default=self.width))), False

    def _draw_legend(self, axes: Axes, theme: Theme, height: float) -> None:
        labels = [elided(label, self.width - _SWATCH, SMALL) for label in self._keys]
        legend = axes.legend(
            [swatch(layer, theme) for layer in self._keys.values()],
            ["-"] * len(labels),  # matplotlib would drop a label that begins with an underscore
            loc="lower right",
            bbox_to_anchor=(1, 1 + (self._lift + 1.5) / height),
            ncols=self._columns,
            fontsize=SMALL,
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            handlelength=1.4,
            handletextpad=0.45,
            columnspacing=1.1,
            labelspacing=0.35,
        )
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set(text=label, **lettered(label, theme.text, SMALL))

    def _draw_pointers(self, axes: Axes, theme: Theme) -> None:
        cursor, picked = self.plot.cursor, self.plot.picked
        for colour, stroke in ((theme.plot, 1.5), (theme.text, 0.6)):  # a rim shows it on any ground
            if cursor is not None:
                axes.axvline(cursor, color=colour, linewidth=stroke, linestyle="-")
            if picked is not None:
                axes.plot(*picked, "o", markersize=6, mfc="none", mec=colour, mew=stroke + 0.2)


def _side_room(axis: Axis) -> float:
    return label_room(axis) + (ROW + 1) * bool(caption_of(axis))


def _side_caption(axes: Axes, axis: Axis, theme: Theme, place: float, height: float) -> None:
    """A long caption shrinks a little before it is cut."""
    text, room = caption_of(axis), height + 14
    size = max(5.0, min(SIZE, SIZE * (room - 1) / max(width(text), 1)))
    axes.set_ylabel(elided(text, room, size), **lettered(text, theme.text, size))
    axes.yaxis.set_label_coords(place, 0.5)
    axes.yaxis.label.set(va="baseline", rotation_mode="anchor")


def _draw_bar(page: Page, layer: Heatmap, x: float, y: float, height: float) -> None:
    scale, theme = colour_scale(layer), page.theme
    axes = page.axes(x, y, _BAR_WIDTH, height)
    axes.yaxis.tick_right()
    axes.set_xticks([])
    ticks = fitting_ticks(scale, height, upright=True)
    set_scale(axes, scale, theme, ticks, upright=True, labels=True)
    edges = (np.geomspace if scale.kind == "log" else np.linspace)(*limits(scale), 257)
    colours = colour_map(theme, layer.signed)
    axes.pcolormesh([0, 1], edges, np.arange(256)[:, None], cmap=colours, rasterized=True)
    labels = TICK_ROOM + max((width(label, SMALL) for _, label in ticks), default=0)
    _side_caption(axes, scale, theme, 1 + (labels + SIZE + 1) / _BAR_WIDTH, height)
