"""Which training rows each step uses: every epoch is a seeded shuffle, without replacement."""

from collections import deque
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from linearlens.engine.common.arrays import Ints, frozen, seeded
from linearlens.engine.settings import Settings

# An epoch's shuffles, in order. Each is its seed, and the offset at which the next seed took over.
Shuffles: TypeAlias = tuple[tuple[int, int], ...]


class Cursor(NamedTuple):
    """A position in the stream of training examples, of which `seen` have been used.

    Changing the seed during an epoch reshuffles only the rows that the epoch has not yet used.
    `earlier_seeds` lists this epoch's previous seeds, each with the offset at which it was
    replaced.
    """

    seen: int = 0
    earlier_seeds: Shuffles = ()

    def batch(self, count: int, settings: Settings) -> Ints:
        """The next batch of a training split of `count` rows. An epoch's last may be short."""
        if settings.batch_size >= count:
            return _everything(count)
        epoch, offset = divmod(self.seen, count)
        order = _order(count, epoch, self.earlier_seeds, settings.seed)
        return order[offset : offset + settings.batch_size]

    def after(self, rows: int, count: int) -> "Cursor":
        """The cursor after a batch of `rows` examples, in a training split of `count`."""
        seen = self.seen + rows
        return Cursor(seen, self.earlier_seeds if seen // count == self.seen // count else ())

    def leaving_seed(self, seed: int, count: int) -> "Cursor":
        """The cursor with `seed` added to `earlier_seeds`, unless an epoch is just starting."""
        offset = self.seen % count
        return Cursor(self.seen, (*self.earlier_seeds, (seed, offset))) if offset else self

    def steps_until(self, epoch: int, count: int, batch_size: int) -> int:
        """How many more steps complete that many epochs."""
        done, offset = divmod(self.seen, count)
        if batch_size >= count or epoch <= done:
            return max(0, epoch - done)
        return -((offset - count) // batch_size) + (epoch - done - 1) * -(-count // batch_size)


@lru_cache(maxsize=4)
def _everything(count: int) -> Ints:
    return frozen(np.arange(count))


class _Order(NamedTuple):
    epoch: int
    shuffles: Shuffles
    rows: Ints


# The most recent results of `_order`, from which a similar order can be derived.
_latest: deque[_Order] = deque(maxlen=4)


@lru_cache(maxsize=8)
def _order(count: int, epoch: int, earlier_seeds: Shuffles, seed: int) -> Ints:
    """The order of an epoch's rows, after one shuffle for each seed that the epoch has had.

    If a recent order began with mostly the same shuffles, this undoes that order's other shuffles
    and continues from there, which is quicker than starting again.
    """
    rows: Ints = np.arange(count)
    done = 0
    wanted = (*earlier_seeds, (seed, count))
    for known in tuple(_latest):
        if (known.epoch, len(known.rows)) == (epoch, count):
            shared = _shared(known.shuffles, wanted)
            if shared > len(known.shuffles) - shared:
                rows = _unshuffled(known, shared)
                done = shared
                break
    for index in range(done, len(wanted)):
        _shuffle(rows, epoch, wanted, index)
    _latest.appendleft(_Order(epoch, wanted, rows))
    return frozen(rows)


def _shuffle(rows: Ints, epoch: int, shuffles: Shuffles, index: int) -> None:
    """Apply shuffle number `index` in place, to the rows that were still unused when it began."""
    start = shuffles[index - 1][1] if index else 0
    seeded(shuffles[index][0], epoch, start, 1).shuffle(rows[start:])


def _unshuffled(order: _Order, kept: int) -> Ints:
    """The rows as the first `kept` shuffles left them."""
    rows = order.rows.copy()
    for index in reversed(range(kept, len(order.shuffles))):
        places = np.arange(len(rows))
        _shuffle(places, order.epoch, order.shuffles, index)
        rows[places] = rows.copy()
    return rows


def _shared(one: Shuffles, other: Shuffles) -> int:
    """How many shuffles both begin with. It is 0 if they differ before the shorter one's last."""
    last = min(len(one), len(other)) - 1
    return last + (one[last][0] == other[last][0]) if one[:last] == other[:last] else 0
