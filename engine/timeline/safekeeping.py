"""Makes sure that an edit never loses the user's work.

Every edit of a run passes through `Keeper.watching`, which compares the run before and after.
Weights that the edit overwrote are added to their branch's `replaced` list. If it changed the data,
the old data's timeline stays in the run. Only three things are discarded:

- the intermediate values of a drag, or of any quick repeat of one kind of edit;

- old data that differs from the new data only by corrections or by added points;

- an edit that is undone before anything is built on it.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from time import perf_counter
from typing import NamedTuple

import numpy as np

from linearlens.engine.data.dataset import Dataset
from linearlens.engine.data.drawing import is_drawing
from linearlens.engine.timeline.branch import Branch
from linearlens.engine.timeline.history import History
from linearlens.engine.timeline.moment import ReplacedWeights
from linearlens.engine.timeline.timelines import Timelines
from linearlens.engine.training.state import Change, State

# Edits of the same kind that are less than this far apart count as one drag.
DRAG_SECONDS = 1.5


class _Edit(NamedTuple):
    """The latest edit: its kind, the changes that it applied, and when it ended."""

    kind: str
    changes: set[Change]
    time: float


class Keeper:
    def __init__(self, timelines: Timelines) -> None:
        self._timelines = timelines
        self._latest: _Edit | None = None

    @contextmanager
    def watching(self, kind: str) -> Iterator[None]:
        """Save any weights or data that the edit inside this `with` block overwrites."""
        history = self._timelines.current
        before = _current_states(history)
        in_drag = self._changes_in_drag(kind)
        yield
        current = self._timelines.current
        if current is history:
            _keep_weights(history, before, in_drag)
        elif history.state.change in in_drag or _is_contained_in(history.data, current.data):
            self._drop_if_unused(history)
        made = {head.state.change for head in current.heads}
        made -= {state.change for state in before.values()}
        if made:
            self._latest = _Edit(kind, made, perf_counter())

    def end_drag(self) -> None:
        self._latest = None

    def undone(self, abandoned: History | None) -> None:
        """Tidy up after an undo. `abandoned` is the timeline that the undone edit had begun."""
        self.end_drag()
        if abandoned:
            self._drop_if_unused(abandoned)
        for branch, state in _current_states(self._timelines.current).items():
            branch.unlist_replaced(ReplacedWeights(state.iteration, state.change))

    def _changes_in_drag(self, kind: str) -> set[Change]:
        """The previous edit's changes, if an edit of this kind would be part of the same drag."""
        latest = self._latest
        if latest and latest.kind == kind and perf_counter() - latest.time < DRAG_SECONDS:
            return latest.changes
        return set()

    def _drop_if_unused(self, history: History) -> None:
        """Drop a timeline, unless it holds anything besides its data and its starting weights."""
        has_more_branches = len(history.branches) > len(history.heads)
        is_built_on = any(each.length or each.replaced or each.pinned for each in history.branches)
        # A race hands its names on to the next timeline, but a lone branch does not.
        is_named = bool(history.branch.name) and not history.branch.race
        has_experiments = any(each.data is history.data for each in self._timelines.experiments)
        if not (has_more_branches or is_built_on or is_named or has_experiments):
            self._timelines.histories.remove(history)


def _current_states(history: History) -> dict[Branch, State]:
    return {head.branch: head.state for head in history.heads}


def _keep_weights(history: History, before: Mapping[Branch, State], in_drag: set[Change]) -> None:
    """Add weights that were overwritten in place to `replaced`. A fork overwrites nothing."""
    for branch, new in _current_states(history).items():
        old = before.get(branch)
        if old is None or branch.change_at(old.iteration) is old.change:
            continue
        # Random starting weights need no saving, because the seed reproduces them.
        is_work = old.iteration > 0 or old.change.edited
        is_mid_drag = old.change in in_drag and old.change.iteration == old.iteration
        if is_work and not is_mid_drag and not np.array_equal(old.params, new.params):
            branch.list_replaced(ReplacedWeights(old.iteration, old.change))


def _is_contained_in(old: Dataset, new: Dataset) -> bool:
    """Whether `new` contains all of `old`, so that `old` need not be kept."""
    return _is_corrected(old, new) or _is_drawn_further(old, new)


def _is_drawn_further(old: Dataset, new: Dataset) -> bool:
    """Whether `new` is the drawing `old` with more points.

    Keeping a copy of the data for every stroke would take too much memory.
    """
    if not is_drawing(old) or new.count <= old.count or new.class_names != old.class_names:
        return False
    return all(
        np.array_equal(before.x, after.x[: len(before)])
        and np.array_equal(before.y, after.y[: len(before)])
        for before, after in zip(old.splits.values(), new.splits.values(), strict=True)
    )


def _is_corrected(old: Dataset, new: Dataset) -> bool:
    """Whether `new` is `old` with more corrections, or with one that the user has taken back."""
    return new.as_loaded is old.as_loaded and len({*old.corrections} - {*new.corrections}) <= 1
