"""Gradient descent with one weight, on L = (w - 6)² / 2.

From w = 12, a step at learning rate 1/3 lands on 10. A `ripple` of r adds r (1 - cos(w - 6)), which
can give the loss local minima and maxima besides its global minimum.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Floats, frozen, seeded
from linearlens.engine.settings import LARGEST_VALUE, Settings

BEST_WEIGHT = 6.0
START = 12.0
RATE = 1 / 3
# A path ends before it goes further than this from the minimum.
FURTHEST = 1e4
MOST_STEPS = 100_000
MOST_RIPPLE = 50


@dataclass(frozen=True, eq=False)
class Path:
    """The weights that were visited, in order. For gradient descent, the first is the start."""

    weights: Floats
    diverged: bool = False
    ripple: float = 0.0

    @property
    def losses(self) -> Floats:
        return loss(self.weights, self.ripple)

    @property
    def derivatives(self) -> Floats:
        return derivative(self.weights, self.ripple)

    @property
    def moves(self) -> Floats:
        """What each step added to the weight."""
        return np.diff(self.weights)

    def best_so_far(self) -> "Path":
        """This path with each weight replaced by the best one found up to then.

        Example:
            >>> losses = guess(tries=20).best_so_far().losses
            >>> bool((np.diff(losses) <= 0).all())
            True
        """
        losses = self.losses
        records = np.where(losses == np.minimum.accumulate(losses), np.arange(len(losses)), 0)
        return replace(self, weights=frozen(self.weights[np.maximum.accumulate(records)]))


def loss(weight: ArrayLike, ripple: float = 0.0) -> Floats:
    """The loss L = (w − 6)² / 2, plus any ripple.

    Args:
        weight: One value of w, or an array of them.
        ripple: The height of the waves that add local minima to the loss, up to 50.

    Example:
        >>> loss([6, 12]).tolist()
        [0.0, 18.0]
    """
    offset = checks.finite_array(weight, "weight") - BEST_WEIGHT
    losses: Floats = offset**2 / 2 + _checked(ripple) * (1 - np.cos(offset))
    return losses


def derivative(weight: ArrayLike, ripple: float = 0.0) -> Floats:
    """The derivative dL/dw = w − 6, plus that of any ripple."""
    offset = checks.finite_array(weight, "weight") - BEST_WEIGHT
    derivatives: Floats = offset + _checked(ripple) * np.sin(offset)
    return derivatives


def flat_points(ripple: float = 0.0) -> Path:
    """The stationary points, from the left.

    Minima and maxima alternate, starting with a minimum.

    Args:
        ripple: The height of the waves that add local minima to the loss, up to 50.

    Example:
        >>> flat_points().weights.round(3).tolist()
        [6.0]
    """
    # The derivative, offset + ripple × sin(offset), can be 0 only where |offset| ≤ ripple.
    weights = BEST_WEIGHT + (_checked(ripple) + 1) * np.linspace(-1, 1, 20_000)
    derivatives = derivative(weights, ripple)
    # Find where the derivative changes sign, and interpolate linearly to its zero.
    before = np.flatnonzero(np.diff(derivatives > 0))
    share = derivatives[before] / (derivatives[before] - derivatives[before + 1])
    return Path(frozen(weights[before] + share * (weights[1] - weights[0])), ripple=ripple)


def curve(left: float = -4.0, right: float = 16.0, count: int = 200, ripple: float = 0.0) -> Floats:
    """The loss as a line to draw, with (count, 2) points."""
    left, right = checks.number(left, "left"), checks.number(right, "right")
    weights = np.linspace(left, right, checks.whole_number(count, "count", 2, MOST_STEPS))
    return np.column_stack([weights, loss(weights, ripple)])


def tangent(weight: float, reach: float = 2.0, ripple: float = 0.0) -> Floats:
    """(2, 2): the ends of the tangent at a weight, `reach` to either side."""
    weight = checks.number(weight, "weight")
    reach = checks.number(reach, "reach", 0)
    offsets = np.array([-reach, reach])
    return np.column_stack(
        [weight + offsets, loss(weight, ripple) + derivative(weight, ripple) * offsets]
    )


def descend(
    start: float = START,
    rate: float = RATE,
    steps: int = 20,
    settings: Settings | None = None,
    ripple: float = 0.0,
) -> Path:
    """Run gradient descent on the loss of one weight.

    Args:
        start: The first value of the weight.
        rate: The learning rate.
        steps: How many steps to take.
        settings: The source of the optimizer and the schedule.
        ripple: The height of the waves that add local minima to the loss, up to 50.

    Example:
        >>> descend(start=12, rate=0.5, steps=3).weights.tolist()
        [12.0, 9.0, 7.5, 6.75]
    """
    start = checks.number(start, "start", BEST_WEIGHT - FURTHEST, BEST_WEIGHT + FURTHEST)
    rate = checks.number(rate, "rate", 0, LARGEST_VALUE)
    steps = checks.whole_number(steps, "steps", 0, MOST_STEPS)
    if settings is not None:
        checks.instance(settings, "settings", Settings)
    settings = (settings or Settings()).changed(learning_rate=rate)
    optimizer = settings.update_rule
    memory = optimizer.empty_memory(np.zeros(1))
    weights = [float(start)]
    for count in range(1, steps + 1):
        direction, memory = optimizer.update(derivative(weights[-1:], ripple), memory, count)
        moved = weights[-1] - rate * settings.rate_schedule.factor(count - 1) * direction.item()
        if abs(moved - BEST_WEIGHT) > FURTHEST:
            break
        weights.append(moved)
    return Path(frozen(np.array(weights)), len(weights) <= steps, _checked(ripple))


def guess(
    tries: int = 20, seed: int = 0, left: float = -4.0, right: float = 16.0, ripple: float = 0.0
) -> Path:
    """Random search: weights drawn uniformly from a range, without using the derivative.

    Args:
        tries: How many weights to draw.
        seed: Fixes the draws.
        left: The lowest weight that can be drawn.
        right: The highest.
        ripple: The height of the waves that add local minima to the loss, up to 50.

    Example:
        >>> len(guess(tries=5).weights)
        5
    """
    tries = checks.whole_number(tries, "tries", 0, MOST_STEPS)
    left, right = checks.number(left, "left"), checks.number(right, "right")
    random = seeded(checks.whole_number(seed, "seed"))
    return Path(frozen(random.uniform(left, right, tries)), ripple=_checked(ripple))


def _checked(ripple: float) -> float:
    return checks.number(ripple, "ripple", 0, MOST_RIPPLE)
