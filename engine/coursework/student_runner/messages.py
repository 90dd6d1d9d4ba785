"""Messages between two processes: a line of JSON, then the bytes of the arrays that it holds.

Pickles would not do, as the two processes may have different versions of NumPy.
"""

import json
from typing import IO, Any

import numpy as np

# The first line that the child writes. Whatever Python prints while it starts comes before it.
READY = b"linearlens: ready\n"
ARRAY = "__array__"


def send(stream: IO[bytes], message: object) -> None:
    arrays = []

    def set_aside(value: Any) -> dict[str, Any]:
        array = np.asarray(value)
        arrays.append(array)
        return {ARRAY: [array.dtype.str, array.shape]}

    stream.write(json.dumps(message, default=set_aside).encode() + b"\n")
    for array in arrays:
        stream.write(array.tobytes())
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """The next message. Raises `EOFError` if the other process has ended."""

    def with_array(entry: dict[str, Any]) -> object:
        if ARRAY not in entry:
            return entry
        dtype, shape = entry[ARRAY]
        size = np.dtype(dtype).itemsize * int(np.prod(shape))
        content = stream.read(size)
        if len(content) < size:
            raise EOFError
        return np.frombuffer(content, dtype).reshape(shape)

    line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    return json.loads(line, object_hook=with_array)
