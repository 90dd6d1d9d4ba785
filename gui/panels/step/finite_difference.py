"""The numerical gradient as a picture: the loss along one weight, its tangent, and a chord."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from linearlens.engine.analysis.step import Explanation
from linearlens.engine.common.arrays import Floats
from linearlens.engine.explain.wording import MINUS, significant
from linearlens.gui.plots.marks import draw_dots, draw_line
from linearlens.gui.plots.plot import Plot
from linearlens.gui.theme.look import Look

# The plot's range of weights is wide enough to change some score by this much each way.
SCORE_REACH = 4.0


class FiniteDifference(NamedTuple):
    """The points that illustrate a numerical gradient.

    `curve` and `chord` have a (weight, loss) pair in each row. The curve's middle row is the
    current weight. `gradient` is the analytic gradient.
    """

    curve: Floats
    chord: Floats
    gradient: float

    @property
    def slope(self) -> float:
        run, rise = self.chord[1] - self.chord[0]
        return float(rise / run)


def finite_difference(
    explanation: Explanation, klass: int, column: int, h: float
) -> FiniteDifference:
    reach = max(1.2 * h, SCORE_REACH / max(1.0, np.abs(explanation.column(column)).max()))
    offsets = np.append(np.linspace(-reach, reach, 81), (-h, h))
    weights = explanation.state.params.item(klass, column) + offsets
    points = np.column_stack([weights, explanation.losses_along(klass, column, offsets)])
    return FiniteDifference(points[:-2], points[-2:], explanation.step.gradient.item(klass, column))


class FiniteDifferencePlot(Plot):
    def __init__(self) -> None:
        super().__init__("the weight w", "loss L", grid=False)
        self.difference: FiniteDifference | None = None
        self.overlay = self._paint_difference

    def show_difference(self, difference: FiniteDifference | None) -> None:
        self.difference = difference if difference and np.isfinite(difference.curve).all() else None
        if self.difference:
            left, low = self.difference.curve.min(0)
            right, high = self.difference.curve.max(0)
            pad = 0.15 * (high - low) or 1.0
            self.set_range((left, right), (low - pad, high + pad))
        self.refresh()

    def _paint_difference(self, painter: QPainter, look: Look) -> None:
        if (difference := self.difference) is None:
            return
        theme = look.theme
        here = difference.curve[len(difference.curve) // 2]
        draw_line(painter, self.to_pixels(*difference.curve.T), look.pen(theme.axis, 2.4))
        offsets = difference.curve[[0, -1], 0] - here[0]
        tangent = self.to_pixels(here[0] + offsets, here[1] + difference.gradient * offsets)
        secant = self.to_pixels(
            here[0] + offsets, difference.chord[:, 1].mean() + difference.slope * offsets
        )
        draw_line(painter, secant, look.pen(theme.accent, 1.4))
        draw_line(painter, tangent, look.pen(theme.warm, 2.4, (3, 2)))
        ends = self.to_pixels(*difference.chord.T)
        corner = np.array([ends[1, 0], ends[0, 1]])
        draw_line(painter, np.stack([ends[0], corner, ends[1]]), look.pen(theme.violet, 1.6))
        draw_line(painter, ends, look.pen(theme.accent, 3))
        draw_dots(painter, ends, look.px(6), theme.accent, look.pen(theme.surface, 1.5))
        draw_dots(painter, self.to_pixels(*here[:, None]), look.px(4), theme.warm, None)
        run, rise = (significant(each, 4) for each in difference.chord[1] - difference.chord[0])
        labels = [
            ((ends[0] + corner) / 2, f"2h = {run}", theme.violet, (0, 1)),
            ((ends[1] + corner) / 2, f"rise {rise}", theme.violet, (1, 0)),
            (ends[0], f"L(w {MINUS} h)", theme.accent, (-1, -1)),
            (ends[1], "L(w + h)", theme.accent, (-1, -1)),
        ]
        if corner[0] - ends[0, 0] < look.px(40):
            labels = [(ends[1], f"rise {rise}\n2h = {run}", theme.violet, (1, 1))]
        for place, text, colour, side in labels:
            sides = side, (0, -1), (1, 1), (-1, 1)
            self.label(painter, QPointF(*place), text, colour, "large", True, sides)
