"""The multiclass SVM loss: L_i = Σ over j ≠ y of max(0, s_j − s_y + ε)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.common.checks import number
from linearlens.engine.model.choice import setting
from linearlens.engine.model.formula import Formula, Number
from linearlens.engine.model.losses.base import checked
from linearlens.engine.model.losses.hinge import HingeLoss


@dataclass(frozen=True)
class Svm(HingeLoss):
    squared: bool = setting(
        False,
        "Squared hinge",
        "Square each hinge term, so that large margin violations count far more than small ones.",
    )

    title = "SVM"
    also_called = "hinge loss"
    shortcut = "hinges"

    @property
    def power(self) -> int:
        return 2 if self.squared else 1

    def slopes(self, scores: Floats, labels: Ints) -> Floats:
        """A margin violation adds to its class's derivative, and subtracts from class y's."""
        shortfall = np.maximum(self.margin - self.score_differences(scores, labels), 0)
        slopes: Floats = 2 * shortfall if self.squared else np.sign(shortfall)
        true = np.arange(len(labels)), labels
        slopes[true] = 0
        slopes[true] = -slopes.sum(axis=1)
        return slopes

    def rate_factor(self, classes: int) -> float:
        return (0.25 if self.squared else 1.0) / max(1, classes / 10)

    def slope_working(self, scores: Floats, label: int, klass: int) -> Formula:
        hinges = Svm(self.margin, False).terms_of(scores, label)
        if klass != label:
            own = hinges.item(klass)
            return 2 * Number(own, "m_k") if self.squared else Number(int(own > 0), "[m_k > 0]")
        if self.squared:
            return -2 * Number(float(hinges.sum()), "Σ_j m_j")
        return -Number(int(np.count_nonzero(hinges)), "Σ_j [m_j > 0]")


def hinge_loss(
    scores: ArrayLike, labels: ArrayLike, margin: float = 1.0, squared: bool = False
) -> Floats:
    """The multiclass SVM loss of each example.

    Args:
        scores: (N, K), a row of class scores for each example.
        labels: The N correct classes, numbered from 0.
        margin: How far the correct class's score must exceed each other score.
        squared: Whether to square each hinge term.

    Example:
        >>> hinge_loss([[3.2, 5.1, -1.7], [1.3, 4.9, 2.0]], [0, 1]).round(2).tolist()
        [2.9, 0.0]
    """
    return Svm(number(margin, "margin", 0), squared).values(*checked(scores, labels))
