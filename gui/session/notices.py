"""What the user is told, and how errors become such messages."""

import logging
import math
import time
import traceback
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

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
    """A notice if one run of a race has just diverged, while the others go on."""
    number = next((each for each in now.stopped if each not in before.stopped), None)
    if number is None or now.divergence:
        return None
    names = dict(zip((each.number for each in now.shown), branch_labels(now.shown), strict=True))
    return Notice(
        f"“{names[number]}” has stopped, and the others go on. {now.stopped[number].reason}"
    )


class Notifier(QObject):
    """Sends each `Notice` to whatever shows them."""

    noticed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._last_seen: dict[object, float] = {}

    def notify(
        self, text: str, button: str | None = None, act: Callable[[], object] | None = None
    ) -> None:
        self.noticed.emit(Notice(text, button, act))

    def attempt(self, act: Callable[[], object]) -> None:
        """Do something for the user, and tell them if it fails."""
        try:
            act()
        except Exception as error:
            self.report_error(error)

    def report_error(self, error: BaseException) -> None:
        """Show an error to the user.

        Bad input is explained, and any other error is logged too and is not repeated.
        """
        text = describe(error)
        if not isinstance(error, USER_ERRORS):
            if self._is_repeat(error):
                return
            log.error("Unexpected error", exc_info=error)
            text = f"Something went wrong, and was logged. Your run is safe. ({text})"
        self.noticed.emit(Notice(text, is_problem=True))

    def _is_repeat(self, error: BaseException) -> bool:
        """Note the error, and say whether the same lines raised its kind a short while ago."""
        lines = tuple(line for _, line in traceback.walk_tb(error.__traceback__))
        fault = (type(error), lines[-2:])
        now = time.perf_counter()
        last = self._last_seen.get(fault, -math.inf)
        self._last_seen[fault] = now
        return now - last < REPEAT_SECONDS
