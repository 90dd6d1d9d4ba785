"""Relabelling and excluding examples. The data as it was loaded is kept, so each can be undone."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Ints
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.spreadsheets import as_text, csv_text
from linearlens.engine.data.dataset import SPLIT_NAMES, Correction, Dataset, Split, SplitName


def relabel(data: Dataset, split: SplitName, row: int, class_name: str) -> Dataset:
    """A copy of `data` in which the example at `row` of `split` has the class `class_name`.

    >>> from linearlens.engine.data import load_dataset
    >>> data = load_dataset(([[1.0], [2.0]], ["a", "b"]))
    >>> relabel(data, "train", 0, "b").train.y.tolist()
    [1, 1]
    """
    row = original_row(data, split, row)
    return correct(data, split, row, checks.one_of(class_name, "class_name", data.class_names))


def exclude(data: Dataset, split: SplitName, row: int) -> Dataset:
    """A copy of `data` without the example at `row` of `split`. The rows after it move up.

    >>> from linearlens.engine.data import load_dataset
    >>> data = load_dataset(([[1.0], [2.0]], ["a", "b"]))
    >>> exclude(data, "train", 0).train.x.tolist()
    [[2.0]]
    """
    return correct(data, split, original_row(data, split, row), None)


def restore(data: Dataset, correction: Correction) -> Dataset:
    """A copy of `data` with `correction`, which is one of its `corrections`, taken back.

    >>> from linearlens.engine.data import load_dataset
    >>> data = exclude(load_dataset(([[1.0], [2.0]], ["a", "b"])), "train", 0)
    >>> len(restore(data, data.corrections[0]).train)
    2
    """
    checks.instance(correction, "correction", Correction)
    if correction not in checks.instance(data, "data", Dataset).corrections:
        raise LensError(f"{correction.item} has no such correction.")
    return correct(data, correction.split, correction.row, correction.was)


def corrections_csv(data: Dataset) -> bytes:
    """A CSV file with a line for each of `data`'s corrections.

    It starts with a byte-order mark, which keeps Excel from misreading accents.

    >>> from linearlens.engine.data import load_dataset
    >>> data = relabel(load_dataset(([[1.0], [2.0]], ["a", "b"])), "train", 0, "b")
    >>> corrections_csv(data).decode("utf-8-sig").splitlines()[1]
    'train example 0,train,relabel,a,b'
    """
    rows = [["item", "split", "action", "old_label", "new_label"]]
    for each in checks.instance(data, "data", Dataset).corrections:
        action = "exclude" if each.now is None else "relabel"
        rows.append([each.item, each.split, action, each.was, each.now or ""])
    return csv_text(map(as_text, row) for row in rows).encode("utf-8-sig")


def original_row(data: Dataset, split: SplitName, row: int) -> int:
    """Convert an example's current row to its row as loaded, before any exclusions."""
    checks.instance(data, "data", Dataset)
    count = len(data.split(checks.one_of(split, "split", SPLIT_NAMES)))
    if checks.whole_number(row, "row") >= count:
        raise LensError(f"There is no row {row:,}: the {split} split has {count:,}.")
    return int(_kept(data.as_loaded, data.corrections, split)[row])


def correct(data: Dataset, split: SplitName, row: int, now: str | None) -> Dataset:
    """Gives the example at this original row the class `now`, or with None excludes it."""
    part = data.as_loaded.split(split)
    new = Correction(part.name_of(row, split), split, row, data.class_names[part.y[row]], now)
    others = [each for each in data.corrections if (each.split, each.row) != (split, row)]
    return corrected(data.as_loaded, others if now == new.was else [*others, new], data)


def corrected(
    original: Dataset, corrections: Iterable[Correction], latest: Dataset | None = None
) -> Dataset:
    """The data with these corrections applied.

    `latest` is the previous corrected version. Where a split excludes the same rows as it does
    there, its arrays are reused instead of copied.
    """
    corrections = tuple(corrections)
    if not corrections:
        return original
    numbers = {name: number for number, name in enumerate(original.class_names)}
    splits: dict[str, Any] = {}
    for split in {each.split for each in corrections}:
        part = original.split(split)
        kept = _kept(original, corrections, split)
        y = part.y.copy()
        for each in corrections:
            if each.split == split and each.now is not None:
                y[each.row] = numbers[each.now]
        if latest and np.array_equal(kept, _kept(original, latest.corrections, split)):
            part = latest.split(split)
        elif len(kept) < len(part):
            part = part.take(kept)
        splits[split] = Split(part.x, y[kept], part.names)
    if not len(splits.get("train", original.train)):
        raise LensError("The last training example cannot be removed.")
    return replace(
        original, **splits, corrections=corrections, original=original, builtin=None, copy_of=None
    )


def _kept(original: Dataset, corrections: Iterable[Correction], split: SplitName) -> Ints:
    """The original rows of a split that are not excluded."""
    excluded = [each.row for each in corrections if each.split == split and each.now is None]
    return np.delete(np.arange(len(original.split(split))), excluded)
