"""Helpers for drawing templates: colour limits, class means, and bundled CIFAR-10 templates."""

import json
from functools import cache
from typing import NamedTuple

import numpy as np

from linearlens import resources
from linearlens.engine.common.arrays import Floats, Pixels, frozen, slices
from linearlens.engine.common.progress import Progress, in_stages, silent
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.data.rows import rows_by_class
from linearlens.engine.settings import Settings

CIFAR_FILE = resources.FOLDER / "templates" / "cifar10.npy"
ROWS_AT_ONCE = 256


class Trained(NamedTuple):
    """Parameters from an earlier run, with the record of how it was made."""

    params: Floats
    shape: tuple[int, ...]
    class_names: list[str]
    preprocessing: str
    settings: Settings
    epochs: int
    test_accuracy: float


def limits_of(values: Floats, shared: bool) -> Floats:
    """The magnitude at the ends of each row's colour scale.

    It is the row's own largest magnitude or, if `shared`, the largest of all rows.
    """
    largest: Floats = np.abs(values).max(axis=1)
    return np.full_like(largest, largest.max()) if shared else largest


def class_means(data: Dataset, progress: Progress = silent) -> Pixels:
    """(K, H, W, C): the mean training image of each class. Black for a class that has none."""
    means = np.zeros((len(data.class_names), *data.shape))
    for (klass, rows), stage in in_stages(list(enumerate(rows_by_class(data.train.y))), progress):
        for part in slices(len(rows), ROWS_AT_ONCE, stage):
            # The sum of 256 bytes fits in 16 bits, which is faster than a wider sum.
            means[klass] += data.train.x[rows[part]].sum(0, np.uint16) / len(rows)
    return means.round().astype(np.uint8)


@cache
def cifar_templates() -> Trained:
    """The CIFAR-10 model that resources/templates/make_cifar10.py trained and saved."""
    record = json.loads(CIFAR_FILE.with_suffix(".json").read_text(encoding="utf-8"))
    return Trained(
        frozen(np.load(CIFAR_FILE)),
        tuple(record["shape"]),
        record["class_names"],
        record["preprocessing"],
        Settings(**record["settings"]),
        record["epochs"],
        record["test_accuracy"],
    )
