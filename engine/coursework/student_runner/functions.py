"""Finds a student's functions and methods, and describes them in plain values."""

import copy
import dis
import inspect
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from .old_indexing import has_list_of_indices

# What a function that takes only `*args` is assumed to want.
USUAL_PARAMETERS = ["W", "X", "y", "reg"]


class Description(NamedTuple):
    """What can be learned about a function without calling it.

    A method's `name` is "Class.method", and its `parameters` leave out `self`. `own_names` are
    the attributes and globals that its code mentions, and `class_names` those of its whole class.
    `is_placeholder` is true of a stub method, as `Target._is_placeholder` decides.
    """

    name: str
    parameters: list[str]
    required: list[str]
    is_method: bool
    own_names: list[str]
    class_names: list[str]
    docstring: str
    imports_torch: bool
    is_placeholder: bool
    has_list_of_indices: bool


class Target:
    """A function to call. `owner` is a method's class, or the object that it was bound to."""

    def __init__(self, name: str, function: Callable[..., Any], owner: object = None) -> None:
        self.name = name
        self.function = function
        self.owner = owner
        signature = inspect.signature(function).parameters.values()
        listed = [each for each in signature if each.kind != each.VAR_KEYWORD]
        self._parameters = listed if owner is None else listed[1:]

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "Target":
        if inspect.ismethod(function):
            name = f"{type(function.__self__).__name__}.{function.__name__}"
            return cls(name, function.__func__, function.__self__)
        return cls(getattr(function, "__name__", type(function).__name__), function)

    @property
    def global_names(self) -> dict[str, Any]:
        return getattr(inspect.unwrap(self.function), "__globals__", {})

    @property
    def positional(self) -> list[str]:
        """The names of the parameters that can be given by position."""
        if self._parameters and self._parameters[0].kind == inspect.Parameter.VAR_POSITIONAL:
            return USUAL_PARAMETERS
        return [each.name for each in self._parameters if each.kind < each.VAR_POSITIONAL]

    def new_instance(self) -> Any:
        """A fresh object to call the method on. A constructor that needs arguments is skipped."""
        if not inspect.isclass(self.owner):
            return copy.copy(self.owner)
        try:
            return self.owner()
        except Exception:
            return object.__new__(self.owner)

    def describe(self) -> Description:
        named = [each for each in self._parameters if each.kind != each.VAR_POSITIONAL]
        required = [each.name for each in named if each.default is each.empty]
        modules = [each for each in self.global_names.values() if inspect.ismodule(each)]
        return Description(
            name=self.name,
            parameters=[each.name for each in named] or self.positional,
            required=required if named else self.positional,
            is_method=self.owner is not None,
            own_names=_names_in(self.function),
            class_names=self._class_names(),
            docstring=inspect.getdoc(self.function) or "",
            imports_torch=any(each.__name__.partition(".")[0] == "torch" for each in modules),
            is_placeholder=self.owner is not None and self._is_placeholder(),
            has_list_of_indices=has_list_of_indices(self.function),
        )

    def _class_names(self) -> list[str]:
        if self.owner is None:
            return []
        owner = self.owner if inspect.isclass(self.owner) else type(self.owner)
        methods = [each for base in owner.__mro__ for each in vars(base).values()]
        return sorted({name for method in methods for name in _names_in(method)})

    def _is_placeholder(self) -> bool:
        """Whether it ignores its arguments, or only passes them to a loss that does not exist."""
        steps = list(dis.get_instructions(self.function))
        if not any(step.opname.startswith(("LOAD_FAST", "LOAD_DEREF")) for step in steps):
            return True
        called = [step.argval for step in steps if step.opname == "LOAD_GLOBAL"]
        return len(called) == 1 and "loss" in called[0] and called[0] not in self.global_names


def targets_in(names: dict[str, Any]) -> Iterator[Target]:
    """The functions and methods that a file defines itself, in order."""
    for name, value in list(names.items()):
        if not callable(value) or getattr(value, "__module__", None) != names["__name__"]:
            continue
        members = vars(value) if inspect.isclass(value) else None
        for full_name in [name] if members is None else [f"{name}.{each}" for each in members]:
            if target := target_named(names, full_name):
                yield target


def target_named(names: dict[str, Any], name: str) -> Target | None:
    """The function "f" or the method "Class.f", even if it is imported or inherited."""
    first, _, member = name.partition(".")
    value = names.get(first)
    try:
        if inspect.isclass(value):
            method = inspect.getattr_static(value, member, None)
            if isinstance(method, staticmethod):
                return Target(name, method.__func__)
            return Target(name, method, value) if inspect.isfunction(method) else None
        return Target(name, value) if callable(value) and not member else None
    except (TypeError, ValueError):
        # Some built-in functions have no signature.
        return None


def _names_in(function: object) -> list[str]:
    return list(function.__code__.co_names) if inspect.isfunction(function) else []
