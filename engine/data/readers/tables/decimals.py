"""Whether a table's commas and points mark decimals, group thousands or separate answers."""

import re
from collections import Counter

from linearlens.engine.common.errors import LensError
from linearlens.engine.data.readers.tables.cells import MISSING, decimal_marks
from linearlens.engine.data.readers.tables.columns import Column
from linearlens.engine.data.readers.tables.table import Table
from linearlens.engine.data.source import ReadContext

_ANSWERS = re.compile(r"1?\d(, ?1?\d)*")


def settle_decimal_marks(table: Table, delimiter: str, context: ReadContext) -> None:
    """Set each column's decimal mark: the user's, else the column's own, else the table's."""
    marked = {column: column.marked_cells() for column in table.columns}
    shown = {
        column: {marks.pop() for marks in map(decimal_marks, cells) if len(marks) == 1}
        for column, cells in marked.items()
    }
    chosen = context.options.decimal
    has_points = chosen == "." or (chosen is None and {"."} in shown.values())
    for column in table.columns:
        if _lists_answers(column, has_points):
            column.is_categorical = True
            del marked[column], shown[column]
    votes = Counter(mark for marks in shown.values() for mark in marks)
    for column, cells in marked.items():
        marks = {chosen} if chosen else shown[column] or set(votes)
        column.is_mark_fixed = chosen is not None
        doubtful = [cell for cell in cells if len(decimal_marks(cell)) == 2]
        if len(marks) == 1:
            column.mark = min(marks)
        elif doubtful and (delimiter == ";" or any("," in cell for cell in doubtful)):
            place = table.place(column.cells_without_unit().index(doubtful[0])).capitalize()
            raise LensError(
                f"{place}: {doubtful[0]} in column {column.name!r} could have decimals or "
                "thousands. Choose the decimal mark with --decimal."
            )
    context.option("decimal", lambda: max(".,", key=lambda mark: votes[mark]))


def _lists_answers(column: Column, has_points: bool) -> bool:
    """Whether cells such as `1,2` are answers to a multiple-choice question, and not decimals.

    `has_points` says whether the table uses decimal points.
    """
    if "," not in column.text:
        return False
    cells = {cell for cell in set(column.cells()) if cell.casefold() not in MISSING}
    if not all(map(_ANSWERS.fullmatch, cells)):
        return False
    answers = [cell.replace(" ", "").split(",") for cell in cells]
    if any(len(set(each)) < len(each) for each in answers):
        return False
    return has_points or any(len(each) > 2 for each in answers)
