"""BDH's trained neuron graph, lit by the activity at the playhead."""

import functools
from dataclasses import replace

import numpy as np

from dream_engine.analysis.analysis import Analysis
from dream_engine.analysis.observers import BdhActivity, FirstBdhLayer
from dream_engine.bdh.model import Bdh, load_bdh
from dreamviz.evidence import Evidence
from dreamviz.panels import state_plots
from dreamviz.panels.sight import Choices, Panel, Sight
from dreamviz.panels.state_plots import around, at_playhead, past, recent_plot, round_up, seconds
from dreamviz.scene import Axis, Bars, Graph, Line, Message, Plot, Reading, Scene, Values, across, down


@at_playhead
def view(sight: Sight, choices: Choices) -> Scene:
    run, bdh = sight.run, load_bdh()
    assert run
    if not bdh.fits(run.features.front_end):
        return Message("BDH was trained on other features than this model hears.")
    layer, (start, stop) = int(choices.mode[-1]) - 1, past(sight)
    activity = _activity(run, layer)
    active = 100 * activity.read(run, "active", start, stop, layer)
    x, y = (activity.read(run, name, stop - 1, stop, layer)[0] for name in "xy")
    picked = choices.pick.x if choices.pick and 0 <= choices.pick.x < len(bdh.graph.neurons) else None

    if picked is None:
        times = seconds(sight, start, stop)
        lines = Line("", times, active[:, 0], "neuron"), Line("", times, active[:, 1], "synapse")
        trace = recent_plot(sight, Axis("Active", "%", 0, round_up(active.max(), 10)), *lines)
    else:
        trace = _history(sight, run, layer, int(bdh.graph.neurons[picked]))
    numbers = state_plots.readings(
        Reading("x active", f"{active[-1, 0]:.1f}%", "neuron"),
        Reading("y active", f"{active[-1, 1]:.1f}%", "synapse"),
        ("Hubs shown", f"{len(bdh.graph.neurons)} of {bdh.neurons}"),
    )
    graph = replace(lit_graph(bdh, x, y), picked=picked)
    return down(numbers, across(graph, down(trace, _degrees(bdh))))


def _activity(run: Analysis, layer: int) -> BdhActivity:
    return run.features.attached(BdhActivity if layer else FirstBdhLayer)


def lit_graph(bdh: Bdh, x: Values, y: Values) -> Graph:
    """The hubs under one layer's activity, (neurons,) each."""
    graph = bdh.graph
    sizes, texts = _nodes(bdh)
    lights = graph.node_light(x, y), graph.edge_light(x, y)
    return Graph(
        graph.positions, sizes, graph.edges, *lights, texts, x[graph.neurons], "Activity", name="neuron"
    )


@functools.lru_cache(2)
def _nodes(bdh: Bdh) -> tuple[Values, tuple[str, ...]]:
    degrees = bdh.graph.degrees[bdh.graph.neurons]
    texts = (
        f"Neuron {neuron}, degree {degree}" for neuron, degree in zip(bdh.graph.neurons, degrees, strict=True)
    )
    return np.sqrt(degrees / degrees.max()), tuple(texts)


@functools.lru_cache(2)
def _degrees(bdh: Bdh) -> Plot:
    degrees = bdh.graph.degrees
    width = max(1, round(degrees.max() / 20))
    counts, edges = np.histogram(degrees, np.arange(0, degrees.max() + width + 1, width))
    y = Axis("Neurons", "", 0.5, round_up(counts.max()), "log")
    return Plot(Axis("Degree", "edges", 0, edges[-1]), y, (Bars("", edges, counts, "muted"),))


def _history(sight: Sight, run: Analysis, layer: int, neuron: int) -> Plot:
    start, stop = around(sight)
    activity, times = _activity(run, layer), seconds(sight, start, stop)
    x, y = (activity.read(run, name, start, stop, layer, neuron) for name in "xy")
    lines = Line("", times, x, "neuron"), Line("", times, y, "synapse")
    top = round_up(max(x.max(), y.max()), 0.1)
    return recent_plot(sight, Axis(f"No. {neuron}", "", 0, top), *lines, ahead=True)


PANEL = Panel(
    key="bdh",
    title="BDH",
    view=view,
    equation="x = relu(Dx v)      y = relu(Dy LN(ρ x)) ⊙ x      ρ ← damping (ρ + v x′)",
    help="A small Dragon Hatchling that predicts the same sound; few of its neurons are active at once. The graph "
    "shows its best-connected neurons, and an edge lights with source × weight × target. Click a neuron to see "
    "its history.",
    evidence="A published architecture, computed from this sound. Audio input, damping and the penalty that makes "
    "it sparse are ours.",
    levels=(Evidence.LIVE, Evidence.RESEARCH),
    place="state",
    modes=(("Layer 1", "Activity in the first layer"), ("Layer 2", "Activity in the second layer")),
)
