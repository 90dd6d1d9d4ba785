"""Which column of a table is the label. Where that is in doubt, the user is asked."""

import re
from collections.abc import Sequence

import numpy as np

from linearlens.engine.common.errors import LensError
from linearlens.engine.data import limits
from linearlens.engine.data.listing import listing
from linearlens.engine.data.readers.folding import square_shape
from linearlens.engine.data.readers.tables.cells import title_key
from linearlens.engine.data.readers.tables.columns import Column

_SURE_NAMES = {"label", "labels", "target", "classname", "classlabel", "classid"}
_LIKELY_NAMES = {"species", "variety", "diagnosis", "outcome", "digit"}
# These titles are weak evidence: "class" may be a travel class or a school class.
_LOOSE_NAMES = {"class", "category"}
# These titles never decide the label, but they make another candidate ambiguous.
_OUTCOME_NAMES = {
    *("survived", "alive", "died", "churn", "churned", "passed", "approved", "default", "fraud"),
    *("result", "response", "purchased", "spam", "attrition", "exited"),
}
_PIXEL_NAME = re.compile(r"(pixel|pix|px|p)?[\W_]*\d+([x_]\d+)*|.*\[\d+\]", re.IGNORECASE)
_MOST_NUMBERED_CLASSES = 20
_MOST_NAMED = 60
# In a table this short, classes need not repeat, and two columns may agree by chance.
FEW_ROWS = 10


class AmbiguousLabel(LensError):
    """Several columns could be the label. Load again with one of them as `label`.

    `candidates` holds every column that sorts the rows into classes, the likeliest first.

    >>> from pathlib import Path
    >>> from linearlens.engine.data import load_dataset
    >>> rows = [f"{n}.5,{'ab'[n % 2]},{n // 10}" for n in range(20)]
    >>> _ = Path("trip.csv").write_text("\\n".join(["age,class,survived", *rows]))
    >>> try:
    ...     load_dataset("trip.csv")
    ... except AmbiguousLabel as error:
    ...     print(error.candidates)
    ['survived', 'class']
    """

    def __init__(self, message: str, candidates: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.candidates = list(candidates)


def is_label_name(title: str) -> bool:
    return title_key(title) in _SURE_NAMES | {"class", "species"}


def is_pixel_name(title: str) -> bool:
    return _PIXEL_NAME.fullmatch(title) is not None


def is_named_as_label(column: Column) -> bool:
    return any(column.key in names for names in (_SURE_NAMES, _LIKELY_NAMES, _LOOSE_NAMES))


def could_be_label(column: Column) -> bool:
    """Whether it sorts the rows into classes, where a measurement or an ID would not."""
    if (column.is_numeric and not column.is_whole) or column.is_varied:
        return False
    sizes = column.class_sizes
    repeats = 2 * len(sizes) <= sum(sizes) or (sum(sizes) <= FEW_ROWS and not column.is_numeric)
    return 2 <= len(sizes) <= limits.MAX_CLASSES and repeats


def likeliest_first(columns: list[Column], usual: Column | None) -> list[Column]:
    """The columns, ordered by how much each looks like a label."""

    def clues(column: Column) -> tuple[bool, ...]:
        is_inner_pixel = is_pixel_name(column.title) and column not in (columns[0], columns[-1])
        if is_inner_pixel or not could_be_label(column):
            return ()
        return (
            column.key in _SURE_NAMES,
            column.key in _LIKELY_NAMES,
            column is usual,
            column.key in _OUTCOME_NAMES or column.key == "y",
            column.key in _LOOSE_NAMES,
            len(column.class_sizes) <= _MOST_NUMBERED_CLASSES,
            column is columns[-1],
            column is columns[0],
            not column.is_numeric,
        )

    return sorted(columns, key=clues, reverse=True)


def find_label(columns: list[Column], usual: Column | None, by_place: bool = True) -> Column:
    """Choose the label column, or raise `AmbiguousLabel`.

    `usual` is the column that the file's format marks as the label. With `by_place`, being the last
    column counts as a clue. Clues are tried from the strongest, and the first that points at any
    column decides. If it points at several, or another column is as likely, the label is ambiguous.
    """
    named = list(filter(is_named_as_label, columns))
    if usual and usual in columns and (usual in named or not named):
        return usual
    if not named and (beside_pixels := _beside_pixels(columns)) is not None:
        return _only(beside_pixels, columns, usual)

    def called(names: set[str], among: list[Column]) -> list[Column]:
        return [column for column in among if column.key in names]

    if sure := called(_SURE_NAMES, columns):
        alternatives = list(filter(could_be_label, called({"class"}, columns)))
        return _unless_measured(_only(sure + alternatives, columns, usual), columns)
    possible = [column for column in columns if could_be_label(column) and _is_coded(column)]
    words = [column for column in possible if not column.is_numeric or column.unit]
    at_ends = [column for column in possible if column in (columns[0], columns[-1])]
    outcomes = called(_OUTCOME_NAMES, possible) + [c for c in possible if c is usual]
    yes_or_no = [column for column in at_ends if len(column.class_sizes) == 2]
    is_loose = bool(named) and named[0].key in _LOOSE_NAMES and named[0] not in yes_or_no
    is_alone = bool(words or at_ends) if len(possible) == 1 else _are_copies(possible)
    clues_and_alternatives: tuple[tuple[list[Column], list[Column]], ...] = (
        (named, outcomes + (yes_or_no if is_loose else [])),
        (called({"y"}, words or possible), []),
        (words if by_place and words == columns[-1:] else [], outcomes + yes_or_no),
        ((words or possible)[:1] if is_alone else [], []),
    )
    found, alternatives = next((each for each in clues_and_alternatives if each[0]), ([], []))
    return _unless_measured(_only(found + alternatives, columns, usual), columns)


def is_copy(column: Column, label: Column) -> bool:
    """Whether it is the label under other names or numbers, as `alive` is beside `survived`."""
    if not could_be_label(column) or len(column.class_sizes) != len(label.class_sizes):
        return False
    names, codes = column.classes()
    label_names, label_codes = label.classes()
    both = (codes >= 0) & (label_codes >= 0)
    pairs = np.unique(codes[both] * len(label_names) + label_codes[both])
    if len(pairs) != len(names) or len(np.unique(pairs % len(label_names))) != len(names):
        return False
    has_similar_name = len(label.key) > 2 and (
        label.key in column.key or label.key[:5] == column.key[:5]
    )
    if is_named_as_label(column) or has_similar_name:
        return True
    if both.sum() < FEW_ROWS:
        return False
    if column.is_numeric:
        # Class numbers are consecutive, unlike a real feature such as a count of legs.
        steps = np.diff(np.unique(column.numbers[both]))
        return len(steps) == 1 or bool(np.all(steps == 1)) or "code" in column.key
    # In a table coded in single letters, a real feature may match the classes exactly.
    return names == label_names or any(len(n) > 1 or n.isdecimal() for n in names + label_names)


def _beside_pixels(columns: list[Column]) -> list[Column] | None:
    """The label candidates if the other columns are a square picture's pixels, or else None."""
    unnamed = [c for c in columns if not c.title or is_pixel_name(c.title)]
    if len(unnamed) >= len(columns) - 1 and square_shape(len(columns) - 1):
        # Beside pixels the label stands first or last, and a corner pixel is nearly constant.
        ends = [c for c in (columns[0], columns[-1]) if could_be_label(c)]
        words = [c for c in ends if not c.is_numeric or c not in unnamed]
        varied = [c for c in ends if max(c.class_sizes) < 0.8 * sum(c.class_sizes)]
        return words or [c for c in varied if _is_coded(c)] or ends
    if square_shape(len(unnamed)) and all(column.is_numeric for column in unnamed):
        pixels = set(unnamed)
        return [c for c in columns if c not in pixels and could_be_label(c)]
    return None


def _is_coded(column: Column) -> bool:
    """Whether its values look like classes: words, a few numbers, or 0, 1, 2 and so on."""
    classes = len(column.class_sizes)
    if not column.is_numeric or classes <= _MOST_NUMBERED_CLASSES:
        return True
    numbers = column.numbers[column.numbers >= 0]
    return bool(numbers.size and numbers.max() <= classes + 1)


def _unless_measured(column: Column, columns: list[Column]) -> Column:
    """Return the column, or raise `AmbiguousLabel` if it looks like a price or a score."""
    sizes = column.class_sizes
    if column.is_whole and not _is_coded(column) and 5 * len(sizes) > sum(sizes):
        others = [name for name in _candidates([], columns, None) if name != column.name]
        raise AmbiguousLabel(
            f"Column {column.name!r} seems to hold measurements, not classes: it has "
            f"{len(sizes):,} values in {sum(sizes):,} rows. Choose the label with --label.",
            [*others, column.name],
        )
    return column


def _are_copies(columns: list[Column]) -> bool:
    return bool(columns) and all(c is columns[0] or is_copy(c, columns[0]) for c in columns)


def _only(found: list[Column], columns: list[Column], usual: Column | None) -> Column:
    """The first of `found` if all give the same classes. Otherwise raises a `LensError`."""
    if _are_copies(found):
        return found[0]
    if not (names := _candidates(found, columns, usual)):
        raise LensError(
            "The table has no label column: none sorts its rows into two or more classes."
        )
    choices = listing(names, "or", most=_MOST_NAMED)
    raise AmbiguousLabel(
        f"The label column is not clear. Choose it with --label: {choices}.", names
    )


def _candidates(found: list[Column], columns: list[Column], usual: Column | None) -> list[str]:
    return [
        column.name
        for column in likeliest_first(columns, usual)
        if column in found
        or column.is_tick
        or (not is_pixel_name(column.title) and could_be_label(column))
    ]
