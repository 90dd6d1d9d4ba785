"""Carving a validation split out of the training examples."""

import hashlib

import numpy as np

from linearlens.engine.arrays import Array, Ints, seeded
from linearlens.engine.data.dataset import Split

LARGE_SET = 5_000
_SPLIT_SEED = 0
_BLOCK_BYTES = 1 << 19


def empty_like(split: Split) -> Split:
    return Split(split.x[:0].copy(), split.y[:0].copy())


def first_copies(*arrays: Array) -> Ints:
    """For each example of the arrays in turn, the index of the first one that is identical."""
    rows = [x.reshape(len(x), -1).view(np.uint8) for x in arrays if len(x)]
    # Eight bytes tell most examples apart, so few are compared in full.
    probes = np.linspace(0, rows[0].shape[1] - 1, 12).astype(int)[2:-2]
    keys = np.concatenate([part.take(probes, axis=1) for part in rows]).view(np.uint64).ravel()
    _, key_of, counts = np.unique(keys, return_inverse=True, return_counts=True)
    suspect = counts[key_of] > 1
    first = np.arange(len(keys))
    seen: dict[bytes, int] = {}
    offset = 0
    for part in rows:
        for row in np.flatnonzero(suspect[offset : offset + len(part)]).tolist():
            digest = hashlib.sha256(part[row]).digest()
            first[offset + row] = seen.setdefault(digest, offset + row)
        offset += len(part)
    return first


def carve(train: Split, copies: Ints) -> tuple[Split, Split]:
    """Training and validation, stratified and seeded, each in the source's order.

    Identical examples (equal `copies`) stay on one side, and every class stays in training.
    `train.x` is rearranged in place, so that a large set is never held twice.
    """
    share = 0.1 if len(train) >= LARGE_SET else 0.2
    random = seeded(_SPLIT_SEED)
    is_first = copies == np.arange(len(train))
    held = np.zeros(len(train), bool)
    for label in np.flatnonzero(np.bincount(train.y)):
        rows = np.flatnonzero(is_first & (train.y == label))
        if len(rows) > 1:
            held[random.permutation(rows)[: max(1, round(share * len(rows)))]] = True
    # A class may consist of copies of another class's examples.
    trained = np.bincount(train.y, weights=~held[copies]) > 0
    held[copies[~trained[train.y]]] = False
    held = held[copies]

    val = Split(train.x[held], train.y[held])
    return keep_in_place(train, np.flatnonzero(~held)), val


def keep_in_place(split: Split, rows: Ints) -> Split:
    """The given rows, which ascend, moved to the front of the split's own memory."""
    if len(rows) == len(split):
        return split
    if 2 * len(rows) < len(split):
        return Split(split.x[rows], split.y[rows])
    block = max(1, _BLOCK_BYTES // split.x[0].nbytes)
    kept = split.x[: len(rows)]
    for start in range(0, len(rows), block):
        kept[start : start + block] = split.x.take(rows[start : start + block], axis=0)
    return Split(kept, split.y[rows])
