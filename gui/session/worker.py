"""The thread that owns the run. Commands go in; the latest moment comes out."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from linearlens.engine.common.progress import Cancelled, Progress
from linearlens.engine.run import Run
from linearlens.engine.timeline.moment import Moment

FLAT_OUT = math.inf
Act: TypeAlias = Callable[[Run, Progress], Run | None]
# The longest wait between statuses during play, if no frame asks for one sooner.
PUBLISH_SECONDS = 0.03
LONGEST_STRETCH = 1_000_000
# Multiplications in an evaluation that is quick enough to do here, so that it never lags.
QUICK_WHILE_PAUSED = 150_000_000
QUICK_WHILE_PLAYING = 300_000
# At up to this many steps a second, a state is measured as promptly as when paused.
SLOW_PLAY = 10


@dataclass
class Command:
    """A request to the worker.

    `act` may return another run to take over. A newer command of the same `kind` replaces it.
    """

    act: Act
    kind: str | None = None
    title: str = "Working"
    fraction: float = 0.0
    cancelled: bool = False


class Goal(NamedTuple):
    steps_left: Callable[[Run], int]
    speed: float = FLAT_OUT


class WorkerStatus(NamedTuple):
    moment: Moment
    playing: bool
    commands_done: int


class _Interrupted(BaseException):
    """The signal that ends a stretch of play between two steps."""


class Worker:
    """The thread that owns the run.

    It calls `published` and `failed` itself, not on the window's thread.

    The worker waits while `gate` is clear. The window clears it to paint: sharing Python's lock
    with a busy thread would make a frame several times slower.
    """

    def __init__(
        self,
        run: Run,
        gate: threading.Event,
        published: Callable[[], None],
        failed: Callable[[Exception], None],
    ) -> None:
        self._run = run
        self._gate = gate
        self._published = published
        self._failed = failed
        self._commands: deque[Command] = deque()
        self._wake = threading.Condition()
        self._closing = False
        self._draining = False
        self._done = 0
        self._playing = False
        self._speed = FLAT_OUT
        self._due = 0.0
        self._goal: Goal | None = None
        self._publish_time = 0.0
        self.commands_sent = 0
        self.current: Command | None = None
        self.status = self._make_status()
        self._thread = threading.Thread(target=self._loop, name="linearlens-worker", daemon=True)
        self._thread.start()

    def send(self, command: Command) -> None:
        with self._wake:
            last = self._commands[-1] if self._commands else self.current
            if command.kind and last and last.kind == command.kind:
                last.cancelled = True
            self._commands.append(command)
            self.commands_sent += 1
            self._wake.notify()

    def play(self, goal: Goal | None = None) -> None:
        """Train until the goal is reached or, without one, at the set speed until paused."""

        def start(run: Run, progress: Progress) -> None:
            self._playing = True
            self._goal = goal
            self._due = time.perf_counter()

        self.send(Command(start))

    def pause(self) -> None:
        self.send(Command(lambda run, progress: setattr(self, "_playing", False)))

    def set_speed(self, steps_a_second: float) -> None:
        def change(run: Run, progress: Progress) -> None:
            self._speed = steps_a_second
            self._due = min(self._due, time.perf_counter() + 1 / steps_a_second)

        self.send(Command(change))

    def publish_at(self, when: float) -> None:
        """Set when the next status is published.

        A status costs training time, so play publishes one for each frame.
        """
        self._publish_time = when

    def drain(self) -> None:
        """Wait until every command so far is done. As in closing, slow ones stop at once."""
        done = threading.Event()
        self._draining = True
        self.send(Command(lambda run, progress: done.set()))
        done.wait()
        self._draining = False

    def close(self) -> Run:
        """Stop, and hand back the run."""
        with self._wake:
            self._closing = True
            self._wake.notify()
        self._thread.join()
        return self._run

    def _loop(self) -> None:
        while self._wait_for_work():
            try:
                if self.current:
                    self._obey(self.current)
                else:
                    self._train()
                more_soon = self._commands or (self._playing and self._due < self._publish_time)
                if not more_soon or time.perf_counter() > self._publish_time:
                    self._publish(self._make_status())
            except Exception as error:
                self._playing = False
                self._failed(error)
                moment = self.status.moment
                # Taking the moment may be what failed, and the thread must outlive that.
                with suppress(Exception):
                    moment = self._run.moment()
                self._publish(WorkerStatus(moment, False, self._done))

    def _wait_for_work(self) -> bool:
        with self._wake:
            while not (self._commands or self._closing):
                wait = self._due - time.perf_counter() if self._playing else None
                if wait is not None and wait <= 0:
                    break
                self._wake.wait(wait)
            self.current = self._commands.popleft() if self._commands else None
            # Quick commands, such as a save, are still obeyed. Slow ones stop at once.
            return self.current is not None or not self._closing

    def _obey(self, command: Command) -> None:
        def progress(fraction: float) -> None:
            command.fraction = fraction
            if command.cancelled or self._closing or self._draining:
                raise Cancelled
            self._wait_at_gate()

        try:
            if not command.cancelled:
                self._run = command.act(self._run, progress) or self._run
        except Cancelled:
            pass
        finally:
            self.current = None
            self._done += 1

    def _train(self) -> None:
        run = self._run
        now = time.perf_counter()
        first = run.iteration
        steps = self._goal.steps_left(run) if self._goal else LONGEST_STRETCH
        if self.current_speed != FLAT_OUT:
            # Steps that fell due long ago are forgiven, or a slow machine would never catch up.
            self._due = max(self._due, now - 0.1)
            steps = min(steps, 1 + int((now - self._due) * self.current_speed))

        # Playing a recording pauses at its end, since further steps are not the student's.
        recording = run.history.branch.changes[-1].recording
        pause_at = run.length if recording and first < run.length else None
        if pause_at is not None:
            steps = min(steps, pause_at - first)

        def between_steps(fraction: float) -> None:
            if run.iteration > first and (
                self._commands or time.perf_counter() > self._publish_time
            ):
                raise _Interrupted
            self._wait_at_gate()

        with suppress(_Interrupted):
            run.train(max(0, steps), between_steps)
        self._due += (run.iteration - first) / self.current_speed
        has_reached_goal = self._goal and self._goal.steps_left(run) <= 0
        if run.divergence or has_reached_goal or run.iteration == pause_at:
            self._playing = False

    @property
    def current_speed(self) -> float:
        return self._goal.speed if self._goal else self._speed

    def _wait_at_gate(self) -> None:
        if not self._gate.is_set():
            self._gate.wait()

    def _make_status(self) -> WorkerStatus:
        run = self._run
        moment = run.moment()
        slow = not self._playing or self.current_speed <= SLOW_PLAY
        states = moment.unmeasured_now
        cost = sum(state.params.size for state in states) * len(moment.data.train)
        if states and cost < (QUICK_WHILE_PAUSED if slow else QUICK_WHILE_PLAYING):
            run.measure_states(states)
            moment = run.moment()
        return WorkerStatus(moment, self._playing, self._done)

    def _publish(self, status: WorkerStatus) -> None:
        self.status = status
        self._publish_time = time.perf_counter() + PUBLISH_SECONDS
        self._published()
