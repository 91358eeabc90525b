"""Ways to win recall back, and what each costs."""

import math
from typing import NamedTuple

import numpy as np

from dream_engine.errors import ParameterError
from dream_engine.lab.recall import Recall
from dream_engine.lab.scoring import scores, target_margins
from dream_engine.lab.seeds import SEEDS, Progress, over_seeds, unwatched
from dream_engine.lab.setup import CELL_BYTES, DIMS, Script, Setup, asking
from dream_engine.memory.symbols import Doubles, symbol_vector, unit

METHODS = ("plain", "orthogonal", "sparse", "delta")
WIDENING = 4  # a sparse key has this many times D units


class Remedy(NamedTuple):
    recall: Recall  # on the setup's own vectors
    mean_recall: float  # over many seeds
    bytes: int  # of the state


def remedy(setup: Setup, method: str = "plain", seeds: int = SEEDS, progress: Progress = unwatched) -> Remedy:
    """Write the facts by one of `METHODS`. A larger dimension is "plain" with another setup.

    "orthogonal" turns the keys at right angles to each other, D at a time. "sparse" makes each key a few
    active units among 4 D. "delta" writes only the error of what the memory would have read.
    """
    mean = mean_recall(setup, method, seeds, progress)
    return Remedy(own_recall(setup, method), mean, state_bytes(setup, method))


def own_recall(setup: Setup, method: str) -> Recall:
    """On the setup's own vectors."""
    script = asking(setup)
    # A symbol's short vectors are the start of its long ones, so all methods can share one set.
    width = _width(setup, method)
    draws = np.array(
        [symbol_vector(each, WIDENING * DIMS[-1], setup.seed)[:width] for each in script.symbols]
    )
    return Recall(script, _scores(setup, script, method, draws))


def mean_recall(setup: Setup, method: str, seeds: int = SEEDS, progress: Progress = unwatched) -> float:
    """The share of facts recalled, over `seeds` seeds counted from the setup's."""
    script = asking(setup)

    def margins(draws: Doubles) -> Doubles:
        return target_margins(_scores(setup, script, method, draws), script.right)

    shape = len(script.symbols), _width(setup, method)
    return float((over_seeds(margins, shape, setup.seed, seeds, progress) > 0).mean())


def state_bytes(setup: Setup, method: str) -> int:
    return setup.dim * _width(setup, method) * CELL_BYTES


def active_units(width: int) -> int:
    """How many of a sparse key's `width` units are on."""
    return max(1, round(math.log2(width)) - 2)


def _width(setup: Setup, method: str) -> int:
    """Of a key."""
    if method not in METHODS:
        raise ParameterError(f"There is no method {method!r}. Give one of {', '.join(METHODS)}.")
    return setup.dim * (WIDENING if method == "sparse" else 1)


def _scores(setup: Setup, script: Script, method: str, draws: Doubles) -> Doubles:
    vectors = unit(draws[..., : setup.dim])
    cues = _sparse(draws) if method == "sparse" else None
    cues = _orthogonal(script, vectors) if method == "orthogonal" else cues
    return scores(setup, script, vectors, cues, delta=method == "delta")


def _sparse(draws: Doubles) -> Doubles:
    """The strongest few units of each draw, equally active; the rest are silent."""
    active = active_units(draws.shape[-1])
    return (draws >= np.partition(draws, -active)[..., -active, None]) / math.sqrt(active)


def _orthogonal(script: Script, vectors: Doubles) -> Doubles:
    """Only D vectors can be at right angles, so keys beyond that start a new set. Facts come first."""
    keys = list(dict.fromkeys([*script.asked, *script.keys]))
    cues, dim = vectors.copy(), vectors.shape[-1]
    for start in range(0, len(keys), dim):
        group = keys[start : start + dim]
        cues[..., group, :] = np.linalg.qr(vectors[..., group, :].mT)[0].mT
    return cues
