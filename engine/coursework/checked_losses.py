"""The losses that a student's code can be checked against."""

from typing import NamedTuple

from linearlens.engine.coursework.cases import ALL_LARGE, ONE_LARGE, Case
from linearlens.engine.coursework.slips import SOFTMAX, SOFTMAX_SLIPS, SVM, SVM_SLIPS, Slip
from linearlens.engine.model.losses import Loss


class CheckedLoss(NamedTuple):
    """`pattern` finds it in a function's or a file's name. `large_cases` test for overflow."""

    right: Loss
    pattern: str
    slips: tuple[Slip, ...]
    large_cases: tuple[Case, ...] = ()


CHECKED_LOSSES = {
    "svm": CheckedLoss(SVM, "svm|hinge", SVM_SLIPS),
    "softmax": CheckedLoss(SOFTMAX, "softmax|entropy", SOFTMAX_SLIPS, (ALL_LARGE, ONE_LARGE)),
}
