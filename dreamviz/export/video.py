"""The panels as a video with the sound, for talks."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dream_engine.errors import ParameterError
from dream_engine.files import PathLike, atomic
from dreamviz.export.shots import Shot, check_modes, settings_of, suited_shots
from dreamviz.panels.sight import Sight
from dreamviz.scene import Span
from dreamviz.theme import DARK, LIGHT

_WHOLE_UP_TO, _SCROLLING_SPAN = 45.0, 20.0  # seconds
_PLAYHEAD_AT = 0.75  # of the way across a scrolling view
_SMALLEST, _LARGEST = (480, 270), (3840, 2160)


@dataclass(frozen=True)
class VideoStyle:
    """`span` is the seconds in view: by default all of a range up to 45 s, and 20 s of a longer one."""

    size: tuple[int, int] = (1280, 720)
    rate: int = 30  # pictures a second
    theme: str = "dark"
    span: float | None = None

    def __post_init__(self) -> None:
        if any(
            side % 2 or not low <= side <= high
            for low, side, high in zip(_SMALLEST, self.size, _LARGEST, strict=True)
        ):
            raise ParameterError(
                f"A video cannot be {self.size[0]}x{self.size[1]}. Give even numbers from 480x270 to 3840x2160."
            )
        if not 1 <= self.rate <= 120:
            raise ParameterError(f"The frame rate is {self.rate}. Give 1 to 120 pictures a second.")
        if self.theme not in ("light", "dark"):
            raise ParameterError(f"There is no theme {self.theme!r}. Choose light or dark.")
        if self.span is not None and not self.span >= 0.1:
            raise ParameterError(f"The span is {self.span:g} s. Give 0.1 s or more.")


def write_video(
    sight: Sight,
    shots: Sequence[Shot],
    path: PathLike,
    style: VideoStyle,
    inputs: Iterable[PathLike | None] = (),
    progress: Callable[[float], object] = lambda share: None,
) -> str:
    """Play `sight.visible` into an MP4, on the main thread. Returns a note for the user, if there is one.

    `progress` is given the share done, and may raise to stop.
    """
    from dreamviz.export.frames import Camera
    from dreamviz.export.mp4 import write_mp4

    check_name(path)
    check_modes(sight, shots)
    if not sight.analysis.features.source.audible:
        raise ParameterError("A video follows a sound, and this is a signal. Export a figure.")
    start, stop = sight.visible
    count = max(1, math.ceil((stop - start) * style.rate - 1e-6))
    camera = Camera(sight, suited_shots(sight, shots), style.size, DARK if style.theme == "dark" else LIGHT)

    def pictures() -> Iterator[NDArray[np.uint8]]:
        for index in range(count):
            progress(index / count)
            now = start + index / style.rate
            yield camera.picture(
                replace(sight, playhead=now, visible=_in_view(sight.visible, now, style.span))
            )

    source, settings = sight.analysis.features.source, settings_of(sight, shots)
    del settings["at_s"]
    with atomic(path, inputs=[source.sound.path, *inputs]) as draft:
        encoder = write_mp4(
            draft, pictures(), style.size, style.rate, source, sight.visible, json.dumps(settings)
        )
    return (
        ""
        if "264" in encoder
        else "There is no H.264 encoder here, so the video is MPEG-4, which browsers do not play."
    )


def check_name(path: PathLike) -> None:
    if Path(path).suffix.lower() != ".mp4":
        raise ParameterError(f"The video is an MP4. End the name {path} in .mp4.")


def _in_view(whole: Span, now: float, span: float | None) -> Span:
    start, stop = whole
    span = span or (stop - start if stop - start <= _WHOLE_UP_TO else _SCROLLING_SPAN)
    if span >= stop - start:
        return whole
    left = min(max(now - _PLAYHEAD_AT * span, start), stop - span)
    return left, left + span
