"""Weka's ARFF: a list of attributes, and then CSV.

SciPy's reader refuses string attributes, accents, and quotes that the first row does not have.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import limits
from linearlens.engine.data.files import File, damaged
from linearlens.engine.data.readers.tables.columns import CELL_END, Column
from linearlens.engine.data.readers.tables.table import Table, column_names
from linearlens.engine.data.readers.tables.text import decoded

_ATTRIBUTE = re.compile(r"""(?i)@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))\s*(?:\{(.*)\})?""")


def is_arff(file: File) -> bool:
    is_named = file.ends_with(".arff", ".arff.gz")
    return is_named or re.search(rb"(?im)^@relation\s", file.head(1 << 16)) is not None


def read(file: File, progress: Progress) -> Table:
    text = decoded(file)
    quote = '"' if re.search(r'(?m)^[^%@\n]*"', text) else "'"
    lines = _statements(text)
    attributes = []
    for _, line in lines:
        if line.casefold().startswith("@data"):
            break
        if found := _ATTRIBUTE.match(line):
            values = _cells(found[4], '"' if '"' in found[4] else "'") if found[4] else []
            attributes.append((found[1] or found[2] or found[3] or "", values))
    limits.check(len(attributes) - 2, limits.MAX_VALUES, "columns")

    table = Table(unit="line")
    texts = [io.StringIO() for _ in attributes]
    for number, line in lines:
        if line.startswith("{"):
            raise LensError(f"{file.name} is sparse ARFF, which is not read. Save it as CSV.")
        if len(cells := _cells(line, quote)) != len(attributes):
            raise LensError(
                f"{file.name} is damaged: line {number} has {len(cells)} values where there are "
                f"{len(attributes)} attributes."
            )
        if len(table) % 1000 == 0:
            progress(0.0)
            limits.check_size(len(table), 8 * len(attributes))
        table.lines.append(number)
        for own, cell in zip(texts, cells, strict=True):
            own.write(CELL_END if cell == "?" else cell + CELL_END)
    if not table.lines:
        raise damaged(file.name)
    names = column_names(title for title, _ in attributes)
    for name, (_, values), own in zip(names, attributes, texts, strict=True):
        table.columns.append(Column(*name, own.getvalue()[:-1], values))
    # Weka's class is the last attribute.
    table.usual_label = table.columns[-1] if table.columns[-1].declared else None
    return table


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor remarks, with their numbers."""
    lines: Iterable[str] = map(str.strip, io.StringIO(text, newline=None))
    return ((n, line) for n, line in enumerate(lines, 1) if line and not line.startswith("%"))


def _cells(line: str, quote: str) -> list[str]:
    reader = csv.reader([line], quotechar=quote, escapechar="\\", skipinitialspace=True)
    return [cell.strip() for cell in next(reader)]
