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
from linearlens.engine.data.options import TEXT_OPTIONS
from linearlens.engine.data.pictures import PICTURE_SUFFIXES
from linearlens.engine.data.readers.folder_layout import is_picture, places
from linearlens.engine.data.readers.libraries import MissingReader
from linearlens.engine.data.readers.tables import examples
from linearlens.engine.data.readers.tables.joining import is_submission, join, split_of
from linearlens.engine.data.readers.tables.label import could_be_label
from linearlens.engine.data.readers.tables.picture_labels import (
    PictureIndex,
    covers,
    with_folders,
    with_pictures,
)
from linearlens.engine.data.readers.tables.table import Table
from linearlens.engine.data.source import ReadContext, Source

# Lists the files around a table. It is called only if the table names pictures.
Nearby: TypeAlias = Callable[[], list[File]]
Parse: TypeAlias = Callable[[File, ReadContext, Progress], Table]

_LIST_NAME = re.compile(r"(?i)(.*labels|train|val|test)\.txt")
_MOST_TABLES_TRIED = 1_000


class SeveralFiles(LensError):
    """A folder or an archive holds more than one dataset."""


def read_one(
    file: File, nearby: Nearby, parse: Parse, context: ReadContext, progress: Progress
) -> Source:
    table = parse(file, context, portion(progress, 0, 0.7))
    if _only_names_pictures(table) or "file" in (context.options.roles or {}).values():
        found = nearby()
        if named := _attached(table, file, PictureIndex(found), context):
            table = with_folders(named, places(found, []), [])
    return examples.read(table, context, portion(progress, 0.7, 1))


def read_splits(
    tables: list[File], parse: Parse, context: ReadContext, progress: Progress
) -> Source:
    parsed: list[tuple[str, SplitName, Table]] = []
    for file, stage in in_stages(_in_order(tables), portion(progress, 0, 0.5)):
        parsed.append((file.path, split_of(file.path) or "train", parse(file, context, stage)))
    return examples.read(join(parsed), context, portion(progress, 0.5, 1))


def read_beside(
    tables: list[File], found: list[File], parse: Parse, context: ReadContext, progress: Progress
) -> Source | None:
    """The pictures among `found`, labelled by these tables. None if no table labels them."""
    lists = [file for file in found if _LIST_NAME.fullmatch(file.name)]
    tables = tables + lists
    if not tables or context.options.class_level is not None:
        return None
    index = PictureIndex(found)
    pictures = list(filter(is_picture, found))
    named: list[tuple[str, SplitName, Table]] = []
    choices = context.choices
    for file in _in_order(tables)[:_MOST_TABLES_TRIED]:
        try:
            table = _attached(parse(file, context, portion(progress, 0, 0)), file, index, context)
        except (MissingReader, Damaged):
            raise
        except LensError:
            if context.options != context.options.without(*TEXT_OPTIONS):
                raise
            continue  # It is listed among the files that are not pictures.
        if table and not is_submission(file.path) and covers(table, pictures):
            named.append((file.path, split_of(file.path) or "train", table))
            choices = context.choices
    context.choices = choices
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
    return examples.read(table, context, progress)


def _in_order(tables: list[File]) -> list[File]:
    """Sort the training tables last, because the chooser shows the last table's guesses."""

    def place(file: File) -> tuple[bool, object]:
        return split_of(file.path) in (None, "train"), files.natural(file.path)

    return sorted(tables, key=place)


def _attached(table: Table, file: File, index: PictureIndex, context: ReadContext) -> Table | None:
    """The table with the pictures that it names attached. None if it names none, or holds them."""
    if any(column.pictures for column in table.columns):
        return None
    roles = context.options.roles or {}
    chosen = [column for column in table.columns if roles.get(column.name) == "file"]
    return with_pictures(table, file.path, index, chosen[0] if chosen else None)


def _only_names_pictures(table: Table) -> bool:
    """Whether it lists picture files and has no measurements of its own to learn from."""
    measured = [column for column in table.columns[:50] if column.is_numeric and not column.is_flag]
    cells = (column.first_cell.casefold() for column in table.columns[:50] if not column.pictures)
    return len(measured) <= 1 and any(cell.endswith(PICTURE_SUFFIXES) for cell in cells)
