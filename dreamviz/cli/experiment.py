"""`dreamviz experiment NAME [FOLDER] --out DIR`."""

import argparse
import sys
from pathlib import Path

from dream_engine.experiments.table import EXPERIMENTS, experiment_name, run_experiment
from dream_engine.files import make_folder


def declare(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    listing = (
        f"  {name:<16}{each.question}\n{'':18}In full: {each.cost}." for name, each in EXPERIMENTS.items()
    )
    parser.epilog = "experiments:\n" + "\n".join(listing)
    add = parser.add_argument
    add("name", metavar="NAME", help="one of the experiments below")
    add(
        "folder",
        nargs="?",
        type=Path,
        metavar="FOLDER",
        help="recordings, or a folder with train/ and dev/ in it (default: the short, synthetic demo)",
    )
    add("--out", type=Path, required=True, metavar="DIR", help="for results.json and the figure")
    add("--quick", action="store_true", help="less audio and training, to finish within a minute")
    add("--model", type=Path, metavar="FILE", help="a model file, or stack, in place of the bundled cell")


def run(arguments: argparse.Namespace) -> None:
    from dreamviz.experiments.report import lines, write_result

    name = experiment_name(arguments.name)
    make_folder(arguments.out)  # so that a folder that cannot be made is refused before the wait
    result = run_experiment(
        name, arguments.folder, quick=arguments.quick, model=arguments.model, progress=_Meter(name)
    )
    for message in result.skipped:
        print(f"Skipped: {message}", file=sys.stderr)
    written = write_result(result, arguments.out, [arguments.model])
    text = "\n".join(
        (*lines(result), "", f"Wrote {', '.join(path.name for path in written)} to {arguments.out}.")
    )
    print(text)


class _Meter:
    """Every percent on one line of a terminal; every tenth in a log."""

    def __init__(self, name: str) -> None:
        self._name, self._shown, self._terminal = name, 0, sys.stderr.isatty()

    def __call__(self, share: float) -> None:
        percent = int(share * 100) if self._terminal else int(share * 10) * 10
        if percent > self._shown:
            self._shown = percent
            end = "\r" if self._terminal and percent < 100 else "\n"
            print(f"{self._name}: {percent}%", end=end, file=sys.stderr, flush=True)
