"""k-means on a plane, and the small curve of its inertia."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QPainter

from linearlens.gui.panels.clusters.scene import Scene
from linearlens.gui.theme import Look, faded
from linearlens.gui.widgets.board import Board
from linearlens.gui.widgets.canvas import draw_class_marker
from linearlens.gui.widgets.plot_marks import draw_dots, draw_line
from linearlens.gui.widgets.point_plot import PointPlot


class Scatter(PointPlot):
    """A spoke joins each point to its centre. `chosen` gives a place in the sample."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__("The clusters", "Up and Down select a point.", "", "", grid=False)
        self.shown: Scene | None = None
        self.overlay = self._paint
        self.clicked.connect(self._click)
        self.cycled.connect(self._cycle)

    def show_scene(self, scene: Scene | None) -> None:
        self.shown = scene
        if scene:
            scaled = "" if scene.inputs.data.raw else ", standardised"
            for column, axis in enumerate((self.x_axis, self.y_axis)):
                axis.title = scene.inputs.name_of(column) + scaled
        self._fit()

    def resizeEvent(self, event: object) -> None:
        super().resizeEvent(event)  # type: ignore[arg-type]
        if getattr(self, "shown", None):
            self._fit()

    def _fit(self) -> None:
        """Both axes take one scale, so that the nearest centre also looks nearest."""
        self.refresh()
        if self.shown:
            low, high = self.shown.sample.x.min(axis=0), self.shown.sample.x.max(axis=0)
            sides = np.array(self.area.size().toTuple())
            reach = sides * (float(((high - low) / sides).max()) or 1 / sides.min()) * 0.54
            starts, ends = (low + high) / 2 - reach, (low + high) / 2 + reach
            self.set_range((starts[0], ends[0]), (starts[1], ends[1]))

    def _paint(self, painter: QPainter, look: Look) -> None:
        if (scene := self.shown) is None:
            return
        state, theme, zoom = scene.state, look.theme, self.zoom
        points, centres = self.to_pixels(*scene.sample.x.T), self.to_pixels(*state.centres.T)
        colours = [
            theme.axis if scene.reveal else theme.runs[cluster % len(theme.runs)]
            for cluster in range(len(centres))
        ]
        if not (state.steps or scene.reveal):
            draw_dots(painter, points, 2.5 * zoom, theme.axis, None)
        for cluster, (centre, colour) in enumerate(zip(centres.tolist(), colours, strict=True)):
            members = points[state.members(cluster)]
            painter.setPen(look.pen(faded(colour, 0.25), 1 / look.scale / theme.weight))
            painter.drawLines([QLineF(*centre, *member) for member in members.tolist()])
            if not scene.reveal:
                draw_dots(painter, members, 2.5 * zoom, colour, None)
        for point, label in zip(points.tolist() * scene.reveal, scene.sample.labels, strict=False):
            draw_class_marker(painter, look, QPointF(*point), int(label))
        if scene.selected is not None:
            draw_dots(painter, points[[scene.selected]], 7 * zoom, None, look.pen(theme.accent, 2))
        trails = np.stack([past.centres for past in state.history], axis=1)
        for cluster, (trail, colour) in enumerate(zip(trails, colours, strict=True)):
            draw_line(painter, self.to_pixels(*trail.T), look.pen(theme.ink, 1.5))
            draw_dots(painter, centres[[cluster]], 7 * zoom, theme.surface, look.pen(theme.ink, 2))
            draw_dots(painter, centres[[cluster]], 3.5 * zoom, QColor(colour), None)
            left, top = centres[cluster] - 4 * zoom
            self.reserve(QRectF(left, top, 8 * zoom, 8 * zoom))
        for cluster, centre in enumerate(centres.tolist()):
            text = f"centre {cluster + 1}"
            if majority := scene.majority(cluster):
                text = f"{majority[1]} {scene.inputs.data.class_names[majority[0]]}"
            self.label(painter, QPointF(*centre) + QPointF(3, -3) * zoom, text, bold=True)

    def _click(self, point: QPointF) -> None:
        if self.shown and (index := self.index_near(point, self.shown.sample.x)) is not None:
            self.chosen.emit(index)

    def _cycle(self, count: int) -> None:
        if self.shown:
            self.chosen.emit(((self.shown.selected or 0) + count) % len(self.shown.sample.x))


class InertiaCurve(Board[tuple[float, ...]]):
    """The inertia after each step so far."""

    def __init__(self) -> None:
        super().__init__("Inertia at each step")

    def paint_scene(
        self, painter: QPainter, look: Look, rect: QRectF, scene: tuple[float, ...]
    ) -> None:
        if not scene:
            return
        tip = "Inertia, step by step: the sum of squared distances to the centres. It never rises."
        self.add_spot(rect, tip)
        heights = np.array(scene) - min(scene)
        down = rect.bottom() - rect.height() * (heights / heights.max() if heights.any() else 1)
        across = rect.left() + rect.width() * np.arange(len(scene)) / max(8, len(scene) - 1)
        points = np.column_stack(np.broadcast_arrays(across, down))
        draw_line(painter, points, look.pen(look.theme.accent, 1.5))
        draw_dots(painter, points[-1:], look.px(2.5), look.theme.accent, None)
