"""Static models to compare the cell with, trained by the same loop on the same streams."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from dream_engine.arrays import Floats
from dream_engine.dream.inputs import Scaling
from dream_engine.dream.layout import Sizes
from dream_engine.training.dream import prediction_loss
from dream_engine.training.fit import Objective, restarted
from dream_engine.training.scores import Predictor

INPUT_GAIN = 3.0  # brings the scaled frames near unit variance, which the LSTM's start assumes
_TAPS = 6  # of the linear predictor; with more, SOAP would leave its inputs unrotated, and fit them poorly

Memory = tuple[Tensor, ...]  # what a model carries from block to block, each (streams, ...)


class Static(nn.Module):
    """A predictor whose weights stay as training left them."""

    def __init__(self, scaling: Scaling) -> None:
        super().__init__()
        self.scaling = scaling

    def first_state(self, streams: int) -> Memory:
        raise NotImplementedError

    def predict(self, x: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        """`forward` for scaled frames."""
        raise NotImplementedError

    def forward(self, features: Tensor, memory: Memory | None = None) -> tuple[Tensor, Memory]:
        """For (streams, frames, inputs), the prediction made before each frame, in the features' unit."""
        centre, size = (features.new_tensor(values) for values in (self.scaling.centre, self.scaling.size))
        scaling = replace(self.scaling, centre=centre, size=size)  # type: ignore[arg-type]
        prediction, memory = self.predict(scaling.encode(features), memory or self.first_state(len(features)))
        return scaling.decode(prediction), memory


class Linear(Static):
    """The next frame from the last few, with nothing else remembered."""

    def __init__(self, scaling: Scaling) -> None:
        super().__init__(scaling)
        inputs = len(scaling.centre)
        self.readout = nn.Linear(_TAPS * inputs, inputs)
        with torch.no_grad():  # it starts by repeating the last frame
            self.readout.weight.zero_()[:, _TAPS - 1 :: _TAPS] = torch.eye(inputs)
            self.readout.bias.zero_()

    def first_state(self, streams: int) -> Memory:
        return (self.readout.weight.new_zeros(streams, _TAPS, self.readout.out_features),)

    def predict(self, x: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        frames = torch.cat((memory[0], x), 1)
        return self.readout(frames[:, :-1].unfold(1, _TAPS, 1).flatten(2)), (frames[:, -_TAPS:],)


class Lstm(Static):
    """One LSTM layer and a linear readout."""

    def __init__(self, scaling: Scaling, hidden: int) -> None:
        super().__init__(scaling)
        inputs = len(scaling.centre)
        self.layer = nn.LSTM(inputs, hidden, batch_first=True)
        self.readout = nn.Linear(hidden, inputs)

    def first_state(self, streams: int) -> Memory:
        """h and c."""
        return tuple(self.readout.weight.new_zeros(2, streams, self.layer.hidden_size))

    def predict(self, x: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        hidden, cell = memory
        states, (_, cells) = self.layer(INPUT_GAIN * x, (hidden[None], cell[None]))
        return self.readout(torch.cat((hidden[:, None], states[:, :-1]), 1)), (states[:, -1], cells[0])


def cell_weights(sizes: Sizes) -> int:
    """How many weights of a cell are trained."""
    return sum(torch.Size(shape).numel() for name, shape in sizes.shapes.items() if name != "slow")


def lstm_units_for(weights: int, inputs: int) -> int:
    """The fewest units that give at least so many trained weights."""
    hidden = 1
    while 4 * hidden * (inputs + hidden + 2) + inputs * (hidden + 1) < weights:
        hidden += 1
    return hidden


def static_objective(model: Static) -> Objective:
    def loss(features: Tensor, _: Tensor, fresh: Tensor, carry: Memory | None) -> tuple[Tensor, Memory]:
        first = model.first_state(len(features))
        memory = tuple(restarted(old, new, fresh) for old, new in zip(carry or first, first, strict=True))
        prediction, carried = model(features, memory)
        return prediction_loss(features, prediction, model.scaling), carried

    return loss


def static_predictor(model: Static) -> Predictor:
    @torch.no_grad()
    def predict(features: Floats) -> Floats:
        prediction: Floats = model(next(model.parameters()).new_tensor(features)[None])[0][0].cpu().numpy()
        return prediction

    return predict
