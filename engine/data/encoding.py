"""Missing values, one-hot columns and pixel scaling, all learnt from the training split alone."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Array, Floats
from linearlens.engine.common.errors import LensError
from linearlens.engine.data import limits
from linearlens.engine.data.dataset import BLANK, ColumnUse, Dataset, Skipped, Split
from linearlens.engine.data.pictures import as_bytes
from linearlens.engine.data.readers.tables.cells import (
    MISSING_MARKERS,
    class_key,
    class_name,
    split_unit,
    to_number,
)
from linearlens.engine.data.shades import to_pixels, value_range


def encode(data: Dataset, high_bit_depth: Mapping[str, Array]) -> Dataset:
    """Convert the values of a `Source` to bytes for images, or else to rows of finite numbers."""
    if not data.is_images:
        return _encoded_rows(data)
    return _with_high_bit_depth(data, high_bit_depth) if high_bit_depth else _scaled_images(data)


def feature_sources(data: Dataset) -> list[tuple[str, str, float]]:
    """For each feature: its column, its one-hot category (or ""), and its value when missing."""
    found: list[tuple[str, str, float]] = []
    for use in data.columns:
        if use.role == "category":
            found += [(use.name, value, float(value == use.fill)) for value in use.categories]
        elif use.role == "feature":
            found.append((use.name, "", float(use.fill or 0)))
    return found


def encode_row(data: Dataset, row: Mapping[str, object]) -> list[float]:
    """The features of a new row of a table, whose cells are read as the table's were.

    `data` is the table as loaded, and `row` holds a cell for each column that was used.

    >>> from pathlib import Path
    >>> from linearlens.engine.data import load_dataset
    >>> rows = [f"{150 + n} cm,{'fm'[n % 3 == 0]},{'ab'[n % 2]}" for n in range(20)]
    >>> _ = Path("team.csv").write_text("\\n".join(["height,sex,label", *rows]))
    >>> encode_row(load_dataset("team.csv"), {"height": "172 cm", "sex": "m"})
    [172.0, 0.0, 1.0]
    """
    features: list[float] = []
    for use in checks.instance(data, "data", Dataset).columns:
        if use.role not in ("feature", "category"):
            continue
        if not isinstance(row, Mapping) or use.name not in row:
            raise LensError(f"The row must be a dict with a cell for {use.name!r}.")
        cell = "" if row[use.name] is None else str(row[use.name]).strip()
        if use.role == "feature":
            digits, unit = split_unit(cell)
            if use.unit and unit.casefold() not in ("", use.unit.casefold()):
                raise LensError(f"{use.name!r} is in {use.unit}, but the row has {cell!r}.")
            number = to_number(digits if use.unit else cell, ".")
            features.append(number if np.isfinite(number) else float(use.fill or 0))
        else:
            category = _category_of(cell, use)
            features += [float(each == category) for each in use.categories]
    return features


def _category_of(cell: str, use: ColumnUse) -> object:
    if cell in use.categories:
        return cell
    name = class_name(cell)
    if not name or name in MISSING_MARKERS:
        return use.fill
    key = str.casefold if use.is_tick else class_key
    return next((each for each in use.categories if key(each) == key(name)), None)


def _count_missing(data: Dataset) -> Array:
    """How often each feature is missing, over all the splits."""
    counts: Array = np.sum([np.isnan(split.x).sum(axis=0) for split in data.splits.values()], 0)
    return counts


def _encoded_rows(data: Dataset) -> Dataset:
    missing = _count_missing(data).tolist()
    if not data.columns and not any(missing):
        return data
    columns = data.columns or [
        ColumnUse(f"feature {n + 1}", "feature") for n in range(len(missing))
    ]
    given = [use for use in columns if use.role in ("feature", "category")]
    learnt = [_learnt(*each) for each in zip(given, data.train.x.T, missing, strict=True)]
    by_name = {use.name: use for use in learnt}
    empty = [use.name for use in learnt if use.role == "left-out"]
    skipped = (Skipped(name, "empty in every training row", "column") for name in empty)
    uses = tuple(by_name.get(use.name, use) for use in columns)
    data = replace(data, columns=uses, skipped=(*data.skipped, *skipped))
    names = [
        f"{name} = {value}" if value and not by_name[name].is_tick else name
        for name, value, _ in feature_sources(data)
    ]
    if not names:
        raise LensError("The training examples have no values to learn from.")
    limits.check_model(len(data.class_names), (len(names),))
    limits.check_size(data.count, 8 * len(names), "Leave out the columns with the most categories.")
    return data.mapped(
        lambda s: _expanded(s.x, given, learnt, len(names)), feature_names=tuple(names)
    )


def _learnt(use: ColumnUse, values: Floats, missing: int) -> ColumnUse:
    """A column's use, with its fill value and categories learnt from its training `values`."""
    known = values[~np.isnan(values)]
    if not len(known):
        return ColumnUse(use.name, "left-out")
    if use.role == "feature":
        return replace(use, fill=float(np.median(known)), gaps=missing)
    if use.categories[1:] == (BLANK,):
        return replace(use, categories=use.categories[:1])
    counts = np.bincount(known.astype(np.intp))
    seen = tuple(use.categories[code] for code in np.flatnonzero(counts))
    fill = BLANK if BLANK in seen else use.categories[counts.argmax()]
    return replace(use, categories=seen, fill=fill, gaps=missing)


def _expanded(x: Floats, given: list[ColumnUse], learnt: list[ColumnUse], width: int) -> Floats:
    """The rows with missing values filled in and categories one-hot encoded.

    `given` describes the columns as they were read, and `learnt` is the result of `_learnt`.
    """
    out = np.zeros((len(x), width))
    start = 0
    for values, before, use in zip(x.T, given, learnt, strict=True):
        if use.role == "feature":
            out[:, start] = np.where(np.isnan(values), float(use.fill or 0), values)
            start += 1
        elif use.role == "category":
            # A category that is not in the training split gets all zeros.
            seen = {value: place for place, value in enumerate(use.categories)}
            # A blank that is not in the training split counts as missing. Missing values get index
            # -1, so the fill value goes last.
            values_meant = [str(use.fill) if each == BLANK else each for each in before.categories]
            places = np.array([seen.get(value, -1) for value in (*values_meant, str(use.fill))])
            places = places[np.nan_to_num(values, nan=-1).astype(np.intp)]
            out[places >= 0, start + places[places >= 0]] = 1
            start += len(seen)
    return out


def _scaled_images(data: Dataset) -> Dataset:
    """Fill in missing pixels, and scale the images to bytes by the training split's range."""
    if data.train.x.dtype.kind == "f" and (missing := int(_count_missing(data).sum())):
        known = ~np.isnan(data.train.x)
        mean = data.train.x.sum(0, np.float64, where=known) / np.maximum(1, known.sum(0))
        note = f"Filled {missing:,} missing pixel values from the mean training image."
        data = data.mapped(lambda s: np.where(np.isnan(s.x), mean, s.x), notes=(*data.notes, note))
    shades = value_range(data.train.x)
    scaled = None if data.train.x.dtype == np.uint8 or shades == (0, 255) else shades
    return data.mapped(lambda split: to_pixels(split.x, shades), value_range=scaled)


def _with_high_bit_depth(data: Dataset, high_bit_depth: Mapping[str, Array]) -> Dataset:
    """Replace the placeholders of pictures of over 8 bits with their values, scaled to bytes."""

    def found(split: Split) -> dict[int, Array]:
        names = [] if split.names is None else split.names.tolist()
        return {
            row: high_bit_depth[name] for row, name in enumerate(names) if name in high_bit_depth
        }

    trained = list(found(data.train).values())
    shades = value_range(np.stack(trained)) if trained else None

    def scaled(split: Split) -> Array:
        for row, values in found(split).items():
            split.x[row] = as_bytes(values, shades)
        return split.x

    return data.mapped(scaled, value_range=shades)
