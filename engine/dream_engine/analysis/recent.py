"""Per-frame values that are computed only around the playhead, and kept for a while."""

import threading
from abc import ABC, abstractmethod
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np

from dream_engine.analysis.run import SNAPSHOT_FRAMES, Run
from dream_engine.arrays import Floats

PAGE = SNAPSHOT_FRAMES
S = TypeVar("S")


@dataclass
class _Page(Generic[S]):
    first: S  # the state before its first frame
    last: S  # and after the last one computed
    filled: int = 0
    used: int = 0  # by which read
    fields: dict[str, Floats] = field(default_factory=dict)


class Recent(ABC, Generic[S]):
    """Pages of a recurrence with state S. Each page carries on from the one before, if that is at hand."""

    patience = 4  # more reads than one picture makes

    def __init__(self) -> None:
        self._reads = 0
        self._latest: tuple[int, S] | None = None  # the next picture wants the state a few frames on
        self._pages: OrderedDict[int, _Page[S]] = OrderedDict()
        self._lock = threading.RLock()

    @abstractmethod
    def enter(self, run: Run, frame: int) -> S:
        """The state before `frame`, with nothing to carry on from."""

    @abstractmethod
    def compute(self, run: Run, start: int, stop: int, state: S) -> tuple[dict[str, Floats], S]:
        """Named arrays with a row for each frame, and the state after them. `state` must stay as it is."""

    def read(self, run: Run, name: str, start: int, stop: int, *index: int | slice) -> Floats:
        """Rows of one array, for at least one frame. `index` picks within each row."""
        parts = []
        with self._lock:
            self._reads += 1
            for number in range(start // PAGE, (stop - 1) // PAGE + 1):
                rows = slice(max(0, start - number * PAGE), min(PAGE, stop - number * PAGE))
                parts.append(self._page(run, number, rows.stop).fields[name][rows, *index])
            return np.concatenate(parts)

    def state_before(self, run: Run, frame: int) -> S:
        number, row = divmod(frame, PAGE)
        with self._lock:
            self._reads += 1
            start, state = self._latest or (-1, None)
            if state is None or not frame - row < start <= frame:
                start, state = frame - row, self._page(run, number, 0).first
            self._latest = frame, self.compute(run, start, frame, state)[1] if start < frame else state
            return self._latest[1]

    def _forget(self) -> None:
        """Drop the pages that the last few reads had no use for."""
        while self._pages and next(iter(self._pages.values())).used < self._reads - self.patience:
            self._pages.popitem(last=False)

    def _page(self, run: Run, number: int, rows: int) -> _Page[S]:
        if number not in self._pages:
            carries_on = number - 1 in self._pages
            state = self._page(run, number - 1, PAGE).last if carries_on else self.enter(run, number * PAGE)
            self._forget()
            self._pages[number] = _Page(state, state)
        self._pages.move_to_end(number)
        page = self._pages[number]
        page.used = self._reads
        if page.filled < rows:
            stop = min(PAGE, run.frames - number * PAGE)
            if stop < rows:
                raise IndexError(f"frame {number * PAGE + rows} of {run.frames}")
            fields, page.last = self.compute(
                run, number * PAGE + page.filled, number * PAGE + stop, page.last
            )
            for name, values in fields.items():
                if name not in page.fields:
                    page.fields[name] = np.empty((PAGE, *values.shape[1:]), np.float32)
                page.fields[name][page.filled : stop] = values
            page.filled = stop
        return page
