"""Detects changes in the values that a picture depends on, to avoid needless redrawing."""

import numpy as np

from linearlens.engine.training.state import State

_NEVER = (object(),)


class Watch:
    """Tells whether some values have changed since it last saw them.

    Arrays and states are large and immutable, so they are compared by identity.
    """

    def __init__(self) -> None:
        self._last: tuple[object, ...] = _NEVER

    def matches(self, *values: object) -> bool:
        """Whether the values equal the remembered ones. Unlike `changed`, it stores nothing."""
        return len(values) == len(self._last) and all(map(_same, values, self._last))

    def changed(self, *values: object) -> bool:
        """Whether the values differ from those of the previous call. Remembers the new ones."""
        is_same = self.matches(*values)
        self._last = values
        return not is_same

    def forget(self) -> None:
        self._last = _NEVER


def _same(new: object, old: object) -> bool:
    if isinstance(new, State | np.ndarray) or isinstance(old, State | np.ndarray):
        return new is old
    return new is old or new == old
