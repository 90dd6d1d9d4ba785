"""Converts arguments to the arrays that a function expects, and its results back to NumPy."""

import sys
from typing import Any

import numpy as np

# A larger result cannot be a right one, and is not worth sending to the other process.
MOST_VALUES = 20_000_000


def as_argument(value: object, tensor_type: str | None) -> Any:
    """A copy of an array: a PyTorch tensor if `tensor_type` is "float32" or "float64"."""
    if not isinstance(value, np.ndarray):
        return value
    if tensor_type is None:
        return value.copy()
    dtype = tensor_type if value.dtype.kind == "f" else value.dtype
    return sys.modules["torch"].from_numpy(value.astype(dtype, order="C"))


def as_result(value: object) -> Any:
    """Convert a returned value with `as_array`, or each of its items if it is a tuple or a list."""
    if isinstance(value, tuple | list):
        return [as_array(each) for each in value]
    return as_array(value)


def as_array(value: Any) -> Any:
    """A copy as an array of floats. None stays None, and anything unusable gives its type name."""
    if value is None:
        return None
    try:
        array = np.asarray(value.detach().cpu().numpy() if hasattr(value, "detach") else value)
        if array.dtype.kind in "biuf" and array.size <= MOST_VALUES:
            return array.astype(float)
    except (TypeError, ValueError, RuntimeError):
        pass
    return type(value).__name__
