"""All that the window can do, with no Qt in it. Every method is for one thread, and returns at once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from dream_engine.analysis import archive
from dream_engine.analysis.plan import Plan, RunPlan
from dream_engine.analysis.signal import is_signal_file
from dream_engine.audio.playback import Player
from dream_engine.audio.recording import Recording
from dream_engine.audio.write import write_audio
from dream_engine.dream.model import Model
from dream_engine.errors import BackendError, ModelError, SourceChangedError, SourceMissingError
from dreamviz.session import plans
from dreamviz.session.document import Document, Version
from dreamviz.session.jobs import Job, Jobs
from dreamviz.session.listening import Listening
from dreamviz.session.notices import Notices, Step
from dreamviz.session.recordings import Recordings
from dreamviz.session.transport import Transport

if TYPE_CHECKING:
    from dreamviz.review.desk import Desk
    from dreamviz.session.training import Training

SUFFIX = ".dreamviz"
T = TypeVar("T")


@dataclass
class Options:
    """What a newly opened sound is analysed with."""

    model: Model | Path | None = None
    backend: str = "auto"
    settings: Mapping[str, float] = field(default_factory=dict)
    channel: int | None = None


class Session:
    def __init__(self, options: Options | None = None) -> None:
        self.options = options or Options()
        self.notices = Notices()
        self.jobs = Jobs(self.notices.trouble)
        self.player = Player(lambda text: self.jobs.post(lambda: self.notices.tell(text, topic="speaker")))
        self.listening = Listening(self)
        self.recordings = Recordings(
            self.jobs, self.notices, lambda recording: self.leave(lambda: self._reopen(recording))
        )
        self.transport: Transport | None = None
        # The window's way to ask where an audio file is; it calls back with the answer.
        self.locate: Callable[[Callable[[Path], None]], None] = lambda found: None
        # The window's way to do what replaces the open document: it asks first if that would lose work.
        self.leave: Callable[[Callable[[], object]], object] = lambda then: then()
        self.show_queue: Callable[[], object] = lambda: None  # called when a folder has opened
        self.first_playhead: float | None = None  # for the first sound that opens
        self._opening = 0
        self._left: Version | None = None  # of the open document, when the user last chose to leave it
        self._problems: list[str] = []

    @property
    def document(self) -> Document | None:
        return self.transport.document if self.transport else None

    @cached_property
    def desk(self) -> "Desk":
        """The review of the open sound or folder."""
        from dreamviz.review.desk import Desk

        return Desk(self)

    @cached_property
    def training(self) -> "Training":
        from dreamviz.session.training import Training

        return Training(self)

    @property
    def reviewing(self) -> bool:
        """Whether there is anything for `desk` to follow. Until then it is not even imported."""
        return bool(self.transport) or "desk" in vars(self)

    def update(self) -> None:
        """Take in what other threads have done. Called for every picture."""
        self.jobs.deliver()
        self.listening.update()
        if self.transport:
            self.transport.update()
            document = self.transport.document
            self.recordings.keep_notes(document)
            if (problems := list(document.source.sound.problems)) != self._problems:
                self._problems = problems
                self.notices.tell(" ".join(problems), topic="sound")

    def open(self, path: Path, *, source: Path | None = None, allow_changed: bool = False) -> None:
        """Open an audio, video or `.dreamviz` file, or a folder. If that fails, what is open stays open."""
        if path.is_dir():
            self.desk.shelf.open_folder(path)
            return
        saved = path.suffix.lower() == SUFFIX

        def read() -> Plan:
            if saved:
                return archive.load(path, source, allow_changed=allow_changed)
            if is_signal_file(path):
                return plans.of_signal(path, self.options.model, self.options.settings)
            return plans.of_file(path, self.first_run(), self.options.channel)

        find = self.leaving_step("Find it…", lambda: self.locate(lambda found: self.open(path, source=found)))
        anyway = self.leaving_step("Open anyway", lambda: self.open(path, source=source, allow_changed=True))
        steps = {SourceMissingError: (find,), SourceChangedError: (find, anyway)}
        self._open(f"Opening {path.name}", read, path if saved else None, steps)

    def open_demo(self) -> None:
        self._open("Opening the demo", lambda: plans.of_demo(self.first_run()))

    def use_channel(self, channel: int | None) -> Document:
        """Open the same sound again to hear another channel, with all that the user has done to it."""
        old = self.document
        assert old and not old.recording
        plan = replace(old.plan(), source=replace(old.source, channel=channel))
        new = self.adopt(plan, old.path).document
        new.history, new.events = old.history, old.events
        new.saved, new.saved_channel, new.review_saved = old.saved, old.saved_channel, old.review_saved
        return new

    def load_model(self, path: Path | None) -> None:
        """Run another model, or for None the bundled one, on this sound and those opened after it."""

        def use(model: Model) -> None:
            self.options.model = model
            if self.document:
                self.document.use_model(model)
            self.notices.withdraw("model")
            self.notices.news = f"Now running the model {model.name}."

        def failed(error: Exception) -> None:
            self.notices.trouble(error, topic="model")

        source = self.document.source if self.document else None
        self.jobs.start(Job("Loading the model"), lambda: plans.fitting_model(path, source), use, failed)

    def write(
        self, path: Path, work: Callable[[], T], done: Callable[[T], object] = lambda result: None
    ) -> None:
        """Do `work`, which writes `path`, as a job that quitting waits for."""

        def written(result: T) -> None:
            self.notices.news = f"Saved {path.name}."
            done(result)

        self.jobs.start(Job(f"Saving {path.name}", essential=True), work, written)

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        if not (document := self.document):
            return
        plan, version = document.plan(), document.version

        def work() -> int:
            with document.writing:
                return archive.save(plan, path)

        def saved(samples: int) -> None:
            document.path, document.title = path, path.name
            document.saved, document.saved_samples = version, samples
            document.saved_channel = plan.source.channel
            document.review_saved |= plan.extras.get("review") is document.extras.get("review")
            then()

        self.write(path, work, saved)

    def save_audio(self, path: Path) -> None:
        if not (document := self.document):
            return
        sound, samples = document.source.sound, document.source.sound.length

        def work() -> str:
            from dreamviz.review.store import fingerprint

            with document.writing:
                write_audio(sound, path, 0, samples if document.recording else None)
            return fingerprint(path)

        def saved(key: str) -> None:
            document.saved_samples = max(document.saved_samples, samples)
            self.desk.shelf.audio_saved(document, key)

        self.write(path, work, saved)

    def discard_recording(self) -> None:
        if (document := self.document) and (recording := document.recording):
            document.discarded = True
            self.close_document()
            self.notices.news = f"Discarded the recording of {recording.started:%H:%M}."

    def close(self) -> None:
        """Stop everything. Waits only for the user's data to reach the disk."""
        document = self.document
        self.begin_opening()
        self.close_document()
        self.player.close()
        if "training" in vars(self):
            self.training.close()
        self.jobs.finish()
        self.recordings.close()
        if document:
            document.engine.join(0.5)

    def first_run(self) -> RunPlan:
        """Reads the model file, so it is for jobs to call."""
        self.options.model = model = plans.listening_model(self.options.model)
        return plans.first_run(model, self.options.settings)

    def begin_opening(self) -> int:
        """Of several things being opened, the last asked for wins."""
        self._opening, self._left = self._opening + 1, self.document.version if self.document else None
        return self._opening

    def still_opening(self, ticket: int) -> bool:
        """Work done on the open document since `begin_opening` wins too."""
        document, latest = self.document, ticket == self._opening
        if latest and document and document.at_stake and document.version != self._left:
            self.notices.tell(f"{document.title} stays open, as you changed it meanwhile.", topic="open")
            return False
        return latest

    def adopt(self, plan: Plan, path: Path | None = None) -> Transport:
        """Make this the open document."""
        self.close_document(keep_listening=plan.source.growing)
        document = Document(
            plan, self.options.backend, lambda e: self.jobs.post(lambda: self._broke(e)), path
        )
        self.transport = Transport(document, self.player)
        if self.first_playhead is not None and self.first_playhead >= 0:
            self.transport.seek(self.first_playhead)
        self.first_playhead, self._problems = None, []
        for topic in ("open", "sound", "engine"):
            self.notices.withdraw(topic)
        return self.transport

    def leaving_step(self, name: str, act: Callable[[], object]) -> Step:
        """One for the banner that replaces the open document, which may have been worked on by then."""
        return name, lambda: self.leave(act)

    def with_bundled_model(self, again: Callable[[], None]) -> Step:
        """The way on from a model file that cannot be used."""

        def retry() -> None:
            self.options.model = None
            again()

        return self.leaving_step("Use the bundled model", retry)

    def _open(
        self,
        label: str,
        read: Callable[[], Plan],
        path: Path | None = None,
        steps: Mapping[Any, tuple[Step, ...]] = {},
    ) -> None:
        """`steps` are those to offer for each kind of failure."""
        ticket = self.begin_opening()

        def failed(error: Exception) -> None:
            bundled = self.with_bundled_model(lambda: self._open(label, read, path, steps))
            offered = (bundled,) if isinstance(error, ModelError) else steps.get(type(error), ())
            self.notices.trouble(error, *offered, topic="open")

        self.jobs.start(
            Job(label), read, lambda plan: self.still_opening(ticket) and self.adopt(plan, path), failed
        )

    def _reopen(self, recording: Recording) -> None:
        def failed(error: Exception) -> None:
            self.recordings.aside.append(recording)
            self.notices.trouble(error)

        def opened(plan: Plan) -> None:
            self.adopt(plan) if self.still_opening(ticket) else self.recordings.aside.append(recording)

        self.recordings.take(recording)
        ticket = self.begin_opening()
        self.jobs.start(
            Job("Opening the recording"),
            lambda: plans.of_recording(recording, self.first_run()),
            opened,
            failed,
        )

    def _broke(self, error: Exception) -> None:
        """An engine has stopped. Recording on would fill a disk, or record with nothing to show."""
        if not (document := self.document) or document.engine.error is not error:
            return
        self.listening.stop()

        def retry() -> None:
            if isinstance(error, BackendError):
                self.options.backend = document.backend = "cpu"
            document.restart()

        step = "Use the CPU" if isinstance(error, BackendError) else "Try again"
        self.notices.trouble(error, (step, retry), topic="engine")

    def close_document(self, *, keep_listening: bool = False) -> None:
        transport, self.transport = self.transport, None
        if not keep_listening:
            self.listening.stop()
        if transport:
            transport.pause()
            transport.document.engine.close()
            capture = transport.capture
            self.recordings.put_away(transport.document, lambda: capture.join(2) if capture else None)
