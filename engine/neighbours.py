"""k-nearest neighbours: keep every training example, and let the k most alike vote."""

import timeit
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Array, Floats, Ints, count_pairs, seeded
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, portion, silent
from linearlens.engine.data.dataset import SplitName
from linearlens.engine.kernels.nearest import nearest
from linearlens.engine.kernels.products import scores_of
from linearlens.engine.model.inputs import Inputs, checked_params

# Training accuracy is measured on a sample, because comparing every pair is slow on a large set.
TRAIN_QUERIES = 1000
# With more pairs of examples than this to compare, accuracy is first estimated on samples.
SLOW_PAIRS = 100_000_000
# The first sample's size: its queries, the examples that vote, and those examples' input values.
FIRST_QUERIES = 500
FIRST_VOTERS = 5000
FIRST_VALUES = 500_000


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The training rows that are nearest to each query. Arrays are (queries, k), nearest first."""

    rows: Ints
    distances: Floats
    labels: Ints
    class_count: int

    @property
    def votes(self) -> Ints:
        """(queries, K): how many neighbours are of each class."""
        count = len(self.labels)
        return count_pairs(np.arange(count)[:, None], self.labels, (count, self.class_count))

    @property
    def predictions(self) -> Ints:
        """The class with the most votes. A tie goes to the lowest class."""
        winners: Ints = self.votes.argmax(axis=1)
        return winners

    def first(self, k: int) -> "Neighbours":
        """The result for a smaller k, with no new search."""
        return self.only(slice(checks.whole_number(k, "k", 1, self.rows.shape[1])))

    def only(self, places: Ints | slice) -> "Neighbours":
        """Keep only the neighbours at these ranks, for each query."""
        rows = self.rows[:, places]
        distances = self.distances[:, places]
        return Neighbours(rows, distances, self.labels[:, places], self.class_count)

    def accuracy(self, labels: Ints) -> float:
        """The fraction of the queries whose neighbours vote for the correct class.

        Args:
            labels: The correct class of each query.

        Example:
            >>> found = find_neighbours(np.array([[0], [10]]), [0, 1], np.array([[1], [2]]), k=1)
            >>> found.accuracy([0, 1])
            0.5
        """
        if not len(self.rows):
            raise LensError("There is no accuracy without a query.")
        return float((self.predictions == checks.labels(labels, len(self.rows))).mean())


class Sample(NamedTuple):
    """Sample sizes: the examples that vote, and the training and validation queries."""

    voters: int
    train: int
    val: int


class Cost(NamedTuple):
    """What a model keeps, and the measured time that it takes to classify one example."""

    numbers: int
    nbytes: int
    seconds: float


class Costs(NamedTuple):
    neighbours: Cost
    linear: Cost


def find_neighbours(
    x: Array,
    labels: Ints,
    queries: Array,
    k: int = 5,
    metric: str = "l2",
    progress: Progress = silent,
    class_count: int = 0,
) -> Neighbours:
    """Find each query's k nearest examples, comparing the arrays just as they are.

    Args:
        x: The stored examples, as an array of rows or of images.
        labels: The class of each stored example.
        queries: The examples to classify, in the same form as `x`.
        k: How many neighbours vote.
        metric: "l1" or "l2".
        progress: Called now and then with the fraction that is done.
        class_count: The number of classes, in case the last ones have no example.

    Example:
        >>> found = find_neighbours(np.array([[0], [10]]), [0, 1], np.array([[8]]), k=1)
        >>> found.predictions.tolist(), found.distances.tolist()
        ([1], [[2.0]])
    """
    x = checks.examples(x, "x")
    queries = checks.examples(queries, "queries")
    labels = checks.labels(labels, len(x))
    class_count = checks.whole_number(class_count, "class_count", 0, checks.MOST_LABELS)
    rows, distances = nearest(x, queries, k, metric, progress)
    return Neighbours(rows, distances, labels[rows], max(class_count, int(labels.max()) + 1))


def neighbours_in(
    inputs: Inputs, examples: Array, k: int = 5, metric: str = "l2", progress: Progress = silent
) -> Neighbours:
    """Search the training split for examples that have the form of `data.train.x`.

    Pixels are compared as they are, from 0 to 255; tables and features once standardized.

    Args:
        inputs: The preprocessed data, from `Run.preprocessing`.
        examples: The queries.
        k: How many neighbours vote.
        metric: "l1" or "l2".
        progress: Called now and then with the fraction that is done.

    Example:
        >>> from linearlens.engine import Run, load_dataset
        >>> run = Run(load_dataset("blobs"))
        >>> neighbours_in(run.preprocessing, run.data.val.x[:10], k=3).rows.shape
        (10, 3)
    """
    data = checks.instance(inputs, "inputs", Inputs).data
    queries = inputs.checked(examples) if inputs.are_pixels else inputs.transform(examples)
    classes = len(data.class_names)
    return find_neighbours(compared(inputs), data.train.y, queries, k, metric, progress, classes)


def samples_for(inputs: Inputs, k: int) -> list[Sample]:
    """Samples of growing size to measure accuracy on.

    The last has all the training examples as neighbours, and the whole validation split.
    """
    voters = len(inputs.data.train)
    val = len(inputs.data.val)
    whole = Sample(voters, min(voters, TRAIN_QUERIES), val)
    if voters * (whole.train + val) <= SLOW_PAIRS:
        return [whole]
    few = min(voters, max(k, FIRST_QUERIES, min(FIRST_VOTERS, FIRST_VALUES // inputs.width)))
    first = Sample(few, min(few, FIRST_QUERIES), min(val, FIRST_QUERIES))
    second = whole._replace(val=TRAIN_QUERIES)
    return [first, second, whole] if val > 10 * second.val else [first, whole]


def accuracies_by_k(
    inputs: Inputs, ks: Sequence[int], metric: str, sample: Sample, progress: Progress = silent
) -> list[tuple[int, float, float]]:
    """Each k with its training and validation accuracy, on a fixed sample of the given size."""
    data = inputs.data
    share = sample.train / (sample.train + sample.val)
    # A whole split is selected with a slice, which avoids copying it.
    voters = inputs.sample(sample.voters) if sample.voters < len(data.train) else slice(None)
    val: Ints | slice = slice(None)
    if sample.val < len(data.val):
        val = seeded(0).permutation(len(data.val))[: sample.val]

    def accuracies(split: SplitName, rows: Ints | slice, stage: Progress) -> list[float]:
        queries = compared(inputs, split)[rows]
        labels = inputs.labels(rows, split)
        # One search for the largest k holds the answer for every smaller one.
        found = find_neighbours(
            compared(inputs)[voters], inputs.labels(voters), queries, max(ks), metric, stage
        )
        return [found.first(k).accuracy(labels) for k in ks]

    on_train = accuracies("train", inputs.sample(sample.train), portion(progress, 0, share))
    return list(zip(ks, on_train, accuracies("val", val, portion(progress, share, 1)), strict=True))


def compared(inputs: Inputs, split: SplitName = "train") -> Array:
    """A split in the form that distances are measured on."""
    return inputs.data.split(split).x if inputs.are_pixels else inputs.stored[split]


def measure_costs(inputs: Inputs, params: Floats, k: int = 5, metric: str = "l2") -> Costs:
    """The memory of kNN and of the linear model, and the time that each takes for one example.

    Args:
        inputs: The preprocessed data, from `Run.preprocessing`.
        params: (K, D + 1): the weights, with the bias as the last column.
        k: How many neighbours vote.
        metric: "l1" or "l2".

    Example:
        >>> from linearlens.engine import Run, load_dataset
        >>> run = Run(load_dataset("blobs"))
        >>> knn, linear = measure_costs(run.preprocessing, run.state.params)
        >>> knn > linear
        True
    """
    params = checked_params(inputs, params)
    example = inputs.data.train.x[:1]
    stored = compared(inputs)
    labels = inputs.labels()

    def seconds(work: Callable[[], object]) -> float:
        return min(timeit.repeat(work, number=1, repeat=3))

    voting = seconds(lambda: neighbours_in(inputs, example, k, metric).predictions)
    scoring = seconds(lambda: scores_of(inputs.transform(example), params).argmax(axis=1))
    return Costs(
        Cost(stored.size + labels.size, stored.nbytes + labels.nbytes, voting),
        Cost(params.size, params.nbytes, scoring),
    )
