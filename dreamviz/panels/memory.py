"""The associative memory: one write, and how well it has been recalling."""

import numpy as np

from dream_engine.analysis.observers import Remembered
from dream_engine.dream.backends.scan import TRACES
from dream_engine.memory.associative import Write
from dreamviz.evidence import Evidence
from dreamviz.panels import state_plots
from dreamviz.panels.sight import Choices, Panel, Sight
from dreamviz.panels.state_plots import at_playhead, index_axis, past, recent_plot, round_up, seconds
from dreamviz.scene import Axis, Line, Plot, Reading, Scene, Split, across, down


def write_matrices(write: Write, limit: float, change_limit: float) -> Split:
    """M before, ΔM and M after, side by side. The limits are those of the two colour scales."""
    size = len(write.before)
    x, y = index_axis("Key", size), index_axis("Value", size, downward=True)
    pictures = (
        ("M before", state_plots.signed_matrix(write.before, "M", limit, colour_bar=False)),
        ("ΔM", state_plots.signed_matrix(write.change, "ΔM", change_limit)),
        ("M after", state_plots.signed_matrix(write.after, "M", limit)),
    )
    return across(
        *(
            Plot(x, y, (picture,), title, show_y=not index, square=True)
            for index, (title, picture) in enumerate(pictures)
        )
    )


def write_readings(write: Write) -> list[Reading]:
    change = np.abs(write.change)
    return [
        Reading("Mean |ΔM|", f"{change.mean():.4f}"),
        Reading("Max |ΔM|", f"{change.max():.4f}"),
        Reading("‖M‖", f"{np.linalg.norm(write.after):.2f}"),
    ]


@at_playhead
def view(sight: Sight, choices: Choices) -> Scene:
    run = sight.run
    assert run
    memory, (start, stop) = run.attached(Remembered), past(sight)
    recalls = None if choices.mode == "Write" else memory.read(run, "recall", start, stop)
    before, after, recall = memory.around(run, sight.frame)
    write = Write(before, after)
    # Writes are as strong as the surprise, so the last seconds of it give scales that hold still.
    surprise = run.traces(start, stop)[:, TRACES.index("surprise")]
    size = len(write.before)
    matrices = write_matrices(
        write,
        round_up(24 * surprise.mean() / size),
        round_up(np.sqrt(surprise.mean() * surprise.max()) / size),
    )
    score = Reading("Recall", f"{recall:.2f}".replace("-", "−"), "memory")
    numbers = state_plots.readings(*write_readings(write), score)
    if recalls is None:
        return down(numbers, matrices)
    trace = recent_plot(
        sight, Axis("Recall score", "", -1, 1), Line("", seconds(sight, start, stop), recalls, "memory")
    )
    return down(numbers, trace)


PANEL = Panel(
    key="memory",
    title="Associative memory",
    view=view,
    equation="M ← retention M + s v k′      recall = cos(M k, v)",
    help="A fixed-size matrix that ties the cell's state before each frame (the key) to that frame (the value), as "
    "strongly as it surprised. Recall is how well the matrix already knew the frame: a cosine, not a probability.",
    evidence="A toy memory, computed from this sound. It observes the cell and feeds nothing back.",
    levels=(Evidence.LIVE, Evidence.INTERPRETATION),
    place="state",
    modes=(
        ("Write", "The matrix before and after this frame"),
        ("Recall", "The recall score over the last seconds"),
    ),
)
