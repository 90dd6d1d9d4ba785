"""Zooming and panning, the same in every plot."""

from typing import TypeAlias

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QObject, QPointF, Signal

from linearlens.engine.common.arrays import Floats

Range: TypeAlias = tuple[float, float]
Ranges: TypeAlias = tuple[Range, Range]

# One notch of the wheel, or one key press, multiplies the view's size by this.
ZOOM_STEP = 0.8
# The smallest view, as a fraction of the whole. Any closer, lines would reach so far outside the
# widget that Qt would draw them wrongly.
CLOSEST = 1 / 200
# The largest zoom factor, in or out, for a plot that is not bounded.
UNBOUNDED_ZOOM = 1e4


class Navigation(QObject):
    """Zooms and pans a `ViewBox`.

    The "whole view" is the full ranges that the plot asks for. The `ViewBox` follows it until the
    user zooms or pans, and then stays where the user put it.
    """

    # The user has zoomed, panned, or gone back to the whole view.
    moved = Signal()

    def __init__(self, view: pg.ViewBox, parent: QObject) -> None:
        super().__init__(parent)
        self._view = view
        self.whole: Ranges = (0, 1), (0, 1)
        self.is_zoomed = False
        # Whether the view stays inside the whole view.
        self.is_bounded = True
        # Whether both axes zoom together, to keep the aspect ratio.
        self.keeps_shape = False

    @property
    def can_pan(self) -> bool:
        return self.is_zoomed or not self.is_bounded

    def follow(self, whole: Ranges) -> None:
        """Set the whole view. If the user's zoomed view now lies outside it, reset the zoom."""
        is_new = whole != self.whole
        self.whole = whole
        if not self.is_zoomed:
            self._show(whole)
        elif not (is_new and self.is_bounded):
            return
        elif not all(map(_overlap, whole, self._view.viewRange())):
            self.show_whole()
        elif self.keeps_shape:
            # Give the zoomed view the aspect ratio of the new whole view.
            (width, height), (shown_width, shown_height) = self._sizes()
            self._view.scaleBy(y=shown_width * height / width / shown_height)

    def restore(self, whole: Ranges, zoomed: Ranges | None) -> None:
        """Set both views at once, for a panel that saves the zoomed one among its options."""
        self.whole = whole
        self.is_zoomed = zoomed is not None
        self._show(zoomed or whole)

    def zoom(
        self, steps: float, about: QPointF | None, axes: tuple[bool, bool] = (True, True)
    ) -> None:
        """Zoom in, or out for negative steps, about a point of the data or else the middle."""
        whole, shown = self._sizes()
        share = shown / whole
        closest, widest = (CLOSEST, 1) if self.is_bounded else (1 / UNBOUNDED_ZOOM, UNBOUNDED_ZOOM)
        least, most = np.minimum(1, closest / share), np.maximum(1, widest / share)
        if self.keeps_shape:
            least, most = least.max(), most.min()
            axes = True, True
        factors = np.where(axes, np.clip(ZOOM_STEP**steps, least, most), 1)
        if self.is_bounded and (share * factors > 0.999).all():
            self.show_whole()
        else:
            self._view.scaleBy(factors.tolist(), about)
            self._move(0, 0)

    def pan(self, across: float, up: float) -> None:
        """Move the view by these fractions of its width and height."""
        if self.can_pan:
            self._move(across, up)

    def _move(self, across: float, up: float) -> None:
        shift = self._sizes()[1] * (across, up)
        if self.is_bounded:
            to_low, to_high = (np.array(self.whole) - self._view.viewRange()).T
            shift = shift.clip(np.minimum(to_low, to_high), np.maximum(to_low, to_high))
        self.is_zoomed = True
        self._view.translateBy(shift.tolist())
        self.moved.emit()

    def show_whole(self) -> None:
        if self.is_zoomed:
            self.restore(self.whole, None)
            self.moved.emit()

    def _show(self, ranges: Ranges) -> None:
        if list(map(list, ranges)) != self._view.targetRange():
            self._view.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)

    def _sizes(self) -> tuple[Floats, Floats]:
        """The width and height of the whole view, and of the view on show."""
        sizes: Floats = np.diff([self.whole, self._view.viewRange()])[..., 0]
        whole: Floats = sizes[0]
        shown: Floats = sizes[1]
        return np.where(whole > 0, whole, shown), shown


def _overlap(one: Range, other: Range) -> bool:
    return max(one[0], other[0]) < min(one[1], other[1])
