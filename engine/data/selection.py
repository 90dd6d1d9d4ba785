"""The user's choices: which classes, how many examples of each, and at what size."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from linearlens.engine.common.arrays import Pixels
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, in_stages
from linearlens.engine.data import limits
from linearlens.engine.data.batch_size import batch_presets
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.data.files import clean_name
from linearlens.engine.data.listing import listing
from linearlens.engine.data.options import LoadOptions
from linearlens.engine.data.pictures import crop_notes, cropped_share, resize
from linearlens.engine.data.rows import keep_in_place, rows_by_class


def select(data: Dataset, options: LoadOptions) -> Dataset:
    """Keep the chosen classes and number of examples. The arrays of `data` may be overwritten."""
    splits = list(data.splits.values())
    names = data.class_names
    if options.classes is not None:
        kept = class_indices(names, options.classes)
        renumbered = np.full(len(names), -1, np.int64)
        renumbered[kept] = np.arange(len(kept))
        splits = [split.labelled(renumbered[split.y]) for split in splits]
        splits = [keep_in_place(split, np.flatnonzero(split.y >= 0)) for split in splits]
        names = [names[index] for index in kept]
        if not len(splits[0]):
            raise LensError("The chosen classes have no training examples.")
    if options.per_class is not None:
        firsts = [rows[: options.per_class] for rows in rows_by_class(splits[0].y)]
        splits[0] = keep_in_place(splits[0], np.sort(np.concatenate(firsts)))
    train, val, test = splits
    return replace(data, class_names=names, train=train, val=val, test=test, options=options)


def fewer(data: Dataset, most: int) -> Dataset:
    """About `most` of the examples. Each split and class keeps its share, and at least one."""
    share = most / data.count
    kept = {}
    for name, split in data.splits.items():
        firsts = [rows[: max(1, round(len(rows) * share))] for rows in rows_by_class(split.y)]
        kept[name] = split.take(np.sort(np.concatenate(firsts))) if len(split) else split
    note = f"Kept {sum(map(len, kept.values())):,} of {data.count:,} {data.noun}s."
    presets = batch_presets(len(kept["train"]))
    return data.rewritten(**kept, presets=presets, notes=(*data.notes, note))


def at_size(data: Dataset, options: LoadOptions, progress: Progress) -> Dataset:
    """The images at the chosen size, or as they are. Examples that are too large are refused."""
    size = options.image_size
    whole = bool(options.whole_picture)
    if whole and not data.is_images:
        raise LensError("The whole picture can only be fitted for images, and this is a table.")
    if size and not data.is_images:
        raise LensError("An image size can only be chosen for images, and this is a table.")
    shape = (size, size, data.shape[2]) if size else data.shape
    limits.check_model(len(data.class_names), shape, data.count)
    advice = "Choose a smaller image size." if data.is_images else ""
    limits.check(math.prod(shape), limits.MAX_VALUES, "values in an example", advice)
    if size is None:
        return data
    limits.check_size(data.count, math.prod(shape), advice)
    stages = dict(in_stages(data.splits.values(), progress, len))
    notes = data.notes + (() if whole else crop_notes([cropped_share(data.shape, shape)]))
    return data.mapped(lambda split: _resized(split.x, size, whole, stages[split]), notes=notes)


def class_indices(names: list[str], wanted: Sequence[str]) -> list[int]:
    """Where the wanted classes stand among `names`, in the order asked for."""
    index = {name.casefold(): number for number, name in enumerate(names)}
    index |= {name: number for number, name in enumerate(names)}
    found = []
    for name in map(clean_name, wanted):
        number = index.get(name, index.get(name.casefold()))
        if number is None:
            raise LensError(f"There is no class {name!r}. There are {listing(names)}.")
        found.append(number)
    if len(set(found)) < 2:
        raise LensError("Choose at least two classes: one class leaves nothing to tell apart.")
    return list(dict.fromkeys(found))


def _resized(images: Pixels, size: int, whole: bool, progress: Progress) -> Pixels:
    if images.shape[1:3] == (size, size):
        return images
    x = np.empty((len(images), size, size, images.shape[3]), np.uint8)
    for row, image in enumerate(images):
        if row % 256 == 0:
            progress(row / len(images))
        x[row] = resize(image, size, whole)
    return x
