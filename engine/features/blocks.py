"""Computes image features a few images at a time, so that temporary arrays stay small."""

from collections.abc import Callable

import numpy as np

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Floats, Pixels, slices
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress

BLOCK_PIXELS = 1 << 15


def checked_image(image: object, name: str = "image") -> Pixels:
    return _checked(image, name, ("height", "width"))


def _checked(values: object, name: str, axes: tuple[str, ...]) -> Pixels:
    array = checks.numeric(values, name)
    fits = array.ndim == len(axes) + 1 and array.shape[-1] in (1, 3) and all(array.shape[-3:])
    if array.dtype != np.uint8 or not fits:
        raise LensError(
            f"{name} must be uint8 with shape ({', '.join(axes)}, 1 or 3), "
            f"not {array.dtype} with shape {array.shape}."
        )
    return array


def in_blocks(describe: Callable[[Pixels], Floats], images: Pixels, progress: Progress) -> Floats:
    """What `describe` gives for all the images, as float32 rows."""
    images = _checked(images, "images", ("count", "height", "width"))
    checks.function(progress, "progress")
    rows = np.empty((len(images), describe(images[:0]).shape[1]), np.float32)
    size = BLOCK_PIXELS // (images.shape[1] * images.shape[2])
    for part in slices(len(images), size, progress):
        rows[part] = describe(images[part])
    return rows
