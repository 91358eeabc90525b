"""Jobs in spawned processes. A crash costs the one job that its worker held, which a shared pool cannot say."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any

from dream_engine.arrays import reuse_freed_arrays
from dream_engine.batch.job import Job, Outcome, run_job
from dream_engine.dream.model import Model

TICK_S = 0.2
_MOST_ON_WINDOWS = 61  # it waits on up to 63 pipes

Watch = Callable[[float], object]  # hears how many recordings' worth of the running jobs is done
Outcomes = Generator[tuple[Job, Outcome], None, None]


class _Worker:
    def __init__(self, first: Job) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,), name="dreamviz-batch", daemon=True)
        self.jobs = deque([first])  # the one that it runs, and perhaps the next
        self.share = 0.0
        # A child inherits a blocked signal, so Ctrl-C cannot reach it while it is still importing.
        mask = getattr(signal, "pthread_sigmask", None)
        before = mask and mask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            self.process.start()
        finally:
            theirs.close()
            if mask:
                mask(signal.SIG_SETMASK, before)

    def send(self, message: object) -> None:
        with suppress(OSError):  # if it has died, the next `receive` says so
            self.pipe.send(message)

    def receive(self, model: Model) -> Outcome | None:
        """The outcome of its first job, if that is what it has sent."""
        try:
            message: Outcome | float | None = self.pipe.recv()
        except (EOFError, OSError):
            self.stop()
            code = self.process.exitcode
            return f"Its worker ended with code {code}. The file may be damaged, or memory short: try fewer jobs."
        if message is None:  # it has started
            self.send((model.to_bytes(), model.name))
            self.send(self.jobs[0])
        elif isinstance(message, float):
            self.share = message
        else:
            self.share = 0.0
            return message
        return None

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def in_workers(jobs: Sequence[Job], model: Model, count: int, watch: Watch) -> Outcomes:
    """Outcomes as they come. Closing the generator ends every worker."""
    count = min(count, _MOST_ON_WINDOWS) if os.name == "nt" else count
    waiting = deque(jobs)
    workers: list[_Worker] = []
    try:
        while waiting or workers:
            while waiting and len(workers) < count:
                workers.append(_Worker(waiting.popleft()))
            ready = wait([worker.pipe for worker in workers], TICK_S)
            for worker in [worker for worker in workers if worker.pipe in ready]:
                if (outcome := worker.receive(model)) is None:
                    continue
                job = worker.jobs.popleft()
                # While plenty is left, a worker holds a job in hand, so that it never waits for us.
                wanted = 0 if worker.pipe.closed else 2 if len(waiting) > 4 * count else 1
                while waiting and len(worker.jobs) < wanted:
                    worker.jobs.append(waiting.popleft())
                    worker.send(worker.jobs[-1])
                if worker.pipe.closed or not worker.jobs:
                    waiting.extendleft(worker.jobs)
                    worker.stop()
                    workers.remove(worker)
                yield job, outcome
            watch(sum(worker.share for worker in workers))
    finally:
        for worker in workers:
            worker.stop()


def _serve(pipe: Any) -> None:
    from threadpoolctl import threadpool_limits

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.environ["OMP_NUM_THREADS"] = "1"  # for torch, if a back end comes to load it
    threadpool_limits(1)
    reuse_freed_arrays()
    told = time.monotonic()

    def tick(share: float) -> None:
        nonlocal told
        if time.monotonic() - told > TICK_S:
            told = time.monotonic()
            pipe.send(float(share))

    with suppress(EOFError, OSError):
        pipe.send(None)
        model = pipe.recv()
        while True:
            pipe.send(run_job(pipe.recv(), model, tick))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
