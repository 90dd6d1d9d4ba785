"""Converts a dataset to and from its saved form: a built-in name if possible, else its arrays."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Annotated
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from linearlens.engine.common.arrays import Array
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.data import cache, limits
from linearlens.engine.data.catalog import BUILTINS
from linearlens.engine.data.corrections import corrected
from linearlens.engine.data.dataset import (
    SPLIT_NAMES,
    ColumnUse,
    Correction,
    Dataset,
    Skipped,
    Split,
)
from linearlens.engine.data.derived_packing import pack_derived, unpack_derived
from linearlens.engine.data.encoding import feature_sources
from linearlens.engine.data.fingerprints import fingerprint
from linearlens.engine.data.loading import load_dataset, remember_copy
from linearlens.engine.data.options import LoadOptions

# Caches each dataset's `_name_that_loads`.
_names: WeakKeyDictionary[Dataset, str | None] = WeakKeyDictionary()
# Uncorrected datasets that are open, so that the corrected versions in a file share one original.
_originals: WeakValueDictionary[str, Dataset] = WeakValueDictionary()


class PackedData(BaseModel):
    """Everything about a dataset but its arrays. It holds no local path."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    name: str
    class_names: Annotated[tuple[str, ...], Field(min_length=2, max_length=limits.MAX_CLASSES)]
    fingerprint: str
    # Whether the examples are in the arrays. If not, `builtin` and `options` load them.
    inside: bool
    builtin: str | None = None
    options: LoadOptions = LoadOptions()
    feature_names: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    raw: bool = False
    presets: dict[str, bool | int | FiniteFloat | str | tuple[FiniteFloat, ...] | None] = {}
    label_column: str | None = None
    columns: tuple[ColumnUse, ...] = ()
    value_range: tuple[FiniteFloat, FiniteFloat] | None = None
    notes: tuple[str, ...] = ()
    # The other fields describe the uncorrected data, so that its versions share their arrays.
    corrections: tuple[Correction, ...] = ()


# The fields that are copied unchanged between a `Dataset` and its `PackedData`.
_DESCRIPTION = ("label_column", "columns", "value_range", "notes")


def pack(data: Dataset) -> tuple[PackedData, dict[str, Array]]:
    """A dataset's description and arrays, for saving.

    The arrays are `start`, if there is one, and `train_x`, `train_y` and so on if the data is kept
    inside.
    """
    if data.original:
        packed, shared = pack(data.original)
        return packed.model_copy(update={"corrections": data.corrections}), shared
    if data not in _names:
        _names[data] = _name_that_loads(data)
    name = _names[data]
    arrays: dict[str, Array] = {} if data.start is None else {"start": data.start}
    if name is None:
        for split, part in data.splits.items():
            arrays |= {f"{split}_x": part.x, f"{split}_y": part.y}
            if (names := part.names) is not None:
                # An array of text would pad every name to the longest.
                arrays[f"{split}_names"] = np.frombuffer("\0".join(names).encode(), np.uint8)
    arrays |= pack_derived(data)
    packed = PackedData(
        name=_without_folders(data.name),
        class_names=tuple(data.class_names),
        fingerprint=fingerprint(data),
        inside=name is None,
        builtin=name or data.builtin,
        options=data.options,
        feature_names=data.feature_names,
        raw=data.raw,
        skipped=tuple(replace(s, item=_without_folders(s.item)) for s in data.skipped),
        presets=dict(data.presets),
        **{field: getattr(data, field) for field in _DESCRIPTION},
    )
    return packed, arrays


def unpack(packed: PackedData, arrays: Mapping[str, Array], progress: Progress = silent) -> Dataset:
    """Rebuild a dataset from a saved file, checking every part of it.

    Raises `NotDownloaded` if the file names data that this computer lacks.
    """
    if packed.corrections:
        return _corrected(packed, arrays, progress)
    if packed.inside:
        train, val, test = (_split(arrays, split) for split in SPLIT_NAMES)
    else:
        loaded = _load_by_name(packed, progress)
        train, val, test = loaded.splits.values()
    data = Dataset(
        packed.name,
        list(packed.class_names),
        train,
        val,
        test,
        packed.feature_names,
        packed.skipped,
        packed.builtin if packed.builtin in BUILTINS else None,
        packed.options,
        packed.raw,
        arrays.get("start"),
        dict(packed.presets),
        **{field: getattr(packed, field) for field in _DESCRIPTION},
    )
    _check(data)
    if fingerprint(data) != packed.fingerprint:
        if packed.inside:
            raise _damaged("its examples do not match their fingerprint")
        raise LensError(f"The {loaded.name} on this computer differs from the one in the file.")
    unpack_derived(data, arrays)
    _names[data] = None if packed.inside else packed.builtin
    progress(1.0)
    return data


def _corrected(packed: PackedData, arrays: Mapping[str, Array], progress: Progress) -> Dataset:
    plain = packed.model_copy(update={"corrections": ()})
    key = plain.model_dump_json()
    original = _originals[key] = _originals.get(key) or unpack(plain, arrays, progress)
    # An original that is open already may have come from a file with no features.
    unpack_derived(original, arrays)
    for each in packed.corrections:
        is_there = 0 <= each.row < len(original.split(each.split))
        if not is_there or not {each.was, each.now} <= {*original.class_names, None}:
            raise _damaged("a correction names no example or no class")
    return corrected(original, packed.corrections)


def _name_that_loads(data: Dataset) -> str | None:
    """The built-in name that loads exactly this data, or None if its arrays must be saved.

    If the data came from the user's own copy of a built-in dataset, that copy's path is recorded.
    """
    copy = data.copy_of
    name = copy.builtin if copy else data.builtin
    # Generated sets are saved whole: they are tiny, and their generator may change later.
    if name not in BUILTINS or BUILTINS[name].make or (copy and not BUILTINS[name].fingerprint):
        return None
    with suppress(LensError, OSError):
        whole = fingerprint(data) == BUILTINS[name].fingerprint
        if copy and whole:
            cache.note_copy(name, copy.path, fingerprint(data))
        elif copy:
            remember_copy(name, copy.path)
        if whole or fingerprint(load_dataset(name, **dict(data.options))) == fingerprint(data):
            return name
    return None


def _without_folders(text: str) -> str:
    path = PureWindowsPath(text)  # It knows both kinds of slash.
    return path.name if path.root else text


def _load_by_name(packed: PackedData, progress: Progress) -> Dataset:
    # Checked first, because load_dataset would take any other name for a path.
    if packed.builtin not in BUILTINS:
        raise LensError(f"The file needs a dataset, {packed.builtin!r}, that this version lacks.")
    return load_dataset(packed.builtin, **dict(packed.options), progress=progress)


def _damaged(problem: str) -> LensError:
    return LensError(f"The saved data is damaged: {problem}.")


def _split(arrays: Mapping[str, Array], split: str) -> Split:
    x, y = arrays.get(f"{split}_x"), arrays.get(f"{split}_y")
    if x is None or y is None:
        raise _damaged(f"its {split} split is missing")
    is_images = x.dtype == np.uint8 and x.ndim == 4 and x.shape[3] in (1, 3)
    is_rows = x.dtype.kind == "f" and x.ndim == 2 and np.isfinite(x).all()
    if not (is_images or is_rows) or y.dtype.kind not in "iu" or y.shape != x.shape[:1]:
        raise _damaged(f"its {split} split is not labelled images or rows of numbers")
    names = None
    if (text := arrays.get(f"{split}_names")) is not None:
        names = np.array(text.tobytes().decode(errors="replace").split("\0")[: len(y)], object)
        if len(names) != len(y):
            raise _damaged(f"its {split} split's file names do not match its examples")
    return Split(np.ascontiguousarray(x), y.astype(np.int64), names)


def _check(data: Dataset) -> None:
    classes = len(data.class_names)
    values = math.prod(data.shape)
    if not data.train.x.size:
        raise _damaged("it has no training examples")
    limits.check(values, limits.MAX_VALUES, "values in an example")
    for split in data.splits.values():
        limits.check_size(len(split), data.train.x[0].nbytes)
        if split.x.shape[1:] != data.shape:
            raise _damaged("its splits differ in shape")
        if np.any((split.y < 0) | (split.y >= classes)):
            raise _damaged("a label has no class")
    if len(data.feature_names) not in (0, values):
        raise _damaged("its feature names do not match its features")
    if any(use.role == "feature" and isinstance(use.fill, str) for use in data.columns):
        raise _damaged("a column of numbers is filled with text")
    if len(feature_sources(data)) not in (0, values):
        raise _damaged("its columns do not match its features")
    start = data.start
    if start is not None and not (
        start.shape == (classes, values + 1)
        and start.dtype.kind == "f"
        and np.isfinite(start).all()
    ):
        raise _damaged("its starting weights do not fit it")
