"""What a loss says about itself.

`scores` is (N, K) and `labels` is (N,). A loss is (N,). Its slopes, dL_i/ds_ij, are (N, K).
The working is of one example, so there `scores` is (K,).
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
    """Only `values` and `slopes` are needed. Without the rest, panels show plain numbers."""

    # What each score becomes on its way to the loss. The score table has a column for each.
    stages: ClassVar[tuple[Stage, ...]] = ()
    # The structure by which a landscape is summed quickly. Without one, it goes point by point.
    shortcut: ClassVar[Literal["hinges", "exponentials"] | None] = None
    # A factor on the automatic rate of an optimizer that normalises, whose steps ignore the slope.
    reach: ClassVar[float] = 1.0
    # Whether the true class's own lead can cost something, as the others' can.
    charges_true_class: ClassVar[bool] = False
    # What `leads` are, in symbols and in words.
    lead_name: ClassVar[str] = "s_y − s_j"
    lead_meaning: ClassVar[str] = "how far the true class leads class j"

    @abstractmethod
    def values(self, scores: Floats, labels: Ints) -> Floats: ...

    @abstractmethod
    def slopes(self, scores: Floats, labels: Ints) -> Floats: ...

    def pace(self, classes: int) -> float:
        """A factor on the automatic rate of any other optimizer."""
        return 1.0

    def working(self, scores: Floats, label: int) -> list[Equation]:
        """From the scores to the loss, L_i, which is the last result."""
        return []

    def slope_working(self, scores: Floats, label: int, klass: int) -> Formula | None:
        """dL_i/ds_k, for one class k."""
        return None

    def leads(self, scores: Floats, labels: Ints) -> Floats:
        """(N, K), linear in the scores: the larger a class's lead, the less it costs."""
        return scores[np.arange(len(labels)), labels][:, None] - scores

    def is_charged(self, labels: Ints, classes: int) -> Array:
        """(N, K): whether each class's lead can cost something."""
        wrong: Array = np.arange(classes) != labels[:, None]
        return wrong | self.charges_true_class

    def charged(self, label: int, classes: int) -> list[int]:
        return np.flatnonzero(self.is_charged(np.array([label]), classes)).tolist()

    def cost(self, leads: Floats) -> Floats:
        """(N,): what each lead would cost if its class were the only one charged."""
        scores = np.column_stack([leads, np.zeros_like(leads)])
        return self.values(scores, np.zeros(len(leads), np.int64))

    def value(self, scores: Floats, label: int) -> float:
        return float(self.values(scores[None], np.array([label]))[0])


def checked(scores: ArrayLike, labels: ArrayLike) -> tuple[Floats, Ints]:
    """Scores and labels as arrays. Left alone, NumPy would broadcast or wrap a mistake."""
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
