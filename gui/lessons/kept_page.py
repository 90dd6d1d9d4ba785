"""A snapshot of a lesson's page as it was first shown, to return to after a detour."""

from dataclasses import dataclass, field
from typing import Any

from linearlens.engine.common.progress import Progress
from linearlens.engine.run import Run
from linearlens.engine.timeline.copying import copy_of
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.lessons.reading import Opened
from linearlens.gui.stage.view import View


class KeptRun:
    """A copy of a scene's run, to be trained up to `target`. Use it on the worker's thread.

    Rebuilding the run from the lesson would not do, because that would lose what the user changed
    on the scene's earlier pages.
    """

    def __init__(self, run: Run, target: int) -> None:
        self._timelines = copy_of(run.timelines)
        self.settings = run.settings
        self._target = target
        self._length = max(run.length, target)
        self._definition = _definition(run.moment())

    def describes(self, moment: Moment) -> bool:
        """Whether `moment` has the same data, settings and edits. Safe on any thread."""
        return _definition(moment) == self._definition

    def is_at(self, moment: Moment) -> bool:
        """Whether `moment` is this run at `target`, with no other change. Safe on any thread."""
        is_in_place = (moment.iteration, moment.length) == (self._target, self._length)
        return is_in_place and self.describes(moment)

    def renew(self, run: Run) -> None:
        """Copy the run again, to include its finished training, unless the user changed it."""
        if self.is_at(run.moment()):
            self._timelines = copy_of(run.timelines)

    def restore(self, progress: Progress) -> Run:
        run = Run.resume(copy_of(self._timelines))
        run.seek(self._target, progress)
        return run


def _definition(moment: Moment) -> tuple[object, ...]:
    """What makes two runs the same, however far each has trained."""
    branches = [(each.changes, each.pinned, each.name) for each in moment.branches]
    return moment.data, moment.branch.number, branches


@dataclass(eq=False)
class KeptPage:
    """Everything that is needed to show a page again as it was."""

    opened: Opened
    scene_number: int
    page_number: int
    run: KeptRun
    view: View
    # The choice that was picked, and whether the answer was shown without one.
    prediction: int | None = None
    shows_answer: bool = False
    # What each panel's `memory` method returned, such as the ranges of its plots.
    memories: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def place(self) -> tuple[str, int]:
        """The scene's ID and the page number. The ID is the same in a lesson and its lecture."""
        return self.opened.lesson.scene[self.scene_number].id, self.page_number

    @property
    def title(self) -> str:
        title = self.opened.lesson.scene[self.scene_number].title
        return f"{title}, reveal {self.page_number}" if self.page_number else title
