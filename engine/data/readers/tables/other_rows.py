"""The rows of a table that are not examples: further header rows, remarks, totals and averages.

Both rules rest on odd words. A word is odd if its column is otherwise numbers, or otherwise
categories that repeat.
"""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import takewhile

import numpy as np

from linearlens.engine.data.readers.tables.cells import MISSING, class_key, is_number
from linearlens.engine.data.readers.tables.table import Table

_STATISTIC = re.compile(
    r"((grand|sub|overall|column) ?)?(totals?|sums?|averages?|avg|means?|median|mode|count|range"
    r"|variance|var|min(imum)?|max(imum)?|sd|std|st(an)?d(ard)?\W*(dev(iation)?|error)|stdev)\W*",
    re.IGNORECASE,
)
_MOST_HEADER_ROWS = 4
_MOST_SUMMARY_ROWS = 20


def without_other_rows(table: Table) -> Table:
    """The table with only its examples. The other rows are listed as skipped."""
    words = _Words(table)
    reasons = dict.fromkeys(_summary_rows(table, words), "a row of totals or averages")
    reasons |= dict.fromkeys(_heading_rows(table, words), "a row of headings or remarks")
    if not reasons or len(reasons) == len(table):
        return table
    kept = [row for row in range(len(table)) if row not in reasons]
    return replace(
        table,
        columns=[column.take(kept) for column in table.columns],
        lines=[table.lines[row] for row in kept],
        skipped=table.skipped + [table.skip(row, reasons[row]) for row in sorted(reasons)],
    )


class _Words:
    """What each row holds, compared with the rest of its columns."""

    def __init__(self, table: Table) -> None:
        rows = len(table)
        # For each row, how many of its cells are numbers, and how many are repeated categories.
        self.numbers = np.zeros(rows, np.int32)
        self.categories = np.zeros(rows, np.int32)
        # For each row that has any, how many of its words are odd, and how many among numbers.
        self.odd: Counter[int] = Counter()
        self.odd_among_numbers: Counter[int] = Counter()
        # For each row, its words that stand nowhere else in their columns.
        self.unique: dict[int, list[str]] = defaultdict(list)
        self.subtotals: set[int] = set()
        for column in table.columns:
            if column.is_numeric:
                self.numbers += ~np.isnan(column.numbers)
                self._add_strays(column.strays(), rows)
            else:
                self._add_text(column.cells())

    def _add_strays(self, strays: dict[int, str], rows: int) -> None:
        counts = Counter(strays.values())
        for row, word in strays.items():
            # A common word, such as "unknown", only stands for a missing value.
            if counts[word] <= max(1, rows / 50):
                self.odd[row] += 1
                self.odd_among_numbers[row] += 1
                self.unique[row].append(word)

    def _add_text(self, cells: list[str]) -> None:
        counts = Counter(cells)
        repeated = {cell for cell, n in counts.items() if n > 1 and cell.casefold() not in MISSING}
        is_repeated = np.array([cell in repeated for cell in cells])
        self.categories += is_repeated
        is_categorical = 2 * is_repeated.sum() > len(cells) - counts[""]
        keys = set(map(class_key, repeated))
        for row in np.flatnonzero(~is_repeated).tolist():
            is_near_end = min(row, len(cells) - 1 - row) < _MOST_SUMMARY_ROWS
            word = cells[row]
            if not (is_categorical or is_near_end) or word.casefold() in MISSING:
                continue
            if class_key(word) in keys:
                continue
            self.unique[row].append(word)
            self.odd[row] += bool(is_categorical)
            # A spreadsheet's subtotals are captioned as in "oak Total".
            group, _, statistic = word.rpartition(" ")
            if group in repeated and _STATISTIC.fullmatch(statistic):
                self.subtotals.add(row)


def _heading_rows(table: Table, words: _Words) -> list[int]:
    """A row is not an example if most of its cells are odd words."""
    top = range(min(_MOST_HEADER_ROWS, len(table)))
    suspects = {*words.odd_among_numbers, *(row for row in top if words.odd[row] > 1)}
    return [row for row in suspects if words.odd[row] > words.numbers[row] + words.categories[row]]


def _summary_rows(table: Table, words: _Words) -> list[int]:
    """A block of captioned rows at either end is a summary if it is set apart or names a statistic.

    A row that holds the sums or means of the rows above it needs no caption.
    """

    def names_statistic(row: int) -> bool:
        return any(map(_STATISTIC.fullmatch, words.unique.get(row, ())))

    def is_captioned(row: int) -> bool:
        has_odd_word = words.odd[row] and not all(map(is_number, words.unique[row]))
        return not words.categories[row] and bool(has_odd_word or names_statistic(row))

    rows = range(len(table))
    if len(rows) < 4:
        return []
    # The distance between lines is usually 1, and more where a blank row was passed over.
    distances = np.diff(table.lines)
    is_wide = distances > np.median(distances)
    found = list(words.subtotals)
    for order, wide in ((rows, is_wide), (rows[::-1], is_wide[::-1])):
        block = list(takewhile(is_captioned, order[: min(_MOST_SUMMARY_ROWS, len(rows) // 2)]))
        # Without a blank row, a caption shows little: it may be a class with one example.
        ends = [n + 1 for n, row in enumerate(block) if wide[n] or names_statistic(row)]
        found += block[: max(ends, default=0)]
    if not words.categories[-1] and _sums_up(table):
        found.append(rows[-1])
    return found


def _sums_up(table: Table) -> bool:
    """Whether each of the last row's numbers is the sum or the mean of those above it."""
    matches = 0
    for column in table.columns:
        if not column.is_numeric or np.isnan(last := float(column.numbers[-1])):
            continue
        above = column.numbers[:-1].astype(np.float64)
        above = above[~np.isnan(above)]
        if len(above) < 10 or above.min() == above.max():
            continue
        if min(abs(last - above.sum()), abs(last - above.mean())) > 0.01 * above.std():
            return False
        matches += 1
    return matches > 1
