"""Streams of excerpts joined at known frames, from which a readout learns what a change is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

from dream_engine.arrays import Floats
from dream_engine.audio.frontend import FLOOR_DB, FrontEnd, LogMel
from dream_engine.training.corpus import Clip, Corpus
from dream_engine.training.mixing import added, at_level, equaliser, to_decibels, to_power

EXCERPTS = 16  # to a stream
_MACHINE_S = 6


class Joined(NamedTuple):
    features: Floats  # (frames, inputs)
    bounds: list[int]  # excerpt i runs from bounds[i] to bounds[i + 1]
    clips: list[int]  # which clip each is from


def machines(front_end: FrontEnd, count: int, random: np.random.Generator) -> list[Clip]:
    """Made-up steady sounds, which few corpora have: coloured noise, most of it with a hum or whine."""
    rate, clips = front_end.sample_rate, []
    hertz = np.fft.rfftfreq(_MACHINE_S * rate, 1 / rate)
    for index in range(count):
        white = np.fft.rfft(random.standard_normal(_MACHINE_S * rate))
        spectrum = white / (hertz + 30) ** random.uniform(0, 1.2)
        if index % 3:
            pitch, order = rate / 400 * 30 ** random.random() ** 2, np.arange(1, random.integers(2, 20))
            bins = (order * pitch * _MACHINE_S).astype(int)
            size = (
                np.linalg.norm(spectrum) * 10 ** random.uniform(-0.7, 2) * random.random(len(order)) / order
            )
            spectrum[bins[bins < len(hertz)]] += size[bins < len(hertz)]
        samples = np.fft.irfft(spectrum)
        features = LogMel(front_end, rate).push((0.05 * samples / samples.std()).astype(np.float32))
        clips.append(Clip(f"machine {index}", "machines", features[2:]))
    return clips


class Joiner:
    """Makes streams from a corpus. Sound is levelled and varied, so that only its character tells excerpts apart.

    An excerpt may jump within its clip and a join may fade, so that a splice is no evidence either way.
    """

    def __init__(self, corpus: Corpus, random: np.random.Generator) -> None:
        self._random, self._sound = random, corpus.scaling.unit == "dB"
        self._clips = [clip.features for clip in corpus.clips]
        names = np.array([clip.group for clip in corpus.clips])
        self._groups = [np.flatnonzero(names == name) for name in np.unique(names)]
        chances = np.array([len(group) for group in self._groups]) ** 0.65
        self._chances = chances / chances.sum()

    def stream(self) -> Joined:
        random = self._random
        # Most streams stay within one kind of sound, where the joins are hardest to hear.
        kinds = random.choice(len(self._groups), 1 if random.random() < 0.7 else 4, p=self._chances)
        pool = np.concatenate([self._groups[kind] for kind in kinds])
        pool = pool if len(np.unique(pool)) > 2 else np.arange(len(self._clips))
        chosen = [int(random.choice(pool))]
        while len(chosen) < EXCERPTS:
            chosen.append(int(random.choice(pool[pool != chosen[-1]])))
        colouring = random.choice([0, 0, 1.5])
        excerpts = [self._excerpt(self._clips[clip], colouring) for clip in chosen]
        if self._sound and len(kinds) == 1 and random.random() < 0.3:
            excerpts = self._meeting(excerpts)
        features, bounds = self._join(excerpts, 0.35)
        return Joined(self._room(features) if self._sound else features, bounds, chosen)

    def _excerpt(self, clip: Floats, colouring: float) -> Floats:
        random, parts = self._random, []
        wanted = int(random.integers(300, 900))
        while wanted > 0:
            length = min(len(clip), max(wanted, 120), int(random.integers(200, 1200)))
            start = random.integers(len(clip) - length + 1)
            parts.append(clip[start : start + length] + np.float32(self._sound * random.normal(0, 1.2)))
            wanted -= length
        features = self._join(parts, 0.2)[0]
        if not self._sound:
            return features
        # A stretch along the bands makes another voice of the same recording.
        bands = features.shape[1]
        places = (np.arange(bands) * random.uniform(0.9, 1.1)).clip(0, bands - 1.001)
        below, share = places.astype(int), (places % 1).astype(np.float32)
        if random.random() < 0.7:
            features = features[:, below] * (1 - share) + features[:, below + 1] * share
        features = at_level(features + self._colour(bands, colouring), random.normal(0, 1.5))
        if random.random() < 0.2:  # a passing sound is an onset, not a change
            other = self._any_clip()
            length = min(len(other), len(features), int(random.integers(8, 70)))
            start, at = (random.integers(len(each) - length + 1) for each in (other, features))
            passing = at_level(other[start : start + length], random.uniform(-5, 12))
            features[at : at + length] = added(features[at : at + length], passing)
        return features

    def _meeting(self, excerpts: list[Floats]) -> list[Floats]:
        """As if all took turns before one far microphone: nearer in colour, with one echo and one noise floor."""
        random = self._random
        colours = np.array([to_decibels(to_power(excerpt).mean(0)) for excerpt in excerpts])
        smooth = gaussian_filter1d(colours - colours.mean(0), 4, axis=1)
        floor = to_power(
            colours.mean(0) * np.float32(random.uniform(0.5, 1)) + self._colour(colours.shape[1], 2)
        )
        floor *= 10 ** random.uniform(-3, -1.5) / floor.sum()
        kept = 10 ** (-0.06 / random.uniform(0.2, 0.8))  # 60 dB in so many seconds
        echo = random.uniform(0.1, 1)
        turns = []
        for excerpt, colour in zip(excerpts, smooth, strict=True):
            power = to_power(
                at_level(excerpt[: random.integers(200, 900)] - 0.6 * colour, random.normal(0, 3))
            )
            rest = random.integers(len(power))
            power[rest : rest + random.integers(80)] = 0
            around = floor + echo * lfilter([1 - kept], [1, -kept], power, 0).astype(np.float32)
            turns.append(
                to_decibels(power + around * to_power(3 * random.standard_normal(power.shape, np.float32)))
            )
        return turns

    def _any_clip(self) -> Floats:
        clip: Floats = self._clips[
            self._random.choice(self._groups[self._random.integers(len(self._groups))])
        ]
        return clip

    def _colour(self, bands: int, size: float) -> Floats:
        return equaliser(bands, 6, size, self._random).astype(np.float32)

    def _join(self, parts: Sequence[Floats], fading: float) -> tuple[Floats, list[int]]:
        pieces, bounds = [parts[0]], [0]
        for part in parts[1:]:
            last = pieces.pop()
            fade = (
                int(self._random.integers(10, 100)) if self._sound and self._random.random() < fading else 2
            )
            fade = min(fade, len(last) // 2, len(part) // 2)
            share = np.linspace(0, 1, fade + 2, dtype=np.float32)[1:-1, None]
            going, coming = last[len(last) - fade :], part[:fade]
            if self._sound:
                mixed = added(going + to_decibels(1 - share), coming + to_decibels(share))
            else:
                mixed = going * (1 - share) + coming * share
            pieces += [last[: len(last) - fade], mixed, part[fade:]]
            bounds.append(sum(map(len, pieces[:-2])) + fade // 2)
        return np.concatenate(pieces), [*bounds, sum(map(len, pieces))]

    def _room(self, features: Floats) -> Floats:
        """One microphone and gain for the whole stream, and for some, one background."""
        random = self._random
        if random.random() < 0.3:
            background = at_level(self._any_clip()[: len(features)], random.uniform(-35, -12))
            features = added(features, np.resize(background, features.shape))
        gain = random.uniform(-55, -32) if random.random() < 0.25 else random.uniform(-32, -10)
        heard: Floats = np.maximum(
            features + self._colour(features.shape[1], 1.5) + np.float32(gain), FLOOR_DB
        )
        return heard
