"""The liquid time constant: a meter at the playhead, and its trace."""

import math
from dataclasses import replace

from dream_engine.analysis.analysis import Analysis
from dream_engine.analysis.hearing import TAU
from dreamviz.panels.sight import COMPUTED, Choices, Panel, Sight
from dreamviz.panels.time_plots import Columns, move_cursor
from dreamviz.scene import Axis, Gauge, Scene, down, leaves

_UNITS = ("days", 86_400_000), ("h", 3_600_000), ("min", 60_000), ("s", 1000)


def tau_unit(run: Analysis) -> tuple[str, int]:
    """The unit that suits the frame rate, and its milliseconds."""
    return next((unit for unit in _UNITS if 1000 / run.frame_rate >= unit[1] / 4), ("ms", 1))


def longest_tau(columns: Columns) -> float:
    """That the parameters in view allow, in milliseconds."""
    runs = (run for run in (columns.sight.analysis, columns.sight.pinned) if run)
    shown = [p for run in runs for p in run.timeline.parameters_over(columns.start, columns.stop)]
    return 1000 / columns.sight.analysis.frame_rate * max(max(p.tau_min, p.tau_max) for p in shown)


def view(sight: Sight, choices: Choices) -> Scene:
    columns = Columns.over(sight, sight.visible, choices.columns)
    unit, size = tau_unit(sight.analysis)
    lines = columns.compared("tau", "Tau" * bool(sight.pinned), "tau")
    if size > 1:
        lines = [replace(n, y=n.y / size, low=None if n.low is None else n.low / size) for n in lines]
    return down(_gauge(sight), columns.plot(Axis("τ", unit, 0, 1.05 * longest_tau(columns) / size), *lines))


def _move(scene: Scene, sight: Sight) -> Scene:
    return down(_gauge(sight), move_cursor(leaves(scene)[-1], sight))


def _gauge(sight: Sight) -> Gauge:
    unit, size = tau_unit(sight.analysis)
    frame = 1000 / sight.analysis.frame_rate / size
    now = (sight.run or sight.analysis).timeline.parameters_at(sight.frame)
    low, high = sorted((now.tau_min * frame, now.tau_max * frame))
    value = float(sight.run.traces(sight.frame, sight.frame + 1)[0, TAU]) if sight.run else math.nan
    return Gauge(value / size, Axis("τ", unit, low, high), ("Liquid", "Steady"), "tau")


PANEL = Panel(
    key="tau",
    title="Tau",
    view=view,
    equation="τ = τ max − (τ max − τ min) s",
    help="Tau is how long the hidden state takes to follow its input. Surprise makes it short, so that old context "
    "is dropped; each unit takes a learned share of the value shown.",
    evidence=COMPUTED,
    place="time",
    move=_move,
)
