"""Reshapes ("folds") flattened rows of pixels back into pictures."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from linearlens.engine.common.arrays import Array
from linearlens.engine.common.errors import LensError
from linearlens.engine.data.source import ReadContext

# (height, width, channels), or empty for rows that are not pictures.
Shape: TypeAlias = tuple[int, ...]

# The smallest side of picture that is guessed, unless the columns are named as pixels.
SMALLEST_SIDE = 8
CIFAR_SHAPE = (32, 32, 3)
_SAMPLED_ROWS = 300


class Folding(NamedTuple):
    shape: Shape
    column_major: bool = False
    # Whether all the red values come first, then the green, then the blue.
    by_plane: bool = False

    def apply(self, rows: Array) -> Array:
        """Reshape (N, H * W * C) rows into (N, H, W, C) pictures."""
        height, width, channels = self.shape
        sides = (width, height) if self.column_major else (height, width)
        if self.by_plane:
            pictures = np.moveaxis(rows.reshape(-1, channels, *sides), 1, -1)
        else:
            pictures = rows.reshape(-1, *sides, channels)
        return pictures.swapaxes(1, 2) if self.column_major else pictures


def choose_folding(
    rows: Array, context: ReadContext, guess: Callable[[], Shape], from_matlab: bool = False
) -> Folding | None:
    """How the options, or else the guess, fold these rows. None if they stay rows."""
    length = rows.shape[1]
    context.choices.row_length = length
    context.choices.applicable.add("picture_shape")
    guessed = guess() if context.options.picture_shape is None else ()
    if not guessed and not context.options.picture_shape:
        return None
    context.choices.applicable.add("column_major")
    shape = _with_channels(context.option("picture_shape", lambda: guessed), length)
    # MATLAB unrolls column by column, but CIFAR's MAT files keep the order of its other versions.
    column_major = context.option("column_major", lambda: from_matlab and shape != CIFAR_SHAPE)
    # Of the two ways to store colour, the right one gives the smoother pictures.
    sample = np.nan_to_num(rows[:_SAMPLED_ROWS].astype(np.float32))
    foldings = [Folding(shape, column_major, by_plane) for by_plane in (False, True)]
    return min(foldings, key=lambda folding: _roughness(folding.apply(sample)))


def square_shape(values: int, smallest: int = SMALLEST_SIDE) -> Shape:
    """The square picture, grey or colour, that has this many values."""
    for channels in (1, 3):
        side = math.isqrt(values // channels)
        if side >= smallest and side * side * channels == values:
            return side, side, channels
    return ()


def guess_shape(rows: Array) -> Shape:
    """The square pictures that rows of unnamed numbers seem to be."""
    if not (shape := square_shape(rows.shape[1])):
        return ()
    low, high = extremes(rows)
    if not -1 <= low <= high <= 255:
        return ()
    is_whole = rows.dtype.kind in "uib" or not np.any(rows[:1000] % 1 > 0)
    # Accept whole numbers from 0 to 255, and values from 0 to 1 at MNIST's or CIFAR's size.
    if low >= 0 and (is_whole or (shape[0] in (28, 32) and high <= 1)):
        return shape
    return shape if _neighbours_agree(rows, shape) else ()


def extremes(x: Array) -> tuple[float, float]:
    """The least and the greatest value, ignoring NaN."""
    return float(np.fmin.reduce(x, axis=None)), float(np.fmax.reduce(x, axis=None))


def _neighbours_agree(rows: Array, shape: Shape) -> bool:
    """Whether values covary more with those beside and below than with those half a row away.

    That holds for pictures, but not for measurements, embeddings or smooth curves such as spectra.
    """
    sample = np.nan_to_num(rows[:: max(1, len(rows) // _SAMPLED_ROWS)].astype(np.float64))
    sample -= sample.mean(axis=0)
    side, _, channels = shape

    def covariance(distance: int) -> float:
        return float(np.mean(sample[:, distance:] * sample[:, :-distance]))

    margin = sample.var() * max(0.05, 5 / math.sqrt(sample.size))
    return any(
        min(covariance(step), covariance(step * side)) > covariance(step * (side // 2)) + margin
        for step in {1, channels}
    )


def _with_channels(shape: Shape, length: int) -> Shape:
    for channels in shape[2:] or (1, 3):
        if shape[0] * shape[1] * channels == length:
            return shape[0], shape[1], channels
    raise LensError(
        f"A picture of {' × '.join(map(str, shape))} has {math.prod(shape):,} values, but each "
        f"row has {length:,}."
    )


def _roughness(pictures: Array) -> float:
    """The total variation: the summed absolute differences between neighbouring pixels."""
    return sum(float(np.abs(np.diff(pictures, axis=axis)).sum()) for axis in (1, 2))
