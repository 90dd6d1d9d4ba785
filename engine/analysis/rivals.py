"""Each wrong class as a rival to the true one: the true class's lead, and what that lead costs."""

from typing import NamedTuple

import numpy as np

from linearlens.engine.analysis.examples import Example, example_scores
from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.kernels.products import split_scores
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.losses import Loss


class Rivals(NamedTuple):
    """The classes that a loss charges one example for, and each one's lead and score.

    `directions` has 1 where a higher score raises its class's lead, and −1 where it lowers it.
    """

    classes: list[int]
    leads: Floats
    scores: Floats
    directions: Floats

    def score_for(self, klass: int, lead: float) -> float:
        place = self.classes.index(klass)
        return float(self.scores[place] + (lead - self.leads[place]) * self.directions[place])


def rivals_of(inputs: Inputs, params: Floats, example: Example, loss: Loss) -> Rivals:
    scores = example_scores(inputs, params, [example]).astype(float)
    count = len(params)
    label = example.label(inputs.data)
    classes = loss.charged(label, count)
    leads = loss.leads(scores, np.array([label]))[0, classes]
    directions = loss.leads(np.eye(count), np.full(count, label)).diagonal()[classes]
    return Rivals(classes, leads, scores[0, classes], directions)


def batch_leads(inputs: Inputs, params: Floats, rows: Ints, loss: Loss) -> Floats:
    """The lead of every charged class of every one of these training rows, in one list."""
    labels = inputs.labels(rows)
    every = loss.leads(split_scores(inputs, params, rows=rows), labels)
    leads: Floats = every[loss.is_charged(labels, len(params))].astype(float)
    return leads


def standings(lead: Floats, margin: float) -> tuple[int, int, int]:
    """How many leads are wrong or tied, right but inside the margin, and free."""
    wrong = int((lead <= 0).sum())
    costly = int(((lead > 0) & (lead < margin)).sum())
    return wrong, costly, len(lead) - wrong - costly
