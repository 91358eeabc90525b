"""Any scene as a matplotlib figure. It needs neither pyplot nor a display, and any thread may call it."""

import io
import json
import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from dream_engine.errors import ParameterError
from dream_engine.files import PathLike, atomic
from dreamviz import __version__
from dreamviz.export.paper.layout import lay_out
from dreamviz.export.paper.lettering import lacking
from dreamviz.export.paper.page import Page
from dreamviz.export.style import FigureStyle
from dreamviz.scene import Scene

_EDGE = 2.0  # points of blank paper on each side
_SAVING = threading.RLock()
# matplotlib takes these from nowhere but its global settings, so they are lent to it while a file is written.
_WHILE_SAVING = {
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.image_inline": True,
    "svg.hashsalt": "dreamviz",
    "text.hinting": "no_hinting",  # so that text is as wide as the layout reckoned, at any dpi
    "savefig.bbox": "standard",
}


class PaperFigure(Figure):
    """A figure whose text stays text in a PDF or an SVG, and that shows in a notebook without pyplot."""

    about = ""  # JSON, saved as a PDF's Subject or as the Description of an SVG or a PNG

    def savefig(self, fname: Any, **options: Any) -> None:
        suffix = Path(fname).suffix[1:] if isinstance(fname, str | os.PathLike) else ""
        maker = f"dreamviz {__version__}"
        fields = {  # without dates, so that the same figure is the same file
            "pdf": {"Creator": maker, "Subject": self.about, "CreationDate": None},
            "svg": {"Creator": maker, "Description": self.about, "Date": None},
            "png": {"Software": maker, "Description": self.about},
        }.get((options.get("format") or suffix).lower())
        defaults: dict[str, Any] = {"dpi": self.dpi, "facecolor": self.get_facecolor(), "metadata": fields}
        with _SAVING, matplotlib.rc_context(_WHILE_SAVING):  # type: ignore[arg-type,unused-ignore]
            super().savefig(fname, **(defaults | options))

    def png(self, dpi: float) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=dpi)
        return buffer.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.png(240), {"width": round(120 * self.get_figwidth())}


def draw(
    scenes: Sequence[tuple[str, Scene]],
    style: FigureStyle | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> PaperFigure:
    """`scenes` are (title, scene), from the top down. The figure is as high as they need."""
    if not scenes:
        raise ParameterError("There is nothing to draw. Choose at least one panel.")
    style = style or FigureStyle()
    block, width = lay_out(scenes), style.millimetres / 25.4 * 72
    block.fit(max(width - block.left - block.right - 2 * _EDGE, 10))
    height = block.top + block.height + block.bottom + 2 * _EDGE
    figure = PaperFigure((width / 72, height / 72), style.dpi, facecolor=style.colours.panel)
    figure.set_layout_engine("none")
    FigureCanvasAgg(figure)
    page = Page(figure, style.colours, width, height)
    block.draw(page, _EDGE + block.left, _EDGE + block.top, block.height)
    look = {"theme": style.theme, "width_mm": style.millimetres, "dpi": style.dpi}
    figure.about = json.dumps({"dreamviz": __version__, **(metadata or {}), "figure": look}, default=str)
    return figure


def write_figure(
    scenes: Sequence[tuple[str, Scene]],
    path: PathLike,
    style: FigureStyle | None = None,
    metadata: Mapping[str, Any] | None = None,
    inputs: Iterable[PathLike | None] = (),
) -> str:
    """Write a PDF, SVG or PNG, by the suffix, with `metadata` as JSON, and never over one of `inputs`.

    Returns the letters that show as boxes because no installed font has them. An SVG leaves that to its viewer.
    """
    kind = Path(path).suffix.lower()
    with atomic(path, inputs=inputs) as draft:
        figure = draw(scenes, style, metadata)
        figure.savefig(draft, format=kind[1:])
    return "" if kind == ".svg" else lacking("".join(text.get_text() for text in figure.findobj(Text)))
