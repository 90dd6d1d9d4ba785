"""Calls a student's function on a case, with the arrays turned the way that it expects."""

import traceback
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from linearlens.engine.common.arrays import Floats
from linearlens.engine.coursework.cases import UNEVEN, Case
from linearlens.engine.coursework.report import Fault
from linearlens.engine.coursework.slips import Slip

Function: TypeAlias = Callable[..., Any]


class Orientation(NamedTuple):
    """Whether W and X are transposed from (D, K) and (N, D)."""

    turns_w: bool
    turns_x: bool

    def weights(self, w: Floats) -> Floats:
        """From (D, K) to the student's way, or back."""
        return w.T if self.turns_w else w

    def examples(self, x: Floats) -> Floats:
        return x.T if self.turns_x else x

    def __str__(self) -> str:
        w = "(K, D)" if self.turns_w else "(D, K)"
        x = "(D, N)" if self.turns_x else "(N, D)"
        return f"W as {w} and X as {x}"


LAYOUTS = (
    Orientation(False, False),
    Orientation(True, False),
    Orientation(True, True),
    Orientation(False, True),
)


class Answer(NamedTuple):
    """A loss and its (D, K) gradient."""

    loss: float
    gradient: Floats


# A `Slip` here means that what was returned is not a loss and a gradient.
Outcome: TypeAlias = Answer | Slip | Fault


def call(function: Function, layout: Orientation, case: Case, reg: float) -> Outcome:
    """What the function makes of a case. It gets copies, which it is free to change."""
    w = layout.weights(case.w)
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            returned = function(w.copy(), layout.examples(case.x).copy(), case.y.copy(), reg)
    except (Exception, SystemExit) as error:
        return fault_of(error)
    try:
        loss, gradient = (np.array(part, float) for part in returned)
    except (TypeError, ValueError):
        return Slip("not a pair", "It must return two things: the loss, and then dW.")
    if loss.shape == w.shape and gradient.size == 1:
        return Slip("results swapped", "It returns dW first. The loss comes first.")
    if loss.size != 1:
        return Slip("loss is an array", f"The loss has shape {loss.shape}, not one number.")
    if gradient.shape != w.shape:
        how = "is transposed: it has" if gradient.shape == w.T.shape else "has"
        return Slip("dW’s shape", f"dW {how} shape {gradient.shape}, and W has {w.shape}.")
    return Answer(loss.item(), layout.weights(gradient))


def layout_of(function: Function) -> Orientation:
    """The first layout in which it runs or, failing that, the one in which it gets furthest."""
    lines = {}
    for layout in LAYOUTS:
        outcome = call(function, layout, UNEVEN, 0.0)
        if not isinstance(outcome, Fault):
            return layout
        lines[layout] = outcome.line
    return max(lines, key=lines.__getitem__)


def fault_of(error: BaseException) -> Fault:
    """The error, placed at the deepest line of the file that was called, not inside NumPy."""
    caller, *frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename == frames[0].filename] or [caller]
    first_line = str(error).strip().partition("\n")[0]
    return Fault.at(own[-1], f"{type(error).__name__}: {first_line}".removesuffix(": "))
