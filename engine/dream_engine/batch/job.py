"""The analysis of one recording, the same in this process, in a worker and on a cluster."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from dream_engine.analysis.analysis import Analysis
from dream_engine.analysis.edits import with_settings
from dream_engine.analysis.features import Features
from dream_engine.analysis.source import Source
from dream_engine.audio.decode import AudioFile
from dream_engine.batch.settings import OUTPUTS
from dream_engine.dream.model import Model
from dream_engine.errors import AudioError, DreamvizError
from dream_engine.events.detection import Findings
from dream_engine.exchange.start_time import start_time
from dream_engine.exchange.traces import write_traces
from dream_engine.files import Stamp, WorkFolder, stamp_of

KEPT_FRAMES = 30_000  # of features, for the detectors to look back on

Tick = Callable[[float], object]  # hears the share of a recording that is done


@dataclass(frozen=True)
class Job:
    number: int
    source: Path
    recipe: Mapping[str, Any]
    backend: str
    traces: tuple[str, ...]  # the per-frame formats to write
    staging: Path | None  # where to put them; without it they come back as bytes


@dataclass(frozen=True)
class Done:
    stamp: Stamp
    duration: float
    start: datetime | None
    findings: Findings
    notes: tuple[str, ...]
    traces: dict[str, Path | bytes] = field(default_factory=dict)


Outcome = Done | str  # or else why it failed


class _Watched(Analysis):
    """Says how far it is, and keeps no past to rewind to, which is most of an analysis's scratch space."""

    tick: Tick

    def advance(self, until: int = 0) -> bool:
        self.tick(min(1.0, self.frames / self.frame_rate / (self.features.source.duration or float("inf"))))
        self.forget(self.frames - KEPT_FRAMES)
        return super().advance(until)


@lru_cache(maxsize=2)
def unpacked(data: bytes, name: str) -> Model:
    """A model that has travelled. One object for all jobs, as back ends are compiled for each."""
    return Model.from_bytes(data, name)


def run_job(job: Job, model: Model | tuple[bytes, str], tick: Tick = lambda share: None) -> Outcome:
    """Any Exception is the recording's failure, so `tick` stops a job by raising a BaseException."""
    try:
        return _analyse(job, model if isinstance(model, Model) else unpacked(*model), tick)
    except DreamvizError as error:
        return str(error)
    except Exception as error:  # one strange file must not end a night's work
        return f"Its analysis failed with {error!r}. Convert it to WAV, or report this."


def _analyse(job: Job, model: Model, tick: Tick) -> Done:
    source = Source(AudioFile(job.source), job.recipe["channel"])
    edits = with_settings((), model.parameters, 0, job.recipe["parameters"])
    analysis = _Watched(Features(source, model), model, edits, job.backend, job.recipe["band"])
    analysis.tick = tick
    analysis.finish()
    if not source.stamp or source.stamp != stamp_of(job.source):
        raise AudioError(f"{job.source} changed while it was read. Run again once it is complete.")
    traces: dict[str, Path | bytes] = {}
    for format in job.traces:
        with nullcontext(job.staging) if job.staging else WorkFolder() as folder:
            path = folder / f"{job.number}{OUTPUTS[format]}"
            write_traces(analysis, path, progress=lambda _: tick(1.0))
            traces[format] = path if job.staging else path.read_bytes()
    notes = tuple(filter(None, [*analysis.problems, analysis.features.unheard]))
    return Done(source.stamp, analysis.duration, start_time(job.source), analysis.findings(), notes, traces)
