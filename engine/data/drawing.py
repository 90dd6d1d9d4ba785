"""Points that are painted onto the plane with a brush, or rubbed out."""

from collections.abc import Callable

import numpy as np

from linearlens.engine.common.arrays import Array, Floats, seeded
from linearlens.engine.common.errors import LensError
from linearlens.engine.data.dataset import Dataset, Split

CLASS_NAMES = "ABCDEF"
VALIDATION_SHARE = 0.25
NOTE = "Drawn by hand. A random quarter of each stroke is held out."


def blank_drawing(classes: int) -> Dataset:
    """A drawing with no points, which can be trained on after its first stroke."""
    train, val, test = (Split(np.empty((0, 2)), np.empty(0, np.int64)) for _ in range(3))
    names = list(CLASS_NAMES[:classes])
    presets = {"batch_size": 32}
    return Dataset("Drawing", names, train, val, test, ("x1", "x2"), presets=presets, notes=(NOTE,))


def is_drawing(data: Dataset) -> bool:
    return NOTE in data.notes


def painted(data: Dataset, points: Floats, label: int) -> Dataset:
    """The data with new points of one class. In a drawing, about a quarter go to validation."""
    count = int(len(points) * VALIDATION_SHARE + 0.4) if is_drawing(data) else 0
    held_out = seeded(len(data.train)).permutation(len(points)) < count

    def joined(split: Split, new: Floats) -> Split:
        x = np.concatenate([split.x, new.astype(split.x.dtype)])
        return Split(x, np.append(split.y, np.full(len(new), label))) if len(new) else split

    return data.rewritten(
        train=joined(data.train, points[~held_out]), val=joined(data.val, points[held_out])
    )


def erased(data: Dataset, covers: Callable[[Floats], Array]) -> Dataset:
    """Remove the training points that `covers` flags. A drawing loses validation points too."""
    train, val = (split.take(np.flatnonzero(~covers(split.x))) for split in (data.train, data.val))
    val = val if is_drawing(data) else data.val
    if (len(train), len(val)) == (len(data.train), len(data.val)):
        return data
    if not len(train):
        raise LensError("The last training example cannot be removed.")
    return data.rewritten(train=train, val=val)
