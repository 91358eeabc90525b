from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QEnterEvent, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from dreamviz.scene import Axis, Bars, Level, Marks, Message, Plot, Reading, Readings, Region
from tests.app.render.samples import CLOCK, UNIT, screen, spectrogram, spike, triangle

LEFT, RIGHT, MIDDLE = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier


def listen(canvas):
    heard = []
    for name in ("picked", "scrubbed", "scrub_ended", "selected", "zoomed", "panned"):
        getattr(canvas, name).connect(lambda *values, name=name: heard.append((name, *values)))
    return heard


def about(*signal):
    return pytest.approx(signal, abs=0.03)


def drag(qtbot, canvas, button, modifier, *times):
    points = [canvas.point_of(0, time, 3).toPoint() for time in times]
    qtbot.mousePress(canvas, button, modifier, points[0])
    for point in points[1:]:
        qtbot.mouseMove(canvas, point)
    qtbot.mouseRelease(canvas, button, modifier, points[-1])


def turn(canvas, point, x, y, modifier=PLAIN):
    phase = Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(point, point, QPoint(), QPoint(x, y), Qt.MouseButton.NoButton, modifier, phase, False)
    QApplication.sendEvent(canvas, event)
    return event.isAccepted()


@pytest.mark.parametrize(
    ("button", "modifier", "expected"),
    [
        (LEFT, PLAIN, [("scrubbed", 15), ("scrubbed", 12), ("scrubbed", 20), ("scrub_ended",)]),
        (LEFT, SHIFT, [("selected", 12, 15), ("selected", 15, 20)]),
        (RIGHT, PLAIN, [("selected", 12, 15), ("selected", 15, 20)]),
        (MIDDLE, PLAIN, [("panned", 3), ("panned", -8.5)]),
    ],
)
def test_drags_on_a_clock_axis(qtbot, show, button, modifier, expected):
    canvas = show(spectrogram())
    heard = listen(canvas)
    drag(qtbot, canvas, button, modifier, 15, 12, 20.5)
    assert heard == [about(*signal) for signal in expected]


def test_a_scrub_ends_even_if_its_plot_has_gone(qtbot, show):
    canvas = show(spectrogram())
    heard = listen(canvas)
    canvas.scrubbed.connect(lambda _: canvas.set_scene(Message("Closed")))
    drag(qtbot, canvas, LEFT, PLAIN, 15, 12)
    assert heard == [about("scrubbed", 15), ("scrub_ended",)]


def test_wheel_and_pinch(show):
    canvas = show(spectrogram())
    heard, point = listen(canvas), canvas.point_of(0, 13, 3)
    turn(canvas, point, 0, 120)
    turn(canvas, point, -120, 0)
    turn(canvas, point, 0, 120, SHIFT)
    kind, device = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    QApplication.sendEvent(canvas, QEnterEvent(point, point, point))
    QApplication.sendEvent(canvas, QNativeGestureEvent(kind, device, 2, point, point, point, 1.0, QPointF()))
    assert heard == [
        about("zoomed", 13, 0.8),
        about("panned", 1),
        about("panned", -1),
        about("zoomed", 13, 0.5),
    ]


def test_other_axes_report_clicks_only_when_named_and_leave_the_wheel_alone(qtbot, show):
    plot = Plot(Axis("", "", 1, 100, "log"), Axis("", "", 1, 0), ())
    canvas = show(plot)
    heard, point = listen(canvas), canvas.point_of(0, 2, 0.25)
    qtbot.mouseClick(canvas, LEFT, pos=point.toPoint())
    canvas.set_scene(replace(plot, name="U"))
    qtbot.mouseClick(canvas, LEFT, pos=point.toPoint())
    qtbot.mouseClick(canvas, LEFT, pos=QPoint(2, 2))
    assert not turn(canvas, point, 0, 120)
    assert heard == [about("picked", "U", 2, 0.25)]


def test_a_graph_reports_and_reads_the_node_under_the_pointer(qtbot, show):
    canvas = show(triangle())
    heard = listen(canvas)
    qtbot.mouseClick(canvas, LEFT, pos=canvas.point_of_node(1).toPoint())
    qtbot.mouseClick(canvas, LEFT, pos=canvas.rect().center())
    assert heard == [("picked", "net", 1, 0)]
    assert canvas.readout_at(canvas.point_of_node(1)) == "b\nActivity: 2"


def test_the_readout_of_a_heatmap(show):
    canvas = show(spectrogram())
    assert canvas.readout_at(canvas.point_of(0, 13.5, 5)) == "00:13.50\nFrequency: 3200 Hz\nLevel: 0 dB"
    assert canvas.readout_at(canvas.point_of(0, 13.5, 4)).endswith("1600 Hz\nLevel: −80 dB")
    assert canvas.readout_at(QPointF(1, 1)) == ""


def test_the_readout_of_every_other_layer(show):
    layers = (
        spike(low=np.zeros(1001)),
        Bars("count", np.array([10, 13, 20]), np.array([1, 2]), "fast"),
        Level("limit", 0.5, "muted"),
        Marks("events", np.array([12, 14.05]), "mark", ("first", "<b>second")),
        Region((13, 15), "caption", "A voice"),
    )
    canvas = show(Plot(CLOCK, UNIT, layers))
    near = ["00:14.00", "error: 0 to 0.8 dB", "count: 2 dB", "limit: 0.5 dB", "<b>second", "A voice"]
    assert canvas.readout_at(canvas.point_of(0, 14, 0.3)).splitlines() == near
    assert canvas.readout_at(canvas.point_of(0, 18, 0.3)).endswith("limit: 0.5 dB")


def test_readings_that_do_not_fit_are_in_the_readout(show):
    canvas = show(Readings(tuple(Reading(f"reading {index}", "1.23") for index in range(9))), 200, 24)
    assert canvas.readout_at(QPointF(20, 10)).endswith("reading 8: 1.23")


def test_the_drawn_readout_follows_the_scene_and_leaves_no_trace(qtbot, show):
    plots = [Plot(CLOCK, UNIT, (spike(101, height=height),)) for height in (500, 700)]  # both off the top
    canvas = show(plots[0])
    QApplication.sendEvent(canvas, QEvent(QEvent.Type.Leave))
    clean, point = screen(canvas), canvas.point_of(0, 14, 0.6).toPoint()
    QTest.mouseMove(canvas.windowHandle(), point)
    box = np.s_[point.y() :, point.x() + 12 :]
    first = screen(canvas)
    assert (first[box] != clean[box]).any()
    canvas.set_scene(plots[1])
    assert (screen(canvas)[box] != first[box]).any()
    canvas.set_scene(plots[0])
    QApplication.sendEvent(canvas, QEvent(QEvent.Type.Leave))
    assert np.array_equal(screen(canvas), clean)
