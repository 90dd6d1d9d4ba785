"""One call of a student's function, and all that can be observed about it."""

import warnings
from contextlib import ExitStack
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from .faults import Fault, fault_of
from .functions import Target
from .old_indexing import with_old_indexing
from .values import as_argument, as_array, as_result
from .watched_loss import LOSS_ARGUMENT, LossCall, LossWatcher


class Call(NamedTuple):
    """A request to call the student's function.

    `arguments` are keyed by parameter name. For a method, `attributes` are first set on `self`.

    Arrays are passed as copies, and as PyTorch tensors if there is a `tensor_type`. To watch a
    training loop's calls of its loss, give the `weight_shapes` that it may use.
    """

    arguments: dict[str, Any]
    attributes: dict[str, Any]
    tensor_type: str | None = None
    old_indexing: bool = False
    weight_shapes: list[list[int]] | None = None


class Result(NamedTuple):
    """What a call returned, or else its `fault`.

    `changed` has the new value of each array that the function wrote into or, for an attribute,
    replaced. `old_index_lines` are the lines that relied on `Call.old_indexing`.
    """

    returned: Any
    fault: Fault | None
    changed: dict[str, Any]
    overflowed: bool
    old_index_lines: list[int]
    loss_calls: list[LossCall]


def make_call(target: Target, call: Call) -> Result:
    arguments = {name: as_argument(each, call.tensor_type) for name, each in call.arguments.items()}
    overflows: list[object] = []
    old_index_lines: list[int] = []
    try:
        with ExitStack() as stack:
            stack.enter_context(warnings.catch_warnings())
            warnings.simplefilter("ignore")
            stack.enter_context(
                np.errstate(all="ignore", over="call", call=lambda *what: overflows.append(what))
            )
            instance = None if target.owner is None else target.new_instance()
            for name, value in call.attributes.items():
                setattr(instance, name, as_argument(value, call.tensor_type))
            watcher = LossWatcher(call.weight_shapes or [], call.tensor_type, instance)
            if call.weight_shapes:
                stack.enter_context(watcher.replacing_losses(target.global_names))
            for name, value in call.arguments.items():
                if isinstance(value, str) and value == LOSS_ARGUMENT:
                    arguments[name] = watcher.watched(None)
            function = target.function
            if call.old_indexing:
                function = with_old_indexing(function, old_index_lines)
            keywords = dict(arguments)
            positional = [
                keywords.pop(n) for n in takewhile(keywords.__contains__, target.positional)
            ]
            if instance is not None:
                positional.insert(0, instance)
            returned = as_result(function(*positional, **keywords))
    except (Exception, SystemExit) as error:
        return Result(None, fault_of(error), {}, bool(overflows), old_index_lines[:1], [])
    after = arguments | {name: getattr(instance, name, None) for name in call.attributes}
    changed = {
        name: as_array(after[name])
        for name, before in (call.arguments | call.attributes).items()
        if _has_changed(before, after[name])
    }
    return Result(returned, None, changed, bool(overflows), old_index_lines[:1], watcher.calls)


def _has_changed(before: object, after: Any) -> bool:
    if before is None:
        return after is not None
    if not isinstance(before, np.ndarray):
        return False
    now = np.asarray(after.detach().cpu() if hasattr(after, "detach") else after)
    if now.dtype.kind not in "biuf":
        return True
    # Compare in the result's dtype, because a float32 tensor was rounded when it was made.
    return not np.array_equal(now.ravel(), before.astype(now.dtype, copy=False).ravel())
