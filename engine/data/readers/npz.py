"""NumPy archives, named as Keras, MedMNIST or a plain `X` and `y` name them."""

import math
import re
from tokenize import TokenError

import numpy as np

from linearlens.engine.arrays import Array
from linearlens.engine.data import limits
from linearlens.engine.data.dataset import SPLIT_NAMES, SplitName
from linearlens.engine.data.files import File, clean_name, damaged, fill
from linearlens.engine.data.readers.labelled import from_arrays
from linearlens.engine.data.source import Source, split_named
from linearlens.engine.errors import LensError
from linearlens.engine.progress import Progress, portion, silent

_ROLES = {
    **dict.fromkeys(("x", "images", "image", "imgs", "data", "features", "inputs", "arr0"), "x"),
    **dict.fromkeys(("y", "labels", "label", "targets", "target", "arr1"), "y"),
    **dict.fromkeys(("classnames", "classes", "labelnames", "targetnames"), "names"),
}


def is_array(file: File) -> bool:
    return file.name.casefold().endswith(".npy")


def read(files: list[File], progress: Progress) -> Source:
    found: dict[tuple[SplitName, str], File] = {}
    for file in files:
        key = file.name[: -len(".npy")]
        words = [word for word in re.split(r"[\W_]+", key.casefold()) if not split_named(word)]
        if role := _ROLES.get("".join(words)):
            other = found.setdefault((split_named(key) or "train", role), file)
            if other is not file:
                raise LensError(f"Both {other.name} and {file.name} could be meant. Keep one.")
    splits = [split for split in SPLIT_NAMES if (split, "x") in found]
    if not splits:
        keys = ", ".join(file.name[: -len(".npy")] for file in files[:12])
        raise LensError(f"Expected arrays named X and y, or x_train and y_train, but found {keys}.")
    total = sum(file.size for file in found.values())
    limits.check(total, limits.MAX_LOADED_BYTES, "bytes of data")

    arrays, done = {}, 0
    for split in splits:
        file = found[split, "x"]
        if (split, "y") not in found:
            raise LensError(f"There is no array of labels for {file.name[: -len('.npy')]}.")
        stage = portion(progress, done / (total or 1), (done + file.size) / (total or 1))
        arrays[split] = read_array(file, stage), read_array(found[split, "y"], silent)
        done += file.size
    names = (
        read_array(found["train", "names"], silent) if ("train", "names") in found else np.empty(0)
    )
    limits.check(names.size, limits.MAX_CLASSES, "classes")
    return from_arrays(arrays, [clean_name(name) for name in names.ravel().astype(str).tolist()])


def read_array(file: File, progress: Progress) -> Array:
    """As `np.load`, but with progress, and with the header checked before memory is taken."""
    npy = np.lib.format
    with file.open() as stream:
        major, _ = npy.read_magic(stream)
        try:
            read_header = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
            shape, fortran, dtype = read_header(stream)
        except (SyntaxError, TokenError, TypeError) as error:
            raise damaged(file.name) from error
        if dtype.hasobject:
            raise LensError(f"{file.name} holds pickled objects, which could run code.")
        if not dtype.itemsize or math.prod(shape) * dtype.itemsize != file.size - stream.tell():
            raise damaged(file.name)
        array = np.empty(shape[::-1] if fortran else shape, dtype)
        fill(array, stream, progress)
        return array.T if fortran else array
