"""A pretrained network's pooled outputs as features. An image goes through it only once."""

import os
import time
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from linearlens.engine.common.arrays import Array, Floats, Pixels, slices
from linearlens.engine.common.progress import Progress, portion
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.data.derived import PHOTO_SIDE, digest_of
from linearlens.engine.data.networks import NETWORKS, Network, read_weights_file, weight_files
from linearlens.engine.features import feature_cache
from linearlens.engine.features.base import Extractor, Feature
from linearlens.engine.features.blocks import checked_image

if TYPE_CHECKING:
    from linearlens.engine.features.resnet import ResNet

# Smaller images are enlarged to this side. It takes half the time that `PHOTO_SIDE` does.
SMALL_SIDE = 160
# Each position in the last stage's output covers this many input pixels along a side.
STRIDE = 32
BATCH = 8
THREADS = min(8, os.cpu_count() or 1)
# The share of the time spent reading photographs, which is nearly as slow as the network.
READING_SHARE = 0.45
# The user is told beforehand of work that will take longer than this.
LONG_SECONDS = 45


class Pretrained(Feature):
    """Features from a pretrained network. `name` is a key of `NETWORKS`."""

    is_raw = False
    needs_images = True
    is_pretrained = True

    def __init__(self, name: str) -> None:
        self.name = name
        self.title = NETWORKS[name].title

    @property
    def has_weights(self) -> bool:
        return bool(weight_files(self.name))

    def prepare(self, data: Dataset, progress: Progress) -> Extractor:
        """Computes the features of all the images as they were loaded, and keeps them."""
        known = data.derived.features.setdefault(self.name, {})
        images = data.images_by_digest()
        if unread := sum(map(data.derived.is_unread, images)):
            if not self.is_computed(data):
                self.network()  # Report missing weights before the slow reading starts.
            share = READING_SHARE * unread / len(images)
            data.derived.read_photos(images, portion(progress, 0, share))
            progress = portion(progress, share, 1)
        self._compute(data, self._unknown(data, images), progress)

        def extract(examples: Array, _: Progress) -> Floats:
            rows = np.empty((len(examples), NETWORKS[self.name].width), np.float32)
            for index, image in enumerate(examples):
                row = known.get(digest_of(checked_image(image, "Each example")))
                rows[index] = self.activations(data, image)[-1].mean((0, 1)) if row is None else row
            return rows

        return Extractor(extract)

    def is_computed(self, data: Dataset) -> bool:
        known = data.derived.features.get(self.name)
        return known is not None and bool(known) and known.keys() >= data.digests

    def can_describe(self, data: Dataset, example: Array) -> bool:
        return digest_of(example) in data.derived.features.get(self.name, ()) or self.has_weights

    def seconds_needed(self, data: Dataset) -> float:
        """About how long `prepare` will take, from a short trial on this computer."""
        unknown = self._unknown(data, data.images_by_digest())
        if not unknown:
            return 0.0
        self.network()
        shape = (PHOTO_SIDE, PHOTO_SIDE, 3) if data.derived.has_photos else data.shape
        trial = [np.zeros(shape, np.uint8)] * min(len(unknown), BATCH * THREADS)
        start = time.perf_counter()
        list(self.in_batches(data, trial))
        each = (time.perf_counter() - start) / len(trial)
        unread = sum(map(data.derived.is_unread, unknown))
        return each * (len(unknown) + unread * READING_SHARE / (1 - READING_SHARE))

    def activations(self, data: Dataset, image: Pixels) -> list[Floats]:
        """Each stage's (rows, columns, channels) output, for an image like those of `data`."""
        seen = data.derived.sharpest(image)
        return _activations(self.name, NETWORKS[self.name], seen.tobytes(), seen.shape)

    def network(self) -> "ResNet":
        """The loaded network. Raises `WeightsMissing` if its weights are not on this computer."""
        return _network(self.name, NETWORKS[self.name])

    def in_batches(self, data: Dataset, images: Sequence[Pixels]) -> Generator[Floats]:
        """The features of a few images at a time, in order, computed on all the cores."""
        network = self.network()

        def features_of(part: slice) -> Floats:
            batch = np.stack([network_input(data.derived.sharpest(each)) for each in images[part]])
            rows: Floats = network.activations(batch)[-1].mean(axis=(1, 2))
            return rows

        with threadpool_limits(1, "blas"), ThreadPoolExecutor(THREADS, "linearlens-net") as pool:
            try:
                yield from pool.map(features_of, slices(len(images), BATCH))
            finally:
                pool.shutdown(cancel_futures=True)

    def _unknown(self, data: Dataset, images: Mapping[bytes, Pixels]) -> dict[bytes, Pixels]:
        """The images whose features are neither stored with the data nor in the disk cache."""
        known = data.derived.features.setdefault(self.name, {})
        keys = {
            digest: _cache_key(data, digest)
            for digest in images
            if digest not in known and not data.derived.is_unread(digest)
        }
        cached = feature_cache.recall(self.name, keys.values())
        known |= {digest: cached[key] for digest, key in keys.items() if key in cached}
        return {digest: image for digest, image in images.items() if digest not in known}

    def _compute(self, data: Dataset, images: Mapping[bytes, Pixels], progress: Progress) -> None:
        if not images:
            return
        digests = iter(images)
        new: dict[bytes, Floats] = {}
        try:
            progress(0.0)
            with closing(self.in_batches(data, list(images.values()))) as batches:
                for rows in batches:
                    new |= {next(digests): row for row in rows}
                    progress(len(new) / len(images))
        finally:
            # Keep the results even after Cancel, so that the next attempt resumes from here.
            data.derived.features[self.name] |= new
            feature_cache.remember(self.name, {_cache_key(data, d): row for d, row in new.items()})


def network_input(image: Pixels) -> Pixels:
    """An image as RGB at the network's input size, with each side a multiple of `STRIDE`."""
    from PIL import Image

    longer = max(image.shape[:2])
    scale = (SMALL_SIDE if longer <= SMALL_SIDE else PHOTO_SIDE) / longer
    height, width = (STRIDE * max(1, round(side * scale / STRIDE)) for side in image.shape[:2])
    coloured = Image.fromarray(np.broadcast_to(image, (*image.shape[:2], 3)).copy())
    return np.asarray(coloured.resize((width, height), Image.Resampling.BICUBIC))


def _cache_key(data: Dataset, digest: bytes) -> bytes:
    """The hash of what the network saw, which is the photograph if there is one."""
    photo = data.derived.photos.get(digest)
    return digest if photo is None else digest_of(np.frombuffer(photo, np.uint8))


# `published` is there only as part of the cache's key.
@lru_cache(maxsize=1)
def _network(name: str, published: Network) -> "ResNet":
    from safetensors.numpy import load

    from linearlens.engine.features.resnet import ResNet

    return ResNet(load(read_weights_file(name)))


# Panels ask about the same few images on every frame.
@lru_cache(maxsize=16)
def _activations(
    name: str, published: Network, content: bytes, shape: tuple[int, ...]
) -> list[Floats]:
    image = np.frombuffer(content, np.uint8).reshape(shape)
    return [stage[0] for stage in _network(name, published).activations(network_input(image)[None])]
