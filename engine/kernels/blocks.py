"""A block of examples, and its two matrix products: scores = x Wᵀ + b, and gradient = slopesᵀ x.

A block is small enough to stay in the processor's cache from the first product to the second.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from linearlens.engine.common.arrays import Array, Floats, slices
from linearlens.engine.model.inputs import Inputs

BLOCK_BYTES = 3_300_000
# Each block reads all the weights, so more classes need more rows to make that worthwhile.
ROWS_PER_CLASS = 6
MOST_BLOCK_BYTES = 32_000_000
MOST_BLOCK_ROWS = 8192
# So few rows are quicker to centre one by one, and to multiply whole.
FEW_ROWS = 8
# The products go in strips of about so many columns. Each is then small enough for the quickest
# kernel that OpenBLAS has, and together they give enough results for NumPy to free Python's lock.
STRIP_COLUMNS = 384
# OpenBLAS works on four classes at a time. It is quicker to score fewer than that one by one, and
# to fill up the gradient's last group with zeros.
CLASS_GROUP = 4
CACHE_LINE = 64
# A thread keeps its buffer for the next step, unless it is larger than this.
KEPT_BYTES = 8_000_000


class Block:
    """Some rows of `inputs.stored`, ready to multiply. A thread can use only one block at a time.

    Centring every pixel would take a fifth of the time. So the mean image goes into the products as
    one more row: its scores are subtracted from the others', and its slopes are minus their sum.
    """

    def __init__(self, inputs: Inputs, stored: Array) -> None:
        self._scale = inputs.scale
        self._width = inputs.width
        self._has_mean_row = inputs.are_pixels and len(stored) > FEW_ROWS
        if self._has_mean_row:
            x = _buffer(inputs, 1 + len(stored))
            x[1:] = stored
        else:
            x = stored - inputs.centre[:-1] if inputs.are_pixels else stored
        self._strips = _strip_count(inputs.width) if len(stored) > FEW_ROWS else 1
        self._x = self._in_strips(x)

    def forward(self, params: Floats) -> Floats:
        """The first product, which `scores` finishes."""
        weights = self._in_strips(params[:, :-1])
        if len(params) < CLASS_GROUP:
            by_class: Floats = np.matvec(self._x[:, None], weights)
            return by_class.mT
        return self._x @ weights.mT

    def scores(self, products: Floats, params: Floats) -> Floats:
        """(N, K), stored class by class, which makes a sum or a maximum over the classes quick."""
        sums = np.add.reduce(products) if self._strips > 1 else products[0]
        if self._has_mean_row:
            sums = sums[1:] - sums[0]
        scores: Floats = np.multiply(sums, self._scale, order="F")
        scores += params[:, -1]
        return scores

    def factors(self, slopes: Floats, batch_size: int) -> tuple[Floats, Floats]:
        """From (N, K) slopes: what each row counts for in W's gradient, and b's gradient."""
        count, classes = slopes.shape
        filling = -classes % CLASS_GROUP if count > FEW_ROWS else 0
        factors = np.zeros((classes + filling, self._x.shape[1]), self._x.dtype)
        np.multiply(slopes.T, self._scale / batch_size, out=factors[:classes, -count:])
        bias_gradient = np.add.reduce(slopes) / batch_size
        if self._has_mean_row:
            np.multiply(bias_gradient, -self._scale, out=factors[:classes, 0])
        return factors, bias_gradient

    def backward(self, factors: Floats, bias_gradient: Floats) -> Floats:
        """The second product: this block's (K, D + 1) part of the mean gradient."""
        padded = np.empty((len(factors), self._width + 1), self._x.dtype)
        # For a single row, `matmul` falls back on a slow loop.
        multiply = np.multiply if factors.shape[1] == 1 else np.matmul
        multiply(factors, self._x, out=self._in_strips(padded[:, :-1]))
        gradient = padded[: len(bias_gradient)]
        gradient[:, -1] = bias_gradient
        return gradient

    def _in_strips(self, table: Floats) -> Floats:
        """A view of (rows, D) as (strips, rows, columns in a strip)."""
        return table.reshape(len(table), self._strips, -1).swapaxes(0, 1)


def block_slices(inputs: Inputs, count: int, classes: int) -> Iterator[slice]:
    """Divides `count` rows evenly into blocks."""
    row_bytes = inputs.width * inputs.dtype.itemsize
    wanted = max(BLOCK_BYTES // row_bytes, ROWS_PER_CLASS * classes)
    most = max(1, min(wanted, MOST_BLOCK_BYTES // row_bytes, MOST_BLOCK_ROWS))
    blocks = max(1, -(-count // most))
    return slices(count, -(-count // blocks))


@cache
def _strip_count(width: int) -> int:
    """The most equal strips that are at least `STRIP_COLUMNS` wide."""
    counts = range(width // STRIP_COLUMNS, 1, -1)
    return next((count for count in counts if width % count == 0), 1)


def _buffer(inputs: Inputs, rows: int) -> Floats:
    """This thread's (rows, D) array, whose first row is the mean image.

    Its rows start on cache lines, which makes them quicker to multiply.
    """
    buffer: Floats | None = getattr(inputs.per_thread, "buffer", None)
    if buffer is None or len(buffer) < rows:
        row_bytes = (inputs.width * inputs.dtype.itemsize // CACHE_LINE + 1) * CACHE_LINE
        raw = np.empty(rows * row_bytes + CACHE_LINE, np.uint8)
        start = -raw.ctypes.data % CACHE_LINE
        padded = raw[start : start + rows * row_bytes].view(inputs.dtype).reshape(rows, -1)
        buffer = padded[:, : inputs.width]
        buffer[0] = inputs.centre[:-1]
        if raw.nbytes <= KEPT_BYTES:
            inputs.per_thread.buffer = buffer
    return buffer[:rows]
