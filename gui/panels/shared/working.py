"""Lines of working, laid out as on a blackboard: a title, a formula, its numbers, the result."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.explain.arithmetic import Line
from linearlens.engine.explain.wording import shortened
from linearlens.gui.painting.canvas import draw_text
from linearlens.gui.painting.typeset import Digits, Paragraph, Piece, Tex, Words
from linearlens.gui.theme.look import Look

# From this width, at scale 1, titles get a column of their own.
COLUMN_FROM = 470
TITLE_COLUMN = 124
# These two lengths are in characters.
LONGEST_TITLE = 28
LONGEST_UNBROKEN = 40
# Lines of this rank or higher are shown only if there is space to spare.
OPTIONAL = 3


def pieces_of(line: Line, asides: bool = True) -> list[Piece]:
    """The pieces that typeset a line of working.

    Without `asides`, a muted remark that follows a result is left out.
    """
    pieces: list[Piece] = [Tex(line.formula)] if line.formula else []
    if line.worked:
        numbers, relation, result = line.worked
        if numbers != result:
            chunks = _chunks(f"{' = ' if pieces else ''}{numbers} ")
            pieces += [Digits(chunk) for chunk in chunks]
        gap = " " if numbers == result else ""
        pieces.append(Digits(f"{gap}{relation} {result} ", "accent"))
    if line.remark and (asides or not line.worked or line.tone != "muted"):
        whole = line.worked and len(line.remark) <= LONGEST_UNBROKEN
        remark = line.remark.replace(" ", "\N{NO-BREAK SPACE}") if whole else line.remark
        pieces.append(Words(f" {remark}" if pieces else remark, line.tone))
    return pieces


def _chunks(numbers: str) -> list[str]:
    """Split a sum into the chunks between which a line may break.

    Breaks come after +, − and /. A bracketed part is kept whole unless it is long.
    """
    chunks = [""]
    for part in re.split(r"(?<= [+−/] )", numbers):
        is_open = chunks[-1].count("(") > chunks[-1].count(")")
        if not chunks[-1] or (is_open and len(chunks[-1] + part) <= LONGEST_UNBROKEN):
            chunks[-1] += part
        else:
            chunks.append(part)
    return chunks


class WorkingBlock:
    """Lines of working, cut down until they fit in `height`.

    Optional lines go first, unless they fit with `spare` pixels left over. Then go the muted
    remarks, the lines with the highest `rank`, the formulas, and last the lines at the top.
    """

    def __init__(
        self, lines: Sequence[Line], look: Look, width: float, height: float, spare: float = 0
    ) -> None:
        self._look = look
        self._gap = look.px(5)
        self._indent = 0.0
        if width >= look.px(COLUMN_FROM):
            widest = max((look.text_width(line.title) for line in lines), default=0)
            self._indent = min(widest, look.px(TITLE_COLUMN)) + look.px(12)
        self._width = width - self._indent
        rows = [(line, self._paragraph(line, asides=True)) for line in lines]
        self._drop(rows, OPTIONAL, height - spare)
        if self._height_of(rows) > height:
            self._gap = look.px(2)
            rows = [(line, self._paragraph(line, asides=False)) for line, _ in rows]
        self._drop(rows, 1, height)
        if self._height_of(rows) > height:
            bare = [line._replace(formula="") if line.worked else line for line, _ in rows]
            rows = [(line, self._paragraph(line, asides=False)) for line in bare]
        while rows and self._height_of(rows) > height:
            rows.pop(0)
        self._rows = rows
        self.width = self._indent + max((paragraph.width for _, paragraph in rows), default=0)
        self.height = self._height_of(rows)

    def paint(self, painter: QPainter, left: float, top: float) -> None:
        look = self._look
        for line, paragraph in self._rows:
            if self._indent:
                middle = top + paragraph.baseline - paragraph.pixels * 0.36
                place = QRectF(left, middle - 1, self._indent - look.px(8), 2)
                draw_text(painter, look, place, line.title, look.theme.muted)
            paragraph.paint(painter, QRectF(left + self._indent, top, self._width, 0))
            top += paragraph.height + self._gap

    def _drop(self, rows: list[tuple[Line, Paragraph]], from_rank: int, height: float) -> None:
        """Remove rows of `from_rank` or higher, the highest first, until the rest fit."""
        while self._height_of(rows) > height and any(line.rank >= from_rank for line, _ in rows):
            rows.remove(max(reversed(rows), key=lambda row: row[0].rank))

    def _paragraph(self, line: Line, asides: bool) -> Paragraph:
        pieces = pieces_of(line, asides)
        if line.title and not self._indent:
            title = shortened(line.title, LONGEST_TITLE)
            pieces.insert(0, Words(f"{title}  ", "muted"))
        return Paragraph(pieces, self._look, self._width)

    def _height_of(self, rows: Sequence[tuple[Line, Paragraph]]) -> float:
        return sum(paragraph.height + self._gap for _, paragraph in rows)
