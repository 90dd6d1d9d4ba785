"""Examples and weights as pictures, drawn the same way in every panel."""

import math
from functools import cache

import numpy as np
from pyqtgraph import ColorMap
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from linearlens import resources
from linearlens.engine.common.arrays import Floats, Ints, Pixels
from linearlens.engine.data.dataset import SplitName
from linearlens.engine.model.inputs import Inputs
from linearlens.gui.painting.canvas import draw_segment
from linearlens.gui.painting.rects import around
from linearlens.gui.theme.look import Look, Theme

DRAWINGS = ("cat", "car", "frog", "ship")
MOST_BARS = 40
# Weights that a penalty has shrunk below this cannot be scaled up in float32.
TINY = 1e-30


@cache
def diverging_colours(theme: Theme) -> Pixels:
    """The (255, 3) colours from the most negative value to the most positive. Row 127 is zero."""
    stops = ColorMap(None, list(theme.diverging))
    return np.asarray(stops.getLookupTable(nPts=255, alpha=False))


def rgb_of(colour: str | QColor) -> Ints:
    """A colour's red, green and blue, each from 0 to 255."""
    colour = QColor(colour)
    return np.array([colour.red(), colour.green(), colour.blue()])


def sign_colour(look: Look, value: float) -> QColor:
    return QColor(*diverging_colours(look.theme)[210 if value > 0 else 50].tolist())


def to_image(pixels: Pixels) -> QImage:
    """Copy an (H, W, 1) or (H, W, 3) array of bytes into an image."""
    height, width, channels = pixels.shape
    layout = QImage.Format.Format_RGB888 if channels == 3 else QImage.Format.Format_Grayscale8
    image = QImage(pixels.tobytes(), width, height, width * channels, layout)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def fitted(rect: QRectF, height: int, width: int) -> QRectF:
    """The largest rectangle of that shape in the middle of `rect`, on whole pixels."""
    zoom = min(rect.width() / width, rect.height() / height)
    return QRectF(around(rect.center(), width * zoom, height * zoom).toRect())


def draw_pixels(painter: QPainter, rect: QRectF, pixels: Pixels) -> QRectF:
    """Draw an image in its own proportions, with sharp pixels. Returns where it was drawn."""
    place = fitted(rect, *pixels.shape[:2])
    smooth = place.width() < 1.9 * pixels.shape[1]
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    painter.drawImage(place, to_image(pixels))
    return place


def signed_pixels(values: Floats, theme: Theme, limit: float | None = None) -> Pixels:
    """Colour signed values: (H, W) by the diverging map, or (H, W, 3) around mid-grey."""
    limit = limit or float(np.abs(values).max()) or 1.0
    if limit < TINY:
        values = values.astype(float) / limit
        limit = 1.0
    levels: Pixels = (np.clip(values * (127 / limit), -127, 127) + 127.5).astype(np.uint8)
    if levels.ndim == 3 and levels.shape[2] == 3:
        return levels
    return diverging_colours(theme).take(levels.reshape(levels.shape[:2]), axis=0)


def draw_weights(
    painter: QPainter,
    look: Look,
    rect: QRectF,
    values: Floats,
    inputs: Inputs,
    limit: float | None = None,
) -> QRectF:
    """Draw one value for each input, as an image, bars or a grid. The scale ends at ±`limit`."""
    if inputs.are_pixels:
        return draw_pixels(
            painter, rect, signed_pixels(values.reshape(inputs.data.shape), look.theme, limit)
        )
    if len(values) <= MOST_BARS:
        return _draw_bars(painter, look, rect, values, limit)
    side = math.ceil(math.sqrt(len(values)))
    grid = np.pad(values, (0, side * side - len(values))).reshape(side, side)
    return draw_pixels(painter, rect, signed_pixels(grid, look.theme, limit))


def column_at(point: QPointF, place: QRectF, inputs: Inputs) -> int | None:
    """The index of the input under a point, given the `place` that `draw_weights` returned.

    For a colour pixel, this is the index of its red channel.
    """
    across = (point.x() - place.left()) / place.width()
    down = (point.y() - place.top()) / place.height()
    if not (0 <= across < 1 and 0 <= down < 1):
        return None
    height, width, channels = _grid_shape(inputs)
    column = (int(down * height) * width + int(across * width)) * channels
    return column if column < inputs.width else None


def column_rect(column: int, place: QRectF, inputs: Inputs) -> QRectF:
    """Where `draw_weights` drew an input."""
    height, width, channels = _grid_shape(inputs)
    down, across = divmod(column // channels, width)
    cell = QRectF(place)
    cell.setWidth(place.width() / width)
    cell.setHeight(place.height() / height)
    return cell.translated(across * cell.width(), down * cell.height())


def draw_example(
    painter: QPainter,
    look: Look,
    rect: QRectF,
    inputs: Inputs,
    row: int,
    split: SplitName = "train",
) -> QRectF:
    """An example's thumbnail: its image or, for a row of a table, its inputs as bars."""
    data = inputs.data
    if data.is_images:
        return draw_pixels(painter, rect, data.split(split).x[row])
    square = fitted(rect, 1, 1)
    name = data.class_names[data.split(split).y[row]]
    # In a worked example, an input such as "cat image" stands for a whole picture.
    if data.start is not None and name in DRAWINGS and f"{name} image" in data.feature_names:
        draw_drawing(painter, square, name)
        return square
    limit = None if data.raw else 3.0
    return draw_weights(painter, look, square, inputs.rows([row], split)[0], inputs, limit)


def draw_drawing(painter: QPainter, square: QRectF, name: str) -> None:
    """Draw one of the `DRAWINGS`."""
    _drawing(name).render(painter, square)


def _grid_shape(inputs: Inputs) -> tuple[int, ...]:
    """The rows, columns and channels in which `draw_weights` arranges the inputs."""
    if inputs.are_pixels:
        return inputs.data.shape
    side = math.ceil(math.sqrt(inputs.width))
    return (1, inputs.width, 1) if inputs.width <= MOST_BARS else (side, side, 1)


def _draw_bars(
    painter: QPainter, look: Look, rect: QRectF, values: Floats, limit: float | None
) -> QRectF:
    painter.fillRect(rect, QColor(look.theme.inset))
    limit = limit or float(np.abs(values).max()) or 1.0
    slot = rect.width() / len(values)
    middle = rect.center().y()
    for index, value in enumerate(np.clip(values / limit, -1, 1).tolist()):
        bar = QRectF(rect.left() + (index + 0.2) * slot, middle, slot * 0.6, 0)
        bar.setHeight(-value * rect.height() * 0.46)
        painter.fillRect(bar.normalized(), sign_colour(look, value))
    ends = QPointF(rect.left(), middle), QPointF(rect.right(), middle)
    draw_segment(painter, *ends, look.pen(look.theme.axis))
    return rect


@cache
def _drawing(name: str) -> QSvgRenderer:
    return QSvgRenderer(str(resources.FOLDER / "drawings" / f"{name}.svg"))
