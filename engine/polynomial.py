"""Fitting a polynomial to a few points, to show underfitting and overfitting.

A fit minimizes the mean of (f(x) - y)², plus l2 times the sum of its squared coefficients. As with
a classifier's bias, the constant is not regularized. Points are (N, 2) rows of x and y.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.polynomial import polynomial
from numpy.typing import ArrayLike

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Floats, frozen, seeded
from linearlens.engine.common.errors import LensError

DEGREES = range(10)
TRAIN_POINTS = 10
TEST_POINTS = 100
NOISE = 0.2
LARGEST_COORDINATE = 1e6
# A drawn curve is clipped to ± this, because an overfitted one could otherwise swamp the plot.
LARGEST_DRAWN = 1e3
MOST_DRAWN = 1_000_000


class Points(NamedTuple):
    train: Floats
    test: Floats


@dataclass(frozen=True, eq=False)
class Fit:
    """A polynomial, whose `coefficients` multiply 1, x, x², and so on."""

    coefficients: Floats

    @property
    def degree(self) -> int:
        return len(self.coefficients) - 1

    def __call__(self, x: ArrayLike) -> Floats:
        return np.asarray(polynomial.polyval(checks.finite_array(x, "x"), self.coefficients), float)

    def loss(self, points: ArrayLike) -> float:
        """The mean squared error, without regularization."""
        x, y = _checked(points).T
        return float(np.mean((self(x) - y) ** 2))

    def curve(self, left: float = -1.0, right: float = 1.0, count: int = 400) -> Floats:
        """The polynomial as a line to draw, with (count, 2) points."""
        left, right = checks.number(left, "left"), checks.number(right, "right")
        x = np.linspace(left, right, checks.whole_number(count, "count", 2, MOST_DRAWN))
        return np.column_stack([x, self(x).clip(-LARGEST_DRAWN, LARGEST_DRAWN)])

    def residuals(self, points: ArrayLike) -> Floats:
        """(N, 2, 2): the segment from each point to the curve."""
        rows = _checked(points)
        return np.stack([rows, np.column_stack([rows[:, 0], self(rows[:, 0])])], axis=1)


class DegreeResult(NamedTuple):
    fit: Fit
    train_loss: float
    test_loss: float


# The cubic that the points come from.
TRUTH = Fit(frozen(np.array([0.0, -1.9, 0.3, 3.0])))


def noisy_points(seed: int = 2, noise: float = NOISE) -> Points:
    """Points on `TRUTH` with noise in y, spread over x from -1 to 1.

    Args:
        seed: Fixes the points.
        noise: The standard deviation of the noise.

    Example:
        >>> train, test = noisy_points()
        >>> train.shape[1]
        2
    """
    random = seeded(checks.whole_number(seed, "seed"))
    noise = checks.number(noise, "noise", 0, LARGEST_DRAWN)

    def draw(count: int) -> Floats:
        x = (np.arange(count) + random.uniform(0.2, 0.8, count)) * 2 / count - 1
        return frozen(np.column_stack([x, TRUTH(x) + noise * random.standard_normal(count)]))

    return Points(draw(TRAIN_POINTS), draw(TEST_POINTS))


def fit_polynomial(points: ArrayLike, degree: int, l2: float = 0.0) -> Fit:
    """The least-squares fit. Where points share an x, it passes between them."""
    x, y = _checked(points).T
    degree = checks.whole_number(degree, "degree", 0, DEGREES[-1])
    l2 = checks.number(l2, "l2, the L2 regularization strength,", 0)
    # Ridge regression as least squares: each extra row pulls one coefficient toward zero. Scaling
    # the columns to equal length, and avoiding the normal equations, keeps degree 9 accurate.
    regularizer = np.sqrt(l2 * len(x)) * np.eye(degree + 1)[1:]
    powers = np.vstack([polynomial.polyvander(x, degree), regularizer])
    lengths = np.linalg.norm(powers, axis=0)
    lengths[lengths == 0] = 1
    scaled = np.linalg.lstsq(powers / lengths, np.pad(y, (0, degree)))[0]
    return Fit(frozen(scaled / lengths))


def fit_every_degree(train: ArrayLike, test: ArrayLike, l2: float = 0.0) -> list[DegreeResult]:
    """Fit a polynomial of each degree from 0 to 9, and give each with its two losses.

    Args:
        train: The (x, y) points to fit.
        test: The points on which the fits are only measured.
        l2: The strength of the L2 regularization.

    Example:
        >>> results = fit_every_degree(*noisy_points())
        >>> fit, train_loss, test_loss = results[9]
        >>> fit.degree, train_loss < test_loss
        (9, True)
    """
    train = _checked(train, "train")
    test = _checked(test, "test")
    fits = [fit_polynomial(train, degree, l2) for degree in DEGREES]
    return [DegreeResult(fit, fit.loss(train), fit.loss(test)) for fit in fits]


def _checked(points: ArrayLike, name: str = "points") -> Floats:
    rows = checks.numeric(points, name).astype(float)
    if rows.shape[1:] != (2,) or not len(rows):
        raise LensError(f"{name} must be one or more rows of x and y, not shape {rows.shape}.")
    if not (np.abs(rows) <= LARGEST_COORDINATE).all():
        raise LensError(f"{name} must be finite numbers within {LARGEST_COORDINATE:,.0f} of zero.")
    return rows
