"""Paints a sheet as bracketed matrices, and notes where each cell went."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from linearlens.engine.explain.arithmetic import Line, relation
from linearlens.engine.explain.matrices import MatrixSheet
from linearlens.gui.painting.canvas import CENTRE, draw_box, draw_class_label, draw_text, outline
from linearlens.gui.painting.rects import padded, page_of
from linearlens.gui.painting.typeset import Paragraph, Piece, Tex, Words
from linearlens.gui.panels.matrices.layout import (
    ARROW,
    BRACKET,
    EQUATIONS,
    HEADING_HEIGHT,
    PIXEL_CELL_SIZE,
    ROW,
    TIMES_X,
    WIDE,
    Cell,
    MatrixLayout,
    Texts,
)
from linearlens.gui.panels.shared.working import WorkingBlock
from linearlens.gui.theme.look import Look, ink_on

# A hidden number, padded so that an answer can be typed in its place.
UNKNOWN = "?".center(5, "\N{FIGURE SPACE}")


class MatrixContent(NamedTuple):
    """What the figure shows.

    `lit` is the product to highlight, and `around` is the cell to keep in view. Each is a (class,
    input) pair. `of_example` is whether the gradient is one example's, not the batch's.
    """

    sheet: MatrixSheet
    texts: Texts
    lines: dict[str, list[Line]]
    hidden: frozenset[str]
    of_example: bool
    lit: tuple[int, int] | None
    around: tuple[int, int]
    # Whether the highlighted product is a gradient's (error × input) instead of a score's.
    chain: bool = False


def draw_brackets(
    painter: QPainter, look: Look, rect: QRectF, solid: tuple[bool, bool] = (True, True)
) -> None:
    serif = BRACKET * look.scale
    for x, inward, end in zip((rect.left(), rect.right()), (serif, -serif), solid, strict=True):
        painter.setPen(look.pen(look.theme.ink, 1.1, () if end else (2, 2)))
        corners = [(inward, rect.top()), (0, rect.top()), (0, rect.bottom())]
        corners.append((inward, rect.bottom()))
        painter.drawPolyline([QPointF(x + offset, y) for offset, y in corners])


@dataclass
class Drawing:
    painter: QPainter
    look: Look
    page: MatrixContent
    plan: MatrixLayout
    cells: dict[Cell, QRectF] = field(default_factory=dict)

    def __post_init__(self) -> None:
        sheet = self.page.sheet
        klass, column = self.page.around
        self.classes = page_of(len(sheet.scores), self.plan.classes, klass)
        self.inputs = page_of(len(sheet.x), self.plan.inputs, column)

    def paint(self) -> None:
        scale = self.look.scale
        for part, place in self.plan.places.items():
            rect = QRectF(place.topLeft() * scale, place.size() * scale)
            if part == "picture":
                self._picture(rect)
            elif part in EQUATIONS:
                self._equation(rect, part)
            else:
                working = WorkingBlock(
                    self.page.lines[part], self.look, rect.width(), rect.height()
                )
                working.paint(self.painter, rect.center().x() - working.width / 2, rect.top())

    def _equation(self, rect: QRectF, part: str) -> None:
        look = self.look
        sheet = self.page.sheet
        left = rect.left()
        row = ROW * look.scale
        middle = rect.center().y() + HEADING_HEIGHT * look.scale / 2
        for item in EQUATIONS[part]:
            width = self.plan.widths[item] * look.scale
            rows = self.inputs if item == "x" else self.classes
            place = QRectF(left, middle - len(rows) * row / 2, width, len(rows) * row)
            left += width
            if item in self.page.hidden or (part == "scores" and "s" in self.page.hidden):
                continue
            if item == "names":
                place.translate(look.px(4) * (part == "scores"), 0)
                for index, k in enumerate(rows):
                    line = QRectF(place.left(), place.top() + index * row, width, row)
                    name = sheet.explanation.inputs.data.class_names[k]
                    draw_class_label(self.painter, look, line, k, name, bold=k == sheet.label)
            elif item == TIMES_X:
                written = [text for row in self.page.texts["dW"] for text in row]
                sign = "=" if relation(sheet.gradient[:, :-1], written) == "=" else r"\approx"
                Paragraph([Tex(rf"\times\, x {sign}")], look, 1e6).paint(
                    self.painter, place, CENTRE
                )
            elif item in ("+", "="):
                exact = item == "+" or sheet.relation() == "="
                draw_text(self.painter, look, place, item if exact else "≈", align=CENTRE)
            else:
                self._matrix(place.adjusted(2 * look.scale, 0, -2 * look.scale, 0), item, rows)

    def _matrix(self, rect: QRectF, name: str, rows: range) -> None:
        look = self.look
        painter = self.painter
        head = QRectF(
            rect.left(),
            rect.top() - HEADING_HEIGHT * look.scale,
            rect.width(),
            HEADING_HEIGHT * look.scale,
        )
        for pieces in self._headings(name):
            heading = Paragraph(pieces, look, 1e6)
            if heading.width <= rect.width() + look.px(3):
                break
        heading.paint(painter, head, CENTRE)
        columns = self.inputs if name in WIDE else range(1)
        serif = BRACKET * look.scale
        edges = np.cumsum([0, *(self.plan.cells[name][j] for j in columns)])
        edges = rect.left() + serif + edges * (rect.width() - 2 * serif) / edges[-1]
        height = rect.height() / len(rows)
        for down, i in enumerate(rows):
            for across, j in enumerate(columns):
                left, right = edges[across : across + 2].tolist()
                cell = QRectF(left, rect.top() + down * height, right - left, height)
                self.cells[name, i, j] = cell
                self._cell(cell, name, i, j)
        # A dashed bracket says that the matrix goes on beyond it.
        whole = len(rows) == len(self.page.texts[name])
        ends = (columns[0] == 0, columns[-1] == len(self.page.texts[name][0]) - 1)
        draw_brackets(painter, look, rect, (whole and ends[0], whole and ends[1]))

    def _cell(self, rect: QRectF, name: str, i: int, j: int) -> None:
        look = self.look
        page = self.page
        text = page.texts[name][i][j]
        colour = look.theme.ink
        if level := self._highlight_level(name, i, j):
            fill = look.theme.accent if level == 2 else look.theme.selected
            draw_box(self.painter, rect.adjusted(0, 1, 0, -1), fill, look.px(4))
            colour = look.theme.on_accent if level == 2 else look.theme.accent
        elif page.chain and page.lit and name in ("dW", "db"):
            # Fade the other rows, so that one product is easy to follow.
            colour = look.theme.axis
        elif text == UNKNOWN:
            colour = look.theme.muted
        elif name.endswith("_next") and text != page.texts[name[0]][i][j]:
            colour = look.theme.accent
        is_top_score = name == "s" and text != UNKNOWN and i == page.sheet.scores.argmax()
        draw_text(self.painter, look, rect, text, colour, align=CENTRE, bold=bool(is_top_score))

    def _headings(self, name: str) -> list[list[Piece]]:
        """Versions of a matrix's heading, from the fullest to the shortest."""
        settings = self.page.sheet.explanation.settings
        own = self.page.of_example
        loss = "L_i" if own else "L"
        penalized = bool(settings.l2 or settings.l1)
        whose = ["of the batch, with regularization"] if penalized else []
        whose += ["of the batch", "batch"]
        if name == "dW":
            whose = ["of this example", "example"] if own else whose
            return [[Tex(f"d{loss}/dW"), Words(f" {words}", "muted")] for words in whose]
        if name == "db" and self.page.chain:
            return [[Words("error", "muted")]]
        if name != "W_next":
            return [[Tex({"db": f"d{loss}/db", "b_next": "b"}.get(name, name))]]
        plain: list[list[Piece]] = [
            [Tex("W"), Words(words, "muted")] for words in (" after the step", " after")
        ]
        rule: list[Piece] = [Words("after: ", "muted"), Tex(r"W - \alpha \times dL/dW")]
        return [rule, *plain] if not (own or self.page.sheet.explanation.state.memory) else plain

    def _highlight_level(self, name: str, i: int, j: int) -> int:
        """How strongly a cell is highlighted, from 0 to 2.

        The factors of the product being added get 2. Those already in the sum get 1, and so does
        the score once the sum is complete.
        """
        if self.page.lit is None:
            return 0
        klass, column = self.page.lit
        if self.page.chain:
            factors = ("x", column, 0), ("db", klass, 0), ("dW", klass, column)
            return 2 if (name, i, j) in factors else int(name == "x" or (name, i) == ("dW", klass))
        if name == "x":
            return (i <= column) + (i == column)
        if i != klass or name not in ("W", "b", "s"):
            return 0
        width = len(self.page.sheet.x)
        if name == "s":
            return int(column >= width - 1 + self.page.sheet.with_bias)
        j = width if name == "b" else j
        return (j <= column) + (j == column)

    def _picture(self, rect: QRectF) -> None:
        """Draw the image with its values, and then its pixels unrolled into a column or a row."""
        look = self.look
        sheet = self.page.sheet
        image = sheet.explanation.inputs.data.split(sheet.split).x[sheet.row, :, :, 0]
        side = PIXEL_CELL_SIZE * look.scale
        down, across = image.shape
        upright = rect.height() > (down * PIXEL_CELL_SIZE + 1) * look.scale
        middle = rect.center().y() + upright * HEADING_HEIGHT * look.scale / 2
        for index, (y, x) in enumerate(np.ndindex(down, across)):
            cell = QRectF(rect.left() + x * side, middle + (y - down / 2) * side, side, side)
            self._pixel(cell, int(image[y, x]), ("image", index, 0))
        if "x" in self.page.hidden:
            return
        arrow = QRectF(rect.left() + across * side, middle - side / 2, ARROW * look.scale, side)
        draw_text(self.painter, look, arrow, "→", look.theme.muted, align=CENTRE)
        row = ROW * look.scale
        for order, index in enumerate(self.inputs):
            cell = QRectF(arrow.right() + order * side, arrow.top(), side, side)
            if upright:
                top = middle + (order - len(self.inputs) / 2) * row
                cell = QRectF(arrow.right(), top, side, row)
            self._pixel(cell, int(image.flat[index]), ("strip", index, 0))

    def _pixel(self, rect: QRectF, level: int, cell: Cell) -> None:
        look = self.look
        grey = QColor(level, level, level)
        self.cells[cell] = rect
        draw_box(self.painter, rect, grey, 0, look.pen(look.theme.axis, 0.7))
        draw_text(self.painter, look, rect, str(level), ink_on(grey), align=CENTRE)
        if self.page.lit and self.page.lit[1] == cell[1]:
            outline(self.painter, look, padded(rect, -look.px(1)), look.theme.accent, 2.5)
