"""Which recordings are under review: the open sound or a folder. Keeps their sheets current, and saved."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dream_engine.analysis.plan import Plan, RunPlan
from dream_engine.dream.model import Model
from dream_engine.errors import DreamvizError
from dream_engine.events.band import Band, checked_band
from dream_engine.events.detection import Findings
from dreamviz.review.notes import Review
from dreamviz.review.sheet import Sheet
from dreamviz.review.store import EXTRA, Keeper, fingerprint
from dreamviz.session import plans
from dreamviz.session.document import Document
from dreamviz.session.jobs import Job

if TYPE_CHECKING:
    from dreamviz.review.folder import Folder
    from dreamviz.session.session import Session

LOOK_EVERY_S = 0.5  # for new events, while a sound is being analysed


class Input(NamedTuple):
    channel: int | None = None  # from 0; None is the mean of all
    gain: float = 0.0  # dB
    band: Band = None


def _cell_of(run: RunPlan) -> tuple[Model, dict[str, float]]:
    """Its model, and the last value of each parameter that is set."""
    return run.model, {edit.name: edit.value for edit in run.edits if edit.kind == "set"}


class Shelf:
    def __init__(self, session: "Session", emptied: Callable[[], None], changed: Callable[[], None]) -> None:
        """`emptied` hears when other recordings take the place of these, and `changed` of new findings."""
        self.folder: Folder | None = None
        self.open: Sheet | None = None  # that of the session's document, once its review has been read
        self._session, self._emptied, self._changed = session, emptied, changed
        self._keeper = Keeper()
        self._document: Document | None = None
        self._visit: Job | None = None
        self._arrived_with: RunPlan | None = None  # the run of a queue's open file, when it was opened
        self._seen: object = None  # how far the analysis was at the last look
        self._look: Job | None = None
        self._looked_at = 0.0

    @property
    def sheets(self) -> list[Sheet]:
        return self.folder.sheets if self.folder else [self.open] if self.open else []

    @property
    def settled(self) -> bool:
        """Whether the sheets show all that the engine has found so far."""
        if self._document is not self._session.document or (self._document and not self.open):
            return False
        return not self._look and self._news() in (None, self._seen)

    def update(self) -> None:
        document = self._session.document
        if document is not self._document:
            self._document = document
            self._empty()
            if document:
                self._load(document)
        if not (document and (sheet := self.open)):
            return
        if not self.folder:
            sheet.run, sheet.channel = document.version.run, document.source.channel
        else:
            self._keep_marks(sheet, document)
            if document.version.run == sheet.run and sheet.batched is not None:
                self._found(sheet, sheet.batched)
                self._seen = None
        due = document.engine.settled or time.monotonic() - self._looked_at > LOOK_EVERY_S
        if due and not self._look and (news := self._news()) not in (None, self._seen):
            self._look_at(document, sheet, news)

    def keep(self, sheet: Sheet, review: Review) -> None:
        """Make this the sheet's review, and save it."""
        review = review.after(sheet.review)
        for each in {sheet, *(other for other in self.sheets if sheet.key and other.key == sheet.key)}:
            each.review = review  # copies of one file share it
        if self._document and self.open and self.open.review is review:
            self._document.extras[EXTRA] = review.describe()
            self._document.review_saved = bool(sheet.key or sheet.path)
        if key := sheet.key or sheet.path:
            self._keeper.put(key, review)
            self._flush()

    def audio_saved(self, document: Document, key: str) -> None:
        """From now on the open recording's review is also that of the file with this fingerprint."""
        if document is self._document and (sheet := self.open) and document.recording:
            sheet.key = key
            if sheet.review.changed:
                self.keep(sheet, sheet.review)

    def open_folder(self, path: Path) -> None:
        session, ticket = self._session, self._session.begin_opening()

        def work() -> "Folder":
            from dreamviz.review.folder import Folder

            return Folder(path, session, self._keeper, self._folder_changed)

        def opened(folder: "Folder") -> None:
            if not session.still_opening(ticket):
                return
            session.close_document()
            session.notices.withdraw("open")
            self._document = None
            self._empty(folder)
            folder.name_problems() if folder.batched else folder.analyse()
            session.show_queue()

        session.jobs.start(
            Job(f"Opening {path.name}"),
            work,
            opened,
            lambda error: session.notices.trouble(error, topic="open"),
        )

    def visit(self, sheet: Sheet, then: Callable[[], object]) -> None:
        """Make the sheet's recording the open sound: as it was left, or else with the batch's settings."""
        session = self._session
        document = session.document
        if sheet is self.open and document and document.source.channel == sheet.channel:
            if self.visiting:
                session.begin_opening()  # an earlier row's file is on its way
            then()
            return
        ticket = session.begin_opening()
        path = sheet.path
        assert path

        def opened(plan: Plan) -> None:
            self.update()
            if session.still_opening(ticket):
                self._offer_for_all()
                self._arrive(sheet, plan)
                then()

        def work() -> Plan:
            plan = plans.of_file(path, sheet.run, sheet.channel)
            sheet.key = sheet.key or fingerprint(path)
            return plan

        self._visit = session.jobs.start(Job(""), work, opened)

    @property
    def visiting(self) -> bool:
        """Whether a sheet's recording is on its way."""
        return self._visit in self._session.jobs.running

    @property
    def input(self) -> Input:
        if self.folder:
            settings = self.folder.settings
            return Input(settings.channel, settings.parameters.get("gain", 0.0), settings.band)
        if document := self._document:
            return Input(document.source.channel, document.parameters_at(0).gain, document.version.run.band)
        return Input()

    def use(self, wanted: Input) -> None:
        """Analyse again, from the start. Raises if the band or the channel does not exist."""
        session, document = self._session, self._document
        if self.folder:
            settings = self.folder.settings
            parameters = {**settings.parameters, "gain": wanted.gain}
            settings = replace(settings, channel=wanted.channel, band=wanted.band, parameters=parameters)
            if self.open:
                checked_band(wanted.band, self.open.run.model.front_end)
            self.folder.analyse(settings)
        elif document:
            band = checked_band(wanted.band, document.version.run.model.front_end)
            if wanted.channel != document.source.channel:
                document = self._document = session.use_channel(wanted.channel)
            if wanted.gain != self.input.gain:
                document.set_parameters({"gain": wanted.gain}, 0, "input")
            document.set_band(band, "input")

    def _arrive(self, sheet: Sheet, plan: Plan) -> None:
        plan.runs = sheet.history.now.runs if sheet.history else [sheet.run]
        plan.marks, plan.extras = sheet.review.marks, {EXTRA: sheet.review.describe()}
        document = self._session.adopt(plan).document
        if sheet.history:
            document.history = sheet.history
            document.set_marks(list(plan.marks))  # a copy of the file may have changed them
        sheet.history, self._arrived_with = document.history, document.version.run
        self._document, self.open, self._seen = document, sheet, None

    def _offer_for_all(self) -> None:
        """On leaving a file whose parameters or model were changed, as the next one will not have them."""
        folder, sheet, session = self.folder, self.open, self._session
        if not (folder and sheet and sheet.history):
            return
        run = sheet.history.now.run
        model, values = wanted = _cell_of(run)
        if run != self._arrived_with and wanted != _cell_of(sheet.run):
            step = (
                "Use them for all files",
                lambda: session.desk.analyse_folder(replace(folder.settings, model=model, parameters=values)),
            )
            text = f"Your changes to the cell stay with {sheet.name}; the other files do not have them."
            session.notices.tell(text, step, topic="review")

    def _empty(self, folder: "Folder | None" = None) -> None:
        if self.folder:
            self.folder.close()
        self.folder, self.open, self._seen = folder, None, None
        self._session.notices.withdraw("review")
        self._emptied()

    def _folder_changed(self) -> None:
        document, sheet = self._document, self.open
        if document and sheet and self.folder:
            inputs = document.source.channel, document.history.first.run
            if sheet not in self.folder.sheets or inputs != (sheet.channel, sheet.run):
                self._session.close_document()  # it was opened with the settings before
                self._document = self.open = None
        self._changed()

    def _load(self, document: Document) -> None:
        sound, recording, saved = document.source.sound, document.recording, document.extras.get(EXTRA)
        sheet = Sheet(sound.name, document.version.run, document.source.channel, sound.path, sound=sound)
        problems: list[DreamvizError] = []

        def work() -> bool:
            """Returns whether the document's own copy could be read."""
            from dream_engine.exchange.start_time import start_time

            if recording:
                sheet.stated_start = recording.started
            elif sound.path:
                sheet.stated_start = start_time(sound.path)
            try:
                if sound.path:
                    sheet.key = fingerprint(sound.path)
                    sheet.review = self._keeper.get(sheet.key)
            except DreamvizError as error:
                problems.append(error)
            try:
                if saved:
                    sheet.review = sheet.review.merged(Review.from_description(saved, document.title))
            except DreamvizError as error:
                problems.append(error)
                return False
            return True

        def loaded(readable: bool) -> None:
            if self.folder or not self._document or self._document.source.sound is not sound:
                return
            self.open, extras = sheet, self._document.extras
            if not readable:
                extras[f"unread {EXTRA}"] = extras.pop(EXTRA)
            if sheet.review.changed:
                extras[EXTRA] = sheet.review.describe()
            if sheet.review.marks and not (document.path or document.version.marks):
                document.set_marks(list(sheet.review.marks))
                document.saved = document.version
            for problem in problems:
                self._session.notices.trouble(problem, topic="review")
            self._changed()

        self._session.jobs.start(Job(""), work, loaded)

    def _news(self) -> object:
        """How far the analysis is, or None while it has nothing better than what the sheet shows."""
        document, sheet = self._document, self.open
        if not (document and sheet and document.engine.current and (tracks := document.engine.tracks)):
            return None
        run, outdated = tracks[0]
        if outdated or (self.folder and (document.version.run == sheet.run or not document.engine.settled)):
            return None
        return run, run.frames, run.features.finished

    def _look_at(self, document: Document, sheet: Sheet, news: object) -> None:
        def done(findings: Findings) -> None:
            self._look, self._looked_at = None, time.monotonic()
            if sheet is self.open:
                self._found(sheet, findings)

        def failed(error: Exception) -> None:
            self._look = None
            self._session.notices.trouble(error, topic="review")

        assert document.analysis
        self._seen = news
        self._look = self._session.jobs.start(Job(""), document.analysis.findings, done, failed)

    def _found(self, sheet: Sheet, findings: Findings) -> None:
        if findings is not sheet.findings:
            sheet.findings = findings
            self._changed()

    def _keep_marks(self, sheet: Sheet, document: Document) -> None:
        """So that moving through a queue has nothing to ask about."""
        if document.version.marks != sheet.review.marks:
            self.keep(sheet, replace(sheet.review, marks=document.version.marks))
        if not document.path:
            document.saved = document.version

    def _flush(self) -> None:
        notices, topic = self._session.notices, "review unsaved"

        def saved(_: None) -> None:
            notices.withdraw(topic)
            if self._document and (sheet := self.open) and (sheet.key or sheet.path):
                self._document.review_saved = True

        def failed(error: Exception) -> None:
            if self._document and self.open and self.open.review.changed:
                self._document.review_saved = False  # so that leaving offers to save it in a file
            notices.tell(f"Your review is not saved yet. {error}", ("Try again", self._flush), topic=topic)

        self._session.jobs.start(Job("", essential=True), self._keeper.flush, saved, failed)
