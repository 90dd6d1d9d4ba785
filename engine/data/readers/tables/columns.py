"""One column of a table, read as numbers or as classes."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from linearlens.engine.common.arrays import Array, Ints
from linearlens.engine.data import limits
from linearlens.engine.data.files import File, natural
from linearlens.engine.data.readers.tables.cells import (
    LIKE_GAPS,
    MISSING,
    class_key,
    class_name,
    is_number,
    title_key,
    to_number,
)

CELL_END = "\x00"
_MOST_STRAY_WORDS = 20
_MOST_LEVELS = 12


class Column:
    """`name` is unique and never empty; `title` is what the header says.

    The cells are kept as one string, which takes a fraction of the memory of a list.
    """

    def __init__(self, name: str, title: str, text: str, declared: Sequence[str] = ()) -> None:
        self.name = name
        self.title = title
        self.text = text
        self.key = title_key(title)
        # The classes, where the file's format lists them.
        self.declared = tuple(declared)
        self._rows = text.count(CELL_END) + 1
        # Set once the whole table has been seen.
        self.mark = "."
        # Each row's picture, where the cells name or hold them.
        self.pictures: list[File | None] | None = None
        # One of the joined tables that lacks this column.
        self.absent_from = ""

    def cells(self) -> list[str]:
        return [cell.strip() for cell in self.text.split(CELL_END)]

    def first_cells(self, count: int) -> list[str]:
        return [cell.strip() for cell in self.text[: 200 * count].split(CELL_END, count)[:count]]

    @property
    def first_cell(self) -> str:
        return self.text.partition(CELL_END)[0].strip()

    @property
    def is_blank(self) -> bool:
        return not self.text.replace(CELL_END, "").strip()

    @cached_property
    def _digits(self) -> Array | None:
        """The quick way through pixel columns, which hold nothing but digits."""
        spaced = self.text.encode().replace(CELL_END.encode(), b" ")
        if " " in self.text or spaced.translate(None, b"0123456789 ") or self.is_blank:
            return None
        values = np.fromstring(spaced, np.int64, sep=" ")
        return values.astype(np.uint8) if len(values) == self._rows and values.max() < 256 else None

    def marked_cells(self) -> list[str]:
        """The first numbers that show a point or a comma."""
        if "." not in self.text and "," not in self.text:
            return []
        marked = [cell for cell in self.cells() if "." in cell or "," in cell]
        return [cell for cell in marked[:200] if is_number(cell)]

    @cached_property
    def numbers(self) -> Array:
        """NaN where a cell is not a usable number."""
        if self._digits is not None:
            return self._digits
        cells = self.cells()
        values = None
        if self.mark == "." and "_" not in self.text:
            with suppress(ValueError):
                values = np.array([cell or "nan" for cell in cells], np.float64)
        if values is None:
            parsed = {cell: to_number(cell, self.mark) for cell in set(cells)}
            values = np.array([parsed[cell] for cell in cells])
        return np.where(np.abs(values) < limits.LARGEST_VALUE, values, np.nan)

    def strays(self) -> dict[int, str]:
        """The cells that are neither numbers nor gaps, by row."""
        rows = np.flatnonzero(np.isnan(self.numbers)).tolist()
        cells = self.cells() if rows else []
        return {row: cells[row] for row in rows if cells[row].casefold() not in MISSING}

    @cached_property
    def is_numeric(self) -> bool:
        """A stray word is a gap. Many are codes, and a "5more" among 2, 3 and 4 is a level."""
        known = self.numbers[~np.isnan(self.numbers)]
        words = Counter(map(str.casefold, self.strays().values()))
        share = len(known) / max(len(known) + words.total(), 1)
        recurs = max(words.values(), default=0) >= max(2, self._rows / 50)
        if self.declared or not len(known) or (recurs and len(np.unique(known)) <= _MOST_LEVELS):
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
        return self.is_whole and bool(np.isin(self.numbers, (0, 1)).all())

    @cached_property
    def is_varied(self) -> bool:
        """Whether the first cells alone hold too many values for classes, as names and IDs do."""
        cells = set(self.first_cells(2 * limits.MAX_CLASSES))
        if len(cells) <= limits.MAX_CLASSES:
            return False
        return len({class_key(class_name(cell)) for cell in cells} - {""}) > limits.MAX_CLASSES

    def classes(self, gaps: Sequence[str] = ()) -> tuple[list[str], Ints]:
        """The values in natural order, and each row's index among them, or -1 for a gap."""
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
        found = sizes.keys() - {"", *gaps} - self._rare_gaps(sizes)
        ordered = [name for name in self.declared if name in found]
        # Plain integers sort as numbers, which puts -2 before -1.
        plain = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in found)
        ordered += sorted(found - set(ordered), key=int if plain else natural)
        index = {name: number for number, name in enumerate(ordered)}
        code = {cell: index.get(name, -1) for cell, name in names.items()}
        return ordered, np.array([code[cell] for cell in cells], np.int64)

    def _rare_gaps(self, sizes: Counter[str]) -> set[str]:
        """The spellings of a gap that are not common enough to be classes."""
        others = [count for name, count in sizes.items() if name and name not in LIKE_GAPS]
        if self.is_numeric or not others:
            return LIKE_GAPS
        least = max(3, min(others) / 2, self._rows / (20 * len(others)))
        return {name for name in LIKE_GAPS if sizes[name] < least} - set(self.declared)

    @cached_property
    def class_sizes(self) -> list[int]:
        codes = self.classes()[1] if self._digits is None else self._digits
        return [count for count in np.bincount(codes[codes >= 0]).tolist() if count]
