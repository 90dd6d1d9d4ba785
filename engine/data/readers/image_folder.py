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
from linearlens.engine.data.pictures import Decoded, crop_notes, decode, upright_size
from linearlens.engine.data.readers.folder_layout import (
    LabelledFile,
    labelled_items,
    teachable_machine_items,
)
from linearlens.engine.data.selection import class_indices
from linearlens.engine.data.source import ReadContext, Source, SourceChoices
from linearlens.engine.data.splits import hidden_labels

DEFAULT_SIZE = 32
# Pictures that share one size keep it, up to this many pixels a side.
LARGEST_KEPT_SIZE = 64
_THREADS = min(4, os.cpu_count() or 1)
# Below this, handing a file to a thread costs more than decoding it.
_THREADED_BYTES = 20_000


def read(files: list[File], context: ReadContext, progress: Progress) -> Source:
    """Read pictures whose folders or names give their classes."""
    context.choices = SourceChoices(applicable={"class_level"})
    skipped: list[Skipped] = []
    notes: list[str] = []
    items = labelled_items(files, context, skipped, notes)
    source = _load_classes(items, skipped, context, progress)
    return replace(source, notes=(*notes, *source.notes))


def read_teachable_machine(files: list[File], context: ReadContext, progress: Progress) -> Source:
    return _load_classes(teachable_machine_items(files), [], context, progress)


def _load_classes(
    items: list[LabelledFile], skipped: list[Skipped], context: ReadContext, progress: Progress
) -> Source:
    names = sorted({item.label for item in items}, key=natural)
    if len(names) < 2:
        found = f"only one class, {names[0]!r}" if names else "no labels"
        raise LensError(
            f"The pictures have {found}. Put them in one subfolder per class, name them as in "
            "cat_1.jpg, or add a table of file names and labels."
        )
    return load(items, names, skipped, context, progress)


def load(
    items: list[LabelledFile],
    names: list[str],
    skipped: list[Skipped],
    context: ReadContext,
    progress: Progress,
) -> Source:
    """Decodes the pictures. The classes, the count and the size are applied here, to save work."""
    options = context.options
    context.narrowed = True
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
    kept_size = (size, size) if size else _own_size(items, context, progress)
    shape = kept_size or (DEFAULT_SIZE, DEFAULT_SIZE)
    if context.wanted_files is None:
        limits.check_model(len(names), (*shape, 3), len(items))
    else:
        items = [item for item in items if item.file.path in context.wanted_files]
        if not items:
            return Source(names, {})
    limits.check_size(len(items), shape[0] * shape[1] * 3, "Choose a smaller image size.")
    x, readable, high_bit_depth, cropped = _decoded(items, shape, skipped, context, progress)
    y = np.array([index[item.label] for item in readable], np.int64)
    paths = np.array([item.file.path for item in readable], object)
    parts = {}
    start = 0
    for split, count in Counter(item.split for item in readable).items():
        own = slice(start, start + count)
        parts[split] = Split(x[own], y[own], paths[own])
        start = own.stop
    notes = crop_notes(cropped)
    is_reduced = kept_size is None and not high_bit_depth
    return Source(
        names,
        parts,
        tuple(skipped),
        notes=notes,
        high_bit_depth=high_bit_depth,
        is_reduced=is_reduced,
    )


def _decoded(
    items: list[LabelledFile],
    shape: tuple[int, int],
    skipped: list[Skipped],
    context: ReadContext,
    progress: Progress,
) -> tuple[Array, list[LabelledFile], dict[str, Array], list[float]]:
    """The pixels, their items, the true values of those over 8 bits, and the shares cropped."""
    x = np.empty((len(items), *shape, 3), np.uint8)
    readable: list[LabelledFile] = []
    high_bit_depth: dict[str, Array] = {}
    cropped: list[float] = []
    coloured = False
    whole = bool(context.options.whole_picture)

    def attempt(item: LabelledFile) -> Decoded | Skipped:
        try:
            key = item.file.parts, shape, whole
            return context.remembered(key, partial(decode, item.file, *shape, whole))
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
                pixels = result.pixels
                if pixels.dtype != np.uint8:
                    high_bit_depth[item.file.path] = pixels
                    # These pixels are scaled later, by the training split's range. Their hash is a
                    # placeholder, so that duplicates can still be found.
                    digest = np.frombuffer(sha256(pixels.tobytes()).digest(), np.uint8)
                    pixels = np.resize(digest, pixels.shape)
                x[len(readable)] = pixels
                coloured |= pixels.shape[2] == 3
                cropped.append(result.cropped)
                readable.append(item)
    if not readable:
        last = skipped[-1]
        raise LensError(f"None of the pictures could be read ({last.item}: {last.reason}).")
    return (
        np.ascontiguousarray(x[: len(readable), ..., : 3 if coloured else 1]),
        readable,
        high_bit_depth,
        cropped,
    )


def _labelled(items: list[LabelledFile], skipped: list[Skipped]) -> list[LabelledFile]:
    """Leave out held-out pictures with no real label, as in test/unknown/, before decoding."""
    labels = {split: {item.label for item in items if item.split == split} for split in SPLIT_NAMES}
    if not labels["train"]:
        return items
    hidden = {split: hidden_labels(labels["train"], own) for split, own in labels.items()}
    skipped += [Skipped(i.file.path, "no label") for i in items if i.label in hidden[i.split]]
    return [item for item in items if item.label not in hidden[item.split]]


def _thin(items: list[LabelledFile], per_class: int | None) -> list[LabelledFile]:
    """Drop most of a large class before decoding, keeping spares for validation and bad files."""
    if per_class is None:
        return items
    seen: Counter[tuple[str, str]] = Counter()
    kept = []
    for item in items:
        seen[item.split, item.label] += 1
        if item.split != "train" or seen[item.split, item.label] <= 2 * per_class + 100:
            kept.append(item)
    return kept


def _own_size(
    items: list[LabelledFile], context: ReadContext, progress: Progress
) -> tuple[int, int] | None:
    """The size that all the pictures share, if it is small enough to keep."""
    sizes: set[tuple[int, int]] = set()
    for item in items:
        progress(0.0)
        with suppress(LensError):
            sizes.add(context.remembered(item.file.parts, partial(upright_size, item.file)))
        if len(sizes) > 1 or any(max(size) > LARGEST_KEPT_SIZE for size in sizes):
            return None
    return sizes.pop() if sizes else (DEFAULT_SIZE, DEFAULT_SIZE)
