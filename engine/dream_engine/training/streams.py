"""Endless streams cut from a corpus, in the batches that training takes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dream_engine.arrays import Floats
from dream_engine.training.corpus import Clip, Corpus
from dream_engine.training.mixing import overlaid, recoloured, shifted


class Batch(NamedTuple):
    features: Floats  # (streams, frames, inputs)
    entropy: Floats  # (streams, frames)
    fresh: Floats  # (streams,), 1 where a stream starts anew and the model's state should too


def batches(corpus: Corpus, streams: int, frames: int, seed: int, variety: float = 0.0) -> Iterator[Batch]:
    """Endless parallel streams. Each cuts to another clip every few seconds, as scenes change.

    For sound, `variety` is the chance that an excerpt is moved in pitch, and that another is laid over it.
    """
    random = np.random.default_rng(seed)
    clips, chances = _chances(list(corpus.groups().values()))

    def varies() -> bool:
        return bool(corpus.front_end and variety and random.random() < variety)

    def cut() -> Floats:
        features = clips[random.choice(len(clips), p=chances)].features
        length = min(len(features), int(random.integers(200, 900)))
        start = random.integers(len(features) - length + 1)
        features = features[start : start + length]
        return shifted(features, random) if varies() else features

    def excerpt() -> Floats:
        features = overlaid(cut(), cut(), random) if varies() else cut()
        return recoloured(features, random) if corpus.front_end else features

    def stream() -> Iterator[tuple[Floats, Floats, bool]]:
        while True:
            features = np.concatenate([excerpt() for _ in range(random.integers(1, 8))])
            while len(features) < frames:
                features = np.concatenate((features, excerpt()))
            entropy, _ = corpus.scaling.entropy(features)
            for start in range(0, len(features) - frames + 1, frames):
                yield features[start : start + frames], entropy[start : start + frames], start == 0

    for pieces in zip(*(stream() for _ in range(streams)), strict=False):
        yield Batch(*(np.array(values, np.float32) for values in zip(*pieces, strict=True)))


def _chances(groups: Sequence[list[Clip]]) -> tuple[list[Clip], Floats]:
    """A group is drawn by the root of its length, so that a small one is still heard."""
    lengths = [np.array([len(clip.features) for clip in group], float) for group in groups]
    chances = np.concatenate([each / np.sqrt(each.sum()) for each in lengths])
    return [clip for group in groups for clip in group], chances / chances.sum()
