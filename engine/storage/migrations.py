"""Older manifests, brought up to date one version at a time."""

from collections.abc import Callable, Collection
from typing import Any, TypeAlias

Fields: TypeAlias = dict[str, Any]


def _from_version_1(old: Fields, arrays: Collection[str]) -> Fields:
    """Version 1 had a single timeline, at the top level, and its data's arrays under `data/`."""
    own = "format", "version", "view"
    timeline = {name: value for name, value in old.items() if name not in own}
    timeline["data_arrays"] = {
        name.removeprefix("data/"): name for name in arrays if name.startswith("data/")
    }
    kept = {name: old[name] for name in own if name in old}
    return kept | {"version": 2, "timelines": [timeline], "timeline": 1}


def _from_version_2(old: Fields, arrays: Collection[str]) -> Fields:
    """Version 3 only added fields, and each has a default."""
    return old | {"version": 3}


MIGRATIONS: dict[int, Callable[[Fields, Collection[str]], Fields]] = {
    1: _from_version_1,
    2: _from_version_2,
}


def migrated(fields: Fields, arrays: Collection[str]) -> Fields:
    """A manifest in the current version. `arrays` are the names of those in the file."""
    while migration := MIGRATIONS.get(fields["version"]):
        fields = migration(fields, arrays)
    return fields
