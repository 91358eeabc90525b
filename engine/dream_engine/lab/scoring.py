"""Retrieval scores and margins, straight from the symbols' vectors. Any leading axes are separate memories."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from dream_engine.arrays import Floats
from dream_engine.lab.setup import Indices, Script, Setup
from dream_engine.memory.rule import corrections
from dream_engine.memory.symbols import Doubles, unit

_Rows = TypeVar("_Rows", Floats, Doubles)

# Of the length of all the writes' shares together:
_FADED = 1e-9  # a write below this is lost in the rounding of single precision
_CLOSE = 1e-5  # a margin below this is within a hundred such roundings of zero


def scores(
    setup: Setup, script: Script, vectors: Doubles, cues: Doubles | None = None, *, delta: bool = False
) -> Doubles:
    """Retrieval scores, (..., questions, candidates), for symbols' `vectors`, (..., symbols, dim).

    `cues` are what symbols are as keys, if that differs.
    """
    cues = vectors if cues is None else cues
    keys, values, weights = cues[..., script.keys, :], vectors[..., script.values, :], script.weights
    if delta:
        values, weights = corrections(keys, values, weights, setup.retention, setup.strength), weights**0
    reads = _reads(keys, values * setup.shares(weights)[:, None], cues[..., script.asked, :])
    return unit(reads) @ vectors[..., script.candidates, :].mT


def target_margins(scores: Doubles, right: Indices) -> Doubles:
    """The right candidate's score less the best wrong one's, from (..., questions, candidates)."""
    place = ..., np.arange(len(right)), right
    if scores.shape[-1] < 2:
        return scores[place]
    rivals = scores.copy()
    rivals[place] = -np.inf
    margins: Doubles = scores[place] - rivals.max(-1)
    return margins


def recalled(setup: Setup, script: Script, dims: Sequence[int], draws: Doubles) -> Doubles:
    """1 where a target margin is positive, (seeds, dims, questions), from draws, (seeds, symbols, max(dims)).

    Single precision is twice as quick, and settles nearly every sign. A seed with a close call is scored again.
    """
    shares = setup.shares(script.weights)
    shares /= np.linalg.norm(shares) or 1
    kept = shares > _FADED
    sides = script.keys[kept], script.values[kept], script.asked, script.candidates
    used, places = np.unique(np.concatenate(sides), return_inverse=True)
    keys, values, asked, candidates = np.split(places, np.cumsum([len(side) for side in sides[:-1]]))
    singles = draws[:, used].astype(np.float32)
    left, hits = shares[kept, None].astype(np.float32), np.empty((len(draws), len(dims), len(asked)))
    for column, dim in enumerate(dims):
        vectors: Any = unit(singles[..., :dim])  # type: ignore[arg-type]  # it keeps the precision
        reads = _reads(vectors[:, keys], vectors[:, values] * left, vectors[:, asked])
        margins = target_margins(reads @ vectors[:, candidates].mT, script.right)
        if (close := (np.abs(margins) < _CLOSE).any(-1)).any():
            exact = scores(setup, script, unit(draws[close, :, :dim]))
            margins[close] = np.sign(target_margins(exact, script.right))
        hits[:, column] = margins > 0
    return hits


def _reads(keys: _Rows, values: _Rows, queries: _Rows) -> _Rows:
    """M q for each query, where M is the sum of v k'. M itself is formed only if that takes fewer products."""
    (writes, dim), questions = keys.shape[-2:], queries.shape[-2]
    if (writes + questions) * dim < 2 * writes * questions:
        return queries @ (keys.mT @ values)
    return (queries @ keys.mT) @ values
