"""All that the window can ask of the run. Each intent becomes a command for the worker."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from linearlens.engine.common.arrays import Floats
from linearlens.engine.common.progress import Progress
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.features import FEATURES
from linearlens.engine.features.pretrained import Pretrained
from linearlens.engine.run import Run
from linearlens.engine.timeline.moment import ReplacedWeights
from linearlens.gui.session.frames import FrameLoop
from linearlens.gui.session.link import WorkerLink
from linearlens.gui.session.notices import Notifier
from linearlens.gui.session.worker import Act, Command, Goal

Outcome = TypeVar("Outcome")


class Intents(QObject):
    """An intent returns at once, and its effect shows in a later frame."""

    # Work that has a title may have started or ended.
    tasks_changed = Signal()
    # The weights of the network of this name are wanted, and then a call is to be made.
    weights_asked = Signal(str, object)

    def __init__(
        self, link: WorkerLink, frames: FrameLoop, notifier: Notifier, parent: QObject | None
    ) -> None:
        super().__init__(parent)
        self._link = link
        self._frames = frames
        self._notifier = notifier
        # The window puts its own here, which asks the user before a download or a long wait.
        self.prepare_features: Callable[[Pretrained, Callable[[], object]], object] = (
            lambda feature, then: then()
        )

    def play(self, goal: Goal | None = None) -> None:
        self._link.play(goal)
        self._frames.request()

    def pause(self) -> None:
        if self._link.playing:
            self._link.pause()
            self._frames.hurry_last_command()

    def toggle_play(self) -> None:
        if self._link.playing:
            self.pause()
        else:
            self.play()

    def set_speed(self, steps_a_second: float) -> None:
        self._link.set_speed(steps_a_second)
        self._frames.request()

    def step(self, count: int = 1) -> None:
        """Pause, and go forward or, for a negative count, back."""
        self.pause_and_do(lambda run, p: run.seek(max(0, run.iteration + count), p), "Stepping")
        self._frames.hurry_last_command()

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

        def act(run: Run, progress: Progress) -> None:
            branch = run.history.branch
            old = run.settings
            run.change(progress=progress, **changes)
            if branch.changes[0].edited and run.settings.features != old.features:
                text = "Other features need other weights. Yours are kept in the Branches menu."
                self._link.post(lambda: self._notifier.notify(text, "Undo", self.undo))

        send = partial(self.do, act, "Computing features", f"change {sorted(changes)}")
        self._once_prepared([changes.get("features")], send)

    def edit(self, params: Floats) -> None:
        """Replace all (K, D + 1) parameters at this iteration."""
        self.do(lambda run, progress: run.edit_params(params))

    def restart_from(self, params: Floats) -> None:
        """Start from these parameters. A drag of the starting point makes only one branch."""

        def act(run: Run, progress: Progress) -> None:
            if run.length:
                run.restart_from(params)
            else:
                run.edit_params(params)

        self.do(act, kind="restart")

    def restore_weights(self, number: int, weights: ReplacedWeights) -> None:
        """Start a branch from weights that an edit overwrote on branch `number`."""

        def act(run: Run, progress: Progress) -> None:
            # An edit or an undo that was on its way may have changed the list.
            for branch in run.moment().branches:
                if branch.number == number and weights in branch.replaced:
                    run.restore_weights(number, branch.replaced.index(weights))

        self.pause_and_do(act)

    def edit_data(self, data: Dataset) -> None:
        """Go on from the same weights and settings, with added, moved or removed examples."""
        self.do(lambda run, progress: run.change_data(data), kind="data")

    def reset(self) -> None:
        """Go back to this branch's starting weights or, if there already, to the seed's own."""
        self.pause_and_do(lambda run, progress: run.reset() if run.length else run.start_afresh())

    def undo(self) -> None:
        self.pause_and_do(lambda run, progress: run.undo())

    def switch(self, number: int, iteration: int | None = None) -> None:
        self.pause_and_do(lambda run, progress: run.switch(number, iteration))

    def pin(self, number: int | None = None, pinned: bool = True) -> None:
        self.do(lambda run, progress: run.pin(number, pinned))

    def race(self, setting: str, values: Sequence[Any]) -> None:
        def act(run: Run, progress: Progress) -> None:
            run.race(setting, values, progress)

        send = partial(self.pause_and_do, act, "Computing features")
        self._once_prepared(values if setting == "features" else (), send)

    def leave_race(self) -> None:
        self.do(lambda run, progress: run.leave_race())

    def rename(self, number: int, name: str) -> None:
        self.do(lambda run, progress: run.rename(number, name.strip() or None))

    def delete(self, number: int) -> None:
        def act(run: Run, progress: Progress) -> None:
            run.delete(number)
            text = "The run is deleted. Undo brings it back, and so does the Branches menu."
            self._link.post(lambda: self._notifier.notify(text))

        self.pause_and_do(act)

    def do(self, act: Act, title: str = "Working", kind: str | None = None) -> None:
        """Call `act` on the worker's thread. If it returns a run, that run takes over."""
        self._link.worker.send(Command(act, kind, title))
        self.tasks_changed.emit()

    def pause_and_do(self, act: Act, title: str = "Working", kind: str | None = None) -> None:
        self.pause()
        self.do(act, title, kind)

    def ask(self, question: Callable[[Run], Outcome], done: Callable[[Outcome], object]) -> None:
        """Read something from the run on the worker's thread, and get it on this one."""

        def act(run: Run, progress: Progress) -> None:
            answer = question(run)
            self._link.post(lambda: done(answer))

        self.do(act)

    def _once_prepared(self, features: Sequence[object], send: Callable[[], object]) -> None:
        """Send a command at once, unless a network has yet to see the data."""
        data = self._link.status.moment.data
        for name, feature in FEATURES.items():
            is_wanted = name in features and not feature.refusal(data.shape)
            if is_wanted and isinstance(feature, Pretrained) and not feature.is_computed(data):
                self.prepare_features(feature, send)
                # The control that was used goes back to what is in force.
                self._frames.request()
                return
        send()
