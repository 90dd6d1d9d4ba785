"""The loss curve's panel: its axis ranges, its reference marks and its pointer handling."""

from itertools import pairwise, product

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from linearlens.engine.common.arrays import Floats
from linearlens.engine.explain.wording import (
    branch_labels,
    change_text,
    fixed,
    percent,
    significant,
)
from linearlens.engine.model.imbalance import is_imbalanced, shown_baseline
from linearlens.engine.timeline.curves import chance_loss, iteration_at
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.canvas import draw_segment
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.base import Panel
from linearlens.gui.panels.curve.labels import paint_names, space_for
from linearlens.gui.panels.curve.lines import Y_TITLES, CurveLine, CurveOptions, lines_of
from linearlens.gui.panels.curve.time_axis import TimeAxis
from linearlens.gui.panels.curve.wrong_step_mark import WrongStepMark
from linearlens.gui.plots.legend import Legend
from linearlens.gui.plots.marks import draw_dots, draw_trace
from linearlens.gui.plots.plot import Plot
from linearlens.gui.plots.steady_range import SteadyRange
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look, TextSize, faded
from linearlens.gui.widgets.layouts import Stretch, extend
from linearlens.gui.widgets.option_bar import Switch
from linearlens.gui.widgets.pointer import Target, following

SHORTEST_VIEW_STEPS = 10
# A log axis cannot show 0, so losses are clipped at this fraction of the peak or of the
# chance-level loss, whichever is smaller.
LOG_FLOOR = 1e-6
# Other runs can stretch the y axis to at most this multiple of the current run's peak.
HEADROOM = 4
# A log axis spans at least this ratio, so that a small fall in loss looks small.
LEAST_FALL = 5
# The space for the label of the topmost mark, as a share of the axis.
SPACE_ABOVE = 0.08
# In fast play, redraw once the lines have grown by this many pixels at scale 1, which is about
# their thickness.
LEAST_GROWTH = 2
# Between evaluations only the faint batch-loss line grows, so a redraw can wait for more growth.
LEAST_BATCH_GROWTH = 8


class CurvePanel(Panel[CurveOptions]):
    help = (
        "How the loss falls as training goes on. Click the curve to go back to that step, and "
        "pin a run to compare it with the next."
    )
    phases = ("loss",)
    least_size = (270, 170)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.legend = Legend()
        self.plot = Plot()
        # Whether some line, other than the batch loss, falls below the floor of a log axis.
        self._reaches_zero = False
        self.add_choice(
            "show",
            "Show",
            "The data loss; the data loss and the regularization loss, with their total; or the "
            "accuracy.",
            {"loss": "Loss", "parts": "Total", "accuracy": "Accuracy"},
        )
        tip = "Equal heights mean equal ratios of loss."
        self._log = Switch("Log", tip, lambda: self._is_log, lambda on: self.set_options(log=on))
        self.bar.add(self._log, True)
        self._log_time = Switch(
            "Log time",
            "Gives the first steps, where the loss falls fastest, as much space as the rest.",
            lambda: self._time_axis(session.moment).log,
            lambda on: self.set_options(log_time=on),
        )
        self.bar.add(self._log_time, False)
        self.add_choice(
            "against",
            "Against",
            "Steps count weight updates. Epochs and examples seen count how much data was used.",
            {"steps": "Steps", "epochs": "Epochs", "examples": "Examples seen"},
        )
        self.add_switch(
            "training_only", "Training only", "One line for each run, to compare them.", False
        )
        extend(self.body, self.legend, Stretch(self.plot))
        self.lines: list[CurveLine] = []
        # Each line in pixels, as last painted.
        self._traces: list[Floats] = []
        self._subject = Watch()
        self._plotted = Watch()
        self._labelled = Watch()
        self._names: dict[int, str] = {}
        # The width and text size of the names at the lines' ends, or None if the legend has them.
        self._naming: tuple[float, TextSize] | None = None
        self._chance_inputs = Watch()
        self.chance_level = 0.0
        # With classes of unequal size, the accuracy to beat is the majority-class baseline.
        self._is_baseline = False
        self._x_range = SteadyRange(slack=0.5)
        self._y_range = SteadyRange(slack=0.04)
        self._peak = 1.0
        self.time = self._time_axis(session.moment)
        self._marks: dict[float, float] = {}
        self.plot.backdrop = self._paint_marks
        self.plot.underlay = self._paint_lines
        self.plot.overlay = self._paint_cursor
        self.wrong_step = WrongStepMark(session)
        self.plot.target_at = self._target_at
        self.plot.navigation.moved.connect(self.refresh)
        self.plot.hovered.connect(lambda _: self.plot.refresh())

    def watched(self, moment: Moment) -> tuple[object, ...] | None:
        """What a redraw depends on.

        In fast play, it changes only when the lines have grown enough to see.
        """
        readout_tick = self.session.readout_tick
        if readout_tick is None or self._x_range.is_gliding or self._y_range.is_gliding:
            return None
        now = self.time.pixel(self.time.time_of(moment.state))
        only_batch_grows = not moment.is_measured and moment.iteration == moment.length
        growth = self.look.px(LEAST_BATCH_GROWTH if only_batch_grows else LEAST_GROWTH)
        return moment.inputs, moment.state.change, readout_tick, now // growth

    def draw(self, moment: Moment) -> None:
        options = self.options
        plot = self.plot
        self.offer(self._log, options.show != "accuracy")
        self.time = self._time_axis(moment)
        if self._subject.changed(options, self.time, moment.branch.path[0]):
            self._log_time.show_value()
            self._x_range.forget()
            self._y_range.forget()
        if self._chance_inputs.changed(options.show, moment.data, moment.settings):
            is_loss = options.show != "accuracy"
            chance = 1 / len(moment.data.class_names)
            self._is_baseline = not is_loss and is_imbalanced(moment.data)
            chance = shown_baseline(moment.data) if self._is_baseline else chance
            self.chance_level = chance_loss(moment.settings, moment.data) if is_loss else chance
        runs = moment.branch, moment.others, moment.stopped
        layout = self.look, self.body_area.size(), plot.navigation.is_zoomed
        if self._plotted.changed(options, moment.data, *layout, *runs):
            self._draw_lines(moment)
        measure = Y_TITLES[options.show]
        self.header.set_title("Accuracy" if measure == "accuracy" else self.accessibleName())
        plot.y_axis.title = f"{measure} (log scale)" if self._is_log else measure
        plot.y_axis.shorter_titles = (measure,)
        plot.y_axis.percent = options.show == "accuracy"
        plot.y_axis.log = self._is_log
        self._follow(moment)
        plot.refresh()
        self._marks = self.time.epoch_marks(moment.branch)
        plot.backdrop_key = self._marks, self.chance_level, moment.branch.changes[-1]

    @property
    def _is_log(self) -> bool:
        show = self.options.show
        log = self.options.log
        if log is None:
            return show == "loss" and not self._reaches_zero
        return log and show != "accuracy"

    def _time_axis(self, moment: Moment) -> TimeAxis:
        # Use the smallest batch size shown, so that the axis is the same whichever run is current.
        batch = min(branch.changes[0].settings.batch_size for branch in moment.shown)
        log = self.options.log_time
        if log is None:
            # A change made late in a run would be squeezed on a log axis.
            log = len(moment.branch.changes) == 1
        data = moment.data
        return TimeAxis(self.plot, data, self.options.against, min(batch, len(data.train)), log)

    def _draw_lines(self, moment: Moment) -> None:
        shown = moment.shown
        look = self.look
        if self._labelled.changed(*((b.number, b.name, b.changes[-1]) for b in shown)):
            self._names = dict(zip((b.number for b in shown), branch_labels(shown), strict=True))
        self.lines = lines_of(moment, self.options, look, self._names)
        keys = [line.key for line in self.lines]
        lows = (line.curve.y.min(initial=1) for line in self.lines if line.width)
        was_log = self._is_log
        self._reaches_zero = min(lows) < LOG_FLOOR * self.chance_level or not self.chance_level
        if was_log != self._is_log:
            self._y_range.forget()
            self._log.show_value()
        # Estimate the space, because the plot's real area depends on whether there is a legend.
        space = QRectF(self.body_area.rect()).adjusted(look.px(45), 0, 0, -look.px(40))
        # In a zoom the lines may end out of sight, so the legend names them.
        self._naming = None if self.plot.navigation.is_zoomed else space_for(look, keys, space)
        self.legend.show_keys([] if self._naming else keys)
        peaks = [(line.branch, line.curve.y.max(initial=0)) for line in self.lines]
        own = max(peak for number, peak in peaks if number == moment.branch.number)
        if moment.racers:
            peaks = [each for each in peaks if each[0] not in moment.stopped] or peaks
            own = min(peak for _, peak in peaks)
        # Another run that diverged goes off the top of the plot, instead of flattening this one.
        self._peak = min(max(peak for _, peak in peaks), own * HEADROOM or np.inf) or 1.0

    def _heights(self, values: Floats) -> Floats:
        """Convert values to y coordinates: clip extreme ones and, on a log axis, take the log."""
        values = np.minimum(values, self._peak * HEADROOM**2)
        # The floor cannot come from the peak alone: after divergence, it would lie above the first
        # losses.
        floor = min(self._peak, self.chance_level or self._peak) * LOG_FLOOR
        return np.log10(np.maximum(values, floor)) if self._is_log else values

    def _follow(self, moment: Moment) -> None:
        """Set the axes' ranges to fit the lines and their names."""
        glide = self.session.playing
        least = self.time.after(SHORTEST_VIEW_STEPS)
        drawn = [line.curve for line in self.lines if len(line.curve.x)]
        end = max([least, self.time.time_of(moment.state), *(curve.x[-1] for curve in drawn)])
        # Leave out the batch line: one batch with no loss would stretch a log axis for no gain.
        lows = [line.curve.y.min() for line in self.lines if line.width and len(line.curve.y)]
        lows += [self.options.lowest] if self.options.lowest else []
        top = max(self._peak, self.chance_level)
        # During play, leave space to grow into, so that the axes seldom move.
        self._x_range.slack = (1.5 if self.time.log else 0.3) if glide else 0.0
        if self.options.show == "accuracy":
            heights = 0.0, 1.03
        elif self._is_log:
            low, high = self._heights(np.array([min([top / LEAST_FALL, *lows]), top]))
            heights = self._y_range.follow(low, high + (high - low) * SPACE_ABOVE, glide)
        else:
            heights = self._y_range.follow(0.0, top * (1 + SPACE_ABOVE), glide)
        end = self._x_range.follow(0.0, end, glide)[1]
        names = self._naming[0] if self._naming else self.look.px(8)
        right = self.time.place(end).item() / (1 - min(0.5, names / self.plot.area.width()))
        self.plot.set_range((-0.012 * right, right), heights)
        self.time.label(end)

    def _paint_lines(self, painter: QPainter, look: Look) -> None:
        self._traces = [
            self.plot.to_pixels(self.time.place(curve.x), self._heights(curve.y))
            for curve, *_ in self.lines
        ]
        pairs = zip(self.lines, self._traces, strict=True)
        for (curve, key, width, _), trace in sorted(pairs, key=lambda pair: pair[0].width):
            pen = look.pen(key.colour if width else faded(key.colour, 0.45), width, key.dashes)
            if not width:
                # A hairline is many times quicker to draw, and there are a thousand points.
                pen.setWidthF(max(1.0, look.scale / 2))
            # The batch line is thinned to evenly spaced steps. On a log time axis that leaves a
            # long gap after its first point, so skip that point.
            first = int(self.time.log and not width and (curve.iterations[1:2] > 1).any())
            # One point beyond each side is enough, and lines far outside are slow to draw.
            start, end = trace[:, 0].searchsorted([0, self.plot.width()])
            draw_trace(painter, trace[max(first, start - 1) : end + 1], pen)

    def _paint_marks(self, painter: QPainter, look: Look) -> None:
        area = self.plot.area
        y = self._chance_level_y()
        painter.setPen(look.pen(look.theme.axis, 1, (4, 4)))
        painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))
        self._paint_last_change(painter, look)
        for epoch, end in self._marks.items():
            x = self.time.pixel(end)
            if not area.left() <= x <= area.right():
                continue
            painter.fillRect(
                QRectF(round(x), area.top(), 1, area.height()), QColor(look.theme.line)
            )
            top = QPointF(x + look.px(3), area.top() - look.px(3))
            self.plot.label(painter, top, f"epoch {epoch:,.0f}", look.theme.muted, sides=((-1, 1),))

    def _paint_last_change(self, painter: QPainter, look: Look) -> None:
        *earlier, change = self.session.moment.branch.changes
        if earlier and self.options.against == "steps":
            foot = QPointF(self.time.pixel(change.iteration), self.plot.area.bottom())
            top = QPointF(foot.x(), self.plot.area.top())
            draw_segment(painter, top, foot, look.pen(look.theme.violet, 1, (2, 3)))
            text = change_text(earlier[-1], change)
            sides = ((1, -1), (-1, -1))
            self.plot.label(painter, foot, text, look.theme.violet, sides=sides)

    def _chance_level_y(self) -> float:
        return self.plot.to_pixel(0, self._heights(np.array(self.chance_level)).item()).y()

    def _paint_names(self, painter: QPainter, look: Look) -> None:
        plot = self.plot
        pairs = zip(self.lines, self._traces, strict=True)
        ends = [(QPointF(*trace[-1].tolist()), line.key) for line, trace in pairs if len(trace)]
        if self._naming and ends:
            paint_names(painter, plot, ends, self._naming[1])
        level = self.chance_level
        value = percent(level, 0) if self.options.show == "accuracy" else significant(level)
        text = f"baseline: {percent(level)}" if self._is_baseline else f"chance level: {value}"
        y = self._chance_level_y()
        span = np.linspace(-look.text_width(text, "small"), 0, 32) - look.px(6)
        reach = look.line_height("small") + look.px(4)

        def covered(place: tuple[float, int]) -> int:
            """How many sampled points of the lines the chance-level label would hide.

            `place` is the label's right edge, and -1 for above the chance level or 1 for below.
            """
            x, side = place
            traces = (trace.T for trace in self._traces if len(trace))
            heights = [np.interp(x + span, xs, ys, np.nan, np.nan) for xs, ys in traces]
            offsets = side * (np.array(heights) - y)
            return int(np.count_nonzero((offsets > look.px(3)) & (offsets < reach)))

        # If the chance level is near the top, label it from below, clear of the epochs' labels.
        sides = (1,) if self._marks and y < plot.area.top() + look.px(36) else (-1, 1)
        ends_at = np.linspace(plot.area.right(), plot.area.left(), 8, endpoint=False).tolist()
        places = list(product(ends_at, sides))
        # The first place is usually clear, and then the others need not be measured.
        for x, side in sorted(places, key=covered) if covered(places[0]) else places:
            if plot.label(painter, QPointF(x, y), text, look.theme.muted, sides=((-1, side),)):
                break

    def _paint_cursor(self, painter: QPainter, look: Look) -> None:
        moment = self.session.moment
        plot = self.plot
        area = self.plot.area
        x = self.time.pixel(self.time.time_of(moment.state))
        if moment.iteration < moment.length:
            future = QRectF(QPointF(x, area.top()), area.bottomRight())
            painter.fillRect(future, faded(look.theme.surface, 0.55))
            draw_segment(painter, future.topLeft(), future.bottomLeft(), look.pen(look.theme.ink))
        self.wrong_step.paint(painter, look, plot, self.time)
        self._paint_names(painter, look)
        moving = {racer.branch.number: racer.state for racer in moment.racers}
        moving[moment.branch.number] = moment.state
        for (curve, key, width, number), trace in zip(
            self.lines[::-1], self._traces[::-1], strict=True
        ):
            state = moving.get(number)
            if width and state and (index := curve.index_at(self.time.time_of(state))) is not None:
                rim = look.pen(look.theme.surface)
                draw_dots(painter, trace[[index]], look.px(4), key.colour, rim)
        if plot.hovered_at is not None and moment.length:
            self._paint_readout(painter, look, plot.hovered_at)
        elif not (look.presenting or any(branch.length for branch in moment.shown)):
            # Put the hint above or below the chance-level line, wherever there is more space.
            mark = min(max(self._chance_level_y(), area.top()), area.bottom())
            edge = area.bottom() if mark < area.center().y() else area.top()
            hints = "Press Space to train, or → for one step", "Press Space to train"
            plot.hint(painter, *hints, y=(mark + edge) / 2)

    def _paint_readout(self, painter: QPainter, look: Look, pointer: QPointF) -> None:
        moment = self.session.moment
        plot = self.plot
        step = self._iteration_under(pointer)
        rows = [f"step {step:,}"]
        write = percent if self.options.show == "accuracy" else lambda value: fixed(value, 3)
        for curve, key, *_ in self.lines:
            if (index := curve.nearest(self.time.time_at(pointer.x()))) is not None:
                at = int(curve.iterations[index])
                lag = f" (step {at:,})" if at != step else ""
                rows.append(f"{key.text}: {write(float(curve.y[index]))}{lag}")
        changes = moment.branch.changes
        rows += [
            f"changed here: {change_text(before, change)}"
            for before, change in pairwise(changes)
            if change.iteration == step
        ]
        at_pointer = plot.to_pixel(pointer.x(), pointer.y())
        painter.setPen(look.pen(look.theme.axis, dashes=(2, 3)))
        top = QPointF(at_pointer.x(), plot.area.top())
        painter.drawLine(top, QPointF(top.x(), plot.area.bottom()))
        sides = ((1, 0), (-1, 0), (0, 0))
        while rows and not plot.label(
            painter, at_pointer, "\n".join(rows), sides=sides, boxed=True
        ):
            rows.pop()

    def _target_at(self, point: QPointF) -> Target:
        pixel = self.plot.to_pixel(point.x(), point.y())
        return self.wrong_step.target_at(pixel) or following(
            lambda to: self.session.seek(self._iteration_under(to)), point
        )

    def _iteration_under(self, point: QPointF) -> int:
        moment = self.session.moment
        racing = (racer.branch for racer in moment.racers)
        longest = max((moment.branch, *racing), key=lambda branch: branch.length)
        return iteration_at(
            longest, self.time.time_at(point.x()), self.options.against, moment.data
        )
