"""What `figure` and `video` share: the file, the panels and the range."""

import argparse
import sys
import warnings
from pathlib import Path
from typing import Any

from dream_engine.analysis.opening import analyze, load
from dream_engine.errors import DreamvizWarning, StorageError
from dreamviz.cli import options
from dreamviz.export.shots import DEFAULT_PANELS, modes_of, sight_of
from dreamviz.panels.sight import Sight
from dreamviz.panels.table import PANELS


def declare(parser: argparse.ArgumentParser, out: str, theme: str) -> None:
    parser.add_argument("file", type=Path, help="audio, video or .dreamviz")
    parser.add_argument("--out", type=Path, required=True, metavar=out)
    listing = (
        key + (f"[:{'|'.join(modes_of(panel))}]" if panel.modes else "") for key, panel in PANELS.items()
    )
    parser.add_argument(
        "--panels",
        nargs="+",
        metavar="PANEL[:MODE]",
        help=f"from {', '.join(listing)}; or all (default: {' '.join(DEFAULT_PANELS)})",
    )
    parser.add_argument(
        "--from", dest="start", type=seconds, default=0.0, metavar="S", help="seconds, or m:ss"
    )
    parser.add_argument("--to", dest="stop", type=seconds, metavar="S", help="(default: the end)")
    parser.add_argument(
        "--theme", choices=("light", "dark"), type=str.lower, default=theme, help=f"(default: {theme})"
    )


def seconds(text: str) -> float:
    """From "83.5", "1:23.5" or "1:02:03"."""
    parts = text.split(":")
    if len(parts) > 3 or not all(part.replace(".", "", 1).isdecimal() for part in parts):
        raise argparse.ArgumentTypeError(f"{text!r} is not a time such as 83.5 or 1:23.5")
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(parts)))


def sight(arguments: argparse.Namespace, at: float | None = None) -> Sight:
    """The chosen range of the analysed file. What is amiss with the sound or its review is told."""
    if not arguments.out.resolve().parent.is_dir():  # say so before the wait
        raise StorageError(f"Cannot write {arguments.out}: its folder does not exist. Make it first.")
    settings: dict[str, Any] = {name: getattr(arguments, name) for name in ("model", "backend", "channel")}
    settings |= options.settings(arguments)
    with warnings.catch_warnings(action="ignore", category=DreamvizWarning):
        if options.is_saved_analysis(arguments):
            analysis = load(arguments.file, backend=arguments.backend)
        else:
            analysis = analyze(arguments.file, **settings)
    tell(*analysis.problems)
    with warnings.catch_warnings(record=True, action="always", category=DreamvizWarning) as doubts:
        seen = sight_of(analysis, arguments.start, arguments.stop, at)
    tell(*(str(doubt.message) for doubt in doubts))
    return seen


def inputs(arguments: argparse.Namespace, seen: Sight) -> list[Path | None]:
    return [arguments.file, arguments.model, arguments.parameters, seen.analysis.features.source.sound.path]


def tell(*notes: str) -> None:
    for note in filter(None, notes):
        print(f"dreamviz: {note}", file=sys.stderr)
