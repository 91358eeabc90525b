"""The analysis of a cell of the user's own: what its step function reported, with nothing to replay."""

from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from dream_engine.analysis.analysis import Analysis
from dream_engine.analysis.features import Features
from dream_engine.analysis.frames import Frames
from dream_engine.analysis.rows import Rows
from dream_engine.arrays import Floats
from dream_engine.audio.frontend import FrontEnd
from dream_engine.dream.backends.choice import Choice
from dream_engine.dream.backends.scan import TRACES, Backend
from dream_engine.dream.inputs import Scaling
from dream_engine.dream.layout import Sizes
from dream_engine.dream.model import Model
from dream_engine.errors import ModelError, StorageError


def _cannot_replay(*_: object, **__: object) -> NoReturn:
    raise ModelError("A traced cell cannot be replayed, forked or swept. Change it and call trace again.")


@dataclass(frozen=True, eq=False)
class OwnCell(Model):
    """Says what a user's cell hears and is called. Its weights are the user's, so those here are blank."""

    replayable = False

    @classmethod
    def hearing(cls, scaling: Scaling, front_end: FrontEnd | None, frame_rate: float, name: str) -> "OwnCell":
        sizes = Sizes(len(scaling.centre), 1, 1)
        blank = {key: np.zeros(shape, np.float32) for key, shape in sizes.shapes.items()}
        return cls(sizes, blank, scaling, front_end, name=name, signal_rate=frame_rate)

    @property
    def digest(self) -> str:
        return ""

    def to_bytes(self) -> bytes:
        raise StorageError(
            f"A trace of {self.name} cannot be saved: a file holds no code to run again. Export its numbers."
        )


class _StepFunction(Backend):
    name = "your step function"
    _scan = _cannot_replay


@dataclass(frozen=True)
class Reported:
    """The state as the step function gave it."""

    _hidden: Floats | None
    _fast: Floats | None
    fast_frame: int  # after which `fast` was read: long traces keep only every few frames'

    @property
    def hidden(self) -> Floats:
        return _given("hidden") if self._hidden is None else self._hidden

    @property
    def fast(self) -> Floats:
        return _given("fast") if self._fast is None else self._fast


def _given(name: str) -> NoReturn:
    raise ModelError(f"The step function reported no {name}. Add {name!r} to what it returns.")


class Traced(Analysis):
    """`dreamviz.trace` returns one. Traces that are not among `readings` are NaN."""

    fork = sweep = with_edits = state_before = _cannot_replay

    def __init__(self, features: Features, model: OwnCell, units: dict[str, str]) -> None:
        super().__init__(features, model)
        self.readings: frozenset[str] = frozenset()
        self.fast_shape, self.fast_every = (0, 0), 1
        self.largest: dict[str, float] = {}  # the greatest magnitude of "hidden" and "fast"
        self._units = units
        self._tables: dict[str, Rows] = {}

    def _choose(self, backend: str) -> Choice:
        return Choice(_StepFunction(self.model))

    def advance(self, until: int = 0) -> bool:
        return False

    def record(self, values: Floats, readings: dict[str, Floats]) -> None:
        """The next frames, and the readings with a row for each of them. Those of "fast" come by `keep`."""
        traces = np.full((len(values), len(TRACES)), np.nan, np.float32)
        for name, rows in readings.items():
            if name in TRACES:
                traces[:, TRACES.index(name)] = rows
            else:
                self.keep(name, rows)
        self._store(values, traces, readings.get("prediction", values))
        self._detector.hear(values[:0], self.frames + len(values))
        self.readings |= set(readings)
        self.frames += len(values)

    def keep(self, name: str, rows: Floats) -> None:
        if name not in self._tables:
            self._tables[name] = Rows(rows.shape[1], self.features.scratch)
        self._tables[name].append(rows)
        self.largest[name] = max(self.largest.get(name, 0.0), float(np.abs(rows).max()))
        self.readings |= {name}

    @property
    def units(self) -> dict[str, str]:
        return self._units

    @property
    def prediction(self) -> Frames:
        return self._frames("prediction")

    @property
    def hidden(self) -> Frames:
        return self._frames("hidden")

    def _frames(self, name: str) -> Frames:
        table = self._tables.get(name) or _given(name)
        return Frames(table.read, self.frames, table.width)

    def state_at(self, seconds: float) -> Reported:  # type: ignore[override]
        """`.hidden` and `.fast` as they were reported for the frame nearest `seconds`."""
        frame = self.frame_at(seconds)
        kept, fast = frame // self.fast_every, self._tables.get("fast")
        return Reported(
            self.hidden[frame] if "hidden" in self.readings else None,
            fast.read(kept, kept + 1).reshape(self.fast_shape) if fast else None,
            kept * self.fast_every,
        )
