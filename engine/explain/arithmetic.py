"""Calculations written out with their numbers, so that doing one by hand gives the result shown.

The result always comes from training. This module evaluates a formula only from its rounded
numbers, as a student would. That shows how many digits the numbers need, and whether to write "="
or "≈".
"""

import math
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.explain.notation import figures, numbers_in, tex, tex_name
from linearlens.engine.explain.wording import MINUS, read_number, significant
from linearlens.engine.model.formula import RULES, Equation, Formula, Number, Operation, Series

USUAL_DIGITS = 4
# How many more digits an operand may get, if the result cannot be reproduced without them.
SPARE_DIGITS = 4
MOST_DIGITS = 16
CELL_DECIMALS = 4
# A longer series shows its largest term, and the rest as one number.
LONGEST_SERIES = 3


class Worked(NamedTuple):
    """A calculation as text, in three parts, such as "2 × 3", "=" and "6"."""

    numbers: str
    relation: str
    result: str


class Line(NamedTuple):
    """One line of a worked calculation. `formula` is TeX.

    When the lines do not all fit, those with the highest `rank` are left out first.
    """

    title: str
    formula: str = ""
    worked: Worked | None = None
    remark: str = ""
    rank: int = 0
    # The colour of the remark, by its name in the theme.
    tone: str = "muted"


def line_of(equation: Equation, rank: int = 0) -> Line:
    """An equation as a line of working. It uses "←" if the result updates one of its operands."""
    title, result, formula, remark = equation
    replaces = result.name in (number.name for number in numbers_in(formula))
    sign = r"\leftarrow" if replaces else "="
    brief, omitted = _abridged(formula)
    symbols = f"{tex_name(result.name)} {sign} {tex(formula)}"
    return Line(title, symbols, work_out(brief, result.value), remark or omitted, rank)


def work_out(formula: Formula, result: float, extra: int = 0, most: int = 99) -> Worked | None:
    """The calculation, written with the fewest digits that still give `result`.

    The result gets `extra` more digits than usual, and no more than `most`. Returns None if a
    number has overflowed.
    """
    if not all(map(math.isfinite, (result, *(number.value for number in numbers_in(formula))))):
        return None
    wanted = min(most, USUAL_DIGITS + max(extra, int(abs(result) >= 1)))
    # If float32 rounding makes the result's last digits impossible to reproduce, show fewer.
    for digits in range(wanted, 1, -1):
        shown = significant(result, digits)
        for operand_digits in range(USUAL_DIGITS, USUAL_DIGITS + SPARE_DIGITS + 1):
            numbers, by_hand, _ = figures(formula, partial(_operand, operand_digits))
            if math.isfinite(by_hand) and significant(by_hand, digits) == shown:
                return Worked(numbers, relation(by_hand, [shown]), shown)
    numbers = figures(formula, partial(_operand, USUAL_DIGITS)).text
    return Worked(numbers, "≈", significant(result, USUAL_DIGITS))


def relation(by_hand: ArrayLike, shown: Iterable[str]) -> str:
    """The sign "=" if the numbers `shown` equal the values `by_hand`, or "≈" if any is rounded."""
    pairs = zip(np.ravel(by_hand).tolist(), map(read_number, shown), strict=True)
    return "=" if all(math.isclose(*pair, rel_tol=1e-11, abs_tol=1e-300) for pair in pairs) else "≈"


def extra_digits(value: float, change: float) -> int:
    """About how many leading digits of `value` stay the same when it changes by `change`."""
    if not (value and change and math.isfinite(value) and math.isfinite(change)):
        return 0
    return max(0, math.floor(math.log10(abs(value))) - math.floor(math.log10(abs(change))))


def short(value: float) -> str:
    """A number as text for a cell of a matrix, with up to four decimals and no trailing zeros."""
    if not math.isfinite(value):
        return "too large"
    if abs(value) < 1e-3 or abs(value) >= 1e5:
        return significant(value, 2)
    return significant(value, min(5, CELL_DECIMALS + 1 + math.floor(math.log10(abs(value)))))


def _operand(digits: int, number: Number) -> str:
    """An operand as text, to `digits` digits or as many more as its `near` needs."""
    value = number.value
    if isinstance(value, int):
        return str(value).replace("-", MINUS)
    if number.near is not None:
        digits = min(MOST_DIGITS, digits + extra_digits(value, number.near - value))
    return significant(value, digits + (abs(value) >= 1))


def _abridged(formula: Formula) -> tuple[Formula, str]:
    """The formula with each long series cut short, and a remark that says so."""
    if isinstance(formula, Operation):
        parts, remarks = zip(*map(_abridged, formula.parts), strict=True)
        return Operation(formula.rule, parts), max(remarks)
    if not isinstance(formula, Series) or len(formula.values) <= LONGEST_SERIES:
        return formula, ""
    top = int(np.argmax(formula.values))
    rest = Number(RULES[formula.rule](*np.delete(formula.values, top).tolist()))
    remark = f"(the largest term, and the other {len(formula.values) - 1:,})"
    return Operation(formula.rule, (formula.term(top), rest)), remark
