"""Features to train and measure on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dream_engine.arrays import Floats
from dream_engine.audio.decode import AudioFile
from dream_engine.audio.discover import find_audio
from dream_engine.audio.frontend import FLOOR_DB, FrontEnd, LogMel
from dream_engine.audio.sound import Sound, mono
from dream_engine.dream.inputs import Scaling
from dream_engine.errors import AudioError
from dream_engine.files import PathLike

MOST_FRAMES = 3_600_000  # ten hours, or 1.2 GB; a larger folder gives each file an equal share
SHORTEST_FRAMES = 50


class Clip(NamedTuple):
    name: str
    group: str  # the folder it is in, such as "speech"
    features: Floats  # (frames, inputs)


def log_mel(sound: Sound, front_end: FrontEnd, most_frames: int = MOST_FRAMES) -> Floats:
    stream = LogMel(front_end, sound.sample_rate)
    parts, frames = [], 0
    for block in sound.blocks():
        parts.append(stream.push(mono(block, None)))
        frames += len(parts[-1])
        if frames >= most_frames:
            break
    parts.append(stream.push(np.empty(0, np.float32), last=True))
    return np.concatenate(parts)[:most_frames]


@dataclass
class Corpus:
    clips: list[Clip]
    scaling: Scaling
    front_end: FrontEnd | None
    skipped: list[str] = field(default_factory=list)  # a message for each file that could not be used
    signal_rate: float | None = None  # frames a second, of signals that are not sound

    @classmethod
    def read(
        cls,
        folder: PathLike,
        front_end: FrontEnd,
        progress: Callable[[int, int], object] = lambda done, total: None,
    ) -> "Corpus":
        """Every audio file under a folder, grouped by its first subfolder."""
        if not Path(folder).exists():
            raise AudioError(f"There is no folder {folder}. Check the path.")
        corpus = cls([], Scaling.decibels(len(front_end.filters)), front_end)
        paths = find_audio([folder])
        for done, path in enumerate(paths, 1):
            share = max(SHORTEST_FRAMES, (MOST_FRAMES - corpus.frames) // (len(paths) - done + 1))
            try:
                features = log_mel(AudioFile(path), front_end, share)
                if len(features) < SHORTEST_FRAMES:
                    raise AudioError(f"{path} is under half a second long.")
                if features.max() <= FLOOR_DB + 0.01:
                    raise AudioError(f"{path} is silent.")
                parts = path.relative_to(folder).parts if path.is_relative_to(folder) else ()
                corpus.clips.append(Clip(path.name, parts[0] if len(parts) > 1 else "", features))
                corpus.frames += len(features)
            except AudioError as error:
                corpus.skipped.append(str(error))
            progress(done, len(paths))
        if not corpus.clips:
            cause = (
                f"None of its files can be used. {corpus.skipped[0]}"
                if paths
                else "Choose a folder of recordings, or give the frame rate of .npy signals."
            )
            raise AudioError(f"There is no audio in {folder}. {cause}")
        return corpus

    def __post_init__(self) -> None:
        self.frames = sum(len(clip.features) for clip in self.clips)

    @property
    def settings(self) -> dict[str, float]:
        """Where the default parameters, which are in dB, do not suit: a spread floor in this signal's unit."""
        if self.scaling.unit == "dB":
            return {}
        steps = [np.diff(clip.features[:20_000], axis=0) / self.scaling.size for clip in self.clips[:200]]
        step = np.sqrt(np.mean([np.square(each).mean() for each in steps]))
        # The default floor is about this share of how far sound moves from frame to frame.
        return {"spread_floor": float(f"{np.clip(0.3 * step, 0.01, 10):.2g}")}

    def having(self, clips: Iterable[Clip]) -> "Corpus":
        return Corpus(list(clips), self.scaling, self.front_end, signal_rate=self.signal_rate)

    def shortened(self, frames: int) -> "Corpus":
        """About so many frames in all: the same length from the start of each clip."""
        share = max(200, frames // len(self.clips))
        return self.having(clip._replace(features=clip.features[:share]) for clip in self.clips)

    def groups(self) -> dict[str, list[Clip]]:
        groups: dict[str, list[Clip]] = {}
        for clip in self.clips:
            groups.setdefault(clip.group, []).append(clip)
        return groups

    def split(self) -> tuple["Corpus", "Corpus"]:
        """What to fit on, and a part to choose by: every tenth clip of a group, or the ends of a few clips."""
        fit: list[Clip] = []
        aside: list[Clip] = []
        for clips in self.groups().values():
            if len(clips) >= 20:
                fit += [clip for index, clip in enumerate(clips) if index % 10 != 5]
                aside += clips[5::10]
                continue
            for clip in clips:
                cut = len(clip.features) * 9 // 10
                fit.append(clip._replace(features=clip.features[:cut]))
                aside.append(clip._replace(features=clip.features[cut:]))
        # Repeating the last frame makes no error where nothing moves, so no model can be measured against it.
        aside = [clip for clip in aside if (clip.features != clip.features[:1]).any()]
        if not aside:
            raise AudioError(
                "The last tenth of the data, which is set aside, is silent or constant. Trim it, or add more."
            )
        return self.having(fit), self.having(aside)
