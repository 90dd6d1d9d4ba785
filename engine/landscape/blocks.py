"""Float64 arithmetic on weights, a block at a time, so that they are never converted whole."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike

from linearlens.engine.common.arrays import Floats, slices

BLOCK_SIZE = 1 << 16
# With more weights than this, a plane's basis keeps their dtype instead of using float64, which
# halves its memory.
LARGE_MODEL = 1_000_000


def plane_dtype(params: Floats) -> DTypeLike:
    return params.dtype if params.size > LARGE_MODEL else np.float64


def blocks(params: Floats) -> Iterator[slice]:
    """Slices that divide the flattened parameters into blocks."""
    return slices(params.size, BLOCK_SIZE)


def class_groups(params: Floats) -> Iterator[slice]:
    """Slices of the rows of the (K, D + 1) parameters, each with about `BLOCK_SIZE` values."""
    return slices(len(params), BLOCK_SIZE // params.shape[1])


def dot(first: Floats, second: Floats) -> float:
    one = first.ravel()
    other = second.ravel()
    return sum(float(one[part].astype(float, copy=False) @ other[part]) for part in blocks(one))


def norm(vector: Floats) -> float:
    return math.sqrt(dot(vector, vector))
