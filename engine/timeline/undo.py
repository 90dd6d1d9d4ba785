"""Undo for changes of settings, edits of weights or data, resets and deletions."""

from collections import deque
from collections.abc import Hashable
from typing import NamedTuple

from linearlens.engine.timeline.branch import Branch
from linearlens.engine.timeline.history import History
from linearlens.engine.timeline.timelines import Timelines
from linearlens.engine.training.state import Change

UNDO_DEPTH = 200
# Excluding an example copies the training split, so undo points can be large. The oldest are
# dropped when their data exceeds this many bytes.
UNDO_BYTES = 500_000_000


class _Place(NamedTuple):
    history: History
    branch: Branch
    iteration: int


class _Point(NamedTuple):
    """The run's position before an edit, and the changes that were in effect there."""

    place: _Place
    changes: dict[Branch, Change]
    # Identifies what was edited. Consecutive edits with the same target are undone together.
    target: Hashable
    # The new timeline, if the edit changed the data.
    began: History | None = None
    deleted: Branch | None = None


class UndoStack:
    """The points that undo goes back to. All the edits of one drag share a point."""

    def __init__(self, timelines: Timelines) -> None:
        self._timelines = timelines
        self._points: deque[_Point] = deque(maxlen=UNDO_DEPTH)

    def __bool__(self) -> bool:
        return bool(self._points)

    def mark(self, target: Hashable = None, deleted: Branch | None = None) -> None:
        """Record the present point for undo, before an edit.

        Nothing is recorded if the last edit had the same `target` in the same place.
        """
        point = self._point_here(target)._replace(deleted=deleted)
        last = self._points[-1] if self._points else None
        continues_drag = last and last.place == point.place and last.target == target
        if target is None or not continues_drag:
            self._points.append(point)

    def mark_data_edit(self, began: History) -> None:
        """Record an undo point for an edit of the data, which `began` a new timeline.

        Consecutive moves of examples share a point. Each addition or correction has its own.
        """
        history = self._timelines.current
        is_correction = began.data.corrections != history.data.corrections
        target = "correction" if is_correction else len(began.data.train)
        last = self._points[-1] if self._points else None
        point = self._point_here(target)
        # An edit that keeps the number of examples, and is not a correction, is a move of an
        # example.
        repeats_a_move = last and last.target == target == len(history.data.train)
        if last and repeats_a_move and last.began is history and not history.length:
            point = self._points.pop()
        self._points.append(point._replace(began=began))
        while len(self._points) > 1 and self._data_bytes() > UNDO_BYTES:
            self._points.popleft()

    def end_drag(self) -> None:
        """End a drag, so that the next edit gets a point of its own, whatever its target."""
        if self._points:
            self._points[-1] = self._points[-1]._replace(target=None)

    def undo(self) -> History | None:
        """Undo the last edit. If it had created the current timeline, return that timeline."""
        point = self._points.pop()
        history, branch, iteration = point.place
        abandoned = point.began if point.began is self._timelines.current else None
        self._timelines.enter(history)
        if point.deleted:
            history.restore(point.deleted)
        history.switch(branch, iteration)
        heads = (head for head in history.heads if head.branch in point.changes)
        history.put({head: point.changes[head.branch] for head in heads})
        return abandoned

    def _data_bytes(self) -> int:
        arrays = (point.place.history.data.train.x for point in self._points)
        return sum({id(x): x.nbytes for x in arrays}.values())

    def _point_here(self, target: Hashable) -> _Point:
        history = self._timelines.current
        changes = {head.branch: head.state.change for head in history.heads}
        return _Point(_Place(history, history.branch, history.state.iteration), changes, target)
