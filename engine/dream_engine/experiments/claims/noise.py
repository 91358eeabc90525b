"""The gate and the error as white noise is added, with and without the threshold's entropy term."""

import math

import numpy as np

from dream_engine.arrays import Floats
from dream_engine.experiments.estimate import estimate, judged, saving
from dream_engine.experiments.material import speech_among, thinned
from dream_engine.experiments.progress import counted
from dream_engine.experiments.result import Chart, Finding, Outcome, Scale, Series
from dream_engine.experiments.trial import SECOND, Trial, hear, mean_square, white_noise

RATIOS = {"Clean": math.inf, "30": 30, "20": 20, "10": 10, "5": 5, "0": 0, "Noise alone": -math.inf}
SHUT = 1.0  # percent of frames; a gate that opens on fewer counts as shut
_LABELS = ("With the entropy term", "Without it")


def with_noise(samples: Floats, ratio_db: float, seed: int) -> Floats:
    """Noise whose power is `ratio_db` below that of the samples; for minus infinity, as loud and alone."""
    noise = white_noise(len(samples), seed) * np.float32(np.sqrt(mean_square(samples)))
    return noise if ratio_db == -math.inf else samples + noise * np.float32(10 ** (-ratio_db / 20))


def run(trial: Trial) -> Outcome:
    takes = thinned(speech_among(trial.material.takes), 12 if trial.quick else 60)
    settings = [trial.model.parameters, trial.model.parameters._replace(entropy_weight=0)]
    opened, error = np.empty((2, len(settings), len(RATIOS), len(takes)), np.float32)
    for index, take in enumerate(counted(takes, trial.progress)):
        for place, ratio in enumerate(RATIOS.values()):
            heard = hear(
                trial.model, trial.material.features(with_noise(take.samples, ratio, index)), settings
            )
            # The gate takes a second to learn what error is usual.
            opened[:, place, index] = 100 * (heard.surprise[:, SECOND:] > 0.5).mean(1)
            error[:, place, index] = mean_square(heard.error[:, SECOND:])

    def chart(title: str, y: Scale, values: Floats) -> Chart:
        series = (
            Series(label, tuple(map(estimate, rows))) for label, rows in zip(_LABELS, values, strict=True)
        )
        return Chart(title, Scale("Signal to noise, dB"), y, tuple(RATIOS), tuple(series))

    clean, worst, alone = 0, -2, -1
    still, fewer = estimate(opened[0, alone]), estimate(opened[0, clean] - opened[0, worst])
    term, gain = estimate(opened[1, worst] - opened[0, worst]), saving(error[0, worst], error[1, worst])
    shares = [[estimate(row).text(".1f", "%") for row in rows] for rows in opened]
    findings = (
        Finding(
            "The gate does not take steady noise for news",
            "Paper: persistent noise does not trigger weight updates.",
            f"open on {still.text('.2f', '%')} of frames of noise alone",
            judged(still, below=SHUT),
            f"Open on under {SHUT:g}% of frames.",
            still,
        ),
        Finding(
            "Noise makes the gate less sensitive",
            "Paper: in noise the threshold rises by itself.",
            f"open on {shares[0][clean]} of clean frames, and {shares[0][worst]} at 0 dB",
            judged(fewer, above=0),
            "Open on fewer frames at 0 dB than when clean.",
            fewer,
        ),
        Finding(
            "The entropy term keeps the gate shut",
            "Paper: the threshold follows the signal's entropy.",
            f"at 0 dB, open on {shares[0][worst]} with the term, and {shares[1][worst]} without",
            judged(term, above=0),
            "Open on fewer frames with the term.",
            term,
        ),
        Finding(
            "That makes prediction more robust",
            "Paper: the gate prevents overfitting to noise (no figure).",
            f"at 0 dB, {gain.change('error')} with the term",
            judged(gain, above=0),
            "A lower error with the term.",
            gain,
        ),
    )
    charts = (
        chart("The gate", Scale("Frames open", "%"), opened),
        chart("The error", Scale("Squared error", "dB²"), error),
    )
    return Outcome(findings, charts, f"Means over {len(takes)} clips, without the first second of each.")
