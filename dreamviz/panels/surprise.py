"""The error against its threshold, the gate that opens between them, and sleep."""

import math

import numpy as np

from dream_engine.analysis.analysis import Analysis
from dream_engine.analysis.edits import describe
from dreamviz.panels.sight import COMPUTED, Choices, Panel, Sight
from dreamviz.panels.state_plots import readings, round_up
from dreamviz.panels.time_plots import Columns, move_cursor
from dreamviz.scene import Axis, Layer, Marks, Reading, Readings, Region, Scene, down
from dreamviz.ticks import number

_MOST_MARKS = 200


def view(sight: Sight, choices: Choices) -> Scene:
    columns = Columns.over(sight, sight.visible, choices.columns)
    highest = columns.peaks("error").max(initial=0)
    top = next((top for top in (10, 20, 30, 50, 80) if top >= highest), 120)
    if sight.analysis.model.scaling.unit != "dB":
        top = round_up(highest, 0.01)  # type: ignore[assignment]
    error = columns.plot(
        Axis("Error", sight.analysis.model.scaling.unit, 0, top),
        columns.line("threshold", "Threshold", "threshold"),
        *columns.compared("error", "Error", "error"),
        *_edits(columns),
        show_x=False,
    )
    slept = columns.peaks("sleep")
    gate = columns.plot(
        Axis("Gate", "", 0, 1),
        *columns.compared("surprise", "Surprise", "surprise", area=True),
        Marks("Sleep", _thinned(columns.times(len(slept))[slept > 0], columns), "sleep"),
    )
    if sight.pinned:
        return down(_comparison(sight, sight.pinned), error, gate)
    return down(error, gate)


def _thinned(times: np.ndarray, columns: Columns) -> np.ndarray:
    """No more marks than can be told apart."""
    step = 2.0 ** math.ceil(math.log2((columns.span[1] - columns.span[0]) / _MOST_MARKS))
    if len(times) < 2 or columns.sight.exact:
        return times
    places = times // step
    return np.concatenate((times[:1], times[1:][places[1:] > places[:-1]]))


def _edits(columns: Columns) -> list[Layer]:
    run = columns.sight.analysis
    edits = [edit for edit in run.edits if columns.start <= edit.frame < columns.stop and edit.frame]
    edits = edits if columns.sight.exact else edits[:: 1 + len(edits) // _MOST_MARKS]
    layers: list[Layer] = [
        Region((start / run.frame_rate, stop / run.frame_rate), "caption", "Writes suppressed")
        for start, stop in run.timeline.suppressed
    ]
    if edits:
        times = np.array([edit.frame for edit in edits]) / run.frame_rate
        layers.append(Marks("Change", times, "mark", tuple(map(describe, edits))))
    return layers


def _comparison(sight: Sight, pinned: Analysis) -> Readings:
    """Mean errors over the selection or the visible range, as far as both runs have got."""
    start, stop = (round(time * pinned.frame_rate) for time in sight.selection or sight.visible)
    stop = min(stop, pinned.frames, sight.analysis.frames)
    a, b = pinned.mean_error(start, stop), sight.analysis.mean_error(start, stop)
    unit = pinned.model.scaling.unit
    change = f"{100 * (b - a) / a:+.1f}%".replace("-", "−") if a > 0 else "–"
    return readings(
        Reading(
            f"Mean error {'of selection' if sight.selection else 'in view'}: A",
            f"{number(a)} {unit}",
            "other",
        ),
        Reading("B", f"{number(b)} {unit}", "error"),
        ("Change", change),
    )


PANEL = Panel(
    key="surprise",
    title="Surprise",
    view=view,
    equation="θ = μ + σ (θ₀ + γ H)      s = sigmoid(β (e − θ) / σ)",
    help="The gate opens when the error rises above a threshold that follows the error's own mean and spread, "
    "and is higher for noise-like sound. A sleep mark shows when fast weights were moved into slow ones.",
    evidence=COMPUTED,
    place="time",
    move=move_cursor,
)
