"""The whole recording in a strip, with the visible range framed."""

from dreamviz.panels.bands import input_axis, level_picture
from dreamviz.panels.sight import Choices, Panel, Sight
from dreamviz.panels.time_plots import Columns, move_cursor
from dreamviz.scene import Region, Scene


def view(sight: Sight, choices: Choices) -> Scene:
    features = sight.analysis.features
    columns = Columns.over(sight, (0.0, max(sight.duration, sight.visible[1])), choices.columns)
    values = features.peaks(columns.start, columns.stop, columns.stride)
    bands = input_axis(features)
    picture = level_picture(features, values, columns.extent(len(values)), colour_bar=False)
    marks = *columns.user_marks(captions=False), *columns.event_marks()
    return columns.plot(bands, picture, *marks, Region(sight.visible, "frame"), show_y=False)


PANEL = Panel(
    key="overview",
    title="Overview",
    view=view,
    equation="",
    help="The whole recording. Each column keeps its loudest frame, so a click in hours of quiet still shows.",
    evidence="Computed from this sound.",
    place="strip",
    move=move_cursor,
)
