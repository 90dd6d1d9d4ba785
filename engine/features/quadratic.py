"""A row's values, their squares and their products, which make the decision boundary a conic."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np

from linearlens.engine.common.arrays import Array, Floats
from linearlens.engine.common.progress import Progress
from linearlens.engine.features.base import Extractor, Feature

# 40 columns make 860 features.
MOST_COLUMNS = 40


class Quadratic(Feature):
    title = "Quadratic"
    is_raw = False

    def refusal(self, shape: tuple[int, ...]) -> str | None:
        if len(shape) == 1 and shape[0] <= MOST_COLUMNS:
            return None
        has = f"has {shape[0]:,}" if len(shape) == 1 else "is of images"
        return f"needs rows of at most {MOST_COLUMNS} values, and this data {has}"

    def fit(self, train: Array) -> Extractor:
        return Extractor(_expand, {"factors": np.array(_factors(train.shape[1]))})

    def name_of(self, index: int, columns: Sequence[str]) -> str:
        if index < len(columns):
            return columns[index]
        first, second = _factors(len(columns))[index - len(columns)]
        return f"{columns[first]}²" if first == second else f"{columns[first]}·{columns[second]}"


@cache
def _factors(count: int) -> list[tuple[int, int]]:
    """The pair of columns that each feature multiplies: the squares first, then the products."""
    return [(column, column) for column in range(count)] + list(combinations(range(count), 2))


def _expand(rows: Array, progress: Progress) -> Floats:
    count = rows.shape[1]
    factors = _factors(rows.shape[1])
    features = np.empty((len(rows), count + len(factors)))
    features[:, :count] = rows
    for index, (first, second) in enumerate(factors):
        progress(index / len(factors))
        features[:, count + index] = features[:, first] * features[:, second]
    return features
