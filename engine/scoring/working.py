"""The working from scores to losses, by the functions that train.

Each stage starts from the figures written for the stage before, so the page checks by hand.
Scores and terms keep one more decimal than losses, which keeps a loss true to its last digit or so.
"""

import math
from typing import NamedTuple

import numpy as np

from linearlens.engine.arrays import Floats, Ints
from linearlens.engine.losses import hinge_terms, softmax_loss
from linearlens.engine.objective import example_weights
from linearlens.engine.scoring.figures import exp_text, rounded, written
from linearlens.engine.settings import Settings
from linearlens.engine.wording import LARGEST_FIXED, MINUS

LOSS_DECIMALS = 2
MANY_CLASSES = 20


class Ratio(NamedTuple):
    """p = `top` / `bottom`, as text."""

    top: str
    bottom: str
    p: str


class Working:
    """`scores` and `terms` are (N, K). `losses` and `weighted` hold (N,) for each kind of loss.

    With `brief`, for the examples that lectures work by hand, no needless zeros are written.
    """

    def __init__(
        self,
        scores: Floats,
        labels: Ints,
        settings: Settings,
        brief: bool = False,
        base_ten: bool = False,
    ) -> None:
        self.exact, self.labels, self.settings = scores.astype(float), labels, settings
        self.brief, self.base_ten = brief, base_ten
        self.predicted: Ints = scores.argmax(axis=1)
        self.decimals = LOSS_DECIMALS + 1 + (scores.shape[1] > MANY_CLASSES)
        self.scores = rounded(scores, self.decimals)
        enough = (d for d in (1, 2) if brief and (rounded(self.scores, d) == self.scores).all())
        self.score_decimals = next(enough, self.decimals)
        terms = hinge_terms(self.scores, labels, settings.margin, settings.squared)
        self.terms = rounded(terms, self.decimals)
        surprise = softmax_loss(self.scores, labels) / (math.log(10) if base_ten else 1)
        self.unrounded = {"svm": self.terms.sum(axis=1), "softmax": surprise}
        self.losses = {name: rounded(each, LOSS_DECIMALS) for name, each in self.unrounded.items()}
        self.weights = example_weights(labels, settings)
        self.weighted = {
            name: rounded(each * self.weights, LOSS_DECIMALS) for name, each in self.losses.items()
        }
        # Measured from the top score, so that neither is lost beside a huge score.
        top, excess = self.scores.max(axis=1), softmax_loss(self.scores, self.scores.argmax(axis=1))
        self.log_totals: Floats = top + excess
        self.log_p: Floats = self.scores - top[:, None] - excess[:, None]

    def is_right(self, index: int) -> bool:
        return bool(self.predicted[index] == self.labels[index])

    def is_huge(self, index: int) -> bool:
        """Whether an example has figures too long to write in full."""
        largest = max(np.abs(self.scores[index]).max(), self.terms[index].sum())
        return bool(largest >= LARGEST_FIXED)

    def data_loss(self, loss: str, summed: bool = False) -> float:
        losses = self.weighted[loss]
        return float(rounded(losses.sum() if summed else losses.mean(), LOSS_DECIMALS))

    def score_text(self, score: float) -> str:
        return written(score, self.score_decimals)

    def term_text(self, term: float) -> str:
        return written(term, self.decimals, self.brief) if term else "0"

    def loss_text(self, value: float, loss: str) -> str:
        """A softmax loss is never quite 0, so it keeps its decimals."""
        return written(value, LOSS_DECIMALS, self.brief and loss == "svm")

    def ratio(self, index: int) -> Ratio:
        """The true class's probability, in the fewest digits that lead to the loss as written."""
        label, log = self.labels[index], math.log10 if self.base_ten else math.log
        powers = self.scores[index, label], self.log_totals[index], self.log_p[index, label]
        for digits in range(3, 9):
            ratio = Ratio(*(exp_text(power, digits) for power in powers))
            if max(map(abs, powers)) > 700:
                break
            top, bottom, p = (float(text.replace(MINUS, "-")) for text in ratio)
            divides = exp_text(math.log(top) - math.log(bottom), digits) == ratio.p
            if divides and rounded(-log(p), LOSS_DECIMALS) == self.losses["softmax"][index]:
                break
        else:
            ratio = Ratio(*(exp_text(power, 4) for power in powers))
        return ratio

    def classes_that_matter(self, room: int, focus: int = 0) -> list[int]:
        """At most `room` classes: true ones, predicted ones, then one example's top scores."""
        ranked = np.argsort(-self.exact[focus], kind="stable")[:room]
        first = self.labels[focus], self.predicted[focus]
        wanted = dict.fromkeys(map(int, (*first, *self.labels, *self.predicted, *ranked)))
        return sorted(list(wanted)[:room])
