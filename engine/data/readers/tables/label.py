"""Which column of a table is the label. Where that is in doubt, the user is asked."""

import re
from collections.abc import Sequence

import numpy as np

from linearlens.engine.common.errors import LensError
from linearlens.engine.data import limits
from linearlens.engine.data.listing import listing
from linearlens.engine.data.readers.labelled import square_shape
from linearlens.engine.data.readers.tables.cells import title_key
from linearlens.engine.data.readers.tables.columns import Column

_SURE_NAMES = {"label", "labels", "target", "classname", "classlabel", "classid"}
# A class may be a cabin's or a school's, so these give way sooner.
_LOOSE_NAMES = {"class", "category"}
_LIKELY_NAMES = _LOOSE_NAMES | {"species", "variety", "diagnosis", "outcome", "digit"}
# Never enough to choose a column, but enough to doubt another.
_OUTCOME_NAMES = {
    *("survived", "alive", "died", "churn", "churned", "passed", "approved", "default", "fraud"),
    *("result", "response", "purchased", "spam", "attrition", "exited"),
}
_PIXEL_NAME = re.compile(r"(pixel|pix|px|p)?[\W_]*\d+([x_]\d+)*", re.IGNORECASE)
_MOST_NUMBERED_CLASSES = 20


class AmbiguousLabel(LensError):
    """Several columns could be the label. Load again with one of `candidates` as `label`."""

    def __init__(self, message: str, candidates: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.candidates = list(candidates)


def is_label_name(title: str) -> bool:
    return title_key(title) in _SURE_NAMES | {"class", "species"}


def is_pixel_name(title: str) -> bool:
    return _PIXEL_NAME.fullmatch(title) is not None


def has_telling_name(column: Column) -> bool:
    return column.key in _SURE_NAMES or column.key in _LIKELY_NAMES


def could_be_label(column: Column) -> bool:
    """Whether it sorts the rows into classes, where a measurement or an ID would not."""
    if (column.is_numeric and not column.is_whole) or column.is_varied:
        return False
    sizes = column.class_sizes
    repeats = 2 * len(sizes) <= sum(sizes) or (sum(sizes) <= 10 and not column.is_numeric)
    return 2 <= len(sizes) <= limits.MAX_CLASSES and repeats


def likely_first(columns: list[Column]) -> list[str]:
    """Every column's name, those that look like labels first."""
    likely = {c for c in columns if not is_pixel_name(c.title) and could_be_label(c)}
    return [column.name for column in sorted(columns, key=lambda column: column not in likely)]


def gives_away(column: Column, label: Column) -> bool:
    """Whether it is a copy of the label, or one column of a one-hot copy such as `is_setosa`."""
    if _is_copy(column, label):
        return True
    if is_pixel_name(column.title) or not column.title or not column.is_flag:
        return False
    names, codes = label.classes()
    flagged = np.unique(codes[(column.numbers == 1) & (codes >= 0)])
    if len(flagged) != 1 or not column.numbers[codes == flagged[0]].all():
        return False
    return any(key and key in column.key for key in (label.key, title_key(names[flagged[0]])))


def _is_copy(column: Column, label: Column) -> bool:
    """Whether it is the label under other names or numbers, as `alive` is beside `survived`."""
    if not could_be_label(column) or len(column.class_sizes) != len(label.class_sizes):
        return False
    (names, ours) = column.classes()
    (label_names, theirs) = label.classes()
    both = (ours >= 0) & (theirs >= 0)
    pairs = np.unique(ours[both] * len(label_names) + theirs[both])
    if len(pairs) != len(names) or len(np.unique(pairs % len(label_names))) != len(names):
        return False
    is_akin = len(label.key) > 2 and (label.key in column.key or label.key[:5] == column.key[:5])
    if has_telling_name(column) or is_akin:
        return True
    if both.sum() < 10:
        return False
    if column.is_numeric:
        # Class numbers have no holes, where a count of legs would.
        steps = np.diff(np.unique(column.numbers[both]))
        return len(steps) == 1 or bool(np.all(steps == 1)) or "code" in column.key
    # Where a table codes everything by letters, a feature may well settle the class.
    return names == label_names or any(len(n) > 1 or n.isdecimal() for n in names + label_names)


def find_label(columns: list[Column], usual: Column | None, by_place: bool = True) -> Column:
    """The label. `usual` is the one that the layout marks; `by_place` lets a last column win."""
    named = [column for column in columns if has_telling_name(column)]
    if usual in columns and usual and (usual in named or not named):
        return usual
    if sure := [column for column in named if column.key in _SURE_NAMES]:
        doubts = [c for c in named if c.key == "class" and could_be_label(c)]
        return _unless_measured(_only(sure + doubts, columns))
    if not named and (beside_pixels := _beside_pixels(columns)) is not None:
        return _only(beside_pixels, columns)

    candidates = [c for c in columns if could_be_label(c) and (not c.is_numeric or _is_coded(c))]
    words = [column for column in candidates if not column.is_numeric]
    called_y = [c for c in candidates if c.key == "y" and (c in words or not words)]
    if called_y and not named:
        return _only(called_y, columns)
    guesses = named
    if not named:
        is_last = by_place and words == columns[-1:]
        is_alone = len(candidates) == 1 and (words or candidates[0] in (columns[0], columns[-1]))
        if not is_last and not is_alone and not (candidates and _all_copies(candidates)):
            raise _ask(candidates)
        guesses = words[:1] or candidates[:1]
    rivals = [c for c in candidates if c.key in _OUTCOME_NAMES or c is usual]
    yes_or_no = [
        c for c in candidates if c in (columns[0], columns[-1]) and len(c.class_sizes) == 2
    ]
    if not named or (named[0].key in _LOOSE_NAMES and named[0] not in yes_or_no):
        rivals += yes_or_no
    chosen = _only(guesses + rivals, columns)
    return _unless_measured(chosen) if named else chosen


def _beside_pixels(columns: list[Column]) -> list[Column] | None:
    """The candidates, if the other columns are the pixels of a square picture."""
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
    """Whether whole numbers look like class numbers: few of them, or 0, 1, 2... with few gaps."""
    classes = len(column.class_sizes)
    numbers = column.numbers[column.numbers >= 0]
    return classes <= _MOST_NUMBERED_CLASSES or bool(numbers.size and numbers.max() <= classes + 1)


def _unless_measured(column: Column) -> Column:
    """The column, unless it seems to be a price or a score, which has whole numbers too."""
    sizes = column.class_sizes
    if column.is_whole and not _is_coded(column) and 5 * len(sizes) > sum(sizes):
        raise AmbiguousLabel(
            f"Column {column.name!r} seems to hold measurements, not classes: it has "
            f"{len(sizes):,} values in {sum(sizes):,} rows. Choose the label with --label.",
            [column.name],
        )
    return column


def _all_copies(candidates: list[Column]) -> bool:
    first = candidates[0]
    return len(candidates) > 1 and all(c is first or _is_copy(c, first) for c in candidates)


def _only(candidates: list[Column], columns: list[Column]) -> Column:
    """The first, unless another would give different classes."""
    if len(set(candidates)) == 1 or (candidates and _all_copies(candidates)):
        return candidates[0]
    raise _ask([column for column in columns if column in candidates])


def _ask(candidates: list[Column]) -> LensError:
    if not candidates:
        return LensError(
            "The table has no label column: none sorts its rows into two or more classes."
        )
    names = [column.name for column in candidates]
    message = f"The label column is not clear. Choose it with --label: {listing(names, 'or')}."
    return AmbiguousLabel(message, names)
