"""A debugger for a model that learns while it listens.

>>> import dreamviz
>>> analysis = dreamviz.analyze("talk.m4a")  # doctest: +SKIP
>>> analysis.state_at(12.3).fast.shape  # doctest: +SKIP
(80, 16)

Names are imported when first used, so that this import costs nothing and needs neither Qt nor torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dream_engine import plugins

__version__ = "0.1.0"

if TYPE_CHECKING:
    from dream_engine.analysis.analysis import Analysis as Analysis
    from dream_engine.analysis.opening import analyze as analyze
    from dream_engine.analysis.opening import load as load
    from dream_engine.analysis.plan import Mark as Mark
    from dream_engine.analysis.tracing import trace as trace
    from dream_engine.dream.cell import DreamCell as DreamCell
    from dream_engine.dream.model import load_model as load_model
    from dream_engine.dream.parameters import Parameters as Parameters
    from dream_engine.errors import DreamvizError as DreamvizError
    from dream_engine.errors import DreamvizWarning as DreamvizWarning
    from dream_engine.events.detection import Event as Event
    from dream_engine.events.detection import similarity as similarity
    from dream_engine.exchange.label import Label as Label
    from dream_engine.exchange.label_reading import read_labels as read_labels
    from dream_engine.exchange.scoring import compare as compare
    from dream_engine.experiments.calibration import calibrate as calibrate
    from dream_engine.experiments.consolidation import consolidated as consolidated
    from dream_engine.experiments.table import run_experiment as run_experiment
    from dream_engine.memory.associative import AssociativeMemory as AssociativeMemory
    from dream_engine.training.run import train as train
    from dreamviz.review.store import read_review as read_review
    from dreamviz.showing import show as show

_HOMES = {
    "analyze": "dream_engine.analysis.opening",
    "load": "dream_engine.analysis.opening",
    "show": "dreamviz.showing",
    "trace": "dream_engine.analysis.tracing",
    "load_model": "dream_engine.dream.model",
    "Analysis": "dream_engine.analysis.analysis",
    "Mark": "dream_engine.analysis.plan",
    "Event": "dream_engine.events.detection",
    "similarity": "dream_engine.events.detection",
    "Label": "dream_engine.exchange.label",
    "read_labels": "dream_engine.exchange.label_reading",
    "read_review": "dreamviz.review.store",
    "compare": "dream_engine.exchange.scoring",
    "calibrate": "dream_engine.experiments.calibration",
    "consolidated": "dream_engine.experiments.consolidation",
    "run_experiment": "dream_engine.experiments.table",
    "DreamCell": "dream_engine.dream.cell",
    "train": "dream_engine.training.run",
    "Parameters": "dream_engine.dream.parameters",
    "DreamvizError": "dream_engine.errors",
    "DreamvizWarning": "dream_engine.errors",
    "AssociativeMemory": "dream_engine.memory.associative",
}
__all__ = list(_HOMES)

plugins.plotter = lambda *arguments: import_module("dreamviz.export.notebook").plot(*arguments)


def __getattr__(name: str) -> Any:
    if name == "lab":
        return import_module("dreamviz.lab")
    if name not in _HOMES:
        raise AttributeError(f"module 'dreamviz' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
