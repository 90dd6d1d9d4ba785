"""Writes the score table as CSV, Markdown or LaTeX, with class names escaped for each."""

import re
from collections.abc import Callable

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.spreadsheets import as_text, csv_text
from linearlens.engine.explain.score_table import ScoreSheet
from linearlens.engine.explain.wording import MINUS

_TEX_SIGNS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    MINUS: "$-$",
    "×": r"$\times$",
    "²": "$^2$",
    "₁": "$_1$",
    "₀": "$_0$",
}
# A line of LaTeX's article class is 345 pt wide. At \small, text seldom averages more than 5 pt a
# character.
LINE_POINTS = 345
CHARACTER_POINTS = 5
PADDING_POINTS = 3


def table_text(sheet: ScoreSheet, format: str) -> str:
    """The whole table in a `format`, which is "csv", "md" or "tex"."""
    writers: dict[str, Callable[[ScoreSheet], str]] = {"csv": _csv, "md": _markdown, "tex": _latex}
    if format not in writers:
        raise LensError(f"A table can be written as {', '.join(writers)}, but not as {format!r}.")
    return writers[format](sheet)


def _rows(
    sheet: ScoreSheet, words: Callable[[str], str], number: Callable[[str], str]
) -> list[list[str]]:
    """The table's cells, with text passed through `words` and numbers through `number`.

    The two are told apart by position, because a class's name can look like a number.
    """
    worded = {0, *range(len(sheet.lines) + 1, sheet.first_summary_row)}
    rows = [
        [words(title), *map(words if index in worded else number, cells)]
        for index, (title, *cells) in enumerate(map(_one_line, row) for row in sheet.grid)
    ]
    if sheet.caveat:
        rows.append([words(sheet.caveat)] + [""] * (len(rows[0]) - 1))
    return rows


def _csv(sheet: ScoreSheet) -> str:
    rows = _rows(sheet, as_text, lambda text: text.replace(MINUS, "-"))
    return csv_text(rows, "\n")


def _markdown(sheet: ScoreSheet) -> str:
    def words(text: str) -> str:
        plain = re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", text)
        return plain.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    head, *body = _rows(sheet, words, str)
    rule = [":--"] + ["--:"] * (len(head) - 1)
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, rule, *body))


def _latex(sheet: ScoreSheet) -> str:
    """The table as LaTeX.

    Examples that would overrun an article's line go on in further blocks below.
    """
    span = len(sheet.parts)
    count = len(sheet.lines)
    classes = sum(line.kind in ("class", "others") for line in sheet.lines)
    numbers = sheet.grid[1 : count + 1]
    class_rows = sheet.grid[count + 1 : sheet.first_summary_row]
    numbers = [["", *[sheet.heading(part) for part in sheet.parts] * len(sheet.titles)], *numbers]
    worded = [["", *sheet.titles], *([title, *cells[::span]] for title, *cells in class_rows)]

    def width(rows: list[list[str]], column: int) -> int:
        return max(len(row[column]) for row in rows) * CHARACTER_POINTS + 2 * PADDING_POINTS

    widest = max(
        max(width(worded, 1 + i), sum(width(numbers, 1 + i * span + n) for n in range(span)))
        for i in range(len(sheet.titles))
    )
    per_block = max(1, (LINE_POINTS - width(numbers + worded, 0)) // widest)

    def block(first: int) -> list[str]:
        def spanning(row: list[str]) -> list[str]:
            cells = row[1 + first :][:per_block]
            return [_tex(row[0]), *(rf"\multicolumn{{{span}}}{{c}}{{{_tex(c)}}}" for c in cells)]

        figures = [[row[0], *row[1 + first * span :][: per_block * span]] for row in numbers]
        titles, *below = map(spanning, worded)
        rows = [titles, *(list(map(_tex, row)) for row in figures), *below]
        lines = [" & ".join(row) + r" \\" for row in rows]
        for place in (2 + count, 2 + classes, 2):
            lines.insert(place, r"\hline")
        columns = "".join("|" + "r" * span for _ in titles[1:])
        return [rf"\begin{{tabular}}{{l{columns}}}", *lines, r"\end{tabular}\par\medskip"]

    lines = [rf"\par\begingroup\small\parindent=0pt\tabcolsep={PADDING_POINTS}pt"]
    if not "".join(sheet.names).isascii():
        # The usual encoding lacks such letters as ę and þ.
        lines.append(r"\fontencoding{T1}\selectfont")
    for first in range(0, len(sheet.titles), per_block):
        lines += block(first)
    totals = [f"{title}: {text}" for title, text, *_ in sheet.grid[sheet.first_summary_row :]]
    lines += [_tex(text) + r"\par" for text in (*totals, sheet.caveat) if text]
    return "\n".join([*lines, r"\endgroup", ""])


def _tex(text: str) -> str:
    escaped = "".join(_TEX_SIGNS.get(sign, sign) for sign in _one_line(text))
    # Break up "--", "''" and ",,", which LaTeX would set as one dash or quotation mark.
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())
