"""The sound that an analysis hears, and how to read it while it grows."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from dream_engine.analysis.signal import Signal
from dream_engine.arrays import Floats
from dream_engine.audio.sound import Sound, mono
from dream_engine.errors import AudioError
from dream_engine.files import stamp_of

LONGEST_HOURS = 48
_PATIENCE_S = 0.1  # how long a reader goes without a chance to stop


@dataclass(eq=False)
class Source:
    sound: Sound
    channel: int | None = None  # None is the mean of all
    # Spans of samples that the cell must not hear: dropouts, and our own playback. Each is
    # entered here before its samples reach the sound.
    gaps: list[tuple[int, int]] = field(default_factory=list)
    growing: bool = False  # a microphone is adding to the sound
    embedded: bool = False  # the user has no file of it, so a saved analysis must hold the audio

    def __post_init__(self) -> None:
        self.grown = threading.Condition()
        self.embedded = self.embedded or self.sound.path is None or not self.audible
        # A file is saved by reference, which is right only while it is the file that was analysed.
        self.stamp = None if self.embedded else stamp_of(self.sound.path)
        last = self.sound.channels - 1
        if self.channel is not None and self.channel not in range(last + 1):
            raise AudioError(
                f"{self.sound.name} has no channel {self.channel!r}. Choose one from 0 to {last}."
            )
        self.check_length(self.sound.length)

    @property
    def audible(self) -> bool:
        """False for a signal, which is frames already, and has nothing to play or to save as audio."""
        return not isinstance(self.sound, Signal)

    @property
    def duration(self) -> float:
        """In seconds; for a file that has not been read to its end, an estimate."""
        return self.sound.length / self.sound.sample_rate

    def check_length(self, samples: int) -> None:
        if self.audible and samples > LONGEST_HOURS * 3600 * self.sound.sample_rate:
            raise AudioError(
                f"{self.sound.name} is over the limit of {LONGEST_HOURS} hours. Cut it into parts."
            )

    def add_gap(self, start: int, stop: int) -> None:
        if self.gaps and self.gaps[-1][1] == start:
            self.gaps[-1] = self.gaps[-1][0], stop
        else:
            self.gaps.append((start, stop))

    def announce(self, *, growing: bool) -> None:
        """Wake the readers: the sound has grown, or has stopped growing."""
        with self.grown:
            self.growing = growing
            self.grown.notify_all()

    def blocks(self) -> Iterator[Floats]:
        """Mono samples from the start. While the sound grows, waits for more, with an empty block now and then."""
        position = 0
        while True:
            last = not self.growing
            for block in self.sound.blocks(position):
                position += len(block)
                self.check_length(position)
                yield mono(block, self.channel)
            if last:
                return
            with self.grown:
                idle = self.growing and position >= self.sound.length and not self.grown.wait(_PATIENCE_S)
            if idle:
                yield np.empty(0, np.float32)
