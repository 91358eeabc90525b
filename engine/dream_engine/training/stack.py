"""Training the layers of a stack, one at a time, each on the hidden state of the finished layer below."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dream_engine.arrays import Floats
from dream_engine.dream.backends.choice import choose
from dream_engine.dream.backends.scan import Keep
from dream_engine.dream.inputs import DEVIATIONS, Scaling
from dream_engine.dream.model import Model
from dream_engine.dream.parameters import IN_FEATURE_UNITS
from dream_engine.training.corpus import Corpus
from dream_engine.training.dream import new_cell, train_cell
from dream_engine.training.fit import Report, Schedule, Tick
from dream_engine.training.mixing import recoloured

LAYERS = 3
_REACH = 5.0  # standard deviations of the strongest component to one unit of x
_BLOCK = 8192


def train_layers(
    cell: Model, corpus: Corpus, schedule: Schedule, device: str = "cpu", tick: Tick = lambda: None
) -> Iterator[Report[Model]]:
    """Put layers on `cell`, each for `schedule.steps`. Every report's `best` is the whole stack so far."""
    layers = [replace(cell, above=None)]
    if corpus.front_end:
        random = np.random.default_rng(schedule.seed)
        corpus = corpus.having(c._replace(features=recoloured(c.features, random)) for c in corpus.clips)
    shared = {
        name: value for name, value in cell.parameters._asdict().items() if name not in IN_FEATURE_UNITS
    }
    for done in range(LAYERS - 1):
        below = layers[-1]
        inputs = max(1, below.sizes.hidden * 3 // 16 if not done else below.sizes.inputs // 2)
        projection, corpus = _activity(below, corpus, inputs)
        new = new_cell(corpus, 3 * inputs, min(below.sizes.rank, inputs), schedule.seed, **shared)
        for report in train_cell(new.to(device), corpus, schedule, tick):
            card = report.best.card | {"below": below.fingerprint}
            layer = replace(report.best, projection=projection, card=card)
            yield report._replace(step=done * schedule.steps + report.step, best=_stacked(*layers, layer))
        layers.append(layer)


def _stacked(first: Model, *above: Model) -> Model:
    return replace(first, above=_stacked(*above)) if above else first


def _hidden(model: Model, features: Floats) -> Iterator[Floats]:
    backend, state = choose(model, "cpu").backend, model.first_state()
    entropy, _ = model.scaling.entropy(features)
    keep = Keep(hidden_every=1, predictions=False)
    for start in range(0, len(features), _BLOCK):
        x = model.scaling.encode(features[start : start + _BLOCK], model.parameters.gain)
        yield backend.scan(state, x, entropy[start : start + _BLOCK], model.parameters, keep=keep).hidden[0]


def _activity(model: Model, corpus: Corpus, inputs: int) -> tuple[Floats, Corpus]:
    """The leading principal directions of the model's hidden state, and the corpus as they see it.

    They are neither whitened nor smoothed, so the layer above predicts the activity as it is.
    """
    total, products = np.zeros(model.sizes.hidden), np.zeros((model.sizes.hidden,) * 2)
    for clip in corpus.clips:
        for hidden in _hidden(model, clip.features):
            total += hidden.sum(0, np.float64)
            products += hidden.T @ hidden
    mean = total / corpus.frames
    variances, directions = np.linalg.eigh(products / corpus.frames - np.outer(mean, mean))
    variances = variances[::-1][:inputs].clip(1e-12)
    projection = np.ascontiguousarray(directions.T[::-1][:inputs], np.float32)
    size = np.sqrt(variances.mean())
    scaling = Scaling(
        (projection @ mean).astype(np.float32),
        np.full(inputs, size, np.float32),
        float(_REACH * np.sqrt(variances[0]) / size),
        DEVIATIONS,
    )
    clips = [
        clip._replace(features=np.concatenate([h @ projection.T for h in _hidden(model, clip.features)]))
        for clip in corpus.clips
    ]
    return projection, Corpus(clips, scaling, None, signal_rate=model.frame_rate)
