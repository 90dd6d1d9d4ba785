"""Score differences, such as s_y − s_j, of which the hinge loss is a function."""

from typing import NamedTuple

import numpy as np

from linearlens.engine.analysis.examples import Example, example_scores
from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.kernels.products import split_scores
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.losses import Loss


class ScoreDifferences(NamedTuple):
    """One example's score difference and score for each class that has a term in its loss.

    `directions` is 1 where raising a class's score raises its difference, and otherwise −1.
    """

    classes: list[int]
    differences: Floats
    scores: Floats
    directions: Floats

    def score_for(self, klass: int, difference: float) -> float:
        """The score that `klass` would need for its score difference to be `difference`."""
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
    """The score differences of all the loss terms of these training rows, as a flat array."""
    labels = inputs.labels(rows)
    every = loss.score_differences(split_scores(inputs, params, rows=rows), labels)
    differences: Floats = every[loss.has_term(labels, len(params))].astype(float)
    return differences


def count_by_zone(difference: Floats, margin: float) -> tuple[int, int, int]:
    """How many differences are incorrect or tied, correct but within the margin, and beyond it."""
    wrong = int((difference <= 0).sum())
    in_margin = int(((difference > 0) & (difference < margin)).sum())
    return wrong, in_margin, len(difference) - wrong - in_margin
