"""`dreamviz train`."""

import argparse
import sys
from functools import partial
from pathlib import Path

from dream_engine.errors import StorageError
from dream_engine.training.recipe import KINDS, Recipe, Status, checkpoint_path
from dreamviz.cli import options


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, help="recordings; each subfolder counts as one kind of sound")
    add(
        "--out",
        type=Path,
        required=True,
        metavar="MODEL.safetensors",
        help="the best model so far is kept here",
    )
    add("--overwrite", action="store_true", help="replace a model at --out, once the new one is finished")
    add("--kind", choices=KINDS, default=Recipe.kind, help="what to train (default: %(default)s)")
    add("--steps", type=options.positive, help="how many steps to take (default: to suit the audio)")
    count = partial(add, type=options.positive)
    count("--hidden", default=Recipe.hidden, help="hidden units of a cell (default: %(default)s)")
    count("--rank", default=Recipe.rank, help="rank of its fast weights (default: %(default)s)")
    count(
        "--sample-rate",
        default=Recipe.sample_rate,
        metavar="HZ",
        help="it hears up to half of this (%(default)s)",
    )
    add(
        "--frame-rate",
        type=options.rate,
        metavar="HZ",
        help="train on .npy signals of this rate, such as 50 or 1/60",
    )
    add("--seed", type=int, default=Recipe.seed, help="of the first weights and the streams (%(default)s)")
    options.declare_backend(parser)
    options.declare_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    recipe = Recipe(
        arguments.kind,
        arguments.hidden,
        arguments.rank,
        arguments.steps,
        arguments.sample_rate,
        arguments.seed,
        arguments.backend,
        options.settings(arguments),
        arguments.frame_rate,
    )
    if arguments.out.exists() and not arguments.overwrite:
        raise StorageError(f"{arguments.out} exists. Choose another name, or add --overwrite.")
    checkpoint_path(arguments.out, arguments.overwrite)  # refuses a bad name before torch has loaded

    from dream_engine.training.run import run_training

    _, status = run_training(
        arguments.folder, recipe, arguments.out, overwrite=arguments.overwrite, watch=_Printer()
    )
    for caution in status.cautions:
        print(caution, file=sys.stderr)
    print(f"The best model is in {status.saved}.")
    return int(status.stopped)


class _Printer:
    def __init__(self) -> None:
        self._last = Status()

    def __call__(self, status: Status) -> None:
        last, self._last = self._last, status
        if status.stage == "training" != last.stage:
            for message in status.skipped:
                print(f"Skipped: {message}", file=sys.stderr)
            print(f"Training on {status.material}. Ctrl+C stops, and keeps the best model.", flush=True)
        if len(status.curve) > len(last.curve):
            step, ratio = status.curve[-1]
            print(
                f"step {step:>6} of {status.total}  error {ratio:.3f} of repeating the last frame"
                f"  {'saved' * (status.best == (step, ratio)):5}  {status.time_left}".rstrip(),
                flush=True,
            )
        if status.stage == "readout" != last.stage:
            print("Training the readout that finds changes. Ctrl+C leaves it out.", flush=True)
