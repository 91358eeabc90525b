"""Summaries that keep peaks, so that a picture of hours costs as little as one of seconds."""

import threading

import numpy as np

from dream_engine.analysis.pooling import Pool, pooled
from dream_engine.analysis.rows import Rows, Scratch
from dream_engine.arrays import Floats

FACTOR = 8
_LEVELS = 5


class Pyramid:
    """Rows pooled 8 to 1, 64 to 1, and so on. The rows themselves are not kept."""

    def __init__(self, width: int, pool: Pool, scratch: Scratch) -> None:
        self.pool = pool
        self._scratch = scratch
        self._levels = [Rows(width, scratch) for _ in range(_LEVELS)]
        self._pending = np.empty((0, width), np.float32)
        self._lock = threading.Lock()

    def append(self, rows: Floats) -> None:
        with self._lock:
            if len(self._pending):
                rows = np.concatenate((self._pending, rows))
            whole = len(rows) - len(rows) % FACTOR
            rows, self._pending = rows[:whole], rows[whole:].copy()
            for level, above in zip(self._levels, [*self._levels[1:], None], strict=True):
                if not len(rows):
                    break
                level.append(pooled(rows, FACTOR, self.pool))
                if above is not None:
                    rows = level.read(len(above) * FACTOR, len(level) - len(level) % FACTOR)

    def read(self, start: int, stop: int, stride: int) -> Floats:
        """A row for every `stride` frames, a power of two from 8 up, of which `start` is a multiple."""
        level = min(_LEVELS, (stride.bit_length() - 1) // 3) - 1
        each = FACTOR ** (level + 1)
        with self._lock:
            rows = self._with_rest(level, start // each, -(-stop // each))
        return pooled(rows, stride // each, self.pool)

    def _with_rest(self, level: int, start: int, stop: int) -> Floats:
        """Rows of a level, and after its last whole row, one for the frames that follow."""
        if level < 0:
            return self._pending
        rows, count = self._levels[level].read(start, stop), len(self._levels[level])
        if not start <= count < stop:
            return rows
        rest = self._with_rest(level - 1, count * FACTOR, (count + 1) * FACTOR)
        return np.concatenate((rows, pooled(rest, FACTOR, self.pool)))

    def forget(self) -> None:
        """Give up all that `append` does not need."""
        for level in self._levels:
            level.forget(len(level) - FACTOR)

    def first(self, count: int) -> "Pyramid":
        """The pyramid of the first `count` rows, a multiple of 8."""
        copy = Pyramid(self._pending.shape[1], self.pool, self._scratch)
        copy._levels = [rows.first(count // FACTOR**depth) for depth, rows in enumerate(self._levels, 1)]
        return copy
