"""`dreamviz video FILE --out OUT.mp4`: the panels playing, with the sound."""

import argparse
import sys

from dreamviz.cli import exporting, options
from dreamviz.export.shots import named_shots
from dreamviz.export.video import VideoStyle, check_name, write_video


def declare(parser: argparse.ArgumentParser) -> None:
    exporting.declare(parser, "OUT.mp4", "dark")
    parser.add_argument(
        "--size", type=options.size, default=(1280, 720), metavar="WxH", help="(default: 1280x720)"
    )
    parser.add_argument("--fps", type=options.positive, default=30, help="pictures a second (default: 30)")
    parser.add_argument(
        "--span",
        type=exporting.seconds,
        metavar="S",
        help="the seconds in view, which scroll (default: all of up to 45 s, else 20)",
    )
    options.declare_analysis(parser)


def run(arguments: argparse.Namespace) -> None:
    check_name(arguments.out)
    shots = named_shots(arguments.panels)
    style = VideoStyle(arguments.size, arguments.fps, arguments.theme, arguments.span)
    sight = exporting.sight(arguments)
    try:
        note = write_video(sight, shots, arguments.out, style, exporting.inputs(arguments, sight), _show)
    finally:
        _show(None)
    exporting.tell(note)


def _show(share: float | None) -> None:
    if sys.stderr and sys.stderr.isatty():
        print(" " * 16 if share is None else f"Rendering {share:.0%}", end="\r", file=sys.stderr)
