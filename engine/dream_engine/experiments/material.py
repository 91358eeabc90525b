"""The audio of an experiment, with what is fitted on kept apart from what is measured on."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from dream_engine.arrays import Floats
from dream_engine.audio.decode import AudioFile
from dream_engine.audio.discover import find_audio
from dream_engine.audio.frontend import FrontEnd, LogMel
from dream_engine.audio.resample import Resampler
from dream_engine.audio.sound import mono, span_blocks
from dream_engine.dream.inputs import Scaling
from dream_engine.dream.model import Model
from dream_engine.errors import AudioError, ModelError
from dream_engine.experiments.progress import Progress, counted, unwatched
from dream_engine.files import PathLike, bundled
from dream_engine.training.corpus import Clip, Corpus

T = TypeVar("T")
MOST_FILES, MOST_SECONDS = 120, 3600  # to measure on; a quick run takes a quarter and a twelfth
_LONGEST_S, _SHORTEST_S = 60, 1.5  # of a take
_ENOUGH_FILES = 8  # to hold whole files out
_SILENT = 1e-7
UNSORTED = "audio"  # the group of files that are in no subfolder


class Take(NamedTuple):
    name: str
    group: str  # its subfolder, such as "speech"
    samples: Floats  # mono, at the model's rate


class Join(NamedTuple):
    """One sound that cuts to another."""

    features: Floats
    first: int  # the first frame whose window holds any of the second sound


def thinned(items: Sequence[T], most: int) -> list[T]:
    """At most so many, evenly spaced."""
    count = min(most, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def speech_among(takes: Sequence[Take]) -> list[Take]:
    """Those of a subfolder named speech; without one, all."""
    return [take for take in takes if take.group.lower() == "speech"] or list(takes)


@dataclass
class Material:
    takes: list[Take]  # for experiments that fit nothing
    front_end: FrontEnd
    scaling: Scaling
    about: str = ""
    train_folder: Path | None = None
    skipped: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, folder: PathLike | None, model: Model, quick: bool, progress: Progress) -> "Material":
        """The demo for None. Of a folder with train/ and dev/ in it, only dev/ is measured on."""
        if not model.front_end:
            raise ModelError(f"The model {model.name} was not trained on sound. Choose one that was.")
        material = cls([], model.front_end, model.scaling)
        if folder is None:
            material._read_demo()
            return material
        root = Path(folder)
        try:
            parts = {path.name.lower(): path for path in root.iterdir() if path.is_dir()}
        except OSError as error:
            raise AudioError(
                f"Cannot open the folder {folder}: {error.strerror}. Give a folder of audio."
            ) from error
        if "train" in parts and "dev" in parts:
            material.train_folder, root = parts["train"], parts["dev"]
        material._read_folder(root, quick, progress)
        return material

    @property
    def rate(self) -> int:
        return self.front_end.sample_rate

    def features(self, samples: Floats) -> Floats:
        """Log-mel frames, (frames, bands), in dB."""
        return LogMel(self.front_end, self.rate).push(samples.astype(np.float32), last=True)

    def joined(self, before: Floats, after: Floats) -> Join:
        first = max(0, (len(before) - self.front_end.window // 2) // self.front_end.hop + 1)
        return Join(self.features(np.concatenate((before, after))), first)

    def clips(self, takes: Iterable[Take]) -> Corpus:
        clips = [Clip(name, group, self.features(samples)) for name, group, samples in takes]
        return Corpus(clips, self.scaling, self.front_end)

    def split(self, progress: Progress = unwatched) -> tuple[Corpus, list[Take], str]:
        """What to fit on, what to measure on, and a sentence on how they were parted."""
        if self.train_folder:
            corpus = Corpus.read(
                self.train_folder, self.front_end, lambda done, total: progress(done / total)
            )
            self.skipped += corpus.skipped
            return corpus, self.takes, f"Models were fitted on {corpus.frames / 6000:.1f} minutes of train/."
        names = list(dict.fromkeys(take.name for take in self.takes))
        if len(names) >= _ENOUGH_FILES:
            aside = set(names[1::3])
            fitted = [take for take in self.takes if take.name not in aside]
            held = [take for take in self.takes if take.name in aside]
            return self.clips(fitted), held, "Every third file was held out of fitting, and measured on."
        cuts = [(take, len(take.samples) * 2 // 3) for take in self.takes]
        fitted = [take._replace(samples=take.samples[:cut]) for take, cut in cuts]
        held = [take._replace(samples=take.samples[cut:]) for take, cut in cuts]
        return (
            self.clips(fitted),
            held,
            "The last third of each clip was held out of fitting, and measured on.",
        )

    def _read_demo(self) -> None:
        samples = self._samples(bundled("demo.ogg"), MOST_SECONDS)
        for part in json.loads(bundled("demo.json").read_text(encoding="utf-8"))["parts"]:
            span = slice(round(part["start"] * self.rate), round(part["end"] * self.rate))
            self.takes.append(
                Take(part["label"], "speech" if "voice" in part["label"] else "signals", samples[span])
            )
        self.about = (
            f"The bundled demo is synthetic and only {len(samples) / self.rate:.0f} s long: "
            "it shows the method, and settles nothing."
        )

    def _read_folder(self, root: Path, quick: bool, progress: Progress) -> None:
        found = find_audio([root])
        paths = thinned(found, MOST_FILES // 4 if quick else MOST_FILES)
        for path in counted(paths, progress):
            try:
                samples = self._samples(path, MOST_SECONDS / (12 if quick else 1) / len(paths))
                if len(samples) < _SHORTEST_S * self.rate:
                    raise AudioError(f"{path} is under {_SHORTEST_S} s long.")
                pieces = np.array_split(samples, -(-len(samples) // (_LONGEST_S * self.rate)))
                if not (pieces := [piece for piece in pieces if np.abs(piece).max() > _SILENT]):
                    raise AudioError(f"{path} is silent.")
            except AudioError as error:
                self.skipped.append(str(error))
                continue
            name = path.relative_to(root)
            group = name.parts[0] if len(name.parts) > 1 else UNSORTED
            self.takes += [Take(name.as_posix(), group, piece) for piece in pieces]
        if not self.takes:
            cause = (
                f"None of its files can be used. {self.skipped[0]}"
                if found
                else "Choose a folder of recordings."
            )
            raise AudioError(f"There is no audio in {root}. {cause}")
        minutes = sum(len(take.samples) for take in self.takes) / self.rate / 60
        used = len(paths) - len(self.skipped)
        self.about = (
            f"Audio: {minutes:.1f} minutes from {used} of the {len(found)} files in {root.resolve().name}/."
        )

    def _samples(self, path: Path, seconds: float) -> Floats:
        sound = AudioFile(path)
        blocks = map(mono, span_blocks(sound, 0, round(seconds * sound.sample_rate)))
        nothing = np.empty(0, np.float32)
        if sound.sample_rate == self.rate:
            return np.concatenate([nothing, *blocks])
        resampler = Resampler(sound.sample_rate, self.rate)
        return np.concatenate([*map(resampler.push, blocks), resampler.push(nothing, last=True)])
