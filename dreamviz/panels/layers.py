"""Surprise and tau in every layer of a stack, a row for each."""

from dataclasses import replace

import numpy as np

from dream_engine.analysis.hearing import TAU
from dreamviz.panels.sight import COMPUTED, Choices, Panel, Sight
from dreamviz.panels.tau import longest_tau, tau_unit
from dreamviz.panels.time_plots import Columns, move_cursor
from dreamviz.scene import Axis, Heatmap, Plot, Scene, Values, down


def view(sight: Sight, choices: Choices) -> Scene:
    count = len(sight.analysis.layers)
    columns = Columns.over(sight, sight.visible, choices.columns)
    layers = [replace(columns, sight=sight.of_layer(index)) for index in range(count)]
    y = Axis("Layer", "", 0.5, count + 0.5, ticks=tuple((n, str(n)) for n in range(1, count + 1)))

    def plot(rows: list[Values], scale: Axis, *, show_x: bool) -> Plot:
        width = min(map(len, rows))  # the runs may be advancing
        picture = Heatmap(
            np.stack([row[:width] for row in rows]), columns.extent(width), (y.low, y.high), scale
        )
        return columns.plot(y, picture, show_x=show_x)

    unit, size = tau_unit(sight.analysis)
    return down(
        plot([layer.peaks("surprise") for layer in layers], Axis("Gate", "", 0, 1), show_x=False),
        plot(
            [layer.envelope[:, 0, TAU] / size for layer in layers],
            Axis("τ", unit, 0, longest_tau(columns) / size),
            show_x=True,
        ),
    )


PANEL = Panel(
    key="layers",
    title="Layers",
    view=view,
    equation="w₁ = 1      wₖ₊₁ = wₖ (1 − sₖ)      ΔUₖ ∝ wₖ sₖ",
    help="Each layer predicts the hidden state of the one below, and may write only the share w that the layers "
    "below leave unused. Above is each layer's surprise, and below its tau; zoomed out, a column keeps the "
    "highest surprise and the shortest tau.",
    evidence=f"{COMPUTED} The paper proposes the stack; the rule for w is ours.",
    place="time",
    move=move_cursor,
)
