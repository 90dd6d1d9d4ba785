"""One against all: L_i = Σ over all j of max(0, ε − t_j s_j).

Here t is 1 for the correct class and −1 for the others. Each class is its own two-way SVM, so
scores are compared with 0, not with each other.
"""

from dataclasses import dataclass

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.model.formula import Formula, Number, call
from linearlens.engine.model.losses.hinge import HingeLoss


@dataclass(frozen=True)
class OneVsAll(HingeLoss):
    title = "One-vs-all"
    shortcut = "hinges"
    over = "j"
    correct_class_has_term = True
    # Every bias has to travel to about −ε, which takes larger steps.
    adaptive_rate_factor = 4.0
    difference_name = "t_j s_j"
    difference_meaning = "how far class j’s score is on its own side of 0"

    def score_differences(self, scores: Floats, labels: Ints) -> Floats:
        return _targets(scores, labels) * scores

    def slopes(self, scores: Floats, labels: Ints) -> Floats:
        """The derivative is −t_j for each score inside the margin, and 0 for the others."""
        slopes: Floats = -_targets(scores, labels) * np.sign(self.terms(scores, labels))
        return slopes

    def rate_factor(self, classes: int) -> float:
        return 3.0

    def term_working(self, scores: Floats, label: int, klass: int) -> Formula:
        sign = Number(1 if klass == label else -1, "t_j")
        return call("max", 0, Number(self.margin, "ε") - sign * Number(scores.item(klass), "s_j"))

    def slope_working(self, scores: Floats, label: int, klass: int) -> Formula:
        costs = self.terms_of(scores, label).item(klass) > 0
        return -(Number(1 if klass == label else -1, "t_k") * Number(int(costs), "[m_k > 0]"))


def _targets(scores: Floats, labels: Ints) -> Floats:
    targets = np.full_like(scores, -1)
    targets[np.arange(len(labels)), labels] = 1
    return targets
