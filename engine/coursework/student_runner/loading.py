"""Runs a student's file. This alters the interpreter, so it is only done in a child process."""

import __future__

import ast
import builtins
import sys
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from .faults import Fault, fault_of

# A made-up package name, which stands for the folder of the student's file.
PACKAGE = "coursework.folder"


class SkippedLine(NamedTuple):
    """A top-level statement that failed, and the names that it would have defined.

    For `from module import *`, the name is "*".
    """

    fault: Fault
    names: list[str]


def run_file(path: Path) -> tuple[dict[str, Any], list[SkippedLine]]:
    """Run the file, and return its globals and the statements that failed.

    Top-level statements run one at a time, so that one failure, such as a missing import, does not
    stop the rest of the file from loading.
    """
    statements = ast.parse(path.read_bytes(), path).body
    flags = __future__.annotations.compiler_flag
    codes = [compile(ast.Module([each], []), path, "exec", flags) for each in statements]
    _allow_old_names()
    # The course's files lie two packages deep and may import each other by absolute names, so the
    # two folders above go on the path too.
    sys.path[:] = [str(path.parent), *sys.path, *map(str, path.parents[1:3])]
    # Register the file's folder and its parent as empty packages, so that relative imports work.
    _add_module(PACKAGE.partition(".")[0], __path__=[str(path.parent.parent)])
    _add_module(PACKAGE, __path__=[str(path.parent)])
    names = vars(_add_module(f"{PACKAGE}.{path.stem}", __file__=str(path), __package__=PACKAGE))
    skipped = []
    for statement, code in zip(statements, codes, strict=True):
        try:
            exec(code, names)
        except (Exception, SystemExit) as error:
            skipped.append(SkippedLine(fault_of(error), _names_defined_by(statement)))
    return names, skipped


def _names_defined_by(statement: ast.stmt) -> list[str]:
    names = []
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            names.append(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.append(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.append(node.id)
    return names


def _allow_old_names() -> None:
    """Restore the names from Python 2 and NumPy 1 that the course's starter code uses."""
    vars(builtins)["xrange"] = range
    _add_module("past", __path__=[])
    _add_module("past.builtins", xrange=range)
    vars(np).update(float=float, int=int)


def _add_module(name: str, **contents: object) -> ModuleType:
    module = ModuleType(name)
    vars(module).update(contents)
    sys.modules[name] = module
    return module
