"""What an experiment is given, and how it lets a cell listen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dream_engine.arrays import Floats
from dream_engine.dream.backends.scan import TRACES, Keep
from dream_engine.dream.model import Model
from dream_engine.dream.parameters import Parameters
from dream_engine.experiments.material import Material
from dream_engine.experiments.progress import Progress, unwatched
from dream_engine.training.clip_scan import scan_clip

SECOND = 100  # frames


@dataclass(frozen=True)
class Trial:
    model: Model
    material: Material
    quick: bool = False
    progress: Progress = unwatched


class Heard(NamedTuple):
    """Traces, each (settings, frames)."""

    error: Floats  # rms over the bands, in dB
    surprise: Floats
    tau: Floats  # frames


def hear(
    model: Model,
    features: Floats,
    settings: Sequence[Parameters] | None = None,
    *,
    writable: Floats | float = 1.0,
) -> Heard:
    """Run a cell over (frames, inputs) once for each of `settings`, from its first state."""
    traces = scan_clip(model, features, Keep(predictions=False), settings, writable).traces
    return Heard(*(traces[..., TRACES.index(name)] for name in Heard._fields))


def mean_square(error: Floats) -> Floats:
    """Over the last axis."""
    mean: Floats = np.square(error).mean(-1, np.float64)
    return mean


def levelled(samples: Floats, dbfs: float = -20) -> Floats:
    rms = max(float(np.sqrt(mean_square(samples))), 1e-9)
    return (samples * (10 ** (dbfs / 20) / rms)).astype(np.float32)


def white_noise(count: int, seed: int = 0) -> Floats:
    """With an rms of about 1."""
    return np.random.default_rng(seed).standard_normal(count, np.float32)
