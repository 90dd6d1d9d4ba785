"""One signed value for each input, drawn in the form that suits the inputs."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from linearlens.engine.arrays import Floats, Ints
from linearlens.engine.inputs import Inputs
from linearlens.engine.wording import decimals_for, fixed
from linearlens.gui.theme import Look
from linearlens.gui.widgets.canvas import RIGHT, draw_text, line_height, text_width
from linearlens.gui.widgets.pictures import diverging_colours, draw_pixels, signed_pixels


def sign_colour(look: Look, value: float) -> QColor:
    return QColor(*diverging_colours(look.theme)[210 if value > 0 else 50].tolist())


def outline(painter: QPainter, look: Look, rect: QRectF) -> None:
    """A frame that shows on any colour."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, width in ((look.theme.surface, 3.0), (look.theme.ink, 1.2)):
        painter.setPen(look.pen(colour, width))
        painter.drawRect(rect.adjusted(-1, -1, 1, 1))


class WeightPicture:
    """`rect` always has the picture's `aspect`, its width over its height, if it has one."""

    aspect: float | None = None
    least_size = (56.0, 32.0)
    # Whether a colour bar explains it.
    has_key = False
    # How to read it, in a few words.
    reading = ""

    def drawn(self, values: Floats) -> Floats:
        """What is really drawn of (K, D) values, which sets the scale."""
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
        """Full-scale at ±`limit`, with a frame around input `marked`."""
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
    has_key = True

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.shape, self.aspect = shape, shape[1] / shape[0]
        if shape[2] == 3:
            self.reading = "Red, green and blue apart: grey is 0."

    def draw(
        self,
        painter: QPainter,
        look: Look,
        rect: QRectF,
        values: Floats,
        limit: float,
        marked: int | None = None,
    ) -> None:
        draw_pixels(painter, rect, signed_pixels(values.reshape(self.shape), look.theme, limit))
        if marked is not None:
            down, across = divmod(marked // self.shape[2], self.shape[1])
            side = rect.height() / self.shape[0]
            corner = rect.topLeft() + QPointF(across, down) * side
            outline(painter, look, QRectF(corner.x(), corner.y(), side, side))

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
    """A labelled bar for each input or, when they do not all fit, for the largest."""

    reading = "Bars: the largest in size, as many as fit."

    def __init__(self, name_of: Callable[[int], str], count: int) -> None:
        self.names = [name_of(column) for column in range(count)]
        self.least_size = (150.0, 15.0 * min(count, 3))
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
        rect = rect.adjusted(look.px(4), 0, -look.px(4), 0)
        decimals = min(4, decimals_for(limit))
        names = max(text_width(look, self.names[column], "small") for column in columns)
        names = min(names + 1, rect.width() * 0.45)
        numbers = text_width(look, fixed(-limit, decimals), "small") + look.px(7)
        reach = (rect.width() - names - numbers) / 2 - look.px(3)
        middle = rect.left() + names + look.px(5) + reach
        for slot, column in enumerate(columns):
            line, value = (
                QRectF(rect.left(), top + slot * pitch, rect.width(), pitch),
                values[column],
            )
            label = QRectF(line.left(), line.top(), names, pitch)
            draw_text(painter, look, label, self.names[column], look.theme.muted, "small", RIGHT)
            draw_text(painter, look, line, fixed(value, decimals), size="small", align=RIGHT)
            bar = QRectF(
                middle, line.top() + pitch * 0.2, reach * float(value / limit), pitch * 0.6
            )
            painter.fillRect(bar.normalized(), sign_colour(look, value))
            if column == marked:
                painter.setPen(look.pen(look.theme.ink))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(line.adjusted(-look.px(2), 0, look.px(2), 0))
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
        line, sizes = line_height(look, "small"), np.abs(values)
        if marked is not None:
            sizes[marked] = np.inf
        columns = np.sort(np.argsort(-sizes, kind="stable")[: max(1, int(rect.height() // line))])
        pitch = min(rect.height() / len(columns), 2.0 * line)
        return columns, pitch, rect.bottom() - pitch * len(columns)


def picture_for(inputs: Inputs) -> WeightPicture:
    if inputs.are_pixels:
        return PixelPicture(inputs.data.shape)
    return BarPicture(inputs.name_of, inputs.width)
