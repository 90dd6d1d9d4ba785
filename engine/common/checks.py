"""Checks of a public call's arguments. Each returns the value, or raises a `LensError`."""

import math
import numbers
import reprlib
from collections.abc import Iterable
from contextlib import suppress
from typing import TypeVar

import numpy as np

from linearlens.engine.common.arrays import Array, Floats, Ints
from linearlens.engine.common.errors import LensError

T = TypeVar("T")

# Label values are capped, because a table of counts has a column for each up to the largest.
MOST_LABELS = 1_000_000


def whole_number(value: object, name: str, least: int | None = 0, most: int | None = None) -> int:
    """An integer from `least` to `most`. As in `range`, a float is refused, even 3.0."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        whole = int(value)
        if (least is None or whole >= least) and (most is None or whole <= most):
            return whole
    kind = "a whole number (an int)" if isinstance(value, float) else "a whole number"
    raise _refusal(name, kind + _span(least, most), value)


def number(
    value: object, name: str, least: float | None = None, most: float | None = None
) -> float:
    """A finite number from `least` to `most`."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        with suppress(OverflowError):
            real = float(value)
            inside = (least is None or real >= least) and (most is None or real <= most)
            if math.isfinite(real) and inside:
                return real
    raise _refusal(name, "a finite number" + _span(least, most), value)


def one_of(value: object, name: str, choices: Iterable[T]) -> T:
    """The choice that equals the value."""
    known = list(choices)
    for choice in known:
        if (value is None or np.isscalar(value)) and value == choice:
            return choice
    raise _refusal(name, "one of " + ", ".join(map(repr, known)), value)


def instance(value: object, name: str, kind: type[T]) -> T:
    if isinstance(value, kind):
        return value
    raise _refusal(name, f"of type {kind.__name__}", value)


def function(value: object, name: str) -> None:
    if not callable(value):
        raise _refusal(name, "a function", value)


def items(values: Iterable[T], name: str, count: int | None = None) -> list[T]:
    """A list of `count` things, or of at least one. Text is not taken for a list of letters."""
    if np.iterable(values) and not isinstance(values, str | bytes):
        found = list(values)
        if len(found) == count or (found and count is None):
            return found
    raise _refusal(name, f"a list of {count or 'one or more'} values", values)


def indices(values: object, name: str, count: int) -> Ints:
    """Check that `values` is an array, of any shape, of whole numbers from 0 to `count` - 1."""
    array = numeric(values, name, "whole numbers")
    if array.size and array.dtype.kind not in "iu":
        raise _refusal(name, "whole numbers", values)
    outside = array[(array < 0) | (array >= count)]
    if outside.size and not count:
        raise LensError(f"{name} must be empty: there are none to choose from.")
    if outside.size:
        raise _refusal(name, "whole numbers" + _span(0, count - 1), outside[0])
    return array.astype(np.intp, copy=False)


def finite_array(values: object, name: str, shape: tuple[int | None, ...] | None = None) -> Floats:
    """Check that `values` are finite, and return them as floats.

    In `shape`, None means any length.
    """
    array = numeric(values, name)
    if shape is not None and not (
        array.ndim == len(shape)
        and all(wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True))
    ):
        raise LensError(
            f"{name} must have shape {str(shape).replace('None', 'any')}, not {array.shape}."
        )
    if not np.isfinite(array).all():
        raise _refusal(name, "finite numbers", array[~np.isfinite(array)][0])
    return array if array.dtype.kind == "f" else array.astype(float)


def labels(values: object, count: int) -> Ints:
    """Check that `values` holds one class number for each of `count` examples."""
    array = indices(values, "labels", MOST_LABELS)
    if array.shape != (count,):
        raise LensError(f"There are {count:,} examples, but labels has shape {array.shape}.")
    return array


def examples(values: object, name: str) -> Array:
    """Check that `values` is a stack of finite rows or images, perhaps empty. Keeps its dtype."""
    array = numeric(values, name)
    if array.ndim < 2 or 0 in array.shape[1:]:
        raise LensError(f"{name} must be a stack of rows or images, not shape {array.shape}.")
    if (
        array.dtype.kind == "f"
        and not np.isfinite([array.min(initial=0), array.max(initial=0)]).all()
    ):
        raise LensError(f"{name} must be finite numbers, without NaN or infinity.")
    return array


def numeric(values: object, name: str, what: str = "numbers") -> Array:
    """Convert to a numeric array, keeping the dtype. It is fast, as no value is checked."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise LensError(f"{name} must be {what} in rows of equal length.") from error
    if array.dtype.kind not in "biuf":
        raise _refusal(name, what, values)
    return array


def _span(least: float | None, most: float | None) -> str:
    if least is None:
        return "" if most is None else f" up to {most:,}"
    return f" from {least:,} up" if most is None else f" from {least:,} to {most:,}"


def _refusal(name: str, wanted: str, value: object) -> LensError:
    shown = reprlib.repr(value.item() if isinstance(value, np.generic) else value)
    return LensError(f"{name} must be {wanted}, not {' '.join(shown.split())}.")
