"""Resampling of a stream by soxr."""

import math

import numpy as np
import soxr

from dream_engine.arrays import Floats

_REACH = 112  # of soxr's filter to either side, in samples of the lower rate
_PAUSE_S = 0.04  # about as much as soxr holds back, and more than its reach


class Resampler:
    """The result does not depend on how the samples are cut into blocks, but comes in bursts of 30 ms."""

    def __init__(self, rate: int, wanted_rate: int) -> None:
        self._stream = soxr.ResampleStream(rate, wanted_rate, 1, dtype="float32")

    def push(self, samples: Floats, *, last: bool = False) -> Floats:
        resampled: Floats = self._stream.resample_chunk(np.ascontiguousarray(samples), last=last)
        return resampled


class PromptResampler(Resampler):
    """The same to rounding, but at most 7 ms behind, for live sound.

    It resamples the recent past afresh with each block, and keeps the part that lies out of the
    filter's reach of both ends.
    """

    def __init__(self, rate: int, wanted_rate: int) -> None:
        super().__init__(rate, wanted_rate)
        common = math.gcd(rate, wanted_rate)
        self._period, self._wanted_period = rate // common, wanted_rate // common  # where the two grids meet
        self._reach = math.ceil(_REACH * max(1, wanted_rate / rate))
        self._recent = np.empty(0, np.float32)
        self._given = 0  # of the samples that `_recent` resamples to
        self._owed = 0  # samples of the last pause that are still inside soxr
        self._pause = round(_PAUSE_S * rate)

    def push(self, samples: Floats, *, last: bool = False) -> Floats:
        self._recent = np.concatenate((self._recent, samples))
        resampled = self._alone(self._recent)
        fresh = resampled[self._given : max(0, len(resampled) - (0 if last else self._reach))]
        self._given += len(fresh)
        periods = max(0, self._given - self._reach) // self._wanted_period
        self._recent = self._recent[periods * self._period :]
        self._given -= periods * self._wanted_period
        return fresh

    def _alone(self, samples: Floats) -> Floats:
        """Resampled between pauses, which push it through. Clearing the stream would design the filter again."""
        start, parts = self._owed, [np.empty(0, np.float32)]
        stop = start + round(len(samples) * self._wanted_period / self._period)
        while sum(map(len, parts)) < stop:
            periods = -(-(len(samples) + self._pause) // self._period)
            padded = np.zeros(periods * self._period, np.float32)
            padded[: len(samples)], samples = samples, samples[:0]
            parts.append(super().push(padded))
            self._owed += periods * self._wanted_period - len(parts[-1])
        return np.concatenate(parts)[start:stop]
