"""A polynomial fitted to ten points, to show underfitting and overfitting.

Drag a point, or pick one with Up and Down and move it with Shift and the arrows. Click the chart of
losses to choose a degree; Step and Back change it by one.
"""

from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from linearlens.engine.common.arrays import Floats
from linearlens.engine.explain.wording import fixed
from linearlens.engine.polynomial import (
    DEGREES,
    TRUTH,
    DegreeResult,
    fit_every_degree,
    noisy_points,
)
from linearlens.engine.settings import Span
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.canvas import CENTRE, draw_text
from linearlens.gui.painting.typeset import Headline, Piece, Words
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.plots.legend import Key, Legend
from linearlens.gui.plots.marks import draw_dots, draw_line
from linearlens.gui.plots.plot import Plot
from linearlens.gui.plots.point_plot import PointPlot
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look, TextSize, faded
from linearlens.gui.widgets.layouts import ACROSS, DOWN, Stretch, extend, hbox
from linearlens.gui.widgets.pointer import Shape, Target, following

# The largest |x| and |y| that a point may have.
WIDEST = 1.05
HIGHEST = 2.2
# The top of the y axis when fits are side by side. It leaves space for each one's heading.
TITLED_HIGHEST = 3.6
NUDGE = 0.05
USUAL_COMPARISON = 1, 3, 9
# The chart's log axis runs between these powers of ten. Losses beyond them sit at its edge.
LOWEST_POWER, HIGHEST_POWER = -3, 3
KEYS = "Drag a point, or pick one with Up and Down and move it with Shift and the arrows."

Point = tuple[
    Annotated[float, Field(ge=-WIDEST, le=WIDEST)], Annotated[float, Field(ge=-HIGHEST, le=HIGHEST)]
]


class PolynomialOptions(PanelOptions):
    degree: int = Field(default=1, ge=0, le=DEGREES[-1], description="The highest power of x.")
    points: tuple[Point, ...] = Field(
        default=(), max_length=50, description="The training points; empty for the usual ten."
    )
    compare: tuple[Annotated[int, Field(ge=0, le=DEGREES[-1])], ...] = Field(
        default=(),
        max_length=len(USUAL_COMPARISON),
        description="Degrees to fit side by side, in place of `degree` and `losses`.",
    )
    fit: bool = Field(default=True, description="Draw the fitted curve.")
    residuals: bool = Field(default=True, description="Join each training point to the fit.")
    test: bool = Field(default=False, description="Show the validation points.")
    truth: bool = Field(default=False, description="Show the curve that the points come from.")
    losses: bool = Field(default=True, description="Show both losses against the degree.")
    penalty: bool = Field(default=False, description="Fit with L2 regularization.")
    l2: float = Field(
        default=1e-3,
        ge=0,
        le=1e6,
        description="The regularization strength λ, when `penalty` is on.",
    )


class PolynomialPanel(Panel[PolynomialOptions]):
    """A polynomial fitted to noisy points.

    The points called `test` in the code are used to choose the degree, so on screen they are called
    validation points.
    """

    help = (
        "A low degree underfits (high bias), and a high degree overfits by following the "
        "noise (high variance). Validation points, which the fit never saw, tell the two "
        "apart. Drag a point to see the fit react."
    )
    follows_run = False
    least_size = (320, 270)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.add_switch("test", "Validation", "More points from the same source, never fitted.")
        self._reset = self.add_command(
            "Reset points", "Put the points back.", lambda: self.set_options(points=())
        )
        self.add_switch(
            "penalty",
            "L2",
            "L2 regularization penalizes large coefficients, which smooths the fit.",
        )
        self.add_switch(
            "residuals", "Residuals", "The errors of the fit. The loss is their mean square."
        )
        self.add_switch("truth", "True curve", "The cubic that the points come from, before noise.")
        self.add_switch("losses", "Loss against degree", "Both losses, for every degree.", False)
        views = {(): "One degree", USUAL_COMPARISON: "Degrees 1, 3 and 9"}
        self.add_choice("compare", "Show", "One fit, or three side by side.", views, False)
        self.figures = Headline()
        self.legend = Legend()
        self.fits = [PointPlot("Points and fit", KEYS, "x", "y") for _ in USUAL_COMPARISON]
        self.plot = self.fits[0]
        self.chart = Plot("degree", "loss")
        self.chart.overlay = self._paint_losses
        self.chart.x_axis.fixed_ticks = [(degree, str(degree)) for degree in DEGREES]
        self.chart.y_axis.log = True
        self.degree = self.slider(
            "degree",
            "Degree",
            "The highest power of x. A higher degree gives the model more capacity.",
            Span(0, DEGREES[-1]),
        )
        self.l2 = self.slider("l2", "L2", "The regularization strength.", Span(1e-8, 1, log=True))
        for index, plot in enumerate(self.fits):
            plot.overlay = partial(self._paint_fit, index)
            plot.target_at = partial(self._target_at, plot)
            plot.cycled.connect(self._pick_next)
            plot.nudged.connect(partial(self._nudge, plot))
        self._plots = hbox(*(Stretch(plot, 5) for plot in self.fits), Stretch(self.chart, 4))
        self._sliders_row = hbox(Stretch(self.degree), Stretch(self.l2))
        extend(self.body, self.figures, self.legend, Stretch(self._plots), self._sliders_row)
        self._usual = noisy_points()
        self._picked = 0
        self.chart.target_at = partial(following, self._choose_degree)
        self._fit()
        self.options_changed.connect(self._fit)

    @property
    def points(self) -> Floats:
        return np.array(self.options.points) if self.options.points else self._usual.train

    @property
    def degrees(self) -> tuple[int, ...]:
        return self.options.compare or (self.options.degree,)

    def step_by(self, count: int) -> None:
        """Raise or lower the degree."""
        self.set_options(degree=min(max(self.options.degree + count, 0), DEGREES[-1]))

    def values(self) -> dict[str, str | None]:
        result = self.results[self.options.degree]
        return {
            "degree": str(self.options.degree),
            "train_loss": fixed(result.train_loss, 3),
            "test_loss": fixed(result.test_loss, 3),
            "best_degree": str(min(self.results, key=lambda each: each.test_loss).fit.degree),
        }

    def draw(self, moment: Moment) -> None:
        options = self.options
        px = self.look.px
        wide = self.width() >= max(px(480), self.height())
        for box, gap in ((self._plots, 12), (self._sliders_row, 16)):
            box.setDirection(ACROSS if wide else DOWN)
            box.setSpacing(px(gap if wide else 2))
        alone = not options.compare
        self.chart.setVisible(alone and options.losses and (wide or self.height() >= px(350)))
        self.figures.setVisible(alone)
        self.degree.setVisible(alone)
        self.l2.setVisible(options.penalty)
        self.offer(self._reset, bool(options.points))
        self._write_figures()
        peak = max(1.0, self._heights.max() + 0.7)
        self.chart.set_range((-0.5, DEGREES[-1] + 0.5), (LOWEST_POWER - 0.25, peak))
        for index, plot in enumerate(self.fits):
            plot.setVisible(index < len(self.degrees))
            plot.x_axis.title = "x" if wide and alone else ""
            plot.y_axis.visible = plot.grid = alone
            plot.set_range((-WIDEST, WIDEST), (-HIGHEST, HIGHEST if alone else TITLED_HIGHEST))
            plot.refresh()
        self.chart.refresh()

    def _fit(self) -> None:
        l2 = self.options.l2 if self.options.penalty else 0.0
        self.results = fit_every_degree(self.points, self._usual.test, l2)
        losses = np.array([(each.train_loss, each.test_loss) for each in self.results]).T
        self._heights = np.log10(losses.clip(10.0**LOWEST_POWER, 10.0**HIGHEST_POWER))
        self._losses = losses
        self._picked %= len(self.points)

    def _write_figures(self) -> None:
        options = self.options
        figures = self.values()
        theme = self.look.theme
        pieces: list[Piece] = [Words(f"Training loss {figures['train_loss']}", "accent", True)]
        keys = [
            Key("training", theme.accent, "dot", tip="The points that the curve is fitted to."),
            Key("fit" if options.compare else f"degree {options.degree} fit", theme.ink),
        ]
        if options.test or options.losses:
            pieces.append(Words(f"     Validation loss {figures['test_loss']}", "warm", True))
        if options.test or self.chart.isVisible():
            keys.insert(
                1, Key("validation", theme.warm, "ring", tip="Points that the fit never saw.")
            )
        if options.truth:
            keys.append(Key("true curve", theme.good, dashes=(3, 2)))
        self.figures.show_pieces([*pieces, Words("     mean squared error", "muted")], pieces)
        self.legend.show_keys(keys)

    def _paint_fit(self, index: int, painter: QPainter, look: Look) -> None:
        if index >= len(self.degrees):
            return
        options = self.options
        theme = look.theme
        plot = self.fits[index]
        result = self.results[self.degrees[index]]
        mark_scale = plot.mark_scale
        fit = result.fit
        width = mark_scale / look.scale

        def pixels(points: Floats) -> Floats:
            return plot.to_pixels(points[:, 0], points[:, 1].clip(-4 * HIGHEST, 4 * HIGHEST))

        if options.compare:
            top = _paint_heading(painter, look, plot.area, result, options.test)
            painter.setClipRect(plot.area.adjusted(0, top, 0, 0))
        if options.test:
            edge = look.pen(faded(theme.warm, 0.75), 1.1)
            draw_dots(painter, pixels(self._usual.test), 2.6 * mark_scale, None, edge)
        if options.truth:
            pen = look.pen(theme.good, 1.6 * width, (3, 2))
            draw_line(painter, pixels(TRUTH.curve(-WIDEST, WIDEST, 100)), pen)
        if options.fit:
            for residual in fit.residuals(self.points) if options.residuals else ():
                # Skip a residual too short to see: a zero-length line is a syntax error in a PDF.
                if np.ptp((ends := pixels(residual))[:, 1]) > 0.5:
                    draw_line(painter, ends, look.pen(faded(theme.accent, 0.6), 1.6 * width))
            curve = pixels(fit.curve(-WIDEST, WIDEST, 300))
            draw_line(painter, curve, look.pen(theme.ink, 2 * width))
        points = pixels(self.points)
        draw_dots(painter, points, 5.5 * mark_scale, theme.accent, look.pen(theme.surface, 1.5))
        if plot.shows_focus:
            draw_dots(
                painter, points[[self._picked]], 9 * mark_scale, None, look.pen(theme.ink, 1.5)
            )

    def _paint_losses(self, painter: QPainter, look: Look) -> None:
        chart = self.chart
        theme = look.theme
        degree = self.options.degree
        mark_scale = self.plot.mark_scale
        left, right = (chart.to_pixel(degree + side, 0).x() for side in (-0.4, 0.4))
        band = QRectF(left, chart.area.top(), right - left, chart.area.height())
        painter.fillRect(band, QColor(faded(theme.accent, 0.12)))
        tall = chart.area.height() > look.px(130)
        styles = (theme.accent, theme.accent, ()), (theme.warm, theme.surface, (3, 2))
        for losses, heights, (colour, fill, dashes) in zip(
            self._losses, self._heights, styles, strict=True
        ):
            points = chart.to_pixels(DEGREES, heights)
            draw_line(painter, points, look.pen(colour, 1.8, dashes))
            draw_dots(painter, points, 2.6 * mark_scale, fill, look.pen(colour, 1.4))
            draw_dots(painter, points[[degree]], 4.6 * mark_scale, fill, look.pen(colour, 1.8))
            # A loss that is off the axis is written beside its point.
            index = (
                DEGREES[-1] if tall and LOWEST_POWER < heights[degree] < HIGHEST_POWER else degree
            )
            if heights[index] in (LOWEST_POWER, HIGHEST_POWER):
                at = QPointF(points[index, 0] - 3 * mark_scale, points[index, 1])
                chart.label(painter, at, fixed(losses[index], 3), colour, sides=((-1, 0),))
        if tall:
            for corner, text, side in (
                (chart.area.topLeft(), "← underfitting", 1),
                (chart.area.topRight(), "overfitting →", -1),
            ):
                chart.label(painter, corner, text, theme.muted, sides=((side, 1),))

    def _target_at(self, plot: PointPlot, point: QPointF) -> Target | None:
        if (index := plot.index_near(point, self.points)) is None:
            return None
        pick = partial(setattr, self, "_picked", index)
        return Target(
            None, pick, lambda to: self._move(plot, to.x(), to.y()), cursor=Shape.SizeAllCursor
        )

    def _pick_next(self, by: int) -> None:
        self._picked = (self._picked + by) % len(self.points)

    def _nudge(self, plot: PointPlot, across: int, up: int) -> None:
        x, y = self.points[self._picked]
        self._move(plot, x + across * NUDGE / 2, y + up * NUDGE)

    def _move(self, plot: PointPlot, x: float, y: float) -> None:
        points = self.points.tolist()
        points[self._picked] = [round(value, 3) for value in plot.inside(x, min(y, HIGHEST))]
        self.set_options(points=points)

    def _choose_degree(self, point: QPointF) -> None:
        self.step_by(round(point.x()) - self.options.degree)


def _paint_heading(
    painter: QPainter, look: Look, area: QRectF, result: DegreeResult, test: bool
) -> float:
    """Write a fit's degree and losses at the top of its plot, and return the height used."""
    theme = look.theme
    size: TextSize = "large" if min(area.size().toTuple()) > look.px(190) else "small"
    lines = {
        f"Degree {result.fit.degree}": theme.ink,
        f"training {fixed(result.train_loss, 3)}": theme.accent,
        f"validation {fixed(result.test_loss, 3)}" if test else "": theme.warm,
    }
    row = QRectF(area.left(), area.top(), area.width(), look.line_height(size))
    for text, colour in lines.items():
        draw_text(painter, look, row, text, colour, size, CENTRE, bold=True)
        row.translate(0, row.height())
    return row.top() - area.top()
