"""The arrays in MATLAB and HDF5 files, read by SciPy and h5py."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from linearlens.engine.common.arrays import Array
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import limits
from linearlens.engine.data.files import File, clean_name, in_memory
from linearlens.engine.data.readers import mat_to_npz, npz
from linearlens.engine.data.readers.arrays import Stored
from linearlens.engine.data.readers.libraries import using

SUFFIXES = (".mat", ".h5", ".hdf5")
_LONGEST_CELL = 1_000


def is_container(file: File) -> bool:
    return file.ends_with(*SUFFIXES) or file.head(4) == b"\x89HDF"


def arrays_in(file: File) -> list[Stored]:
    head = file.head(10)
    # From version 7.3, a MAT file is HDF5.
    if file.ends_with(".mat") and head != b"MATLAB 7.3":
        return _in_mat(file)
    return _in_hdf5(file, is_matlab=head == b"MATLAB 7.3")


def _in_mat(file: File) -> list[Stored]:
    most = limits.MAX_LOADED_BYTES
    limits.check_bytes(file.size)
    with using("scipy", "a MAT file", file):
        done = subprocess.run(
            [sys.executable, "-P", mat_to_npz.__file__, str(most)],
            input=file.head(file.size),
            capture_output=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        if done.returncode == mat_to_npz.TOO_LARGE:
            limits.check_bytes(most + 1)
        done.check_returncode()
    if b".npy" not in done.stdout:
        raise LensError(f"{file.name} holds no plain arrays. Save X and y outside any struct.")
    converted = npz.arrays_in(in_memory(file.parts, done.stdout))
    return [replace(array, from_matlab=True) for array in converted]


def _in_hdf5(file: File, is_matlab: bool) -> list[Stored]:
    found: list[Stored] = []

    def note(name: str, item: Any) -> None:
        if is_matlab and "MATLAB_sparse" in item.attrs:
            size = 8 * int(item.attrs["MATLAB_sparse"]) * (len(item["jc"]) - 1)
        elif _is_own_array(item) and not (is_matlab and _is_matlab_internal(name, item)):
            size = item.nbytes
        else:
            return
        *groups, key = clean_name(name).split("/")
        read = partial(_from_hdf5, file, name, is_matlab)
        path = f"{file.path}/{name}"
        found.append(Stored((*file.parts, *groups), key, path, size, read, is_matlab))

    with _opened(file) as (_, opened):
        opened.visititems(note)
    return found


def _is_own_array(item: Any) -> bool:
    """Whether an item is an array whose data is in this file. Linked files are never read."""
    return bool(getattr(item, "shape", None)) and not (item.external or item.is_virtual)


def _is_matlab_internal(name: str, item: Any) -> bool:
    """Whether it is a part of a cell array or a sparse matrix, an object, or an empty array."""
    is_part = name.startswith("#") or "MATLAB_sparse" in item.parent.attrs
    return is_part or "MATLAB_object_decode" in item.attrs or "MATLAB_empty" in item.attrs


def _from_hdf5(file: File, name: str, is_matlab: bool, progress: Progress) -> Array:
    progress(0.0)
    with _opened(file) as (h5py, opened):
        item = opened[name]
        if is_matlab:
            return _from_matlab(item)
        array: Array = item[()].astype("S") if h5py.check_string_dtype(item.dtype) else item[()]
        return array


def _from_matlab(item: Any) -> Array:
    """A variable of a version 7.3 file, as SciPy would give it from version 5."""
    if "MATLAB_sparse" in item.attrs:
        starts = _values(item["jc"]).astype(np.int64)
        dense = np.zeros((int(item.attrs["MATLAB_sparse"]), len(starts) - 1))
        if "data" in item:
            columns = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
            dense[_values(item["ir"]), columns] = _values(item["data"])
        return dense
    # MATLAB writes its axes in reverse.
    array = _values(item).T
    kind = item.attrs.get("MATLAB_class")
    if kind == b"char":
        return _strings(array)
    if kind == b"cell":
        return np.array([_cell(item.file[reference]) for reference in array.ravel()])
    return array


def _cell(item: Any) -> object:
    """The one name or number in a cell."""
    if "MATLAB_empty" in item.attrs:
        return ""
    if _is_own_array(item) and item.size <= _LONGEST_CELL and not item.dtype.hasobject:
        values = _from_matlab(item)
        if values.size == 1:
            return values.item()
    raise LensError("A cell array must hold one name or one number in each cell.")


def _strings(letters: Array) -> Array:
    """Each row of a matrix of UTF-16 code units, without the spaces that pad it."""
    rows = letters.astype("<u2").reshape(len(letters), -1)
    return np.array([row.tobytes().decode("utf-16-le", "replace").rstrip() for row in rows])


def _values(item: Any) -> Array:
    if not _is_own_array(item):
        raise LensError(f"{item.name} is not an array that is stored in this file.")
    limits.check_bytes(item.nbytes)
    values: Array = item[()]
    return values


@contextmanager
def _opened(file: File) -> Iterator[tuple[Any, Any]]:
    """Open an HDF5 file, and yield the h5py module together with the open file."""
    with using("h5py", "an HDF5 file", file) as h5py, file.open() as raw, h5py.File(raw) as opened:
        yield h5py, opened
