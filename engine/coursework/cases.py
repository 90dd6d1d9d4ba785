"""Inputs that expose mistakes in a loss.

No hinge term is exactly at its kink, where correct code may give either of two gradients.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common.arrays import Floats, Ints, seeded
from linearlens.engine.data.worked import worked_svm

# The regularization strength avoids 1, 2 and 1/2, each of which would hide a wrong factor.
REG = 0.3


class Case(NamedTuple):
    """The arguments for one call of a loss. `w` is (D, K) and `x` is (N, D)."""

    title: str
    w: Floats
    x: Floats
    y: Ints

    @property
    def scores(self) -> Floats:
        return self.x @ self.w

    def as_scores(self) -> "Case":
        """The case for a loss that takes scores: with X the identity, W is the scores."""
        return Case(self.title, self.scores, np.eye(len(self.y)), self.y)


def _case(title: str, w: ArrayLike, x: ArrayLike, y: ArrayLike) -> Case:
    return Case(title, np.array(w, float), np.array(x, float), np.array(y, np.int64))


def _lecture() -> Case:
    data = worked_svm()
    assert data.start is not None
    return _case("the lecture’s table", data.start[:, :-1].T, data.train.x, data.train.y)


def _random_case(count: int, width: int, unit: float, has_ties: bool) -> Case:
    """A random ten-class case. Scores are multiples of `unit`, so no two differ by exactly 1."""
    random = seeded(count)
    w = random.randint(-1, 2, (width, 10)) * unit
    if has_ties:
        w[:, 5:] = w[:, :5]
    x = random.randint(-2, 3, (count, width))
    y = random.permutation(np.arange(count) % 10)
    return _case(f"a batch of {count} examples, with {width:,} inputs and 10 classes", w, x, y)


@cache
def ten_class_cases() -> tuple[Case, ...]:
    """Two small cases like a real batch: every class occurs, and inputs outnumber examples."""
    return _random_case(12, 15, 3 / 16, False), _random_case(13, 15, 3 / 16, True)


@cache
def assignment_cases() -> tuple[Case, ...]:
    """The sizes of CS231n's development set and of its training batches."""
    return _random_case(500, 3073, 3 / 256, False), _random_case(200, 3073, 3 / 256, True)


_W = [[0.5, -1.0, 0.2], [1.0, 0.4, -0.3]]
# N, D and K all differ, so its arrays can be multiplied in only one orientation.
UNEVEN = _case(
    "five examples",
    [*_W, [-0.6, 0.1, 0.7], [0.2, 0.9, -0.4]],
    [[1, 2, 0, -1], [-2, 1, 1, 1], [0, -1, 2, -1], [2, 0, -1, 1], [1, 1, 3, 2]],
    [0, 1, 2, 2, 0],
)
# The smallest comes first, and the one whose sizes all differ comes last.
CASES = (
    _case("one example", _W, [[2, 1]], [2]),
    _case("two examples", _W, [[2, 1], [-1, 2]], [2, 1]),
    _lecture(),
    _case(
        "tied scores",
        [[1.0, 1, 1], [0.5, -2, 0.5]],
        [[1.0, 0], [0.0, 1], [2.0, 1], [0, -0.25]],
        [0, 1, 2, 0],
    ),
    UNEVEN,
)
# Two classes, with a single column of weights. The first input is the intercept's 1.
LOGISTIC_CASES = (
    _case("two examples", [[0.5], [-1.0], [0.3]], [[1.0, 2, 1], [1, -1, 0.5]], [1, 0]),
    _case(
        "five examples",
        [[-0.7], [0.4], [1.1]],
        np.array([[1, 2, 0], [1, -1, 1], [1, 0, -2], [1, 3, 1], [1, 0.5, 2]]),
        [0, 1, 0, 1, 1],
    ),
)


def large_score_cases(like: Case) -> tuple[Case, Case, Case]:
    """Copies of `like` whose first input gives scores that overflow a careless softmax.

    In the first, all scores are near 1,000. In the second, each example's scores are far apart.
    In the third, only one example's are large, which a shift shared by the batch cannot handle.
    """
    rows = np.arange(len(like.y))

    def with_first_input(title: str, weights: ArrayLike, values: ArrayLike, y: Ints) -> Case:
        w = like.w.copy()
        x = like.x.copy()
        w[0] = weights
        x[:, 0] = values
        return Case(title, w, x, y)

    # The correct class has the top score, so that correct code never takes the logarithm of 0.
    far_apart = np.where(np.arange(like.w.shape[1]) == 0, 1000, -500)
    return (
        with_first_input("large scores", 1000, 1, like.y),
        with_first_input("scores that are far apart", far_apart, 1, np.zeros_like(like.y)),
        with_first_input("large scores beside small ones", 1000, rows == 0, like.y),
    )
