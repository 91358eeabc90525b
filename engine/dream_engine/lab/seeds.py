"""Runs an experiment on many seeds at once."""

from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

import numpy as np

from dream_engine.analysis.ahead import ahead
from dream_engine.lab.setup import require
from dream_engine.memory.symbols import Doubles

SEEDS = 200
_MOST_SEEDS = 100_000
_BATCH_NUMBERS = 60_000  # a batch stays in the processor's cache, and can be abandoned within milliseconds

Progress = Callable[[float], None]  # is told the share done, and may raise to stop the work


def unwatched(share: float) -> None:
    """The progress of a run that nobody follows."""


class Band(NamedTuple):
    """The mean over seeds, and the range that holds the middle 80% of them."""

    mean: Doubles
    low: Doubles
    high: Doubles

    @classmethod
    def of(cls, samples: Doubles) -> "Band":
        return cls(samples.mean(0), *np.quantile(samples, (0.1, 0.9), axis=0))


def over_seeds(
    measure: Callable[[Doubles], Doubles], shape: tuple[int, int], first: int, seeds: int, progress: Progress
) -> Doubles:
    """What `measure` makes of normal draws, (batch, *shape), stacked to (seeds, ...).

    Each seed draws all its vectors from one generator. A named symbol's vector has the same distribution,
    but takes a generator of its own, which is too slow here.
    """
    require("seeds", seeds, 1, _MOST_SEEDS)
    batch, parts = max(1, _BATCH_NUMBERS // max(1, shape[0] * shape[1])), []

    def drawn(start: int) -> Doubles:
        """Component by component, so that a seed's short vectors are the start of its long ones."""
        draws = np.empty((min(batch, seeds - start), *shape[::-1]))
        for offset, draw in enumerate(draws):
            np.random.default_rng(first + start + offset).standard_normal(out=draw)
        return draws.mT

    starts = range(0, seeds, batch)
    with closing(ahead(map(drawn, starts), depth=1)) as batches:  # drawing is half of the work
        for start, draws in zip(starts, batches, strict=True):
            progress(start / seeds)
            parts.append(measure(np.ascontiguousarray(draws)))
    return np.concatenate(parts)
