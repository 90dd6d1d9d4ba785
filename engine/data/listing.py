"""Formats lists and counts for use in a sentence."""

from collections.abc import Iterable


def listing(names: Iterable[str], joiner: str = "and", most: int = 14) -> str:
    """Join names as in "a, b and c", on one line, and cut the list short if it is long."""
    items = [" ".join(name.split())[:60] for name in names]
    if len(items) > most:
        items[most - 1 :] = [f"{len(items) - most + 1:,} more"]
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else "".join(items)


def counted(count: int, noun: str) -> str:
    """A count with its noun in the singular or the plural, as in "1 row" and "2 classes"."""
    ending = "es" if noun.endswith(("s", "ch")) else "s"
    return f"{count:,} {noun}{'' if count == 1 else ending}"
