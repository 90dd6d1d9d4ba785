"""Small inputs that expose mistakes in a loss. No hinge is at its kink, where slopes may differ."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.data.worked import worked_svm

# Not 1, 2 or a half, each of which would hide a wrong factor.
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


def _case(title: str, w: ArrayLike, x: ArrayLike, y: ArrayLike) -> Case:
    return Case(title, np.array(w, float), np.array(x, float), np.array(y, np.int64))


def _lecture() -> Case:
    data = worked_svm()
    assert data.start is not None
    return _case("the lecture’s table", data.start[:, :-1].T, data.train.x, data.train.y)


_W = [[0.5, -1.0, 0.2], [1.0, 0.4, -0.3]]
# N, D and K all differ, so it can be multiplied out in only one way.
UNEVEN = _case(
    "five examples",
    [*_W, [-0.6, 0.1, 0.7], [0.2, 0.9, -0.4]],
    [[1, 2, 0, -1], [-2, 1, 1, 1], [0, -1, 2, -1], [2, 0, -1, 1], [1, 1, 3, 2]],
    [0, 1, 2, 2, 0],
)
# The smallest first.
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
# Each row's scores are close together, so every probability is an ordinary number.
_LARGE = [[1000.0, 1001, 999.5], [0.5, -1, 1]]
ALL_LARGE = _case("large scores", _LARGE, [[1, 0], [1, 1]], [0, 2])
ONE_LARGE = _case("large scores beside small ones", _LARGE, [[1, 0], [0, 1]], [0, 2])
