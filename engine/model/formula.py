"""Arithmetic as a tree of named numbers, in which losses and optimizers show their working.

`engine.explain` writes one tree both in symbols and in figures, so the two cannot disagree.
Names are plain text, such as "s_y", "β_1" or "m̂".
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

RULES: dict[str, Callable[..., float]] = {
    "sum": lambda *values: math.fsum(values),
    "difference": operator.sub,
    "product": lambda *values: math.prod(values),
    "quotient": operator.truediv,
    "power": math.pow,
    "negative": operator.neg,
    "abs": abs,
    "max": max,
    "min": min,
    "sqrt": math.sqrt,
    "exp": math.exp,
    "ln": math.log,
    "cos": math.cos,
    "floor": math.floor,
}


class Formula:
    """The base of formulas.

    Python's operators join formulas and plain numbers into larger formulas.
    """

    def __add__(self, other: Operand) -> Operation:
        return call("sum", self, other)

    def __radd__(self, other: float) -> Operation:
        return call("sum", other, self)

    def __sub__(self, other: Operand) -> Operation:
        return call("difference", self, other)

    def __rsub__(self, other: float) -> Operation:
        return call("difference", other, self)

    def __mul__(self, other: Operand) -> Operation:
        return call("product", self, other)

    def __rmul__(self, other: float) -> Operation:
        return call("product", other, self)

    def __truediv__(self, other: Operand) -> Operation:
        return call("quotient", self, other)

    def __rtruediv__(self, other: float) -> Operation:
        return call("quotient", other, self)

    def __pow__(self, other: Operand) -> Operation:
        return call("power", self, other)

    def __rpow__(self, other: float) -> Operation:
        return call("power", other, self)

    def __neg__(self) -> Operation:
        return call("negative", self)


Operand: TypeAlias = Formula | float


@dataclass(frozen=True)
class Number(Formula):
    """A number in a formula.

    With `near`, it is written with enough digits to tell it from that other number.
    """

    value: float
    name: str = ""
    near: float | None = None


@dataclass(frozen=True)
class Operation(Formula):
    rule: str
    parts: tuple[Formula, ...]


@dataclass(frozen=True)
class Series(Formula):
    """The "sum" or "max" of many terms of the same form.

    `over` is the index that is written under the sign, such as "j≠y". `term(i)` builds the formula
    of term i on demand, and `values[i]` is its value.
    """

    rule: str
    over: str
    values: Sequence[float]
    term: Callable[[int], Formula]


class Equation(NamedTuple):
    """One line of working. `result` comes from training, not from evaluating `formula`."""

    title: str
    result: Number
    formula: Formula
    remark: str = ""


def call(rule: str, *parts: Operand) -> Operation:
    """One of the `RULES`, applied to some parts."""
    return Operation(rule, tuple(p if isinstance(p, Formula) else Number(p) for p in parts))
