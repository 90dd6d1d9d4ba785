"""The focal loss: L_i = −(1 − p_y)^gamma ln p_y. With gamma = 0 it is the cross-entropy."""

from dataclasses import dataclass

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.model.choice import Span, setting
from linearlens.engine.model.losses.base import Loss
from linearlens.engine.model.losses.softmax import Softmax


@dataclass(frozen=True)
class Focal(Loss):
    gamma: float = setting(2.0, "Focusing", "How much less an easy example counts.", Span(0, 5))

    title = "Focal"

    def values(self, scores: Floats, labels: Ints) -> Floats:
        entropy = Softmax().values(scores, labels)
        losses: Floats = (-np.expm1(-entropy)) ** self.gamma * entropy
        return losses

    def slopes(self, scores: Floats, labels: Ints) -> Floats:
        entropy = np.maximum(Softmax().values(scores, labels), 1e-30)
        doubt = -np.expm1(-entropy)
        by_entropy = doubt**self.gamma * (1 + self.gamma * (1 - doubt) * entropy / doubt)
        slopes: Floats = Softmax().slopes(scores, labels) * by_entropy[:, None]
        return slopes
