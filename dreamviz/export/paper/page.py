"""The sheet that a figure is drawn on, and what a part of a scene needs of it. Lengths are in points."""

from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from dreamviz.export.paper.lettering import SIZE, lettered, printable
from dreamviz.theme import Theme

HAIR = 0.5


@dataclass(frozen=True)
class Page:
    """Places count from the top left corner."""

    figure: Figure
    theme: Theme
    width: float
    height: float

    def axes(self, x: float, y: float, width: float, height: float) -> Axes:
        axes = self.figure.add_axes(self._share(x, y, width, height), facecolor=self.theme.plot)
        axes.set_autoscale_on(False)
        axes.grid(False)
        for spine in axes.spines.values():
            spine.set(color=self.theme.border, linewidth=HAIR, visible=True)
        return axes

    def write(
        self,
        x: float,
        y: float,
        text: str,
        colour: str,
        size: float = SIZE,
        *,
        bold: bool = False,
        align: str = "left",
    ) -> None:
        """One line, whose top is at `y`."""
        place = x / self.width, 1 - (y + size) / self.height
        style = lettered(text, colour, size, bold=bold)
        self.figure.text(*place, printable(text), ha=align, va="baseline", **style)

    def fill(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        left, bottom, across, up = self._share(x, y, width, height)
        self.figure.add_artist(Rectangle((left, bottom), across, up, facecolor=colour, linewidth=0))

    def _share(self, x: float, y: float, width: float, height: float) -> tuple[float, float, float, float]:
        return x / self.width, 1 - (y + height) / self.height, width / self.width, height / self.height


class Block:
    """A part of a scene: an inner area, which neighbours line up, with margins around it for labels.

    `left` and `right` are known from the start; `top`, `bottom` and `height` once `fit` has been called.
    """

    left = right = top = bottom = 0.0
    width = height = 0.0
    least_width = 60.0
    largest_square = 130.0
    stretches = False  # whether it takes up height that a taller neighbour leaves

    def own_width(self) -> float | None:
        """The width it wants beside other parts, if it does not share by weight."""
        return None

    def share_left(self, left: float) -> None:
        """Its neighbours above and below have this margin, so captions up the side can line up."""

    def fit(self, width: float) -> None:
        self.width = width

    def draw(self, page: Page, x: float, y: float, height: float) -> None:
        """`x` and `y` are the inner area's top left corner."""
