"""Asks a student's function for the gradient of one training step, and judges its answer.

The right answer is computed at the student's own weights. Comparing the two runs would not do, as
two right SVM runs drift apart by rounding alone.
"""

from typing import NamedTuple

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.coursework.cases import Case
from linearlens.engine.coursework.diagnosis import TOLERANCE, Answer
from linearlens.engine.coursework.judging import Judgement
from linearlens.engine.coursework.mistakes import Mistake
from linearlens.engine.coursework.student_runner.faults import Fault

# About thirty times float32's rounding error. This tolerance is for code that failed its check, to
# find the first step that the mistake affects. Code that passed gets the looser `TOLERANCE`.
TIGHT_TOLERANCE = 2e-6
# A bound on float32's error in a score, relative to the lengths of its input and its weights.
SCORE_ERROR = 1e-6
# For a batch larger than this, the tolerance grows with the square root of its size.
USUAL_BATCH = 200


class JudgedStep(NamedTuple):
    """The student's numbers for one training step, beside the correct ones.

    `theirs`, `right` and `is_wrong` have gradients as (K, D + 1), like the run's parameters.

    `data_gradient` is theirs without the regularization term that they should have added. With a
    `problem`, the function gave no answer. `overwritten` names the arguments that it changed.
    """

    theirs: Answer
    right: Answer
    is_wrong: Answer
    data_gradient: Floats | None = None
    problem: Fault | Mistake | None = None
    overwritten: tuple[str, ...] = ()

    @property
    def wrong_parts(self) -> list[str]:
        return [part for part, entries in self.is_wrong.items() if entries.any()]


class StepJudge:
    """Compares a student's function with the correct numbers at each training step.

    `judgement` is the function's check, which found how to call it. `l2` multiplies Σ W².
    """

    def __init__(self, judgement: Judgement, l2: float) -> None:
        self._caller = judgement.caller
        self._loss = judgement.caller.loss
        self._convention = judgement.convention
        self._l2 = l2 if judgement.caller.signature.reg else 0.0
        self._tolerance = TOLERANCE if judgement.report.ok else TIGHT_TOLERANCE

    def judge(self, params: Floats, inputs: Floats, labels: Ints) -> JudgedStep:
        """Compare the student's numbers with the correct ones, on one batch.

        The bias is given to the function as the weights of a last input that is always 1.
        """
        x = np.ones((len(inputs), inputs.shape[1] + 1))
        x[:, :-1] = inputs
        w = params.T.astype(float)
        if self._loss.is_binary:
            w = w[:, 1:] - w[:, :1]
        case = Case("", w, x, labels.astype(np.int64))
        scores = case.scores
        reg = self._l2 / self._convention.strength(1, len(labels))
        signature = self._caller.signature
        outcome = self._caller(case._replace(w=scores) if signature.takes_scores else case, reg)
        if outcome.problem:
            return JudgedStep({}, {}, {}, problem=outcome.problem)
        theirs = dict(outcome.answer)
        overwritten = tuple(outcome.result.changed)
        if signature.takes_scores:
            theirs["gradient"] = x.T @ theirs["gradient"]
            overwritten = tuple(name for name in overwritten if name != signature.weights.name)
        term = self._convention.term(case, reg)
        derivatives = self._loss.derivatives(scores, case.y)
        right = {
            "loss": self._loss.values(scores, case.y).mean() + term["loss"],
            "gradient": x.T @ derivatives / len(x) + term["gradient"],
        }
        is_wrong = self._wrong_entries(case, scores, derivatives, theirs, right)
        data_gradient = self._as_params(theirs["gradient"] - term["gradient"])
        for answer in (theirs, right, is_wrong):
            answer["gradient"] = self._as_params(answer["gradient"])
        is_wrong["gradient"] = abs(is_wrong["gradient"])
        return JudgedStep(theirs, right, is_wrong, data_gradient, overwritten=overwritten)

    def _wrong_entries(
        self, case: Case, scores: Floats, derivatives: Floats, theirs: Answer, right: Answer
    ) -> Answer:
        """Mark with 1 each number whose error is too large to come from rounding."""
        count = len(case.y)
        lengths = np.sqrt(np.einsum("ij,ij->i", case.x, case.x))
        score_errors = SCORE_ERROR * (1 + lengths * np.linalg.norm(case.w, axis=0).max())
        tolerance = self._tolerance * max(1, count / USUAL_BATCH) ** 0.5 + score_errors.max() / 10
        largest_input = max(case.x.max(), -case.x.min())
        size = largest_input * (abs(derivatives).mean() + 0.1) + abs(right["gradient"]).max()
        allowed = {
            "loss": tolerance * (1 + abs(right["loss"])) + scores.shape[1] * score_errors.mean(),
            "gradient": np.full(case.w.shape, tolerance * size),
        }
        # A hinge term within rounding of 0 may be counted or not, and both are right.
        nudge = np.zeros_like(scores)
        nudge[np.arange(count), 0 if self._loss.is_binary else case.y] = score_errors
        above, below = (self._loss.derivatives(scores + each, case.y) for each in (nudge, -nudge))
        doubt = abs(above - below)
        rows = np.flatnonzero(doubt.max(axis=1) > tolerance)
        allowed["gradient"] += abs(case.x[rows]).T @ doubt[rows] / count
        return {part: 1.0 - (abs(theirs[part] - right[part]) <= allowed[part]) for part in theirs}

    def _as_params(self, gradient: Floats) -> Floats:
        """The gradient with a row for each class.

        Logistic regression's θ is the second class's weights minus the first's.
        """
        return np.vstack([-gradient.T, gradient.T]) if self._loss.is_binary else gradient.T
