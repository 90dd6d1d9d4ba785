"""Dots, lines and arrows for a plot's layers to paint. Positions are in pixels."""

import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPen

from linearlens.engine.common.arrays import Floats
from linearlens.gui.painting.cache import PixmapCache
from linearlens.gui.painting.canvas import draw_polygon, draw_segment, set_paint
from linearlens.gui.plots.plot import Plot
from linearlens.gui.plots.polylines import draw_segments, polygon
from linearlens.gui.theme.look import Look

# A line longer than this, in pixels, is mostly off screen. Qt draws it, as it skips unseen dashes.
LONGEST_TRACE = 100_000


def draw_dots(
    painter: QPainter, centres: Floats, radius: float, fill: str | QColor | None, edge: QPen | None
) -> None:
    set_paint(painter, fill, edge)
    for x, y in centres.tolist():
        painter.drawEllipse(QPointF(x, y), radius, radius)


def draw_line(painter: QPainter, points: Floats, pen: QPen) -> None:
    painter.setPen(pen)
    painter.drawPolyline(polygon(points))


def draw_trace(painter: QPainter, points: Floats, pen: QPen) -> None:
    """Draw a line of many points. On screen, separate segments are twenty times quicker."""
    steps = np.hypot(*np.diff(points, axis=0).T)
    is_raster = painter.paintEngine().type() == QPaintEngine.Type.Raster
    if pen.widthF() <= 1 or not is_raster or not 0 < steps.sum() < LONGEST_TRACE:
        draw_line(painter, points, pen)
        return
    if pen.style() == Qt.PenStyle.SolidLine:
        segments = np.hstack([points[:-1], points[1:]])
    else:
        segments = _dashes(points, np.append(0, steps.cumsum()), pen)
    draw_segments(painter, segments, QPen(pen.color(), pen.widthF(), c=Qt.PenCapStyle.SquareCap))


def _dashes(points: Floats, along: Floats, pen: QPen) -> Floats:
    """The dashes of a line as segments, shortened to allow for their square caps.

    `along` is the distance of each point along the line.
    """
    width = pen.widthF()
    pattern = np.array(pen.dashPattern()) * pen.widthF()
    edges = np.tile(pattern, int(along[-1] / pattern.sum()) + 2).cumsum()
    edges = np.append(0, edges[:-1])
    edges[0::2] += width / 2 - 0.05
    edges[1::2] -= width / 2 - 0.05
    cuts = np.union1d(along, edges[edges < along[-1]])
    places = np.column_stack([np.interp(cuts, along, side) for side in points.T])
    is_inked = np.searchsorted(edges, cuts[:-1], side="right") % 2 == 1
    segments: Floats = np.hstack([places[:-1], places[1:]])[is_inked]
    return segments


def draw_arrow(painter: QPainter, look: Look, ends: Floats, pen: QPen, short: float = 0) -> None:
    """Draw an arrow from `ends[0]` towards `ends[1]`, stopping `short` pixels before it."""
    tail, tip = (QPointF(*end) for end in ends.tolist())
    length = math.dist(*ends.tolist())
    if not length or length - short < 2:
        return
    tip -= (tip - tail) * (short / length)
    head = min(look.px(4) + 2.6 * pen.widthF(), 0.7 * (length - short))
    shaft, corners = arrow_parts(tail, tip, head)
    draw_segment(painter, shaft.p1(), shaft.p2(), pen)
    draw_polygon(painter, corners, pen.color())


def arrow_parts(tail: QPointF, tip: QPointF, head: float) -> tuple[QLineF, list[QPointF]]:
    """An arrow's shaft, and the corners of its head, which is `head` pixels long."""
    along = (tip - tail) / QLineF(tail, tip).length()
    neck = tip - along * head
    wing = QPointF(-along.y(), along.x()) * (0.42 * head)
    return QLineF(tail, neck), [tip, neck + wing, neck - wing]


def distances_to_line(line: Floats, points: Floats) -> tuple[Floats, Floats]:
    """The distance from each point to each segment of a polyline.

    Also returns where on each segment the nearest place is, from 0 at its start to 1 at its end.
    """
    segments = np.diff(line, axis=0, append=line[-1:])
    offsets = points[:, None] - line
    along = ((offsets * segments).sum(axis=2) / (segments**2).sum(axis=1).clip(1e-9)).clip(0, 1)
    return np.linalg.norm(offsets - along[..., None] * segments, axis=2), along


class CachedLayer:
    """Many marks that seldom change, kept as a picture until `key` or the view changes."""

    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        self._kept = PixmapCache(plot)

    def paint(self, painter: QPainter, key: object, marks: Callable[[QPainter], None]) -> None:
        self._kept.paint(painter, self._plot.area, (key, self._plot.framing), marks)
