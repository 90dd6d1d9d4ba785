"""One value for each feature, such as a row of W, sorted back into HOG cells and colour bins."""

from typing import NamedTuple

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.features.colour import LEVELS
from linearlens.engine.features.hog import BINS, cell_edges


class FeatureParts(NamedTuple):
    """`cells` is (rows, columns, 9) and `bins` is (bins,). A part that is not used is None."""

    cells: Floats | None
    bins: Floats | None


def feature_parts(values: Floats, parts: tuple[str, ...], shape: tuple[int, ...]) -> FeatureParts:
    """Sort `values` into parts, for images of `shape`. A cell gets the mean over its blocks."""
    bins = values[-(LEVELS[shape[2]] ** shape[2]) :] if "colour" in parts else None
    if "hog" not in parts:
        return FeatureParts(None, bins)
    rows, columns = (len(cell_edges(side)) - 2 for side in shape[:2])
    blocks = values[: rows * columns * 4 * BINS].reshape(rows, columns, 2, 2, BINS)
    sums = np.zeros((rows + 1, columns + 1, BINS))
    counts = np.zeros((rows + 1, columns + 1, 1))
    for down, across in np.ndindex(2, 2):
        cells = slice(down, down + rows), slice(across, across + columns)
        sums[cells] += blocks[:, :, down, across]
        counts[cells] += 1
    return FeatureParts(sums / counts, bins)


def hog_cells(rows: int, columns: int) -> Ints:
    """(features, 2): the row and the column of the cell that each HOG feature describes."""
    row, column, down, across, _ = np.indices((rows - 1, columns - 1, 2, 2, BINS)).reshape(5, -1)
    return np.column_stack([row + down, column + across])
