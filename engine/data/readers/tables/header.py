"""Finding the row that names a table's columns."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from linearlens.engine.data.files import clean_name
from linearlens.engine.data.pictures import PICTURE_SUFFIXES
from linearlens.engine.data.readers.tables.cells import MISSING, is_number
from linearlens.engine.data.readers.tables.label import is_label_name
from linearlens.engine.data.source import Row

# This many rows at the end of the sample, well below any title, are taken as typical data.
TYPICAL_ROWS = 9
# With fewer rows than this, a pattern in a column may be chance.
FEWEST_ROWS_TO_JUDGE = 10


@dataclass(frozen=True)
class Header:
    # The header's line in the file and its cells, or 0 and nothing if there is no header.
    line: int
    titles: list[str]
    # The index of the first sampled row that may be an example.
    end: int
    # scikit-learn's first line names the classes, and Orange's header gives types and flags.
    class_names: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)


def usual_width(rows: list[Row]) -> tuple[int, int]:
    """The commonest number of cells above one, and how many rows have it."""
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def find_header(sample: list[Row], width: int, delimiter: str, chosen_line: int | None) -> Header:
    """The header among a table's first rows. If the user chose a line, the sample starts there."""
    rows = [cells for _, cells in sample]
    if delimiter == " ":
        rows = [_uncommented(cells, width, rows[-1]) for cells in rows]
    for index, (cells, below) in enumerate(pairwise(rows)):
        if not chosen_line and (names := _scikit_learn_classes(cells, below)):
            return Header(0, [], index + 1, list(map(clean_name, names)))

    full = [cells for cells in rows if len(cells) == width]
    typical = full[max(len(full) // 2, len(full) - TYPICAL_ROWS) :]
    if chosen_line is None and len(rows) > 1:
        index, is_header = _guess(rows, typical, width)
    else:
        index = 0
        is_header = chosen_line != 0
    if not is_header:
        return Header(0, [], index)
    titles = rows[index]
    if len(titles) == width - 1 and any(cells[-1].strip() for cells in typical):
        titles = ["", *titles]  # R writes no cell above its row names.
    return Header(sample[index][0], titles, index + 1)


def _guess(rows: list[list[str]], typical: list[list[str]], width: int) -> tuple[int, bool]:
    """The index of the table's first row, and whether that row is a header.

    The header is the fullest row above the first row of numbers. Any rows above it are titles.
    """
    numeric = [
        column
        for column in range(width)
        if 2 * sum(is_number(cells[column]) for cells in typical) > len(typical)
    ]
    if not numeric:
        return _guess_among_words(rows, width)
    data = next((index for index in range(len(rows)) if _is_data(rows, index, numeric)), 0)
    above = [len(_filled(cells[: width + 1])) for cells in rows[:data]]
    if max(above, default=0) < 2 or 2 * max(above) <= len(_filled(rows[data])):
        return data, False
    return above.index(max(above)), True


def _guess_among_words(rows: list[list[str]], width: int) -> tuple[int, bool]:
    """Guess the header's row, and whether there is one, in a table with no numbers.

    The first full row is the header unless its cells recur.
    """
    filled = [sum(bool(c.strip()) for c in row) if len(row) >= width - 1 else 0 for row in rows]
    index = filled.index(max(filled))
    cells = rows[index]
    below = [row for row in rows[index + 1 :] if row != cells]
    if _recurs(cells, below) or any(cell.casefold().endswith(PICTURE_SUFFIXES) for cell in cells):
        return next((row for row, count in enumerate(filled) if 2 * count > max(filled)), 0), False
    return index, True


def _uncommented(cells: list[str], width: int, last_row: list[str]) -> list[str]:
    """The cells without the "# " that np.savetxt puts before a header or a remark."""
    if cells[0] != "#":
        return cells
    names = [cell for cell in cells[1:] if cell]
    if len(names) == width:
        return names
    # Above whole numbers, the # may be the title of the row numbers.
    return cells if len(cells) == width and last_row[0].isdecimal() else []


def _recurs(cells: list[str], below: list[list[str]]) -> bool:
    """Whether any of these cells appears again lower in its column, as a title would not."""
    words = [(column, cell) for column, cell in enumerate(cells) if _filled([cell])]
    return any(row[column : column + 1] == [cell] for row in below for column, cell in words)


def _scikit_learn_classes(cells: list[str], below: list[str]) -> list[str]:
    """The class names in the line that scikit-learn writes above its numbers, if this is one.

    That line counts the rows and features, and then names the classes.
    """
    summary = [cell.strip() for cell in cells if cell.strip()]
    counts = summary[:2]
    names = summary[2:]
    if len(names) < 2 or not all(map(is_number, counts)) or any(map(is_number, names)):
        return []
    features = max((column for column, cell in enumerate(below) if cell.strip()), default=0)
    fits = re.fullmatch(rf"{features}([.,]0*)?", counts[1]) and all(map(is_number, _filled(below)))
    return names if fits else []


def _filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip().casefold() not in MISSING]


def _is_data(rows: list[list[str]], index: int, numeric: list[int]) -> bool:
    """Whether a row has numbers where the table does, and they are not the names of columns."""
    cells = rows[index]
    below = rows[index + 1 :]
    values = _filled([cells[column] for column in numeric if column < len(cells)])
    if not values:
        return len(cells) == len(rows[-1]) and _recurs(cells, below)
    if 2 * sum(map(is_number, values)) <= len(values):
        return False
    # If the titles are numbers, such as years, only the label column's title reveals a header. It
    # must not appear again below, as a class would.
    has_title = any(is_label_name(c) and not any(c in row for row in below) for c in cells)
    return not (has_title or _counts_columns(cells, values, below)) and len(_filled(cells)) > 1


def _counts_columns(cells: list[str], values: list[str], below: list[list[str]]) -> bool:
    """Whether these cells are column numbers, which pandas writes for unnamed columns.

    The numbers start again from 0 for each DataFrame that was concatenated.
    """
    if len(values) > 3 and values[:-1] == [str(n) for n in range(len(values) - 1)]:
        return True
    numbers = list(filter(is_number, values))
    if (
        not all(map(str.isdecimal, numbers))
        or numbers[0] != "0"
        or len(below) < FEWEST_ROWS_TO_JUDGE
    ):
        return False
    counts = all(int(this) in (0, int(last) + 1) for last, this in pairwise(numbers))
    # A few such numbers could be data, unless a 1 heads a column whose cells all have decimals.
    return counts and any(
        cell == "1" and all(len(row) > column and "." in row[column] for row in below)
        for column, cell in enumerate(cells)
    )
