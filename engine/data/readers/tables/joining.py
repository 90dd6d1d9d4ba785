"""Several tables as one: the splits of a dataset, or the shards of a split."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from linearlens.engine.common.errors import LensError
from linearlens.engine.data.dataset import SPLIT_NAMES, SplitName
from linearlens.engine.data.readers.names import split_named
from linearlens.engine.data.readers.tables.columns import CELL_END, Column
from linearlens.engine.data.readers.tables.table import Table


def split_of(path: str) -> SplitName | None:
    """The split that a file or sheet, or else its nearest folder, is named after."""
    named = (split_named(part) for part in reversed(path.split("/")))
    # UCI pairs adult.data with adult.test.
    return next(filter(None, named), "train" if path.casefold().endswith(".data") else None)


def as_splits(paths: Collection[str]) -> dict[str, SplitName]:
    """Those of these tables that make up one dataset's splits. Empty if none do."""
    found = {path: split for path in paths if (split := split_of(path)) and not is_entry(path)}
    shards = [{re.sub(r"\d+", "", p) for p in found if found[p] == name} for name in SPLIT_NAMES]
    is_split = len(set(found.values())) > 1 or all(re.search(r"\d-of-\d", path) for path in paths)
    return found if is_split and shards[0] and max(map(len, shards)) == 1 else {}


def is_entry(path: str) -> bool:
    """Whether it is a competition's form for answers, whose labels are made up."""
    return "submission" in path.rpartition("/")[2].casefold()


def join(tables: Sequence[tuple[str, SplitName, Table]]) -> Table:
    """Columns are matched by name. One that a table lacks is empty there."""
    if len(tables) == 1:
        return tables[0][2]
    tables = sorted(tables, key=lambda each: SPLIT_NAMES.index(each[1]))
    first_name, _, first = tables[0]
    joined = Table(unit=first.unit, has_header=first.has_header, class_names=first.class_names)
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
        joined.notes += table.notes
    for column in first.columns:
        pieces = [own.get(column.name) or own.get(column.name.casefold()) for own in by_name]
        joined.columns.append(_joined_column(column, pieces, tables))
        if column is first.usual_label:
            joined.usual_label = joined.columns[-1]
    # A competition's test table has every column but the answer.
    if len(absent := [column for column in joined.columns if column.absent_from]) == 1:
        joined.usual_label = absent[0]
    return joined


def _joined_column(
    first: Column, pieces: list[Column | None], tables: Sequence[tuple[str, SplitName, Table]]
) -> Column:
    texts = []
    pictures = []
    absent = ""
    for piece, (name, _, table) in zip(pieces, tables, strict=True):
        texts.append(_with_points(piece) if piece else CELL_END * (len(table) - 1))
        pictures += (piece and piece.pictures) or [None] * len(table)
        absent = absent or ("" if piece else name)
    column = Column(first.name, first.title, CELL_END.join(texts), first.declared)
    column.absent_from = absent
    column.pictures = pictures if first.pictures else None
    return column


def _with_points(column: Column) -> str:
    """Its cells with decimal points, since each file has a decimal mark of its own."""
    if column.mark == "." or not column.is_numeric:
        return column.text
    return column.text.replace(".", "").replace(",", ".")
