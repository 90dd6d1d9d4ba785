"""Pictures in one folder per class, perhaps under train/, val/ and test/."""

import os
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from linearlens.engine.arrays import Pixels
from linearlens.engine.data import limits
from linearlens.engine.data.dataset import SPLIT_NAMES, LoadOptions, Skipped, Split, SplitName
from linearlens.engine.data.files import File, natural
from linearlens.engine.data.listing import listing
from linearlens.engine.data.pictures import PICTURE_SUFFIXES, decode, upright_size
from linearlens.engine.data.readers.names import split_in
from linearlens.engine.data.selection import class_indices
from linearlens.engine.data.source import Source
from linearlens.engine.errors import LensError
from linearlens.engine.progress import Progress

DEFAULT_SIZE = 32
# Pictures that share one size keep it, up to this many pixels a side.
LARGEST_KEPT_SIZE = 64
_THREADS = min(4, os.cpu_count() or 1)
# Below this, handing a file to a thread costs more than decoding it.
_THREADED_BYTES = 20_000
# A file with no picture's suffix is still tried, unless it is as large as a video.
_LARGEST_UNNAMED_BYTES = 20_000_000

Result = TypeVar("Result")
# Set by whoever will load one folder many times, so that each picture is read once.
MEMORY: ContextVar[dict[object, Any] | None] = ContextVar("memory", default=None)


@dataclass(frozen=True)
class _Item:
    file: File
    split: SplitName
    label: str


def is_picture(file: File) -> bool:
    return file.name.casefold().endswith(PICTURE_SUFFIXES)


def read(files: list[File], options: LoadOptions, progress: Progress) -> Source:
    skipped: list[Skipped] = []
    items = _labelled(_match_spellings(_place(files, skipped)), skipped)
    if not items:
        raise LensError("The pictures have no labels: put them in one subfolder per class.")
    names = sorted({item.label for item in items}, key=natural)
    if options.classes is not None:
        names = [names[index] for index in class_indices(names, options.classes)]
    limits.check(len(names), limits.MAX_CLASSES, "classes", "Choose some of them.")
    index = {name: number for number, name in enumerate(names)}
    items = _thin([item for item in items if item.label in index], options.per_class)

    size = options.image_size
    height, width = (size, size) if size else _own_size(items, progress)
    limits.check_size(len(items), height * width * 3, "Choose a smaller image size.")
    x = np.empty((len(items), height, width, 3), np.uint8)
    good: list[_Item] = []
    coloured, decoded = False, _remembering(decode)

    def attempt(item: _Item) -> Pixels | Skipped:
        try:
            return decoded(item.file, height, width)
        except LensError as error:
            return Skipped("/".join(item.file.parts), str(error))

    with ThreadPoolExecutor(_THREADS) as pool:
        for start in range(0, len(items), 4 * _THREADS):
            progress(start / len(items))
            batch = items[start : start + 4 * _THREADS]
            threaded = any(item.file.size > _THREADED_BYTES for item in batch)
            results = pool.map(attempt, batch) if threaded else map(attempt, batch)
            for item, result in zip(batch, results, strict=True):
                if isinstance(result, Skipped):
                    skipped.append(result)
                else:
                    x[len(good)] = result
                    coloured |= result.shape[2] == 3
                    good.append(item)
    if not good:
        last = skipped[-1]
        raise LensError(f"None of the pictures could be read ({last.item}: {last.reason}).")

    x = np.ascontiguousarray(x[: len(good), ..., : 3 if coloured else 1])
    y = np.array([index[item.label] for item in good], np.int64)
    parts, start = {}, 0
    for split, count in Counter(item.split for item in good).items():
        parts[split] = Split(x[start : start + count], y[start : start + count])
        start += count
    return Source(names, parts, skipped=tuple(skipped))


def _remembering(read: Callable[..., Result]) -> Callable[..., Result]:
    memory = MEMORY.get()
    if memory is None:
        return read

    def remembered(file: File, *shape: int) -> Result:
        key = file.parts, file.size, shape
        if key not in memory:
            memory[key] = read(file, *shape)
        result: Result = memory[key]
        return result

    return remembered


def _place(files: list[File], skipped: list[Skipped]) -> list[_Item]:
    """Each file's split and class, in natural order within each split."""
    pictures = [file.parts for file in files if is_picture(file)]
    root = _root(pictures)
    inside = [parts[len(root) :] for parts in pictures if parts[: len(root)] == root]
    subfolders = _subfolders(inside)
    by_split = _has_splits(subfolders)
    wrapping = {top: _wrapping(top, inside) for top in subfolders if by_split}
    copies = set() if by_split else _copies(subfolders)

    items = []
    for file in sorted(files, key=lambda file: [natural(part) for part in file.parts]):
        folders = file.parts[len(root) : -1] if file.parts[: len(root)] == root else ()
        if folders and folders[0] in copies:
            skipped.append(Skipped("/".join(file.parts), "in a second copy of the class folders"))
            continue
        if folders and folders[0] not in subfolders:
            folders = ()
        split: SplitName | None = "train"
        if by_split and folders:
            split = split_in(folders[0])
            above = wrapping[folders[0]]
            folders = folders[len(above) :] if folders[: len(above)] == above else ()
        if split and folders and (is_picture(file) or file.size < _LARGEST_UNNAMED_BYTES):
            items.append(_Item(file, split, folders[0]))
        else:
            reason = "not in a class folder" if is_picture(file) else "not a picture"
            skipped.append(Skipped("/".join(file.parts), reason))
    return sorted(items, key=lambda item: SPLIT_NAMES.index(item.split))


def _root(pictures: list[tuple[str, ...]]) -> tuple[str, ...]:
    """The wrapping folders, which stand above the classes or splits."""
    root: tuple[str, ...] = ()
    while True:
        pictures = [parts for parts in pictures if len(parts) > len(root) + 1]
        folders = {parts[len(root)] for parts in pictures}
        if len(folders) != 1 or all(len(parts) == len(root) + 2 for parts in pictures):
            return root
        root = (*root, *folders)


def _subfolders(pictures: list[tuple[str, ...]]) -> dict[str, set[str]]:
    """Each top folder, with those of its folders that hold pictures."""
    found: dict[str, set[str]] = {}
    for top, *below in pictures:
        if below:
            found.setdefault(top, set()).update(below[:-1][:1])
    return found


def _has_splits(subfolders: dict[str, set[str]]) -> bool:
    """Whether the top folders are splits. Beside bus/ and car/, train/ is a class."""
    splits = {top: split for top in subfolders if (split := split_in(top))}
    if len(set(splits.values())) >= 2:
        # Among many classes, bullet_train/ and test_tube/ may both turn up.
        return any(subfolders[top] for top in splits) or 2 * len(splits) > len(subfolders)
    for top, split in splits.items():
        others = [below for other, below in subfolders.items() if other != top]
        holds_classes = sum(not split_in(folder) for folder in subfolders[top]) > 1
        if split == "train" and holds_classes and others and not any(others):
            raise LensError(
                f"{top}/ could be a class or the training split. If its subfolders are the "
                f"classes, open {top}/ itself; if not, move their pictures up into it."
            )
    return False


def _wrapping(top: str, pictures: list[tuple[str, ...]]) -> tuple[str, ...]:
    """A split's folder and those that wrap its classes, as in train/train/ or train/images/."""
    own = [parts for parts in pictures if parts[0] == top]
    above = _root(own) or (top,)
    # A held-out split may have a single class, which wraps nothing.
    trained = {parts[1] for parts in pictures if len(parts) > 2 and split_in(parts[0]) == "train"}
    if len(above) > 1 and len(trained) > 1 and above[1] in trained:
        return (top,)
    return above


def _copies(subfolders: dict[str, set[str]]) -> set[str]:
    """Folders that hold the classes beside them over again, as many downloads do."""
    return {
        top
        for top, below in subfolders.items()
        if len(below) > 1 and below == subfolders.keys() - {top}
    }


def _labelled(items: list[_Item], skipped: list[Skipped]) -> list[_Item]:
    """Leaves out a split whose one folder, such as test/unknown/, is none of the classes."""
    labels = {split: {i.label for i in items if i.split == split} for split in SPLIT_NAMES}
    trained = labels.pop("train")
    strangers = [split for split, own in labels.items() if trained and own and not own & trained]
    for split in strangers:
        if len(labels[split]) > 1:
            theirs, ours = (listing(sorted(own, key=natural)) for own in (labels[split], trained))
            raise LensError(
                f"The {split} split's folders ({theirs}) match none of training's ({ours})."
            )
    skipped += [
        Skipped("/".join(item.file.parts), "not in a class folder")
        for item in items
        if item.split in strangers
    ]
    return [item for item in items if item.split not in strangers]


def _match_spellings(items: list[_Item]) -> list[_Item]:
    """Makes test/Cat the class of train/cat."""
    trained = {item.label for item in items if item.split == "train"}
    spelling = {label.casefold(): label for label in sorted(trained)}
    return [
        item
        if item.label in trained
        else _Item(item.file, item.split, spelling.get(item.label.casefold(), item.label))
        for item in items
    ]


def _thin(items: list[_Item], per_class: int | None) -> list[_Item]:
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


def _own_size(items: list[_Item], progress: Progress) -> tuple[int, int]:
    sizes: set[tuple[int, int]] = set()
    size_of = _remembering(upright_size)
    for item in items:
        progress(0.0)
        with suppress(LensError):
            sizes.add(size_of(item.file))
        if len(sizes) > 1 or any(max(size) > LARGEST_KEPT_SIZE for size in sizes):
            return DEFAULT_SIZE, DEFAULT_SIZE
    return sizes.pop() if sizes else (DEFAULT_SIZE, DEFAULT_SIZE)
