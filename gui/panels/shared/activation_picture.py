"""A class activation map, laid over its image."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from linearlens.engine.common.arrays import Floats, Pixels
from linearlens.engine.explain.wording import fixed
from linearlens.gui.painting.canvas import CENTRE, draw_box, draw_text
from linearlens.gui.painting.pictures import diverging_colours, draw_pixels
from linearlens.gui.painting.rects import centred, tiles
from linearlens.gui.theme.look import Look, faded

# Each cell of the map is interpolated to this many pixels a side, before it is coloured.
SMOOTHING = 8
MOST_OPACITY = 0.8
# Under a map, the image's black is lightened to this grey.
DARKEST = 70
# The entries of the diverging colour map that are used for negative and positive values.
NEGATIVE = 50
POSITIVE = 220


def in_grey(image: Pixels) -> Pixels:
    """A pale grey copy of the image, so that the map's colours stand out over it."""
    grey = image.mean(axis=2, keepdims=True)
    pale: Pixels = (DARKEST + grey * (1 - DARKEST / 255)).astype(np.uint8)
    return pale


def draw_activation_map(
    painter: QPainter, look: Look, rect: QRectF, image: Pixels, values: Floats, limit: float
) -> QRectF:
    """Draw an image under its activation map, and return where it was drawn.

    The colour is strongest at ±`limit`, and clear at 0.
    """
    place = draw_pixels(painter, rect, image)
    smooth = _interpolation(len(values)) @ values @ _interpolation(values.shape[1]).T
    colours = diverging_colours(look.theme)[np.where(smooth > 0, POSITIVE, NEGATIVE)]
    opacity = 255 * MOST_OPACITY * np.minimum(1, np.abs(smooth) / (limit or 1))
    content = np.dstack([colours, opacity.astype(np.uint8)]).tobytes()
    height, width = smooth.shape
    overlay = QImage(content, width, height, 4 * width, QImage.Format.Format_RGBA8888)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(place, overlay.copy())
    return place


def draw_map_numbers(painter: QPainter, look: Look, place: QRectF, values: Floats) -> None:
    """Write each cell's value on the map, unless the cells are too narrow."""
    texts = [fixed(value, 1) for value in values.ravel().tolist()]
    width = max(look.text_width(text, "small") for text in texts) + look.px(4)
    cells = tiles(place, *values.shape)
    if width > cells[0].width():
        return
    for cell, text in zip(cells, texts, strict=True):
        label = centred(cell, width, look.line_height("small"))
        draw_box(painter, label, faded(look.theme.surface, 0.75), look.px(3))
        draw_text(painter, look, label, text, None, "small", CENTRE)


def _interpolation(count: int) -> Floats:
    """The matrix that upsamples `count` cells by `SMOOTHING`, with linear interpolation."""
    positions = (np.arange(count * SMOOTHING) + 0.5) / SMOOTHING - 0.5
    distances = np.abs(positions.clip(0, count - 1)[:, None] - np.arange(count))
    weights: Floats = np.maximum(0, 1 - distances)
    return weights
