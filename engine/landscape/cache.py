"""Lets a chart reuse the slow results of the chart before it."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

Value = TypeVar("Value")
# Maps each name to (key, result). The key holds everything that the result depends on.
Entries: TypeAlias = dict[str, tuple[object, Any]]


class Cache:
    """Reads the previous chart's entries, and gathers in `entries` those of the new chart.

    Only what the new chart asks for is kept, so memory does not grow from chart to chart.
    """

    def __init__(self, previous: Entries) -> None:
        self._previous = previous
        self.entries: Entries = {}

    def get(self, name: str, key: object, compute: Callable[[], Value]) -> Value:
        """The previous result of that name if its key is equal, or else a new one."""

        def reuse(old: Value | None) -> Value:
            return compute() if old is None else old

        return self.update(name, key, reuse)

    def update(self, name: str, key: object, compute: Callable[[Value | None], Value]) -> Value:
        """Compute a result from the previous one. `compute` gets None if the key has changed."""
        old_key, old = self.entries.get(name) or self._previous.get(name, (None, None))
        value = compute(old if old_key == key else None)
        self.entries[name] = key, value
        return value
