"""A sound, something else, and the sound again: with sleep, and with the slow weights held still."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dream_engine.arrays import Floats
from dream_engine.dream.backends.scan import Keep
from dream_engine.dream.layout import CellState
from dream_engine.dream.model import Model
from dream_engine.experiments.consolidation import with_slow_weights
from dream_engine.experiments.estimate import Estimate, estimate, judged, saving
from dream_engine.experiments.material import Material, speech_among, thinned
from dream_engine.experiments.progress import counted, shares
from dream_engine.experiments.result import Chart, Finding, Outcome, Product, Scale, Series
from dream_engine.experiments.trial import SECOND, Trial, hear, levelled, mean_square
from dream_engine.training.clip_scan import scan_clip

TONES = {
    **{f"{hertz} Hz": (hertz,) for hertz in (220, 440, 880, 1000, 2500)},
    "C4 major chord": (261.63, 329.63, 392),
    "A4 major chord": (440, 554.37, 659.26),
}
GOAL = 10.0  # percent less error over the first seconds of the return
_HEARD_S, _RETURN_S, _LONG_S = 10, 2, 300
_SAVED, _BOTH = "440 Hz", "Both"  # the second is another first sound and five minutes


class Return(NamedTuple):
    """Mean squared errors, each with sleep and without."""

    between: Floats
    back: Floats


def tone(hertz: Sequence[float], rate: int, seconds: float = _HEARD_S) -> Floats:
    """Equal sines, at -20 dBFS together."""
    return levelled(np.sin(2 * np.pi * np.outer(hertz, np.arange(seconds * rate) / rate)).sum(0))


def returning(model: Model, first: Floats, between: Floats, again: Floats) -> Return:
    """The three are features, heard one after another."""
    settings = [model.parameters._replace(sleep=on) for on in (1, 0)]
    error = hear(model, np.concatenate((first, between, again[: _RETURN_S * SECOND])), settings).error
    back = len(first) + len(between)
    return Return(mean_square(error[:, len(first) : back]), mean_square(error[:, back:]))


def slept_on(model: Model, features: Floats) -> Model:
    last = Keep(state_every=len(features), predictions=False)
    state = scan_clip(model, features, last, [model.parameters._replace(sleep=1)]).states[0, 0]
    return with_slow_weights(model, CellState(state, model.sizes).slow, len(features) / SECOND)


def _stretches(material: Material, count: int, seconds: int) -> list[Floats]:
    """Of the speech joined end to end, from evenly spaced starts. It goes round again if it is too short."""
    speech = np.concatenate([clip.features for clip in material.clips(speech_among(material.takes)).clips])
    frames = np.arange(seconds * SECOND)
    return [speech.take(frames + index * len(speech) // count, 0, mode="wrap") for index in range(count)]


def run(trial: Trial) -> Outcome:
    model, material = trial.model, trial.material
    short = _stretches(material, 3 if trial.quick else 8, _HEARD_S)
    long = _stretches(material, 1 if trial.quick else 3, _LONG_S)
    sounds = {name: material.features(tone(hertz, material.rate)) for name, hertz in TONES.items()}
    heard, (on_tones, on_clips) = list(sounds.values()), shares(trial.progress, 5, 1)

    gains: dict[str, list[Estimate]] = {}  # for each condition and sound, over the stretches of speech
    costs, restarted = [], []
    for index, sound in enumerate(counted(heard, on_tones)):
        other = heard[(index + 3) % len(heard)]
        conditions = {
            "Same sound": [returning(model, sound, speech, sound) for speech in short],
            "Another first": [returning(model, other, speech, sound) for speech in short],
            "After 5 minutes": [returning(model, sound, speech, sound) for speech in long],
            _BOTH: [returning(model, other, speech, sound) for speech in long],
        }
        for name, runs in conditions.items():
            gains.setdefault(name, []).append(saving(*np.transpose([each.back for each in runs])))
        costs.append([each.between for each in conditions["Same sound"]])
        saved = Model.from_bytes(slept_on(model, sound).to_bytes(), "consolidated")
        restarted.append(
            [mean_square(hear(each, sound[: _RETURN_S * SECOND]).error[0]) for each in (saved, model)]
        )

    speech = {id(take) for take in speech_among(material.takes)}
    others = [take for take in material.takes if id(take) not in speech] or material.takes
    clips = material.clips(thinned(others, 8 if trial.quick else 40)).clips
    recorded = [
        returning(model, clip.features[: _HEARD_S * SECOND], short[index % len(short)], clip.features).back
        for index, clip in enumerate(counted(clips, on_clips))
    ]
    found = {name: estimate([each.mean for each in by_sound]) for name, by_sound in gains.items()}
    found |= {
        "Saved model": saving(*np.transpose(restarted)),
        "Recordings": saving(*np.transpose(recorded)),
        "Speech between": saving(*np.mean(costs, 0).T),
    }
    shown = {name: each for name, each in found.items() if name != _BOTH}
    y, zero = Scale("Less error with sleep", "%"), {"": 0.0}
    names = tuple(name.replace(" major chord", " major") for name in TONES)
    charts = (
        Chart(
            "Each sound",
            Scale(""),
            y,
            names,
            tuple(Series(k, tuple(v)) for k, v in list(gains.items())[:3]),
            zero,
        ),
        Chart("Overall", Scale(""), y, tuple(shown), (Series("", tuple(shown.values())),), zero),
    )
    protocol = (
        f"{len(TONES)} synthetic tones and chords, each with {len(short)} stretches of speech between ({len(long)} "
        f"of five minutes); the spread is over sounds. {len(clips)} of the recordings also took the tone's place."
    )
    offer = f"Save the model that slept on {_SAVED}…"
    product = Product("consolidated.safetensors", offer, slept_on(model, sounds[_SAVED]).to_bytes())
    return Outcome(_findings(found, gains), charts, protocol, products=(product,))


def _findings(found: Mapping[str, Estimate], gains: Mapping[str, Sequence[Estimate]]) -> tuple[Finding, ...]:
    same, means = found["Same sound"], [each.mean for each in gains["Same sound"]]
    specific, lasting = (
        estimate([own.mean - other.mean for own, other in zip(gains[condition], gains[control], strict=True)])
        for condition, control in (("Same sound", "Another first"), ("After 5 minutes", _BOTH))
    )
    lasting = min(lasting, found["After 5 minutes"], key=lambda each: each.low)

    def lower(claim: str, stated: str, condition: str, where: str) -> Finding:
        gain = found[condition]
        ours = f"{gain.change('error')} {where}"
        return Finding(claim, stated, ours, judged(gain, above=1), "At least 1% less error with sleep.", gain)

    return (
        Finding(
            "Sleep helps when a sound returns",
            f"Our goal: {GOAL:g}% less error over its first {_RETURN_S} s. The paper gives no figure.",
            f"{same.change('error')}; from {min(means):.0f} to {max(means):.0f}% by sound",
            judged(same, above=GOAL, ours=True),
            f"At least {GOAL:g}% less error than without sleep.",
            same,
        ),
        Finding(
            "It is that sound which is remembered",
            "Paper: less error in similar contexts.",
            f"{found['Another first'].change('error')} when another sound came first",
            judged(specific, above=0),
            "A larger gain after the same sound than after another.",
            specific,
        ),
        Finding(
            "The memory outlasts five minutes of speech",
            "Paper: sleep makes lasting knowledge.",
            f"{found['After 5 minutes'].change('error')}, "
            f"and {found[_BOTH].change('error')} if another sound came first",
            judged(lasting, above=1),
            "At least 1% less error than without sleep, and than after another sound.",
            lasting,
        ),
        lower(
            "It helps on recordings too", "Paper: a microphone or an accent.", "Recordings", "on their return"
        ),
        lower(
            "A saved model keeps it", "Paper: it resumes from a new base.", "Saved model", "from a cold start"
        ),
        Finding(
            "Sleep costs nothing elsewhere",
            "Paper: earlier knowledge is fully preserved.",
            f"{found['Speech between'].change('error')} on the speech between",
            judged(found["Speech between"], above=-1),
            "Under 1% more error on the speech.",
            found["Speech between"],
        ),
    )
