"""What each column is for: as the user says, or else as its values show."""

import re

import numpy as np

from linearlens.engine.common.errors import LensError
from linearlens.engine.data.listing import listing
from linearlens.engine.data.options import LoadOptions, Role
from linearlens.engine.data.readers.names import split_named
from linearlens.engine.data.readers.tables.cells import MISSING, title_key
from linearlens.engine.data.readers.tables.columns import Column, NumberColumn, Use
from linearlens.engine.data.readers.tables.label import (
    could_be_label,
    find_label,
    is_copy,
    is_label_name,
    is_named_as_label,
    is_pixel_name,
    likeliest_first,
)
from linearlens.engine.data.readers.tables.table import Table
from linearlens.engine.data.source import ColumnOffer, ReadContext

MOST_CATEGORIES = 100
_IDS = "row numbers or IDs"
_DATES = "dates or times"
_TOO_VARIED = "text that seldom repeats"
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?id|index|idx|row|no\.?|#|unnamed: \d+|(sample|row|case|serial).?(number|no\.?))"
    r"|.*[a-z]I[dD]"
    # What pandas and R call row numbers that have been read back in.
    r"|level_0|__index_level_\d__|row\.?names|\.\.\.1"
)
_SERIAL_NAME = re.compile(r"(?i)|.*[\W_](number|no\.?|code)")
_TEXT_NAME = re.compile(r"(first|last|full|sur)?name|(comment|note|remark)s?|description")
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ T].*)?|\d\d?:\d\d(:\d\d.*)?")
_SPLIT_NAMES = {"split", "set", "subset", "partition", "usage", "dataset"}
_SPLIT_FLAG = re.compile(r"is(train|training|test|val|validation)")
# With fewer rows than this, a column of measurements can look like IDs by chance.
FEWEST_ROWS_FOR_ID = 20


def assign(table: Table, context: ReadContext) -> dict[Column, Use]:
    """Every column's role, in the table's order. One is the label, or several one-hot ones are."""
    uses = {column: column.declared_use or _by_values(column, table) for column in table.columns}
    declared = [column for column, use in uses.items() if use.role == "label"]
    uses |= {column: _by_values(column, table) for column in declared}
    context.choices.labels = label_choices(table)
    _offer(uses, context)
    given = given_roles(table.columns, context.options)
    uses |= {c: Use(role, "as chosen" if role == "left-out" else "") for c, role in given.items()}
    _offer(uses, context)
    has_pictures = any(use.role == "file" for use in uses.values())
    labels = [column for column, role in given.items() if role == "label"]
    if not labels:
        free = [column for column in declared if column not in given] or [
            c for c, use in uses.items() if c not in given and _may_be_label(c, use)
        ]
        labels = free if len(free) == 1 and declared else _labels(free, table, has_pictures)
        uses |= dict.fromkeys(labels, Use("label"))
    for column, use in uses.items():
        if use.role in ("feature", "category") and column not in given:
            if len(labels) == 1 and _gives_away(column, labels[0]):
                uses[column] = Use("left-out", f"a copy of {labels[0].name}")
            elif has_pictures:
                uses[column] = Use("left-out", "not used beside pictures")
    _offer(uses, context)
    return uses


def label_choices(table: Table) -> list[str]:
    """Every column's name, the likeliest label first."""
    declared = (column for column in table.columns if column.declared_use == Use("label"))
    usual = next(declared, table.usual_label)
    return [column.name for column in likeliest_first(table.columns, usual)]


def _gives_away(column: Column, label: Column) -> bool:
    """Whether it is a copy of the label, or one column of a one-hot copy such as `is_setosa`."""
    if isinstance(column, NumberColumn) or column.is_tick:
        return False
    if is_copy(column, label):
        return True
    if is_pixel_name(column.title) or not column.title or not column.is_flag:
        return False
    names, codes = label.classes()
    flagged = np.unique(codes[(column.numbers == 1) & (codes >= 0)])
    if len(flagged) != 1 or not column.numbers[codes == flagged[0]].all():
        return False
    return any(key and key in column.key for key in (label.key, title_key(names[flagged[0]])))


def given_roles(columns: list[Column], options: LoadOptions) -> dict[Column, Role]:
    given = {_named(columns, name): role for name, role in (options.roles or {}).items()}
    if options.label is not None:
        label = _named(columns, options.label)
        if given.setdefault(label, "label") != "label":
            raise LensError(f"Column {label.name!r} cannot be the label and {given[label]} too.")
    return given


def _named(columns: list[Column], name: str) -> Column:
    for spell in (str, title_key):
        matches = [column for column in columns if spell(column.name) == spell(name)]
        if len(matches) == 1:
            return matches[0]
    # Any column can also be named by its place.
    if places := [c for n, c in enumerate(columns, 1) if name == f"column {n}"]:
        return places[0]
    raise LensError(f"There is no column {name!r}. There are {listing(c.name for c in columns)}.")


def _offer(uses: dict[Column, Use], context: ReadContext) -> None:
    """Record the roles so far for the chooser, which shows them even if a later step fails."""

    def sample(column: Column) -> str:
        return ", ".join(list(dict.fromkeys(filter(None, column.first_cells(30))))[:6])

    context.choices.columns = [ColumnOffer(c.name, *use, sample(c)) for c, use in uses.items()]


def _may_be_label(column: Column, use: Use) -> bool:
    if column.declared_use and use.role == "left-out":
        return False
    if use.reason == _IDS:
        # A `breed_id` that repeats all the time may be the label.
        return could_be_label(column) and 5 * len(column.class_sizes) <= sum(column.class_sizes)
    if use.role == "left-out":
        is_text = not column.is_numeric and use.reason != _DATES
        return is_named_as_label(column) or (is_text and could_be_label(column))
    return use.role in ("feature", "category")


def _labels(free: list[Column], table: Table, has_pictures: bool) -> list[Column]:
    """The label among the `free` columns: one column, or beside pictures several one-hot ones."""
    if has_pictures and not any(map(is_label_name, (column.title for column in free))):
        flags = [column for column in free if column.is_flag]
        if len(flags) > 1 and np.mean(sum(c.numbers.astype(int) for c in flags) == 1) > 0.9:
            return flags
    if not free:
        raise LensError("The table has no label column: none is left to hold the classes.")
    return [find_label(free, table.usual_label, by_place=not has_pictures)]


def _by_values(column: Column, table: Table) -> Use:
    """Guess a column's role from its title and values."""
    if column.pictures is not None:
        return Use("file")
    if is_pixel_name(column.title) and column.is_numeric and column is not table.columns[0]:
        return Use("feature")
    if _names_splits(column, table):
        return Use("split")
    if _is_id(column, table):
        return Use("left-out", _IDS)
    if column.is_tick and not _TEXT_NAME.fullmatch(column.key):
        return Use("category")
    if column.is_numeric:
        known = int(np.count_nonzero(~np.isnan(column.numbers)))
        return Use("feature") if 10 * known >= len(table) else Use("left-out", "nearly empty")
    return _use_of_text(column, table)


def _use_of_text(column: Column, table: Table) -> Use:
    """Whether a column of text holds categories or, if not, why it is left out."""
    cells = [cell for cell in column.first_cells(20) if cell.casefold() not in MISSING]
    if cells and all(map(_DATE.fullmatch, cells)):
        return Use("left-out", _DATES)
    if _TEXT_NAME.fullmatch(column.key):
        return Use("left-out", "names or free text")
    too_varied = "numbers in different units" if len(column.units) > 1 else _TOO_VARIED
    if column.is_varied:
        return Use("left-out", too_varied)
    values = len(column.class_sizes)
    known = sum(column.class_sizes)
    if 10 * known < len(table):
        return Use("left-out", "nearly empty")
    if values == 1:
        return Use("left-out", "the same in every row")
    # Categories repeat: on average 1.5 times each if there are up to ten, and otherwise 5 times.
    most_values = max(2, min(10, known * 2 / 3), min(MOST_CATEGORIES, known / 5))
    if column.is_categorical or values <= most_values:
        return Use("category")
    return Use("left-out", too_varied)


def _names_splits(column: Column, table: Table) -> bool:
    if column.is_numeric:
        # Beside pictures, `is_valid` is fastai's validation flag. Elsewhere it may be the label.
        beside_pictures = column.key == "isvalid" and any(c.pictures for c in table.columns)
        return bool(_SPLIT_FLAG.fullmatch(column.key) or beside_pictures) and column.is_flag
    if is_named_as_label(column) or column.is_varied or len(column.class_sizes) > 6:
        return False
    splits = {split_named(name) for name in column.classes()[0]}
    if column.key in _SPLIT_NAMES:
        # Often only the held-out rows are marked.
        return any(splits) and (len(splits) > 1 or sum(column.class_sizes) < len(table))
    return len(splits) > 1 and None not in splits


def _is_id(column: Column, table: Table) -> bool:
    """Whether it holds IDs or row numbers, which give the answer away in a sorted file."""
    rows = len(table)
    if column.is_numeric and not column.is_whole:
        return False
    if _ID_NAME.fullmatch(column.title) and not is_label_name(column.title):
        return True
    if not column.is_whole or rows < 2:
        return False
    first = column is table.columns[0]
    # pandas and R put no title above their row names, which repeat in tables that were joined.
    if first and table.has_header and not column.title:
        return True
    numbers = column.numbers.astype(float)
    if (
        rows >= FEWEST_ROWS_FOR_ID
        and _SERIAL_NAME.fullmatch(column.title)
        and np.nanmedian(numbers) >= 100_000
    ):
        # Serial numbers are long and seldom repeat, and unlike prices they are not rounded.
        return len(np.unique(numbers)) > 0.8 * rows and bool(np.mean(numbers % 10 == 0) < 0.3)
    if first and rows >= FEWEST_ROWS_FOR_ID and not table.origins:
        # Sort, since the rows may have been shuffled. An untitled column may count from any number,
        # but a titled one that does so could be years.
        numbers = np.sort(numbers) - (numbers.min() if column.title in ("", "X") else 0)
    counts_up = np.count_nonzero(np.diff(numbers) != 1) < max(1, len(set(table.origins)))
    return bool(counts_up) and numbers[0] in (0, 1) and rows >= (20 if column.title else 4)
