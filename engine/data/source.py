"""What a reader is given, and what it hands back before any split is made."""

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias, TypeVar

from linearlens.engine.common.arrays import Array
from linearlens.engine.common.errors import LensError
from linearlens.engine.data.dataset import ColumnUse, Skipped, Split, SplitName
from linearlens.engine.data.guesses import guess_notes
from linearlens.engine.data.options import LoadOptions, Role

Result = TypeVar("Result")
# A line's number in its file, and its cells.
Row: TypeAlias = tuple[int, list[str]]

_APPLIES_TO = {
    "label": "A label column can only be chosen for a table.",
    "roles": "Roles can only be given to the columns of a table.",
    "sheet": "A sheet can only be chosen for a workbook.",
    "class_level": "A class level can only be chosen for pictures in class folders.",
    "encoding": "An encoding can only be chosen for a text file.",
    "delimiter": "A delimiter can only be chosen for a CSV file or the like.",
    "decimal": "A decimal mark can only be chosen for a CSV file or a workbook.",
    "header_row": "A header row can only be chosen for a CSV file or a workbook.",
    "picture_shape": "A picture shape can only be chosen for rows of numbers.",
    "column_major": "Column-major order can only be chosen for rows that fold into pictures.",
}
_SHOWN_ROWS = 40
_SHOWN_CELLS = 30


@dataclass(frozen=True, eq=False)
class Source:
    """The examples as a reader found them, in only the splits that the file has.

    Nothing has been learnt from the values yet. A missing value is NaN, a category is its index in
    its column's `categories`, and pixels are on the file's own scale. Later steps may overwrite the
    arrays, so `copy` a source to use it twice.
    """

    class_names: list[str]
    parts: dict[SplitName, Split]
    skipped: tuple[Skipped, ...] = ()
    label_column: str | None = None
    columns: tuple[ColumnUse, ...] = ()
    notes: tuple[str, ...] = ()
    # Pictures of more than 8 bits, by name. Their rows in `parts` are only placeholders.
    high_bit_depth: Mapping[str, Array] = field(default_factory=dict)
    guessed: Mapping[str, Any] = field(default_factory=dict)
    # Whether larger pictures were reduced to a size that the user did not choose.
    is_reduced: bool = False

    def copy(self) -> "Source":
        parts = {name: replace(part, x=part.x.copy()) for name, part in self.parts.items()}
        return replace(self, parts=parts)


class ColumnOffer(NamedTuple):
    """A column as the chooser lists it: its role, the reason for that, and its first values."""

    name: str
    role: Role
    reason: str
    sample: str


@dataclass
class SourceChoices:
    """What the user can choose for one source.

    Readers fill this in as they go, so the chooser has something to show even if they fail.
    """

    # The names of the options that this source takes, and the values of those that were guessed.
    applicable: set[str] = field(default_factory=set)
    guessed: dict[str, Any] = field(default_factory=dict)
    # The top left corner of a table, as the file has it.
    raw_rows: list[Row] = field(default_factory=list)
    # How many numbers each example has, if they came as rows.
    row_length: int = 0
    labels: list[str] = field(default_factory=list)
    columns: list[ColumnOffer] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None
    # How many classes each level of folders would give.
    levels: list[int] = field(default_factory=list)

    def keep_raw_rows(self, rows: list[Row]) -> None:
        self.raw_rows = [(line, cells[:_SHOWN_CELLS]) for line, cells in rows[:_SHOWN_ROWS]]


@dataclass
class ReadContext:
    """The options for one attempt to read a source, and what the readers find out on the way.

    Attempts that share a `memory` parse each table and decode each picture only once.
    """

    options: LoadOptions = field(default_factory=LoadOptions)
    memory: dict[Hashable, Any] | None = None
    choices: SourceChoices = field(default_factory=SourceChoices)
    # Whether the reader itself applied the classes, the count and the image size.
    narrowed: bool = False
    # If it is given, only the picture files with these paths are decoded.
    wanted_files: Collection[str] | None = None

    def option(self, name: str, guess: Callable[[], Result]) -> Result:
        """The user's value for an option, or else a guess, which is recorded."""
        value: Result | None = getattr(self.options, name)
        if value is None:
            value = self.choices.guessed[name] = guess()
        return value

    def remembered(self, key: Hashable, read: Callable[[], Result]) -> Result:
        """The result of `read()`, cached under `key` if there is a `memory`."""
        if self.memory is None:
            return read()
        if key not in self.memory:
            self.memory[key] = read()
        result: Result = self.memory[key]
        return result

    def finish(self, source: Source) -> Source:
        """Refuse options that did not apply, and add the guesses that were made to the source."""
        refuse_other_options(self.options, self.choices.applicable)
        guessed = dict(self.choices.guessed)
        return replace(source, guessed=guessed, notes=(*guess_notes(guessed), *source.notes))


def refuse_other_options(options: LoadOptions, applicable: Collection[str] = ()) -> None:
    """Refuse any option meant for another kind of source, instead of silently ignoring it."""
    for name, message in _APPLIES_TO.items():
        if name not in applicable and getattr(options, name) is not None:
            raise LensError(message)
