"""Judges a loss function in one layout, on one set of cases."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linearlens.engine.coursework import mistakes
from linearlens.engine.coursework.calling import LossCaller, Outcome
from linearlens.engine.coursework.cases import REG, Case, large_score_cases
from linearlens.engine.coursework.comparison import MOST_COLUMNS, MOST_ROWS, side_by_side
from linearlens.engine.coursework.diagnosis import (
    Answer,
    Convention,
    data_mistakes,
    differs,
    regularization_mistakes,
    right_answer,
    wrong_parts,
)
from linearlens.engine.coursework.mistakes import Mistake
from linearlens.engine.coursework.report import UNKNOWN_MISTAKE, Report, wrong
from linearlens.engine.coursework.student_runner.faults import Fault
from linearlens.engine.coursework.table import NumberTable

SHIFTS_ARGUMENT = "It changes the caller’s scores in place. Work on a copy if they are used again."


class Judgement(NamedTuple):
    """A report, and how the function was called to get it.

    `parts` says which of "loss" and "gradient" the function returns, and `right_parts` which of
    them are right. `old_index_line` is the first line that relied on NumPy's old indexing rule.
    """

    report: Report
    caller: LossCaller
    convention: Convention = Convention()
    parts: tuple[str, ...] = ()
    right_parts: tuple[str, ...] = ()
    old_index_line: int | None = None


class Trial(NamedTuple):
    case: Case
    reg: float
    outcome: Outcome


@np.errstate(all="ignore")
def judge(caller: LossCaller, cases: Sequence[Case]) -> Judgement:
    """Try the function on each case without and with regularization, then on large scores."""
    trials = []
    for case in cases:
        for reg in (0.0, REG) if caller.signature.reg else (0.0,):
            trials.append(_trial(caller, case, reg))
            if trials[-1].outcome.problem:
                return Judgement(_failed_to_answer(caller, trials[-1]), caller)
    convention, found = _diagnose(caller, trials)
    errors = [_wrong_parts(caller, convention, trial) for trial in trials]
    parts = tuple(trials[0].outcome.answer)
    right_parts = tuple(part for part in parts if not any(part in each for each in errors))
    overwritten = _overwritten(caller, trials)
    if any(errors):
        first = next(trial for trial, each in zip(trials, errors, strict=True) if each)
        report = wrong(caller.function.name, verdict_on(parts, right_parts), found + overwritten)
        report = _with_numbers(report, caller, convention, first)
    elif overwritten:
        verdict = "Its results are right, but it overwrites an argument."
        report = wrong(caller.function.name, verdict, overwritten)
    else:
        report = _right(caller, convention, trials)
        if caller.loss.can_overflow:
            report = _on_large_scores(report, caller, cases[-1])
    lines = (line for trial in trials for line in trial.outcome.result.old_index_lines)
    return Judgement(report, caller, convention, parts, right_parts, next(lines, None))


def _diagnose(caller: LossCaller, trials: Sequence[Trial]) -> tuple[Convention, list[Mistake]]:
    """The convention and the mistakes that give the answers. Each case has a trial at reg = 0."""
    cases = [trial.case for trial in trials if not trial.reg]
    plain = [trial.outcome.answer for trial in trials if not trial.reg]
    regularized = [trial.outcome.answer for trial in trials if trial.reg]
    found = list(data_mistakes(caller.loss, cases, plain))
    if not regularized:
        return Convention(), found
    reg = trials[-1].reg
    convention, more = regularization_mistakes(caller.loss, cases, plain, regularized, reg)
    is_unwritten = any(mistake.name == "not written" for mistake in found)
    return convention, found if is_unwritten else found + more


def verdict_on(parts: Sequence[str], right_parts: Sequence[str]) -> str:
    wrong_ones = [part for part in parts if part not in right_parts]
    if len(wrong_ones) == 2:
        return "The loss and the gradient are both wrong."
    return " ".join(
        [f"The {wrong_ones[0]} is wrong.", *(f"The {p} is right." for p in right_parts)]
    )


def _compared(
    caller: LossCaller, theirs: Answer, right: Answer, is_wrong: Answer
) -> tuple[list[NumberTable], str]:
    """The tables for each part of an answer, laid out as the student's own arrays are."""
    tables = []
    note = ""
    for part in theirs:
        arrays = [each[part] for each in (theirs, right, is_wrong)]
        title = part
        if part == "gradient":
            arrays = [caller.layout.weights(each) for each in arrays]
            title = f"d{caller.weights_name}"
        more, note = side_by_side(title, arrays[0], arrays[1], arrays[2])
        tables += more
    return tables, note


def _trial(caller: LossCaller, case: Case, reg: float) -> Trial:
    case = case.as_scores() if caller.signature.takes_scores else case
    return Trial(case, reg, caller(case, reg))


def _wrong_parts(caller: LossCaller, convention: Convention, trial: Trial) -> list[str]:
    right = right_answer(caller.loss, convention, trial.case, trial.reg)
    return wrong_parts(trial.outcome.answer, right)


def _right(caller: LossCaller, convention: Convention, trials: Sequence[Trial]) -> Report:
    title = caller.loss.title
    verdict = {
        ("loss", "gradient"): f"The {title} loss and its gradient are right.",
        ("loss",): f"The {title} loss is right. It returns no gradient.",
        ("gradient",): f"The gradient of the {title} loss is right.",
    }[tuple(trials[0].outcome.answer)]
    remarks = [f"It takes {caller}."]
    if caller.signature.reg:
        remarks[0] += f" Its regularization term is {convention}."
    if any(trial.outcome.result.changed for trial in trials):
        remarks.append(SHIFTS_ARGUMENT)
    return Report(caller.function.name, True, verdict, remarks)


def _overwritten(caller: LossCaller, trials: Sequence[Trial]) -> list[Mistake]:
    """A mistake for each argument that the function changed in place, except for the scores."""
    names = dict.fromkeys(name for trial in trials for name in trial.outcome.result.changed)
    if caller.signature.takes_scores:
        names.pop(caller.signature.weights.name, None)
    overwrites = mistakes.OVERWRITES
    return [Mistake(overwrites.name, overwrites.advice.format(name)) for name in names]


def _on_large_scores(right: Report, caller: LossCaller, like: Case) -> Report:
    """Test a correct softmax for overflow on large scores, and return the updated report."""
    all_large, far_apart, one_large = (
        _trial(caller, case, 0.0) for case in large_score_cases(like)
    )

    def fails(trial: Trial) -> bool:
        return bool(trial.outcome.problem or _wrong_parts(caller, Convention(), trial))

    def failed(trial: Trial, mistake: Mistake) -> Report:
        fault = trial.outcome.result.fault
        is_overflow = _overflowed(caller, trial) or not _is_finite(trial.outcome.answer)
        verdict = "It is right on ordinary scores, but fails on large ones."
        report = wrong(right.name, verdict, [mistake] if is_overflow else [], fault)
        return _with_numbers(report, caller, Convention(), trial)

    if fails(all_large):
        return failed(all_large, mistakes.OVERFLOW)
    # Here right code may underflow and compute 0 × ln 0, so only an overflow counts.
    if fails(far_apart) and _overflowed(caller, far_apart):
        return failed(far_apart, mistakes.WRONG_SHIFT)
    if fails(one_large):
        if not one_large.outcome.problem and _is_finite(one_large.outcome.answer):
            return failed(one_large, mistakes.OVERFLOW)
        # One shift for the whole batch is the course's own recipe, and is right on real data.
        return replace(right, remarks=[*right.remarks, mistakes.SHARED_SHIFT])
    return right


def _overflowed(caller: LossCaller, trial: Trial) -> bool:
    result = trial.outcome.result
    if result.fault:
        return result.fault.message.startswith("OverflowError")
    if caller.layout.tensor_type:
        # PyTorch does not report an overflow, but one spoils the gradient too.
        return "gradient" in _wrong_parts(caller, Convention(), trial)
    return result.overflowed


def _is_finite(answer: Answer) -> bool:
    return all(np.isfinite(part).all() for part in answer.values())


def _failed_to_answer(caller: LossCaller, trial: Trial) -> Report:
    """The report on a call that raised an error, or returned something unusable."""
    name = caller.function.name
    problem = trial.outcome.problem
    if not isinstance(problem, Fault):
        assert problem is not None
        return _with_case(wrong(name, "Its result cannot be used.", [problem]), caller, trial)
    count, classes = trial.case.scores.shape
    found = []
    verdict = "It stopped with an error."
    if f"shapes ({count},{classes}) ({count},)" in problem.message:
        found = [mistakes.BROADCAST]
    elif problem.message.startswith("MemoryError"):
        verdict = "It asked for more memory than there is."
    elif classes != 10 and re.search(r"ValueError.*shape.*\b(10|307[23])\b", problem.message):
        # The error names CIFAR-10's sizes: 10 classes, or 3,072 inputs and perhaps a bias.
        found = [mistakes.FIXED_SIZES]
    return _with_case(wrong(name, verdict, found, problem), caller, trial)


def _with_numbers(
    report: Report, caller: LossCaller, convention: Convention, trial: Trial
) -> Report:
    """The report with the failing case, and tables of the student's and the right results."""
    theirs = trial.outcome.answer
    right = right_answer(caller.loss, convention, trial.case, trial.reg)
    is_wrong = {part: differs(theirs[part], right[part]) for part in theirs}
    tables, note = _compared(caller, theirs, right, is_wrong)
    report = _with_case(report, caller, trial)
    return replace(
        report,
        remarks=report.remarks or ([] if report.fault else [UNKNOWN_MISTAKE]),
        case=f"{report.case} {note}".strip(),
        results=tables,
    )


def _with_case(report: Report, caller: LossCaller, trial: Trial) -> Report:
    """The report with the case that failed, and its arrays if they are small enough to read."""
    case = trial.case
    layout = caller.layout
    arrays = {
        caller.weights_name: layout.weights(case.w),
        "X": layout.examples(case.x),
        "y": case.y,
    }
    if caller.signature.takes_scores:
        del arrays["X"]
    else:
        arrays["scores"] = layout.examples(case.scores)
    is_small = max(case.x.shape) <= MOST_ROWS and case.w.shape[1] <= MOST_COLUMNS
    reg = f"reg = {trial.reg:g}, " if caller.signature.reg else ""
    return replace(
        report,
        case=f"The smallest case that fails is {case.title}, with {reg}{caller}.",
        inputs=[NumberTable.of(title, array) for title, array in arrays.items() if is_small],
    )
