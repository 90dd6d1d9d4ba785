"""Labelled picture files, decoded to one shape."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256

import numpy as np

from linearlens.engine.common.arrays import Array, slices
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import limits
from linearlens.engine.data.dataset import SPLIT_NAMES, Skipped, Split
from linearlens.engine.data.files import Damaged, File, natural
from linearlens.engine.data.pictures import decode, upright_size
from linearlens.engine.data.readers.folder_layout import LabelledFile, labelled_items
from linearlens.engine.data.selection import class_indices
from linearlens.engine.data.source import Reading, Source
from linearlens.engine.data.splits import hidden_labels

DEFAULT_SIZE = 32
# Pictures that share one size keep it, up to this many pixels a side.
LARGEST_KEPT_SIZE = 64
_THREADS = min(4, os.cpu_count() or 1)
# Below this, handing a file to a thread costs more than decoding it.
_THREADED_BYTES = 20_000


def read(files: list[File], reading: Reading, progress: Progress) -> Source:
    """Pictures whose folders or names give their classes."""
    reading.accept("class_level")
    skipped: list[Skipped] = []
    notes: list[str] = []
    items = labelled_items(files, reading, skipped, notes)
    names = sorted({item.label for item in items}, key=natural)
    if len(names) < 2:
        found = f"only one class, {names[0]!r}" if names else "no labels"
        raise LensError(
            f"The pictures have {found}. Put them in one subfolder per class, name them as in "
            "cat_1.jpg, or add a table of file names and labels."
        )
    return replace(load(items, names, skipped, reading, progress), notes=tuple(notes))


def load(
    items: list[LabelledFile],
    names: list[str],
    skipped: list[Skipped],
    reading: Reading,
    progress: Progress,
) -> Source:
    """Applies the options that spare decoding: the classes, the count and the size."""
    options = reading.options
    reading.narrowed = True
    items = _labelled(sorted(items, key=lambda item: SPLIT_NAMES.index(item.split)), skipped)
    used = {item.label for item in items}
    names = [name for name in names if name in used]
    if not names:
        raise LensError("None of the pictures that the table names was found.")
    if options.classes is not None:
        names = [names[index] for index in class_indices(names, options.classes)]
    advice = "Open a folder with fewer, or name some with --classes."
    limits.check(len(names), limits.MAX_CLASSES, "classes", advice)
    index = {name: number for number, name in enumerate(names)}
    items = [item for item in items if item.label in index]
    if options.val_size is None and options.test_size is None:
        items = _thin(items, options.per_class)

    size = options.image_size
    shape = (size, size) if size else _own_size(items, reading, progress)
    limits.check_model(len(names), (*shape, 3), len(items))
    limits.check_size(len(items), shape[0] * shape[1] * 3, "Choose a smaller image size.")
    x, good, deep = _decoded(items, shape, skipped, reading, progress)
    y = np.array([index[item.label] for item in good], np.int64)
    paths = np.array([item.file.path for item in good], object)
    parts = {}
    start = 0
    for split, count in Counter(item.split for item in good).items():
        own = slice(start, start + count)
        parts[split] = Split(x[own], y[own], paths[own])
        start = own.stop
    return Source(names, parts, tuple(skipped), deep=deep)


def _decoded(
    items: list[LabelledFile],
    shape: tuple[int, int],
    skipped: list[Skipped],
    reading: Reading,
    progress: Progress,
) -> tuple[Array, list[LabelledFile], dict[str, Array]]:
    """The pixels, the items that they belong to, and the true values of the deep ones."""
    x = np.empty((len(items), *shape, 3), np.uint8)
    good: list[LabelledFile] = []
    deep: dict[str, Array] = {}
    coloured = False

    def attempt(item: LabelledFile) -> Array | Skipped:
        try:
            return reading.remembered((item.file.parts, shape), partial(decode, item.file, *shape))
        except Damaged:
            raise
        except LensError as error:
            return Skipped(item.file.path, str(error))

    with ThreadPoolExecutor(_THREADS) as pool:
        for part in slices(len(items), 4 * _THREADS, progress):
            batch = items[part]
            threaded = any(item.file.size > _THREADED_BYTES for item in batch)
            results = pool.map(attempt, batch) if threaded else map(attempt, batch)
            for item, result in zip(batch, results, strict=True):
                if isinstance(result, Skipped):
                    skipped.append(result)
                    continue
                if result.dtype != np.uint8:
                    deep[item.file.path] = result
                    # Until training's range is known, a digest lets copies be told apart.
                    result = np.resize(
                        np.frombuffer(sha256(result.tobytes()).digest(), np.uint8), result.shape
                    )
                x[len(good)] = result
                coloured |= result.shape[2] == 3
                good.append(item)
    if not good:
        last = skipped[-1]
        raise LensError(f"None of the pictures could be read ({last.item}: {last.reason}).")
    return np.ascontiguousarray(x[: len(good), ..., : 3 if coloured else 1]), good, deep


def _labelled(items: list[LabelledFile], skipped: list[Skipped]) -> list[LabelledFile]:
    """Leaves out the likes of test/unknown/ before any time is spent on them."""
    labels = {split: {item.label for item in items if item.split == split} for split in SPLIT_NAMES}
    if not labels["train"]:
        return items
    hidden = {split: hidden_labels(labels["train"], own) for split, own in labels.items()}
    skipped += [Skipped(i.file.path, "no label") for i in items if i.label in hidden[i.split]]
    return [item for item in items if item.label not in hidden[item.split]]


def _thin(items: list[LabelledFile], per_class: int | None) -> list[LabelledFile]:
    """Spares decoding most of a large class, leaving plenty for validation and bad files."""
    if per_class is None:
        return items
    seen: Counter[tuple[str, str]] = Counter()
    kept = []
    for item in items:
        seen[item.split, item.label] += 1
        if item.split != "train" or seen[item.split, item.label] <= 2 * per_class + 100:
            kept.append(item)
    return kept


def _own_size(items: list[LabelledFile], reading: Reading, progress: Progress) -> tuple[int, int]:
    sizes: set[tuple[int, int]] = set()
    for item in items:
        progress(0.0)
        with suppress(LensError):
            sizes.add(reading.remembered(item.file.parts, partial(upright_size, item.file)))
        if len(sizes) > 1 or any(max(size) > LARGEST_KEPT_SIZE for size in sizes):
            return DEFAULT_SIZE, DEFAULT_SIZE
    return sizes.pop() if sizes else (DEFAULT_SIZE, DEFAULT_SIZE)
