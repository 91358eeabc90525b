"""Slow drift: how far every moment of the recording is from a stretch that the user calls normal."""

from dream_engine.errors import ParameterError
from dream_engine.events.drift import DRIFT_FRAMES, Drift, spread
from dreamviz.panels.sight import Choices, Panel, Sight
from dreamviz.panels.time_plots import Columns, move_cursor
from dreamviz.scene import Axis, Level, Line, Message, Region, Scene, Span


class _Measured:
    """A run's drift, which grows with it."""

    def __init__(self) -> None:
        self.last: tuple[Span, Drift] | None = None


def view(sight: Sight, choices: Choices) -> Scene:
    run, normal = sight.analysis, sight.events and sight.events.normal
    if not normal:
        return Message("Select a stretch that is normal, and choose Review > Take the selection as normal.")
    if run.frames < normal[1] * run.frame_rate and not (
        run.features.finished and run.frames == run.features.frames
    ):
        return Message("Drift shows once the analysis has passed the normal stretch.")
    measured = run.attached(_Measured)
    if not (last := measured.last) or last[0] != normal:
        try:
            last = measured.last = normal, run.drift_from(normal[0], min(normal[1], run.duration))
        except ParameterError as error:
            return Message(str(error))
    columns = Columns.over(sight, (0.0, max(sight.duration, sight.visible[1])), choices.columns)
    values = spread(last[1].values(), DRIFT_FRAMES, 0, run.frames, columns.stride)
    return columns.plot(
        Axis("Drift", "spreads", 0, max(2.0, 1.15 * float(values.max(initial=0)))),
        Line("Distance from normal", columns.times(len(values)), values, "memory", style="area"),
        Level("As normal", 1.0, "threshold"),
        Region(normal, "caption", "Normal"),
    )


PANEL = Panel(
    key="drift",
    title="Slow drift",
    view=view,
    equation="",
    help="The distance from the normal stretch, in that stretch's own spread. About 1 means as before.",
    evidence="Computed from this sound.",
    place="strip",
    move=move_cursor,
)
