"""Names for the kinds of array that the engine passes around, and small tools for them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, SupportsInt, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from linearlens.engine.common.progress import Progress, in_stages, silent

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Pixels: TypeAlias = NDArray[np.uint8]

T = TypeVar("T")
_Scalar = TypeVar("_Scalar", bound=np.generic)


def frozen(array: NDArray[_Scalar]) -> NDArray[_Scalar]:
    """A read-only view, safe to hand to another thread or to a user's script."""
    view = array.view()
    view.flags.writeable = False
    return view


def seeded(*seed: int) -> np.random.RandomState:
    """A generator whose stream NumPy keeps fixed, so that saved runs replay in later releases."""
    return np.random.RandomState(np.random.PCG64(seed))


def slices(count: int, size: int, progress: Progress = silent) -> Iterator[slice]:
    """Split `count` items into slices of `size` (at least 1), reporting progress before each."""
    size = max(1, size)
    for start in range(0, count, size):
        progress(start / count)
        yield slice(start, start + size)


def in_groups(
    items: Sequence[T], size: int, progress: Progress
) -> Iterator[tuple[Sequence[T], Progress]]:
    """The items in groups of `size` (at least 1), each with its own progress callback."""
    return in_stages([items[part] for part in slices(len(items), size)], progress, len)


def foremost(ranked: Iterable[SupportsInt], count: int) -> list[int]:
    """The first `count` distinct numbers of `ranked`, sorted. Used to pick classes to show."""
    return sorted(list(dict.fromkeys(map(int, ranked)))[:count])


def count_pairs(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Ints:
    """A table of how often each (row, column) occurs."""
    slots = np.ravel_multi_index((rows, columns), shape)
    return np.bincount(np.ravel(slots), minlength=shape[0] * shape[1]).reshape(shape)
