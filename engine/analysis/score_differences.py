"""Score differences, such as s_y − s_j, of which the hinge loss is a function."""

from typing import NamedTuple

import numpy as np

from linearlens.engine.analysis.examples import Example, example_scores
from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.kernels.products import split_scores
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.losses import Loss


class ScoreDifferences(NamedTuple):
    """The classes that have a term in one example's loss, with each one's score difference and
    score.

    `directions` is 1 where raising a class's score raises its difference, and −1 where it lowers
    it.
    """

    classes: list[int]
    differences: Floats
    scores: Floats
    directions: Floats

    def score_for(self, klass: int, difference: float) -> float:
        place = self.classes.index(klass)
        return float(
            self.scores[place] + (difference - self.differences[place]) * self.directions[place]
        )


def score_differences(
    inputs: Inputs, params: Floats, example: Example, loss: Loss
) -> ScoreDifferences:
    scores = example_scores(inputs, params, [example]).astype(float)
    count = len(params)
    label = example.label(inputs.data)
    classes = loss.classes_with_terms(label, count)
    differences = loss.score_differences(scores, np.array([label]))[0, classes]
    directions = loss.score_differences(np.eye(count), np.full(count, label)).diagonal()[classes]
    return ScoreDifferences(classes, differences, scores[0, classes], directions)


def batch_differences(inputs: Inputs, params: Floats, rows: Ints, loss: Loss) -> Floats:
    """The score difference of every term of every one of these training rows, in one list."""
    labels = inputs.labels(rows)
    every = loss.score_differences(split_scores(inputs, params, rows=rows), labels)
    differences: Floats = every[loss.has_term(labels, len(params))].astype(float)
    return differences


def count_by_zone(difference: Floats, margin: float) -> tuple[int, int, int]:
    """How many differences are incorrect or tied, correct but within the margin, and beyond it."""
    wrong = int((difference <= 0).sum())
    in_margin = int(((difference > 0) & (difference < margin)).sum())
    return wrong, in_margin, len(difference) - wrong - in_margin
