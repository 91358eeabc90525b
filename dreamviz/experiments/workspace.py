"""The Experiments workspace: choose one, run it in a second process, and read its verdicts."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QSettings, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QListWidget, QProgressBar, QWidget

from dream_engine.experiments.result import Result
from dream_engine.experiments.table import EXPERIMENTS
from dream_engine.files import data_folder
from dreamviz.experiments.products import take_up
from dreamviz.experiments.report import run_and_write
from dreamviz.experiments.scenes import result_scene
from dreamviz.experiments.verdicts import Verdicts
from dreamviz.export.worker import Worker
from dreamviz.render.canvas import Canvas
from dreamviz.scene import Message, Scene
from dreamviz.session.jobs import Job
from dreamviz.theme import Theme
from dreamviz.window.dialogs import ask_folder
from dreamviz.window.widgets import Caption, button, column, label, plain_tip, row
from dreamviz.window.workspace import Workspace

if TYPE_CHECKING:
    from dreamviz.window.main_window import MainWindow

_NAMES = list(EXPERIMENTS)
_DEMO = "The demo: synthetic and short"


class Done(NamedTuple):
    result: Result
    folder: Path  # of its results.json and figure


class ExperimentsWorkspace(Workspace):
    def __init__(self, host: "MainWindow") -> None:
        super().__init__(host)
        self.folder: Path | None = None
        self.done: dict[str, Done] = {}
        self._job: Job | None = None

        self.names = QListWidget()
        self.names.setAccessibleName("Experiments")
        self.names.setStyleSheet(
            "QListWidget { background: transparent; border: none; }"
            "QListWidget::item { padding: 5px 4px; border-radius: 5px; }"
        )
        self.names.addItems([each.title for each in EXPERIMENTS.values()])
        self.audio = Caption(faint=True)
        self.choose = button(
            "Folder…",
            lambda: ask_folder(self, "A folder of audio", self.use_folder),
            "Your own recordings. If it has train and dev folders, models are fitted on one and measured on the other.",
        )
        self.demo = button("Demo", lambda: self.use_folder(None))
        self.quick = QCheckBox("Quick run")
        self.quick.setToolTip(plain_tip("Less audio and training, to finish within a minute."))
        self.quick.setChecked(True)
        self.start = button("Run", self._run_or_cancel)
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        policy = self.bar.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.bar.setSizePolicy(policy)
        side = QWidget(autoFillBackground=True)
        side.setFixedWidth(212)
        controls = (
            label("Audio", "title"),
            self.audio,
            row(self.choose, self.demo),
            self.quick,
            self.start,
            self.bar,
        )
        side.setLayout(
            column(label("The paper on trial", "title"), self.names, *controls, margins=(10, 14, 10, 6))
        )

        self.question, self.method = label(role="heading", wrap=True), label(role="faint", wrap=True)
        self.canvas, self.caveat = Canvas(host.theme), label(role="faint", wrap=True)
        self.canvas.setAccessibleName("The results as plots")
        self.caveat.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.product = button("", self._take_up)
        self.files = button("Show the files", self._show_files)
        page = QWidget(autoFillBackground=True)
        parts = self.question, self.method, self.canvas, self.caveat, row(self.product, self.files, None)
        layout = column(*parts, margins=(14, 12, 14, 10))
        layout.setStretch(2, 1)
        page.setLayout(layout)
        self.verdicts = Verdicts()
        self.verdicts.setFixedWidth(310)
        self.setLayout(row(side, page, self.verdicts, spacing=4))

        self.names.setCurrentRow(0)
        self.names.currentRowChanged.connect(lambda _: self._show())
        self.quick.toggled.connect(lambda _: self._show())
        self.use_folder(None)

    @property
    def name(self) -> str:
        return _NAMES[self.names.currentRow()]

    @property
    def running(self) -> bool:
        return self._job in self.session.jobs.running

    def open(self, name: str) -> None:
        self.names.setCurrentRow(_NAMES.index(name))

    def use_folder(self, folder: Path | None) -> None:
        self.folder = folder
        self.audio.setText((folder.name or str(folder)) if folder else _DEMO)
        self.audio.setToolTip(plain_tip(str(folder or _DEMO)))
        self.demo.setEnabled(folder is not None)
        self._show()

    def current_scene(self) -> tuple[str, Scene] | None:
        return (EXPERIMENTS[self.name].question, self.canvas.scene) if self.name in self.done else None

    def refresh(self) -> None:
        self.start.setText("Cancel" if self.running else "Run")
        self.bar.setVisible(self.running)
        self.bar.setValue(round(1000 * ((self._job and self._job.share) or 0)))
        done = self.done.get(self.name)
        needs_sound = bool(done and any(each.name.endswith(".toml") for each in done.result.products))
        self.product.setEnabled(not needs_sound or self.session.document is not None)

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self._show()

    def remember(self, settings: QSettings) -> None:
        settings.setValue("experiments/name", self.name)
        settings.setValue("experiments/folder", str(self.folder or ""))

    def recall(self, settings: QSettings) -> None:
        if (name := settings.value("experiments/name")) in _NAMES:
            self.open(str(name))
        folder = str(settings.value("experiments/folder", ""))
        self.use_folder(Path(folder) if folder else None)

    def stop(self) -> None:
        if self._job:
            self._job.cancelled = True

    def _run_or_cancel(self) -> None:
        if self.running:
            self.stop()
            return
        name, notices = self.name, self.session.notices
        arguments = name, self.folder, self.quick.isChecked(), self.session.options.model
        job = self._job = Job(f"Running the experiment: {EXPERIMENTS[name].title}", cancellable=True)

        def work() -> Done:
            out = data_folder("experiments") / f"{name} {datetime.now():%Y-%m-%d %H.%M.%S}"
            with Worker("experiment", "Try a quick run, or a smaller folder.") as worker:
                return Done(worker.call(run_and_write, *arguments, out, progress=job.progress), out)

        def finished(done: Done) -> None:
            self.done[name] = done
            notices.news = f"Finished the experiment: {EXPERIMENTS[name].title}."
            self._show()

        notices.withdraw("experiment")
        self.session.jobs.start(job, work, finished, partial(notices.trouble, topic="experiment"))
        self.refresh()
        self.changed.emit()

    def _show(self) -> None:
        experiment, done = EXPERIMENTS[self.name], self.done.get(self.name)
        self.question.setText(experiment.question)
        self.method.setText(experiment.method)
        self.verdicts.show_findings(done.result.findings if done else (), self.host.theme)
        self.caveat.setText(done.result.caveat if done else "")
        self.files.setVisible(bool(done))
        self.product.setVisible(bool(done and done.result.products))
        if done:
            self.canvas.set_scene(result_scene(done.result))
            self.caveat.setToolTip(plain_tip("\n".join(done.result.skipped[:12])) * bool(done.result.skipped))
            self.files.setToolTip(plain_tip(f"results.json and the figure are in {done.folder}"))
            self.product.setText("".join(each.offer for each in done.result.products[:1]))
        else:
            cost = "under a minute" if self.quick.isChecked() else experiment.cost
            demo = " The demo is synthetic and short, so choose a folder for a result that counts."
            self.canvas.set_scene(Message(f"Press Run. It takes {cost}.{demo * (self.folder is None)}"))
        self.refresh()

    def _take_up(self) -> None:
        done = self.done[self.name]
        take_up(self.host, done.result.products[0], done.folder)
        self.changed.emit()

    def _show_files(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self.done[self.name].folder)))
