"""The examples that lectures work by hand, as datasets that really train."""

from typing import Any

import numpy as np

from linearlens.engine.common.arrays import Array
from linearlens.engine.data.dataset import Dataset, Split
from linearlens.engine.data.splits import empty_like


def worked_svm() -> Dataset:
    """The worked SVM example.

    One-hot inputs pick out the columns of W, so W is the table of scores.
    """
    return worked_example(
        ["cat", "car", "frog"],
        x=np.eye(3),
        y=[0, 1, 2],
        feature_names=("cat image", "car image", "frog image"),
        start=[[3.2, 1.3, 2.2, 0], [5.1, 4.9, 2.5, 0], [-1.7, 2.0, -3.1, 0]],
        bias=False,
        learning_rate=1.0,
    )


def worked_pixels(label: int = 0) -> Dataset:
    """The worked 2 × 2 image.

    Courses differ on its label: as a cat it is misclassified, and as a bird it is classified
    correctly.
    """
    return worked_example(
        ["cat", "bird", "plane"],
        x=np.array([56, 231, 24, 2], np.uint8).reshape(1, 2, 2, 1),
        y=[label],
        feature_names=("top left", "top right", "bottom left", "bottom right"),
        start=[[0.2, -0.5, 0.1, 2.0, 1.1], [1.5, 1.3, 2.1, 0, 3.2], [0, 0.25, 0.2, -0.3, -1.2]],
        learning_rate=1e-3,
    )


def worked_step() -> Dataset:
    return worked_example(
        ["cat", "dog", "ship"],
        x=np.array([[-15.0, 22.0, -44.0, 56.0]]),
        y=[2],
        feature_names=("x1", "x2", "x3", "x4"),
        start=[
            [0.01, -0.05, 0.1, 0.05, 0],
            [0.7, 0.2, 0.05, 0.16, 0.2],
            [0, -0.45, -0.2, 0.03, -0.3],
        ],
        learning_rate=1e-4,
    )


def worked_example(
    class_names: list[str],
    x: Array,
    y: list[int],
    feature_names: tuple[str, ...],
    start: list[list[float]],
    **presets: Any,
) -> Dataset:
    train = Split(x, np.array(y, np.int64))
    return Dataset(
        "Worked example",
        class_names,
        train,
        empty_like(train),
        empty_like(train),
        feature_names,
        raw=True,
        start=np.array(start, np.float64),
        presets={"l2": 0.0, "optimizer": "sgd", "batch_size": len(y), **presets},
    )
