"""Escapes exported text so that a spreadsheet does not run it as a formula."""

import csv
import io
import re
from collections.abc import Iterable

# Matches text that starts like a formula, ignoring leading apostrophes and spaces.
_LIKE_A_FORMULA = re.compile(r"['\s]*[=+\-@]")


def as_text(cell: str) -> str:
    """The cell, marked as text if a spreadsheet would run it as a formula."""
    return f"'{cell}" if _LIKE_A_FORMULA.match(cell) else cell


def csv_text(rows: Iterable[Iterable[object]], line_end: str = "\r\n") -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator=line_end).writerows(rows)
    return text.getvalue()
