"""Dots, lines and arrows for a plot's layers to paint. Positions are in pixels."""

import math
from collections.abc import Callable

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap

from linearlens.engine.arrays import Floats
from linearlens.gui.theme import Look
from linearlens.gui.widgets.plot import Plot, polygon


def draw_dots(
    painter: QPainter, centres: Floats, radius: float, fill: str | QColor | None, edge: QPen | None
) -> None:
    painter.setPen(edge or QPen(Qt.PenStyle.NoPen))
    painter.setBrush(Qt.BrushStyle.NoBrush if fill is None else QColor(fill))
    for x, y in centres.tolist():
        painter.drawEllipse(QPointF(x, y), radius, radius)


def draw_line(painter: QPainter, points: Floats, pen: QPen) -> None:
    painter.setPen(pen)
    painter.drawPolyline(polygon(points))


def draw_arrow(painter: QPainter, look: Look, ends: Floats, pen: QPen, short: float = 0) -> None:
    """From `ends[0]` to `short` of `ends[1]`. The head shrinks to suit a short arrow."""
    tail, tip = (QPointF(*end) for end in ends.tolist())
    length = math.dist(*ends.tolist())
    if length - short < 2:
        return
    along = (tip - tail) / length
    tip -= along * short
    head = min(look.px(4) + 2.6 * pen.widthF(), 0.7 * (length - short))
    neck, wing = tip - along * head, QPointF(-along.y(), along.x()) * (0.42 * head)
    painter.setPen(pen)
    painter.drawLine(tail, neck)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(pen.color())
    painter.drawPolygon([tip, neck + wing, neck - wing])


def blank_pixmap(painter: QPainter, width: float, height: float) -> QPixmap:
    ratio = painter.device().devicePixelRatioF()
    pixmap = QPixmap(math.ceil(width * ratio), math.ceil(height * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap


class StillLayer:
    """Many marks that seldom change, kept as a picture until `key` or the view changes."""

    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        self._kept: tuple[object, QPixmap] | None = None

    def paint(self, painter: QPainter, key: object, marks: Callable[[QPainter], None]) -> None:
        if not self._plot.is_on_screen(painter):
            marks(painter)
            return
        plot, corner = self._plot, self._plot.area.bottomRight()
        key = (
            key,
            plot.look,
            plot.area,
            str(plot.view.viewRange()),
            painter.device().devicePixelRatioF(),
        )
        if self._kept is None or self._kept[0] != key:
            self._kept = key, blank_pixmap(painter, corner.x(), corner.y())
            with QPainter(self._kept[1]) as still:
                still.setRenderHint(QPainter.RenderHint.Antialiasing)
                marks(still)
        painter.drawPixmap(0, 0, self._kept[1])
