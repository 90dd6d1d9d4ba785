"""One interface to a student's function, whether it runs in this process or a child process."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from linearlens.engine.common.errors import LensError
from linearlens.engine.coursework.student_runner.calls import Call, Result, make_call
from linearlens.engine.coursework.student_runner.functions import Description, Target

# Regular expressions for the names that students usually give each kind of argument.
WEIGHTS = r"w\d?|w_\w+|weights?|theta\w*|params?|beta|coef\w*"
EXAMPLES = r"t?xs?|x_?\w+|inputs?|data|features|images"
LABELS = r"ys?|y_?(?!pred|hat)\w+|labels?|targets?|t"
STRENGTH = r"_?(reg\w*|lam\w*|lmb?d\w*|l2\w*|weight_decay)"
SCORES = r"x|s|z|f|\w*scores?|logits?|outputs?|inputs?"
WEIGHT_ATTRIBUTES = "W", "w", "weights", "weight", "theta", "_W", "W_"
BIAS_ATTRIBUTES = "b", "bias", "intercept_"


@dataclass(frozen=True)
class StudentFunction:
    """A function of the student's, with a way to call it.

    `file_stem` is the name of its file, which may say what loss it is meant to be.
    """

    about: Description
    call: Callable[[Call], Result]
    file_stem: str = ""

    @classmethod
    def in_this_process(cls, function: Callable[..., Any]) -> "StudentFunction":
        try:
            target = Target.of(function)
        except (TypeError, ValueError):
            raise LensError(f"function must be a function, not {function!r}.") from None
        return cls(target.describe(), partial(make_call, target))

    @property
    def name(self) -> str:
        return self.about.name

    @property
    def short_name(self) -> str:
        """The function's name, without the class if it is a method."""
        return self.name.rpartition(".")[2]

    @property
    def tensor_types(self) -> tuple[str | None, ...]:
        """The PyTorch dtypes to try, the most likely first. None means plain NumPy arrays."""
        return ("float64", "float32", None) if self.about.imports_torch else (None,)

    @property
    def weights_attribute(self) -> str | None:
        """The attribute in which a method's class keeps its weights."""
        names = [*self.about.own_names, *self.about.class_names] if self.about.is_method else []
        return next((name for name in names if name in WEIGHT_ATTRIBUTES), None)

    def parameter_like(self, pattern: str) -> str | None:
        """The first parameter whose name matches the regular expression, ignoring case."""
        return next((name for name in self.about.parameters if is_like(name, pattern)), None)


class Slot(NamedTuple):
    """Where a function takes a value: in a parameter, or in an attribute of `self`."""

    name: str
    is_attribute: bool = False


def is_like(name: str, pattern: str) -> bool:
    return re.fullmatch(pattern, name, re.IGNORECASE) is not None


def call_with(values: dict[Slot | None, Any], tensor_type: str | None) -> Call:
    """A call that puts each value in its slot. A value whose slot is None is left out."""
    filled = {slot: value for slot, value in values.items() if slot}
    arguments = {slot.name: value for slot, value in filled.items() if not slot.is_attribute}
    attributes = {slot.name: value for slot, value in filled.items() if slot.is_attribute}
    return Call(arguments, attributes, tensor_type)
