"""A training run in another process, and what can be done with its model."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dream_engine.analysis.plan import Plan
from dream_engine.dream.model import Model, load_model
from dream_engine.errors import DreamvizError
from dream_engine.training.recipe import Recipe, Status, checkpoint_path
from dreamviz.session import plans
from dreamviz.session.jobs import Cancelled, Job
from dreamviz.session.worker import Worker

if TYPE_CHECKING:
    from dreamviz.session.session import Session

_NICENESS = 10  # listening and drawing come first


class Training:
    """One run at a time. It has a thread of its own, since a job would hold the status bar for minutes."""

    def __init__(self, session: "Session") -> None:
        self._session = session
        self.status = Status()  # the thread replaces it whole
        self.running = self.stopping = self._closed = False
        self.failure = ""
        self.ended: Callable[[], object] = lambda: None
        self._before: Model | Path | None = None  # the model that ran until the trained one took over

    def start(self, folder: Path, out: Path, recipe: Recipe, *, overwrite: bool = False) -> None:
        if self.running:
            return
        self.status, self.failure, self.running, self.stopping = Status(), "", True, False

        def hear(news: Any) -> None:
            if isinstance(news, Status):
                self.status = news
            if self._closed or (self.stopping and self.status.stage in ("starting", "reading")):
                raise Cancelled

        def work() -> None:
            failure = None
            try:
                checkpoint_path(out, overwrite)  # refuses a bad name before torch has loaded
                with Worker("training", "Try smaller sizes or less audio.", _NICENESS) as worker:
                    arguments = folder, recipe, out, overwrite
                    worker.call(_train, *arguments, progress=hear, enough=lambda: self.stopping)
            except Cancelled:
                pass
            except Exception as error:
                failure = error
            self._session.jobs.post(lambda: self._end(failure))

        threading.Thread(target=work, name="dreamviz-training", daemon=True).start()

    def stop(self) -> None:
        """Keep the best model so far, and give it its change readout."""
        self.stopping = self.running

    def close(self) -> None:
        """End the other process now. The best model so far is in its file."""
        self._closed = True

    def use(self, *, compare: bool) -> None:
        """Run the trained model on the open sound, or else on the demo. To `compare`, the current run becomes A."""
        session, path = self._session, self.status.saved
        document = session.document
        current = document.version.run.model if document else session.options.model

        def read() -> tuple[Model, Model, Plan | None]:
            new, old = plans.listening_model(path), load_model(current)
            if old.digest == new.digest:
                old = load_model(self._before)
            return (
                new,
                old,
                None if document else plans.of_demo(plans.first_run(old, session.options.settings)),
            )

        def run(found: tuple[Model, Model, Plan | None]) -> None:
            new, self._before, demo = found
            session.options.model = new
            if demo and not session.document:
                session.adopt(demo if compare else replace(demo, runs=[demo.runs[0]._replace(model=new)]))
            if session.document and compare:
                session.document.compare_models(found[1], new)
            elif session.document:
                session.document.use_model(new)
            both = f"A is the model {found[1].name}, and B is {new.name}."
            if compare and new.front_end and not new.front_end.same_as(found[1].front_end):
                session.notices.tell(
                    f"{both} They hear different bands, so their errors do not compare directly."
                )
            session.notices.news = both if compare else f"Now running the model {new.name}."

        session.notices.withdraw("training")
        session.jobs.start(Job("Loading the model"), read, run)

    def _end(self, failure: Exception | None) -> None:
        self.running = self.stopping = False
        if isinstance(failure, DreamvizError):
            self.failure = str(failure)
        elif failure:
            self.failure = f"Training failed inside dreamviz ({failure})."
            self._session.notices.trouble(failure)
        elif not self.status.saved:
            self.failure = "Training was stopped before there was a model."
        if not self._closed:
            self.ended()


def _train(folder: Path, recipe: Recipe, out: Path, overwrite: bool, tell: Callable[[Status], bool]) -> None:
    """Runs in the other process, the only one that loads torch."""
    from dream_engine.training.run import run_training

    with suppress(KeyboardInterrupt):  # stopped before there was a model
        run_training(folder, recipe, out, overwrite=overwrite, watch=tell)
