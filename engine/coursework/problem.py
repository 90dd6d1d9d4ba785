"""A problem to work by hand, and how an answer to it is marked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.coursework.table import NumberTable
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.explain.arithmetic import Line
from linearlens.engine.explain.wording import significant, written

EXACT_TOLERANCE = 1e-6
# The tolerance of an answer to two decimals, which may be computed from rounded numbers.
ROUNDED_TOLERANCE = 0.011
UNKNOWN_MISTAKE = "None of the common mistakes gives that. Go through the arithmetic again."
TRENDS = ("falls", "stays the same", "rises")


class Blank(NamedTuple):
    """One answer that the student fills in.

    `mistakes` maps the description of each common mistake to the answer that it would give.
    `place` is the cell that the answer is typed into: the name of a matrix or of a column of the
    score table, then a row and a column. If there are `choices`, `value` is the right one's index.
    `hint` is the feedback on a wrong answer that no common mistake gives.
    """

    title: str
    value: float
    mistakes: dict[str, float]
    place: tuple[str, int, int] | None = None
    tolerance: float = EXACT_TOLERANCE
    choices: tuple[str, ...] = ()
    hint: str = UNKNOWN_MISTAKE

    @property
    def key(self) -> str:
        """The right answer, as an answer key prints it."""
        if self.choices:
            return self.choices[int(self.value)]
        return written(self.value, 2, brief=self.tolerance == EXACT_TOLERANCE)

    def feedback_on(self, answer: float) -> str | None:
        """What is wrong with an answer, or None if it is right."""
        if abs(answer - self.value) <= self.tolerance:
            return None
        errors = {advice: abs(answer - value) for advice, value in self.mistakes.items()}
        nearest = min(errors, key=errors.__getitem__, default=None)
        if nearest is None or errors[nearest] > max(self.tolerance, ROUNDED_TOLERANCE / 2):
            return self.hint
        return f"That is what you get if {nearest}."


@dataclass(frozen=True)
class Problem:
    """A question, its answers and its worked solution.

    `text` and `tables` hold everything needed to solve it. `data` holds the same numbers as a
    dataset, so that a panel can show them. In the text, "s_y" is set as s with the subscript y.
    """

    text: str
    tables: list[NumberTable]
    blanks: list[Blank]
    working: list[Line]
    data: Dataset | None = None


def choice(title: str, choices: Sequence[str], right: int, hint: str) -> Blank:
    return Blank(title, right, {}, choices=tuple(choices), hint=hint)


def trend(title: str, before: float, after: float, hint: str) -> Blank:
    """Asks whether a number falls, stays the same or rises."""
    is_same = math.isclose(before, after, abs_tol=1e-12)
    return choice(title, TRENDS, 1 if is_same else 2 * int(after > before), hint)


def figures(values: ArrayLike) -> str:
    """A few numbers as a comma-separated list, for use in a sentence."""
    return ", ".join(significant(round(value, 7), 4) for value in np.ravel(values).tolist())


def remark(title: str, text: str, result: float | None = None) -> Line:
    """A line of working in words, which may end with its result."""
    return Line(title, remark=text if result is None else f"{text} {figures(result)}.", tone="ink")
