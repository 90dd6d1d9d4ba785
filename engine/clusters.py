"""k-means: group examples without their labels.

Two steps alternate: *assign* each example to its nearest centroid, then *move* each centroid to the
mean of its examples. Neither can raise the inertia, the sum of squared distances to the centroids.
"""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Array, Floats, Ints, Pixels, count_pairs, frozen, seeded
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, portion, silent
from linearlens.engine.kernels.nearest import blocks_of, distances_to, flat, nearest

# k-means++ picks the first centroids from a random sample of this many examples.
START_SAMPLE = 1000
MOST_STEPS = 600


@dataclass(frozen=True, eq=False)
class Clustering:
    """An immutable state of k-means. `phase` names the step that produced it.

    `centres` holds the k centroids, each shaped like an example. `assignments` gives each example's
    cluster and `distances` how far it is from that centroid; at the start both are empty. `settled`
    means converged: the last assignment changed nothing.
    """

    x: Array = field(repr=False)
    centres: Floats
    assignments: Ints
    distances: Floats
    phase: Literal["start", "assign", "move"] = "start"
    steps: int = 0
    settled: bool = False
    previous: "Clustering | None" = field(default=None, repr=False)

    @property
    def inertia(self) -> float | None:
        return float(self.distances @ self.distances) if self.steps else None

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.assignments, minlength=len(self.centres))

    @property
    def centre_images(self) -> Pixels:
        return self.centres.round().clip(0, 255).astype(np.uint8)

    @property
    def history(self) -> list["Clustering"]:
        """Every state from the start to this one, so `history[n]` rewinds to step n."""
        states = [self]
        while states[-1].previous:
            states.append(states[-1].previous)
        return states[::-1]

    def step(self, progress: Progress = silent) -> "Clustering":
        """Assign or move, whichever is due. A converged state stays as it is.

        Args:
            progress: Called now and then with the fraction that is done.

        Example:
            >>> start_clusters(np.array([[0], [1], [10], [11]]), k=2).step().phase
            'assign'
        """
        checks.function(progress, "progress")
        if self.settled:
            return self
        after = self._moved(progress) if self.phase == "assign" else self._assigned(progress)
        return replace(after, steps=self.steps + 1, previous=self)

    def back(self) -> "Clustering":
        return self.previous or self

    def finish(self, progress: Progress = silent) -> "Clustering":
        """Step until no example changes cluster, or `MOST_STEPS` times.

        Args:
            progress: Called now and then with the fraction that is done.

        Example:
            >>> end = start_clusters(np.array([[0], [1], [10], [11]]), k=2).finish()
            >>> sorted(end.centres.ravel().tolist())
            [0.5, 10.5]
        """
        checks.function(progress, "progress")
        state = self
        for done in range(MOST_STEPS):
            # The number of steps is unknown, so each step advances the progress by 5% of the rest.
            state = state.step(portion(progress, 1 - 0.95**done, 1 - 0.95 ** (done + 1)))
        return state

    def members(self, cluster: int) -> Ints:
        """A cluster's rows, from the nearest to its centroid to the furthest."""
        cluster = checks.whole_number(cluster, "cluster", 0, len(self.centres) - 1)
        rows = np.flatnonzero(self.assignments == cluster)
        return rows[np.argsort(self.distances[rows], kind="stable")]

    def label_counts(self, labels: Ints, class_count: int = 0) -> Ints:
        """(k, K): how many examples of each class are in each cluster.

        Args:
            labels: The class of each example.
            class_count: The number of classes, in case the last ones have no example.

        Example:
            >>> end = start_clusters(np.array([[0], [1], [10], [11]]), k=2).finish()
            >>> sorted(end.label_counts([0, 0, 0, 1]).tolist())
            [[1, 1], [2, 0]]
        """
        labels = checks.labels(labels, len(self.x))
        class_count = checks.whole_number(class_count, "class_count", 0, checks.MOST_LABELS)
        shape = len(self.centres), max(class_count, int(labels.max()) + 1)
        return count_pairs(self.assignments, labels[: len(self.assignments)], shape)

    def purity(self, labels: Ints) -> float:
        """The share of examples that are of their cluster's commonest class.

        Args:
            labels: The class of each example.

        Example:
            >>> end = start_clusters(np.array([[0], [1], [10], [11]]), k=2).finish()
            >>> end.purity([0, 0, 0, 1])
            0.75
        """
        return float(self.label_counts(labels).max(axis=1).sum() / len(labels))

    def _assigned(self, progress: Progress) -> "Clustering":
        """The assign step: put each example in the cluster of its nearest centroid."""
        rows, distances = nearest(self.centres, self.x, progress=progress)
        return replace(
            self,
            assignments=frozen(rows[:, 0]),
            distances=frozen(distances[:, 0]),
            phase="assign",
            settled=np.array_equal(rows[:, 0], self.assignments),
        )

    def _moved(self, progress: Progress) -> "Clustering":
        """The move step: put each centroid at the mean of its cluster's examples."""
        assignments = self._with_none_empty()
        clusters = np.arange(len(self.centres))[:, None]
        sums = np.zeros_like(flat(self.centres))
        for part in blocks_of(self.x):
            progress(part.start / len(self.x))
            sums += (assignments[part] == clusters) @ flat(self.x[part]).astype(np.float64)
        sizes = np.bincount(assignments, minlength=len(clusters))[:, None]
        means = np.divide(sums, sizes, out=flat(self.centres).copy(), where=sizes > 0)
        centres = frozen(means.reshape(self.centres.shape))
        distances = frozen(distances_to(self.x, centres, assignments))
        return Clustering(self.x, centres, frozen(assignments), distances, "move")

    def _with_none_empty(self) -> Ints:
        """The assignments, with each empty cluster given the example furthest from its centroid."""
        assignments = self.assignments.copy()
        sizes = self.sizes
        # Moving an example that is already at its centroid would not lower the inertia. The
        # tolerance allows for rounding error in its distance.
        on_centre = 1e-12 * np.abs(self.centres).max()
        spare = np.where(self.distances > on_centre, self.distances, 0)
        for cluster in np.flatnonzero(sizes == 0):
            # Never take a cluster's only example.
            spare[sizes[assignments] < 2] = 0
            if spare.any():
                row = spare.argmax()
                sizes[assignments[row]] -= 1
                assignments[row] = cluster
        return assignments


def start_clusters(x: Array, k: int, seed: int = 0) -> Clustering:
    """Start k-means, with k examples as the centroids.

    k-means++ picks them one at a time, favouring examples that are far from those already picked.

    Args:
        x: The examples, as an array of rows or of images.
        k: The number of clusters.
        seed: Fixes the random choice.

    Example:
        >>> start_clusters(np.array([[0], [1], [10], [11]]), k=2).centres.shape
        (2, 1)
    """
    x = checks.examples(x, "x")
    k = checks.whole_number(k, "k, the number of clusters,", 1, len(x))
    random = seeded(checks.whole_number(seed, "seed"))
    sample = x[random.permutation(len(x))[: max(START_SAMPLE, k)]]
    chosen = [0]
    squares = np.full(len(sample), np.inf)
    while len(chosen) < k:
        squares = np.minimum(squares, nearest(sample[chosen[-1:]], sample).distances[:, 0] ** 2)
        chances = squares / squares.sum() if squares.any() else None
        chosen.append(random.choice(len(sample), p=chances))
    return clusters_from(x, sample[chosen])


def clusters_from(x: Array, centres: ArrayLike) -> Clustering:
    """Start from given centroids. `x` is (N, D) rows or (N, H, W, C) images."""
    x = checks.examples(x, "x")
    start = checks.examples(centres, "centres").astype(np.float64)
    if start.shape[1:] != x.shape[1:] or not start.size or not x.size:
        raise LensError(f"Centres of shape {start.shape} do not suit examples of shape {x.shape}.")
    return Clustering(frozen(x), frozen(start), np.empty(0, np.intp), np.empty(0))
