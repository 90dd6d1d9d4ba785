"""Runs a student's file and checks its losses. It alters the interpreter, so it needs a process."""

import __future__

import ast
import builtins
import inspect
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from linearlens.engine.common.errors import LensError
from linearlens.engine.coursework.calling import Function, fault_of
from linearlens.engine.coursework.checked_losses import CHECKED_LOSSES
from linearlens.engine.coursework.checker import check_loss, takes_four
from linearlens.engine.coursework.report import Fault, Report

PACKAGE = "coursework.folder"


def check_file(path: Path, name: str | None, loss: str | None) -> Iterator[Report]:
    """The function of that name, or else each one that looks like a loss."""
    names, skipped = _run(path)
    functions: dict[str, Any] = {name: names.get(name)} if name else _losses_in(names, loss)
    notes = [f"This line could not run, and was skipped: {fault}" for fault in skipped]
    if not functions or not all(map(callable, functions.values())):
        wanted = f"function named {name}" if name else "function that takes (W, X, y, reg)"
        raise LensError(" ".join([f"{path.name} has no {wanted}.", *notes[:1]]))
    for title, function in functions.items():
        report = _checked(function, loss or _loss_named(title), _loss_named(path.stem))
        lacks_a_name = report.fault and report.fault.message.startswith("NameError")
        yield replace(report, name=title, remarks=report.remarks + (notes if lacks_a_name else []))


def _checked(function: Function, loss: str | None, likely: str | None) -> Report:
    """The report under `loss` or, with none named, the loss that explains its numbers best."""
    if loss:
        return check_loss(function, loss)
    losses = sorted(CHECKED_LOSSES, key=lambda each: each != likely)
    return max(
        (check_loss(function, each) for each in losses),
        key=lambda r: (r.ok, "the other loss" not in r.slips, len(r.slips)),
    )


def _loss_named(name: str) -> str | None:
    named = (key for key, loss in CHECKED_LOSSES.items() if re.search(loss.pattern, name, re.I))
    return next(named, None)


def _losses_in(names: dict[str, Any], loss: str | None) -> dict[str, Any]:
    """Helpers may take four arguments too, so each sign of a loss narrows the choice if it can."""
    found = {
        name: each
        for name, each in names.items()
        if callable(each)
        and not inspect.isclass(each)
        and getattr(each, "__module__", None) == names["__name__"]
        and takes_four(each)
    }
    for is_likely in (
        lambda name: next(iter(inspect.signature(names[name]).parameters)).lower()[0] == "w",
        lambda name: not name.startswith("_"),
        lambda name: "loss" in name.lower() or _loss_named(name),
        lambda name: loss is None or _loss_named(name) in (loss, None),
    ):
        found = {name: each for name, each in found.items() if is_likely(name)} or found
    return found


def _run(path: Path) -> tuple[dict[str, Any], list[Fault]]:
    """Statement by statement, so that an import or a dataset that is not here stops nothing."""
    try:
        tree = ast.parse(path.read_bytes(), path)
        flags = __future__.annotations.compiler_flag
        codes = [compile(ast.Module([each], []), path, "exec", flags) for each in tree.body]
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None)
        place = f"{path.name}, line {line}" if line else path.name
        raise LensError(f"{place}: this is not valid Python 3: {error.args[0]}") from error
    _allow_old_names()
    sys.dont_write_bytecode = True
    # The course’s files are two packages deep, and may import each other from the top.
    sys.path[:] = [str(path.parent), *sys.path, *map(str, path.parents[1:3])]
    # Stand-ins for the packages around it, so that relative imports find its neighbours.
    _module(PACKAGE.partition(".")[0], __path__=[str(path.parent.parent)])
    _module(PACKAGE, __path__=[str(path.parent)])
    names = vars(_module(f"{PACKAGE}.{path.stem}", __file__=str(path), __package__=PACKAGE))
    skipped = []
    for code in codes:
        try:
            exec(code, names)
        except (Exception, SystemExit) as error:
            skipped.append(fault_of(error))
    return names, skipped


def _allow_old_names() -> None:
    """The course's starter code dates from Python 2 and NumPy 1."""
    vars(builtins)["xrange"] = range
    _module("past", __path__=[])
    _module("past.builtins", xrange=range)
    vars(np).update(float=float, int=int)


def _module(name: str, **contents: object) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(contents)
    return module
