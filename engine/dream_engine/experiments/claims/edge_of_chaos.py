"""Section 7.3 of the paper: the map of the gate's steepness and threshold, and calibration on it."""

import numpy as np
import tomli_w

from dream_engine.arrays import Floats
from dream_engine.dream.presets import VERSION
from dream_engine.experiments.calibration import AIM, calibrated
from dream_engine.experiments.estimate import estimate, judged, saving
from dream_engine.experiments.gate_map import STEEPNESSES, THRESHOLDS, behaviour, gate_settings, steady_noise
from dream_engine.experiments.material import thinned
from dream_engine.experiments.progress import shares
from dream_engine.experiments.result import Finding, Grid, Outcome, Product, Scale
from dream_engine.experiments.trial import SECOND, Trial

NEAR = 2.0  # percent of error, within which a setting is as good as the best
_SHAPE = len(STEEPNESSES), len(THRESHOLDS)
_LAX, _DEAF = -1 - len(THRESHOLDS), -2  # the steepest gate, at the lowest threshold and at the highest


def run(trial: Trial) -> Outcome:
    model, current = trial.model, trial.model.parameters
    clips = trial.material.clips(thinned(trial.material.takes, 10 if trial.quick else 40)).clips
    pieces = [clip.features[: 10 * SECOND] for clip in clips]
    if len(pieces) < 4:  # so that there is a spread, and a part to check a calibration on
        heard = np.concatenate([clip.features for clip in clips])
        pieces = [piece[: 10 * SECOND] for piece in np.array_split(heard, 4)]
    on_audio, on_noise, tuning = shares(trial.progress, len(pieces), 4, len(pieces) / 2 + 1)
    settings = gate_settings(current)
    audio = behaviour(model, pieces, settings, on_audio)
    hisses = [steady_noise(model, current.gain, seed) for seed in range(1, 5)]
    noise = behaviour(model, hisses, settings, on_noise)
    # A lax gate also shortens tau. Hearing the noise again without writes tells the two apart.
    unwritten = behaviour(model, hisses, [settings[_LAX]._replace(learning=0)], lambda _: on_noise(1))
    chased = saving(noise.error[:, _LAX], unwritten.error[:, 0])
    tuned = calibrated(model, current, pieces, tuning)
    check = behaviour(model, pieces[1::2], [current._replace(**tuned.settings), current], lambda _: tuning(1))

    def extra(errors: Floats) -> Floats:
        """In percent, against the model's own settings."""
        more: Floats = 100 * (errors / errors[:, -1:].clip(1e-9) - 1)
        return more

    ring = current.threshold, current.steepness
    ringed = ring if ring[0] in THRESHOLDS and ring[1] in STEEPNESSES else None

    def grid(title: str, colour: Scale, values: Floats) -> Grid:
        rows = tuple(map(tuple, values.mean(0)[:-1].reshape(_SHAPE).tolist()))
        axes = Scale("Threshold θ₀", "spreads"), Scale("Steepness β")
        return Grid(title, *axes, colour, THRESHOLDS, STEEPNESSES, rows, ringed)

    charts = (
        grid("Error on the audio", Scale("More error", "%"), extra(audio.error)),
        grid("Gate on the audio", Scale("Frames open", "%"), 100 * audio.opened),
        grid("Error on white noise", Scale("More error", "%"), extra(noise.error)),
        grid("Gate on white noise", Scale("Frames open", "%"), 100 * noise.opened),
    )
    means = extra(audio.error).mean(0)[:-1]
    lax, deaf = estimate(extra(noise.error)[:, _LAX]), estimate(extra(audio.error)[:, _DEAF])
    worst, gain = estimate(extra(audio.error)[:, means.argmax()]), saving(*check.error.T)
    findings = (
        Finding(
            "Too lax a gate learns noise",
            'Paper: "plasticity hallucinations".',
            f"open on {noise.opened[:, _LAX].mean():.0%} of white noise, where the error changes by "
            f"{lax.text('+.1f', '%')}; the writes themselves give {chased.change('error')}",
            judged(chased, below=0),
            "At β 20 and θ₀ −3, more error on white noise with writes to the fast weights than without.",
            chased,
        ),
        Finding(
            "Too strict a gate leaves a static network",
            "Paper: it loses its advantage.",
            f"the error changes by {deaf.text('+.1f', '%')}, "
            f"with the gate open on {audio.opened[:, _DEAF].mean():.1%} of frames",
            judged(deaf, above=0),
            "More error on the audio at β 20 and θ₀ 10 than at the model's own settings.",
            deaf,
        ),
        Finding(
            "The balance is critical",
            "Paper: efficacy depends critically on β and θ₀ (no figure).",
            f"error {worst.text('+.1f', '%')} at the worst setting; {np.sum(means <= means.min() + NEAR)} of "
            f"{len(means)} are within {NEAR:g}% of the best",
            judged(worst, above=10),
            "The worst setting adds over 10% to the error.",
            worst,
        ),
        Finding(
            "Calibration to this audio",
            "Paper: automatic tuning is future work.",
            f"{tuned.symbols}: "
            + (f"{gain.change('error')} on clips set aside" if tuned.changed else "the model's own are kept"),
            "measured",
            AIM,
            gain,
        ),
    )
    protocol = (
        f"Means over {len(pieces)} clips of up to 10 s and 4 seeds of noise. The cell was fitted at its own "
        "settings, the ring, which favours them."
    )
    file = tomli_w.dumps({"version": VERSION, "parameters": tuned.settings}).encode()
    product = Product("calibrated.toml", "Apply the calibrated gate", file)
    return Outcome(findings, charts, protocol, {"calibration": tuned._asdict()}, (product,))
