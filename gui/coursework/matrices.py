"""Rows of bracketed matrices, as large as fit, with their wrong entries highlighted."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame, QWidget

from linearlens.engine.coursework.table import NumberTable
from linearlens.gui.painting.canvas import CENTRE, Canvas, draw_box, draw_text, outline
from linearlens.gui.panels.matrices.drawing import draw_brackets
from linearlens.gui.panels.matrices.layout import (
    BRACKET,
    CELL_PAD,
    HEADING_HEIGHT,
    PART_GAP,
    ROW,
    Cell,
)
from linearlens.gui.theme.look import Look, faded
from linearlens.gui.widgets.layouts import Stretch, vbox

LARGEST_ZOOM = 2.0


class Matrices(Canvas):
    """Draws rows of number tables as matrices.

    `cells` has where each entry was last painted, by its table's title, row and column.
    """

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Sequence[NumberTable]] = []
        self.cells: dict[Cell, QRectF] = {}
        self.setAccessibleName("Matrices")

    def show_tables(self, *rows: Sequence[NumberTable]) -> None:
        self.rows = [row for row in rows if row]
        self.setAccessibleDescription("\n".join(str(table) for row in rows for table in row))
        self.update()

    def paint(self, painter: QPainter, look: Look) -> None:
        self.cells = {}
        if not self.rows:
            return
        widths, heights = zip(*map(row_size, self.rows), strict=True)
        most = min(self.width() / max(widths), self.height() / sum(heights))
        scale = max(0.1, int(min(most, LARGEST_ZOOM * look.scale) * 10) / 10)
        look = Look(look.theme, scale)
        top = (self.height() - sum(heights) * scale) / 2
        for row, width, height in zip(self.rows, widths, heights, strict=True):
            left = (self.width() - (width - PART_GAP) * scale) / 2
            self.cells |= paint_row(painter, look, row, left, top)
            top += height * scale


def row_size(tables: Sequence[NumberTable]) -> tuple[float, float]:
    """The width and height of a row of tables at scale 1, including the gaps that follow it."""
    width = sum(sum(_widths(table)) + PART_GAP for table in tables)
    return width, HEADING_HEIGHT + ROW * max(len(table.cells) for table in tables) + PART_GAP / 2


def paint_row(
    painter: QPainter, look: Look, tables: Sequence[NumberTable], left: float, top: float
) -> dict[Cell, QRectF]:
    """Paint tables side by side, and return the rectangle of each entry."""
    cells: dict[Cell, QRectF] = {}
    for table in tables:
        cells |= _paint_table(painter, look, table, left, top + HEADING_HEIGHT * look.scale)
        left += (sum(_widths(table)) + PART_GAP) * look.scale
    return cells


def _paint_table(
    painter: QPainter, look: Look, table: NumberTable, left: float, top: float
) -> dict[Cell, QRectF]:
    theme = look.theme
    row = ROW * look.scale
    serif = BRACKET * look.scale
    names, width = (each * look.scale for each in _widths(table))
    for i, name in enumerate(table.names):
        draw_text(painter, look, QRectF(left, top + i * row, names, row), name)
    rect = QRectF(left + names, top, width, row * len(table.cells))
    head = QRectF(rect.left() - serif, top - HEADING_HEIGHT * look.scale, width + 2 * serif, row)
    draw_text(painter, look, head, table.title, theme.muted, align=CENTRE)
    draw_brackets(painter, look, rect)
    column = (width - 2 * serif) / len(table.cells[0])
    cells = {}
    for i, texts in enumerate(table.cells):
        for j, text in enumerate(texts):
            cell = QRectF(rect.left() + serif + j * column, top + i * row, column, row)
            cells[table.title, i, j] = cell
            if is_wrong := (i, j) in table.wrong:
                light = cell.adjusted(1, 2, -1, -2)
                draw_box(painter, light, faded(theme.bad, 0.12), look.px(3))
                outline(painter, look, light, theme.bad, 0.7, look.px(3))
            colour = theme.bad if is_wrong else theme.ink
            draw_text(painter, look, cell, text, colour, align=CENTRE, bold=is_wrong)
    return cells


def _widths(table: NumberTable) -> tuple[float, float]:
    """The widths of a table's row names and of its matrix, at scale 1."""
    look = Look()
    names = max((look.text_width(name) + CELL_PAD for name in table.names), default=0)
    cell = max(look.text_width(text, bold=True) for row in table.cells for text in row)
    matrix = (cell + 1.5 * CELL_PAD) * len(table.cells[0]) + 2 * BRACKET
    return names, max(matrix, look.text_width(table.title))


def card(*above: QWidget, figure: Matrices) -> QFrame:
    """A frame that is styled like a panel, and holds the figure."""
    frame = QFrame()
    frame.setProperty("kind", "card")
    vbox(*above, Stretch(figure), on=frame, padded=True)
    return frame
