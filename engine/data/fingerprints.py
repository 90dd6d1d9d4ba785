"""A digest that two datasets share only if they hold the same examples in the same splits."""

import hashlib
from weakref import WeakKeyDictionary

import numpy as np

from linearlens.engine.common import checks
from linearlens.engine.data.dataset import Dataset

_known: WeakKeyDictionary[Dataset, str] = WeakKeyDictionary()


def fingerprint(data: Dataset) -> str:
    """The SHA-256 hash of the values and labels, which is computed once.

    Saved files hold it, so the method must never change.
    """
    if checks.instance(data, "data", Dataset) not in _known:
        digest = hashlib.sha256()
        for split in data.splits.values():
            x = np.ascontiguousarray(split.x, split.x.dtype.newbyteorder("<"))
            digest.update(f"{x.dtype.str}{x.shape}".encode())
            digest.update(x.reshape(-1).data)
            digest.update(np.ascontiguousarray(split.y, "<i8").data)
        _known[data] = digest.hexdigest()
    return _known[data]
