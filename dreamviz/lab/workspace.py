"""The Lab workspace: the steps, the page and the shared controls, wired together."""

import weakref
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QWidget

from dream_engine.lab.setup import Setup
from dreamviz.lab.controls import Controls
from dreamviz.lab.course import LESSONS, NUMBERED, PAGES, REPRODUCTIONS, Reproduction
from dreamviz.lab.knobs import Knobs
from dreamviz.lab.latest import Latest
from dreamviz.lab.lessons.closing import EVIDENCE
from dreamviz.lab.page import PICKED, Answer, Ask, Page, Try
from dreamviz.lab.sheet import Sheet
from dreamviz.scene import Message, Scene
from dreamviz.theme import Theme
from dreamviz.window.panel_canvas import PanelCanvas
from dreamviz.window.widgets import button, column, label, row
from dreamviz.window.workspace import Workspace

if TYPE_CHECKING:
    from dreamviz.window.main_window import MainWindow

_MOVES = ("start", "end", "previous", "next", "back", "forward")
_ORDER = list(PAGES.values())


class LabWorkspace(Workspace):
    def __init__(self, host: "MainWindow") -> None:
        super().__init__(host)
        self.page = _ORDER[0]
        self._knobs: dict[Page, Knobs] = {}
        # A draft never waits for the full run that it supersedes.
        self._drafts, self._full = Latest(self.session.jobs), Latest(self.session.jobs)
        self._asked = 0
        self._heard: object = None

        self.steps = QListWidget()
        self.steps.setAccessibleName("Steps")
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.steps.setStyleSheet(
            "QListWidget { background: transparent; border: none; }"
            "QListWidget::item { padding: 5px 4px; border-radius: 5px; }"
        )
        self.steps.addItems([f"{n:\u2007>2}  {lesson.title}" for n, lesson in enumerate(NUMBERED, 1)])
        self.steps.addItems([f"\u2007\u2007  {lesson.title}" for lesson in LESSONS[len(NUMBERED) :]])
        self.steps.currentRowChanged.connect(lambda index: self.open(LESSONS[index].pages[0]))
        tip = "Goes to the experiment, with 8 built-in facts, retention 0.9 and seed 42."
        self.reproductions = {
            each.label: button(each.label, partial(self.reproduce, each), tip) for each in REPRODUCTIONS
        }
        side = QWidget()
        side.setLayout(
            column(
                label("Memory Lab", "title"),
                self.steps,
                label("Reproduce a finding", "faint"),
                *self.reproductions.values(),
                margins=(10, 14, 10, 10),
            )
        )

        self.sheet, self.controls = Sheet(host.theme), Controls(self.session)
        for panel, width in ((side, 196), (self.controls, 256)):
            panel.setAutoFillBackground(True)
            panel.setFixedWidth(width)
        self.setLayout(row(side, self.sheet, self.controls, spacing=4))
        self.controls.changed.connect(self._ask)
        self.sheet.turned.connect(lambda by: self.open(_ORDER[_ORDER.index(self.page) + by]))
        self.sheet.tabs.currentChanged.connect(
            lambda tab: self.open(LESSONS[self.steps.currentRow()].pages[tab])
        )
        self.sheet.evidence_asked.connect(partial(self.open, EVIDENCE))
        self.sheet.canvas.picked.connect(lambda _name, node, _y: self.knobs.set(PICKED, round(node)))
        self.steer(self.sheet.overview)
        host.display.drawn.connect(self._follow_pointer)
        self.open(self.page)

    @property
    def knobs(self) -> Knobs:
        if self.page not in self._knobs:
            made = self._knobs[self.page] = Knobs(self.page)
            made.moved.connect(self._ask)
            made.tried.connect(self._try)
            self.sheet.add_knobs(made)
        return self._knobs[self.page]

    def open(self, page: Page) -> None:
        self.knobs.hide()
        self.page = page
        index = next(index for index, lesson in enumerate(LESSONS) if page in lesson.pages)
        with QSignalBlocker(self.steps):
            self.steps.setCurrentRow(index)
        self.sheet.show_page(LESSONS[index], page)
        self.knobs.setVisible(bool(page.knobs or page.tries))
        self.sheet.back.setEnabled(page is not _ORDER[0])
        self.sheet.onward.setEnabled(page is not _ORDER[-1])
        self.controls.enable_only(page.uses)
        self._ask()
        self.changed.emit()

    def reproduce(self, finding: Reproduction) -> None:
        self.controls.use(Setup(dim=finding.dim))
        self.open(finding.page)
        for key, value in finding.knobs.items():
            self.knobs.set(key, value)

    def current_scene(self) -> tuple[str, Scene] | None:
        """The page's question and its picture; None while there is nothing to show."""
        figure = self.sheet.answer.figure
        return None if isinstance(figure, Message) else (self.page.question, figure)

    def offers(self, command: str) -> bool:
        return command == "play" or (self.page.hears and command in _MOVES)

    def canvases(self) -> list[PanelCanvas]:
        return [self.sheet.overview] * self.page.hears

    def refresh(self) -> None:
        if self.page.hears and self.isVisible() and not self._drafts.busy and self._hearing() != self._heard:
            self._ask()

    def set_theme(self, theme: Theme) -> None:
        super().set_theme(theme)
        self.sheet.set_theme(theme)

    def remember(self, settings: QSettings) -> None:
        settings.setValue("lab/page", self.page.name)
        settings.setValue("lab/facts", self.controls.own_text)

    def recall(self, settings: QSettings) -> None:
        self.controls.own_text = str(settings.value("lab/facts", ""))
        self.controls.show_swap()
        self.open(PAGES.get(str(settings.value("lab/page", "")), self.page))

    def stop(self) -> None:
        self._asked += 1
        self._drafts.cancel()
        self._full.cancel()
        self.controls.stop()

    def _follow_pointer(self) -> None:
        """Scrubbing is followed at once. While time runs, the pace of `refresh` keeps the words readable."""
        transport = self.session.transport
        if transport and not (transport.playing or transport.following):
            self.refresh()

    def _hearing(self) -> object:
        """Changes when a page that follows the playhead is out of date."""
        sight = self.session.document.sight() if self.session.document else None
        return sight and (sight.run and weakref.ref(sight.run), sight.frame)

    def _try(self, suggestion: Try) -> None:
        self.controls.change(**suggestion.settings)
        self._ask()

    def _ask(self) -> None:
        page, setup, document = self.page, self.controls.setup, self.session.document
        self._asked = number = self._asked + 1
        self._heard = self._hearing() if page.hears else None
        self.knobs.list_facts(setup.written)
        ask = Ask(setup, dict(self.knobs.values), document.sight() if document and page.hears else None)

        def show(answer: Answer | Exception, *, draft: bool) -> None:
            newest = number == self._asked
            # A superseded draft is still shown, or a slider that keeps moving would show nothing.
            if page is not self.page or not (newest or draft):
                return
            if isinstance(answer, Exception):
                self.session.notices.trouble(answer, topic="lab")
                self.sheet.show_answer(Answer(Message("This page could not be worked out."), ""))
                return
            self.sheet.show_answer(answer)
            if draft and newest and page.slow:
                self._full.ask(
                    lambda progress: page.answer(replace(ask, progress=progress)), partial(show, draft=False)
                )

        self._full.cancel()
        self._drafts.ask(lambda _: page.answer(replace(ask, draft=page.slow)), partial(show, draft=True))
