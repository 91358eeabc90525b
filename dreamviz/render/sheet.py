"""The pixels of a plot's data area, which kernels and QPainter can both draw on."""

from typing import Self

import numpy as np
from PySide6.QtGui import QImage, QPainter

from dreamviz.scene import Values


class Sheet:
    """Draw inside a `with` block. Positions count from its top left corner."""

    def __init__(self, width: int, height: int) -> None:
        from dreamviz.render import raster  # brings numba, which must not delay the window

        self.raster = raster
        self.image = QImage(width, height, QImage.Format.Format_RGB32)
        self.pixels = pixels_of(self.image)
        self._painter: QPainter | None = None

    @property
    def painter(self) -> QPainter:
        """Begun only when wanted: the plots that scroll seldom need one."""
        self._painter = self._painter or QPainter(self.image)
        return self._painter

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._painter:
            self._painter.end()
            self._painter = None


def pixels_of(image: QImage) -> Values:
    """A 32-bit image's own memory as (rows, columns), valid while the image lives."""
    return np.frombuffer(image.bits(), np.uint32).reshape(image.height(), image.width())
