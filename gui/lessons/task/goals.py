"""The conditions of a task's goal. Each is parsed with a pattern, and never run as code."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from linearlens.engine.common.errors import LensError
from linearlens.engine.explain.wording import MINUS, read_number, significant
from linearlens.gui.lessons.task.numbers import NUMBERS
from linearlens.gui.panels.catalog import PANELS
from linearlens.gui.panels.shared.live_text import UNKNOWN

# A run's number, or a panel's figure as that panel writes it. None while it is not known.
Value: TypeAlias = float | str | None

NAME = r"[A-Za-z_]\w*(?:\.\w+)?"
CONDITION = re.compile(rf"(?:([^:]+):)?\s*({NAME})\s*([<>=!]=|[<>≤≥≠=])(.+)")
SECRET = "(secret)"
FORM = "Write a live number, one of < <= > >= == !=, and a value, as in loss < 0.2"
SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠", "==": "="}
# For each sign, the results of `_compare` that satisfy it.
SATISFIED_BY = {"<": {-1}, "≤": {-1, 0}, "=": {0}, "≠": {-1, 1}, "≥": {0, 1}, ">": {1}}
# Scores are single-precision, so numbers as close as this are equal.
TOLERANCE = 1e-6
# The largest `nearness` of an unmet condition, so that its meter never looks full.
NEAREST_UNMET = 0.95


@dataclass(frozen=True)
class Condition:
    """One comparison in a task's goal.

    `target` is a number, a text such as a class's name or, with `is_live`, the name of another live
    number.
    """

    label: str
    name: str
    sign: str
    target: float | str
    is_live: bool
    # Whether the target is kept from the student, since finding it is the task.
    is_secret: bool

    @property
    def names(self) -> list[str]:
        return [self.name, str(self.target)] if self.is_live else [self.name]

    def ceiling(self, scale: int = 1) -> int | None:
        """The largest whole n for which n / `scale` satisfies it, if it is an upper bound."""
        if isinstance(self.target, str) or self.sign not in "<≤=":
            return None
        # Use a fraction, since 0.29 * 100 is a little less than 29 in floating point.
        bound = Fraction(self.target).limit_denominator() * scale
        return math.ceil(bound) - 1 if self.sign == "<" else math.floor(bound)


class Standing(NamedTuple):
    """Progress on a condition. `nearness` runs from 0, as at the start, to 1 when it holds."""

    label: str
    value: str
    wanted: str
    holds: bool
    nearness: float
    number: float | None = None

    @property
    def sentence(self) -> str:
        state = "met" if self.holds else "not met"
        return f"{self.label}: {self.value} ({', '.join(filter(None, (self.wanted, state)))})"


@lru_cache(maxsize=256)
def parse_condition(text: str) -> Condition:
    """Read `label: name < target (secret)`, in which the label and the last word are optional."""
    text = text.strip()
    found = CONDITION.fullmatch(text.removesuffix(SECRET))
    if not found:
        raise LensError(f"“{text}” is not a condition. {FORM}")
    label, name, sign, written = (part and part.strip() for part in found.groups())
    sign = SIGNS.get(sign, sign)
    _check_name(name)
    number = number_in(written)
    quoted = re.fullmatch(r"[\"'“‘]([^\"“”]*)[\"'”’]", written)
    is_live = number is None and not quoted
    if is_live and not re.fullmatch(NAME, written):
        raise LensError(
            f"“{written}” is not a number, a live number or a text in quotes. Give each "
            "condition on its own, with no arithmetic"
        )
    if is_live:
        _check_name(written)
    if quoted and (name in NUMBERS or sign not in "=≠"):
        raise LensError(f"in “{text}”, only a panel's figure can be == or != a text")
    if number is not None and name.endswith("accuracy") and number > 1:
        raise LensError(f"in “{text}”, an accuracy is at most 1. Write it like 0.9 or 90%")
    target = quoted[1] if quoted else written if number is None else number
    return Condition(label or _label_of(name), name, sign, target, is_live, text.endswith(SECRET))


def number_in(value: Value) -> float | None:
    """The number that a figure such as 1,200, −0.5, 1/3 or 95% stands for, if it is one."""
    if not isinstance(value, str):
        return value
    # A comma after a leading 0 is a decimal mark, which is not supported.
    if value.lstrip(f"+-{MINUS}").startswith("0,"):
        return None
    # Remove the commas between thousands.
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", value)
    numerator, _, denominator = text.removesuffix("%").partition("/")
    try:
        number = read_number(numerator) / read_number(denominator or "1")
    except (ValueError, ZeroDivisionError):
        return None
    return number / (100 if text.endswith("%") else 1) if math.isfinite(number) else None


def standing_of(
    condition: Condition, read: Callable[[str], Value], first: float | None = None
) -> Standing:
    """How near a condition is to being met.

    `read` gives each live number. `first` is this one's value when the task began.
    """
    value = read(condition.name)
    target = read(str(condition.target)) if condition.is_live else condition.target
    order = _compare(value, target)
    number = number_in(value)
    bound = number_in(target)
    is_comparable = condition.sign in "=≠" or None not in (number, bound)
    holds = is_comparable and order in SATISFIED_BY[condition.sign]
    nearness = float(holds)
    if not holds and number is not None and bound is not None and first not in (None, bound):
        assert first is not None
        share_left = abs((number - bound) / (first - bound))
        nearness = min(max(1 - share_left, 0.0), NEAREST_UNMET)
    is_share = condition.name.endswith("accuracy")
    goal = _written(target, is_share, 6)
    wanted = f"goal {goal}" if condition.sign == "=" else f"goal {condition.sign} {goal}"
    if condition.is_secret:
        gives_hint = not holds and number is not None and condition.sign != "≠"
        wanted = ("too high" if order == 1 else "too low") if gives_hint else ""
    # Show enough digits that rounding does not put the value on the wrong side of its target.
    versions = (_written(value, is_share, digits) for digits in range(3, 9))
    shown = next((each for each in versions if _compare(each, target) == order), UNKNOWN)
    return Standing(condition.label, shown, wanted, holds, nearness, number)


def _compare(value: Value, target: Value) -> int | None:
    """Return −1, 0 or 1 as the value is below, at or above the target. Texts that differ give 1."""
    if value is None or target is None:
        return None
    number = number_in(value)
    bound = number_in(target)
    if number is None or bound is None:
        return int(str(value).replace(MINUS, "-") != str(target).replace(MINUS, "-"))
    if math.isclose(number, bound, rel_tol=TOLERANCE, abs_tol=0 if bound else TOLERANCE):
        return 0
    return 1 if number > bound else -1


def _written(value: Value, is_share: bool, digits: int) -> str:
    if value is None or isinstance(value, str):
        return value or UNKNOWN
    if is_share:
        return f"{significant(100 * value, digits)}%"
    is_whole = abs(value - round(value)) < TOLERANCE and abs(value) < 1e9
    return f"{round(value):,}".replace("-", MINUS) if is_whole else significant(value, digits)


def _check_name(name: str) -> None:
    owner, _, _ = name.rpartition(".")
    if name not in NUMBERS and owner not in PANELS:
        raise LensError(
            f"“{name}” is not a panel's figure, such as scores.mean, nor one of "
            f"{', '.join(sorted(NUMBERS))}. A class's name goes in quotes"
        )


def _label_of(name: str) -> str:
    if name in NUMBERS:
        return NUMBERS[name].label
    return name.rpartition(".")[2].replace("_", " ").capitalize()
