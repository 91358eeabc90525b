"""What a view is given: the runs, the playhead, the visible range, and the panel's own choices."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from dream_engine.analysis.analysis import Analysis
from dream_engine.analysis.plan import Mark
from dream_engine.analysis.run import Moment
from dreamviz.evidence import Evidence
from dreamviz.panels.events_shown import Shown
from dreamviz.scene import Message, Plot, Scene, Span, Split, Values


@dataclass(frozen=True)
class Sight:
    analysis: Analysis
    playhead: float  # seconds
    visible: Span
    duration: float  # of the whole sound, analysed or not
    outdated: Analysis | None = None  # shown dimmed where `analysis` has not yet reached
    pinned: Analysis | None = None  # run A of a comparison, in which `analysis` is B
    selection: Span | None = None
    marks: tuple[Mark, ...] = ()
    exact: bool = False  # the numbers are wanted, not a picture: thin nothing out to save time or room
    events: Shown | None = None
    layer: int = 0  # of a stack: the one that layered panels show

    def of_layer(self, index: int) -> "Sight":
        """The same place in one layer of each run. A run that has no such layer is left out."""
        if not index:
            return self

        def layer(run: Analysis | None) -> Analysis | None:
            return run.layers[index] if run and index < len(run.layers) else None

        own = self.analysis.layers[index]
        return replace(self, analysis=own, outdated=layer(self.outdated), pinned=layer(self.pinned), layer=0)

    @cached_property
    def in_layer(self) -> "Sight | None":
        """None in the first layer, since a sight that held itself would linger."""
        return self.of_layer(self.layer) if self.layer else None

    @cached_property
    def frame(self) -> int:
        """The frame at the playhead. The last few milliseconds of a sound belong to its last frame."""
        frame = round(self.playhead * self.analysis.frame_rate)
        features = self.analysis.features
        return min(frame, features.frames - 1) if features.finished else frame

    @cached_property
    def run(self) -> Analysis | None:
        """The run that has a state at the playhead, if any has."""
        return next(
            (run for run in (self.analysis, self.outdated) if run and 0 <= self.frame < run.frames), None
        )

    @cached_property
    def envelopes(self) -> dict[tuple[int, ...], Values]:
        """What one panel has read of the traces, for the next."""
        return {}

    @cached_property
    def moment(self) -> Moment:
        assert self.run
        return self.run.moment(self.frame)


class Pick(NamedTuple):
    """A click on a named plot or graph."""

    name: str
    x: int
    y: int


class Choices(NamedTuple):
    mode: str = ""
    columns: int = 1000  # pixels across the plot
    pick: Pick | None = None


def _as_it_is(panel: "Panel", run: Analysis) -> "Panel":
    return panel


@dataclass(frozen=True, eq=False)
class Panel:
    """A view, and what the window says about it."""

    key: str
    title: str
    view: Callable[[Sight, Choices], Scene]
    equation: str
    help: str
    evidence: str
    place: Literal["time", "state", "side", "strip"]  # "time" and "strip" follow every frame
    modes: tuple[tuple[str, str], ...] = ()  # (name, what it shows); the first is the default
    comparing_modes: tuple[tuple[str, str], ...] = ()  # offered only while a run is pinned
    levels: tuple[Evidence, ...] = (Evidence.LIVE,)  # of the `evidence`
    layered: bool = False  # of a stack, it shows the chosen layer
    suit: Callable[["Panel", Analysis], "Panel | None"] = _as_it_is
    # Takes the view's scene to another playhead, for far less than viewing again.
    move: Callable[[Scene, Sight], Scene] | None = None

    def for_sight(self, sight: Sight) -> "Panel | None":
        """The panel as it is for this run and layer, or None if it has nothing to show there."""
        return self.suit(self, ((self.layered and sight.in_layer) or sight).analysis)

    def scene(
        self, sight: Sight, mode: str = "", columns: int = 1000, pick: Pick | None = None,
        earlier: Scene | None = None,
    ) -> Scene:  # fmt: skip
        """`earlier` is the scene for another playhead, with all else the same."""
        if not (panel := self.for_sight(sight)):
            return Message("This analysis has nothing for this panel.")
        sight = (self.layered and sight.in_layer) or sight
        if panel.move and isinstance(earlier, Plot | Split):
            return panel.move(earlier, sight)
        offered = [name for name, _ in panel.modes + panel.comparing_modes * bool(sight.pinned)]
        return panel.view(
            sight, Choices(mode if mode in offered or not offered else offered[0], columns, pick)
        )


COMPUTED = "Computed from this sound by the trained cell."
