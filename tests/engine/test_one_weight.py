import numpy as np
import pytest

from linearlens.engine.common.errors import LensError
from linearlens.engine.one_weight import (
    FURTHEST,
    derivative,
    descend,
    flat_points,
    guess,
    loss,
    tangent,
)
from linearlens.engine.settings import Settings


def test_the_lectures_step():
    path = descend(steps=1)
    assert path.weights.tolist() == [12, 10]
    assert (path.derivatives[0], path.losses[0], path.moves[0]) == (6, 18, -2)
    assert tangent(12, 1).tolist() == [[11, 12], [13, 24]]


@pytest.mark.parametrize("rate", [0, 0.01, 1, 1.9, 2])
def test_plain_descent_follows_its_closed_form(rate):
    path = descend(-3, rate, 30)
    np.testing.assert_allclose(path.weights, 6 - 9 * (1.0 - rate) ** np.arange(31))
    assert not path.diverged


def test_other_optimizers():
    with_momentum = descend(12, 0.5, 2, Settings(optimizer="momentum", momentum=0.5))
    assert with_momentum.weights.tolist() == [12, 9, 6]
    assert descend(12, 0.5, 1, Settings(optimizer="adam")).weights[1] == pytest.approx(11.5)


@pytest.mark.parametrize("rate", [2.5, 1e9])
def test_divergence_is_bounded(rate):
    path = descend(12, rate, 1000)
    assert path.diverged
    assert np.abs(path.derivatives).max() <= FURTHEST


def test_guessing_is_seeded_and_slower_than_descent():
    tries = guess(30)
    assert np.array_equal(tries.weights, guess(30).weights)
    assert tries.best_so_far().losses.tolist() == [min(tries.losses[: i + 1]) for i in range(30)]
    assert descend(steps=30).losses[-1] < tries.losses.min()


def test_a_start_that_is_no_number_is_refused():
    with pytest.raises(LensError, match="start"):
        descend(np.nan)


@pytest.mark.parametrize(("ripple", "count"), [(0, 1), (4, 1), (5, 5), (16, 9)])
def test_a_ripple_adds_flat_points_that_are_not_the_lowest(ripple, count):
    w = np.linspace(-3, 15, 37)
    nudged = (loss(w + 1e-5, ripple) - loss(w - 1e-5, ripple)) / 2e-5
    np.testing.assert_allclose(derivative(w, ripple), nudged, atol=1e-6)
    flats = flat_points(ripple)
    assert len(flats.weights) == count
    np.testing.assert_allclose(flats.derivatives, 0, atol=1e-4)
    assert flats.losses.argmin() == count // 2
