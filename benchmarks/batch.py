"""`dreamviz analyze` against a plain loop over `dreamviz.analyze`: `python -m benchmarks.batch AUDIO_FOLDER`.

Each is a new process, so start-up counts, and each writes every file's events as CSV.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.material import FLAC, long_file, pieces
from benchmarks.timing import print_table, side_by_side

LOOP = """
import sys, pathlib, dreamviz
for path in pathlib.Path(sys.argv[1]).iterdir():
    dreamviz.analyze(path, backend="cpu").export(pathlib.Path(sys.argv[2], path.name + ".csv"))
"""


def short_files(audio: Path, folder: Path, count: int, seconds: int = 10) -> None:
    samples = np.concatenate(list(pieces(audio, 16_000, 60 * seconds))).reshape(60, -1)
    for number in range(count):
        soundfile.write(folder / f"{number}.flac", samples[number % 60], 16_000)


def long_files(audio: Path, folder: Path, count: int) -> None:
    for number in range(count):
        shutil.copy(long_file(audio, FLAC, 60), folder / f"{number}.flac")


def timed(out: Path, *words: object, afresh: bool = True) -> None:
    if afresh:
        out.rename(Path(tempfile.mkdtemp(dir=out.parent), "old"))  # deleting it would add to the time
        out.mkdir()
    subprocess.run([sys.executable, *map(str, words)], check=True, capture_output=True)


CASES = {
    "few": ("2 files of 10 s", partial(short_files, count=2)),
    "many": ("1,000 files of 10 s", partial(short_files, count=1000)),
    "long": ("6 files of an hour", partial(long_files, count=6)),
}


def rows(audio: Path, cases: list[str], rounds: int):
    for name, make in map(CASES.get, cases):
        with tempfile.TemporaryDirectory() as scratch:
            folder, out = Path(scratch, "in"), Path(scratch, "out")
            folder.mkdir()
            out.mkdir()
            make(audio, folder)
            command = partial(
                timed, out, "-m", "dreamviz", "analyze", folder, "--out", out, "--backend", "cpu"
            )
            runs = [partial(timed, out, "-c", LOOP, folder, out), command, partial(command, afresh=False)]
            times = side_by_side(runs, rounds)
            size = sum(path.stat().st_size for path in out.rglob("*") if path.is_file())
            yield name, *(f"{seconds:.2f} s" for seconds in times), f"{size / 1e6:.1f} MB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.batch", description=__doc__)
    parser.add_argument("audio", type=Path, help="a folder of speech recordings")
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--rounds", type=int, default=3, help="timed runs of each (default: 3)")
    arguments = parser.parse_args()
    header = "FLAC, 16 kHz", "Plain loop", "dreamviz analyze", "Run again", "Output"
    print_table(header, rows(arguments.audio, arguments.only, arguments.rounds))
