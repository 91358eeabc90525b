"""What is recomputed around the playhead: the cell's insides, the associative memory and BDH.

The memory and BDH only observe, and they forget geometrically. So after a jump they start a little
earlier from nothing, and reach the state that they would have had from the start of the recording.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from dream_engine.analysis.recent import Recent
from dream_engine.analysis.run import Run
from dream_engine.arrays import Floats
from dream_engine.bdh.model import Bdh, load_bdh
from dream_engine.dream.backends.scan import TRACES, Keep
from dream_engine.dream.layout import CellState
from dream_engine.memory import live
from dream_engine.memory.symbols import Doubles


class Replayed(Recent[Floats]):
    """The "prediction" for each frame, and the "hidden" state after it."""

    patience = 12  # the memory reads it too, page by page

    def enter(self, run: Run, frame: int) -> Floats:
        return run.state_before(frame)

    def compute(self, run: Run, start: int, stop: int, state: Floats) -> tuple[dict[str, Floats], Floats]:
        after = state.copy()
        scanned = run.replay(after, stop, Keep(start, hidden_every=1))
        return {"prediction": scanned.predictions[0], "hidden": scanned.hidden[0]}, after


class BandWeights(Recent[Floats]):
    """One input's row of the "fast" and "slow" weights, after each frame."""

    band = 0

    def of(self, band: int) -> "BandWeights":
        with self._lock:
            if band != self.band:
                self.band = band
                self._pages.clear()
        return self

    def enter(self, run: Run, frame: int) -> Floats:
        return run.state_before(frame)

    def compute(self, run: Run, start: int, stop: int, state: Floats) -> tuple[dict[str, Floats], Floats]:
        after = state.copy()
        states = run.replay(after, stop, Keep(start, state_every=1, predictions=False)).states[0]
        cell = CellState(states, run.model.sizes)
        return {"fast": cell.fast[:, self.band], "slow": cell.slow[:, self.band]}, after


class Remembered(Recent[Doubles]):
    """The associative memory's "recall" score for each frame. The state is its matrix."""

    _live: live.LiveMemory | None = None

    def enter(self, run: Run, frame: int) -> Doubles:
        empty = np.zeros_like(self._memory(run).memory.matrix)
        return self.compute(run, max(0, frame - live.WARM_UP), frame, empty)[1] if frame else empty

    def compute(self, run: Run, start: int, stop: int, state: Doubles) -> tuple[dict[str, Floats], Doubles]:
        memory = self._memory(run)
        memory.memory.matrix = state.copy()
        hidden = run.attached(Replayed).read(run, "hidden", max(0, start - 1), stop)[:-1]
        if not start:
            hidden = np.concatenate((CellState(run.state_before(0), run.model.sizes).hidden, hidden))
        x = run.model.scaling.encode(run.features.values.read(start, stop))
        recall = memory.hear(hidden, x, run.traces(start, stop)[:, TRACES.index("surprise")])
        return {"recall": recall.astype(np.float32)}, memory.memory.matrix

    def around(self, run: Run, frame: int) -> tuple[Doubles, Doubles, float]:
        """The matrix before and after a frame, and the frame's recall."""
        with self._lock:
            before = self.state_before(run, frame)
            fields, after = self.compute(run, frame, frame + 1, before)
            return before, after, float(fields["recall"][0])

    def _memory(self, run: Run) -> live.LiveMemory:
        self._live = self._live or live.LiveMemory.for_model(run.model)
        return self._live


class BdhActivity(Recent[Floats]):
    """BDH's "x" and "y", (layers, neurons), and the "active" share of each, (layers, 2).

    It hears the features alone, so attach it to them: edits then cost it nothing.
    """

    @cached_property
    def _bdh(self) -> Bdh:
        return load_bdh()

    def enter(self, run: Run, frame: int) -> Floats:
        bdh = self._bdh
        return bdh.run(run.features.values.read(frame - bdh.warm_up, frame), bdh.first_state())[1]

    def compute(self, run: Run, start: int, stop: int, state: Floats) -> tuple[dict[str, Floats], Floats]:
        activity, state = self._bdh.run(run.features.values.read(start, stop), state)
        counts = [(values > 0).sum(-1, np.uint16) for values in (activity.x, activity.y)]
        active = np.stack(counts, -1) / np.float32(activity.x.shape[-1])
        return {"x": activity.x, "y": activity.y, "active": active}, state


class FirstBdhLayer(BdhActivity):
    """The same for one layer, which needs none of those after it."""

    @cached_property
    def _bdh(self) -> Bdh:
        return replace(load_bdh(), layers=1)
