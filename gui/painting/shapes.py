"""The shapes of the classes' markers."""

import math
from functools import lru_cache

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainterPath, QPolygonF


def _around_centre(count: int, inner_radius: float = 0.5) -> list[tuple[float, float]]:
    """Evenly spaced corners around the origin, from the top.

    Every second one is at `inner_radius`.
    """
    corners = []
    for index in range(count):
        radius = inner_radius if index % 2 else 0.5
        angle = math.tau * index / count
        corners.append((radius * math.sin(angle), -radius * math.cos(angle)))
    return corners


_HALF_CROSS = [(-0.5, -0.1), (-0.1, -0.1), (-0.1, -0.5), (0.1, -0.5), (0.1, -0.1), (0.5, -0.1)]
# Within a square of side 1 around the origin, where y points down.
CORNERS = {
    "square": [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)],
    "triangle up": [(-0.5, 0.5), (0, -0.5), (0.5, 0.5)],
    "triangle down": [(-0.5, -0.5), (0, 0.5), (0.5, -0.5)],
    "triangle right": [(-0.5, -0.5), (-0.5, 0.5), (0.5, 0)],
    "diamond": _around_centre(4, 0.4),
    "pentagon": _around_centre(5),
    "hexagon": _around_centre(6),
    "star": _around_centre(10, 0.19),
    "cross": _HALF_CROSS + [(-x, -y) for x, y in _HALF_CROSS],
}


@lru_cache(maxsize=128)
def marker_shape(name: str, size: float) -> QPainterPath:
    """A marker's outline, centred on the origin. It is shared, so copy it before changing it."""
    path = QPainterPath()
    if name == "circle":
        path.addEllipse(QPointF(), size / 2, size / 2)
    else:
        path.addPolygon(QPolygonF([QPointF(x, y) * size for x, y in CORNERS[name]]))
        path.closeSubpath()
    return path
