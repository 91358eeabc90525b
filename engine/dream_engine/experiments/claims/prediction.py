"""Next-frame error on unseen audio, for the cell and for static models with the same data and steps."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dream_engine.arrays import Floats
from dream_engine.experiments.estimate import Estimate, estimate, judged, saving
from dream_engine.experiments.fitted import CELL, LINEAR, LSTM, TRANSFORMER, TWIN, Workshop
from dream_engine.experiments.material import UNSORTED, Join, Material, Take
from dream_engine.experiments.progress import Progress, counted, shares
from dream_engine.experiments.result import Chart, Finding, Outcome, Scale, Series
from dream_engine.experiments.trial import SECOND, Trial
from dream_engine.training.corpus import Clip
from dream_engine.training.scores import Predictor, frame_errors, predictor, repeat_last

SEEDS = {CELL: 3, LSTM: 3, TWIN: 1, TRANSFORMER: 1, LINEAR: 1}
GOAL_AFTER_A_CHANGE = 5.0  # percent below the twin
REPEAT, GIVEN = "Repeat", "Loaded cell"
_MOST_GROUPS = 6
_BEFORE_S, _AFTER_S = 4, 2


class Errors(NamedTuple):
    """Squared next-frame errors on some clips, each heard from the first state and without its first frame."""

    each: dict[str, Floats]  # for each model, (seeds, clips)
    frames: NDArray[np.int_]  # (clips,)

    @classmethod
    def of(
        cls, models: Mapping[str, Sequence[Predictor]], clips: Sequence[Clip], progress: Progress
    ) -> "Errors":
        each = {name: np.empty((len(seeds), len(clips)), np.float32) for name, seeds in models.items()}
        for index, clip in enumerate(counted(clips, progress)):
            for name, seeds in models.items():
                each[name][:, index] = [frame_errors(seed, clip.features)[1:].mean() for seed in seeds]
        return cls(each, np.array([len(clip.features) - 1 for clip in clips]))

    def among(self, chosen: NDArray[np.bool_]) -> "Errors":
        return Errors({name: values[:, chosen] for name, values in self.each.items()}, self.frames[chosen])

    def pooled(self, name: str) -> Floats:
        """Over all frames, for each seed."""
        pooled: Floats = self.each[name] @ self.frames / self.frames.sum()
        return pooled

    def lead_over(self, rival: str) -> tuple[Estimate, str]:
        """The cell's, in percent: between like seeds if the rival has several, else clip by clip."""
        if len(self.each[rival]) > 1:
            return saving(self.pooled(CELL), self.pooled(rival)), "seeds"
        return saving(self.each[CELL][0], self.each[rival][0]), "clips"


def scene_changes(material: Material, takes: Sequence[Take], count: int) -> Iterator[Join]:
    """Cuts between kinds of sound in turn; between clips, if there is one kind."""
    random, kinds = np.random.default_rng(0), dict[object, list[Take]]()
    several = len({take.group for take in takes}) > 1
    for index, take in enumerate(takes):
        kinds.setdefault(take.group if several else index, []).append(take)
    pairs = list(itertools.permutations(kinds.values(), 2))
    for pair in np.resize(random.permutation(len(pairs)), min(count, 2 * len(takes)) * bool(pairs)):
        parts = []
        for kind, seconds in zip(pairs[pair], (_BEFORE_S, _AFTER_S), strict=True):
            samples, length = kind[random.integers(len(kind))].samples, seconds * material.rate
            start = random.integers(max(1, len(samples) - length))
            parts.append(samples[start : start + length])
        yield material.joined(*parts)


def run(trial: Trial) -> Outcome:
    reading, fitting, scoring, cutting = shares(trial.progress, 2, 90, 6, 2)
    corpus, takes, parted = trial.material.split(reading)
    workshop = Workshop.of(trial, corpus)
    seeds = dict.fromkeys(SEEDS, 1) if trial.quick else SEEDS
    fitted = workshop.rivals(seeds, fitting)
    models = {kind: [each.predict for each in runs] for kind, runs in fitted.items()}
    models |= {GIVEN: [predictor(trial.model)], REPEAT: [repeat_last]}

    everything = Errors.of(models, trial.material.clips(takes).clips, scoring)
    groups = np.array([take.group for take in takes])
    errors = {group: everything.among(groups == group) for group in sorted(set(groups.tolist()))}
    if len(errors) > _MOST_GROUPS:
        errors = {UNSORTED: everything}

    changes = list(scene_changes(trial.material, takes, 30 if trial.quick else 120))
    after = {kind: np.empty(len(changes)) for kind in fitted}
    for index, (features, first) in enumerate(counted(changes, cutting)):
        for kind, values in after.items():
            values[index] = frame_errors(models[kind][0], features)[first:][: _AFTER_S * SECOND].mean()
    leads = {kind: saving(after[CELL], after[kind]) for kind in fitted if kind != CELL}

    counts = ", ".join(f"{kind} {runs[0].weights / 1000:.0f}K × {len(runs)}" for kind, runs in fitted.items())
    protocol = (
        f"{parted} {workshop.about} Weights and seeds: {counts}. The twin is the cell fitted without plasticity. "
        f"The loaded cell was fitted elsewhere. There were {len(changes)} changes of scene."
    )
    pooled = {group: {name: each.pooled(name).tolist() for name in models} for group, each in errors.items()}
    details = {
        "squared_error_by_seed": pooled,
        "weights": {kind: runs[0].weights for kind, runs in fitted.items()},
    }
    findings = (*_findings(errors, everything), _after_a_change(leads[TWIN]))
    return Outcome(findings, _charts(errors, leads), protocol, details)


def _findings(errors: Mapping[str, Errors], everything: Errors) -> Iterator[Finding]:
    for group, each in errors.items():
        lead, over = each.lead_over(LSTM)
        yield Finding(
            f"The cell beats an LSTM of its size on {group}",
            "Our goal: a lower error.",
            f"{lead.change('error')}, over {lead.count} {over}",
            judged(lead, above=0, ours=True),
            "A lower error than the LSTM's.",
            lead,
        )
    for rival, claim, stated in (
        (
            TRANSFORMER,
            "It beats a Transformer of its size",
            "Our goal. The paper's had seven times the weights.",
        ),
        (TWIN, "Plasticity lowers the error", "Paper: the fast weights capture what static ones miss."),
    ):
        lead, over = everything.lead_over(rival)
        ours = f"{lead.change('error')}, over {lead.count} {over}"
        verdict = judged(lead, above=0, ours=rival == TRANSFORMER)
        yield Finding(claim, stated, ours, verdict, f"A lower error than the {rival}'s.", lead)


def _after_a_change(lead: Estimate) -> Finding:
    return Finding(
        "Plasticity speeds recovery from a change of scene",
        f"Our goal: {GOAL_AFTER_A_CHANGE:g}% below the twin over the next {_AFTER_S} s.",
        lead.change("error"),
        judged(lead, above=GOAL_AFTER_A_CHANGE, ours=True),
        f"An error at least {GOAL_AFTER_A_CHANGE:g}% below the twin's.",
        lead,
    )


def _charts(errors: Mapping[str, Errors], leads: Mapping[str, Estimate]) -> tuple[Chart, ...]:
    ratios = tuple(
        Series(
            name,
            tuple(estimate(each.pooled(name) / each.pooled(REPEAT).clip(1e-9)) for each in errors.values()),
        )
        for name in (*SEEDS, GIVEN)
    )
    ahead = tuple(
        Series(rival, (*(each.lead_over(rival)[0] for each in errors.values()), leads[rival]))
        for rival in (LSTM, TWIN, TRANSFORMER)
    )
    kinds, sound = tuple(errors), Scale("")
    return (
        Chart("Error", sound, Scale("Ratio to repeating"), kinds, ratios, {"Repeat the last frame": 1}),
        Chart("DREAM's lead", sound, Scale("Less error", "%"), (*kinds, "after a change"), ahead, {"": 0}),
    )
