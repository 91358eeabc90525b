from dataclasses import replace

import numpy as np
import pytest

from dream_engine.dream.model import load_model
from dream_engine.experiments.material import Material
from dream_engine.experiments.progress import unwatched
from dream_engine.experiments.trial import Trial


@pytest.fixture(scope="session")
def model():
    return load_model()


@pytest.fixture(scope="session")
def material(model):
    return Material.read(None, model, True, unwatched)


@pytest.fixture
def trial(model, material):
    """A quick run on the demo. `takes` replaces its audio, and the rest changes the cell's parameters."""

    def make(takes=None, **changes):
        cell = replace(model, parameters=model.parameters._replace(**changes)) if changes else model
        return Trial(cell, replace(material, takes=takes or material.takes), quick=True)

    return make


@pytest.fixture
def brief_training(monkeypatch):
    """Three steps, for tests whose answer does not depend on how well a model is fitted."""
    from dream_engine.experiments import fitted
    from dream_engine.experiments.claims import ablation

    for module in (ablation, fitted):
        monkeypatch.setattr(module, "QUICK", replace(module.QUICK, steps=3, streams=2))


@pytest.fixture
def means():
    """The means of a chart's series, (series, places)."""
    return lambda chart: np.array([[point.mean for point in series.points] for series in chart.series])
