"""CSV, TSV and the like, read by the csv module."""

import codecs
import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, dropwhile, islice

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import limits
from linearlens.engine.data.files import File
from linearlens.engine.data.guesses import ENCODINGS
from linearlens.engine.data.options import DELIMITERS
from linearlens.engine.data.readers.tables.columns import CELL_END
from linearlens.engine.data.readers.tables.grid import SAMPLE_ROWS, from_rows
from linearlens.engine.data.readers.tables.header import usual_width
from linearlens.engine.data.readers.tables.table import Table
from linearlens.engine.data.source import ReadContext, Row

# The rarer encodings are never guessed, because Western files would be mistaken for them.
_GUESSED_ENCODINGS = [
    *("ascii", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32"),
    *(name for name in ENCODINGS if name not in ("cp874", "cp950", "cp1258", "mac-roman")),
]


def read(file: File, context: ReadContext, progress: Progress) -> Table:
    content = decoded(file, context).encode()
    first_line = context.options.header_row or 1
    delimiter = context.option(
        "delimiter", lambda: max(DELIMITERS, key=lambda d: _evenness(content, d, first_line))
    )
    stream = _lines(content)
    context.choices.keep_raw_rows(_sample(content, delimiter, 1))
    try:
        return from_rows(
            file.name,
            _rows(stream, delimiter),
            delimiter,
            context,
            lambda _: progress(stream.buffer.tell() / len(content)),
        )
    except csv.Error as error:
        raise LensError(f"{file.name} is cut off or has a quote that never closes.") from error


def decoded(file: File, context: ReadContext) -> str:
    """The text of a file, in the encoding that the user chose or that chardet finds."""
    limits.check_table(file.size)
    with file.open_unzipped() as stream:
        content = stream.read(limits.MAX_TABLE_BYTES + 1)
    limits.check_table(len(content))
    # DOS ended a text file with this byte.
    content = content.removesuffix(b"\x1a")
    encoding = context.option("encoding", lambda: _guess_encoding(content, file.name))
    try:
        return content.decode(encoding).lstrip("\ufeff").replace(CELL_END, "")
    except UnicodeError as error:
        lines = content[:10_000].decode(encoding, "replace").splitlines()
        context.choices.keep_raw_rows([(n, [line]) for n, line in enumerate(lines, 1)])
        raise LensError(f"{file.name} is not {encoding} text. Choose another encoding.") from error


def first_text(file: File) -> str:
    """The start of a file, to tell its format by. Only the ASCII in it can be relied on."""
    with file.open_unzipped() as stream:
        start = stream.read(1 << 16)
    return start.decode("ascii", "ignore").replace("\0", "")


def _guess_encoding(content: bytes, name: str) -> str:
    import chardet

    found = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=_GUESSED_ENCODINGS
    )["encoding"]
    if found is None:
        raise LensError(
            f"{name} is not a table of text, or any other known kind of data. "
            "If it is a table, save it as CSV in UTF-8."
        )
    encoding = codecs.lookup(found).name
    return "utf-8" if encoding in ("ascii", "utf-8-sig") else encoding


def _lines(content: bytes) -> "io.TextIOWrapper[io.BytesIO]":
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def _rows(text: Iterator[str], delimiter: str) -> Iterator[Row]:
    # A sentinel line is appended. It comes back as its own row unless a quote is left open.
    reader = csv.reader(chain(text, [CELL_END]), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        if cells == [CELL_END]:
            return
        if cells and cells[-1].endswith(CELL_END):
            raise csv.Error
        if any(map(str.strip, cells)):
            yield line, cells
        line = reader.line_num + 1


def _sample(content: bytes, delimiter: str, first_line: int) -> list[Row]:
    rows = dropwhile(lambda row: row[0] < first_line, _rows(_lines(content), delimiter))
    sample: list[Row] = []
    with suppress(csv.Error):
        sample.extend(islice(rows, SAMPLE_ROWS))
    return sample


def _evenness(content: bytes, delimiter: str, first_line: int) -> float:
    """How many of the first rows this delimiter cuts into the same number of cells."""
    # Spaces also stand inside names, so they count only when nothing else comes close.
    weight = 0.4 if delimiter == " " else 1
    return weight * usual_width(_sample(content, delimiter, first_line))[1]
