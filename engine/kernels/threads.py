"""Shares work between the cores, always in the same parts, so no result depends on how many."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache, partial
from typing import TypeVar

import numpy as np

from linearlens.engine.common.arrays import Floats
from linearlens.engine.common.progress import Cancelled, Progress
from linearlens.engine.kernels.blas import one_thread

Outcome = TypeVar("Outcome")

# More would only queue for Python's lock.
MOST_THREADS = 4
POLL_SECONDS = 0.005
# A product of fewer multiplications is over before another thread could wake.
HALVED_PRODUCT = 30_000_000
# A cut between the tiles that OpenBLAS works in leaves each sum as it would be without it.
TILE_ROWS = 24


def product(left: Floats, right: Floats, out: Floats | None = None) -> Floats:
    """`np.matmul`. A large one is cut in two, and a second thread takes a half if it is free.

    Stacks of matrices need `out`.
    """
    rows = left.shape[-2]
    if rows < 2 * TILE_ROWS or rows * right.size < HALVED_PRODUCT:
        whole: Floats = np.matmul(left, right, out=out)
        return whole
    cut = round(rows / 2 / TILE_ROWS) * TILE_ROWS
    result = np.empty((rows, right.shape[-1]), left.dtype) if out is None else out
    first, second = (
        partial(_multiply, left[..., half, :], right, result[..., half, :])
        for half in (slice(cut), slice(cut, None))
    )
    other = _second_thread(os.getpid()).submit(second)
    first()
    if other.cancel():
        second()
    else:
        other.result()
    return result


def side_by_side(
    jobs: Sequence[Callable[[Progress], Outcome]], progress: Progress, threads: int = MOST_THREADS
) -> Generator[Outcome]:
    """Each job's result, in order. Closing the generator stops them.

    `progress` is called on this thread alone. The jobs wait while it runs, and end if it raises.
    """
    fractions = [0.0] * len(jobs)
    turn = threading.Lock()
    stopped = threading.Event()

    def tell(index: int, fraction: float) -> None:
        with turn:
            fractions[index] = fraction
        if stopped.is_set():
            raise Cancelled

    count = min(threads, os.cpu_count() or 1)
    with one_thread(), ThreadPoolExecutor(count, "linearlens-job") as pool:
        try:
            futures = deque(pool.submit(job, partial(tell, i)) for i, job in enumerate(jobs))
            for index in range(len(jobs)):
                # Taken off the queue, so that its result is not held to the end.
                future = futures.popleft()
                waiting = True
                while waiting:
                    with turn:
                        progress(sum(fractions) / len(jobs))
                    waiting = bool(wait([future], POLL_SECONDS).not_done)
                fractions[index] = 1.0
                yield future.result()
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)


@np.errstate(all="ignore")
def _multiply(left: Floats, right: Floats, out: Floats) -> None:
    np.matmul(left, right, out=out)


@cache
def _second_thread(process: int) -> ThreadPoolExecutor:
    """One for each process, as a thread does not survive a fork."""
    return ThreadPoolExecutor(1, "half-product")
