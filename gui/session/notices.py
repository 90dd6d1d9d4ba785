"""What the user is told, and how errors become such messages."""

import logging
import math
import time
import traceback
from collections.abc import Callable
from typing import NamedTuple

from linearlens.engine.common.errors import USER_ERRORS, describe
from linearlens.engine.explain.wording import branch_labels
from linearlens.engine.timeline.moment import Moment

log = logging.getLogger("linearlens")

# A fault in drawing comes back on every frame. It is told again only after this long without it.
REPEAT_SECONDS = 10.0


class Notice(NamedTuple):
    """A message for the user, with perhaps one thing to do about it."""

    text: str
    button: str | None = None
    act: Callable[[], object] | None = None
    is_problem: bool = False


def racer_stopped(before: Moment, now: Moment) -> Notice | None:
    """Word of a racer that has just diverged, while the others go on."""
    number = next((each for each in now.stopped if each not in before.stopped), None)
    if number is None or now.divergence:
        return None
    names = dict(zip((each.number for each in now.shown), branch_labels(now.shown), strict=True))
    return Notice(
        f"“{names[number]}” has stopped, and the others go on. {now.stopped[number].reason}"
    )


class ErrorReporter:
    """Bad input is explained. Any other error is also logged, and is not repeated."""

    def __init__(self, tell: Callable[[Notice], object]) -> None:
        self._tell = tell
        self._seen: dict[object, float] = {}

    def __call__(self, error: BaseException) -> None:
        text = describe(error)
        if not isinstance(error, USER_ERRORS):
            lines = tuple(line for _, line in traceback.walk_tb(error.__traceback__))
            fault = (type(error), lines[-2:])
            now = time.perf_counter()
            last = self._seen.get(fault, -math.inf)
            self._seen[fault] = now
            if now - last < REPEAT_SECONDS:
                return
            log.error("Unexpected error", exc_info=error)
            text = f"Something went wrong, and was logged. Your run is safe. ({text})"
        self._tell(Notice(text, is_problem=True))
