"""Adagrad: s = s + g², and the direction is d = g / (√s + δ).

A weight's steps shrink as its gradients add up.
"""

from dataclasses import dataclass

import numpy as np

from linearlens.engine.common.arrays import Floats
from linearlens.engine.model.formula import Equation, Number, call
from linearlens.engine.model.optimizers.base import Memory, Optimizer, Update

DELTA = 1e-10


@dataclass(frozen=True)
class Adagrad(Optimizer):
    title = "Adagrad"
    remembers = ("sum of squares",)
    is_adaptive = True

    def update(self, gradient: Floats, memory: Memory, count: int) -> tuple[Floats, Memory]:
        total = memory[0] + gradient**2
        return gradient / (np.sqrt(total) + DELTA), (total,)

    def rate_factor(self) -> float:
        # Its steps keep shrinking, so they start larger.
        return 8.0

    def working(self, update: Update) -> list[Equation]:
        g = update.g
        s = Number(update.new[0], "s")
        return [
            Equation("Sum of squares", s, Number(update.old[0], "s") + g**2),
            Equation("Direction", update.d, g / (call("sqrt", s) + Number(DELTA, "δ"))),
        ]
