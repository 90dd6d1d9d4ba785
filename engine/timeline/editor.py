"""All that a user can do to a run and then undo, applied to every run of a race."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common.arrays import Ints
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.settings import Settings
from linearlens.engine.timeline import changes
from linearlens.engine.timeline.branch import Branch
from linearlens.engine.timeline.history import History
from linearlens.engine.timeline.playhead import Playhead
from linearlens.engine.timeline.timelines import Timelines
from linearlens.engine.timeline.undo import UndoStack
from linearlens.engine.training.state import Change


class Editor:
    """Every change is made and checked before any is put in force, so a refusal alters nothing."""

    def __init__(self, timelines: Timelines) -> None:
        self._timelines = timelines
        self.undo_stack = UndoStack(timelines)

    @property
    def _history(self) -> History:
        return self._timelines.current

    def begin_first(self, settings: Settings, progress: Progress) -> None:
        self._history.begin([self._start(settings, None, progress)])

    def change(self, asked: Mapping[str, Any], progress: Progress) -> None:
        """A setting in which the racers differ changes for the current one alone."""
        history = self._history
        now = self._history.state.settings
        own = changes.changed(now, asked)
        differences = own.differences(now)
        if not differences:
            return
        raced = {name for head in history.level for name in head.state.settings.differences(now)}
        shared = {name: value for name, value in differences.items() if name not in raced}
        wanted = {
            head: own if head is history.head else head.state.settings.changed(**shared)
            for head in history.heads
        }
        if own.inputs_key != now.inputs_key:
            self._begin([self._start(s, h.branch.changes[0], progress) for h, s in wanted.items()])
            return
        altered = (h for h in history.level if wanted[h].differences(h.state.settings))
        new = {head: changes.to_settings(head, wanted[head]) for head in altered}
        self.undo_stack.mark(frozenset(differences))
        history.put(new)

    def edit(self, params: ArrayLike) -> None:
        """Set the weights: at step 0 a whole race's, and later the current racer's alone."""
        history = self._history
        iteration = self._history.state.iteration
        heads = [history.head] if iteration else self._alike()
        new = {head: changes.to_params(head, params, iteration) for head in heads}
        moved = np.packbits(new[history.head].params != history.state.params)
        if moved.any():
            self.undo_stack.mark(hash(moved.tobytes()))
            history.put(new)

    def start_again(self, keep_start: bool) -> None:
        starts = [
            self._start(head.state.settings, head.branch.changes[0] if keep_start else None)
            for head in self._history.heads
        ]
        self._begin(starts)

    def start_alone(self, settings: Settings) -> None:
        """Stand at the start of a branch that has only these settings, made if there is none."""
        start = self._start(settings, None)
        self.undo_stack.mark()
        for branch in self._history.branches:
            first, *later = branch.changes
            if not (later or branch.race or first.edited or first.settings.differences(settings)):
                self._history.switch(branch, 0)
                return
        self._history.begin([start])

    def restart_from(self, params: ArrayLike) -> None:
        starts = [
            changes.to_params(head, params, 0)
            if head in self._alike()
            else self._start(head.state.settings, head.branch.changes[0])
            for head in self._history.heads
        ]
        self._begin(starts)

    def change_data(self, data: Dataset, order: Ints | None) -> None:
        old, new = self._history, History(data)
        starts = [changes.to_inputs(h, new.inputs_for(h.state.settings), order) for h in old.heads]
        new.begin(starts, like=old)
        self.undo_stack.mark_data_edit(new)
        self._timelines.supersede(new)

    def race(self, rivals: Sequence[Mapping[str, Any]], progress: Progress) -> None:
        history = self._history
        settings = changes.rivals_of(history.state.settings, rivals)
        starts = [self._start(each, history.branch.changes[0], progress) for each in settings]
        self.undo_stack.mark()
        history.begin(starts)

    def leave_race(self) -> None:
        if self._history.branch.race:
            self.undo_stack.mark()
            self._history.leave_race()

    def delete(self, branch: Branch) -> None:
        history = self._history
        if all(each.deleted or each is branch for each in history.branches):
            raise LensError("This is the only run, so it cannot be deleted. Reset starts another.")
        if not branch.deleted:
            self.undo_stack.mark(deleted=branch)
            history.delete(branch)

    def _alike(self) -> list[Playhead]:
        """Those whose weights mean the same as the current run's."""
        return [head for head in self._history.heads if head.inputs is self._history.head.inputs]

    def _start(
        self, settings: Settings, like: Change | None, progress: Progress = silent
    ) -> Change:
        return changes.start(self._history.inputs_for(settings, progress), settings, like)

    def _begin(self, starts: Sequence[Change]) -> None:
        self.undo_stack.mark()
        self._history.begin(starts, like=self._history)
