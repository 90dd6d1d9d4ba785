"""Excel and OpenDocument workbooks, read by calamine."""

from collections.abc import Iterator
from typing import Any

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import limits
from linearlens.engine.data.files import File, in_zip
from linearlens.engine.data.listing import listing
from linearlens.engine.data.readers.libraries import using
from linearlens.engine.data.readers.tables.cells import decimal_marks
from linearlens.engine.data.readers.tables.columns import CELL_END
from linearlens.engine.data.readers.tables.grid import Row, from_rows
from linearlens.engine.data.readers.tables.joining import as_splits, join
from linearlens.engine.data.readers.tables.table import Table
from linearlens.engine.data.source import Reading


class AmbiguousSheet(LensError):
    """Several sheets hold tables. Load again with one of them as `sheet`."""


def read(file: File, reading: Reading, progress: Progress) -> Table:
    sheets = reading.remembered(("sheets", file.path), lambda: _sheets(file))
    names = list(sheets)
    wanted = reading.options.sheet
    splits = as_splits(names) if wanted is None else {}
    reading.choices.sheets = names if len(names) > 1 else []
    if not splits:
        wanted = _chosen(file, {name: s.height * s.width for name, s in sheets.items()}, wanted)
        reading.choices.sheet = wanted
        splits = {wanted: "train"}

    def parsed() -> Table:
        table = join([(name, s, _table(sheets[name], progress)) for name, s in splits.items()])
        if len(names) > 1:
            noun = "sheets" if len(splits) > 1 else "sheet"
            table.notes.append(f"Read from the {noun} {listing(splits)}.")
        return table

    return reading.remembered(("table", file.path, *splits), parsed)


def _sheets(file: File) -> dict[str, Any]:
    """The visible sheets that have cells."""
    limits.check_table(file.size)
    if file.head(2) == b"PK":
        with in_zip(file) as members:
            limits.check_table(sum(member.size for member in members))
    with using("python_calamine", "a workbook", file) as calamine, file.open() as stream:
        try:
            book = calamine.load_workbook(stream)
            sheets = [
                book.get_sheet_by_name(each.name, load_merged_cells=file.name.lower().endswith("x"))
                for each in book.sheets_metadata
                if each.visible == calamine.SheetVisibleEnum.Visible
                and each.typ == calamine.SheetTypeEnum.WorkSheet
            ]
        except calamine.PasswordError as error:
            raise LensError(f"{file.name} needs a password. Save a copy without one.") from error
        except calamine.CalamineError as error:
            if "Cell limit" not in str(error):
                raise
            raise LensError(
                f"{file.name} has too many cells. Is there a stray one far from the table?"
            ) from error
    return {sheet.name: sheet for sheet in sheets if sheet.height}


def _chosen(file: File, cells: dict[str, int], wanted: str | None) -> str:
    if not cells:
        raise LensError(f"{file.name} has no rows of data.")
    if wanted is not None:
        if wanted not in cells:
            raise LensError(f"There is no sheet {wanted!r}. There are {listing(cells)}.")
        return wanted
    # Notes and summaries are far smaller than the data that they describe.
    large = [name for name, count in cells.items() if 5 * count > max(cells.values())]
    if len(large) > 1:
        raise AmbiguousSheet(
            f"Several sheets hold tables. Choose one with --sheet: {listing(large, 'or')}."
        )
    return large[0]


def _table(sheet: Any, progress: Progress) -> Table:
    limits.check_size(sheet.height, 8 * sheet.width)
    return from_rows(
        f"Sheet {sheet.name!r}", _rows(sheet), "", lambda done: progress(done / sheet.height)
    )


def _rows(sheet: Any) -> Iterator[Row]:
    rows = sheet.to_python()
    (top, left) = sheet.start
    # A class is often written once, in a cell merged down all its rows.
    for (first, column), (last, end) in sheet.merged_cell_ranges or ():
        if column == end and first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    for number, row in enumerate(rows, top + 1):
        cells = list(map(_text, row))
        if any(map(str.strip, cells)):
            yield number, cells


def _text(value: object) -> str:
    if not isinstance(value, float):
        return str(value).replace(CELL_END, "")
    text = repr(value).removesuffix(".0")
    # A true number must not look as if its point might group thousands.
    return f"{text}0" if text[-4:-3] == "." and len(decimal_marks(text)) == 2 else text
