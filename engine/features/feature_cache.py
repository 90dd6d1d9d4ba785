"""A disk cache of pretrained features. Each computation adds one file of records."""

import uuid
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from linearlens.engine.common.arrays import Floats
from linearlens.engine.common.errors import LensError
from linearlens.engine.data import cache
from linearlens.engine.data.networks import NETWORKS

# About 250,000 images. Beyond it, the files that were used longest ago are deleted.
MOST_BYTES = 500_000_000
# Increase this whenever an image's features would change, as with a new input size.
VERSION = 1


def recall(name: str, digests: Collection[bytes]) -> dict[bytes, Floats]:
    """The features of as many of these images as the cache has."""
    wanted = set(digests)
    found: dict[bytes, Floats] = {}
    for path in _folder(name).glob("*.npy") if wanted else ():
        # A file that cannot be read only costs the time to compute its features again.
        with suppress(OSError, ValueError, EOFError):
            records = np.load(path, mmap_mode="r")
            if records.dtype != _record(name):
                continue
            keys = records["digest"].tolist()
            if rows := [row for row, key in enumerate(keys) if key in wanted]:
                found |= zip((keys[row] for row in rows), records["features"][rows], strict=True)
                path.touch()
    return found


def remember(name: str, features: Mapping[bytes, Floats]) -> None:
    """Add features to the cache, and evict the oldest files. A failed write is ignored."""
    if not features:
        return
    records = np.array(list(features.items()), _record(name))
    with suppress(OSError, LensError):
        with cache.writing(_folder(name) / f"{uuid.uuid4().hex}.npy") as file:
            np.save(file, records)
        total = 0
        for path in sorted(_folder(name).glob("*.npy"), key=lambda each: -each.stat().st_mtime):
            total += path.stat().st_size
            if total > MOST_BYTES:
                path.unlink()


def _folder(name: str) -> Path:
    return cache.cache_folder() / f"{name}-features-{VERSION}"


def _record(name: str) -> np.dtype[np.void]:
    return np.dtype([("digest", "V16"), ("features", "<f4", (NETWORKS[name].width,))])
