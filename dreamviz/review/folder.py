"""A folder as one queue: a batch's results, or recordings that are analysed into the user's cache."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dream_engine.audio.discover import find_audio
from dream_engine.batch.ledger import Ledger
from dream_engine.batch.results import Result, is_batch, read_results
from dream_engine.batch.run import Report, run_batch
from dream_engine.batch.settings import Settings
from dream_engine.dream.model import Model, load_model
from dream_engine.errors import AudioError, DreamvizError
from dream_engine.files import Stamp, stamp_of
from dreamviz.review import cache
from dreamviz.review.sheet import Sheet
from dreamviz.review.store import Keeper, fingerprint, glance, glances
from dreamviz.session import plans
from dreamviz.session.jobs import Cancelled, Job

if TYPE_CHECKING:
    from dreamviz.session.session import Session

_NAMED, _MOST_NAMED = 3, 100  # bad files in the banner: with their causes, and by name alone


class _Read(NamedTuple):
    sheets: dict[tuple[Path, Stamp], Sheet]
    problems: dict[str, str]  # by the name of the file
    unheard: list[str]


class Folder:
    """Made on a job's thread, as it reads the disk. `changed` hears of new sheets on the session's thread."""

    def __init__(self, path: Path, session: "Session", keeper: Keeper, changed: Callable[[], None]) -> None:
        self.path, self._session, self._keeper, self._changed = path.resolve(), session, keeper, changed
        self.sheets: list[Sheet] = []
        self.problems: dict[str, str] = {}
        self.unheard: list[str] = []
        self.job: Job | None = None
        self.report = Report()
        self.stopped = False  # before the end
        self.batched = is_batch(self.path)
        self._cache = cache.batch_of(self.path)
        self._known: dict[tuple[Path, Stamp], Sheet] = {}
        with suppress(DreamvizError):  # it has been reported
            keeper.flush()
        self._turn = threading.Lock()
        options, model = session.options, session.first_run().model
        self._models: dict[str, Model] = {model.digest: model}
        self.settings = Settings(model, dict(options.settings), options.channel)
        self._sources = [self.path]
        if self.batched:
            damaged: list[Path] = []
            results = read_results(self.path, damaged.append)
            self.settings = results[0].settings if results else self.settings
            self._sources = [result.source for result in results]
            self._take(self._read(self.path, results))
            self.problems |= {file.name: f"{file} is damaged. Run the batch again." for file in damaged}
        elif not find_audio([self.path]):
            raise AudioError(f"There is no audio in {path}. Choose another folder.")
        elif not options.settings and options.channel is None:
            self.settings = cache.remembered(self.path, self.settings)

    def analyse(self, settings: Settings | None = None) -> None:
        """Go on from where the last run stopped, or start again with other settings."""
        self.cancel()
        jobs = self._session.jobs
        wanted = self.settings = replace(
            settings or self.settings, formats=(), backend=self._session.options.backend
        )
        job = self.job = Job(f"Analysing {self.path.name}", cancellable=True)
        report = self.report = Report()
        self.stopped, shown, due = False, 0, 0.0
        if isinstance(wanted.model, Model):
            self._models.setdefault(wanted.model.digest, wanted.model)

        def read() -> _Read:
            recipe = wanted.recipe()
            results = read_results(self._cache) if is_batch(self._cache) else []
            return self._read(self._cache, [r for r in results if r.recipe == recipe and not r.changed])

        def progress(share: float) -> None:
            nonlocal shown, due
            job.progress(share)
            if report.done > shown and (began := time.monotonic()) > due:
                shown, found = report.done, read()
                jobs.post(lambda: self._show(job, found))
                due = time.monotonic() + max(1, 10 * (time.monotonic() - began))

        def work() -> tuple[_Read, bool]:
            with self._turn:  # a cancelled run holds the folder until it has stopped
                if settings and not self.batched:
                    cache.remember(self.path, self.settings)  # the latest, whichever job has its turn last
                stopped = True
                with suppress(Cancelled):
                    run_batch(self._sources, self._cache, wanted, progress=progress, report=report)
                    stopped = False
                cache.prune(keep=self._cache)
                return read()._replace(problems=dict(report.failed)), stopped

        def done(outcome: tuple[_Read, bool]) -> None:
            self._show(job, outcome[0])
            if job is self.job:
                self.job, self.stopped = None, outcome[1]
                self.name_problems()

        def failed(error: Exception) -> None:
            if job is self.job:
                self.job, self.stopped = None, True
                self._session.notices.trouble(error, ("Try again", self.analyse), topic="folder")

        jobs.start(job, work, done, failed)

    def cancel(self) -> None:
        if self.job:
            self.job.cancelled = True

    def close(self) -> None:
        self.cancel()
        self.job = None
        self._session.notices.withdraw("folder")

    def name_problems(self) -> None:
        notices, count = self._session.notices, len(self.problems)
        notices.withdraw("folder")
        if count:
            problems = sorted(self.problems.items())
            lines = [cause if Path(name).name in cause else f"{name}: {cause}" for name, cause in problems]
            names = f"These have a problem: {', '.join(name for name, _ in problems[:_MOST_NAMED])}."
            more = f" There are {count - _NAMED} more." * (count > _NAMED)
            steps = [("Name them", lambda: notices.tell(names, topic="folder"))] * bool(more)
            head = "1 file has a problem." if count == 1 else f"{count} files have a problem."
            notices.tell(f"{head} {' '.join(lines[:_NAMED])}{more}", *steps, topic="folder")

    def _show(self, job: Job, read: _Read) -> None:
        if job is self.job:
            self._take(read)
            self._changed()

    def _take(self, read: _Read) -> None:
        """A sheet that is known stays the same object, with its review."""
        self.sheets, self.problems, self.unheard = [], read.problems, read.unheard
        for file, new in read.sheets.items():
            sheet = self._known.setdefault(file, new)
            if (sheet.run, sheet.channel) != (new.run, new.channel):
                sheet.run, sheet.channel, sheet.history = new.run, new.channel, None
                sheet.findings, sheet.batched = new.findings, new.batched
            self.sheets.append(sheet)

    def _read(self, folder: Path, results: list[Result]) -> _Read:
        problems = {name: cause for name, (_, cause) in Ledger(folder).failures.items()}
        sheets, reviewed = {}, glances()
        for result in results:
            file = result.source, result.stamp
            try:
                sheet = sheets[file] = self._sheet(result)
                if reviewed and file not in self._known and glance(result.source) in reviewed:
                    sheet.key = fingerprint(result.source)
                    sheet.review = self._keeper.get(sheet.key)
            except DreamvizError as error:
                problems[result.name] = str(error)
        return _Read(
            sheets, problems, [n for result in results for n in result.notes if "--sample-rate" in n]
        )

    def _sheet(self, result: Result) -> Sheet:
        source, settings, digest = result.source, result.settings, result.recipe["model"]
        # By size alone, since a copy of the recordings has other dates.
        if (stamp_of(source) or (-1,))[0] != result.stamp[0]:
            raise AudioError(f"{source} has moved or changed since the batch. Run the batch again.")
        if digest not in self._models:
            self._models[digest] = load_model(settings.model)
        run = plans.first_run(self._models[digest], settings.parameters)._replace(band=settings.band)
        name = result.name.removeprefix(f"{self.path.name}/")
        sheet = Sheet(name, run, settings.channel, source, stated_start=result.start)
        sheet.findings = sheet.batched = result.findings
        return sheet
