"""A table's rows as labelled examples: measurements, pixels, or the pictures that it names."""

import math
import re
from dataclasses import replace

import numpy as np

from linearlens.engine.common.arrays import Array, Ints
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, portion
from linearlens.engine.data import limits
from linearlens.engine.data.dataset import BLANK, SPLIT_NAMES, ColumnUse, Skipped, Split
from linearlens.engine.data.files import File
from linearlens.engine.data.listing import listing
from linearlens.engine.data.options import Role
from linearlens.engine.data.readers import image_folder, labelled
from linearlens.engine.data.readers.folder_layout import LabelledFile
from linearlens.engine.data.readers.folding import Shape, choose_folding, guess_shape, square_shape
from linearlens.engine.data.readers.names import split_named
from linearlens.engine.data.readers.tables.columns import Column, Use
from linearlens.engine.data.readers.tables.label import is_pixel_name
from linearlens.engine.data.readers.tables.roles import assign, given_roles
from linearlens.engine.data.readers.tables.table import Table
from linearlens.engine.data.source import ReadContext, Source

# A label of more characters than this is free text.
LONGEST_CLASS_NAME = 200


def read(table: Table, context: ReadContext, progress: Progress) -> Source:
    for number, column in enumerate(table.columns):
        progress(0.1 * number / len(table.columns))
        _ = column.is_numeric  # Parse and cache now, while the user can cancel.
    chosen = given_roles(table.columns, context.options.without("label"))
    _refuse_packed_pictures([c for c in table.columns if chosen.get(c) != "left-out"])
    uses = assign(table, context)

    def having(*roles: Role) -> list[Column]:
        return [column for column, use in uses.items() if use.role in roles]

    names, y = _classes(having("label"), table)
    splits = _splits(having("split"), table)
    skipped = [Skipped(column.name, uses[column].reason, "column") for column in having("left-out")]
    skipped += table.skipped
    skipped += [table.skip(row, "no label") for row in np.flatnonzero(y < 0).tolist()]
    if files := having("file"):
        if inputs := having("feature", "category") or files[1:]:
            raise LensError(
                f"The examples are the pictures in {files[0].name!r}, so column "
                f"{inputs[0].name!r} cannot be used too. Leave one of them out."
            )
        items = _pictures(files[0], table, [names[k] if k >= 0 else "" for k in y], splits, skipped)
        source = image_folder.load(items, names, skipped, context, portion(progress, 0.1, 1))
        columns = tuple(ColumnUse(column.name, use.role) for column, use in uses.items())
        source = replace(source, columns=columns)
    else:
        source = _measured(table, uses, Source(names, {}, tuple(skipped)), y, splits, context)
    label = listing(column.name for column in having("label"))
    return replace(source, label_column=label, notes=(*table.notes, *source.notes))


def _refuse_packed_pictures(columns: list[Column]) -> None:
    """Refuse a column with a picture in each cell, as in FER-2013, instead of skipping it."""
    for column in columns:
        values = column.first_cell.strip("[]").replace(",", " ").split()
        if square_shape(len(values)) and all(map(str.isdecimal, values)):
            raise LensError(
                f"Column {column.name!r} holds a whole picture in each cell. "
                "Give each pixel a column of its own."
            )


def _classes(labels: list[Column], table: Table) -> tuple[list[str], Ints]:
    """The class names, and each row's index among them or -1."""
    if len(labels) > 1:
        return _one_hot(labels, table)
    column = labels[0]
    names, y = _categories(column) if column.is_tick else column.classes()
    if not names:
        raise LensError(f"No row has a label in column {column.name!r}.")
    if column.is_numeric and not column.is_whole and len(names) > max(10, len(y) / 10):
        raise LensError(f"Column {column.name!r} holds measurements, not classes.")
    if max(map(len, names)) > LONGEST_CLASS_NAME:
        raise LensError(f"Column {column.name!r} holds text that is too long for class names.")
    limits.check(len(names), limits.MAX_CLASSES, "classes", "Is the label a measurement or an ID?")
    if column is table.usual_label and table.class_names:
        names = labelled.index_labels(np.array(names, float), table.class_names)[0]
    return names, y


def _one_hot(labels: list[Column], table: Table) -> tuple[list[str], Ints]:
    names = [column.name for column in labels]
    flags = np.nan_to_num(np.column_stack([column.numbers for column in labels]))
    if not all(column.is_numeric for column in labels) or not np.isin(flags, (0, 1)).all():
        raise LensError(
            f"Only one column can be the label, unless all are 0 or 1: {listing(names)}."
        )
    if len(several := np.flatnonzero(flags.sum(axis=1) > 1)):
        raise LensError(
            f"The data is multi-label: {table.place(several[0])} has more than one class, and a "
            "linear classifier needs exactly one."
        )
    return names, np.where(flags.any(axis=1), flags.argmax(axis=1), -1)


def _splits(columns: list[Column], table: Table) -> Ints:
    """Each row's index in SPLIT_NAMES. If clues disagree, test beats val, and val beats train."""
    splits = np.zeros(len(table), np.int64)
    splits[: len(table.splits)] = [SPLIT_NAMES.index(split) for split in table.splits]
    for column in columns:
        if column.is_flag and (flagged := split_named(column.title) or split_named(column.key[2:])):
            on, off = (0, 2) if flagged == "train" else (SPLIT_NAMES.index(flagged), 0)
            splits = np.maximum(splits, np.where(column.numbers == 1, on, off))
            continue
        names, codes = column.classes()
        if unknown := [name for name in names if not split_named(name)]:
            raise LensError(
                f"Column {column.name!r} gives the splits, but {unknown[0][:40]!r} is none of "
                "train, val and test. Rename that value, or give the column another role."
            )
        places = [SPLIT_NAMES.index(split_named(name) or "train") for name in names]
        splits = np.maximum(splits, np.array([*places, 0])[codes])
    return splits


def _pictures(
    column: Column, table: Table, labels: list[str], splits: Ints, skipped: list[Skipped]
) -> list[LabelledFile]:
    if column.pictures is None:
        raise LensError(f"Column {column.name!r} names no pictures that are beside the table.")
    items: dict[File, LabelledFile] = {}
    for row, (file, cell) in enumerate(zip(column.pictures, column.cells(), strict=True)):
        if not labels[row]:
            continue
        if file is None:
            skipped.append(table.skip(row, f"no one picture is called {cell[:60]!r}"))
            continue
        item = LabelledFile(file, SPLIT_NAMES[splits[row]], labels[row])
        if (other := items.setdefault(file, item)).label != item.label:
            raise LensError(
                f"The data is multi-label: {file.path} is both {other.label} and {item.label}, "
                "and a linear classifier needs exactly one."
            )
        items[file] = max(other, item, key=lambda each: SPLIT_NAMES.index(each.split))
    return list(items.values())


def _measured(
    table: Table,
    uses: dict[Column, Use],
    source: Source,
    y: Ints,
    splits: Ints,
    context: ReadContext,
) -> Source:
    """Add the examples to `source`, for a table that holds their values itself."""
    inputs = [column for column, use in uses.items() if use.role in ("feature", "category")]
    if not inputs:
        reasons = listing(f"{c.name} is {use.reason}" for c, use in uses.items() if use.reason)
        raise LensError(
            f"The table has no columns to learn from{': ' if reasons else ''}{reasons}."
        )
    skipped = list(source.skipped)
    values = {}
    columns = {column: ColumnUse(column.name, use.role) for column, use in uses.items()}
    for column in inputs:
        if column.absent_from and np.any(y[np.array(table.origins) == column.absent_from] >= 0):
            raise LensError(f"{column.absent_from} has no column {column.name!r}.")
        if uses[column].role == "category":
            categories, codes = _categories(column)
            columns[column] = ColumnUse(column.name, "category", tuple(categories))
            values[column] = np.where(codes < 0, np.nan, codes)
        elif np.isnan(column.numbers).all():
            raise LensError(f"Column {column.name!r} has no numbers. Make it a category instead.")
        else:
            columns[column] = ColumnUse(column.name, "feature", unit=column.unit)
            values[column] = column.numbers
            skipped += [
                table.skip(row, f"{cell[:40]!r} in {column.name} is not a usable number", "value")
                for row, cell in column.strays().items()
                if y[row] >= 0
            ]

    features = [column for column in inputs if uses[column].role == "feature"]
    x = _as_pictures(features, table, context)
    if x is None:
        x = np.stack(list(values.values()), axis=1, dtype=np.float64)
    else:
        for column in inputs:
            if columns.pop(column).role == "category":
                skipped.append(Skipped(column.name, "not used beside pixels", "column"))
    rows = {name: (splits == number) & (y >= 0) for number, name in enumerate(SPLIT_NAMES)}
    parts = {name: Split(np.ascontiguousarray(x[own]), y[own]) for name, own in rows.items()}
    return replace(source, parts=parts, skipped=tuple(skipped), columns=tuple(columns.values()))


def _categories(column: Column) -> tuple[list[str], Ints]:
    """A column's category names and each cell's code.

    Unlike in `Column.classes`, a blank cell is a category too, since it often means "none".
    """
    names, codes = column.classes(missing=["?"])
    is_blank = np.array([not cell for cell in column.cells()])
    if column.is_tick:
        return [names[0], BLANK], is_blank.astype(np.int64)
    if is_blank.any():
        names += [BLANK] * (BLANK not in names)
        codes = np.where(is_blank, names.index(BLANK), codes)
    return names, codes


def _as_pictures(features: list[Column], table: Table, context: ReadContext) -> Array | None:
    """These columns as (N, H, W, C) pictures, or None if they are not pixels."""
    if not features:
        return None
    rows = np.stack([column.numbers for column in features]).T
    # uint8 is assumed to run to 255, but the classic 8 × 8 digits only reach 16.
    rows = rows.astype(np.int16) if rows.dtype == np.uint8 else rows
    nested = table.nested_shape
    if nested and math.prod(nested) == len(features) and context.options.picture_shape is None:
        return labelled.channels_last(rows.reshape(-1, *nested))

    def guess() -> Shape:
        titles = [column.title for column in features]
        if all(re.match(r"(?i)pi?x.*\d", title) for title in titles):
            return square_shape(len(features), smallest=2)
        # R calls columns that have no names V1, V2 and so on.
        unnamed = all(re.fullmatch(r"(V\d+)?", title) or is_pixel_name(title) for title in titles)
        return guess_shape(rows) if unnamed else ()

    folding = choose_folding(rows, context, guess)
    return folding.apply(rows) if folding else None
