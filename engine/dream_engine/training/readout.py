"""Training the readout that tells changes of speaker or scene from a cell's state.

First an embedding learns to bring two windows of one excerpt together. Then a small judge learns, on clips that
the embedding has never heard, how its distances and the spectral contrasts behave around a join.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dream_engine.analysis.rows import Rows, Scratch
from dream_engine.arrays import Floats
from dream_engine.dream.backends.scan import Keep
from dream_engine.dream.model import Model
from dream_engine.errors import AudioError
from dream_engine.events.changes import EDGE, Changes
from dream_engine.events.detection import SIGNATURE
from dream_engine.events.readout import (
    HIDDEN_EVERY,
    JUDGES,
    PREFIX,
    SOFTENING,
    UNITS,
    Readout,
    shapes,
    tapped,
)
from dream_engine.events.steps import STEP
from dream_engine.events.survey import Survey
from dream_engine.training.clip_scan import scan_clip
from dream_engine.training.corpus import Corpus
from dream_engine.training.fit import seeded
from dream_engine.training.joins import Joiner, machines

FEWEST_CLIPS = 12
_MOST_STREAMS = 300  # of about 100 s; their hidden states take 400 MB
_STEPS_PER_STREAM = 6
_STREAMS_AT_ONCE, _STATES_PER_WINDOW = 6, 20
_TEMPERATURE = 0.07
_NEAR = 2.0  # steps from a join within which a boundary counts as one
_CAUTION = 0.5  # taken from the log odds: real recordings change less often than the streams


def train_readout(model: Model, corpus: Corpus, *, seed: int = 0, streams: int | None = None) -> Model:
    """`model` with a readout in its `extras`. It takes up to a minute.

    A corpus of under FEWEST_CLIPS files cannot show what tells recordings apart, and leaves the model with none.
    `streams` is how many to make, by default two for each file.
    """
    extras = {key: tensor for key, tensor in model.extras.items() if not key.startswith(PREFIX)}
    if len(corpus.clips) < FEWEST_CLIPS:
        return replace(model, extras=extras)
    random = np.random.default_rng(seed)
    streams = streams or min(_MOST_STREAMS, 2 * len(corpus.clips))
    clips = corpus.clips + (
        machines(model.front_end, min(100, len(corpus.clips) // 10), random) if model.front_end else []
    )
    fitted = corpus.having(clip for index, clip in enumerate(clips) if index % 4)
    tensors = {name: np.zeros(shape, np.float32) for name, shape in shapes(model.sizes.hidden).items()}
    with seeded(seed):
        tensors |= _embedding(model, Joiner(fitted, random), streams, random)
        tensors |= _judge(model, Readout(tensors), Joiner(corpus.having(clips[::4]), random), streams)
        # The judge is given only distances, so it also serves an embedding that has learned from every clip.
        tensors |= _embedding(model, Joiner(corpus.having(clips), random), streams, random)
    return replace(model, extras=extras | {PREFIX + name: tensor for name, tensor in tensors.items()})


def _hidden(model: Model, features: Floats) -> Floats:
    """The hidden states that a readout reads."""
    hidden: Floats = scan_clip(model, features, Keep(hidden_every=HIDDEN_EVERY, predictions=False)).hidden[0]
    return hidden


def _embedding(model: Model, joiner: Joiner, streams: int, random: np.random.Generator) -> dict[str, Floats]:
    heard, spans = [], []
    for _ in range(streams):
        features, bounds, clips = joiner.stream()
        heard.append(torch.from_numpy(_hidden(model, features)).half())
        edges = np.array(bounds) // HIDDEN_EVERY
        # The state takes a moment to follow a join.
        spans.append(np.stack((edges[:-1] + 3, edges[1:] - 2, clips), 1))
    sample = torch.cat([hidden[::50] for hidden in heard]).float()
    centre, size = sample.mean(0), sample.std(0) + 0.02
    heard = [hidden.sub_(centre).div_(size) for hidden in heard]
    units, embedding = nn.Linear(model.sizes.hidden, UNITS), nn.Linear(UNITS, SIGNATURE)

    def windows(stream: int, length: int) -> Tensor:
        """Two that do not overlap from each excerpt: (2, excerpts, states, hidden)."""
        start, stop, _ = spans[stream].T
        lengths = np.minimum(length, (stop - start) // 2)
        firsts = np.sort(random.random((2, len(start))) * (stop - start - 2 * lengths), 0) + start
        firsts[1] += lengths
        within = (np.arange(_STATES_PER_WINDOW) + random.random()) / _STATES_PER_WINDOW * lengths[:, None]
        return heard[stream][torch.from_numpy((firsts[..., None] + within).astype(np.int64))]

    def loss() -> Tensor:
        chosen = random.choice(streams, min(streams, _STREAMS_AT_ONCE), replace=False)
        length = int(random.integers(20, 70))
        means = units(torch.cat([windows(stream, length) for stream in chosen], 1).float()).relu().mean(2)
        first, second = functional.normalize(embedding((means + SOFTENING).sqrt()), dim=-1)
        clips = torch.from_numpy(np.concatenate([spans[stream][:, 2] for stream in chosen]))
        same = (clips[:, None] == clips).fill_diagonal_(False)
        logits, own = (first @ second.T / _TEMPERATURE).masked_fill(same, -99), torch.arange(len(clips))
        return functional.cross_entropy(logits, own) + functional.cross_entropy(logits.T, own)

    _fit([*units.parameters(), *embedding.parameters()], loss, streams * _STEPS_PER_STREAM)
    return _arrays("units", units, centre, size) | _arrays("embedding", embedding)


def _judge(model: Model, readout: Readout, joiner: Joiner, streams: int) -> dict[str, Floats]:
    rows, distances = [], []
    for _ in range(streams):
        features, bounds, _ = joiner.stream()
        cues, steps = _cues(model, readout, features)
        rows.append(cues)
        distances.append(np.abs(steps[:, None] - np.array(bounds[1:-1]) / STEP).min(1))
    inputs = torch.from_numpy(np.concatenate(rows))
    distance = torch.from_numpy(np.concatenate(distances)).float()
    if len(inputs) < 2:
        raise AudioError("The recordings are silent, so no readout can be trained. Choose others.")
    # The target is highest at the join itself.
    targets = (_NEAR + 0.5 - distance).clamp(0, 1) * (1 - 0.03 * distance).clamp(0)
    centre, size = inputs.mean(0), inputs.std(0) + 1e-3
    inputs = (inputs - centre) / size
    judges, verdict = nn.Linear(inputs.shape[1], JUDGES), nn.Linear(JUDGES, 1)

    def loss() -> Tensor:
        chosen = torch.randint(len(inputs), (1024,))
        logits = verdict(judges(inputs[chosen]).relu())[:, 0]
        return functional.binary_cross_entropy_with_logits(logits, targets[chosen])

    _fit([*judges.parameters(), *verdict.parameters()], loss, 2 * streams * _STEPS_PER_STREAM)
    last = _arrays("verdict", verdict)
    last = {"verdict": last["verdict"][0], "verdict_bias": last["verdict_bias"] - np.float32(_CAUTION)}
    return _arrays("judges", judges, centre, size) | last


def _cues(model: Model, readout: Readout, features: Floats) -> tuple[Floats, Floats]:
    """What the judge is given at each boundary of a stream, by the detector's own code, and the boundaries' steps."""
    scratch = Scratch()
    values = Rows(model.sizes.inputs, scratch)
    values.append(features)
    survey = Survey(values, model.scaling, slice(0, model.sizes.inputs), scratch)
    survey.advance(len(features), [], final=True)
    steps, changes = survey.steps.read(0, len(survey.steps))[:, 0], Changes(survey, readout, scratch)
    if len(steps) <= 2 * EDGE:
        return np.empty((0, shapes(1)["judges"][1]), np.float32), steps[:0]
    changes.units.append(readout.units(_hidden(model, features))[steps.astype(int)])
    return tapped(changes.cues(EDGE, len(steps) - EDGE, len(steps))), steps[EDGE:-EDGE]


def _fit(parameters: Iterable[Tensor], loss: Callable[[], Tensor], steps: int) -> None:
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.2)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 5e-3, total_steps=max(steps, 20), pct_start=0.15
    )
    for _ in range(steps):
        optimiser.zero_grad()
        loss().backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()


def _arrays(
    name: str, layer: nn.Linear, centre: Tensor | None = None, size: Tensor | None = None
) -> dict[str, Floats]:
    """A layer's tensors, with the standardisation of its inputs folded in."""
    weight, bias = layer.weight.detach(), layer.bias.detach()
    if centre is not None and size is not None:
        weight = weight / size
        bias = bias - weight @ centre
    return {name: weight.numpy(), f"{name}_bias": bias.numpy()}
