"""Turns rows of cells into named columns, setting aside any titles, header and totals."""

from collections.abc import Callable, Iterator
from itertools import chain, dropwhile, islice

from linearlens.engine.common.errors import LensError
from linearlens.engine.data import limits
from linearlens.engine.data.dataset import Skipped
from linearlens.engine.data.readers.tables import orange
from linearlens.engine.data.readers.tables.decimals import settle_decimal_marks
from linearlens.engine.data.readers.tables.exported import read_as_exported
from linearlens.engine.data.readers.tables.header import Header, find_header, usual_width
from linearlens.engine.data.readers.tables.other_rows import without_other_rows
from linearlens.engine.data.readers.tables.table import Table, columns_of
from linearlens.engine.data.source import ReadContext, Row

SAMPLE_ROWS = 60


def from_rows(
    name: str,
    rows: Iterator[Row],
    delimiter: str,
    context: ReadContext,
    tick: Callable[[int], None],
) -> Table:
    """Make a table of rows. `delimiter` is empty for a sheet, and `tick` gets the count so far."""
    chosen_line = context.options.header_row
    rows = dropwhile(lambda row: row[0] < (chosen_line or 0), rows)
    sample = list(islice(rows, SAMPLE_ROWS))
    if chosen_line and not (sample and sample[0][0] == chosen_line):
        raise LensError(f"Row {chosen_line} of {name} is empty, so it cannot be the header.")
    width = usual_width(sample)[0]
    if width < 2:
        raise LensError(f"{name} is not a table with a label column and other columns.")
    limits.check(width - 2, limits.MAX_VALUES, "columns")

    declared = orange.find_header(sample) if chosen_line != 0 else None
    header = declared or find_header(sample, width, delimiter, chosen_line)
    context.option("header_row", lambda: header.line)
    titles = header.titles + [""] * (width - len(header.titles))
    table = Table(unit="line" if delimiter else "row", has_header=bool(header.titles))
    body = _body(chain(sample[header.end :], rows), header, len(titles), delimiter, table)
    columns = columns_of(titles, body, tick)
    if not table.lines:
        raise LensError(f"{name} has no rows of data.")
    orange.declare_columns(columns, header)
    table.columns = [column for column in columns if column.title or not column.is_blank]
    read_as_exported(table.columns)
    settle_decimal_marks(table, delimiter, context)
    table = without_other_rows(table)
    if header.class_names:
        table.class_names = header.class_names
        table.usual_label = table.columns[-1]
    return table


def _body(
    rows: Iterator[Row], header: Header, width: int, delimiter: str, table: Table
) -> Iterator[list[str]]:
    """Rows of exactly `width` cells. Their lines, and the rows left out, are noted in `table`."""
    for line, cells in rows:
        if cells == header.titles:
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
        table.lines.append(line)
        yield cells
