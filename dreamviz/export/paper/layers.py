"""Each kind of layer on matplotlib's axes, and its swatch in a legend."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm, Normalize, to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import offset_copy

from dreamviz.export.paper.lettering import ROW, SMALL, elided, lettered
from dreamviz.export.paper.page import HAIR
from dreamviz.scene import Bars, Heatmap, Layer, Level, Line, Marks, Region
from dreamviz.theme import Theme
from dreamviz.ticks import colour_scale, limits

_STROKE = 0.7
_MOST_SHAPES = 20_000  # more would make a vector file large and slow, so they become an image
_FEW = 130  # points; more are a trace rather than a curve
_MOST_NAMED = 12
_DASHES = (0, (4, 2.5))


def draw_layer(axes: Axes, layer: Layer, theme: Theme, order: int) -> None:
    """Later layers, with a higher `order`, cover earlier ones."""
    before = set(axes.get_children())
    match layer:
        case Line():
            _line(axes, layer, theme)
        case Heatmap():
            _heatmap(axes, layer, theme)
        case Bars():
            _bars(axes, layer, theme)
        case Level():
            axes.axhline(layer.y, color=theme.colour(layer.colour), linewidth=_STROKE, linestyle=_DASHES)
        case Marks():
            _marks(axes, layer, theme)
        case _:
            _region(axes, layer, theme)
    for artist in set(axes.get_children()) - before:
        artist.set_zorder(1.6 + order / 1e4)  # above the grid, below the frame


def swatch(layer: Line | Bars | Level | Marks, theme: Theme) -> Artist:
    colour = theme.colour(layer.colour)
    if isinstance(layer, Bars):
        return Patch(facecolor=colour, linewidth=0)
    if isinstance(layer, Level):
        return Line2D([], [], color=colour, linewidth=_STROKE, linestyle=_DASHES)
    if isinstance(layer, Marks) or layer.style == "points":
        marker = "v" if isinstance(layer, Marks) else "o"
        return Line2D([], [], color=colour, linestyle="", marker=marker, markersize=3.5, markeredgewidth=0)
    if layer.style == "area" or (layer.low is not None and len(layer.x) <= _FEW):
        return Patch(facecolor=to_rgba(colour, 0.28), edgecolor=colour, linewidth=_STROKE)
    return Line2D([], [], color=colour, linewidth=1.2)


def colour_map(theme: Theme, signed: bool) -> ListedColormap:
    return ListedColormap(theme.colour_map(signed) / 255)


def _line(axes: Axes, line: Line, theme: Theme) -> None:
    if not len(line.x):
        return
    colour, many = theme.colour(line.colour), len(line.x) > _MOST_SHAPES
    if line.style == "points" or len(line.x) == 1:
        if line.low is not None:
            axes.vlines(line.x, line.low, line.y, color=colour, linewidth=_STROKE, rasterized=many)
        size = 3.5 if len(line.x) <= _FEW else 1.5
        axes.plot(line.x, line.y, "o", color=colour, markersize=size, markeredgewidth=0, rasterized=many)
        return
    if line.style == "area":
        axes.fill_between(line.x, line.y, facecolor=colour, alpha=0.28, linewidth=0, rasterized=many)
    if line.low is not None:
        axes.fill_between(
            line.x, line.low, line.y, facecolor=colour, alpha=0.35, linewidth=0, rasterized=many
        )
        if len(line.x) > _FEW:  # a dip of one column must show as surely as a peak
            axes.plot(line.x, line.low, "-", color=colour, linewidth=0.3, alpha=0.7, rasterized=many)
    stroke = 1.1 if len(line.x) <= _FEW else _STROKE if len(line.x) <= 1200 else HAIR
    axes.plot(line.x, line.y, "-", color=colour, linewidth=stroke, label=line.label, rasterized=many)


def _heatmap(axes: Axes, layer: Heatmap, theme: Theme) -> None:
    if not layer.values.size:
        return
    low, high = limits(colour_scale(layer))
    colours = colour_map(theme, layer.signed)
    if low > high:
        low, high, colours = high, low, colours.reversed()
    norm = (LogNorm if layer.scale.kind == "log" else Normalize)(low, high)
    values = np.clip(layer.values.astype(np.float32), low, high)
    rows, columns = values.shape
    if "log" in (axes.get_xscale(), axes.get_yscale()):
        x = (np.geomspace if axes.get_xscale() == "log" else np.linspace)(*layer.x, columns + 1)
        y = (np.geomspace if axes.get_yscale() == "log" else np.linspace)(*layer.y, rows + 1)
        axes.pcolormesh(x, y, values, cmap=colours, norm=norm, rasterized=True)
        return
    # Whole pixels at the figure's dpi stay sharp in every viewer, where a small image would be smoothed.
    corners = axes.transData.transform(np.transpose([layer.x, layer.y]))
    fits = (np.abs(corners[1] - corners[0]) + 1 >= (columns, rows)).all()
    axes.imshow(
        values,
        cmap=colours,
        norm=norm,
        aspect="auto",
        origin="lower",
        extent=(*layer.x, *layer.y),
        interpolation="nearest" if fits else "antialiased",
    )


def _bars(axes: Axes, bars: Bars, theme: Theme) -> None:
    if not len(bars.heights):
        return
    base = min(axes.get_ylim()) if axes.get_yscale() == "log" else 0
    # One outline, which drops to the base between bars, is far quicker than a patch for each.
    gaps = np.diff(bars.edges) * (0.06 if len(bars.heights) <= 80 else 0)
    x = np.column_stack([bars.edges[:-1] + gaps, bars.edges[1:] - gaps]).repeat(2)
    y = np.full((len(gaps), 4), float(base))
    y[:, 1:3] = np.where(np.isfinite(bars.heights) & (bars.heights != 0), bars.heights, base)[:, None]
    axes.fill(x, y.ravel(), facecolor=theme.colour(bars.colour), linewidth=0, alpha=0.9)


def _marks(axes: Axes, marks: Marks, theme: Theme) -> None:
    top = offset_copy(axes.get_xaxis_transform(), axes.figure, y=-2.2, units="points")  # type: ignore[arg-type]
    axes.plot(
        marks.x,
        np.ones(len(marks.x)),
        "v",
        transform=top,
        color=theme.colour(marks.colour),
        markersize=4.2,
        markeredgecolor=theme.plot,
        markeredgewidth=0.3,
        rasterized=len(marks.x) > _MOST_SHAPES,
    )
    if not 0 < len(marks.texts) <= _MOST_NAMED:
        return
    # Paper has no hover readout, so each mark is named where there is room before the next.
    lefts = axes.get_xaxis_transform().transform(np.column_stack([marks.x, np.ones(len(marks.x))]))[:, 0]
    for x, left, text in zip(marks.x, lefts, marks.texts, strict=True):
        room = (lefts[lefts > left].min(initial=axes.bbox.x1) - left) * 72 / axes.figure.dpi - 8
        if left >= axes.bbox.x0 and (text := elided(text, room, SMALL - 0.5)):
            ground = {"facecolor": theme.plot, "alpha": 0.8, "linewidth": 0, "pad": 0.8}
            style = lettered(text, theme.text, SMALL - 0.5)
            axes.annotate(
                text, (x, 1), (4, -7), ("data", "axes fraction"), "offset points", bbox=ground, **style
            )


def _region(axes: Axes, region: Region, theme: Theme) -> None:
    low, high = sorted(axes.get_xlim())
    start, end = sorted(region.x)
    if end < low or start > high:
        return
    start, end = max(start, low), min(end, high)
    if region.style == "dim":
        axes.axvspan(start, end, facecolor=theme.plot, alpha=0.65, linewidth=0)
    elif region.style == "hatch":
        axes.axvspan(start, end, facecolor=theme.plot, edgecolor=theme.roles["muted"], hatch="////", lw=0)
    elif region.style == "frame":
        axes.axvspan(start, end, facecolor="none", edgecolor=theme.accent, linewidth=1.2)
    elif region.style == "tint":
        axes.axvspan(start, end, facecolor=to_rgba(theme.accent, 0.16), edgecolor=theme.accent, lw=HAIR)
    else:
        _caption(axes, region.label, start, end, theme)


def _caption(axes: Axes, label: str, start: float, end: float, theme: Theme) -> None:
    """A bracket just above the plot, so that it hides no data."""
    edge, point = axes.get_xaxis_transform(), axes.figure.dpi / 72
    left, right = edge.transform([(start, 0), (end, 0)])[:, 0]
    inset = (end - start) * min(0.2, 0.6 * point / max(abs(right - left), 1e-9))
    low, high = 1 + np.array([1.0, 3.0]) * point / axes.bbox.height
    x = np.repeat([start + inset, end - inset], 2)
    axes.plot(x, [low, high, high, low], "-", transform=edge, color=theme.faint, lw=HAIR, clip_on=False)
    if text := elided(label, abs(right - left) / point - 2, SMALL - 0.5):
        above = offset_copy(edge, axes.figure, y=ROW / 2 + 0.5, units="points")  # type: ignore[arg-type]
        style = lettered(text, theme.faint, SMALL - 0.5)
        axes.text((start + end) / 2, 1, text, transform=above, ha="center", va="baseline", **style)
