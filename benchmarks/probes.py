"""Starts the app as its command line does, and measures it from inside. `benchmarks.desktop` runs these.

A probe is a generator that yields conditions to wait for, and returns its figures.
"""

import bisect
import itertools
import json
import os
import random
import resource
import statistics
import sys
import time
from pathlib import Path

now = time.perf_counter


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def peak_mb() -> float:
    """Unlike getrusage, this does not count what the parent process held."""
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def percentile(values, share: float) -> float:
    return sorted(values)[round(share * (len(values) - 1))]


class Watch:
    """Notes when the spectrogram has been painted, and what it showed."""

    def __init__(self, window) -> None:
        self.window, self.session = window, window.session
        self.paints: list[tuple[float, object]] = []
        self.sight = None
        window.display.drawn.connect(lambda sight: setattr(self, "sight", sight))
        canvas = window.listen.panels["spectrogram"].canvas
        paint = canvas.paintEvent

        def painted(event) -> None:
            paint(event)
            self.paints.append((now(), self.sight and self.sight.playhead))

        canvas.paintEvent = painted

    def settled(self) -> bool:
        document = self.session.document
        return bool(document and document.engine.settled and self.window.display.up_to_date)

    def pictured(self) -> bool:
        return bool(self.sight and self.sight.run and self.window.display.up_to_date)


def load(seconds: float):
    """The share of one core that the whole process takes over some seconds."""
    wall, processor = now(), time.process_time()
    yield seconds
    return (time.process_time() - processor) / (now() - wall)


def start(watch: Watch, _file: str = ""):
    launched = float(os.environ["LAUNCHED"]) - time.time() + now()
    yield lambda: watch.paints
    shown = watch.paints[0][0] - launched
    yield watch.settled
    return {"window": shown, "whole": now() - launched}


def live(watch: Watch, seconds: str):
    session = watch.session
    yield lambda: session.transport and session.transport.view.playhead > 12
    capture, first_paint, arrivals = session.transport.capture, len(watch.paints), set()
    memory, busy, started = [resident_mb()], [], now()
    for _ in range(round(float(seconds) / 2)):
        busy.append((yield from load(2)))
        if len(busy) <= 30:
            arrivals.update(capture.arrivals.copy())
        else:  # a long run is about memory, which these lists would grow
            first_paint -= len(watch.paints[4000:])
            del watch.paints[4000:]
        memory.append(resident_mb())
    rate = (len(watch.paints) - first_paint) / (now() - started)
    # A sample is on screen once the newest frame's window, which ends 16 ms after its centre, holds it.
    times, shown = zip(
        *((at, playhead + 0.016) for at, playhead in watch.paints[:4000] if playhead), strict=True
    )
    delays = [
        times[index] - arrived
        for recorded, arrived in arrivals
        if arrived > started and (index := bisect.bisect_left(shown, recorded)) < len(times)
    ]
    figures = {"rate": rate, "load": statistics.mean(busy), "delay": percentile(delays, 0.95)}
    figures |= {"dropouts": capture.microphone.dropouts, "peak": peak_mb()}
    figures["growth"], figures["late"] = (memory[-1] - memory[len(memory) // part] for part in (10, 2))
    session.listening.stop()
    yield 2.0
    return figures | {"paused": (yield from load(5))}


def playback(watch: Watch):
    yield watch.settled
    watch.window.commands["play"].trigger()
    yield 2.0
    first, started = len(watch.paints), now()
    busy = yield from load(15)
    return {"load": busy, "rate": (len(watch.paints) - first) / (now() - started)}


def exporting(watch: Watch, folder: str):
    """Listen, and export everything over and over: each phase's pictures a second, and its longest pause."""
    window, session, figures = watch.window, watch.session, {}
    yield lambda: session.transport and session.transport.view.playhead > 8
    figures["before"], opened = peak_mb(), len(watch.paints)

    def since(first: int) -> tuple[float, float]:
        """From the picture before, so that a pause at the very start counts."""
        times = [at for at, _ in watch.paints[first - 1 :]] + [now()]
        return (len(times) - 2) / (times[-1] - times[0]), max(b - a for a, b in itertools.pairwise(times))

    from dreamviz.window import export_figure, export_video

    dialog = export_figure.FigureDialog(window)
    dialog.range.choose("All")
    dialog.show()

    def figure(name: str) -> None:
        dialog.playhead.toggle()  # which draws a new preview
        export_figure.export(session, dialog.request, Path(folder, name))

    for tick in dialog.panels.ticks.values():
        tick.setChecked(True)
    yield lambda: dialog.up_to_date
    figures["dialog"] = since(opened)
    film = export_video.VideoStyle(), Path(folder, "live.mp4"), lambda news: None
    for phase, act in {
        "nothing": lambda: None,
        "figures": lambda: figure("live.pdf"),
        "numbers": lambda: figure("live.csv"),
        "video": lambda: export_video.export(session, dialog.order._replace(span=(0, 10)), *film),
    }.items():
        first, started = len(watch.paints), now()
        while now() - started < 12:
            act()
            yield 0.5
            while any(job.label for job in session.jobs.running):  # the others come and go all the time
                yield 0.1
        figures[phase] = since(first)
    assert all(Path(folder, f"live.{kind}").exists() for kind in ("pdf", "csv", "mp4")), (
        session.notices.waiting
    )
    dropouts = session.transport.capture.microphone.dropouts
    return figures | {"dropouts": dropouts, "peak": peak_mb(), "matplotlib": "matplotlib" in sys.modules}


def _open(watch: Watch, file: str, meanwhile=()):
    """Open a file in a warm window. Returns the seconds to its first picture and to its whole analysis."""
    yield watch.settled
    demo, started = watch.session.document, now()
    watch.session.open(Path(file))
    watch.window.display.wake()
    yield lambda: watch.sight.analysis.features.source is not demo.source and watch.sight.run
    pictured = now() - started
    yield from meanwhile
    while not watch.settled():
        yield 0.01  # asking more often would take a tenth of a core from the analysis
    return {"picture": pictured, "whole": now() - started}


def hour(watch: Watch, clip: str, file: str):
    yield from _open(watch, clip)  # the first file of a kind loads its decoder
    return (yield from _open(watch, file))


def _answer(watch: Watch, act, done):
    """Seconds from an action to the end of the painting that shows it."""
    yield 0.15
    started = now()
    act()
    watch.window.display.wake()
    yield done
    from PySide6.QtCore import QCoreApplication, QEvent

    QCoreApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)  # whatever is not painted yet
    return now() - started


def _play_and_scrub(watch: Watch):
    """For the peak of memory: playback has a reader of its own beside the analysis."""
    transport = watch.session.transport
    transport.play()
    for share in (0.9, 0.1, 0.5, 0.0):
        if not transport.document.engine.settled:
            transport.seek(share * transport.view.duration)
            yield 0.2
    transport.pause()


def rewind(watch: Watch, file: str):
    figures = yield from _open(watch, file, _play_and_scrub(watch))
    transport, window = watch.session.transport, watch.window
    view, dice = transport.view, random.Random(0)
    figures["scratch"] = transport.document.analysis.features.scratch.size / 1e6
    jumps, moves = [], []
    for turn in range(60):
        view.span = (10, 60, 600, view.duration)[turn % 4]
        window.listen.panels["spectrogram"].modes.choose(("Heard", "Predicted", "Error")[turn % 3])
        place = dice.uniform(0, view.duration)
        jumps.append((yield from _answer(watch, lambda place=place: transport.seek(place), watch.pictured)))
    window.listen.panels["spectrogram"].modes.choose("Heard")
    view.span = 60
    transport.seek(view.duration / 2)
    slider = window.listen.parameters.controls["plasticity"].slider

    end = transport.document.frame(view.visible[1])

    def redrawn() -> bool:
        run = watch.sight.analysis
        if window.display._busy or run.frames <= end or run.edits != transport.document.version.run.edits:
            return False
        # The overview goes on showing how far the hours after the view have been recomputed.
        panels = [canvas for canvas in window.listen.canvases() if canvas is not window.listen.overview]
        drawn = all(canvas.shown_for == canvas.depends_on(watch.sight) for canvas in panels)
        return watch.sight.run is run and "dim" not in styles() and drawn

    def styles() -> list[str]:
        return [
            getattr(layer, "style", "") for layer in window.listen.panels["spectrogram"].canvas.scene.layers
        ]

    for notch in range(100, 900, 40):
        moves.append((yield from _answer(watch, lambda notch=notch: slider.setValue(notch), redrawn)))
    window.commands["play"].trigger()
    yield 3.0
    return figures | {
        "jump": max(jumps),
        "slider": max(moves),
        "usual_jump": statistics.median(jumps),
        "usual_slider": statistics.median(moves),
        "peak": peak_mb(),
    }


def main(name: str, *arguments: str) -> None:
    from dreamviz import cli

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command line does before it imports Qt
    from PySide6.QtCore import QTimer

    from dreamviz.window import main_window

    def drive(window, probe, waiting=None) -> None:
        if callable(waiting) and not waiting():
            QTimer.singleShot(2, lambda: drive(window, probe, waiting))
            return
        try:
            waiting = next(probe)
        except StopIteration as end:
            print(json.dumps(end.value), flush=True)
            window.session.discard_recording()
            window.close()
        except Exception:
            sys.excepthook(*sys.exc_info())
            os._exit(1)
        else:
            delay = 0 if callable(waiting) else round(1000 * waiting)
            QTimer.singleShot(delay, lambda: drive(window, probe, waiting))

    build = main_window.MainWindow.__init__

    def watched(window, *given) -> None:
        build(window, *given)
        drive(window, globals()[name](Watch(window), *arguments))

    main_window.MainWindow.__init__ = watched
    words = {"live": ["--mic"], "exporting": ["--mic"], "start": list(arguments)}.get(name, [])
    sys.exit(cli.main([*words, "--backend", "cpu", "--model", os.getenv("MODEL", "default")]))


if __name__ == "__main__":
    main(*sys.argv[1:])
