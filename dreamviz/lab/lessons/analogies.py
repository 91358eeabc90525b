"""Two lessons by analogy: memory in brains, and reasoning without words."""

import numpy as np

from dream_engine.lab.capacity import capacity
from dream_engine.lab.reasoning import MOST_HOPS, MOST_ROUNDS, RING, multi_hop
from dream_engine.lab.setup import Script
from dreamviz.evidence import Evidence
from dreamviz.lab import pictures
from dreamviz.lab.page import Amount, Answer, Ask, Lesson, Page, Try
from dreamviz.lab.pictures import counted, short, size
from dreamviz.scene import Axis, Heatmap, Line, Plot, Step, Values, across

_LEVELS = Evidence.LIVE, Evidence.INTERPRETATION
_PARALLELS = (
    Step(
        "Plasticity",
        "like the outer product",
        "A synapse strengthens when the cells on both sides are active.",
        "synapse",
    ),
    Step(
        "Working memory",
        "like retention below 1",
        "Recent items are held best, and rehearsal refreshes old ones.",
        "memory",
    ),
    Step(
        "Sparse firing", "like sparse keys", "With few cells active at once, memories overlap less.", "neuron"
    ),
    Step("Sleep", "like DREAM's slow weights", "Fast, fragile traces are moved into lasting ones.", "sleep"),
)


def _biology(ask: Ask) -> Answer:
    setup, times = ask.setup, ask.knobs["times"]
    facts = setup.written
    plain, rehearsed = (
        100
        * capacity(setup.holding(facts + facts[:1] * n), (setup.dim,), ask.seeds, ask.progress).by_question[0]
        for n in (0, times)
    )
    script = Script.of(setup)
    keys = pictures.keys_axis(script.names(script.asked))
    layers = pictures.grouped(("Heard once", plain, "muted"), ("First fact rehearsed", rehearsed, "memory"))
    return Answer(
        Plot(keys, pictures.RECALL, layers),
        f"Over {ask.seeds} seeds the first fact is recalled {plain[0]:.0f}% of the time "
        f"and the last {plain[-1]:.0f}%. "
        f"With {counted(times, 'rehearsal')} of {short(facts[0].key)}, they are at {rehearsed[0]:.0f}% and "
        f"{rehearsed[-1]:.0f}%.",
        _PARALLELS,
    )


def _reasoning(ask: Ask) -> Answer:
    found = multi_hop(ask.setup, ask.seeds, ask.progress)
    hops, rounds = ask.knobs["hops"], ask.knobs["rounds"]
    steps, x = np.arange(1, MOST_HOPS + 1), Axis("Hops", "", 0.5, MOST_HOPS + 0.5, "index")
    accuracy = Axis("Accuracy", "%", 0, 104)

    def plot(title: str, y: Axis, chain: Values, latent: Values) -> Plot:
        lines = Line("Written", steps, chain, "error"), Line("Latent", steps, latent, "memory")
        return Plot(x, y, lines, title, cursor=hops)

    span = -0.5, MOST_ROUNDS + 0.5
    picture = Heatmap(100 * found.latent, (x.low, x.high), span, Axis("Accuracy", "%", 0, 100))
    scene = across(
        plot("Accuracy", accuracy, 100 * found.chain, 100 * found.latent[rounds]),
        Plot(
            x,
            Axis("Rounds per hop", "", *span, "index"),
            (picture,),
            "Latent accuracy",
            picked=(hops, rounds),
        ),
        plot(
            "Extra memory",
            Axis("Size", "bytes", 0, 1.05 * found.chain_bytes[-1]),
            found.chain_bytes,
            found.latent_bytes,
        ),
    )
    return Answer(
        scene,
        f"For {counted(hops, 'hop')}, as from A to {RING[hops]}, the written chain is right "
        f"{found.chain[hops - 1]:.0%} of the time and caches {size(found.chain_bytes[hops - 1])}. "
        f"With {counted(rounds, 'round')} a hop, the latent reader is right {found.latent[rounds, hops - 1]:.0%} "
        f"of the time and holds one vector of {size(found.latent_bytes[hops - 1])} ({ask.seeds} seeds).",
    )


BIOLOGY = Lesson(
    "Biological parallels",
    (
        Page(
            "Biology",
            "Do brains make the same trade?",
            "They too keep memories in a limited set of connections, and they too confuse and forget. The likeness "
            "is loose: real neurons spike, and a synapse does not flip its sign as a matrix cell can.",
            _biology,
            (Amount("times", "Rehearsals of the first fact", 0, 3, 1),),
            (Try("D = 8, retention 0.8", {"dim": 8, "retention": 0.8}),),
            _LEVELS,
            slow=True,
        ),
    ),
)
REASONING = Lesson(
    "Latent reasoning",
    (
        Page(
            "Reasoning",
            "Can a memory reason without writing anything down?",
            "Twelve letters are stored as A → B, B → C and so on. A chain of thought writes out each hop, while a "
            "latent reader feeds the read straight back, sharpened by silent rounds: BDH-CQ's idea, in a toy of ours.",
            _reasoning,
            (Amount("hops", "Hops", 1, MOST_HOPS, 4), Amount("rounds", "Rounds per hop", 0, MOST_ROUNDS, 1)),
            (Try("D = 32, retention 1", {"dim": 32, "retention": 1.0}),),
            _LEVELS,
            ("dim", "retention", "strength", "seed"),
            slow=True,
        ),
    ),
)
