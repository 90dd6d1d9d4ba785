"""A picture of positive and negative values for each class, and its colour key."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QToolTip

from linearlens.engine.common.arrays import Floats, Pixels
from linearlens.engine.explain.wording import significant
from linearlens.gui.painting.canvas import (
    CENTRE,
    LEFT,
    RIGHT,
    Canvas,
    draw_class_label,
    draw_note,
    draw_text,
    tooltip,
)
from linearlens.gui.painting.pictures import draw_pixels, signed_pixels, to_image
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.shared.weight_pictures import WeightPicture
from linearlens.gui.plots.marks import draw_dots
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.keys import arrow_of, is_enter, is_shifted
from linearlens.gui.widgets.pointer import Target
from linearlens.gui.widgets.tiles import Tile, TileGrid, TileShape

# The gap to the image beside a picture, and a ring's radius, as fractions of the picture's height.
PAIR_GAP = 0.04
RING_RADIUS = 0.14


class Maps(NamedTuple):
    """The values to draw as a picture for each class.

    `values`, `limits`, `names`, `beside`, `remarks` and `biases` are indexed by class. `limits` are
    the magnitudes that get full colour. `order` lists the classes to show, and `name_of` gives an
    input's name.
    """

    picture: WeightPicture
    values: Floats
    limits: Floats
    names: Sequence[str]
    order: Sequence[int]
    name_of: Callable[[int], str]
    # The text between an input's name and its value in a tooltip, such as ": weight".
    joint: str
    # An image to show to the right of each picture.
    beside: Pixels | None = None
    # A second line for each caption.
    remarks: Sequence[str] = ()
    biases: Floats | None = None
    # Points to circle on each picture, as (x, y) fractions of its size.
    rings: Sequence[tuple[float, float]] = ()


class ClassMaps(TileGrid):
    """A grid with a picture for each class.

    `chosen` carries a class, and an input's index or None. Shift+arrows and Enter move between
    inputs.
    """

    chosen = Signal(int, object)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.maps: Maps | None = None
        self.column: int | None = None
        self._captions = Watch()
        self._stale = QRegion()
        self.picked.connect(self._pick_class)

    def show_maps(self, maps: Maps, klass: int | None, column: int | None) -> None:
        self.maps = maps
        self.column = column if column is not None and column < maps.values.shape[1] else None
        aspect = maps.picture.aspect
        width, height = maps.picture.least_size
        if aspect and maps.beside is not None:
            aspect += PAIR_GAP + maps.beside.shape[2] / maps.beside.shape[1]
            width += height / 2
        current = maps.order.index(klass) if klass in maps.order else None
        shape = TileShape(aspect, 1 + bool(maps.remarks), width, height, maps.picture.most_height)
        captions = maps.names, maps.order, maps.remarks, maps.rings, shape, current, self.column
        # Repaint only the pictures if the captions are unchanged. That is not enough with a marked
        # input or with bars, whose frame and numbers may reach outside the picture.
        if self._captions.changed(*captions) or self.column is not None or aspect is None:
            self.show_tiles(len(maps.order), shape, current)
        else:
            for tile in self.tiles:
                self.update(tile.picture.toAlignedRect())

    def paintEvent(self, event: QPaintEvent) -> None:
        self._stale = event.region()
        super().paintEvent(event)

    def map_rect(self, tile: Tile) -> QRectF:
        assert self.maps is not None
        rect = QRectF(tile.picture)
        if self.maps.picture.aspect:
            rect.setWidth(round(rect.height() * self.maps.picture.aspect))
        return rect

    def paint_tile(self, painter: QPainter, look: Look, tile: Tile) -> None:
        maps = self.maps
        assert maps is not None
        klass = maps.order[tile.number]
        rect = self.map_rect(tile)
        limit = float(maps.limits[klass]) or 1.0
        maps.picture.draw(painter, look, rect, maps.values[klass], limit, self._marked(tile))
        for across, down in maps.rings:
            at = np.array([[rect.x() + across * rect.width(), rect.y() + down * rect.height()]])
            for pen in (look.pen(look.theme.ink, 6), look.pen(look.theme.surface, 3)):
                draw_dots(painter, at, RING_RADIUS * rect.height(), None, pen)
        if maps.beside is not None:
            taken = rect.width() + rect.height() * PAIR_GAP
            draw_pixels(painter, tile.picture.adjusted(taken, 0, 0, 0), maps.beside[klass])
        if not self._stale.intersects(tile.caption.toRect()):
            return
        line = QRectF(tile.caption)
        line.setHeight(look.line_height("small") + look.px(2))
        draw_class_label(painter, look, line, klass, maps.names[klass], "small", CENTRE)
        if maps.remarks:
            line.translate(0, look.line_height("small"))
            draw_text(painter, look, line, maps.remarks[klass], None, "small", CENTRE, bold=True)

    def target_in(self, tile: Tile, point: QPointF) -> Target:
        maps = self.maps
        assert maps is not None
        klass = maps.order[tile.number]
        columns = self._columns_at(tile, point)
        lines = [
            f"{maps.name_of(column)}{maps.joint} {significant(maps.values[klass, column])}"
            for column in columns
        ]
        if not lines and maps.biases is not None:
            largest = np.abs(maps.values[klass]).max()
            bias = maps.biases[klass]
            lines = [
                f"largest weight, in size: {significant(largest)}",
                f"bias: {significant(bias)}",
            ]
        strongest = max(columns, key=lambda each: abs(maps.values[klass, each]), default=None)
        return Target(
            "\n".join([maps.names[klass], *lines]), partial(self.chosen.emit, klass, strongest)
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        tip = self.tip_at(event.position())
        QToolTip.showText(event.globalPosition().toPoint(), tooltip(tip) if tip else "", self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        arrow = arrow_of(event) if is_shifted(event) else None
        maps = self.maps
        if not (maps and self.current is not None and (arrow or is_enter(event))):
            super().keyPressEvent(event)
            return
        klass = maps.order[self.current]
        count = maps.values.shape[1]
        if self.column is None:
            column = int(np.abs(maps.values[klass]).argmax())
        elif arrow:
            column = min(max(maps.picture.neighbour(self.column, *arrow), 0), count - 1)
        else:
            column = (self.column + 1) % count
        self.chosen.emit(klass, column)

    def _pick_class(self, number: int) -> None:
        assert self.maps is not None
        self.chosen.emit(self.maps.order[number], self.column)

    def _marked(self, tile: Tile) -> int | None:
        return self.column if tile.number == self.current else None

    def _columns_at(self, tile: Tile, point: QPointF) -> list[int]:
        maps = self.maps
        assert maps is not None
        rect = self.map_rect(tile)
        values = maps.values[maps.order[tile.number]]
        if not rect.contains(point):
            return []
        return maps.picture.columns_at(self.look, rect, values, point, self._marked(tile))


class SignedKey(Canvas):
    """A labelled colour bar from −limit to +limit. For RGB, each channel has its own strip."""

    def __init__(self) -> None:
        super().__init__()
        self._scale = 1, "", ("", "")
        self.setAccessibleName("Colour key")

    def show_scale(
        self, picture: WeightPicture, reach: str, ends: tuple[str, str] = ("", "")
    ) -> None:
        """Show the colour scale.

        `reach` is the magnitude at the two ends, and `ends` are words for the negative and the
        positive end.
        """
        if (scale := (picture.channels, reach, ends)) != self._scale:
            self._scale = scale
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self.look.line_height("small") + self.look.px(10))

    def paint(self, painter: QPainter, look: Look) -> None:
        channels, reach, ends = self._scale
        bar = QRectF(0, look.px(2), self.width(), look.px(7))
        ramps = np.linspace(-1, 1, 128)[None, :, None] * np.eye(channels)[:, None]
        painter.drawImage(bar, to_image(signed_pixels(ramps, look.theme)))
        line = QRectF(0, bar.bottom() + look.px(1), bar.width(), look.line_height("small"))
        if reach == "0":
            draw_note(painter, look, line, "all 0", CENTRE)
            return
        for labels in (
            (f"−{reach} {ends[0]}", "0", f"{ends[1]} +{reach}"),
            (f"−{reach}", "0", f"+{reach}"),
            ("−", "0", "+"),
        ):
            if look.text_width(labels[0].strip(), "small") < bar.width() / 2 - look.px(6):
                break
        for text, align in zip(labels, (LEFT, CENTRE, RIGHT), strict=True):
            draw_note(painter, look, line, text.strip(), align)
