"""A cell run over one whole clip of features, with no analysis around it."""

from collections.abc import Sequence

from dream_engine.arrays import Floats
from dream_engine.dream.backends.choice import choose
from dream_engine.dream.backends.scan import Keep, Scanned
from dream_engine.dream.model import Model
from dream_engine.dream.parameters import Parameters


def scan_clip(
    model: Model,
    features: Floats,
    keep: Keep,
    settings: Sequence[Parameters] | None = None,
    writable: Floats | float = 1.0,
) -> Scanned:
    """Hear (frames, inputs) from the first state, once for each of `settings`, which share one gain."""
    settings = settings or [model.parameters]
    x, (entropy, _) = model.scaling.encode(features, settings[0].gain), model.scaling.entropy(features)
    state = model.first_state(len(settings))
    return choose(model, "cpu").backend.scan(state, x, entropy, settings, writable=writable, keep=keep)
