"""CSV, TSV and the like, read by the csv module."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import limits
from linearlens.engine.data.files import File
from linearlens.engine.data.readers.tables.columns import CELL_END
from linearlens.engine.data.readers.tables.grid import SAMPLE_ROWS, Row, from_rows, usual_width
from linearlens.engine.data.readers.tables.table import Table

# On a tie the earlier wins: decimal commas also split a line evenly.
_DELIMITERS = "\t;|, "
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read(file: File, progress: Progress) -> Table:
    content = decoded(file).encode()
    delimiter = max(_DELIMITERS, key=lambda delimiter: _evenness(content, delimiter))
    stream = _lines(content)
    try:
        return from_rows(
            file.name,
            _rows(stream, delimiter),
            delimiter,
            lambda _: progress(stream.buffer.tell() / len(content)),
        )
    except csv.Error as error:
        raise LensError(f"{file.name} is cut off or has a quote that never closes.") from error


def decoded(file: File) -> str:
    from charset_normalizer import from_bytes

    limits.check_table(file.size)
    with file.open_unzipped() as stream:
        content = stream.read(limits.MAX_TABLE_BYTES + 1)
    limits.check_table(len(content))
    match = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0).best()
    text = CELL_END if match is None else str(match)
    # Fixed-width exports leave a NUL here and there. Other kinds of file are full of them.
    if text.count(CELL_END) < len(text) / 300:
        text = text.replace(CELL_END, "")
    if CELL_END in text:
        raise LensError(
            f"{file.name} is not a table of text, or any other known kind of data. "
            "If it is a table, save it as CSV in UTF-8."
        )
    return text.lstrip("\ufeff").rstrip("\x1a")


def _lines(content: bytes) -> "io.TextIOWrapper[io.BytesIO]":
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def _rows(text: Iterator[str], delimiter: str) -> Iterator[Row]:
    # The extra line comes back as a row of its own, unless an open quote has swallowed it.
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


def _evenness(content: bytes, delimiter: str) -> float:
    rows: list[Row] = []
    with suppress(csv.Error):
        rows.extend(islice(_rows(_lines(content), delimiter), SAMPLE_ROWS))
    # Spaces also stand inside names, so they count only when nothing else comes close.
    return usual_width(rows)[1] * (0.4 if delimiter == " " else 1)
