"""What the stack costs against one cell: `python -m benchmarks.stack AUDIO_FOLDER`. Times are processor times."""

import statistics
import sys
import time
from pathlib import Path

import numpy as np

import dreamviz
from benchmarks.desktop import desktop
from benchmarks.material import FLAC, long_file, pieces
from benchmarks.timing import print_table
from dream_engine.analysis.analysis import Analysis
from dream_engine.analysis.features import Features
from dream_engine.analysis.source import Source
from dream_engine.audio.sound import AudioArray

RATE, MINUTES, ROUNDS = 16_000, 10, 5


class _Chunked(AudioArray):
    """Arrives as a microphone's sound does: 10 ms at a time."""

    def blocks(self, start=0):
        for block in super().blocks(start):
            yield from np.split(block, range(160, len(block), 160))


def cases(samples, model):
    whole = dreamviz.analyze(samples, sample_rate=RATE, model=model, backend="cpu")
    times = np.random.default_rng(0).uniform(0, whole.duration, 100)

    def live():
        source = Source(_Chunked(samples[: 10 * RATE], RATE), growing=True)  # a file's chunks are joined
        run = Analysis(Features(source, model), model, backend="cpu")
        for _ in run.features.fill():
            run.advance()
            source.growing = run.features.duration < source.duration

    return {
        f"{MINUTES} minutes, from samples to events": lambda: dreamviz.analyze(
            samples, sample_rate=RATE, model=model, backend="cpu"
        ),
        "A fork of all of it": lambda: whole.fork(plasticity=1),
        "10 s in chunks of 10 ms, as when live": live,
        "100 rewinds, to the state of every layer": lambda: [
            layer.state_at(at) for at in times for layer in whole.layers
        ],
    }


def seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def rows(folder: Path):
    samples = np.concatenate(list(pieces(folder, RATE, 60 * MINUTES)))
    cell, stack = (cases(samples, dreamviz.load_model(name)) for name in ("default", "stack"))
    for name in cell:
        rounds = [(seconds(cell[name]), seconds(stack[name])) for _ in range(ROUNDS + 1)][1:]
        one, three = map(statistics.median, zip(*rounds, strict=True))
        yield name, f"{1000 * one:.0f} ms", f"{1000 * three:.0f} ms", f"{three / one:.2f}"
    with desktop() as screen:
        screen.audio.feed(long_file(folder, FLAC, 6))
        one, three = (screen.probe("live", 20, MODEL=name) for name in ("default", "stack"))
    for name, key, form in (
        ("The window, live with all panels: share of a core", "load", ".1%"),
        ("Its pictures a second", "rate", ".0f"),
        ("Its most resident memory, MB", "peak", ".0f"),
    ):
        yield name, f"{one[key]:{form}}", f"{three[key]:{form}}", f"{three[key] / one[key]:.2f}"


if __name__ == "__main__":
    print_table(["Processor time", "One cell", "Stack", "Ratio"], rows(Path(sys.argv[1])))
