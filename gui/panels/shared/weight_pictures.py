"""One signed value for each input, drawn in the form that suits the inputs."""

from collections.abc import Callable
from functools import lru_cache
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.analysis.evidence import by_pixel
from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.explain.wording import decimals_for, fixed, significant
from linearlens.engine.features.hog import cell_edges
from linearlens.engine.features.parts import feature_parts, hog_cells
from linearlens.engine.model.inputs import Inputs
from linearlens.gui.painting.canvas import (
    CENTRE,
    RIGHT,
    draw_box,
    draw_note,
    draw_text,
    highlight,
    outline,
)
from linearlens.gui.painting.pictures import draw_pixels, fitted, sign_colour, signed_pixels
from linearlens.gui.painting.rects import centred
from linearlens.gui.panels.shared.feature_pictures import HISTOGRAM_SHARE, draw_histogram, draw_hog
from linearlens.gui.theme.look import Look, faded


class WeightPicture:
    """The base class for ways to draw one class's weights.

    `aspect` is the picture's width over its height, or None if any shape will do. The `rect` that
    is passed to the methods always has that aspect.
    """

    aspect: float | None = None
    least_size = (56.0, 32.0)
    most_height = 420.0
    # 3 if the values are drawn as red, green and blue. 1 if they are coloured by sign.
    channels = 1
    # A few words that tell the user how to read the picture.
    reading = ""

    def drawn(self, values: Floats) -> Floats:
        """Reduce (K, D) values to those that the picture shows, for choosing the colour scale."""
        return values

    def draw(
        self,
        painter: QPainter,
        look: Look,
        rect: QRectF,
        values: Floats,
        limit: float,
        marked: int | None = None,
    ) -> None:
        """Draw the values, at full colour for ±`limit`, with a frame around input `marked`."""
        raise NotImplementedError

    def columns_at(
        self, look: Look, rect: QRectF, values: Floats, point: QPointF, marked: int | None = None
    ) -> list[int]:
        """The inputs that are drawn at a point."""
        raise NotImplementedError

    def neighbour(self, column: int, down: int, across: int) -> int:
        """The input that an arrow key leads to. It may be out of range."""
        return column + down + across


class PixelPicture(WeightPicture):
    """Draws weights as an image.

    With `merged`, a colour pixel's three values are added, and shown by their sign.
    """

    def __init__(self, shape: tuple[int, ...], merged: bool = False) -> None:
        self.shape = shape
        self.aspect = shape[1] / shape[0]
        self.channels = 1 if merged else shape[2]
        if shape[2] == 3:
            self.reading = "A pixel’s three colours are added." if merged else "Grey is 0."

    def drawn(self, values: Floats) -> Floats:
        return by_pixel(values, self.shape[2] // self.channels)

    def draw(
        self,
        painter: QPainter,
        look: Look,
        rect: QRectF,
        values: Floats,
        limit: float,
        marked: int | None = None,
    ) -> None:
        grid = self.drawn(values).reshape(*self.shape[:2], self.channels)
        draw_pixels(painter, rect, signed_pixels(grid, look.theme, limit))
        side = rect.height() / self.shape[0]

        def pixel(down: int, across: int) -> QRectF:
            return QRectF(rect.left() + across * side, rect.top() + down * side, side, side)

        if self.channels == 1 and side >= 3.2 * look.text_px("small"):
            for (down, across, _), value in np.ndenumerate(grid):
                number = float(value)
                text = look.fitting(side - 6, significant(number), significant(number, 1), "")
                size = look.text_width(text, "small") + 6, look.line_height("small")
                place = centred(pixel(down, across), *size)
                draw_box(painter, place, faded(look.theme.surface, 0.8), look.px(3))
                draw_text(painter, look, place, text, None, "small", CENTRE)
        if marked is not None:
            _mark(painter, look, pixel(*divmod(marked // self.shape[2], self.shape[1])))

    def columns_at(
        self, look: Look, rect: QRectF, values: Floats, point: QPointF, marked: int | None = None
    ) -> list[int]:
        height, width, channels = self.shape
        down = (point.y() - rect.top()) / rect.height() * height
        across = (point.x() - rect.left()) / rect.width() * width
        if not (0 <= down < height and 0 <= across < width):
            return []
        first = (int(down) * width + int(across)) * channels
        return list(range(first, first + channels))

    def neighbour(self, column: int, down: int, across: int) -> int:
        place = np.add(np.unravel_index(column, self.shape), (down, across, 0))
        return int(np.ravel_multi_index(tuple(place), self.shape, mode="clip"))


class BarPicture(WeightPicture):
    """A labelled bar for each input or, when they do not all fit, for the largest.

    Set `sizes` to rank the inputs by those numbers instead, so that several pictures show the same
    inputs.
    """

    reading = "The largest bars, as many as fit."

    def __init__(self, name_of: Callable[[int], str], count: int) -> None:
        self.name_of = name_of
        self.sizes: Floats | None = None
        self.least_size = (136.0, 15.0 * min(count, 3))
        self.most_height = 30.0 * count
        if count <= 3:
            self.reading = ""

    def draw(
        self,
        painter: QPainter,
        look: Look,
        rect: QRectF,
        values: Floats,
        limit: float,
        marked: int | None = None,
    ) -> None:
        columns, pitch, top = self._rows(look, rect, values, marked)
        draw_box(painter, rect, look.theme.inset, look.px(3))
        rect = rect.adjusted(look.px(4), 0, -look.px(4), 0)
        decimals = min(4, decimals_for(limit))
        names = max(look.text_width(self.name_of(column), "small") for column in columns)
        names = min(names + 1, rect.width() * 0.45)
        numbers = look.text_width(fixed(-limit, decimals), "small") + look.px(7)
        reach = (rect.width() - names - numbers) / 2 - look.px(3)
        middle = rect.left() + names + look.px(5) + reach
        for slot, column in enumerate(columns):
            line = QRectF(rect.left(), top + slot * pitch, rect.width(), pitch)
            value = values[column]
            label = QRectF(line.left(), line.top(), names, pitch)
            name = _fitted(look, self.name_of(column), names)
            draw_note(painter, look, label, name, RIGHT)
            draw_text(painter, look, line, fixed(value, decimals), size="small", align=RIGHT)
            bar = QRectF(
                middle, line.top() + pitch * 0.2, reach * float(value / limit), pitch * 0.6
            )
            painter.fillRect(bar.normalized(), sign_colour(look, value))
            if column == marked:
                outline(painter, look, line.adjusted(-2, 0, 2, 0), look.theme.ink, 1)
        painter.setPen(look.pen(look.theme.axis))
        painter.drawLine(QPointF(middle, top), QPointF(middle, top + pitch * len(columns)))

    def columns_at(
        self, look: Look, rect: QRectF, values: Floats, point: QPointF, marked: int | None = None
    ) -> list[int]:
        columns, pitch, top = self._rows(look, rect, values, marked)
        slot = int((point.y() - top) // pitch)
        return [int(columns[slot])] if 0 <= slot < len(columns) else []

    def _rows(
        self, look: Look, rect: QRectF, values: Floats, marked: int | None
    ) -> tuple[Ints, float, float]:
        """The inputs that fit, the height of each one's row, and the top of the first row."""
        line = look.line_height("small")
        sizes = np.abs(values if self.sizes is None else self.sizes)
        if marked is not None:
            sizes[marked] = np.inf
        columns = np.sort(np.argsort(-sizes, kind="stable")[: max(1, int(rect.height() // line))])
        pitch = min(rect.height() / len(columns), 2.0 * line)
        return columns, pitch, rect.center().y() - pitch * len(columns) / 2


class FeaturePicture(WeightPicture):
    """Draws weights on HOG cells as strokes, above weights on a colour histogram as bars.

    The features may have only one of the two parts.
    """

    aspect = 1.0
    MOST_LISTED = 3
    READINGS: ClassVar = {
        "hog": "Strokes: edges, each the mean of its blocks.",
        "colour": "Bars: colours.",
    }

    def __init__(self, parts: tuple[str, ...], shape: tuple[int, ...], count: int) -> None:
        self.parts = parts
        self.shape = shape
        cells, bins = feature_parts(np.zeros(count), parts, shape)
        self.cells = np.empty((0, 2), int) if cells is None else hog_cells(*cells.shape[:2])
        self.bins = 0 if bins is None else len(bins)
        self.reading = " ".join(self.READINGS[part] for part in parts)

    def drawn(self, values: Floats) -> Floats:
        parts = (feature_parts(row, self.parts, self.shape) for row in values)
        return np.array([np.hstack([p.ravel() for p in two if p is not None]) for two in parts])

    def draw(
        self,
        painter: QPainter,
        look: Look,
        rect: QRectF,
        values: Floats,
        limit: float,
        marked: int | None = None,
    ) -> None:
        cells, bins = feature_parts(values, self.parts, self.shape)
        top, bottom = self._places(rect)
        if cells is not None:
            draw_hog(painter, look, top, cells, self.shape, True, limit)
        if bins is not None:
            draw_histogram(painter, look, bottom, bins, self.shape[2], True, limit)
        if marked is not None:
            _mark(painter, look, self._rect_of(marked, rect))

    def columns_at(
        self, look: Look, rect: QRectF, values: Floats, point: QPointF, marked: int | None = None
    ) -> list[int]:
        top, bottom = self._places(rect)
        if self.bins and bottom.contains(point):
            slot = int((point.x() - bottom.left()) / bottom.width() * self.bins)
            return [len(self.cells) + min(slot, self.bins - 1)]
        if not (len(self.cells) and top.contains(point)):
            return []
        x, y = ((point - top.topLeft()) * (self.shape[1] / top.width())).toTuple()
        cell = [
            cell_edges(side)[1:-1].searchsorted(at)
            for side, at in zip(self.shape, (y, x), strict=False)
        ]
        columns = np.flatnonzero((self.cells == cell).all(axis=1))
        return [int(c) for c in columns[np.argsort(-np.abs(values[columns]))[: self.MOST_LISTED]]]

    def _places(self, rect: QRectF) -> tuple[QRectF, QRectF]:
        """The rectangles of the HOG cells and of the histogram."""
        share = 0.0 if not len(self.cells) else 1 - HISTOGRAM_SHARE if self.bins else 1.0
        top = QRectF(rect.left(), rect.top(), rect.width(), round(rect.height() * share))
        return fitted(top, *self.shape[:2]), rect.adjusted(0, top.height() + bool(share), 0, 0)

    def _rect_of(self, column: int, rect: QRectF) -> QRectF:
        top, bottom = self._places(rect)
        if column >= len(self.cells):
            slot = bottom.width() / self.bins
            left = bottom.left() + (column - len(self.cells)) * slot
            return QRectF(left, bottom.top(), slot, bottom.height())
        (y0, y1), (x0, x1) = (
            cell_edges(side)[place : place + 2] * top.width() / self.shape[1]
            for side, place in zip(self.shape, self.cells[column], strict=False)
        )
        return QRectF(top.left() + x0, top.top() + y0, x1 - x0, y1 - y0)


def picture_for(inputs: Inputs, merged: bool = False) -> WeightPicture:
    if inputs.are_pixels:
        return PixelPicture(inputs.data.shape, merged)
    if inputs.feature.parts:
        return _feature_picture(inputs.feature.parts, inputs.data.shape, inputs.width)
    return BarPicture(inputs.name_of, inputs.width)


_feature_picture = lru_cache(maxsize=4)(FeaturePicture)


def _mark(painter: QPainter, look: Look, rect: QRectF) -> None:
    highlight(painter, look, rect.adjusted(-1.5, -1.5, 1.5, 1.5), look.theme.ink)


def _fitted(look: Look, name: str, width: float) -> str:
    """Shorten a one-hot feature's name, "column = value", by eliding only the column.

    The value is kept, because it is what tells such features apart.
    """
    column, sign, value = name.partition(" = ")
    if not sign or look.text_width(name, "small") <= width:
        return name
    space = max(0.0, width - look.text_width(sign + value, "small") - 1)
    return (look.elided(column, space, "small") or "…") + sign + value
