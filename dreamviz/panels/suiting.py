"""What becomes of each panel for a signal, a stack, or a cell of the user's own."""

from dataclasses import replace
from functools import lru_cache

from dream_engine.analysis.analysis import Analysis
from dream_engine.analysis.traced import Traced
from dreamviz.panels import own_cell
from dreamviz.panels.sight import Panel

_REPORTED = "Read from your step function, frame by frame."
# Key -> the readings of which it needs one, the view, and the help.
_OWN = {
    "surprise": (
        {"error", "threshold", "surprise"},
        own_cell.surprise,
        "The error, threshold and surprise that your cell reported, in its own units.",
    ),
    "tau": ({"tau"}, own_cell.tau, "The time constant that your cell reported, in its own unit."),
    "fast": ({"fast"}, own_cell.fast, "The matrix that your cell reported at the playhead, and its norm."),
    "inspector": ({"hidden"}, own_cell.inspector, "The hidden state; click a unit to see its history."),
}


def suited(panel: Panel, run: Analysis) -> Panel | None:
    """The panel as it shows this run, or None if it has nothing to show."""
    if panel.key == "layers":
        return panel if run.above else None
    inputs = "bands" if run.features.front_end else "activity" if run.features.layer else "channels"
    if panel.key == "bdh":
        return panel if inputs == "bands" and run.replayable else None
    return _variant(panel, inputs, run.readings if isinstance(run, Traced) else None)


@lru_cache(128)
def _variant(panel: Panel, inputs: str, readings: frozenset[str] | None) -> Panel | None:
    if inputs != "bands" and panel.key == "spectrogram":
        what = "a principal component of the hidden state below" if inputs == "activity" else "a channel"
        panel = replace(
            panel,
            title="Activity below" if inputs == "activity" else "Channels",
            help=f"Each row is {what}, in standard deviations from its mean; zoomed out, a column keeps its "
            "extreme. The error is what the cell heard less what it predicted.",
            modes=(("Heard", "The input itself"), *panel.modes[1:]),
        )
    if inputs == "channels":
        panel = replace(panel, evidence=panel.evidence.replace("sound", "signal"))
    if readings is None or panel.key == "overview":
        return panel
    panel = replace(panel, equation="", evidence=_REPORTED, comparing_modes=())
    if panel.key == "spectrogram":
        return panel if "prediction" in readings else replace(panel, modes=panel.modes[:1])
    if panel.key in _OWN and readings & _OWN[panel.key][0]:
        return replace(panel, view=_OWN[panel.key][1], help=_OWN[panel.key][2], modes=(), move=None)
    return None
