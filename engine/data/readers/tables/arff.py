"""Weka's ARFF: a list of attributes, and then dense or sparse rows.

SciPy's reader refuses string attributes, accents, sparse rows and weights.
"""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import limits
from linearlens.engine.data.dataset import Skipped
from linearlens.engine.data.files import File, damaged
from linearlens.engine.data.readers.tables.cells import class_key, class_name, to_number
from linearlens.engine.data.readers.tables.columns import CELL_END
from linearlens.engine.data.readers.tables.table import Table, columns_of
from linearlens.engine.data.readers.tables.text import decoded, first_text
from linearlens.engine.data.source import ReadContext

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# A token is quoted text, a brace, a comment or a word. Commas and white space only separate.
_TOKEN = re.compile(rf"{_QUOTED}|[{{}}]|%.*|[^\s,{{}}%]+")
# Files written by hand often leave the quotes off a value that has spaces in it.
_SPACED_TOKEN = re.compile(rf"{_QUOTED}|[{{}}]|%.*|[^\s,{{}}%](?:[^,{{}}%]*[^\s,{{}}%])?")
# They also leave a cell empty where the specification asks for a question mark.
_EMPTY_CELL = re.compile(r"^(?=,)|(?<=,)(?=\s*(,|$))")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-3]?[0-7]{1,2}|.)")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


class Attribute(NamedTuple):
    name: str
    kind: str
    # The values of a nominal attribute.
    values: list[str]

    @property
    def omitted(self) -> str:
        """The value of a cell that a sparse row omits: 0, a nominal's first value, or no text."""
        return self.values[0] if self.values else "" if self.kind in ("string", "date") else "0"


def is_arff(file: File) -> bool:
    is_named = file.ends_with(".arff", ".arff.gz")
    return is_named or re.search(r"(?im)^[ \t]*@relation\s", first_text(file)) is not None


def read(file: File, context: ReadContext, progress: Progress) -> Table:
    text = decoded(file, context)
    numbered = enumerate(map(str.strip, io.StringIO(text, newline=None)), 1)
    lines = ((number, line) for number, line in numbered if line and not line.startswith("%"))
    context.choices.keep_raw_rows(list(enumerate(([n] for n in text[:9_999].splitlines()), 1)))
    attributes = _attributes(lines, file)
    limits.check(len(attributes) - 2, limits.MAX_VALUES, "columns")
    table = Table(unit="line")
    rows = _rows(lines, attributes, table, file)
    table.columns = columns_of([each.name for each in attributes], rows, lambda _: progress(0.0))
    if not table.lines or not attributes:
        raise damaged(file.name)
    for column, attribute in zip(table.columns, attributes, strict=True):
        column.declared = tuple(attribute.values)
        column.is_categorical = bool(attribute.values)
        if attribute.values:
            _check_declared(column.cells(), attribute, table, file)
    # Weka's class is the last attribute.
    table.usual_label = table.columns[-1] if attributes[-1].values else None
    return table


def _attributes(lines: Iterator[tuple[int, str]], file: File) -> list[Attribute]:
    """Reads the header, up to and including `@data`."""
    attributes = []
    for _, line in lines:
        keyword, *rest = _tokens(line) or [""]
        if keyword.casefold() == "@data":
            break
        if keyword.casefold() != "@attribute" or len(rest) < 2:
            continue
        name = _unquoted(rest[0])
        if rest[1].casefold() == "relational":
            raise LensError(f"{file.name} has a table inside each row, in {name!r}. Flatten it.")
        values = []
        if rest[1] == "{" and rest[-1] == "}":
            listed = line[line.index(rest[0], len(keyword)) + len(rest[0]) :]
            values = _tokens(listed, _SPACED_TOKEN if "," in listed else _TOKEN)[1:-1]
        attributes.append(Attribute(name, rest[1].casefold(), list(map(_unquoted, values))))
    return attributes


def _rows(
    lines: Iterator[tuple[int, str]], attributes: list[Attribute], table: Table, file: File
) -> Iterator[list[str]]:
    omitted = [attribute.omitted for attribute in attributes]
    for number, line in lines:
        tokens, weight = _without_weight(_tokens(line))
        if tokens[:1] == ["{"]:
            cells = _expanded(tokens, omitted)
            if cells is None:
                raise LensError(f"{file.name} is damaged: line {number} is not a sparse row.")
        else:
            if len(tokens) > len(attributes):
                tokens, weight = _without_weight(_tokens(line, _SPACED_TOKEN))
            elif len(tokens) < len(attributes):
                tokens, weight = _without_weight(_tokens(_EMPTY_CELL.sub("?", line)))
            cells = list(map(_unquoted, tokens)) if "'" in line or '"' in line else tokens
        if len(cells) != len(attributes):
            raise LensError(
                f"{file.name} is damaged: line {number} has {len(cells)} values where there are "
                f"{len(attributes)} attributes."
            )
        if weight == 0:
            table.skipped.append(Skipped(f"line {number}", "its weight is 0", "row"))
            continue
        if weight != 1:
            table.notes = ["The file's instance weights are not used: every row counts once."]
        table.lines.append(number)
        yield cells


def _tokens(line: str, pattern: re.Pattern[str] = _TOKEN) -> list[str]:
    tokens = pattern.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _without_weight(tokens: list[str]) -> tuple[list[str], float]:
    """Split a row's values from its weight, which may follow them in braces."""
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        return tokens[:-3], to_number(tokens[-2], ".")
    return tokens, 1.0


def _expanded(tokens: list[str], omitted: list[str]) -> list[str] | None:
    """The cells of a sparse row such as `{0 1.5, 3 yes}`, or None if it is malformed."""
    if tokens[-1] != "}" or len(tokens) % 2:
        return None
    cells = omitted.copy()
    for index, value in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
        if not index.isdecimal() or int(index) >= len(cells):
            return None
        cells[int(index)] = _unquoted(value)
    return cells


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return _ESCAPE.sub(_unescaped, token[1:-1]).replace(CELL_END, "").strip()


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if len(code) == 5:
        return chr(int(code[1:], 16))
    return chr(int(code, 8)) if code[0] in "01234567" else _CONTROLS.get(code, code)


def _check_declared(cells: list[str], attribute: Attribute, table: Table, file: File) -> None:
    known = {class_key(class_name(value)) for value in (*attribute.values, "?", "")}
    for cell in dict.fromkeys(cells):
        if class_key(class_name(cell)) not in known:
            raise LensError(
                f"{file.name}, {table.place(cells.index(cell))}: {cell[:40]!r} is not one of the "
                f"values that the header declares for {attribute.name!r}."
            )
