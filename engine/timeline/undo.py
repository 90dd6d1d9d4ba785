"""The way back from changes, edits, resets and deletions."""

from collections import deque
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from linearlens.engine.timeline.branch import Branch
from linearlens.engine.timeline.history import History
from linearlens.engine.timeline.timelines import Timelines
from linearlens.engine.training.state import Change

UNDO_DEPTH = 200
# Each exclusion copies the training split, so the oldest points are forgotten past this.
UNDO_BYTES = 500_000_000


class _Point(NamedTuple):
    """Where the run stood, and the changes that were in force there, before `what` was done."""

    history: History
    branch: Branch
    iteration: int
    changes: dict[Branch, Change]
    what: Hashable
    # The timeline that an edit of the data began.
    began: History | None = None
    deleted: Branch | None = None


class UndoStack:
    """Mark a point before each thing that is done. One drag is undone as one."""

    def __init__(self, timelines: Timelines) -> None:
        self._timelines = timelines
        self._points: deque[_Point] = deque(maxlen=UNDO_DEPTH)

    def __bool__(self) -> bool:
        return bool(self._points)

    def mark(self, what: Hashable = None, deleted: Branch | None = None) -> None:
        """Nothing is marked if the same `what` was last done, in the same place."""
        point = self._here(what)._replace(deleted=deleted)
        last = self._points[-1] if self._points else None
        if what is None or not (last and last[:3] == point[:3] and last.what == what):
            self._points.append(point)

    def mark_data_edit(self, began: History) -> None:
        history = self._timelines.current
        is_correction = began.data.corrections != history.data.corrections
        what = "correction" if is_correction else len(began.data.train)
        last = self._points[-1] if self._points else None
        point = self._here(what)
        is_move = last and last.what == what == len(history.data.train)
        if is_move and last and last.began is history and not history.length:
            point = self._points.pop()
        self._points.append(point._replace(began=began))
        while len(self._points) > 1 and self._data_bytes() > UNDO_BYTES:
            self._points.popleft()

    @contextmanager
    def apart(self) -> Iterator[None]:
        """What is marked within joins neither what came before nor what follows."""
        self._end_drag()
        yield
        self._end_drag()

    def undo(self) -> None:
        if not self._points:
            return
        history, branch, iteration, changes, _, began, deleted = self._points.pop()
        if began is self._timelines.current:
            self._timelines.supersede(history)
        else:
            self._timelines.enter(history)
        if deleted:
            history.restore(deleted)
        history.switch(branch, iteration)
        heads = (head for head in history.heads if head.branch in changes)
        history.put({head: changes[head.branch] for head in heads})

    def _data_bytes(self) -> int:
        arrays = (point.history.data.train.x for point in self._points)
        return sum({id(x): x.nbytes for x in arrays}.values())

    def _end_drag(self) -> None:
        if self._points:
            self._points[-1] = self._points[-1]._replace(what=None)

    def _here(self, what: Hashable) -> _Point:
        history = self._timelines.current
        changes = {head.branch: head.state.change for head in history.heads}
        return _Point(history, history.branch, history.state.iteration, changes, what)
