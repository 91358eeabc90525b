"""The trained BDH at the playhead, under a microscope."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dream_engine.analysis.features import Features
from dream_engine.analysis.observers import BdhActivity
from dream_engine.arrays import Floats
from dream_engine.bdh import Bdh, Stages, load_bdh
from dream_engine.lab.microscope import busiest_synapses, silence, state_space
from dreamviz.evidence import Evidence
from dreamviz.lab import pictures
from dreamviz.lab.page import PICKED, Amount, Answer, Ask, Choice, Knob, Lesson, Page
from dreamviz.lab.pictures import bars, colour_limit, signed, vector_plot
from dreamviz.panels.bands import input_axis, level_scale
from dreamviz.panels.bdh import lit_graph
from dreamviz.panels.state_plots import index_axis, signed_matrix
from dreamviz.scene import Axis, Colour, Line, Message, Plot, Step, Values, across, down

_RECENT_FRAMES = 100
_LAYER = Choice("layer", "Layer", ("1", "2"), "1")
_STAGES = ("1 Fire", "2 Read", "3 Gate", "4 Write", "Pass on")


class Specimen(NamedTuple):
    bdh: Bdh
    features: Features
    frame: Floats
    state: Floats  # before the frame
    stages: Stages


def _active(values: Values) -> str:
    return f"{(values != 0).mean():.0%}"


def _typical(values: Values) -> float:
    """A colour limit that a few very active neurons do not push out of sight."""
    return colour_limit(np.quantile(np.abs(values[::4]), [0.9]))


def _neurons(values: Values, title: str, colour: Colour) -> Plot:
    y = Axis("Activity", "", 0, colour_limit(values))
    return Plot(index_axis("Neuron", len(values)), y, (bars("", values, colour),), title)


def _stages(ask: Ask, specimen: Specimen) -> Answer:
    layer, stage = specimen.stages.layers[int(ask.knobs["layer"]) - 1], _STAGES.index(ask.knobs["stage"])
    x, given = _neurons(layer.x, "x = relu(Dx v)", "neuron"), vector_plot(layer.v, "v", "error")
    change = layer.rho_after - layer.rho_before
    picture = signed_matrix(change, "Δρ", _typical(change))
    axes = index_axis("Neuron", len(layer.x)), index_axis("Component", len(layer.v), downward=True)
    plots, result = (
        (
            (given, x),
            f"The {len(layer.v)} signed numbers of v are lifted to {len(layer.x)} neurons, and what is negative is cut "
            f"off. {_active(layer.x)} of them fire; the least activity is {layer.x.min():g}.",
        ),
        (
            (x, vector_plot(layer.read, "ρ x", "memory")),
            "The firing pattern is the query, and the synapses ρ are the memory: this is r = M q again. The read has "
            f"length {np.linalg.norm(layer.read):.1f}.",
        ),
        (
            (x, _neurons(layer.y, "y = relu(Dy LN(ρ x)) ⊙ x", "synapse")),
            f"A neuron passes the read on only if it is itself firing. That thins {_active(layer.x)} active in x to "
            f"{_active(layer.y)} in y. The paper reports about 5% on text; "
            "ours is trained with a penalty on activity.",
        ),
        (
            (x, Plot(*axes, (picture,), "ρ ← damping (ρ + v x′)")),
            f"The Hebbian write, with x as the key and v as the value. Only the {(layer.x > 0).sum()} columns "
            f"of firing neurons gain anything; all others fade to {specimen.bdh.damping:.0%}.",
        ),
        (
            (given, vector_plot(layer.output, "LN(v + LN(E y))", "fast")),
            f"What y says is added to v, moving it by {np.linalg.norm(layer.output - layer.v):.2f}, and goes "
            "to the next layer or the prediction. Each stage runs once: nothing is repeated until it settles.",
        ),
    )[stage]
    graph = replace(lit_graph(specimen.bdh, layer.x, layer.y * (stage >= 2)), name="")
    return Answer(across(graph, down(*plots), weights=(2, 3)), result)


def _synapses(ask: Ask, specimen: Specimen) -> Answer:
    found = busiest_synapses(specimen.stages.layers[int(ask.knobs["layer"]) - 1])
    names, change = [str(neuron) for neuron in found.neurons], found.after - found.before
    x, y = pictures.named_axis("From neuron", names), pictures.named_axis("To neuron", names, downward=True)
    limit = colour_limit(found.before, found.after)
    plots = (
        Plot(x, y, (picture,), title, show_y=title == "Before", square=True)
        for title, picture in (
            ("Before", signed_matrix(found.before, "σ", limit, colour_bar=False)),
            ("Change", signed_matrix(change, "Δσ", colour_limit(change))),
            ("After", signed_matrix(found.after, "σ", limit)),
        )
    )
    to, source = np.unravel_index(change.argmax(), change.shape)
    return Answer(
        across(*plots),
        f"Among the {len(names)} most active neurons, {(change > 0).mean():.0%} of synapses rose on this "
        f"frame. The one from {names[source]} to {names[to]} rose most, from {signed(found.before[to, source])} to "
        f"{signed(found.after[to, source])}.",
    )


def _silence(ask: Ask, specimen: Specimen) -> Answer:
    bdh, hubs = specimen.bdh, specimen.bdh.graph.neurons
    x, y = (np.max([getattr(layer, name) for layer in specimen.stages.layers], 0) for name in "xy")
    node = int(ask.knobs.get(PICKED, np.lexsort((-x[hubs], -y[hubs]))[min(ask.knobs["rank"], len(hubs)) - 1]))
    neuron = int(hubs[node])
    found = silence(bdh, specimen.frame, specimen.state, neuron)
    bands, places = input_axis(specimen.features), np.arange(len(found.whole))
    limit = colour_limit(found.shift, np.array(0.1))
    lines = Line("Whole", places, found.whole, "error"), Line("Silenced", places, found.silenced, "surprise")
    plots = down(
        Plot(bands, level_scale(specimen.features), lines, "The next frame, as predicted"),
        Plot(bands, Axis("Shift", "dB", -limit, limit), (bars("", found.shift, "surprise"),)),
    )
    effect = (
        f"moves the prediction by {np.sqrt((found.shift**2).mean()):.2f} dB RMS, "
        f"and one band by {np.abs(found.shift).max():.2f} dB"
        if found.shift.any()
        else "changes nothing on this frame, as it was not firing"
    )
    return Answer(
        across(replace(lit_graph(bdh, x, y), picked=node), plots, weights=(2, 3)),
        f"Neuron {neuron} reaches x = {x[neuron]:.2f} and y = {y[neuron]:.2f}. "
        f"Holding it at zero in both layers {effect}.",
    )


def _against_ssm(ask: Ask, specimen: Specimen) -> Answer:
    assert ask.sight and ask.sight.run
    run, stop = ask.sight.run, ask.sight.frame + 1
    start = max(0, stop - _RECENT_FRAMES)
    x = specimen.features.attached(BdhActivity).read(run, "x", start, stop, 0)
    heard = specimen.features.values.read(max(0, start - _RECENT_FRAMES), stop)
    h = state_space(heard, specimen.bdh.neurons, ask.setup.seed)[-len(x) :]
    time = Axis("From playhead", "s", -_RECENT_FRAMES / run.frame_rate, 0)

    def plot(values: Values, title: str, unit: str, label: str) -> Plot:
        picture = signed_matrix(values.T, label, _typical(values))
        span = -len(values) / run.frame_rate, 0.0
        return Plot(time, index_axis(unit, values.shape[1]), (replace(picture, x=span),), title)

    cards = (
        Step(
            "BDH",
            "A graph of neurons; memory in the synapses ρ",
            "Written and read by sparse, non-negative activity.",
            "neuron",
        ),
        Step(
            "Mamba-style model",
            "h′ = A h + B x, stepped in time; memory in h",
            "Each unit is a signed filter of the input.",
            "error",
        ),
    )
    return Answer(
        across(plot(x, "BDH, trained", "Neuron", "x"), plot(h, "State-space model, untrained", "Unit", "h")),
        f"Over the last second {_active(x)} of BDH's activity is not zero and {(x < 0).mean():.0%} is negative. "
        f"For the state-space model it is {_active(h)} and {(h < 0).mean():.0%}. "
        "Both keep a fading state of fixed size, and BDH's ρ is signed too.",
        cards,
    )


def _page(name: str, question: str, text: str, view: Callable[[Ask, Specimen], Answer], *knobs: Knob) -> Page:
    def at_playhead(ask: Ask) -> Answer:
        assert ask.sight and ask.sight.run
        bdh, run, at = load_bdh(), ask.sight.run, ask.sight.frame
        if not bdh.fits(run.features.front_end):
            return Answer(
                Message("BDH was trained on other features than this model hears."), "Use the bundled model."
            )
        frame = run.features.values.read(at, at + 1)[0]
        state = run.features.attached(BdhActivity).state_before(run, at)
        return view(ask, Specimen(bdh, run.features, frame, state, bdh.stages(frame, state)))

    return Page(
        name, question, text, at_playhead, knobs, (), (Evidence.LIVE, Evidence.RESEARCH), (), hears=True
    )


_LAYER_PAGE = _page(
    "Stages",
    "What does one layer of BDH do with a frame of sound?",
    "The Dragon Hatchling uses the write and the read that you know, with a pattern of firing neurons as the key. "
    "This one is trained, and hears the frame at the playhead: drag along the strip.",
    _stages,
    _LAYER,
    Choice("stage", "", _STAGES, _STAGES[0], "Step"),
)
_SYNAPSES = _page(
    "Synapses",
    "Where does BDH keep what it has just heard?",
    "In its synapses, σ = Dy ρ: σ is the state of the connections, not the activity. Step frame by frame with the "
    "arrow keys, and watch them build up and fade.",
    _synapses,
    _LAYER,
)
_SILENCE = _page(
    "Silence a neuron",
    "Does a single neuron matter?",
    "Click a neuron in the graph, or choose one by its activity. The frame is run again with that neuron held "
    "at zero.",
    _silence,
    Amount("rank", "Rank by activity", 1, 60, 1),
)
_SSM = _page(
    "Not a Mamba",
    "Is BDH just another state-space model?",
    "A small state-space model in the style of Mamba hears the same sound. It is untrained, so compare how the "
    "two represent the sound, not how well.",
    _against_ssm,
)
MICROSCOPE = Lesson(
    "BDH microscope",
    (
        replace(_LAYER_PAGE, evidence=(*_LAYER_PAGE.evidence, Evidence.BENCHMARK)),
        _SYNAPSES,
        _SILENCE,
        replace(_SSM, evidence=(Evidence.LIVE, Evidence.INTERPRETATION), uses=("seed",)),
    ),
)
