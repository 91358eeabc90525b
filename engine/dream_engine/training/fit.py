"""The optimisation loop that every model here is trained with."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from dream_engine.errors import ModelError
from dream_engine.training.corpus import Corpus
from dream_engine.training.soap import Soap
from dream_engine.training.streams import batches

# (features, entropy, fresh, what the last call carried) -> (loss, what to carry, detached)
Objective = Callable[[Tensor, Tensor, Tensor, Any], tuple[Tensor, Any]]
Tick = Callable[[], object]  # called after each step; it may raise to stop the training
M = TypeVar("M")

_DECAY = 0.05
_LEAST_WARM_UP = 200  # steps; a short run that reached the peak sooner would diverge


@dataclass(frozen=True)
class Schedule:
    steps: int = 8000
    streams: int = 96
    frames: int = 22  # the gradient's reach; the state is carried further
    learning_rate: float = 2e-2  # Adam's peak
    seed: int = 0
    matrix_share: float = 0.3  # SOAP fits the matrices at this share of that rate; 0 leaves them to Adam
    variety: float = 0.4  # see `batches`


class Report(NamedTuple, Generic[M]):
    step: int
    ratio: float  # error on the part set aside, over that of repeating the last frame
    best: M  # the best model so far by that measure
    improved: bool


@contextmanager
def torch_for_training() -> Iterator[None]:
    """Gradients on, whatever the caller has set. The steps are too small to share, and denormals slow them."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    try:
        with torch.enable_grad():
            yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Torch's random numbers follow `seed`, and the caller's go on afterwards as they were."""
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        yield


def fit(module: nn.Module, objective: Objective, corpus: Corpus, schedule: Schedule) -> Iterator[float]:
    """Train on a one-cycle schedule, yielding each step's loss. Stop by leaving the loop."""
    device = next(module.parameters()).device
    matrices = [w for w in module.parameters() if w.ndim == 2 and schedule.matrix_share]
    others = [w for w in module.parameters() if w.ndim != 2 or not schedule.matrix_share]
    soap = Soap(matrices, _DECAY)
    adam = torch.optim.Adam([{"params": others}], betas=(0.9, 0.99), fused=device.type in ("cpu", "cuda"))
    carry = None
    data = batches(corpus, schedule.streams, schedule.frames, schedule.seed, schedule.variety)
    for step, batch in zip(range(schedule.steps), data, strict=False):
        done = (step + 0.5) / schedule.steps
        share = min(done / 0.1, (1 - done) / 0.9, (step + 0.5) / _LEAST_WARM_UP)
        rate = adam.param_groups[0]["lr"] = schedule.learning_rate * share
        features, entropy, fresh = (torch.from_numpy(values).to(device) for values in batch)
        loss, carry = objective(features, entropy, fresh, carry)
        module.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        if not nn.utils.clip_grad_norm_(module.parameters(), 1.0).isfinite():
            raise ModelError(
                f"Training diverged at step {step + 1}. Try another seed, or other sizes or parameters."
            )
        adam.step()
        soap.step(rate * schedule.matrix_share)
        yield loss.item()


def restarted(carried: Tensor, first: Tensor, fresh: Tensor) -> Tensor:
    """A carried state, (streams, ...), with the fresh streams set back to `first`."""
    return torch.where(fresh.reshape(-1, *[1] * (carried.ndim - 1)) > 0, first, carried.detach())
