"""A branch's losses and accuracies as curves, against steps, epochs or examples seen."""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.model.objective import example_losses
from linearlens.engine.settings import Settings
from linearlens.engine.timeline.moment import BranchView
from linearlens.engine.training.evaluation import Evaluation

# The unit of a curve's x axis.
Clock: TypeAlias = Literal["steps", "epochs", "examples"]

FROM_EVALUATIONS: dict[str, Callable[[Evaluation], float | None]] = {
    "train_loss": lambda each: each.train.loss,
    "penalty": lambda each: each.penalty,
    "total_loss": lambda each: each.total_loss,
    "train_accuracy": lambda each: each.train.accuracy,
    "val_loss": lambda each: each.val and each.val.loss,
    "val_accuracy": lambda each: each.val and each.val.accuracy,
}


class Curve(NamedTuple):
    """The points of a curve, each exact at its iteration.

    `exists` is False if the data has no such split.
    """

    iterations: Ints
    x: Floats
    y: Floats
    exists: bool = True

    def index_at(self, x: float) -> int | None:
        """The last point at or before `x`."""
        index = int(np.searchsorted(self.x, x, side="right")) - 1
        return index if index >= 0 else None

    def nearest(self, x: float) -> int | None:
        return int(np.abs(self.x - x).argmin()) if len(self.x) else None


def curve_of(branch: BranchView, quantity: str, clock: Clock, data: Dataset) -> Curve:
    if quantity == "batch_loss":
        iterations = branch.batches["iteration"]
        seen = branch.batches["seen"]
        values = np.array(branch.batches["loss"])
        return Curve(iterations, position_of(iterations, seen, clock, data), values)
    exists = bool(len(data.val)) or not quantity.startswith("val")
    points = branch.evaluations if exists else ()
    read = FROM_EVALUATIONS[quantity]
    iterations = np.array([each.iteration for each in points], int)
    x = position_of(iterations, [each.seen for each in points], clock, data)
    return Curve(iterations, x, np.array([read(each) for each in points], float), exists)


def chance_loss(settings: Settings, data: Dataset) -> float:
    """The data loss of a classifier that gives every class the same score."""
    classes = len(data.class_names)
    losses = example_losses(np.zeros((classes, classes)), np.arange(classes), settings)
    return float(losses[data.train.y].mean())


def position_of(iteration: ArrayLike, seen: ArrayLike, clock: Clock, data: Dataset) -> Floats:
    """The x coordinate on `clock` of an iteration, by which `seen` examples had been used."""
    if clock == "steps":
        return np.asarray(iteration, float)
    unit = len(data.train) if clock == "epochs" else 1
    return np.asarray(np.divide(seen, unit), float)


def iteration_at(branch: BranchView, position: float, clock: Clock, data: Dataset) -> int:
    """The iteration of the branch that is nearest to an x coordinate on `clock`."""
    iterations, seen = _milestones(branch)
    return round(np.interp(position, position_of(iterations, seen, clock, data), iterations))


def epoch_ends(branch: BranchView, epochs: Floats, clock: Clock, data: Dataset) -> Floats:
    """The x coordinates on `clock` at which the branch finished these epochs."""
    iterations, seen = _milestones(branch)
    wanted = epochs * len(data.train)
    return position_of(np.interp(wanted, seen, iterations), wanted, clock, data)


def _milestones(branch: BranchView) -> tuple[Ints, Ints]:
    """Some iterations of the branch, and the examples seen by each, to interpolate between."""
    tip = branch.path[-1]
    iterations = np.append(branch.batches["iteration"], tip.iteration)
    return iterations, np.append(branch.batches["seen"], tip.cursor.seen)
