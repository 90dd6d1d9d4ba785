"""SGD with gradient clipping: each entry of the gradient is kept within ±c."""

from dataclasses import dataclass

import numpy as np

from linearlens.engine.common.arrays import Floats
from linearlens.engine.model.choice import Span, setting
from linearlens.engine.model.optimizers.base import Memory, Optimizer


@dataclass(frozen=True)
class Clipped(Optimizer):
    clip_value: float = setting(
        1.0, "Clip value", "The largest size of a gradient's entry.", Span(1e-3, 10, log=True)
    )

    title = "Clipped SGD"

    def update(self, gradient: Floats, memory: Memory, count: int) -> tuple[Floats, Memory]:
        return np.clip(gradient, -self.clip_value, self.clip_value), ()
