"""The base of losses, optimizers and schedules, and how each declares settings of its own."""

from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self, TypeVar, get_type_hints

Value = TypeVar("Value", bool, int, float)

LARGEST_VALUE = 1e9


@dataclass(frozen=True)
class Span:
    """The usual range of a number, which its slider covers. Other values can be typed."""

    low: float
    high: float
    log: bool = False


@dataclass(frozen=True)
class Declaration:
    """The arguments of one call of `setting`."""

    default: bool | int | float
    label: str
    help: str
    usual: Span | None
    at_least: float
    at_most: float
    below: float | None
    sweep: tuple[float, ...]


def setting(
    default: Value,
    label: str,
    help: str,
    usual: Span | None = None,
    *,
    at_least: float = 0,
    at_most: float = LARGEST_VALUE,
    below: float | None = None,
    sweep: tuple[float, ...] = (),
) -> Value:
    """Declare a field of a loss, an optimizer or a schedule as a setting.

    It becomes a field of `Settings` under the same name, and so gets a control, a flag, a place
    in saved files and the rest. Its annotation must be `float`, `int` or `bool`.

    Args:
        default: The value unless the user gives another.
        label: A few words that name its control.
        help: A sentence for its tooltip and for `--help`.
        usual: The range of its slider. A number must have one, and a switch has none.
        at_least: The smallest value that is accepted.
        at_most: The largest value that is accepted.
        below: A limit that the value may approach but not reach, in place of `at_most`.
        sweep: The values that a sweep tries. Without them, they are spread over `usual`.

    Example:
        >>> @dataclass(frozen=True)
        ... class Focal(Choice):
        ...     gamma: float = setting(2.0, "Focusing", "Discounts easy examples.", Span(0, 5))
        >>> Focal().gamma, Focal.reads()
        (2.0, ('gamma',))
    """
    if usual is None and not isinstance(default, bool):
        raise TypeError(f"The setting {label!r} is a number, so it needs a usual range.")
    declaration = Declaration(default, label, help, usual, at_least, at_most, below, sweep)
    return field(default=default, metadata={"declaration": declaration})


@dataclass(frozen=True)
class Choice:
    """The base of losses, optimizers and schedules. Each field is declared with `setting`."""

    # The name that legends and sentences use.
    title: ClassVar[str]
    # Another common name for it. Lists of choices show this after the title.
    also_called: ClassVar[str | None] = None

    @classmethod
    def reads(cls) -> tuple[str, ...]:
        """The names of its settings."""
        return cls.__match_args__

    @classmethod
    def under(cls, settings: object) -> Self:
        """An instance with the values that `settings` has for its fields."""
        return cls(*[getattr(settings, name) for name in cls.reads()])

    @classmethod
    def declarations(cls) -> dict[str, tuple[Any, Declaration]]:
        """The type and the declaration of each of its settings."""
        declared = {}
        for each in fields(cls):
            if "declaration" not in each.metadata:
                raise TypeError(f"{cls.__name__}.{each.name} must be declared with setting().")
            declared[each.name] = get_type_hints(cls)[each.name], each.metadata["declaration"]
        return declared
