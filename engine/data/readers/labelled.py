"""Arrays of examples and labels, in the many layouts that people save them in."""

from collections.abc import Mapping, Sequence

import numpy as np

from linearlens.engine.common.arrays import Array, Ints
from linearlens.engine.common.errors import LensError, describe
from linearlens.engine.data import limits
from linearlens.engine.data.dataset import Skipped, Split, SplitName
from linearlens.engine.data.files import clean_name, natural
from linearlens.engine.data.readers.folding import Folding, choose_folding, extremes, guess_shape
from linearlens.engine.data.source import ReadContext, Source

# Splits whose largest pixel values differ by more than this factor were not scaled alike.
SCALE_RATIO = 50


def from_arrays(
    arrays: Mapping[SplitName, tuple[Array, Array]],
    context: ReadContext,
    class_names: Sequence[str] = (),
    from_matlab: bool = False,
) -> Source:
    """Each split's examples and labels as a source. `class_names` name labels 0, 1, 2..."""
    if "train" not in arrays and len(arrays) == 1:
        arrays = {"train": next(iter(arrays.values()))}
    if "train" not in arrays or not arrays["train"][0].size:
        raise LensError("There are no training examples.")
    skipped: list[Skipped] = []
    xs = {}
    ys = {}
    for split, (x, y) in arrays.items():
        if x.size or y.size:
            xs[split], ys[split] = _usable(split, x, y, skipped)
    if not len(xs["train"]):
        raise LensError("No training example has a label.")
    xs = {split: x for split, x in xs.items() if len(x)}
    _check_splits_match(xs, ys)

    names, y = index_labels(np.concatenate([ys[split] for split in xs]), class_names)
    labels = np.split(y, np.cumsum([len(x) for x in xs.values()]))
    train = xs["train"]
    folding = None
    if train.ndim == 2:
        folding = choose_folding(train, context, lambda: guess_shape(train), from_matlab)
    if folding or train.ndim > 2:
        _check_scales(xs)
    parts = {}
    for (split, x), y in zip(xs.items(), labels, strict=False):
        x = _as_images_or_rows(x, folding)
        # All splits get one dtype, so that duplicates can be found by comparing bytes.
        kind = np.result_type(*xs.values()) if x.ndim > 2 and x.dtype != np.uint8 else x.dtype
        parts[split] = Split(np.ascontiguousarray(x, kind), y)
    return Source(names, parts, tuple(skipped))


def from_memory(pair: Sequence[object], context: ReadContext) -> Source:
    """A source made of copies of `(X, y)`."""
    if len(pair) != 2:
        raise LensError(f"Arrays must come as a pair (X, y), not as {len(pair)} things.")
    try:
        x, y = (np.array(each) for each in pair)
        if x.dtype.hasobject and x.ndim:
            x = x.astype(np.float64)
    except (ValueError, TypeError, RuntimeError) as error:
        raise LensError(
            f"X must be numbers in rows of equal length ({describe(error)})."
        ) from error
    if y.dtype.hasobject and y.ndim == 1:
        # pandas keeps text as objects, with None or NaN for a missing value.
        y = np.array(
            ["" if label is None or str(label) in ("nan", "<NA>") else str(label) for label in y]
        )
    return context.finish(from_arrays({"train": (x, y)}, context))


def index_labels(labels: Array, class_names: Sequence[str] = ()) -> tuple[list[str], Ints]:
    """The classes that occur, in natural order, and each example's index among them."""
    values, y = np.unique(labels, return_inverse=True)
    limits.check(len(values), limits.MAX_CLASSES, "classes", "Is the label a measurement or an ID?")
    if labels.dtype.kind == "U":
        texts = [clean_name(value) for value in values.tolist()]
        names = sorted(set(texts), key=natural)
        return names, np.array([names.index(text) for text in texts], np.int64)[y]
    if np.any(values % 1):
        raise LensError("The labels are measurements with fractions, not classes.")
    numbers = [int(value) for value in values]
    if not class_names:
        return [str(number) for number in numbers], y.astype(np.int64)
    first = 1 if 0 not in numbers and numbers[-1] == len(class_names) else 0
    # -1 stands for a label that is hidden.
    named = {-1: "-1"} | dict(enumerate(class_names, first))
    if not named.keys() >= set(numbers):
        raise LensError(f"The labels do not match the {len(class_names)} class names.")
    return [named[number] for number in numbers], y.astype(np.int64)


def _check_splits_match(xs: Mapping[SplitName, Array], ys: Mapping[SplitName, Array]) -> None:
    if len({x.shape[1:] for x in xs.values()}) > 1:
        raise LensError("The splits hold examples of different shapes.")
    if len({ys[split].dtype.kind == "U" for split in xs}) > 1:
        raise LensError("The labels are text in one split and numbers in another.")


def _as_images_or_rows(x: Array, folding: Folding | None) -> Array:
    """The examples as (N, H, W, C) images, or else as (N, D) rows of floats."""
    if folding:
        return folding.apply(x)
    if x.ndim > 2:
        return channels_last(x)
    limits.check_size(len(x), np.dtype(np.float64).itemsize * x.shape[1])
    return x.astype(np.float64, copy=False)


def _check_scales(xs: Mapping[SplitName, Array]) -> None:
    """Refuse splits whose pixels are on different scales, as when only one was divided by 255."""
    scaled = [split for split, x in xs.items() if split != "train" and x.dtype != np.uint8]
    for split in scaled:
        ours, theirs = (max(map(abs, extremes(x))) for x in (xs["train"], xs[split]))
        if 0 < SCALE_RATIO * min(ours, theirs) < max(ours, theirs):
            raise LensError(
                f"The pixels reach {ours:.4g} in the train split but {theirs:.4g} in the {split} "
                "split. Scale them alike."
            )


def channels_last(x: Array) -> Array:
    if x.ndim == 3:
        return x[..., None]
    if x.ndim == 4:
        for channels in ((1, 3), (4,)):
            if x.shape[3] in channels:
                return x
            if x.shape[1] in channels:
                return np.moveaxis(x, 1, -1)
    raise LensError(f"Examples of shape {x.shape[1:]} are neither rows nor grey or colour images.")


def _usable(split: str, x: Array, y: Array, skipped: list[Skipped]) -> tuple[Array, Array]:
    """The labelled examples, with their labels as a vector. Huge or infinite values become NaN."""
    if x.dtype.kind not in "uifb" or y.dtype.kind not in "uifbUS" or not x.ndim or not y.ndim:
        raise LensError("The examples must be arrays of numbers, and the labels numbers or text.")
    x, y = _examples_first(x, y)
    if len(x) != len(y):
        raise LensError(f"The {split} split has {len(x):,} examples but {len(y):,} labels.")
    if not x.size or not y.size:
        raise LensError(f"The {split} split's examples or labels are empty.")
    limits.check_size(len(x), x[:1].nbytes)
    # A network's features come as (N, D, 1, 1), which is a row and not a picture.
    if x[0].size == max(x.shape[1:], default=1):
        x = x.reshape(len(x), -1)
    y = _one_label_each(y)

    if x.dtype.kind == "f" and not max(x.max(), -x.min()) < np.float64(limits.LARGEST_VALUE):
        x = np.where(np.abs(x) < np.float64(limits.LARGEST_VALUE), x, np.nan)
    if y.dtype.kind == "f":
        is_labelled = np.abs(y) < np.float64(limits.LARGEST_VALUE)
    else:
        is_labelled = y != "" if y.dtype.kind == "U" else np.ones(len(y), bool)
    skipped.extend(
        Skipped(f"{split} example {row}", "no label", "example")
        for row in np.flatnonzero(~is_labelled)
    )
    return (x, y) if is_labelled.all() else (x[is_labelled], y[is_labelled])


def _examples_first(x: Array, y: Array) -> tuple[Array, Array]:
    """Transpose the arrays, if need be, so that the first axis of each runs over the examples."""
    if y.ndim == 2 and len(y) == 1 and y.size in (len(x), x.shape[-1]):
        y = y[0]
    if len(x) != len(y) and x.shape[-1] == len(y):
        x = np.moveaxis(x, -1, 0)  # MATLAB users put the examples along the last axis.
    if len(x) != len(y) and y.shape[1:] == (len(x),):
        y = y.T
    return x, y


def _one_label_each(y: Array) -> Array:
    """The labels as a vector, whether they came as a column, as one-hot rows or as bytes."""
    y = y.reshape(len(y), -1)
    if y.shape[1] == 1:
        y = y[:, 0]
    elif y.dtype.kind not in "US" and np.isin(y, (0, 1)).all() and (y.sum(axis=1) == 1).all():
        y = y.argmax(axis=1)
    else:
        raise LensError(
            f"The data is multi-label, with {y.shape[1]} labels for each example; "
            "a linear classifier needs exactly one."
        )
    if y.dtype.kind == "S":
        y = np.char.decode(y, errors="replace")
    return y
