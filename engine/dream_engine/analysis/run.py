"""The store of one run, addressed by frame.

It keeps scalar traces, summaries, and the cell's state every few seconds. Any other state or
prediction is the nearest snapshot plus a short replay, so there is no history of matrices.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from dream_engine.analysis.activity import Activity, edits_above
from dream_engine.analysis.attachments import Attachments
from dream_engine.analysis.edits import Edits, Timeline, first_difference
from dream_engine.analysis.features import Features
from dream_engine.analysis.hearing import Hearing
from dream_engine.analysis.pooling import Pool, pooled
from dream_engine.analysis.pyramid import FACTOR, Pyramid
from dream_engine.analysis.rows import Rows
from dream_engine.arrays import Floats
from dream_engine.dream.backends.choice import Choice, choose
from dream_engine.dream.backends.scan import TRACES, Keep, Scanned
from dream_engine.dream.equations import Trace
from dream_engine.dream.layout import CellState
from dream_engine.dream.model import Model
from dream_engine.dream.parameters import Parameters
from dream_engine.events.band import Band, checked_band

SNAPSHOT_FRAMES = 256
_SURPRISE = TRACES.index("surprise")
_SUMMED = 512  # frames to a row of the summary from which mean errors are taken


class Moment(NamedTuple):
    """All about one frame."""

    frame: int
    parameters: Parameters
    before: CellState  # when the frame before had been heard
    after: CellState
    heard: Floats  # (inputs,)
    predicted: Floats  # (inputs,)
    entropy: float
    trace: Any  # an equations.Trace of floats, with tau in milliseconds


class Run(Attachments):
    """One thread calls `advance`; any may read the first `frames` frames meanwhile.

    The run of a stack is that of its first layer, which feeds and advances the one `above` it.
    """

    def __init__(
        self, features: Features, model: Model, edits: Edits = (), backend: str = "auto", band: Band = None
    ) -> None:
        from dream_engine.events.detector import Detector  # brings numba, which must not delay the window

        super().__init__()
        self.band = checked_band(band, model.front_end)
        self._detector = Detector(features, model, self.band)
        self.features, self.model, self.edits = features, model, edits
        self.timeline = Timeline(model.parameters, edits)
        self.frames = 0
        self.wanted_backend = backend
        self.choice = self._choose(backend)
        self._hearing = Hearing(features, model, self.timeline, self.choice.backend)
        # A replay is too short to gain from a GPU.
        self._replaying = Hearing(features, model, self.timeline, self._choose("cpu").backend)
        self._state = model.first_state()

        scratch, inputs = features.scratch, model.sizes.inputs
        self._traces = Rows(len(TRACES), scratch)
        self._snapshots = Rows(model.sizes.state, scratch)
        self._snapshots.append(self._state)
        self._pyramids = {
            "high": Pyramid(len(TRACES), Pool.HIGH, scratch),
            "low": Pyramid(len(TRACES), Pool.LOW, scratch),
            "error": Pyramid(1, Pool.SUM, scratch),
            "prediction": Pyramid(inputs, features.pool, scratch),
            "residual": Pyramid(inputs, Pool.EXTREME, scratch),
        }
        self.above: Run | None = None
        if model.above:
            activity = Activity(features.source, model, features)
            self._put_under(self._new_layer(activity, model.above, edits_above(edits)))

    @property
    def replayable(self) -> bool:
        return self.model.replayable

    def _choose(self, backend: str) -> Choice:
        return choose(self.model, backend)

    def _new_layer(self, features: Features, model: Model, edits: Edits) -> "Run":
        return Run(features, model, edits, self.wanted_backend)

    def _put_under(self, above: "Run") -> None:
        """Events belong to the source, so every layer has those of the first."""
        self.above = layer = above
        while True:
            layer._detector = self._detector
            if not layer.above:
                return
            layer = layer.above

    def advance(self, until: int = 0) -> bool:
        """Hear one more block of the features, which ends early at frame `until`. False when there is none."""
        start = self.frames
        stop = min(self.features.frames, start + self.choice.backend.block_frames)
        stop = until if start < until < stop else stop
        if stop == start:
            return False
        values, state = self.features.values.read(start, stop), self._state.copy()
        every = 0 if self.features.layer else self._detector.hidden_every
        scanned = self._hearing.over(state, values, Keep(start, SNAPSHOT_FRAMES, 1 if self.above else every))
        traces, hidden = scanned.traces[0], scanned.hidden[0]
        self._store(values, traces, scanned.predictions[0])
        self._snapshots.append(scanned.states[0])
        if self.above:  # before `frames` moves, so that every layer has as many as the first
            assert isinstance(self.above.features, Activity)
            self.above.features.take(hidden, traces[:, _SURPRISE])
            self.above.complete()
            hidden = hidden[-(start + 1) % every :: every] if every else hidden[:0]
        if not self.features.layer:
            self._detector.hear(hidden, stop)
        self._state, self.frames = state, stop
        return True

    def _store(self, values: Floats, traces: Floats, predictions: Floats) -> None:
        self._traces.append(traces)
        values, predictions = map(self.features.scaling.comparable, (values, predictions))
        summarised = traces, traces, traces[:, :1], predictions, values - predictions
        for pyramid, rows in zip(self._pyramids.values(), summarised, strict=True):
            pyramid.append(rows)

    def complete(self) -> Self:
        while self.advance():
            pass
        return self

    def forget(self, stop: int) -> None:
        """Give up the features, states and summaries before frame `stop`. Events and traces stay."""
        self.features.values.forget(stop)
        self._snapshots.forget(stop // SNAPSHOT_FRAMES)
        for pyramid in self._pyramids.values():
            pyramid.forget()
        if self.above:
            self.above.forget(stop)

    def with_edits(self, edits: Edits) -> Self:
        """A run with other edits. It shares the past that they leave alone, and has yet to advance from there."""
        run = type(self)(self.features, self.model, edits, self.wanted_backend, self.band)
        self._hand_past(run, self.shared_frames(edits) // SNAPSHOT_FRAMES)
        return run

    def _hand_past(self, run: "Run", snapshot: int) -> None:
        run.frames = snapshot * SNAPSHOT_FRAMES
        run._state = self._snapshots.read(snapshot, snapshot + 1)
        run._detector = self._detector if self.features.layer else self._detector.first(run.frames)
        run._traces = self._traces.first(run.frames)
        run._snapshots = self._snapshots.first(snapshot + 1)
        run._pyramids = {name: pyramid.first(run.frames) for name, pyramid in self._pyramids.items()}
        if self.above and run.above:
            assert isinstance(self.above.features, Activity) and isinstance(run.above.features, Activity)
            run.above.features.take_first(self.above.features, run.frames)
            self.above._hand_past(run.above, snapshot)
            run._put_under(run.above)

    def traces(self, start: int, stop: int) -> Floats:
        """(frames, len(TRACES)), as far as they exist."""
        return self._traces.read(start, min(stop, self.frames))

    def envelope(self, start: int, stop: int, stride: int) -> tuple[Floats, Floats]:
        """The least and greatest traces of every `stride` frames, a power of two that divides `start`."""
        if stride < FACTOR:
            traces = self.traces(start, stop)
            return pooled(traces, stride, Pool.LOW), pooled(traces, stride, Pool.HIGH)
        stop = min(stop, self.frames)
        return self.summary("low", start, stop, stride), self.summary("high", start, stop, stride)

    def summary(self, name: str, start: int, stop: int, stride: int) -> Floats:
        """The peaks of "prediction" or "residual" (heard less predicted), for a `stride` from 8 up."""
        return self._pyramids[name].read(start, stop, stride)

    def mean_error(self, start: int, stop: int) -> float:
        """Over the frames that the cell heard; NaN if there are none."""
        start, stop = max(start, 0), min(stop, self.frames)
        first = min(stop, -(-start // _SUMMED) * _SUMMED)
        last = max(first, stop // _SUMMED * _SUMMED)
        parts = [self.traces(start, first), self.traces(last, stop)]
        if last > first:
            parts.append(self.summary("error", first, last, _SUMMED))
        heard = self.heard_frames(start, stop)
        return sum(float(part[:, 0].sum(dtype=np.float64)) for part in parts) / heard if heard else math.nan

    def heard_frames(self, start: int, stop: int) -> int:
        """How many of these frames are outside gaps."""
        segments = self.timeline.segments(start, max(start, stop), self.features.gaps)
        return sum(segment.stop - segment.start for segment in segments if segment.heard)

    def shared_frames(self, edits: Edits) -> int:
        """How many of the frames so far would be the same under other edits."""
        differs = first_difference(self.edits, edits)
        return self.frames if differs is None else min(self.frames, differs)

    def state_before(self, frame: int) -> Floats:
        """The flat state, (1, sizes.state), when `frame` frames had been heard."""
        if not 0 <= frame <= self.frames:
            raise IndexError(f"frame {frame} of {self.frames}")
        snapshot = frame // SNAPSHOT_FRAMES
        state = self._snapshots.read(snapshot, snapshot + 1)
        if frame % SNAPSHOT_FRAMES:
            self.replay(state, frame, Keep(snapshot * SNAPSHOT_FRAMES, predictions=False))
        return state

    def replay(self, state: Floats, stop: int, keep: Keep) -> Scanned:
        """Advance `state` from frame `keep.position` to `stop`, on the CPU."""
        return self._replaying.over(state, self.features.values.read(keep.position, stop), keep)

    def moment(self, frame: int) -> Moment:
        before = self.state_before(frame)
        after = before.copy()
        scanned = self.replay(after, frame + 1, Keep(frame))
        return Moment(
            frame,
            self.timeline.parameters_at(frame),
            CellState(before[0], self.model.sizes),
            CellState(after[0], self.model.sizes),
            self.features.values.read(frame, frame + 1)[0],
            scanned.predictions[0, 0],
            float(self.features.entropy.read(frame, frame + 1)[0, 0]),
            Trace(*scanned.traces[0, 0].tolist()),
        )
