"""The frames that a cell hears. Every run over one source shares them."""

import math
from collections.abc import Generator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dream_engine.analysis.ahead import ahead
from dream_engine.analysis.attachments import Attachments
from dream_engine.analysis.pooling import Pool, pooled
from dream_engine.analysis.pyramid import FACTOR, Pyramid
from dream_engine.analysis.rows import Rows, Scratch
from dream_engine.analysis.source import Source
from dream_engine.arrays import Floats, reuse_freed_arrays
from dream_engine.audio.frontend import FrontEnd, LogMel
from dream_engine.dream.backends.scan import Backend
from dream_engine.dream.model import Model
from dream_engine.errors import ModelError
from dream_engine.events.band import unheard_message

_WORTH_A_THREAD_S = 20


def check_fit(source: Source, model: Model) -> None:
    """Raises ModelError unless the model can hear this source."""
    sound, inputs = source.sound, model.sizes.inputs
    if source.audible:
        if not model.front_end:
            raise ModelError(
                f"The model {model.name} was not trained on sound: it takes a signal of shape (frames, {inputs}). "
                "Choose one that was."
            )
    elif sound.channels != inputs:
        remedy = "Transpose it" if sound.length == inputs else "Choose a model of that width, or train one"
        raise ModelError(
            f"{sound.name} has shape ({sound.length}, {sound.channels}), "
            f"but the model {model.name} takes (frames, {inputs}). {remedy}."
        )
    elif model.frame_rate and not math.isclose(sound.sample_rate, model.frame_rate, rel_tol=1e-3):
        raise ModelError(
            f"{sound.name} has {sound.sample_rate:g} frames a second, but the model {model.name} was trained on "
            f"{model.frame_rate:g}. Resample it, or train a model at its rate."
        )


class Features(Attachments):
    """Frames, their entropy, and a summary of their peaks. `fill` makes them.

    `Features(source, model)` gives the kind that suits the source, as `pathlib.Path` does for a system.
    """

    layer = 0  # of a stack: 0 hears the source, and each other one the layer below it
    duration = 0.0  # seconds read so far
    finished = False

    def __new__(cls, source: Source, *_: Any) -> "Features":
        suited = SoundFeatures if source.audible else SignalFeatures
        return super().__new__(suited if cls is Features else cls)

    def __init__(
        self, source: Source, model: Model, frame_rate: float = 0.0, scratch: Scratch | None = None
    ) -> None:
        super().__init__()
        self.source = source
        self.front_end = model.front_end  # there if the inputs are mel bands
        self.scaling = model.scaling
        self.frame_rate = frame_rate
        self.scratch = scratch or Scratch()
        self.values = Rows(model.sizes.inputs, self.scratch)
        self.entropy = Rows(1, self.scratch)
        self.frames = 0  # whole in every table
        self.loudest = -math.inf
        # What stands for many frames: of levels the highest, of deviations the furthest from the mean.
        self.pool = Pool.HIGH if self.scaling.unit == "dB" else Pool.EXTREME
        self._peaks = Pyramid(model.sizes.inputs, self.pool, self.scratch)
        self._recent_entropy: NDArray[np.float64] | None = None

    @property
    def long(self) -> bool:
        """Whether to spread the stages over threads."""
        return False

    @property
    def unheard(self) -> str | None:
        """A message for the user, if much of the source lies above what the model hears."""
        return None

    @property
    def gaps(self) -> list[tuple[int, int]]:
        """Spans of frames that the cell must not hear."""
        return []

    def writable(self, start: int, stop: int) -> Floats | float:
        """What scales the write to the fast weights, for each of these frames or for all."""
        return 1.0

    def suit(self, model: Model) -> bool:
        """Whether a run of this model can share them."""
        return model.scaling is self.scaling

    def fill(self) -> Generator[None, None, None]:
        """Read the source to its end, pausing after each block."""
        yield from ()

    def peaks(self, start: int, stop: int, stride: int) -> Floats:
        """In the scaling's unit, the peak of every `stride` frames, a power of two that divides `start`."""
        if stride >= FACTOR:
            return self._peaks.read(start, stop, stride)
        return pooled(self.scaling.comparable(self.values.read(start, stop)), stride, self.pool)

    def _append(self, values: Floats) -> None:
        if len(values):
            entropy, self._recent_entropy = self.scaling.entropy(values, self._recent_entropy)
            comparable = self.scaling.comparable(values)
            self.values.append(values)
            self.entropy.append(entropy[:, None])
            self._peaks.append(comparable)
            self.loudest = max(self.loudest, float(comparable.max()))
            self.frames += len(values)


class SignalFeatures(Features):
    """The rows of a signal, as they are."""

    def __init__(self, source: Source, model: Model) -> None:
        check_fit(source, model)
        super().__init__(source, model, source.sound.sample_rate)

    def fill(self) -> Generator[None, None, None]:
        for block in self.source.sound.blocks():
            self._append(block)
            self.duration = self.frames / self.frame_rate
            yield
        self.finished = True
        yield


class SoundFeatures(Features):
    """Log-mel frames of a sound."""

    front_end: FrontEnd

    def __init__(self, source: Source, model: Model) -> None:
        check_fit(source, model)
        super().__init__(source, model, model.frame_rate or 0.0)
        self.share_above = 0.0  # of the energy so far, the part above what the model hears

    @property
    def long(self) -> bool:
        return not self.source.growing and not 0 < self.source.duration < _WORTH_A_THREAD_S

    @property
    def unheard(self) -> str | None:
        sound = self.source.sound
        return unheard_message(sound.name, self.share_above, sound.sample_rate, self.front_end)

    def suit(self, model: Model) -> bool:
        return self.front_end.same_as(model.front_end)

    def fill(self) -> Generator[None, None, None]:
        rate = self.source.sound.sample_rate
        stream = LogMel(self.front_end, rate, live=self.source.growing)
        samples, made = 0, []
        if self.long:
            reuse_freed_arrays()
        for block in ahead(self.source.blocks()) if self.long else self.source.blocks():
            samples += len(block)
            made.append(stream.push(block))
            # All that follows costs by the block, so a file's blocks double in size after a quick first one.
            if self.source.growing or sum(map(len, made)) >= min(self.frames, Backend.block_frames):
                self._append(np.concatenate(made))
                self.duration, self.share_above, made = samples / rate, stream.share_above, []
                yield
        self._append(np.concatenate((*made, stream.push(np.empty(0, np.float32), last=True))))
        self.duration = samples / rate
        self.share_above, self.finished = stream.share_above, True
        yield

    @property
    def gaps(self) -> list[tuple[int, int]]:
        """Those whose windows touch a gap of the source."""
        frames_per_sample = self.frame_rate / self.source.sound.sample_rate
        reach = self.front_end.window / 2 / self.front_end.hop
        return [
            (
                max(0, math.floor(start * frames_per_sample - reach) + 1),
                math.ceil(stop * frames_per_sample + reach),
            )
            for start, stop in self.source.gaps
        ]
