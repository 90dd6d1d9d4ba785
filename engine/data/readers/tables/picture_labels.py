"""A table beside pictures, which gives their labels by file name."""

from collections import defaultdict
from copy import copy
from dataclasses import replace

from linearlens.engine.data.dataset import SPLIT_NAMES, Skipped
from linearlens.engine.data.files import File, clean_name
from linearlens.engine.data.readers.folder_layout import FilePlace, is_picture
from linearlens.engine.data.readers.tables.columns import CELL_END, Column
from linearlens.engine.data.readers.tables.joining import split_of
from linearlens.engine.data.readers.tables.table import Table, column_names

_TRIED_CELLS = 200
# If more pictures than this share a name, searching them for every row would be too slow.
MOST_WITH_ONE_NAME = 1000


class PictureIndex:
    """Finds a picture by its path or any trailing part of that, with or without the suffix."""

    def __init__(self, files: list[File]) -> None:
        self._named: dict[str, list[File]] = defaultdict(list)
        for file in filter(is_picture, files):
            for start in range(len(file.parts)):
                path = "/".join(file.parts[start:]).casefold()
                self._named[path].append(file)
                self._named[path.rpartition(".")[0]].append(file)

    def find(self, cell: str, table: str) -> File | None:
        """The picture that a cell names.

        Of several with that name, it is the one in the table's folder or split.
        """
        parts = clean_name(cell).casefold().replace("\\", "/").split("/")
        # The cell may be a full path on another computer, so try ever shorter endings.
        ends = ("/".join(parts[start:]) for start in range(len(parts)))
        found = next(filter(None, map(self._named.get, ends)), [])
        if 1 < len(found) <= MOST_WITH_ONE_NAME:
            folder = table.rpartition("/")[0]
            beside = [file for file in found if file.path.rpartition("/")[0] == folder]
            split = split_of(table) or "train"
            found = beside or [file for file in found if split_of(file.path) == split]
        return found[0] if len(found) == 1 else None


def with_pictures(
    table: Table, path: str, index: PictureIndex, column: Column | None
) -> Table | None:
    """The table with its pictures attached to `column`, or to the one that names most of them."""

    def matches(candidate: Column) -> int:
        cells = set(candidate.first_cells(_TRIED_CELLS))
        return len({index.find(cell, path) for cell in cells} - {None})

    # Numbers match pictures called 1.png by chance, so words go first.
    best = column or max(table.columns[:50], key=lambda c: (matches(c), not c.is_numeric))
    if not column and 4 * matches(best) <= min(len(table), _TRIED_CELLS):
        return None
    named = copy(best)
    named.pictures = [index.find(cell, path) for cell in best.cells()]
    if not any(named.pictures):
        return None
    return replace(table, columns=[named if each is best else each for each in table.columns])


def covers(table: Table, pictures: list[File]) -> bool:
    """Whether the table names at least half of the pictures in the folders that it refers to."""
    listed = _listed(table)
    folders = {file.folders for file in listed}
    return 2 * len(listed) >= sum(file.folders in folders for file in pictures)


def with_folders(table: Table, places: list[FilePlace], files: list[File]) -> Table:
    """Adds what the folders say: the splits, and a column of their names that may be the label."""
    pictures = next(column.pictures for column in table.columns if column.pictures)
    by_file = {place.file: place for place in places}
    own = [by_file.get(file) if file else None for file in pictures]
    given = table.splits or ["train"] * len(table)
    splits = [
        max(split, place.split if place else split, key=SPLIT_NAMES.index)
        for split, place in zip(given, own, strict=True)
    ]
    folders = [place.folders[0] if place and place.folders else "" for place in own]
    columns = list(table.columns)
    if len(set(folders) - {""}) > 1:
        name, _ = column_names([*(column.name for column in columns), "folder"])[-1]
        columns.insert(0, Column(name, name, CELL_END.join(folders)))
    listed = _listed(table)
    unlisted = [Skipped(f.path, "not in the table of labels") for f in files if f not in listed]
    return replace(table, columns=columns, splits=splits, skipped=table.skipped + unlisted)


def _listed(table: Table) -> set[File]:
    return {file for column in table.columns for file in column.pictures or () if file}
