"""Adam: m = β₁ m + (1 − β₁) g, s = β₂ s + (1 − β₂) g², and the direction is d = m̂ / (√ŝ + δ).

m̂ and ŝ are m and s divided by 1 − βᵗ. This bias correction makes up for their starting at zero.
"""

from dataclasses import dataclass

import numpy as np

from linearlens.engine.common.arrays import Floats
from linearlens.engine.model.formula import Equation, Number, call
from linearlens.engine.model.optimizers.base import Memory, Optimizer, Update

BETA1 = 0.9
BETA2 = 0.999
DELTA = 1e-8


@dataclass(frozen=True)
class Adam(Optimizer):
    title = "Adam"
    remembers = ("mean", "square")
    is_adaptive = True

    def update(self, gradient: Floats, memory: Memory, count: int) -> tuple[Floats, Memory]:
        mean = BETA1 * memory[0] + (1 - BETA1) * gradient
        square = BETA2 * memory[1] + (1 - BETA2) * gradient**2
        mean_hat = mean / (1 - BETA1**count)
        square_hat = square / (1 - BETA2**count)
        return mean_hat / (np.sqrt(square_hat) + DELTA), (mean, square)

    def working(self, update: Update) -> list[Equation]:
        g, old, new, d, t = update
        beta1 = Number(BETA1, "β_1")
        beta2 = Number(BETA2, "β_2")
        m = Number(new[0], "m")
        s = Number(new[1], "s")
        m_hat = Number(m.value / (1 - BETA1**t.value), "m̂")
        s_hat = Number(s.value / (1 - BETA2**t.value), "ŝ")
        count = f"(t = {t.value:,} counts Adam’s steps)"
        return [
            Equation("Mean", m, beta1 * Number(old[0], "m") + (1 - beta1) * g),
            Equation("Mean square", s, beta2 * Number(old[1], "s") + (1 - beta2) * g**2),
            Equation("Corrected", m_hat, m / (1 - beta1**t), count),
            Equation("Corrected", s_hat, s / (1 - beta2**t)),
            Equation("Direction", d, m_hat / (call("sqrt", s_hat) + Number(DELTA, "δ"))),
        ]
