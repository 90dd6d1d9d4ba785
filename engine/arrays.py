"""Names for the kinds of array that the engine passes around."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Pixels: TypeAlias = NDArray[np.uint8]

_Scalar = TypeVar("_Scalar", bound=np.generic)


def frozen(array: NDArray[_Scalar]) -> NDArray[_Scalar]:
    """A read-only view, safe to hand to another thread or to a user's script."""
    view = array.view()
    view.flags.writeable = False
    return view


def seeded(*seed: int) -> np.random.RandomState:
    """A generator whose stream NumPy keeps fixed, so that saved runs replay in later releases."""
    return np.random.RandomState(np.random.PCG64(seed))
