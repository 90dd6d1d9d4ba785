"""RMSProp: s = ρ s + (1 − ρ) g², and the direction is d = g / (√s + δ).

Unlike Adagrad, it forgets old gradients.
"""

from dataclasses import dataclass

import numpy as np

from linearlens.engine.common.arrays import Floats
from linearlens.engine.model.formula import Equation, Number, call
from linearlens.engine.model.optimizers.base import Memory, Optimizer, Update

RHO = 0.99
DELTA = 1e-8


@dataclass(frozen=True)
class RmsProp(Optimizer):
    title = "RMSProp"
    remembers = ("mean square",)
    is_adaptive = True

    def update(self, gradient: Floats, memory: Memory, count: int) -> tuple[Floats, Memory]:
        square = RHO * memory[0] + (1 - RHO) * gradient**2
        return gradient / (np.sqrt(square) + DELTA), (square,)

    def working(self, update: Update) -> list[Equation]:
        g = update.g
        s = Number(update.new[0], "s")
        rho = Number(RHO, "ρ")
        return [
            Equation("Mean square", s, rho * Number(update.old[0], "s") + (1 - rho) * g**2),
            Equation("Direction", update.d, g / (call("sqrt", s) + Number(DELTA, "δ"))),
        ]
