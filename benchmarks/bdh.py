"""The figures of docs/bdh.md: `python -m benchmarks.bdh AUDIO_FOLDER`."""

import sys
import time
import timeit
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.timing import print_table
from dream_engine.bdh import load_bdh
from dream_engine.dream.model import load_model
from dream_engine.training.corpus import Corpus


def print_activity(bdh, corpus):
    ever, table = np.zeros(bdh.neurons, bool), []
    for group, clips in corpus.groups().items():
        rows = []
        for _, _, mel in clips:
            (x, y, prediction), _ = bdh.run(mel, bdh.first_state())
            ever |= x.any((0, 1))
            errors = [np.square(guess[:-1] - mel[1:]).mean(1) for guess in (prediction, mel)]
            shares = [each[1:].mean((1, 2)) for each in (x > 0, y > 0, bdh.graph.edge_light(x, y) > 0.1)]
            rows.append(errors + shares)
        error, repeat, on_x, on_y, lit = np.concatenate(rows, 1)
        active = (f"{each.mean():.1%}" for each in (on_x, on_y))
        correlations = (f"{r:+.2f}" for r in np.corrcoef([np.sqrt(error), on_x, on_y])[0, 1:])
        table.append(
            [group, f"{error.mean() / repeat.mean():.2f}", *active, *correlations, f"{lit.mean():.0%}"]
        )
    print_table(["Sound", "Error ratio", "x active", "y active", "r, x", "r, y", "Edges lit"], table)
    print(f"\n{(~ever).sum()} of {bdh.neurons} neurons never fire")


def print_times(bdh, corpus):
    mel = np.concatenate([clip.features for clip in corpus.clips])
    for name, frames in (
        ("1,000", mel[:1000]),
        ("1,000 silent", np.full((1000, 80), -110.0)),
        ("6", mel[:6]),
    ):
        run = partial(bdh.run, frames, bdh.run(mel[:500], bdh.first_state())[1])
        times = timeit.repeat(run, timer=time.process_time, number=1, repeat=50)
        print(f"{name} frames: {1e3 * np.median(times):.2f} ms")


if __name__ == "__main__":
    given = load_bdh(), Corpus.read(sys.argv[1], load_model().front_end)
    threadpool_limits(1)
    print_activity(*given)
    print_times(*given)
