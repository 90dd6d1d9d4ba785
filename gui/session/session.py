"""The run as the window shares it: intents go out to the worker, and frames come back."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal

from linearlens.engine.common.arrays import Floats, Pixels
from linearlens.engine.common.progress import Progress
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.run import Run
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.faults import contained
from linearlens.gui.session.measuring import measure_next
from linearlens.gui.session.notices import ErrorReporter, Notice, racer_stopped
from linearlens.gui.session.pacing import FRAME_SECONDS, Pacer
from linearlens.gui.session.selection import Selection
from linearlens.gui.session.tasks import REST_WHILE_PLAYING, Runners, Task, TaskRunner
from linearlens.gui.session.worker import FLAT_OUT, Act, Command, Goal, Worker

Outcome = TypeVar("Outcome")

# How long before a frame the worker is asked to report.
REPORT_SECONDS = 0.002
DEFAULT_SPEED = 30.0
# Nobody could read a new number on every frame.
READOUTS_A_SECOND = 5


class Session(QObject):
    """Read `moment` and `selection` on `frame`, and call the intents to change them."""

    frame = Signal()
    # Sent after each frame, so that a caption can quote the figures that the panels just drew.
    panels_drawn = Signal()
    noticed = Signal(object)
    # Titled work may have started or ended: see `tasks`.
    tasks_changed = Signal()
    # A panel wants a built-in dataset, by name.
    data_asked = Signal(str)
    _published = Signal()
    _posted = Signal(object)

    def __init__(self, run: Run, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.frame_cost = 0.0
        self.report_error = ErrorReporter(self.noticed.emit)
        self.runners = Runners(self.report_error, self)
        self.runners.changed.connect(self.tasks_changed)
        # A picture from outside the dataset, at the shape of the dataset's images.
        self.picture: Pixels | None = None
        # What was picked, and as much of it as the moment on show has.
        self._picked = self.selection = Selection()
        # The worker waits while this is clear.
        self._gate = threading.Event()
        self._gate.set()
        self._waiting: deque[tuple[int, Callable[[], object]]] = deque()
        self._closed = self._announced = False
        # The number of the command whose frame is shown the moment that it is obeyed.
        self._awaited: int | None = None
        self._pacer = Pacer(self._show_frame, self)
        self._published.connect(self._heard, Qt.ConnectionType.QueuedConnection)
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)
        self._worker = Worker(run, self._gate, self._announce, self._failed_in_worker)
        self._report = self._worker.report
        # In fast play, text describes `readout_moment`, which changes when `readout_tick` does.
        self.readout_moment = self.moment
        self.readout_tick: int | None = None
        self._measuring = self.runner()
        self._play_asked_at = 0
        self._play_asked = False
        self.set_speed(DEFAULT_SPEED)

    @property
    def moment(self) -> Moment:
        return self._report.moment

    @property
    def playing(self) -> bool:
        """What was last asked for, until the worker has heard it; then what the worker says."""
        heard = self._report.commands_done >= self._play_asked_at
        return self._report.playing if heard else self._play_asked

    @property
    def caught_up(self) -> bool:
        """Whether the moment on show follows from every intent so far."""
        return self._report.commands_done == self._worker.commands_sent

    @property
    def tasks(self) -> list[Command | Task]:
        """Work under way that the user may watch, and stop by setting `cancelled`."""
        running = [self._worker.current, *(runner.running for runner in self.runners)]
        return [task for task in running if task and task.title and not task.cancelled]

    def play(self, goal: Goal | None = None) -> None:
        self._worker.play(goal)
        self._asked_to_play(True)

    def pause(self) -> None:
        if self.playing:
            self._worker.pause()
            self._asked_to_play(False)
            self._await_answer()

    def toggle_play(self) -> None:
        self.pause() if self.playing else self.play()

    def set_speed(self, steps_a_second: float) -> None:
        self.speed = steps_a_second
        self._worker.set_speed(steps_a_second)
        self.redraw()

    def step(self, count: int = 1) -> None:
        """Pause, and go forward or, for a negative count, back."""
        self.pause_and_do(lambda run, p: run.seek(max(0, run.iteration + count), p), "Stepping")
        self._await_answer()

    def step_epoch(self) -> None:
        self.pause_and_do(lambda run, p: run.seek_epoch(int(run.epoch) + 1, p), "Training")

    def seek(self, iteration: int) -> None:
        """Pause, and show an iteration that the branch has reached."""
        self.pause_and_do(
            lambda run, p: run.seek(min(iteration, run.length), p), "Replaying", "seek"
        )

    def run_to_step(self, iteration: int) -> None:
        self.seek(iteration)
        self.play(Goal(lambda run: iteration - run.iteration))

    def run_to_epoch(self, epoch: int) -> None:
        self.do(lambda run, p: run.seek_epoch(epoch, p) if epoch <= run.epoch else None)
        self.play(Goal(lambda run: run.steps_toward_epoch(epoch)))

    def change(self, **changes: Any) -> None:
        """Change settings from the next step on."""
        self.do(
            lambda run, progress: run.change(progress=progress, **changes),
            "Computing features",
            kind=f"change {sorted(changes)}",
        )

    def edit(self, params: Floats) -> None:
        """Replace all (K, D + 1) parameters at this iteration."""
        self.do(lambda run, progress: run.edit_params(params))

    def restart_from(self, params: Floats) -> None:
        self.do(lambda run, progress: run.restart_from(params), kind="restart")

    def edit_data(self, data: Dataset) -> None:
        """Go on from the same weights and settings, with added, moved or removed examples."""
        self.do(lambda run, progress: run.change_data(data), kind="data")

    def reset(self) -> None:
        """Back to this branch's starting weights or, from there, to the seed's own."""
        self.pause_and_do(lambda run, progress: run.reset() if run.length else run.start_afresh())

    def undo(self) -> None:
        self.pause_and_do(lambda run, progress: run.undo())

    def switch(self, number: int, iteration: int | None = None) -> None:
        self.pause_and_do(lambda run, progress: run.switch(number, iteration))

    def pin(self, number: int | None = None, pinned: bool = True) -> None:
        self.do(lambda run, progress: run.pin(number, pinned))

    def race(self, setting: str, values: Sequence[Any]) -> None:
        self.pause_and_do(lambda run, p: run.race(setting, values, p), "Computing features")

    def leave_race(self) -> None:
        self.do(lambda run, progress: run.leave_race())

    def rename(self, number: int, name: str) -> None:
        self.do(lambda run, progress: run.rename(number, name.strip() or None))

    def delete(self, number: int) -> None:
        def act(run: Run, progress: Progress) -> None:
            run.delete(number)
            text = "The run is deleted. Undo brings it back, and so does the Branches menu."
            self.post(lambda: self.notify(text))

        self.pause_and_do(act)

    def select(self, **changes: Any) -> None:
        selection = Selection.model_validate(dict(self.selection) | changes)
        # A phase is about an example of the next batch, so picking any other example ends it.
        picks = selection.phase and "row" in changes and "phase" not in changes
        if picks and not (selection.split == "train" and selection.row in self.moment.next_batch):
            selection = selection.model_copy(update={"phase": None})
        if selection != self._picked:
            self._picked = selection
            self.selection = selection.within(self.moment)
            self.redraw()

    def show_picture(self, picture: Pixels | None) -> None:
        self.picture = picture
        self.redraw()

    def do(self, act: Act, title: str = "Working", kind: str | None = None) -> None:
        """Call `act` on the worker's thread. If it returns a run, that run takes over."""
        self._worker.send(Command(act, kind, title))
        self.tasks_changed.emit()

    def pause_and_do(self, act: Act, title: str = "Working", kind: str | None = None) -> None:
        self.pause()
        self.do(act, title, kind)

    def ask(self, question: Callable[[Run], Outcome], done: Callable[[Outcome], object]) -> None:
        """Read something from the run on the worker's thread, and get it on this one."""

        def act(run: Run, progress: Progress) -> None:
            answer = question(run)
            self.post(lambda: done(answer))

        self.do(act)

    def when_caught_up(self, call: Callable[[], object]) -> None:
        """Make a call just before the first frame that follows from every intent so far."""
        self._waiting.append((self._worker.commands_sent, call))
        self.redraw()

    def post(self, call: Callable[[], object]) -> None:
        """From any thread: make a call on the window's thread."""
        self._posted.emit(call)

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

    def runner(self, owner: QObject | None = None) -> TaskRunner:
        return self.runners.add(owner)

    def redraw(self) -> None:
        """Ask for a frame, as soon as one is due."""
        if not self._closed:
            self._pacer.ask()

    def settle(self, timeout: float | None = 120) -> None:
        """Wait until the worker and every runner are idle and their results are drawn."""
        deadline = time.perf_counter() + (timeout or math.inf)
        quiet_rounds = 0
        while quiet_rounds < 2 and not self._closed:
            if time.perf_counter() > deadline:
                raise TimeoutError("The session is still busy.")
            self._pacer.due = 0.0
            QCoreApplication.processEvents()
            if self._pacer.cancel():
                self._show_frame()
                quiet_rounds = 0
            elif self.playing or not self.caught_up or any(runner.busy for runner in self.runners):
                time.sleep(0.001)
                quiet_rounds = 0
            else:
                quiet_rounds += 1

    def close(self) -> Run:
        """Stop every thread, and hand back the run."""
        self._gate.set()
        run = self._worker.close()
        # What the worker last said may be that it swapped runs, or what to save.
        QCoreApplication.sendPostedEvents(self, QEvent.Type.MetaCall)
        self._closed = True
        self._pacer.cancel()
        self.runners.close()
        return run

    def _asked_to_play(self, playing: bool) -> None:
        self._play_asked_at = self._worker.commands_sent
        self._play_asked = playing
        self.redraw()

    def _await_answer(self) -> None:
        """Hold the next frame and the runners for the last command, as they would delay it."""
        if self._awaited is None:
            self._pacer.make_due_in(FRAME_SECONDS)
        self._awaited = self._worker.commands_sent
        self.runners.gate.clear()
        self._heard()

    def _heard(self) -> None:
        if self._awaited is not None:
            self._announced = False
            if self._worker.report.commands_done >= self._awaited:
                self._awaited = None
                self._pacer.make_due_in(0.0)
        self.redraw()

    def _announce(self) -> None:
        if not self._announced:
            self._announced = True
            self._published.emit()

    def _failed_in_worker(self, error: Exception) -> None:
        self.post(lambda: self.report_error(error))

    def _call(self, call: Callable[[], object]) -> None:
        if not self._closed:
            call()

    def _show_frame(self) -> None:
        self._pacer.begin()
        self._announced = False
        report = self._worker.report
        # Calls that the worker posted before this report must land before anything acts on it.
        QCoreApplication.sendPostedEvents(self, QEvent.Type.MetaCall)
        if notice := racer_stopped(self.moment, report.moment):
            self.noticed.emit(notice)
        is_news = report is not self._report
        self._report = report
        self.selection = self._picked.within(self.moment)
        while self._waiting and self._waiting[0][0] <= self._report.commands_done:
            self._waiting.popleft()[1]()
        if self.picture is not None and self.picture.shape != self.moment.data.shape:
            self.picture = None
        is_fast = self.playing and self.speed > READOUTS_A_SECOND
        tick = int(time.perf_counter() * READOUTS_A_SECOND) if is_fast else None
        if (
            tick is None
            or tick != self.readout_tick
            or self.readout_moment.inputs is not self.moment.inputs
        ):
            self.readout_moment = self.moment
            self.readout_tick = tick

        self._gate.clear()
        self.runners.gate.clear()
        try:
            with contained():
                self.frame.emit()
                self.panels_drawn.emit()
                for kind in (QEvent.Type.LayoutRequest, QEvent.Type.UpdateRequest):
                    QCoreApplication.sendPostedEvents(None, kind)
        finally:
            self.frame_cost = self._pacer.end(self.playing, self._worker.pace == FLAT_OUT)
            if is_news:
                self._worker.report_at(self._pacer.due - REPORT_SECONDS)
            self._gate.set()
            if self._awaited is None:
                self.runners.gate.set()
        for runner in self.runners:
            runner.set_rest(REST_WHILE_PLAYING if self.playing else 0.0)
        if self.caught_up and not (self._measuring.busy or self._closed):
            measure_next(self.moment, self.playing, self._measuring, self._worker)
