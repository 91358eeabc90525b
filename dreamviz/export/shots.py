"""Which panels to export and over what range, as scenes and as a record of the settings."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

from dream_engine.analysis.analysis import Analysis
from dream_engine.analysis.edits import describe
from dream_engine.errors import ParameterError
from dreamviz import __version__
from dreamviz.export.events import in_legend, with_events
from dreamviz.export.style import FigureStyle
from dreamviz.panels.sight import Panel, Pick, Sight
from dreamviz.panels.table import PANELS
from dreamviz.scene import Gauge, Plot, Scene, Split
from dreamviz.ticks import clock

DEFAULT_PANELS = ("spectrogram", "surprise", "tau")
_SPELLING = str.maketrans({"Δ": "d", "−": "-", "′": None, "'": None, " ": None})

Scenes = list[tuple[str, Scene]]  # each with its title


class Shot(NamedTuple):
    """A panel, with the user's choices in it."""

    panel: Panel
    mode: str = ""
    pick: Pick | None = None

    @property
    def name(self) -> str:
        """As it is typed: "spectrogram:error"."""
        return f"{self.panel.key}:{spelled(self.mode)}" if self.mode else self.panel.key

    def title(self, sight: Sight) -> str:
        usual = not self.mode or self.mode == self.panel.modes[0][0]
        layer = self.panel.layered and sight.layer + sight.analysis.features.layer
        return self.panel.title + f": {self.mode}" * (not usual) + f", layer {layer + 1}" * bool(layer)

    @property
    def of_a_moment(self) -> bool:
        return self.panel.place in ("state", "side")


def spelled(name: str) -> str:
    """A mode in letters that any keyboard has: "ΔU" is "du"."""
    return name.translate(_SPELLING).lower()


def modes_of(panel: Panel) -> dict[str, str]:
    return {spelled(mode): mode for mode, _ in panel.modes + panel.comparing_modes}


def named_shots(names: str | Iterable[str] | None) -> list[Shot]:
    """From names such as "spectrogram:error", in a list or with commas between them. "all" is every panel."""
    given = DEFAULT_PANELS if names is None else [names] if isinstance(names, str) else names
    shots = []
    for name in filter(None, (word.strip() for words in given for word in str(words).split(","))):
        key, _, mode = spelled(name).partition(":")
        if key == "all" and not mode:
            shots += [Shot(panel) for panel in PANELS.values() if panel.place != "strip"]
            continue
        if key not in PANELS:
            raise ParameterError(f"There is no panel {name!r}. Choose from {', '.join(PANELS)}, or all.")
        modes = modes_of(PANELS[key])
        if mode and mode not in modes:
            remedy = f"Choose from {', '.join(modes)}" if modes else f"Write just {key}"
            raise ParameterError(f"The panel {key} has no mode {mode!r}. {remedy}.")
        shots.append(Shot(PANELS[key], modes.get(mode, "")))
    if not shots:
        raise ParameterError(f"No panel is named. Choose from {', '.join(PANELS)}, or all.")
    return shots


def sight_of(
    analysis: Analysis, start: float = 0.0, stop: float | None = None, at: float | None = None
) -> Sight:
    """A finished analysis from `start` to `stop` seconds, with the playhead `at`, or else at the end."""
    duration = analysis.duration
    for time in (start, stop, at):
        if time is not None and not (isinstance(time, Real) and 0 <= float(time) <= duration + 0.005):
            raise ParameterError(f"There is no time {time!r}. Give seconds from 0 to {duration:.2f}.")
    stop = duration if stop is None else stop
    if start >= stop:
        raise ParameterError(f"The range from {start:g} to {stop:g} s is empty. End it after its start.")
    playhead, visible = float(stop if at is None else at), (float(start), float(stop))
    sight = Sight(analysis, playhead, visible, duration, pinned=analysis.pinned, marks=tuple(analysis.marks))
    return with_events(sight, analysis.extras)


def check_modes(sight: Sight, shots: Sequence[Shot]) -> None:
    for shot in shots:
        if not sight.pinned and shot.mode in dict(shot.panel.comparing_modes):
            raise ParameterError(f"{shot.name} compares two runs, and none is pinned. Pin one first.")


def suited_shots(sight: Sight, shots: Sequence[Shot]) -> list[Shot]:
    """Those that have something to show of this analysis, each with its panel as it is there."""
    suited = [
        shot._replace(panel=panel, mode=shot.mode if shot.mode in modes_of(panel).values() else "")
        for shot in shots
        if (panel := shot.panel.for_sight(sight))
    ]
    if shots and not suited:
        raise ParameterError(f"This analysis has nothing for {shots[0].panel.key}. Choose another panel.")
    return suited


def scenes_of(sight: Sight, shots: Sequence[Shot], columns: int, *, playhead: bool = False) -> Scenes:
    """The playhead shows only if it is asked for, or if a panel is of the state there."""
    check_modes(sight, shots)
    scenes: Scenes = []
    playhead = playhead or any(shot.of_a_moment for shot in shots)
    moment = f"{sight.playhead:.2f} s" if sight.playhead < 120 else clock(sight.playhead).removeprefix("0")
    for shot in suited_shots(sight, shots):
        scene = shot.panel.scene(sight, shot.mode, columns, shot.pick)
        title = shot.title(sight) + f" at {moment}" * shot.of_a_moment
        scenes.append((title, scene if playhead else _timeless(scene)))
    return scenes


def figure_scenes(sight: Sight, shots: Sequence[Shot], style: FigureStyle, *, playhead: bool) -> Scenes:
    """Pooled until each column has a pixel of its own, so that the figure loses no peak."""
    # A view gives up to 1.5 columns for each that it is asked for; labels take about 35 mm.
    pixels = style.pixels * (1 - 35 / style.millimetres)
    scenes = scenes_of(sight, shots, min(round(pixels / 1.5), 4000), playhead=playhead)
    return [(title, _with_legend(scene)) for title, scene in scenes]


def settings_of(sight: Sight, shots: Sequence[Shot]) -> dict[str, Any]:
    """What it takes to make the export again. It names the sound's file, but not its folder."""
    source = sight.analysis.features.source
    settings = {
        "dreamviz": __version__,
        "source": source.sound.name,
        "channel": None if source.channel is None else int(source.channel),
        "range_s": list(sight.visible),
        "at_s": sight.playhead,
        "panels": [shot.name for shot in shots],
        **_run_settings(sight.analysis),
    }
    return settings | ({"pinned": _run_settings(sight.pinned)} if sight.pinned else {})


def _run_settings(run: Analysis) -> dict[str, Any]:
    """`parameters` are those at the start, and `edits` what was done from there on."""
    edits = [
        {"at_s": edit.frame / run.frame_rate, "edit": describe(edit)}
        | ({"until_s": edit.stop / run.frame_rate} if edit.stop else {})
        for edit in run.edits
        if edit.frame or edit.kind != "set"
    ]
    return {
        "model": run.model.name,
        "model_digest": run.model.digest,
        "parameters": {
            name: float(value)
            for name, value in run.timeline.parameters_at(0)._asdict().items()
            if run.replayable
        },
        "edits": edits,
        "band_hz": run.band,
    }


def _with_legend(scene: Scene) -> Scene:
    if isinstance(scene, Plot):
        return replace(scene, layers=tuple(map(in_legend, scene.layers)))
    return replace(scene, parts=tuple(map(_with_legend, scene.parts))) if isinstance(scene, Split) else scene


def _timeless(scene: Scene) -> Scene:
    """Without the cursor, or the gauges that read the value under it."""
    if isinstance(scene, Plot):
        return replace(scene, cursor=None)
    if not isinstance(scene, Split):
        return scene
    kept = [index for index, part in enumerate(scene.parts) if not isinstance(part, Gauge)]
    weights = tuple(scene.weights[index] for index in kept) if scene.weights else ()
    return Split(scene.direction, tuple(_timeless(scene.parts[index]) for index in kept), weights)
