"""A batch from start to end: what is left to do, who does it, and what is kept."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path

from dream_engine.audio.decode import AudioFile
from dream_engine.batch.cluster import on_cluster
from dream_engine.batch.job import Done, Job, Outcome, run_job
from dream_engine.batch.ledger import Ledger, claimed
from dream_engine.batch.names import Group, find_sources, moved, name_sources
from dream_engine.batch.outputs import SUMMARY, formats_for, is_written, write_outputs, write_summary
from dream_engine.batch.results import Result, model_path, read_results
from dream_engine.batch.settings import PER_FRAME, Settings
from dream_engine.batch.workers import Outcomes, Watch, in_workers
from dream_engine.dream.backends.choice import choose
from dream_engine.dream.model import Model, load_model
from dream_engine.errors import DreamvizError, ParameterError
from dream_engine.files import PathLike, stamp_of

GPU_JOBS = 2  # each holds a CUDA context; two let one decode while the other runs
_WORTH_WORKERS = 3000  # seconds of sound; less is analysed in about the time that workers take to start
_FILE_COST = 15  # opening a file and writing its outputs take as long as this many seconds of sound


@dataclass
class Report:
    """How far a run is. Recordings go by their names in the batch."""

    total: int = 0
    analysed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # their candidates were there already
    failed: dict[str, str] = field(default_factory=dict)  # with the cause
    notes: list[str] = field(default_factory=list)  # damage that left something to analyse
    events: int = 0

    @property
    def done(self) -> int:
        return len(self.analysed) + len(self.kept) + len(self.failed)


def run_batch(
    paths: Iterable[PathLike],
    out: PathLike,
    settings: Settings | None = None,
    jobs: int | None = None,
    progress: Callable[[float], object] = lambda share: None,
    *,
    scheduler: str | None = None,
    report: Report | None = None,
) -> Report:
    """Analyse the recordings in files and folders that `out` does not yet hold with these settings.

    `progress` hears the share done several times a second, on this thread, and may raise to stop; what is
    finished is kept. A `report` that is passed in is filled as the run goes. A bad file is listed there and
    raises nothing. Workers are spawned, so a script calls this under `if __name__ == "__main__":`.
    """
    settings = settings or Settings()
    settings = replace(settings, model=load_model(settings.model))
    settings.recipe()
    if jobs is not None and jobs < 1:
        raise ParameterError(f"jobs is {jobs!r}. Give a whole number above 0.")
    folder = Path(out).resolve()
    earlier = Ledger(folder)
    groups = find_sources([paths] if isinstance(paths, str | os.PathLike) else paths, earlier)
    earlier.check_free(SUMMARY)
    with claimed(folder) as staging:
        batch = _Batch(folder, staging, settings, report or Report(), progress)
        try:
            if todo := batch.plan(groups):
                with closing(_outcomes(todo, batch.model, jobs, scheduler, batch.watch)) as outcomes:
                    for job, outcome in outcomes:
                        batch.receive(job.source, outcome)
        except _Stopped as stopped:
            raise stopped.error from None
        finally:
            write_summary(batch.ledger, batch.results.values())
    return batch.report


class _Stopped(BaseException):
    """Carries what `progress` raised past the handling of a recording's own errors."""

    def __init__(self, error: Exception) -> None:
        self.error = error


class _Batch:
    def __init__(
        self, folder: Path, staging: Path, settings: Settings, report: Report, progress: Watch
    ) -> None:
        self.folder, self.staging, self.settings = folder, staging, settings
        self.report, self.progress = report, progress
        self.model, self.recipe = load_model(settings.model), settings.recipe()
        self.ledger = Ledger(folder)
        self.results = {result.name: result for result in read_results(folder)}  # damaged ones are made anew
        self.names: dict[Path, str] = {}

    def watch(self, running: float = 0.0) -> None:
        try:
            self.progress((self.report.done + running) / self.report.total)
        except Exception as error:
            raise _Stopped(error) from None

    def plan(self, groups: Sequence[Group]) -> list[Job]:
        """Finish the recordings whose candidates are there, and return jobs for the rest, the largest first."""
        known = {Path(source): name for name, (source, _) in self.ledger.failures.items()}
        known |= {result.source: name for name, result in self.results.items()}
        known |= moved(groups, known, self.results.values())
        self.names = name_sources(groups, known)
        self.report.total = len(self.names)
        if not (copy := model_path(self.folder, self.model.digest)).exists():
            self.model.save(copy)
        jobs = []
        for number, (source, name) in enumerate(self.names.items()):
            result = self.results.get(name)
            formats = formats_for(self.ledger, name, self.settings.formats)
            traces = tuple(format for format in formats if format in PER_FRAME)
            current = result and result.recipe == self.recipe and result.stamp == stamp_of(source)
            if result and current and all(is_written(self.ledger, result, format) for format in traces):
                self.receive(source, result)
            else:
                self.watch()
                jobs.append(Job(number, source, self.recipe, self.settings.backend, traces, self.staging))
        return sorted(jobs, key=_size, reverse=True)

    def receive(self, source: Path, outcome: Outcome | Result) -> None:
        name = self.names[source]
        cause = outcome if isinstance(outcome, str) else self._keep(name, source, outcome)
        self.ledger.set_failure(name, source, cause)
        if cause:
            self.report.failed[name] = cause
        else:
            result = self.results[name]
            (self.report.analysed if isinstance(outcome, Done) else self.report.kept).append(name)
            self.report.events += len(result.findings.chosen(result.sensitivity))
            self.report.notes += result.notes
        self.watch()

    def _keep(self, name: str, source: Path, made: Done | Result) -> str | None:
        """Store a recording's candidates and write its outputs. Returns why that failed, if it did."""
        sensitivity = float(self.settings.sensitivity)
        result = Result(
            *(self.folder, name, source, made.stamp, made.duration, made.start, made.findings),
            *(self.recipe, sensitivity, made.notes),
        )
        try:
            if isinstance(made, Done) or (made.sensitivity, made.source) != (sensitivity, source):
                result.save()
            self.results[name] = result
            formats = formats_for(self.ledger, name, self.settings.formats)
            traces = made.traces if isinstance(made, Done) else {}
            write_outputs(self.ledger, result, formats, traces, self.staging, lambda _: self.watch())
        except DreamvizError as error:
            return str(error)
        return None


def _size(job: Job) -> int:
    return (stamp_of(job.source) or (0, 0))[0]


def _outcomes(
    todo: Sequence[Job], model: Model, jobs: int | None, scheduler: str | None, watch: Watch
) -> Outcomes:
    if scheduler:
        return on_cluster(todo, model, scheduler, watch)
    watch(0.0)
    choose(model, "cpu")  # here, so that it compiles once, and a failure is not put down to every file
    backend = choose(model, todo[0].backend).backend.name
    if len(todo) == 1 or ((jobs is None or len(todo) == 2) and _is_light(todo)):
        return ((job, run_job(job, model, watch)) for job in todo)
    return in_workers(todo, model, jobs or (GPU_JOBS if backend == "cuda" else _cores()), watch)


def _is_light(todo: Iterable[Job]) -> bool:
    def cost(job: Job) -> float:
        try:
            sound = AudioFile(job.source)
        except Exception:  # its job will say what is wrong
            return _FILE_COST
        return _FILE_COST + (sound.length / sound.sample_rate or _WORTH_WORKERS)

    return all(total < _WORTH_WORKERS for total in accumulate(map(cost, todo)))


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
