"""A sweep's accuracies: lines over the values of a number, or bars for the feature sets."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from linearlens.engine.explain.sweeps import title_of, trial_lines
from linearlens.engine.explain.wording import percent, significant
from linearlens.engine.features import FEATURES
from linearlens.engine.sweeps import Sweep, Trial
from linearlens.gui.painting.canvas import RIGHT, draw_segment, draw_text, draw_tick_or_cross
from linearlens.gui.panels.sweep.plan import SweepPlan
from linearlens.gui.plots.marks import draw_dots, draw_line
from linearlens.gui.plots.point_plot import PointPlot
from linearlens.gui.plots.steady_range import SteadyRange
from linearlens.gui.theme.look import Look, TextSize, faded

# When both of kNN's distances are plotted, the first is dotted.
DOTTED = (1, 2)
KEYS = "Up and Down pick a trial, and Enter opens it as a run."


class SweepChart(PointPlot):
    """The chart of a sweep of one setting. Values are evenly spaced, in the order of the plan."""

    def __init__(self) -> None:
        super().__init__("Accuracy of each trial", KEYS, "", "accuracy")
        self.plan: SweepPlan | None = None
        self.sweep: Sweep | None = None
        self.picked: Trial | None = None
        self.test: float | None = None
        self.stale = False
        self.waiting = ""
        self._heights = SteadyRange(slack=0.12, least_fill=0.6)
        self.overlay = self._paint
        self.hovered.connect(lambda _: self.refresh())

    @property
    def trials(self) -> tuple[Trial, ...]:
        return self.sweep.trials if self.sweep else ()

    def show_sweep(self, plan: SweepPlan, sweep: Sweep | None) -> None:
        self.plan = plan
        self.sweep = sweep
        bars = plan.over == "features"
        count = len(plan.values)
        self.x_axis.title = "" if bars else title_of(plan.over)
        self.x_axis.visible = not bars
        self.y_axis.visible = self.y_axis.percent = not bars
        self.grid = bool(self.trials) and not bars
        if bars:
            self.x_axis.fixed_ticks = []
            self.set_range((0, 1), (0, count))
        else:
            self.x_axis.fixed_ticks = [
                (i, significant(value)) for i, value in enumerate(plan.values)
            ]
            sound = [t for t in self.trials if t.diverged_at is None]
            heights = [at for t in sound for at in (t.train_accuracy, t.val_accuracy, self.test)]
            known = [at for at in heights if at is not None] or [0.0, 1.0]
            low, high = self._heights.follow(max(0.0, min(known) - 0.01), max(known) + 0.01)
            low, high = max(low, 0.0), min(high, 1.0)
            # A little space, so that a point at 0% or 100% is drawn whole.
            spare = (high - low) * 0.04
            self.set_range((-0.6, count - 0.4), (low - spare, high + spare))
        self.refresh()

    def trial_at(self, point: QPointF) -> int | None:
        """The index of the trial in the column or row that a point is in."""
        if self.plan is None:
            return None
        bars = self.plan.over == "features"
        place = int(len(self.plan.values) - point.y()) if bars else round(point.x())
        here = [i for i, trial in enumerate(self.trials) if self._place(trial) == place]
        return min(
            here, key=lambda i: abs((self.trials[i].val_accuracy or 0) - point.y()), default=None
        )

    def _place(self, trial: Trial) -> int:
        assert self.plan is not None
        return self.plan.values.index(trial.value)

    def _paint(self, painter: QPainter, look: Look) -> None:
        if self.plan is None:
            return
        painter.setOpacity(0.45 if self.stale else 1)
        if self.plan.over == "features":
            self._paint_bars(painter, look, self.plan)
        elif self.sweep and self.trials:
            self._paint_lines(painter, look, self.plan)
            self._paint_best_and_diverged(painter, look, self.sweep)
            self._paint_baseline(painter, look, self.sweep.baseline_accuracy or 0.0)
        elif self.waiting:
            self.hint(painter, self.waiting)
        painter.setOpacity(1)
        point = self.hovered_at
        if self.sweep and point and (index := self.trial_at(point)) is not None:
            text = "\n".join(trial_lines(self.sweep, self.trials[index]))
            at = self.to_pixel(point.x(), point.y())
            self.label(painter, at, text, sides=((1, 0), (-1, 0)), boxed=True)

    def _paint_lines(self, painter: QPainter, look: Look, plan: SweepPlan) -> None:
        theme = look.theme
        mark_scale = self.mark_scale
        area = self.area
        if self.picked:
            left, right = (self.to_pixel(self._place(self.picked) + s, 0).x() for s in (-0.4, 0.4))
            band = QRectF(left, area.top(), right - left, area.height())
            painter.fillRect(band, faded(theme.accent, 0.1))
        for metric in plan.metrics or (None,):
            sound = [t for t in self.trials if t.metric == metric and t.diverged_at is None]
            places = [self._place(trial) for trial in sound]
            dashes = DOTTED if metric in plan.metrics[:-1] else ()
            for heights, colour, fill in (
                ([t.train_accuracy for t in sound], theme.accent, theme.accent),
                ([t.val_accuracy for t in sound], theme.warm, theme.surface),
            ):
                points = self.to_pixels(places, np.array(heights, float))
                for part in np.split(points, np.flatnonzero(np.diff(places) > 1) + 1):
                    draw_line(painter, part, look.pen(colour, 2 * mark_scale / look.scale, dashes))
                draw_dots(painter, points, 3.4 * mark_scale, fill, look.pen(colour, 1.6))
                for x, y in points.tolist():
                    self.reserve(QRectF(x - 2, y - 2, 4, 4))

    def _paint_best_and_diverged(self, painter: QPainter, look: Look, sweep: Sweep) -> None:
        theme = look.theme
        mark_scale = self.mark_scale
        size: TextSize = "body" if self.area.width() > look.px(420) else "small"
        sides = (0, -1), (0, 1), (1, 1), (-1, 1), (1, -1), (-1, -1)
        if (best := sweep.best) and best.val_accuracy is not None:
            at = self.to_pixels(self._place(best), best.val_accuracy)
            draw_dots(painter, at, 8 * mark_scale, None, look.pen(theme.ink, 1.8))
            for side in sides:
                beside = QPointF(*at[0]) + QPointF(*side) * 7 * mark_scale
                if self.label(
                    painter, beside, f"best {percent(best.val_accuracy)}", None, size, True, (side,)
                ):
                    break
            if self.test is not None:
                at = self.to_pixels(self._place(best), self.test)
                draw_dots(painter, at, 4 * mark_scale, theme.violet, look.pen(theme.surface))
        for trial in (trial for trial in self.trials if trial.diverged_at is not None):
            at_foot = QPointF(self.to_pixel(self._place(trial), 0).x(), self.area.bottom())
            draw_tick_or_cross(painter, look, at_foot - QPointF(0, look.px(8)), right=False)
            above = at_foot - QPointF(0, look.px(11))
            self.label(painter, above, "diverged", theme.bad, sides=((0, -1),))

    def _paint_baseline(self, painter: QPainter, look: Look, baseline: float) -> None:
        """Paint the baseline accuracy, which is off the plot when every trial is far better."""
        y = self.to_pixel(0, baseline).y()
        left = QPointF(self.area.left(), y)
        right = QPointF(self.area.right(), y)
        draw_segment(painter, left, right, look.pen(look.theme.axis, 1, (4, 4)))
        self.label(painter, right, "baseline", look.theme.muted, sides=((-1, 1), (-1, -1)))

    def _paint_bars(self, painter: QPainter, look: Look, plan: SweepPlan) -> None:
        theme = look.theme
        area = self.area
        height = area.height() / len(plan.values)
        size: TextSize = "formula" if height > look.px(70) else "body"
        line = look.line_height(size)
        pad = look.px(6)
        for index, value in enumerate(plan.values):
            row = QRectF(area.left(), area.top() + index * height, area.width(), height)
            trial = self.trials[index] if index < len(self.trials) else None
            if trial is not None and trial is self.picked:
                painter.fillRect(row, faded(theme.accent, 0.1))
            thick = max(3.0, min((height - line) * 0.45, look.px(26)))
            top = row.center().y() - (line + 1.4 * thick + 1) / 2
            words = QRectF(row.left() + pad, top, row.width() - 2 * pad, line)
            best = trial is not None and self.sweep is not None and trial is self.sweep.best
            figure = "diverged" if trial else ""
            bar = QRectF(words.left(), words.bottom(), words.width(), thick)
            painter.fillRect(bar, QColor(theme.inset))
            if trial and trial.val_accuracy is not None and trial.train_accuracy is not None:
                figure = percent(trial.val_accuracy)
                figure = f"best {figure}" if best else figure
                for share, colour in (
                    (trial.val_accuracy, theme.warm),
                    (trial.train_accuracy, theme.accent),
                ):
                    bar.setWidth(words.width() * share)
                    painter.fillRect(bar, QColor(colour))
                    bar = QRectF(bar.left(), bar.bottom() + 1, 0, 0.4 * thick)
            draw_text(painter, look, words, figure, theme.warm, size, RIGHT, bold=True)
            words.setWidth(words.width() - look.text_width(figure, size, bold=True) - pad)
            draw_text(painter, look, words, FEATURES[value].title, size=size, bold=best)
