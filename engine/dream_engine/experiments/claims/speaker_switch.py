"""The paper's Test 2: one voice cuts to another.

The same stretch of the second voice is heard three ways: after the first voice, after another moment of itself,
and after its own past. So each frame's error has a partner that differs only in what came before.
"""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
import soundfile
from numpy.typing import NDArray

from dream_engine.arrays import Floats
from dream_engine.errors import AudioError
from dream_engine.experiments.estimate import Estimate, estimate, judged
from dream_engine.experiments.fitted import CELL, LSTM, TRANSFORMER, TWIN, Workshop
from dream_engine.experiments.material import Material, Take, speech_among, thinned
from dream_engine.experiments.progress import counted, shares
from dream_engine.experiments.result import Chart, Finding, Outcome, Product, Scale, Series
from dream_engine.experiments.trial import SECOND, Trial, hear, levelled
from dream_engine.training.scores import frame_errors

WAYS = ("Another voice", "A cut in one voice", "No cut")
BEFORE, AFTER = 10, 150  # frames kept on each side of the cut
SPIKE = 5  # frames in which the spike's height and the fall of tau are read
SETTLED, SETTLED_FRAMES = 1.1, 10  # recovered: within a tenth of the uncut error, over 100 ms
_LATE = 50  # frames after which an error counts as sustained
_LEAD_S, _LEAST_LEAD_S, _TAIL_S = 4.0, 0.7, 1.6
_MS = 1000 / SECOND


class Switch(NamedTuple):
    leads: tuple[Floats, ...]  # samples of equal length, one for each of WAYS
    voice: Floats  # what follows each


def switches(material: Material, takes: Sequence[Take], most: int) -> list[Switch]:
    """Each take follows one of another speaker. Cuts fall in mid-speech, and both voices are as loud."""
    rate, hop, random = material.rate, material.front_end.hop, np.random.default_rng(0)
    takes = [take for take in takes if len(take.samples) >= (_LEAST_LEAD_S + _TAIL_S + 0.2) * rate]
    speakers = _speakers(takes)
    if len(set(speakers)) < 2:
        raise AudioError(
            "A speaker switch needs two recordings of different voices, each at least 8 s long. Add recordings."
        )

    def loud_moment(samples: Floats, start: int, stop: int, avoid: int = -(10**9)) -> int:
        places = np.arange(-(-start // hop) * hop, stop - hop, hop)
        places = places[apart] if (apart := abs(places - avoid) > rate // 4).any() else places
        power = np.square(samples[places[:, None] + np.arange(-hop, hop)]).mean(1)
        return int(random.choice(places[power >= np.median(power)]))

    found = []
    for index in thinned(list(range(len(takes))) * max(1, min(6, most // len(takes))), most):
        other = random.choice([place for place, name in enumerate(speakers) if name != speakers[index]])
        first, second = (levelled(takes[each].samples, -26) for each in (other, index))
        tail = round(_TAIL_S * rate)
        lead = min(round(_LEAD_S * rate), len(first) * 2 // 3, len(second) - tail - rate // 5) // hop * hop
        cut = loud_moment(second, lead, len(second) - tail)
        ends = loud_moment(first, lead, len(first)), loud_moment(second, lead, len(second), cut), cut
        leads = (
            samples[end - lead : end] for samples, end in zip((first, second, second), ends, strict=True)
        )
        found.append(Switch(tuple(leads), second[cut : cut + round(_LEAD_S * rate)]))
    return found


def _speakers(takes: Sequence[Take]) -> list[str]:
    """Files whose names start alike, up to a - or a _, are taken for one speaker's, unless all do."""
    starts = [re.split("[-_]", PurePosixPath(take.name).name)[0] for take in takes]
    return starts if len(set(starts)) > 1 else [take.name for take in takes]


def frames_until_open(surprise: Floats) -> Floats:
    """For each row, the first frame above 0.5; the row's length if there is none."""
    opened = surprise > 0.5
    return _first(opened, surprise.shape[-1])


def frames_to_recover(cut: Floats, uncut: Floats) -> Floats:
    """For each row of errors, the first frame from which they are as good as uncut; the row's length if never."""
    ahead = [
        np.lib.stride_tricks.sliding_window_view(each, SETTLED_FRAMES, -1).sum(-1) for each in (cut, uncut)
    ]
    settled = ahead[0] <= SETTLED * ahead[1]
    return _first(settled, cut.shape[-1])


def _first(happens: NDArray[np.bool_], never: int) -> Floats:
    return np.asarray(np.where(happens.any(-1), happens.argmax(-1), never), np.float32)


def run(trial: Trial) -> Outcome:
    reading, fitting, hearing = shares(trial.progress, 2, 92, 6)
    material = trial.material
    corpus, takes, parted = material.split(reading)
    cuts = switches(material, speech_among(takes), 20 if trial.quick else 100)
    workshop = Workshop.of(trial, corpus)
    fitted = workshop.rivals(dict.fromkeys((CELL, TWIN, LSTM, TRANSFORMER), 1), fitting)

    surprise, tau = np.empty((2, len(WAYS), len(cuts), BEFORE + AFTER), np.float32)
    errors = {kind: np.empty((2, len(cuts), AFTER), np.float32) for kind in fitted}  # switched, and uncut
    for index, cut in enumerate(counted(cuts, hearing)):
        joins = [material.joined(lead, cut.voice) for lead in cut.leads]
        first = joins[0].first
        for way, (features, _) in enumerate(joins):
            heard, kept = hear(trial.model, features), slice(first - BEFORE, first + AFTER)
            surprise[way, index], tau[way, index] = heard.surprise[0, kept], heard.tau[0, kept] * _MS
        for kind, ((predict, _),) in fitted.items():
            errors[kind][:, index] = [
                frame_errors(predict, each[: first + AFTER])[first:] for each, _ in joins[::2]
            ]

    times = tuple((np.arange(-BEFORE, 30) * _MS).tolist())
    clock = Scale("Time since the cut", "ms")

    def by_way(title: str, y: Scale, values: Floats) -> Chart:
        series = (
            Series(way, tuple(map(estimate, rows.T[: len(times)])))
            for way, rows in zip(WAYS, values, strict=True)
        )
        return Chart(title, clock, y, times, tuple(series))

    extra = tuple(
        Series(kind, tuple(map(estimate, (each[0] - each[1]).T[:30]))) for kind, each in errors.items()
    )
    recovery = {kind: estimate(frames_to_recover(*each) * _MS) for kind, each in errors.items()}
    charts = (
        by_way("The gate", Scale("Surprise"), surprise),
        by_way("Tau", Scale("τ", "ms"), tau),
        Chart("Extra error", clock, Scale("Above uncut", "dB²"), times[BEFORE:], extra),
        Chart(
            "Recovery",
            Scale(""),
            Scale("Time", "ms"),
            tuple(recovery),
            (Series("", tuple(recovery.values())),),
        ),
    )
    findings = (*_of_the_gate(surprise[..., BEFORE:], tau[..., BEFORE:]), *_of_the_error(errors, recovery))
    protocol = (
        f"Means over {len(cuts)} switches. The gate and tau are the loaded cell's; the errors are those of four "
        f"models of its size. {parted} {workshop.about}"
    )
    typical = cuts[np.argsort(surprise[0, :, BEFORE:][:, :SPIKE].max(1))[len(cuts) // 2]]
    return Outcome(findings, charts, protocol, products=(_sound(typical, material.rate),))


def _of_the_gate(surprise: Floats, tau: Floats) -> Iterator[Finding]:
    # The window's edge is faint, so frame 1 is the first that is half the new voice.
    waits, peaks, least = frames_until_open(surprise), surprise[..., :SPIKE].max(-1), tau[..., :SPIKE].min(-1)
    prompt, by_chance = (estimate(100.0 * (waits[way] <= 1)) for way in (0, 2))
    yield Finding(
        "It responds within one step",
        "Paper: at once, within a single step.",
        f"the gate opens by the first frame centred on the new voice in {prompt.text('.0f', '%')} of switches "
        f"({by_chance.mean:.0f}% with no cut); the median wait is {np.median(waits[0]):g} frames",
        judged(prompt, above=50),
        "The gate passes 0.5 by that frame in most switches.",
        prompt,
    )
    heights = [estimate(each).text() for each in peaks]
    rise, own = estimate(peaks[0] - peaks[2]), estimate(peaks[0] - peaks[1])
    yield Finding(
        "A switch makes a spike",
        "Paper: a spike of 0.119, with no figure for ordinary frames.",
        f"a peak of {heights[0]}, against {heights[2]} on the same frames uncut",
        judged(rise, above=0),
        f"A higher peak in the first {SPIKE} frames than with no cut.",
        rise,
    )
    yield Finding(
        "A cut within one voice, as a control",
        "The paper has no such control.",
        f"a peak of {heights[1]}, which is {own.text()} below that of a switch",
        "measured",
        "None: it is a control.",
        own,
    )
    fall = estimate(least[2] - least[0])
    yield Finding(
        "Tau falls",
        "Paper: an immediate reset of inertia.",
        f"to {estimate(least[0]).text('.0f', ' ms')}, against {estimate(least[2]).text('.0f', ' ms')} uncut",
        judged(fall, above=0),
        f"A lower least tau in the first {SPIKE} frames than with no cut.",
        fall,
    )


def _of_the_error(errors: Mapping[str, Floats], recovery: Mapping[str, Estimate]) -> Iterator[Finding]:
    yield Finding(
        "It recovers within milliseconds",
        "Paper: within milliseconds.",
        "; ".join(f"{kind} {each.text('.0f', ' ms')}" for kind, each in recovery.items()),
        judged(recovery[CELL], below=100),
        "Within a tenth of the uncut error in under 100 ms.",
        recovery[CELL],
    )
    late = {kind: each[..., _LATE:].sum(-1).clip(1e-9) for kind, each in errors.items()}
    left = {kind: estimate(100 * (each[0] / each[1] - 1)) for kind, each in late.items()}
    worst = max(left[LSTM], left[TRANSFORMER], key=lambda each: each.mean)
    yield Finding(
        "Static models do not recover",
        "Paper: their error stays raised throughout.",
        "extra error from 0.5 to 1.5 s: "
        + "; ".join(f"{kind} {each.text('+.1f', '%')}" for kind, each in left.items()),
        judged(worst, above=5),
        "The worse of the LSTM and the Transformer stays over 5% above its uncut error.",
        worst,
    )


def _sound(switch: Switch, rate: int) -> Product:
    file = io.BytesIO()
    soundfile.write(file, np.concatenate((switch.leads[0], switch.voice)).clip(-1, 1), rate, format="FLAC")
    return Product("switch.flac", "Open a switch in the panels", file.getvalue(), len(switch.leads[0]) / rate)
