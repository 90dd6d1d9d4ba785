"""How slow work reports its progress and is cancelled."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeAlias, TypeVar

T = TypeVar("T")

# Called often with the fraction done. It stops the work by raising `Cancelled`.
Progress: TypeAlias = Callable[[float], None]


class Cancelled(BaseException):
    """The signal that a progress callback raises to stop work.

    `except Exception` cannot catch it.
    """


def silent(fraction: float) -> None:
    """A progress callback that does nothing."""


def portion(progress: Progress, start: float, stop: float) -> Progress:
    """A progress callback for one stage, which maps its 0 to 1 onto `start` to `stop`."""
    return lambda fraction: progress(start + fraction * (stop - start))


def in_stages(
    items: Collection[T], progress: Progress, size: Callable[[T], int] = lambda _: 1
) -> Iterator[tuple[T, Progress]]:
    """Each item with its own progress callback, whose part of the whole matches its size."""
    done = 0
    total = sum(map(size, items)) or 1
    for item in items:
        yield item, portion(progress, done / total, (done + size(item)) / total)
        done += size(item)
