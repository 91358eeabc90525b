"""Events in context: the sound, the reference labels, and the scores against the sensitivity's limit."""

from dataclasses import replace

import numpy as np

from dream_engine.analysis.pooling import Pool, pooled
from dream_engine.arrays import Floats
from dream_engine.audio.frontend import FLOOR_DB
from dream_engine.errors import AudioError
from dreamviz.panels.bands import input_axis, level_picture, level_scale
from dreamviz.panels.events_excerpt import excerpt
from dreamviz.panels.events_shown import KINDS, Shown
from dreamviz.panels.sight import COMPUTED, Choices, Panel, Sight
from dreamviz.panels.time_plots import Columns, move_cursor
from dreamviz.scene import Axis, Layer, Level, Line, Marks, Plot, Region, Scene, down

_LONGEST_EXCERPT = 6000  # frames
_MOST_CAPTIONS = 60


class _Ahead:
    """The last excerpt of a sound, which is drawn again for every move of the playhead."""

    def __init__(self) -> None:
        self.last: tuple[tuple[int, int], Floats] | None = None


def view(sight: Sight, choices: Choices) -> Scene:
    columns = Columns.over(sight, sight.visible, choices.columns)
    sound, scores = _sound(sight, columns), _scores(sight, columns)
    if sight.events and sight.events.reference:
        return down(sound, _reference(sight.events, columns), scores, weights=(11, 2.2, 6))
    return down(sound, scores, weights=(11, 6))


def _sound(sight: Sight, columns: Columns) -> Plot:
    features, (start, stop) = sight.analysis.features, (columns.start, columns.stop)
    scale, source, front_end = level_scale(features), features.source, features.front_end
    values = features.peaks(start, stop, columns.stride)
    unread = not (features.finished or source.growing) and features.frames < stop <= start + _LONGEST_EXCERPT
    if unread and front_end and source.audible:
        ahead = features.attached(_Ahead)
        if not (last := ahead.last) or last[0] != (start, stop):
            try:
                frames = excerpt(source.sound, source.channel, front_end, start, stop)
            except AudioError:  # the analysis will say so when it gets there
                frames = values[:0]
            last = ahead.last = (start, stop), frames
        if len(last[1]):
            values = pooled(last[1], columns.stride, Pool.HIGH)
            top = max(scale.high, 10 * float(np.ceil(values.max() / 10)))
            scale = replace(scale, low=max(FLOOR_DB, scale.low + top - scale.high), high=top)
    bands = input_axis(features)
    layers: list[Layer] = [replace(level_picture(features, values, columns.extent(len(values))), scale=scale)]
    for edge in sight.analysis.band or ():
        if front_end and (centres := front_end.centres)[0] < edge < centres[-1]:
            layers.append(Level("", float(np.interp(edge, centres, np.arange(len(centres)))), "other"))
    if current := sight.events and sight.events.current:
        slack = (columns.span[1] - columns.span[0]) / 200  # so that its edges do not hide the sound
        layers.append(Region((current.time - slack, current.end + slack), "tint"))
    return columns.plot(bands, *layers, *columns.user_marks(), *columns.event_marks(), show_x=False)


def _reference(shown: Shown, columns: Columns) -> Plot:
    labels = [
        each for each in shown.reference if each.end >= columns.span[0] and each.time <= columns.span[1]
    ]
    spans = [each for each in labels if each.end > each.time] if len(labels) <= _MOST_CAPTIONS else []
    layers: list[Layer] = [Region((each.time, each.end), "caption", each.text) for each in spans]
    starts = Marks("", np.array([each.time for each in labels]), "other", tuple(each.text for each in labels))
    plot = columns.plot(Axis("", "", 0, 1), *layers, starts, show_x=False, show_y=False)
    return replace(plot, title="Reference")


def _scores(sight: Sight, columns: Columns) -> Plot:
    change = sight.analysis.change_peaks(columns.start, columns.stop, columns.stride)
    layers: list[Layer] = [
        Line("Change score", columns.times(len(change)), change, KINDS[1][1], style="area")
    ]
    picked = None
    if shown := sight.events:
        events = np.arange(*shown.within(columns.span))
        rejected = shown.rejected[events]
        groups = [(*KINDS[kind], events[(shown.kind[events] == kind) & ~rejected]) for kind in (0, 1)]
        for name, colour, own in (*groups, ("Rejected", "muted", events[rejected])):
            layers.append(Line(name, shown.time[own], shown.score[own], colour, style="points"))
        layers.append(Level("Listed from", shown.least_score, "threshold"))
        if shown.current and shown.current.score > 0:
            picked = shown.current.time, shown.current.score
    ticks = (0, "0"), (0.5, "0.5"), (1, "1")
    return replace(columns.plot(Axis("Score", "", 0, 1.08, ticks=ticks), *layers), picked=picked)


PANEL = Panel(
    key="events",
    title="Events in context",
    view=view,
    equation="",
    help="The sound around the chosen event. Below it, each event is a dot at its score, and the change score "
    "rises where what follows differs from what came before.",
    evidence=COMPUTED,
    place="time",
    move=move_cursor,
)
