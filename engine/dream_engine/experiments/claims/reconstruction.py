"""The paper's Test 1, as its authors' benchmark measures it.

A linear layer rebuilds, from a model's state, the frame that the model has just been given. The score is the
training loss on nine clips. Nothing is predicted and nothing is held out, so copying the input scores zero.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from dream_engine.arrays import Floats
from dream_engine.dream.cell import DreamCell
from dream_engine.dream.inputs import Scaling
from dream_engine.errors import AudioError
from dream_engine.experiments.estimate import estimate, judged
from dream_engine.experiments.fitted import CELL, LINEAR, LSTM, TRANSFORMER, TWIN
from dream_engine.experiments.material import Material, speech_among
from dream_engine.experiments.progress import Progress, shares
from dream_engine.experiments.result import Chart, Finding, Outcome, Scale, Series
from dream_engine.experiments.trial import SECOND, Trial
from dream_engine.training.baselines import INPUT_GAIN
from dream_engine.training.fit import seeded, torch_for_training
from dream_engine.training.transformer import Transformer

CLIPS, RATE = 9, 1e-3
QUICK, FULL = (1, 40, SECOND), (3, 100, 2 * SECOND)  # seeds, epochs, and the frames of a clip
PAPER_RATIO, PAPER_LEAST_RATIO = 47, 40
COPY = "Copy the input"
_CELL_UNITS = 240  # with the readout, the paper's 82K weights
_COSTS = {CELL: 3.0, LSTM: 3.0, TRANSFORMER: 2.0, TWIN: 3.0, LINEAR: 0.1}


class Rebuilder(nn.Module):
    """A model at the paper's size, and a linear layer from its state back to the frame."""

    def __init__(self, kind: str, scaling: Scaling) -> None:
        super().__init__()
        inputs = len(scaling.centre)
        self.states: Callable[[Tensor, Tensor], Tensor]  # of the features, and of the same frames scaled
        if kind in (CELL, TWIN):
            self.body: nn.Module = DreamCell(inputs, _CELL_UNITS, scaling=scaling, learning=kind == CELL)
            self.readout = nn.Linear(_CELL_UNITS, inputs)
            self.states = lambda features, x: self.body(features)[0].hidden
        elif kind == LSTM:
            self.body, self.readout = nn.LSTM(inputs, 256, 2, batch_first=True), nn.Linear(256, inputs)
            self.states = lambda features, x: self.body(INPUT_GAIN * x)[0]
        elif kind == TRANSFORMER:
            self.body = body = Transformer(scaling, 128, layers=4)
            self.readout = body.readout
            self.states = lambda features, x: body.states(x, body.first_state(len(x)))[0] / INPUT_GAIN
        else:
            self.readout = nn.Linear(inputs, inputs)
            self.states = lambda features, x: INPUT_GAIN * x

    def forward(self, features: Tensor, x: Tensor) -> Tensor:
        rebuilt: Tensor = self.readout(self.states(features, x))
        return rebuilt


def clip_losses(rebuilt: Tensor, x: Tensor, scaling: Scaling) -> Tensor:
    """Mean squared error of each clip, in dB²."""
    return (rebuilt - x).square().mean((1, 2)) * scaling.scale**2


@torch_for_training()
def training_losses(
    model: Rebuilder, features: Floats, scaling: Scaling, epochs: int, progress: Progress
) -> Floats:
    """(epochs, clips). An epoch is one step of Adam on all clips."""
    heard, x = torch.from_numpy(features), torch.from_numpy(scaling.encode(features))
    adam, losses = torch.optim.Adam(model.parameters(), RATE), []
    for epoch in range(epochs):
        progress(epoch / epochs)
        each = clip_losses(model(heard, x), x, scaling)
        adam.zero_grad()
        (each.mean() / scaling.scale**2).backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        adam.step()
        losses.append(each.detach().numpy())
    return np.array(losses)


def nine_clips(material: Material, frames: int) -> tuple[Floats, str]:
    """(clips, frames, bands): the start of each LJ Speech file if there are any, and later pieces if too few."""
    named = [take for take in material.takes if take.group.lower().replace("_", "").startswith("ljspeech")]
    heard = [
        clip.features for clip in material.clips((named or speech_among(material.takes))[: 4 * CLIPS]).clips
    ]
    frames = min(frames, max(map(len, heard)))
    starts = range(0, CLIPS * frames, frames)
    pieces = [
        each[start : start + frames] for start in starts for each in heard if len(each) >= start + frames
    ]
    if len(pieces) < 2:
        raise AudioError(f"Reconstruction needs at least {2 * frames / SECOND:g} s of audio. Add recordings.")
    return np.stack(pieces[:CLIPS]), "LJ Speech" if named else "this audio"


def run(trial: Trial) -> Outcome:
    seeds, epochs, frames = QUICK if trial.quick else FULL
    scaling, (features, source) = trial.model.scaling, nine_clips(trial.material, frames)
    losses, weights = dict[str, Floats](), dict[str, int]()
    for kind, part in zip(_COSTS, shares(trial.progress, *_COSTS.values()), strict=True):
        runs = []
        for seed, share in enumerate(shares(part, *[1] * seeds)):
            with seeded(seed):
                model = Rebuilder(kind, scaling)
            runs.append(training_losses(model, features, scaling, epochs, share))
        # (epochs, seeds), or with one seed, (epochs, clips)
        losses[kind] = np.mean(runs, 2).T if seeds > 1 else runs[0]
        weights[kind] = sum(each.numel() for each in model.parameters())

    x = torch.from_numpy(scaling.encode(features))
    final = {kind: each[-1] for kind, each in losses.items()} | {COPY: clip_losses(x, x, scaling).numpy()}
    curves = tuple(
        Series(kind, tuple(estimate([row.mean()]) for row in each)) for kind, each in losses.items()
    )
    last = (Series("", tuple(map(estimate, final.values()))),)
    charts = (
        Chart(
            "Training", Scale("Epoch"), Scale("Loss", "dB²", log=True), tuple(range(1, epochs + 1)), curves
        ),
        Chart("Final loss", Scale(""), Scale("Loss", "dB²"), tuple(final), last),
    )
    protocol = (
        f"Training loss on {len(features)} clips of {features.shape[1] / SECOND:g} s of {source}, after {epochs} "
        f"steps of Adam at {RATE:g}; spread over {f'{seeds} seeds' if seeds > 1 else 'clips'}. Every model starts "
        "untrained. The twin is the cell without plasticity, and Linear is the readout alone."
    )
    return Outcome(findings(final, weights), charts, protocol, {"weights": weights})


def findings(final: dict[str, Floats], weights: dict[str, int]) -> tuple[Finding, ...]:
    lstm, transformer, twin = (estimate(final[kind] / final[CELL]) for kind in (LSTM, TRANSFORMER, TWIN))
    copied = estimate(final[COPY])
    rule = f"A ratio of at least {PAPER_LEAST_RATIO}, the least that the paper gives."
    return (
        Finding(
            "DREAM's loss is a 47th of an LSTM's",
            f"Paper: the LSTM's loss is {PAPER_RATIO} times DREAM's.",
            f"{lstm.text()} times",
            judged(lstm, above=PAPER_LEAST_RATIO),
            rule,
            lstm,
        ),
        Finding(
            "And as far below a Transformer's",
            "Paper: 40 to 70 times.",
            f"{transformer.text()} times",
            judged(transformer, above=PAPER_LEAST_RATIO),
            rule,
            transformer,
        ),
        Finding(
            "A tenth of the weights does better",
            "Paper: 82K against the LSTM's 893K.",
            f"{weights[CELL] / 1000:.0f}K against {weights[LSTM] / 1000:.0f}K, "
            f"with losses of {final[CELL].mean():.1f} and {final[LSTM].mean():.1f} dB²",
            judged(lstm, above=1),
            "A lower loss than the LSTM's.",
            lstm,
        ),
        Finding(
            "Plasticity is the reason",
            "Paper: the gap confirms that the fast weights capture what static ones miss.",
            f"without plasticity, the loss is {twin.text('.3f')} times as high",
            judged(twin, above=1.1),
            "A loss at least a tenth higher without plasticity.",
            twin,
        ),
        Finding(
            "What the measure is worth",
            "Paper: a final loss of 0.0010, in units that it does not give.",
            f"copying the input, with no weights, scores {copied.mean:g}",
            "measured",
            "None: it is a control.",
            copied,
        ),
    )
