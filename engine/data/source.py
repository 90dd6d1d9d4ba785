"""What a reader is given, and what it hands back before any split is made."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from linearlens.engine.common.arrays import Array
from linearlens.engine.common.errors import LensError
from linearlens.engine.data.dataset import ColumnUse, Skipped, Split, SplitName
from linearlens.engine.data.options import LoadOptions, Role

Result = TypeVar("Result")
_APPLIES_TO = {
    "label": "A label column can only be chosen for a table.",
    "roles": "Roles can only be given to the columns of a table.",
    "sheet": "A sheet can only be chosen for a workbook.",
    "class_level": "A class level can only be chosen for pictures in class folders.",
}


@dataclass(frozen=True, eq=False)
class Source:
    """Only the splits that the file has. Its arrays are given away: they may be rearranged.

    Nothing has been learnt from the values yet. A gap is NaN, a category is its index in its
    column's `categories`, and pixels are on the file's own scale.
    """

    class_names: list[str]
    parts: dict[SplitName, Split]
    skipped: tuple[Skipped, ...] = ()
    label_column: str | None = None
    columns: tuple[ColumnUse, ...] = ()
    notes: tuple[str, ...] = ()
    # Pictures of more than 8 bits, by name. Their rows in `parts` only stand in for them.
    deep: Mapping[str, Array] = field(default_factory=dict)

    def copy(self) -> "Source":
        parts = {name: replace(part, x=part.x.copy()) for name, part in self.parts.items()}
        return replace(self, parts=parts)


class ColumnOffer(NamedTuple):
    """A column as it is put to the user: its role, why, and its first values."""

    name: str
    role: Role
    reason: str
    sample: str


@dataclass
class SourceChoices:
    """What the options could be for one source. Readers note them before they can fail."""

    labels: list[str] = field(default_factory=list)
    columns: list[ColumnOffer] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None
    # How many classes each level of folders would give.
    levels: list[int] = field(default_factory=list)


@dataclass
class Reading:
    """One reading of a source. With a `memory`, the next is spared its parsing and decoding."""

    options: LoadOptions = field(default_factory=LoadOptions)
    memory: dict[Hashable, Any] | None = None
    choices: SourceChoices = field(default_factory=SourceChoices)
    # Whether the reader itself applied the classes, the count and the image size.
    narrowed: bool = False

    def remembered(self, key: Hashable, read: Callable[[], Result]) -> Result:
        if self.memory is None:
            return read()
        if key not in self.memory:
            self.memory[key] = read()
        result: Result = self.memory[key]
        return result

    def accept(self, *names: str) -> None:
        """Refuses the options for other kinds of source, which would else be ignored."""
        for name, message in _APPLIES_TO.items():
            if name not in names and getattr(self.options, name) is not None:
                raise LensError(message)
