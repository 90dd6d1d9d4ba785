"""The arrays in MATLAB and HDF5 files, read by SciPy and h5py."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from linearlens.engine.common.arrays import Array
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import limits
from linearlens.engine.data.files import File, clean_name, in_memory
from linearlens.engine.data.readers import mat_to_npz, npz
from linearlens.engine.data.readers.arrays import Stored
from linearlens.engine.data.readers.libraries import using

CONTAINER_SUFFIXES = (".mat", ".h5", ".hdf5")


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
    return npz.arrays_in(in_memory(file.parts, done.stdout))


def _in_hdf5(file: File, is_matlab: bool) -> list[Stored]:
    found: list[Stored] = []

    def note(name: str, item: Any) -> None:
        # An array may point into other files, which the user did not ask to open.
        if isinstance(item, h5py.Dataset) and item.shape and not (item.external or item.is_virtual):
            *groups, key = clean_name(name).split("/")
            read = partial(_from_hdf5, file, name, is_matlab)
            found.append(
                Stored((*file.parts, *groups), key, f"{file.path}/{name}", item.nbytes, read)
            )

    with _opened(file) as (h5py, opened):
        opened.visititems(note)
    return found


def _from_hdf5(file: File, name: str, is_matlab: bool, progress: Progress) -> Array:
    progress(0.0)
    with _opened(file) as (h5py, opened):
        item = opened[name]
        array: Array = item[()].astype("S") if h5py.check_string_dtype(item.dtype) else item[()]
    # MATLAB writes its axes in reverse.
    return array.T if is_matlab else array


@contextmanager
def _opened(file: File) -> Iterator[tuple[Any, Any]]:
    """The library, and the HDF5 file as it opens it."""
    with using("h5py", "an HDF5 file", file) as h5py, file.open() as raw, h5py.File(raw) as opened:
        yield h5py, opened
