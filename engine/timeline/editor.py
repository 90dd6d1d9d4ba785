"""The undoable edits of a run. In a race, an edit usually applies to every racer."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps
from itertools import chain, count
from typing import Any, Concatenate, ParamSpec, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common.arrays import Ints
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, portion, silent
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.model.imbalance import class_counts
from linearlens.engine.settings import Settings
from linearlens.engine.timeline import changes
from linearlens.engine.timeline.branch import LONGEST_NAME, Branch
from linearlens.engine.timeline.history import History
from linearlens.engine.timeline.moment import ReplacedWeights
from linearlens.engine.timeline.playhead import Playhead
from linearlens.engine.timeline.safekeeping import Keeper
from linearlens.engine.timeline.timelines import Timelines
from linearlens.engine.timeline.undo import UndoStack
from linearlens.engine.training.recording import MOST_RECORDED_BYTES, Recording
from linearlens.engine.training.state import Change

Arguments = ParamSpec("Arguments")
Edit: TypeAlias = Callable[Concatenate["Editor", Arguments], None]


def keeps_work(edit: Edit[Arguments]) -> Edit[Arguments]:
    """Decorate an edit, so that the `Keeper` saves any work that it overwrites.

    Every edit needs this, and a test checks for it.
    """

    @wraps(edit)
    def watched(editor: "Editor", /, *values: Arguments.args, **named: Arguments.kwargs) -> None:
        with editor.keeper.watching(edit.__name__):
            edit(editor, *values, **named)

    return watched


class Editor:
    """Applies edits to a run, and records them for undo.

    Each edit builds and validates all its changes before applying any, so an error alters nothing.
    """

    def __init__(self, timelines: Timelines) -> None:
        self._timelines = timelines
        self.undo_stack = UndoStack(timelines)
        self.keeper = Keeper(timelines)

    @property
    def _history(self) -> History:
        return self._timelines.current

    def begin_first(self, settings: Settings, progress: Progress) -> None:
        self._history.begin([self._start(settings, None, progress)])

    @keeps_work
    def change(self, asked: Mapping[str, Any], progress: Progress) -> None:
        """Change some settings.

        In a race the change applies to every racer, except that a setting which the race compares
        changes only for the current racer.
        """
        history = self._history
        now = history.state.settings
        own = changes.changed(now, asked).for_classes(class_counts(history.data))
        differences = own.differences(now)
        if not differences:
            return
        in_step = history.heads_in_step
        raced = {name for head in in_step for name in head.state.settings.differences(now)}
        shared = {name: value for name, value in differences.items() if name not in raced}
        wanted = {
            head: own if head is history.head else head.state.settings.changed(**shared)
            for head in history.heads
        }
        if own.inputs_key != now.inputs_key:
            starts = [
                self._start(settings, head.branch.changes[0], progress)
                for head, settings in wanted.items()
            ]
            self._begin(starts)
            return
        altered = (head for head in in_step if wanted[head].differences(head.state.settings))
        new = {head: changes.to_settings(head, wanted[head]) for head in altered}
        self.undo_stack.mark(frozenset(differences))
        history.put(new)

    @keeps_work
    def edit(self, params: ArrayLike) -> None:
        """Set the weights. In a race this affects all racers at step 0, later only the current."""
        history = self._history
        iteration = history.state.iteration
        heads = [history.head] if iteration else self._heads_with_same_inputs()
        new = {head: changes.to_params(head, params, iteration) for head in heads}
        # Consecutive edits of the same set of weights are undone together.
        moved = np.packbits(new[history.head].params != history.state.params)
        if moved.any():
            self.undo_stack.mark(hash(moved.tobytes()))
            history.put(new)

    @keeps_work
    def start_again(self, keep_start: bool) -> None:
        """Start a new branch or race at step 0. `keep_start` reuses the old initial weights."""
        starts = [
            self._start(head.state.settings, head.branch.changes[0] if keep_start else None)
            for head in self._history.heads
        ]
        self._begin(starts)

    @keeps_work
    def start_alone(self, settings: Settings) -> None:
        """Go to the start of a branch that has only these settings. Make one if there is none."""
        start = self._start(settings, None)
        self.undo_stack.mark()
        self._switch_or_begin(start, settings, lambda branch: not branch.changes[0].edited)

    @keeps_work
    def add_recording(
        self, recording: Recording, name: str, start: Change | None, steps: int, progress: Progress
    ) -> None:
        """Add a recorded branch. Given `start`, also train a reference from it for `steps`."""
        history = self._history
        held = {each.changes[0].recording for h in self._timelines.histories for each in h.branches}
        if sum(each.nbytes for each in {*held, recording} if each) > MOST_RECORDED_BYTES:
            raise LensError(
                f"A run holds at most {MOST_RECORDED_BYTES / 1e9:g} GB of recordings. Save this "
                "one, and start a new run."
            )
        first = start or changes.to_params(history.head, recording.snapshots[0], 0)
        change = replace(first, params=recording.snapshots[0], recording=recording)
        branch = history.recorded_branch(change, portion(progress, 0, 0.5))
        self.undo_stack.mark()
        if start:
            self._go_to_reference(start)
            history.go_to(steps, portion(progress, 0.5, 1))
        history.add_recorded(branch)
        branch.name = self._unused_name(name)

    @keeps_work
    def restart_from(self, params: ArrayLike) -> None:
        starts = [
            changes.to_params(head, params, 0)
            if head in self._heads_with_same_inputs()
            else self._start(head.state.settings, head.branch.changes[0])
            for head in self._history.heads
        ]
        self._begin(starts)

    @keeps_work
    def change_data(self, data: Dataset, order: Ints | None) -> None:
        old = self._history
        new = History(data)
        starts = []
        for head in old.heads:
            settings = head.state.settings
            inputs = new.inputs_for(settings)
            starts.append(
                changes.converted_start(head.state.params, head.inputs, inputs, settings, order)
            )
        new.begin(starts, like=old)
        self.undo_stack.mark_data_edit(new)
        self._timelines.enter(new)

    @keeps_work
    def race(self, racer_changes: Sequence[Mapping[str, Any]], progress: Progress) -> None:
        history = self._history
        settings = changes.racer_settings(history.state.settings, racer_changes)
        starts = [self._start(each, history.branch.changes[0], progress) for each in settings]
        self.undo_stack.mark()
        history.begin(starts)

    @keeps_work
    def leave_race(self) -> None:
        if self._history.branch.race:
            self.undo_stack.mark()
            self._history.leave_race()

    @keeps_work
    def delete(self, branch: Branch) -> None:
        history = self._history
        if all(each.deleted or each is branch for each in history.branches):
            raise LensError("This is the only run, so it cannot be deleted. Reset starts another.")
        if not branch.deleted:
            self.undo_stack.mark(deleted=branch)
            history.delete(branch)

    @keeps_work
    def restore_weights(self, branch: Branch, weights: ReplacedWeights) -> None:
        self.undo_stack.mark()
        self._history.switch(branch, weights.iteration)
        self._history.fork_under(weights.change)
        branch.unlist_replaced(weights)

    def undo(self) -> None:
        if self.undo_stack:
            self.keeper.undone(self.undo_stack.undo())

    @contextmanager
    def outside_any_drag(self) -> Iterator[None]:
        """Make the edits in this block their own undo step, never merged into a drag."""
        self._end_drag()
        yield
        self._end_drag()

    def _end_drag(self) -> None:
        self.undo_stack.end_drag()
        self.keeper.end_drag()

    def _go_to_reference(self, start: Change) -> None:
        """Go to a branch that trains from `start` with no later changes, creating it if needed."""

        def has_same_start(branch: Branch) -> bool:
            params = np.asarray(branch.changes[0].params)
            return not branch.deleted and np.array_equal(params, np.asarray(start.params))

        self._switch_or_begin(start, start.settings, has_same_start)
        branch = self._history.branch
        branch.name = branch.name or self._unused_name("reference")

    def _switch_or_begin(
        self, start: Change, settings: Settings, suits: Callable[[Branch], bool]
    ) -> None:
        """Go to step 0 of a plain branch that has `settings` and `suits`, or begin one at `start`.

        A plain branch has no later changes, is not in a race, and is not a recording.
        """
        for branch in self._history.branches:
            first, *later = branch.changes
            is_plain = not (later or branch.race or first.recording)
            if is_plain and not first.settings.differences(settings) and suits(branch):
                self._history.switch(branch, 0)
                return
        self._history.begin([start])

    def _unused_name(self, name: str) -> str:
        """The name, shortened to fit, and numbered if another branch has it."""
        taken = {branch.name for branch in self._history.branches}
        suffixes = chain([""], (f" {number}" for number in count(2)))
        names = (f"{name[: LONGEST_NAME - len(suffix)]}{suffix}" for suffix in suffixes)
        return next(each for each in names if each not in taken)

    def _heads_with_same_inputs(self) -> list[Playhead]:
        """The racers with the same preprocessed inputs as the current one, so its weights fit."""
        return [head for head in self._history.heads if head.inputs is self._history.head.inputs]

    def _start(
        self, settings: Settings, like: Change | None, progress: Progress = silent
    ) -> Change:
        """A first change for `settings`, reusing the weights of `like` where they apply."""
        inputs = self._history.inputs_for(settings, progress)
        # Weights that the user set can be converted to a new pixel range, but not to new features.
        if like and like.edited and like.settings.features == settings.features:
            old_inputs = self._history.inputs_for(like.settings)
            if old_inputs is not inputs:
                assert like.params is not None
                return changes.converted_start(like.params, old_inputs, inputs, settings)
        return changes.start(inputs, settings, like)

    def _begin(self, starts: Sequence[Change]) -> None:
        self.undo_stack.mark()
        self._history.begin(starts, like=self._history)
