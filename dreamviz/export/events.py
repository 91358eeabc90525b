"""The events that the window marks on a sound, for an export to mark as well."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from dream_engine.analysis.plan import RunPlan
from dream_engine.errors import DreamvizWarning, StorageError
from dreamviz.panels.events_shown import KINDS
from dreamviz.panels.sight import Sight
from dreamviz.review import store
from dreamviz.review.notes import Review
from dreamviz.review.sheet import Sheet, stored_sensitivity
from dreamviz.scene import Layer, Marks


def with_events(sight: Sight, extras: Mapping[str, Any]) -> Sight:
    """As reviewed, and at the sensitivity that was chosen. `extras` are those of a `.dreamviz` file."""
    analysis, sound = sight.analysis, sight.analysis.features.source.sound
    review = _review(sound.name, sound.path, extras.get(store.EXTRA))
    sheet = Sheet(sound.name, RunPlan(analysis.model), review=review, findings=analysis.findings())
    return replace(sight, events=sheet.shown(stored_sensitivity(extras.get("sensitivity"))))


def in_legend(layer: Layer) -> Layer:
    """Paper has no hover readout, so a legend names each kind of event. Any other layer stays as it is."""
    names = {colour: name for name, colour in KINDS}
    if isinstance(layer, Marks) and not layer.label and layer.colour in names:
        return Marks(names[layer.colour], layer.x, layer.colour)
    return layer


def _review(name: str, audio: Path | None, saved: object) -> Review:
    """The copy that is kept for the audio file, with the one that was `saved` beside the analysis."""
    review = Review()
    try:
        if saved:
            review = Review.from_description(saved, name)
        if audio:
            review = store.read(store.fingerprint(audio)).merged(review)
    except StorageError as error:
        warnings.warn(f"Events are marked without their review. {error}", DreamvizWarning, stacklevel=1)
    return review
