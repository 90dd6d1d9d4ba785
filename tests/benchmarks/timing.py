"""What every benchmark shares: a fair clock and one kind of result."""

import time
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

THREAD_COUNTS = (1, 2)


@dataclass(frozen=True)
class Ratio:
    """One measured figure. `detail` gives the raw times; a figure may have no target."""

    work: str
    value: float
    detail: str
    at_least: float | None = None
    at_most: float | None = None
    unit: str = "x"


def seconds(work, repeats=3):
    """The fastest of a few runs, which is the one least disturbed by other processes."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def cpu_seconds(work):
    """On all of this process's threads. Other programs disturb it less than elapsed time."""
    start = time.process_time()
    work()
    return time.process_time() - start


def seconds_at_best_threads(work, repeats=3):
    """A peer's time at whichever thread count suits it."""
    times = []
    for threads in THREAD_COUNTS:
        with threadpool_limits(threads):
            times.append(seconds(work, repeats))
    return min(times)


def speedup(work, ours, peer, at_least=None):
    return Ratio(work, peer / ours, f"{ours * 1e3:,.3f} ms against {peer * 1e3:,.3f} ms", at_least)


def slowdown(work, ours, baseline, at_most=None):
    detail = f"{ours * 1e3:,.3f} ms against {baseline * 1e3:,.3f} ms"
    return Ratio(work, ours / baseline, detail, at_most=at_most)
