"""Crammer and Singer's SVM: L_i = the largest over j ≠ y of max(0, s_j − s_y + ε).

Only the highest-scoring incorrect class counts, and a tie goes to the first. With ε = 0 it is the
perceptron loss.
"""

from dataclasses import dataclass

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.model.formula import Formula, Number
from linearlens.engine.model.losses.hinge import HingeLoss


@dataclass(frozen=True)
class CrammerSinger(HingeLoss):
    title = "Crammer-Singer"
    combined_by = "max"

    def slopes(self, scores: Floats, labels: Ints) -> Floats:
        """The derivative is 1 for the worst margin violation, if any, and −1 for class y."""
        terms = self.terms(scores, labels)
        rows = np.arange(len(labels))
        worst = terms.argmax(axis=1)
        slopes = np.zeros_like(scores)
        slopes[rows, worst] = pushes = np.sign(terms[rows, worst])
        slopes[rows, labels] = -pushes
        return slopes

    def rate_factor(self, classes: int) -> float:
        return 3.0

    def slope_working(self, scores: Floats, label: int, klass: int) -> Formula:
        terms = self.terms_of(scores, label)
        costs = Number(int(terms.max() > 0), "[L_i > 0]")
        if klass == label:
            return -costs
        return Number(int(klass == terms.argmax()), "[m_k = max_j m_j]") * costs
