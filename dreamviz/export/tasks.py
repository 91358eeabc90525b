"""Whole exports, for the command line to call and for the window to hand to a `Worker`.

A task imports what it needs when it runs, and takes a `progress` last. One that writes returns a note for the user.
"""

import io
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dream_engine.errors import DreamvizWarning, ParameterError
from dreamviz.export.numbers import number_scenes, pooling_note, write_numbers
from dreamviz.export.shots import Scenes, Shot, figure_scenes, settings_of, sight_of
from dreamviz.export.style import FigureStyle
from dreamviz.export.video import VideoStyle, write_video
from dreamviz.panels.sight import Sight
from dreamviz.scene import Span
from dreamviz.session.worker import Progress

_FIGURES, _NUMBERS = (".pdf", ".svg", ".png"), (".csv", ".npz")


class Content(NamedTuple):
    scenes: Scenes
    settings: dict[str, Any]  # what it takes to make them again
    note: str = ""  # for the user


def gather(sight: Sight, shots: Sequence[Shot], style: FigureStyle | None, *, playhead: bool) -> Content:
    """The panels for a figure in this `style`, or without one for their numbers."""
    if style:
        return Content(figure_scenes(sight, shots, style, playhead=playhead), settings_of(sight, shots))
    scenes = number_scenes(sight, shots, playhead=playhead)
    return Content(scenes, settings_of(sight, shots), pooling_note(sight, shots))


def holds_numbers(path: Path) -> bool:
    """Whether the name is a table's rather than a figure's. Refuses one that is neither."""
    if path.suffix.lower() not in _FIGURES + _NUMBERS:
        raise ParameterError(
            f"Cannot tell a format from the name {path}. End it in .pdf, .svg, .png, .csv or .npz."
        )
    return path.suffix.lower() in _NUMBERS


def write(
    content: Content, path: Path, style: FigureStyle, inputs: Sequence[Path | None], progress: Progress
) -> str:
    """A figure or numbers, by the suffix."""
    scenes, settings, note = content
    if holds_numbers(path):
        write_numbers(scenes, path, settings, inputs, progress)
        return note
    from dreamviz.export.figure import write_figure

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the note says it once
        lacking = write_figure(scenes, path, style, settings, inputs)
    return (
        lacking
        and f"No installed font has {lacking[:12]}, so boxes stand in. Install one, such as Noto, or use SVG."
    )


def preview(
    scenes: Scenes, style: FigureStyle, room: tuple[int, int], progress: Progress
) -> tuple[NDArray[np.uint8], float]:
    """RGBA pixels that just fit in `room`, so the window has no work left; and the height in millimetres."""
    from matplotlib.image import imread

    from dreamviz.export.figure import draw

    with warnings.catch_warnings(action="ignore"):
        figure = draw(scenes, style)
        fine = imread(io.BytesIO(figure.png(2 * min(room / figure.get_size_inches()))))
    rows, columns = fine.shape[0] // 2, fine.shape[1] // 2
    smooth = fine[: 2 * rows, : 2 * columns].reshape(rows, 2, columns, 2, 4).mean(axis=(1, 3))
    return (255 * smooth).round().astype(np.uint8), figure.get_figheight() * 25.4


def film(
    saved: Path,
    shots: Sequence[Shot],
    span: Span,
    layer: int,
    path: Path,
    style: VideoStyle,
    inputs: Sequence[Path | None],
    progress: Progress,
) -> str:
    """A video of the analysis in a `.dreamviz` file. Of a stack, the panels show this `layer`."""
    from dream_engine.analysis.opening import load

    with warnings.catch_warnings(action="ignore", category=DreamvizWarning):  # the window has shown them
        analysis = load(saved, backend="cpu")
        sight = sight_of(analysis, span[0], min(span[1], analysis.duration))
    sight = replace(sight, layer=min(layer, len(analysis.layers) - 1))
    return write_video(sight, shots, path, style, inputs, progress)
