"""The command line. Each command is a module with `declare(parser)` and `run(arguments)`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from dream_engine.errors import DreamvizError
from dreamviz import __version__

COMMANDS = {
    "analyze": "find the events in files and folders, without a window",
    "figure": "draw panels as PDF, SVG or PNG, or write their numbers",
    "video": "film the panels, with the sound, as an MP4",
    "train": "train a model on a folder of audio",
    "experiment": "put one of the paper's claims to the test",
    "doctor": "check Qt, audio, CUDA and caches, and say how to mend each",
    "devices": "list microphones and speakers",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def _mend_streams() -> None:
    """On Windows, a program without a console has no streams, and a pipe lacks most letters."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8", errors="replace"))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper) and stream.errors in ("strict", "surrogateescape"):
            stream.reconfigure(errors="replace")


def main(arguments: Sequence[str] | None = None) -> int:
    # Our matrices are small: a pool of BLAS threads would only spin. This must come before numpy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _mend_streams()
    if getattr(sys, "frozen", False):  # a bundle starts its worker processes by running itself
        import_module("multiprocessing").freeze_support()
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words and words[0] in COMMANDS:
        name = words.pop(0)
        parser = _Parser(f"dreamviz {name}", description=f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}.")
    else:
        name = "listen"
        listing = "\n".join(f"  dreamviz {command:<12}{what}" for command, what in COMMANDS.items())
        parser = _Parser(
            "dreamviz",
            description="Watch a DREAM cell listen to a file or a microphone.",
            epilog=f"other commands, each with its own --help:\n{listing}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        parser.add_argument("--version", action="version", version=f"dreamviz {__version__}")
    command = import_module(f"dreamviz.cli.{name}")
    command.declare(parser)
    try:
        return int(command.run(parser.parse_args(words)) or 0)
    except DreamvizError as error:
        print(f"dreamviz: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
