"""`dreamviz doctor`: what works on this machine, and the remedy for what does not."""

import argparse
import multiprocessing
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from pathlib import Path
from typing import Literal, NamedTuple

from dream_engine.errors import DreamvizError
from dreamviz import __version__
from dreamviz.cli.options import has_display

_ROOM_BYTES = 2**30
_REINSTALL = "Install dreamviz again, in a new environment."


class Finding(NamedTuple):
    state: Literal["ok", "note", "FAIL"]  # a note is something that the app can do without
    text: str


def declare(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It opens no microphone. The exit status is 1 if any check fails."


def run(arguments: argparse.Namespace) -> int:
    from dreamviz.log import log_path

    print(f"dreamviz {__version__}, Python {platform.python_version()}, {platform.platform()}")
    checks: dict[str, Callable[[], Finding]] = {
        "Window": window,
        "Microphone": lambda: audio("inputs", "microphone"),
        "Speaker": lambda: audio("outputs", "speaker"),
        "Decoders": decoders,
        "Cell": cell,
        "CUDA": cuda,
        "Cache": lambda: folder(cached=True),
        "Recordings": lambda: folder(cached=False),
    }
    failed = False
    for name, check in checks.items():
        try:
            finding = check()
        except DreamvizError as error:
            finding = Finding("FAIL", str(error))
        except Exception as error:
            finding = Finding("FAIL", f"{type(error).__name__}: {error}. {_REINSTALL}")
        print(f"{finding.state:<5} {name:<11} {finding.text}", flush=True)
        failed |= finding.state == "FAIL"
    if not failed:
        print(f"The log is {log_path()}")
    return int(failed)


def window() -> Finding:
    remedy = "Install the packages that hold them; in a checkout, `python packaging/dev.py run` does that."
    try:
        from PySide6 import QtCore, QtWidgets  # noqa: F401
    except ImportError as error:
        return Finding("FAIL", f"Qt lacks system libraries ({error}). {remedy}")
    if sys.platform == "linux":
        # Qt blames xcb-cursor0 whichever library is missing, so ask the linker.
        plugins = Path(QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath))
        if (xcb := plugins / "platforms" / "libqxcb.so").exists() and shutil.which("ldd"):
            linked = subprocess.run(["ldd", xcb], capture_output=True, text=True).stdout
            if missing := sorted(set(re.findall(r"(\S+) => not found", linked))):
                return Finding("FAIL", f"Qt lacks {', '.join(missing)}. {remedy}")
    if not has_display():
        return Finding("note", "There is no display. Set DISPLAY for the window; other commands need none.")
    # In another process, as Qt aborts when it cannot start.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        try:
            return Finding("ok", f"Qt {QtCore.qVersion()} on {pool.submit(_screen).result()}")
        except BrokenExecutor:
            return Finding("FAIL", "Qt cannot reach the display. Check DISPLAY and QT_QPA_PLATFORM.")


def _screen() -> str:
    from PySide6.QtGui import QGuiApplication

    app = QGuiApplication([])
    size = app.primaryScreen().size()
    return f"{app.platformName()}, {size.width()} x {size.height()}"


def audio(channels: str, role: str) -> Finding:
    from dream_engine.audio.devices import list_devices

    try:
        names = [device.name for device in list_devices() if getattr(device, channels)]
    except DreamvizError as error:
        return Finding("note", str(error))
    if not names:
        return Finding("note", f"No {role} was found. Connect one; files open without it.")
    return Finding("ok", ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else ""))


def decoders() -> Finding:
    import av
    import soundfile

    return Finding("ok", f"libsndfile {soundfile.__libsndfile_version__}, PyAV {av.__version__}")


def cell() -> Finding:
    import dreamviz
    from dream_engine.files import bundled

    dreamviz.analyze(bundled("demo.ogg"), backend="cpu")  # compiles, if it must
    started = time.perf_counter()
    duration = dreamviz.analyze(bundled("demo.ogg"), backend="cpu").duration
    return Finding(
        "ok",
        f"The demo is analysed {duration / (time.perf_counter() - started):.0f} times as fast as it plays.",
    )


def cuda() -> Finding:
    from dream_engine.dream.backends.choice import choose
    from dream_engine.dream.model import load_model

    try:
        choose(load_model(), "cuda")
    except DreamvizError as error:
        return Finding("note", str(error))
    return Finding("ok", "The kernel agrees with the CPU, so `auto` uses it.")


def folder(*, cached: bool) -> Finding:
    from dream_engine.files import cache_folder, data_folder

    path = cache_folder("scratch") if cached else data_folder("recordings")
    try:
        tempfile.TemporaryFile(dir=path).close()
    except OSError as error:
        return Finding("FAIL", f"Cannot write in {path}: {error.strerror}. Make it writable.")
    free = shutil.disk_usage(path).free
    if free < _ROOM_BYTES:
        return Finding(
            "note", f"{path} has only {free / 1e6:.0f} MB free. Free some space for long recordings."
        )
    return Finding("ok", f"{path}, {free / 1e9:.0f} GB free")
