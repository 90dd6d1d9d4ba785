"""A grid of captioned pictures that fills its space, and scrolls if they would be too small."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication, QPointF, QRectF, QSignalBlocker, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QScrollBar

from linearlens.gui.painting.canvas import draw_box, outline
from linearlens.gui.painting.rects import padded
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.keys import arrow_of, is_enter, is_shifted
from linearlens.gui.widgets.pointer import Interactive, Target

MARGIN = 2


class TileShape(NamedTuple):
    """The size limits of a tile.

    Lengths are at scale 1. `aspect` is a picture's width over its height; None fits any.
    """

    aspect: float | None = 1.0
    caption_lines: int = 1
    least_width: float = 56
    least_height: float = 32
    most_height: float = 420


class Tile(NamedTuple):
    number: int
    cell: QRectF
    picture: QRectF
    caption: QRectF


def draw_highlight(painter: QPainter, look: Look, rect: QRectF, focused: bool) -> None:
    """Draw the background of a selected item, with a heavier outline if it has the focus."""
    draw_box(painter, rect, look.theme.selected, look.px(4))
    outline(painter, look, padded(rect, -1), look.theme.accent, 2 if focused else 1, look.px(4))


class TileGrid(Interactive):
    """A scrolling grid of tiles.

    Subclasses override `paint_tile`. A click emits `picked`, and so do Up, Down and Shift with any
    arrow. Left and Right alone are the window's shortcuts for stepping the run.
    """

    picked = Signal(int)
    # The user scrolled: the number of the first tile now on show.
    scrolled = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.count = 0
        self.shape = TileShape()
        self.first = 0
        self.current: int | None = None
        self.tiles: list[Tile] = []
        self.columns = 1
        self.scroll_bar = QScrollBar(self)
        self.scroll_bar.setAccessibleName(f"Scroll: {name}")
        self.scroll_bar.hide()
        self.scroll_bar.valueChanged.connect(self._scroll_to)

    def paint_tile(self, painter: QPainter, look: Look, tile: Tile) -> None:
        raise NotImplementedError

    def show_tiles(self, count: int, shape: TileShape, current: int | None = None) -> None:
        """Show `count` tiles. Tile `current` is highlighted, and scrolled to when it changes."""
        if (count, shape) != (self.count, self.shape):
            self.count = count
            self.shape = shape
            self.arrange()
        if current != self.current:
            self.current = current
            if current is not None and self.tiles and not self.tile_of(current):
                self.scroll_bar.setValue(current // self.columns)
        self.update()

    def show_from(self, first: int) -> None:
        if first != self.first:
            self.first = first
            self.arrange()

    def space_for(self, shape: TileShape, height: float = 64) -> int:
        """How many tiles fit without scrolling, with pictures at least `height` tall."""
        look = self.look
        margins = 2 * self.look.px(MARGIN)
        extra = _caption_height(shape, look) + margins
        rows = max(1, self.height() // (look.px(height) + extra))
        width = (self.height() / rows - extra) * (shape.aspect or 1) + look.px(4)
        return rows * max(
            1, int(self.width() // (max(width, look.px(shape.least_width)) + margins))
        )

    def tile_at(self, point: QPointF) -> Tile | None:
        return next((tile for tile in self.tiles if tile.cell.contains(point)), None)

    def tile_of(self, number: int) -> Tile | None:
        return next((tile for tile in self.tiles if tile.number == number), None)

    def paint(self, painter: QPainter, look: Look) -> None:
        for tile in self.tiles:
            if tile.number == self.current:
                draw_highlight(painter, look, tile.cell, self.hasFocus())
            self.paint_tile(painter, look, tile)
        if self.hasFocus() and self.tiles and self.current is None:
            dashed = look.pen(look.theme.accent, 1, (2, 2))
            draw_box(painter, padded(self.tiles[0].cell, -1), None, 0, dashed)

    def target_at(self, point: QPointF) -> Target | None:
        return self.target_in(tile, point) if (tile := self.tile_at(point)) else None

    def target_in(self, tile: Tile, point: QPointF) -> Target:
        return Target(press=partial(self.picked.emit, tile.number))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.scroll_bar.isVisible():
            QCoreApplication.sendEvent(self.scroll_bar, event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        arrow = arrow_of(event)
        if not (self.tiles and (arrow or (is_enter(event) and self.current is None))):
            event.ignore()
        elif arrow is None or self.current is None:
            self.picked.emit(self.tiles[0].number)
        else:
            move = arrow[0] * (self.columns if is_shifted(event) else 1) + arrow[1]
            self.picked.emit(min(max(self.current + move, 0), self.count - 1))

    def _scroll_to(self, row: int) -> None:
        self.show_from(row * self.columns)
        self.scrolled.emit(self.first)

    def arrange(self) -> None:
        look = self.look
        area = QRectF(self.rect())
        bar = self.scroll_bar
        rows, columns = best_grid(self.count, area, self.shape, look)
        scrolls = rows * columns < self.count
        if scrolls:
            area.setRight(area.right() - look.px(12))
            rows, columns = best_grid(self.count, area, self.shape, look)
            bar.setGeometry(self.width() - look.px(10), 0, look.px(10), self.height())
        with QSignalBlocker(bar):
            bar.setRange(0, max(0, math.ceil(self.count / columns) - rows))
            bar.setPageStep(rows)
            bar.setValue(self.first // columns)
        bar.setVisible(scrolls)
        self.columns = columns
        numbers = range(bar.value() * columns, self.count)[: rows * columns]
        self.tiles = place_tiles(numbers, rows, columns, area, self.shape, look)
        self.update()


def best_grid(count: int, area: QRectF, shape: TileShape, look: Look) -> tuple[int, int]:
    """The rows and columns with the largest pictures or, if not all fit, the most pictures."""
    least_height = look.px(shape.least_height + 2 * MARGIN) + _caption_height(shape, look)
    most_rows = max(1, int(area.height() // least_height))
    most_columns = max(1, int(area.width() // look.px(shape.least_width + 2 * MARGIN)))
    grids = [(rows, max(1, math.ceil(count / rows))) for rows in range(1, most_rows + 1)]

    def size(grid: tuple[int, int]) -> float:
        width, height = _picture_space(*grid, area, shape, look)
        return min(height, width / (shape.aspect or 2 * shape.least_width / shape.most_height))

    fitting = [grid for grid in grids if grid[1] <= most_columns]
    return max(fitting, key=size, default=(most_rows, most_columns))


def place_tiles(
    numbers: Sequence[int], rows: int, columns: int, area: QRectF, shape: TileShape, look: Look
) -> list[Tile]:
    """Place the tiles in reading order, centred on `area`."""
    width, height = _picture_space(rows, columns, area, shape, look)
    if shape.aspect:
        height = min(height, width / shape.aspect)
    height = max(1, int(height))
    margin = look.px(MARGIN)
    caption = _caption_height(shape, look)
    across = round(height * shape.aspect) if shape.aspect else int(width)
    cell_width = min(area.width() / columns, max(across * 1.25, look.px(shape.least_width) * 1.6))
    cell_height = height + caption + 2 * margin
    pitch = min(area.height() / rows, cell_height + look.px(10))
    left = area.center().x() - cell_width * columns / 2
    top = area.center().y() - (pitch * (rows - 1) + cell_height) / 2
    tiles = []
    for slot, number in enumerate(numbers):
        row, column = divmod(slot, columns)
        cell = QRectF(left + column * cell_width, round(top + row * pitch), cell_width, cell_height)
        inset = margin + look.px(1)
        picture = QRectF(round(cell.center().x() - across / 2), cell.top() + inset, across, height)
        words = QRectF(cell.left() + margin, picture.bottom(), cell_width - 2 * margin, caption)
        tiles.append(Tile(number, cell, picture, words))
    return tiles


def _caption_height(shape: TileShape, look: Look) -> int:
    return shape.caption_lines * look.line_height("small") + look.px(2)


def _picture_space(
    rows: int, columns: int, area: QRectF, shape: TileShape, look: Look
) -> tuple[float, float]:
    """The most width and height that each picture can have in a grid of this size."""
    margins = 2 * look.px(MARGIN)
    height = area.height() / rows - margins - _caption_height(shape, look)
    width = area.width() / columns - margins - look.px(2)
    # Large pictures need a wider gap to stand apart.
    width -= 0.07 * max(0.0, width - look.px(70)) * (columns > 1)
    return max(1.0, width), min(height, look.px(shape.most_height))
