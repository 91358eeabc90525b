"""The background threads that keep analyses up to date with a sound and with the runs that are wanted."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import NamedTuple

from dream_engine.analysis.analysis import Analysis
from dream_engine.analysis.features import Features
from dream_engine.analysis.plan import RunPlan
from dream_engine.analysis.source import Source
from dream_engine.dream.model import Model


class Track(NamedTuple):
    analysis: Analysis
    outdated: Analysis | None = None  # what it replaces, for as long as that reaches further


class Engine:
    """One thread reads the sound into features; another runs the cells. No method waits for either.

    Readers take `tracks`, one for each wanted run, whenever they like: nothing is sent per frame.
    """

    def __init__(
        self,
        source: Source,
        plans: Sequence[RunPlan],
        backend: str,
        failed: Callable[[Exception], None],
        ready: Sequence[Analysis] = (),
    ) -> None:
        """`ready` are finished runs over the source, to use in place of making them again."""
        self._ready = tuple(ready)
        self.source = source
        self.tracks: tuple[Track, ...] = ()
        self.busy_seconds = 0.0  # processor time of all its threads
        self.error: Exception | None = None
        self.progressed: Callable[[], object] = lambda: None  # called on its thread when `tracks` have moved
        self.awaited = 0  # a frame that a reader waits for, at which a block therefore ends
        self._backend, self._failed = backend, failed
        self._plans = tuple(plans)
        self._made: tuple[RunPlan, ...] = ()
        self._features: list[Features] = [run.features for run in ready]
        self._limit: int | None = None  # frames, once cancelled
        self._closed = False
        self._turning = threading.Lock()
        self._wake, self._may_read = threading.Event(), threading.Event()
        self._may_read.set()
        self._threads: list[threading.Thread] = []
        self._start(self._run, "dreamviz-engine")

    def want(self, plans: Sequence[RunPlan]) -> None:
        """Only the latest wish counts, so this may be called for every move of a slider."""
        self._plans = tuple(plans)
        self._wake.set()

    @property
    def current(self) -> bool:
        """Whether `tracks` are the runs last wanted."""
        return self._made == self._plans

    @property
    def closed(self) -> bool:
        return self._closed

    @property
    def cancelled(self) -> bool:
        return self._limit is not None

    @property
    def settled(self) -> bool:
        """Whether nothing more will happen until something else is wanted."""
        if self.error or not self.current:
            return self.error is not None
        runs = (track.analysis for track in self.tracks)
        return all((run.features.finished or self.cancelled) and not self._behind(run) for run in runs)

    def cancel(self) -> None:
        """Go no further into the sound. What is analysed can still be changed."""
        self._limit = max((run.frames for track in self.tracks for run in track if run), default=0)
        self._may_read.clear()

    def resume(self) -> None:
        self._limit = None
        self._may_read.set()
        self._wake.set()

    def close(self) -> None:
        self._closed = True
        self.resume()

    def join(self, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))

    def _start(self, work: Callable[[], None], name: str) -> None:
        def guarded() -> None:
            try:
                work()
            except Exception as error:
                if not self._closed:
                    self.error = error
                    self._failed(error)

        thread = threading.Thread(target=guarded, name=name, daemon=True)
        thread.start()
        self._threads.append(thread)

    def _run(self) -> None:
        while not self._closed:
            self._wake.clear()
            started = time.thread_time()
            with self._turning:
                caught_up = self._turn()
            self.busy_seconds += time.thread_time() - started
            if caught_up:
                self._wake.wait()

    def _turn(self) -> bool:
        """Take every run a block further. Returns whether they have all caught up."""
        if changed := (plans := self._plans) != self._made:
            self._follow(plans)
        if self._advance() or changed:
            self.progressed()
        return not any(self._behind(run) for run, _ in self.tracks)

    def _hear_live(self) -> bool:
        """A few frames cost less to hear on this thread than waking the other does."""
        if not (self.source.growing and self._turning.acquire(blocking=False)):
            return False
        try:
            return self._turn()
        finally:
            self._turning.release()

    def _behind(self, run: Analysis) -> bool:
        return run.frames < min(
            run.features.frames, run.features.frames if self._limit is None else self._limit
        )

    def _advance(self) -> bool:
        advanced = [run.advance(self.awaited) for run, _ in self.tracks if self._behind(run)]
        self.tracks = tuple(
            Track(run, old if old and old.frames > run.frames else None) for run, old in self.tracks
        )
        return any(advanced)

    def _follow(self, plans: tuple[RunPlan, ...]) -> None:
        known = [*(run for track in self.tracks for run in track if run), *self._ready]
        tracks = []
        for index, plan in enumerate(plans):
            run = self._run_for(plan, known)
            known.append(run)
            if self._behind(run):
                run.advance()  # a fork starts at a snapshot, a little before its first change
            replaced = [old for old in (self.tracks[index] if index < len(self.tracks) else ()) if old]
            outdated = [old for old in replaced if old.features is run.features and old.frames > run.frames]
            tracks.append(Track(run, max(outdated, key=lambda old: old.frames, default=None)))
        self.tracks, self._made = tuple(tracks), plans
        self._features = [
            features for features in self._features if any(t[0].features is features for t in tracks)
        ]

    def _run_for(self, plan: RunPlan, known: list[Analysis]) -> Analysis:
        kin = [run for run in known if run.model is plan.model and run.band == plan.band]
        if not kin:
            return Analysis(self._features_for(plan.model), plan.model, plan.edits, self._backend, plan.band)
        nearest = max(kin, key=lambda run: (run.shared_frames(plan.edits), run.edits == plan.edits))
        return nearest if nearest.edits == plan.edits else nearest.with_edits(plan.edits)

    def _features_for(self, model: Model) -> Features:
        features = next((features for features in self._features if features.suit(model)), None)
        if not features:
            features = Features(self.source, model)
            self._features.append(features)
            self._start(lambda: self._read(features), "dreamviz-features")
        return features

    def _read(self, features: Features) -> None:
        with closing(features.fill()) as blocks:
            before = time.thread_time()
            for _ in blocks:
                if not self._hear_live():
                    self._wake.set()
                now = time.thread_time()
                self.busy_seconds += now - before
                before = now
                self._may_read.wait()
                if self._closed or features not in self._features:
                    return
