"""The ROC curve of a two-class classifier: its error rates at each decision threshold."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints


def score_differences(scores: Floats, positive: int) -> Floats:
    """The positive class's score minus the other's, which is what a threshold is set on."""
    return np.subtract(scores[:, positive], scores[:, 1 - positive], dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Roc:
    """An ROC curve, from the highest threshold to the lowest.

    Each threshold lies between two examples' score differences, or beyond them all.
    """

    thresholds: Floats
    false_positive_rates: Floats
    true_positive_rates: Floats

    @classmethod
    def of(cls, differences: Floats, is_positive: Ints) -> Self | None:
        """The ROC curve of these score differences, or None unless both classes have examples."""
        if is_positive.all() or not is_positive.any():
            return None
        values, places = np.unique(-differences, return_inverse=True)
        # How far the first and last thresholds lie outside the range of the differences.
        gap = (values[-1] - values[0]) / 100 or 1.0
        between = (values[:-1] + values[1:]) / 2
        thresholds = -np.concatenate([values[:1] - gap, between, values[-1:] + gap])

        def rates(rows: Ints) -> Floats:
            counts = np.bincount(rows, minlength=len(values))
            shares: Floats = np.append(0, counts.cumsum()) / len(rows)
            return shares

        return cls(thresholds, rates(places[is_positive == 0]), rates(places[is_positive == 1]))

    @cached_property
    def area(self) -> float:
        """The area under the curve (AUC)."""
        heights = (self.true_positive_rates[:-1] + self.true_positive_rates[1:]) / 2
        return float(np.diff(self.false_positive_rates) @ heights)

    def threshold_near(self, false_positive_rate: float, true_positive_rate: float) -> float:
        """The threshold of the point of the curve that is nearest to these rates."""
        distances = np.hypot(
            self.false_positive_rates - false_positive_rate,
            self.true_positive_rates - true_positive_rate,
        )
        return float(self.thresholds[distances.argmin()])
