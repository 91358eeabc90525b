"""Figures of 8 hours, video speed, and listening while exporting: `python -m benchmarks.export AUDIO_FOLDER`."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import dreamviz
from benchmarks.desktop import desktop
from benchmarks.material import FLAC, long_file
from benchmarks.timing import print_table

VIDEOS = {
    "three time panels, 1280 x 720": [],
    "six panels, 1920 x 1080": [
        "--size",
        "1920x1080",
        "--panels",
        "spectrogram,surprise,tau,fast,memory,bdh",
    ],
}
PHASES = {
    "dialog": "while the dialog opens",
    "nothing": "with no export",
    "figures": "exporting figures",
    "numbers": "exporting numbers",
    "video": "exporting video",
}


def command(*words: object) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "dreamviz", *map(str, words), "--backend", "cpu"], check=True)
    return time.perf_counter() - started


def figures(audio: Path, out: Path):
    night = long_file(audio, FLAC, 8 * 60)
    analysis = dreamviz.analyze(night, backend="cpu")
    for name, panels in (("a.pdf", None), ("a.svg", None), ("a.png", None), ("all.pdf", "all")):
        started = time.perf_counter()  # the first includes importing matplotlib
        analysis.plot(panels).savefig(out / name)
        taken, size = time.perf_counter() - started, (out / name).stat().st_size / 1e6
        yield (
            f"8 hours, {panels or 'three'} panels, {name[-3:].upper()}, after analysis",
            f"{taken:.1f} s, {size:.2f} MB",
        )
    yield (
        "`dreamviz figure` on 8 hours, with the analysis",
        f"{command('figure', night, '--out', out / 'a.pdf'):.1f} s",
    )


def video(audio: Path, out: Path):
    minute = long_file(audio, FLAC, 1)
    for name, words in VIDEOS.items():
        taken = command("video", minute, "--out", out / "a.mp4", *words)
        yield f"`dreamviz video` of a minute, {name}", f"{60 / taken:.1f} × real time"


def listening(audio: Path, out: Path):
    with desktop() as screen:
        screen.audio.feed(long_file(audio, FLAC, 5))
        live = screen.probe("exporting", out)
    for phase, doing in PHASES.items():
        rate, pause = live[phase]
        yield f"Listening, {doing}: pictures a second, longest pause", f"{rate:.1f}, {1000 * pause:.0f} ms"
    yield "Dropouts in all that time", str(live["dropouts"])
    yield (
        "Most resident memory, before and with exports",
        f"{live['before']:.0f} MB, {live['peak']:.0f} MB",
    )
    yield "matplotlib in the window's process", "yes" if live["matplotlib"] else "no"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (figures, video, listening)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.export", description=__doc__)
    parser.add_argument("audio", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = (row for name in arguments.only for row in parts[name](arguments.audio, Path(folder)))
        print_table(["Export", "Measured"], rows)
