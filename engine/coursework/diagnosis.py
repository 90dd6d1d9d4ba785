"""Finds the slips that would give a student's numbers.

The results with no penalty, and what the penalty adds to them, are matched apart. So are the loss
and the gradient. Several slips in one function are therefore each named.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common.arrays import Array, Floats
from linearlens.engine.coursework.calling import Answer
from linearlens.engine.coursework.cases import CASES, REG, Case
from linearlens.engine.coursework.checked_losses import CheckedLoss
from linearlens.engine.coursework.slips import (
    AVERAGINGS,
    MISMATCH,
    PENALTY_SLIPS,
    WITHOUT_REG,
    Averaging,
    Rule,
    Slip,
)
from linearlens.engine.model.objective import penalty
from linearlens.engine.settings import Settings

# Loose enough for float32, and for a small constant inside a logarithm.
TOLERANCE = 2e-4
# In the order of a `Answer`.
PARTS = "loss", "gradient"
MEAN = Averaging("", "", lambda n, d, k: 1 / n)


class Convention(NamedTuple):
    """A right way to penalise. `bias` is an input whose weights go free."""

    factor: float
    bias: int | None = None

    def penalty(self, case: Case, reg: float) -> Answer:
        params = np.pad(case.w.T, ((0, 0), (0, 1)))
        if self.bias is not None:
            params[:, :-1][:, self.bias] = 0
        value, slope = penalty(params, Settings(l2=reg * self.factor))
        return Answer(value, slope[:, :-1].T)

    def __str__(self) -> str:
        free = {None: "", 0: " without the first input’s", -1: " without the last input’s"}
        text = f"reg × Σ W²{free[self.bias]}"
        return text if self.factor == 1 else f"½ × {text}"


CONVENTIONS = [Convention(factor, bias) for bias in (None, -1, 0) for factor in (1, 0.5)]


def differs(theirs: ArrayLike, right: ArrayLike) -> Array:
    return np.logical_not(np.isclose(theirs, right, rtol=TOLERANCE, atol=TOLERANCE))


def right_result(loss: CheckedLoss, convention: Convention, case: Case, reg: float) -> Answer:
    function = loss.right
    extra = convention.penalty(case, reg)
    return Answer(
        _total(function.values, MEAN, case).item() + extra.loss,
        _total(function.slopes, MEAN, case) + extra.gradient,
    )


def data_slips(loss: CheckedLoss, results: Sequence[Answer]) -> Iterator[Slip]:
    """The slips that would give `results`, which are those of `CASES` with no penalty."""
    right = Slip("", "", loss.right.values, loss.right.slopes)
    # One slip is likelier than two.
    pairs = sorted(
        product((right, *loss.slips), (MEAN, *AVERAGINGS)),
        key=lambda pair: sum(bool(each.name) for each in pair),
    )
    for place, part in enumerate(PARTS):
        theirs = [result[place] for result in results]
        for slip, averaging in pairs:
            rule = (slip.values, slip.slopes)[place]
            if rule and _agree(theirs, (_total(rule, averaging, case) for case in CASES)):
                found = slip, Slip(averaging.name, averaging.advice.format(part))
                yield from (each for each in found if each.name)
                break


def penalty_slips(
    loss: CheckedLoss, plain: Sequence[Answer], penalised: Sequence[Answer]
) -> tuple[Convention, list[Slip]]:
    """The convention that is followed, and the slips, from what `REG` adds on `CASES`."""
    followed = []
    slips = []
    for place, part in enumerate(PARTS):
        without = [result[place] for result in plain]
        if any(
            _agree(without, (right_result(loss, each, case, 1.0)[place] for case in CASES))
            for each in CONVENTIONS
        ):
            slips.append(Slip(WITHOUT_REG.name, WITHOUT_REG.advice.format(part)))
            continue
        theirs = [more[place] - less for less, more in zip(without, penalised, strict=True)]
        for each in CONVENTIONS:
            if _agree(theirs, (each.penalty(case, REG)[place] for case in CASES)):
                followed.append(each)
                break
        else:
            for slip, factor in product(PENALTY_SLIPS, (REG, REG / 2)):
                rule = (slip.value, slip.slope)[place]
                if rule and _agree(theirs, (factor * rule(c.w, len(c.y)) for c in CASES)):
                    slips.append(Slip(slip.name, slip.advice))
                    break
    if len(set(followed)) > 1:
        slips.append(Slip(MISMATCH.name, MISMATCH.advice.format(*followed)))
    return (followed or CONVENTIONS)[0], slips


def _total(rule: Rule, averaging: Averaging, case: Case) -> Floats:
    """The batch's loss from each example's, or its gradient from their slopes."""
    each = rule(case.scores, case.y)
    inputs, classes = case.w.shape
    shared = each.T * averaging.shares(len(case.y), inputs, classes)
    return np.asarray(shared.sum() if each.ndim == 1 else (shared @ case.x).T)


def _agree(theirs: Sequence[Floats | float], expected: Iterator[ArrayLike]) -> bool:
    return not any(differs(*pair).any() for pair in zip(theirs, expected, strict=True))
