"""k-means on a plane, and the small curve of its inertia."""

from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QPainter

from linearlens.gui.painting.canvas import draw_class_marker
from linearlens.gui.panels.clusters.content import ClusterContent
from linearlens.gui.plots.marks import draw_dots, draw_line
from linearlens.gui.plots.point_plot import PointPlot
from linearlens.gui.theme.look import Look, faded
from linearlens.gui.widgets.figure import Figure
from linearlens.gui.widgets.pointer import Target


class ClusterScatter(PointPlot):
    """The points, each joined to its centroid. `chosen` carries an index into the sample."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__("The clusters", "Up and Down select a point.", "", "", grid=False)
        self.shown: ClusterContent | None = None
        self.has_centroids = True
        self.overlay = self._paint
        self.target_at = self._target_at
        self.navigation.keeps_shape = True
        self.cycled.connect(self._cycle)

    def show_content(self, content: ClusterContent | None) -> None:
        self.shown = content
        if content:
            scaled = "" if content.inputs.data.raw else ", standardized"
            for column, axis in enumerate((self.x_axis, self.y_axis)):
                axis.title = content.inputs.name_of(column) + scaled
        self._fit()

    def resizeEvent(self, event: object) -> None:
        super().resizeEvent(event)  # type: ignore[arg-type]
        if getattr(self, "shown", None):
            self._fit()

    def _fit(self) -> None:
        """Give both axes one scale, so that the nearest centroid also looks nearest."""
        self.refresh()
        if self.shown:
            low, high = self.shown.sample.x.min(axis=0), self.shown.sample.x.max(axis=0)
            sides = np.array(self.area.size().toTuple())
            reach = sides * (float(((high - low) / sides).max()) or 1 / sides.min()) * 0.54
            starts = (low + high) / 2 - reach
            ends = (low + high) / 2 + reach
            self.set_range((starts[0], ends[0]), (starts[1], ends[1]))

    def _paint(self, painter: QPainter, look: Look) -> None:
        if (content := self.shown) is None:
            return
        state = content.state
        theme = look.theme
        mark_scale = self.mark_scale
        points = self.to_pixels(*content.sample.x.T)
        colours = [
            theme.axis if content.reveal else theme.runs[cluster % len(theme.runs)]
            for cluster in range(len(state.centres))
        ]
        if not (self.has_centroids and (state.steps or content.reveal)):
            draw_dots(painter, points, 2.5 * mark_scale, theme.axis, None)
        if not self.has_centroids:
            return
        self._paint_members(painter, look, content, colours)
        self._paint_centroids(painter, look, content, colours)

    def _paint_members(
        self, painter: QPainter, look: Look, content: ClusterContent, colours: list[str]
    ) -> None:
        """Paint each point, joined to its centroid."""
        state = content.state
        theme = look.theme
        mark_scale = self.mark_scale
        points = self.to_pixels(*content.sample.x.T)
        centroids = self.to_pixels(*state.centres.T)
        for cluster, (centroid, colour) in enumerate(zip(centroids.tolist(), colours, strict=True)):
            members = points[state.members(cluster)]
            painter.setPen(look.hairline(faded(colour, 0.25)))
            painter.drawLines([QLineF(*centroid, *member) for member in members.tolist()])
            if not content.reveal:
                draw_dots(painter, members, 2.5 * mark_scale, colour, None)
        if content.reveal:
            for point, label in zip(points.tolist(), content.sample.labels.tolist(), strict=True):
                draw_class_marker(painter, look, QPointF(*point), label)
        if content.selected is not None:
            draw_dots(
                painter, points[[content.selected]], 7 * mark_scale, None, look.pen(theme.accent, 2)
            )

    def _paint_centroids(
        self, painter: QPainter, look: Look, content: ClusterContent, colours: list[str]
    ) -> None:
        """Paint each centroid, with its label and the path that it has taken."""
        state = content.state
        theme = look.theme
        mark_scale = self.mark_scale
        centroids = self.to_pixels(*state.centres.T)
        trails = np.stack([past.centres for past in state.history], axis=1)
        for cluster, (trail, colour) in enumerate(zip(trails, colours, strict=True)):
            draw_line(painter, self.to_pixels(*trail.T), look.pen(theme.ink, 1.5))
            draw_dots(
                painter, centroids[[cluster]], 7 * mark_scale, theme.surface, look.pen(theme.ink, 2)
            )
            draw_dots(painter, centroids[[cluster]], 3.5 * mark_scale, QColor(colour), None)
            left, top = centroids[cluster] - 4 * mark_scale
            self.reserve(QRectF(left, top, 8 * mark_scale, 8 * mark_scale))
        for cluster, centroid in enumerate(centroids.tolist()):
            text = f"centroid {cluster + 1}"
            if majority := content.majority(cluster):
                text = f"{majority[1]} {content.inputs.data.class_names[majority[0]]}"
            self.label(painter, QPointF(*centroid) + QPointF(3, -3) * mark_scale, text, bold=True)

    def _target_at(self, point: QPointF) -> Target | None:
        index = self.index_near(point, self.shown.sample.x) if self.shown else None
        return None if index is None else Target(press=partial(self.chosen.emit, index))

    def _cycle(self, count: int) -> None:
        if self.shown:
            self.chosen.emit(((self.shown.selected or 0) + count) % len(self.shown.sample.x))


class InertiaCurve(Figure[tuple[float, ...]]):
    """The inertia after each step so far."""

    def __init__(self) -> None:
        super().__init__("Inertia at each step")

    def paint_content(
        self, painter: QPainter, look: Look, rect: QRectF, content: tuple[float, ...]
    ) -> None:
        if not content:
            return
        tip = (
            "Inertia, step by step: the sum of squared distances to the centroids. It never rises."
        )
        self.add_spot(rect, tip)
        heights = np.array(content) - min(content)
        down = rect.bottom() - rect.height() * (heights / heights.max() if heights.any() else 1)
        across = rect.left() + rect.width() * np.arange(len(content)) / max(8, len(content) - 1)
        points = np.column_stack(np.broadcast_arrays(across, down))
        draw_line(painter, points, look.pen(look.theme.accent, 1.5))
        draw_dots(painter, points[-1:], look.px(2.5), look.theme.accent, None)
