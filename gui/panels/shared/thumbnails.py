"""A grid of a dataset's examples, each with its own caption."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QContextMenuEvent, QPainter

from linearlens.engine.common.arrays import Ints
from linearlens.engine.data.dataset import SplitName
from linearlens.engine.explain.wording import example_title
from linearlens.engine.model.inputs import Inputs
from linearlens.gui.painting.canvas import (
    CENTRE,
    draw_class_label,
    draw_note,
    draw_text,
    draw_tick_or_cross,
)
from linearlens.gui.painting.pictures import draw_example
from linearlens.gui.panels.shared.corrections import with_file_and_hint
from linearlens.gui.session.selection import Selection
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.pointer import Target
from linearlens.gui.widgets.tiles import Tile, TileGrid, TileShape


class Thumbnail(NamedTuple):
    """The caption and tooltip of one example's picture.

    The caption's first line is `text`, after a tick or a cross unless `right` is None. Its second
    line names `klass`.
    """

    row: int
    text: str = ""
    right: bool | None = None
    klass: int | None = None
    tip: str = ""


class Thumbnails(TileGrid):
    """A grid of examples.

    `chosen` gives the split and the row of the example that the user picks.
    """

    chosen = Signal(str, int)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.rows: Ints = np.empty(0, int)
        self._describe: Callable[[int], Thumbnail] = Thumbnail
        self.split: SplitName = "train"
        self.empty_text = "None"
        self._inputs: Inputs | None = None
        self.picked.connect(lambda number: self.chosen.emit(self.split, int(self.rows[number])))

    def show_rows(
        self,
        inputs: Inputs,
        split: SplitName,
        rows: Ints,
        describe: Callable[[int], Thumbnail],
        selection: Selection,
        shape: TileShape,
    ) -> None:
        """Show some examples, with the selected one highlighted.

        `describe` gives a row's caption, and is called only for the rows in view.
        """
        self._inputs = inputs
        self.split = split
        self.rows = rows
        self._describe = describe
        places = np.flatnonzero((rows == selection.row) & (split == selection.split))
        self.show_tiles(len(rows), shape, int(places[0]) if len(places) else None)

    def item_of(self, tile: Tile) -> Thumbnail:
        return self._describe(int(self.rows[tile.number]))

    def paint(self, painter: QPainter, look: Look) -> None:
        super().paint(painter, look)
        if not self.count:
            place = QRectF(self.rect())
            draw_note(painter, look, place, self.empty_text, CENTRE)

    def paint_tile(self, painter: QPainter, look: Look, tile: Tile) -> None:
        assert self._inputs is not None
        item = self.item_of(tile)
        line = QRectF(tile.caption)
        draw_example(painter, look, tile.picture, self._inputs, item.row, self.split)
        line.setHeight(look.line_height("small") + look.px(2))
        if item.text or item.right is not None:
            mark = look.px(12) * (item.right is not None)
            spare = max(0.0, line.width() - mark - look.text_width(item.text, "small")) / 2
            if item.right is not None:
                centre = QPointF(line.left() + spare + look.px(5), line.center().y())
                draw_tick_or_cross(painter, look, centre, item.right)
            draw_text(painter, look, line.adjusted(spare + mark, 0, 0, 0), item.text, size="small")
            line.translate(0, look.line_height("small"))
        if item.klass is not None:
            name = self._inputs.data.class_names[item.klass]
            draw_class_label(painter, look, line, item.klass, name, "small", CENTRE)

    def target_in(self, tile: Tile, point: QPointF) -> Target:
        assert self._inputs is not None
        item = self.item_of(tile)
        data = self._inputs.data
        name = data.class_names[data.split(self.split).y[item.row]]
        about = f"{example_title(self.split, item.row)}: {name}\n{item.tip}".strip()
        tip = with_file_and_hint(about, data, self.split, item.row)
        return super().target_in(tile, point)._replace(tip=tip)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Select the example, and pass the event on so that the panel's menu can correct it."""
        if event.reason() == event.Reason.Mouse and (tile := self.tile_at(QPointF(event.pos()))):
            self.picked.emit(tile.number)
        event.ignore()


def example_shape(inputs: Inputs, caption_lines: int) -> TileShape:
    shape = inputs.data.shape
    aspect = shape[1] / shape[0] if inputs.data.is_images else 1.0
    return TileShape(aspect, caption_lines, 60 if caption_lines else 38, 36, 160)
