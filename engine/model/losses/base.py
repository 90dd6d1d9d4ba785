"""The base class of loss functions.

`scores` is (N, K) and `labels` is (N,). The losses are (N,), and their `slopes`, the derivatives
dL_i/ds_ij, are (N, K). A "working" is the arithmetic of one example, written out as formulas, so
there `scores` is (K,).
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common.arrays import Array, Floats, Ints
from linearlens.engine.common.errors import LensError
from linearlens.engine.model.choice import Choice
from linearlens.engine.model.formula import Equation, Formula

Stage: TypeAlias = Literal["hinge", "exp", "p"]


@dataclass(frozen=True)
class Loss(Choice, ABC):
    """The base of loss functions.

    A subclass needs only `values` and `slopes`. Without the other methods, panels show plain
    numbers.
    """

    # The intermediate values between a score and the loss. The score table has a column for each.
    stages: ClassVar[tuple[Stage, ...]] = ()
    # Which fast method computes its landscape. Without one, each point is computed by itself.
    shortcut: ClassVar[Literal["hinges", "exponentials"] | None] = None
    # Multiplies the automatic learning rate of an adaptive optimizer, such as Adam.
    adaptive_rate_factor: ClassVar[float] = 1.0
    # Whether the correct class has a term of its own in the loss, as each incorrect class does.
    correct_class_has_term: ClassVar[bool] = False
    # What `score_differences` gives, in symbols and in words.
    difference_name: ClassVar[str] = "s_y − s_j"
    difference_meaning: ClassVar[str] = "correct class’s score minus class j’s"

    @abstractmethod
    def values(self, scores: Floats, labels: Ints) -> Floats:
        """(N,): the loss of each example."""

    @abstractmethod
    def slopes(self, scores: Floats, labels: Ints) -> Floats:
        """(N, K), as a new array: the derivative of each example's loss by each of its scores."""

    def rate_factor(self, classes: int) -> float:
        """Multiplies the automatic learning rate of an optimizer that is not adaptive."""
        return 1.0

    def working(self, scores: Floats, label: int) -> list[Equation]:
        """The equations that lead from the scores to the loss L_i, which is the last result."""
        return []

    def slope_working(self, scores: Floats, label: int, klass: int) -> Formula | None:
        """The formula of dL_i/ds_k, for one class k."""
        return None

    def score_differences(self, scores: Floats, labels: Ints) -> Floats:
        """(N, K): the score difference that each class's term depends on, usually s_y − s_j.

        It must be linear in the scores. The larger it is, the smaller the term.
        """
        return scores[np.arange(len(labels)), labels][:, None] - scores

    def has_term(self, labels: Ints, classes: int) -> Array:
        """(N, K): whether each class has a term in the example's loss."""
        wrong: Array = np.arange(classes) != labels[:, None]
        return wrong | self.correct_class_has_term

    def classes_with_terms(self, label: int, classes: int) -> list[int]:
        return np.flatnonzero(self.has_term(np.array([label]), classes)).tolist()

    def term_loss(self, differences: Floats) -> Floats:
        """(N,): the loss for each score difference, if its class had the only term."""
        scores = np.column_stack([differences, np.zeros_like(differences)])
        return self.values(scores, np.zeros(len(differences), np.int64))

    def value(self, scores: Floats, label: int) -> float:
        return float(self.values(scores[None], np.array([label]))[0])


def checked(scores: ArrayLike, labels: ArrayLike) -> tuple[Floats, Ints]:
    """Validate scores and labels and return them as arrays. Broadcasting would hide a bad shape."""
    try:
        table = np.asarray(scores)
        truth = np.asarray(labels)
    except ValueError as error:
        raise LensError("Scores must be a table whose rows are equally long.") from error
    if table.ndim != 2 or truth.shape != table.shape[:1]:
        raise LensError(f"Scores must be (N, K) and labels (N,), not {table.shape}, {truth.shape}.")
    if table.dtype.kind not in "fiub" or not table.shape[1]:
        raise LensError("Scores must be real numbers, one for each class.")
    if truth.size and (truth.dtype.kind not in "iu" or truth.min() < 0):
        raise LensError("Labels must be whole class numbers, from 0.")
    if truth.size and truth.max() >= table.shape[1]:
        raise LensError(f"Label {truth.max()} has no score: there are {table.shape[1]} classes.")
    return table if table.dtype.kind == "f" else table.astype(float), truth
