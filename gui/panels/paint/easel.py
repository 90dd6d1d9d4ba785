"""A picture that can be painted on with a square brush, by pointer or keyboard."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from linearlens.engine.common.arrays import Pixels
from linearlens.gui.painting.canvas import CENTRE, draw_class_label, draw_text, outline
from linearlens.gui.painting.pictures import draw_pixels, fitted
from linearlens.gui.painting.rects import cut_top
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.keys import (
    arrow_of,
    is_delete,
    is_enter,
    is_shifted,
    overrides_shortcut,
)
from linearlens.gui.widgets.pointer import Interactive, Shape, Target

# A pixel's row and column.
Cell: TypeAlias = tuple[int, int]

KEYS = (
    "Drag to paint. The arrow keys move the brush, and with Shift they paint as they go. "
    "Enter paints, and Delete erases."
)


class Picture(NamedTuple):
    """A picture to paint on. If `klass` is given, its marker goes before the title."""

    pixels: Pixels
    title: str
    klass: int | None = None


class Easel(Interactive):
    """The canvas on which the user paints.

    Its signals give the cells of a stroke so far, and whether that stroke erases.
    """

    grows = True

    stroke_grew = Signal(object, bool)
    stroke_ended = Signal()

    def __init__(self, name: str, describe: Callable[[Cell], str]) -> None:
        super().__init__(name)
        self.picture: Picture | None = None
        self.brush_size = 1
        # Where the brush is, or None before it has been anywhere.
        self.place: Cell | None = None
        # The easel beside this one. Its brush is outlined here too, to show the matching pixels.
        self.twin: Easel | None = None
        self._name = name
        self._describe = describe
        self._stroke: set[Cell] = set()
        self.setAccessibleDescription(KEYS)

    def show_picture(self, picture: Picture, brush_size: int) -> None:
        if self.picture and self.picture.pixels.shape != picture.pixels.shape:
            self.place = None
            self.pointer.held = None
        self.picture = picture
        self.brush_size = brush_size
        self.update()

    @property
    def area(self) -> QRectF:
        """Where the picture is drawn."""
        space = QRectF(self.rect()).adjusted(2, self.look.line_height() + self.look.px(4), -2, -2)
        return fitted(space, *self._shape)

    def centre_of(self, cell: Cell) -> QPointF:
        return self._rect_of([cell]).center()

    def paint(self, painter: QPainter, look: Look) -> None:
        if self.picture is None:
            return
        pixels, title, klass = self.picture
        area = draw_pixels(painter, self.area, pixels)
        outline(painter, look, area, look.theme.line, 1, 0)
        top = area.top() - look.line_height() - look.px(4)
        line = cut_top(QRectF(0, top, self.width(), self.height()), look.line_height())
        if klass is None:
            draw_text(painter, look, line, title, align=CENTRE)
        else:
            draw_class_label(painter, look, line, klass, title, align=CENTRE)
        easels = [self, self.twin] if self.twin else [self]
        in_use = [each for each in easels if each.underMouse() and each.place]
        in_use += [each for each in easels if each.hasFocus()]
        if in_use:
            brush = self._rect_of(self._under_brush(in_use[0].here))
            outline(painter, look, brush, look.theme.ink, 2.4, 0)
            outline(painter, look, brush, look.theme.surface, 1, 0)

    def target_at(self, point: QPointF) -> Target | None:
        if self.picture is None or not self.area.contains(point):
            return None
        cell = self._cell_at(point)
        press = partial(self._begin, cell, False)
        return Target(self._describe(cell), press, self._drag, self._end, Shape.CrossCursor)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self.pointer.held is None and self.area.contains(event.position()):
            self.place = self._cell_at(event.position())
            self._show_brush()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # A double click must paint, and not enlarge the panel.
        self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._show_brush()

    def focusInEvent(self, event: QEvent) -> None:
        self._show_brush()

    def focusOutEvent(self, event: QEvent) -> None:
        self._show_brush()

    def event(self, event: QEvent) -> bool:
        # Left and Right are window shortcuts, but here they move the brush.
        return overrides_shortcut(event, lambda key: bool(arrow_of(key))) or super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        arrow = arrow_of(event)
        if self.picture is None or not (arrow or is_enter(event) or is_delete(event)):
            event.ignore()
            return
        here = self.here
        there = self._inside(np.add(here, np.multiply(arrow or (0, 0), self.brush_size)).tolist())
        if arrow is None or is_shifted(event):
            self._begin(here, is_delete(event))
            if arrow:
                self._extend(there)
            self._end()
        self.place = there
        self.setAccessibleName(f"{self._name}. {self._describe(there)}")
        self._show_brush()

    def _show_brush(self) -> None:
        self.update()
        if self.twin:
            self.twin.update()

    @property
    def _shape(self) -> tuple[int, int]:
        return self.picture.pixels.shape[:2] if self.picture else (1, 1)

    @property
    def here(self) -> Cell:
        return self.place or (self._shape[0] // 2, self._shape[1] // 2)

    def _inside(self, cell: Sequence[float]) -> Cell:
        row, column = np.clip(cell, 0, np.subtract(self._shape, 1)).astype(int).tolist()
        return row, column

    def _cell_at(self, point: QPointF) -> Cell:
        area = self.area
        down = (point.y() - area.top()) / max(area.height(), 1) * self._shape[0]
        across = (point.x() - area.left()) / max(area.width(), 1) * self._shape[1]
        return self._inside((down, across))

    def _under_brush(self, cell: Cell) -> list[Cell]:
        reach = [offset - self.brush_size // 2 for offset in range(self.brush_size)]
        return [
            self._inside((cell[0] + down, cell[1] + right)) for down in reach for right in reach
        ]

    def _rect_of(self, cells: list[Cell]) -> QRectF:
        area = self.area
        side = area.height() / self._shape[0]
        (top, left), (bottom, right) = min(cells), max(cells)
        rect = QRectF(left * side, top * side, (right - left + 1) * side, (bottom - top + 1) * side)
        return rect.translated(area.topLeft())

    def _begin(self, cell: Cell, erases: bool) -> None:
        self.place = cell
        self._stroke = set(self._under_brush(cell))
        self.stroke_grew.emit(frozenset(self._stroke), erases)

    def _drag(self, point: QPointF) -> None:
        self._extend(self._cell_at(point))

    def _extend(self, to: Cell) -> None:
        """Extend the stroke through every cell on the way, so that a quick drag leaves no gaps."""
        count = int(np.abs(np.subtract(to, self.here)).max()) + 1
        for cell in np.linspace(self.here, to, count).round().tolist():
            self._stroke.update(self._under_brush(self._inside(cell)))
        self.place = to
        self.stroke_grew.emit(frozenset(self._stroke), False)

    def _end(self) -> None:
        self.stroke_ended.emit()
