"""A canvas that knows its panel, the user's choices in it, and what its scene depends on."""

from typing import Any, NamedTuple
from weakref import ref

from PySide6.QtCore import Qt, Signal

from dream_engine.analysis.analysis import Analysis
from dreamviz.panels.sight import Choices, Panel, Pick, Sight
from dreamviz.render.canvas import Canvas
from dreamviz.theme import Theme

_STEPS = 50  # in which a strip of the whole recording follows a run as it is computed
_AHEAD_FRAMES = 300  # how far past the playhead a view of the state may look


class Grounds(NamedTuple):
    """Equal for two sights exactly when they give the same scene. A hidden panel must keep no run alive."""

    playhead: float
    analysis: ref[Analysis]
    choices: Choices
    rest: tuple[object, ...]


class PanelCanvas(Canvas):
    changed = Signal()

    def __init__(self, panel: Panel, theme: Theme) -> None:
        super().__init__(theme)
        self.panel, self.mode = panel, ""
        self.pick: Pick | None = None
        self.shown_for: Grounds | None = None  # what the scene was last asked for
        self.setAccessibleName(panel.title)
        self.setAccessibleDescription(panel.help)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.picked.connect(self._toggle_pick)

    def set_mode(self, mode: str) -> None:
        self.mode = mode
        self.changed.emit()

    def reach(self, sight: Sight) -> int:
        """The frame from which on a run makes no difference to the scene."""
        rate, (start, stop) = sight.analysis.frame_rate, sight.visible
        if self.panel.place in ("state", "side"):
            return round(sight.playhead * rate) + _AHEAD_FRAMES + 2
        # A column at the edge may stand for frames beyond it.
        return round(max(sight.playhead, stop + (stop - start) / 64, *(sight.selection or ())) * rate) + 2

    def depends_on(self, sight: Sight) -> Grounds:
        reach, features = self.reach(sight), sight.analysis.features
        whole = self.panel.place == "strip"
        rest = (
            min(sight.analysis.frames, reach),
            sight.pinned and min(sight.pinned.frames, reach),
            features.frames if whole else min(features.frames, reach),
            features.loudest // 10,
            features.finished,
            whole and (_STEPS * sight.analysis.frames // max(1, features.frames), sight.duration),
            *(run and ref(run) for run in (sight.outdated, sight.pinned)),
            *(sight.visible, sight.selection, sight.layer, sight.marks, sight.events),
        )
        return Grounds(sight.playhead, ref(sight.analysis), Choices(self.mode, self.columns, self.pick), rest)

    def resizeEvent(self, event: Any) -> None:
        self.changed.emit()

    def showEvent(self, event: Any) -> None:
        self.changed.emit()

    def _toggle_pick(self, name: str, x: float, y: float) -> None:
        pick = Pick(name, round(x), round(y) if name == "weight" else 0)
        self.pick = None if pick == self.pick else pick
        self.changed.emit()
