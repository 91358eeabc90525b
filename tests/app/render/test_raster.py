"""The painting kernels against plain numpy. They check no bounds, so each canvas has a rim that must stay."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamviz.render import raster

RIM, BLACK, WHITE = 0x12345678, 0xFF000000, 0xFFFFFFFF
LEVELS = np.arange(256, dtype=np.uint32)  # a colour is its own level, and the last stands for NaN
seeds, sides = st.integers(0, 2**32 - 1), st.integers(1, 150)


def painted(height, width, paint):
    room = np.full((height + 4) * width, RIM, np.uint32)
    pixels = room[2 * width : -2 * width].reshape(height, width)
    pixels[:] = BLACK
    paint(pixels)
    assert (room[: 2 * width] == RIM).all() and (room[-2 * width :] == RIM).all()
    return pixels


def ink(height, width, xs, ys, others, brush):
    """How much of each pixel a white band covers."""
    places = (np.array(values, float) for values in (xs, ys, others))
    return (painted(height, width, lambda p: raster.band(p, *places, brush, WHITE, 1.0)) & 255) / 255


@given(seeds, st.integers(1, 4), st.integers(1, 4), st.booleans(), st.booleans())
def test_cells_that_share_a_pixel_are_averaged(seed, across, up, mirrored, upright):
    values = np.random.default_rng(seed).uniform(0, 254, (7 * across, 5 * up)).astype(np.float32)
    edges = *((7.0, 0.0) if mirrored else (0.0, 7.0)), *((5.0, 0.0) if upright else (0.0, 5.0))
    found = painted(5, 7, lambda pixels: raster.heatmap(pixels, values, *edges, 0, 255, LEVELS))
    means = values.reshape(7, across, 5, up).mean(axis=(1, 3)).T
    np.testing.assert_allclose(found, means[:: -1 if upright else 1, :: -1 if mirrored else 1], atol=1.01)


def test_large_cells_stay_sharp_and_leave_the_rest_alone():
    values = np.array([[-np.inf, 100], [np.nan, np.inf]], np.float32)
    found = painted(6, 9, lambda pixels: raster.heatmap(pixels, values, 1, 7, 0, 4, 0, 255, LEVELS))
    expected = np.full((6, 9), BLACK)
    expected[:4, 1:7] = np.kron([[0, 255], [100, 254]], np.ones((2, 3), int))
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("brush", [1, 2, 5])
def test_a_line_is_as_thick_as_its_brush_either_way(brush):
    level = ink(20, 30, [-5, 40], [9.3, 9.3], [9.3, 9.3], brush)
    np.testing.assert_allclose(level.sum(axis=0), brush, atol=0.03)
    assert level[:, 0] @ (np.arange(20) + 0.5) / brush == pytest.approx(9.3, abs=0.1)
    upright = ink(20, 30, [14.5, 14.51], [-5, 25], [-5, 25], brush)
    np.testing.assert_allclose(upright.sum(axis=1), brush, atol=0.35)


@given(seeds, sides, sides)
def test_a_line_touches_every_point_and_has_no_holes(seed, height, width):
    dice = np.random.default_rng(seed)
    xs = np.sort(np.r_[0, dice.uniform(0, width, dice.integers(1, 2000)), width])
    ys = dice.uniform(0, height, len(xs))
    found = ink(height, width, xs, ys, ys, 1)
    assert (found[ys[:-1].astype(int), xs[:-1].astype(int)] > 0.1).all()


def test_an_area_has_the_size_of_its_integral_and_nan_cuts_it():
    xs = np.arange(101.0)
    ys = 25 + 15 * np.sin(xs / 20)
    found = ink(50, 100, xs, ys, np.full(101, 50), 0)
    assert found.sum() == pytest.approx(np.trapezoid(50 - ys), rel=0.01)
    ys[40:51] = np.nan
    cut = ink(50, 100, xs, ys, np.full(101, 50), 0)
    assert not cut[:, 40:50].any() and np.array_equal(cut[:, :38], found[:, :38])


@given(seeds, sides, sides, st.integers(0, 9))
def test_nothing_is_painted_outside_whatever_the_places(seed, height, width, brush):
    dice = np.random.default_rng(seed)
    wild = np.r_[dice.uniform(-200, 400, 12), 0, width, height, 1e30, -1e30, np.inf, -np.inf, np.nan]
    xs, ys, others = np.sort(dice.choice(wild, 30)), dice.choice(wild, 30), dice.choice(wild, 30)
    values = dice.normal(size=dice.integers(1, 300, 2)).astype(np.float32)

    def paint(pixels):
        raster.clear(pixels, BLACK, WHITE, *dice.integers(-200, 400, (2, 5)), brush)
        raster.heatmap(pixels, values, *dice.choice(wild, 4), -1, 1, LEVELS | BLACK)
        raster.band(pixels, xs, ys, others, brush, WHITE, 0.5)
        raster.hang(pixels, np.full((9, 9), 0x80808080, np.uint32), xs)

    assert (painted(height, width, paint) >= BLACK).all()
