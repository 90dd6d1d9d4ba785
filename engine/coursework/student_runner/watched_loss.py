"""Watches the calls that a training loop makes to its loss function.

The loop is given a made-up loss and gradient. So it can be checked before the real loss is
written, and a mistake in that loss is not blamed on the loop.
"""

import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from .values import as_argument, as_array

LOSS_NAME = re.compile("loss|cost|grad|objective", re.IGNORECASE)
# Given as an argument, this asks for a watched loss function in its place.
LOSS_ARGUMENT = "<loss function>"


class LossCall(NamedTuple):
    """One call of the loss: its weights, its other arguments, and the made-up gradient returned."""

    weights: Any
    arguments: list[Any]
    gradient: Any


class LossWatcher:
    """Replaces a training loop's loss functions with stand-ins that record each call.

    The weights are taken to be the first argument, or else attribute of `instance`, that has one of
    `shapes`.
    """

    def __init__(self, shapes: list[list[int]], tensor_type: str | None, instance: object) -> None:
        self.calls: list[LossCall] = []
        self._shapes = shapes
        self._tensor_type = tensor_type
        self._instance = instance
        self._is_inside_loss = False

    @contextmanager
    def replacing_losses(self, global_names: dict[str, Any]) -> Iterator[None]:
        """Watch each function and method whose name suggests a loss."""
        originals = {
            name: each
            for name, each in global_names.items()
            if LOSS_NAME.search(name) and inspect.isfunction(each)
        }
        global_names.update({name: self.watched(each) for name, each in originals.items()})
        for name in filter(LOSS_NAME.search, dir(self._instance)):
            if inspect.ismethod(method := getattr(self._instance, name, None)):
                setattr(self._instance, name, self.watched(method))
        try:
            yield
        finally:
            global_names.update(originals)

    def watched(self, loss: Callable[..., Any] | None) -> Callable[..., Any]:
        """A stand-in for `loss` that records the call, and returns a made-up loss and gradient."""

        def stand_in(*arguments: Any, **keywords: Any) -> Any:
            if loss and self._is_inside_loss:
                return loss(*arguments, **keywords)
            given = [as_array(each) for each in (*arguments, *keywords.values())]
            held = [as_array(each) for each in getattr(self._instance, "__dict__", {}).values()]
            weights = next(filter(self._is_weights, given + held), None)
            returned = self._try(loss, arguments, keywords) if loss else None
            is_pair = isinstance(returned, tuple | list) and len(returned) == 2
            if weights is None or not (is_pair or returned is None):
                return returned
            step = len(self.calls)
            gradient = np.cos(np.arange(weights.size) + step).reshape(weights.shape)
            others = [each for each in given if each is not weights]
            self.calls.append(LossCall(weights, others, gradient))
            value = np.array(1 / (step + 1))
            # Indexing with () turns an array that has no axes into a number.
            return as_argument(value, self._tensor_type)[()], as_argument(
                gradient, self._tensor_type
            )

        return stand_in

    def _is_weights(self, value: object) -> bool:
        return isinstance(value, np.ndarray) and list(value.shape) in self._shapes

    def _try(self, loss: Callable[..., Any], arguments: Any, keywords: Any) -> Any:
        """Call the real loss, to see whether it returns a gradient. An error gives None."""
        self._is_inside_loss = True
        try:
            return loss(*arguments, **keywords)
        except Exception:
            return None
        finally:
            self._is_inside_loss = False
