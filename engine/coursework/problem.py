"""A problem to work by hand, and how an answer to it is marked."""

from dataclasses import dataclass
from typing import NamedTuple

from linearlens.engine.coursework.table import NumberTable
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.explain.arithmetic import Line
from linearlens.engine.explain.wording import written

EXACT = 1e-6
# For an answer to two decimals, from figures that were themselves rounded.
ROUNDED = 0.011
NO_SLIP = "No usual slip gives that. Go through the arithmetic again."


class Blank(NamedTuple):
    """One thing to answer. `slips` has the answer that each mistake would give, by its advice.

    `place` is a matrix or a column of the score table, with a row and a column in it. With
    `choices`, the answer is the index of one.
    """

    title: str
    value: float
    slips: dict[str, float]
    place: tuple[str, int, int] | None = None
    tolerance: float = EXACT
    choices: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        if self.choices:
            return self.choices[int(self.value)]
        return written(self.value, 2, brief=self.tolerance == EXACT)

    def objection(self, answer: float) -> str | None:
        """What is wrong with an answer, or None if it is right."""
        if abs(answer - self.value) <= self.tolerance:
            return None
        errors = {advice: abs(answer - value) for advice, value in self.slips.items()}
        nearest = min(errors, key=errors.__getitem__)
        if errors[nearest] > max(self.tolerance, ROUNDED / 2):
            return NO_SLIP
        return f"That is what you get if {nearest}."


@dataclass(frozen=True)
class Problem:
    """`text` and `tables` are all that it takes. `data` is the same numbers, for the panels.

    In the text, as in a formula's names, "s_y" has a subscript.
    """

    text: str
    tables: list[NumberTable]
    blanks: list[Blank]
    working: list[Line]
    data: Dataset | None = None
