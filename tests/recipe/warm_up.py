"""A warm-up: the learning rate rises evenly to its full value."""

from dataclasses import dataclass

from linearlens.engine.model.choice import Span, setting
from linearlens.engine.model.schedules import Schedule


@dataclass(frozen=True)
class WarmUp(Schedule):
    warm_up_steps: int = setting(
        10, "Warm-up steps", "The steps until the full learning rate.", Span(1, 99), at_least=1
    )

    title = "Warm-up"

    def factor(self, t: int) -> float:
        return min(1.0, (t + 1) / self.warm_up_steps)
