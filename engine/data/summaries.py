"""A one-line summary of what was done to a source in loading it."""

from collections import Counter
from collections.abc import Iterable

from linearlens.engine.common import checks
from linearlens.engine.data.dataset import Dataset, Skipped
from linearlens.engine.data.listing import counted, listing

_MOST_NAMED = 3


def summary(data: Dataset) -> str:
    """The label's name, and what was guessed, encoded, filled or left out in loading `data`.

    It is empty if there is nothing to say.

    >>> from linearlens.engine.data import load_dataset
    >>> X = [[1, 2], [2, float("nan")], [3, 1], [4, 0]]
    >>> summary(load_dataset((X, ["a", "a", "b", "b"])))
    'Filled 1 missing value in feature 2.'
    """
    checks.instance(data, "data", Dataset)
    label = f"Label: {listing([data.label_column])}. " if data.label_column else ""
    return (label + treatment(data)).strip()


def treatment(data: Dataset) -> str:
    """The summary without the label."""
    done = [
        f"took the splits from {listing([use.name])}" for use in data.columns if use.role == "split"
    ]
    if ticks := [use.name for use in data.columns if use.is_tick]:
        done.append(f"read {listing(_columns(ticks))} as 0 or 1")
    if units := [f"{use.name} ({use.unit})" for use in data.columns if use.unit]:
        done.append(f"took the unit off {listing(_columns(units))}")
    if encoded := [use.name for use in data.columns if use.role == "category" and not use.is_tick]:
        done.append(f"one-hot encoded {listing(_columns(encoded))}")
    if missing := {use.name: use.gaps for use in data.columns if use.gaps}:
        count = counted(sum(missing.values()), "missing value")
        done.append(f"filled {count} in {listing(_columns(missing))}")
    if data.value_range:
        done.append("scaled pixels from {:.5g} to {:.5g}".format(*data.value_range))
    columns = [each.item for each in data.skipped if each.kind == "column"]
    # An unreadable value has already been counted as missing.
    others = [each for each in data.skipped if each.kind not in ("column", "value")]
    if columns or others:
        done.append(f"left out {listing(_columns(columns) + skipped_counts(others))}")
    changes = Counter("relabelled" if each.now else "excluded" for each in data.corrections)
    done += [f"{verb} {counted(count, data.noun)}" for verb, count in changes.items()]
    line = "; ".join(done)
    return " ".join([f"{line[0].upper()}{line[1:]}.", *data.notes] if line else data.notes)


def skipped_counts(skipped: Iterable[Skipped]) -> list[str]:
    """How many things of each kind were skipped, as in "2 columns" and "1 row"."""
    return [counted(count, kind) for kind, count in Counter(s.kind for s in skipped).items()]


def _columns(names: Iterable[str]) -> list[str]:
    found = list(names)
    return found if len(found) <= _MOST_NAMED else [counted(len(found), "column")]
