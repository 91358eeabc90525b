"""What the cell is given besides weights: scaled frames, and their entropy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dream_engine.arrays import Floats

ENTROPY_FRAMES = 50
DEVIATIONS = "SD"  # the unit of a signal that is not sound
_REACH = 6.0  # standard deviations to one unit of x
_LIMIT = 0.95  # a tanh prediction must be able to reach the input


@dataclass(frozen=True, eq=False)
class Scaling:
    """Maps features to the cell's range: x = clip(((feature - centre) / size + gain) / scale).

    `size` is one `unit` of each input, so errors are in `unit` whatever the inputs measure.
    `encode` and `decode` also serve torch, given tensors for `centre` and `size`.
    """

    centre: Floats  # (inputs,)
    size: Floats  # (inputs,)
    scale: float
    unit: str

    @classmethod
    def decibels(cls, bands: int) -> "Scaling":
        return cls(np.full(bands, -55, np.float32), np.ones(bands, np.float32), 60.0, "dB")

    @classmethod
    def deviations(cls, signals: Sequence[Floats]) -> "Scaling":
        """Each channel from its mean, in its standard deviation, over these (frames, channels) arrays."""
        frames = sum(map(len, signals))
        blocks = [signal[at : at + 2**14] for signal in signals for at in range(0, len(signal), 2**14)]
        centre = np.sum([block.sum(0, np.float64) for block in blocks], 0) / frames
        size = np.sqrt(np.sum([np.square(block - centre).sum(0) for block in blocks], 0) / frames)
        # A constant channel has no deviation. Any size would do, until it moves.
        constant = size <= np.maximum(1e-9 * np.abs(centre), 1e-30)
        size[constant] = np.where(np.abs(centre) > 1e-30, np.abs(centre), 1)[constant]
        return cls(centre.astype(np.float32), size.astype(np.float32), _REACH, DEVIATIONS)

    def comparable(self, features: Floats) -> Floats:
        """The features in `unit`, so that one colour scale serves all inputs."""
        return features if self.unit == "dB" else (features - self.centre) / self.size

    def encode(self, features: Any, gain: Any = 0.0) -> Any:
        x = features - self._origin(gain)
        x *= self._inverse_reach
        return x.clip(-_LIMIT, _LIMIT)

    def decode(self, x: Any, gain: Any = 0.0) -> Any:
        features = x * self._reach
        features += self._origin(gain)
        return features

    def _origin(self, gain: Any) -> Any:
        return self.centre if isinstance(gain, float) and not gain else self.centre - gain * self.size

    @cached_property
    def _reach(self) -> Any:
        return self.size * self.scale

    @cached_property
    def _inverse_reach(self) -> Any:
        return 1 / self._reach

    def entropy(
        self, features: Floats, recent: NDArray[np.float64] | None = None
    ) -> tuple[Floats, NDArray[np.float64] | None]:
        """The entropy of power shares, from 0 (one band) to 1 (all alike), as a mean of the last 50 frames.

        `features` is (..., frames, inputs). Returns (..., frames), and `recent` for the next call.
        """
        if not features.shape[-2]:
            return np.empty(features.shape[:-1], np.float32), recent
        if self.unit == "dB":
            logs = features.clip(-300, 300) * np.float32(np.log(10) / 10)
        else:  # other signals have no power, so shares follow how far each channel is from its centre
            logs = np.log1p(np.square(((features - self.centre) / self.size).clip(-1e6, 1e6)))
        power = np.exp(logs)
        total = np.einsum("...i->...", power)
        each = (np.log(total) - np.einsum("...i,...i->...", power, logs) / total) / np.log(
            max(2, logs.shape[-1])
        )
        # On this grid the running sums are exact, so the size of a block cannot change them.
        each = np.rint(each * 2**24) / 2**24
        if recent is None:
            recent = each[..., :1].repeat(ENTROPY_FRAMES, -1)
        joined = np.concatenate((recent, each), -1)
        sums = joined.cumsum(-1)
        means = (sums[..., ENTROPY_FRAMES:] - sums[..., :-ENTROPY_FRAMES]) / ENTROPY_FRAMES
        return means.astype(np.float32), joined[..., -ENTROPY_FRAMES:]
