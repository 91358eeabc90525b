"""Print the scores of docs/model-card.md."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.material import pieces
from dream_engine.audio.decode import AudioFile
from dream_engine.audio.discover import find_audio
from dream_engine.audio.frontend import LogMel
from dream_engine.audio.sound import mono
from dream_engine.dream.model import Model, load_model
from dream_engine.experiments.claims.sleep import TONES, tone
from dream_engine.experiments.trial import Heard, hear, levelled
from dream_engine.training.corpus import Clip, Corpus
from dream_engine.training.scores import predictor, scores

NOISES = {"white": 0, "pink": 0.5, "brown": 1}  # the amplitude falls by this power of the frequency
SECONDS = 10


class Bench:
    def __init__(self, model: Model, folder: Path) -> None:
        self.model, self.folder = model, folder
        self.rate = model.front_end.sample_rate
        self.second = self.rate // model.front_end.hop  # in frames

    def noise(self, colour: str, dbfs: float = -20, seed: int = 0) -> np.ndarray:
        white = np.random.default_rng(seed).normal(size=SECONDS * self.rate)
        hertz = np.maximum(np.fft.rfftfreq(len(white), 1 / self.rate), 20)
        return levelled(np.fft.irfft(np.fft.rfft(white) / hertz ** NOISES[colour]), dbfs)

    def tone(self, name: str) -> np.ndarray:
        return tone(TONES[name], self.rate, SECONDS)

    def features(self, samples: np.ndarray, rate: int | None = None) -> np.ndarray:
        return LogMel(self.model.front_end, rate or self.rate).push(samples, last=True)

    def hear(self, *sounds: np.ndarray, **changes: float) -> Heard:
        features, parameters = (
            self.features(np.concatenate(sounds)),
            self.model.parameters._replace(**changes),
        )
        return Heard(*(trace[0] for trace in hear(self.model, features, [parameters])))

    def prediction(self) -> Iterator[str]:
        yield "| Sound | Error, dB² | Repeating the last frame | Ratio | Mean ratio of files |\n|---|---|---|---|---|"
        corpus, predict = Corpus.read(self.folder, self.model.front_end), predictor(self.model)
        quiet = []
        for sound in map(AudioFile, find_audio([self.folder / "speech"])):
            samples = levelled(mono(np.concatenate(list(sound.blocks()))), -70)
            quiet.append(Clip(sound.name, "speech at -70 dBFS", self.features(samples, sound.sample_rate)))
        for group, clips in corpus.having(corpus.clips + quiet).groups().items():
            score = scores(predict, corpus.having(clips))[group]
            each = np.mean([scores(predict, corpus.having([clip]))[group].ratio for clip in clips])
            yield f"| {group} | {score.error:.2f} | {score.repeat:.2f} | {score.ratio:.3f} | {each:.3f} |"

    def gate(self) -> Iterator[str]:
        yield "| Steady sound | Gate above 0.5 | Mean gate |\n|---|---|---|"
        sounds = {
            f"{name} noise, {dbfs} dBFS": self.noise(name, dbfs) for name in NOISES for dbfs in (-20, -60)
        }
        sounds |= {name: self.tone(name) for name in TONES}
        sounds["silence"] = np.zeros(SECONDS * self.rate, np.float32)
        for name, samples in sounds.items():
            surprise = self.hear(samples).surprise[self.second : -2]
            yield f"| {name} | {np.mean(surprise > 0.5):.1%} | {surprise.mean():.2f} |"

    def onsets(self) -> Iterator[str]:
        yield "| Sudden sound | Frames until the gate opens |\n|---|---|"
        tone, noise, hum = self.tone("880 Hz"), self.noise("white"), self.noise("pink", -40, seed=1)
        changes = {
            "a tone after silence": (0 * tone, tone),
            "white noise after a tone": (tone, noise),
            "another tone after a tone": (tone, self.tone("440 Hz")),
            "a tone over pink noise at -40 dBFS": (hum, hum[::-1] + tone),
            "a tone over white noise as loud": (noise, noise[::-1] + tone),
        }
        for name, (before, after) in changes.items():
            # Frame 0 is the first whose window holds any of the new sound.
            other = self.features(np.concatenate((before, before[::-1])))
            first = (self.features(np.concatenate((before, after))) != other).any(1).argmax()
            opened = np.flatnonzero(self.hear(before, after).surprise[first:][: self.second] > 0.5)
            yield f"| {name} | {opened[0] if len(opened) else 'stays shut'} |"

    def learning(self) -> Iterator[str]:
        yield "| Sound | Error, dB | With plasticity 0 | Sleep lowers the error on its return by |\n|---|---|---|---|"
        speech = np.concatenate(list(pieces(self.folder / "speech", self.rate, SECONDS)))
        for name in TONES:
            tone = self.tone(name)
            on, off = (self.hear(tone, learning=on).error[SECONDS // 2 * self.second : -2] for on in (1, 0))
            back = slice(2 * SECONDS * self.second, (2 * SECONDS + 2) * self.second)
            slept, awake = (np.square(self.hear(tone, speech, tone, sleep=on).error[back]) for on in (1, 0))
            yield f"| {name} | {on.mean():.1f} | {off.mean():.1f} | {1 - slept.sum() / awake.sum():.0%} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
    parser.add_argument("audio", type=Path, help="a subfolder for each kind of sound, one of them `speech`")
    parser.add_argument("--model", type=Path, help="another model than the bundled one")
    arguments = parser.parse_args()
    bench = Bench(load_model(arguments.model), arguments.audio)
    for table in (bench.prediction, bench.gate, bench.onsets, bench.learning):
        print(*table(), sep="\n", end="\n\n", flush=True)
