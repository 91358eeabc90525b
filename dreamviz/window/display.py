"""The one timer that pulls pictures. Views run on a thread, since they may read the disk or replay a model."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from dreamviz.panels.sight import Choices, Sight
from dreamviz.scene import Message, Scene
from dreamviz.session.session import Session
from dreamviz.window.panel_canvas import PanelCanvas

_PERIOD_S = 1 / 60
_WORKING_S, _IDLE_S = 0.1, 0.25
_SLOW_TURNS = 6  # while time runs, state panels take turns: one picture in six each
_CONTROLS_S = 0.09
_CATCH_UP_S, _CATCH_UP_FRAMES = 0.04, 12_000

_Order = tuple[PanelCanvas, Choices, Scene | None]  # with the last scene, if only the playhead has moved


class Display(QObject):
    refreshed = Signal()  # ten times a second while anything moves: time to update the controls
    drawn = Signal(object)  # the Sight whose scenes have just been handed to the canvases
    _woken = Signal()
    _progressed = Signal()
    _computed = Signal(object, object)

    def __init__(self, session: Session, canvases: Callable[[], list[PanelCanvas]], parent: QObject) -> None:
        """`canvases` gives those that are on screen."""
        super().__init__(parent)
        self._session, self._canvases = session, canvases
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._woken.connect(self.wake, Qt.ConnectionType.QueuedConnection)
        self._progressed.connect(self._follow_engine, Qt.ConnectionType.QueuedConnection)
        self._computed.connect(self._show, Qt.ConnectionType.QueuedConnection)
        session.jobs.wake = self._woken.emit
        self._orders: queue.SimpleQueue[tuple[Sight, list[_Order]] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._compute, name="dreamviz-views", daemon=True)
        self._thread.start()
        self._busy = 0  # lots of orders that have yet to come back
        self._overdue = self._closed = False
        self._due = self._lively_until = self._controls_at = self._playhead = 0.0
        self._turn = 0
        self._waiting_since = 0.0  # for a fork, if not 0
        self._pictures: deque[float] = deque(maxlen=120)
        self.wake()

    @property
    def frames_per_second(self) -> int:
        """Pictures in the last second."""
        since = time.perf_counter() - 1
        return sum(at > since for at in self._pictures)

    @property
    def up_to_date(self) -> bool:
        sight = self._sight()
        return not self._busy and all(
            c.shown_for == (sight and c.depends_on(sight)) for c in self._canvases()
        )

    def wake(self) -> None:
        """Something has changed: look at once, and keep looking for a moment."""
        now = time.perf_counter()
        self._lively_until, self._controls_at = now + _WORKING_S, 0.0
        if not self._closed and (
            not self._timer.isActive() or self._due - now > _PERIOD_S or not self._running
        ):
            self._due = now
            self._timer.start(0)

    def close(self) -> None:
        self._closed = True
        self._session.jobs.wake = lambda: None
        self._timer.stop()
        self._orders.put(None)
        self._thread.join(1)

    @property
    def _running(self) -> bool:
        transport = self._session.transport
        return bool(transport and (transport.playing or transport.capture))

    @property
    def _following(self) -> bool:
        transport = self._session.transport
        return bool(transport and transport.capture and transport.following)

    def _follow_engine(self) -> None:
        if not self._closed:
            self._due = time.perf_counter()
            self._tick()

    def _sight(self) -> Sight | None:
        return self._session.document.sight() if self._session.document else None

    def _tick(self) -> None:
        now, session = time.perf_counter(), self._session
        working = session.jobs.running or (session.document and not session.document.engine.settled)
        if self._running or now < self._lively_until:
            self._due = max(now, self._due + _PERIOD_S)
        else:  # every look takes the interpreter from the analysis
            self._due = now + (_WORKING_S if working else _IDLE_S)
        # Live, each chunk of sound calls for its picture, and the timer only covers for a stalled device.
        self._timer.start(round(1000 * (2.5 * _PERIOD_S if self._following else self._due - now)))

        session.update()
        self._overdue = bool(self._busy)
        if not self._busy:
            self._order(now)
        if document := session.document:
            awaited = self._following or self._waiting_since or not document.engine.current
            document.engine.progressed = self._progressed.emit if awaited else lambda: None
        if now - self._controls_at > _CONTROLS_S:
            self._controls_at = now
            self.refreshed.emit()

    def _order(self, now: float) -> None:
        sight, canvases = self._sight(), self._canvases()
        if not sight:
            opening = self._session.document or self._session.jobs.running
            for canvas in canvases:
                canvas.shown_for = None
                canvas.set_scene(Message("" if opening or canvas.panel.place == "strip" else _NOTHING_OPEN))
            return
        jumped, self._playhead = abs(sight.playhead - self._playhead) > 0.25, sight.playhead
        hurried = self._running and not jumped
        self._turn += 1
        awaiting = self._awaiting_fork(sight, canvases, now)
        orders: list[_Order] = []
        for place, canvas in enumerate(canvases):
            waits = hurried and canvas.panel.place != "time" and (self._turn + place) % _SLOW_TURNS
            if canvas in awaiting or (
                waits and canvas.shown_for and canvas.shown_for.analysis() is sight.analysis
            ):
                continue
            if (wanted := canvas.depends_on(sight)) != (shown := canvas.shown_for):
                canvas.shown_for = wanted
                orders.append(
                    (canvas, wanted.choices, canvas.scene if shown and shown[1:] == wanted[1:] else None)
                )
        # After a jump or a change the state takes longest, so the rest is painted meanwhile.
        later = [] if hurried else [order for order in orders if order[0].panel.place == "state"]
        for lot in filter(None, ([order for order in orders if order not in later], later)):
            self._busy += 1
            self._orders.put((sight, lot))

    def _awaiting_fork(self, sight: Sight, canvases: list[PanelCanvas], now: float) -> list[PanelCanvas]:
        """A fork that will cover a panel in a moment is worth the wait: it spares a flash of dimming."""
        since, document = self._waiting_since or now, self._session.document
        awaiting: list[PanelCanvas] = []
        if document and now - since < _CATCH_UP_S:
            if not (document.engine.current or self._running):
                awaiting = canvases
            elif sight.outdated:
                done, most = sight.analysis.frames, sight.outdated.frames
                awaiting = [c for c in canvases if 0 < min(c.reach(sight), most) - done < _CATCH_UP_FRAMES]
                document.engine.awaited = max((canvas.reach(sight) for canvas in awaiting), default=0)
        self._waiting_since = since if awaiting else 0.0
        return awaiting

    def _compute(self) -> None:
        while work := self._orders.get():
            self._send(*work)
            del work  # or a closed recording's scratch file would stay until the next picture

    def _send(self, sight: Sight, orders: list[_Order]) -> None:
        scenes: list[tuple[PanelCanvas, Scene | Exception]] = []
        for canvas, choices, earlier in orders:
            try:
                scenes.append((canvas, canvas.panel.scene(sight, *choices, earlier)))
            except Exception as error:
                scenes.append((canvas, error))
        if not self._closed:
            self._computed.emit(sight, scenes)

    def _show(self, sight: Sight, scenes: list[tuple[PanelCanvas, Scene | Exception]]) -> None:
        self._busy -= 1
        if self._closed:
            return
        for canvas, scene in scenes:
            if isinstance(scene, Exception):
                failed = Message("This panel could not be drawn.")
                if canvas.scene != failed:
                    self._session.notices.trouble(scene, topic="panel")
                scene = failed
            canvas.set_scene(scene)
        if self._busy:
            return
        self._pictures.append(time.perf_counter())
        self.drawn.emit(sight)
        if self._overdue and not self._running:
            self.wake()


_NOTHING_OPEN = "Open or drop a recording, or press R to listen to the microphone."
