"""One model's predictions on a whole split: its confusion matrix, and each class's best matches."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from linearlens.engine.analysis.roc import score_differences
from linearlens.engine.common.arrays import Floats, Ints, count_pairs, foremost
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.data.dataset import SplitName
from linearlens.engine.kernels.products import split_scores
from linearlens.engine.model import imbalance
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.objective import example_losses
from linearlens.engine.training.state import State


class Matches(NamedTuple):
    """Rows ranked by one class's score, the most extreme first.

    `own_lowest` are the lowest-scoring examples that belong to that class.
    """

    highest: Ints
    lowest: Ints
    own_lowest: Ints


@dataclass(frozen=True, eq=False)
class SplitPredictions:
    """One model's predictions on a split.

    `counts` is the confusion matrix: `counts[t, p]` examples of class t are predicted as class p.
    """

    inputs: Inputs
    state: State
    split: SplitName
    scores: Floats
    labels: Ints
    predicted: Ints
    counts: Ints

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / len(self.labels))

    @property
    def baseline_accuracy(self) -> float:
        return imbalance.baseline_accuracy(self.inputs.data, self.split) or 0.0

    @property
    def balanced_accuracy(self) -> float:
        return imbalance.balanced_accuracy(self.labels, self.predicted)

    @property
    def never_predicted(self) -> tuple[int, ...]:
        return imbalance.never_predicted(self.labels, self.predicted)

    @property
    def shares(self) -> Floats:
        """Each count as a share of its correct class. The diagonal is each class's recall."""
        shares: Floats = self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)
        return shares

    @cached_property
    def losses(self) -> Floats:
        """Each example's loss, with its class's weight."""
        return example_losses(self.scores, self.labels, self.state.settings)

    def highest_losses(self, most: int) -> Ints:
        """The rows with the highest loss, the worst first."""
        return _highest(self.losses, np.arange(len(self.labels)), most)

    def recall(self, klass: int) -> float | None:
        """The share of a class that is predicted to be it. None if the split has none of it."""
        total = self.counts[klass].sum()
        return float(self.counts[klass, klass] / total) if total else None

    def precision(self, klass: int) -> float | None:
        """The share of the predictions of a class that are correct. None if there are none."""
        total = self.counts[:, klass].sum()
        return float(self.counts[klass, klass] / total) if total else None

    def false_positive_rate(self, klass: int) -> float | None:
        """The share of the other classes that is predicted to be this one, if there are any."""
        others = np.delete(self.counts, klass, axis=0)
        return float(others[:, klass].sum() / others.sum()) if others.any() else None

    def at_threshold(self, positive: int, threshold: float) -> Self:
        """These two-class predictions, made again with a decision threshold.

        `positive` is predicted where its score wins by more than `threshold`. A tie goes to the
        first class, so a threshold of 0 gives the usual predictions.
        """
        differences = score_differences(self.scores, positive)
        is_second = differences > threshold if positive else differences < threshold
        predicted = is_second.astype(self.predicted.dtype)
        counts = count_pairs(self.labels, predicted, (2, 2))
        return replace(self, predicted=predicted, counts=counts)

    def probability_at(self, threshold: float) -> float | None:
        """The positive class's probability at a threshold, if the loss has probabilities."""
        if "p" not in self.state.settings.loss_function.stages:
            return None
        return math.exp(-np.logaddexp(0, -threshold))

    def worst_class(self) -> tuple[float, int]:
        """The lowest recall of any class in the split, and that class."""
        accuracies = map(self.recall, range(len(self.counts)))
        return min((each, klass) for klass, each in enumerate(accuracies) if each is not None)

    def mistakes(self, most: int) -> list[tuple[int, int]]:
        """The commonest (true, predicted) pairs that are wrong."""
        wrong = (self.counts - np.diag(self.counts.diagonal())).ravel()
        cells = np.flatnonzero(wrong)
        return [divmod(int(cell), len(self.counts)) for cell in _highest(wrong, cells, most)]

    def most_confused(self, count: int, wanted: tuple[int, ...] = ()) -> list[int]:
        """Choose `count` classes: first those in `wanted`, then those in the commonest mistakes."""
        mixed_up = [klass for pair in self.mistakes(count * count) for klass in pair]
        return foremost([*wanted, *mixed_up, *range(len(self.counts))], count)

    def rows_in(self, true: int, predicted: int) -> Ints:
        """The examples in one cell of the confusion matrix, by falling predicted score."""
        rows = np.flatnonzero((self.labels == true) & (self.predicted == predicted))
        return _highest(self.scores[:, predicted], rows, len(rows))

    def matches(self, klass: int, most: int) -> Matches:
        scores = self.scores[:, klass]
        rows = np.arange(len(self.labels))
        return Matches(
            _highest(scores, rows, most),
            _highest(-scores, rows, most),
            _highest(-scores, np.flatnonzero(self.labels == klass), most),
        )


def predict_split(
    inputs: Inputs, state: State, split: SplitName, progress: Progress = silent
) -> SplitPredictions:
    scores = split_scores(inputs, state.params, split, progress)
    labels = inputs.labels(split=split)
    predicted = scores.argmax(axis=1)
    classes = scores.shape[1]
    counts = count_pairs(labels, predicted, (classes, classes))
    return SplitPredictions(inputs, state, split, scores, labels, predicted, counts)


def _highest(values: Floats | Ints, among: Ints, most: int) -> Ints:
    """Up to `most` of the indices `among`, by falling value. Equal values keep their order."""
    if 0 < most < len(among):
        among = among[values[among] >= np.partition(values[among], -most)[-most]]
    return among[np.argsort(-values[among], kind="stable")[:most]]
