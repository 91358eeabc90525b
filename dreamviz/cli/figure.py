"""`dreamviz figure FILE --out OUT`: panels as a figure, or their numbers."""

import argparse

from dreamviz.cli import exporting, options
from dreamviz.export import tasks
from dreamviz.export.shots import named_shots
from dreamviz.export.style import FigureStyle


def declare(parser: argparse.ArgumentParser) -> None:
    exporting.declare(parser, "OUT.pdf|svg|png|csv|npz", "light")
    parser.add_argument(
        "--at", type=exporting.seconds, metavar="S", help="the playhead (default: the end of the range)"
    )
    parser.add_argument(
        "--width",
        type=_width,
        default="two",
        metavar="one|two|MM",
        help="columns, or millimetres (default: two)",
    )
    parser.add_argument(
        "--dpi", type=options.positive, default=300, help="of a PNG and of heatmaps (default: 300)"
    )
    options.declare_analysis(parser)


def run(arguments: argparse.Namespace) -> None:
    numbers, shots = tasks.holds_numbers(arguments.out), named_shots(arguments.panels)
    style = FigureStyle(arguments.theme, arguments.width, arguments.dpi)
    sight = exporting.sight(arguments, arguments.at)
    content = tasks.gather(sight, shots, None if numbers else style, playhead=arguments.at is not None)
    inputs = exporting.inputs(arguments, sight)
    exporting.tell(tasks.write(content, arguments.out, style, inputs, lambda _: None))


def _width(text: str) -> str | float:
    try:
        return float(text.lower().removesuffix("mm"))
    except ValueError:
        return text.lower()
