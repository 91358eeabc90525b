"""The dialog that trains a model."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QSpinBox,
    QWidget,
)

from dream_engine.dream.layout import LARGEST
from dream_engine.training.recipe import SUFFIX, Recipe, Status, free_name
from dreamviz.panels.loss import loss_scene
from dreamviz.render.canvas import Canvas
from dreamviz.window.dialogs import ask_choice, ask_folder, ask_save
from dreamviz.window.widgets import Caption, button, column, combo, label, row

if TYPE_CHECKING:
    from dreamviz.window.main_window import MainWindow

_RATES = {f"{rate / 1000:g} kHz": rate for rate in (8000, 16_000, 32_000, 48_000, 96_000, 192_000, 384_000)}
_FORM_WIDTH = 420
_MOST_SKIPPED = 1000  # that are listed


def show_training(window: "MainWindow") -> None:
    dialog = window.findChild(TrainDialog) or TrainDialog(window)
    window.session.notices.withdraw("training")
    dialog.show()
    dialog.refresh()
    dialog.raise_()
    dialog.activateWindow()


class TrainDialog(QDialog):
    """Closing it only hides it: the training goes on, and the banner says when it has ended."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.setWindowTitle("Train a model")
        self.host, self.training = window, window.session.training
        self._shown: object = None
        self._curve: object = None
        self._suggested = ""
        self._agreed: Path | None = None  # a file that the user has said may be replaced
        self.form = self._form()
        self.plot = Canvas(window.theme)
        self.plot.setMinimumSize(440, 260)
        self.plot.setAccessibleName("Error on the part set aside")
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notes.setFixedWidth(_FORM_WIDTH)
        self.notes.setAccessibleName("Notes and skipped files")
        self.progress, self.state = QProgressBar(textVisible=False), Caption()
        self.progress.setAccessibleName("Progress")
        policy = self.progress.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.progress.setSizePolicy(policy)
        self.state.setFixedHeight(self.state.sizeHint().height())
        self.start = button("Train", self._start)
        self.stop = button("Stop and keep the best", self._stop)
        self.listen = button("Listen with it", lambda: self._use(compare=False))
        self.compare = button(
            "Compare with the current model",
            lambda: self._use(compare=True),
            "Pin the current run as A, and run the new model as B",
        )
        buttons = row(self.start, self.stop, None, self.listen, self.compare, button("Close", self.close))
        left = column(self.form, self.notes, None, spacing=14)
        left.setStretch(1, 100)
        top = row(left, self.plot, spacing=20)
        top.setStretch(1, 1)
        layout = column(top, self.state, self.progress, buttons, spacing=10, margins=(14,) * 4)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.resize(980, 540)
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)  # or Return in a field would start a run that is half filled in
        self.training.ended = self._ended
        window.display.refreshed.connect(self.refresh)
        window.appearance.changed.connect(self._tint)

    def _form(self) -> QWidget:
        usual = Recipe()
        self.folder = QLineEdit(placeholderText="A folder of recordings")
        self.out = QLineEdit(placeholderText=f"A {SUFFIX} file")
        self.folder.setAccessibleName("Folder")
        self.out.setAccessibleName("Save as")
        self.folder.textChanged.connect(self.refresh)
        self.folder.editingFinished.connect(self._suggest)
        self.hidden = _number("Hidden units", 1, LARGEST["hidden"], usual.hidden, 32)
        self.rank = _number("Rank", 1, min(LARGEST["rank"], usual.hidden), usual.rank, 4)
        self.rank.setToolTip("Of the fast weights")
        self.hidden.valueChanged.connect(lambda units: self.rank.setMaximum(min(LARGEST["rank"], units)))
        self.steps = _number("Steps", 0, 1_000_000, 0, 500)
        self.steps.setSpecialValueText("To suit the audio")
        self.rate = combo("Sample rate", list(_RATES), f"{usual.sample_rate / 1000:g} kHz")
        self.rate.setToolTip("The model hears up to half of this")
        kinds = [f"Models (*{SUFFIX})"]
        self.pick_folder = button("Choose…", lambda: ask_folder(self, "Train on a folder", self._take_folder))
        self.pick_out = button(
            "Choose…",
            lambda: ask_save(
                self, "Save the model", Path(self.out.text() or "model").stem, kinds, self._take_out
            ),
        )
        form = QFormLayout()
        form.setHorizontalSpacing(12)
        form.addRow("Folder", row(self.folder, self.pick_folder))
        form.addRow("Save as", row(self.out, self.pick_out))
        for field in (self.hidden, self.rank, self.steps, self.rate):
            form.addRow(field.accessibleName(), field)
        hint = "Subfolders are read too, and each counts as one kind of sound. You can go on listening meanwhile."
        holder = QWidget()
        holder.setFixedWidth(_FORM_WIDTH)
        holder.setLayout(column(form, label(hint, "faint", wrap=True), spacing=14))
        return holder

    def refresh(self) -> None:
        training, status = self.training, self.training.status
        now = status, training.running, training.stopping, training.failure, self.folder.text()
        if not self.isVisible() or now == self._shown:
            return
        self._shown = now
        if (status.curve, status.total) != self._curve:
            self._curve = status.curve, status.total
            self.plot.set_scene(loss_scene(status))
        self.form.setEnabled(not training.running)
        self.start.setEnabled(not training.running and bool(self.folder.text().strip()))
        self.stop.setEnabled(training.running and not training.stopping and status.stage != "readout")
        for each in (self.listen, self.compare):
            each.setEnabled(not training.running and bool(status.saved))
        counted = status.stage in ("reading", "training") and status.total
        self.progress.setVisible(training.running)
        self.progress.setRange(0, status.total if counted else 0)
        self.progress.setValue(status.done)
        self.state.setText(self._state(status))
        skipped = [f"Skipped: {message}" for message in status.skipped[:_MOST_SKIPPED]]
        if more := len(status.skipped) - len(skipped):
            skipped.append(f"{more:,} more files were skipped.")
        notes = "\n\n".join(filter(None, (training.failure, *status.cautions, "\n".join(skipped))))
        if notes != self.notes.toPlainText():
            self.notes.setPlainText(notes)
        self.notes.setVisible(bool(notes))

    def _state(self, status: Status) -> str:
        if not self.training.running:
            if status.saved:
                return f"The best model is in {status.saved}."
            return "No model was made." if self.training.failure else ""
        if status.stage in ("readout", "done"):
            return "Training the readout that finds changes. This can take a few minutes…"
        if self.training.stopping:
            return "Stopping…"
        if status.stage == "training":
            parts = f"Step {status.done:,} of {status.total:,}", status.time_left, status.material
            return "  ·  ".join(filter(None, parts))
        return (
            f"Reading the audio: {status.done:,} of {status.total:,} files…" if status.total else "Starting…"
        )

    def _tint(self) -> None:
        self.plot.set_theme(self.host.appearance.theme)

    def _take_folder(self, folder: Path) -> None:
        self.folder.setText(str(folder))
        self._suggest()

    def _take_out(self, path: Path) -> None:
        self.out.setText(str(path))
        self._agreed = path if path.exists() else None  # the file dialog has asked

    def _suggest(self) -> None:
        """A free name beside the folder, unless the user has given one."""
        if self.folder.text().strip() and self.out.text().strip() in ("", self._suggested):
            folder = _typed(self.folder)
            self._suggested = str(free_name(folder.parent / f"{folder.name or 'model'}{SUFFIX}"))
            self.out.setText(self._suggested)

    def _start(self) -> None:
        self._suggest()
        out = _typed(self.out)
        if out.suffix.lower() != SUFFIX:
            out = Path(f"{out}{SUFFIX}")
        for box in (self.hidden, self.rank, self.steps):
            box.interpretText()  # on macOS, a click on a button leaves the focus in the box
        recipe = Recipe(
            hidden=self.hidden.value(),
            rank=self.rank.value(),
            steps=self.steps.value() or None,
            sample_rate=_RATES[self.rate.currentText()],
            backend=self.host.session.options.backend,
        )

        def start(*, overwrite: bool) -> None:
            self._agreed = None
            self.training.start(_typed(self.folder), out, recipe, overwrite=overwrite)
            self.refresh()
            self.stop.setFocus()  # Train is disabled now, which would hand the keyboard to Close

        if out == self._agreed or not out.exists():
            start(overwrite=out == self._agreed)
        else:
            question = f"{out.name} exists. Replace it once the new model is finished?"
            ask_choice(self, question, {"Replace": lambda: start(overwrite=True)})

    def _stop(self) -> None:
        self.training.stop()
        self.refresh()

    def _use(self, *, compare: bool) -> None:
        self.training.use(compare=compare)
        self.host.open_workspace("Listen")
        self.host.display.wake()
        self.close()

    def _ended(self) -> None:
        self.refresh()
        if self.isVisible():
            (self.listen if self.listen.isEnabled() else self.folder).setFocus()
            return
        status, show = self.training.status, ("Show it", lambda: show_training(self.host))
        text = self.training.failure or " ".join((f"Trained {status.saved}.", *status.cautions))
        listen = [("Listen with it", lambda: self._use(compare=False))] if status.saved else []
        self.host.session.notices.tell(text, *listen, show, topic="training")

    def done(self, result: int) -> None:
        if self.training.running:
            self.host.session.notices.news = "Training goes on. Cell › Train a model shows it again."
        super().done(result)


def _typed(field: QLineEdit) -> Path:
    # pathlib's own expanduser raises for a name such as ~drafts.
    return Path(os.path.expanduser(field.text().strip())).absolute()  # noqa: PTH111


def _number(name: str, least: int, most: int, first: int, step: int) -> QSpinBox:
    box = QSpinBox(minimum=least, maximum=most, singleStep=step)
    box.setKeyboardTracking(False)  # or the 6 of a 64 being typed would limit the rank
    box.setAccessibleName(name)
    box.setValue(first)
    return box
