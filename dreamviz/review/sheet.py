"""One recording under review: its candidates, and the user's notes matched to them by time."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dream_engine.analysis.plan import RunPlan
from dream_engine.analysis.signal import Signal
from dream_engine.audio.sound import Sound
from dream_engine.events.detection import DEFAULT_SENSITIVITY, NOTHING, Findings, least_score
from dreamviz.panels.events_shown import Shown
from dreamviz.review.notes import ADDED, ALL_KINDS, REJECTED, VERDICTS, Note, Review

if TYPE_CHECKING:
    from dreamviz.session.document import Version
    from dreamviz.session.history import History

Entries = NDArray[Any]
ENTRY = np.dtype(
    [
        *((name, "f8") for name in ("anchor", "time", "end", "score")),
        *((name, "i4") for name in ("sheet", "candidate", "note")),  # indices, or -1
        ("kind", "u1"),  # an index of ALL_KINDS
        ("verdict", "u1"),  # and of VERDICTS
        ("kept", "?"),  # listed at any sensitivity
    ],
    align=True,
)
# By kind: how many seconds other settings may move an event, for it to be the same one.
REACH = 0.15, 0.75, 0.0
REJECTED_ENTRY = VERDICTS.index(REJECTED)


@dataclass(eq=False)
class Sheet:
    name: str
    run: RunPlan
    channel: int | None = None
    path: Path | None = None
    key: str | None = None  # its fingerprint, once that is needed; a recording has none until it is saved
    stated_start: datetime | None = None  # by the file
    review: Review = field(default_factory=Review)
    findings: Findings = NOTHING
    batched: Findings | None = None  # what a batch found with `run`
    history: "History[Version] | None" = None  # in a queue, of the changes to the cell while it was open
    sound: Sound | None = None  # unless it is in a queue
    _made: tuple[Findings, tuple[Note, ...], Entries] | None = None

    @property
    def start(self) -> datetime | None:
        return self.review.start or self.stated_start

    @property
    def audible(self) -> bool:
        return not isinstance(self.sound, Signal)

    def open_sound(self) -> Sound:
        """Reads the disk if the sheet is in a queue."""
        from dream_engine.audio.decode import AudioFile

        if self.sound:
            return self.sound
        assert self.path
        return AudioFile(self.path)

    def clock(self, seconds: float) -> datetime | None:
        return self.start and self.start + timedelta(seconds=seconds)

    @property
    def entries(self) -> Entries:
        """Every candidate, then the notes that match none. The same array until either changes."""
        notes = self.review.notes
        if not self._made or self._made[0] is not self.findings or self._made[1] is not notes:
            self._made = self.findings, notes, _entries(self.findings, notes)
        return self._made[2]

    def note(self, entry: Any) -> Note:
        """An entry as the user left it, or else as it was detected."""
        score = float(entry["score"])
        if entry["note"] >= 0:
            return self.review.notes[int(entry["note"])]._replace(score=score)
        time, index = float(entry["time"]), entry["candidate"]
        band = float(self.findings.low[index]), float(self.findings.high[index])
        return Note(ALL_KINDS[entry["kind"]], time, time, float(entry["end"]), "", "", score, *band)

    def shown(self, sensitivity: float, current: Note | None = None) -> Shown:
        """For the panels to mark."""
        entries = self.entries.compress(listed(self.entries, sensitivity))
        entries = entries.take(entries["time"].argsort())
        return Shown(
            time=entries["time"].copy(),
            score=entries["score"],
            kind=entries["kind"],
            rejected=entries["verdict"] == REJECTED_ENTRY,
            least_score=least_score(sensitivity),
            current=current.as_label() if current else None,
            normal=self.review.normal,
            reference=self.review.reference,
        )


def stored_sensitivity(value: object) -> float:
    return value if isinstance(value, float) and 0 <= value <= 1 else DEFAULT_SENSITIVITY


def listed(entries: Entries, sensitivity: float) -> NDArray[np.bool_]:
    chosen: NDArray[np.bool_] = (entries["score"] >= least_score(sensitivity)) & (entries["candidate"] >= 0)
    return chosen | entries["kept"]  # type: ignore[no-any-return]


def _entries(findings: Findings, notes: tuple[Note, ...]) -> Entries:
    found = np.zeros(len(findings), ENTRY)
    for name in ("time", "end", "score", "kind"):
        found[name] = getattr(findings, name)
    found["anchor"], found["candidate"], found["note"] = findings.time, np.arange(len(found)), -1
    if not notes:
        return found
    kinds, anchors, times, ends, verdicts, _, scores, *_ = zip(*notes, strict=True)
    noted = np.zeros(len(notes), ENTRY)
    noted["anchor"], noted["time"], noted["end"], noted["score"] = anchors, times, ends, scores
    noted["kind"], noted["verdict"] = list(map(ALL_KINDS.index, kinds)), list(map(VERDICTS.index, verdicts))
    noted["kept"] = (noted["verdict"] != REJECTED_ENTRY) | (noted["kind"] == ALL_KINDS.index(ADDED))
    noted["note"], noted["candidate"] = np.arange(len(notes)), _matches(findings, noted)
    matched = noted["candidate"] >= 0
    candidates = noted["candidate"][matched]
    noted["score"][matched] = findings.score[candidates]
    found[candidates] = noted[matched]
    return np.concatenate((found, noted[~matched]))


def _matches(findings: Findings, noted: Entries) -> NDArray[np.intp]:
    """Each note's nearest candidate of its kind, or -1. Of two notes that want one, the nearer gets it."""
    matches = np.full(len(noted), -1)
    for kind, reach in enumerate(REACH):
        candidates, notes = np.flatnonzero(findings.kind == kind), np.flatnonzero(noted["kind"] == kind)
        if len(candidates) and len(notes):
            times, anchors = findings.time[candidates], noted["anchor"][notes]
            nearest = np.searchsorted((times[1:] + times[:-1]) / 2, anchors)
            distance = np.abs(times[nearest] - anchors)
            order = distance.argsort(kind="stable")
            first = order[np.unique(nearest[order], return_index=True)[1]]
            first = first[distance[first] <= reach]
            matches[notes[first]] = candidates[nearest[first]]
    return matches
