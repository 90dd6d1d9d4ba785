"""Checks a student's loss and gradient against the ones that train here."""

import inspect
import re
from dataclasses import replace

import numpy as np

from linearlens.engine.common.errors import LensError
from linearlens.engine.coursework.calling import Answer, Function, Orientation, call, layout_of
from linearlens.engine.coursework.cases import ALL_LARGE, CASES, REG, Case
from linearlens.engine.coursework.checked_losses import CHECKED_LOSSES, CheckedLoss
from linearlens.engine.coursework.diagnosis import (
    PARTS,
    data_slips,
    differs,
    penalty_slips,
    right_result,
)
from linearlens.engine.coursework.report import Fault, Report
from linearlens.engine.coursework.slips import BROADCAST, FIXED_SIZES, OVERFLOW, SHARED_SHIFT, Slip
from linearlens.engine.coursework.table import NumberTable
from linearlens.engine.data.listing import listing

VERDICTS = {
    (): "It is right on ordinary scores, but fails on large ones.",
    ("loss",): "The loss is wrong. The gradient is right.",
    ("gradient",): "The gradient is wrong. The loss is right.",
    PARTS: "The loss and the gradient are both wrong.",
}
UNKNOWN = "No slip that is known here gives these numbers, so compare them by hand."


def check_loss(function: Function, loss: str = "svm") -> Report:
    """Try `function(W, X, y, reg) -> (loss, dW)` on small cases, and say what is wrong with it.

    `loss` is "svm" or "softmax". W may be (D, K) or (K, D), and the penalty may have a half.
    """
    if not isinstance(loss, str) or loss not in CHECKED_LOSSES:
        raise LensError(f"loss must be {listing(map(repr, CHECKED_LOSSES), 'or')}, not {loss!r}.")
    name = getattr(function, "__name__", type(function).__name__)
    if not takes_four(function):
        raise LensError(f"{name} cannot be called as function(W, X, y, reg).")
    checked = CHECKED_LOSSES[loss]
    layout = layout_of(function)
    trials = [(case, reg) for case in CASES for reg in (0.0, REG)]
    trials += [(case, 0.0) for case in checked.large_cases]
    results = []
    for case, reg in trials:
        outcome = call(function, layout, case, reg)
        if not isinstance(outcome, Answer):
            return _with_case(_stopped(name, outcome, case), layout, case, reg)
        results.append(outcome)
    with np.errstate(all="ignore"):
        return _judged(name, checked, layout, trials, results)


def takes_four(function: Function) -> bool:
    try:
        inspect.signature(function).bind(*range(4))
    except (TypeError, ValueError):
        return False
    return True


def _judged(
    name: str,
    loss: CheckedLoss,
    layout: Orientation,
    trials: list[tuple[Case, float]],
    results: list[Answer],
) -> Report:
    usual = 2 * len(CASES)
    plain = results[:usual:2]
    penalised = results[1:usual:2]
    convention, of_penalty = penalty_slips(loss, plain, penalised)
    rights = [right_result(loss, convention, *trial) for trial in trials]
    # For each trial, whether its loss and its gradient are wrong.
    wrong = np.array(
        [
            [differs(theirs.loss, right.loss), differs(theirs.gradient, right.gradient).any()]
            for theirs, right in zip(results, rights, strict=True)
        ]
    )
    # One shift for the whole batch is the course's own recipe, and is right on real data.
    shares_shift = len(trials) > usual and not (wrong[:-1].any() or _is_finite(results[-1]))
    if shares_shift or not wrong.any():
        verdict = f"The {loss.right.title} loss and its gradient are right."
        advice = [f"It takes {layout}. Its penalty is {convention}."]
        return Report(name, True, verdict, [*advice, SHARED_SHIFT] if shares_shift else advice)
    first = int(wrong.any(axis=1).argmax())
    slips = [*data_slips(loss, plain), *of_penalty]
    # Other mistakes can make huge scores fail too, so these are named only when the rest is right.
    if first >= usual and not _is_finite(results[first]):
        slips = [OVERFLOW]
    parts = np.max(wrong[:usual], axis=0)
    verdict = VERDICTS[tuple(part for part, is_wrong in zip(PARTS, parts, strict=True) if is_wrong)]
    report = _failed(name, verdict, slips)
    tables = _side_by_side(layout, results[first], rights[first])
    report = replace(report, remarks=report.remarks or [UNKNOWN], results=tables)
    return _with_case(report, layout, *trials[first])


def _failed(name: str, verdict: str, slips: list[Slip], fault: Fault | None = None) -> Report:
    advice = list(dict.fromkeys(slip.advice for slip in slips))
    names = list(dict.fromkeys(slip.name for slip in slips))
    return Report(name, False, verdict, advice, names, fault)


def _stopped(name: str, outcome: Slip | Fault, case: Case) -> Report:
    if isinstance(outcome, Slip):
        return _failed(name, "Its result cannot be used.", [outcome])
    count, classes = case.scores.shape
    slips: list[Slip] = []
    if f"shapes ({count},{classes}) ({count},)" in outcome.message:
        slips = [BROADCAST]
    elif case is ALL_LARGE and outcome.message.startswith("OverflowError"):
        slips = [OVERFLOW]
    elif re.search(r"ValueError.*shape.*\b(10|307[23])\b", outcome.message):
        slips = [FIXED_SIZES]
    return _failed(name, "It stopped with an error.", slips, outcome)


def _is_finite(result: Answer) -> bool:
    return all(np.isfinite(part).all() for part in result)


def _side_by_side(layout: Orientation, theirs: Answer, right: Answer) -> list[NumberTable]:
    tables = []
    pairs = {
        "loss": (np.array([[theirs.loss]]), np.array([[right.loss]])),
        "dW": (layout.weights(theirs.gradient), layout.weights(right.gradient)),
    }
    for title, (own, wanted) in pairs.items():
        wrong = [(i, j) for i, j in np.argwhere(differs(own, wanted)).tolist()]
        tables.append(NumberTable.of(f"your {title}", own, wrong=wrong))
        tables.append(NumberTable.of(f"right {title}", wanted))
    return tables


def _with_case(report: Report, layout: Orientation, case: Case, reg: float) -> Report:
    inputs = {
        "W": layout.weights(case.w),
        "X": layout.examples(case.x),
        "y": case.y,
        "scores": layout.examples(case.scores),
    }
    return replace(
        report,
        case=f"The smallest case that fails is {case.title}, with reg = {reg:g}, {layout}.",
        inputs=[NumberTable.of(title, matrix) for title, matrix in inputs.items()],
    )
