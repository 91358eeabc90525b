"""Runs a cell over stored frames, doing each edit on the way. Analysis, replay and sweeps all use it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dream_engine.analysis.edits import Segment, Timeline
from dream_engine.analysis.features import Features
from dream_engine.arrays import Floats
from dream_engine.dream.backends.scan import TRACES, Backend, Keep, Scanned
from dream_engine.dream.layout import CellState
from dream_engine.dream.model import Model
from dream_engine.dream.parameters import Parameters

TAU, NORM = TRACES.index("tau"), TRACES.index("norm")
SLEEP_NOW = 0.5


@dataclass(frozen=True)
class Hearing:
    features: Features
    model: Model
    timeline: Timeline
    backend: Backend
    variants: Sequence[Mapping[str, float]] = (
        {},
    )  # a stream for each, with these values overriding the edits

    def over(self, state: Floats, values: Floats, keep: Keep) -> Scanned:
        """Advance `state`, (streams, sizes.state), over `values`: the features from `keep.position` on.

        Unlike a back end's, these predictions are in the features' unit and tau is in milliseconds.
        """
        start, stop = keep.position, keep.position + len(values)
        entropy = self.features.entropy.read(start, stop)[:, 0]
        parts = []
        for segment in self.timeline.segments(start, stop, self.features.gaps):
            within = slice(segment.start - start, segment.stop - start)
            here = keep._replace(position=segment.start)
            parts.append(self._segment(state, segment, values[within], entropy[within], here))
        if len(parts) == 1:
            return parts[0]
        return Scanned(*(np.concatenate(fields, 1) for fields in zip(*parts, strict=True)))

    def _segment(
        self, state: Floats, segment: Segment, values: Floats, entropy: Floats, keep: Keep
    ) -> Scanned:
        scaling, cell = self.model.scaling, CellState(state, self.model.sizes)
        for action in segment.actions:
            if action == "sleep":
                cell.slow[...] += SLEEP_NOW * (cell.fast - cell.slow)
            else:
                cell.fast[...] = 0
        settings = [
            segment.parameters._replace(**variant) if variant else segment.parameters
            for variant in self.variants
        ]
        if segment.heard:
            gains = [parameters.gain for parameters in settings]
            gain = gains[0] if len(set(gains)) == 1 else np.array(gains, np.float32)[:, None, None]
            x = scaling.encode(values, gain)
            writable = self.features.writable(segment.start, segment.stop) if segment.writable else 0.0
            scanned = self.backend.scan(state, x, entropy, settings, writable=writable, keep=keep)
            scanned = scanned._replace(predictions=scaling.decode(scanned.predictions, gain))
        else:
            scanned = _standing_still(cell, values, settings, keep)
        scanned.traces[..., TAU] *= 1000 / self.features.frame_rate
        return scanned


def _standing_still(cell: CellState, values: Floats, settings: list[Parameters], keep: Keep) -> Scanned:
    """A gap: the state is held, and there is no error and no surprise."""
    shapes = keep.shapes(cell.sizes, len(cell.flat), len(values))
    out = Scanned(*(np.zeros(shape, np.float32) for shape in shapes))
    out.traces[..., TAU] = [[parameters.tau_max] for parameters in settings]
    out.traces[..., NORM] = np.linalg.norm(cell.fast, axis=(1, 2))[:, None]
    out.predictions[:] = values[: out.predictions.shape[1]]
    out.hidden[:], out.states[:] = cell.hidden[:, None], cell.flat[:, None]
    return out
