"""The time of day, and the time that a lecture has used against the time that it has."""

import time

from PySide6.QtCore import QEvent, QLocale, Qt, QTime, QTimer
from PySide6.QtWidgets import QSpinBox, QWidget

from linearlens.gui.documents.preferences import LONGEST_LECTURE, Preferences
from linearlens.gui.widgets.controls import IconButton, explain, label
from linearlens.gui.widgets.layouts import hbox

TICK_MS = 1000
# A lecture that is within this many minutes of its plan is on time.
SLACK_MINUTES = 2


def minutes_and_seconds(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}"


def pace(used_minutes: float, planned_minutes: float, share_done: float) -> str:
    """Say how far ahead or behind the lecture is, assuming that every page takes equally long."""
    if used_minutes >= planned_minutes + 1:
        return f"{int(used_minutes - planned_minutes)} min over"
    behind = used_minutes - planned_minutes * share_done
    if abs(behind) < SLACK_MINUTES:
        return "on time"
    return f"{abs(behind):.0f} min {'behind' if behind > 0 else 'ahead'}"


class LectureClock(QWidget):
    """The presenter's timer and clock.

    The timer starts at the first page turn. The planned minutes cover the pages from there to the
    end.
    """

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        # The seconds used before `_since`, which is None while the timer is stopped.
        self._banked = 0.0
        self._since: float | None = None
        self._has_started = False
        # These places are shares of the whole lecture. They are None outside a lesson.
        self._first_place: float | None = None
        self._place: float | None = None
        self.used = label(kind="large")
        self.plan = QSpinBox(minimum=1, maximum=LONGEST_LECTURE, prefix="of ", suffix=" min")
        self.plan.setValue(preferences.lecture_minutes)
        self.plan.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.plan.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        explain(self.plan, "Planned minutes", "The time that you have for the rest of the lecture.")
        self.plan.valueChanged.connect(self._set_plan)
        self.plan.editingFinished.connect(self.plan.clearFocus)
        self.pace = label(kind="title")
        self.time_of_day = label(kind="large")
        self.toggle_button = IconButton(
            "play", "Timer", "Start or pause the timer.", self.toggle, "quiet"
        )
        again = IconButton("reset", "Reset the timer", "Start from 0, here.", self.reset, "quiet")
        parts = self.pace, 8, self.used, self.plan, self.toggle_button, again
        hbox(*parts, 16, self.time_of_day, on=self)
        self._ticker = QTimer(self, interval=TICK_MS)
        self._ticker.timeout.connect(self.tick)

    @property
    def seconds(self) -> float:
        return self._banked + (0 if self._since is None else time.perf_counter() - self._since)

    def follow(self, place: float | None) -> None:
        """Set the fraction of the lecture that has been shown, or None outside a lesson."""
        has_moved = None not in (place, self._place) and place != self._place
        if has_moved and not self._has_started:
            self.toggle()
        if self._first_place is None or not self._has_started:
            self._first_place = place
        self._place = place
        self.tick()

    def toggle(self) -> None:
        self._has_started = True
        self._banked = self.seconds
        self._since = time.perf_counter() if self._since is None else None
        self.tick()

    def reset(self) -> None:
        self._banked = 0.0
        self._since = None
        self._has_started = False
        self._first_place = self._place
        self.tick()

    def tick(self) -> None:
        self.used.setText(minutes_and_seconds(self.seconds))
        short = QLocale.FormatType.ShortFormat
        pattern = "h:mm AP" if "a" in QLocale().timeFormat(short).lower() else "H:mm"
        self.time_of_day.setText(QLocale().toString(QTime.currentTime(), pattern))
        self.toggle_button.set_icon("play" if self._since is None else "pause")
        first = self._first_place
        text = ""
        if self._has_started and first is not None and self._place is not None:
            done = (self._place - first) / (1 - first) if first < 1 else 1.0
            text = pace(self.seconds / 60, self.plan.value(), max(0.0, done))
        self.pace.setText(text)

    def showEvent(self, event: QEvent) -> None:
        self._ticker.start()
        self.tick()

    def hideEvent(self, event: QEvent) -> None:
        self._ticker.stop()

    def _set_plan(self, minutes: int) -> None:
        self._preferences.lecture_minutes = minutes
        self.tick()
