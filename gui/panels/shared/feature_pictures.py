"""HOG cells and colour histograms as pictures, of an image's features or of their weights."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from linearlens.engine.common.arrays import Floats, Pixels
from linearlens.engine.features.colour import bin_colours
from linearlens.engine.features.hog import HogPicture, hog_picture
from linearlens.gui.painting.canvas import draw_box
from linearlens.gui.painting.pictures import draw_pixels, fitted, rgb_of, sign_colour
from linearlens.gui.painting.rects import around
from linearlens.gui.plots.polylines import draw_segments
from linearlens.gui.theme.look import Look, faded

# Strokes are grouped into this many shades, because drawing many strokes with one pen is fast.
SHADES = 6
# Strokes thinner than this many pixels get square ends. Round ends are slow to draw, and would not
# be seen.
THIN_STROKE = 3
# The histogram's share of a picture's height, when it is drawn under HOG cells.
HISTOGRAM_SHARE = 0.28
# The opacity of the image behind the strokes.
GHOST = 0.22


def draw_hog(
    painter: QPainter,
    look: Look,
    rect: QRectF,
    cells: Floats,
    shape: tuple[int, ...],
    signed: bool = False,
    limit: float | None = None,
    image: Pixels | None = None,
) -> QRectF:
    """Draw the (rows, columns, 9) HOG values of images of `shape`, as strokes along their edges.

    A stroke is longest and darkest at ±`limit`. An `image` shows faintly behind, so that each
    stroke is seen to lie along an edge. Returns where it was drawn.
    """
    place = fitted(rect, shape[0], shape[1])
    geometry = _geometry(shape[0], shape[1])
    zoom = place.width() / shape[1]
    theme = look.theme
    painter.fillRect(place, QColor(theme.inset))
    if image is not None:
        faint = GHOST * image + (1 - GHOST) * rgb_of(theme.inset)
        draw_pixels(painter, place, faint.astype(np.uint8))
    for x in geometry.x_edges[1:-1] * zoom + place.left():
        painter.fillRect(QRectF(round(x), place.top(), 1, place.height()), QColor(theme.line))
    for y in geometry.y_edges[1:-1] * zoom + place.top():
        painter.fillRect(QRectF(place.left(), round(y), place.width(), 1), QColor(theme.line))
    strengths = np.clip(cells.ravel() / (limit or float(np.abs(cells).max()) or 1.0), -1, 1)
    ends = geometry.strokes.reshape(-1, 2, 2) * zoom + place.topLeft().toTuple()
    middles = ends.mean(axis=1, keepdims=True)
    lines = (middles + (ends - middles) * np.sqrt(np.abs(strengths))[:, None, None]).reshape(-1, 4)
    shades = np.round(strengths * SHADES).astype(int)
    # An image has few strong strokes in a cell, so they can be bolder than those of weights.
    cell = place.width() / cells.shape[1]
    least, faintest = (1.0, 0.2) if signed else (min(cell / 10, look.px(3)), 0.4)
    width = max(1.0, least, cell / 22) / look.scale / theme.weight
    for shade in sorted(set(shades.tolist()) - {0}, key=abs):
        colour = sign_colour(look, shade) if signed else theme.ink
        pen = look.pen(faded(colour, faintest + (1 - faintest) * abs(shade) / SHADES), width)
        if pen.widthF() < THIN_STROKE:
            pen.setCapStyle(Qt.PenCapStyle.SquareCap)
        draw_segments(painter, lines[shades == shade], pen)
    return place


def draw_histogram(
    painter: QPainter,
    look: Look,
    rect: QRectF,
    values: Floats,
    channels: int,
    signed: bool = False,
    limit: float | None = None,
    fills: Pixels | None = None,
) -> QRectF:
    """Draw a bar for each bin, above a strip of the bins' colours, and return `rect`.

    With `signed`, bars go up or down from the middle and are coloured by sign. Otherwise each bar
    has its bin's colour, or its row of `fills`.
    """
    painter.fillRect(rect, QColor(look.theme.inset))
    strip = min(look.px(9), rect.height() / 5)
    slot = rect.width() / len(values)
    space = (rect.height() - strip - 2) / (1 + signed)
    base = rect.top() + space + 1
    heights = np.clip(values / (limit or float(np.abs(values).max()) or 1.0), -1, 1) * space * 0.94
    gap = slot * 0.12 if slot > 4 else 0.0
    for index, (height, rgb) in enumerate(zip(heights, bin_colours(channels), strict=True)):
        left = rect.left() + index * slot
        colour = QColor(*rgb.tolist())
        swatch = QRectF(left, rect.bottom() - strip, slot, strip)
        painter.fillRect(swatch.toAlignedRect() & rect.toRect(), colour)
        bar = QRectF(left + gap, base, slot - 2 * gap, -height).normalized()
        if fills is not None:
            colour = QColor(*fills[index].tolist())
        if signed:
            painter.fillRect(bar, sign_colour(look, height))
        elif height:
            # The outline keeps a bar visible when it has the same colour as the background.
            bar = around(bar.center(), max(bar.width(), min(2 * slot, look.px(7))), bar.height())
            draw_box(painter, bar, colour, 0, look.hairline(look.theme.axis))
    painter.fillRect(QRectF(rect.left(), round(base), rect.width(), 1), QColor(look.theme.axis))
    return rect


@lru_cache(maxsize=8)
def _geometry(height: int, width: int) -> HogPicture:
    """The cell edges and stroke positions for images of this size."""
    return hog_picture(np.zeros((height, width, 1), np.uint8))
