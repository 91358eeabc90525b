"""What every back end does: run the cell over a block of frames, for many streams at once."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dream_engine.arrays import Floats
from dream_engine.dream.equations import Trace
from dream_engine.dream.layout import Sizes
from dream_engine.dream.model import Model
from dream_engine.dream.parameters import Parameters

if TYPE_CHECKING:
    from torch import Tensor

TRACES = Trace._fields


class Block(NamedTuple):
    """The inputs of a scan. A first dimension of 1 is shared by all streams."""

    x: Floats  # (streams, frames, inputs), scaled
    entropy: Floats  # (streams, frames)
    writable: Floats  # (streams, frames), scales the write to the fast weights
    parameters: Floats  # (streams, len(Parameters))


class Keep(NamedTuple):
    """What to record besides traces. Frame t of a block is kept when (position + t + 1) % every == 0."""

    position: int = 0  # frames before this block
    state_every: int = 0  # 0 keeps none
    hidden_every: int = 0
    predictions: bool = True

    def shapes(self, sizes: Sizes, streams: int, frames: int) -> list[tuple[int, int, int]]:
        """Of the fields of `Scanned`."""

        def kept(every: int) -> int:
            return (self.position + frames) // every - self.position // every if every else 0

        return [
            (streams, frames, len(TRACES)),
            (streams, frames * self.predictions, sizes.inputs),
            (streams, kept(self.hidden_every), sizes.hidden),
            (streams, kept(self.state_every), sizes.state),
        ]


class Scanned(NamedTuple):
    traces: Floats  # (streams, frames, len(TRACES))
    predictions: Floats  # (streams, frames or 0, inputs), scaled
    hidden: Floats  # (streams, kept, hidden), after each kept frame
    states: Floats  # (streams, kept, sizes.state), likewise


class Backend(ABC):
    """A model made ready to run. One may serve several threads at once."""

    name: str
    block_frames = 2048  # how many frames one call should take for best speed

    def __init__(self, model: Model) -> None:
        self.sizes = model.sizes

    def scan(
        self,
        state: Floats,
        x: Floats,
        entropy: Floats,
        parameters: Parameters | Sequence[Parameters] | Floats,
        *,
        writable: Floats | float = 1.0,
        keep: Keep = Keep(),  # noqa: B008 (immutable)
    ) -> Scanned:
        """Advance `state`, (streams, sizes.state), in place. Inputs without a stream dimension are shared."""
        frames = x.shape[-2]
        block = Block(
            _rows(x, 3),
            _rows(entropy, 2),
            _rows(np.full(frames, writable, np.float32) if isinstance(writable, float) else writable, 2),
            _rows(parameters, 2),
        )
        # The kernels check no bounds.
        tails = (frames, self.sizes.inputs), (frames,), (frames,), (len(Parameters._fields),)
        if (
            any(len(a) not in (1, len(state)) or a.shape[1:] != t for a, t in zip(block, tails, strict=True))
            or state.shape[1:] != (self.sizes.state,)
            or state.dtype != np.float32
            or not state.flags.c_contiguous
        ):
            raise ValueError(
                f"Shapes {[a.shape for a in (state, *block)]} do not fit a cell of {self.sizes}."
            )
        return self._scan(state, block, keep)

    def scan_tensors(self, state: "Tensor", block: "Sequence[Tensor]", keep: Keep) -> "list[Tensor]":
        """`scan` for tensors on this back end's device. `block` and the result hold the fields in order."""
        import torch

        x, entropy, writable, settings = (values.numpy() for values in block)
        kept = self.scan(state.numpy(), x, entropy, settings, writable=writable, keep=keep)
        return list(map(torch.from_numpy, kept))

    @abstractmethod
    def _scan(self, state: Floats, block: Block, keep: Keep) -> Scanned: ...


def _rows(values: object, dimensions: int) -> Floats:
    array = np.ascontiguousarray(values, np.float32)
    array = array if array.flags.writeable else array.copy()  # numba would compile again for a read-only one
    return array if array.ndim == dimensions else array[None]
