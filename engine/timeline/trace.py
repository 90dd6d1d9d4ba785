"""The batch loss of every step, in bounded memory."""

from collections.abc import Callable

import numpy as np

from linearlens.engine.common.arrays import Array, Floats, Ints, frozen
from linearlens.engine.model.objective import example_losses
from linearlens.engine.settings import Settings
from linearlens.engine.training.state import State, Step

# One step: its iteration, the examples seen before it, and its batch's data loss and regularization
# loss under the weights before the update.
RECORD = np.dtype([("iteration", "<i8"), ("seen", "<i8"), ("loss", "<f8"), ("penalty", "<f8")])
CAPACITY = 1 << 18
# The losses of pending steps are computed once there are this many scores, or this many steps.
PENDING_SCORES = 1 << 15
PENDING_STEPS = 512


class Trace:
    """A record for every `stride`-th step of a branch.

    When the trace is full it drops every second record, so each that remains is exact, never an
    average. No record is changed in place, so a view of the records stays valid. Losses are
    computed for many steps at a time, which costs far less than once a step.
    """

    def __init__(self, labels: Ints, records: Array | None = None, stride: int = 1) -> None:
        self._labels = labels
        self._records = np.empty(0, RECORD) if records is None else records
        self._count = len(self._records)
        self.stride = stride
        self._pending: list[tuple[int, int, float, Ints, Floats]] = []
        self._pending_scores = 0
        self._settings = Settings()
        self._corrected = False

    def add(self, state: State, step: Step) -> None:
        """Record a step. A replayed step replaces its old record if the two differ."""
        if state.iteration % self.stride:
            return
        if state.change.settings is not self._settings:
            self._flush()
            self._settings = state.change.settings
        entry = state.iteration, state.cursor.seen, step.penalty, step.rows, step.scores
        self._pending.append(entry)
        self._pending_scores += step.scores.size
        if self._pending_scores > PENDING_SCORES or len(self._pending) >= PENDING_STEPS:
            self._flush()

    def records(self, limit: int = CAPACITY) -> Array:
        """At most `limit` evenly spaced records."""
        self._flush()
        every = 1 << (max(0, self._count - 1) // limit).bit_length()
        return frozen(self._records[: self._count : every])

    def before(self, iteration: int) -> "Trace":
        """A trace of the steps before `iteration`. It shares this one's memory until it grows."""
        records = self.records()
        start = Trace(self._labels, records[: -(-iteration // self.stride)], self.stride)
        start._corrected = self._corrected
        return start

    def was_corrected(self) -> bool:
        """Whether a replay has ever differed from what was recorded."""
        self._flush()
        return self._corrected

    def move(self, move: Callable[[Array], Array]) -> None:
        """Apply `move` to the array of records, which may put it on disk."""
        self._flush()
        if (moved := move(self._records)) is not self._records:
            self._records = moved[: self._count]

    def _flush(self) -> None:
        """Compute the losses of the pending steps, and store their records."""
        if not self._pending:
            return
        iterations, seen, penalties, rows, scores = zip(*self._pending, strict=True)
        self._pending = []
        self._pending_scores = 0
        sizes = np.array([len(batch) for batch in rows])
        starts = np.cumsum(sizes) - sizes
        table = np.concatenate([each.T for each in scores], axis=1).T
        labels = self._labels.take(np.concatenate(rows))
        new = np.empty(len(sizes), RECORD)
        new["iteration"] = iterations
        new["seen"] = seen
        new["penalty"] = penalties
        new["loss"] = np.add.reduceat(example_losses(table, labels, self._settings), starts) / sizes
        new = new[new["iteration"] % self.stride == 0]
        if len(new) and min(iterations) < self._count * self.stride:
            replayed = new["iteration"] < self._count * self.stride
            self._correct(new[replayed])
            new = new[~replayed]
        self._append(new)

    def _correct(self, replayed: Array) -> None:
        places = replayed["iteration"] // self.stride
        if (self._records[places] != replayed).any():
            self._records = self._records.copy()
            self._corrected = True
            self._records[places] = replayed

    def _append(self, new: Array) -> None:
        end = self._count + len(new)
        if end <= len(self._records) and len(new):
            self._records[self._count : end] = new
        elif len(new):
            records = np.concatenate([self._records[: self._count], new])
            while len(records) > CAPACITY:
                records = records[::2]
                self.stride = self.stride * 2
            end = len(records)
            self._records = np.empty(min(CAPACITY, 2 * end), RECORD)
            self._records[:end] = records
        self._count = end
