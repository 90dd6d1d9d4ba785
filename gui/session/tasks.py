"""Slow work off the window's thread, where the newest request wins."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from linearlens.engine.common.progress import Cancelled, Progress
from linearlens.gui.session.standby import StandbyThread

Outcome = TypeVar("Outcome")

# During play a runner rests this many times as long as it worked, to leave the cores to training.
REST_WHILE_PLAYING = 9.0
SHORTEST_REST = 0.05


@dataclass(eq=False)
class Task:
    """A piece of background work.

    If it has a `title`, the window shows its progress and a Cancel button.
    """

    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    failed: Callable[[Exception], object]
    title: str | None = None
    fraction: float = 0.0
    cancelled: bool = False


class TaskRunner(QObject):
    """Runs one request at a time. `done` and `failed` are called on the window's thread."""

    started = Signal()
    finished = Signal()
    _answered = Signal(object, object)

    def __init__(
        self, gate: threading.Event, failed: Callable[[Exception], object], parent: QObject
    ) -> None:
        super().__init__(parent)
        self.rest = 0.0
        self.running: Task | None = None
        self._gate = gate
        self._failed = failed
        self._waiting: Task | None = None
        self._thread = StandbyThread("linearlens-runner")
        self._hurry = threading.Event()
        self._rested_at = 0.0
        self._closed = False
        self._answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self.running is not None

    @property
    def is_resting(self) -> bool:
        """Whether it is still in the rest that follows a task during play."""
        return bool(self.rest) and time.perf_counter() < self._rested_at

    @property
    def fraction(self) -> float | None:
        """How far the newest request has come. None once it has finished or been cancelled."""
        request = self._waiting or self.running
        return None if request is None or request.cancelled else request.fraction

    def request(
        self,
        work: Callable[[Progress], Outcome],
        done: Callable[[Outcome], object],
        *,
        interrupt: bool = True,
        title: str | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Replace any request that has not finished.

        With `interrupt=False`, one that is under way finishes first. Ask that way on each frame
        of play, or nothing would ever finish.
        """
        if interrupt:
            self.cancel()
        self._waiting = Task(work, done, failed or self._failed, title)
        self._start_next()

    def cancel(self) -> None:
        self._waiting = None
        self._rested_at = 0.0
        if self.running:
            self.running.cancelled = True
        self._hurry.set()

    def set_rest(self, rest: float) -> None:
        self.rest = rest
        if not rest:
            self._hurry.set()

    def close(self) -> None:
        self._closed = True
        self.cancel()
        self._thread.close()

    def _start_next(self) -> None:
        if self.running is None and self._waiting is not None and not self._closed:
            self.running = self._waiting
            self._waiting = None
            self._hurry.clear()
            self._thread.start(partial(self._work, self.running))
            self.started.emit()

    def _work(self, request: Task) -> None:
        def progress(fraction: float) -> None:
            request.fraction = fraction
            if not self._gate.is_set():
                self._gate.wait()
            if request.cancelled:
                raise Cancelled

        if self.rest and not request.title:
            self._hurry.wait(self._rested_at - time.perf_counter())
        start = time.thread_time()
        try:
            progress(0.0)
            outcome = request.work(progress)
        except (Cancelled, Exception) as error:
            outcome = error
        rest = max(SHORTEST_REST, (time.thread_time() - start) * self.rest)
        self._rested_at = 0.0 if request.cancelled else time.perf_counter() + rest
        self._answered.emit(request, outcome)

    def _deliver(self, request: Task, outcome: Any) -> None:
        # The task may hold a widget, whose last reference must not be dropped on another thread.
        self._thread.wait()
        self.running = None
        try:
            if request.cancelled or isinstance(outcome, Cancelled):
                return
            (request.failed if isinstance(outcome, Exception) else request.done)(outcome)
        finally:
            self._start_next()
            self.finished.emit()


class Runners(QObject):
    """Every task runner of a session. They all wait while `gate` is clear."""

    changed = Signal()

    def __init__(self, failed: Callable[[Exception], object]) -> None:
        super().__init__()
        self.gate = threading.Event()
        self._failed = failed
        self.gate.set()
        self._owners: dict[TaskRunner, QObject | None] = {}

    def __iter__(self) -> Iterator[TaskRunner]:
        return iter(list(self._owners))

    def add(self, owner: QObject | None = None) -> TaskRunner:
        """A runner for one kind of slow work. It ends with its owner, or else with the session."""
        runner = TaskRunner(self.gate, self._failed, self)
        runner.started.connect(self.changed)
        runner.finished.connect(self.changed)
        self._owners[runner] = owner
        return runner

    def retire(self, owner: QObject) -> None:
        """Cancel an owner's tasks, and delete it once none can call back."""
        own = [runner for runner in self if self._owners[runner] is owner]
        for runner in own:
            runner.cancel()
        if busy := next((runner for runner in own if runner.busy), None):
            busy.finished.connect(
                lambda: self.retire(owner), Qt.ConnectionType.SingleShotConnection
            )
            return
        for runner in own:
            del self._owners[runner]
            runner.close()
            runner.deleteLater()
        owner.deleteLater()

    def close(self) -> None:
        self.gate.set()
        for runner in self:
            runner.close()
