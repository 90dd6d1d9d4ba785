"""Stochastic gradient descent (SGD): the direction is the gradient, d = g.

On a full batch it is plain gradient descent.
"""

from dataclasses import dataclass

from linearlens.engine.common.arrays import Floats
from linearlens.engine.model.formula import Equation
from linearlens.engine.model.optimizers.base import Memory, Optimizer, Update


@dataclass(frozen=True)
class Sgd(Optimizer):
    title = "SGD"
    also_called = "gradient descent"

    def update(self, gradient: Floats, memory: Memory, count: int) -> tuple[Floats, Memory]:
        return gradient, ()

    def working(self, update: Update) -> list[Equation]:
        return []
