"""The window's end of the worker: all that crosses between the two threads."""

import threading
from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal

from linearlens.engine.run import Run
from linearlens.gui.session.worker import Goal, Worker

DEFAULT_SPEED = 30.0


class WorkerLink(QObject):
    """Holds the worker's status that is on show, which changes only in `take_status`."""

    # The worker has a newer status. It is sent once, until `listen` is called again.
    published = Signal()
    _published_by_worker = Signal()
    _posted = Signal(object)

    def __init__(self, run: Run, failed: Callable[[Exception], object]) -> None:
        super().__init__()
        self.is_closed = False
        self._failed = failed
        self._is_listening = True
        # Each call waits until the worker has obeyed so many commands.
        self._waiting_calls: deque[tuple[int, Callable[[], object]]] = deque()
        # The last request to play or pause, and the number of its command.
        self._play_wanted = False
        self._play_command = 0
        self._published_by_worker.connect(self.published, Qt.ConnectionType.QueuedConnection)
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)
        # The worker waits while this is clear.
        self.gate = threading.Event()
        self.gate.set()
        self.worker = Worker(run, self.gate, self._announce, self._report_failure)
        self.status = self.worker.status
        self.set_speed(DEFAULT_SPEED)

    @property
    def playing(self) -> bool:
        """What was last asked for, until the worker has heard it; then what the worker says."""
        is_heard = self.status.commands_done >= self._play_command
        return self.status.playing if is_heard else self._play_wanted

    @property
    def caught_up(self) -> bool:
        """Whether the status on show follows from every command so far."""
        return self.status.commands_done == self.worker.commands_sent

    def play(self, goal: Goal | None) -> None:
        self.worker.play(goal)
        self._play_wanted = True
        self._play_command = self.worker.commands_sent

    def pause(self) -> None:
        self.worker.pause()
        self._play_wanted = False
        self._play_command = self.worker.commands_sent

    def set_speed(self, steps_a_second: float) -> None:
        self.speed = steps_a_second
        self.worker.set_speed(steps_a_second)

    def post(self, call: Callable[[], object]) -> None:
        """Make a call on the window's thread. Any thread may use this."""
        self._posted.emit(call)

    def listen(self) -> None:
        """Have the worker's next status announced by `published`."""
        self._is_listening = True

    def take_status(self) -> None:
        """Put the worker's latest status on show."""
        self.listen()
        status = self.worker.status
        # Calls that the worker posted before this status must land before anything acts on it.
        self._deliver_posted_calls()
        self.status = status

    def call_when_caught_up(self, call: Callable[[], object]) -> None:
        self._waiting_calls.append((self.worker.commands_sent, call))

    def make_waiting_calls(self) -> None:
        """Make each call of `call_when_caught_up` whose commands have all been obeyed."""
        while self._waiting_calls and self._waiting_calls[0][0] <= self.status.commands_done:
            _, call = self._waiting_calls.popleft()
            call()

    def drain(self) -> None:
        """Wait for the worker, and make the calls that it has posted."""
        self.gate.set()
        self.worker.drain()
        self._deliver_posted_calls()

    def close(self) -> Run:
        """Stop the worker, and hand back the run."""
        self.gate.set()
        run = self.worker.close()
        # The worker's last calls may say that it swapped runs, or what to save.
        self._deliver_posted_calls()
        self.is_closed = True
        return run

    def _deliver_posted_calls(self) -> None:
        QCoreApplication.sendPostedEvents(self, QEvent.Type.MetaCall)

    def _call(self, call: Callable[[], object]) -> None:
        if not self.is_closed:
            call()

    def _announce(self) -> None:
        if self._is_listening:
            self._is_listening = False
            self._published_by_worker.emit()

    def _report_failure(self, error: Exception) -> None:
        self.post(lambda: self._failed(error))
