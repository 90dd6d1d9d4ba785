"""Text on its way to a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

# A cell that a spreadsheet would run as a formula, after any apostrophes of its own.
_LIKE_A_FORMULA = re.compile(r"['\s]*[=+\-@]")


def as_text(cell: str) -> str:
    """The cell, marked as text if a spreadsheet would run it as a formula."""
    return f"'{cell}" if _LIKE_A_FORMULA.match(cell) else cell


def csv_text(rows: Iterable[Iterable[object]], line_end: str = "\r\n") -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator=line_end).writerows(rows)
    return text.getvalue()
