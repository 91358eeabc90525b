"""One sound, with the runs over it and every change the user has made."""

import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from dream_engine.analysis.analysis import Analysis
from dream_engine.analysis.edits import Edit, Timeline, added, with_settings
from dream_engine.analysis.engine import Engine
from dream_engine.analysis.plan import Mark, Plan, RunPlan
from dream_engine.audio.frontend import FRAME_RATE
from dream_engine.audio.recording import Recording
from dream_engine.dream.model import Model
from dream_engine.dream.parameters import Parameters
from dream_engine.events.band import Band
from dreamviz.panels.events_shown import Shown
from dreamviz.panels.sight import Sight
from dreamviz.session.history import History
from dreamviz.session.viewport import Viewport


class Version(NamedTuple):
    """What undo goes back to."""

    run: RunPlan
    pinned: RunPlan | None = None
    marks: tuple[Mark, ...] = ()

    @property
    def runs(self) -> list[RunPlan]:
        return [self.run, self.pinned] if self.pinned else [self.run]


class Document:
    def __init__(
        self, plan: Plan, backend: str, failed: Callable[[Exception], None], path: Path | None = None
    ) -> None:
        self.source = plan.source
        self.path = path  # of its .dreamviz file
        self.title = path.name if path else plan.source.sound.name
        self.extras = dict(plan.extras)
        self.history = History(
            Version(plan.runs[0], plan.runs[1] if plan.runs[1:] else None, tuple(plan.marks))
        )
        reopened = self.recording and not self.source.growing  # whose changes are in no file of the user's
        self.saved = Version(RunPlan(self.version.run.model)) if reopened else self.version
        self.saved_channel = self.source.channel
        self.saved_samples = 0  # of a recording
        self.review_saved = True  # false while its review is only in its `extras`
        self.events: Shown | None = None  # for the panels to mark
        self.discarded = False
        self.writing = threading.Lock()  # held by a job that saves it, so that its audio stays until then
        self.viewport = Viewport.of_file(self.source.duration, FRAME_RATE / self.frame_rate)
        self.viewport.restore(self.extras.get("view"))
        self.backend, self._failed = backend, failed
        self.layer = 0  # of a stack: the one to show
        self._ready = plan.ready
        self.engine = Engine(self.source, self.version.runs, backend, failed, self._ready)
        self._timeline = self.version.run, Timeline(self.version.run.model.parameters, self.version.run.edits)

    @property
    def version(self) -> Version:
        return self.history.now

    @property
    def frame_rate(self) -> float:
        front_end = self.version.run.model.front_end
        return front_end.frame_rate if front_end and self.source.audible else self.source.sound.sample_rate

    @property
    def replayable(self) -> bool:
        """False for a traced cell, which is only a record: no edit or other model applies to it."""
        return self.version.run.model.replayable

    @property
    def recording(self) -> Recording | None:
        return self.source.sound if isinstance(self.source.sound, Recording) else None

    @property
    def unsaved(self) -> bool:
        """Whether closing would lose something: audio, marks, a review, or changes to a saved file."""
        if self.replayable and not self.review_saved:
            return True
        if self.recording:
            return self.version != self.saved or self.saved_samples < self.recording.length
        if self.path:
            return (self.version, self.source.channel) != (self.saved, self.saved_channel)
        return self.version.marks != self.saved.marks

    @property
    def at_stake(self) -> bool:
        """A recording is never lost by leaving it: it is kept, with its changes, and offered back."""
        return self.unsaved and not self.recording

    @property
    def analysis(self) -> Analysis | None:
        """The working run, once the engine has started it."""
        tracks = self.engine.tracks
        return tracks[0].analysis if tracks else None

    def plan(self) -> Plan:
        extras: dict[str, Any] = self.extras | {"view": self.viewport.describe()}
        return Plan(self.source, self.version.runs, self.version.marks, extras)

    def sight(self) -> Sight | None:
        tracks, view = self.engine.tracks, self.viewport
        if not tracks:
            return None
        pinned = tracks[1].analysis if tracks[1:] else None
        analysis, outdated = tracks[0]
        return Sight(
            analysis,
            view.playhead,
            view.visible,
            view.duration,
            outdated,
            pinned,
            view.selection,
            self.version.marks,
            events=self.events,
            layer=min(self.layer, len(analysis.layers) - 1),
        )

    def restart(self) -> None:
        """Analyse from the start, as is needed when a recording that had ended goes on."""
        self.engine.close()
        self.engine = Engine(self.source, self.version.runs, self.backend, self._failed, self._ready)

    def frame(self, seconds: float) -> int:
        return round(seconds * self.frame_rate)

    def next_layer(self) -> None:
        self.layer = (self.layer + 1) % len(self.version.run.model.layers)

    def parameters_at(self, seconds: float) -> Parameters:
        """As they are wanted, which the engine may not have caught up with."""
        run = self.version.run
        if self._timeline[0] is not run:
            self._timeline = run, Timeline(run.model.parameters, run.edits)
        return self._timeline[1].parameters_at(self.frame(seconds))

    def set_parameters(self, values: Mapping[str, object], start: float, gesture: str = "") -> None:
        run = self.version.run
        edits = with_settings(run.edits, run.model.parameters, self.frame(start), values)
        self._change(gesture, run=run._replace(edits=edits))

    def act(self, kind: Literal["sleep", "reset", "suppress"], start: float, stop: float = 0.0) -> None:
        run, edit = self.version.run, Edit(self.frame(start), kind, stop=self.frame(stop))
        self._change(run=run._replace(edits=added(run.edits, edit)))

    def clear_edits(self) -> None:
        self._change(run=self.version.run._replace(edits=()))

    def use_model(self, model: Model) -> None:
        self._change(run=self.version.run._replace(model=model))

    def compare_models(self, first: Model, second: Model) -> None:
        """The working run with each, as A and B."""
        run = self.version.run
        self._change(pinned=run._replace(model=first), run=run._replace(model=second))

    def set_band(self, band: Band, gesture: str = "") -> None:
        self._change(gesture, run=self.version.run._replace(band=band))

    def pin(self, pinned: bool) -> None:
        """Keep the working run as A. Further changes make it B."""
        self._change(pinned=self.version.run if pinned else None)

    def swap(self) -> None:
        if self.version.pinned:
            self._change(run=self.version.pinned, pinned=self.version.run)

    def set_marks(self, marks: list[Mark]) -> None:
        self._change(marks=tuple(sorted(marks)))

    def undo(self) -> None:
        self.history.undo()
        self.engine.want(self.version.runs)

    def redo(self) -> None:
        self.history.redo()
        self.engine.want(self.version.runs)

    def _change(self, gesture: str = "", **fields: Any) -> None:
        if self.replayable:
            self.history.push(self.version._replace(**fields), gesture)
        self.engine.want(self.version.runs)
