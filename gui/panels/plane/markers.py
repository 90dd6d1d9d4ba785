"""Draws class markers and decision regions in pixels, for both the flat and the lifted view."""

from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath

from linearlens.engine.common.arrays import Floats, Ints
from linearlens.gui.painting.pictures import rgb_of
from linearlens.gui.painting.shapes import marker_shape
from linearlens.gui.plots.polylines import polygon
from linearlens.gui.theme.look import Look, class_marker

PALE_TINT = 0.11
STRONG_TINT = 0.22

# The closed outlines of each class's region.
Loops = Mapping[int, list[Floats]]


def draw_markers(
    painter: QPainter, look: Look, pixels: Floats, labels: Ints, zoom: float, hollow: bool = False
) -> None:
    size = 8 * zoom
    surface = look.theme.surface
    for klass in np.unique(labels).tolist():
        colour = look.class_colour(klass)
        shape = marker_shape(class_marker(klass), size)
        painter.setPen(look.pen(colour, 1.2) if hollow else look.pen(surface, 0.7))
        painter.setBrush(QColor(surface if hollow else colour))
        for x, y in pixels[labels == klass].tolist():
            painter.drawPath(shape.translated(x, y))


def placed(regions: Loops, place: Callable[[Floats], Floats]) -> Loops:
    return {klass: [place(loop) for loop in loops] for klass, loops in regions.items()}


def fill_regions(painter: QPainter, look: Look, regions: Loops, depth: float) -> None:
    # Filling without antialiasing is many times faster, and the boundary lines hide the jagged
    # edges.
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(Qt.PenStyle.NoPen)
    for klass, loops in regions.items():
        path = QPainterPath()
        for loop in loops:
            path.addPolygon(polygon(loop))
        painter.fillPath(path, tint(look, klass, depth))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


@lru_cache(maxsize=512)
def tint(look: Look, klass: int, depth: float) -> QColor:
    """The background colour with a little of a class's colour mixed in. `depth` sets how much."""
    under = rgb_of(look.theme.surface)
    over = rgb_of(look.class_colour(klass))
    return QColor(*(under + (over - under) * depth * look.theme.weight).astype(int).tolist())
