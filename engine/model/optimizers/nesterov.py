"""Nesterov's momentum: v = μ v + g, and the direction is d = g + μ v."""

from dataclasses import dataclass

from linearlens.engine.common.arrays import Floats
from linearlens.engine.model.formula import Equation, Number
from linearlens.engine.model.optimizers.base import Memory, Update
from linearlens.engine.model.optimizers.momentum import Momentum


@dataclass(frozen=True)
class Nesterov(Momentum):
    title = "Nesterov"

    def update(self, gradient: Floats, memory: Memory, count: int) -> tuple[Floats, Memory]:
        velocity, memory = super().update(gradient, memory, count)
        return gradient + self.momentum * velocity, memory

    def working(self, update: Update) -> list[Equation]:
        (velocity,) = super().working(update)
        ahead = update.g + Number(self.momentum, "μ") * velocity.result
        return [velocity, Equation("Look ahead", update.d, ahead)]
