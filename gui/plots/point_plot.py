"""A plot whose points can be picked and moved, by pointer or by key."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter

from linearlens.engine.common.arrays import Floats
from linearlens.gui.painting.canvas import outline
from linearlens.gui.plots.plot import Plot
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.controls import explain
from linearlens.gui.widgets.keys import direction_of, is_delete, is_enter, is_shifted

# How near the pointer must be to a point, at scale 1.
REACH = 11
# Marks have their usual size when the plot's shorter side is this long, at scale 1.
USUAL_SIDE = 300


class PointPlot(Plot):
    """A plot of points that the keys can edit.

    Up and Down emit `cycled`, to pick another point. Shift with an arrow emits `nudged`, to move
    it. Enter emits `entered`, and Delete emits `deleted`. `keys` describes them to a screen reader.
    """

    cycled = Signal(int)
    nudged = Signal(int, int)
    entered = Signal()
    deleted = Signal()

    def __init__(self, name: str, keys: str, x_title: str, y_title: str, grid: bool = True) -> None:
        super().__init__(x_title, y_title, grid)
        self.shows_focus = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        explain(self, name, keys)
        self.setToolTip("")

    @property
    def mark_scale(self) -> float:
        """How many times their usual size marks are drawn. It grows with the plot's size."""
        side = min(self.area.size().toTuple())
        scale = self.look.scale
        return float(scale * round(min(max(side / scale / USUAL_SIDE, 0.6), 2.6) ** 0.5, 1))

    def index_near(self, point: QPointF, points: Floats) -> int | None:
        """The index of the nearest of `points`, if it is within reach. All are data coordinates."""
        if not len(points):
            return None
        offsets = self.to_pixels(*points.T) - self.to_pixels(point.x(), point.y())
        distances = np.hypot(*offsets.T)
        return int(distances.argmin()) if distances.min() <= REACH * self.mark_scale else None

    def inside(self, x: float, y: float) -> tuple[float, float]:
        """The point itself if it is in view, or else the nearest point that is."""
        (left, right), (bottom, top) = self.view.viewRange()
        return float(min(max(x, left), right)), float(min(max(y, bottom), top))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        direction = direction_of(event)
        if direction and is_shifted(event):
            self.nudged.emit(*direction)
        elif direction and direction[1]:
            self.cycled.emit(direction[1])
        elif is_enter(event):
            self.entered.emit()
        elif is_delete(event):
            self.deleted.emit()
        else:
            event.ignore()
            return
        self.shows_focus = True
        self.refresh()

    def focusInEvent(self, event: QFocusEvent) -> None:
        reasons = Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason
        self.shows_focus = event.reason() in reasons
        self.refresh()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.shows_focus = False
        self.refresh()

    def paint(self, painter: QPainter, look: Look) -> None:
        super().paint(painter, look)
        if self.shows_focus:
            outline(painter, self.look, self.area, self.look.theme.ink, 1)
