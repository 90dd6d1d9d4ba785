"""A terrain as a 3-D surface: shaded, with contours, and with hills that hide what is behind them.

This is the floating horizon algorithm, which needs no triangles and no depth buffer. Each column of
pixels corresponds to one line across the floor. Going along that line from front to back, the
surface is visible wherever it is higher on screen than everything before it. That horizon is a
running minimum of the screen's y, and it gives the picture, the hidden parts and the point under
the pointer.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from linearlens.engine.common.arrays import Array, Floats, Ints
from linearlens.engine.landscape import Box
from linearlens.gui.painting.canvas import draw_polygon
from linearlens.gui.panels.landscape.terrain import TEXELS, Terrain, contour_pen
from linearlens.gui.plots.camera import FLOOR, Projection
from linearlens.gui.plots.polylines import draw_segments, polygon
from linearlens.gui.theme.look import Look, faded

# The columns, and the samples along each, that are used while the surface turns.
QUICK_COLUMNS = 280
QUICK_SAMPLES = 110
MOST_COLUMNS = 3000
FINE_SAMPLES = 420
# Ground that is this few pixels below the skyline still counts as seen.
SKYLINE_TOLERANCE = 1.5
# The pointer counts as on the surface if it is within this many pixels.
REACH = 5
# To follow the surface, a path is cut into pieces of about this share of the map's side, up to a
# limit.
PIECE_LENGTH = 0.02
MOST_PIECES = 3000
RIM_POINTS = 150


class SightLines(NamedTuple):
    """Samples of the surface along one line of the floor for each column of pixels.

    Each line runs from `near` to `far`. The other arrays are (samples, columns): `texels` has each
    sample's flat index into the terrain's grid, `rows` has its y on screen, and `skyline` is the
    running minimum of `rows`.
    """

    near: Floats
    far: Floats
    texels: Ints
    rows: Floats
    skyline: Floats


class SurfaceView:
    """Projects points onto the screen.

    A point is (a, b, rise), where rise is its loss minus the surface's.
    """

    def __init__(self, terrain: Terrain, box: Box, projection: Projection) -> None:
        self._terrain = terrain
        self._box = box
        self._projection = projection
        self.floor = projection.pixels(FLOOR)
        # The ground's corners, straight above those of the floor.
        self.corners = projection.pixels(self._rim[:-1:RIM_POINTS])
        self._left = float(self.floor[:, 0].min())
        self._width = float(np.ptp(self.floor[:, 0]))

    def pixels(self, points: Floats) -> Floats:
        return self._projection.pixels(self._places(points))

    def loss_at(self, points: Floats) -> Floats:
        """The ground's loss under some (N, 2) points."""
        low, high, _ = self._terrain.loss_grid.scale
        return low + (high - low) * self._terrain.height_at(self._on_floor(points))

    def shows(self, points: Floats) -> Array:
        return self._box.inside(points[:, :2])

    def segments(self, points: Floats) -> tuple[Floats, Floats]:
        """A path draped over the surface, as its visible and its hidden (N, 4) pixel segments."""
        lengths = np.hypot(*(np.diff(points[:, :2], axis=0) / self._box[2:]).T).clip(0, 4)
        piece = max(PIECE_LENGTH, lengths.sum() / MOST_PIECES)
        ends = np.append(0, np.ceil(lengths / piece + 1e-9).cumsum())
        fine = np.column_stack([np.interp(np.arange(ends[-1] + 1), ends, c) for c in points.T])
        places = self._places(fine)
        inside = self.shows(fine)
        pixels = self._projection.pixels(places)
        seen = self._is_seen(places)
        segments = np.hstack([pixels[:-1], pixels[1:]])
        inside = inside[:-1] & inside[1:]
        seen = seen[:-1] | seen[1:]
        return segments[inside & seen], segments[inside & ~seen]

    def is_seen(self, points: Floats) -> Array:
        return self.shows(points) & self._is_seen(self._places(points))

    def point_at(self, pixel: QPointF) -> tuple[float, float] | None:
        """The ground that shows at a pixel."""
        sweep = self._quick
        column = math.floor(self._column_at(pixel.x()))
        if not 0 <= column < QUICK_COLUMNS:
            return None
        skyline = sweep.skyline[:, column]
        if not skyline[-1] - REACH <= pixel.y() <= skyline[0] + REACH:
            return None
        along = np.interp(-pixel.y(), -skyline, np.linspace(0, 1, len(skyline)))
        place = sweep.near[column] + along * (sweep.far[column] - sweep.near[column])
        a, b = (self._box[:2] + (place - 0.5) * self._box[2:]).tolist()
        return a, b

    def paint(self, painter: QPainter, look: Look, density: float | None) -> None:
        """Paint the surface.

        `density` is the image's pixels per widget pixel, or None for a fast, coarse image.
        """
        theme = look.theme
        rim = self._rim
        hairline = contour_pen(look)
        draw_polygon(painter, polygon(self.floor).toList(), faded(theme.axis, 0.07), hairline)
        draw_segments(painter, np.hstack([self.floor, self.corners]), hairline)
        sweep = self._quick
        if density:
            sweep = self._sweep(min(MOST_COLUMNS, math.ceil(self._width * density)), FINE_SAMPLES)
        self._paint_sheet(painter, look, sweep)
        starts, ends = self._terrain.contours
        seen = self._is_seen((starts + ends) / 2, on_ground=True)
        pixels = [self._projection.pixels(each[seen]) for each in (starts, ends)]
        draw_segments(painter, np.hstack(pixels), hairline)
        edge = self._projection.pixels(rim)
        seen = self._is_seen(rim, on_ground=True)
        rim = np.hstack([edge[:-1], edge[1:]])[seen[:-1] & seen[1:]]
        draw_segments(painter, rim, look.hairline(faded(theme.muted, 0.6)))

    def _paint_sheet(self, painter: QPainter, look: Look, sweep: SightLines) -> None:
        """Paint the shaded surface, as an image that is decoded from run lengths.

        From the top, each column's runs are: transparent, the surface from back to front, its
        underside, and transparent again.
        """
        lowest = sweep.rows.max(axis=0)
        top, bottom = float(sweep.skyline[-1].min()), float(lowest.max())
        columns = len(lowest)
        height = max(1, math.ceil((bottom - top) * max(0.5, columns / self._width)))
        edges = np.vstack([sweep.skyline[::-1], lowest]).T
        edges = ((edges - top) * (height / max(bottom - top, 1)) + 0.5).astype(np.int32)
        colours = np.zeros((columns, len(sweep.rows) + 2), np.uint32)
        colours[:, 1:-2] = self._terrain.shaded(look.theme).take(sweep.texels[:0:-1].T)
        colours[:, -2] = QColor(look.theme.ground[-1]).darker(112).rgba()
        runs = np.diff(edges, prepend=0, append=height)
        pixels = colours.ravel().repeat(runs.ravel()).reshape(columns, height).T.tobytes()
        image = QImage(pixels, columns, height, QImage.Format.Format_ARGB32_Premultiplied)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        # Copy the image, because an export keeps it after `pixels` has been freed.
        painter.drawImage(QRectF(self._left, top, self._width, bottom - top), image.copy())

    @cached_property
    def _quick(self) -> SightLines:
        return self._sweep(QUICK_COLUMNS, QUICK_SAMPLES)

    def _sweep(self, columns: int, samples: int) -> SightLines:
        matrix, origin = self._projection
        middles = self._left + (np.arange(columns) + 0.5) * (self._width / columns)
        near, far = self._projection.sight_lines(middles)
        along = np.linspace(0, 1, samples, dtype=np.float32)[:, None]

        def walk(weights: Floats, offset: float) -> Floats:
            start, end = ((each @ weights + offset).astype(np.float32) for each in (near, far))
            return start + along * (end - start)

        a, b = (walk(axis, 0.5).astype(np.int32) for axis in np.eye(2) * (TEXELS - 1))
        texels = a * TEXELS + b
        rows = walk(matrix[1, :2], origin[1])
        rows += self._terrain.heights.take(texels) * float(matrix[1, 2])
        return SightLines(near, far, texels, rows, np.minimum.accumulate(rows))

    def _column_at(self, x: Floats | float) -> Floats:
        return np.asarray((x - self._left) * (QUICK_COLUMNS / self._width))

    def _on_floor(self, points: Floats) -> Floats:
        floor: Floats = (points[:, :2] - self._box[:2]) / self._box[2:] + 0.5
        return floor

    def _places(self, points: Floats) -> Floats:
        """The points' positions in the unit cube."""
        floor = self._on_floor(points)
        scale = self._terrain.loss_grid.scale
        heights = self._terrain.height_at(floor) + points[:, 2] / (scale.high - scale.low)
        return np.column_stack([floor, heights]).clip(-9, 9)

    def _is_seen(self, places: Floats, on_ground: bool = False) -> Array:
        """Whether each point of the unit cube is visible.

        A point under the surface counts as visible if the surface above it is.
        """
        sweep = self._quick
        x, y = self._projection.pixels(places).T
        columns = self._column_at(x).clip(0, QUICK_COLUMNS - 1).astype(np.intp)
        near = sweep.near[columns]
        span = sweep.far[columns] - sweep.near[columns]
        along = ((places[:, :2] - near) * span).sum(axis=1) / ((span**2).sum(axis=1) + 1e-12)
        at = (along.clip(0, 1) * (QUICK_SAMPLES - 1) + 0.5).astype(np.intp), columns
        rows = sweep.rows[at] if on_ground else np.minimum(y, sweep.rows[at])
        seen: Array = rows <= sweep.skyline[at] + SKYLINE_TOLERANCE
        return seen

    @cached_property
    def _rim(self) -> Floats:
        """The points around the edge of the surface, ending back at the first corner."""
        along = np.linspace(0, 4, 4 * RIM_POINTS + 1)
        floor = np.column_stack([np.interp(along, range(4), c, period=4) for c in FLOOR.T[:2]])
        return np.column_stack([floor, self._terrain.height_at(floor)])
