"""The lab's claims as experiments. Each changes only the settings that it names, so others can refute it."""

from collections.abc import Callable

import numpy as np

from dream_engine.lab.cache import cache_against_state
from dream_engine.lab.capacity import capacity, persistence
from dream_engine.lab.challenges import Check
from dream_engine.lab.interference import order, overwrite, surgery
from dream_engine.lab.reasoning import MOST_HOPS, multi_hop
from dream_engine.lab.recall import Recall, recall
from dream_engine.lab.recovery import mean_recall
from dream_engine.lab.seeds import Progress, unwatched
from dream_engine.lab.setup import Setup, asking

_ROUNDING = 1e-9


def check_claims(setup: Setup, progress: Progress = unwatched) -> list[Check]:
    """Run every claim afresh."""
    asking(setup)
    checks = []
    for done, claim in enumerate(_CLAIMS):
        progress(done / len(_CLAIMS))
        checks.append(claim(setup, progress))
    return checks


def _fixed_size(setup: Setup, progress: Progress) -> Check:
    race = cache_against_state(setup, 1024, progress)
    cache, state = race.cache.bytes[[0, -1]], race.state.bytes[[0, -1]]
    return Check(
        "A cache grows; the state does not",
        bool(state[0] == state[1] and cache[0] < cache[1]),
        f"Over 1,024 pairs it gains {cache[1] - cache[0]:,.0f} bytes, and the state {state[1] - state[0]:,.0f}",
    )


def _small_fails(setup: Setup, progress: Progress) -> Check:
    found = recall(setup.but(dim=4))
    return Check("At D = 4, facts collide", found.recalled < found.asked, _tally(found))


def _large_recovers(setup: Setup, progress: Progress) -> Check:
    found = recall(setup.but(dim=32))
    return Check("At D = 32, all are recalled", found.recalled == found.asked, _tally(found))


def _tally(found: Recall) -> str:
    return (
        f"{found.recalled} of {found.asked} recalled; the worst target margin is {found.margins.min():z.2f}"
    )


def _capacity_grows(setup: Setup, progress: Progress) -> Check:
    mean = capacity(setup, (4, 8, 16, 32), progress=progress).recall.mean
    numbers = "Mean at D = 4, 8, 16 and 32: " + ", ".join(f"{share:z.2f}" for share in mean)
    return Check("Recall rises with D", bool((np.diff(mean) >= 0).all() and mean[-1] > mean[0]), numbers)


def _distractors_erode(setup: Setup, progress: Progress) -> Check:
    first, last = persistence(setup, 40, progress=progress).score.mean[[0, -1]]
    numbers = f"Its mean retrieval score goes from {first:z.2f} to {last:z.2f}"
    return Check("40 distractors halve a fact's score", bool(last < first / 2), numbers)


def _order_matters(setup: Setup, progress: Progress) -> Check:
    gap = float(np.linalg.norm(order(setup).difference))
    numbers = f"At retention {setup.retention:z.2f}, reversing the facts moves M by {gap:.3f}"
    return Check("The order of writes matters", gap > _ROUNDING, numbers)


def _one_write(setup: Setup, progress: Progress) -> Check:
    difference = surgery(setup, len(setup.written) - 1).difference
    rank = int(np.linalg.matrix_rank(difference, _ROUNDING))
    numbers = f"Omitting the last changes {(np.abs(difference) > _ROUNDING).sum():,} cells, with rank {rank}"
    return Check("One write is one outer product", rank == 1, numbers)


def _orthogonal_helps(setup: Setup, progress: Progress) -> Check:
    plain, turned = (mean_recall(setup.but(dim=8), way, progress=progress) for way in ("plain", "orthogonal"))
    return Check(
        "At D = 8, orthogonal keys help",
        turned > plain,
        f"Mean recall goes from {plain:z.2f} to {turned:z.2f}",
    )


def _delta_erases(setup: Setup, progress: Progress) -> Check:
    hebbian, delta = (overwrite(setup, delta=rule).old[1] for rule in (False, True))
    numbers = f"After one write of Osaka, Tokyo scores {delta:z.2f}, against {hebbian:z.2f} by the plain rule"
    return Check("The delta rule erases what it replaces", bool(delta < hebbian), numbers)


def _latent_hops(setup: Setup, progress: Progress) -> Check:
    raw, settled = multi_hop(setup, progress=progress).latent[[0, 2], -1]
    numbers = f"Accuracy at {MOST_HOPS} hops: {raw:z.2f} with no rounds, {settled:z.2f} with two"
    return Check("Latent rounds help long questions", bool(settled > raw), numbers)


_CLAIMS: tuple[Callable[[Setup, Progress], Check], ...] = (
    _fixed_size,
    _small_fails,
    _large_recovers,
    _capacity_grows,
    _distractors_erode,
    _order_matters,
    _one_write,
    _orthogonal_helps,
    _delta_erases,
    _latent_hops,
)
