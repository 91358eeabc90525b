"""The findings of a result: the paper's figure beside ours, and the verdict."""

import re
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from dream_engine.experiments.result import Finding
from dreamviz.experiments.report import VERDICT_COLOURS
from dreamviz.theme import Theme, mix
from dreamviz.window.widgets import column, label, plain_tip


def _unbroken(text: str) -> str:
    """A figure stays on one line with its spread and its unit."""
    return re.sub(r" (?=±)|(?<=±) |(?<=\d) (?=(?:m?s|dB)\b|dB²)", "\u00a0", text)


class Card(QFrame):
    def __init__(self, finding: Finding, theme: Theme) -> None:
        super().__init__()
        colour = theme.colour(VERDICT_COLOURS[finding.verdict])
        self.verdict = label(finding.verdict.capitalize(), "title")
        self.verdict.setStyleSheet(f"color: {mix(colour, theme.text, 0.2)};")
        self.ours = label(_unbroken(f"Measured: {finding.ours}."), wrap=True)
        self.ours.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        parts = label(finding.claim, "title", wrap=True), label(_unbroken(finding.stated), "faint", wrap=True)
        self.setLayout(column(self.verdict, *parts, self.ours, spacing=2, margins=(10, 6, 8, 6)))
        rule = f"The rule for the verdict: {finding.rule}"
        self.setToolTip(plain_tip(rule))
        self.verdict.setAccessibleDescription(rule)
        self.setStyleSheet(f"Card {{ background: {theme.plot}; border-left: 3px solid {colour}; }}")


class Verdicts(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.cards: list[Card] = []
        self.setAccessibleName("Findings")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_findings(self, findings: Sequence[Finding], theme: Theme) -> None:
        self.cards, sheet = [Card(finding, theme) for finding in findings], QWidget()
        sheet.setLayout(column(*self.cards, None, margins=(8, 8, 8, 8)))
        self.setWidget(sheet)
        self.setVisible(bool(findings))
