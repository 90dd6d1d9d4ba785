"""Finds the mistakes that would give a student's numbers.

Four things are matched separately: the loss and the gradient with no regularization, and what
regularization adds to each. So several mistakes in one function can all be named.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common.arrays import Array, Floats, Ints
from linearlens.engine.coursework.cases import Case
from linearlens.engine.coursework.checked_losses import CheckedLoss
from linearlens.engine.coursework.mistakes import (
    AVERAGINGS,
    MISMATCH,
    REGULARIZATION_MISTAKES,
    WITHOUT_REG,
    Averaging,
    Mistake,
    Rule,
)
from linearlens.engine.model.objective import penalty
from linearlens.engine.settings import Settings

# Loose enough for float32, and for a small constant inside a logarithm.
TOLERANCE = 2e-4
# Hundreds of mistakes are tried, so for speed only the gradient's first rows are compared.
COMPARED_INPUTS = 16
MEAN = Averaging("", "", lambda n, d, k: 1 / n)
# A function's results, under the keys "loss" and "gradient" (D, K). Either may be missing.
Answer = dict[str, Floats]


class Convention(NamedTuple):
    """A right way to regularize: `factor` × reg × Σ W².

    `bias` is the input whose weights are left out. If `is_averaged`, the term is divided by N.
    """

    factor: float = 1
    bias: int | None = None
    is_averaged: bool = False

    def strength(self, reg: float, count: int) -> float:
        """The multiplier of Σ W², for a batch of `count` examples."""
        return reg * self.factor / (count if self.is_averaged else 1)

    def term(self, case: Case, reg: float) -> Answer:
        """The regularization term and its gradient, for one case."""
        params = np.pad(case.w.T, ((0, 0), (0, 1)))
        if self.bias is not None:
            params[:, :-1][:, self.bias] = 0
        # The strength is applied afterwards, as `Settings` limits its range.
        value, gradient = penalty(params, Settings(l2=1))
        strength = self.strength(reg, len(case.y))
        return {"loss": np.array(strength * value), "gradient": strength * gradient[:, :-1].T}

    def __str__(self) -> str:
        half = "" if self.factor == 1 else "½ × "
        mean = " / N" if self.is_averaged else ""
        left_out = {None: "", 0: " without the first input’s", -1: " without the last input’s"}
        return f"{half}reg × Σ W²{mean}{left_out[self.bias]}"


class _Batch(NamedTuple):
    """A case with its scores computed. `x` holds the inputs whose gradient is wanted."""

    scores: Floats
    x: Floats
    y: Ints
    width: int

    @classmethod
    def of(cls, case: Case, inputs: int | None = None) -> "_Batch":
        return cls(case.scores, case.x[:, :inputs], case.y, len(case.w))

    def total(self, rule: Rule, averaging: Averaging) -> Floats:
        """The batch's loss from each example's, or its gradient from their derivatives."""
        each = rule(self.scores, self.y)
        scaled = each.T * averaging.factors(len(self.y), self.width, self.scores.shape[1])
        return np.asarray(scaled.sum() if each.ndim == 1 else (scaled @ self.x).T)


def conventions_of(loss: CheckedLoss) -> list[Convention]:
    """The ways of regularizing that count as correct for this loss.

    Courses on logistic regression often write λ / 2N. With more classes that is a mistake.
    """
    return [
        Convention(factor, bias, is_averaged)
        for is_averaged in ((False, True) if loss.is_binary else (False,))
        for bias in (None, -1, 0)
        for factor in (1, 0.5)
    ]


def differs(theirs: ArrayLike, right: ArrayLike) -> Array:
    return np.logical_not(np.isclose(theirs, right, rtol=TOLERANCE, atol=TOLERANCE))


def wrong_parts(theirs: Answer, right: Answer) -> list[str]:
    return [part for part in theirs if differs(theirs[part], right[part]).any()]


def right_answer(loss: CheckedLoss, convention: Convention, case: Case, reg: float) -> Answer:
    term = convention.term(case, reg)
    batch = _Batch.of(case)
    return {
        "loss": batch.total(loss.values, MEAN) + term["loss"],
        "gradient": batch.total(loss.derivatives, MEAN) + term["gradient"],
    }


def data_mistakes(
    loss: CheckedLoss, cases: Sequence[Case], answers: Sequence[Answer]
) -> Iterator[Mistake]:
    """The mistakes that would give these answers, which were computed with reg = 0."""
    no_mistake = Mistake("", "", loss.values, loss.derivatives)
    # One mistake is likelier than two.
    pairs = sorted(
        product((no_mistake, *loss.mistakes), (MEAN, *AVERAGINGS)),
        key=lambda pair: sum(bool(each.name) for each in pair),
    )
    batches = [_Batch.of(case, COMPARED_INPUTS) for case in cases]
    for part in answers[0]:
        theirs = [answer[part] for answer in answers]
        if part == "gradient":
            theirs = [gradient[:COMPARED_INPUTS] for gradient in theirs]
        for mistake, averaging in pairs:
            rule = mistake.values if part == "loss" else mistake.derivatives
            if rule and _agree(theirs, (batch.total(rule, averaging) for batch in batches)):
                found = mistake, Mistake(averaging.name, averaging.advice.format(part))
                yield from (each for each in found if each.name)
                break


def regularization_mistakes(
    loss: CheckedLoss,
    cases: Sequence[Case],
    plain: Sequence[Answer],
    regularized: Sequence[Answer],
    reg: float,
) -> tuple[Convention, list[Mistake]]:
    """The convention that is followed and the mistakes, from answers without and with `reg`."""
    conventions = conventions_of(loss)
    followed = []
    mistakes = []
    for part in plain[0]:
        without = [answer[part] for answer in plain]
        added = [more[part] - less for less, more in zip(without, regularized, strict=True)]
        fitting = [
            each
            for each in conventions
            if _agree(added, (each.term(case, reg)[part] for case in cases))
        ]
        if fitting:
            followed.append(fitting)
        elif any(
            _agree(without, (right_answer(loss, each, case, 1.0)[part] for case in cases))
            for each in conventions
        ):
            mistakes.append(Mistake(WITHOUT_REG.name, WITHOUT_REG.advice.format(part)))
        else:
            mistakes += _mistaken_term(part, cases, added, reg)
    shared = [each for each in conventions if all(each in fitting for fitting in followed)]
    if not shared:
        likeliest = [fitting[0] for fitting in followed]
        mistakes.append(Mistake(MISMATCH.name, MISMATCH.advice.format(*likeliest)))
    return (shared or followed[0])[0], mistakes


def _mistaken_term(
    part: str, cases: Sequence[Case], added: Sequence[Floats], reg: float
) -> list[Mistake]:
    """A list of the known mistake, if any, that explains what regularization `added` to `part`."""
    for mistake, factor in product(REGULARIZATION_MISTAKES, (reg, reg / 2)):
        rule = mistake.value if part == "loss" else mistake.gradient
        if rule and _agree(added, (factor * rule(case.w, len(case.y)) for case in cases)):
            return [Mistake(mistake.name, mistake.advice)]
    return []


def _agree(theirs: Sequence[Floats], expected: Iterable[ArrayLike]) -> bool:
    return not any(differs(*pair).any() for pair in zip(theirs, expected, strict=True))
