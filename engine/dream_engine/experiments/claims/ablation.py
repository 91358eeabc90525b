"""What each block adds, what the rank adds, and what skipping the writes of a shut gate would save."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dream_engine.arrays import Floats
from dream_engine.dream.layout import Sizes
from dream_engine.dream.model import Model
from dream_engine.experiments.estimate import Estimate, estimate, judged
from dream_engine.experiments.fitted import Workshop
from dream_engine.experiments.material import thinned
from dream_engine.experiments.progress import counted, shares
from dream_engine.experiments.result import Chart, Finding, Outcome, Scale, Series
from dream_engine.experiments.trial import SECOND, Trial, hear, mean_square
from dream_engine.training.fit import Schedule

BLOCKS: dict[str, dict[str, Any]] = {
    "Error feedback": {"feedback": False},
    "Gate": {"gate": 0},
    "Fast weights": {"learning": 0},
    "Liquid tau": {"liquid": 0},
    "Sleep": {"sleep": 0},
}
RANKS = (2, 4, 8, 16, 32, 64)
LEVELS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.8)  # of surprise, below which a write is skipped
SHUT = 0.5
# Short, as there are twelve cells.
QUICK, FULL = Schedule(steps=80, streams=16), Schedule(steps=500, streams=48)
_RESEEDED = "Another seed"
_MOST_PASSES = 12


def switched_off(model: Model, feedback: bool = True, **changes: float) -> Model:
    weights = model.weights | {"feedback": model.weights["feedback"] * np.float32(feedback)}
    return replace(model, weights=weights, parameters=model.parameters._replace(**changes))


def widened(model: Model, rank: int) -> Model:
    """The same cell with idle ranks added, so that cells of all ranks share one compiled kernel."""
    sizes = model.sizes._replace(rank=rank)
    weights = {
        name: np.pad(
            model.weights[name],
            [(0, new - old) for new, old in zip(shape, model.sizes.shapes[name], strict=True)],
        )
        for name, shape in sizes.shapes.items()
    }
    return replace(model, sizes=sizes, weights=weights)


def skipping(model: Model, features: Floats, levels: Sequence[float]) -> tuple[Floats, Floats, float]:
    """For each level, the error and the share skipped when only frames of at least that surprise are written.

    Skipping a write moves later surprise, so the choice is made again until it stands. The last value is the
    share of frames on which it still did not.
    """
    settings, limits = [model.parameters] * len(levels), np.array(levels)[:, None]
    written = np.ones((len(levels), len(features)), np.float32)
    for _ in range(_MOST_PASSES):
        heard, used = hear(model, features, settings, writable=written), written
        written = (heard.surprise >= limits).astype(np.float32)
        if np.array_equal(written, used):
            break
    return mean_square(heard.error[:, 1:]), 1 - used.mean(1), float((written != used).mean())


def write_share(sizes: Sizes) -> float:
    """The part of a frame's multiplications that a skipped write saves: the outer product and the norm's limit."""
    inputs, hidden, rank = sizes
    write = 3 * inputs * rank
    return write / (write + 3 * inputs * hidden + rank * hidden + 2 * inputs * rank)


def run(trial: Trial) -> Outcome:
    reading, switching, fitting = shares(trial.progress, 2, 6, 92)
    corpus, takes, parted = trial.material.split(reading)
    model, frames = trial.model, (5 if trial.quick else 15) * SECOND
    clips = [
        clip.features[:frames]
        for clip in trial.material.clips(thinned(takes, 12 if trial.quick else 90)).clips
    ]

    def errors(cell: Model) -> Floats:
        return np.array([mean_square(hear(cell, features).error[0, 1:]) for features in clips])

    whole = errors(model)
    off = {name: _cost(errors(switched_off(model, **changes)), whole) for name, changes in BLOCKS.items()}
    skips = [skipping(model, features, LEVELS) for features in counted(clips, switching)]
    error, skipped, unsettled = (np.transpose(each) for each in zip(*skips, strict=True))
    costs, spared = [_cost(each, whole) for each in error], [estimate(100 * each) for each in skipped]

    workshop = Workshop(corpus.split()[0], model, QUICK if trial.quick else FULL)
    ranks = [rank for rank in sorted({*RANKS, model.sizes.rank}) if rank <= model.sizes.hidden]
    recipes: dict[Any, dict[str, Any]] = {
        **BLOCKS,
        _RESEEDED: {"seed": 1},
        **{rank: {"rank": rank} for rank in ranks},
    }
    refitted = {}
    for (name, recipe), part in zip(recipes.items(), shares(fitting, *[1] * len(recipes)), strict=True):
        cell = workshop.cell(part, **recipe)
        refitted[name] = errors(cell if cell.sizes == model.sizes else widened(cell, ranks[-1]))
    anew = {name: _cost(each, refitted[model.sizes.rank]) for name, each in refitted.items()}

    more, zero, places = Scale("More error", "%"), {"": 0.0}, (*BLOCKS, _RESEEDED)
    level = Scale("Surprise below which a write is skipped")
    blocks = (
        Series("Switched off", tuple(off.get(name, estimate([])) for name in places)),
        Series("Fitted without", tuple(anew[name] for name in places)),
    )
    by_rank = (Series("", tuple(anew[rank] for rank in ranks)),)
    charts = (
        Chart("Each block", Scale(""), more, places, blocks, zero),
        Chart(
            f"Rank, against {model.sizes.rank}", Scale("Rank"), more, tuple(map(str, ranks)), by_rank, zero
        ),
        Chart("Writes skipped", level, Scale("Frames", "%"), LEVELS, (Series("", tuple(spared)),)),
        Chart("The cost of skipping", level, more, LEVELS, (Series("", tuple(costs)),), zero),
    )
    shut = LEVELS.index(SHUT)
    findings = (*_of_blocks(off, anew, ranks), _of_skipping(skipped[shut], costs[shut], model.sizes))
    protocol = (
        f"Means over {len(clips)} clips. Blocks are switched off in the loaded cell, and {len(recipes)} cells are "
        f"fitted anew, one seed each. {parted} {workshop.about}"
    )
    return Outcome(findings, charts, protocol, {"frames_with_an_unsettled_skip": float(unsettled.mean())})


def _cost(new: Floats, old: Floats) -> Estimate:
    return estimate(100 * (new / np.maximum(old, 1e-9) - 1))


def _of_blocks(
    off: Mapping[str, Estimate], anew: Mapping[Any, Estimate], ranks: Sequence[int]
) -> list[Finding]:
    chance = abs(anew[_RESEEDED].mean)
    rule = f"More extra error, fitted without it, than another seed changes ({chance:.2f}%)."
    findings = [
        Finding(
            f"{name}: the cell needs it",
            "Paper: the four blocks work together (no ablation).",
            f"error {off[name].text('+.1f', '%')} switched off, {anew[name].text('+.1f', '%')} fitted without",
            judged(anew[name], above=chance),
            rule,
            anew[name],
        )
        for name in list(BLOCKS)[:4]
    ]
    low, high = (anew[rank] for rank in (ranks[0], ranks[-1]))
    ours = f"error {low.text('+.1f', '%')} at rank {ranks[0]}, {high.text('+.1f', '%')} at rank {ranks[-1]}"
    rule = f"Rank {ranks[-1]} lowers the error by under 1%."
    return [
        *findings,
        Finding("A low rank is enough", "Paper: rank 16.", ours, judged(high, above=-1), rule, high),
    ]


def _of_skipping(skipped: Floats, cost: Estimate, sizes: Sizes) -> Finding:
    saved = estimate(100 * skipped * write_share(sizes))
    return Finding(
        "A shut gate saves much of the work",
        "Paper: very low power, as costly updates are rare (no figure).",
        f"{estimate(100 * skipped).text('.0f', '%')} of writes can be skipped, for {cost.text('+.1f', '%')} error; "
        f"that is {saved.mean:.1f}% of the multiplications",
        judged(saved, above=20),
        "Skipping the writes below a surprise of 0.5 saves a fifth of the multiplications.",
        saved,
    )
