"""The two matrix products of training, made fast: scores = x Wᵀ + b, and gradient = slopesᵀ x.

Large batches go in blocks that stay in the processor's cache from the first product to the second.
Centring and scaling are then folded into the results, instead of being applied to every pixel.
"""

from collections.abc import Iterator

import numpy as np

from linearlens.engine.arrays import Array, Floats, Ints
from linearlens.engine.data.dataset import SplitName
from linearlens.engine.inputs import Inputs
from linearlens.engine.objective import example_slopes
from linearlens.engine.progress import Progress, silent
from linearlens.engine.settings import Settings

# OpenBLAS has a kernel twice as fast for products of up to this many multiplications.
SMALL_PRODUCT = 1_000_000
FEWEST_SMALL_ROWS = 16
LARGE_BLOCK_ROWS = 256


def scores_of(x: Floats, params: Floats) -> Floats:
    """s = W x + b, for (N, D) inputs."""
    return x @ params[:, :-1].T + params[:, -1]


def batch_gradient(
    inputs: Inputs, rows: Ints, params: Floats, settings: Settings
) -> tuple[Floats, Floats]:
    """The scores of some training rows, and the gradient of their mean loss."""
    labels = inputs.data.train.y[rows]
    size = _block_rows(params)
    if len(rows) > size:
        return _gradient_in_blocks(inputs, rows, labels, params, settings, size)
    x = np.empty((len(rows), inputs.width + 1), inputs.dtype)
    x[:, :-1] = inputs.stored["train"].take(rows, axis=0)
    x[:, -1] = 1 / inputs.scale
    x -= inputs.centre
    scores = np.dot(x, params.T)
    scores *= inputs.scale
    slopes = example_slopes(scores, labels, settings)
    slopes *= inputs.scale / len(rows)
    return scores, np.dot(slopes.T, x)


def split_scores(
    inputs: Inputs,
    params: Floats,
    split: SplitName = "train",
    progress: Progress = silent,
    rows: Ints | None = None,
) -> Floats:
    """The scores of a split, or of some `rows` of it. `params` may be several models, stacked."""
    stored = inputs.stored[split]
    weights, offset = _folded(inputs, params)
    scores = np.empty((len(stored if rows is None else rows), len(params)), inputs.dtype)
    for part, x in _blocks(stored, rows, _block_rows(params), inputs.dtype):
        progress(part.start / len(scores))
        np.dot(x, weights.T, out=scores[part])
    scores += offset
    return scores


def _gradient_in_blocks(
    inputs: Inputs, rows: Ints, labels: Ints, params: Floats, settings: Settings, size: int
) -> tuple[Floats, Floats]:
    weights, offset = _folded(inputs, params)
    scores = np.empty((len(rows), len(params)), inputs.dtype)
    slopes = np.empty_like(scores)
    total, term = np.zeros_like(weights), np.empty_like(weights)
    stored = inputs.stored["train"]
    in_order = len(rows) == len(stored) and bool((np.diff(rows) == 1).all())
    for part, x in _blocks(stored, None if in_order else rows, size, inputs.dtype):
        block = np.dot(x, weights.T, out=scores[part])
        block += offset
        slopes[part] = block = example_slopes(block, labels[part], settings)
        total += np.dot(block.T, x, out=term)
    bias_total = slopes.sum(axis=0)
    total -= np.dot(bias_total[:, None], inputs.centre[None, :-1], out=term)
    gradient = np.empty_like(params)
    np.multiply(total, inputs.scale / len(rows), out=gradient[:, :-1])
    gradient[:, -1] = bias_total / len(rows)
    return scores, gradient


def _block_rows(params: Floats) -> int:
    rows = SMALL_PRODUCT // params.size
    return rows if rows >= FEWEST_SMALL_ROWS else LARGE_BLOCK_ROWS


def _folded(inputs: Inputs, params: Floats) -> tuple[Floats, Floats]:
    """Weights and a bias that give the same scores straight from the stored values."""
    weights = (params[:, :-1] * inputs.scale).astype(inputs.dtype, copy=False)
    return weights, params[:, -1] - weights @ inputs.centre[:-1]


def _blocks(
    stored: Array, rows: Ints | None, size: int, dtype: np.dtype[np.floating]
) -> Iterator[tuple[slice, Floats]]:
    count = len(stored if rows is None else rows)
    buffer = np.empty((min(size, count), stored.shape[1]), dtype)
    for start in range(0, count, size):
        part = slice(start, start + size)
        values = stored[part] if rows is None else stored.take(rows[part], axis=0)
        if values.dtype == dtype:
            yield part, values
        else:
            block = buffer[: len(values)]
            block[:] = values
            yield part, block
