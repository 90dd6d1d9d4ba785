"""One loss surface with the paths across it, flat or in 3-D.

The layers that seldom change are cached.
"""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter

from linearlens.engine.common.arrays import Floats
from linearlens.engine.explain.landscape import axis_titles
from linearlens.engine.landscape import Box, Chart
from linearlens.gui.painting.cache import PixmapCache, is_on_screen
from linearlens.gui.painting.canvas import outline
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.landscape import marks
from linearlens.gui.panels.landscape.flat import FlatView
from linearlens.gui.panels.landscape.paths import PathPainter
from linearlens.gui.panels.landscape.preview import PointPreview, draw_preview
from linearlens.gui.panels.landscape.surface_3d import SurfaceView
from linearlens.gui.panels.landscape.terrain import Terrain
from linearlens.gui.panels.landscape.trails import Trail
from linearlens.gui.plots.camera import CEILING, Camera
from linearlens.gui.plots.plot import Plot
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.keys import control_name, direction_of, overrides_shortcut

# In an export, the 3-D surface is drawn at this many times the widget's resolution.
EXPORT_DENSITY = 2


class MapContent(NamedTuple):
    """What a map shows.

    `is_moving` is true while the camera moves, when a coarser picture will do.
    """

    chart: Chart
    terrain: Terrain
    box: Box
    is_zoomed: bool
    camera: Camera
    is_moving: bool
    trails: list[Trail]
    preview: PointPreview | None
    pin: tuple[float, float] | None
    can_drag: bool

    @property
    def framing(self) -> object:
        return self.chart, self.box, self.is_zoomed


def turn_of(event: QKeyEvent) -> tuple[int, int] | None:
    """The direction in which Ctrl and an arrow turn the 3-D surface.

    The arrows alone move through the run.
    """
    is_held = event.modifiers() & Qt.KeyboardModifier.ControlModifier
    return direction_of(event) if is_held else None


class Map(Plot):
    """One map of the loss. Its signals and its targets use pixels, not data coordinates."""

    def __init__(self) -> None:
        super().__init__(grid=False)
        self.navigation.is_bounded = False
        self.navigation.keeps_shape = True
        self._content: MapContent | None = None
        self._ground = PixmapCache(self)
        self._trails = PixmapCache(self)
        self._view_watch = Watch()
        self._paths_watch = Watch()
        self._seen: FlatView | SurfaceView
        self._paths: PathPainter
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Map of the loss")
        self.setAccessibleDescription(
            "Up and Down zoom. Shift and an arrow move a pin, Enter restarts from it, and "
            f"Delete takes it away. {control_name()} and an arrow "
            "turn the 3-D surface."
        )

    def show_content(self, content: MapContent | None) -> None:
        old = self._content
        self._content = content
        if content and not (old and old.framing == content.framing):
            axes = self.x_axis, self.y_axis
            for axis, titles in zip(axes, axis_titles(content.chart), strict=True):
                # Show the axes only for two weights. On other planes the coordinates mean little.
                axis.visible = content.chart.framing.pair is not None
                axis.title = titles[0]
                axis.shorter_titles = titles[1:]
            if content.is_zoomed:
                self.navigation.restore(content.chart.home.ranges, content.box.ranges)
            else:
                self.navigation.restore(content.box.ranges, None)
            self.refresh()
        self.viewport().update()

    @property
    def space(self) -> QRectF:
        """The rectangle that the landscape may use. In 3-D, that includes the axes' margins."""
        return QRectF(self.rect()) if self._content and self._content.camera.lift else self.area

    @property
    def paths(self) -> PathPainter | None:
        """The painter of the paths, whose `view` matches the current camera and size."""
        if not (content := self._content):
            return None
        chart = content.chart
        look = self.look
        area = self.area
        frames = content.box, chart.box, area, self.space
        if self._view_watch.changed(content.terrain, content.camera, look, *frames):
            self._seen = FlatView(content.box, area)
            if content.camera.lift:
                margin = look.line_height("small") * 1.2
                space = self.space - QMarginsF(margin, margin / 2, margin, margin)
                # Fit the camera to the surface only in the view of two weights. In the others the
                # surface keeps changing and paths can be above it, so allow for the full height.
                tops = content.terrain.tops if chart.framing.pair else CEILING
                projection = content.camera.projection(
                    area, space if space.isValid() else area, tops
                )
                self._seen = SurfaceView(content.terrain, chart.box, projection)
        if self._paths_watch.changed(chart, self._seen):
            self._paths = PathPainter(chart, content.terrain, self._seen, look, self.space)
        return self._paths

    def point_at(self, pixel: QPointF) -> tuple[float, float] | None:
        """The point of the plane that shows at a pixel."""
        return self.paths.view.point_at(pixel) if self.paths else None

    def pixel_of(self, a: float, b: float, rise: float = 0) -> QPointF:
        assert self.paths
        return QPointF(*self.paths.view.pixels(np.array([(a, b, rise)]))[0])

    def values_at(self, pixels: Floats) -> Floats | None:
        points = [self.point_at(QPointF(*pixel)) for pixel in pixels.tolist()]
        return None if None in points else np.array(points)

    def pixels_of(self, values: Floats) -> Floats | None:
        return self.paths.view.pixels(np.pad(values, [(0, 0), (0, 1)])) if self.paths else None

    def event(self, event: QEvent) -> bool:
        return overrides_shortcut(event, lambda key: bool(turn_of(key))) or bool(
            super().event(event)
        )

    def data_under(self, pixel: QPointF) -> QPointF | None:
        return QPointF(*point) if (point := self.point_at(pixel)) else None

    def pointed_at(self, pixel: QPointF) -> QPointF:
        return pixel

    def paint(self, painter: QPainter, look: Look) -> None:
        content = self._content
        paths = self.paths
        space = self.space
        if not (content and content.camera.lift):
            super().paint(painter, look)
        if not (content and paths):
            self.hint(painter, "Working out the landscape…")
            return
        painter.save()
        painter.setClipRect(space, Qt.ClipOperation.IntersectClip)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_cached_layers(painter, look, content, paths)
        if content.chart.framing.step:
            paths.paint_step(painter)
        else:
            paths.paint_live(painter, content.trails, content.can_drag)
        if content.pin:
            marks.draw_ring(painter, look, self.pixel_of(*content.pin))
        card = self._paint_preview(painter, look, content, paths)
        paths.paint_words(painter, card)
        painter.restore()
        if self.hasFocus():
            # Draw a plain focus outline. A dashed one around a large map would take a fifth of a
            # frame.
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            outline(painter, look, space.adjusted(0, 0, -1, -1), look.theme.axis, 1 / look.scale)

    def _paint_cached_layers(
        self, painter: QPainter, look: Look, content: MapContent, paths: PathPainter
    ) -> None:
        """Paint the surface and the older part of each path, which change only with the chart."""
        chart = content.chart
        space = self.space
        page = look.theme.surface
        surface_key = paths.view, content.is_moving
        density = self.devicePixelRatioF()
        if not is_on_screen(painter, self):
            density = max(EXPORT_DENSITY, painter.device().devicePixelRatioF())

        def paint_surface(painter: QPainter) -> None:
            if isinstance(paths.view, SurfaceView):
                paths.view.paint(painter, look, None if content.is_moving else density)
            elif rect := paths.view.rect_of(chart.box):
                content.terrain.paint(painter, look, rect)

        def paint_settled(painter: QPainter) -> None:
            # While the 3-D surface turns, skip its cache and paint it directly.
            backing = None if content.is_moving else page
            self._ground.paint(painter, space, surface_key, paint_surface, backing)
            if not chart.framing.step:
                paths.paint_settled(painter, content.trails)
            if not content.preview:
                paths.paint_titles(painter, QRectF())

        settled = [(trail.course[:2], trail.colour) for trail in content.trails]
        key = surface_key, chart, settled, content.preview is None
        self._trails.paint(painter, space, key, paint_settled, page)

    def _paint_preview(
        self, painter: QPainter, look: Look, content: MapContent, paths: PathPainter
    ) -> QRectF:
        """Paint any preview, and return its card's rectangle, which is empty if there is none."""
        if (preview := content.preview) is None:
            return QRectF()
        chart = content.chart
        at = self.pixel_of(*preview.point)
        if preview.on_track is not None:
            at = self.pixel_of(*paths.points_of(chart.track)[preview.on_track])
            marks.draw_ring(painter, look, at)
        inputs = chart.moment.inputs
        card = draw_preview(painter, look, self.space, at, paths.path_pixels(), preview, inputs)
        paths.paint_titles(painter, card)
        return card
