"""The rows of a table that are not examples: further header rows, remarks, totals and averages.

They are found mainly by their *odd words*: rare text in a column that otherwise holds numbers or
repeated categories.
"""

import re
from collections import Counter
from dataclasses import replace
from itertools import takewhile

import numpy as np

from linearlens.engine.data.readers.tables.cells import MISSING, class_key, is_number
from linearlens.engine.data.readers.tables.columns import CELL_END, Column
from linearlens.engine.data.readers.tables.table import Table

_STATISTIC = re.compile(
    r"\b((grand|sub) ?)?(totals?|sums?|averages?|avg|means?|median|mode|count|range|variance|var"
    r"|min(imum)?|max(imum)?|sd|std|st(an)?d(ard)?\W*(dev(iation)?|error)|stdev)\b\W*",
    re.IGNORECASE,
)
_MOST_HEADER_ROWS = 4
_MOST_SUMMARY_ROWS = 20
# With fewer rows above it, a number may equal their sum or their mean by chance.
FEWEST_SUMMED_ROWS = 10


def without_other_rows(table: Table) -> Table:
    """The table with only its examples. The other rows are listed as skipped."""
    cells = _CellCounts(table)
    reasons = dict.fromkeys(_summary_rows(table, cells), "a row of totals or averages")
    reasons |= dict.fromkeys(_heading_rows(table, cells), "a row of headings or remarks")
    if not reasons or len(reasons) == len(table):
        return table
    kept = [row for row in range(len(table)) if row not in reasons]
    return replace(
        table,
        columns=[column.take(kept) for column in table.columns],
        lines=[table.lines[row] for row in kept],
        skipped=table.skipped + [table.skip(row, reasons[row]) for row in sorted(reasons)],
    )


class _CellCounts:
    """What each row holds, compared with the rest of its columns."""

    def __init__(self, table: Table) -> None:
        # For each row, how many of its cells are numbers, repeated categories and odd words.
        self.numbers = np.zeros(len(table), np.int32)
        self.categories = np.zeros(len(table), np.int32)
        self.odd_words = np.zeros(len(table), np.int32)
        # A cell with line breaks makes its row take more than one line of the file.
        self.line_breaks = np.zeros(len(table), np.int32)
        # The rows that have, in turn: a word in a column of numbers, a caption such as "Mean", and
        # a caption such as "oak Total".
        self.word_among_numbers: set[int] = set()
        self.statistics: set[int] = set()
        self.subtotals: set[int] = set()
        for column in table.columns:
            if column.is_numeric:
                self._add_numbers(column)
            else:
                self._add_text(column.cells())
            if table.unit == "line" and "\n" in column.text:
                self.line_breaks += [cell.count("\n") for cell in column.text.split(CELL_END)]

    def _add_numbers(self, column: Column) -> None:
        self.numbers += ~np.isnan(column.numbers)
        strays = column.strays()
        counts = Counter(strays.values())
        for row, word in strays.items():
            # A common word, such as "unknown", only stands for a missing value.
            if counts[word] <= max(1, len(self.numbers) / 50):
                self.word_among_numbers.add(row)
                self._add_odd_word(row, word)

    def _add_text(self, cells: list[str]) -> None:
        counts = Counter(cells)
        repeated = {
            cell
            for cell, count in counts.items()
            if count > 1 and cell.casefold() not in MISSING
            if count > 2 or not _STATISTIC.fullmatch(cell)
        }
        is_repeated = np.array([cell in repeated for cell in cells])
        self.categories += is_repeated
        if 2 * is_repeated.sum() <= len(cells) - counts[""]:
            # Among names or IDs no word is odd, but a caption may stand there.
            rows = range(len(cells))
            ends = (*rows[:_MOST_SUMMARY_ROWS], *rows[-_MOST_SUMMARY_ROWS:])
            self.statistics.update(row for row in ends if _STATISTIC.fullmatch(cells[row]))
            return
        keys = set(map(class_key, repeated))
        for row in np.flatnonzero(~is_repeated).tolist():
            word = cells[row]
            if word.casefold() in MISSING or class_key(word) in keys or is_number(word):
                continue
            self._add_odd_word(row, word)
            group, _, statistic = word.rpartition(" ")
            if group in repeated and _STATISTIC.fullmatch(statistic):
                self.subtotals.add(row)

    def _add_odd_word(self, row: int, word: str) -> None:
        self.odd_words[row] += 1
        if _STATISTIC.search(word):
            self.statistics.add(row)


def _heading_rows(table: Table, cells: _CellCounts) -> list[int]:
    """The rows of headings or remarks, whether at the top or among the data.

    A row is not an example if most of its cells are odd words, or it has two and no number.
    """
    top = range(min(_MOST_HEADER_ROWS, len(table)) if table.has_header else 0)
    # In a table with no numbers, one odd word may be all that an example has: its rare class.
    fewest = 1 if cells.numbers.any() else 2
    suspects = cells.word_among_numbers | {row for row in top if cells.odd_words[row] >= fewest}
    return [
        row
        for row in suspects
        if cells.odd_words[row] > cells.numbers[row] + cells.categories[row]
        or (row in cells.word_among_numbers and cells.odd_words[row] > 1 and not cells.numbers[row])
    ]


def _summary_rows(table: Table, cells: _CellCounts) -> list[int]:
    """The rows that summarize the table instead of being examples.

    These are subtotals, and captioned rows at the top or bottom that name a statistic or are set
    apart by a blank row. A row near the bottom that holds the sums or means of those above also
    counts, as do all the rows after it.
    """

    def is_captioned(row: int) -> bool:
        return bool(cells.odd_words[row]) or (row in cells.statistics and not cells.categories[row])

    rows = range(len(table))
    if len(rows) < 4:
        return []
    # The distance between lines is usually 1, and more where a blank row was passed over.
    distances = np.diff(table.lines) - cells.line_breaks[:-1]
    is_apart = distances > np.median(distances)
    found = list(cells.subtotals)
    for order, apart in ((rows, is_apart), (rows[::-1], is_apart[::-1])):
        block = list(takewhile(is_captioned, order[: min(_MOST_SUMMARY_ROWS, len(rows) // 2)]))
        # A caption alone shows little, as it may be a class with one example.
        sizes = [n + 1 for n, row in enumerate(block) if apart[n] or row in cells.statistics]
        found += block[: max(sizes, default=0)]
    for row in block or ([] if cells.categories[-1] else rows[-1:]):
        if _sums_up(table, row):
            found += rows[row:]
    return found


def _sums_up(table: Table, row: int) -> bool:
    """Whether each of a row's numbers is the sum or the mean of those above it."""
    matches = 0
    for column in table.columns:
        if not column.is_numeric or np.isnan(value := float(column.numbers[row])):
            continue
        above = column.numbers[:row].astype(np.float64)
        above = above[~np.isnan(above)]
        if len(above) < FEWEST_SUMMED_ROWS or above.min() == above.max():
            continue
        if min(abs(value - above.sum()), abs(value - above.mean())) > 0.01 * above.std():
            return False
        matches += 1
    return matches > 1
