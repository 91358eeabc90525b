"""What the panels on the recording's clock share: their columns, their traces and their overlays."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from dream_engine.analysis.analysis import Analysis
from dream_engine.arrays import Floats
from dream_engine.dream.backends.scan import TRACES
from dreamviz.panels.sight import Sight
from dreamviz.scene import Axis, Colour, Layer, Line, Marks, Plot, Region, Scene, Span, Split, Values


def move_cursor(scene: Scene, sight: Sight) -> Scene:
    if isinstance(scene, Split):
        return replace(scene, parts=tuple(move_cursor(part, sight) for part in scene.parts))
    return replace(scene, cursor=sight.playhead) if isinstance(scene, Plot) else scene


@dataclass(frozen=True)
class Columns:
    """A span cut into columns of `stride` frames, aligned to the recording so that scrolling is steady."""

    sight: Sight
    span: Span
    start: int
    stop: int
    stride: int

    @classmethod
    def over(cls, sight: Sight, span: Span, pixels: int, least_stride: int = 1) -> "Columns":
        rate = sight.analysis.frame_rate
        start, stop = max(0, math.floor(span[0] * rate)), math.ceil(span[1] * rate) + 1
        # Up to two frames a pixel: a line through each is cheaper to draw than a band of half as many.
        stride = max(least_stride, 2 ** max(0, math.ceil(math.log2(max(1, stop - start) / (2 * pixels)))))
        return cls(sight, span, start // stride * stride, -(-stop // stride) * stride, stride)

    def stitched(self, read: Callable[[Analysis, int, int], Floats]) -> Floats:
        """A row for each column: from the run as far as it has got, then from the one it replaces."""
        run, outdated = self.sight.analysis, self.sight.outdated
        rows = read(run, self.start, max(self.start, min(self.stop, self.computed)))
        reached = self.start + len(rows) * self.stride
        if not outdated or reached >= min(self.stop, outdated.frames):
            return rows
        return np.concatenate((rows, read(outdated, reached, min(self.stop, outdated.frames))))

    @cached_property
    def computed(self) -> int:
        """The run's frames, read once, since it may be advancing."""
        return self.sight.analysis.frames

    def extent(self, count: int) -> Span:
        """The seconds that `count` columns cover."""
        rate = self.sight.analysis.frame_rate
        return (self.start - 0.5) / rate, (self.start + count * self.stride - 0.5) / rate

    def times(self, count: int) -> Values:
        """Of the middle of each column."""
        return _times(self.start, self.stride, count, self.sight.analysis.frame_rate)

    @cached_property
    def envelope(self) -> Floats:
        """(columns, 2, traces): the least and the greatest of each. Single frames have 1 in place of 2."""
        known, key = self.sight.envelopes, (self.start, self.stop, self.stride, min(self.stop, self.computed))
        if key not in known:
            known[key] = self.stitched(self._envelope)
        return known[key]

    @cached_property
    def pinned_envelope(self) -> Floats:
        assert self.sight.pinned
        return self._envelope(self.sight.pinned, self.start, self.stop)

    def _envelope(self, run: Analysis, start: int, stop: int) -> Floats:
        low, high = run.envelope(start, stop, self.stride)
        return low[:, None] if self.stride == 1 else np.stack((low, high), 1)

    def peaks(self, trace: str) -> Floats:
        return self.envelope[:, -1, TRACES.index(trace)]

    def line(
        self, trace: str, label: str, colour: Colour, *, area: bool = False, pinned: bool = False
    ) -> Line:
        extremes = (self.pinned_envelope if pinned else self.envelope)[:, :, TRACES.index(trace)]
        low, high = extremes[:, 0], extremes[:, -1]
        wide = self.stride > 1 and not area
        return Line(
            label, self.times(len(high)), high, colour, low if wide else None, "area" if area else "line"
        )

    def compared(self, trace: str, label: str, colour: Colour, *, area: bool = False) -> list[Line]:
        """The trace, and with it that of the pinned run if there is one."""
        if not self.sight.pinned:
            return [self.line(trace, label, colour, area=area)]
        return [
            self.line(trace, "A", "other", pinned=True),
            self.line(trace, f"B {label.lower()}", colour, area=area),
        ]

    def plot(self, y: Axis, *layers: Layer, show_x: bool = True, show_y: bool = True) -> Plot:
        """Layers on the clock, under the cursor and all that marks stretches of time."""
        sight, rate = self.sight, self.sight.analysis.frame_rate
        regions = [
            Region(((start - 0.5) / rate, (stop - 0.5) / rate), "hatch", "Not heard")
            for start, stop in sight.analysis.features.gaps
            if start < self.stop and stop > self.start
        ]
        if sight.outdated and self.computed < self.stop:
            regions.append(Region((self.computed / rate, max(self.span[1], self.computed / rate)), "dim"))
        if sight.selection:
            regions.append(Region(sight.selection, "tint"))
        x = Axis("Time", "s", *self.span, "clock")
        return Plot(x, y, (*layers, *regions), cursor=sight.playhead, show_x=show_x, show_y=show_y)

    def event_marks(self) -> list[Marks]:
        return self.sight.events.marks(self.span) if self.sight.events else []

    def user_marks(self, *, captions: bool = True) -> list[Layer]:
        """Points as pointers, and stretches as captions."""
        marks = [mark for mark in self.sight.marks if mark.end >= self.span[0] and mark.time <= self.span[1]]
        layers: list[Layer] = [
            Region((m.time, m.end), "caption", m.label) for m in marks if m.end > m.time and captions
        ]
        if points := [mark for mark in marks if mark.end == mark.time]:
            layers.append(
                Marks("", np.array([m.time for m in points]), "mark", tuple(m.label for m in points))
            )
        return layers


@lru_cache(maxsize=4)  # the traces of one picture all have the same
def _times(start: int, stride: int, count: int, rate: float) -> Values:
    first = start + (stride - 1) / 2
    return np.arange(first, first + count * stride, stride) / rate
