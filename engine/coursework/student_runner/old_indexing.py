"""Runs a function as NumPy did before 1.23, when `a[[rows, columns]]` meant `a[rows, columns]`.

The same code now raises an error or silently picks other entries. If a function is right under
the old rule, then that idiom is its only problem.
"""

import ast
import inspect
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

HELPER = "_as_old_index"


def has_list_of_indices(function: Callable[..., Any]) -> bool:
    """Whether its source has a list that might be used as an index."""
    tree = _tree_of(function)
    lists = [node for node in ast.walk(tree) if isinstance(node, ast.List)] if tree else []
    return any(len(each.elts) > 1 for each in lists)


def with_old_indexing(function: Callable[..., Any], lines: list[int]) -> Callable[..., Any]:
    """A copy of the function that follows the old rule.

    When the copy runs, it appends to `lines` the number of each line that relies on that rule.
    """

    def as_old_index(index: object) -> object:
        if not isinstance(index, list) or all(map(np.isscalar, index)):
            return index
        lines.append(sys._getframe(1).f_lineno)
        return tuple(index)

    tree = _tree_of(function)
    if tree is None:
        return function
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Name | ast.List):
            wrapped = ast.Call(ast.Name(HELPER, ast.Load()), [node.slice], [])
            node.slice = ast.copy_location(wrapped, node.slice)
    names = {**function.__globals__, HELPER: as_old_index}
    exec(compile(ast.fix_missing_locations(tree), function.__code__.co_filename, "exec"), names)
    copy: Callable[..., Any] = names[function.__name__]
    return copy


def _tree_of(function: Callable[..., Any]) -> ast.Module | None:
    if not inspect.isfunction(function) or not function.__name__.isidentifier():
        return None
    try:
        lines, first = inspect.getsourcelines(function)
        # A method is indented, so wrap it in a block. Other functions get a blank line instead, so
        # that the line numbers shift by the same amount.
        opening = "if True:\n" if lines[0][0].isspace() else "\n"
        tree = ast.parse(opening + "".join(lines))
    except (OSError, SyntaxError):
        return None
    return ast.increment_lineno(tree, first - 2)
