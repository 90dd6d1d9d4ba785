"""Shown in place of templates for pretrained features, whose weights do not form a picture."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QPainter

from linearlens.engine.common.arrays import Floats, Ints, Pixels
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.explain.wording import example_title, fixed
from linearlens.gui.painting.canvas import CENTRE, draw_class_label, draw_text
from linearlens.gui.painting.pictures import draw_pixels
from linearlens.gui.painting.rects import cut_top, tiles
from linearlens.gui.panels.shared.activation_picture import draw_activation_map, draw_map_numbers
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.pointer import Target
from linearlens.gui.widgets.tiles import Tile, TileGrid, TileShape

# Under a map there is one row of three images. With no map, there are two rows of two.
UNDER_MAP = 3
MOST_IMAGES = 4
GAP = 2


class Overlay(NamedTuple):
    """One image, with each class's (rows, columns) map over it."""

    image: Pixels
    maps: Floats


class Favourites(NamedTuple):
    """`rows` is (K, n): each class's highest-scoring training images. None until they are found."""

    data: Dataset
    rows: Ints | None
    overlay: Overlay | None
    numbers: bool


class FavouritesGrid(TileGrid):
    """A tile for each class. `image_chosen` gives the training row of an image that is clicked."""

    image_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__("Each class’s activation map and highest-scoring images")
        self.content: Favourites | None = None

    def show_favourites(self, content: Favourites, klass: int | None) -> None:
        self.content = content
        height, width, _ = content.data.shape
        if content.overlay:
            shape = TileShape(width / height / (1 + 1 / UNDER_MAP), 2, 56, 32, 760)
        else:
            shape = TileShape(width / height)
        self.show_tiles(len(content.data.class_names), shape, klass)

    def paint_tile(self, painter: QPainter, look: Look, tile: Tile) -> None:
        assert self.content
        data, _, overlay, numbers = self.content
        for row, place in self._images(tile):
            draw_pixels(painter, place, data.derived.sharpest(data.train.x[row]))
        line = QRectF(tile.caption)
        line.setHeight(look.line_height("small") + look.px(2))
        name = data.class_names[tile.number]
        if overlay is None:
            draw_class_label(painter, look, line, tile.number, name, "small", CENTRE)
            return
        values = overlay.maps[tile.number]
        limit = float(np.abs(overlay.maps).max())
        place = self._map_rect(tile)
        place = draw_activation_map(painter, look, place, overlay.image, values, limit)
        if numbers:
            draw_map_numbers(painter, look, place, values)
        wins = tile.number == int(overlay.maps.mean(axis=(1, 2)).argmax())
        draw_class_label(painter, look, line, tile.number, name, "small", CENTRE, wins)
        line.translate(0, look.line_height("small"))
        score = fixed(values.mean())
        texts = (f"score {score}, predicted", f"score {score}", score)
        text = look.fitting(line.width() * 0.9, *texts[not wins :])
        colour = look.theme.ink if wins else look.theme.muted
        draw_text(painter, look, line, text, colour, "small", CENTRE, wins)

    def target_in(self, tile: Tile, point: QPointF) -> Target:
        assert self.content
        data, _, overlay, _ = self.content
        name = data.class_names[tile.number]
        for rank, (row, place) in enumerate(self._images(tile), start=1):
            if place.contains(point):
                title = f"{example_title('train', row, 'image')}: "
                title += data.class_names[data.train.y[row]]
                tip = f"{title}\nNumber {rank} by its score for {name}. Click to select it."
                return Target(tip, partial(self.image_chosen.emit, row))
        lines = [name]
        if overlay:
            values = overlay.maps[tile.number]
            cells = zip(tiles(self._map_rect(tile), *values.shape), values.flat, strict=True)
            lines += [f"Here: {fixed(value)}" for cell, value in cells if cell.contains(point)][:1]
            lines.append(
                f"The mean of all {values.size} places is the score: {fixed(values.mean())}"
            )
        return super().target_in(tile, point)._replace(tip="\n".join(lines))

    def _map_rect(self, tile: Tile) -> QRectF:
        return cut_top(QRectF(tile.picture), tile.picture.height() * UNDER_MAP / (UNDER_MAP + 1))

    def _images(self, tile: Tile) -> list[tuple[int, QRectF]]:
        assert self.content
        if self.content.rows is None:
            return []
        gap = self.look.px(GAP)
        places = tiles(tile.picture, 2, 2, gap)
        if self.content.overlay:
            below = QRectF(tile.picture)
            below.setTop(self._map_rect(tile).bottom() + gap)
            places = tiles(below, 1, UNDER_MAP, gap)
        return list(zip(self.content.rows[tile.number].tolist(), places, strict=False))
