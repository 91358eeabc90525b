"""The settings that all experiments share, and the writes and questions that follow from them."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dream_engine.errors import ParameterError
from dream_engine.lab.facts import MOST_FACTS, Fact, built_in
from dream_engine.memory.associative import AssociativeMemory
from dream_engine.memory.symbols import Doubles, canonical, symbol_vector

DIMS = (4, 8, 16, 32, 64, 128, 256)
SEED_PRESETS = (42, 77, 12345)
LARGEST_SEED = 2**31 - 1
CELL_BYTES = 8  # float64
Indices = NDArray[np.intp]


def require(name: str, value: Any, low: float, high: float, *, whole: bool = True) -> None:
    if not isinstance(value, numbers.Integral if whole else numbers.Real) or not low <= float(value) <= high:
        kind = "a whole number" if whole else "a number"
        raise ParameterError(f"{name} cannot be {value!r}. Give {kind} from {low} to {high}.")


@dataclass(frozen=True)
class Setup:
    """One memory, and what is written into it.

    Args:
        dim: D; the matrix is (dim, dim).
        retention: λ, the share of the matrix that survives each write.
        strength: η, the weight of a write.
        interference: at r, 2r distractors follow each fact on average, each r times as strong as a fact.
        seed: chooses the vectors.
        count: how many of `facts` are written, from the first; all of them if there are fewer.
        facts: (key, value) pairs. If a key comes again, its last value is the right answer.
    """

    dim: int = 32
    retention: float = 0.9
    strength: float = 1.0
    interference: float = 0.0
    seed: int = 42
    count: int = 8
    facts: Sequence[tuple[str, str]] = field(default_factory=built_in, repr=False)

    def __post_init__(self) -> None:
        require("dim", self.dim, 2, DIMS[-1])
        require("seed", self.seed, 0, LARGEST_SEED)
        require("count", self.count, 0, 2 * MOST_FACTS)
        for name in ("retention", "strength", "interference"):
            require(name, getattr(self, name), 0, 1, whole=False)
        if any(isinstance(fact, str) or len(fact) != 2 for fact in self.facts):
            raise ParameterError("facts must be pairs. Give a list such as [('Japan', 'Tokyo')].")
        if not all(isinstance(key, str) and isinstance(value, str) for key, value in self.facts):
            raise ParameterError("facts must be text. Give a list such as [('1', 'one')].")
        object.__setattr__(self, "facts", tuple(self.facts))

    @property
    def written(self) -> list[Fact]:
        return [Fact(*fact) for fact in self.facts[: self.count]]

    def but(self, **changes: Any) -> "Setup":
        return replace(self, **changes)

    def holding(self, facts: Sequence[tuple[str, str]]) -> "Setup":
        """The same, but with all of these facts."""
        return self.but(facts=facts, count=len(facts))

    def shares(self, weights: Doubles) -> Doubles:
        """What is left at the end of each of a row of writes with these weights."""
        return self.strength * self.retention ** np.arange(len(weights) - 1.0, -1, -1) * weights

    def memory(self) -> AssociativeMemory:
        """An empty one."""
        return AssociativeMemory(self.dim, self.retention, self.strength, self.seed)


@dataclass(frozen=True, eq=False)
class Script:
    """The writes in order, distractors included, and a question for each distinct key."""

    symbols: list[str]  # as first spelled; the rest are indices into it
    keys: Indices  # (writes,)
    values: Indices
    weights: Doubles
    places: Indices  # (facts,), which write each fact is
    asked: Indices  # (questions,)
    candidates: Indices  # the facts' distinct values
    right: Indices  # (questions,), into `candidates`

    @classmethod
    def of(cls, setup: Setup) -> "Script":
        """Setups that write the same share one, so leave its arrays as they are."""
        return cls._of(tuple(setup.written), float(setup.interference))

    @classmethod
    @lru_cache(maxsize=8)
    def _of(cls, facts: tuple[Fact, ...], interference: float) -> "Script":
        spelled: dict[str, tuple[int, str]] = {}

        def number(symbol: str) -> int:
            return spelled.setdefault(canonical(symbol), (len(spelled), symbol.strip()))[0]

        pairs = [(number(key), number(value)) for key, value in facts]
        writes: list[tuple[int, int]] = []
        places = []
        for done, pair in enumerate(pairs, 1):
            places.append(len(writes))
            writes.append(pair)
            while len(writes) - done < math.floor(2 * interference * done + 1e-9):
                key, value = _distractor(len(writes) - done)
                writes.append((number(key), number(value)))
        weights = np.full(len(writes), interference)
        weights[places] = 1
        answers = dict(pairs)
        candidates = {value: index for index, value in enumerate(dict.fromkeys(v for _, v in pairs))}
        keys, values = np.array(writes, np.intp).reshape(-1, 2).T
        indices = places, list(answers), list(candidates), [candidates[value] for value in answers.values()]
        symbols = [symbol for _, symbol in spelled.values()]
        return cls(symbols, keys, values, weights, *(np.array(each, np.intp) for each in indices))

    def names(self, indices: Indices) -> list[str]:
        return [self.symbols[index] for index in indices]

    def vectors(self, dim: int, seed: int) -> Doubles:
        """The memory's own vector for each symbol, (symbols, dim)."""
        return np.array([symbol_vector(symbol, dim, seed) for symbol in self.symbols]).reshape(-1, dim)


def asking(setup: Setup) -> Script:
    """The script, for an experiment that means nothing without a question."""
    script = Script.of(setup)
    if not len(script.asked):
        raise ParameterError("The memory is empty, so there is nothing to recall. Give at least one fact.")
    return script


def _distractor(number: int) -> Fact:
    """A pair that is written but never asked for."""
    return Fact(f"⟨distractor key {number}⟩", f"⟨distractor value {number}⟩")
