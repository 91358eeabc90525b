"""Tables, summaries and lazy arrays, against plain numpy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dream_engine.analysis.ahead import ahead
from dream_engine.analysis.frames import Frames
from dream_engine.analysis.pooling import Pool, pooled
from dream_engine.analysis.pyramid import Pyramid
from dream_engine.analysis.rows import Rows, Scratch

DATA = np.random.default_rng(0).normal(size=(70_000, 5)).astype(np.float32)
cuts = st.lists(st.integers(0, len(DATA)), max_size=8).map(sorted)
places = st.integers(0, len(DATA))


@given(cuts, places, places, places)
def test_rows_and_their_forks(cuts, start, stop, shared):
    rows = Rows(5, Scratch())
    for part in np.split(DATA, cuts):
        rows.append(part)
    fork = rows.first(shared)
    fork.append(-DATA[shared:])
    np.testing.assert_array_equal(rows.read(start, stop), DATA[start:stop])
    del rows
    fork.first(0).append(DATA)  # takes the pages that were freed, and must take no others
    np.testing.assert_array_equal(fork.read(0, 10**9), np.concatenate((DATA[:shared], -DATA[shared:])))


def test_dropped_forks_give_their_space_back():
    scratch = Scratch()
    for _ in range(5):
        Rows(5, scratch).append(DATA)
    assert scratch.size <= DATA.nbytes


@given(st.integers(0, 300), st.integers(1, 70))
def test_pooling_matches_numpy_also_with_ties_and_nan(length, stride):
    rows = np.random.default_rng(length).choice(np.float32([*range(-9, 10), np.inf, np.nan]), (length, 19))
    starts = np.arange(0, length, stride)
    high, low, total = (each.reduceat(rows, starts) for each in (np.maximum, np.minimum, np.add))
    for pool, expected in zip(Pool, (high, low, total, np.where(high >= -low, high, low)), strict=True):
        np.testing.assert_array_equal(pooled(rows, stride, pool), expected)


@given(cuts, places.filter(bool), places, st.integers(3, 17), places)
def test_a_pyramid_keeps_every_peak(cuts, length, start, power, shared):
    data, stride = DATA[:length], 2**power
    pyramid = Pyramid(5, Pool.EXTREME, Scratch())
    for part in np.split(data, cuts):
        pyramid.append(part)
    shared = min(shared, length) // 8 * 8
    fork = pyramid.first(shared)
    fork.append(data[shared:])
    start = start % length // stride * stride
    groups = [data[first : first + stride] for first in range(start, length, stride)]
    expected = [np.take_along_axis(group, np.abs(group).argmax(0)[None], 0)[0] for group in groups]
    for each in (pyramid, fork):
        np.testing.assert_array_equal(each.read(start, length + 10**6, stride), expected)


@pytest.mark.parametrize(
    "key",
    [
        np.s_[5],
        np.s_[-1, 2],
        np.s_[10:20000:3],
        np.s_[::-7, 1:3],
        np.s_[9:3],
        np.s_[[1, 5]],
        np.s_[..., 0],
        DATA[:, 0] > 2,
    ],
)
def test_frames_index_like_an_array(key):
    frames = Frames(lambda start, stop: DATA[start:stop], *DATA.shape)
    np.testing.assert_array_equal(frames[key], DATA[key])


def test_frames_compute_like_an_array():
    frames = Frames(lambda start, stop: DATA[start:stop], *DATA.shape)
    assert (frames - DATA).max() == 0 and frames.T.shape == (5, 70_000) and np.mean(frames) == DATA.mean()
    with pytest.raises(IndexError):
        frames[70_000]
    with pytest.raises(ValueError, match="read-only"):
        frames += 1


def test_ahead_passes_errors_on_and_stops_when_closed():
    with pytest.raises(ZeroDivisionError):
        list(ahead(1 / n for n in (2, 1, 0)))
    endless = iter(range(10**9))
    items = ahead(endless, depth=3)
    assert [next(items), next(items)] == [0, 1]
    items.close()
    assert next(endless) < 10
