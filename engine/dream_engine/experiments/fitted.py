"""Models fitted on the same streams for the same steps. Each is kept in the user's cache for the next run."""

import hashlib
import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import torch
from torch import nn

from dream_engine import tensorfile
from dream_engine.dream.model import Model, load_model
from dream_engine.errors import ModelError
from dream_engine.experiments.progress import Progress, shares
from dream_engine.experiments.trial import Trial
from dream_engine.files import atomic, cache_folder
from dream_engine.training import baselines
from dream_engine.training.corpus import Corpus
from dream_engine.training.dream import new_cell, objective, rounded_to_half
from dream_engine.training.fit import Objective, Schedule, fit, seeded, torch_for_training
from dream_engine.training.scores import Predictor, predictor
from dream_engine.training.transformer import Transformer, width_for

CELL, TWIN, LSTM, TRANSFORMER, LINEAR = "DREAM", "Twin", "LSTM", "Transformer", "Linear"
_COSTS = {CELL: 6, TWIN: 6, LSTM: 2, TRANSFORMER: 4, LINEAR: 1}  # of a step, for the progress bar
_FRAMES_PER_STEP = 30  # more steps would learn a small corpus by heart
QUICK = Schedule(steps=250, streams=32)
_KIND, _VERSION = "baseline", 1
# A kept model is used only while these are as they were.
_SOURCES = {
    "training": ("baselines", "corpus", "dream", "fit", "mixing", "soap", "streams", "transformer"),
    "dream": ("cell", "equations", "primitives"),
}


class Fitted(NamedTuple):
    predict: Predictor
    weights: int


@dataclass
class Workshop:
    """Fits cells with the sizes and parameters of `like`, and static models with as many weights."""

    corpus: Corpus
    like: Model
    schedule: Schedule
    reused: int = field(default=0, init=False)

    @classmethod
    def of(cls, trial: Trial, corpus: Corpus) -> "Workshop":
        """On the part of a corpus that `dreamviz train` fits on, and for as long, if it is large enough."""
        steps = min(Schedule.steps, max(2 * QUICK.steps, corpus.frames // _FRAMES_PER_STEP))
        return cls(corpus.split()[0], trial.model, QUICK if trial.quick else Schedule(steps=steps))

    @property
    def about(self) -> str:
        steps, streams, frames = self.schedule.steps, self.schedule.streams, self.schedule.frames
        kept = f" {self.reused} of them came from earlier runs with the same audio and settings." * bool(
            self.reused
        )
        return f"Each model took {steps:,} steps of {streams} streams × {frames} frames.{kept}"

    def rivals(self, seeds: Mapping[str, int], progress: Progress) -> dict[str, list[Fitted]]:
        """For each kind of model, one for each of its seeds."""
        runs = [(kind, seed) for kind, count in seeds.items() for seed in range(count)]
        found: dict[str, list[Fitted]] = {kind: [] for kind in seeds}
        for (kind, seed), part in zip(
            runs, shares(progress, *(_COSTS[kind] for kind, _ in runs)), strict=True
        ):
            if kind in (CELL, TWIN):
                cell = self.cell(part, seed, plasticity=0.0) if kind == TWIN else self.cell(part, seed)
                found[kind].append(Fitted(predictor(cell), baselines.cell_weights(cell.sizes)))
            else:
                model = self.static(kind, part, seed)
                weights = sum(each.numel() for each in model.parameters())
                found[kind].append(Fitted(baselines.static_predictor(model), weights))
        return found

    def cell(
        self, progress: Progress, seed: int = 0, rank: int = 0, feedback: bool = True, **changes: float
    ) -> Model:
        """Without `feedback`, the hidden state never hears the error of its prediction."""
        sizes = self.like.sizes._replace(rank=rank or self.like.sizes.rank)
        parameters, schedule = self.like.parameters._replace(**changes), replace(self.schedule, seed=seed)
        path = self._path(sizes, [float(value) for value in parameters], feedback, schedule)

        def train() -> bytes:
            cell = new_cell(self.corpus, sizes.hidden, sizes.rank, seed, **parameters._asdict())
            if not feedback:
                cell.raw["feedback"].requires_grad_(False).zero_()
            self._fit(cell, objective(cell), schedule, progress)
            return rounded_to_half(cell.to_model(front_end=self.corpus.front_end)).to_bytes()

        self._keep(path, train, load_model)
        return load_model(path)

    def static(self, kind: str, progress: Progress, seed: int = 0) -> baselines.Static:
        model, schedule = self._new_static(kind, replace(self.schedule, seed=seed))

        def train() -> bytes:
            self._fit(model, baselines.static_objective(model), schedule, progress)
            return tensorfile.pack({k: v.numpy() for k, v in model.state_dict().items()}, _KIND, _VERSION, {})

        def load(path: Path) -> None:
            tensors, _ = tensorfile.unpack(tensorfile.read_bytes(path), path.name, _KIND, _VERSION)
            model.load_state_dict({name: torch.from_numpy(tensor) for name, tensor in tensors.items()})

        self._keep(self._path(kind, self.like.sizes, schedule), train, load)
        return model

    def _path(self, *recipe: object) -> Path:
        """Where the model of this recipe is kept."""
        name = hashlib.sha256(repr((self._digest, recipe)).encode()).hexdigest()[:32]
        return cache_folder("experiments") / f"{name}.safetensors"

    def _new_static(self, kind: str, schedule: Schedule) -> tuple[baselines.Static, Schedule]:
        """With the rates that suit it."""
        sizes, scaling = self.like.sizes, self.corpus.scaling
        weights = baselines.cell_weights(sizes)
        with seeded(schedule.seed):
            if kind == LINEAR:
                return baselines.Linear(scaling), replace(schedule, learning_rate=8e-3, matrix_share=1.0)
            if kind == LSTM:
                units = baselines.lstm_units_for(weights, sizes.inputs)
                return baselines.Lstm(scaling, units), replace(schedule, matrix_share=1.0)
            return Transformer(scaling, width_for(weights, sizes.inputs)), replace(schedule, matrix_share=0.8)

    @torch_for_training()
    def _fit(self, model: nn.Module, loss: Objective, schedule: Schedule, progress: Progress) -> None:
        for step, _ in enumerate(fit(model, loss, self.corpus, schedule), 1):
            progress(step / schedule.steps)

    def _keep(self, path: Path, train: Callable[[], bytes], load: Callable[[Path], object]) -> None:
        with suppress(ModelError):  # it is not there, or is damaged
            load(path)
            self.reused += 1
            return
        data = train()
        with atomic(path) as draft:
            draft.write_bytes(data)

    @cached_property
    def _digest(self) -> str:
        modules = (f"dream_engine.{folder}.{name}" for folder, names in _SOURCES.items() for name in names)
        digest = hashlib.sha256("".join(inspect.getsource(import_module(each)) for each in modules).encode())
        for _, group, features in self.corpus.clips:
            digest.update(repr((group, features.shape)).encode() + features.tobytes())
        return digest.hexdigest()
