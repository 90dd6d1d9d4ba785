"""One column of a table, read as numbers or as classes."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linearlens.engine.common.arrays import Array, Ints
from linearlens.engine.data import limits
from linearlens.engine.data.files import File, natural
from linearlens.engine.data.options import Role
from linearlens.engine.data.readers.tables.cells import (
    MISSING,
    MISSING_MARKERS,
    class_key,
    class_name,
    is_number,
    split_unit,
    title_key,
    to_number,
)

# Separates the cells in a column's text.
CELL_END = "\x00"
_MOST_STRAY_WORDS = 20
_MOST_LEVELS = 12


class Use(NamedTuple):
    """A column's role, with the reason if it is left out."""

    role: Role
    reason: str = ""


class Column:
    """One column of a table. `name` is unique and never empty; `title` is what the header says.

    The cells are kept as one string, which takes a fraction of the memory of a list.
    """

    def __init__(self, name: str, title: str, text: str, declared: Sequence[str] = ()) -> None:
        self.name = name
        self.title = title
        self.text = text
        self.key = title_key(title)
        # The categories and the role, where the file's format declares them.
        self.declared = tuple(declared)
        self.declared_use: Use | None = None
        # Whether its values are categories even though they may look like numbers.
        self.is_categorical = bool(declared)
        # The decimal mark, which is set once the whole table has been seen.
        self.mark = "."
        self.is_mark_fixed = False
        # Each row's picture, where the cells name or hold them.
        self.pictures: list[File | None] | None = None
        # The name of a joined table that lacks this column, if there is one.
        self.absent_from = ""

    @cached_property
    def _rows(self) -> int:
        return self.text.count(CELL_END) + 1

    def with_text(self, text: str) -> "Column":
        """A column of the same name and kind with other cells."""
        column = Column(self.name, self.title, text, self.declared)
        column.declared_use = self.declared_use
        column.is_categorical = self.is_categorical
        return column

    def take(self, rows: list[int]) -> "Column":
        cells = self.text.split(CELL_END)
        column = self.with_text(CELL_END.join([cells[row] for row in rows]))
        column.mark = self.mark
        column.is_mark_fixed = self.is_mark_fixed
        return column

    def cells(self) -> list[str]:
        return [cell.strip() for cell in self.text.split(CELL_END)]

    @cached_property
    def units(self) -> set[str]:
        """The units in its cells, if several of the first ones are a number with a unit."""
        first = {cell for cell in self.first_cells(200) if cell.casefold() not in MISSING}
        # One such value among plain numbers, as `5more` is, shows no unit.
        if sum(bool(split_unit(cell)[1]) for cell in first) <= min(2, len(first) / 2):
            return set()
        found = sorted({split_unit(cell)[1] for cell in set(self.cells())} - {""})
        return set({unit.casefold(): unit for unit in found}.values())

    @property
    def unit(self) -> str:
        """The unit of its numbers, if that is the same throughout."""
        return min(self.units) if self._digits is None and len(self.units) == 1 else ""

    def cells_without_unit(self) -> list[str]:
        return [split_unit(cell)[0] for cell in self.cells()] if self.unit else self.cells()

    @cached_property
    def is_tick(self) -> bool:
        """Whether each cell is either blank or the same mark, such as `x`, `yes` or `1`."""
        if self._digits is not None or self.absent_from or self.declared:
            return False
        if len({cell.casefold() for cell in self.first_cells(200)}) > 4:
            return False
        cells = Counter(self.cells())
        blanks = cells.pop("", 0)
        marks = {class_name(cell).casefold() for cell in cells}
        is_one_mark = len(marks) == 1 and not marks & MISSING and cells.total() > 1
        return bool(blanks) and is_one_mark and (marks == {"1"} or not is_number(min(marks)))

    def first_cells(self, count: int) -> list[str]:
        return [cell.strip() for cell in self.text[: 200 * count].split(CELL_END, count)[:count]]

    @property
    def first_cell(self) -> str:
        return self.text[:100_000].partition(CELL_END)[0].strip()

    @property
    def is_blank(self) -> bool:
        return not self.text.replace(CELL_END, "").strip()

    @cached_property
    def _digits(self) -> Array | None:
        """A fast path for pixels: the cells as uint8 if all are integers 0–255, else None."""
        spaced = self.text.encode().replace(CELL_END.encode(), b" ")
        if " " in self.text or spaced.translate(None, b"0123456789 ") or self.is_blank:
            return None
        values = np.fromstring(spaced, np.int64, sep=" ")
        return values.astype(np.uint8) if len(values) == self._rows and values.max() < 256 else None

    def marked_cells(self) -> list[str]:
        """The numbers among the first 200 cells that contain a point or a comma."""
        if "." not in self.text and "," not in self.text:
            return []
        marked = [cell for cell in self.cells_without_unit() if "." in cell or "," in cell]
        return [cell for cell in marked[:200] if is_number(cell)]

    @cached_property
    def numbers(self) -> Array:
        """The cells as numbers, with NaN where a cell is not a usable number."""
        if self._digits is not None:
            return self._digits
        cells = self.cells_without_unit()
        values = None
        if self.mark == "." and "_" not in self.text:
            with suppress(ValueError):
                values = np.array([cell or "nan" for cell in cells], np.float64)
        if values is None:
            parsed = {cell: to_number(cell, self.mark, self.is_mark_fixed) for cell in set(cells)}
            values = np.array([parsed[cell] for cell in cells])
        return np.where(np.abs(values) < limits.LARGEST_VALUE, values, np.nan)

    def strays(self) -> dict[int, str]:
        """The cells that are neither numbers nor missing values, by row."""
        rows = np.flatnonzero(np.isnan(self.numbers)).tolist()
        cells = self.cells() if rows else []
        return {row: cells[row] for row in rows if cells[row].casefold() not in MISSING}

    @cached_property
    def is_numeric(self) -> bool:
        """Whether it holds numbers, with at most a few stray words that count as missing values.

        A word that recurs among a few numbers, as `5more` does among 2, 3 and 4, is a category.
        """
        if self.is_categorical:
            return False
        known = self.numbers[~np.isnan(self.numbers)]
        words = Counter(map(str.casefold, self.strays().values()))
        share = len(known) / max(len(known) + words.total(), 1)
        recurs = max(words.values(), default=0) >= max(2, self._rows / 50)
        if not len(known) or (recurs and len(np.unique(known)) <= _MOST_LEVELS):
            return False
        most_words = _MOST_STRAY_WORDS if share > 0.6 else 2 if recurs else 0
        return share >= 0.9 or len(words) <= most_words

    @cached_property
    def is_whole(self) -> bool:
        if self._digits is not None:
            return self.is_numeric
        return self.is_numeric and not np.any(self.numbers[~np.isnan(self.numbers)] % 1)

    @property
    def is_flag(self) -> bool:
        """Whether every cell is 0 or 1."""
        return self.is_whole and bool(np.isin(self.numbers, (0, 1)).all())

    @cached_property
    def is_varied(self) -> bool:
        """Whether the first cells alone hold too many values for classes, as names and IDs do."""
        cells = set(self.first_cells(2 * limits.MAX_CLASSES))
        if len(cells) <= limits.MAX_CLASSES:
            return False
        return len({class_key(class_name(cell)) for cell in cells} - {""}) > limits.MAX_CLASSES

    def classes(self, missing: Sequence[str] = ()) -> tuple[list[str], Ints]:
        """The values in natural order, and each row's index among them, or -1 if missing."""
        if self._digits is not None and not self.declared:
            values, codes = np.unique(self._digits, return_inverse=True)
            return list(map(str, values.tolist())), codes
        cells = self.cells()
        spellings = {class_key(name): name for name in self.declared}
        names: dict[str, str] = {}
        sizes: Counter[str] = Counter()
        for cell, count in Counter(cells).most_common():
            name = cell if cell in self.declared else class_name(cell)
            names[cell] = (
                name if name in self.declared else spellings.setdefault(class_key(name), name)
            )
            sizes[names[cell]] += count
        found = sizes.keys() - {"", *missing} - self._missing_markers(sizes)
        ordered = [name for name in self.declared if name in found]
        # Plain integers sort as numbers, which puts -2 before -1.
        plain = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in found)
        ordered += sorted(found - set(ordered), key=int if plain else natural)
        index = {name: number for number, name in enumerate(ordered)}
        code = {cell: index.get(name, -1) for cell, name in names.items()}
        return ordered, np.array([code[cell] for cell in cells], np.int64)

    def _missing_markers(self, sizes: Counter[str]) -> set[str]:
        """The markers such as NA that are too rare in this column to be classes."""
        others = [count for name, count in sizes.items() if name and name not in MISSING_MARKERS]
        if self.is_numeric or self.declared or not others:
            return MISSING_MARKERS - set(self.declared)
        least = max(3, min(others) / 2, self._rows / (20 * len(others)))
        return {name for name in MISSING_MARKERS if sizes[name] < least}

    @cached_property
    def class_sizes(self) -> list[int]:
        codes = self.classes()[1] if self._digits is None else self._digits
        return [count for count in np.bincount(codes[codes >= 0]).tolist() if count]


class NumberColumn(Column):
    """A column that its file stores as numbers, such as one element of a Parquet vector."""

    def __init__(self, name: str, title: str, values: Array) -> None:
        super().__init__(name, title, "")
        # Text is made only if the user turns the column into the label or a category.
        del self.text
        self._rows = len(values)
        self._digits = None
        self.numbers = np.where(np.abs(values) < limits.LARGEST_VALUE, values, np.nan)
        self.is_numeric = True
        self.is_tick = False
        self.units = set()
        self.declared_use = Use("feature")

    @cached_property
    def text(self) -> str:  # type: ignore[override]
        return CELL_END.join(_spelt(self.numbers))

    def first_cells(self, count: int) -> list[str]:
        return _spelt(self.numbers[:count])

    @property
    def first_cell(self) -> str:
        return self.first_cells(1)[0]

    def strays(self) -> dict[int, str]:
        return {}

    @cached_property
    def class_sizes(self) -> list[int]:
        known = self.numbers[~np.isnan(self.numbers)]
        return list(np.unique(known, return_counts=True)[1].tolist())


def _spelt(numbers: Array) -> list[str]:
    return [repr(number).removesuffix(".0") for number in numbers.tolist()]
