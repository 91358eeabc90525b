"""The Experiments workspace: choose one, run it in a second process, and read its verdicts."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QSettings, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QListWidget, QWidget

from dream_engine.experiments.result import Result
from dream_engine.experiments.table import EXPERIMENTS
from dream_engine.files import data_folder
from dreamviz.experiments.products import take_up
from dreamviz.experiments.report import run_and_write
from dreamviz.experiments.scenes import result_scene
from dreamviz.experiments.verdicts import Verdicts
from dreamviz.render.canvas import Canvas
from dreamviz.scene import Message, Scene
from dreamviz.session.jobs import Job
from dreamviz.session.worker import Worker
from dreamviz.theme import Theme
from dreamviz.window.dialogs import ask_folder
from dreamviz.window.exporting import export_figure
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
        self._started = ""  # the name of that job's experiment
        self._busy = False  # whether it was running when the page was last filled in

        self.names = QListWidget()
        self.names.setAccessibleName("Experiments")
        self.names.setStyleSheet(
            "QListWidget { background: transparent; border: none; }"
            "QListWidget::item { padding: 5px 4px; border-radius: 5px; }"
        )
        self.names.addItems([each.title for each in EXPERIMENTS.values()])
        self.names.setSizeAdjustPolicy(QListWidget.SizeAdjustPolicy.AdjustToContents)
        self.names.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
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
        side = QWidget(autoFillBackground=True)
        side.setFixedWidth(212)
        listing = column(label("The paper on trial", "title"), self.names)
        audio = column(label("Audio", "title"), self.audio, row(self.choose, self.demo))
        side.setLayout(
            column(listing, audio, self.quick, self.start, None, spacing=12, margins=(10, 14, 10, 6))
        )

        self.question, self.method = label(role="heading", wrap=True), label(role="faint", wrap=True)
        self.canvas, self.caveat = Canvas(host.theme), label(role="faint", wrap=True)
        self.canvas.setAccessibleName("The results as plots")
        self.caveat.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.product = button("", self._take_up)
        self.files = button("Show the files", self._show_files)
        self.export = button(
            "Export the figure…", lambda: export_figure(host), "As PDF, SVG or PNG, or its numbers"
        )
        page = QWidget(autoFillBackground=True)
        buttons = row(self.product, self.export, self.files, None)
        layout = column(
            column(self.question, self.method),
            self.canvas,
            self.caveat,
            buttons,
            spacing=10,
            margins=(14, 12, 14, 10),
        )
        layout.setStretch(1, 1)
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
        if self._busy != self.running:
            self._show()
        states = dict.fromkeys(self.done, "done")
        if self._job and self._busy:
            states[self._started] = f"{self._job.share or 0:.0%}"
        for place, (name, each) in enumerate(EXPERIMENTS.items()):
            self.names.item(place).setText(
                f"{each.title}  ·  {states[name]}" if name in states else each.title
            )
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
            self.session.notices.news = f"Cancelled the experiment: {EXPERIMENTS[self._started].title}."
            return
        name = self._started = self.name
        notices = self.session.notices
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
        self._busy = self.running
        self.start.setDefault(not self._busy)
        self.start.setText(f"Cancel {EXPERIMENTS[self._started].title}" if self._busy else "Run")
        self.question.setText(experiment.question)
        self.method.setText(experiment.method)
        self.verdicts.show_findings(done.result.findings if done else (), self.host.theme)
        self.caveat.setText(done.result.caveat if done else "")
        self.export.setVisible(bool(done))
        self.files.setVisible(bool(done))
        self.product.setVisible(bool(done and done.result.products))
        if done:
            self.canvas.set_scene(result_scene(done.result))
            self.caveat.setToolTip(plain_tip("\n".join(done.result.skipped[:12])) * bool(done.result.skipped))
            self.files.setToolTip(plain_tip(f"results.json and the figure are in {done.folder}"))
            self.product.setText("".join(each.offer for each in done.result.products[:1]))
        else:
            self.canvas.set_scene(Message(self._next_step()))
        self.refresh()

    def _next_step(self) -> str:
        if self._busy and self._started == self.name:
            return "Running. The result will appear here, and you can use the other workspaces meanwhile."
        if self._busy:
            return (
                f"{EXPERIMENTS[self._started].title} is running. Wait for it or cancel it, then run this one."
            )
        cost = "under a minute" if self.quick.isChecked() else EXPERIMENTS[self.name].cost
        demo = " The demo is synthetic and short, so choose a folder for a result that counts."
        return f"Press Run. It takes {cost}.{demo * (self.folder is None)}"

    def _take_up(self) -> None:
        done = self.done[self.name]
        take_up(self.host, done.result.products[0], done.folder)
        self.changed.emit()

    def _show_files(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self.done[self.name].folder)))
