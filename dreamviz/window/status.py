"""The status bar: work under way on the left, and how the engine is doing on the right."""

import time
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton, QWidget

from dreamviz.session.session import Session
from dreamviz.ticks import clock
from dreamviz.window.widgets import Caption, label, plain_tip, row

_NEWS_S = 6.0
_PATIENCE_S = 0.3  # work that ends sooner shows no progress, so a slider does not make the bar flash
_COMPILING_S = 1.5


class _Work(NamedTuple):
    text: str
    share: float | None = None
    step: tuple[str, Callable[[], None]] | None = None


class Status(QStatusBar):
    def __init__(self, session: Session, frames_per_second: Callable[[], int]) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self._session, self._frames_per_second = session, frames_per_second
        self.message = Caption()
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(160)
        self.progress.setAccessibleName("Progress")
        self.step = QToolButton()
        self.step.clicked.connect(lambda: self._step and self._step[1]())
        self.backend = label(role="faint")
        self.figures = Caption("Engine 100%  ·  100 frames/s  ·  100 dropouts", faint=True)
        holder = QWidget()
        holder.setLayout(
            row(
                self.progress,
                self.step,
                self.message,
                self.backend,
                self.figures,
                spacing=8,
                margins=(6, 0, 4, 0),
            )
        )
        holder.setFixedHeight(self.step.sizeHint().height())
        self.addWidget(holder, 1)
        self._step: tuple[str, Callable[[], None]] | None = None
        self._news, self._news_at, self._idle_at = "", 0.0, time.monotonic()
        self._measured = 0.0, 0.0  # when, and the engine's busy seconds then

    def refresh(self) -> None:
        now, notices = time.monotonic(), self._session.notices
        if notices.news:
            self._news, self._news_at, notices.news = notices.news, now, ""
        work = self._work(now - self._idle_at)
        if not work:
            self._idle_at = now
        elif now - self._idle_at < _PATIENCE_S:
            work = None
        self.message.setText(
            work.text if work else self._news if now - self._news_at < _NEWS_S else self._about()
        )
        self.progress.setVisible(work is not None)
        self._step = work.step if work else None
        self.step.setVisible(self._step is not None)
        if work:
            self.progress.setRange(0, 0 if work.share is None else 1000)
            self.progress.setValue(round(1000 * (work.share or 0)))
            self.step.setText(self._step[0] if self._step else "")
        if now - self._measured[0] >= 1 or not self.figures.text():
            self._measure(now)
        analysis = self._session.document.analysis if self._session.document else None
        why = analysis.choice.why if analysis else ""
        text = f"Back end: {analysis.backend}{f' ({why[:40]})' if why else ''}  ·" if analysis else ""
        if text != self.backend.text():
            self.backend.setText(text)
            self.backend.setToolTip(why and plain_tip(f"CUDA is not used: {why}."))

    def _work(self, seconds: float) -> _Work | None:
        for job in self._session.jobs.running:
            if job.label:
                cancel = "Cancel", lambda job=job: setattr(job, "cancelled", True)
                return _Work(f"{job.label}…", job.share, cancel if job.cancellable else None)
        transport = self._session.transport
        if not transport or transport.document.engine.error:
            return None
        engine, analysis = transport.document.engine, transport.document.analysis
        if not analysis or not (analysis.frames or engine.settled or engine.cancelled):
            compiling = "Compiling the cell for this processor, which is done once…"
            return _Work(compiling if seconds > _COMPILING_S else "Starting the engine…")
        done, duration = analysis.frames / analysis.frame_rate, transport.view.duration
        share = min(1.0, done / duration) if duration else None
        if engine.cancelled and engine.settled:
            return _Work(f"Analysis stopped at {clock(done, 0)}.", share, ("Resume", engine.resume))
        if engine.settled or (transport.capture and duration - done < 1):
            return None
        cancel_step = None if transport.capture else ("Cancel", engine.cancel)
        return _Work(f"Analysing {clock(done, 0)} of {clock(duration, 0)}…", share, cancel_step)

    def _about(self) -> str:
        transport = self._session.transport
        if not transport:
            return ""
        sound, version = transport.document.source.sound, transport.document.version
        name = transport.capture.microphone.name if transport.capture else sound.name
        channels = {1: "mono", 2: "stereo"}.get(sound.channels, f"{sound.channels} channels")
        form = f"{sound.sample_rate / 1000:g} kHz, {channels}"
        if not transport.document.source.audible:
            rate = sound.sample_rate
            form = f"{rate:g} frames a second" if rate >= 1 else f"a frame every {1 / rate:g} s"
            form += f", {sound.channels} channel{'s' * (sound.channels > 1)}"
        models = f"Model: {version.run.model.name}"
        if version.pinned and version.pinned.model is not version.run.model:
            models = f"A: {version.pinned.model.name}  ·  B: {version.run.model.name}"
        return f"{name}  ·  {form}  ·  {models}"

    def _measure(self, now: float) -> None:
        transport = self._session.transport
        busy = transport.document.engine.busy_seconds if transport else 0.0
        load = max(0.0, busy - self._measured[1]) / (now - self._measured[0])
        self._measured = now, busy
        figures = [f"Engine {load:.0%}", f"{self._frames_per_second()} frames/s"]
        if transport and transport.capture:
            dropouts = transport.capture.microphone.dropouts
            figures.append(f"{dropouts} dropout{'s' * (dropouts != 1)}")
        self.figures.setText(
            "  ·  ".join(figures if transport and (transport.playing or transport.capture) else figures[:1])
        )
        self.figures.set_widest("  ·  ".join(["Engine 100%", "100 frames/s", "100 dropouts"][: len(figures)]))
