"""Learning rate schedules. Each gives a factor that multiplies the learning rate.

t counts the steps since the learning rate, the schedule or its settings last changed.
"""

import math
from dataclasses import dataclass

from linearlens.engine.model.choice import Choice, Span, setting
from linearlens.engine.model.formula import Formula, Number, call


@dataclass(frozen=True)
class Schedule(Choice):
    title = "Constant"

    def factor(self, t: int) -> float:
        return 1.0

    def working(self, rate: Number, t: Number) -> Formula | None:
        """The scheduled learning rate as a formula, or None if there is nothing to write out."""
        return None


@dataclass(frozen=True)
class Decay(Schedule):
    decay_steps: int = setting(
        500,
        "Decay steps T",
        "The number of steps after which the learning rate has halved or, with cosine decay, "
        "reached zero.",
        Span(10, 10_000, log=True),
        at_least=1,
        sweep=(30, 100, 300, 1000),
    )

    def periods(self, t: Number) -> Formula:
        return t / Number(self.decay_steps, "T")


@dataclass(frozen=True)
class StepDecay(Decay):
    title = "Step decay"

    def factor(self, t: int) -> float:
        return 0.5 ** (t // self.decay_steps)

    def working(self, rate: Number, t: Number) -> Formula:
        return rate * 0.5 ** call("floor", self.periods(t))


@dataclass(frozen=True)
class InverseDecay(Decay):
    title = "Inverse decay"

    def factor(self, t: int) -> float:
        return 1 / (1 + t / self.decay_steps)

    def working(self, rate: Number, t: Number) -> Formula:
        return rate / (1 + self.periods(t))


@dataclass(frozen=True)
class CosineDecay(Decay):
    title = "Cosine decay"

    def factor(self, t: int) -> float:
        return (1 + math.cos(math.pi * min(t / self.decay_steps, 1))) / 2

    def working(self, rate: Number, t: Number) -> Formula:
        return rate * (1 + call("cos", Number(math.pi, "π") * call("min", self.periods(t), 1))) / 2


SCHEDULES: dict[str, type[Schedule]] = {
    "constant": Schedule,
    "step": StepDecay,
    "inverse": InverseDecay,
    "cosine": CosineDecay,
}
