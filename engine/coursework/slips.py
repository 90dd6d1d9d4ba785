"""The mistakes that students make in a loss, each with the numbers that it would give.

A slip is named only if it gives the student's own numbers on every case. The advice says what is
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
# From (N, K) scores and (N,) labels.
Rule: TypeAlias = Callable[[Floats, Ints], Array]


class Slip(NamedTuple):
    """Each example's loss and its (N, K) slopes, for whichever of them the slip can spoil."""

    name: str
    advice: str
    values: Rule | None = None
    slopes: Rule | None = None


class Averaging(NamedTuple):
    """`shares` gives, from N, D and K, what each example is multiplied by before they are added."""

    name: str
    advice: str
    shares: Callable[[int, int, int], Floats | float]


class PenaltySlip(NamedTuple):
    """From W and N, what stands in place of Σ W² and of its slope, 2 W."""

    name: str
    advice: str
    value: Callable[[Array, int], Array | float] | None = None
    slope: Callable[[Array, int], Array | float] | None = None


def _true(s: Floats, y: Ints) -> Array:
    marks: Array = np.arange(s.shape[1]) == y[:, None]
    return marks


def _gaps(s: Floats, y: Ints) -> Floats:
    """s_j − s_y + 1, with 0 for the true class."""
    return np.where(_true(s, y), 0, 1 - SVM.leads(s, y))


def _balanced(pushes: Array, y: Ints) -> Floats:
    """With the true class's slope set against all the others'."""
    return np.where(_true(pushes, y), -pushes.sum(axis=1, keepdims=True, dtype=float), pushes)


def _hinges(name: str, advice: str, terms: Rule) -> Slip:
    return Slip(
        name,
        advice,
        lambda s, y: terms(s, y).sum(axis=1),
        lambda s, y: _balanced(terms(s, y) != 0, y),
    )


def _own_slope(name: str, advice: str, own: Callable[[Array], Array | float]) -> Slip:
    """`own` gives the true class's slope from the count of the classes inside the margin."""

    def slopes(s: Floats, y: Ints) -> Floats:
        inside = _gaps(s, y) > 0
        return np.where(_true(s, y), own(inside.sum(axis=1, keepdims=True)), inside * 1.0)

    return Slip(name, advice, slopes=slopes)


def _shares(name: str, advice: str, p: Callable[[Floats], Floats]) -> Slip:
    return Slip(
        name, advice, lambda s, y: -np.log(p(s)[_true(s, y)]), lambda s, y: p(s) - _true(s, y)
    )


def _sums(name: str, advice: str, total: Callable[[Floats], Array]) -> list[Slip]:
    """A wrong sum no longer cancels the shift, so there is a slip with it and one without."""

    def p(s: Floats) -> Floats:
        return np.exp(s) / total(np.exp(s))

    return [
        _shares(name, advice, p),
        _shares(name, advice, lambda s: p(s - s.max(axis=1, keepdims=True))),
    ]


# fmt: off
SVM_SLIPS = (
    Slip("true class counted",
         "The true class is counted among the hinge terms, which adds the margin to every "
         "example’s loss. The sum is over the wrong classes only.",
         lambda s, y: SVM.values(s, y) + 1),
    _own_slope("true class counted",
               "The true class is counted among the classes inside the margin, so its slope "
               "is one too large.", lambda count: -count - 1),
    _hinges("no margin", "The margin of 1 is left out of the hinge terms.",
            Svm(0.0, False).terms),
    _hinges("margin subtracted", "The margin is subtracted, where it should be added.",
            Svm(-1.0, False).terms),
    _hinges("scores swapped",
            "The difference is the wrong way round: a class should cost more as its score "
            "rises above the true class’s.", lambda s, y: SVM.terms(-s, y)),
    _hinges("no clamp",
            "Terms below zero are not clamped: a class that is beaten by the margin should "
            "cost nothing and have no slope.", _gaps),
    _hinges("ties dropped",
            "A wrong class that ties with the true class is dropped. The true class seems to "
            "be picked out by its value, not by its label.",
            lambda s, y: SVM.terms(s, y) * (SVM.leads(s, y) != 0)),
    _hinges("largest term only", "Only the largest hinge term is kept. All of them count.",
            lambda s, y: SVM.terms(s, y) * _true(s, _gaps(s, y).argmax(axis=1))),
    Slip("terms counted",
         "The hinge terms are counted, not added up. Making the gradient’s mask in place "
         "would overwrite them.", lambda s, y: np.sign(SVM.terms(s, y)).sum(axis=1)),
    Slip("squared hinge", "The hinge terms are squared, which is another loss.",
         Svm(1.0, True).values, Svm(1.0, True).slopes),
    _own_slope("true class has no slope",
               "The true class gets no gradient, though its score is in every hinge term.",
               lambda count: 0),
    _own_slope("true class pulled once",
               "The true class is pulled once, not once for each class inside the margin.",
               lambda count: -np.sign(count)),
    _own_slope("true class’s sign", "The true class’s slope has the wrong sign.",
               lambda count: count),
    _own_slope("boolean mask",
               "The true class’s slope comes out as +1. An array of booleans cannot hold a "
               "negative count.", np.sign),
    Slip("wrong classes have no slope", "Only the true class gets a gradient.",
         slopes=lambda s, y: SVM.slopes(s, y) * _true(s, y)),
    Slip("terms as slopes",
         "The gradient uses the size of each hinge term. Only whether it is positive matters.",
         slopes=lambda s, y: _balanced(SVM.terms(s, y), y)),
    Slip("the other loss", "This is the softmax loss, and it was checked as the SVM’s.",
         SOFTMAX.values, SOFTMAX.slopes),
)
SOFTMAX_SLIPS = (
    *_sums("wrong axis",
           "The sum is along the wrong axis: it is over the examples, not over each "
           "example’s classes.", lambda e: e.sum(axis=0)),
    *_sums("no axis",
           "The exponentials are summed over the whole batch, with no axis. Each example "
           "needs its own sum.", np.sum),
    *_sums("not normalised", "The exponentials are not divided by their sum.", np.ones_like),
    _shares("shift on the wrong axis",
            "The largest score is taken along the wrong axis. Only a shift that is the same "
            "for all of an example’s classes leaves its probabilities alone.",
            lambda s: probabilities(s - s.max(axis=0))),
    Slip("half shifted",
         "The scores are shifted in the sum, but the true class’s score is not.",
         lambda s, y: SOFTMAX.values(s, y) - s.max(axis=1)),
    Slip("base 10", "The logarithm is to base 10. It should be the natural one.",
         lambda s, y: SOFTMAX.values(s, y) / np.log(10)),
    Slip("base 2", "The logarithm is to base 2. It should be the natural one.",
         lambda s, y: SOFTMAX.values(s, y) / np.log(2)),
    Slip("no logarithm", "The logarithm of the probability is never taken.",
         lambda s, y: -probabilities(s)[_true(s, y)]),
    Slip("every class charged",
         "Every class’s log-probability is added. Only the true class’s belongs in the loss.",
         lambda s, y: -np.log(probabilities(s)).sum(axis=1)),
    Slip("target not subtracted",
         "The gradient uses the probabilities alone: the true class’s 1 is not subtracted.",
         slopes=lambda s, y: probabilities(s)),
    Slip("target subtracted everywhere",
         "1 is subtracted from every class’s probability, not only the true class’s.",
         slopes=lambda s, y: probabilities(s) - 1),
    Slip("target subtracted by column",
         "1 is subtracted from whole columns. Each example has its own true class.",
         slopes=lambda s, y: probabilities(s) - _true(s, y).any(axis=0)),
    Slip("wrong classes have no slope", "Only the true class gets a gradient.",
         slopes=lambda s, y: SOFTMAX.slopes(s, y) * _true(s, y)),
    Slip("the other loss", "This is the SVM loss, and it was checked as softmax.",
         SVM.values, SVM.slopes),
)
AVERAGINGS = (
    Averaging("not written", "The {} is always zero: it seems not to be written yet.",
              lambda n, d, k: 0),
    Averaging("not averaged", "The {} is summed over the examples, and not averaged.",
              lambda n, d, k: 1),
    Averaging("wrong sign", "The {} has the wrong sign.", lambda n, d, k: -1 / n),
    Averaging("averaged twice", "The {} is divided by the number of examples twice.",
              lambda n, d, k: 1 / n**2),
    Averaging("averaged over classes too",
              "The {} is averaged over the classes as well as over the examples.",
              lambda n, d, k: 1 / (n * k)),
    Averaging("divided by classes", "The {} is divided by the number of classes, not of examples.",
              lambda n, d, k: 1 / k),
    Averaging("divided by inputs", "The {} is divided by the number of inputs, not of examples.",
              lambda n, d, k: 1 / d),
    Averaging("last example only",
              "Only the last example reaches the {}: the loop overwrites where it should add.",
              lambda n, d, k: np.eye(n)[-1] / n),
    Averaging("first example only", "Only the first example reaches the {}: the loop ends early.",
              lambda n, d, k: np.eye(n)[0] / n),
    Averaging("averaged in the loop",
              "The {} is divided by the number of examples inside the loop, again and again.",
              lambda n, d, k: float(n) ** np.arange(-n, 0)),
)
PENALTY_SLIPS = (
    PenaltySlip("no penalty", "The regularization penalty is missing from the loss.",
                value=lambda w, n: 0),
    PenaltySlip("no penalty slope", "The regularization penalty is missing from the gradient.",
                slope=lambda w, n: 0),
    PenaltySlip("penalty averaged",
                "The penalty is divided by the number of examples. It comes after the averaging.",
                lambda w, n: np.sum(w**2) / n, lambda w, n: 2 * w / n),
    PenaltySlip("penalty repeated", "The penalty is added once for each example.",
                lambda w, n: np.sum(w**2) * n, lambda w, n: 2 * w * n),
    PenaltySlip("penalty’s factor", "The penalty or its slope is too large, by a factor of 2.",
                lambda w, n: 2 * np.sum(w**2), lambda w, n: 4 * w),
    PenaltySlip("penalty’s factor", "The penalty’s slope is too small: it has a stray half.",
                slope=lambda w, n: w / 2),
    PenaltySlip("penalty subtracted", "The penalty is subtracted, where it should be added.",
                lambda w, n: -np.sum(w**2), lambda w, n: -2 * w),
    PenaltySlip("penalty is a mean", "The penalty is the mean of the squares, not their sum.",
                lambda w, n: np.mean(w**2), lambda w, n: 2 * w / w.size),
    PenaltySlip("penalty not squared", "The penalty adds up the weights without squaring them.",
                value=lambda w, n: np.sum(w)),
    PenaltySlip("penalty is a norm", "The penalty is the norm of W, not its square.",
                value=lambda w, n: float(np.linalg.norm(w))),
    PenaltySlip("L1 penalty", "The penalty is L1, of absolute values, and not L2.",
                lambda w, n: np.abs(w).sum(), lambda w, n: np.sign(w)),
    PenaltySlip("penalty slope summed",
                "The penalty’s slope is summed into one number. Each weight has its own.",
                slope=lambda w, n: 2 * np.sum(w)),
    PenaltySlip("penalty as its slope", "The penalty itself is added to dW, not its derivative.",
                slope=lambda w, n: 2 * np.sum(w**2)),
)
# fmt: on
MISMATCH = Slip(
    "penalty and slope disagree",
    "The penalty and its slope follow different conventions: the loss has {}, and the gradient "
    "is that of {}. Look for a lost factor of 2 or ½.",
)
WITHOUT_REG = Slip("penalty without reg", "The penalty in the {} is not multiplied by reg.")
OVERFLOW = Slip(
    "overflow",
    "The exponentials overflow on large scores. Softmax is the same when all of an example’s "
    "scores are shifted alike, and a shift can keep them small.",
)
SHARED_SHIFT = (
    "One shift is used for the whole batch. That is enough unless one example’s scores lie some "
    "700 below another’s, when they underflow to 0 / 0. A shift for each example is always safe."
)
FIXED_SIZES = Slip(
    "CIFAR-10’s sizes",
    "It seems to take CIFAR-10’s sizes for granted. Read them from the shapes of the arrays.",
)
BROADCAST = Slip(
    "broadcast on the wrong axis",
    "An array with one number for each example is lined up with the classes, along the wrong "
    "axis. NumPy matches shapes from the right.",
)
