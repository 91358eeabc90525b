"""How the features before a moment differ from those after it, by statistics that need no training."""

import functools
import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from dream_engine.arrays import Floats
from dream_engine.events.dense import Dense
from dream_engine.events.steps import SOURCES, STEP, kernel
from dream_engine.kernels import compiled

SIDE = 12  # steps compared on either side
CONTRASTS = 5
_COEFFICIENTS = 14
_LEAST_VARIANCE = 0.06  # of a coefficient, in the features' unit squared
_LEAST_STEP_VARIANCE = 0.5  # of one input's means over steps


class Contrast:
    """Takes steps, and gives the logarithms of CONTRASTS statistics for each boundary between two.

    They are the Gaussian likelihood ratio of the cepstra; the mean and the greatest of the inputs' squared
    t statistics; the difference in level; and the difference in shape.
    """

    def __init__(self, inputs: int) -> None:
        self._cepstra = _cosines(inputs)
        self._size = min(inputs, _COEFFICIENTS)
        self._rows = np.empty((0, STEP * self._size + inputs), np.float32)  # the latest steps
        self.steps = 0

    def add(self, frames: Floats, means: Floats, heard: NDArray[np.bool_]) -> None:
        """`frames` is (steps * STEP, inputs) and `means` (steps, inputs). Only the `heard` steps count."""
        rows = np.concatenate((self._cepstra(frames).reshape(len(means), -1), means), 1)[heard]
        self._rows = np.concatenate((self._rows[-2 * SIDE :], rows))
        self.steps += len(rows)

    def read(self, start: int, stop: int) -> Floats:
        first = self.steps - len(self._rows)
        return self._rows[start - first : stop - first]

    def between(self, rows: Floats) -> Floats:
        """For the boundaries among `rows`, from `read`, that have SIDE steps on either side."""
        out = np.empty((len(rows) - 2 * SIDE + 1, CONTRASTS), np.float32)
        cut = STEP * self._size
        cepstra = np.ascontiguousarray(rows[:, :cut].T).reshape(STEP, self._size, -1)
        out[:, 0] = _likelihood_ratios(cepstra)
        _compare_means(np.ascontiguousarray(rows[:, cut:]), out)
        logarithms: Floats = np.log(out + np.float32(0.05))
        return logarithms


def broad_logits(contrasts: Floats, *, decibels: bool) -> Floats:
    """Log odds of a change, for want of a readout."""
    ratio, greatest = contrasts[:, 0], contrasts[:, 2]
    logits: Floats = 6 * (ratio - math.log(0.34))
    if decibels:
        # A passing sound widens one side's Gaussian, but hardly moves its mean. Other signals, such as
        # vibration, can change for good with no move in their mean.
        logits = np.minimum(logits + greatest, 8 * (greatest - math.log(0.7)))
    return logits


def steady_logits(contrasts: Floats) -> Floats:
    """Log odds that an input has stepped from one steady level to another. A ramp or a slow beat stays below 9."""
    logits: Floats = 4 * (contrasts[:, 2] - math.log(14))
    return logits


@cache
def _cosines(inputs: int) -> Dense:
    """A cosine transform, scaled so that each coefficient is a root mean square over the inputs."""
    orders = np.arange(min(inputs, _COEFFICIENTS))[:, None]
    waves = np.cos(orders * np.pi * (np.arange(inputs) + 0.5) / inputs) * np.where(orders, 2**0.5, 1)
    return Dense((waves / inputs).astype(np.float32))


# Time is the innermost axis, so that one vector instruction serves many boundaries. No sum is reordered.
@functools.partial(compiled, sources=SOURCES)
def _likelihood_ratios(cepstra: Floats) -> Floats:
    """Of a Gaussian for each side against one for both, per frame and coefficient."""
    _, size, steps = cepstra.shape
    sides, boundaries = steps - SIDE + 1, steps - 2 * SIDE + 1
    means = np.zeros((size, sides), np.float32)
    covariances = np.empty((size, size, sides + boundaries), np.float32)  # of each side, then of each pair
    sums = np.empty(steps, np.float32)
    for i in range(size):
        for j in range(-1, i + 1):  # -1 stands for a coefficient of constant 1, which gives the mean
            sums.fill(0)
            for frame in range(STEP):
                first, second = cepstra[frame, i], cepstra[frame, j]
                for t in range(steps):
                    sums[t] += first[t] * (second[t] if j >= 0 else np.float32(1))
            out = covariances[i, j] if j >= 0 else means[i]
            out.fill(0)
            for offset in range(SIDE):
                part = sums[offset:]
                for t in range(sides):
                    out[t] += part[t] * np.float32(1 / (SIDE * STEP))
            if j >= 0:
                first, second = means[i], means[j]
                for t in range(sides):
                    out[t] += np.float32(_LEAST_VARIANCE * (i == j)) - first[t] * second[t]
                both, later, first_later, second_later = out[sides:], out[SIDE:], first[SIDE:], second[SIDE:]
                for t in range(boundaries):
                    apart = (first[t] - first_later[t]) * (second[t] - second_later[t])
                    both[t] = np.float32(0.5) * (out[t] + later[t]) + np.float32(0.25) * apart
    determinants = np.ones(sides + boundaries)
    shares = np.empty(sides + boundaries, np.float32)
    for k in range(size):  # Gaussian elimination
        pivots = covariances[k, k]
        for t in range(len(pivots)):
            pivots[t] = max(pivots[t], np.float32(_LEAST_VARIANCE))
            determinants[t] *= pivots[t]
        for i in range(k + 1, size):
            first = covariances[i, k]
            for t in range(len(pivots)):
                shares[t] = first[t] / pivots[t]
            for j in range(k + 1, i + 1):
                out, second = covariances[i, j], covariances[j, k]
                for t in range(len(pivots)):
                    out[t] -= shares[t] * second[t]
    ratios = np.empty(boundaries, np.float32)
    for t in range(boundaries):
        apart = np.sqrt(determinants[t] * determinants[t + SIDE])
        ratios[t] = max(0.0, np.log(determinants[sides + t] / apart)) / size
    return ratios


@kernel
def _compare_means(means: Floats, out: Floats) -> None:
    inputs = means.shape[1]
    centres = np.zeros((len(means) - SIDE + 1, inputs), np.float32)
    variances = np.zeros((len(means) - SIDE + 1, inputs), np.float32)
    for t in range(len(centres)):
        centre, variance = centres[t], variances[t]
        for i in range(inputs):
            total = squares = np.float32(0)
            for offset in range(SIDE):
                value = means[t + offset, i]
                total += value
                squares += value * value
            centre[i] = total * np.float32(1 / SIDE)
            variance[i] = squares * np.float32(1 / SIDE) - centre[i] * centre[i]
    for t in range(len(out)):
        total = most = level = squares = np.float32(0)
        for i in range(inputs):
            apart = centres[t + SIDE, i] - centres[t, i]
            spread = max(variances[t, i] + variances[t + SIDE, i], np.float32(0))
            statistic = apart * apart / (spread + np.float32(_LEAST_STEP_VARIANCE))
            total += statistic
            most = max(most, statistic)
            level += apart
            squares += apart * apart
        level /= np.float32(inputs)
        out[t, 1], out[t, 2], out[t, 3] = total / inputs, most, abs(level)
        out[t, 4] = np.sqrt(max(squares / inputs - level * level, 0.0))
