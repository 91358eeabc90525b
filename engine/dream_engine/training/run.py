"""A whole training run, from a folder to a model file: what the command, Python and the window all call."""

import math
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from dream_engine.audio.frontend import FrontEnd
from dream_engine.dream.backends.choice import training_device
from dream_engine.dream.model import Model
from dream_engine.errors import AudioError, DreamvizWarning, ModelError, StorageError
from dream_engine.files import PathLike
from dream_engine.training.bdh import BDH_SCHEDULE, train_bdh
from dream_engine.training.corpus import Corpus
from dream_engine.training.dream import new_cell, train_cell
from dream_engine.training.fit import Report, Schedule, torch_for_training
from dream_engine.training.readout import FEWEST_CLIPS, train_readout
from dream_engine.training.recipe import Recipe, Status, checkpoint_path, suited_steps
from dream_engine.training.signals import holds_signals, read_signals
from dream_engine.training.stack import LAYERS, train_layers

Watch = Callable[[Status], object]  # a true result asks to stop and keep the best
_FEWEST_FRAMES = 500  # a tenth of them is set aside


def train(
    source: PathLike | ArrayLike | Corpus,
    out: PathLike | None = None,
    *,
    frame_rate: float | None = None,
    kind: str = "dream",
    hidden: int = 256,
    rank: int = 16,
    steps: int | None = None,
    sample_rate: int = 16_000,
    seed: int = 0,
    backend: str = "auto",
    parameters: Mapping[str, float] | None = None,
    overwrite: bool = False,
    watch: Watch = lambda status: None,
) -> Model:
    """Train a model on a folder of audio, and return the best one, for `analyze(model=...)`.

    With `frame_rate`, in frames a second, it trains on any signal: a (frames, channels) array, a list of them,
    or a folder of .npy files.
    `out`, a .safetensors file, always holds the best model so far. An interrupt keeps and returns it.
    `watch` hears a `Status` at each step. Skipped files and other cautions come as warnings.
    """
    recipe = Recipe(kind, hidden, rank, steps, sample_rate, seed, backend, parameters or {}, frame_rate)
    model, status = run_training(source, recipe, out, overwrite=overwrite, watch=watch)
    _warn(status)
    return model  # type: ignore[no-any-return]


def run_training(
    source: PathLike | ArrayLike | Corpus,
    recipe: Recipe,
    out: PathLike | None = None,
    *,
    overwrite: bool = False,
    watch: Watch = lambda status: None,
) -> tuple[Any, Status]:
    """The best model and the last status.

    With `overwrite`, a model at `out` gives way only to one that finished and beats repeating the last frame.
    """
    run = _Run(recipe, checkpoint_path(out, overwrite) if out else None, watch)
    device = training_device(recipe.backend)
    with torch_for_training():
        try:
            corpus = run.read(source, device)
            run.fit(corpus, device)
        except KeyboardInterrupt:
            if run.model is None:
                raise
            run.cut_short(f"Stopped at step {run.status.done:,} of {run.status.total:,}.")
        except ModelError as error:
            if run.model is None:
                raise
            run.cut_short(f"{error} The best model from before that is kept.")
        if recipe.kind != "bdh" and corpus.front_end:
            run.add_readout(corpus)
    run.finish(Path(out) if out else None)
    return run.model, run.status


def with_readout(model: Model, folder: PathLike) -> Model:
    """A cell that was trained elsewhere, with a change readout trained on a folder of audio."""
    if not model.front_end:
        raise ModelError("This cell does not take sound, so a folder of audio cannot train its readout.")
    run = _Run(Recipe(), None, lambda status: None)
    run.model = model
    with torch_for_training():
        corpus = Corpus.read(folder, model.front_end)
        run.add_readout(corpus)
    _warn(replace(run.status, skipped=tuple(corpus.skipped)))
    return run.model  # type: ignore[no-any-return]


def _warn(status: Status) -> None:
    for message in (*(f"Skipped: {message}" for message in status.skipped), *status.cautions):
        warnings.warn(message, DreamvizWarning, stacklevel=3)


class _Run:
    def __init__(self, recipe: Recipe, path: Path | None, watch: Watch) -> None:
        self.recipe, self.path, self.watch = recipe, path, watch
        self.status = Status()
        self.model: Any = None
        self.ratio = math.inf  # of the first layer, which is what predicts the input
        self._first_step = 0.0
        if path:
            try:
                tempfile.TemporaryFile(dir=path.resolve().parent).close()
            except OSError as error:
                raise StorageError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error

    def tell(self, **news: Any) -> None:
        self.status = replace(self.status, **news)
        if self.watch(self.status) and self.status.stage in ("reading", "training"):
            raise KeyboardInterrupt

    def caution(self, text: str) -> None:
        self.status = replace(self.status, cautions=(*self.status.cautions, text))

    def cut_short(self, why: str) -> None:
        self.status = replace(self.status, stopped=True)
        self.caution(why)

    def keep(self, model: Any) -> None:
        if self.path:
            model.save(self.path)
        self.model, self.status = model, replace(self.status, saved=self.path)

    def read(self, source: Any, device: str) -> Corpus:
        def progress(done: int, total: int) -> None:
            self.tell(done=done, total=total)

        self.tell(stage="reading")
        if isinstance(source, Corpus):
            corpus, name = source, "The data"
        elif self.recipe.frame_rate is not None or holds_signals(source):
            corpus, name = read_signals(source, self.recipe.frame_rate, progress), "The data"
        else:
            corpus, name = (
                Corpus.read(source, FrontEnd.design(self.recipe.sample_rate), progress),
                str(source),
            )
        rate = corpus.front_end.frame_rate if corpus.front_end else None
        if corpus.frames < _FEWEST_FRAMES:
            has, needs = (_amount(frames, rate) for frames in (corpus.frames, _FEWEST_FRAMES))
            raise AudioError(f"{name} has only {has}, too little to set a part aside. Give at least {needs}.")
        count, noun = len(corpus.clips), "file" if corpus.front_end else "signal"
        material = (
            f"{count} {noun}{'s' * (count > 1)}, {_amount(corpus.frames, rate)}, on the {device.upper()}"
        )
        self.status = replace(self.status, material=material, skipped=tuple(corpus.skipped))
        return corpus

    def fit(self, corpus: Corpus, device: str) -> None:
        recipe = self.recipe
        schedule = BDH_SCHEDULE if recipe.kind == "bdh" else Schedule()
        steps = recipe.steps or min(schedule.steps, suited_steps(corpus.frames))
        schedule = replace(schedule, steps=steps, seed=abs(recipe.seed))
        self.tell(stage="training", done=0, total=steps * (LAYERS if recipe.kind == "stack" else 1))
        if recipe.kind == "bdh":
            self.follow(train_bdh(corpus, schedule, device, self.step), first=True)
            return
        cell = new_cell(corpus, recipe.hidden, recipe.rank, schedule.seed, **recipe.parameters)
        self.follow(train_cell(cell.to(device), corpus, schedule, self.step), first=True)
        if recipe.kind == "stack":
            self.follow(train_layers(self.model, corpus, schedule, device, self.step), first=False)

    def step(self) -> None:
        done, now, left = self.status.done + 1, time.monotonic(), None
        if done == 1:  # it is far slower than the rest, so the pace is taken from its end
            self._first_step = now
        elif done > 10:
            left = (now - self._first_step) / (done - 1) * (self.status.total - done)
        self.tell(done=done, seconds_left=left)

    def follow(self, reports: Iterator[Report[Any]], *, first: bool) -> None:
        for report in reports:
            if not math.isfinite(report.ratio):
                raise ModelError(f"Training diverged at step {self.status.done}. Try another seed or size.")
            point = self.status.done, report.ratio
            if report.improved:
                self.keep(report.best)
                self.ratio = report.ratio if first else self.ratio
            self.tell(curve=(*self.status.curve, point), best=point if report.improved else self.status.best)

    def add_readout(self, corpus: Corpus) -> None:
        without = "so changes are found from the input alone"
        if len(corpus.clips) < FEWEST_CLIPS:
            self.caution(f"A change readout takes at least {FEWEST_CLIPS} recordings, {without}.")
            return
        try:
            self.tell(stage="readout", seconds_left=None)
            self.keep(train_readout(self.model, corpus, seed=abs(self.recipe.seed)))
        except KeyboardInterrupt:
            self.cut_short(f"The change readout was not finished, {without}.")
        except AudioError as error:
            self.caution(str(error))

    def finish(self, out: Path | None) -> None:
        if self.ratio >= 1:
            self.caution(
                f"The model does not beat repeating the last frame: its error is {self.ratio:.2f} times as large. "
                "Train for more steps, or on more data."
            )
        if out and self.path and self.path != out:
            if self.status.stopped or self.ratio >= 1:
                self.caution(f"{out.name} is left as it was, and the new model is in {self.path.name}.")
            else:
                checkpoint, self.path = self.path, out
                self.keep(self.model)
                checkpoint.unlink(missing_ok=True)
        if self.path and isinstance(self.model, Model):
            self.model = replace(self.model, name=self.path.name)
        self.tell(stage="done", seconds_left=None)


def _amount(frames: int, rate: float | None) -> str:
    if not rate:
        return f"{frames} frames"
    return f"{frames / rate:.3g} s" if frames < 120 * rate else f"{frames / rate / 60:.1f} minutes"
