"""The named arrays of a file or of memory, and the weight matrices that could be among them."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Array, Floats
from linearlens.engine.common.atomic import protect_input
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import silent
from linearlens.engine.data import limits
from linearlens.engine.data.files import File, reading
from linearlens.engine.data.readers import npz

MOST_BYTES = 1_000_000_000
MOST_ARRAYS = 100
# An npy file's header gives its dtype within this many bytes.
HEADER_BYTES = 40


class WeightLayout(NamedTuple):
    """One way to take (K, D) weights and a (K,) bias from the arrays."""

    text: str
    weights: Floats
    bias: Floats


def arrays_of(source: object) -> dict[str, Array]:
    """A source's arrays by name. A lone array has no name, and nothing is ever unpickled."""
    if isinstance(source, str | os.PathLike):
        return read_file(Path(source).expanduser())
    if isinstance(source, Mapping):
        return {str(name): checks.numeric(each, str(name)) for name, each in source.items()}
    return {"": checks.numeric(source, "source")}


def layouts(arrays: Mapping[str, Array], classes: int, width: int) -> Iterator[WeightLayout]:
    """Every layout that fits a model of this many classes and inputs.

    Two classes may also have a single row, which scores the second against the first.
    """
    # scikit-learn's `classes_` has the shape of a bias, and holds labels.
    numbers = {
        name: each
        for name, each in arrays.items()
        if each.dtype.kind in "fiu" and not name.startswith("classes")
    }
    for name, array in numbers.items():
        shape = f"{name} {array.shape}".strip()
        for matrix, orientation_text in _orientations(array, classes):
            if matrix.shape[1] not in (width, width + 1):
                continue
            matrix = checks.finite_array(matrix, name or "The weights")
            biases = {key: each for key, each in numbers.items() if key != name}
            for weights, bias, text in _weights_and_biases(matrix, width, biases):
                if len(matrix) == 1:
                    weights = np.vstack([-weights, weights]) / 2
                    bias = np.hstack([-bias, bias]) / 2
                yield WeightLayout(f"{shape}, {orientation_text}, {text}", weights, bias)


def _orientations(array: Array, classes: int) -> Iterator[tuple[Array, str]]:
    """Each way to reshape or transpose the array so that it has a row for each class."""
    if array.ndim > 1 and len(array) == classes:
        yield array.reshape(classes, -1), "a row for each class"
    if array.ndim > 1 and array.shape[-1] == classes:
        yield array.reshape(-1, classes).T, "a column for each class"
    if classes == 2 and array.size and array.size in array.shape:
        yield array.reshape(1, -1), "one score for two classes"


def _weights_and_biases(
    matrix: Floats, width: int, others: Mapping[str, Array]
) -> Iterator[tuple[Floats, Floats, str]]:
    """Yield each possible bias: a spare column of the matrix, another array, or none."""
    if matrix.shape[1] > width:
        yield matrix[:, :-1], matrix[:, -1], "bias last"
        yield matrix[:, 1:], matrix[:, 0], "bias first"
        return
    biases = {name: each for name, each in others.items() if each.size == len(matrix)}
    for name, bias in biases.items():
        yield matrix, checks.finite_array(bias, name).ravel(), f"bias from {name}"
    if not biases:
        yield matrix, np.zeros(len(matrix)), "no bias"


def read_file(path: Path, most_arrays: int = MOST_ARRAYS) -> dict[str, Array]:
    """The arrays of an npy or npz file."""
    with reading(path.name):
        protect_input(path)
        file = File((path.name,), path.stat().st_size, lambda: path.open("rb"))
        if file.head(6) == np.lib.format.MAGIC_PREFIX:
            limits.check(file.size, MOST_BYTES, "bytes of weights")
            if b"'|O'" in file.head(HEADER_BYTES):
                raise LensError(
                    f"{path.name} holds a pickled Python object, as the assignment’s save method "
                    'writes, and a pickle can run code. Save the array alone: np.save("W.npy", '
                    "softmax.W)."
                )
            return {"": npz.read_array(file, silent)}
        stored = npz.arrays_in(file) if file.head(2) == b"PK" else []
        if not stored:
            raise LensError(
                f"{path.name} is not an npy or npz file. Pickles and PyTorch's files can run code, "
                "so save the weights with np.save or np.savez."
            )
        limits.check(len(stored), most_arrays, "arrays")
        limits.check(sum(each.size for each in stored), MOST_BYTES, "bytes of weights")
        return {each.key: each.read(silent) for each in stored}
