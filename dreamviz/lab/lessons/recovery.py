"""Four ways to win recall back, the last of which is how DREAM learns."""

import numpy as np

from dream_engine.lab.facts import MOST_FACTS
from dream_engine.lab.recovery import WIDENING, active_units, mean_recall, own_recall, state_bytes
from dream_engine.lab.setup import DIMS
from dreamviz.evidence import Evidence
from dreamviz.lab import pictures
from dreamviz.lab.page import Answer, Ask, Choice, Lesson, Page, Try
from dreamviz.lab.pictures import size
from dreamviz.panels.bands import input_axis, level_scale
from dreamviz.panels.state_plots import index_axis, signed_matrix
from dreamviz.scene import Line, Plot, Step, across

_MOST_PASSES = 6
_NOTICEABLE = 0.02  # a difference in mean recall


def _side_by_side(ask: Ask) -> Answer:
    setup, larger = ask.setup, int(ask.knobs["larger"])
    width = WIDENING * setup.dim
    ways = {
        f"As it is, D = {setup.dim}": (setup, "plain"),
        f"D = {larger}": (setup.but(dim=larger), "plain"),
        "Orthogonal keys": (setup, "orthogonal"),
        f"Sparse, {active_units(width)} of {width}": (setup, "sparse"),
        "Delta rule": (setup, "delta"),
    }
    recalls = {name: own_recall(*way) for name, way in ways.items()}
    means = {name: mean_recall(*way, ask.seeds, ask.progress) for name, way in ways.items() if not ask.draft}
    y = pictures.margin_axis(*(found.margins for found in recalls.values()))
    plots: list[Plot] = []
    cards = []
    for name, found in recalls.items():
        layers = pictures.margin_bars(found, labelled=False)
        plots.append(Plot(index_axis("Fact", found.asked), y, layers, name, show_y=not plots))
        colour = pictures.RIGHT if found.recalled == found.asked else pictures.WRONG
        cost = f"{size(state_bytes(*ways[name]))}, mean {f'{means[name]:.0%}' if means else '…'}"
        cards.append(Step(name, cost, f"Recalled {found.recalled} of {found.asked}", colour))
    plain, wide, *_ = recalls.values()
    if larger > setup.dim:
        result = (
            f"Going from D = {setup.dim} to {larger} takes recall from {plain.recalled} to "
            f"{wide.recalled} of {wide.asked}, for {larger**2 // setup.dim**2} times the bytes."
        )
    else:
        result = f"D is already {setup.dim} and recalls {plain.recalled} of {plain.asked}: lower it."
    if means:
        as_it_is, *_, delta = means.values()
        best = max(list(means)[2:], key=lambda name: means[name])
        if means[best] > as_it_is + _NOTICEABLE:
            result += (
                f" Over {ask.seeds} seeds, the best of the other three is “{best}”, at {means[best]:.0%}."
            )
        if delta < as_it_is - _NOTICEABLE:
            result += " The delta rule does worse here, as each correction wears away older facts."
    return Answer(across(*plots, weights=(1.2, 1, 1, 1, 1)), result, tuple(cards))


def _rehearsal(ask: Ask) -> Answer:
    facts = ask.setup.written
    passes = np.arange(1, min(_MOST_PASSES, max(2, MOST_FACTS // len(facts))) + 1)
    passes, seeds = (passes[:2], 1) if ask.draft else (passes, ask.seeds)
    setups = [ask.setup.holding(facts * int(n)) for n in passes]
    plain, delta = (
        100 * np.array([mean_recall(setup, method, seeds, ask.progress) for setup in setups])
        for method in ("plain", "delta")
    )
    x = pictures.named_axis("Passes through the facts", [str(n) for n in passes])
    layers = pictures.grouped(("Hebbian", plain, "muted"), ("Delta", delta, "memory"))
    return Answer(
        Plot(x, pictures.RECALL, layers, f"Mean of {pictures.counted(seeds, 'seed')}"),
        f"Over {passes[-1]} passes the delta rule goes from {delta[0]:.0f}% to {delta[-1]:.0f}%, and the Hebbian rule "
        f"from {plain[0]:.0f}% to {plain[-1]:.0f}%. Repeating a Hebbian write repeats its cross-talk too; "
        "a delta write corrects what is still wrong.",
    )


def _in_dream(ask: Ask) -> Answer:
    assert ask.sight and ask.sight.run
    moment, features = ask.sight.moment, ask.sight.run.features
    bands, places = input_axis(features), np.arange(len(moment.heard))
    heard, predicted = map(features.scaling.comparable, (moment.heard, moment.predicted))
    lines = Line("Heard", places, heard, "other"), Line("Predicted", places, predicted, "error")
    change = moment.after.fast - moment.before.fast
    picture = signed_matrix(change, "ΔU", pictures.colour_limit(change))
    scene = across(
        Plot(bands, level_scale(features), lines, "The error ε is the gap"),
        Plot(index_axis("Context component", change.shape[1]), bands, (picture,), "The write"),
    )
    cards = (
        Step("The delta rule", "M ← λ M + η (v − λ M k) k′", "Error times key.", "memory"),
        Step(
            "DREAM's fast weights",
            "U ← U + η s ε z′ / (1 + |z|²), with a decay",
            "Error times context, gated by surprise.",
            "fast",
        ),
    )
    return Answer(
        scene,
        f"At {ask.sight.playhead:.2f} s the prediction missed by {moment.trace.error:.1f} dB, against a threshold of "
        f"{moment.trace.threshold:.1f} dB. The gate s stood at {moment.trace.surprise:.2f}, and the weights moved by "
        f"{np.linalg.norm(change):.4f}.",
        cards,
    )


SIDE_BY_SIDE = Page(
    "Side by side",
    "How can a failing memory be mended?",
    "Spend more numbers, turn the keys at right angles, make each key a few active units among many, or write "
    "only the error. Each column holds the same facts.",
    _side_by_side,
    (Choice("larger", "Larger D", tuple(map(str, DIMS[1:])), "32"),),
    (Try("Break it: D = 4", {"dim": 4}), Try("D = 8", {"dim": 8})),
    slow=True,
)
_DELTA = Page(
    "Delta rule",
    "When does writing only the error pay?",
    "The delta rule reads before it writes, and stores just the difference: M ← λ M + η (v − λ M k) k′. That "
    "pays when facts come again, or change.",
    _rehearsal,
    tries=(Try("D = 8, retention 1, strength 0.5", {"dim": 8, "retention": 1.0, "strength": 0.5}),),
    slow=True,
)
_DREAM = Page(
    "In DREAM",
    "What does that rule look like on sound?",
    "DREAM's key is its hidden context, and its value is the next frame. Click or drag on the strip to move "
    "the playhead, and compare an onset with a steady tone.",
    _in_dream,
    evidence=(Evidence.LIVE, Evidence.RESEARCH),
    uses=(),
    hears=True,
)
RECOVERY = Lesson("Recovery", (SIDE_BY_SIDE, _DELTA, _DREAM))
