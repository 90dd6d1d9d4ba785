"""From table files to a source: one table, one for each split, or the labels of pictures."""

import re
from collections.abc import Callable
from typing import TypeAlias

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, in_stages, portion
from linearlens.engine.data import files
from linearlens.engine.data.dataset import SplitName
from linearlens.engine.data.files import Damaged, File
from linearlens.engine.data.listing import listing
from linearlens.engine.data.pictures import PICTURE_SUFFIXES
from linearlens.engine.data.readers.folder_layout import is_picture, places
from linearlens.engine.data.readers.libraries import MissingReader
from linearlens.engine.data.readers.tables import arff, examples, parquet, text, workbook
from linearlens.engine.data.readers.tables.joining import is_entry, join, split_of
from linearlens.engine.data.readers.tables.label import could_be_label
from linearlens.engine.data.readers.tables.picture_labels import (
    PictureIndex,
    covers,
    with_folders,
    with_pictures,
)
from linearlens.engine.data.readers.tables.table import Table
from linearlens.engine.data.source import Reading, Source

# Lists the files around a table, which is only done if it names pictures.
Nearby: TypeAlias = Callable[[], list[File]]

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".csv.gz", ".tsv.gz", ".data", ".test"),
    *(".arff", ".arff.gz", ".parquet", *WORKBOOKS),
)
_LIST_NAME = re.compile(r"(?i)(.*labels|train|val|test)\.txt")
_MOST_TABLES_TRIED = 1_000


class SeveralFiles(LensError):
    """A folder or an archive holds more than one dataset."""


def parse(file: File, reading: Reading, progress: Progress) -> Table:
    name = file.name.casefold().removesuffix(".gz")
    with files.reading(file.name):
        if name.endswith(WORKBOOKS):
            return workbook.read(file, reading, progress)
        if name.endswith(".parquet") or file.head(4) == b"PAR1":
            read = parquet.read
        else:
            read = arff.read if arff.is_arff(file) else text.read
        return reading.remembered(("table", file.path), lambda: read(file, progress))


def read_one(file: File, nearby: Nearby, reading: Reading, progress: Progress) -> Source:
    _accept([file], reading)
    table = parse(file, reading, portion(progress, 0, 0.7))
    if _only_names_pictures(table) or "file" in (reading.options.roles or {}).values():
        found = nearby()
        if named := _attached(table, file, PictureIndex(found), reading):
            table = with_folders(named, places(found, []), [])
    return examples.read(table, reading, portion(progress, 0.7, 1))


def read_splits(tables: list[File], reading: Reading, progress: Progress) -> Source:
    _accept(tables, reading)
    parsed: list[tuple[str, SplitName, Table]] = []
    for file, stage in in_stages(_in_order(tables), portion(progress, 0, 0.5)):
        parsed.append((file.path, split_of(file.path) or "train", parse(file, reading, stage)))
    return examples.read(join(parsed), reading, portion(progress, 0.5, 1))


def read_beside(
    tables: list[File], found: list[File], reading: Reading, progress: Progress
) -> Source | None:
    """The pictures among `found`, labelled by these tables. None if no table labels them."""
    lists = [file for file in found if _LIST_NAME.fullmatch(file.name)]
    tables = tables + lists
    if not tables or reading.options.class_level is not None:
        return None
    index = PictureIndex(found)
    pictures = list(filter(is_picture, found))
    named: list[tuple[str, SplitName, Table]] = []
    for file in _in_order(tables)[:_MOST_TABLES_TRIED]:
        try:
            table = _attached(parse(file, reading, portion(progress, 0, 0)), file, index, reading)
        except (MissingReader, Damaged):
            raise
        except LensError:
            continue  # It is listed among the files that are not pictures.
        if table and not is_entry(file.path) and covers(table, pictures):
            named.append((file.path, split_of(file.path) or "train", table))
    if not any(could_be_label(column) for *_, table in named for column in table.columns):
        return None
    trained = {
        path: [c.name for c in table.columns] for path, split, table in named if split == "train"
    }
    if len(set(map(tuple, trained.values()))) > 1:
        raise SeveralFiles(
            f"Several tables label these pictures ({listing(trained)}). Open one of them."
        )
    table = with_folders(join(named), places(found, []), pictures)
    if "train" not in table.splits:
        return None
    _accept(tables, reading)
    return examples.read(table, reading, progress)


def _accept(tables: list[File], reading: Reading) -> None:
    has_sheets = any(file.ends_with(*WORKBOOKS) for file in tables)
    reading.accept("label", "roles", *(["sheet"] if has_sheets else []))


def _in_order(tables: list[File]) -> list[File]:
    return sorted(tables, key=lambda file: files.natural(file.path))


def _attached(table: Table, file: File, index: PictureIndex, reading: Reading) -> Table | None:
    if any(column.pictures for column in table.columns):
        return None
    roles = reading.options.roles or {}
    chosen = [column for column in table.columns if roles.get(column.name) == "file"]
    return with_pictures(table, file.path, index, chosen[0] if chosen else None)


def _only_names_pictures(table: Table) -> bool:
    """Whether it lists picture files and has no measurements of its own to learn from."""
    measured = [column for column in table.columns[:50] if column.is_numeric and not column.is_flag]
    cells = (column.first_cell.casefold() for column in table.columns[:50] if not column.pictures)
    return len(measured) <= 1 and any(cell.endswith(PICTURE_SUFFIXES) for cell in cells)
