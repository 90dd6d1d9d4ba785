"""Several tables as one: the splits of a dataset, or the shards of a split."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from linearlens.engine.common.errors import LensError
from linearlens.engine.data.dataset import SPLIT_NAMES, SplitName
from linearlens.engine.data.readers.names import split_named
from linearlens.engine.data.readers.tables.cells import decimal_marks, split_unit
from linearlens.engine.data.readers.tables.columns import CELL_END, Column, NumberColumn
from linearlens.engine.data.readers.tables.table import Table

# The Hugging Face Hub names shards as in train-00000-of-00002-HASH.parquet or train/0000.parquet,
# and Spark as in part-00000-ID.parquet.
_SHARD_NAME = re.compile(r"\d-of-\d|(^|/)(part-\d[^/]*|\d{4,})\.parquet$")
_SHARD_NUMBER = re.compile(r"\d+-of-\d+(-[0-9a-f]+)?|\d+")


def split_of(path: str) -> SplitName | None:
    """The split that a file or sheet, or else its nearest folder, is named after."""
    named = (split_named(part) for part in reversed(path.split("/")))
    # UCI pairs adult.data with adult.test.
    return next(filter(None, named), "train" if path.casefold().endswith(".data") else None)


def as_splits(paths: Collection[str]) -> dict[str, SplitName]:
    """The split of each table that is part of one dataset.

    It is empty if the tables are not splits.
    """
    paths = [path for path in paths if not is_submission(path)]
    stems = {path: _SHARD_NUMBER.sub("", path) for path in paths}
    are_shards = all(_SHARD_NAME.search(path) for path in paths)
    found = {path: split for path in paths if (split := split_of(path))}
    if are_shards and not found:
        found = dict.fromkeys(paths, "train")
    # Within a split, the files' names must differ only in their numbers.
    names = [{stems[path] for path in found if found[path] == split} for split in SPLIT_NAMES]
    is_split = are_shards or len(set(found.values())) > 1
    return found if is_split and names[0] and max(map(len, names)) == 1 else {}


def is_submission(path: str) -> bool:
    """Whether a file is a competition's sample submission, whose labels are made up."""
    return "submission" in path.rpartition("/")[2].casefold()


def join(tables: Sequence[tuple[str, SplitName, Table]]) -> Table:
    """Join tables into one, matching columns by name.

    A column that a table lacks is empty there.
    """
    if len(tables) == 1:
        return tables[0][2]
    tables = sorted(tables, key=lambda each: SPLIT_NAMES.index(each[1]))
    first_name, _, first = tables[0]
    joined = Table(unit=first.unit, has_header=first.has_header, class_names=first.class_names)
    joined.nested_shape = first.nested_shape
    by_name = [{column.name: column for column in table.columns} for _, _, table in tables]
    for (name, split, table), own in zip(tables, by_name, strict=True):
        own |= {c.name.casefold(): c for c in table.columns if c.name.casefold() not in own}
        if not table.has_header and len(table.columns) != len(first.columns):
            raise LensError(
                f"{name} has {len(table.columns)} columns and {first_name} has "
                f"{len(first.columns)}. Give both a header, so that they can be matched."
            )
        joined.lines += table.lines
        joined.origins += [name] * len(table)
        joined.splits += [split] * len(table)
        joined.skipped += [replace(each, item=f"{name} {each.item}") for each in table.skipped]
        joined.notes += [note for note in table.notes if note not in joined.notes]
    for column in first.columns:
        parts = [own.get(column.name) or own.get(column.name.casefold()) for own in by_name]
        joined.columns.append(_joined_column(column, parts, tables))
        if column is first.usual_label:
            joined.usual_label = joined.columns[-1]
    # A competition's test table has every column but the answer.
    if len(absent := [column for column in joined.columns if column.absent_from]) == 1:
        joined.usual_label = absent[0]
    return joined


def _joined_column(
    first: Column, parts: list[Column | None], tables: Sequence[tuple[str, SplitName, Table]]
) -> Column:
    if isinstance(first, NumberColumn) and all(
        part or table.is_sparse for part, (*_, table) in zip(parts, tables, strict=True)
    ):
        numbers = [
            part.numbers if part else np.zeros(len(table))
            for part, (*_, table) in zip(parts, tables, strict=True)
        ]
        return NumberColumn(first.name, first.title, np.concatenate(numbers))
    texts = []
    pictures = []
    absent = ""
    for part, (name, _, table) in zip(parts, tables, strict=True):
        texts.append(_with_points(part) if part else CELL_END * (len(table) - 1))
        pictures += (part and part.pictures) or [None] * len(table)
        absent = absent or ("" if part else name)
    column = first.with_text(CELL_END.join(texts))
    column.absent_from = absent
    column.pictures = pictures if first.pictures else None
    return column


def _with_points(column: Column) -> str:
    """The column's text with decimal points, since each file has a decimal mark of its own."""
    if column.mark == "." or not column.is_numeric:
        return column.text

    def converted(cell: str) -> str:
        # The point in a stray 1.5 marks decimals, so it must not be dropped as that in 1.500 is.
        if "." in cell and decimal_marks(split_unit(cell)[0]) == {"."}:
            return cell
        return cell.replace(".", "").replace(",", ".")

    return CELL_END.join(map(converted, column.cells()))
