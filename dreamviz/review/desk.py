"""All that a reviewer can do, with no Qt in it. Every method is for the session's thread, and returns at once."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dream_engine.errors import DreamvizError
from dream_engine.events.detection import ALIKE, CHANGE, DEFAULT_SENSITIVITY
from dream_engine.exchange.label import SPEAKER
from dream_engine.exchange.scoring import Comparison, compare
from dreamviz.review.listing import Choice, Example, Listing, Spot, likeness_to
from dreamviz.review.notes import ACCEPTED, ADDED, ALL_KINDS, REJECTED, Note, Review
from dreamviz.review.sheet import Sheet, stored_sensitivity
from dreamviz.review.shelf import Input, Shelf

if TYPE_CHECKING:
    from dream_engine.batch.settings import Settings
    from dreamviz.session.session import Session

TOLERANCE_S = 0.5  # between an event and a reference label
_CONTEXT_S = {"onset": 0.8, "change": 2.5, ADDED: 0.8}  # heard on either side
_MOST_STEPS = 500  # of undo
_SPAN_S = 12.0  # seen around an event
_SENSITIVITY = "sensitivity"  # its key in the extras of a saved analysis


class _Step(NamedTuple):
    undo: Callable[[], object]
    redo: Callable[[], object]


class Desk:
    def __init__(self, session: "Session") -> None:
        self.session, self.choice = session, Choice()
        self.shelf = Shelf(session, self._begin, self._relist)
        self.current: Spot | None = None
        self.past: list[_Step] = []
        self.future: list[_Step] = []
        self._last_row = 0  # where to go on from if the current event leaves the table
        self._shown_for: object = None
        self._compared: tuple[object, Comparison | None] = None, None

    @cached_property
    def listing(self) -> Listing:
        """Another object whenever anything in it has changed."""
        return Listing(self.shelf.sheets, self.choice)

    @cached_property
    def row(self) -> int | None:
        """That of the current event, if it is listed."""
        row = self.listing.row_of(self.current)
        self._last_row = self._last_row if row is None else row
        return row

    @property
    def note(self) -> Note | None:
        return None if self.row is None else self.listing.note(self.row)

    def update(self) -> None:
        """Called a dozen times a second: takes in new findings, and tells the panels what to mark."""
        self.shelf.update()
        document, sheet = self.session.document, self.shelf.open
        if document and sheet:
            review, sensitivity = sheet.review, self.choice.sensitivity
            if (state := (document, sheet.findings, review, sensitivity, self.current)) != self._shown_for:
                note = self.note if self.current and self.current.sheet is sheet else None
                self._shown_for, document.events = state, sheet.shown(sensitivity, note)
                if sensitivity != document.extras.get(_SENSITIVITY, DEFAULT_SENSITIVITY):
                    document.extras[_SENSITIVITY] = sensitivity

    def choose(self, **fields: Any) -> None:
        """Change the sensitivity, a filter or the order."""
        self.choice = self.choice._replace(**fields)
        self._relist()

    def nudge_sensitivity(self, by: float) -> None:
        self.choose(sensitivity=min(1.0, max(0.0, round(self.choice.sensitivity + by, 2))))

    def go(self, row: int, *, play: bool = True, frame: bool = True) -> None:
        """Open the row's recording at its event. With `frame`, zoom to it."""
        spot, note = self.listing.spot(row), self.listing.note(row)
        self._point_at(spot)

        def arrive() -> None:
            if not (transport := self.session.transport):
                return
            view, context = transport.view, _CONTEXT_S[note.kind] * transport.view.pace
            transport.pause()
            transport.scrub(note.time - context * play)
            if frame:
                view.selection = None
                view.span = min(max(_SPAN_S * view.pace, 2 * (note.end - note.time)), max(view.duration, 1.0))
                view.move_to((note.time + note.end - view.span) / 2)
            if play:
                transport.play(min(note.end + context, view.duration))

        self.shelf.visit(spot.sheet, arrive)

    def step(self, by: int) -> None:
        """To the next row, or for -1 the one before."""
        row = self._last_row - (by < 0) if self.row is None else self.row + by
        if 0 <= (row := min(row, len(self.listing) - (self.row is None))) < len(self.listing):
            self.go(row)
        else:
            self.session.notices.news = f"That is the {'end' if by > 0 else 'top'} of the list."

    def replay(self) -> None:
        self.step(1) if self.row is None else self.go(self.row)

    def judge(self, verdict: str) -> None:
        """Give the current event a verdict, and play the next."""
        if self.row is None or not (note := self.note):
            return
        following = self.listing.spot(self.row + 1) if self.row + 1 < len(self.listing) else None
        self.write(self.listing.sheet(self.row), note._replace(verdict=verdict))
        if (row := self.listing.row_of(following)) is not None:
            self.go(row)

    def clear(self) -> None:
        """Take back all that was said of the current event. One that was added goes."""
        if self.row is not None and (note := self.note):
            sheet = self.listing.sheet(self.row)
            self._change({sheet: sheet.review.with_notes(without=[note.place])})

    def add(self) -> None:
        """An event over the selection, or else at the playhead."""
        if (sheet := self.shelf.open) and (span := self._marked_span()):
            self.choose(kind=None, verdict=None, **self._unlike())
            self._point_at(Spot(sheet, ADDED, span[0]))
            self.write(sheet, Note(ADDED, span[0], *span, ACCEPTED))

    def move(self) -> None:
        """The current event to the selection, or else to start at the playhead."""
        sheet, note, span = self.shelf.open, self.note, self._marked_span()
        if sheet and note and span and self.current and self.current.sheet is sheet:
            end = span[1] if span[1] > span[0] else span[0] + note.end - note.time
            self.write(sheet, note._replace(time=span[0], end=end))

    def write(self, sheet: Sheet, note: Note) -> None:
        self._change({sheet: sheet.review.with_notes([note])})

    def amend(self, sheet: Sheet, **fields: Any) -> None:
        """Set a review's start, normal stretch or reference."""
        self._change({sheet: replace(sheet.review, **fields)})

    @property
    def example(self) -> Example | None:
        """The current event, if it was detected and so has a signature."""
        if self.row is None or (index := self.listing.entries["candidate"][self.row]) < 0:
            return None
        note, findings = self.listing.note(self.row), self.listing.sheet(self.row).findings
        return Example(note.kind, note.time, tuple(findings.signature[index].tolist()))

    def toggle_alike(self) -> None:
        """List the events that resemble the current one, the closest first, or else all again."""
        if self.choice.like:
            self.choose(**self._unlike())
        elif example := self.example:
            self.choose(like=example, order="likeness", descending=True)

    def reject_alike(self) -> None:
        """Reject the current event, and the listed ones like it that have no verdict."""
        if not (example := self.example):
            return
        entries, reviews, count = self.listing.entries, {}, 0
        open_to_it = (entries["verdict"] == 0) | (np.arange(len(entries)) == self.row)
        for index, sheet in enumerate(self.listing.sheets):
            own = entries[open_to_it & (entries["sheet"] == index)]
            if len(alike := own[likeness_to(example, sheet, own) >= ALIKE]):
                notes = (sheet.note(entry)._replace(verdict=REJECTED) for entry in alike)
                reviews[sheet], count = sheet.review.with_notes(notes), count + len(alike)
        self._change(reviews)
        self.session.notices.news = f"Rejected {count:,} event{'s' * (count != 1)}."

    def forget(self, name: str) -> None:
        """Drop the open recording's "normal" stretch or its "reference"."""
        if sheet := self.shelf.open:
            self.amend(sheet, **{name: getattr(Review(), name)})

    def take_normal(self) -> None:
        """Measure drift from the selection."""
        if (sheet := self.shelf.open) and (transport := self.session.transport):
            if transport.view.selection:
                self.amend(sheet, normal=transport.view.selection)
                transport.view.selection = None
            else:
                self.session.notices.news = (
                    "First select a stretch that is normal: Shift-drag, or press I and O."
                )

    def use(self, wanted: Input) -> None:
        before = self.shelf.input
        try:
            if wanted != before:
                self._do(_Step(lambda: self.shelf.use(before), lambda: self.shelf.use(wanted)))
        except DreamvizError as error:
            self.session.notices.trouble(error, topic="review")

    def analyse_folder(self, wanted: "Settings") -> None:
        if folder := self.shelf.folder:
            before = folder.settings
            self._do(_Step(lambda: folder.analyse(before), lambda: folder.analyse(wanted)))

    def undo(self) -> None:
        if self.past:
            self.future.append(self.past.pop())
            self.future[-1].undo()

    def redo(self) -> None:
        if self.future:
            self.past.append(self.future.pop())
            self.past[-1].redo()

    @property
    def comparison(self) -> Comparison | None:
        """The open recording's detected events, whatever their verdicts, against its reference."""
        if not (sheet := self.shelf.open) or not (reference := sheet.review.reference):
            return None
        findings, choice = sheet.findings, self.choice
        if (state := (findings, reference, choice.sensitivity, choice.kind)) != self._compared[0]:
            chosen = findings.chosen(choice.sensitivity)
            if choice.kind:
                chosen = chosen[findings.kind[chosen] == ALL_KINDS.index(choice.kind)]
            elif all(label.kind == SPEAKER for label in reference):
                chosen = chosen[findings.kind[chosen] == CHANGE]
            self._compared = state, compare(findings.at(chosen), reference, TOLERANCE_S)
        return self._compared[1]

    def _do(self, step: _Step) -> None:
        step.redo()
        self.past = [*self.past[1 - _MOST_STEPS :], step]
        self.future.clear()

    def _change(self, reviews: Mapping[Sheet, Review]) -> None:
        before, spot = {sheet: sheet.review for sheet in reviews}, self.current

        def apply(wanted: Mapping[Sheet, Review]) -> None:
            for sheet, review in wanted.items():
                self.shelf.keep(sheet, replace(review, marks=sheet.review.marks))
            self._relist()
            if spot != self.current and (row := self.listing.row_of(spot)) is not None:
                self.go(row, play=False)

        self._do(_Step(lambda: apply(before), lambda: apply(reviews)))

    def _marked_span(self) -> tuple[float, float] | None:
        view = self.session.transport.view if self.session.transport else None
        return (view.selection or (view.playhead, view.playhead)) if view else None

    def _unlike(self) -> dict[str, Any]:
        return {"like": None} | ({"order": "score"} if self.choice.order == "likeness" else {})

    def _point_at(self, spot: Spot | None) -> None:
        self.current = spot
        vars(self).pop("row", None)

    def _relist(self) -> None:
        vars(self).pop("listing", None)
        self._point_at(self.current)

    def _begin(self) -> None:
        """Other recordings are under review."""
        folder, document = self.shelf.folder, self.session.document
        self.past, self.future, self.current, self._last_row, self._shown_for = [], [], None, 0, None
        wanted = document.extras.get(_SENSITIVITY) if document else folder and folder.settings.sensitivity
        self.choose(sensitivity=stored_sensitivity(wanted), kind=None, verdict=None, **self._unlike())
