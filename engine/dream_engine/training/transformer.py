"""A causal Transformer that attends to a sliding window, so that it can follow a stream of any length."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dream_engine.dream.inputs import Scaling
from dream_engine.training.baselines import INPUT_GAIN, Memory, Static

HEADS, LAYERS = 4, 2
REACH = 32  # frames that a layer sees back
_FRAMES_AT_ONCE = 100  # keeps time and memory in proportion to the length


class _Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.mixing, self.joining = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.norm = nn.LayerNorm(width)
        self.dense = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )
        # Position is a learned bias for each head and lag. The heads start with ever longer views.
        self.bias = nn.Parameter(
            (-(0.25 ** torch.arange(HEADS))[:, None] * torch.arange(REACH + 1)).flatten()
        )

    def forward(self, states: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        """`past` holds the keys and values of the frames before, (streams, REACH, 2 * width)."""
        _, frames, width = states.shape
        query, pairs = self.mixing(self.norm(states)).split((width, 2 * width), -1)
        pairs = torch.cat((past, pairs), 1)
        places = torch.arange(frames + REACH, device=states.device)
        lags = places[REACH:, None] - places
        within = lags.clamp(0, REACH)
        bias = self.bias.view(HEADS, -1)[:, within].masked_fill(lags != within, -torch.inf)
        heads = [part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in (query, *pairs.chunk(2, -1))]
        attended = functional.scaled_dot_product_attention(heads[0], heads[1], heads[2], bias)
        states = states + self.joining(attended.transpose(1, 2).flatten(2))
        return states + self.dense(states), pairs[:, -REACH:]


class Transformer(Static):
    """Pre-norm layers and a linear readout."""

    def __init__(self, scaling: Scaling, width: int, layers: int = LAYERS) -> None:
        super().__init__(scaling)
        inputs = len(scaling.centre)
        self.embedding = nn.Linear(inputs, width)
        self.layers = nn.ModuleList(_Layer(width) for _ in range(layers))
        self.readout = nn.Linear(width, inputs)

    def first_state(self, streams: int) -> Memory:
        zeros, width = self.readout.weight.new_zeros, self.readout.in_features
        return zeros(streams, 1, width), *(zeros(streams, REACH, 2 * width) for _ in self.layers)

    def states(self, x: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        """The last layer's output once each frame has been heard, (streams, frames, width)."""
        pasts, pieces = list(memory[1:]), []
        for states in self.embedding(INPUT_GAIN * x).split(_FRAMES_AT_ONCE, 1):
            for index, layer in enumerate(self.layers):
                states, pasts[index] = layer(states, pasts[index])
            pieces.append(states)
        return torch.cat(pieces, 1), (pieces[-1][:, -1:], *pasts)

    def predict(self, x: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        states, after = self.states(x, memory)
        return self.readout(torch.cat((memory[0], states[:, :-1]), 1)) / INPUT_GAIN, after


def width_for(weights: int, inputs: int) -> int:
    """The least width that gives at least so many trained weights."""
    width = HEADS
    while LAYERS * (8 * width + 11) * width + (2 * inputs + 1) * width + inputs < weights:
        width += HEADS
    return width
