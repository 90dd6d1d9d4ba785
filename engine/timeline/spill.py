"""Moves arrays to memory-mapped temporary files, where they can still be read as arrays."""

import mmap
import sys
import tempfile
import threading
import weakref
from contextlib import suppress
from typing import IO

import numpy as np

from linearlens.engine.common.arrays import Array
from linearlens.engine.data.cache import cache_folder

# A process may have only so many open files. So each file holds many arrays, and each new file is
# larger than the last.
FIRST_FILE_BYTES = 128_000_000
FILE_GROWTH = 1.25

_mappings: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()
_lock = threading.Lock()


class _File:
    """An unnamed file, deleted when its last array is freed or the process ends or crashes."""

    def __init__(self, size: int) -> None:
        # Avoid the system's temporary folder, which on Linux is often memory itself.
        cache_folder().mkdir(parents=True, exist_ok=True)
        self._file = tempfile.TemporaryFile(dir=cache_folder())  # noqa: SIM115
        weakref.finalize(self, self._close, self._file)
        self._file.truncate(size)
        self._mapping = mmap.mmap(self._file.fileno(), size, access=mmap.ACCESS_READ)
        self.size = size
        self.used = 0
        with _lock:
            _mappings.add(self._mapping)

    def add(self, array: Array) -> Array:
        # Write to the file, not the mapping: on a full disk, writing to a mapping kills the
        # process.
        self._file.seek(self.used)
        self._file.write(np.ascontiguousarray(array).view(np.uint8).data)
        self._file.flush()
        stored: Array = np.ndarray(array.shape, array.dtype, self._mapping, self.used)
        self.used += array.nbytes + -array.nbytes % mmap.PAGESIZE
        return stored

    @staticmethod
    def _close(file: IO[bytes]) -> None:
        # Closing flushes the buffer, which fails again if the disk is still full.
        with suppress(OSError):
            file.close()


class Spill:
    """Lets `budget` bytes of arrays stay in memory, and moves the rest to disk."""

    def __init__(self, budget: int = 0) -> None:
        self.budget = budget
        self._file: _File | None = None

    def admit(self, array: Array) -> Array:
        """The array itself if it fits the budget, or else a read-only copy on disk.

        If the disk is full, the array stays in memory.
        """
        if not takes_memory(array):
            return array
        if array.nbytes <= self.budget:
            self.budget -= array.nbytes
            return array
        with suppress(OSError):
            if self._file is None or self._file.used + array.nbytes > self._file.size:
                size = int(self._file.size * FILE_GROWTH) if self._file else FIRST_FILE_BYTES
                self._file = _File(max(size, array.nbytes))
            return self._file.add(array)
        return array


def takes_memory(array: Array) -> bool:
    """Whether an array is in memory: not on disk, empty, or one number repeated."""
    owner: object = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    return bool(array.size) and any(array.strides) and not isinstance(owner, mmap.mmap)


def release() -> None:
    """Free the memory pages that reading spilled arrays loaded. Windows does this by itself."""
    if sys.platform != "win32":
        with _lock:
            for mapping in _mappings:
                mapping.madvise(mmap.MADV_DONTNEED)
