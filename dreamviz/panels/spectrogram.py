"""The mel spectrogram: what the cell heard, what it predicted, or the difference."""

from dataclasses import replace

import numpy as np

from dream_engine.analysis.analysis import Analysis
from dream_engine.analysis.observers import Replayed
from dream_engine.analysis.pooling import Pool, pooled
from dream_engine.analysis.pyramid import FACTOR
from dream_engine.arrays import Floats
from dreamviz.panels.bands import input_axis, level_picture
from dreamviz.panels.sight import COMPUTED, Choices, Panel, Sight
from dreamviz.panels.time_plots import Columns, move_cursor
from dreamviz.scene import Axis, Scene

_MOST_REPLAYED = 6000  # frames; a longer range is drawn from the stored peaks
_ERROR_DB, _ERROR_DEVIATIONS = 20, 2


def view(sight: Sight, choices: Choices) -> Scene:
    features, heard = sight.analysis.features, choices.mode == "Heard"
    long = (sight.visible[1] - sight.visible[0]) * features.frame_rate > _MOST_REPLAYED and not sight.exact
    columns = Columns.over(sight, sight.visible, choices.columns, FACTOR if long and not heard else 1)
    signed = choices.mode == "Error"

    def modelled(run: Analysis, start: int, stop: int) -> Floats:
        if columns.stride >= FACTOR:
            return run.summary("residual" if signed else "prediction", start, stop, columns.stride)
        if stop <= start:
            return np.empty((0, run.model.sizes.inputs), np.float32)
        if (
            sight.exact or not run.replayable
        ):  # a long read would hold up, and empty, the pages that the window draws from
            predicted = run.prediction_db[start:stop]
        else:
            predicted = run.attached(Replayed).read(run, "prediction", start, stop)
        comparable = run.features.scaling.comparable
        if signed:
            missed = comparable(run.features.values.read(start, stop)) - comparable(predicted)
            return pooled(missed, columns.stride, Pool.EXTREME)
        return pooled(comparable(predicted), columns.stride, features.pool)

    if not heard:
        values = columns.stitched(modelled)
    elif features.layer:  # each run makes its own
        values = columns.stitched(lambda run, start, stop: run.features.peaks(start, stop, columns.stride))
    else:
        values = features.peaks(columns.start, columns.stop, columns.stride)
    picture = level_picture(features, values, columns.extent(len(values)))
    if signed:
        unit = features.scaling.unit
        limit = _ERROR_DB if unit == "dB" else _ERROR_DEVIATIONS
        picture = replace(picture, scale=Axis("Error", unit, -limit, limit), signed=True)
    return columns.plot(input_axis(features), picture, *columns.user_marks(), *columns.event_marks())


PANEL = Panel(
    key="spectrogram",
    title="Mel spectrogram",
    view=view,
    equation="prediction = tanh(W h + b + U z)",
    help="Each column is 10 ms of sound in mel bands; zoomed out, each keeps its peak. The cell predicts every "
    "column before hearing it, and the error is what it heard less what it predicted.",
    evidence=COMPUTED,
    place="time",
    move=move_cursor,
    modes=(
        ("Heard", "The sound itself"),
        ("Predicted", "What the cell expected before hearing each frame"),
        ("Error", "Heard less predicted"),
    ),
)
