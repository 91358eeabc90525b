"""A result as text, and as a folder of files. It needs no Qt, so it also serves the second process."""

import textwrap
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from dream_engine.dream.model import Model
from dream_engine.experiments.estimate import Verdict
from dream_engine.experiments.progress import Progress, shares, unwatched
from dream_engine.experiments.result import Chart, Result
from dream_engine.experiments.table import EXPERIMENTS, run_experiment
from dream_engine.files import PathLike, atomic, make_folder
from dreamviz.experiments.scenes import result_scene
from dreamviz.scene import Colour, Message, Scene, Step, Steps, down

VERDICT_COLOURS: dict[Verdict, Colour] = {
    "reproduced": "tau",
    "met": "tau",
    "not reproduced": "mark",
    "missed": "mark",
    "inconclusive": "fast",
    "measured": "threshold",
}


def lines(result: Result) -> Iterator[str]:
    yield f"{EXPERIMENTS[result.name].title}: {EXPERIMENTS[result.name].question}"
    yield from textwrap.wrap(result.caveat, 100)
    for chart in result.charts:
        if isinstance(chart, Chart) and chart.named:
            yield ""
            yield f"{chart.title} ({chart.y.label}{', ' * bool(chart.y.unit)}{chart.y.unit})"
            yield from _table(chart)
    for finding in result.findings:
        yield ""
        yield f"{finding.claim}: {finding.verdict.upper()}"
        yield from (f"  {finding.stated}", f"  Measured: {finding.ours}", f"  Rule: {finding.rule}")


def _table(chart: Chart) -> Iterator[str]:
    rows = [["", *(series.label for series in chart.series)]]
    for index, place in enumerate(chart.places):
        rows.append([str(place), *(series.points[index].text(".3g") for series in chart.series)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in filter(any, rows):
        yield "  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def figure_scene(result: Result) -> Scene:
    """The charts, with the verdicts and what they rest on below."""
    steps = tuple(
        Step(
            f"{each.claim}: {each.verdict}",
            each.stated,
            f"Measured: {each.ours}",
            VERDICT_COLOURS[each.verdict],
        )
        for each in result.findings
    )
    return down(result_scene(result), Steps(steps), Message(result.caveat))


def write_result(
    result: Result, folder: PathLike, inputs: Sequence[PathLike | None] = (), progress: Progress = unwatched
) -> list[Path]:
    """Write results.json, figure.png, figure.pdf and what else the run made, but never over one of `inputs`."""
    from dreamviz.export.figure import write_figure

    folder = make_folder(folder)
    files = {"results.json": result.to_json().encode()} | {each.name: each.data for each in result.products}
    for name, data in files.items():
        with atomic(folder / name, inputs=inputs) as draft:
            draft.write_bytes(data)
    scenes = [(EXPERIMENTS[result.name].question, figure_scene(result))]
    about = {"experiment": result.name, "model": result.model_digest, "protocol": result.caveat}
    figures = ("figure.png", "figure.pdf")
    for done, name in enumerate(figures):
        progress(done / len(figures))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # in the name of a user's folder
            write_figure(scenes, folder / name, metadata=about, inputs=inputs)
    return [folder / name for name in (*files, *figures)]


def run_and_write(
    name: str, folder: Path | None, quick: bool, model: Model | Path | None, out: Path, progress: Progress
) -> Result:
    """What the workspace hands to its second process, where torch and matplotlib may load."""
    running, writing = shares(progress, 30, 1)
    result = run_experiment(name, folder, quick=quick, model=model, progress=running)
    write_result(result, out, [model if isinstance(model, Path) else None], writing)
    return result
