"""Detection as a run advances: the same code for a file and a microphone, whatever the size of the blocks."""

import bisect
import copy
import threading
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from dream_engine.analysis.features import Features
from dream_engine.arrays import Floats
from dream_engine.dream.model import Model
from dream_engine.events.band import Band, inputs_within
from dream_engine.events.changes import Changes
from dream_engine.events.detection import CHANGE, NOTHING, ONSET, Findings, least_score
from dream_engine.events.drift import Drift, spread
from dream_engine.events.rarity import Rarity
from dream_engine.events.readout import HIDDEN_EVERY, means_from, readout_of
from dream_engine.events.steps import STEP
from dream_engine.events.survey import Survey

_STATE_STEPS = 2  # of an onset, over which the cell's state is read
_PATIENCE_S = 0.005
_BATCH = 4000  # frames
_SETTLED = 64  # frames after its start at which an onset is ranked


class _Surveys:
    """Those of one table of features, for as long as a run uses them."""

    def __init__(self) -> None:
        self.lock = threading.Lock()  # held for a millisecond at a time
        self.by_inputs: WeakValueDictionary[tuple[int, int], Survey] = WeakValueDictionary()


class Detector:
    """One thread calls `hear`; any may read meanwhile."""

    def __init__(self, features: Features, model: Model, band: Band) -> None:
        self._features = features
        inputs = inputs_within(band, model.front_end, model.sizes.inputs)
        self._edges = model.front_end.edges[inputs.start : inputs.stop + 2] if model.front_end else None
        if band and self._edges is not None:
            self._edges = self._edges.clip(*band)
        # The cell hears every band, so its state cannot say what happens in some of them.
        self._readout = readout_of(model) if inputs == slice(0, model.sizes.inputs) else None
        self.hidden_every = HIDDEN_EVERY if self._readout else 0
        surveys = features.attached(_Surveys)
        self._lock, key = surveys.lock, (inputs.start, inputs.stop)
        with self._lock:
            survey = surveys.by_inputs.get(key) or Survey(
                features.values, model.scaling, inputs, features.scratch
            )
            self._survey = surveys.by_inputs[key] = survey
        self._changes = Changes(survey, self._readout, features.scratch)
        self._rarity = Rarity()
        self._frames, self._steps, self._finished = 0, 0, False
        self._hidden: list[Floats] = []  # since the last whole step
        self._found: tuple[object, Findings] = None, NOTHING

    def hear(self, hidden: Floats, stop: int) -> None:
        """Go on to frame `stop`, given the hidden state of every `hidden_every` frames on the way."""
        with self._lock:
            self._hidden.append(hidden)
            # With more frames waiting, larger batches cost less, and give the same results.
            waits = stop < self._features.frames and stop - self._steps * STEP < _BATCH
            if stop // STEP > self._steps and not waits:
                self._advance(stop, final=False)
            self._frames = stop
            self._finish()

    @property
    def _at_end(self) -> bool:
        return self._features.finished and self._frames == self._features.frames

    def _catch_up(self) -> None:
        """Take a batch that is not full, as when a run has been stopped part of the way."""
        if self._frames // STEP > self._steps:
            self._advance(self._frames, final=False)

    def _finish(self) -> None:
        """The last seconds can be judged once it is known that nothing follows, which may be after the last block."""
        if not self._finished and self._at_end:
            self._advance(self._frames, final=True)
            self._finished = True

    def _advance(self, stop: int, *, final: bool) -> None:
        survey, steps = self._survey, stop // STEP
        survey.advance(stop, self._features.gaps, final=final)
        positions = survey.positions.read(self._steps, steps + 1)[:, 0]
        if self._readout and steps > self._steps:
            hidden = np.concatenate(self._hidden) if self._hidden[1:] else self._hidden[0]
            whole = (steps - self._steps) * (STEP // HIDDEN_EVERY)
            self._changes.units.append(self._readout.units(hidden[:whole])[positions[1:] > positions[:-1]])
            self._hidden = [hidden[whole:]] if whole < len(hidden) else []
        elif not self._readout:
            self._hidden = []
        self._steps = steps
        self._changes.advance(int(positions[-1]), final=final)
        bursts = survey.bursts.rows[len(self._rarity) : None if final else self._settled(steps)]
        if len(bursts):
            self._rarity.add(bursts, self._states(bursts["start"]))

    def _settled(self, steps: int) -> int:
        """How many bursts began long enough before the end of these steps."""
        return bisect.bisect_right(self._survey.bursts.rows["start"], steps * STEP - _SETTLED)

    def _states(self, starts: NDArray[np.int32]) -> Floats | None:
        """What the cell's state was like as these onsets sounded."""
        units = self._changes.units
        if not self._readout:
            return None
        steps = np.minimum((starts + STEP // 2) // STEP, self._steps)
        first = int(steps.min())
        positions = self._survey.positions.read(first, int(steps.max()) + _STATE_STEPS + 1)[:, 0].astype(int)
        begins = positions[steps - first]
        ends = positions[np.minimum(steps + _STATE_STEPS, self._steps) - first]
        rows = units.read(int(positions[0]), int(ends.max()))
        # Onsets beside a silence get no rows, and are like one another in that.
        begins = np.where(ends - begins == _STATE_STEPS, begins - positions[0], len(rows))
        return self._readout.embed(means_from(rows, begins, _STATE_STEPS))

    def first(self, frames: int) -> "Detector":
        """The detector as it was after `frames` frames, a multiple of STEP."""
        with self._lock:
            if frames > self._steps * STEP:
                self._catch_up()
            fork = copy.copy(self)
            fork._frames, fork._steps, fork._finished = frames, frames // STEP, False
            fork._changes = self._changes.first(self._survey.position(fork._steps))
            fork._rarity = self._rarity.first(min(len(self._rarity), self._settled(fork._steps)))
            fork._hidden, fork._found = [], (None, NOTHING)
        return fork

    def findings(self) -> Findings:
        # The very first block holds the lock while kernels compile, and a window must not wait for that.
        if not self._lock.acquire(timeout=-1 if self._at_end else _PATIENCE_S):
            return self._found[1]
        try:
            self._catch_up()
            self._finish()
            bursts, changes = self._survey.bursts.rows[: len(self._rarity)], self._changes.found.rows
            news = len(bursts), len(changes), bursts[-1:].tobytes()
            if news != self._found[0]:
                self._found = news, self._gathered(bursts, changes)
            return self._found[1]
        finally:
            self._lock.release()

    def _gathered(self, bursts: NDArray[Any], changes: NDArray[Any]) -> Findings:
        scores = np.concatenate((self._rarity.scores(bursts["strength"]), changes["score"]))
        starts = np.concatenate((bursts["start"], changes["frame"]))
        kept = np.flatnonzero(scores >= least_score(1))
        kept = kept[starts[kept].argsort(kind="stable")]

        def column(of_bursts: NDArray[Any], of_changes: Any) -> NDArray[Any]:
            of_changes = np.broadcast_to(of_changes, (len(changes), *of_bursts.shape[1:]))
            return np.concatenate((of_bursts, of_changes)).take(kept, 0)

        # Features that are not sound have no frequencies, so `low` and `high` number the inputs.
        edges, above = self._edges, 2
        if edges is None:
            edges, above = np.arange(self._survey.means.width, dtype=np.float32), 0
        rate = self._features.frame_rate
        return Findings(
            starts[kept] / rate,
            column(bursts["end"], changes["frame"]) / rate,
            np.where(kept < len(bursts), ONSET, CHANGE).astype(np.uint8),
            scores[kept],
            column(edges[bursts["low"]], edges[0]),
            column(edges[bursts["high"] + above], edges[-1]),
            column(bursts["signature"], changes["signature"]),
        )

    def change(self, start: int, stop: int, stride: int = 1) -> Floats:
        """The greatest score of every `stride` frames; 0 where it is not known yet."""
        if self._at_end and not self._finished:
            with self._lock:
                self._finish()
        start, stop = start + STEP // 2, stop + STEP // 2  # a step's score is that of its start
        scores = np.zeros(max(0, -(-stop // STEP) - start // STEP), np.float32)
        known = self._changes.trace.read(start // STEP, -(-stop // STEP))[:, 0]
        scores[: len(known)] = known
        return spread(scores, STEP, start, stop, stride)

    def drift(self, start: int, stop: int) -> Drift:
        return Drift(self._survey.means, start, stop, self._features.frame_rate)
