"""Rows of cells as people lay them out, with titles, a header and totals, as named columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice, pairwise

from linearlens.engine.common.errors import LensError
from linearlens.engine.data import limits
from linearlens.engine.data.dataset import Skipped
from linearlens.engine.data.files import clean_name
from linearlens.engine.data.pictures import PICTURE_SUFFIXES
from linearlens.engine.data.readers.tables.cells import MISSING, decimal_marks, is_number
from linearlens.engine.data.readers.tables.columns import CELL_END, Column
from linearlens.engine.data.readers.tables.label import is_label_name
from linearlens.engine.data.readers.tables.table import Table, column_names

SAMPLE_ROWS = 60
_BLOCK_CELLS = 200_000
_TOTAL = re.compile(r"\s*(grand )?(totals?|sum):?\s*", re.IGNORECASE)

# A line's number and its cells.
Row = tuple[int, list[str]]


def from_rows(name: str, rows: Iterator[Row], delimiter: str, tick: Callable[[int], None]) -> Table:
    """Rows as a table. `delimiter` is empty for a sheet; `tick` is told the rows read so far."""
    table = Table(unit="line" if delimiter else "row")
    sample = list(islice(rows, SAMPLE_ROWS))
    width = usual_width(sample)[0]
    if delimiter == " ":
        sample = _uncommented(sample, width)
    if width < 2:
        raise LensError(f"{name} is not a table with a label column and other columns.")
    limits.check(width - 2, limits.MAX_VALUES, "columns")
    header, start = _find_header(sample, width, table)
    width = max(width, len(header))
    texts: list[list[str]] = [[] for _ in range(width)]
    body = _body(chain(sample[start:], rows), header, width, delimiter, table)
    while block := list(islice(body, max(32, _BLOCK_CELLS // width))):
        tick(len(table))
        limits.check_size(len(table), 8 * width)
        for text, cells in zip(texts, zip(*block, strict=True), strict=True):
            text.append(CELL_END.join(cells))
    if not table.lines:
        raise LensError(f"{name} has no rows of data.")

    table.has_header = bool(header)
    for names, text in zip(column_names((header + [""] * width)[:width]), texts, strict=True):
        column = Column(*names, CELL_END.join(text))
        text.clear()
        if column.title or not column.is_blank:
            table.columns.append(column)
    if table.class_names:
        table.usual_label = table.columns[-1]
    _settle_decimal_marks(table, delimiter)
    return table


def _settle_decimal_marks(table: Table, delimiter: str) -> None:
    """1,234 can be read two ways. Other numbers in its column, or else in the table, decide."""
    cells = {column: column.marked_cells() for column in table.columns}
    shown = {
        column: {marks.pop() for marks in map(decimal_marks, marked) if len(marks) == 1}
        for column, marked in cells.items()
    }
    overall = set().union(*shown.values())
    for column, marked in cells.items():
        marks = shown[column] or overall
        doubtful = [cell for cell in marked if len(decimal_marks(cell)) == 2]
        if len(marks) == 1:
            column.mark = min(marks)
        elif doubtful and (delimiter == ";" or any("," in cell for cell in doubtful)):
            place = table.place(column.cells().index(doubtful[0])).capitalize()
            raise LensError(
                f"{place}: {doubtful[0]} in column {column.name!r} could have decimals or "
                "thousands. Save the numbers with a decimal point and no thousands separator."
            )


def usual_width(rows: list[Row]) -> tuple[int, int]:
    """The commonest number of cells above one, and how many rows have it."""
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def _uncommented(sample: list[Row], width: int) -> list[Row]:
    """np.savetxt puts "# " before a header or a remark, and spaces make that a cell of its own."""
    rows: list[Row] = []
    for index, (line, cells) in enumerate(sample):
        if cells[0] != "#":
            return rows + sample[index:]
        names = [cell for cell in cells[1:] if cell]
        if len(names) == width:
            rows.append((line, names))
        elif len(cells) == width and sample[-1][1][0].isdecimal():
            rows.append((line, cells))  # Here the # is the title of the row numbers.
    return sample


def _find_header(sample: list[Row], width: int, table: Table) -> tuple[list[str], int]:
    """The header, if any, and the index of the first row below it. Titles stand above it."""
    rows = [cells for _, cells in sample]
    for index, (cells, below) in enumerate(pairwise(rows)):
        if names := _summarised_classes(cells, below):
            table.class_names = list(map(clean_name, names))
            return [], index + 1
    if len(rows) == 1:
        return rows[0], 1

    full = [cells for cells in rows if len(cells) == width]
    typical = full[max(len(full) // 2, len(full) - 9) :]
    numeric = [
        column
        for column in range(width)
        if 2 * sum(is_number(cells[column]) for cells in typical) > len(typical)
    ]
    if not numeric:
        return _header_of_words(rows, width)
    data = next((index for index in range(len(rows)) if _is_data(rows, index, numeric)), 0)
    above = [len(_filled(cells[: width + 1])) for cells in rows[:data]]
    if max(above, default=0) < 2 or 2 * max(above) <= len(_filled(rows[data])):
        return [], data
    index = above.index(max(above))
    header = rows[index]
    if len(header) == width - 1 and any(cells[-1].strip() for cells in typical):
        header = ["", *header]  # R writes no cell above its row names.
    return header, index + 1


def _header_of_words(rows: list[list[str]], width: int) -> tuple[list[str], int]:
    """With no numbers to go by, the first full row is the header unless its cells recur."""
    filled = [sum(bool(c.strip()) for c in row) if len(row) >= width - 1 else 0 for row in rows]
    index = filled.index(max(filled))
    cells = rows[index]
    below = [row for row in rows[index + 1 :] if row != rows[index]]
    if _recurs(cells, below) or any(cell.casefold().endswith(PICTURE_SUFFIXES) for cell in cells):
        return [], next(row for row, count in enumerate(filled) if 2 * count > max(filled))
    return cells, index + 1


def _recurs(cells: list[str], below: list[list[str]]) -> bool:
    """Whether one of these words stands again in its column, as a title would not."""
    words = [(column, cell) for column, cell in enumerate(cells) if _filled([cell])]
    return any(row[column : column + 1] == [cell] for row in below for column, cell in words)


def _summarised_classes(cells: list[str], below: list[str]) -> list[str]:
    """scikit-learn's line above its numbers counts the rows and features, then names classes."""
    summary = [cell.strip() for cell in cells if cell.strip()]
    counts = summary[:2]
    names = summary[2:]
    if len(names) < 2 or not all(map(is_number, counts)) or any(map(is_number, names)):
        return []
    features = max(column for column, cell in enumerate(below) if cell.strip())
    fits = re.fullmatch(rf"{features}([.,]0*)?", counts[1]) and all(map(is_number, _filled(below)))
    return names if fits else []


def _filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip().casefold() not in MISSING]


def _is_data(rows: list[list[str]], index: int, numeric: list[int]) -> bool:
    """Whether a row has numbers where the table does, and they are not the names of columns."""
    cells = rows[index]
    values = _filled([cells[column] for column in numeric if column < len(cells)])
    if not values:
        return len(cells) == len(rows[-1]) and _recurs(cells, rows[index + 1 :])
    if 2 * sum(map(is_number, values)) <= len(values):
        return False
    numbered = _numbers_columns(cells, values, rows[index + 1 :])
    # Above years or wavelengths, only the label's title shows a header. A class would recur.
    titled = any(
        is_label_name(cell) and not any(cell in row for row in rows[index + 1 :]) for cell in cells
    )
    return not (numbered or titled) and len(_filled(cells)) > 1


def _numbers_columns(cells: list[str], values: list[str], below: list[list[str]]) -> bool:
    """pandas numbers the columns that have no names, from 0 again in each frame that was joined."""
    if len(values) > 3 and values[:-1] == [str(n) for n in range(len(values) - 1)]:
        return True
    numbers = list(filter(is_number, values))
    if not all(map(str.isdecimal, numbers)) or numbers[0] != "0" or len(below) < 10:
        return False
    counts = all(int(this) in (0, int(last) + 1) for last, this in pairwise(numbers))
    # A short count could be data, but not above a column that always shows its decimals.
    return counts and any(
        cell == "1" and all(len(row) > column and "." in row[column] for row in below)
        for column, cell in enumerate(cells)
    )


def _body(
    rows: Iterator[Row], header: list[str], width: int, delimiter: str, table: Table
) -> Iterator[list[str]]:
    """Rows of exactly `width` cells. Notes their lines, and the rows left out, in `table`."""
    held: Row | None = None
    for line, cells in rows:
        if cells == header:
            continue
        if delimiter == "\t" and len(cells) > width and any(map(str.strip, cells[width:])):
            # Columns that were lined up by hand have a second tab here and there.
            filled = list(filter(None, cells))
            cells = filled if len(filled) == width else cells
        if len(cells) != width:
            if any(map(str.strip, cells[width:])) or 2 * len(cells) <= width:
                reason = f"{len(cells)} cells where the table has {width}"
                table.skipped.append(Skipped(f"{table.unit} {line}", reason, "row"))
                continue
            cells = (cells + [""] * width)[:width]
        if held:
            table.lines.append(held[0])
            yield held[1]
        held = line, cells
    if held and _TOTAL.fullmatch(held[1][0]) and len(table.lines) > 1:
        table.skipped.append(Skipped(f"{table.unit} {held[0]}", "a row of totals", "row"))
    elif held:
        table.lines.append(held[0])
        yield held[1]
