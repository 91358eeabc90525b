"""The middle of the lab: a page's question, its picture and its result."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QFrame, QTabBar, QWidget

from dreamviz.evidence import Evidence
from dreamviz.lab.cards import Cards, badge_style
from dreamviz.lab.page import Answer, Lesson, Page
from dreamviz.panels.table import PANELS
from dreamviz.render.canvas import Canvas
from dreamviz.scene import Message
from dreamviz.theme import Theme, mix
from dreamviz.window.panel_canvas import PanelCanvas
from dreamviz.window.widgets import button, column, label, row


class Sheet(QFrame):
    turned = Signal(int)  # by this many pages
    evidence_asked = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.setAutoFillBackground(True)
        self.answer = Answer(Message(""), "")
        self._theme = theme
        self.tabs = QTabBar(expanding=False)
        self.question, self.text = label(role="heading", wrap=True), label(wrap=True)
        self.overview = PanelCanvas(PANELS["overview"], theme)
        self.overview.setFixedHeight(56)
        self.canvas, self.cards = Canvas(theme), Cards()
        self.canvas.setMinimumHeight(140)
        self.result = label(wrap=True)
        self.result.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.result.setMinimumHeight(54)  # two lines, so that the picture holds still as the words change
        self.badges = {
            level: button(level.title, self.evidence_asked.emit, level.meaning) for level in Evidence
        }
        self.back = button("Previous", partial(self.turned.emit, -1))
        self.onward = button("Next", partial(self.turned.emit, 1))
        self.onward.setDefault(True)

        self._knobs = column()
        self._column = column(
            self.tabs,
            self.question,
            self.text,
            self._knobs,
            self.overview,
            self.canvas,
            self.cards,
            self.result,
            row(*self.badges.values(), None, self.back, self.onward),
            spacing=8,
            margins=(16, 10, 16, 10),
        )
        self._column.setStretchFactor(self.canvas, 1)
        self.setLayout(self._column)
        self.set_theme(theme)

    def add_knobs(self, knobs: QWidget) -> None:
        self._knobs.addWidget(knobs)

    def show_page(self, lesson: Lesson, page: Page) -> None:
        names = [each.name for each in lesson.pages]
        with QSignalBlocker(self.tabs):
            if names != [self.tabs.tabText(index) for index in range(self.tabs.count())]:
                while self.tabs.count():
                    self.tabs.removeTab(0)
                for name in names:
                    self.tabs.addTab(name)
            self.tabs.setCurrentIndex(names.index(page.name))
        self.tabs.setVisible(len(names) > 1)
        self.question.setText(page.question)
        self.text.setText(page.text)
        self.canvas.setAccessibleName(page.question)
        self.overview.setVisible(page.hears)
        for level, badge in self.badges.items():
            badge.setVisible(level in page.evidence)
        self.show_answer(Answer(Message(""), ""))

    def show_answer(self, answer: Answer) -> None:
        self.answer = answer
        self.canvas.set_scene(answer.scene or Message(""))
        self.canvas.setVisible(answer.scene is not None)
        self.canvas.setAccessibleDescription(answer.result)
        self.cards.show_steps(answer.cards, self._theme)
        self._column.setStretchFactor(self.cards, answer.scene is None)
        self.result.setText(answer.result)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.text.setStyleSheet(f"font-size: 13px; color: {mix(theme.faint, theme.text, 0.5)};")
        tint = mix(theme.panel, theme.accent, 0.1)
        self.result.setStyleSheet(
            f"font-size: 13px; background: {tint}; border-radius: 6px; padding: 6px 8px;"
        )
        for level, badge in self.badges.items():
            badge.setStyleSheet(badge_style(level, theme))
        self.cards.show_steps(self.answer.cards, theme)
