"""What a cell does for each steepness and threshold of its gate."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dream_engine.arrays import Floats
from dream_engine.audio.frontend import LogMel
from dream_engine.dream.model import Model
from dream_engine.dream.parameters import Parameters
from dream_engine.experiments.progress import Progress, counted
from dream_engine.experiments.trial import SECOND, hear, levelled, mean_square, white_noise

STEEPNESSES = (0.5, 1.0, 2.0, 3.0, 5.0, 10.0, 20.0)
THRESHOLDS = (-3.0, -2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0)
_WARM_UP = SECOND  # frames, or a third of a short piece, in which the gate learns what error is usual


class Behaviour(NamedTuple):
    """Each is (pieces, settings)."""

    error: Floats  # mean square, in dB²
    opened: Floats  # the share of frames with the gate above 0.5
    surprise: Floats  # the mean gate


def gate_settings(current: Parameters) -> list[Parameters]:
    """Thresholds for each steepness in turn, and `current` last."""
    pairs = itertools.product(STEEPNESSES, THRESHOLDS)
    return [*(current._replace(gate=1.0, steepness=beta, threshold=theta) for beta, theta in pairs), current]


def behaviour(
    model: Model, pieces: Sequence[Floats], settings: Sequence[Parameters], progress: Progress
) -> Behaviour:
    """Every piece of features is heard from the first state."""
    rows = []
    for features in counted(pieces, progress):
        heard, late = hear(model, features, settings), np.s_[:, min(_WARM_UP, len(features) // 3) :]
        gate = heard.surprise[late]
        rows.append((mean_square(heard.error[late]), (gate > 0.5).mean(1), gate.mean(1)))
    return Behaviour(*np.array(rows).swapaxes(0, 1))


def steady_noise(model: Model, gain: float, seed: int = 0) -> Floats:
    """The features of ten seconds of white noise, which the cell hears at -30 dBFS after its `gain`."""
    if not model.front_end:  # for another signal, a thousand frames that vary as much as it does
        noise = white_noise(10 * SECOND * model.sizes.inputs, seed).reshape(10 * SECOND, -1)
        return model.scaling.centre + model.scaling.size * noise
    rate = model.front_end.sample_rate
    return LogMel(model.front_end, rate).push(levelled(white_noise(10 * rate, seed), -30 - gain), last=True)
