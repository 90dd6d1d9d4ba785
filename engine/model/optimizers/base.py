"""The base class of optimizers.

An optimizer takes the gradient g and what it remembers from earlier steps. It returns a direction d
and its new memory, and the step is then W = W − learning rate × d. Nothing is changed in place,
which is what lets a run be rewound.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np

from linearlens.engine.common.arrays import Floats
from linearlens.engine.model.choice import Choice
from linearlens.engine.model.formula import Equation, Number

Memory: TypeAlias = tuple[Floats, ...]


class Update(NamedTuple):
    """One weight's numbers in one step, for `Optimizer.working`.

    `g` is its gradient and `d` its direction. `old` and `new` are its entries of the memory before
    and after the step. `t` counts the steps since the memory was empty, from 1.
    """

    g: Number
    old: list[float]
    new: list[float]
    d: Number
    t: Number


@dataclass(frozen=True)
class Optimizer(Choice, ABC):
    """The base of optimizers.

    A subclass needs only `update`. Without `working`, panels show its results as plain numbers.
    """

    # The names of the arrays in its memory. The memory survives a change to another optimizer that
    # has the same names.
    remembers: ClassVar[tuple[str, ...]] = ()
    # Whether it is adaptive: each weight moves by about the learning rate, whatever its gradient.
    is_adaptive: ClassVar[bool] = False

    @abstractmethod
    def update(self, gradient: Floats, memory: Memory, count: int) -> tuple[Floats, Memory]:
        """The direction and the new memory. `count` is `Update.t`."""

    def empty_memory(self, params: Floats) -> Memory:
        zeros = np.broadcast_to(params.dtype.type(0), params.shape)  # This allocates nothing.
        return tuple(zeros for _ in self.remembers)

    def rate_factor(self) -> float:
        """Multiplies the automatic learning rate."""
        return 1.0

    def carried(self, memory: Memory) -> Floats | None:
        """The velocity that carries into the next step, in the gradient's units, if it has one."""
        return None

    def working(self, update: Update) -> list[Equation] | None:
        """The equations that lead from g to the direction. Empty if the direction is g."""
        return None
