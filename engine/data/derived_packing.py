"""A dataset's pretrained features and higher-resolution photographs, as arrays in a saved file.

They let a run open and keep training on a computer that lacks the network's weights. Entries are
stored for each distinct image, in the order of the splits.
"""

from collections.abc import Mapping
from weakref import WeakKeyDictionary

import numpy as np

from linearlens.engine.common.arrays import Array
from linearlens.engine.common.errors import LensError
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.data.networks import NETWORKS

# Caching the arrays lets versions of a dataset share them, so that a file stores them only once.
_packed: WeakKeyDictionary[Dataset, dict[str, Array]] = WeakKeyDictionary()


def pack_derived(data: Dataset) -> dict[str, Array]:
    """The arrays to save. A network's features are included only if every image has them."""
    derived = data.derived
    arrays = _packed.setdefault(data, {})
    for name, known in list(derived.features.items()):
        if not known or f"{name}_features" in arrays:
            continue
        digests = data.images_by_digest().keys()
        if not all(digest in known for digest in digests):
            continue
        if all(digest in derived.photos for digest in digests):
            photos = [derived.photos[digest] for digest in digests]
            arrays["photos"] = np.frombuffer(b"".join(photos), np.uint8)
            arrays["photo_ends"] = np.cumsum([len(photo) for photo in photos])
        arrays[f"{name}_features"] = np.stack([known[digest] for digest in digests])
    return dict(arrays)


def unpack_derived(data: Dataset, arrays: Mapping[str, Array]) -> None:
    """Load saved arrays into `data.derived`. They are never put in the user's cache."""
    for name, network in NETWORKS.items():
        rows = arrays.get(f"{name}_features")
        if rows is None or _packed.get(data, {}).get(f"{name}_features") is rows:
            continue
        digests = list(data.images_by_digest())
        fits = rows.shape == (len(digests), network.width) and rows.dtype == np.float32
        if not (data.is_images and fits and np.isfinite(rows).all()):
            raise LensError("The saved data is damaged: its features do not match its images.")
        data.derived.photos |= _photos(digests, arrays)
        data.derived.features.setdefault(name, {}).update(zip(digests, rows, strict=True))
        roles = ("photos", "photo_ends", f"{name}_features")
        _packed.setdefault(data, {}).update(
            {each: arrays[each] for each in roles if each in arrays}
        )


def _photos(digests: list[bytes], arrays: Mapping[str, Array]) -> dict[bytes, bytes]:
    """Split the concatenated JPEG files into one for each digest."""
    content = arrays.get("photos")
    ends = arrays.get("photo_ends")
    if content is None:
        return {}
    if (
        ends is None
        or (ends.shape, ends.dtype.kind) != ((len(digests),), "i")
        or content.shape != (ends[-1],)
        or content.dtype != np.uint8
        or (np.diff(ends, prepend=0) <= 0).any()
    ):
        raise LensError("The saved data is damaged: its photographs do not match its images.")
    photos = np.split(content, ends[:-1])
    return {digest: photo.tobytes() for digest, photo in zip(digests, photos, strict=True)}
