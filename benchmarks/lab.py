"""How soon the Memory Lab answers, in the real window: `OPENBLAS_NUM_THREADS=1 python -m benchmarks.lab`.

The app gives BLAS one thread too.
"""

import itertools
import os
import statistics
import time
from collections.abc import Callable

from benchmarks.timing import print_table
from dream_engine.lab.facts import MOST_FACTS
from dreamviz import lab
from dreamviz.lab.course import PAGES
from dreamviz.lab.page import Page
from dreamviz.session.session import Options, Session

MOST = [(f"key {number}", f"value {number}") for number in range(MOST_FACTS)]
CASES = {
    "D 32, 8 facts": lab.Setup(),
    "D 256, 8 facts": lab.Setup(dim=256),
    "D 256, 64 facts": lab.Setup(dim=256, count=64),
    "D 256, 64 facts, interference 1": lab.Setup(dim=256, count=64, interference=1),
    "D 256, 256 facts": lab.Setup(dim=256).holding(MOST),
    "D 256, 256 facts, interference 1": lab.Setup(dim=256, interference=1).holding(MOST),
}
MOVES = 5


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtCore import QEventLoop

    from dreamviz.lab.workspace import LabWorkspace
    from dreamviz.window.app import application
    from dreamviz.window.main_window import MainWindow

    app, session = application(), Session(Options(backend="cpu"))
    window = MainWindow(session)
    window.resize(1600, 900)
    window.show()
    session.open_demo()
    workspace = window.open_workspace("Lab")
    assert isinstance(workspace, LabWorkspace)

    unused_seeds = itertools.count(100)

    def wait(done: Callable[[], object]) -> None:
        while not done():
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def answer_time(page: Page, setup: lab.Setup) -> tuple[float, float]:
        """Median seconds, by the clock and of CPU, from a change of seed to the painted first answer."""
        workspace.controls.use(setup)
        workspace.open(page)
        times = []
        for seed in itertools.islice(unused_seeds, MOVES + 1):  # the dearest change: no vector is at hand
            shown, started = workspace.sheet.answer, (time.perf_counter(), time.process_time())
            workspace.controls.seed.setValue(seed)
            wait(lambda shown=shown: workspace.sheet.answer is not shown)
            app.processEvents()
            times.append((time.perf_counter() - started[0], time.process_time() - started[1]))
            workspace.stop()
            wait(lambda: not session.jobs.running)
        clock, cpu = map(statistics.median, zip(*times[1:], strict=True))
        return clock, cpu

    wait(lambda: session.document and session.document.engine.settled)
    assert session.transport
    session.transport.seek(3)
    rows = []
    for name, setup in CASES.items():
        times = {page.name: answer_time(page, setup) for page in PAGES.values()}
        slowest = max(times, key=lambda page: times[page][0])
        dearest = max(times, key=lambda page: times[page][1])
        started = time.perf_counter(), time.process_time()
        lab.capacity(setup)
        sweep = time.perf_counter() - started[0], time.process_time() - started[1]
        rows.append(
            (
                name,
                f"{1e3 * statistics.median(clock for clock, _ in times.values()):.0f}",
                f"{1e3 * times[slowest][0]:.0f} ({slowest})",
                f"{1e3 * times[dearest][1]:.0f} ({dearest})",
                *(f"{1e3 * seconds:.0f}" for seconds in sweep),
            )
        )
    window.close()
    print_table(
        ("Setup", "Median page (ms)", "Slowest (ms)", "Most CPU (ms)", "200-seed sweep (ms)", "Its CPU (ms)"),
        rows,
    )
    print()
    found = lab.capacity(lab.Setup(), (4, 8, 16, 32), seeds=2000)
    shares = {"Mean of 2,000 seeds": found.recall.mean, "Theory": found.theory}
    print_table(
        ("Recall of 8 facts", *(f"D = {dim}" for dim in found.dims)),
        ((name, *(f"{share:.2f}" for share in row)) for name, row in shares.items()),
    )


if __name__ == "__main__":
    main()
