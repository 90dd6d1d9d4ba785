"""Two views of a decision threshold: on the examples' scores, and on the ROC curve."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QPainter

from linearlens.engine.analysis.predictions import SplitPredictions
from linearlens.engine.analysis.roc import Roc, score_differences
from linearlens.engine.common.arrays import Floats
from linearlens.engine.explain.wording import MINUS, decimals_for, fixed, percent, shortened
from linearlens.gui.painting.canvas import draw_box, draw_segment
from linearlens.gui.plots.axis import round_step
from linearlens.gui.plots.marks import draw_dots, draw_line, draw_trace
from linearlens.gui.plots.point_plot import PointPlot
from linearlens.gui.plots.steady_range import SteadyRange
from linearlens.gui.theme.look import Look, faded
from linearlens.gui.widgets.pointer import Shape, Target, following

KEYS = "Drag to move the threshold. Up and Down move it too, and Delete puts it back at 0."
BARS = 40
# A key moves the threshold by about this share of the range of the score differences.
KEY_SHARE = 0.02
MOST_CURVE_POINTS = 1000
LONGEST_NAME = 16
# The y axis runs to ±REACH. The tallest bar is 1 high, which leaves space for labels.
REACH = 1.45
LABEL_HEIGHTS = 1.1, 0.6


@dataclass(frozen=True, eq=False)
class Ranking:
    """The examples' score differences in order, which do not depend on the threshold.

    `differences` has those of the positive examples and then those of the others. `extent` is their
    range, widened to include 0.
    """

    positive: int
    # The name of the positive class, and then of the other.
    names: tuple[str, str]
    differences: tuple[Floats, Floats]
    extent: tuple[float, float]
    roc: Roc | None

    @classmethod
    def of(cls, predictions: SplitPredictions, positive: int) -> Self:
        differences = score_differences(predictions.scores, positive)
        is_positive = predictions.labels == positive
        names = [shortened(name, LONGEST_NAME) for name in predictions.inputs.data.class_names]
        return cls(
            positive,
            (names[positive], names[1 - positive]),
            (np.sort(differences[is_positive]), np.sort(differences[~is_positive])),
            (min(float(differences.min()), 0.0), max(float(differences.max()), 0.0)),
            Roc.of(differences, is_positive),
        )

    @property
    def width(self) -> float:
        return self.extent[1] - self.extent[0] or 1.0

    @property
    def decimals(self) -> int:
        """Enough decimals to tell apart the thresholds that a drag can reach."""
        return max(2, decimals_for(self.width))


class Decision(NamedTuple):
    """A threshold, and the false and true positive rates that it gives."""

    ranking: Ranking
    threshold: float
    rates: tuple[float, float]


class ThresholdPlot(PointPlot):
    moved = Signal(float)

    def __init__(self, name: str, x_title: str, y_title: str) -> None:
        super().__init__(name, KEYS, x_title, y_title, grid=False)
        self.decision: Decision | None = None
        self.target_at = self._target_at
        self.cycled.connect(self._step)
        self.nudged.connect(lambda across, up: self._step(across + up))
        self.deleted.connect(lambda: self.moved.emit(0.0))

    def show_decision(self, decision: Decision) -> None:
        self.decision = decision
        self.refresh()

    def threshold_at(self, point: QPointF, ranking: Ranking) -> float:
        raise NotImplementedError

    def _target_at(self, point: QPointF) -> Target:
        def move_to(place: QPointF) -> None:
            if self.decision:
                self.moved.emit(self.threshold_at(place, self.decision.ranking))

        return following(move_to, point, Shape.SizeHorCursor)

    def _step(self, count: int) -> None:
        if self.decision:
            step = round_step(self.decision.ranking.width * KEY_SHARE)
            # Update the decision now, because a second key press may come before the next frame.
            threshold = float(f"{(round(self.decision.threshold / step) + count) * step:.6g}")
            self.decision = self.decision._replace(threshold=threshold)
            self.moved.emit(threshold)


class ScoreHistograms(ThresholdPlot):
    """Histograms of the score differences: the positive class above the axis, the other below.

    Each is scaled to its own tallest bar.
    """

    def __init__(self) -> None:
        super().__init__("Decision threshold", "", "")
        self.y_axis.visible = False
        self.overlay = self._paint
        self._range = SteadyRange(slack=0.04, least_fill=0.6)

    def show_decision(self, decision: Decision) -> None:
        positive, negative = decision.ranking.names
        self.x_axis.title = f"score for {positive} {MINUS} score for {negative}"
        self.x_axis.shorter_titles = ("score difference",)
        # The axis must stay still under a drag.
        if not self.pointer.held:
            low, high = decision.ranking.extent
            pad = decision.ranking.width * 0.03
            wanted = min(low, decision.threshold) - pad, max(high, decision.threshold) + pad
            self.set_range(self._range.follow(*wanted), (-REACH, REACH))
        super().show_decision(decision)

    def threshold_at(self, point: QPointF, ranking: Ranking) -> float:
        return round(self.inside(point.x(), 0)[0], ranking.decimals) + 0.0

    def _paint(self, painter: QPainter, look: Look) -> None:
        if self.decision is None:
            return
        ranking, threshold, _ = self.decision
        theme = look.theme
        area = self.area
        x = self.to_pixel(threshold, 0).x()
        above = QRectF(QPointF(x, area.top()), area.bottomRight())
        painter.fillRect(above, faded(look.class_colour(ranking.positive), 0.1))
        self._paint_bars(painter, look, ranking)
        top = QPointF(x, area.top())
        foot = QPointF(x, area.bottom())
        draw_segment(painter, top, foot, look.pen(theme.violet, 2.2))
        grip = QRectF(0, 0, look.px(9), look.px(20))
        grip.moveCenter(self.to_pixel(threshold, 0))
        draw_box(painter, grip, theme.surface, look.px(4), look.pen(theme.violet, 2))
        text = f"threshold {fixed(threshold, ranking.decimals)}"
        self.label(painter, foot, text, theme.violet, bold=True, sides=((1, -1), (-1, -1)))
        positive, negative = ranking.names
        self.label(painter, top, f"predict {positive} →", sides=((1, 1),))
        self.label(painter, top, f"← predict {negative}", sides=((-1, 1),))
        classes = ranking.positive, 1 - ranking.positive
        ends = (area.left(), 1), (area.right(), -1)
        for side, klass, name, values in zip(
            (-1, 1), classes, ranking.names, ranking.differences, strict=True
        ):
            text = f"{len(values):,} {name}"
            colour = look.class_colour(klass)
            # Put the label past the tips of the bars or, if the threshold's labels are there,
            # lower.
            for height, (x, inward) in product(LABEL_HEIGHTS, ends):
                at = QPointF(x, self.to_pixel(0, -side * height).y())
                if self.label(painter, at, text, colour, bold=True, sides=((inward, 0),)):
                    break

    def _paint_bars(self, painter: QPainter, look: Look, ranking: Ranking) -> None:
        left, right = self.view.viewRange()[0]
        edges = np.linspace(left, right, BARS + 1)
        classes = ranking.positive, 1 - ranking.positive
        for sign, klass, values in zip((1, -1), classes, ranking.differences, strict=True):
            counts = np.diff(np.searchsorted(values, edges))
            feet = self.to_pixels(edges[:-1], np.zeros(BARS))
            tips = self.to_pixels(edges[1:], sign * counts / max(counts.max(), 1))
            colour = QColor(look.class_colour(klass))
            for foot, tip in zip(feet[counts > 0].tolist(), tips[counts > 0].tolist(), strict=True):
                bar = QRectF(QPointF(*foot), QPointF(*tip)).normalized()
                painter.fillRect(bar.adjusted(0.5, 0, -0.5, 0), colour)
        draw_line(painter, self.to_pixels(edges[[0, -1]], [0, 0]), look.pen(look.theme.axis, 1))


class RocPlot(ThresholdPlot):
    def __init__(self) -> None:
        super().__init__("ROC curve", "false positive rate", "true positive rate (recall)")
        self.y_axis.shorter_titles = ("true positive rate", "recall")
        self.x_axis.percent = self.y_axis.percent = True
        self.overlay = self._paint
        self.set_range((-0.04, 1.08), (-0.04, 1.04))

    def threshold_at(self, point: QPointF, ranking: Ranking) -> float:
        return ranking.roc.threshold_near(point.x(), point.y()) if ranking.roc else 0.0

    def _paint(self, painter: QPainter, look: Look) -> None:
        if self.decision is None:
            return
        if (roc := self.decision.ranking.roc) is None:
            self.hint(painter, "An ROC curve needs both classes", "No ROC curve")
            return
        theme = look.theme
        draw_line(painter, self.to_pixels([0, 1], [0, 1]), look.pen(theme.axis, 1, (4, 4)))
        count = len(roc.thresholds)
        kept = np.linspace(0, count - 1, min(count, MOST_CURVE_POINTS)).round().astype(int)
        curve = self.to_pixels(roc.false_positive_rates[kept], roc.true_positive_rates[kept])
        draw_trace(painter, curve, look.pen(theme.ink, 2))
        false_rate, true_rate = self.decision.rates
        guides = self.to_pixels([false_rate, false_rate, -1], [-1, true_rate, true_rate])
        draw_line(painter, guides, look.pen(theme.violet, 1.2, (2, 3)))
        draw_dots(
            painter, guides[1:2], 6.5 * self.mark_scale, theme.violet, look.pen(theme.surface, 1.5)
        )
        title = f"ROC curve\nAUC {fixed(roc.area)}"
        self.label(painter, self.area.bottomRight(), title, bold=True, sides=((-1, -1),))
        text = f"{percent(false_rate, 0)}, {percent(true_rate, 0)}"
        self.label(
            painter, QPointF(*guides[1]), text, theme.violet, sides=((1, 1), (1, -1), (-1, 1))
        )
