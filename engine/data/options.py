"""The choices that a user can make about a source."""

import numbers
import re
from typing import Annotated, Literal, TypeAlias, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, PositiveInt, field_validator

Role: TypeAlias = Literal["feature", "category", "label", "split", "file", "left-out"]
ROLES: tuple[Role, ...] = get_args(Role)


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


Size: TypeAlias = Annotated[int | float, BeforeValidator(split_size)]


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

    @field_validator("roles")
    @classmethod
    def _empty_is_none(cls, roles: dict[str, Role] | None) -> dict[str, Role] | None:
        return roles or None

    def __hash__(self) -> int:
        plain = (value for name, value in self if name != "roles")
        return hash((*plain, frozenset((self.roles or {}).items())))

    def without(self, *names: str) -> "LoadOptions":
        return self.model_copy(update=dict.fromkeys(names))
