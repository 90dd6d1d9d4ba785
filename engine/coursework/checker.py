"""Checks a student's loss function: finds which loss it is, how to call it, and if it is right."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from linearlens.engine.common.errors import LensError
from linearlens.engine.coursework import cases
from linearlens.engine.coursework.calling import NOT_A_PAIR, LossCaller, layouts_for
from linearlens.engine.coursework.cases import Case
from linearlens.engine.coursework.checked_losses import CHECKED_LOSSES, CheckedLoss, loss_named_in
from linearlens.engine.coursework.judging import Judgement, judge
from linearlens.engine.coursework.loss_signature import FORMS, LossSignature, loss_signature
from linearlens.engine.coursework.mistakes import SQUARED_ERROR
from linearlens.engine.coursework.report import NOT_WRITTEN_YET, Report, Stopped, not_supported
from linearlens.engine.coursework.student_function import StudentFunction
from linearlens.engine.coursework.student_runner.faults import Fault
from linearlens.engine.coursework.unsupported import outside_cause
from linearlens.engine.data.listing import listing

ONLY_AT_FULL_SIZE = (
    "It is right at the assignment’s sizes, but not on smaller arrays, so their size is the cause. "
    "Read each size from the arrays’ shapes, and allow for a batch of one example."
)


def check_loss(function: Callable[..., Any], loss: str | None = None) -> Report:
    """Try a loss function on small cases, and say what is wrong with it.

    In the report, `ok` says if it is right and `supported` if it could be checked. `slips` names
    the mistakes, and `advice` is the whole text. A notebook shows it with its matrices.

    Args:
        function: `f(W, X, y, reg)`, `f(scores, y)`, `f(theta, X, y, reg)` for two classes, or a
            bound method `f(X, y)` that reads `self.W`. It returns the loss and its gradient, in
            NumPy arrays or PyTorch tensors. It is called with copies, and with no time limit.
        loss: "svm", "softmax" or "logistic". By default the function's name decides, or else
            its numbers.

    Example:
        >>> import numpy as np
        >>> def svm_loss(W, X, y, reg):
        ...     return 0.0, np.zeros_like(W)
        >>> report = check_loss(svm_loss)
        >>> report.ok, report.slips
        (False, ['not written'])
    """
    student = StudentFunction.in_this_process(function)
    return judge_loss(student, signature_of(student), checked_name(loss)).report


def checked_name(loss: str | None) -> str | None:
    if loss is not None and (not isinstance(loss, str) or loss not in CHECKED_LOSSES):
        raise LensError(f"loss must be {listing(map(repr, CHECKED_LOSSES), 'or')}, not {loss!r}.")
    return loss


def signature_of(function: StudentFunction) -> LossSignature:
    if signature := loss_signature(function):
        return signature
    raise LensError(f"{function.name} is not supported: a loss must take {FORMS}.")


def intended_loss(function: StudentFunction) -> str | None:
    """The loss that the function's name, or else its class's, says that it is."""
    return loss_named_in(function.short_name) or loss_named_in(function.name)


def judge_loss(function: StudentFunction, signature: LossSignature, loss: str | None) -> Judgement:
    """Judge a function as the loss named `loss`.

    If that is None, use the loss that the function's name suggests, or else the one that its
    results match best.
    """
    named = loss or intended_loss(function)
    likely = loss_named_in(function.file_stem)
    first = named or likely or ("logistic" if "theta" in signature.weights.name.lower() else None)
    keys = sorted(CHECKED_LOSSES, key=lambda key: key != first)
    if named and (loss or named != "logistic"):
        # Names such as "logistic" and "costFunction" are also given to softmax regression.
        keys = [named]
    judgements = []
    for key in keys:
        judgements.append(_judge_as(function, signature, CHECKED_LOSSES[key]))
        if judgements[-1].right_parts:
            break
    best = max(judgements, key=_closeness)
    return best._replace(report=_final_report(best, is_named=bool(loss or named or likely)))


def _judge_as(function: StudentFunction, signature: LossSignature, loss: CheckedLoss) -> Judgement:
    """Judge a function as one loss, under NumPy's old indexing rule too if it may rely on that."""
    layouts = layouts_for(function, signature, loss)
    callers = [LossCaller(function, signature, loss, layout) for layout in layouts]
    judgement = _judge_at_each_size(callers)
    if judgement.report.ok or not function.about.has_list_of_indices:
        return judgement
    as_of_old = _judge_at_each_size([replace(each, old_indexing=True) for each in callers])
    return as_of_old if as_of_old.old_index_line else judgement


def _judge_at_each_size(callers: Sequence[LossCaller]) -> Judgement:
    """Judge a function on small cases and, if need be, on larger ones.

    Small cases explain a mistake best, but some right code works only on a real batch.
    """
    if callers[0].loss.is_binary:
        return _best_layout(callers, cases.LOGISTIC_CASES)
    small = _best_layout(callers, cases.CASES)
    if small.report.ok:
        larger = judge(small.caller, cases.ten_class_cases())
        return larger if larger.parts and not larger.report.ok else small
    if small.parts and (small.report.slips or small.right_parts == small.parts):
        return small
    larger = _best_layout(callers, cases.ten_class_cases())
    if larger.report.ok or not larger.parts:
        # Correct code with Python loops may reach the time limit at this size, so ignore that.
        with suppress(Stopped):
            usual = [each for each in callers if each.layout.y == "indices"]
            tried = [larger.caller] if larger.report.ok else usual
            larger = _best_layout(tried, cases.assignment_cases())
    if larger.report.ok:
        failure = f"On small arrays: {small.report.fault or small.report.verdict}"
        remarks = [*larger.report.remarks, ONLY_AT_FULL_SIZE, failure]
        return larger._replace(report=replace(larger.report, remarks=remarks))
    return larger if larger.parts and not small.parts else small


def _best_layout(callers: Sequence[LossCaller], some_cases: Sequence[Case]) -> Judgement:
    """Judge each likely layout, and return the first that is right, or else the closest."""
    judgements = []
    for caller in _likely_callers(callers, some_cases[-1]):
        judgements.append(judge(caller, some_cases))
        if judgements[-1].report.ok:
            break
    return max(judgements, key=_closeness)


def _likely_callers(callers: Sequence[LossCaller], case: Case) -> Iterator[LossCaller]:
    """Yield the callers with which the function runs without an error.

    If every caller that passes labels as indices fails, also yield the one of those whose error is
    on the latest line.
    """
    case = case.as_scores() if callers[0].signature.takes_scores else case
    failures = []
    for caller in callers:
        problem = caller(case, 0.0).problem
        if not isinstance(problem, Fault):
            yield caller
        elif caller.layout.y == "indices":
            failures.append((problem.line, caller))
    if len(failures) == sum(caller.layout.y == "indices" for caller in callers):
        yield max(failures, key=lambda failure: failure[0])[1]


def _closeness(judgement: Judgement) -> tuple[int, ...]:
    """A sort key that is larger for a judgement that explains more of the function's numbers."""
    report = judgement.report
    caller = judgement.caller
    return (
        report.ok,
        len(judgement.right_parts),
        caller.layout.y == "indices" or caller.loss.is_binary,
        "the other loss" not in report.slips,
        bool(judgement.parts),
        len(report.slips) if judgement.parts else 0,
    )


def _with_old_indexing(report: Report, line: int) -> Report:
    """The report of a function that indexes an array in a way that NumPy has removed."""
    idiom = (
        f"line {line} indexes an array with a list of arrays, a[[rows, columns]], which was "
        "removed in NumPy 1.23. Use a tuple, a[rows, columns]"
    )
    if report.ok:
        remarks = [f"Under the old rule: {report.verdict}"]
        return replace(not_supported(report.name, idiom), remarks=remarks)
    return replace(report, remarks=[*report.remarks, f"Besides, {idiom}."])


def _not_its_fault(fault: Fault, caller: LossCaller) -> str | None:
    """The cause of an error, if it lies outside the function that is being checked."""
    if cause := outside_cause(fault):
        return cause
    owner = caller.function.name.partition(".")[0]
    if fault.message.startswith(f"AttributeError: '{owner}' object"):
        return "it reads an attribute that only its constructor or its training can set"
    return None


def _final_report(judgement: Judgement, is_named: bool) -> Report:
    """The report to show. It is "not supported" if the evidence of a mistake is too weak."""
    report = judgement.report
    caller = judgement.caller
    if line := judgement.old_index_line:
        return _with_old_indexing(report, line)
    if report.ok and judgement.parts == ("loss",) and caller.signature.is_assignments:
        reason = "its loss is right, but it returns no gradient"
        incomplete = not_supported(report.name, reason)
        return replace(incomplete, remarks=[NOT_A_PAIR.advice], slips=[NOT_A_PAIR.name])
    if report.fault and (cause := _not_its_fault(report.fault, caller)):
        return not_supported(report.name, cause, report.fault)
    if SQUARED_ERROR.name in report.slips:
        return not_supported(report.name, "it is the squared error of linear regression")
    if report.ok or judgement.right_parts:
        return report
    if report.slips == ["not written"] and not judgement.parts:
        return Report(report.name, False, NOT_WRITTEN_YET, report.remarks, supported=False)
    if _is_a_course_form(caller) and (is_named or caller.signature.is_assignments):
        return report
    if judgement.parts and (report.slips or is_named):
        return report
    if judgement.parts:
        titles = listing([each.title for each in CHECKED_LOSSES.values()], "or")
        reason = f"its numbers are not those of the {titles} loss. If it should be one, say which"
        return not_supported(report.name, reason)
    reason = f"it gives no loss when called as {FORMS}"
    return replace(not_supported(report.name, reason, report.fault), remarks=report.remarks)


def _is_a_course_form(caller: LossCaller) -> bool:
    """Whether the function has a standard course signature, so an error must be its own fault."""
    signature = caller.signature
    about = caller.function.about
    if signature.weights.is_attribute:
        return about.required[:2] in (["X", "y"], ["X_batch", "y_batch"])
    if caller.loss.is_binary:
        return "theta" in signature.weights.name.lower()
    if signature.takes_scores:
        return caller.function.name in ("svm_loss", "softmax_loss") and "x" in about.parameters
    # A lower-case w is often the vector of a two-class SVM.
    return about.parameters[0] == "W"
