"""Loss and accuracy over whole splits."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from linearlens.engine.common.arrays import in_groups
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.data.dataset import SplitName
from linearlens.engine.kernels.products import split_scores
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.losses import zero_one_loss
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
    """One state on the training and validation splits. `val` is None if that split is empty."""

    iteration: int
    seen: int
    penalty: float
    train: Result
    val: Result | None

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
    labels = inputs.labels(split=split)
    results = list[Result]()
    if not len(labels):
        return results
    size = MOST_SCORES // (len(labels) * len(inputs.data.class_names))
    for few, stage in in_groups(states, size, progress):
        stacked = split_scores(inputs, np.vstack([state.params for state in few]), split, stage)
        for state, scores in zip(few, np.hsplit(stacked, len(few)), strict=True):
            accuracy = float((zero_one_loss(scores, labels) == 0).mean())
            results.append(Result(data_loss(scores, labels, state.settings), accuracy))
    return results


def evaluate(
    inputs: Inputs, states: Sequence[State], progress: Progress = silent
) -> list[Evaluation]:
    train = measure(inputs, states, "train", progress)
    val = measure(inputs, states, "val")
    return [
        Evaluation(s.iteration, s.cursor.seen, penalty(s.params, s.settings)[0], on_train, on_val)
        for s, on_train, on_val in zip_longest(states, train, val)
    ]
