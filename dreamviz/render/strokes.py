"""Hands numpy arrays to QPainter in single calls, with no Python object per point."""

from functools import lru_cache

import numpy as np
import shiboken6
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QImage, QPainter, QPolygonF

from dreamviz.render.look import Look, clear_image, ink, pen
from dreamviz.scene import Values


def polygon(points: Values) -> QPolygonF:
    """Of at least one row (x, y)."""
    made = QPolygonF()
    made.resize(len(points))
    memory = shiboken6.VoidPtr(made.data(), len(points) * 16, True)  # type: ignore[arg-type, call-arg]
    np.frombuffer(memory, np.float64)[:] = points.ravel()  # type: ignore[call-overload]
    return made


def draw_segments(painter: QPainter, segments: Values) -> None:
    """Draw each row (x1, y1, x2, y2) of `segments` with the painter's pen."""
    if len(segments):
        rows = np.ascontiguousarray(segments, np.float64)
        painter.drawLines(shiboken6.wrapInstance(rows.ctypes.data, QLineF), len(rows))  # type: ignore[call-overload]


@lru_cache
def nudges(width: int) -> list[tuple[int, int]]:
    """Offsets at which a one-pixel line is drawn to look `width` wide: far cheaper than a wide pen."""
    steps = [step - width // 2 for step in range(width)]
    return sorted({(step, 0) for step in steps} | {(0, step) for step in steps})


@lru_cache(maxsize=64)
def dot(colour: str, radius: float) -> QImage:
    side = 2 * int(radius) + 3
    image = clear_image(side, side)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ink(colour))
        painter.drawEllipse(QPointF(side / 2, side / 2), radius, radius)
    return image


@lru_cache(maxsize=32)
def pointer(colour: str, edge: str, size: int) -> QImage:
    """A triangle that points down, with an edge that lifts it off a heatmap."""
    image = clear_image(size | 1, size)
    width = image.width()
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen(edge, 0.7))
        painter.setBrush(ink(colour))
        painter.drawPolygon([QPointF(0, -1), QPointF(width, -1), QPointF(width / 2, size * 0.8)])
    return image


def stamp(painter: QPainter, image: QImage, x: float, y: float) -> None:
    """Draw `image` centred on (x, y)."""
    painter.drawImage(int(x) - image.width() // 2, int(y) - image.height() // 2, image)


def draw_ring(painter: QPainter, look: Look, centre: QPointF, radius: float) -> None:
    """Mark what was picked, legibly on any background."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, width in ((look.theme.plot, 3.5), (look.theme.text, 1.5)):
        painter.setPen(pen(colour, 1.0, width * look.ratio))
        painter.drawEllipse(centre, radius, radius)
    painter.restore()
