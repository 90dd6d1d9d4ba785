"""When frames happen: evenly, at most 60 a second, and leaving time to train."""

import time
from collections import deque
from collections.abc import Callable
from statistics import median

from PySide6.QtCore import QObject, Qt, QTimer

FRAME_SECONDS = 1 / 60
# A frame that starts less late than this does not put off those after it.
LATE_SECONDS = FRAME_SECONDS / 2
# Where 60 frames a second would take more than these shares of the time, there are fewer.
PAINT_SHARE = 0.7
PAINT_SHARE_FLAT_OUT = 0.41


class Pacer:
    """Calls `show` when a frame has been asked for and is `due`. `show` calls `begin` and `end`."""

    def __init__(self, show: Callable[[], object], parent: QObject) -> None:
        self.due = self._start = 0.0
        self._recent_costs: deque[float] = deque(maxlen=9)
        self._timer = QTimer(parent, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(show)

    def ask(self) -> None:
        if not self._timer.isActive():
            self._timer.start(max(0, round((self.due - time.perf_counter()) * 1000)))

    def cancel(self) -> bool:
        """Cancel the next frame, and return whether one had been asked for."""
        was_asked = self._timer.isActive()
        self._timer.stop()
        return was_asked

    def make_due_in(self, seconds: float) -> None:
        self.due = time.perf_counter() + seconds
        if self.cancel():
            self.ask()

    def begin(self) -> None:
        """Start a frame.

        The next frame is timed from here, as it may be asked for while this one is painted.
        """
        self._start = time.perf_counter()
        on_time = 0 < self._start - self.due < LATE_SECONDS
        self.due = (self.due if on_time else self._start) + FRAME_SECONDS

    def end(self, training: bool, flat_out: bool) -> float:
        """End a frame, and return the seconds that it took."""
        now = time.perf_counter()
        if training:
            # Pace by the usual cost, or one slow frame would hold back the next as well.
            self._recent_costs.append(now - self._start)
            share = PAINT_SHARE_FLAT_OUT if flat_out else PAINT_SHARE
            earliest = self._start + median(self._recent_costs) / share
            self.make_due_in(max(self.due, earliest, now) - now)
        return now - self._start
