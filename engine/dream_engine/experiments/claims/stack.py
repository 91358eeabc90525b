"""DREAMStack over an hour: whether it stays stable, what coordination does, and whether upper layers are slower."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dream_engine.analysis.analysis import Analysis
from dream_engine.analysis.features import Features
from dream_engine.analysis.signal import Signal
from dream_engine.analysis.source import Source
from dream_engine.arrays import Floats
from dream_engine.dream.model import Model
from dream_engine.experiments.estimate import estimate, judged
from dream_engine.experiments.material import thinned
from dream_engine.experiments.progress import Progress, counted, shares
from dream_engine.experiments.result import Chart, Finding, Outcome, Scale, Series
from dream_engine.experiments.trial import SECOND, Trial, mean_square

DRIFT = 5.0  # percent; an error that grows less from the first hearing to the last counts as stable
_FEWEST_PASSES = 4
_LONGEST_CLIP = 20 * SECOND

Table = NDArray[np.float64]


def time_scale(values: Floats) -> float:
    """Frames until the autocorrelation of (frames, units), about their means, falls to 1/e."""
    spectra = np.fft.rfft(values - values.mean(0), 2 * len(values), axis=0)
    lagged = np.fft.irfft(np.square(np.abs(spectra)).sum(1))[: len(values)]
    if not (lag := int((lagged < lagged[0] / math.e).argmax())):
        return math.nan
    return float(lag - (lagged[0] / math.e - lagged[lag]) / (lagged[lag - 1] - lagged[lag]))


def run(trial: Trial) -> Outcome:
    stack = trial.model
    total = (300 if trial.quick else 3600) * SECOND
    clips = [trial.material.features(take.samples)[:_LONGEST_CLIP] for take in trial.material.takes]
    while len(clips) > 1 and sum(map(len, clips)) > total / _FEWEST_PASSES:
        clips = thinned(clips, len(clips) - 1)
    spans = list(pairwise(accumulate(map(len, clips), initial=0)))
    passes = math.ceil(total / spans[-1][1])
    source = Source(Signal(np.concatenate(clips * passes), SECOND))
    first, second, timing = shares(trial.progress, 2, 2, 1)
    on, off = _heard(source, stack.coordinated(1), first), _heard(source, stack.coordinated(0), second)

    errors, free = _errors(on.layers, spans), _errors(off.layers, spans)
    weaker = _errors([on, *map(_evenly_weaker, on.layers[1:], off.layers[1:])], spans)
    times = np.array(
        [
            [[time_scale(frames[a:b]) for frames in (layer.inputs, layer.hidden)] for layer in on.layers]
            for a, b in counted(spans, timing)
        ]
    ).T * (1000 / SECOND)
    taus = np.array([[layer.tau[a:b].mean() for a, b in spans] for layer in on.layers])
    names = tuple(f"Layer {number}" for number in range(1, len(errors) + 1))
    minutes = on.duration / 60
    findings = (
        *_stability(on, errors, minutes),
        *_coordination(on, off, (errors, free, weaker), spans),
        *_slowness(times[1], taus),
    )

    def series(labels: Sequence[str], tables: Any) -> tuple[Series, ...]:
        return tuple(
            Series(label, tuple(map(estimate, rows))) for label, rows in zip(labels, tables, strict=True)
        )

    charts = (
        Chart(
            "The same clips, heard again and again",
            Scale("Listened for", "min"),
            Scale("Error, against the first hearing", "%"),
            tuple(minutes * (done + 1) / passes for done in range(passes)),
            series(names, 100 * (errors / errors[:, :1] - 1)),
        ),
        Chart(
            "Coordination on against off",
            Scale(""),
            Scale("Error saved", "%"),
            names[1:],
            series(("Coordinated", "Evenly weaker writes"), (_saved(errors, free), _saved(weaker, free))),
        ),
        Chart(
            "How slowly each layer moves",
            Scale(""),
            Scale("Time", "ms"),
            names,
            series(("Its input's autocorrelation", "Its hidden state's", "Mean tau"), (*times, taus)),
        ),
    )
    protocol = (
        f"The model {stack.name} heard {len(clips)} clips {passes} times over, for {minutes:.0f} minutes with no "
        "reset, once with coordination and once without. The spread is over clips."
    )
    return Outcome(findings, charts, protocol)


def _heard(source: Source, model: Model, progress: Progress) -> Analysis:
    analysis = Analysis(Features(source, model), model, backend="cpu")
    for _ in analysis.features.fill():
        progress(analysis.complete().frames / source.sound.length)
    return analysis


def _evenly_weaker(coordinated: Analysis, free: Analysis) -> Analysis:
    """The control: a layer that writes as much in all as the coordinated one, but not at chosen moments."""
    share = float(np.average(coordinated.writable, weights=coordinated.surprise))
    return free.fork(plasticity=share * free.model.parameters.plasticity)


def _saved(errors: Table, against: Table) -> Table:
    """Percent, (upper layers, clips)."""
    saved: Table = 100 * (1 - errors[1:].mean(1) / against[1:].mean(1))
    return saved


def _errors(layers: Sequence[Analysis], spans: list[tuple[int, int]]) -> Table:
    """Mean squared, (layers, passes, clips)."""
    passes = np.array([layer.error.reshape(-1, spans[-1][1]) for layer in layers])
    return np.stack([mean_square(passes[..., a:b]) for a, b in spans], -1).astype(np.float64)


def _stability(analysis: Analysis, errors: Table, minutes: float) -> list[Finding]:
    growth = [estimate(100 * (each[-1] / each[0] - 1)) for each in errors]
    worst = max(growth, key=lambda each: each.mean)
    finite = all(np.isfinite(layer.error).all() for layer in analysis.layers)
    norms = ", ".join(f"{layer.norm.max():.2f}" for layer in analysis.layers)
    return [
        Finding(
            f"The stack stays stable for {minutes:.0f} minutes",
            "Paper: its stability needs verifying.",
            f"from the first hearing to the last, the layers' errors change by "
            f"{', '.join(each.text('+.1f', '%') for each in growth)}; their greatest ‖U‖ are {norms}",
            judged(worst, below=DRIFT, ours=True) if finite else "missed",
            f"All values finite, and no layer's error grows by {DRIFT:g}%.",
            worst,
        )
    ]


def _coordination(
    on: Analysis, off: Analysis, tables: tuple[Table, Table, Table], spans: list[tuple[int, int]]
) -> list[Finding]:
    def together(analysis: Analysis) -> Table:
        writing = np.sum([layer.surprise * layer.writable > 0.5 for layer in analysis.layers], 0)
        passes = (writing > 1).reshape(-1, spans[-1][1])
        return np.array([100 * passes[:, a:b].mean() for a, b in spans])

    errors, free, weaker = tables
    saved, timed = _saved(errors, free), estimate(_saved(errors, weaker).mean(0))
    overall, at_once = estimate(saved.mean(0)), estimate(together(off))
    each = ", ".join(
        f"layer {number} {estimate(-row).text('+.2f', '%')}" for number, row in enumerate(saved, 2)
    )
    return [
        Finding(
            "Coordination stops layers from restructuring at once",
            "Paper: plasticity must be coordinated between layers.",
            f"two or more layers write at over half strength on {at_once.text('.1f', '%')} of frames without it, "
            f"and on {estimate(together(on)).mean:.1f}% with it",
            "measured",
            "The rule allows no such frame, so this shows only how often it acts.",
            at_once,
        ),
        Finding(
            "Coordination helps the upper layers predict",
            "Paper: without it, representations may lose their integrity.",
            f"it changes the error of {each}",
            judged(overall, above=0),
            "A lower error with coordination, over the upper layers.",
            overall,
        ),
        Finding(
            "It helps by its timing, and not just by writing less",
            "Our control. The paper has none.",
            f"{timed.change('error')} than with writes that are evenly as weak",
            judged(timed, above=0, ours=True),
            "A lower error than with plasticity lowered to the same total of writes.",
            timed,
        ),
    ]


def _slowness(times: Table, taus: Table) -> list[Finding]:
    def finding(claim: str, values: Table, what: str) -> Finding:
        least = min(map(estimate, np.diff(values, axis=0)), key=lambda each: each.mean)
        return Finding(
            claim,
            "Our expectation of a predictive hierarchy. The paper gives no figure.",
            f"{what} {', '.join(estimate(row).text('.1f', ' ms') for row in values)}, from the first layer up",
            judged(least, above=0, ours=True),
            "Longer in every layer than in the one below.",
            least,
        )

    return [
        finding("Upper layers move more slowly", times, "the hidden state's autocorrelation falls to 1/e in"),
        finding("Upper layers choose a longer tau", taus, "mean tau is"),
    ]
