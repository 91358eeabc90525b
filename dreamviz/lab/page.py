"""What a page of the lab is: a question, some knobs, and a view that answers from the numbers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from dream_engine.lab.seeds import SEEDS, Progress, unwatched
from dream_engine.lab.setup import Setup
from dreamviz.evidence import Evidence
from dreamviz.panels.sight import Sight
from dreamviz.scene import Message, Scene, Step, Steps, across, down

DRAFT_SEEDS = 4
SHARED = ("dim", "retention", "strength", "interference", "seed", "count")
PICKED = "picked"  # the knob that a click on a graph sets, until another knob moves


class Choice(NamedTuple):
    """Its value is the option's text."""

    key: str
    label: str
    options: tuple[str, ...]
    default: str
    stepper: str = ""  # the text of a button that moves on to the next option


class Amount(NamedTuple):
    key: str
    label: str
    low: int
    high: int
    default: int
    unit: str = ""


class WhichFact(NamedTuple):
    """Its value is a fact's number, from 0."""

    label: str
    key: str = "fact"
    default: int = 0


class Words(NamedTuple):
    key: str
    label: str
    hint: str
    default: str = ""


Knob = Choice | Amount | WhichFact | Words


class Try(NamedTuple):
    """A button that changes shared settings. With none, it just runs the page again."""

    label: str
    settings: Mapping[str, Any] = {}


@dataclass(frozen=True)
class Ask:
    setup: Setup
    knobs: Mapping[str, Any] = field(default_factory=dict)
    sight: Sight | None = None
    draft: bool = False  # a first answer is wanted at once
    progress: Progress = unwatched

    @property
    def seeds(self) -> int:
        return DRAFT_SEEDS if self.draft else SEEDS

    @property
    def fact(self) -> int:
        return min(int(self.knobs["fact"]), len(self.setup.written) - 1)


class Answer(NamedTuple):
    scene: Scene | None
    result: str
    cards: tuple[Step, ...] = ()  # short texts below the picture

    @property
    def figure(self) -> Scene:
        """The picture and the cards as one scene."""
        halves = self.cards[::2], self.cards[1::2]
        cards = across(*map(Steps, halves)) if self.cards else None
        return (
            down(self.scene, cards) if self.scene and cards else self.scene or cards or Message(self.result)
        )


@dataclass(frozen=True, eq=False)
class Page:
    name: str  # unique in the lab; its tab's text
    question: str
    text: str
    view: Callable[[Ask], Answer]
    knobs: tuple[Knob, ...] = ()
    tries: tuple[Try, ...] = ()
    evidence: tuple[Evidence, ...] = (Evidence.LIVE,)
    uses: tuple[str, ...] = SHARED
    slow: bool = False  # it gives a draft first
    hears: bool = False  # it follows the open sound's playhead

    def answer(self, ask: Ask) -> Answer:
        """Knobs that `ask` leaves out take their defaults."""
        if "count" in self.uses and not ask.setup.written:
            return Answer(
                Message("The memory is empty."), "Every read is zero, so there is no answer. Add a fact."
            )
        if self.hears and (excuse := _nothing_to_hear(ask.sight)):
            return excuse
        knobs = {knob.key: knob.default for knob in self.knobs} | dict(ask.knobs)
        answer = self.view(replace(ask, knobs=knobs))
        if self.hears and ask.sight and not ask.sight.frame:
            return answer._replace(
                result="Nothing has been heard yet. Click on the strip above, or press Space to play."
            )
        return answer


def _nothing_to_hear(sight: Sight | None) -> Answer | None:
    if not (sight and sight.run):
        waiting = "The analysis has not reached the playhead." if sight else "No sound is open."
        return Answer(Message(waiting), "This page runs on a sound: open one, or press R to listen.")
    if not (sight.analysis.replayable and sight.analysis.features.front_end):
        return Answer(Message("This page needs a DREAM cell on a sound."), "Open one, or press R to listen.")
    return None


class Lesson(NamedTuple):
    title: str
    pages: tuple[Page, ...]
