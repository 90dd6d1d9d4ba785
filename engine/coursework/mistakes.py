"""The mistakes that students make in a loss, each with the numbers that it would give.

A mistake is named only if it gives the student's own numbers on every case. The advice says what is
wrong, and never gives the code.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from linearlens.engine.common.arrays import Array, Floats, Ints
from linearlens.engine.model.losses.softmax import Softmax, probabilities
from linearlens.engine.model.losses.svm import Svm

SVM = Svm(1.0, False)
SOFTMAX = Softmax()
# A rule computes an array from (N, K) scores and (N,) labels.
Rule: TypeAlias = Callable[[Floats, Ints], Array]


class Logistic:
    """Logistic regression on (N, 1) scores: softmax with the first class's score fixed at 0."""

    def values(self, scores: Floats, labels: Ints) -> Floats:
        return SOFTMAX.values(np.pad(scores, ((0, 0), (1, 0))), labels)

    def slopes(self, scores: Floats, labels: Ints) -> Floats:
        return SOFTMAX.slopes(np.pad(scores, ((0, 0), (1, 0))), labels)[:, 1:]


LOGISTIC = Logistic()


class Mistake(NamedTuple):
    """A mistake's short name, and the advice that explains it.

    `values` gives each example's loss under the mistake, and `derivatives` gives the (N, K)
    derivatives by the scores. Each is None if the mistake does not affect it.
    """

    name: str
    advice: str
    values: Rule | None = None
    derivatives: Rule | None = None


class Averaging(NamedTuple):
    """A way to combine the examples. `factors` gives each example's multiplier from N, D and K."""

    name: str
    advice: str
    factors: Callable[[int, int, int], Floats | float]


class RegularizationMistake(NamedTuple):
    """A known mistake in the regularization term.

    From W and N, `value` and `gradient` give what the student computes in place of Σ W² and of its
    derivative, 2 W.
    """

    name: str
    advice: str
    value: Callable[[Array, int], Array | float] | None = None
    gradient: Callable[[Array, int], Array | float] | None = None


def _one_hot(s: Floats, y: Ints) -> Array:
    """An (N, K) mask that is true at each example's correct class."""
    marks: Array = np.arange(s.shape[1]) == y[:, None]
    return marks


def _raw_terms(s: Floats, y: Ints) -> Floats:
    """The hinge terms before max(0, ·): s_j − s_y + 1, with 0 for the correct class."""
    return np.where(_one_hot(s, y), 0, 1 - SVM.score_differences(s, y))


def _with_true_class(others: Array, y: Ints) -> Floats:
    """The derivatives, with the correct class's set to minus the sum of the others."""
    return np.where(_one_hot(others, y), -others.sum(axis=1, keepdims=True, dtype=float), others)


def _hinge_mistake(name: str, advice: str, terms: Rule) -> Mistake:
    """A mistake in the hinge `terms`, which affects both the loss and the gradient."""
    return Mistake(
        name,
        advice,
        lambda s, y: terms(s, y).sum(axis=1),
        lambda s, y: _with_true_class(terms(s, y) != 0, y),
    )


def _correct_class_mistake(
    name: str, advice: str, own: Callable[[Array], Array | float]
) -> Mistake:
    """A mistake in the correct class's derivative.

    `own` gives that derivative from the number of margin violations.
    """

    def derivatives(s: Floats, y: Ints) -> Floats:
        inside = _raw_terms(s, y) > 0
        return np.where(_one_hot(s, y), own(inside.sum(axis=1, keepdims=True)), inside * 1.0)

    return Mistake(name, advice, derivatives=derivatives)


def _probability_mistake(name: str, advice: str, p: Callable[[Floats], Floats]) -> Mistake:
    return Mistake(
        name, advice, lambda s, y: -np.log(p(s)[_one_hot(s, y)]), lambda s, y: p(s) - _one_hot(s, y)
    )


def _sum_mistakes(name: str, advice: str, total: Callable[[Floats], Array]) -> list[Mistake]:
    """Two versions of a mistake in softmax's denominator, which `total` computes.

    With a wrong denominator, subtracting the largest score changes the result. So one version
    subtracts it, and one does not.
    """

    def p(s: Floats) -> Floats:
        return np.exp(s) / total(np.exp(s))

    return [
        _probability_mistake(name, advice, p),
        _probability_mistake(name, advice, lambda s: p(s - s.max(axis=1, keepdims=True))),
    ]


# fmt: off
SVM_MISTAKES = (
    Mistake("true class counted",
        "The correct class is counted among the hinge terms, which adds the margin to every "
        "example’s loss. The sum is over the incorrect classes only.",
        lambda s, y: SVM.values(s, y) + 1),
    _correct_class_mistake("true class counted",
        "The correct class is counted among the classes that violate the margin, so its "
        "derivative is off by one.", lambda count: -count - 1),
    _hinge_mistake("no margin",
        "The margin of 1 is left out of the hinge terms.",
        Svm(0.0, False).terms),
    _hinge_mistake("margin subtracted",
        "The margin is subtracted, where it should be added.",
        Svm(-1.0, False).terms),
    _hinge_mistake("scores swapped",
        "The difference is the wrong way round: a class should cost more as its score "
        "rises above the correct class’s.", lambda s, y: SVM.terms(-s, y)),
    _hinge_mistake("no clamp",
        "Negative terms are not clamped at zero. A class that is beaten by more than the "
        "margin should add nothing to the loss or the gradient.", _raw_terms),
    _hinge_mistake("ties dropped",
        "An incorrect class that ties with the correct class is dropped. The correct class seems "
        "to be picked out by its value, not by its label.",
        lambda s, y: SVM.terms(s, y) * (SVM.score_differences(s, y) != 0)),
    _hinge_mistake("largest term only",
        "Only the largest hinge term is kept. All of them count.",
        lambda s, y: SVM.terms(s, y) * _one_hot(s, _raw_terms(s, y).argmax(axis=1))),
    Mistake("terms counted",
        "The hinge terms are counted, not added up. Making the gradient’s mask in place "
        "would overwrite them.", lambda s, y: np.sign(SVM.terms(s, y)).sum(axis=1)),
    Mistake("squared hinge",
        "The hinge terms are squared, which is another loss.",
        Svm(1.0, True).values, Svm(1.0, True).slopes),
    _correct_class_mistake("true class has no gradient",
        "The correct class gets no gradient, though its score is in every hinge term.",
        lambda count: 0),
    _correct_class_mistake("true class counted once",
        "The correct class’s gradient counts one margin violation, however many there are.",
        lambda count: -np.sign(count)),
    _correct_class_mistake("true class’s sign",
        "The correct class’s derivative has the wrong sign.",
        lambda count: count),
    _correct_class_mistake("boolean mask",
        "The correct class’s derivative comes out as +1. An array of booleans cannot hold a "
        "negative count.", np.sign),
    Mistake("incorrect classes have no gradient",
        "Only the correct class gets a gradient.",
        derivatives=lambda s, y: SVM.slopes(s, y) * _one_hot(s, y)),
    Mistake("terms as derivatives",
        "The gradient uses the size of each hinge term. Only whether it is positive matters.",
        derivatives=lambda s, y: _with_true_class(SVM.terms(s, y), y)),
    Mistake("mask keeps negatives",
        "Negative hinge terms stay in the gradient’s mask. Setting the positive entries to 1 "
        "is not enough: the others must be 0.",
        derivatives=lambda s, y: _with_true_class(
            np.where(_raw_terms(s, y) > 0, 1, _raw_terms(s, y)), y)),
    Mistake("the other loss",
        "This is the softmax loss, and it was checked as the SVM’s.",
        SOFTMAX.values, SOFTMAX.slopes),
)
SOFTMAX_MISTAKES = (
    *_sum_mistakes("wrong axis",
        "The sum is along the wrong axis: it is over the examples, not over each "
        "example’s classes.", lambda e: e.sum(axis=0)),
    *_sum_mistakes("no axis",
        "The exponentials are summed over the whole batch, with no axis. Each example "
        "needs its own sum.", np.sum),
    *_sum_mistakes("not normalized",
        "The exponentials are not divided by their sum.", np.ones_like),
    _probability_mistake("shift on the wrong axis",
        "The largest score is taken along the wrong axis. Only a shift that is the same "
        "for all of an example’s classes leaves its probabilities alone.",
        lambda s: probabilities(s - s.max(axis=0))),
    Mistake("half shifted",
        "The scores are shifted in the sum, but the correct class’s score is not.",
        lambda s, y: SOFTMAX.values(s, y) - s.max(axis=1)),
    Mistake("base 10",
        "The logarithm is to base 10. It should be the natural one.",
        lambda s, y: SOFTMAX.values(s, y) / np.log(10)),
    Mistake("base 2",
        "The logarithm is to base 2. It should be the natural one.",
        lambda s, y: SOFTMAX.values(s, y) / np.log(2)),
    Mistake("no logarithm",
        "The logarithm of the probability is never taken.",
        lambda s, y: -probabilities(s)[_one_hot(s, y)]),
    Mistake("every class counted",
        "Every class’s log-probability is added. Only the correct class’s belongs in the loss.",
        lambda s, y: -np.log(probabilities(s)).sum(axis=1)),
    Mistake("target not subtracted",
        "The gradient uses the probabilities alone: the correct class’s 1 is not subtracted.",
        derivatives=lambda s, y: probabilities(s)),
    Mistake("target subtracted everywhere",
        "1 is subtracted from every class’s probability, not only the correct class’s.",
        derivatives=lambda s, y: probabilities(s) - 1),
    Mistake("target subtracted by column",
        "1 is subtracted from whole columns. Each example has its own correct class.",
        derivatives=lambda s, y: probabilities(s) - _one_hot(s, y).any(axis=0)),
    Mistake("incorrect classes have no gradient",
        "Only the correct class gets a gradient.",
        derivatives=lambda s, y: SOFTMAX.slopes(s, y) * _one_hot(s, y)),
    Mistake("the other loss",
        "This is the SVM loss, and it was checked as softmax.",
        SVM.values, SVM.slopes),
)
SQUARED_ERROR = Mistake("squared error",
    "This is the squared error of linear regression.", lambda s, y: (s[:, 0] - y) ** 2 / 2)
LOGISTIC_MISTAKES = (
    SQUARED_ERROR,
    Mistake("no sigmoid",
        "The gradient uses the raw score. It needs the sigmoid of the score.",
        derivatives=lambda s, y: s - y[:, None]),
    Mistake("sigmoid reversed",
        "The sigmoid has exp(z) where it should have exp(−z).",
        lambda s, y: LOGISTIC.values(-s, y), lambda s, y: LOGISTIC.slopes(-s, y)),
    Mistake("one class only",
        "The examples whose label is 0 add nothing to the loss.",
        lambda s, y: LOGISTIC.values(s, y) * y),
    Mistake("second term’s sign",
        "The term for the examples whose label is 0 has the wrong sign.",
        lambda s, y: LOGISTIC.values(s, y) * (2 * y - 1)),
    Mistake("base 10",
        "The logarithm is to base 10. It should be the natural one.",
        lambda s, y: LOGISTIC.values(s, y) / np.log(10)),
)
AVERAGINGS = (
    Averaging("not written",
        "The {} is always zero: it seems not to be written yet.",
        lambda n, d, k: 0),
    Averaging("not averaged",
        "The {} is summed over the examples, and not averaged.",
        lambda n, d, k: 1),
    Averaging("wrong sign",
        "The {} has the wrong sign.", lambda n, d, k: -1 / n),
    Averaging("averaged twice",
        "The {} is divided by the number of examples twice.",
        lambda n, d, k: 1 / n**2),
    Averaging("averaged over classes too",
        "The {} is averaged over the classes as well as over the examples.",
        lambda n, d, k: 1 / (n * k)),
    Averaging("divided by classes",
        "The {} is divided by the number of classes, not of examples.",
        lambda n, d, k: 1 / k),
    Averaging("divided by inputs",
        "The {} is divided by the number of inputs, not of examples.",
        lambda n, d, k: 1 / d),
    Averaging("last example only",
        "Only the last example reaches the {}: the loop overwrites where it should add.",
        lambda n, d, k: np.eye(n)[-1] / n),
    Averaging("first example only",
        "Only the first example reaches the {}: the loop ends early.",
        lambda n, d, k: np.eye(n)[0] / n),
    Averaging("averaged in the loop",
        "The {} is divided by the number of examples inside the loop, again and again.",
        lambda n, d, k: float(n) ** np.arange(-n, 0)),
)
REGULARIZATION_MISTAKES = (
    RegularizationMistake("no regularization",
        "The regularization term is missing from the loss.",
        value=lambda w, n: 0),
    RegularizationMistake("no regularization gradient",
        "The regularization term is missing from the gradient.",
        gradient=lambda w, n: 0),
    RegularizationMistake("regularization averaged",
        "The regularization term is divided by the number of examples. It is added after "
        "the averaging.",
        lambda w, n: np.sum(w**2) / n, lambda w, n: 2 * w / n),
    RegularizationMistake("regularization repeated",
        "The regularization term is added once for each example.",
        lambda w, n: np.sum(w**2) * n, lambda w, n: 2 * w * n),
    RegularizationMistake("regularization’s factor",
        "The regularization term or its gradient is too large, by a factor of 2.",
        lambda w, n: 2 * np.sum(w**2), lambda w, n: 4 * w),
    RegularizationMistake("regularization’s factor",
        "The gradient of the regularization term is too small: it has a stray ½.",
        gradient=lambda w, n: w / 2),
    RegularizationMistake("regularization subtracted",
        "The regularization term is subtracted, where it should be added.",
        lambda w, n: -np.sum(w**2), lambda w, n: -2 * w),
    RegularizationMistake("regularization is a mean",
        "The regularization term is the mean of the squares, not their sum.",
        lambda w, n: np.mean(w**2), lambda w, n: 2 * w / w.size),
    RegularizationMistake("regularization not squared",
        "The regularization term adds up the weights without squaring them.",
        value=lambda w, n: np.sum(w)),
    RegularizationMistake("regularization is a norm",
        "The regularization term is the norm of W, not its square.",
        value=lambda w, n: float(np.linalg.norm(w))),
    RegularizationMistake("L1 regularization",
        "The regularization is L1, of absolute values, and not L2.",
        lambda w, n: np.abs(w).sum(), lambda w, n: np.sign(w)),
    RegularizationMistake("regularization gradient summed",
        "The gradient of the regularization term is summed into one number. Each weight "
        "has its own derivative.",
        gradient=lambda w, n: 2 * np.sum(w)),
    RegularizationMistake("regularization as its gradient",
        "The regularization term itself is added to dW, not its derivative.",
        gradient=lambda w, n: 2 * np.sum(w**2)),
)
# fmt: on
MISMATCH = Mistake(
    "regularization and its gradient disagree",
    "The regularization term and its gradient follow different conventions: the loss has {}, and "
    "the gradient is that of {}. Look for a lost factor of 2 or ½.",
)
WITHOUT_REG = Mistake(
    "regularization without reg", "The regularization term in the {} is not multiplied by reg."
)
OVERFLOW = Mistake(
    "overflow",
    "The exponentials overflow on large scores. Softmax is the same when all of an example’s "
    "scores are shifted alike. Choose a shift that leaves none of them above 0.",
)
SHARED_SHIFT = (
    "One shift is used for the whole batch. That is enough unless one example’s scores lie some "
    "700 below another’s, when they underflow to 0 / 0. A shift for each example is always safe."
)
FIXED_SIZES = Mistake(
    "CIFAR-10’s sizes",
    "It seems to take CIFAR-10’s sizes for granted. Read them from the shapes of the arrays.",
)
WRONG_SHIFT = Mistake(
    "wrong shift",
    "The scores are shifted, but the exponentials still overflow when an example’s scores are far "
    "apart. A shift by the minimum or the mean leaves large positive scores.",
)
NOT_FINITE = Mistake(
    "not finite",
    "It gives infinity or NaN. Look for the logarithm of a probability that has underflowed to 0, "
    "or a division by 0.",
)
OVERWRITES = Mistake(
    "overwrites its argument",
    "It changes the caller’s {} in place, which corrupts training and gradient checks. Look for "
    "an assignment into that array, or an operator such as *= or -=.",
)
BROADCAST = Mistake(
    "broadcast on the wrong axis",
    "An array with one number for each example is lined up with the classes, along the wrong "
    "axis. NumPy matches shapes from the right.",
)
