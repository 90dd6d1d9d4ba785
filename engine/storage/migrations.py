"""Older manifests, brought up to date one version at a time."""

from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, TypeAlias

Fields: TypeAlias = dict[str, Any]


def _from_version_1(old: Fields, arrays: Collection[str]) -> Fields:
    """Upgrade a manifest to version 2.

    Version 1 had a single timeline, at the top level, and its data's arrays under `data/`.
    """
    own = "format", "version", "view"
    timeline = {name: value for name, value in old.items() if name not in own}
    timeline["data_arrays"] = {
        name.removeprefix("data/"): name for name in arrays if name.startswith("data/")
    }
    kept = {name: old[name] for name in own if name in old}
    return kept | {"version": 2, "timelines": [timeline], "timeline": 1}


def _from_version_2(old: Fields, arrays: Collection[str]) -> Fields:
    """Upgrade a manifest to version 3.

    Version 3 added fields that have defaults, and made the sweep panel train longer by default. A
    saved view omits options that are at their defaults. So if the run has a sweep, the old defaults
    are written in, or the panel would call that sweep out of date.
    """
    new = old | {"version": 3}
    # The manifest is checked after this, and damage is reported then.
    with suppress(AttributeError, KeyError, TypeError):
        experiments = [each for line in old["timelines"] for each in line.get("experiments", ())]
        if any(each["kind"] == "sweep" for each in experiments):
            options = old["view"].get("options", {})
            sweep = {"epochs": 10, "steps": 1500} | options.get("sweep", {})
            new["view"] = old["view"] | {"options": options | {"sweep": sweep}}
    return new


MIGRATIONS: dict[int, Callable[[Fields, Collection[str]], Fields]] = {
    1: _from_version_1,
    2: _from_version_2,
}


def migrated(fields: Fields, arrays: Collection[str]) -> Fields:
    """A manifest in the current version. `arrays` are the names of those in the file."""
    while migration := MIGRATIONS.get(fields["version"]):
        fields = migration(fields, arrays)
    return fields
