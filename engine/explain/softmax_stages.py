"""The stages of softmax for one example, with its SVM loss for comparison."""

from typing import NamedTuple

import numpy as np

from linearlens.engine.analysis.examples import Example, example_scores
from linearlens.engine.common.arrays import Floats
from linearlens.engine.explain.exponentials import exp_text, log_sum_exp, minor_text
from linearlens.engine.explain.score_working import (
    LOSS_DECIMALS,
    HingeWorking,
    ProbabilityWorking,
    WrittenScores,
)
from linearlens.engine.explain.wording import MINUS, decimals_for, rounded, written
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.losses.softmax import Softmax, probabilities
from linearlens.engine.model.losses.svm import Svm
from linearlens.engine.training.state import State

MOST_DECIMALS = 6


class SoftmaxStage(NamedTuple):
    """One stage's bars: a length and a text for each row, and any total to show."""

    lengths: Floats
    texts: list[str]
    total: str = ""


class Stages:
    """One example's scores, exponentials, probabilities and target.

    Classes past `max_rows` share a row.
    """

    def __init__(
        self, inputs: Inputs, state: State, example: Example, max_rows: int, keep: int | None = None
    ) -> None:
        data = inputs.data
        self.example = example
        self.label = example.label(data)
        self.names = data.class_names
        scores = example_scores(inputs, state.params, [example])
        self.scores = WrittenScores(scores, np.array([self.label]), state.settings, data.raw)
        self.softmax = working = ProbabilityWorking(self.scores, Softmax())
        self.svm = HingeWorking(self.scores, Svm.under(state.settings))
        self.classes, self.rest = self.scores.shown_and_rest(max_rows, keep=keep)
        loss = working.unrounded.item()
        # A small loss gets more decimals, to show that cross-entropy never quite reaches 0.
        decimals = min(MOST_DECIMALS, max(LOSS_DECIMALS, decimals_for(loss or 1e-99, 2)))
        self.p_text = working.p_text(0, self.label, decimals)
        shown = float(rounded(loss, decimals))
        self.softmax_text = written(shown, decimals) if shown else f"< {written(1e-6, decimals)}"
        self.svm_text = self.svm.loss_text(self.svm.losses.item())

    @property
    def stages(self) -> list[SoftmaxStage]:
        working = self.softmax
        classes = self.classes
        rest = self.rest
        scores = self.scores.values[0]
        every_p = probabilities(self.scores.values)[0]
        p = every_p[classes]
        target = (np.array(classes) == self.label).astype(float)
        exp_texts = [working.exp_text(0, k) for k in classes]
        p_texts = [self.p_text if k == self.label else working.p_text(0, k) for k in classes]
        if rest:
            p = np.append(p, every_p[rest].sum())
            target = np.append(target, 0)
            exp_texts.append(minor_text(log_sum_exp(scores[rest])))
            p_texts.append(minor_text(log_sum_exp(working.log_p[0, rest])))
        return [
            SoftmaxStage(scores[classes], [self.scores.text(score) for score in scores[classes]]),
            SoftmaxStage(p / p.max(), exp_texts, exp_text(working.log_totals.item())),
            SoftmaxStage(p, p_texts, "1"),
            SoftmaxStage(target, [written(each, 0) for each in target]),
        ]

    @property
    def errors_text(self) -> str:
        """Each row's probability minus its target, as text."""
        *_, p, target = self.stages
        return ", ".join(written(error, 3) for error in rounded(p.lengths - target.lengths, 3))

    @property
    def softmax_working(self) -> str:
        if self.softmax_text.startswith("<"):
            return f"{MINUS}ln p, with p nearly 1"
        return f"{MINUS}ln {self.p_text}"

    @property
    def svm_working(self) -> str:
        terms = np.delete(self.svm.terms[0], self.label)
        if len(terms) > 3:
            return f"sum of {len(terms)} hinge terms"
        return " + ".join(map(self.svm.term_text, terms))
