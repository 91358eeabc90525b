"""The window at 1600 x 900 under Xvfb: `python -m benchmarks.live AUDIO_FOLDER [SECONDS]`."""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.desktop import desktop
from benchmarks.material import FLAC, long_file
from benchmarks.timing import print_table


def rows(folder: Path, seconds: float):
    with desktop() as screen, tempfile.TemporaryDirectory() as empty:
        first = screen.probe("start", NUMBA_CACHE_DIR=empty)
        starts = [screen.probe("start") for _ in range(6)][1:]
        window, whole = (statistics.median(start[key] for start in starts) for key in ("window", "whole"))
        yield "Warm start: window on screen, then the whole demo analysed", f"{window:.2f} s, {whole:.2f} s"
        yield "First start, which compiles: the same", f"{first['window']:.2f} s, {first['whole']:.1f} s"

        screen.audio.feed(long_file(folder, FLAC, 60))
        live = screen.probe("live", seconds)
        yield f"Microphone for {seconds:g} s: pictures a second", f"{live['rate']:.1f}"
        yield "Share of one core, all threads", f"{live['load']:.1%}"
        yield "Audio callback to paint, 95th percentile", f"{1000 * live['delay']:.0f} ms"
        yield "Dropouts", str(live["dropouts"])
        yield "Most resident memory", f"{live['peak']:.0f} MB"
        yield "Its growth after the first tenth", f"{live['growth']:+.1f} MB"
        yield "Its growth in the second half", f"{live['late']:+.1f} MB"
        yield "Share of one core when paused", f"{live['paused']:.1%}"
        playing = screen.probe("playback")
        yield (
            "Playing a file: pictures a second, share of one core",
            f"{playing['rate']:.1f}, {playing['load']:.1%}",
        )


if __name__ == "__main__":
    print_table(
        ["The window", "Measured"], rows(Path(sys.argv[1]), float(sys.argv[2]) if sys.argv[2:] else 40)
    )
