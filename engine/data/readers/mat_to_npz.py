"""A script that converts a MAT file on standard input to an npz on standard output.

It runs in its own process, because a damaged file can crash SciPy's reader. Its one argument is the
limit on the arrays' total size, in bytes.
"""

import io
import math
import sys
from typing import Any

import numpy as np

TOO_LARGE = 3


def plain(array: Any) -> Any:
    """An array of numbers or text, or None for a struct or the like."""
    if not isinstance(array, np.ndarray) or array.dtype.names:
        return None
    if array.dtype.hasobject:  # A cell array, which is how MATLAB keeps a list of names.
        cells = [np.asarray(cell) for cell in array.ravel()]
        if not all(cell.size == 1 and cell.dtype.kind in "Uuif" for cell in cells):
            return None
        array = np.array([cell.item() for cell in cells])
    # The rows of a matrix of letters are padded to one length.
    return np.char.rstrip(array) if array.dtype.kind == "U" else array


def main() -> int:
    from scipy.io import loadmat, whosmat  # type: ignore[import-untyped]

    content = io.BytesIO(sys.stdin.buffer.read())
    found = whosmat(content)
    sizes = (math.prod(shape) * (1 if kind.endswith("int8") else 8) for _, shape, kind in found)
    if sum(sizes) > int(sys.argv[1]):
        return TOO_LARGE
    loaded = loadmat(content)
    out = io.BytesIO()
    arrays = {
        key: loaded[key].toarray() if kind == "sparse" else plain(loaded[key])
        for key, _, kind in found
    }
    np.savez(out, **{key: array for key, array in arrays.items() if array is not None})
    sys.stdout.buffer.write(out.getbuffer())
    return 0


if __name__ == "__main__":
    sys.exit(main())
