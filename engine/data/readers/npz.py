"""NumPy's .npy files, loose or in an npz."""

import math
from functools import partial
from tokenize import TokenError

import numpy as np

from linearlens.engine.common.arrays import Array
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data.files import File, damaged, fill, in_zip
from linearlens.engine.data.readers.arrays import Stored


def is_array(file: File) -> bool:
    return file.ends_with(".npy")


def stored(file: File) -> Stored:
    key = file.name[: -len(".npy")]
    return Stored(file.folders, key, file.path, file.size, partial(read_array, file))


def arrays_in(archive: File) -> list[Stored]:
    """The arrays of an npz, which is opened again for each that is read."""

    def read(number: int, progress: Progress) -> Array:
        with in_zip(archive) as members:
            return read_array(members[number], progress)

    with in_zip(archive) as members:
        arrays = {number: stored(file) for number, file in enumerate(members) if is_array(file)}
    return [
        Stored(archive.parts, each.key, f"{archive.path}/{each.path}", each.size, partial(read, n))
        for n, each in arrays.items()
    ]


def read_array(file: File, progress: Progress) -> Array:
    """Read an array like `np.load`, but report progress and check the header before allocating."""
    npy = np.lib.format
    with file.open() as stream:
        major, _ = npy.read_magic(stream)
        try:
            read_header = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
            shape, fortran, dtype = read_header(stream)
        except (SyntaxError, TokenError, TypeError) as error:
            raise damaged(file.name) from error
        if dtype.hasobject:
            raise LensError(
                f"{file.name} holds pickled objects, which could run code. "
                "Save it as plain numbers or text."
            )
        if not dtype.itemsize or math.prod(shape) * dtype.itemsize != file.size - stream.tell():
            raise damaged(file.name)
        array = np.empty(shape[::-1] if fortran else shape, dtype)
        fill(array, stream, progress)
        return array.T if fortran else array
