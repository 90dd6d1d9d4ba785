"""The sweep's controls: start it, apply a value, and open the test split last."""

from functools import partial
from typing import Any

from PySide6.QtCore import QPointF

from linearlens.engine.common.progress import Progress
from linearlens.engine.data.listing import counted
from linearlens.engine.explain.sweeps import (
    STILL_FALLING,
    trial_text,
    warnings_on_best,
    warnings_on_values,
)
from linearlens.engine.explain.wording import percent
from linearlens.engine.run import Run
from linearlens.engine.settings import Span
from linearlens.engine.sweeps import Sweep, Trial, open_test
from linearlens.engine.timeline.moment import Moment
from linearlens.engine.training.length import USUAL_LENGTH
from linearlens.gui.painting.typeset import Headline, Words
from linearlens.gui.panels.base import Panel
from linearlens.gui.panels.shared.job_bar import JobBar
from linearlens.gui.panels.sweep.axis_row import AxisRow
from linearlens.gui.panels.sweep.chart import DOTTED, SweepChart
from linearlens.gui.panels.sweep.heat_map import Cells, HeatMap
from linearlens.gui.panels.sweep.plan import (
    GRID_PLANNED,
    PLANNED,
    SweepOptions,
    SweepPlan,
    plan_for,
    plan_of,
    summary_of,
)
from linearlens.gui.panels.sweep.words import opened_text, progress_text
from linearlens.gui.plots.legend import Key, Legend
from linearlens.gui.session.background import Background
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.controls import button, set_shown
from linearlens.gui.widgets.keys import ENTER_KEYS
from linearlens.gui.widgets.layouts import Stretch, extend
from linearlens.gui.widgets.pointer import Target

KINDS = {
    "k": "k",
    "learning_rate": "Learning rate",
    "l2": "L2",
    "l1": "L1",
    "features": "Features",
    "grid": "Grid",
}
OPEN_TEST = "Open the test split"


class SweepPanel(Panel[SweepOptions]):
    """Click a trial, or use Up and Down, to pick it; Apply or Enter opens it as a trained run.

    In a grid, a click on a cell opens it at once.

    Its values are best, train_accuracy, val_accuracy and test_accuracy, all of the best trial;
    first_train_accuracy and first_val_accuracy, of the first trial; baseline_accuracy; and
    diverged, a count.
    """

    help = (
        "Train once for each value of a hyperparameter, or each pair of two, and choose what "
        "does best on the validation split. Only then open the test split, once, to report "
        "that choice."
    )
    follows_run = False
    least_size = (340, 270)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.add_choice("over", "Sweep over", "The setting to try values of.", KINDS)
        tip = "L2 is the Euclidean distance, and L1 is the Manhattan distance."
        metrics = {"l1": "L1 distance", "l2": "L2 distance", "both": "Both"}
        self._metric = self.add_choice("metric", "Distance", tip, metrics)
        self.figures = Headline()
        self.legend = Legend()
        self.chart = SweepChart()
        tip = "Try each value, with the run's other settings."
        self.job = JobBar(session, session.runner(self), "Sweep", tip, plan_of, summary_of)
        tip = f"How long each trial trains. On auto, it is {USUAL_LENGTH}."
        auto = {"below": 0, "words": {"auto": 0}}
        self.epochs = self.slider("epochs", "Epochs", tip, Span(1, 100, log=True), **auto)
        self.steps = self.slider("steps", "Steps", tip, Span(10, 10_000, log=True), **auto)
        tip = "Train the picked trial as a run, on a new branch. The present run is kept."
        self.apply = button("Apply", tip, self._apply)
        tip = "Measure the best trial on examples that played no part in the choice. Do it last."
        self.open_test = button(OPEN_TEST, tip, self._open_test)
        lengths = Stretch(self.epochs, 1000), Stretch(self.steps, 1000)
        extend(self.job.row, *lengths, self.apply, self.open_test)
        self.heat_map = HeatMap(self._open_cell, self._pick_next)
        self.warning = Headline()
        self.warning_on_best = Headline()
        self.heat_map.keys |= dict.fromkeys(ENTER_KEYS, self.apply.click)
        self.axis_rows = {"across": AxisRow("Across"), "up": AxisRow("Up")}
        extend(self.body, self.figures, self.warning_on_best, self.warning, self.legend)
        extend(
            self.body,
            Stretch(self.chart),
            Stretch(self.heat_map),
            *self.axis_rows.values(),
            self.job,
        )
        for side, row in self.axis_rows.items():
            row.chosen.connect(partial(self._choose_setting, side))
            row.entered.connect(partial(self._choose_values, side))
            row.refused.connect(session.report_error)
        self.tools = [self.job]
        self.job.start_asked.connect(self._start)
        self.job.recalled.connect(self._close_earlier_choice)
        self.chart.target_at = self._target_at
        self.chart.cycled.connect(self._pick_next)
        self.chart.entered.connect(self.apply.click)
        self._test: Background[tuple[Sweep, float]] = self.background()
        self._by_hand = False

    def unavailable(self, moment: Moment) -> tuple[str, str | None] | None:
        if not len(moment.data.val):
            return "A sweep chooses on a validation split, and this data has none.", "fashion"
        return None

    @property
    def sweep(self) -> Sweep | None:
        found: Sweep | None = self.job.result
        return found if found and found.name == self.options.over else None

    @property
    def is_stale(self) -> bool:
        now = plan_for(self.session.moment, self.options)
        return self.sweep is not None and self.job.question != now

    @property
    def picked(self) -> Trial | None:
        sweep = self.sweep
        index = self.options.picked
        if sweep is None:
            return None
        return sweep.trials[index] if 0 <= index < len(sweep.trials) else sweep.best

    @property
    def _test_accuracy(self) -> float | None:
        tested = self._test.value
        return tested[1] if tested and tested[0] is self.sweep and self.options.test else None

    def values(self) -> dict[str, str | None]:
        sweep = self.sweep if self.sweep and self.sweep.finished and not self.is_stale else None
        best, first = (sweep.best, sweep.trials[0]) if sweep else (None, None)
        shares = {
            "train_accuracy": best.train_accuracy if best else None,
            "val_accuracy": best.val_accuracy if best else None,
            "baseline_accuracy": sweep.baseline_accuracy if sweep else None,
            "test_accuracy": self._test_accuracy if best else None,
            "first_train_accuracy": first.train_accuracy if first else None,
            "first_val_accuracy": first.val_accuracy if first else None,
        }
        return {
            "best": trial_text(sweep, best) if sweep and best else None,
            "diverged": str(sum(t.val_accuracy is None for t in sweep.trials)) if sweep else None,
            **{key: None if share is None else percent(share) for key, share in shares.items()},
        }

    def recall(self, memory: dict[str, Any]) -> None:
        super().recall(memory)
        self._by_hand = False

    def watched(self, moment: Moment) -> tuple[object, ...]:
        job = self.job
        may_start = job.question is None and self.session.caught_up
        return moment.data, moment.settings, moment.experiments, may_start, *job.state

    def draw(self, moment: Moment) -> None:
        job = self.job
        options = self.options
        steady = self.session.caught_up
        plan = plan_for(moment, options)
        if isinstance(job.question, SweepPlan) and job.question.over != plan.over:
            job.forget()
        sweeps = (e for e in moment.experiments if e.kind == "sweep" and e.data is moment.data)
        job.recall([each for each in sweeps if plan_of(each).over == plan.over], plan)
        if options.auto and (steady or job.question) and job.question != plan:
            self._start(by_itself=True)
        sweep = self.sweep
        stale = self.is_stale
        ready = bool(sweep and sweep.finished and sweep.best and len(moment.data.test))
        ready = ready and not stale
        if sweep and ready and options.test:
            self._test.ask(
                lambda p: (sweep, open_test(sweep, p)), (id(sweep),), title="Testing the choice"
            )
        shown = job.question if sweep and isinstance(job.question, SweepPlan) else plan
        if plan.over == "grid":
            self.heat_map.show_content(Cells(shown.axes, sweep, self.picked, stale))
            for (side, row), axis in zip(self.axis_rows.items(), plan.axes.items(), strict=True):
                row.show_axis(*axis, is_typed=bool(getattr(options, f"{side}_values")))
        else:
            chart = self.chart
            chart.picked = self.picked
            chart.test = self._test_accuracy
            chart.stale = stale
            prompt = "" if self.look.presenting else "Press Sweep to try each value"
            chart.waiting = "Working…" if job.busy else prompt
            chart.show_sweep(shown, sweep)
        self._show_controls(ready, stale)
        self._write(shown, stale)

    def _show_controls(self, ready: bool, stale: bool) -> None:
        over = self.options.over
        picked = self.picked
        px = self.look.px
        self.offer(self._metric, over == "k")
        sweep = self.sweep
        is_grid = over == "grid"
        results = sweep is not None and not (stale or self.job.busy)
        settable = over != "k" and not self.job.busy and (self.width() > px(520) or not results)
        set_shown(self.epochs, settable and not is_grid)
        set_shown(self.steps, settable and is_grid)
        for widget in (self.chart, self.legend):
            set_shown(widget, not is_grid)
        set_shown(self.heat_map, is_grid)
        for row in self.axis_rows.values():
            set_shown(row, is_grid and not self.look.presenting)
        self.apply.setVisible(results and over != "k")
        usable = results and over != "k" and picked is not None and picked.diverged_at is None
        self.apply.setEnabled(usable)
        text = f"Apply {trial_text(sweep, picked)}" if sweep and picked else "Apply"
        others = px(420 if settable else 170)
        fits = self.look.text_width(text + OPEN_TEST) + others < self.width()
        self.apply.setText(text if fits else "Apply")
        self.open_test.setVisible(ready and not self.job.busy)
        self.open_test.setEnabled(self._test_accuracy is None)

    def _write(self, plan: SweepPlan, stale: bool) -> None:
        sweep = self.sweep
        theme = self.look.theme
        figures = self.values()
        examples = counted(sweep.train_count, "training example") if sweep else "the training split"
        keys = [
            Key("training", theme.accent, "dot", tip=f"Accuracy on {examples}."),
            Key("validation", theme.warm, "ring", tip="Accuracy on examples never trained on."),
        ]
        if plan.over == "features":
            keys = [key._replace(shape="patch") for key in reversed(keys)]
        elif self._test_accuracy is not None:
            keys.append(Key("test", theme.violet, "dot", tip="For the best trial only."))
        if len(plan.metrics) > 1:
            keys += [Key("L1", theme.ink, dashes=DOTTED), Key("L2", theme.ink)]
        self.legend.show_keys(keys)
        current = None if stale else sweep
        is_grid = plan.over == "grid"
        _warn(self.warning_on_best, warnings_on_best(current) if current else [])
        _warn(self.warning, warnings_on_values(current) if current and is_grid else [])
        if figures["best"]:
            best = Words(f"Best: {figures['best']}   ", bold=True)
            val = Words(f"Validation {figures['val_accuracy']}", "warm", True)
            test = [Words(f"   Test {figures['test_accuracy']}", "violet", True)]
            test = test if figures["test_accuracy"] else []
            baseline = Words(f"   Baseline {figures['baseline_accuracy']}", "muted")
            self.figures.show_pieces(
                [best, val, *test, baseline], [val, *test, baseline], [val, *test]
            )
        elif stale:
            same = plan.data is self.session.moment.data
            cause = "the settings have changed" if same else "the data has changed"
            texts: tuple[str, ...] = f"Out of date: {cause}. Sweep again.", f"Out of date: {cause}."
            self.figures.show_pieces(*([Words(text, "bad", True)] for text in texts))
        else:
            texts = progress_text(plan, sweep, self.job.busy)
            self.figures.show_pieces(*([Words(text, "muted")] for text in texts))

    def _choose_setting(self, side: str, name: str) -> None:
        now = self.options
        other = "up" if side == "across" else "across"
        if name == getattr(now, other):
            swapped = {"across_values": now.up_values, "up_values": now.across_values}
            self.set_options(across=now.up, up=now.across, **swapped)
        elif name != getattr(now, side):
            self.set_options(**{side: name, f"{side}_values": ()})

    def _choose_values(self, side: str, values: tuple[Any, ...]) -> None:
        self._binding(f"{side}_values")[1](values)

    def _start(self, by_itself: bool = False) -> None:
        for row in self.axis_rows.values():
            row.field.finish()
        # What the user picked or opened was for the last sweep, and does not carry over.
        if self._by_hand or not by_itself:
            self.set_options(picked=-1, test=False)
        self._by_hand = False
        self._test.clear()
        moment = self.session.moment
        plan = plan_for(moment, self.options)
        planned = GRID_PLANNED if plan.over == "grid" else PLANNED
        options = self.options.model_dump(mode="json", include=planned)
        self.job.start(plan, plan.work(moment), options, by_itself)

    def _close_earlier_choice(self) -> None:
        """When another sweep is shown, reset the user's picked trial and close the test split."""
        if self._by_hand:
            self._by_hand = False
            self.set_options(picked=-1, test=False)

    def _target_at(self, point: QPointF) -> Target | None:
        index = self.chart.trial_at(point)
        return None if index is None else Target(press=partial(self._choose, index))

    def _pick_next(self, by: int) -> None:
        if trials := self.sweep and self.sweep.trials:
            now = next((i for i, trial in enumerate(trials) if trial is self.picked), 0)
            step = -by if self.options.over == "features" else by
            self._choose((now + step) % len(trials))

    def _open_cell(self, index: int) -> None:
        self._choose(index)
        self._apply()

    def _choose(self, index: int) -> None:
        self._by_hand = True
        self.set_options(picked=index)

    def _apply(self) -> None:
        sweep = self.sweep
        trial = self.picked
        session = self.session
        if not (sweep and trial):
            return

        def train(run: Run, progress: Progress) -> None:
            run.open_trial(trial, progress)
            text = opened_text(trial_text(sweep, trial), trial, run.evaluate())
            session.post(lambda: session.notify(text))

        session.pause_and_do(train, "Training the trial", kind="trial")

    def _open_test(self) -> None:
        self._by_hand = True
        self._test.retry()
        self.set_options(picked=-1, test=True)
        self.refresh()


def _warn(line: Headline, warnings: list[str]) -> None:
    line.setVisible(bool(warnings))
    if warnings:
        short_warnings = [f"{each.partition(':')[0].removesuffix('.')}." for each in warnings]
        versions = " ".join(warnings), " ".join(short_warnings), warnings[0], short_warnings[0]
        # A sweep is often kept short on purpose, so this warning alone is not shown in red.
        colour = "muted" if warnings == [STILL_FALLING] else "bad"
        line.show_pieces(*([Words(text, colour)] for text in versions))
