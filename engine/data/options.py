"""The choices that a user can make about a source."""

import codecs
import numbers
import re
from typing import Annotated, Literal, TypeAlias, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    NonNegativeInt,
    PositiveInt,
    field_validator,
)

Role: TypeAlias = Literal["feature", "category", "label", "split", "file", "left-out"]
ROLES: tuple[Role, ...] = get_args(Role)
# The options that say how a file's text is cut into a table.
TEXT_OPTIONS = ("encoding", "delimiter", "decimal", "header_row")
# The delimiters that can be guessed. The earlier wins a tie, so the comma comes late: decimal
# commas can also split every row into the same number of cells.
DELIMITERS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}


def split_size(value: object) -> int | float:
    """A count as an int, or a share as a float. Text may be `1,000`, `0.2` or `20%`."""
    if isinstance(value, str):
        text = "".join(value.split())
        if re.fullmatch(r"\d{1,9}|[1-9]\d{0,2}(,\d{3})+", text):
            return int(text.replace(",", ""))
        if re.fullmatch(r"\d{1,2}(\.\d+)?%", text):
            return round(float(text[:-1]) / 100, 10)
        if re.fullmatch(r"0?\.\d+", text):
            return float(text)
    elif isinstance(value, numbers.Real) and not isinstance(value, bool):
        if isinstance(value, numbers.Integral) and int(value) >= 0:
            return int(value)
        if not isinstance(value, numbers.Integral) and 0 <= float(value) < 1:
            return float(value)
    raise ValueError("give a share below 1, such as 0.2 or 20%, or a whole count, such as 1000")


def _encoding(name: str) -> str:
    """Python's usual name for a text encoding."""
    try:
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        raise ValueError(f"{name!r} is not a known encoding, such as utf-8 or cp1252") from None
    return codecs.lookup(name).name


def _delimiter(text: str) -> str:
    named = {name: character for character, name in DELIMITERS.items()} | {"\\t": "\t"}
    character = named.get(text.casefold(), text)
    if len(character) != 1 or character in '"\r\n\0':
        raise ValueError("give one character, or a name such as tab or semicolon")
    return character


def _sides(value: object) -> object:
    """Split a picture shape that is given as text, such as `28x28`, `32 32 3` or `none`."""
    if not isinstance(value, str):
        return value
    return () if value.casefold() == "none" else re.split(r"\s*[x×X, ]\s*", value.strip())


def _picture_shape(sides: tuple[int, ...]) -> tuple[int, ...]:
    if len(sides) == 1 or sides[2:] not in ((), (1,), (3,)):
        raise ValueError("give a height, a width and perhaps 1 or 3 channels, as in 28x28, or none")
    return sides


Size: TypeAlias = Annotated[int | float, BeforeValidator(split_size)]
PictureShape: TypeAlias = Annotated[
    tuple[PositiveInt, ...], BeforeValidator(_sides), AfterValidator(_picture_shape)
]


class LoadOptions(BaseModel):
    """The options of `load_dataset`. None leaves a choice to the reader."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    label: str | None = None
    image_size: PositiveInt | None = None
    classes: tuple[str, ...] | None = None
    per_class: PositiveInt | None = None
    roles: dict[str, Role] | None = None
    val_size: Size | None = None
    test_size: Size | None = None
    class_level: PositiveInt | None = None
    sheet: str | None = None
    encoding: Annotated[str, AfterValidator(_encoding)] | None = None
    delimiter: Annotated[str, AfterValidator(_delimiter)] | None = None
    decimal: Literal[".", ","] | None = None
    header_row: NonNegativeInt | None = None
    # An empty shape keeps the rows as they are.
    picture_shape: PictureShape | None = None
    column_major: bool | None = None
    whole_picture: bool | None = None

    @field_validator("roles")
    @classmethod
    def _empty_is_none(cls, roles: dict[str, Role] | None) -> dict[str, Role] | None:
        return roles or None

    def __hash__(self) -> int:
        plain = (value for name, value in self if name != "roles")
        return hash((*plain, frozenset((self.roles or {}).items())))

    def without(self, *names: str) -> "LoadOptions":
        return self.model_copy(update=dict.fromkeys(names))
