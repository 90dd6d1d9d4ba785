"""Keeps NumPy's matrix products on one thread.

How a product is shared between threads changes its last digit, and a run must repeat bit for bit
in the window, on the command line and in a script. `threads.py` shares larger work in fixed parts.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread() -> Iterator[None]:
    before = [(each, count) for each in _libraries() if (count := each.get_num_threads()) != 1]
    for library, _ in before:
        library.set_num_threads(1)
    try:
        yield
    finally:
        for library, count in before:
            library.set_num_threads(count)


def keep_to_one_thread() -> None:
    """Limit the BLAS libraries to one thread for the rest of the process."""
    for library in _libraries():
        library.set_num_threads(1)


@cache
def _libraries() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
