"""CIFAR-10 and CIFAR-100, in their binary and Python layouts."""

import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from linearlens.engine.common.arrays import Array, Ints, Pixels, slices
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.data import limits
from linearlens.engine.data.dataset import Skipped, Split
from linearlens.engine.data.files import File, damaged, fill, natural, reading
from linearlens.engine.data.readers import pickles
from linearlens.engine.data.source import ReadContext, Source

CIFAR10_CLASSES = (
    *("airplane", "automobile", "bird", "cat", "deer"),
    *("dog", "frog", "horse", "ship", "truck"),
)
_PLANE = 32 * 32
_IMAGE = 3 * _PLANE
# A block this small stays in the processor's cache while it is interleaved.
_BLOCK = 500
_FULL_BATCH = 10_000
_BATCHES = (*(f"data_batch_{number}" for number in range(1, 6)), "test_batch")
_LABELS = ("fine", "coarse")
_TRAINING = re.compile(r"(data_batch_\d+|train)(\.bin)?")
_TEST = re.compile(r"(test_batch|test)(\.bin)?")
_NAMES = re.compile(r"batches\.meta(\.txt)?|meta|(fine|coarse)_label_names\.txt")


def is_part(file: File) -> bool:
    """Whether this is one of CIFAR's files. `train`, `test` and `meta` must also be pickles."""
    name = file.name.casefold()
    if name in ("train", "test", "meta"):
        return file.head(1) in (b"\x80", b"(", b"}")
    return any(pattern.fullmatch(name) for pattern in (_TRAINING, _TEST, _NAMES))


def find(files: list[File]) -> list[File]:
    """The files of the one CIFAR folder among these, if there is one."""
    parts = [file for file in files if is_part(file)]
    batches = [file for file in parts if _TRAINING.fullmatch(file.name.casefold())]
    if len({file.name.casefold().startswith("train") for file in batches}) > 1:
        raise LensError("This holds both CIFAR-10 and CIFAR-100. Open the folder of one of them.")
    if not batches:
        return []
    first = min(batches, key=lambda file: (len(file.parts), not _is_binary(file), file.parts))
    return [
        file
        for file in parts
        if file.folders == first.folders and _is_binary(file) == _is_binary(first)
    ]


def read(files: list[File], context: ReadContext, progress: Progress) -> Source:
    """The `label` option chooses between CIFAR-100's `fine` and `coarse` classes."""
    files = find(files)
    context.choices.applicable.add("label")
    label = context.options.label
    named = {file.name.casefold(): file for file in sorted(files, key=lambda f: natural(f.name))}
    hundred = "train" in named or "train.bin" in named
    if label is not None and (not hundred or label not in _LABELS):
        raise LensError("Only CIFAR-100 has a choice of label, which is fine or coarse.")
    context.choices.labels = list(_LABELS) if hundred else []
    kind = f"{label or 'fine'}_" if hundred else ""
    limits.check_size(sum(file.size for file in files) // _IMAGE, _IMAGE)
    names = _class_names(named, kind)

    training = [file for name, file in named.items() if _TRAINING.fullmatch(name)]
    batches = training + [file for name, file in named.items() if _TEST.fullmatch(name)]
    # A file holds more than its pixels, so this is an upper bound; spare rows cost nothing.
    x = np.empty((sum(file.size for file in batches) // _IMAGE, 32, 32, 3), np.uint8)
    reader = _read_binary if _is_binary(files[0]) else _read_pickles
    labels: list[Ints] = []
    for file, y in zip(batches, reader(batches, kind, x.reshape(-1, _PLANE, 3)), strict=True):
        if not len(y) or y.min() < 0 or y.max() >= len(names):
            raise damaged(file.name)
        labels.append(y)
        progress(len(labels) / len(batches))

    y = np.concatenate(labels).astype(np.int64)
    end = sum(map(len, labels[: len(training)]))
    train = Split(x[:end], y[:end])
    test = Split(x[end : len(y)], y[end:])
    skipped: tuple[Skipped, ...] = ()
    if not hundred and len(labels[0]) == _FULL_BATCH:
        suffix = ".bin" if _is_binary(files[0]) else ""
        skipped = tuple(Skipped(b + suffix, "missing") for b in _BATCHES if b + suffix not in named)
    return Source(names, {"train": train, "test": test}, skipped, label_column=kind[:-1] or None)


def _is_binary(file: File) -> bool:
    return file.ends_with(".bin", ".txt")


def _class_names(named: dict[str, File], kind: str) -> list[str]:
    text = named.get(f"{kind}label_names.txt" if kind else "batches.meta.txt")
    pickled = named.get("meta" if kind else "batches.meta")
    if text:
        names = [line.strip() for line in text.head(1 << 16).decode("utf-8-sig").splitlines()]
        names = [name for name in names if name]
    elif pickled:
        names = list(map(pickles.as_text, _listed(pickles.load(pickled), f"{kind}label_names")))
    else:
        count = 20 if kind == "coarse_" else 100
        return [str(number) for number in range(count)] if kind else list(CIFAR10_CLASSES)
    if len(set(names)) != len(names) or len(names) < 2:
        raise LensError("CIFAR's file of class names is cut off or damaged.")
    return names


def _listed(content: dict[str, Any], key: str) -> list[Any]:
    if not isinstance(content.get(key), list):
        raise LensError(f"This is not a CIFAR pickle: it has no list of {key}.")
    return list(content[key])


def _interleave(planes: Array, out: Pixels) -> None:
    """Convert (N, 3072) rows of separate red, green and blue planes to (N, 1024, 3) `out`."""
    red, green, blue = planes.reshape(-1, 3, _PLANE).transpose(1, 0, 2)
    # A strided copy costs about the same per item whatever the item's size. So each pixel's red and
    # green are packed into one 16-bit item, and copied together.
    pairs, greens = (plane.astype("<u2", order="C").ravel() for plane in (red, green))
    # This is `pairs |= greens << 8`, done with a one-byte offset instead of a shift.
    pairs.view(np.uint8)[1:] |= greens.view(np.uint8)[:-1]
    out[:, :, :2].view("<u2")[:, :, 0] = pairs.reshape(-1, _PLANE)
    out[:, :, 2] = blue


def _read_binary(batches: list[File], kind: str, x: Pixels) -> Iterator[Ints]:
    """Fills `x` and yields each file's labels. A record is its label bytes, then its planes."""
    header = 2 if kind else 1
    record = header + _IMAGE
    for file in batches:
        if file.size % record:
            raise damaged(file.name)
    ends = np.cumsum([file.size // record for file in batches], dtype=int)

    def read_one(file: File, out: Pixels) -> Ints:
        y = np.empty(len(out), np.uint8)
        buffer = np.empty((_BLOCK, record), np.uint8)
        with reading(file.name), file.open() as stream:
            for part in slices(len(out), _BLOCK):
                block = buffer[: len(out[part])]
                fill(block, stream, silent)
                y[part] = block[:, 1 if kind == "fine_" else 0]
                _interleave(block[:, header:], out[part])
        return y

    with ThreadPoolExecutor(min(6, os.cpu_count() or 1)) as pool:
        yield from pool.map(read_one, batches, np.split(x, ends))


def _read_pickles(batches: list[File], kind: str, x: Pixels) -> Iterator[Ints]:
    for file in batches:
        content = pickles.load(file)
        planes = content.get("data")
        labels = _listed(content, f"{kind}labels")
        if (
            not isinstance(planes, np.ndarray)
            or planes.shape != (len(labels), _IMAGE)
            or not all(isinstance(label, int) for label in labels)
        ):
            raise damaged(file.name)
        out = x[: len(planes)]
        x = x[len(planes) :]
        for part in slices(len(out), _BLOCK):
            _interleave(planes[part], out[part])
        yield np.array(labels, np.int64)
