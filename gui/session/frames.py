"""Frames: each shows the worker's latest moment to every panel, so that they all agree."""

import math
import time

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Signal

from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.faults import contained
from linearlens.gui.session.link import WorkerLink
from linearlens.gui.session.measuring import Measurer
from linearlens.gui.session.notices import Notifier, racer_stopped
from linearlens.gui.session.pacing import FRAME_SECONDS, Pacer
from linearlens.gui.session.selection import Picks
from linearlens.gui.session.tasks import REST_WHILE_PLAYING, Runners
from linearlens.gui.session.worker import FLAT_OUT

# How long before a frame the worker is asked to publish its status.
PUBLISH_AHEAD_SECONDS = 0.002
# Nobody could read a new number on every frame.
READOUTS_A_SECOND = 5


class Readout:
    """The moment that text describes. In fast play it changes only a few times a second.

    `tick` changes when `moment` does, and is None unless play is fast.
    """

    def __init__(self, moment: Moment) -> None:
        self.moment = moment
        self.tick: int | None = None

    def follow(self, moment: Moment, steps_a_second: float) -> None:
        is_fast = steps_a_second > READOUTS_A_SECOND
        tick = int(time.perf_counter() * READOUTS_A_SECOND) if is_fast else None
        if tick is None or tick != self.tick or self.moment.inputs is not moment.inputs:
            self.moment = moment
            self.tick = tick


class FrameLoop(QObject):
    """Draws a frame when one is asked for, and holds the other threads back meanwhile."""

    frame = Signal()
    panels_drawn = Signal()

    def __init__(
        self, link: WorkerLink, runners: Runners, picks: Picks, notifier: Notifier
    ) -> None:
        super().__init__()
        self.readout = Readout(link.status.moment)
        # The seconds that the last frame took.
        self.cost = 0.0
        self._link = link
        self._runners = runners
        self._picks = picks
        self._notifier = notifier
        self._measurer = Measurer(runners.add(), link.worker)
        self._pacer = Pacer(self.show_frame, self)
        # The number of the command whose result is drawn as soon as it is ready.
        self._urgent_command: int | None = None
        link.published.connect(self._hear_worker)

    def request(self) -> None:
        """Ask for a frame, as soon as one is due."""
        if not self._link.is_closed:
            self._pacer.ask()

    def hurry_last_command(self) -> None:
        """Hold back the next frame and the background tasks, which would delay its result."""
        if self._urgent_command is None:
            self._pacer.make_due_in(FRAME_SECONDS)
        self._urgent_command = self._link.worker.commands_sent
        self._runners.gate.clear()
        self._hear_worker()

    def settle(self, timeout: float | None) -> None:
        """Wait until the worker and every runner are idle and their results are drawn."""
        deadline = time.perf_counter() + (timeout or math.inf)
        quiet_rounds = 0
        while quiet_rounds < 2 and not self._link.is_closed:
            if time.perf_counter() > deadline:
                raise TimeoutError("The session is still busy.")
            self._pacer.due = 0.0
            QCoreApplication.processEvents()
            if self._pacer.cancel():
                self.show_frame()
                quiet_rounds = 0
            elif self._is_busy():
                time.sleep(0.001)
                quiet_rounds = 0
            else:
                quiet_rounds += 1

    def close(self) -> None:
        self._pacer.cancel()

    def show_frame(self) -> None:
        link = self._link
        self._pacer.begin()
        previous = link.status
        self._catch_up()
        self._draw(is_new_status=link.status is not previous)
        for runner in self._runners:
            runner.set_rest(REST_WHILE_PLAYING if link.playing else 0.0)
        if link.caught_up and not link.is_closed:
            self._measurer.measure_next(link.status.moment, link.playing, self.readout.tick)

    def _catch_up(self) -> None:
        """Take the latest moment, and update all that depends on it."""
        link = self._link
        before = link.status.moment
        link.take_status()
        self._picks.fit_selection(link.status.moment)
        # Do this before the waiting calls, which may read the panels' figures.
        self._picks.drop_unfit_picture(link.status.moment)
        if notice := racer_stopped(before, link.status.moment):
            self._notifier.noticed.emit(notice)
        link.make_waiting_calls()
        self.readout.follow(link.status.moment, link.speed if link.playing else 0.0)

    def _draw(self, is_new_status: bool) -> None:
        link = self._link
        link.gate.clear()
        self._runners.gate.clear()
        try:
            with contained():
                self.frame.emit()
                self.panels_drawn.emit()
                for kind in (QEvent.Type.LayoutRequest, QEvent.Type.UpdateRequest):
                    QCoreApplication.sendPostedEvents(None, kind)
        finally:
            self.cost = self._pacer.end(link.playing, link.worker.current_speed == FLAT_OUT)
            if is_new_status:
                link.worker.publish_at(self._pacer.due - PUBLISH_AHEAD_SECONDS)
            link.gate.set()
            if self._urgent_command is None:
                self._runners.gate.set()

    def _hear_worker(self) -> None:
        if self._urgent_command is not None:
            self._link.listen()
            if self._link.worker.status.commands_done >= self._urgent_command:
                self._urgent_command = None
                self._pacer.make_due_in(0.0)
        self.request()

    def _is_busy(self) -> bool:
        link = self._link
        return link.playing or not link.caught_up or any(each.busy for each in self._runners)
