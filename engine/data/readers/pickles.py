"""CIFAR's pickles, read without running anything that they name."""

import io
import pickle
import pickletools
from typing import Any

import numpy as np

from linearlens.engine.common.arrays import Pixels
from linearlens.engine.common.errors import LensError
from linearlens.engine.data.files import File, damaged

_ALLOWED = {
    ("numpy", "ndarray"),
    ("numpy", "dtype"),
    ("numpy.core.multiarray", "_reconstruct"),
    ("numpy._core.multiarray", "_reconstruct"),
}


class _Inert:
    """A harmless stand-in for every class or function that a pickle names.

    NumPy's real ones are not used, because a crafted pickle can make them read arbitrary memory.
    """

    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _ALLOWED:
            named = f"{module}.{name}"[:80]
            raise LensError(f"was refused: it names {named!r}, which could run code.")
        return _Inert


def load(file: File) -> dict[str, Any]:
    """The pickled dictionary, with its arrays of bytes rebuilt."""
    with file.open() as stream:
        content = stream.read(file.size)
    try:
        # The unpickler would allocate whatever a damaged length or memo index asks for.
        for count, (operation, argument, _) in enumerate(pickletools.genops(content)):
            if operation.name.endswith("PUT") and int(argument or 0) > count + 1:
                raise pickle.UnpicklingError
        loaded = _Unpickler(io.BytesIO(content), encoding="bytes").load()
        return {
            as_text(key): _rebuild(value) if isinstance(value, _Inert) else value
            for key, value in loaded.items()
        }
    except LensError as error:
        raise LensError(f"{file.name} {error}") from error
    except Exception as error:  # Unpickling is documented to raise nearly anything.
        raise damaged(file.name) from error


def as_text(value: object) -> str:
    """The value as a string. Bytes are decoded, because Python 2 wrote its text as bytes."""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, str):
        return value
    raise ValueError("not text")


def _rebuild(array: _Inert) -> Pixels:
    _, shape, dtype, fortran, content = array.state
    if as_text(dtype.arguments[0]) != "u1":
        raise ValueError("not an array of bytes")
    return np.frombuffer(content, np.uint8).reshape(shape, order="F" if fortran else "C")
