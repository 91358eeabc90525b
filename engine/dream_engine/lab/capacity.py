"""How recall depends on the dimension, on a fact's place, and on what is written after it."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from dream_engine.lab.scoring import recalled
from dream_engine.lab.seeds import SEEDS, Band, Progress, over_seeds, unwatched
from dream_engine.lab.setup import DIMS, Script, Setup, asking, require
from dream_engine.memory.symbols import Doubles, cosines, unit

_Z = np.linspace(-6, 6, 481)
_NORMAL_CDF = np.array([(1 + math.erf(z / math.sqrt(2))) / 2 for z in _Z])
_QUANTILES = np.interp((np.arange(5) + 0.5) / 5, _NORMAL_CDF, _Z)


class Capacity(NamedTuple):
    dims: tuple[int, ...]
    recall: Band  # the share of facts recalled, (dims,)
    theory: Doubles  # (dims,)
    by_question: Doubles  # (dims, questions), the share of seeds on which each is recalled


class Persistence(NamedTuple):
    score: Band  # the fact's retrieval score after 0, 1, 2... distractors
    theory: Doubles


def capacity(
    setup: Setup, dims: Sequence[int] = DIMS, seeds: int = SEEDS, progress: Progress = unwatched
) -> Capacity:
    """Recall at each dimension, over `seeds` seeds counted from the setup's."""
    script = asking(setup)
    require("the number of dims", len(dims), 1, DIMS[-1])
    for dim in dims:
        require("dim", dim, 2, DIMS[-1])

    measure = partial(recalled, setup, script, dims)
    hits = over_seeds(measure, (len(script.symbols), max(dims)), setup.seed, seeds, progress)
    return Capacity(tuple(dims), Band.of(hits.mean(-1)), _expected_recall(setup, script, dims), hits.mean(0))


def persistence(
    setup: Setup,
    distractors: int = 40,
    weight: float = 1.0,
    seeds: int = SEEDS,
    progress: Progress = unwatched,
) -> Persistence:
    """One fact in an empty memory, read after each of the distractors, which are `weight` times as strong."""
    require("distractors", distractors, 1, 1000)
    require("weight", weight, 0, 100, whole=False)
    weights = np.append(1.0, np.full(distractors, weight))
    # Column n is what is left of each write after n distractors.
    left = np.zeros((len(weights), len(weights)))
    for done in range(len(weights)):
        left[: done + 1, done] = setup.shares(weights[: done + 1])

    def score(draws: Doubles) -> Doubles:
        keys, values = np.split(unit(draws), 2, axis=1)
        return cosines((left.T * (keys[:, :1] @ keys.mT)) @ values, values[:, :1])

    samples = over_seeds(score, (2 * len(weights), setup.dim), setup.seed, seeds, progress)
    signal, noise = left[0], np.sqrt((left[1:] ** 2).sum(0) / setup.dim)
    return Persistence(Band.of(samples), signal / np.maximum(np.hypot(signal, noise), 1e-300))


def _expected_recall(setup: Setup, script: Script, dims: Sequence[int]) -> Doubles:
    """Treats overlaps of random vectors as independent and normal, with variance 1 / D.

    A fact left with share a scores a on the right candidate. A rival left with share b scores noise of
    variance (a² + b²) / D, and all other writes add the sum of their squared shares over D² to both.
    """
    shares, values = setup.shares(script.weights), script.values
    own = (script.asked[:, None] == script.keys) & (script.candidates[script.right][:, None] == values)
    signal, others = own @ shares, ~own @ shares**2
    rivals = (script.candidates[:, None] == values) @ shares**2
    wrong = np.arange(len(rivals)) != script.right[:, None]
    expected = []
    for dim in dims:
        spread = np.sqrt((signal[:, None] ** 2 + rivals) / dim + others[:, None] / dim**2)
        right = signal + _QUANTILES[:, None] * np.sqrt(others) / dim
        beats = np.interp(right[..., None] / np.maximum(spread, 1e-300), _Z, _NORMAL_CDF)
        expected.append(beats.prod(-1, where=wrong).mean())
    return np.array(expected)
