"""Changing sounds that are log-mel frames already. Each is (frames, bands), in dB."""

import numpy as np
from numpy.typing import NDArray

from dream_engine.arrays import Floats
from dream_engine.audio.frontend import FLOOR_DB

_PER_DB = np.float32(np.log(10) / 10)


def to_power(mel_db: Floats) -> Floats:
    power: Floats = np.exp(mel_db * _PER_DB)
    return power


def to_decibels(power: Floats) -> Floats:
    return np.asarray(np.log(power) / _PER_DB, np.float32)


def added(first: Floats, second: Floats) -> Floats:
    """Two sounds at once."""
    return to_decibels(to_power(first) + to_power(second))


def at_level(mel_db: Floats, level: float) -> Floats:
    """With a mean power of `level` dB in all bands together."""
    return mel_db + (np.float32(level) - to_decibels(to_power(mel_db).sum(1).mean()))


def equaliser(bands: int, waves: int, size: float, random: np.random.Generator) -> NDArray[np.float64]:
    """A smooth gain for each band: the first few cosines, each with a random height of about `size` dB."""
    cosines = np.cos(np.arange(1, waves + 1)[:, None] * np.linspace(0, np.pi, bands))
    return random.normal(0, size, waves) @ cosines


def recoloured(mel_db: Floats, random: np.random.Generator) -> Floats:
    """As if through another microphone: a random gain, now and then very low, and a smooth equaliser."""
    gain = random.uniform(-55, -18) if random.random() < 0.12 else random.uniform(-18, 8)
    colour = equaliser(mel_db.shape[1], 4, 2.5, random)
    louder = np.maximum(mel_db + (gain + colour).astype(np.float32), FLOOR_DB)
    return np.where(mel_db > FLOOR_DB + 0.01, louder, mel_db)


def shifted(mel_db: Floats, random: np.random.Generator) -> Floats:
    """Up or down by as much as three bands."""
    return mel_db.take(np.arange(mel_db.shape[1]) + random.integers(-3, 4), 1, mode="clip")


def overlaid(mel_db: Floats, other: Floats, random: np.random.Generator) -> Floats:
    """With another sound, from 15 dB below it to 5 dB above."""
    other = np.resize(other, mel_db.shape)
    return added(mel_db, other + (mel_db.mean() - other.mean() + np.float32(random.uniform(-15, 5))))
