"""Print the tables of docs/events.md: how well changes and onsets are found, and what that costs."""

import argparse
import itertools
import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np

import dreamviz
from benchmarks import events_material as material
from benchmarks.events_baselines import Peaks, band_rise, best_f1, f1, likelihood_ratio, matches
from benchmarks.events_material import RATE, Recordings, levelled
from benchmarks.material import FLAC, long_file
from benchmarks.timing import print_table
from dream_engine.analysis.analysis import Analysis
from dream_engine.dream.model import Model, load_model
from dream_engine.events.detection import KINDS, least_score

Row = list[str]


def peaks(analysis: Analysis, kind: str) -> Peaks:
    found = analysis.findings()
    changes = found.kind == KINDS.index("change")
    if kind == "change":
        return found.time[changes], found.score[changes]
    # Changes share the queue with onsets, so they take up places in it, but are never counted as hits.
    return np.where(changes, np.inf, found.time), found.score


class Bench:
    def __init__(self, folder: Path, model: Model, rounds: int) -> None:
        self.folder, self.model, self.rounds = folder, model, rounds
        self.untrained = replace(model, extras={})
        self.speech, self.ambient, self.music = (
            material.read(folder / kind) for kind in ("speech", "ambient", "music")
        )
        self.rains = [samples for name, samples in self.ambient.items() if name.startswith("rain")]
        self.threshold = np.inf  # the likelihood ratio's best on speakers

    def detect(self, samples: np.ndarray, kind: str) -> list[Peaks]:
        """By dreamviz, by dreamviz with no readout, and by the classic detector."""
        analysis = dreamviz.analyze(samples, sample_rate=RATE, model=self.model)
        classic = likelihood_ratio if kind == "change" else band_rise
        bare = analysis.fork(model=self.untrained)
        return [peaks(analysis, kind), peaks(bare, kind), classic(np.asarray(analysis.mel_db))]

    def changes(self) -> None:
        header = [
            "Change F1",
            "Changes",
            "Default sensitivity",
            "Best sensitivity",
            "No readout",
            "MFCC ratio, best threshold",
            "Aim",
        ]
        print_table(header, self._changes())

    def _changes(self) -> Iterator[Row]:
        sets = {
            "Speakers": self.speech,
            "Scenes": self.ambient | self.music,
            "Scenes without music": self.ambient,
        }
        for (name, recordings), fade in itertools.product(sets.items(), (0, 0.5)):
            random = np.random.default_rng(0)
            turns = (
                material.turns(recordings, random, speakers=name == "Speakers") for _ in range(self.rounds)
            )
            sounds = [material.joined(clips, fade) for clips in turns]
            row, threshold = self._change_row(f"{name}, {'0.5 s crossfade' if fade else 'cut'}", sounds)
            self.threshold = threshold if name == "Speakers" and not fade else self.threshold
            yield row
        if meetings := material.read(self.folder / "conversation"):
            labels = (self.folder / "conversation" / name for name in meetings)
            sounds = [
                (samples, _speaker_changes(path.with_suffix(".rttm")))
                for samples, path in zip(meetings.values(), labels, strict=True)
            ]
            yield self._change_row("Real meetings", sounds)[0]
            yield self._change_row("Real meetings, within 1 s", sounds, 1.0)[0]

    def _change_row(
        self, name: str, sounds: list[tuple[np.ndarray, np.ndarray]], within: float = 0.5
    ) -> tuple[Row, float]:
        truths = [truth for _, truth in sounds]
        detections = zip(*(self.detect(samples, "change") for samples, _ in sounds), strict=True)
        ours, bare, classic = (list(zip(each, truths, strict=True)) for each in detections)
        best, threshold = best_f1(classic, within)
        figures = (
            f1(ours, least_score(), within),
            best_f1(ours, within)[0],
            f1(bare, least_score(), within),
            best,
            (1 + best) / 2,
        )
        return [name, str(sum(map(len, truths))), *(f"{figure:.3f}" for figure in figures)], threshold

    def quiet(self) -> None:
        header = [
            "False alarms",
            "Minutes",
            "Onsets",
            "Changes",
            "Changes, no readout",
            "Changes, MFCC ratio",
        ]
        print_table(header, itertools.starmap(self._quiet_row, self._uneventful()))

    def _uneventful(self) -> Iterator[tuple[str, list[np.ndarray]]]:
        random = np.random.default_rng(1)
        for name, slope in (("White", 0), ("Pink", 1), ("Brown", 2)):
            yield f"{name} noise", [material.noise(600, slope, random)]
        for pitch in (50, 60, 100):
            yield f"Hum at {pitch} Hz", [material.hum(600, pitch, random)]
        broken = material.noise(600, 1, random)
        for second in range(10, 600, 10):
            broken[second * RATE :][: round(RATE * 0.02 * 200 ** random.random())] = 0
        yield "Pink noise with 59 dropouts", [broken]
        if reading := material.read(self.folder / "ljspeech"):
            yield "One speaker reading (LJ Speech)", [np.concatenate(list(reading.values()))]
        speakers = itertools.groupby(sorted(self.speech), lambda name: name.split("-")[0])
        readings = [np.concatenate([self.speech[name] for name in names]) for _, names in speakers]
        yield "Each LibriSpeech reader alone", readings
        yield "Each piece of music alone", list(self.music.values())
        yield "Rain", [material.lengthened(rain, 120, random) for rain in self.rains]

    def _quiet_row(self, name: str, sounds: list[np.ndarray]) -> Row:
        counts = np.zeros(4, int)
        for samples in sounds:
            analysis = dreamviz.analyze(samples, sample_rate=RATE, model=self.model)
            bare = analysis.fork(model=self.untrained)
            for index, (run, kind) in enumerate(
                ((analysis, "onset"), (analysis, "change"), (bare, "change"))
            ):
                counts[index] += sum(event.kind == kind for event in run.events)
            if analysis.duration > 5:
                counts[3] += (likelihood_ratio(np.asarray(analysis.mel_db))[1] >= self.threshold).sum()
        return [name, f"{sum(map(len, sounds)) / RATE / 60:.1f}", *map(str, counts)]

    def hidden(self) -> None:
        header = [
            "Of 20 sounds in rain: in the top 25, timed within 30 ms",
            "dreamviz",
            "No readout",
            "Band rise",
        ]
        real = {name: sound for name, sound in self.ambient.items() if not name.startswith(("rain", "sea"))}
        sources = {
            "Made-up calls": None,
            "Ambient sounds": real,
            "Speech and music": self.speech | self.music,
        }
        rows = [self._hidden_row(name, recordings) for name, recordings in sources.items()]
        print_table(header, [*rows, self._hidden_row("One call, 20 times", None, same=True)])

    def _hidden_row(self, name: str, recordings: Recordings | None, *, same: bool = False) -> Row:
        random, counts = np.random.default_rng(2), []
        for rain in self.rains * 2 * self.rounds:
            sounds = [
                material.snippet(recordings, random) if recordings else material.call(random)
                for _ in range(20)
            ]
            sounds = [levelled(sound, 6) for sound in (sounds[:1] * 20 if same else sounds)]
            samples, truth = material.hidden(material.lengthened(rain, 120, random), sounds, random)
            tops = [
                np.sort(times[np.argsort(-scores)[:25]]) for times, scores in self.detect(samples, "onset")
            ]
            counts.append([[matches(top, truth, within) for within in (0.25, 0.03)] for top in tops])
        return [name, *(f"{ranked:.1f}, {timed:.1f}" for ranked, timed in np.mean(counts, 0))]

    def rare(self) -> None:
        header = [
            "Rare quiet calls in one queue of 3 files, at 0, -20 and -40 dB",
            "dreamviz",
            "No readout",
            "Band rise",
        ]
        print_table(header, self._rare())

    def _rare(self) -> Iterator[Row]:
        random = np.random.default_rng(3)
        for name in ("gusts", "syllables"):
            shares = []
            for _ in range(self.rounds):
                files = [self._calls_among(name, gain, random) for gain in (1, 0.1, 0.01)]
                truth = np.concatenate([times + 1000 * index for index, (_, times) in enumerate(files)])
                shares.append([])
                for found in zip(*(self.detect(samples, "onset") for samples, _ in files), strict=True):
                    times = np.concatenate([times + 1000 * index for index, (times, _) in enumerate(found)])
                    order = np.argsort(-np.concatenate([scores for _, scores in found]))
                    shares[-1].append(matches(np.sort(times[order[: len(truth)]]), truth, 0.25))
            yield [
                f"Of 9 calls among {name}, in the top 9",
                *(f"{share:.1f}" for share in np.mean(shares, 0)),
            ]

    def _calls_among(self, name: str, gain: float, random: material.Random) -> tuple[np.ndarray, np.ndarray]:
        """Three calls 3 dB above rain, and 57 gusts or phrases of one voice 10 to 18 dB above it."""
        voice = max(self.speech.values(), key=len)
        others = (
            material.gust(random) if name == "gusts" else material.excerpt(voice, 1.5, random)
            for _ in range(60)
        )
        sounds = [levelled(sound, random.uniform(10, 18)) for sound in others]
        calls = np.sort(random.choice(60, 3, replace=False))
        for index in calls:
            sounds[index] = levelled(material.call(random, random.uniform(600, 4000)), 3)
        rain = material.lengthened(self.rains[random.integers(len(self.rains))], 240, random)
        samples, times = material.hidden(rain, sounds, random)
        return samples * gain / 4, times[calls]

    def cost(self) -> None:
        path = long_file(self.folder / "speech", FLAC, 20)

        def seconds() -> tuple[float, float]:
            wall, processor = time.perf_counter(), time.process_time()
            dreamviz.analyze(path, model=self.model, backend="cpu").findings()
            return time.perf_counter() - wall, time.process_time() - processor

        def without() -> tuple[float, float]:
            with mock.patch("dream_engine.events.detector.Detector", _Deaf):
                return seconds()

        times = np.array([(without(), seconds()) for _ in range(16)])[1:]
        rows = []
        for name, (bare, whole) in zip(("Wall clock", "Processor"), times.T, strict=True):
            added = statistics.median(whole / bare) - 1
            rows.append([name, f"{np.median(bare):.3f}", f"{np.median(whole):.3f}", f"{added:.1%}"])
        print_table(["20 minutes of speech in 16 kHz FLAC", "Without detection, s", "With, s", "Added"], rows)


class _Deaf:
    """Stands in for the detector, to time an analysis without one."""

    hidden_every = 0

    def __init__(self, *_: object) -> None: ...

    def hear(self, *_: object) -> None: ...

    def findings(self) -> None: ...


def _speaker_changes(rttm: Path) -> np.ndarray:
    """Where a turn of a second or more begins, and the last such turn was another speaker's."""
    lines = map(str.split, rttm.read_text(encoding="utf-8").splitlines())
    turns = sorted((float(line[3]), line[7]) for line in lines if float(line[4]) >= 1)
    return np.array([start for (_, last), (start, speaker) in itertools.pairwise(turns) if speaker != last])


def main() -> None:
    parts = "changes", "quiet", "hidden", "rare", "cost"
    parser = argparse.ArgumentParser(prog="python -m benchmarks.events", description=__doc__)
    parser.add_argument(
        "audio", type=Path, help="has speech/, ambient/ and music/; may have ljspeech/ and conversation/"
    )
    parser.add_argument("--model", type=Path, help="the bundled one by default")
    parser.add_argument("--rounds", type=int, default=5, help="random draws of each case (default: 5)")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    bench = Bench(arguments.audio, load_model(arguments.model), arguments.rounds)
    if not (bench.speech and bench.music and bench.rains):
        parser.error(f"{arguments.audio} needs recordings in speech/ and music/, and ambient/rain*.")
    for part in arguments.only:
        getattr(bench, part)()
        print()


if __name__ == "__main__":
    main()
