"""Orange's headers, which declare each column's type and role.

The long form is three rows: names, types and flags. The short form is one row of names such as
`cD#species`, in which a small letter is a flag and a capital is a type.
"""

import re
from itertools import zip_longest

from linearlens.engine.data.readers.tables.cells import is_number
from linearlens.engine.data.readers.tables.columns import Column, Use
from linearlens.engine.data.readers.tables.header import Header
from linearlens.engine.data.source import Row

_TYPES = {
    **dict.fromkeys(("c", "continuous", "n", "numeric"), "continuous"),
    **dict.fromkeys(("d", "discrete", "categorical"), "discrete"),
    **dict.fromkeys(("s", "string", "text"), "string"),
    **dict.fromkeys(("t", "time"), "time"),
}
# Where a column has several flags, the earliest here wins.
_FLAGS = {"i": "ignore", "m": "meta", "w": "weight", "c": "class"}
_MOST_TITLE_ROWS = 10
_SHORT_NAME = re.compile(r"([cimw]?[CDST]|[CDST]?[cimw])#([^\s\d].*)")


def find_header(sample: list[Row]) -> Header | None:
    """The header, if the table starts with either of Orange's forms, perhaps below a title."""
    for index, (_, titles) in enumerate(sample[:_MOST_TITLE_ROWS]):
        if len(titles) < len(sample[-1][1]) or not all(map(str.strip, titles[:2])):
            continue
        return _short_header(sample, index) or _long_header(sample, index)
    return None


def _short_header(sample: list[Row], index: int) -> Header | None:
    line, titles = sample[index]
    matches = [_SHORT_NAME.fullmatch(title.strip()) for title in titles]
    if not any(matches):
        return None
    prefixes = [match[1] if match else "" for match in matches]
    return Header(
        line,
        [match[2] if match else title for match, title in zip(matches, titles, strict=True)],
        index + 1,
        types=[re.sub("[a-z]", "", prefix).lower() for prefix in prefixes],
        flags=[re.sub("[A-Z]", "", prefix) for prefix in prefixes],
    )


def _long_header(sample: list[Row], index: int) -> Header | None:
    line, titles = sample[index]
    # Blank rows are not in the sample, and either of these two may be blank.
    below = {n - line: cells for n, cells in sample[index + 1 : index + 3] if n <= line + 2}
    types = [cell.strip() for cell in below.get(1, [])]
    flags = [cell.strip() for cell in below.get(2, [])]
    is_marked = any("class" in _words(cell) for cell in flags)
    # The columns whose type or flags are not valid in Orange's format.
    invalid = [
        column
        for column, (kind, cell) in enumerate(zip_longest(types, flags, fillvalue=""))
        if not (_is_type(kind) and all(map(_is_flag, _words(cell))))
    ]
    end = index + 1 + len(below)
    is_orange = (
        # Where the class is marked, one column may have been added by hand.
        len(invalid) <= is_marked
        and any(
            cell in _TYPES or cell in _FLAGS or cell in _FLAGS.values() for cell in types + flags
        )
        and not any(map(is_number, titles))
        # Data in one-letter categories can look like types or flags, but such a row would recur.
        and not any(cells in below.values() for _, cells in sample[end:])
    )
    types = ["" if column in invalid else kind for column, kind in enumerate(types)]
    return Header(line, titles, end, types=types, flags=flags) if is_orange else None


def _is_type(cell: str) -> bool:
    """Whether a cell can be a column's type.

    It may be blank, or a list of values for a discrete one.
    """
    return not cell or cell in _TYPES or len(_words(cell)) > 1


def _is_flag(word: str) -> bool:
    return word in _FLAGS or word in _FLAGS.values() or "=" in word


def declare_columns(columns: list[Column], header: Header) -> None:
    """Gives the columns the types and roles that the header declares, if it declares any."""
    for column, kind in zip(columns, header.types, strict=False):
        if _TYPES.get(kind) in ("string", "time"):
            column.declared_use = Use("left-out", f"its type is {_TYPES[kind]}")
        elif kind and _TYPES.get(kind) != "continuous":
            column.declared_use = Use("category")
            column.is_categorical = True
            column.declared = () if kind in _TYPES else tuple(_words(kind))
    for column, cell in zip(columns, header.flags, strict=False):
        words = {_FLAGS.get(word, word) for word in _words(cell)}
        if flag := next((flag for flag in _FLAGS.values() if flag in words), None):
            is_label = flag == "class"
            column.declared_use = Use("label") if is_label else Use("left-out", f"marked {flag}")


def _words(cell: str) -> list[str]:
    """Split a cell at each space that has no backslash before it."""
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) +", cell) if word]
