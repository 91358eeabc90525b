"""The widget that shows a scene and turns the pointer's gestures into signals."""

from typing import Any, Literal

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QNativeGestureEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from dreamviz.render.graph import GraphItem
from dreamviz.render.item import Item, Readout
from dreamviz.render.layout import arrange, build, items_of, structure
from dreamviz.render.look import Look, ink
from dreamviz.render.plot import PlotItem
from dreamviz.render.readout import draw_readout
from dreamviz.scene import Message, Scene, leaves
from dreamviz.theme import Theme

_NOTCH = 120  # Qt's wheel units for one click of a wheel
_ZOOM_PER_NOTCH = 0.8
_PAN_PER_NOTCH = 0.1  # of the visible span


class Canvas(QWidget):
    """Draws any scene. Hand it a new one as often as the screen refreshes: it repaints what changed."""

    picked = Signal(str, float, float)  # a named plot's name, x and y; or a named graph's name, node and 0
    # On clock axes, in seconds:
    scrubbed = Signal(float)
    scrub_ended = Signal()
    selected = Signal(float, float)  # the earlier end first
    zoomed = Signal(float, float)  # the time to hold still, and the factor for the span
    panned = Signal(float)  # how far to move the visible range; positive is later

    def __init__(self, theme: Theme, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self._scene: Scene = Message("")
        self._shapes: list[object] = []
        self._columns = 1
        self._hover: QPointF | None = None
        self._hover_shown = False
        self._drag: Literal["scrub", "select", "pan"] | None = None
        self._drag_button = Qt.MouseButton.NoButton
        self._drag_index = 0  # of the plot where the drag began
        self._drag_from = 0.0  # seconds for a selection, pixels for a pan
        self.set_theme(theme)

    @property
    def scene(self) -> Scene:
        return self._scene

    @property
    def columns(self) -> int:
        """Device pixels across the widest plot; before there is one, across the canvas."""
        self._placed()
        return self._columns

    def set_theme(self, theme: Theme) -> None:
        self._look = Look(theme, self.devicePixelRatioF())
        self._rebuild()
        self.update()

    def set_scene(self, scene: Scene) -> None:
        self._scene = scene
        if structure(scene) != self._structure:
            self._rebuild()
            self.update()
            return
        dirty = QRect()
        for item, part in zip(self._items, leaves(scene), strict=True):
            dirty = dirty.united(item.show(part))
        shapes = [item.shape() for item in self._items]
        if shapes != self._shapes:
            self._shapes, self._bounds = shapes, QRect()
            self.update()
        elif self._hover is not None and not dirty.isEmpty():
            self.update()
        elif not dirty.isEmpty():
            # One rectangle, because Qt's fast line drawing needs a rectangular clip.
            self.update(
                dirty
                if self._look.ratio == 1
                else _scaled(dirty.adjusted(-1, -1, 1, 1), 1 / self._look.ratio)
            )

    def point_of(self, plot_index: int, x: float, y: float) -> QPointF:
        """Where (x, y) of the scene's nth plot lies in the widget, counting plots in reading order."""
        plot = self._plots()[plot_index]
        return QPointF(plot.x.pixel(x), plot.y.pixel(y)) / self._look.ratio

    def point_of_node(self, node: int) -> QPointF:
        """Where a node of the scene's first graph lies in the widget."""
        graph = next(item for item in self._placed() if isinstance(item, GraphItem))
        return graph.centre(node) / self._look.ratio

    def readout_at(self, point: QPointF) -> str:
        """The lines of the hover readout for a point of the widget."""
        readout = self._readout(point)
        return "\n".join(text for text, _ in readout.lines) if readout else ""

    def sizeHint(self) -> QSize:
        return QSize(480, 200)

    def paintEvent(self, event: QPaintEvent) -> None:
        items = self._placed()
        ratio = self._look.ratio
        exposed = event.rect()
        with QPainter(self) as painter:
            if ratio != 1:
                exposed = _scaled(exposed, ratio).adjusted(-1, -1, 1, 1)
                painter.scale(1 / ratio, 1 / ratio)
                # At 125% or 150% a widget may start between two pixels, which would shift kept pictures.
                origin = painter.deviceTransform().map(QPointF())
                painter.translate(QPointF(origin.toPoint()) - origin)
            if not items:
                painter.fillRect(exposed, ink(self._look.theme.panel))
            for item in items:
                part = exposed.intersected(item.rect)
                if not part.isEmpty():
                    item.paint(painter, part)
            readout = None if self._hover is None else self._readout(self._hover)
            self._hover_shown = readout is not None
            if readout and self._hover is not None:
                draw_readout(painter, self._look, readout, self._hover * ratio, self._bounds)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            return
        button, plot = event.button(), self._clock_plot_at(event.position())
        left = button == Qt.MouseButton.LeftButton
        shift = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        picked = self._pick(event.position()) if left and not shift else None
        if plot is not None:
            self._drag_button, self._drag_index = button, self._plots().index(plot)
            if button == Qt.MouseButton.MiddleButton:
                self._drag, self._drag_from = "pan", event.position().x()
            elif button == Qt.MouseButton.RightButton or (left and shift):
                self._drag, self._drag_from = "select", _time_at(plot, event.position())
            elif left:
                self._drag = "scrub"
                self.scrubbed.emit(_time_at(plot, event.position()))
        if picked:
            self.picked.emit(*picked)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        self._set_hover(None if self._drag else point)
        if not self._drag:
            return
        # The scene may have been replaced since the press.
        plots = self._plots()[self._drag_index :]
        if not plots or not plots[0].on_clock:
            return
        plot = plots[0]
        if self._drag == "scrub":
            self.scrubbed.emit(_time_at(plot, point))
        elif self._drag == "select":
            self.selected.emit(*sorted((self._drag_from, _time_at(plot, point))))
        else:
            moved, self._drag_from = (point.x() - self._drag_from) * self._look.ratio, point.x()
            self.panned.emit(plot.x.value(0) - plot.x.value(moved))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == self._drag_button:
            self._end_drag()

    def wheelEvent(self, event: QWheelEvent) -> None:
        plot, turn = self._clock_plot_at(event.position()), event.angleDelta()
        if plot is None or turn.isNull():
            event.ignore()
        elif abs(turn.x()) > abs(turn.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            notches = max(turn.x(), turn.y(), key=abs) / _NOTCH
            self.panned.emit(-notches * _PAN_PER_NOTCH * (plot.x.high - plot.x.low))
        else:
            self.zoomed.emit(_time_at(plot, event.position()), _ZOOM_PER_NOTCH ** (turn.y() / _NOTCH))

    def enterEvent(self, event: QEvent) -> None:
        self.installEventFilter(self)  # only now, as it costs a call into Python for every event

    def leaveEvent(self, event: QEvent) -> None:
        self.removeEventFilter(self)
        self._set_hover(None)

    def hideEvent(self, event: QEvent) -> None:
        self._hover = None
        self._end_drag()

    def eventFilter(self, watched: object, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent):
            plot = self._clock_plot_at(event.position())
            if plot and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self.zoomed.emit(_time_at(plot, event.position()), 1 / max(1 + event.value(), 0.1))
                return True
        return False

    def _rebuild(self) -> None:
        self._root = build(self._scene, self._look)
        self._structure = structure(self._scene)
        self._items = list(items_of(self._root))
        self._shapes = [item.shape() for item in self._items]
        self._bounds = QRect()

    def _placed(self) -> list[Item[Any]]:
        """The items, laid out for the widget's present size and screen."""
        ratio = self.devicePixelRatioF()
        if ratio != self._look.ratio:
            self._look = Look(self._look.theme, ratio)
            self._rebuild()
        bounds = self.rect() if ratio == 1 else _scaled(self.rect(), ratio)
        if bounds != self._bounds:
            self._bounds = bounds
            arrange(self._root, bounds)
            widths = [item.area.width() for item in self._items if isinstance(item, PlotItem)]
            self._columns = max(widths, default=max(bounds.width(), 1))
        return self._items

    def _plots(self) -> list[PlotItem]:
        return [item for item in self._placed() if isinstance(item, PlotItem)]

    def _item_at(self, point: QPointF) -> Item[Any] | None:
        return next(
            (item for item in self._placed() if QRectF(item.rect).contains(self._device(point))), None
        )

    def _device(self, point: QPointF) -> QPointF:
        return QPointF(point) * self._look.ratio

    def _clock_plot_at(self, point: QPointF) -> PlotItem | None:
        """The clock plot whose data, header or tick labels lie under `point`."""
        item, slack = self._item_at(point), self._look.px(6)
        if isinstance(item, PlotItem) and item.on_clock:
            return item if item.x.start - slack <= self._device(point).x() <= item.x.end + slack else None
        return None

    def _readout(self, point: QPointF) -> Readout | None:
        item = self._item_at(point)
        return item.readout(self._device(point)) if item else None

    def _pick(self, point: QPointF) -> tuple[str, float, float] | None:
        item = self._item_at(point)
        return item.pick(self._device(point)) if item else None

    def _set_hover(self, point: QPointF | None) -> None:
        self._hover = point
        if self._hover_shown or (point is not None and self._readout(point)):
            self.update()
        if point is not None and self._pick(point):
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        else:
            self.unsetCursor()

    def _end_drag(self) -> None:
        drag, self._drag = self._drag, None
        if drag == "scrub":
            self.scrub_ended.emit()


def _time_at(plot: PlotItem, point: QPointF) -> float:
    return plot.x.value(plot.x.clamped(point.x() * plot.look.ratio))


def _scaled(rect: QRect, factor: float) -> QRect:
    return QRectF(
        rect.x() * factor, rect.y() * factor, rect.width() * factor, rect.height() * factor
    ).toAlignedRect()
