"""Write the facts, ask for each, and score the answers."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dream_engine.lab.scoring import target_margins
from dream_engine.lab.setup import Script, Setup, require
from dream_engine.memory.associative import AssociativeMemory, Retrieval, Write
from dream_engine.memory.rule import corrections
from dream_engine.memory.symbols import Doubles, unit


@dataclass(frozen=True, eq=False)
class Recall:
    """What one memory answers. Scores are cosines, not probabilities."""

    script: Script
    scores: Doubles  # (questions, candidates)

    @property
    def keys(self) -> list[str]:
        return self.script.names(self.script.asked)

    @property
    def candidates(self) -> list[str]:
        return self.script.names(self.script.candidates)

    @property
    def expected(self) -> list[str]:
        return self.script.names(self.script.candidates[self.script.right])

    @property
    def answers(self) -> list[str | None]:
        """The best candidate for each key; None where nothing was read."""
        candidates = self.candidates
        return [candidates[row.argmax()] if row.any() else None for row in self.scores]

    @cached_property
    def margins(self) -> Doubles:
        """Target margins, (questions,): positive where the fact is recalled."""
        return target_margins(self.scores, self.script.right)

    @property
    def recalled(self) -> int:
        return int((self.margins > 0).sum())

    @property
    def asked(self) -> int:
        return len(self.margins)


@dataclass(frozen=True, eq=False)
class Filled(Recall):
    memory: AssociativeMemory


class Trace(NamedTuple):
    """One fact's way through the memory."""

    key: str
    value: str
    key_vector: Doubles  # (dim,)
    value_vector: Doubles
    write: Write
    later_writes: int
    matrix: Doubles  # after all writes
    retrieval: Retrieval  # from that matrix
    expected: str  # `value`, unless the key was written again


def recall(setup: Setup, *, omit: int | None = None, delta: bool = False) -> Filled:
    """Write the facts into a new memory and ask for each.

    Fact number `omit`, from 0, is left out while the memory fades as usual. With `delta`, each write stores
    only the error of what the memory would have read.
    """
    script, memory = Script.of(setup), setup.memory()
    if omit is not None:
        require("omit", omit, 0, len(script.places) - 1)
        script = replace(
            script, weights=script.weights * (np.arange(len(script.keys)) != script.places[omit])
        )
    vectors = script.vectors(setup.dim, setup.seed)
    keys, values, weights = vectors[script.keys], vectors[script.values], script.weights
    if delta:
        values, weights = corrections(keys, values, weights, setup.retention, setup.strength), weights**0
    memory.write_vectors(keys, values, weights)
    return Filled(
        script, unit(vectors[script.asked] @ memory.matrix.T) @ vectors[script.candidates].T, memory
    )


def trace(setup: Setup, fact: int) -> Trace:
    """Follow fact number `fact`, from 0, from its text to the answer."""
    script, memory = Script.of(setup), setup.memory()
    require("fact", fact, 0, len(script.places) - 1)
    vectors, place = script.vectors(setup.dim, setup.seed), int(script.places[fact])

    def write_all(part: slice) -> None:
        memory.write_vectors(vectors[script.keys[part]], vectors[script.values[part]], script.weights[part])

    key, value = setup.written[fact]
    write_all(slice(place))
    write = memory.write(key, value)
    write_all(slice(place + 1, None))
    candidates = script.names(script.candidates)
    expected = candidates[script.right[script.asked == script.keys[place]][0]]
    later, retrieval = len(script.keys) - place - 1, memory.query(key, candidates)
    return Trace(
        key, value, memory.vector(key), memory.vector(value), write, later, memory.matrix, retrieval, expected
    )
