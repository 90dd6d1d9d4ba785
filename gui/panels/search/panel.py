"""Random search on the loaded data, beside the run's gradient descent, for the same work.

Search starts it, and Stop keeps the tries so far. Click a template to select its class.
"""

import math
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field
from PySide6.QtGui import QPainter

from linearlens.engine.analysis.passes import descent_curve
from linearlens.engine.common.arrays import Floats
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.data.listing import counted
from linearlens.engine.explain.wording import fixed, percent, significant
from linearlens.engine.search import MOST_TRIES, Search, random_search
from linearlens.engine.settings import DESCENT_SETTINGS, Span
from linearlens.engine.timeline.experiment import Experiment
from linearlens.engine.timeline.moment import Moment
from linearlens.engine.training.evaluation import Evaluation
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.panels.search.template_rows import TemplateRows
from linearlens.gui.panels.shared.job_bar import JobBar
from linearlens.gui.plots.legend import Key, Legend
from linearlens.gui.plots.marks import CachedLayer, draw_dots, draw_line
from linearlens.gui.plots.plot import Plot
from linearlens.gui.plots.steady_range import SteadyRange
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look, faded
from linearlens.gui.widgets.layouts import Stretch, extend

MOST_DOTS = 1000
MOST_LINE_POINTS = 80
WORK = (
    "Work is counted in passes over the training set: 1 for a random try, and 2 for an epoch of "
    "gradient descent, which also computes gradients.",
    "Passes over the training set: 1 a try, 2 an epoch of descent.",
    "A try is 1 pass; an epoch of descent is 2.",
)


class SearchOptions(PanelOptions):
    show: Literal["loss", "accuracy"] = Field(default="loss", description="What is plotted.")
    tries: int = Field(default=1000, ge=1, le=MOST_TRIES, description="How many guesses to make.")
    templates: bool = Field(default=True, description="Show both methods' weights as pictures.")
    auto: bool = Field(default=False, description="Search without waiting for the button.")


class SearchRequest(NamedTuple):
    data: Dataset
    settings: dict[str, object]
    tries: int

    def fits(self, moment: Moment) -> bool:
        """Whether the search used this run's data and features, so that the two can be compared."""
        inputs = ("features", "pixel_range")
        same = all(self.settings[name] == getattr(moment.settings, name) for name in inputs)
        return same and self.data is moment.data


class SearchPanel(Panel[SearchOptions]):
    help = (
        "Random search guesses every weight at once and keeps the guess with the lowest loss. "
        "Gradient descent follows the gradient, and gets much further with far less work."
    )
    least_size = (320, 260)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        tip = "Both are on the training set. Random search keeps the guess with the lowest loss."
        self.add_choice("show", "Show", tip, {"loss": "Loss", "accuracy": "Accuracy"})
        self.add_switch("templates", "Templates", "Each method's weights, as pictures.")
        self.legend = Legend(3)
        self.plot = Plot("work, in passes")
        self.template_rows = TemplateRows(self.pick_class)
        self.plot.x_axis.log = True
        self.plot.overlay = self._paint
        tip = "Guess weights at random, and keep the best guess."
        self.job = JobBar(session, session.runner(self), "Search", tip, _question_of, _summary_of)
        self.tools = [self.job]
        self.job.start_asked.connect(self._start)
        self.tries = self.slider("tries", "Tries", "How many guesses.", Span(10, 10_000, log=True))
        self.job.row.addWidget(self.tries, stretch=1000)
        extend(self.body, self.legend, Stretch(self.plot), self.template_rows, self.job)
        self._still = CachedLayer(self.plot)
        self._heights = SteadyRange(slack=0.05)
        self._descent: Floats = np.empty((0, 2))
        self._plotted = Watch()
        self._stale = False

    @property
    def search(self) -> Search | None:
        asked = self.job.question
        same = isinstance(asked, SearchRequest) and asked.fits(self.session.moment)
        return self.job.result if same else None

    def values(self) -> dict[str, str | None]:
        search = self.search
        moment = self.session.moment
        passes = descent_curve(moment, "total_loss").x
        return {
            "tries": f"{len(search.losses):,}" if search else None,
            "passes": significant(passes[-1] if len(passes) else 0),
            **_figures("search", search.evaluation if search else None),
            **_figures("run", moment.evaluation),
        }

    def watched(self, moment: Moment) -> tuple[object, ...]:
        return moment, self.session.caught_up, *self.job.state

    def draw(self, moment: Moment) -> None:
        options = self.options
        job = self.job
        question = _question_for(moment, options.tries)
        if isinstance(job.question, SearchRequest) and not job.question.fits(moment):
            job.forget()
        searches = (each for each in moment.experiments if each.kind == "search")
        job.recall([each for each in searches if _question_of(each).fits(moment)], question)
        if options.auto and job.question != question and self.session.caught_up:
            self._start(by_itself=True)
        search = self.search
        asked = self.job.question
        self._stale = isinstance(asked, SearchRequest) and asked.settings != question.settings
        shown = options, self.look, self.size(), search, self._stale, self.job.busy, moment.inputs
        if self._plotted.changed(*shown, moment.evaluation, len(moment.branch.evaluations)):
            self._draw_plot(moment, search)
        template_rows = self.template_rows
        template_rows.inputs = moment.inputs
        template_rows.klass = self.session.selection.klass
        template_rows.rows = search.params if search else None, moment.params
        template_rows.setFixedHeight(
            min(self.height() * 3 // 10, self.width() // 4 + self.look.px(16))
        )
        template_rows.setVisible(options.templates and self.height() >= self.look.px(340))
        template_rows.update()

    def _start(self, by_itself: bool = False) -> None:
        moment = self.session.moment
        tries = self.options.tries
        self.job.start(
            _question_for(moment, tries),
            lambda progress, report: random_search(
                moment.inputs, moment.settings, tries, progress=progress, report=report
            ),
            {"tries": tries},
            by_itself,
        )

    def _draw_plot(self, moment: Moment, search: Search | None) -> None:
        plot = self.plot
        theme = self.look.theme
        figures = self.values()
        of_loss = self.options.show == "loss"
        curve = descent_curve(moment, "total_loss" if of_loss else "train_accuracy")
        kept = np.unique(np.geomspace(1, max(1, len(curve.x)), MOST_LINE_POINTS).round()) - 1
        self._descent = np.column_stack([np.log10(curve.x), curve.y])[
            kept.astype(int)[: len(curve.x)]
        ]
        stale = ("The settings have changed since this search. Search again.", "Out of date.")
        self.set_note(*(stale if self._stale else ()))
        self.set_small_print(*(() if self._stale else WORK))
        self.tries.setVisible(not self.job.busy)
        guesses = counted(len(search.losses), "guess") if search else ""
        guessed = f"lowest loss of {guesses}" if search else "random search"
        keys = []
        run = (
            f"descent to step {moment.evaluation.iteration:,}"
            if len(curve.x) and moment.evaluation
            else "descent"
        )
        for name, who, colour in (
            (guessed, "search", theme.warm),
            (run, "run", theme.accent),
        ):
            loss = figures[f"{who}_loss"]
            right = figures[f"{who}_accuracy"]
            text = f"{name}: loss {loss}, {right} correct" if loss else name
            keys.append(Key(text, colour, dashes=(3, 2) if who == "search" else ()))
        if search and self.width() > self.look.px(700):
            keys.append(Key("each guess", theme.warm, "dot"))
        self.legend.show_keys(keys)
        plot.grid = bool(search or len(curve.x))
        plot.y_axis.title = "total loss" if of_loss else "training accuracy"
        plot.y_axis.percent = not of_loss
        tries = max(self.options.tries, len(search.losses) if search else 0, 10)
        ends = np.append(self._descent[:, 0], (-1, math.log10(tries)))
        peak = max(curve.y.max(initial=0), np.median(search.losses) * 1.2 if search else 0)
        top = self._heights.follow(0.0, float(peak) or 1.0)[1] if of_loss else 1.02
        plot.set_range((ends.min() - 0.08, math.ceil(ends.max() * 4) / 4 + 0.1), (-0.02 * top, top))
        plot.refresh()

    def _paint(self, painter: QPainter, look: Look) -> None:
        plot = self.plot
        search = self.search
        if search:
            key = search, self.options.show, self._stale
            self._still.paint(painter, key, lambda still: self._paint_search(still, look, search))
        line = plot.to_pixels(*self._descent.T)
        draw_line(painter, line, look.pen(look.theme.accent, 2))
        draw_dots(painter, line[-1:], look.px(4), look.theme.accent, look.pen(look.theme.surface))
        if look.presenting:
            return
        if not (search or self.job.busy or len(line)):
            plot.hint(painter, "Press Search, and Space to train")
        elif not len(line):
            corner = plot.area.bottomLeft() if self.options.show == "loss" else plot.area.topLeft()
            sides = (1, -1), (1, 1)
            plot.label(painter, corner, "Press Space to train", look.theme.accent, sides=sides)

    def _paint_search(self, painter: QPainter, look: Look, search: Search) -> None:
        of_loss = self.options.show == "loss"
        colour = look.theme.warm
        each = search.losses if of_loss else search.accuracies
        best = search.best_losses if of_loss else search.best_accuracies
        passes = np.log10(np.arange(1, len(each) + 1))
        painter.save()
        painter.setClipRect(self.plot.area)
        painter.setOpacity(0.4 if self._stale else 1)
        dots = self.plot.to_pixels(passes, each)[:: math.ceil(len(each) / MOST_DOTS)]
        draw_dots(painter, dots, 1.8 * look.scale, faded(colour, 0.25), None)
        turns = np.unique([0, *np.flatnonzero(np.diff(best)) + 1, len(best) - 1])
        stairs = self.plot.to_pixels(passes[turns].repeat(2)[1:], best[turns].repeat(2)[:-1])
        draw_line(painter, stairs, look.pen(colour, 2, (3, 2)))
        end = self.plot.to_pixels(passes[-1], best[-1])
        draw_dots(painter, end, look.px(4), colour, look.pen(look.theme.surface))
        painter.restore()


def _question_for(run: Moment | Experiment, tries: int) -> SearchRequest:
    settings = {name: value for name, value in run.settings if name not in DESCENT_SETTINGS}
    return SearchRequest(run.data, settings, tries)


def _question_of(experiment: Experiment) -> SearchRequest:
    return _question_for(experiment, experiment.options.get("tries", experiment.size))


def _summary_of(experiment: Experiment) -> str:
    assert isinstance(experiment.outcome, Search)
    loss = fixed(experiment.outcome.evaluation.total_loss)
    return f"loss {loss} in {counted(experiment.size, 'guess')}"


def _figures(who: str, result: Evaluation | None) -> dict[str, str | None]:
    return {
        f"{who}_loss": fixed(result.total_loss) if result else None,
        f"{who}_accuracy": percent(result.train.accuracy) if result else None,
        f"{who}_val_accuracy": percent(result.val.accuracy) if result and result.val else None,
    }
