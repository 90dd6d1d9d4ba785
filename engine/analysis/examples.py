"""Which examples to show, their scores, and how to give one of them another score."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linearlens.engine.common.arrays import Array, Floats, Ints
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.data.dataset import Dataset, SplitName
from linearlens.engine.kernels.products import scores_of, split_scores
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.objective import example_losses
from linearlens.engine.training.state import State

# An input with a smaller norm is rounding noise: only enormous weights could change its score.
SHORTEST_INPUT = 1e-3
# How many training rows `varied_rows` chooses from.
CANDIDATES = 300


class Example(NamedTuple):
    split: SplitName
    row: int

    def label(self, data: Dataset) -> int:
        return int(data.split(self.split).y[self.row])

    def title(self, data: Dataset) -> str:
        name = data.class_names[self.label(data)]
        if data.raw and data.start is not None:
            return f"{name} image"
        return f"{name} #{self.row}" + ("" if self.split == "train" else f" ({self.split})")


def noun_for(data: Dataset) -> str:
    """What to call one example. The rows of the worked SVM example stand for images."""
    return "image" if data.builtin == "worked-svm" else data.noun


def example_scores(inputs: Inputs, params: Floats, examples: Sequence[Example]) -> Floats:
    """The (N, K) scores of some examples, which may come from any of the splits."""
    return scores_of(np.vstack([inputs.rows([row], split) for split, row in examples]), params)


def varied_rows(inputs: Inputs, count: int) -> Ints:
    """Training rows to show: one of each class, then a second of each, and so on.

    The choice does not depend on the weights. Easy examples soon have no loss, which makes a dull
    table. So every third class starts with examples that are nearer to another class's mean than to
    their own.
    """
    labels = inputs.labels()
    rows = _in_turns(labels, np.zeros(len(labels)))[: max(count, CANDIDATES)]
    x = inputs.rows(rows)
    labels = labels[rows]
    classes, counts = np.unique(labels, return_counts=True)
    means = (classes[:, None] == labels).astype(x.dtype) @ x / counts[:, None].astype(x.dtype)
    nearest = classes[(2 * x @ means.T - (means**2).sum(axis=1)).argmax(axis=1)]
    misplaced = (nearest != labels) & (labels % 3 == 1)
    return rows[_in_turns(labels, ~misplaced)[:count]]


def _in_turns(labels: Ints, rank: Array) -> Ints:
    """An order that takes the classes in turn, and the lowest rank first within each class."""
    order = np.lexsort((rank, labels))
    turn = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
    return order[np.argsort(turn, kind="stable")]


def worst_rows(inputs: Inputs, state: State, count: int, progress: Progress = silent) -> Ints:
    """The training rows with the largest losses, the largest first."""
    scores = split_scores(inputs, state.params, "train", progress)
    losses = example_losses(scores, inputs.labels(), state.settings)
    return np.argsort(-losses, kind="stable")[:count]


def with_score(
    inputs: Inputs, params: Floats, example: Example, klass: int, score: float
) -> Floats:
    """The parameters after the smallest change that gives the example this `score` for `klass`.

    The class's weights move along the input: w + (score - s) x / |x|². If the input is almost zero,
    the bias changes instead.
    """
    x = inputs.rows([example.row], example.split).astype(float)
    edited = params.astype(float)
    shortfall = score - scores_of(x, edited)[0, klass]
    length = float(np.linalg.norm(x))
    if length < SHORTEST_INPUT:
        edited[klass, -1] += shortfall
    else:
        edited[klass, :-1] += shortfall / length**2 * x[0]
    return edited
