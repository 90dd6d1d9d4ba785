"""Paths, dots and arrows on the landscape. All are in pixels."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QColor, QPainter

from linearlens.engine.common.arrays import Floats, Ints, Pixels
from linearlens.gui.painting.canvas import Colour, draw_box, draw_polygon, draw_segment, set_paint
from linearlens.gui.painting.rects import around
from linearlens.gui.plots.marks import arrow_parts
from linearlens.gui.plots.polylines import draw_segments
from linearlens.gui.theme.look import Look, faded

PATH_WIDTH = 2.8
# The width of the background-coloured outline that sets a mark off from the map.
CASING = 1.4
DOT_RADIUS = 3.2
DOT_SPACING = 22
MARK_RADIUS = 5.5
HEAD_RADIUS = 6.5


def spaced(pixels: Floats, gap: float) -> Ints:
    """The indices of points to keep, so that each is at least `gap` from the last one kept."""
    kept = []
    last = complex(np.inf)
    for index, place in enumerate((pixels @ (1, 1j)).tolist()):
        if abs(place - last) >= gap:
            kept.append(index)
            last = place
    return np.array(kept, np.intp)


def uncrowded(look: Look, pixels: Floats) -> Ints:
    """The indices of the points that have space for a dot. Where dots collide, the earlier wins."""
    kept = spaced(pixels, DOT_SPACING * look.scale)
    places = pixels[kept] @ (1, 1j)
    is_close = np.abs(places[:, None] - places) < 3 * DOT_RADIUS * look.scale
    return kept[~np.tril(is_close, -1).any(axis=1)]


def draw_path(painter: QPainter, look: Look, segments: Floats, colour: str) -> None:
    """Draw a path as separate segments, which is much faster than a self-crossing polyline."""
    draw_segments(painter, segments, look.pen(colour, PATH_WIDTH))


def draw_faint(painter: QPainter, look: Look, segments: Floats, colour: str) -> None:
    """Draw faint segments, as for a shadow, future steps or a part hidden behind a hill."""
    if len(segments):
        draw_segments(painter, segments, look.hairline(faded(colour, 0.55)))


def draw_filled_dots(
    painter: QPainter, look: Look, pixels: Floats, colour: str, fills: Pixels
) -> None:
    painter.setPen(look.pen(colour, 1.5))
    for (x, y), fill in zip(pixels.tolist(), fills.tolist(), strict=True):
        painter.setBrush(QColor(*fill))
        painter.drawEllipse(QPointF(x, y), DOT_RADIUS * look.scale, DOT_RADIUS * look.scale)


def draw_start(painter: QPainter, look: Look, centre: QPointF) -> None:
    """Draw the start as a square, so that it is never taken for the current point."""
    side = (2 * MARK_RADIUS - 1) * look.scale
    draw_box(
        painter, around(centre, side, side), look.theme.surface, 0, look.pen(look.theme.ink, 1.6)
    )


def draw_point(
    painter: QPainter, look: Look, centre: QPointF, colour: Colour, radius: float = HEAD_RADIUS
) -> None:
    set_paint(painter, colour, look.pen(look.theme.surface, CASING))
    painter.drawEllipse(centre, radius * look.scale, radius * look.scale)


def draw_ring(painter: QPainter, look: Look, centre: QPointF) -> None:
    for colour, width in ((look.theme.surface, 3.6), (look.theme.ink, 1.4)):
        set_paint(painter, None, look.pen(colour, width))
        painter.drawEllipse(centre, MARK_RADIUS * look.scale, MARK_RADIUS * look.scale)


def draw_cased_arrow(painter: QPainter, look: Look, ends: Floats, colour: str) -> None:
    """Draw an arrow with an outline in the background colour."""
    tail, tip = (QPointF(*end) for end in ends.tolist())
    if (length := QLineF(tail, tip).length()) < 1:
        return
    shaft, head = arrow_parts(tail, tip, min(0.6 * length, look.px(13)))
    for ink, extra in ((look.theme.surface, CASING), (colour, 0)):
        draw_segment(painter, shaft.p1(), shaft.p2(), look.pen(ink, PATH_WIDTH + extra))
        draw_polygon(painter, head, ink, look.pen(ink, 0.5 + extra))
