"""The tables that Export data writes, which must load again with the very same names.

They end with the columns `label` and `split`. An apostrophe marks each name that a spreadsheet
would run as a formula, or that our own reader would take for something else.
"""

import re
from collections import Counter
from collections.abc import Collection

from linearlens.engine.common.spreadsheets import as_text
from linearlens.engine.data.dataset import SPLIT_NAMES
from linearlens.engine.data.files import natural
from linearlens.engine.data.readers.tables.cells import MISSING, class_key, class_name
from linearlens.engine.data.readers.tables.columns import CELL_END, Column, Use

LAST_TITLES = ("label", "split")


def class_cells(names: Collection[str]) -> dict[str, str]:
    """The cell that stands for each class in an exported table."""
    spellings = Counter(map(class_key, names))

    def needs_mark(name: str) -> bool:
        is_tidied = class_name(name) != name or spellings[class_key(name)] > 1
        is_altered = is_tidied or name.casefold() in MISSING or re.match(r"'|0\d", name)
        return bool(is_altered) or as_text(name) != name

    return {name: f"'{name}" if needs_mark(name) else name for name in names}


def read_as_exported(columns: list[Column]) -> None:
    """If the table is one of our exports, declare its label column and remove the apostrophes."""
    if tuple(column.title for column in columns[-2:]) != LAST_TITLES:
        return
    *features, label, split = columns
    if not set(split.cells()) <= set(SPLIT_NAMES):
        return
    for column in features:
        if as_text(column.name[1:]) == column.name:
            column.name = column.name[1:]
    # The column is replaced instead of edited, because it caches results from its cells.
    columns[-2] = _unmarked(label)
    columns[-2].declared_use = Use("label")


def _unmarked(label: Column) -> Column:
    cells = label.cells()
    names = {cell: cell.removeprefix("'") for cell in set(cells)}
    expected = class_cells(set(names.values()))
    marked = [cell for cell in names if cell.startswith("'")]
    # Another program's apostrophes are part of its names.
    if not marked or any(expected[names[cell]] != cell for cell in marked):
        return label
    are_integers = all(re.fullmatch(r"[+-]?[0-9]{1,18}", name) for name in expected)
    declared = sorted(sorted(expected), key=int if are_integers else natural)
    return Column(label.name, label.title, CELL_END.join(map(names.__getitem__, cells)), declared)
