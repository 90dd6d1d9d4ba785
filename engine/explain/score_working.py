"""The working from scores to losses, computed with the same loss functions as training.

Each stage starts from the rounded numbers shown for the stage before, so a student can check the
table by hand. Scores and terms keep one more decimal than their sums, so a loss is still accurate
to about its last digit.
"""

import math

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints, foremost
from linearlens.engine.explain.arithmetic import relation
from linearlens.engine.explain.exponentials import exp_text, log_sum_exp, minor_text
from linearlens.engine.explain.notation import figures
from linearlens.engine.explain.wording import (
    LARGEST_FIXED,
    MINUS,
    read_number,
    rounded,
    significant,
    written,
)
from linearlens.engine.model.formula import Number
from linearlens.engine.model.losses import Loss
from linearlens.engine.model.losses.base import Stage
from linearlens.engine.model.losses.hinge import HingeLoss
from linearlens.engine.model.objective import example_weights
from linearlens.engine.settings import Settings

LOSS_DECIMALS = 2
MANY_CLASSES = 20
MOST_LISTED = 4
# A float cannot hold e to a larger power.
LARGEST_POWER = 700


class WrittenScores:
    """Some examples' (N, K) scores: `exact`, and `values`, which are rounded as they are shown.

    `brief` drops trailing zeros, for the examples that lectures work by hand. `loss_decimals` is
    the number of decimals of a loss. The scores get one or two more.
    """

    def __init__(
        self,
        scores: Floats,
        labels: Ints,
        settings: Settings,
        brief: bool = False,
        loss_decimals: int = LOSS_DECIMALS,
    ) -> None:
        self.loss_decimals = loss_decimals
        self.exact = scores.astype(float)
        self.labels = labels
        self.brief = brief
        self.predicted: Ints = scores.argmax(axis=1)
        self.weights = example_weights(labels, settings)
        self.decimals = loss_decimals + 1 + (scores.shape[1] > MANY_CLASSES)
        self.values = rounded(scores, self.decimals)
        enough = (d for d in (1, 2) if brief and (rounded(self.values, d) == self.values).all())
        self._shown_decimals = next(enough, self.decimals)

    def text(self, score: float) -> str:
        return written(score, self._shown_decimals)

    def is_right(self, index: int) -> bool:
        return bool(self.predicted[index] == self.labels[index])

    def shown_and_rest(
        self, max_rows: int, focus: int = 0, keep: int | None = None
    ) -> tuple[list[int], list[int]]:
        """The classes that get a row of their own, and the rest, which share the last row.

        First come the correct and predicted classes of the example `focus`, and `keep`. Next are
        the other examples' correct and predicted classes, and then the top scores of `focus`.
        """
        count = self.exact.shape[1]
        own_lines = max_rows if count <= max_rows else max_rows - 1
        ranked = np.argsort(-self.exact[focus], kind="stable")[:own_lines]
        first = [self.labels[focus], self.predicted[focus], *([] if keep is None else [keep])]
        shown = foremost([*first, *self.labels, *self.predicted, *ranked], own_lines)
        return shown, sorted(set(range(count)) - set(shown))


class Working:
    """The worked calculation of a loss. This base class shows only the scores and the loss.

    `losses` and `weighted` are (N,). A lesson reveals each example in `reveal_steps` steps, of
    which the last is its loss.
    """

    reveal_steps = 1

    def __init__(self, scores: WrittenScores, loss: Loss, unrounded: Floats) -> None:
        self.scores = scores
        self.loss = loss
        self.unrounded = unrounded
        self.losses = rounded(self.unrounded, self.decimals)
        self.weighted = rounded(self.losses * scores.weights, self.decimals)

    @property
    def decimals(self) -> int:
        return self.scores.loss_decimals

    def title(self, alone: bool) -> str:
        return "loss" if alone else f"{self.loss.title} loss"

    def overall(self, summed: bool = False) -> float:
        losses = self.weighted
        return float(rounded(losses.sum() if summed else losses.mean(), self.decimals))

    def loss_text(self, value: float) -> str:
        return written(value, self.decimals)

    def loss_sign(self, index: int) -> str:
        """The sign before an example's loss: "=", or "≈" if the loss is rounded."""
        return relation(self.unrounded[index], [self.loss_text(self.losses[index])])

    def cell(self, index: int, stage: Stage, classes: list[int], revealed: int, steps: int) -> str:
        """The text of one cell, for one class or for several together.

        It is empty until enough of the `steps` have been `revealed`.
        """
        raise NotImplementedError


class HingeWorking(Working):
    """A hinge loss. It is revealed one hinge term at a time, and then the loss."""

    loss: HingeLoss

    def __init__(self, scores: WrittenScores, loss: HingeLoss) -> None:
        self._exact_terms = loss.terms(scores.values, scores.labels)
        self.terms = rounded(self._exact_terms, scores.decimals)
        self.term_classes = [
            loss.classes_with_terms(label, self.terms.shape[1]) for label in scores.labels
        ]
        self.reveal_steps = len(self.term_classes[0]) + 1
        super().__init__(scores, loss, loss.combine(self.terms))

    def loss_text(self, value: float) -> str:
        return written(value, self.decimals, self.scores.brief)

    def term_text(self, term: float) -> str:
        return written(term, self.scores.decimals, self.scores.brief) if term else "0"

    def pooled_text(self, index: int, classes: list[int]) -> str:
        """The hinge terms of several classes, combined into the one number of a shared row."""
        return self.term_text(float(self.loss.combine(self.terms[index, classes])))

    def term_in_full(self, index: int, klass: int) -> str:
        """One hinge term with its numbers written out, such as "max(0, 5.1 − 3.2 + 1)"."""

        def write(number: Number) -> str:
            is_score = number.name.startswith("s_")
            return self.scores.text(number.value) if is_score else significant(number.value, 6)

        scores = self.scores.values[index]
        label = int(self.scores.labels[index])
        return figures(self.loss.term_working(scores, label, klass), write).text

    def terms_sign(self, index: int) -> str:
        """The sign before an example's hinge terms: "=", or "≈" if any is rounded."""
        if np.abs(self.scores.values[index]).max() >= LARGEST_FIXED:
            return "≈"  # Scores that are written with an exponent have lost their last digits.
        return relation(self._exact_terms[index].round(9), map(self.term_text, self.terms[index]))

    def cell(self, index: int, stage: Stage, classes: list[int], revealed: int, steps: int) -> str:
        is_revealed = classes[-1] in self.term_classes[index][:revealed]
        if len(classes) > 1:
            return self.pooled_text(index, classes) if is_revealed or revealed >= steps else ""
        return self.term_text(self.terms.item(index, classes[0])) if is_revealed else ""


class ProbabilityWorking(Working):
    """A loss like softmax. It is revealed as the exponentials, the probabilities, then the loss."""

    reveal_steps = 3

    def __init__(self, scores: WrittenScores, loss: Loss, base_ten: bool = False) -> None:
        self.base_ten = base_ten
        values = scores.values
        log_losses = loss.values(values, scores.labels) / (math.log(10) if base_ten else 1)
        super().__init__(scores, loss, log_losses)
        # Subtract the top score first, so that a huge score does not swamp the smaller terms.
        top = values.max(axis=1)
        excess = loss.values(values, values.argmax(axis=1))
        self.log_totals: Floats = top + excess
        self.log_p: Floats = values - top[:, None] - excess[:, None]

    @property
    def decimals(self) -> int:
        """The usual number of decimals, since rounding errors add up only over hinge terms."""
        return LOSS_DECIMALS

    @property
    def log(self) -> str:
        return "log₁₀" if self.base_ten else "ln"

    def title(self, alone: bool) -> str:
        return f"{MINUS}{self.log} p"

    def loss_sign(self, index: int) -> str:
        """The sign before an example's loss, which is "≈" because a logarithm is always rounded."""
        return "≈"

    def cell(self, index: int, stage: Stage, classes: list[int], revealed: int, steps: int) -> str:
        if revealed < (1 if stage == "exp" else steps - 1):
            return ""
        if len(classes) > 1:
            powers = self.scores.values if stage == "exp" else self.log_p
            return minor_text(log_sum_exp(powers[index, classes]))
        return (self.exp_text if stage == "exp" else self.p_text)(index, classes[0])

    def exp_text(self, index: int, klass: int) -> str:
        power = self.scores.values.item(index, klass)
        return exp_text(power) if klass == self.scores.labels[index] else minor_text(power)

    def p_text(self, index: int, klass: int, loss_decimals: int = LOSS_DECIMALS) -> str:
        """A class's probability.

        The correct class gets enough digits to reproduce the loss that is shown.
        """
        power = self.log_p.item(index, klass)
        log = math.log10 if self.base_ten else math.log
        if klass != self.scores.labels[index]:
            return minor_text(power)
        if power < -LARGEST_POWER:
            return exp_text(power)
        loss = rounded(self.unrounded[index], loss_decimals)
        for digits in range(3, 10):
            text = exp_text(power, digits)
            if rounded(-log(read_number(text)), loss_decimals) == loss:
                break
        return text

    def fraction(self, index: int) -> tuple[str, list[str], str]:
        """The parts of the fraction for p, as text with enough digits to reproduce p.

        They are the correct class's exponential, the terms of the denominator, and their sum.
        """
        label = self.scores.labels[index]
        log_total = self.log_totals[index]
        powers = self.scores.values[index].tolist()
        p = self.p_text(index, label)
        listed = powers if len(powers) <= MOST_LISTED else [log_total]
        digits = len(p.partition("e")[0].replace(".", "").lstrip("0"))
        for more in range(4):
            top, total, *each = (
                exp_text(power, max(3, digits + more))
                for power in (powers[label], log_total, *listed)
            )
            if max(map(abs, (*listed, powers[label], self.log_p[index, label]))) > LARGEST_POWER:
                break
            bottoms = read_number(total), sum(map(read_number, each))
            if all(exp_text(math.log(read_number(top) / b), digits) == p for b in bottoms):
                break
        return top, each, total


def working_of(scores: WrittenScores, loss: Loss, base_ten: bool = False) -> Working:
    if isinstance(loss, HingeLoss):
        return HingeWorking(scores, loss)
    if "p" in loss.stages:
        return ProbabilityWorking(scores, loss, base_ten)
    return Working(scores, loss, loss.values(scores.values, scores.labels))
