"""The grid on which changes are looked for, and what the kernels of this package share."""

from collections.abc import Callable
from pathlib import Path

import numba
import numpy as np

from dream_engine.arrays import Floats
from dream_engine.kernels import F, compiled

STEP = 16  # frames
MARGIN = 4  # frames on either side of digital silence whose windows may straddle its edge
SOUND, SILENCE, GAP = range(3)  # what a frame holds

SOURCES = sorted(Path(__file__).parent.glob("*.py"))  # kernels take parts and constants from one another
_OPTIONS = {"fastmath": {"reassoc", "nsz", "nnan", "ninf"}, "no_cfunc_wrapper": True}
# A call left in a kernel binds to other code when freshly compiled than when cached, and so rounds differently.
_OPTIONS["forceinline"] = True


def kernel(function: F) -> F:
    """Compile a function. Its sums may be reordered, so none may run over a length that depends on the block."""
    return compiled(function, SOURCES, **_OPTIONS)


def part(function: F) -> F:
    """Like `kernel`, for a function that only kernels call. It compiles sooner without a way in from Python."""
    inlined: F = numba.njit(no_cpython_wrapper=True, error_model="numpy", **_OPTIONS)(function)
    return inlined


def mirrored(read: Callable[[int, int], Floats], start: int, stop: int, count: int) -> Floats:
    """Rows `start` to `stop` of a table of `count` rows, reflected at both its ends."""
    if start >= 0 and stop <= count:
        return read(start, stop)
    places = np.arange(start, stop) % (2 * count)
    places = np.minimum(places, 2 * count - 1 - places)
    rows: Floats = read(int(places.min()), int(places.max()) + 1).take(places - places.min(), 0)
    return rows
