"""One cell's text, as a number or as the name of a class."""

import re
import unicodedata
from decimal import Decimal

import numpy as np

from linearlens.engine.data.files import clean_name

# Empty cells and spreadsheet errors, which are never class names.
BLANKS = {"", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
# These mark a missing value too, unless they are as common as a class: NA is also North America.
MISSING_MARKERS = {
    *("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>"),
    *("?", "-", "--", ".", "–", "—"),
}
# Everything that marks a missing value among numbers, in any letter case.
MISSING = BLANKS | {cell.casefold() for cell in MISSING_MARKERS} | {"none"}
# pandas and np.savetxt write class numbers as floats, such as 3.0 and 3.000e+00.
_FLOAT = re.compile(r"-?\d{1,30}([.,]0+|[.,]\d+[eE][+-]\d\d)")
# A number and the letters after it, as in 172 cm, 20°C or 9.8 m/s2.
_WITH_UNIT = re.compile(r"([-+−]?[\d.,]*\d)\s*((?:[^\W\d_]|°)[\w°/^ ]{0,11}\.?|[\"″])")
_LETTER = re.compile("[a-df-zA-DF-Z]")
_DECORATION = str.maketrans({"−": "-", **dict.fromkeys("$€£¥%'’ \t\xa0\u202f\u2009")})
_GROUPED = r"[+-]?([1-9]\d{{0,2}}({group}\d{{3}})+|\d+|(?={mark}\d))({mark}\d*)?([eE][+-]?\d+)?"
# How a number looks under each decimal mark; the other sign may group its thousands.
_SPELLINGS = {
    ".": re.compile(_GROUPED.format(mark=r"\.", group=",")),
    ",": re.compile(_GROUPED.format(mark=",", group=r"\.")),
}


def _narrow(text: str) -> str:
    """Convert the full-width letters and digits of East Asian keyboards to ordinary ones."""
    return unicodedata.normalize("NFKC", text)


def _bare(cell: str) -> str:
    return _narrow(cell).translate(_DECORATION)


def decimal_marks(cell: str) -> set[str]:
    """The decimal marks under which this is a number."""
    if _LETTER.search(cell):  # A fast path for cells of text.
        return set()
    bare = _bare(cell)
    return {mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(bare)}


def is_number(cell: str) -> bool:
    return cell.isdecimal() or bool(decimal_marks(cell))


def split_unit(cell: str) -> tuple[str, str]:
    """The number and the unit of a cell such as `172 cm`. Other cells come back with no unit."""
    match = _WITH_UNIT.fullmatch(cell)
    if not match or is_number(cell) or not is_number(match[1]):
        return cell, ""
    unit = match[2].removesuffix(".")
    # "1 year" and "2 years" have the same unit, but "m" and "ms" do not.
    return match[1], unit.removesuffix("s") if len(unit) > 2 and unit.isalpha() else unit


def to_number(cell: str, mark: str, is_mark_fixed: bool = False) -> float:
    """The number in a cell, or NaN. `mark` is the decimal mark for an ambiguous cell.

    A cell that is a number only under the other mark is read with that, unless `is_mark_fixed`.
    """
    marks = decimal_marks(cell) & {mark} if is_mark_fixed else decimal_marks(cell)
    if not marks:
        return {"true": 1.0, "false": 0.0}.get(cell.casefold(), np.nan)
    mark = mark if mark in marks else marks.pop()
    return float(_bare(cell).replace("," if mark == "." else ".", "").replace(",", "."))


def class_name(cell: str) -> str:
    """A cell as a class name, with its spaces tidied and 3.0 as 3. It is "" for a blank."""
    if cell.casefold() in BLANKS:
        return ""
    if _FLOAT.fullmatch(cell) and (number := Decimal(cell.replace(",", "."))) == int(number):
        return str(int(number))
    return " ".join(clean_name(cell).split())


def class_key(name: str) -> str:
    """A key that is equal for spellings of one class. "Cat." matches "cat", but "A" is not "a"."""
    name = _narrow(name.removesuffix(".") or name)
    return name.casefold() if len(name) > 1 and name not in MISSING_MARKERS else name


def title_key(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.casefold())
