"""The softmax loss, or cross-entropy: L_i = −ln p_y, where p_j = exp(s_j) / Σ exp(s)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.model.formula import Equation, Formula, Number, Series, call
from linearlens.engine.model.losses.base import Loss, checked

# If a score is further than this from 0, the working subtracts the largest score first, because the
# exponentials would be too large or too small to write out.
PLAIN_SCORE = 30


def probabilities(scores: Floats) -> Floats:
    """The softmax of each row. Subtracting the largest score first prevents overflow."""
    exponentials: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    exponentials /= exponentials.sum(axis=1, keepdims=True)
    return exponentials


@dataclass(frozen=True)
class Softmax(Loss):
    title = "Softmax"
    also_called = "cross-entropy"
    stages = ("exp", "p")
    shortcut = "exponentials"

    def values(self, scores: Floats, labels: Ints) -> Floats:
        """−ln p_y = ln of the sum over j of exp(s_j − s_y)."""
        excess = -self.score_differences(scores, labels)
        largest = np.arange(len(excess)), excess.argmax(axis=1)
        # The log-sum-exp trick prevents overflow, and `log1p` keeps the digits of a tiny loss.
        others = np.exp(excess - excess[largest][:, None])
        others[largest] = 0
        losses: Floats = excess[largest] + np.log1p(others.sum(axis=1))
        return losses

    def slopes(self, scores: Floats, labels: Ints) -> Floats:
        """The derivatives are the probabilities minus the one-hot target."""
        slopes = probabilities(scores)
        slopes[np.arange(len(labels)), labels] -= 1
        return slopes

    def rate_factor(self, classes: int) -> float:
        return 6.0

    def working(self, scores: Floats, label: int) -> list[Equation]:
        loss = Number(self.value(scores, label), "L_i")
        s = scores.astype(float)
        own = Number(s.item(label), "s_y")
        top = Number(float(s.max()), "s_max")
        if np.abs(s).max() > PLAIN_SCORE:
            shifted = np.exp(s - top.value).tolist()
            total = Series("sum", "j", shifted, lambda j: call("exp", Number(s[j], "s_j") - top))
            return [Equation("Example’s loss", loss, top - own + call("ln", total))]
        total = Series("sum", "j", np.exp(s).tolist(), lambda j: call("exp", Number(s[j], "s_j")))
        p = probabilities(s[None]).item(label)
        return [
            Equation("Probability", Number(p, "p_y"), call("exp", own) / total),
            Equation("Example’s loss", loss, -call("ln", Number(p, "p_y", near=1))),
        ]

    def slope_working(self, scores: Floats, label: int, klass: int) -> Formula:
        p = Number(probabilities(scores[None]).item(klass), "p_k")
        return p - Number(int(klass == label), "[k = y]")


def softmax_loss(scores: ArrayLike, labels: ArrayLike) -> Floats:
    """The cross-entropy of each example: −ln of the probability of its correct class.

    Args:
        scores: (N, K), a row of class scores (logits) for each example.
        labels: The N correct classes, numbered from 0.

    Example:
        >>> softmax_loss([[3.2, 5.1, -1.7], [1.3, 4.9, 2.0]], [0, 1]).round(2).tolist()
        [2.04, 0.08]
    """
    return Softmax().values(*checked(scores, labels))
