"""Shares work between the cores, always in the same parts, so no result depends on how many."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from functools import cache, partial
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from linearlens.engine.common.progress import Cancelled, Progress
from linearlens.engine.kernels.blas import one_thread

Outcome = TypeVar("Outcome")

# More would only queue for Python's lock.
MOST_THREADS = 4
POLL_SECONDS = 0.005


def both(first: Callable[[], Outcome], second: Callable[[], Outcome]) -> tuple[Outcome, Outcome]:
    """Both results. A helper thread takes `second`, unless this one is ready for it sooner."""
    offer = _Offer(second)
    _helper_queue(os.getpid()).put(offer)
    return first(), offer.result()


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


class _Offer(Generic[Outcome]):
    """Work for whichever thread comes first. A `Future` takes too long to hand over each step."""

    _outcome: Outcome

    def __init__(self, work: Callable[[], Outcome]) -> None:
        self._work: Callable[[], Outcome] | None = work
        # It carries `np.errstate` to the helper.
        self._context = copy_context()
        self._error: BaseException | None = None
        self._working = threading.Lock()

    def take(self) -> None:
        """Do the work, or wait for the thread that is doing it."""
        with self._working:
            work = self._work
            self._work = None
            if work is not None:
                try:
                    self._outcome = self._context.run(work)
                except BaseException as error:
                    self._error = error

    def result(self) -> Outcome:
        self.take()
        if self._error is not None:
            raise self._error
        return self._outcome


@cache
def _helper_queue(process: int) -> SimpleQueue[_Offer[Any]]:
    """One helper for each process, as a thread does not survive a fork. It sleeps when idle."""
    offers: SimpleQueue[_Offer[Any]] = SimpleQueue()

    def serve() -> None:
        while True:
            offers.get().take()

    threading.Thread(target=serve, name="half-batch", daemon=True).start()
    return offers
