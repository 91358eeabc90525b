import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from dream_engine.errors import ParameterError
from dream_engine.exchange.label import Label
from dream_engine.exchange.scoring import compare


def points(*times):
    return [Label(time, time, "") for time in times]


def test_each_label_is_matched_once():
    scores = compare(points(9.0, 1.1, 1.2, 5.5), points(1.0, 5.0, 20.0))
    assert scores.matches == [(1, 0), (3, 1)]
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((1 / 2, 2 / 3, 4 / 7))
    assert compare([], []).f1 == 0
    with pytest.raises(ParameterError):
        compare([], [], -1)


def test_turns_give_changes_of_speaker():
    turns = [
        Label(start, start + 4, who, "speaker") for start, who in ((0, "a"), (5, "a"), (10, "b"), (15, "a"))
    ]
    scores = compare(points(0, 5, 10.4, 17), turns)
    assert (scores.wanted, scores.matches) == ([2, 3], [(2, 2)])


@given(
    st.lists(st.integers(0, 40), min_size=1, max_size=12),
    st.lists(st.tuples(st.integers(0, 40), st.integers(0, 10)), min_size=1, max_size=12),
)
def test_no_pairing_has_more_matches(times, spans):
    fits = np.array(
        [[abs(t - start) <= 2 or 0 <= t - start <= length for start, length in spans] for t in times]
    )
    matches = compare(
        points(*times), [Label(start, start + length, "") for start, length in spans], 2
    ).matches
    assert len(matches) == fits[linear_sum_assignment(fits, maximize=True)].sum()
    assert all(fits[pair] for pair in matches)
    assert len({a for a, _ in matches}) == len({b for _, b in matches}) == len(matches)


def test_ten_thousand_labels_that_all_overlap():
    assert compare(points(*range(10_000)), [Label(0, 10_000, "")] * 10_000).f1 == 1
