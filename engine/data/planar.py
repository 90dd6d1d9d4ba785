"""Seeded sets of points in the plane, where a classifier's decision boundaries can be seen."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.random import RandomState

from linearlens.engine.common.arrays import Floats, seeded
from linearlens.engine.data.dataset import Dataset, Split

# Draws the points of each class, given the mean number of points in a class.
Sampler: TypeAlias = Callable[[RandomState, int], list[Floats]]

_SPLIT_SIZES = (200, 100, 200)


def blobs() -> Dataset:
    def sample(random: RandomState, count: int) -> list[Floats]:
        centres = [(-1.7, -1.0), (1.7, -1.0), (0.0, 1.9)]
        return [_clusters(random, count, 0.72, centre) for centre in centres]

    return _planar(["A", "B", "C"], sample, seed=1)


def xor() -> Dataset:
    def sample(random: RandomState, count: int) -> list[Floats]:
        return [_clusters(random, count, 0.5, (1.5, y), (-1.5, -y)) for y in (1.5, -1.5)]

    return _planar(["same sign", "opposite signs"], sample, seed=2)


def rings() -> Dataset:
    def sample(random: RandomState, count: int) -> list[Floats]:
        def ring(radius: float) -> Floats:
            angles = 2 * np.pi * (np.arange(count) + random.uniform(size=count)) / count
            radii = random.normal(radius, 0.2, count)
            return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])

        return [ring(1.0), ring(2.6)]

    return _planar(["inner", "outer"], sample, seed=3)


def two_modes() -> Dataset:
    def sample(random: RandomState, count: int) -> list[Floats]:
        return [
            _clusters(random, count, 0.42, (-2.8, 0.0), (2.8, 0.0)),
            _clusters(random, count, 0.42, (0.0, 1.2)),
            _clusters(random, count, 0.42, (0.0, -1.2)),
        ]

    return _planar(["both sides", "upper", "lower"], sample, seed=4)


def ravine() -> Dataset:
    """Two nearly equal features, with classes that differ only in the gap between them.

    The loss is steep where both weights grow together, and shallow where they trade off.
    """

    def sample(random: RandomState, count: int) -> list[Floats]:
        def cloud(side: float) -> Floats:
            along = random.normal(0.0, 1.2, count)
            across = random.normal(0.13 * side, 0.2, count)
            return np.column_stack([along - across, along + across])

        return [cloud(1.0), cloud(-1.0)]

    return _planar(["above", "below"], sample, seed=5)


def imbalanced() -> Dataset:
    """A dataset in which one example in twenty is ill.

    Even in the middle of the ill cluster, most examples are healthy.
    """
    ill_share = 0.05

    def sample(random: RandomState, count: int) -> list[Floats]:
        ill = round(2 * count * ill_share)
        radii = 2.4 * np.sqrt(random.uniform(size=2 * count - ill))
        angles = random.uniform(0, 2 * np.pi, len(radii))
        healthy = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])
        return [healthy, _clusters(random, ill, 0.55, (1.1, 0.8))]

    return _planar(["healthy", "ill"], sample, seed=6, sizes=(800, 800, 800))


def _clusters(
    random: RandomState, count: int, spread: float, *centres: tuple[float, float]
) -> Floats:
    """Gaussian points, shared equally among round clusters at the given centres."""
    return np.asarray(random.normal(np.resize(centres, (count, 2)), spread))


def _planar(
    class_names: list[str], sample: Sampler, seed: int, sizes: tuple[int, ...] = _SPLIT_SIZES
) -> Dataset:
    random = seeded(seed)

    def draw(size: int) -> Split:
        classes = sample(random, round(size / len(class_names)))
        # Rounding hides the last-digit differences between platforms' sines and logarithms.
        x = np.concatenate(classes).round(3)
        y = np.repeat(np.arange(len(classes), dtype=np.int64), [len(each) for each in classes])
        order = random.permutation(len(y))
        return Split(x[order], y[order])

    train, val, test = map(draw, sizes)
    return Dataset(
        "Points", class_names, train, val, test, ("x1", "x2"), presets={"batch_size": 32}
    )
