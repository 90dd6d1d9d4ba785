"""Gradient descent with one weight: the tangent, the update rule and the steps taken.

Drag along the curve, or press Shift and Left or Right, to move the start. Up or Enter steps, Down
steps back and Delete returns to the start.
"""

import math
from functools import partial

import numpy as np
from pydantic import Field
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPen

from linearlens.engine import one_weight
from linearlens.engine.common.arrays import Floats
from linearlens.engine.explain.wording import significant
from linearlens.engine.one_weight import BEST_WEIGHT, RATE, START, Path
from linearlens.engine.settings import Span
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.canvas import CENTRE
from linearlens.gui.painting.rects import around
from linearlens.gui.painting.typeset import Typeset
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.panels.descent.rule import describe_convergence, written_rule
from linearlens.gui.plots.marks import draw_arrow, draw_dots, draw_line
from linearlens.gui.plots.point_plot import PointPlot
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look, TextSize, faded
from linearlens.gui.widgets.controls import IconButton
from linearlens.gui.widgets.layouts import Stretch, extend, hbox
from linearlens.gui.widgets.pointer import Shape, Target, following

LEFTMOST = -2.0
RIGHTMOST = 14.0
MOST_STEPS = 200
RATES = {0.05: "Too small", RATE: "Just right", 1.8: "Too large", 2.1: "Diverging"}
SHAPES = {0.0: "Convex", 16.0: "Non-convex"}
KEYS = "Drag, or press Shift and Left or Right, to move the start. Up steps; Down steps back."
ABOVE = ((0, -1), (1, -1), (-1, -1))


class DescentOptions(PanelOptions):
    start: float = Field(default=START, ge=LEFTMOST, le=RIGHTMOST, description="The first weight.")
    rate: float = Field(default=RATE, ge=0, le=10, description="The learning rate.")
    steps: int = Field(default=0, ge=0, le=MOST_STEPS, description="How many steps are taken.")
    tangent: bool = Field(default=True, description="Draw the tangent at the current weight.")
    rule: bool = Field(default=True, description="Show the update rule and the next step.")
    search: bool = Field(default=False, description="Show random search, with one guess a step.")
    seed: int = Field(default=0, ge=0, lt=2**31, description="The seed of the random guesses.")
    ripple: float = Field(
        default=0.0,
        ge=0,
        le=one_weight.MOST_RIPPLE,
        description="Adds this times 1 − cos(w − 6) to the loss. From 5 up, the loss has local "
        "minima.",
    )
    reach: float = Field(
        default=RIGHTMOST - BEST_WEIGHT,
        gt=0,
        le=1e6,
        description="The plot shows at least this far on each side of the global minimum.",
    )
    flats: bool = Field(default=False, description="Mark each point where the derivative is 0.")


class DescentPanel(Panel[DescentOptions]):
    help = (
        "With one weight the loss is a curve. Each step subtracts the learning rate times the "
        "derivative. Drag the start, and try other learning rates."
    )
    follows_run = False
    least_size = (320, 270)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        tip = (
            "Each step is the learning rate times the derivative. A small one converges "
            "slowly, and a large one overshoots."
        )
        self.rates = self.add_choice("rate", "Learning rate", tip, RATES)
        self.rates.dropdown.setPlaceholderText("Other")
        self.rates.show_value()
        self.add_switch("search", "Random search", "Guess weights at random, and keep the best.")
        self.add_switch("tangent", "Tangent", "The line whose slope is the derivative here.", False)
        self.add_switch("rule", "Update rule", "The arithmetic of the next step.", False)
        self.add_choice(
            "ripple", "Loss", "One minimum, or several local minima.", SHAPES, in_header=False
        )
        self.add_switch("flats", "Stationary points", "Where the derivative is 0.", False)
        self.rule = Typeset(lines=1.7, size="formula", align=CENTRE)
        self.plot, self.guesses = (
            PointPlot(name, KEYS, "weight w", "loss L", grid=False)
            for name in ("Gradient descent", "Random search")
        )
        self.plot.overlay = self._paint_descent
        self.guesses.overlay = self._paint_guesses
        self.guesses.y_axis.title = ""
        self.guesses.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        reset, back, step = (partial(self.step_by, count) for count in (-MOST_STEPS, -1, 1))
        self.reset = IconButton("reset", "Reset", "Go back to the start.", reset, "plain")
        self.back = IconButton("back", "Back", "Take back the last step.", back, "plain")
        self.step = IconButton(
            "step", "Step", "Take one step of gradient descent.", step, "primary"
        )
        self.rate = self.slider("rate", "Learning rate", tip, Span(0, 2.4))
        plots = hbox(Stretch(self.plot), Stretch(self.guesses))
        controls = hbox(self.reset, self.back, self.step, self.look.px(10), Stretch(self.rate))
        extend(self.body, self.rule, Stretch(plots), controls)
        self.plot.target_at = self._target_at
        self.plot.nudged.connect(lambda by, _: self._start_at(self.options.start + by / 2))
        self.plot.cycled.connect(self.step_by)
        self.plot.entered.connect(self.step.click)
        self.plot.deleted.connect(self.reset.click)
        self._follow_options()
        self.options_changed.connect(self._follow_options)

    def step_by(self, count: int) -> None:
        """Take steps or, for a negative count, take them back."""
        wanted = min(max(self._taken + count, 0), MOST_STEPS)
        reached = self._descend(self.options.start, wanted)
        self.set_options(steps=len(reached.weights) - 1)

    def values(self) -> dict[str, str | None]:
        best = self._tries.best_so_far()
        ahead = self._ahead
        numbers = {
            "weight": self._path.weights[-1:],
            "loss": self._path.losses[-1:],
            "slope": self._path.derivatives[-1:],
            "next_weight": ahead.weights[1:],
            "search_weight": best.weights[-1:],
            "search_loss": best.losses[-1:],
        }
        rate = self.options.rate
        return {
            "step": str(self._taken),
            "rate": "1/3" if math.isclose(rate, 1 / 3, rel_tol=1e-6) else significant(rate, 4),
            **{
                key: significant(each[0], 4) if len(each) else None for key, each in numbers.items()
            },
        }

    def draw(self, moment: Moment) -> None:
        options = self.options
        roomy = self.width() > self.look.px(620) and self.height() > self.look.px(400)
        self.rule.text_size = "large" if roomy else "formula"
        self.rule.lines = 2.7 if self._stacked else 1.7
        self.rule.restyle()
        self.rule.setVisible(options.rule)
        self.rule.show_pieces(*written_rule(self.values(), options.ripple, self._stacked))
        self.guesses.setVisible(options.search)
        self.back.setEnabled(self._taken > 0)
        self.reset.setEnabled(self._taken > 0)
        step = f"Step {self._taken}."
        # The remark is true only of the convex loss. Before the first step, it would give away a
        # lesson's answer.
        remarks = (
            describe_convergence(options.rate)
            if options.rule and self._taken and not options.ripple
            else ()
        )
        self.set_note(*(f"{step} {text}" for text in remarks), step)
        visited = np.append(self._path.weights, self._ahead.weights)
        reach = max(options.reach, np.abs(visited - BEST_WEIGHT).max()) * 1.08
        top = float(
            one_weight.curve(BEST_WEIGHT, BEST_WEIGHT + reach, 40, options.ripple)[:, 1].max()
        )
        for plot in (self.plot, self.guesses):
            plot.set_range((BEST_WEIGHT - reach, BEST_WEIGHT + reach), (-0.16 * top, top))
            # The space below 0 is for labels, so it has no ticks.
            plot.y_axis.lowest_tick = 0
            plot.y_axis.is_continuous = True
            plot.y_axis.fixed_ticks = None
            plot.y_axis.fixed_ticks = plot.y_axis.ticks(0, top, self.height() / 2, self.look)
            plot.refresh()

    @property
    def _stacked(self) -> bool:
        """Whether the rule's numbers go on a line of their own."""
        return self.width() < self.look.px(480) and self.height() > self.look.px(340)

    def _descend(self, start: float, steps: int) -> Path:
        return one_weight.descend(start, self.options.rate, steps, ripple=self.options.ripple)

    def _follow_options(self) -> None:
        options = self.options
        self._path = self._descend(options.start, options.steps)
        self._taken = len(self._path.weights) - 1
        self._ahead = self._descend(self._path.weights[-1], 1)
        self._tries = one_weight.guess(
            self._taken, options.seed, LEFTMOST, RIGHTMOST, options.ripple
        )

    def _on_curve(self, plot: PointPlot, path: Path) -> Floats:
        return plot.to_pixels(path.weights, path.losses)

    def _paint_curve(self, painter: QPainter, look: Look, plot: PointPlot, title: str) -> None:
        left, right = plot.view.viewRange()[0]
        curve = plot.to_pixels(*one_weight.curve(left, right, 160, self.options.ripple).T)
        draw_line(painter, curve, look.pen(look.theme.axis, 2.4 * plot.mark_scale / look.scale))
        if self.options.search:
            top = QPointF(plot.area.center().x(), plot.area.top())
            plot.label(painter, top, title, bold=True, sides=((0, 1),))

    def _paint_descent(self, painter: QPainter, look: Look) -> None:
        plot = self.plot
        theme = look.theme
        figures = self.values()
        mark_scale = plot.mark_scale
        width = plot.mark_scale / look.scale
        self._paint_curve(painter, look, plot, f"Gradient descent\nloss {figures['loss']}")
        hops = self._on_curve(plot, self._path)
        weight = float(self._path.weights[-1])
        here = QPointF(*hops[-1])
        left, right = plot.view.viewRange()[0]
        floor = plot.to_pixels([weight, weight], [self._path.losses[-1], plot.inside(0, -1e99)[1]])
        draw_line(painter, floor, look.pen(theme.axis, 1, (2, 3)))
        if self.options.tangent:
            ends = plot.to_pixels(
                *one_weight.tangent(weight, (right - left) / 6, self.options.ripple).T
            )
            draw_line(painter, ends, look.pen(theme.warm, 2 * width))
        if self.options.flats:
            self._paint_stationary_points(painter, look)
        for index in range(self._taken):
            pen = look.pen(theme.accent, 1.4 * width)
            _draw_hop(painter, look, hops[index : index + 2], pen)
        if self.options.rule and len(ahead := self._on_curve(plot, self._ahead)) > 1:
            self._paint_next(painter, look, ahead)
        draw_dots(painter, hops[1:-1], 3 * mark_scale, theme.accent, None)
        draw_dots(
            painter, hops[:1], 8 * mark_scale, faded(theme.accent, 0.2), look.pen(theme.accent)
        )
        draw_dots(painter, hops[-1:], 5.5 * mark_scale, theme.accent, look.pen(theme.surface, 1.5))
        plot.reserve(around(here, 6, 6))
        size: TextSize = "small" if plot.area.width() < look.px(380) else "title"
        inward = -1 if weight > BEST_WEIGHT else 1
        beside = here + QPointF(inward * 4, -10) * mark_scale
        text = f"w = {figures['weight']}"
        sides: tuple[tuple[int, int], ...] = ((inward, -1), *ABOVE)
        if self._taken and not self.options.tangent:
            # The arrows take the space inside the curve, so put the label outside it, where the
            # tangent's label would be.
            beside = here + QPointF(-inward * 4, 6) * mark_scale
            sides = ((-inward, 1), (0, 1), *sides)
        plot.label(painter, beside, text, theme.accent, size, True, sides)
        if self.options.tangent:
            beside = here + QPointF(-inward * 4, 6) * mark_scale
            text = f"derivative {figures['slope']}"
            sides = (-inward, 1), (0, 1), (inward, 1)
            plot.label(painter, beside, text, theme.warm, size, True, sides)

    def _paint_stationary_points(self, painter: QPainter, look: Look) -> None:
        plot = self.plot
        flats = self._on_curve(self.plot, one_weight.flat_points(self.options.ripple))
        level = np.array([[-1, 0], [1, 0]]) * plot.area.width() / 28
        for index, place in enumerate(flats):
            name, down = ("local\nmaximum", -1) if index % 2 else ("local\nminimum", 1)
            colour = look.theme.warm
            if index == len(flats) // 2:
                name = "global minimum"
                colour = look.theme.good
            draw_line(painter, place + level, look.pen(colour, 3))
            plot.label(painter, QPointF(*place), name, colour, "title", True, ((0, down), *ABOVE))

    def _paint_next(self, painter: QPainter, look: Look, ahead: Floats) -> None:
        """Paint the next step: a horizontal arrow to the new weight, then a line to its loss."""
        mark_scale = self.plot.mark_scale
        corner = np.array([ahead[1, 0], ahead[0, 1]])
        draw_line(painter, np.stack([corner, ahead[1]]), look.pen(look.theme.violet, 1, (2, 3)))
        pen = look.pen(look.theme.violet, 1.6 * mark_scale / look.scale)
        draw_arrow(painter, look, np.stack([ahead[0], corner]), pen)
        draw_dots(
            painter, ahead[1:], 4 * mark_scale, look.theme.surface, look.pen(look.theme.accent, 1.5)
        )

    def _paint_guesses(self, painter: QPainter, look: Look) -> None:
        plot = self.guesses
        theme = look.theme
        loss = self.values()["search_loss"]
        title = "Random search\n" + (f"loss {loss}" if loss else "no guess yet")
        self._paint_curve(painter, look, plot, title)
        tries = self._on_curve(plot, self._tries)
        ring = look.pen(theme.ink, 1.2)
        draw_dots(painter, tries, 3.5 * plot.mark_scale, theme.surface, look.pen(theme.muted, 1.2))
        draw_dots(painter, tries[-1:], 3.5 * plot.mark_scale, theme.ink, ring)
        if len(best := self._on_curve(plot, self._tries.best_so_far())[-1:]):
            draw_dots(
                painter, best, 5.5 * plot.mark_scale, theme.good, look.pen(theme.surface, 1.5)
            )
            above = QPointF(best[0, 0], best[0, 1] - 5 * plot.mark_scale)
            plot.label(painter, above, "best", theme.good, bold=True, sides=ABOVE)

    def _target_at(self, point: QPointF) -> Target | None:
        curve = one_weight.curve(LEFTMOST, RIGHTMOST, 400, self.options.ripple)
        if self.plot.index_near(point, curve) is None:
            return None
        return following(lambda to: self._start_at(to.x()), point, Shape.SizeHorCursor)

    def _start_at(self, weight: float) -> None:
        self.set_options(start=round(min(max(weight, LEFTMOST), RIGHTMOST), 1))


def _draw_hop(painter: QPainter, look: Look, ends: Floats, pen: QPen) -> None:
    """Draw one step as an arrow that arcs upwards, so that it stands clear of the curve."""
    way = ends[1] - ends[0]
    length = math.dist(*ends.tolist())
    if length < look.px(8):
        return
    upwards = np.array([way[1], -way[0]]) * np.sign(way[0]) / length
    along = np.linspace(0, 1, 25)[:, None]
    arc = ends[0] + along * way + 4 * along * (1 - along) * upwards * min(length / 4, look.px(14))
    left = np.hypot(*(arc - ends[1]).T)
    neck = max(1, int((left > look.px(14)).sum()))
    draw_line(painter, arc[:neck], pen)
    draw_arrow(painter, look, np.stack([arc[neck - 1], ends[1]]), pen, short=look.px(4))
