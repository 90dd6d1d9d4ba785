"""Data kept alongside a dataset's images: pretrained features, and higher-resolution copies.

Both are keyed by the image's hash (its digest), so they stay valid when the dataset is edited.
"""

import hashlib
import io
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from linearlens.engine.common.arrays import Floats, Pixels, frozen, slices
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, in_stages
from linearlens.engine.data.pictures import read_picture, resize

# The side of the photographs that the network was trained on.
PHOTO_SIDE = 224
# Photographs are kept as JPEG, in a seventh of the memory.
PHOTO_QUALITY = 95
PHOTOS_AT_ONCE = 1000
# Two downscaled copies of one picture differ by fewer grey levels than this, on average.
SAME_PICTURE = 12

# Reads the named picture files again, at `PHOTO_SIDE`.
PhotoReader: TypeAlias = Callable[[Collection[str], Progress], Mapping[str, Pixels]]


def digest_of(image: Pixels) -> bytes:
    digest = hashlib.sha256(str(image.shape).encode())
    digest.update(np.ascontiguousarray(image).data)
    return digest.digest()[:16]


class Derived:
    """The features and photographs of a dataset's images, shared by all its edited versions.

    A folder of photographs is loaded at a small size, which suits a classifier of pixels. A
    pretrained network needs more detail, so `read_photos` reads the files again when a network is
    first used. `files` pairs each loaded image with its file's name.
    """

    def __init__(self, files: Iterable[tuple[Pixels, str]] = (), read: PhotoReader | None = None):
        self.features: dict[str, dict[bytes, Floats]] = {}
        self.photos: dict[bytes, bytes] = {}
        self._files = {digest_of(image): name for image, name in files}
        self._read = read

    @property
    def has_photos(self) -> bool:
        """Whether the images are reduced from photographs that are kept, or can be read again."""
        return bool(self._files or self.photos)

    def is_unread(self, digest: bytes) -> bool:
        """Whether this image has a photograph on disk that has not been read yet."""
        return digest in self._files and digest not in self.photos

    def read_photos(self, images: Mapping[bytes, Pixels], progress: Progress) -> None:
        """Read and keep the unread photographs of these images, which are keyed by digest."""
        unread = [digest for digest in images if self.is_unread(digest)]
        parts = [unread[part] for part in slices(len(unread), PHOTOS_AT_ONCE)]
        for part, stage in in_stages(parts, progress, len):
            assert self._read
            found = self._read({self._files[digest] for digest in part}, stage)
            for digest in part:
                stage(1.0)
                name = self._files[digest]
                if name not in found or not _is_reduced_from(images[digest], found[name]):
                    raise LensError(f"{name} has changed or gone. Open the data again.")
                self.add_photo(images[digest], found[name])

    def add_photo(self, image: Pixels, photo: Pixels) -> None:
        from PIL import Image

        file = io.BytesIO()
        picture = Image.fromarray(photo[..., 0] if photo.shape[2] == 1 else photo)
        picture.save(file, "JPEG", quality=PHOTO_QUALITY, subsampling=0)
        self.photos.setdefault(digest_of(image), file.getvalue())

    def sharpest(self, image: Pixels) -> Pixels:
        """The photograph that an image was reduced from, if it has been read, or else the image."""
        photo = self.photos.get(digest_of(image)) if self.photos else None
        return image if photo is None else _decoded(photo)


# The cache is large enough for every photograph that the panels show at once.
@lru_cache(maxsize=128)
def _decoded(photo: bytes) -> Pixels:
    return frozen(read_picture(photo, (PHOTO_SIDE, PHOTO_SIDE, 3)))


def _is_reduced_from(image: Pixels, photo: Pixels) -> bool:
    # Compare at 8 × 8, where differences between the downscaling methods no longer show.
    difference = resize(image, 8).astype(float) - resize(photo, 8)
    return bool(np.abs(difference).mean() < SAME_PICTURE)
