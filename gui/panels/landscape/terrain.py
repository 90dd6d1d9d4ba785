"""A surface as something to paint: flat bands of colour, or heights and shading."""

from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike
from pyqtgraph import ColorMap
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform

from linearlens.engine.common.arrays import Array, Floats, Ints, Pixels
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.landscape.chart import LossGrid
from linearlens.gui.painting.pictures import rgb_of, to_image
from linearlens.gui.plots.camera import HEIGHT
from linearlens.gui.plots.polylines import polygon
from linearlens.gui.theme.look import Look, Theme, faded

BANDS = 16
BAND_MIDDLES = (np.arange(BANDS) + 0.5) / BANDS
MOST_CONTOUR_CELLS = 160
# The side of the grid on which the 3-D surface's heights and colours are looked up.
TEXELS = 640
# The direction towards the light, and how strongly shading affects red, green and blue.
LIGHT = np.array([0.4, -0.45, 0.8])
SHADING = np.array([0.3, 0.27, 0.2])
# The 0-1 loss is drawn as flat terraces. Their edges are outlined, unless the outlines would cover
# more than this share of the map.
MOST_EDGES = 0.45
# On a grid of fewer points, an outline would be as wide as a terrace.
LEAST_OUTLINED = 12_000


@cache
def _ground(theme: Theme) -> Pixels:
    return np.asarray(ColorMap(None, list(theme.ground)).getLookupTable(nPts=256, alpha=False))


def contour_pen(look: Look) -> QPen:
    return look.hairline(faded(look.theme.muted, 0.26 * look.theme.weight))


def colours_at(theme: Theme, places: ArrayLike) -> Pixels:
    """The colours at some places on the bar, from 0 to 1."""
    colours: Pixels = _ground(theme).take((np.asarray(places) * 255).astype(np.intp), axis=0)
    return colours


def is_terraced(loss_grid: LossGrid) -> bool:
    """Whether to draw flat steps and no contours, as the 0-1 loss is flat between its jumps."""
    return loss_grid.surface == "zero-one"


def _cells(places: Floats, sizes: Ints) -> tuple[Ints, Floats]:
    """For each position from 0 to 1, its cell of a grid and the fraction across that cell."""
    spread = places.clip(0, 1) * (sizes - 1)
    cells = np.minimum(spread.astype(np.intp), sizes - 2)
    return cells, spread - cells


class Terrain:
    """A loss surface's filled contours, in a unit square. It may be made on any thread."""

    def __init__(self, loss_grid: LossGrid, progress: Progress = silent) -> None:
        self.loss_grid = loss_grid
        self._places = loss_grid.scale.place(loss_grid.values.T[::-1])
        self._bands: list[QPainterPath] = []
        # Each contour line, with its place on the bar.
        self._lines: list[tuple[Floats, float]] = []
        self._shaded: dict[Theme, Array] = {}
        if not is_terraced(loss_grid):
            self._trace(progress)

    def shows(self, loss_grid: LossGrid) -> bool:
        return self.loss_grid.values is loss_grid.values and self.loss_grid.scale == loss_grid.scale

    def paint(self, painter: QPainter, look: Look, rect: QRectF) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        if is_terraced(self.loss_grid):
            # Each pixel of the image is centred on a grid point, so crop half a pixel from each
            # side.
            rows, columns = self._places.shape
            cells = QRectF(0.5, 0.5, columns - 1, rows - 1)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(rect, to_image(self._terraces(look.theme)), cells)
        # Transform the shapes, not the painter, or some SVG viewers would scale the line widths
        # too.
        to_pixels = QTransform(rect.width(), 0, 0, rect.height(), rect.x(), rect.y())
        for band, colour in zip(self._bands, colours_at(look.theme, BAND_MIDDLES), strict=False):
            painter.fillPath(to_pixels.map(band), QColor(*colour.tolist()))
        painter.setPen(contour_pen(look))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for line, _ in self._lines:
            painter.drawPolyline(to_pixels.map(polygon(line)))
        painter.restore()

    def height_at(self, floor: Floats) -> Floats:
        """The height, from 0 to 1, at (N, 2) points of the unit square, by bilinear interpolation.

        Height is linear in the loss, even where the colour scale is not.
        """
        grid = self._grid
        (i, j), (s, t) = (each.T for each in _cells(floor, np.array(grid.shape)))
        near, far = (grid[i, k] * (1 - s) + grid[i + 1, k] * s for k in (j, j + 1))
        heights: Floats = near * (1 - t) + far * t
        return heights

    @cached_property
    def heights(self) -> Floats:
        """The height of each texel, indexed as (a, b)."""
        grid = self._grid
        for _ in range(2):
            cells, shares = _cells(np.linspace(0, 1, TEXELS)[:, None], np.array(len(grid)))
            rises = np.diff(grid, axis=0)[cells[:, 0]] * shares.astype(np.float32)
            grid = np.ascontiguousarray((grid[cells[:, 0]] + rises).T)
        return grid

    @cached_property
    def tops(self) -> Floats:
        """A coarse (N, 3) sample of the surface, for fitting it into the view."""
        side = np.linspace(0, 1, 17)
        floor = np.dstack(np.meshgrid(side, side)).reshape(-1, 2)
        return np.column_stack([floor, self.height_at(floor)])

    @cached_property
    def contours(self) -> tuple[Floats, Floats]:
        """The starts and the ends of the contours' segments, each as (N, 3) in the unit cube."""
        lines = [np.empty((0, 3))]
        for line, place in self._lines:
            height = self._height_of(self.loss_grid.scale.value(place))
            points = line[np.append(np.arange(0, len(line) - 1, 2), -1)]
            lines.append(np.column_stack([points * (1, -1) + (0, 1), np.full(len(points), height)]))
        return np.vstack([line[:-1] for line in lines]), np.vstack([line[1:] for line in lines])

    def shaded(self, theme: Theme) -> Array:
        """Each texel's colour with diffuse lighting, as 32-bit ARGB."""
        if theme not in self._shaded:
            grid = self._grid * HEIGHT
            along, across = np.gradient(grid, *(1 / (side - 1) for side in grid.shape))
            lit = LIGHT[2] - along * LIGHT[0] - across * LIGHT[1]
            lit /= np.sqrt(1 + along**2 + across**2)
            strength = SHADING * (2.5 if theme.is_dark else 1)
            colours = colours_at(theme, self._places[::-1].T)
            colours = (colours * (1 + strength * (lit[..., None] - 0.8))).clip(0, 255)
            image = to_image(colours.astype(np.uint8)).scaled(
                TEXELS, TEXELS, mode=Qt.TransformationMode.SmoothTransformation
            )
            self._shaded[theme] = np.frombuffer(image.constBits(), np.uint32).copy()
        return self._shaded[theme]

    @cached_property
    def _grid(self) -> Floats:
        return self._height_of(self.loss_grid.values).astype(np.float32)

    def _height_of(self, losses: Floats) -> Floats:
        low, high, _ = self.loss_grid.scale
        return (losses - low) / (high - low)

    def _terraces(self, theme: Theme) -> Pixels:
        places = self._places
        pixels = colours_at(theme, self._places)
        edges = np.zeros(places.shape, bool)
        edges[1:, 1:] = (places[1:, 1:] != places[:-1, 1:]) | (places[1:, 1:] != places[1:, :-1])
        if edges.mean() < MOST_EDGES and edges.size > LEAST_OUTLINED:
            pixels[edges] = 0.82 * pixels[edges] + 0.18 * rgb_of(theme.muted)
        return pixels

    def _trace(self, progress: Progress) -> None:
        from contourpy import contour_generator

        rows, columns = (
            np.linspace(0, size - 1, min(size, MOST_CONTOUR_CELLS)).round().astype(int)
            for size in self._places.shape
        )
        tracer = contour_generator(
            columns / columns[-1],
            rows / rows[-1],
            self._places[np.ix_(rows, columns)],
            fill_type="OuterOffset",
            line_type="Separate",
        )
        edges = [-1, *np.arange(1, BANDS) / BANDS, 2]
        for outlines, offsets, *_ in tracer.multi_filled(edges):
            # Reporting progress lets the background task pause while a frame is painted.
            progress(1.0)
            band = QPainterPath()
            for points, starts in zip(outlines, offsets, strict=True):
                for ring in np.split(np.asarray(points), np.asarray(starts)[1:-1]):
                    band.addPolygon(polygon(ring))
            self._bands.append(band)
        levels = zip(tracer.multi_lines(edges[1:-1]), edges[1:-1], strict=True)
        self._lines = [(np.asarray(line), place) for lines, place in levels for line in lines]
