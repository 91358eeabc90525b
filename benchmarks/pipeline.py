"""An hour, from file to finished analysis: `python -m benchmarks.pipeline AUDIO_FOLDER`.

The peer is librosa and then the authors' cell. Its time is in proportion to length, and an hour would
take it minutes, so it is timed on six minutes of the same audio and multiplied by ten.
"""

import statistics
import sys
from functools import partial
from pathlib import Path

import numpy as np

import dreamviz
from benchmarks.desktop import desktop
from benchmarks.material import FORMATS, long_file, pieces
from benchmarks.peer import authors_cell, librosa_features
from benchmarks.timing import print_table, side_by_side

analyze = partial(dreamviz.analyze, backend="cpu")


def hours(folder: Path):
    cell = authors_cell()

    def row(kind: str) -> list[str]:
        hour, tenth, clip = (long_file(folder, kind, minutes) for minutes in (60, 6, 1 / 60))
        windows: list[float] = []  # timed from inside, which leaves out the start of the app
        ours, peer, _ = side_by_side(
            [
                partial(analyze, hour),
                lambda: cell(librosa_features(tenth)),
                lambda: windows.append(screen.probe("hour", clip, hour)["whole"]),
            ],
            5,
        )
        times = ours, statistics.median(windows[1:])
        return [kind, f"{10 * peer:.1f} s", *(f"{own:.2f} s ({10 * peer / own:.0f}×)" for own in times)]

    with desktop() as screen:
        yield from map(row, FORMATS)


def others(folder: Path):
    speech = np.concatenate(list(pieces(folder, 16_000, 1200)))
    silence = np.concatenate((speech[:16_000], np.zeros(len(speech) - 16_000, np.float32)))
    times = side_by_side([partial(analyze, samples, sample_rate=16_000) for samples in (speech, silence)], 5)
    yield "Twenty minutes in memory: speech, digital silence", f"{times[0]:.3f} s, {times[1]:.3f} s"
    clips = [long_file(folder, kind, 1 / 60) for kind in FORMATS]
    times = side_by_side([partial(analyze, clip) for clip in clips], 50)
    yield "A one-second FLAC, WAV, M4A, MP3", ", ".join(f"{1000 * each:.1f} ms" for each in times)


if __name__ == "__main__":
    print_table(["One hour of", "librosa + authors' cell", "Python", "Window"], hours(Path(sys.argv[1])))
    print()
    print_table(["`dreamviz.analyze`, warm", "Measured"], others(Path(sys.argv[1])))
