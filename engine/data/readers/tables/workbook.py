"""Excel and OpenDocument workbooks, read by calamine."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias
from xml.etree.ElementTree import Element, iterparse

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import limits
from linearlens.engine.data.files import File, in_zip
from linearlens.engine.data.listing import listing
from linearlens.engine.data.readers.libraries import using
from linearlens.engine.data.readers.tables.cells import decimal_marks
from linearlens.engine.data.readers.tables.columns import CELL_END
from linearlens.engine.data.readers.tables.grid import SAMPLE_ROWS, from_rows
from linearlens.engine.data.readers.tables.joining import as_splits, join
from linearlens.engine.data.readers.tables.table import Table
from linearlens.engine.data.source import ReadContext, Row

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
OPTIONS = ("sheet", "decimal", "header_row")
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

# The first and the last cell of a merged range, each as (row, column) from 0.
Range: TypeAlias = tuple[tuple[int, int], tuple[int, int]]


class AmbiguousSheet(LensError):
    """Several sheets hold tables. Load again with one of them as `sheet`.

    >>> from linearlens.engine.data import load_dataset
    >>> def load_workbook(path, usual_sheet):
    ...     try:
    ...         return load_dataset(path)
    ...     except AmbiguousSheet:
    ...         return load_dataset(path, sheet=usual_sheet)
    >>> load_workbook("blobs", "spring").shape
    (2,)
    """


class Sheet(NamedTuple):
    cells: Any
    merged: list[Range]


def is_workbook(file: File) -> bool:
    """Whether a file is a workbook. An .xls file is checked, as many are really delimited text."""
    if file.ends_with(".xls"):
        return file.head(2) in (b"\xd0\xcf", b"PK")
    return file.ends_with(*SUFFIXES)


def read(file: File, context: ReadContext, progress: Progress) -> Table:
    sheets = context.remembered(("sheets", file.path), lambda: _sheets(file))
    wanted = context.options.sheet
    splits = as_splits(sheets) if wanted is None else {}
    context.choices.sheets = list(sheets) if len(sheets) > 1 else []
    if not splits:
        sizes = {name: sheet.cells.height * sheet.cells.width for name, sheet in sheets.items()}
        wanted = context.choices.sheet = _chosen(file, sizes, wanted)
        splits = {wanted: "train"}
    table = join([(name, s, _table(sheets[name], context, progress)) for name, s in splits.items()])
    if len(sheets) > 1:
        noun = "sheets" if len(splits) > 1 else "sheet"
        table.notes.append(f"Read from the {noun} {listing(splits)}.")
    return table


def _sheets(file: File) -> dict[str, Sheet]:
    """The visible sheets that have cells."""
    limits.check_table(file.size)
    with using("python_calamine", "a workbook", file) as calamine, file.open() as stream:
        ods_ranges = None
        if file.head(2) == b"PK":
            with in_zip(file) as members:
                limits.check_table(sum(member.size for member in members))
                if content := next((m for m in members if m.path == "content.xml"), None):
                    ods_ranges = _merged_in_ods(content)
        try:
            book = calamine.load_workbook(stream)
            sheets = [
                book.get_sheet_by_name(each.name, load_merged_cells=ods_ranges is None)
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
        return {
            each.name: Sheet(
                each, each.merged_cell_ranges if ods_ranges is None else ods_ranges[each.name]
            )
            for each in sheets
            if each.height
        }


def _merged_in_ods(content: File) -> dict[str, list[Range]]:
    """Each sheet's cells that are merged downwards, which calamine reports only for Excel."""
    ranges: dict[str, list[Range]] = defaultdict(list)
    sheet = ""
    row = 0
    with content.open() as stream:
        for event, element in iterparse(stream, ("start", "end")):
            if (event, element.tag) == ("start", f"{_ODS_TABLE}table"):
                sheet = element.get(f"{_ODS_TABLE}name", "")
                row = 0
            elif (event, element.tag) == ("end", f"{_ODS_TABLE}table-row"):
                column = 0
                for cell in element:
                    if (height := _count(cell, "rows-spanned")) > 1:
                        last = row + height - 1, column + _count(cell, "columns-spanned") - 1
                        ranges[sheet].append(((row, column), last))
                    column += _count(cell, "columns-repeated")
                row += _count(element, "rows-repeated")
                element.clear()
    return ranges


def _count(element: Element, name: str) -> int:
    return int(element.get(f"{_ODS_TABLE}number-{name}", 1))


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


def _table(sheet: Sheet, context: ReadContext, progress: Progress) -> Table:
    height = sheet.cells.height
    limits.check_size(height, 8 * sheet.cells.width)
    rows = _rows(sheet, context.options.decimal or ".")
    first = list(islice(rows, SAMPLE_ROWS))
    context.choices.keep_raw_rows(first)
    name = f"Sheet {sheet.cells.name!r}"
    return from_rows(name, chain(first, rows), "", context, lambda done: progress(done / height))


def _rows(sheet: Sheet, mark: str) -> Iterator[Row]:
    rows = sheet.cells.to_python()
    top, left = sheet.cells.start
    # A class is often written once, in a cell merged down all its rows.
    for (first, column), (last, end) in sheet.merged:
        if column == end and first >= top and 0 <= column - left < sheet.cells.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    for number, row in enumerate(rows, top + 1):
        cells = [_text(value, mark) for value in row]
        if any(map(str.strip, cells)):
            yield number, cells


def _text(value: object, mark: str) -> str:
    if not isinstance(value, float):
        return str(value).replace(CELL_END, "")
    text = repr(value).removesuffix(".0")
    # Write 1.234 as 1.2340, so that its point cannot be read as a thousands separator.
    if text[-4:-3] == "." and len(decimal_marks(text)) == 2:
        text += "0"
    return text.replace(".", mark)
