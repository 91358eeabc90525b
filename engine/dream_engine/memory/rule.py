"""The write rule, stated once. Any leading axes are separate memories."""

import numpy as np

from dream_engine.memory.fading import fading
from dream_engine.memory.symbols import Doubles

CHUNK = 64  # the shares of a chunk cost its length squared


def written(
    matrix: Doubles | None, keys: Doubles, values: Doubles, retention: float, strength: float
) -> Doubles:
    """M = retention M + strength v k', for each row of `keys` and `values` in turn. None is an empty M."""
    if matrix is None:
        matrix = np.zeros((*values.shape[:-2], values.shape[-1], keys.shape[-1]))
    for start in range(0, keys.shape[-2], CHUNK):
        k, v = keys[..., start : start + CHUNK, :], values[..., start : start + CHUNK, :]
        shares = fading(k.shape[-2], retention, strength, "float64")
        matrix = matrix * shares.whole + (v * shares.remaining).mT @ k
    return matrix


def corrections(
    keys: Doubles, values: Doubles, weights: Doubles, retention: float, strength: float
) -> Doubles:
    """What the delta rule writes into an empty memory in place of each value: weight (v - retention M k).

    Each read M k is a sum over the corrections before it, so those of a chunk solve a triangular system.
    """
    errors, matrix = values.copy(), None
    for start in range(0, len(weights), CHUNK):
        chunk = slice(start, start + CHUNK)
        k, error, weight = keys[..., chunk, :], errors[..., chunk, :], weights[chunk, None]
        shares = fading(len(weight), retention, strength, "float64")
        if matrix is not None:
            error -= retention * shares.carried * (k @ matrix.mT)
        system = np.eye(len(weight)) + retention * weight * shares.within * (k @ k.mT)
        error[...] = np.linalg.solve(system, weight * error)
        if chunk.stop < len(weights):
            matrix = written(matrix, k, error, retention, strength)
    return errors
