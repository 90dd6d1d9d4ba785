"""Momentum: v = μ v + g, and the direction is d = v."""

from dataclasses import dataclass

from linearlens.engine.common.arrays import Floats
from linearlens.engine.model.choice import Span, setting
from linearlens.engine.model.formula import Equation, Number
from linearlens.engine.model.optimizers.base import Memory, Optimizer, Update


@dataclass(frozen=True)
class Momentum(Optimizer):
    momentum: float = setting(
        0.9,
        "Momentum μ",
        "The fraction of the previous velocity that carries into the next step.",
        Span(0, 0.99),
        below=1,
        sweep=(0.0, 0.5, 0.9, 0.99),
    )

    title = "Momentum"
    remembers = ("velocity",)

    def update(self, gradient: Floats, memory: Memory, count: int) -> tuple[Floats, Memory]:
        velocity = self.carried(memory)
        velocity += gradient
        return velocity, (velocity,)

    def carried(self, memory: Memory) -> Floats:
        return self.momentum * memory[0]

    def rate_factor(self) -> float:
        # A steady gradient builds up a velocity of g / (1 − μ), which a lower rate offsets.
        return min(1, 1.5 * (1 - self.momentum))

    def working(self, update: Update) -> list[Equation]:
        carried = Number(self.momentum, "μ") * Number(update.old[0], "v")
        return [Equation("Velocity", Number(update.new[0], "v"), carried + update.g)]
