"""The losses that a student's code can be checked against."""

import re
from typing import NamedTuple

from linearlens.engine.coursework import mistakes
from linearlens.engine.coursework.mistakes import Mistake, Rule


class CheckedLoss(NamedTuple):
    """A loss function that students' code can be checked against.

    `values` and `derivatives` compute the correct answers. `pattern` is a regular expression that
    recognises the loss in a function's name. `setting` is the value of `Settings.loss` that trains
    the same model. A loss that `is_binary` has a vector of weights, and labels of 0 and 1.
    """

    title: str
    setting: str
    values: Rule
    derivatives: Rule
    pattern: str
    mistakes: tuple[Mistake, ...]
    can_overflow: bool = False
    is_binary: bool = False


CHECKED_LOSSES = {
    "svm": CheckedLoss(
        "SVM", "svm", mistakes.SVM.values, mistakes.SVM.slopes, "svm|hinge", mistakes.SVM_MISTAKES
    ),
    "softmax": CheckedLoss(
        "Softmax",
        "softmax",
        mistakes.SOFTMAX.values,
        mistakes.SOFTMAX.slopes,
        "softmax|(?<!binary_cross_)entropy",
        mistakes.SOFTMAX_MISTAKES,
        can_overflow=True,
    ),
    "logistic": CheckedLoss(
        "logistic",
        "softmax",
        mistakes.LOGISTIC.values,
        mistakes.LOGISTIC.slopes,
        "logistic|log_?reg|binary_cross_entropy|costfunction",
        mistakes.LOGISTIC_MISTAKES,
        is_binary=True,
    ),
}


def loss_named_in(name: str) -> str | None:
    """The key of the loss that a function's, a class's or a file's name mentions."""
    named = (key for key, loss in CHECKED_LOSSES.items() if re.search(loss.pattern, name, re.I))
    return next(named, None)
