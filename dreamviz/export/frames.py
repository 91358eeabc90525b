"""The pictures of a video, painted by the window's own renderer, which is far quicker than matplotlib."""

import sys
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication

from dreamviz.export.shots import Shot
from dreamviz.panels.sight import Sight
from dreamviz.render.canvas import Canvas
from dreamviz.render.look import Look, ink
from dreamviz.theme import Theme
from dreamviz.ticks import clock


class Camera:
    """Panels on the clock in one column, and those of the state beside them. For the main thread only."""

    def __init__(self, sight: Sight, shots: Sequence[Shot], size: tuple[int, int], theme: Theme) -> None:
        # Nothing is ever shown. Elsewhere than on Linux, Qt's offscreen platform has no fonts.
        platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
        self._application = QApplication.instance() or QApplication(["dreamviz", *platform])
        columns = _columns(shots)
        rows = max(map(len, columns))
        scale = min(size[0] / max(800, 480 * len(columns)), size[1] / max(480, 200 * rows))
        theme = replace(theme, scale=max(scale, 0.8), line_width=max(1.0, scale * 0.75))
        self._look = look = Look(theme, 1.0)
        self._image = QImage(*size, QImage.Format.Format_RGB32)
        self._image.fill(ink(theme.background))
        self._cells: list[tuple[Shot, Canvas, QPoint]] = []
        gap, heading = look.px(4), look.row + look.px(4)
        self._clock = QRect(gap, size[1] - look.row - gap, size[0] - 2 * gap, look.row + gap)
        area = QRect(gap, gap, size[0] - gap, self._clock.top())
        with QPainter(self._image) as painter:
            for shot, cell in _cells(columns, area):
                cell.adjust(0, 0, -gap, -gap)
                painter.fillRect(cell, ink(theme.panel))
                title = look.elide(shot.title(sight), cell.width() - 4 * gap, "strong")
                look.write(painter, cell.x() + 2 * gap, cell.y() + gap, title, theme.text, "strong")
                canvas = Canvas(theme)
                canvas.resize(cell.width(), max(cell.height() - heading, 1))
                self._cells.append((shot, canvas, cell.topLeft() + QPoint(0, heading)))

    def picture(self, sight: Sight) -> NDArray[np.uint8]:
        """(height, width, 4): blue, green, red and a spare byte. The next call overwrites it."""
        look, image = self._look, self._image
        with QPainter(image) as painter:
            for shot, canvas, corner in self._cells:
                canvas.set_scene(shot.panel.scene(sight, shot.mode, canvas.width(), shot.pick))
                canvas.render(painter, corner)
            painter.fillRect(self._clock, ink(look.theme.background))
            left, top = self._clock.left() + look.px(8), self._clock.top() + look.px(1)
            look.write(painter, left, top, clock(sight.playhead), look.theme.text, "strong")
        return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)


def _columns(shots: Sequence[Shot]) -> list[list[Shot]]:
    timed = [shot for shot in shots if not shot.of_a_moment]
    state = [shot for shot in shots if shot.panel.place == "state"]
    return [column for column in (timed, state, [s for s in shots if s.panel.place == "side"]) if column]


def _cells(columns: list[list[Shot]], area: QRect) -> list[tuple[Shot, QRect]]:
    widths = [{"state": 4.5, "side": 3.2}.get(column[0].panel.place, 5.5) for column in columns]
    lefts = _edges(widths, area.left(), area.width())
    cells = []
    for column, left, right in zip(columns, lefts, lefts[1:], strict=False):
        tops = _edges(
            [0.45 if shot.panel.place == "strip" else 1 for shot in column], area.top(), area.height()
        )
        for shot, top, bottom in zip(column, tops, tops[1:], strict=False):
            cells.append((shot, QRect(left, top, right - left, bottom - top)))
    return cells


def _edges(weights: list[float], start: int, length: int) -> list[int]:
    return [start + round(length * sum(weights[:count]) / sum(weights)) for count in range(len(weights) + 1)]
