"""Next-frame error of a model, beside that of repeating the last frame."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dream_engine.arrays import Floats
from dream_engine.dream.backends.scan import Keep
from dream_engine.dream.model import Model
from dream_engine.training.clip_scan import scan_clip
from dream_engine.training.corpus import Corpus

Predictor = Callable[[Floats], Floats]  # features -> for each frame, the prediction made before it


class Score(NamedTuple):
    """Mean squared errors, in the features' unit squared, over all frames but each clip's first."""

    error: float
    repeat: float

    @property
    def ratio(self) -> float:
        return self.error / max(self.repeat, 1e-12)


def predictor(model: Model) -> Predictor:
    def predict(features: Floats) -> Floats:
        scaled = scan_clip(model, features, Keep()).predictions[0]
        prediction: Floats = model.scaling.decode(scaled, model.parameters.gain)
        return prediction

    return predict


def repeat_last(features: Floats) -> Floats:
    return np.concatenate((features[:1], features[:-1]))


def frame_errors(predict: Predictor, features: Floats) -> Floats:
    """The mean squared error of each frame, in the features' unit squared."""
    errors: Floats = np.square(features - predict(features)).mean(1, np.float64)
    return errors


def scores(predict: Predictor, corpus: Corpus) -> dict[str, Score]:
    """By group. Every clip starts from the model's first state."""
    result = {}
    for group, clips in corpus.groups().items():
        sums, count = np.zeros(2), 0
        for _, _, features in clips:
            for index, guess in enumerate((predict(features)[1:], features[:-1])):
                sums[index] += np.square((features[1:] - guess) / corpus.scaling.size).sum(dtype=np.float64)
            count += features[1:].size
        result[group] = Score(*(sums / max(count, 1)).tolist())
    return result


def mean_ratio(predict: Predictor, corpus: Corpus) -> float:
    """The error over that of repeating the last frame. Every group counts alike."""
    return float(np.mean([score.ratio for score in scores(predict, corpus).values()]))
