"""Small edits to the training split. Each returns a new Dataset and leaves the old unchanged."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Array
from linearlens.engine.common.errors import LensError
from linearlens.engine.data.corrections import corrected, exclude, original_row
from linearlens.engine.data.dataset import Dataset, Split
from linearlens.engine.data.limits import LARGEST_VALUE


def add_example(data: Dataset, values: ArrayLike, label: int) -> Dataset:
    """The dataset with a new example as its last training row."""
    train = checks.instance(data, "data", Dataset).as_loaded.train
    if checks.whole_number(label, "label", None) not in range(len(data.class_names)):
        raise LensError(f"There is no class number {label}.")
    x = np.concatenate([train.x, _example(data, values)[None]])
    names = None if train.names is None else np.append(train.names, "added by hand")
    return _with_training(data, Split(x, np.append(train.y, label), names))


def move_example(data: Dataset, row: int, values: ArrayLike) -> Dataset:
    """The dataset with new values for one training example."""
    row = original_row(data, "train", row)
    train = data.as_loaded.train
    x = train.x.copy()
    x[row] = _example(data, values)
    return _with_training(data, replace(train, x=x))


def remove_example(data: Dataset, row: int) -> Dataset:
    """The dataset without one training example."""
    original_row(data, "train", row)  # This refuses a row that does not exist.
    if data.corrections:
        # Corrections refer to rows by their numbers as loaded, which deleting one would shift.
        return exclude(data, "train", row)
    if len(data.train) == 1:
        raise LensError("The last training example cannot be removed.")
    return _with_training(data, data.train.take(np.delete(np.arange(len(data.train)), row)))


def _example(data: Dataset, values: ArrayLike) -> Array:
    """Check an example's values, and give them the shape and type of the dataset's."""
    example = checks.finite_array(values, "An example's values")
    if example.size != data.train.x[0].size:
        raise LensError(f"An example has {data.train.x[0].size} values, not {example.size}.")
    if not np.all(np.abs(example) < LARGEST_VALUE):
        raise LensError(f"An example's values must be finite and below {LARGEST_VALUE:g}.")
    if data.is_images:
        if example.min() < 0 or example.max() > 255:
            raise LensError("Pixels run from 0 to 255.")
        example = example.round()
    return example.reshape(data.shape).astype(data.train.x.dtype)


def _with_training(data: Dataset, train: Split) -> Dataset:
    edited = replace(data.as_loaded, train=train, builtin=None, copy_of=None)
    return corrected(edited, data.corrections)
