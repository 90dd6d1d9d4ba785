"""IDX, the format of MNIST: a file of images and a file of labels for each split."""

import math
import re

import numpy as np

from linearlens.engine.common.arrays import Array
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, in_stages, silent
from linearlens.engine.data import limits
from linearlens.engine.data.dataset import SplitName
from linearlens.engine.data.files import File, damaged, fill, reading
from linearlens.engine.data.readers.labelled import from_arrays
from linearlens.engine.data.readers.names import split_named
from linearlens.engine.data.source import ReadContext, Source

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_NAME = re.compile(r"(.*)(images|labels).*(idx\d?|ubyte)(\.gz)?", re.IGNORECASE)


def is_part(file: File) -> bool:
    return _NAME.fullmatch(file.name) is not None


def find(files: list[File]) -> list[File]:
    return list(filter(is_part, files))


def family(file: File) -> str:
    """The dataset's name within a file's name. EMNIST keeps several datasets in one folder."""
    words = re.split(r"[\W_]+", _NAME.sub(r"\1", file.name).casefold())
    return "-".join(word for word in words if word and not split_named(word))


def read(files: list[File], context: ReadContext, progress: Progress) -> Source:
    files = find(files)
    if len(families := sorted({family(file) for file in files})) > 1:
        raise LensError(f"This holds several IDX sets ({', '.join(families)}). Open a file of one.")
    found: dict[tuple[SplitName, str], File] = {}
    # A file that is there both plain and gzipped is read plain.
    for file in sorted(files, key=lambda file: (len(file.parts), len(file.name), file.parts)):
        role = _NAME.sub(r"\2", file.name).casefold()
        other = found.setdefault((split_named(file.name) or "train", role), file)
        if len(other.parts) == len(file.parts) and other.folders != file.folders:
            raise LensError("This holds IDX sets in several folders. Open one of the folders.")

    arrays = {}
    for ((split, role), file), stage in in_stages(found.items(), progress, lambda f: f[1].size):
        partner = "labels" if role == "images" else "images"
        if (split, partner) not in found:
            raise LensError(f"{file.name} has no file of {partner} beside it.")
        if role == "images":
            x = _array(file, stage)
            if x.ndim == 3 and family(file).startswith("emnist"):
                x = x.swapaxes(1, 2)  # EMNIST stores its pictures column by column.
            arrays[split] = x, _array(found[split, partner], silent)
    return from_arrays(arrays, context)


def _array(file: File, progress: Progress) -> Array:
    with reading(file.name), file.open_unzipped() as stream:
        first, second, kind, rank = stream.read(4)
        if first or second or kind not in _TYPES or not 1 <= rank <= 4:
            raise LensError(f"{file.name} is not an IDX file, or is damaged.")
        shape = np.frombuffer(stream.read(4 * rank), ">u4", rank).tolist()
        dtype = np.dtype(_TYPES[kind])
        limits.check_size(shape[0], math.prod(shape[1:]) * dtype.itemsize)
        array = np.empty(shape, dtype)
        fill(array, stream, progress)
        if stream.read(1):
            raise damaged(file.name)
        return array
