"""Does the training that a lesson's page asks for, at once or as an animation."""

from collections.abc import Callable

from linearlens.engine.common.progress import Progress
from linearlens.engine.run import Run
from linearlens.gui.lessons.kept_page import KeptRun
from linearlens.gui.lessons.model import Page
from linearlens.gui.lessons.staging import ScriptedWork, begin_page
from linearlens.gui.session.session import Session
from linearlens.gui.session.worker import Goal


class PageTraining:
    """Trains for one page after another. A method that takes a run is for the worker's thread."""

    def __init__(self, session: Session) -> None:
        self._session = session
        # The iteration at which the current page's animated training will stop.
        self.playing_to: int | None = None
        # The run, branch number and target iteration of a page whose training is unfinished. Only
        # the worker's thread uses this.
        self._unfinished: tuple[Run, int, int] | None = None

    @property
    def is_playing(self) -> bool:
        """Whether a page's animation is playing, and has steps left."""
        if self.playing_to is None:
            return False
        return self._session.playing and self._session.moment.iteration < self.playing_to

    def perform(
        self,
        run: Run,
        page: Page,
        seconds: float,
        is_current: Callable[[], bool],
        scripted: ScriptedWork,
        progress: Progress,
    ) -> None:
        """Apply a page's changes to the run, and train it.

        If the training is animated over `seconds`, this only asks for play to start, which it
        does if the page `is_current` by then.
        """
        self.finish(run, progress)
        target = begin_page(run, page, progress)
        scripted.cover(run, target)
        if not seconds or target <= run.iteration + 1:
            run.seek(target, progress)
            return
        self._unfinished = run, run.history.branch.number, target
        goal = Goal(lambda run: target - run.iteration, (target - run.iteration) / seconds)

        def play() -> None:
            if is_current():
                self.playing_to = target
                self._session.play(goal)

        self._session.post(play)

    def finish(self, run: Run, progress: Progress) -> None:
        """Skip to the end of any animated training."""
        if self._unfinished and self._unfinished[:2] == (run, run.history.branch.number):
            run.seek(max(run.iteration, self._unfinished[2]), progress)
        self._unfinished = None

    def keep(self, run: Run) -> KeptRun:
        """Keep a copy of the run to return to."""
        unfinished = self._unfinished
        return KeptRun(run, unfinished[2] if unfinished and unfinished[0] is run else run.iteration)
