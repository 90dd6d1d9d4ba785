"""The lifted view: each point raised by one class's score difference, around a plane at 0.

The score difference is that class's score minus the best other score, so a point is above the plane
exactly when it is predicted to be of that class.
"""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.analysis.plane import Decisions, score_difference
from linearlens.engine.common.arrays import Floats
from linearlens.engine.data.dataset import SplitName
from linearlens.gui.painting.canvas import draw_text
from linearlens.gui.panels.plane.markers import STRONG_TINT, draw_markers, fill_regions, placed
from linearlens.gui.plots.camera import Camera
from linearlens.gui.plots.marks import draw_dots, draw_trace
from linearlens.gui.plots.polylines import draw_segments
from linearlens.gui.theme.look import Look, faded

# The mesh has about this many wires each way.
WIRES = 16
# The farthest point's height from the plane, and the height at which the mesh is cut off. The view
# is a unit cube.
POINT_REACH = 0.5
MESH_REACH = 0.55
PLANE_OPACITY = 0.72
# The margin above and below, in lines of text. It holds a caption and the edge of a marker.
CAPTION_SPACE = 1.3


class Lift:
    """Paints the lifted view for one class, at the height and angle that `camera` gives."""

    def __init__(
        self,
        decisions: Decisions,
        klass: int,
        splits: Sequence[SplitName],
        camera: Camera,
        area: QRectF,
        look: Look,
    ) -> None:
        self._decisions = decisions
        self._klass = klass
        self._lift = camera.lift
        caption_height = CAPTION_SPACE * look.line_height()
        space = area.adjusted(0, caption_height, 0, -caption_height)
        self._projection = camera.projection(area, space)
        self._area = area
        self.differences = {
            name: score_difference(decisions.scores[name], klass) for name in splits
        }
        largest = max(float(np.abs(differences).max()) for differences in self.differences.values())
        self._unit = POINT_REACH / (largest or 1.0)

    def pixels(self, points: Floats, differences: Floats | float = 0.0) -> Floats:
        """Where points of the plane appear on screen, once raised by their score differences."""
        low, high = self._decisions.slice.view.corners[[0, 2]]
        places = np.empty((len(points), 3))
        places[:, :2] = ((points - low) / (high - low)).clip(0, 1)
        places[:, 2] = 0.5 + differences * self._unit * self._lift
        return self._projection.pixels(places)

    def paint(self, painter: QPainter, look: Look, zoom: float, mistakes: bool) -> None:
        """Paint from the bottom up, so that the translucent plane covers what is under it."""
        regions = placed(self._decisions.regions, self.pixels)
        wires, wire_differences = self._wires()
        for above in (False, True):
            if above:
                painter.setOpacity(PLANE_OPACITY * self._lift)
                fill_regions(painter, look, regions, STRONG_TINT)
                painter.setOpacity(1)
                for loop in (loop for loops in regions.values() for loop in loops):
                    draw_trace(painter, loop, look.pen(look.theme.ink, 1.5))
            pen = look.pen(faded(look.theme.muted, 0.4 * self._lift), 1 / look.scale)
            draw_segments(painter, wires[(wire_differences > 0) == above], pen)
            for split in reversed(self.differences):
                self._paint_points(painter, look, split, above, zoom, mistakes)
        painter.setOpacity(self._lift)
        self._paint_words(painter, look)

    def _wires(self) -> tuple[Floats, Floats]:
        """The wireframe of the score difference, as (N, 4) pixel segments and each one's value."""
        nodes = self._decisions.slice.nodes
        scores = self._decisions.node_scores
        assert scores is not None
        differences = score_difference(scores, self._klass)
        side = len(nodes)
        pixels = self.pixels(nodes.reshape(-1, 2), differences)
        grid = np.arange(side * side).reshape(side, side)
        every = max(1, side // WIRES)
        lines = np.vstack([grid[::every], grid.T[::every]])[:, :: max(1, every // 2)]
        starts = lines[:, :-1].ravel()
        ends = lines[:, 1:].ravel()
        middles = (differences[starts] + differences[ends]) / 2
        kept = np.abs(middles) * self._unit < MESH_REACH
        return np.hstack([pixels[starts], pixels[ends]])[kept], middles[kept]

    def _paint_points(
        self, painter: QPainter, look: Look, split: SplitName, above: bool, zoom: float, rings: bool
    ) -> None:
        plane_slice = self._decisions.slice
        is_shown = (self.differences[split] > 0) == above
        examples = plane_slice.inputs.data.split(split)
        points = examples.x[np.ix_(plane_slice.rows[split], np.array(plane_slice.columns))]
        low, high = plane_slice.view.corners[[0, 2]]
        # Leave out points that are outside the zoomed view.
        is_shown &= ((points >= low) & (points <= high)).all(axis=1)
        rows = plane_slice.rows[split][is_shown]
        pixels = self.pixels(points[is_shown], self.differences[split][is_shown])
        if rings:
            wrong = pixels[self._decisions.wrong[split][is_shown]]
            draw_dots(painter, wrong, 6.4 * zoom, None, look.pen(look.theme.bad, 1.1))
        draw_markers(painter, look, pixels, examples.y[rows], zoom, split != "train")

    def _paint_words(self, painter: QPainter, look: Look) -> None:
        names = self._decisions.slice.inputs.data.class_names
        line = look.line_height()
        has_two = len(names) == 2
        below = names[1 - self._klass] if has_two else "another class"
        top = QRectF(self._area.topLeft(), QPointF(self._area.right(), self._area.top() + line))
        draw_text(painter, look, top, f"Above the plane: {names[self._klass]}", bold=True)
        top.moveBottom(self._area.bottom())
        draw_text(painter, look, top, f"Below it: {below}", bold=True)
