"""Chooses which functions of a student's file to check, and how."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.coursework.checked_losses import loss_named_in
from linearlens.engine.coursework.checker import intended_loss, judge_loss, signature_of
from linearlens.engine.coursework.loop_check import loop_check
from linearlens.engine.coursework.loss_signature import FORMS, loss_signature
from linearlens.engine.coursework.prediction_checks import (
    distances_check,
    predict_check,
    vote_check,
)
from linearlens.engine.coursework.process import StudentFile
from linearlens.engine.coursework.report import NOT_WRITTEN_YET, Report, Stopped, not_supported
from linearlens.engine.coursework.student_function import LABELS, StudentFunction
from linearlens.engine.coursework.student_training import Training, train_function
from linearlens.engine.coursework.unsupported import outside_cause
from linearlens.engine.timeline.moment import Moment

LOSS_WORDS = r"loss|cost|objective|nll|(^|_)grad(ient)?(_?reg|_?function\w*)?$"
# Words in the names of functions that use a loss without being one.
OTHER_WORDS = r"check|plot|numeric|forward|backward|train|predict|test|accuracy|descent"


class Candidate(NamedTuple):
    function: StudentFunction
    check: Callable[[], Report]


def check_file(file: StudentFile, name: str | None, loss: str | None) -> Iterator[Report]:
    """Yield a report on each supported function, or only on the function or class `name`."""
    candidates = _candidates(file, name, loss)
    for function, check in candidates:
        report = _report_of(file, function, check)
        # CS231n's layers.py has a stub for the SVM loss, which students need not write.
        is_optional = function.name == "svm_loss" and len(candidates) > 1
        if not (is_optional and report.verdict == NOT_WRITTEN_YET):
            yield report


def train_from_file(
    file: StudentFile,
    function: StudentFunction,
    loss: str | None,
    moment: Moment,
    steps: int,
    progress: Progress,
) -> Training | Report:
    """Check one of the functions that `losses_in` gives, and then train with it."""
    judgements = []

    def check() -> Report:
        judgements.append(judge_loss(function, signature_of(function), loss))
        return judgements[0].report

    report = _report_of(file, function, check)
    if not judgements:
        return report
    return train_function(judgements[0]._replace(report=report), moment, steps, progress)


def _report_of(file: StudentFile, function: StudentFunction, check: Callable[[], Report]) -> Report:
    """Run a check and return its report.

    Reaching the time or memory limit gives a failing report. An error with an outside cause, such
    as a failed import, gives a "not supported" one.
    """
    try:
        report = check()
    except Stopped as stopped:
        return Report(function.name, False, stopped.verdict, fault=stopped.place)
    if report.fault and (cause := outside_cause(report.fault, file.skipped)):
        return replace(not_supported(function.name, cause), fault=report.fault)
    return report


def losses_in(file: StudentFile, name: str | None, loss: str | None) -> list[StudentFunction]:
    """The loss functions that `check_file` would check."""
    functions = (candidate.function for candidate in _candidates(file, name, loss))
    losses = [each for each in functions if loss_signature(each) and not _other_check(each)]
    if not losses:
        raise LensError(
            f"Training with {name or file.path.name} is not supported: it needs a loss that "
            f"takes {FORMS}."
        )
    return losses


def _candidates(file: StudentFile, name: str | None, loss: str | None) -> list[Candidate]:
    functions = [each for each in file.functions if not each.about.is_placeholder]
    if name:
        exact = file.function_named(name)
        if exact:
            return [Candidate(exact, _other_check(exact) or _loss_check(exact, loss))]
        functions = [each for each in functions if name in each.name.split(".")]
    others = {each.name: check for each in functions if (check := _other_check(each))}
    rest = [each for each in functions if each.name not in others]
    losses = _likely_losses(rest, loss, is_alone=not others)
    checks = others | {each.name: _loss_check(each, loss) for each in losses}
    if not checks:
        raise LensError(_nothing_to_check(file, name))
    return [Candidate(each, checks[each.name]) for each in functions if each.name in checks]


def _other_check(function: StudentFunction) -> Callable[[], Report] | None:
    """The check for a training loop, `predict` or a kNN method, if the function is one."""
    finders = loop_check, predict_check, distances_check, vote_check
    return next(filter(None, (find(function) for find in finders)), None)


def _loss_check(function: StudentFunction, loss: str | None) -> Callable[[], Report]:
    if signature := loss_signature(function):
        return lambda: judge_loss(function, signature, loss).report
    taken = ", ".join(function.about.parameters)
    return lambda: not_supported(function.name, f"it takes ({taken}), and a loss must take {FORMS}")


def _likely_losses(
    functions: list[StudentFunction], loss: str | None, is_alone: bool
) -> list[StudentFunction]:
    """The functions that are named as losses or, if none is, those that take a loss's arguments.

    `is_alone` says that the file has nothing else to check.
    """
    named = [each for each in functions if _is_named_as_loss(each)]
    found = [each for each in named if loss_signature(each)]
    if not found:
        found = [each for each in functions if _takes_weights_first(each)]
    if not found and is_alone:
        # Better to say why these cannot be checked than that the file has no loss.
        return [
            each for each in named if each.parameter_like(LABELS) or len(each.about.required) == 4
        ]
    public = [each for each in found if not each.short_name.startswith("_")] or found
    return [
        each for each in public if loss is None or intended_loss(each) in (loss, None)
    ] or public


def _is_named_as_loss(function: StudentFunction) -> bool:
    name = function.short_name
    if re.search(OTHER_WORDS, name, re.IGNORECASE) and "loss" not in name.lower().split("_")[-1:]:
        return False
    return bool(re.search(LOSS_WORDS, name, re.IGNORECASE) or loss_named_in(name))


def _takes_weights_first(function: StudentFunction) -> bool:
    signature = loss_signature(function)
    if signature is None or re.search(OTHER_WORDS, function.short_name, re.IGNORECASE):
        return False
    first = function.about.parameters[0]
    return bool(signature.reg) and first.lower().startswith(("w", "theta"))


def _nothing_to_check(file: StudentFile, name: str | None) -> str:
    if name:
        message = f"{file.path.name} has no function named {name}."
    else:
        message = (
            f"{file.path.name} has nothing that is supported: no function that takes "
            "(W, X, y, reg) or (scores, y), and no train, predict or kNN method."
        )
    for line in file.skipped[:1]:
        cause = outside_cause(line.fault)
        message += f" Line {line.fault.line} could not run: {cause or line.fault.message}."
    return message
