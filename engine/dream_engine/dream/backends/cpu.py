"""The `cpu` back end: the equations compiled by numba for one size of cell, with the GIL released.

A result does not depend, to the last bit, on how the frames are cut into blocks.
"""

import inspect
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from dream_engine.arrays import Floats
from dream_engine.dream import equations, parameters
from dream_engine.dream.backends import cpu_primitives, simd
from dream_engine.dream.backends.binding import bind
from dream_engine.dream.backends.cpu_primitives import (
    flush_denormals,
    matrix_at,
    project_frames,
    put,
    restore_float_mode,
    vector_at,
)
from dream_engine.dream.backends.scan import Backend, Block, Keep, Scanned
from dream_engine.dream.backends.simd import FRAMES_AT_ONCE
from dream_engine.dream.equations import State, Weights
from dream_engine.dream.layout import Sizes
from dream_engine.dream.model import Model
from dream_engine.dream.parameters import Parameters
from dream_engine.kernels import compiled

_step = bind(cpu_primitives.PRIMITIVES, cpu_primitives.jitted)["step"]
_PARAMETERS = len(Parameters._fields)
_LARGE = ("decoder", "feedback")  # read whole for every frame
_WORTH_A_THREAD = 2000  # frames


class CpuBackend(Backend):
    name = "cpu"

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        weights = model.tensors
        self._encoder = simd.packed(weights["encoder"], FRAMES_AT_ONCE)
        half = all(simd.fits_halves(weights[name]) for name in _LARGE)
        self._weights = tuple(
            simd.packed(weights[name], half=half and name in _LARGE)
            if weights[name].ndim == 2
            else simd.aligned(weights[name])
            for name in Weights._fields
        )
        self._kernel = _kernel(model.sizes, half)

    def _scan(self, state: Floats, block: Block, keep: Keep) -> Scanned:
        streams, frames = len(state), block.x.shape[1]
        out = Scanned(*(np.empty(shape, np.float32) for shape in keep.shapes(self.sizes, streams, frames)))

        workers = min(streams, os.cpu_count() or 1) if streams * frames > _WORTH_A_THREAD else 1

        def run(first: int) -> None:
            for stream in range(first, streams, workers):
                inputs = (values[stream % len(values)] for values in block)
                outputs = (values[stream] for values in out)
                self._kernel(self._encoder, self._weights, state[stream], *inputs, *keep[:3], *outputs)

        if workers == 1:
            run(0)
        else:
            with ThreadPoolExecutor(workers) as pool:
                list(pool.map(run, range(workers)))
        return out


@cache
def _kernel(sizes: Sizes, half: bool) -> Any:
    inputs, hidden, rank = sizes
    state_size, slow_at, scalars_at = sizes.state, hidden + inputs * rank, hidden + 2 * inputs * rank
    drives_at, drive_stride = -(-state_size // 16) * 16, -(-hidden // 16) * 16

    def scan(
        encoder: Floats, arrays: tuple[Floats, ...], state: Floats,
        x: Floats, entropy: Floats, writable: Floats, settings: Floats,
        position: int, state_every: int, hidden_every: int,
        traces: Floats, predictions: Floats, hiddens: Floats, states: Floats,
    ) -> None:  # fmt: skip
        w = Weights(
            matrix_at(arrays[0], 0, inputs, hidden, half),
            vector_at(arrays[1], 0, inputs),
            matrix_at(arrays[2], 0, rank, hidden, False),
            vector_at(arrays[3], 0, rank),
            vector_at(arrays[4], 0, rank),
            vector_at(arrays[5], 0, inputs),
            matrix_at(arrays[6], 0, hidden, inputs, half),
            vector_at(arrays[7], 0, hidden),
            vector_at(arrays[8], 0, hidden),
            vector_at(arrays[9], 0, hidden),
            arrays[10][0],
        )
        p = Parameters(*to_fixed_tuple(settings, _PARAMETERS))
        # The working state, then the drives of the frames ahead, from the start of a cache line.
        room = np.empty(drives_at + FRAMES_AT_ONCE * drive_stride + 16, np.float32)
        work = room[-np.int64(room.ctypes.data) % 64 // 4 :]
        drives = work[drives_at:]
        for i in range(state_size):
            work[i] = state[i]
        mode = flush_denormals()
        for t in range(len(x)):
            ahead = t % FRAMES_AT_ONCE
            if ahead == 0:
                project_frames(
                    matrix_at(encoder, 0, hidden, inputs, False), x, t, len(x) - 1, drives, drive_stride
                )
            before = State(
                vector_at(work, 0, hidden),
                matrix_at(work, hidden, inputs, rank, False),
                matrix_at(work, slow_at, inputs, rank, False),
                work[scalars_at],
                work[scalars_at + 1],
                work[scalars_at + 2],
                work[scalars_at + 3],
            )
            frame, drive = vector_at(x, t * inputs, inputs), vector_at(drives, ahead * drive_stride, hidden)
            after, prediction, trace = _step(w, p, before, frame, drive, entropy[t], writable[t])
            put(work, 0, after.hidden)
            work[scalars_at], work[scalars_at + 1] = after.mean, after.variance
            work[scalars_at + 2], work[scalars_at + 3] = after.surprise_sum, after.awake
            (
                traces[t, 0],
                traces[t, 1],
                traces[t, 2],
                traces[t, 3],
                traces[t, 4],
                traces[t, 5],
                traces[t, 6],
            ) = trace
            if len(predictions):
                put(predictions, t * inputs, prediction)
            done = position + t + 1
            if hidden_every and done % hidden_every == 0:
                put(hiddens, t // hidden_every * hidden, after.hidden)
            if state_every and done % state_every == 0:
                for i in range(state_size):
                    states[t // state_every, i] = work[i]
        restore_float_mode(mode)
        for i in range(state_size):
            state[i] = work[i]

    return compiled(scan, map(inspect.getfile, (equations, parameters, cpu_primitives, simd)))
