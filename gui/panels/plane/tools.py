"""The 2-D view's brush, eraser and line. A stroke takes effect when it ends, as one edit."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF

from linearlens.engine.analysis.plane import params_for_line
from linearlens.engine.common.arrays import Array, Floats
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.data.drawing import erased, painted
from linearlens.engine.run import Run
from linearlens.gui.panels.plane.field import Field
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.pointer import Shape, Target

# In pixels at scale 1: the brush's spread, the distance between its points, and the eraser's
# radius.
SPREAD = 10
SPACING = 7
ERASER = 16
# A press of the brush leaves this many points.
POINTS_PER_PRESS = 4


class DrawingTools:
    def __init__(self, session: Session, field: Field) -> None:
        self._session = session
        self._field = field
        # For a blank drawing, which has no run yet: called with the dataset that its first stroke
        # makes.
        self.begin_run: Callable[[Dataset], object] | None = None
        self._random = np.random.default_rng(0)
        self._last = np.zeros(2)

    def target_at(self, point: QPointF) -> Target:
        press = partial(self._begin, point)
        return Target(None, press, self._extend, self._end, Shape.CrossCursor)

    def _begin(self, point: QPointF) -> None:
        field = self._field
        self._last = field.to_pixels(point.x(), point.y())[0]
        field.stroke_width = 2 * ERASER * field.mark_scale
        self._mark(
            np.tile(self._last, (POINTS_PER_PRESS if field.options.tool == "brush" else 1, 1))
        )

    def _extend(self, point: QPointF) -> None:
        field = self._field
        here = field.to_pixels(point.x(), point.y())[0]
        if field.options.tool == "line":
            field.stroke = field.stroke[:1]
            self._mark(here[None])
        elif count := int(np.linalg.norm(here - self._last) / (SPACING * field.mark_scale)):
            self._mark(np.linspace(self._last, here, count + 1)[1:])
            self._last = here

    def _mark(self, pixels: Floats) -> None:
        field = self._field
        if field.options.tool == "brush":
            pixels = self._random.normal(pixels, SPREAD * field.mark_scale)
        points = [field.to_data(QPointF(*pixel)).toTuple() for pixel in pixels.tolist()]
        if field.options.tool == "brush":
            points = [point for point in points if point == field.inside(*point)]
        field.stroke = np.vstack([field.stroke, *points])
        field.viewport().update()

    def _end(self) -> None:
        field = self._field
        stroke = self._field.stroke
        content = field.shown
        tool = field.options.tool
        field.stroke = stroke[:0]
        field.viewport().update()
        # The data may have changed during the stroke, to a wider table that cannot be edited.
        if content is None or not len(stroke) or not (content.is_editable or tool == "line"):
            return
        if not len(content.data.train):
            if tool == "brush" and self.begin_run:
                self.begin_run(painted(content.data, stroke, field.brush))
            return
        edit = self._edit_for(stroke, content.columns)

        def apply(run: Run, progress: object) -> None:
            # The data may have changed since the stroke was drawn.
            if run.data.shape == content.data.shape:
                with run.one_undo():
                    edit(run)

        if tool == "line":
            self._session.pause()
        self._session.do(apply)

    def _edit_for(self, stroke: Floats, columns: tuple[int, int]) -> Callable[[Run], None]:
        """What a stroke of the current tool does to the run."""
        field = self._field
        klass = field.brush
        low, high = field.bounds.corners[[0, 2]]
        radii = (high - low) / field.area.size().toTuple() * field.stroke_width / 2

        def set_boundary(run: Run) -> None:
            run.edit_params(params_for_line(run.preprocessing, columns, stroke[[0, -1]]))

        def paint(run: Run) -> None:
            run.change_data(painted(run.data, stroke, klass))

        def erase(run: Run) -> None:
            remaining = erased(run.data, partial(_covered, stroke, radii))
            if remaining is not run.data:
                run.change_data(remaining)

        return {"line": set_boundary, "brush": paint}.get(field.options.tool, erase)


def _covered(stroke: Floats, radii: Floats, points: Floats) -> Array:
    """Which points lie within an ellipse of these `radii` around some point of `stroke`."""
    covered = np.zeros(len(points), bool)
    for centre in stroke:
        covered |= np.hypot(*((points - centre) / radii).T) <= 1
    return covered
