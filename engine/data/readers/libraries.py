"""The readers in the `formats` extra, which are imported only when a file needs one."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from linearlens.engine.common.errors import LensError
from linearlens.engine.data.files import GET_FORMATS, File, damaged


class MissingReader(LensError):
    """The `formats` extra is not installed."""


@contextmanager
def using(module: str, kind: str, file: File) -> Iterator[Any]:
    """Import and yield an optional library. Errors in the block are reported as a damaged file.

    `kind` describes the file in the message for a missing library, as in "a MAT file".
    """
    try:
        library = import_module(module)
    except ImportError as error:
        raise MissingReader(
            f"{file.name} is {kind}, which needs an extra reader: {GET_FORMATS}."
        ) from error
    try:
        yield library
    except (LensError, MemoryError, PermissionError):
        raise
    except Exception as error:  # Each library has errors of its own.
        raise damaged(file.name) from error
