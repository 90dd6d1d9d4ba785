"""Working arrays for the matrix products, laid out as the processor likes them."""

import weakref
from collections.abc import Iterator

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.data.dataset import SplitName
from linearlens.engine.model.inputs import SMALL_WIDTH, Inputs

# OpenBLAS has a kernel twice as fast for products of up to so many multiplications and results.
SMALL_PRODUCT = 1_000_000
SMALL_RESULT = 1200
FEWEST_SMALL_ROWS = 16
LARGE_SLAB_ROWS = 256
SLAB_BYTES = 600_000
BLOCK_BYTES = 3_200_000
CACHE_LINE = 64
# Every thread keeps a workspace, unless its arrays would pass this size.
KEPT_BYTES = 64_000_000


class Workspace:
    """Holds a block of rows, cut into slabs that are each small enough for the fast kernel.

    A row holds the stored values, then 1 / scale for the bias, then zeros: rows that start on
    cache lines multiply nearly twice as fast.
    """

    def __init__(self, inputs: Inputs, classes: int, rows: int) -> None:
        # Weakly, so that data is freed as soon as its run is.
        self._inputs: Inputs = weakref.proxy(inputs)
        self._width = inputs.width
        size = inputs.dtype.itemsize
        columns = inputs.width + 1
        per_line = CACHE_LINE // size
        self._stride = columns if columns < per_line else _ceil_divide(columns, per_line) * per_line
        row_bytes = self._stride * size
        small = SMALL_PRODUCT // (classes * self._stride)
        if inputs.width > SMALL_WIDTH:
            small = min(small, SMALL_RESULT // classes)
        fitting = max(1, min(small, SLAB_BYTES // row_bytes))
        self.slab_rows = fitting if small >= FEWEST_SMALL_ROWS else LARGE_SLAB_ROWS
        slabs = max(1, BLOCK_BYTES // (self.slab_rows * row_bytes))
        self.is_large = (slabs * self.slab_rows + (slabs + 2) * classes) * row_bytes > KEPT_BYTES
        few = self.is_large and rows < self.slab_rows
        self._x = self._aligned(max(1, rows) if few else slabs * self.slab_rows)
        self._x[:, inputs.width] = 1 / inputs.scale
        self.centre = self._aligned()
        self.centre[:columns] = inputs.centre
        self._weights = self._aligned(classes)
        self.total = self._aligned(classes)
        self.terms = self._aligned(slabs, classes)

    def views(self, count: int) -> tuple[Floats, Floats, Floats]:
        """The first rows: whole, without their padding, and their values alone."""
        padded = self._x[:count]
        return padded, padded[:, : self._width + 1], padded[:, : self._width]

    def fold(self, params: Floats) -> Floats:
        """Parameters that give the same scores from rows that were not centred or scaled."""
        weights = self._weights
        scale = self._inputs.scale
        np.multiply(params, scale, out=weights[:, : self._width + 1])
        if self._inputs.are_pixels:
            weights[:, self._width] -= np.dot(weights, self.centre) * scale
        return weights

    def blocks(self, split: SplitName, rows: Ints | None) -> Iterator[tuple[slice, Floats]]:
        """Each block's place among the rows, and its values as slabs of equal size.

        The last slab may end with stale rows from an earlier block, which the caller must ignore.
        """
        stored = self._inputs.stored[split]
        total = len(stored if rows is None else rows)
        for start in range(0, total, len(self._x)):
            part = slice(start, min(total, start + len(self._x)))
            block = stored[part] if rows is None else stored.take(rows[part], axis=0)
            self._x[: len(block), : self._width] = block
            slabs = _ceil_divide(len(block), self.slab_rows)
            each = _ceil_divide(len(block), slabs)
            yield part, self._x[: slabs * each].reshape(slabs, each, self._stride)

    def _aligned(self, *rows: int) -> Floats:
        dtype = self._inputs.dtype
        size = int(np.prod(rows)) * self._stride * dtype.itemsize
        raw = np.zeros(size + CACHE_LINE, np.uint8)
        start = -raw.ctypes.data % CACHE_LINE
        aligned: Floats = raw[start : start + size].view(dtype).reshape(*rows, self._stride)
        return aligned


def workspace_for(inputs: Inputs, classes: int, rows: int) -> Workspace:
    """This thread's workspace. One for stacked models is not kept, nor is a large one.

    A large one holds at most `rows` rows at a time.
    """
    one_model = classes == len(inputs.data.class_names)
    workspace: Workspace | None = getattr(inputs.per_thread, "workspace", None)
    if workspace is None or not one_model:
        workspace = Workspace(inputs, classes, rows)
        if one_model and not workspace.is_large:
            inputs.per_thread.workspace = workspace
    return workspace


def _ceil_divide(whole: int, part: int) -> int:
    return -(-whole // part)
