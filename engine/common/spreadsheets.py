"""Text on its way to a spreadsheet."""

import csv
import io
from collections.abc import Iterable


def as_text(cell: str) -> str:
    """The cell, marked as text if a spreadsheet would run it as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(tuple("=+-@")) else cell


def csv_text(rows: Iterable[Iterable[object]], line_end: str = "\r\n") -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator=line_end).writerows(rows)
    return text.getvalue()
