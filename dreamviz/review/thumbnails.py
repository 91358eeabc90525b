"""Small spectrograms of the rows on screen, made by a job from the audio itself."""

from collections import OrderedDict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dream_engine.analysis.signal import Signal
from dream_engine.audio.sound import Sound
from dream_engine.errors import DreamvizError
from dreamviz.panels.events_excerpt import excerpt
from dreamviz.review.listing import Listing
from dreamviz.review.sheet import Sheet
from dreamviz.session.jobs import Job, Jobs

Levels = NDArray[np.uint8]  # (bands, frames), the highest band first; empty if the audio cannot be read
_KEPT = 500
_LEAST_RANGE_DB = 30


class Wish(NamedTuple):
    sheet: Sheet
    channel: int | None
    start: float  # seconds
    stop: float

    @classmethod
    def of(cls, listing: Listing, row: int) -> "Wish":
        sheet, time = listing.sheet(row), float(listing.entries["time"][row])
        before, after = (2.0, 2.0) if listing.spot(row).kind == "change" else (0.4, 1.0)
        return cls(sheet, sheet.channel, time - before, time + after)


class Thumbnails:
    def __init__(self, jobs: Jobs, arrived: Callable[[], object]) -> None:
        self.made: OrderedDict[Wish, Levels] = OrderedDict()
        self._jobs, self._arrived = jobs, arrived
        self._wanted: list[Wish] = []
        self._busy = False

    def want(self, wishes: Iterable[Wish]) -> None:
        """These, and no longer those that were wanted before."""
        self._wanted = [wish for wish in wishes if wish not in self.made]
        if self._wanted and not self._busy:
            self._busy, wanted = True, self._wanted
            self._jobs.start(Job(""), lambda: self._make(wanted), self._done)

    def _make(self, wishes: list[Wish]) -> None:
        sounds: dict[Sheet, Sound] = {}
        for wish in wishes:
            if wish in self._wanted:
                try:
                    sounds[wish.sheet] = sounds.get(wish.sheet) or wish.sheet.open_sound()
                    levels = _levels(sounds[wish.sheet], wish)
                except DreamvizError:  # choosing the row says what is wrong
                    levels = np.empty((0, 0), np.uint8)
                self._jobs.post(lambda wish=wish, levels=levels: self._take(wish, levels))  # type: ignore[misc]

    def _take(self, wish: Wish, levels: Levels) -> None:
        self.made[wish] = levels
        if len(self.made) > _KEPT:
            self.made.popitem(last=False)
        self._arrived()

    def _done(self, _: None) -> None:
        self._busy = False
        self.want(self._wanted)


def _levels(sound: Sound, wish: Wish) -> Levels:
    front_end = wish.sheet.run.model.front_end
    if isinstance(sound, Signal) or not front_end:
        return np.empty((0, 0), np.uint8)
    start, stop = (round(seconds * front_end.frame_rate) for seconds in (wish.start, wish.stop))
    frames = excerpt(sound, wish.channel, front_end, max(0, start), stop)
    levels = np.zeros((stop - start, frames.shape[1]), np.uint8)
    if len(frames):  # each on its own scale, so that a faint call shows as well as a loud one
        low = max(float(np.percentile(frames, 10)), float(frames.max()) - 70)
        shares = (frames - low) / max(float(frames.max()) - low, _LEAST_RANGE_DB)
        levels[max(0, -start) :][: len(frames)] = 255 * shares.clip(0, 1)
    return np.ascontiguousarray(levels.T[::-1])
