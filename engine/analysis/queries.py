"""Which of a dataset's own examples the kNN and k-means views work on."""

from typing import NamedTuple

import numpy as np

from linearlens.engine.clusters import Clustering
from linearlens.engine.common.arrays import Array, Ints
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.data.dataset import SplitName
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.neighbours import Neighbours, neighbours_in

# Few enough that a step of k-means is quick, even on colour images.
CLUSTERED_EXAMPLES = 2000


class SampledRows(NamedTuple):
    """Some training rows, in rising order."""

    rows: Ints
    x: Array
    labels: Ints


def neighbours_of(
    inputs: Inputs, split: SplitName, row: int, k: int, metric: str, progress: Progress = silent
) -> Neighbours:
    """Up to k nearest neighbours of one example, leaving out the example itself."""
    data = inputs.data
    own_row = row if split == "train" else -1
    count = min(k + 1 if split == "train" else k, len(data.train))
    found = neighbours_in(inputs, data.split(split).x[row : row + 1], count, metric, progress)
    return found.only(np.flatnonzero(found.rows[0] != own_row)[:k])


def cluster_sample(inputs: Inputs) -> SampledRows:
    """The training rows to cluster.

    Images stay as pixels, so that a centroid is an image too, and a table's rows are standardized.
    """
    rows = inputs.sample(CLUSTERED_EXAMPLES)
    train = inputs.data.train
    x = train.x[rows] if inputs.data.is_images else inputs.rows(rows)
    return SampledRows(rows, x, train.y[rows])


def advance_clustering(state: Clustering, steps: int, progress: Progress = silent) -> Clustering:
    """The state after `steps` steps in all, or an earlier one if k-means converges."""
    while state.steps < steps and not state.settled:
        # The number of steps to converge is unknown, so each advances the progress by 3% of the
        # rest.
        progress(max(state.steps / steps, 1 - 0.97**state.steps))
        state = state.step()
    return state
