"""Keeps an unexpected error in one part of the window from spoiling the others."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def contained() -> Iterator[None]:
    """Pass any error in the block to `sys.excepthook`, as Qt does for a slot.

    An error that escaped from a `paintEvent` would break every widget painted after it.
    """
    try:
        yield
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
