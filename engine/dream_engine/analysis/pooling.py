"""One row for many, so that nothing brief is lost."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache

import numpy as np

from dream_engine.arrays import Floats

_HIGH, _LOW, _SUM, _EXTREME = range(4)


class Pool(IntEnum):
    HIGH, LOW, SUM = _HIGH, _LOW, _SUM
    EXTREME = _EXTREME  # the value furthest from zero, with its sign


def pooled(rows: Floats, stride: int, pool: Pool) -> Floats:
    """One row for every `stride`. The last may stand for fewer."""
    if stride == 1:
        return rows
    out = np.empty((-(-len(rows) // stride), rows.shape[1]), np.float32)
    _kernel()(np.ascontiguousarray(rows, np.float32), stride, int(pool), out)
    return out


@cache
def _kernel() -> Callable[[Floats, int, int, Floats], None]:
    from numba.types import Array, float32, int64  # late, as numba must not delay the window

    from dream_engine.kernels import loaded

    return loaded(Array(float32, 2, "C", readonly=True), int64, int64, float32[:, ::1])(_pool_rows)


def _pool_rows(rows: Floats, stride: int, pool: int, out: Floats) -> None:
    """As in numpy, NaN stays."""
    for group in range(len(out)):
        kept, first = out[group], rows[group * stride]
        for i in range(len(kept)):
            kept[i] = first[i]
        for index in range(group * stride + 1, min((group + 1) * stride, len(rows))):
            row = rows[index]
            if pool == _SUM:
                for i in range(len(kept)):
                    kept[i] += row[i]
            elif pool in (_HIGH, _LOW):
                sign = np.float32(1 if pool == _HIGH else -1)
                for i in range(len(kept)):
                    old, new = kept[i], row[i]
                    kept[i] = new if (sign * new > sign * old) | (new != new) else old
            else:
                for i in range(len(kept)):
                    old, new = kept[i], row[i]
                    further = (abs(new) > abs(old)) | ((new == -old) & (new > old))
                    kept[i] = new if further | (new != new) else old
