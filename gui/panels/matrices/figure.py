"""The matrices under the pointer and the keys: a cursor, hovering and typed entry."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from linearlens.engine.explain.wording import significant
from linearlens.gui.painting.canvas import outline
from linearlens.gui.panels.matrices.drawing import Drawing, MatrixContent
from linearlens.gui.panels.matrices.layout import WIDE, Cell, MatrixLayout
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.cell_editor import CellEditor, starts_a_number
from linearlens.gui.widgets.keys import arrow_of, is_delete, is_enter, overrides_shortcut
from linearlens.gui.widgets.pointer import Interactive, Target
from linearlens.gui.widgets.zoom import zoomed

# The matrices that can be edited. The cursor moves sideways through them, and down from W or b to
# its gradient.
EDITABLE = (("W", "x", "b"), ("dW", "db"))
PICTURES = ("image", "strip")
MEANINGS = {
    "W": "Weight",
    "x": "Input",
    "b": "Bias",
    "s": "Score",
    "dW": "Gradient",
    "db": "Gradient",
    "W_next": "Weight after the step",
    "b_next": "Bias after the step",
}


class MatrixFigure(Interactive):
    """The matrices, with cells that can be edited.

    `editing` takes a cell, and returns its exact value and a function that sets a new one. `at` is
    the cell under the keyboard cursor.
    """

    # Emitted when the figure is resized, or the pointer moves to another cell.
    redraw_needed = Signal()
    moved = Signal(object)

    def __init__(self, editing: Callable[[Cell], tuple[float, Callable[[float], object]]]) -> None:
        super().__init__("Editable matrices")
        self.page: MatrixContent | None = None
        self.plan: MatrixLayout | None = None
        self.cells: dict[Cell, QRectF] = {}
        self.at: Cell = ("W", 0, 0)
        self.under_pointer: Cell | None = None
        self.editor = CellEditor(self)
        self._editing = editing

    def show_page(self, page: MatrixContent | None, plan: MatrixLayout | None) -> None:
        self.page = page
        self.plan = plan
        if self.at not in (
            columns := [cell for column in self._editable_columns() for cell in column]
        ):
            self.at = columns[0] if columns else ("W", 0, 0)
        self.update()

    def paint(self, painter: QPainter, look: Look) -> None:
        if self.page is None or self.plan is None:
            self.cells = {}
            return
        drawing = Drawing(painter, zoomed(look, self.plan.zoom), self.page, self.plan)
        drawing.paint()
        self.cells = drawing.cells
        if self.hasFocus() and self.at in self.cells:
            outline(painter, look, self.cells[self.at], look.theme.ink, 1.3, look.px(4))

    def name_of(self, cell: Cell) -> str:
        assert self.page is not None
        name, i, j = cell
        inputs = self.page.sheet.explanation.inputs
        whose = inputs.name_of(i) if name == "x" else inputs.data.class_names[i]
        return f"{MEANINGS[name]}: {whose}" + (f", {inputs.name_of(j)}" if name in WIDE else "")

    def target_at(self, point: QPointF) -> Target | None:
        if (cell := self._cell_at(point)) is None:
            return None
        how = ""
        if cell[0] in EDITABLE[0]:
            how = " Double-click to change it."
        elif cell[0] in EDITABLE[1]:
            how = " Type another to move the weights by hand with that gradient."
        return Target(f"{self.name_of(cell)}.{how}", partial(self._move_to, cell))

    def event(self, event: QEvent) -> bool:
        # Digits are window shortcuts, but here they start typing a number.
        return overrides_shortcut(event, self._types) or super().event(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self._cell_at(event.position()))

    def arrange(self) -> None:
        self.redraw_needed.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (cell := self._cell_at(event.position())) is None:
            event.ignore()
            return
        self._move_to(cell)
        if cell == self.at:
            self._edit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        down, right = arrow_of(event) or (0, 0)
        if is_enter(event) or key == Qt.Key.Key_F2:
            self._edit()
        elif self._types(event):
            self._edit(event.text())
        elif is_delete(event):
            self._edit("0")
        elif (down or right) and (columns := self._editable_columns()):
            self._hover(None)
            self._move_to(self._neighbour(columns, down, right))
        else:
            super().keyPressEvent(event)

    def _types(self, event: QKeyEvent) -> bool:
        return self.at in self.cells and starts_a_number(event)

    def _editable_columns(self) -> list[list[Cell]]:
        """The columns of editable cells, from left to right, including those out of view."""
        if self.page is None or self.plan is None:
            return []
        names = EDITABLE[0] + (EDITABLE[1] if {"gradient", "errors"} & {*self.plan.places} else ())
        return [
            [(name, i, j) for i in range(len(self.page.texts[name]))]
            for name in names
            if name not in self.page.hidden
            for j in range(len(self.page.texts[name][0]))
        ]

    def _neighbour(self, columns: list[list[Cell]], down: int, right: int) -> Cell:
        name, i, j = self.at
        index = next(n for n, column in enumerate(columns) if self.at in column)
        column = columns[(index + right) % len(columns)]
        if right:
            return column[min(i, len(column) - 1)]
        twin = name.removeprefix("d") if name.startswith("d") else f"d{name}"
        ring = column + next((each for each in columns if (twin, 0, j) in each), [])
        return ring[(i + down) % len(ring)]

    def _move_to(self, cell: Cell) -> None:
        if any(cell[0] in names for names in EDITABLE):
            self.at = cell
        self.moved.emit(cell)
        self.update()

    def _edit(self, typed: str = "") -> None:
        if self.at in self.cells and self.plan is not None:
            value, accept = self._editing(self.at)
            look = zoomed(self.look, self.plan.zoom)
            name = self.name_of(self.at)
            self.editor.open(look, self.cells[self.at], name, significant(value, 7), accept, typed)

    def _hover(self, cell: Cell | None) -> None:
        if cell != self.under_pointer:
            self.under_pointer = cell
            self.redraw_needed.emit()

    def _cell_at(self, point: QPointF) -> Cell | None:
        """The cell at a point. A pixel of the picture counts as its cell of x."""
        cell = next((cell for cell, rect in self.cells.items() if rect.contains(point)), None)
        return ("x", cell[1], 0) if cell and cell[0] in PICTURES else cell
