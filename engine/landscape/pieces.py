"""Sums over the weights in double precision, in pieces, so that they are never copied whole."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike

from linearlens.engine.common.arrays import Floats, slices

PIECE = 1 << 16
# A plane of more weights than this is stored in their own precision, which halves its memory.
LARGE_MODEL = 1_000_000


def plane_dtype(params: Floats) -> DTypeLike:
    return params.dtype if params.size > LARGE_MODEL else np.float64


def pieces(params: Floats) -> Iterator[slice]:
    """Places in the flattened parameters."""
    return slices(params.size, PIECE)


def class_groups(params: Floats) -> Iterator[slice]:
    """Rows of the (K, D + 1) parameters, about a piece's worth at a time."""
    return slices(len(params), PIECE // params.shape[1])


def dot(first: Floats, second: Floats) -> float:
    one = first.ravel()
    other = second.ravel()
    return sum(float(one[part].astype(float, copy=False) @ other[part]) for part in pieces(one))


def norm(vector: Floats) -> float:
    return math.sqrt(dot(vector, vector))
