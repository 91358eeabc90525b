"""A second process, for exports and training. matplotlib or torch would hold this one, and stay in its memory."""

import ctypes
import multiprocessing
import os
import pickle  # only down a pipe to our own child: nothing is stored
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Self, TypeVar

from dream_engine.errors import DreamvizError

T = TypeVar("T")
Progress = Callable[[float], object]
_LOOK_S = 0.1


class Worker:
    """For one thread at a time. It starts at the first call, which takes about a second."""

    def __init__(self, what: str = "export", remedy: str = "Try a shorter range.", niceness: int = 5) -> None:
        self._what, self._remedy, self._niceness = what, remedy, niceness
        self._process: Any = None

    def call(
        self,
        task: Callable[..., T],
        *arguments: object,
        progress: Progress = lambda share: None,
        enough: Callable[[], bool] = lambda: False,
    ) -> T:
        """`task(*arguments, progress)` over there. If `progress` raises, the task is stopped and leaves no file.

        Once `enough` is true, so is the result of the task's `progress`, and it can end in its own way.
        """
        if not self._process:
            context = multiprocessing.get_context("spawn")
            self._pipe, theirs = context.Pipe()
            name = f"dreamviz-{self._what}"
            process = context.Process(target=_serve, args=(theirs, self._niceness), name=name, daemon=True)
            process.start()
            self._process = process
            theirs.close()
        try:
            buffers: list[pickle.PickleBuffer] = []  # large arrays are sent with no copy to wait for
            self._pipe.send(
                (pickle.dumps((task, arguments), 5, buffer_callback=buffers.append), len(buffers))
            )
            for buffer in buffers:
                self._pipe.send_bytes(buffer.raw())
            kind, value, asked = "share", 0.0, False
            while kind == "share":
                progress(value)
                if not asked and (asked := enough()):
                    self._pipe.send(None)
                if self._pipe.poll(_LOOK_S):
                    kind, value = self._pipe.recv()
        except (EOFError, OSError) as error:
            self.close()
            raise DreamvizError(
                f"The {self._what} stopped unexpectedly, perhaps for lack of memory. {self._remedy}"
            ) from error
        except BaseException:
            self.close()
            raise
        result: Any = value
        if kind == "failed":
            raise result
        return result  # type: ignore[no-any-return]

    def close(self) -> None:
        """A closed pipe is the sign to stop, which also comes if this process dies."""
        process, self._process = self._process, None
        if process:
            self._pipe.close()
            process.join(1)
            process.terminate()
            process.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _end_with_parent() -> None:
    """For a task that goes long without a word, and so would not notice the closed pipe."""
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)


def _serve(pipe: Connection, niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the window decides what Ctrl+C means
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # unwinding removes a half-written file
    if hasattr(os, "nice"):
        os.nice(niceness)
    elif sys.platform == "win32":
        kernel = ctypes.windll.kernel32
        kernel.SetPriorityClass(
            ctypes.c_void_p(kernel.GetCurrentProcess()), subprocess.BELOW_NORMAL_PRIORITY_CLASS
        )
    threading.Thread(target=_end_with_parent, daemon=True).start()
    told = 0.0

    def progress(share: object) -> bool:
        """Of plain shares, most are dropped. Any other report is passed on."""
        nonlocal told
        if time.monotonic() - told > _LOOK_S or not isinstance(share, int | float):
            told = time.monotonic()
            try:
                pipe.send(("share", share))
            except OSError:
                sys.exit()
        return pipe.poll()

    with suppress(EOFError, OSError):
        while True:
            if not (message := pipe.recv()):  # the last task was asked to end
                continue
            request, count = message
            task, arguments = pickle.loads(request, buffers=[pipe.recv_bytes() for _ in range(count)])
            try:
                reply = "done", task(*arguments, progress)
            except DreamvizError as error:
                reply = "failed", error
            except Exception as error:
                failure = RuntimeError(f"{type(error).__name__}: {error}")
                failure.add_note(traceback.format_exc())
                reply = "failed", failure
            pipe.send(reply)
