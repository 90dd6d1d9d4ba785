"""Loss and accuracy over whole splits."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from linearlens.engine.common.arrays import Ints, in_groups
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.data.dataset import SplitName
from linearlens.engine.kernels.products import split_scores
from linearlens.engine.model.imbalance import balanced_accuracy, never_predicted
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.objective import data_loss, penalty
from linearlens.engine.training.state import State

# The most scores that are held at once, unless one state alone has more.
MOST_SCORES = 16_000_000


class Result(NamedTuple):
    """The mean data loss, without regularization, and the fraction classified correctly."""

    loss: float
    accuracy: float

    def __repr__(self) -> str:
        return f"<loss {self.loss:.4g}, accuracy {self.accuracy:.1%}>"


class Evaluation(NamedTuple):
    """One state's results on the training and validation splits.

    `val` and `balanced_accuracy` are measured on the validation split, and are None if it is empty.
    `never_predicted` uses the training split in that case. Files from before version 3 store
    neither of the last two fields.
    """

    iteration: int
    seen: int
    penalty: float
    train: Result
    val: Result | None
    balanced_accuracy: float | None = None
    never_predicted: tuple[int, ...] = ()

    @property
    def total_loss(self) -> float:
        return self.train.loss + self.penalty

    def __repr__(self) -> str:
        parts = f"penalty {self.penalty:.4g}, train {self.train}, val {self.val}"
        return f"<Evaluation at step {self.iteration:,}: {parts}>"


def measure(
    inputs: Inputs, states: Sequence[State], split: SplitName, progress: Progress = silent
) -> list[Result]:
    """One result for each state, in few passes over the split; none if the split is empty."""
    return [result for result, _ in _scored(inputs, states, split, progress)]


def evaluate(
    inputs: Inputs, states: Sequence[State], progress: Progress = silent
) -> list[Evaluation]:
    data = inputs.data
    on_train = _scored(inputs, states, "train", progress)
    on_val = _scored(inputs, states, "val", silent)
    evaluations = []
    for state, (train, predicted) in zip(states, on_train, strict=True):
        val = balanced = None
        labels = data.train.y
        if len(data.val):
            val, predicted = next(on_val)
            labels = data.val.y
            balanced = balanced_accuracy(labels, predicted)
        regularization = penalty(state.params, state.settings)[0]
        missed = never_predicted(labels, predicted)
        place = state.iteration, state.cursor.seen
        evaluations.append(Evaluation(*place, regularization, train, val, balanced, missed))
    return evaluations


def _scored(
    inputs: Inputs, states: Sequence[State], split: SplitName, progress: Progress
) -> Iterator[tuple[Result, Ints]]:
    """Each state's result, and the class that it predicts for each example."""
    labels = inputs.labels(split=split)
    if not len(labels):
        return
    size = MOST_SCORES // (len(labels) * len(inputs.data.class_names))
    for few, stage in in_groups(states, size, progress):
        stacked = split_scores(inputs, np.vstack([state.params for state in few]), split, stage)
        for state, scores in zip(few, np.hsplit(stacked, len(few)), strict=True):
            predicted = scores.argmax(axis=1)
            accuracy = float((predicted == labels).mean())
            yield Result(data_loss(scores, labels, state.settings), accuracy), predicted
