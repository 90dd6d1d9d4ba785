"""A terrain seen from straight above. It has `SurfaceView`'s methods, and ignores heights."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from linearlens.engine.common.arrays import Array, Floats
from linearlens.engine.landscape import Box

# Qt cannot draw to points much further off the screen than this.
FURTHEST = 20_000


class FlatView:
    def __init__(self, box: Box, area: QRectF) -> None:
        self._box = box
        self._area = area
        self._zoom = np.array([area.width() / box.width, -area.height() / box.height])

    def pixels(self, points: Floats) -> Floats:
        """Convert points to pixels.

        Distant points are moved straight towards the centre, so that lines to them keep their
        direction.
        """
        offsets = (points[:, :2] - self._box[:2]) * self._zoom
        if (reach := np.abs(offsets)).max(initial=0) > FURTHEST:
            offsets /= np.maximum(1, reach.max(axis=1, keepdims=True) / FURTHEST)
        pixels: Floats = offsets + self._area.center().toTuple()
        return pixels

    def shows(self, points: Floats) -> Array:
        return self._box.inside(points[:, :2])

    is_seen = shows

    def segments(self, points: Floats) -> tuple[Floats, Floats]:
        pixels = self.pixels(points)
        return np.hstack([pixels[:-1], pixels[1:]]), np.empty((0, 4))

    def point_at(self, pixel: QPointF) -> tuple[float, float]:
        offset = np.array((pixel - self._area.center()).toTuple())
        a, b = (self._box[:2] + offset / self._zoom).tolist()
        return a, b

    def rect_of(self, box: Box) -> QRectF | None:
        """A box's rectangle in pixels, or None if it is too large or too far off to draw."""
        corners = self.pixels(np.transpose(box.ranges))
        (left, bottom), (right, top) = corners.tolist()
        is_near = np.abs(corners).max() < FURTHEST / 2
        return QRectF(left, top, right - left, bottom - top) if is_near else None
