"""The format of LIBSVM and SVMlight: a label, then `index:value` for each value that is not 0."""

import io
import re
from array import array

import numpy as np

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import limits
from linearlens.engine.data.files import File
from linearlens.engine.data.readers.tables.columns import CELL_END, Column, NumberColumn, Use
from linearlens.engine.data.readers.tables.table import Table
from linearlens.engine.data.readers.tables.text import decoded, first_text
from linearlens.engine.data.source import ReadContext

_NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_LINE = re.compile(rf"([^\s:]++)(?:\s+qid:\d+)?((?:\s++\d{{1,9}}:{_NUMBER})*+)")


def is_libsvm(file: File) -> bool:
    """Whether a file is in LIBSVM format.

    The format has no usual suffix, so its first lines decide.
    """
    # The last word may have been cut short.
    start = first_text(file).rsplit(maxsplit=1)
    lines = list(filter(None, map(_uncommented, start[0].splitlines()[:20]))) if start else []
    matches = [_LINE.fullmatch(line) for line in lines]
    # Every line must match. This rules out a table of times such as `12:30`, by its header.
    return all(matches) and any(match and match[2] for match in matches)


def read(file: File, context: ReadContext, progress: Progress) -> Table:
    text = decoded(file, context)
    context.choices.keep_raw_rows(
        list(enumerate((line.split() for line in text[:99_999].splitlines()), 1))
    )
    table = Table(unit="line", is_sparse=True)
    labels = []
    counts = []
    # Indices and values alternate.
    numbers = array("d")
    stream = io.StringIO(text, newline=None)
    for number, line in enumerate(map(_uncommented, stream), 1):
        if number % 1000 == 0:
            progress(min(1.0, stream.tell() / len(text)))
        if not line:
            continue
        if not (match := _LINE.fullmatch(line)):
            raise LensError(f"{file.name} is damaged: line {number} is not in LIBSVM's format.")
        if "," in match[1]:
            raise LensError(
                f"The data is multi-label: line {number} has more than one class, and a linear "
                "classifier needs exactly one."
            )
        table.lines.append(number)
        labels.append(match[1].removeprefix("+"))
        counts.append(match[2].count(":"))
        numbers.extend(map(float, match[2].replace(":", " ").split()))

    indices = np.array(numbers[::2], np.int64)
    # Indices count from 1, but scikit-learn writes them from 0.
    first = min(1, int(indices.min(initial=1)))
    width = int(indices.max(initial=0)) + 1 - first
    limits.check(width, limits.MAX_VALUES, "columns")
    limits.check_size(len(table), 8 * width)
    columns = np.zeros((width, len(table)))
    columns[indices - first, np.repeat(np.arange(len(table)), counts)] = numbers[1::2]
    label = Column("label", "label", CELL_END.join(labels))
    label.declared_use = Use("label")
    features = [NumberColumn(f"feature {n}", "", each) for n, each in enumerate(columns, first)]
    table.columns = [label, *features]
    return table


def _uncommented(line: str) -> str:
    return line.partition("#")[0].strip()
