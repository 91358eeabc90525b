"""Training a DREAM cell for next-frame error, with its plasticity on."""

from collections.abc import Iterator
from dataclasses import asdict, replace

import numpy as np
from torch import Tensor

from dream_engine.dream.cell import Carry, DreamCell
from dream_engine.dream.equations import State
from dream_engine.dream.inputs import Scaling
from dream_engine.dream.model import Model
from dream_engine.training.corpus import Corpus
from dream_engine.training.fit import Objective, Report, Schedule, Tick, fit, restarted, seeded
from dream_engine.training.scores import mean_ratio, predictor

_CHECKS = 40
_CHECK_FRAMES = 100_000


def prediction_loss(features: Tensor, prediction: Tensor, scaling: Scaling) -> Tensor:
    """Mean squared error in tenths of the scaled range, about the error of a good model, so it is near 1."""
    return ((features - prediction) / features.new_tensor(scaling.size * scaling.scale / 10)).square().mean()


def objective(cell: DreamCell) -> Objective:
    def loss(features: Tensor, entropy: Tensor, fresh: Tensor, carry: Carry | None) -> tuple[Tensor, Carry]:
        first = cell.first_state(len(features))
        parts = zip((carry or first).cell, first.cell, strict=True)
        state = State(*(restarted(old, new, fresh) for old, new in parts))
        output, carry = cell(features, Carry(state), entropy=entropy)
        return prediction_loss(features, output.prediction, cell.scaling), carry

    return loss


def train_cell(
    cell: DreamCell, corpus: Corpus, schedule: Schedule, tick: Tick = lambda: None
) -> Iterator[Report[Model]]:
    """Fit `cell` on most of a corpus, and report now and then how it does on the rest."""
    fitted, aside = corpus.split()
    aside = aside.shortened(_CHECK_FRAMES)
    best: tuple[float, Model] | None = None
    for step, _ in enumerate(fit(cell, objective(cell), fitted, schedule), 1):
        tick()
        if step % min(200, max(1, schedule.steps // _CHECKS)) and step < schedule.steps:
            continue
        model = rounded_to_half(cell.to_model(front_end=corpus.front_end, signal_rate=corpus.signal_rate))
        ratio = mean_ratio(predictor(model), aside)
        if improved := best is None or ratio < best[0]:
            card = {
                **asdict(schedule),
                "step": step,
                "corpus_frames": corpus.frames,
                "ratio_set_aside": round(ratio, 4),
            }
            best = ratio, replace(model, card=card)
        assert best
        yield Report(step, ratio, best[1], improved)


def rounded_to_half(model: Model) -> Model:
    """With the three large matrices on float16's grid, so that a kernel can hold them in half the room."""
    names = ("encoder", "decoder", "feedback")
    rounded = {name: model.weights[name].astype(np.float16).astype(np.float32) for name in names}
    return replace(model, weights=model.weights | rounded)


def new_cell(corpus: Corpus, hidden: int, rank: int, seed: int, **parameters: float) -> DreamCell:
    with seeded(seed):
        settings = corpus.settings | parameters
        return DreamCell(len(corpus.scaling.centre), hidden, rank, scaling=corpus.scaling, **settings)
