"""Small tables of a student's numbers beside the right ones."""

import numpy as np

from linearlens.engine.common.arrays import Array
from linearlens.engine.coursework.table import NumberTable

MOST_ROWS = 6
MOST_COLUMNS = 5
# The most rows and columns when a third table, of differences, must fit beside the other two.
SIZE_OF_THREE = 4, 3


def side_by_side(
    title: str, theirs: Array, right: Array, is_wrong: Array, with_difference: bool = False
) -> tuple[list[NumberTable], str]:
    """Tables of the student's numbers and the right ones, and a note.

    A large array is cropped around its largest error. The note then says so, and is otherwise
    empty.
    """
    theirs, right, is_wrong = (
        np.reshape(each, (len(np.atleast_1d(each)), -1)) for each in (theirs, right, is_wrong)
    )
    errors = np.where(is_wrong, np.nan_to_num(abs(theirs - right), nan=np.inf), 0)
    row, column = np.unravel_index(errors.argmax(), errors.shape)
    most_rows, most_columns = SIZE_OF_THREE if with_difference else (MOST_ROWS, MOST_COLUMNS)
    rows = _around(int(row), errors.shape[0], most_rows)
    columns = _around(int(column), errors.shape[1], most_columns)
    wrong = [(i, j) for i, j in np.argwhere(is_wrong[rows, columns]).tolist()]
    tables = [
        NumberTable.of(f"your {title}", theirs[rows, columns], wrong=wrong),
        NumberTable.of(f"right {title}", right[rows, columns]),
    ]
    if with_difference:
        tables.append(NumberTable.of("difference", (theirs - right)[rows, columns]))
    if theirs[rows, columns].size == theirs.size:
        return tables, ""
    part = f"{title}[{rows.start}:{rows.stop}, {columns.start}:{columns.stop}]"
    return (
        tables,
        f"Only {part} is shown. {is_wrong.sum():,} of {is_wrong.size:,} entries are wrong.",
    )


def _around(index: int, length: int, most: int) -> slice:
    start = max(0, min(index - most // 2, length - most))
    return slice(start, min(length, start + most))
