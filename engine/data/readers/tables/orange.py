"""Orange's headers, which declare each column's type and role.

The long form is three rows: names, types and flags. The short form is one row of names such as
`cD#species`, in which a small letter is a flag and a capital is a type.
"""

import re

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
_SHORT_NAME = re.compile(r"([cimw]?[CDST]|[CDST]?[cimw])#(\S.*)")


def find_header(sample: list[Row]) -> Header | None:
    """The header, if the first rows are in either of Orange's forms."""
    line, titles = sample[0]
    short = [_SHORT_NAME.fullmatch(title.strip()) for title in titles]
    if any(short):
        prefixes = [match[1] if match else "" for match in short]
        return Header(
            line,
            [match[2] if match else title for match, title in zip(short, titles, strict=True)],
            1,
            types=[re.sub("[a-z]", "", prefix).lower() for prefix in prefixes],
            flags=[re.sub("[A-Z]", "", prefix) for prefix in prefixes],
        )
    # Blank rows are not in the sample, and either of these two may be blank.
    below = {number - line: cells for number, cells in sample[1:3] if number <= line + 2}
    types = [cell.strip() for cell in below.get(1, [])]
    flags = [cell.strip() for cell in below.get(2, [])]
    flag_words = [word for cell in flags for word in _words(cell) if "=" not in word]
    is_orange = (
        all(not kind or kind in _TYPES or len(_words(kind)) > 1 for kind in types)
        and all(word in _FLAGS or word in _FLAGS.values() for word in flag_words)
        and (bool(flag_words) or any(kind in _TYPES for kind in types))
        and not any(map(is_number, titles))
        # A row of one-letter categories would be followed by more of its kind.
        and not any(cells in below.values() for _, cells in sample[3:])
    )
    return Header(line, titles, 1 + len(below), types=types, flags=flags) if is_orange else None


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
    """A backslash keeps a space inside a word."""
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) +", cell) if word]
