"""Training a BDH for next-frame error, with a penalty that makes its activity sparse."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import torch
from torch import Tensor, nn

from dream_engine.arrays import Floats
from dream_engine.bdh.equations import Weights, advance, shapes
from dream_engine.bdh.hubs import find_graph
from dream_engine.bdh.model import Bdh, fingerprint
from dream_engine.bdh.network import Network
from dream_engine.errors import ParameterError
from dream_engine.memory.fading import Fading, fading
from dream_engine.training.corpus import Corpus
from dream_engine.training.fit import Report, Schedule, Tick, fit, restarted
from dream_engine.training.scores import Predictor, mean_ratio
from dream_engine.training.streams import batches

BDH_SCHEDULE = Schedule(steps=4000, streams=32, frames=32, learning_rate=8e-3, matrix_share=0, variety=0)
NEURONS, WIDTH, LAYERS, DAMPING = 512, 32, 2, 0.9
PENALTY = 0.08  # on the weighted mean of x + y, beside a squared error near 0.5
_CHECKS = 10
_CHECK_FRAMES = 40_000
_GRAPH_STRIDE = 5  # neighbouring frames are nearly alike


class Trainee(nn.Module):
    """The weights of the equations as torch parameters."""

    mean: Tensor
    whiten: Tensor

    def __init__(self, sample: Floats, seed: int) -> None:
        """`sample` holds typical scaled frames, (frames, inputs)."""
        super().__init__()
        inputs = sample.shape[1]
        # Loudness swamps all else in a frame, so the input map is learned in half-whitened coordinates.
        variances, axes = np.linalg.eigh(np.cov(sample.T))
        whiten = axes * (variances + 1e-4) ** -0.25 @ axes.T
        self.register_buffer("whiten", torch.tensor(whiten, dtype=torch.float32))
        self.register_buffer("mean", torch.from_numpy(sample.mean(0)))
        random = torch.Generator().manual_seed(seed)
        spreads = Weights(inputs**-0.5, 0.1, 0.1, 0.1, 0.05, 0.002, 0, 0)
        pairs = zip(shapes(inputs, NEURONS, WIDTH), spreads, strict=True)
        first = Weights(*(spread * torch.randn(shape, generator=random) for shape, spread in pairs))
        self.learned = nn.ParameterList(first._replace(share=torch.full((inputs,), 0.8)))

    def weights(self) -> Weights:
        learned = Weights(*self.learned)
        embed = learned.embed @ self.whiten
        return learned._replace(embed=embed, embed_bias=learned.embed_bias - embed @ self.mean)

    def loss(self, frames: Tensor, state: list[Tensor]) -> tuple[Tensor, Tensor, list[Tensor]]:
        """The error, the activity and the next state, from scaled (streams, frames, inputs) and each rho."""
        shares = fading(frames.shape[1], DAMPING, DAMPING, "float32")
        shares = Fading(*(torch.tensor(part, device=frames.device) for part in shares))
        prediction, layers = advance(self.weights(), frames, state, shares)
        # A tenth of the scaled range is about the error of a good model.
        error = (10 * (prediction[:, :-1] - frames[:, 1:])).square().mean()
        # A neuron's L1 penalty grows with how often it fires. A flat one silences half of them for good.
        rates = torch.stack([layer.x.detach().sign().mean((0, 1)) for layer in layers]).mean(0)
        means = torch.stack([layer.x.mean((0, 1)) + layer.y.mean((0, 1)) for layer in layers])
        return error, (rates * means).mean(), [layer.rho.detach() for layer in layers]

    def network(self) -> Network:
        arrays = (tensor.detach().cpu().numpy().copy() for tensor in self.weights())
        return Network(Weights(*arrays), LAYERS, DAMPING)


def bdh_predictor(network: Network) -> Predictor:
    def predict(mel_db: Floats) -> Floats:
        state, parts = network.first_state(), [mel_db[:1]]
        for start in range(0, len(mel_db), 1024):  # a long clip's activity would fill the memory
            activity, state = network.run(mel_db[start : start + 1024], state)
            parts.append(activity.prediction)
        return np.concatenate(parts)[:-1]

    return predict


def train_bdh(
    corpus: Corpus, schedule: Schedule = BDH_SCHEDULE, device: str = "cpu", tick: Tick = lambda: None
) -> Iterator[Report[Bdh]]:
    """Fit a new BDH on most of a corpus, and report now and then how it does on the rest."""
    if corpus.front_end is None:
        raise ParameterError("A BDH is trained on sound, and these features are not. Give a folder of audio.")
    if schedule.frames < 2:
        raise ParameterError(f"A BDH needs at least 2 frames a step, not {schedule.frames}.")
    fitted, aside = corpus.split()
    sample = np.concatenate(next(batches(fitted, 128, 100, schedule.seed)).features)
    trainee = Trainee(corpus.scaling.encode(sample), schedule.seed).to(device)
    empty = torch.zeros((schedule.streams, WIDTH, NEURONS), device=device)

    def objective(
        mel_db: Tensor, _: Tensor, fresh: Tensor, carry: list[Tensor] | None
    ) -> tuple[Tensor, object]:
        frames = torch.from_numpy(corpus.scaling.encode(mel_db.cpu().numpy())).to(device)
        state = [restarted(rho, empty, fresh) for rho in carry or [empty] * LAYERS]
        error, activity, state = trainee.loss(frames, state)
        return error + PENALTY * activity, state

    aside = aside.shortened(_CHECK_FRAMES)
    best: Bdh | None = None
    for step, _ in enumerate(fit(trainee, objective, fitted, schedule), 1):
        tick()
        if step % min(500, max(50, schedule.steps // _CHECKS)) and step < schedule.steps:
            continue
        network = trainee.network()
        ratio = mean_ratio(bdh_predictor(network), aside)
        if improved := best is None or ratio < best.card["ratio_set_aside"]:
            x, y = _typical_activity(network, aside)
            card = asdict(schedule) | {
                "step": step,
                "penalty": PENALTY,
                "corpus_frames": corpus.frames,
                "ratio_set_aside": ratio,
                "active_x": float((x > 0).mean()),
                "active_y": float((y > 0).mean()),
            }
            graph = find_graph(network.weights, x, y)
            best = Bdh(network.weights, LAYERS, DAMPING, graph, fingerprint(corpus.front_end), card)
        assert best
        yield Report(step, ratio, best, improved)


def _typical_activity(network: Network, corpus: Corpus) -> tuple[Floats, Floats]:
    """x and y, (samples, neurons), of all layers alike."""
    stride = max(1, _GRAPH_STRIDE * corpus.frames // _CHECK_FRAMES)
    parts = []
    for clip in corpus.clips:
        for start in range(0, len(clip.features), 1024):
            activity, _ = network.run(clip.features[start : start + 1024], network.first_state())
            parts.append(np.stack((activity.x[::stride], activity.y[::stride])))
    x, y = np.concatenate(parts, 1).reshape(2, -1, network.neurons)
    return x, y
