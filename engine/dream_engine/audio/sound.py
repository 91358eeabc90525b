"""What every source of sound has in common, and the source that is an array."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dream_engine.arrays import Floats
from dream_engine.errors import AudioError

LOWEST_RATE = 1_000
HIGHEST_RATE = 768_000
MOST_CHANNELS = 64
# 16-bit values stored as floats are still sound; beyond this, squares overflow in later sums.
LOUDEST = 1e6

_FIRST_BLOCK = 8_192
_LARGEST_BLOCK = 262_144  # values, all channels together


class Sound(Protocol):
    """Audio that can be read from any sample, by several threads at once."""

    @property
    def name(self) -> str:
        """What to call it on screen."""

    @property
    def path(self) -> Path | None:
        """The user's file, if it is one."""

    @property
    def sample_rate(self) -> int:
        """In Hz."""

    @property
    def channels(self) -> int:
        """The width of every block."""

    @property
    def length(self) -> int:
        """In samples. For a file, the best estimate so far (0 if unknown); a recording's grows."""

    @property
    def problems(self) -> list[str]:
        """One line for each kind of damage found so far."""

    def blocks(self, start: int = 0) -> Iterator[Floats]:
        """Finite (samples, channels) blocks from sample `start` on. Each call is its own reader."""


class AudioArray:
    """Samples in memory: 1-D, (samples, channels) or (channels, samples), as floats or PCM integers."""

    name = "Array"
    path: Path | None = None

    def __init__(self, samples: ArrayLike, sample_rate: float) -> None:
        self._samples = _as_columns(samples)
        self.length, self.channels = self._samples.shape
        self.sample_rate = check_format(self.name, sample_rate, self.channels)
        self._damage = Damage(self.name, self.sample_rate)
        self.problems = self._damage.problems

    def blocks(self, start: int = 0) -> Iterator[Floats]:
        """See `Sound.blocks`."""
        blocks = (full_scale(self._samples[a:b]) for a, b in spans(start, self.length, self.channels))
        return self._damage.cleaned(blocks, start)


class Damage:
    """Keeps one message for each kind of damage in a sound, however often it is read."""

    def __init__(self, name: str, sample_rate: int) -> None:
        self.problems: list[str] = []
        self._name = name
        self._sample_rate = sample_rate
        self._messages: dict[str, str] = {}
        self._most_invalid = 0

    def note(self, kind: str, message: str) -> None:
        """Keep `message`, unless this kind of damage is known already."""
        self._messages.setdefault(kind, f"{self._name}: {message}")
        self.problems[:] = list(self._messages.values())

    def time(self, sample: int) -> str:
        """A sample's time, for a message."""
        return f"{sample / self._sample_rate:.2f} s"

    def cleaned(self, blocks: Iterator[Floats], start: int) -> Iterator[Floats]:
        """`blocks`, which begin at sample `start`, with silence in place of invalid values."""
        count = first = 0
        for block in blocks:
            if not (block.min() >= -LOUDEST and block.max() <= LOUDEST):
                valid = np.abs(block) <= LOUDEST
                bad = np.flatnonzero(~valid.all(axis=1))
                first = first if count else start + int(bad[0])
                count += len(bad)
                self._note_invalid(count, first)
                block = np.where(valid, block, np.float32(0))
            start += len(block)
            yield block

    def _note_invalid(self, count: int, first: int) -> None:
        if count > self._most_invalid:
            self._most_invalid = count
            self._messages.pop("invalid", None)
            samples = "1 sample is" if count == 1 else f"{count:,} samples are"
            where = f"the first at {self.time(first)}"
            self.note("invalid", f"{samples} NaN, infinite or far too large, {where}. Silence stands in.")


def check_format(name: str, sample_rate: float, channels: int) -> int:
    """The sample rate as an integer. Raises AudioError if it or `channels` is out of range."""
    try:
        usable = LOWEST_RATE <= sample_rate <= HIGHEST_RATE and sample_rate == int(sample_rate)
    except (TypeError, ValueError):
        usable = False
    if not usable:
        raise AudioError(
            f"{name} has a sample rate of {sample_rate!r}. "
            f"Give a whole number of Hz from {LOWEST_RATE:,} to {HIGHEST_RATE:,}."
        )
    if not 1 <= channels <= MOST_CHANNELS:
        raise AudioError(f"{name} has {channels} channels. Give audio with 1 to {MOST_CHANNELS}.")
    return int(sample_rate)


def block_sizes(channels: int) -> Iterator[int]:
    """How many samples to read next: few at first, so that something shows or sounds at once."""
    size = _FIRST_BLOCK
    while True:
        size = min(size, _LARGEST_BLOCK // channels)
        yield size
        size *= 4


def spans(start: int, stop: int, channels: int) -> Iterator[tuple[int, int]]:
    """The bounds of the blocks that cover the samples from `start` to `stop`."""
    sizes = block_sizes(channels)
    start = max(start, 0)
    while start < stop:
        end = min(start + next(sizes), stop)
        yield start, end
        start = end


def full_scale(samples: NDArray[Any]) -> Floats:
    """PCM integers as floats from -1 to 1; floats as they are."""
    if samples.dtype.kind == "f":
        with np.errstate(over="ignore"):
            return samples.astype(np.float32, copy=False)
    floats = samples.astype(np.float32)
    floats *= np.float32(2.0 ** (1 - 8 * samples.itemsize))
    if samples.dtype.kind == "u":
        floats -= 1
    return floats


def quantise(samples: Floats, bits: int) -> NDArray[np.int32]:
    """The nearest integers of up to 24 `bits`: clipped at full scale, and 0 for NaN."""
    top = 2 ** (bits - 1)
    steps = np.rint(np.minimum(np.maximum(samples, -1), (top - 1) / top) * top)
    steps[np.isnan(steps)] = 0
    return np.asarray(steps, np.int32)


def mono(block: Floats, channel: int | None = None) -> Floats:
    """The mean of a (samples, channels) block's channels, or the one `channel`, counted from 0."""
    channels = block.shape[1]
    if channel is not None and not 0 <= channel < channels:
        raise AudioError(f"There is no channel {channel}. Choose one from 0 to {channels - 1}.")
    if channel is not None or channels == 1:
        return np.ascontiguousarray(block[:, channel or 0])
    total = block[:, 0] + block[:, 1]  # numpy's mean along a short axis is many times slower
    for other in range(2, channels):
        total += block[:, other]
    total *= np.float32(1 / channels)
    return total


def span_blocks(sound: Sound, start: int, stop: int | None) -> Iterator[Floats]:
    """`sound.blocks(start)`, cut off at sample `stop`."""
    start = max(start, 0)
    if stop is not None and stop <= start:
        return
    for block in sound.blocks(start):
        if stop is not None and start + len(block) >= stop:
            yield block[: stop - start]
            return
        start += len(block)
        yield block


def read_span(sound: Sound, start: int, stop: int) -> Floats:
    """The (samples, channels) from `start` to `stop`; fewer where the sound ends first."""
    return np.concatenate([np.empty((0, sound.channels), np.float32), *span_blocks(sound, start, stop)])


def _as_columns(samples: ArrayLike) -> NDArray[Any]:
    remedy = (
        "Give floats from -1 to 1, or int16, int32 or uint8 PCM, shaped (samples,) or (samples, channels)."
    )
    try:
        array = np.asarray(samples)
    except (TypeError, ValueError, RuntimeError) as error:
        raise AudioError(f"The samples are not an array of numbers ({error}). {remedy}") from error
    if array.dtype.kind not in "fiu":
        raise AudioError(f"The samples are of type {array.dtype}. {remedy}")
    if array.ndim not in (1, 2) or array.size == 0:
        raise AudioError(f"The samples have shape {array.shape}. {remedy}")
    if array.dtype.kind in "iu" and array.itemsize == 8:
        # Python's integers have no full scale, except where they can only mean -1, 0 and 1.
        if np.abs(array).max() > 1:
            raise AudioError(f"The samples are of type {array.dtype}, which has no full scale. {remedy}")
        array = array.astype(np.float32)
    if array.ndim == 1:
        return array[:, None]
    return array.T if array.shape[0] < array.shape[1] else array
