"""Rows times a fixed matrix, without BLAS: its rounding depends on the number of rows, and it starts threads."""

from functools import cache
from typing import Any

import numpy as np

from dream_engine.arrays import Floats
from dream_engine.dream.backends import cpu_primitives, simd
from dream_engine.dream.backends.cpu_primitives import matrix_at, project_frames
from dream_engine.dream.backends.simd import FRAMES_AT_ONCE, LANES
from dream_engine.kernels import compiled


class Dense:
    """Calling it maps (n, inputs) to (n, outputs), for a `matrix` of (outputs, inputs)."""

    def __init__(self, matrix: Floats) -> None:
        self._outputs, self._inputs = matrix.shape
        self._packed = simd.packed(matrix, FRAMES_AT_ONCE)
        self._kernel = _kernel(*matrix.shape)

    def __call__(self, rows: Floats) -> Floats:
        if rows.shape[1:] != (self._inputs,):  # the kernel checks no bounds
            raise ValueError(f"Rows of shape {rows.shape} do not have {self._inputs} inputs.")
        out = np.empty((len(rows) + FRAMES_AT_ONCE, self._outputs + -self._outputs % LANES), np.float32)
        self._kernel(self._packed, np.require(rows, np.float32, ("C", "W")), out)
        return out[: len(rows), : self._outputs]


@cache
def _kernel(outputs: int, inputs: int) -> Any:
    def multiply(packed: Floats, rows: Floats, out: Floats) -> None:
        matrix = matrix_at(packed, 0, outputs, inputs, False)
        for first in range(0, len(rows), FRAMES_AT_ONCE):
            project_frames(matrix, rows, first, len(rows) - 1, out[first], out.shape[1])

    return compiled(multiply, (cpu_primitives.__file__, simd.__file__))
