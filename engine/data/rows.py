"""Grouping, comparing and moving whole examples, in arrays too large to copy."""

import hashlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from linearlens.engine.common.arrays import Array, Ints
from linearlens.engine.data.dataset import Split

_BLOCK_BYTES = 1 << 19
# The multiplier of a multiplicative hash. Any large odd number would do.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def rows_by_class(y: Ints, classes: int = 0) -> list[Ints]:
    """Each class's rows, ascending, for at least that many classes."""
    ends = np.cumsum(np.bincount(y, minlength=classes))
    # NumPy uses a fast radix sort for 16-bit integers.
    return np.split(np.argsort(y.astype(np.uint16), kind="stable"), ends[:-1])


def first_copies(*arrays: Array) -> Ints:
    """For each example of the concatenated arrays, the index of the first identical one."""
    parts = [x.reshape(len(x), -1).view(np.uint8) for x in arrays if len(x)]
    keys = np.concatenate([_quick_keys(part) for part in parts])
    order = np.argsort(keys)
    tied = np.flatnonzero(np.diff(keys[order]) == 0)
    suspect = np.zeros(len(keys), bool)
    suspect[order[tied]] = suspect[order[tied + 1]] = True

    first = np.arange(len(keys))
    seen: dict[bytes, int] = {}
    offset = 0
    for part in parts:
        for row in np.flatnonzero(suspect[offset : offset + len(part)]).tolist():
            digest = hashlib.sha256(part[row]).digest()
            first[offset + row] = seen.setdefault(digest, offset + row)
        offset += len(part)
    return first


def _quick_keys(rows: Array) -> Array:
    """A cheap hash of each row, from two samples of up to 8 bytes. Equal rows get equal keys."""
    width = rows.shape[1]
    size = next(size for size in (8, 4, 2, 1) if size <= width)
    upper, lower = (
        rows[:, start : start + size].view(f"u{size}")[:, 0]
        for start in (min(width * eighths // 8, width - size) for eighths in (3, 5))
    )
    keys: Array = upper * _MIXER + lower
    return keys


def keep_in_place(split: Split, rows: Ints) -> Split:
    """The split with only `rows`, which must be sorted. It may overwrite `split.x`."""
    if len(rows) == len(split):
        return split
    x = split.x
    if 2 * len(rows) < len(split) or not x.flags.writeable:
        return split.take(rows)
    block = max(1, _BLOCK_BYTES // x[0].nbytes)
    middle = len(rows) // 2 // block * block
    kept = x[rows[middle] - middle :][: len(rows)]

    def move(starts: range) -> None:
        for start in starts:
            wanted = rows[start : start + block]
            # `take` skips its buffer only with mode="clip" and a source that does not overlap
            # `out`.
            source = x[wanted[0] : wanted[-1] + 1]
            source.take(wanted - wanted[0], axis=0, out=kept[start : start + block], mode="clip")

    # Each thread packs its half towards the middle row, so the two never touch the same memory.
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(move, (range(0, middle, block)[::-1], range(middle, len(rows), block))))
    return Split(kept, split.y[rows], None if split.names is None else split.names[rows])
