"""Finds the words that a widget paints at a point, by having it paint that point again.

Figures keep no record of their text, so this costs nothing until the pointer rests on one.
"""

import re
from contextvars import ContextVar
from dataclasses import dataclass

from PySide6.QtCore import QPoint, QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QImage, QPainter, QRegion
from PySide6.QtWidgets import QWidget


@dataclass
class TextProbe:
    """Finds the term under the pointer.

    While a probe is active, code that paints text sets `found` to any match of `pattern` that lies
    at `point`.
    """

    point: QPointF
    pattern: re.Pattern[str]
    found: str | None = None

    def point_for(self, painter: QPainter) -> QPointF:
        """The point in the painter's own coordinates, which may be moved or rotated."""
        inverse, _ = painter.worldTransform().inverted()
        point: QPointF = inverse.map(self.point)
        return point

    def read_line(self, painter: QPainter, text: str, rect: QRectF) -> None:
        """Look for a match under the point, in `text` painted from the left edge of `rect`."""
        point = self.point_for(painter)
        if not rect.contains(point):
            return
        width_of = QFontMetricsF(painter.font()).horizontalAdvance
        across = point.x() - rect.left()
        for match in self.pattern.finditer(text):
            if width_of(text[: match.start()]) <= across <= width_of(text[: match.end()]):
                self.found = match[0]


active_probe: ContextVar[TextProbe | None] = ContextVar("active_probe", default=None)


def words_at(widget: QWidget, point: QPoint, pattern: re.Pattern[str]) -> str | None:
    """The match of `pattern` that the widget paints at a point, if there is one."""
    probe = TextProbe(QPointF(point), pattern)
    scratch = QImage(2, 2, QImage.Format.Format_ARGB32_Premultiplied)
    # A pixel ratio other than the screen's bypasses cached pixmaps, so their text is painted too.
    scratch.setDevicePixelRatio(2 * widget.devicePixelRatioF())
    token = active_probe.set(probe)
    try:
        widget.render(scratch, QPoint(), QRegion(point.x(), point.y(), 1, 1), QWidget.RenderFlag(0))
    finally:
        active_probe.reset(token)
    return probe.found
