"""How a figure is to look. It imports no matplotlib, so the window may hold one."""

from dataclasses import dataclass, replace
from numbers import Real

from dream_engine.errors import ParameterError
from dreamviz.theme import DARK, LIGHT, Theme

WIDTHS = {"one": 85.0, "two": 178.0}  # of a journal's columns, in millimetres
WIDTH_RANGE, DPI_RANGE = (60, 500), (50, 1200)
_MOST_PIXELS = 12_000  # across

_THEMES = {
    "light": replace(LIGHT, panel="#ffffff", text="#111318", faint="#474d5a", border="#474d5a"),
    "dark": replace(DARK, panel=DARK.plot, faint="#b4bac8", border="#7d8598"),
}


@dataclass(frozen=True)
class FigureStyle:
    """`theme` is "light" or "dark". `width` is "one" or "two" columns of a journal, or millimetres.

    `dpi` is that of a PNG, and of the heatmaps inside a PDF or an SVG.
    """

    theme: str = "light"
    width: str | float = "two"
    dpi: int = 300

    def __post_init__(self) -> None:
        if self.theme not in _THEMES:
            raise ParameterError(f"There is no theme {self.theme!r}. Choose light or dark.")
        if self.width not in WIDTHS and not _within(self.width, WIDTH_RANGE):
            raise ParameterError(
                f"The width is {self.width!r}. Give one or two (columns), "
                f"or millimetres from {WIDTH_RANGE[0]} to {WIDTH_RANGE[1]}."
            )
        if not _within(self.dpi, DPI_RANGE):
            raise ParameterError(f"The dpi is {self.dpi!r}. Give {DPI_RANGE[0]} to {DPI_RANGE[1]}.")
        if self.pixels > _MOST_PIXELS:
            raise ParameterError(
                f"The figure would be {self.pixels} pixels wide, and the limit is {_MOST_PIXELS}. Lower the dpi."
            )

    @property
    def colours(self) -> Theme:
        return _THEMES[self.theme]

    @property
    def millimetres(self) -> float:
        return WIDTHS[self.width] if isinstance(self.width, str) else float(self.width)

    @property
    def pixels(self) -> int:
        """Across the whole figure."""
        return round(self.millimetres / 25.4 * self.dpi)


def _within(value: object, ends: tuple[int, int]) -> bool:
    return isinstance(value, Real) and ends[0] <= float(value) <= ends[1]
