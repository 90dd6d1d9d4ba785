"""The run as the window shares it: intents go out to the worker, and frames come back."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from linearlens.engine.common.arrays import Pixels
from linearlens.engine.run import Run
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.session.frames import FrameLoop
from linearlens.gui.session.intents import Intents
from linearlens.gui.session.link import WorkerLink
from linearlens.gui.session.notices import Notifier
from linearlens.gui.session.selection import Picks, Selection
from linearlens.gui.session.tasks import Runners, Task
from linearlens.gui.session.worker import Command


class Session(Intents):
    """Read `moment` and `selection` on each `frame`, and call the intents to change them.

    This class only joins the parts, and gives the window one place to reach them: `Intents` for
    changes to the run, `WorkerLink` and `Runners` for the threads, `FrameLoop` for drawing,
    `Picks` for the selection, and `Notifier` for messages.
    """

    # A panel wants a built-in dataset, by name.
    data_asked = Signal(str)
    # The mark of a first wrong step was clicked, on the recorded branch with this number.
    findings_asked = Signal(int)

    def __init__(self, run: Run, parent: QObject | None = None) -> None:
        notifier = Notifier()
        picks = Picks()
        link = WorkerLink(run, notifier.report_error)
        runners = Runners(notifier.report_error)
        frames = FrameLoop(link, runners, picks, notifier)
        super().__init__(link, frames, notifier, parent)
        for part in (notifier, link, runners, frames):
            part.setParent(self)
        self._picks = picks

        self.frame = frames.frame
        # Sent after each frame, so that a caption can quote the figures that the panels just drew.
        self.panels_drawn = frames.panels_drawn
        self.redraw = frames.request

        self.noticed = notifier.noticed
        self.notify = notifier.notify
        self.attempt = notifier.attempt
        self.report_error = notifier.report_error

        self.post = link.post
        self.runners = runners
        self.runner = runners.add
        runners.changed.connect(self.tasks_changed)
        self.redraw()

    @property
    def moment(self) -> Moment:
        return self._link.status.moment

    @property
    def playing(self) -> bool:
        return self._link.playing

    @property
    def speed(self) -> float:
        """The steps a second that play aims at."""
        return self._link.speed

    @property
    def caught_up(self) -> bool:
        """Whether the moment on show follows from every intent so far."""
        return self._link.caught_up

    @property
    def tasks(self) -> list[Command | Task]:
        """Work under way that the user may watch, and stop by setting `cancelled`."""
        running = [self._link.worker.current, *(runner.running for runner in self.runners)]
        return [task for task in running if task and task.title and not task.cancelled]

    @property
    def readout_moment(self) -> Moment:
        """The moment that text describes. In fast play it lags, so that numbers can be read."""
        return self._frames.readout.moment

    @property
    def readout_tick(self) -> int | None:
        """A number that changes when `readout_moment` does in fast play, and is None otherwise."""
        return self._frames.readout.tick

    @property
    def frame_cost(self) -> float:
        """The seconds that the last frame took."""
        return self._frames.cost

    @property
    def selection(self) -> Selection:
        return self._picks.selection

    @property
    def picture(self) -> Pixels | None:
        """A picture from outside the dataset, at the shape of the dataset's images."""
        return self._picks.picture

    def select(self, **changes: Any) -> None:
        """Change some fields of the selection."""
        if self._picks.select(self.moment, **changes):
            self.redraw()

    def show_picture(self, picture: Pixels | None) -> None:
        self._picks.picture = picture
        self.redraw()

    def when_caught_up(self, call: Callable[[], object]) -> None:
        """Make a call just before the first frame that follows from every intent so far."""
        self._link.call_when_caught_up(call)
        self.redraw()

    def settle(self, timeout: float | None = 120) -> None:
        """Wait until the worker and every runner are idle and their results are drawn."""
        self._frames.settle(timeout)

    def drain(self) -> None:
        """Pause, and get every answer that the worker owes, with no frame in between."""
        self.pause()
        self._link.drain()
        self.runners.gate.set()

    def close(self) -> Run:
        """Stop every thread, and hand back the run."""
        run = self._link.close()
        self._frames.close()
        self.runners.close()
        return run
