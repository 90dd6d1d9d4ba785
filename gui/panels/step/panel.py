"""The step inspector: picks the phase, example and weight to show, and can advance by itself."""

from functools import partial

from pydantic import Field
from PySide6.QtCore import QEvent, QTimer

from linearlens.engine.analysis.examples import Example
from linearlens.engine.analysis.step import Explanation, GradientCheck, usual_column
from linearlens.engine.explain import step_working as working
from linearlens.engine.explain.arithmetic import Line
from linearlens.engine.explain.wording import significant
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.panels.shared.next_step import next_step
from linearlens.gui.panels.step.diagrams import Focus
from linearlens.gui.panels.step.figure import Show, StepContent, StepFigure
from linearlens.gui.panels.step.finite_difference import (
    FiniteDifference,
    FiniteDifferencePlot,
    finite_difference,
)
from linearlens.gui.panels.step.one_example import OneExample
from linearlens.gui.panels.step.phase_row import PhaseRow
from linearlens.gui.session.background import Background
from linearlens.gui.session.phases import PHASES, next_phase
from linearlens.gui.session.selection import Phase
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.layouts import Stretch, extend

# The finite difference of a batch with more scores than this goes in the background.
QUICK_SCORES = 20_000
VALUES = (
    "step",
    "phase",
    "class",
    "weight",
    "batch_size",
    "old_value",
    "data_gradient",
    "penalty_gradient",
    "gradient",
    "finite_difference",
    "rate",
    "new_value",
    "loss_before",
    "loss_after",
    "chord",
    "error",
)


class StepOptions(PanelOptions):
    auto: bool = Field(default=False, description="Walk through the phases, step after step.")
    seconds: float = Field(
        default=3.0, ge=0.05, le=60, description="How long the automatic walk shows each phase."
    )
    show: Show = Field(
        default="all",
        description="Everything, or only each phase’s pictures, the gradient’s picture, that "
        "picture with the gradient check, or (`nudge`) a plot of one weight’s "
        "numerical gradient.",
    )
    one_example: bool = Field(
        default=False, description="Show the gradient of the selected example alone."
    )
    nudge: float = Field(
        default=0.01, ge=1e-6, le=100, description="The step h of that plot’s finite difference."
    )


class StepPanel(Panel[StepOptions]):
    """Explains the step that is about to be taken, in the phase that the selection names.

    Click a phase, a thumbnail, a class or a pixel of a template to pick it. Up and Down change the
    class; Shift and an arrow move along the batch or, in the last two phases, the weights; Enter
    picks the bias.
    """

    help = (
        "The next step of training, with every number filled in. Press I for the next phase, and "
        "click a template to follow one weight."
    )
    least_size = (340, 290)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.add_command(
            "Next", "The next phase. After the update, the step is taken.", self._advance
        )
        self.add_switch("auto", "Auto", "Walk through the phases by itself, step after step.")
        self.add_choice(
            "seconds",
            "Pace",
            "How long the automatic walk shows each phase.",
            {6.0: "Slow", 3.0: "Medium", 1.0: "Fast"},
            in_header=False,
        )
        tip = "The gradient of the selected example alone. Click one in any panel."
        self.add_switch("one_example", "One example", tip)
        self.example = OneExample(session)
        self.row = PhaseRow()
        self.figure = StepFigure()
        self.plot = FiniteDifferencePlot()
        extend(self.body, self.row, Stretch(self.figure), Stretch(self.plot))
        extend(self.body, Stretch(self.example.widget))
        self.row.chosen.connect(self._choose)
        self.figure.picked.connect(lambda picks: session.select(**picks))
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self._advance)
        self.options_changed.connect(self._start_walk)
        self._next_step = self.background()
        self._check: Background[GradientCheck] = self.background()
        self._difference: Background[FiniteDifference] = self.background()

    def watched(self, moment: Moment) -> tuple[object, ...]:
        return moment.state, moment.divergence

    def draw(self, moment: Moment) -> None:
        selection = self.session.selection
        show = self.options.show
        self.example.widget.setVisible(self.options.one_example)
        if self.options.one_example:
            self._draw_one_example(moment)
            return
        self.row.show_phase(selection.phase)
        self.row.setVisible(phased := show in ("all", "pictures"))
        self.figure.setVisible(show != "nudge")
        self.plot.setVisible(show == "nudge")
        if self.options.auto and (self.session.playing or moment.divergence):
            self.set_options(auto=False)
        explanation = next_step(self._next_step, moment, self.session.playing)
        if explanation is None:
            self.figure.show_page(None)
            self.set_note("Working out the next step…")
            return
        row = selection.row if selection.split == "train" else None
        place = explanation.place_of(row, selection.label(moment))
        if selection.phase and explanation.state is moment.state and not self.session.playing:
            # Select this example, so that the other panels show the same one.
            self.session.select(split="train", row=int(explanation.step.rows[place]))
            selection = self.session.selection
        klass = selection.class_in_focus(moment)
        column = selection.column
        if column is None:
            column = usual_column(explanation.inputs, explanation.settings, klass)
        phase = selection.phase or PHASES[0]
        focus = Focus(place, klass, column)
        phase = phase if phased else "gradient"
        quick = explanation.step.scores.size <= QUICK_SCORES
        check = partial(explanation.check, klass, column)
        self._check.ask(lambda _: check(), (explanation, klass, column), quick=quick)
        if show == "nudge":
            asked = explanation, klass, column, self.options.nudge
            self._difference.ask(lambda _: finite_difference(*asked), asked, quick=quick)
        self.plot.show_difference(self._difference.value if show == "nudge" else None)
        lines = self._lines(explanation, phase, focus)
        self.figure.show_page(StepContent(explanation, phase, focus, lines, show))
        self._describe(explanation, phase, focus)

    def _draw_one_example(self, moment: Moment) -> None:
        for part in (self.row, self.figure, self.plot):
            part.hide()
        self.figure.show_page(None)
        self.body.activate()
        self.set_note(self.example.draw(moment))

    def values(self) -> dict[str, str | None]:
        if (page := self.figure.page) is None:
            return dict.fromkeys(VALUES)
        explanation = page.explanation
        place, klass, column = page.focus
        step = explanation.step
        at = (klass, column)
        after = explanation.after
        check = self._check.value
        plotted = self.plot.difference
        numbers = {
            "old_value": explanation.state.params[at],
            "data_gradient": step.data_gradient[at],
            "penalty_gradient": explanation.penalty_gradient[at],
            "gradient": step.gradient[at],
            "finite_difference": check.numerical if check else None,
            "rate": explanation.state.rate,
            "new_value": step.after.params[at] if after else None,
            "loss_before": explanation.before.total,
            "loss_after": after.total if after else None,
            "chord": plotted.slope if plotted else None,
            "error": explanation.slopes[place, klass],
        }
        values: dict[str, str | None] = {
            "step": f"{explanation.state.iteration:,}",
            "phase": page.phase,
            "class": explanation.inputs.data.class_names[klass],
            "weight": explanation.inputs.name_of(column),
            "batch_size": f"{len(explanation.labels):,}",
        }
        for name, number in numbers.items():
            values[name] = None if number is None else significant(float(number), 4)
        return values

    def showEvent(self, event: QEvent) -> None:
        super().showEvent(event)
        self._start_walk()

    def hideEvent(self, event: QEvent) -> None:
        self.timer.stop()
        # Moving a panel hides it for an instant, which must not clear a lesson's phase.
        QTimer.singleShot(0, self, self._clear_if_hidden)

    def _lines(self, explanation: Explanation, phase: Phase, focus: Focus) -> list[Line]:
        place, klass, column = focus
        if self.options.show in ("pictures", "gradient"):
            return []
        if phase == "batch":
            return working.batch_lines(explanation)
        if phase == "scores":
            return working.scores_lines(explanation, place, klass, column)
        if phase == "loss":
            return working.loss_lines(explanation, place)
        gradient = working.gradient_lines(explanation, klass, column)
        check = working.check_line(self._check.value)
        if self.options.show == "check":
            return [
                *(gradient if explanation.penalty_gradient[klass, column] else gradient[:1]),
                check,
            ]
        if phase == "gradient":
            return [working.coefficient_line(explanation, place, klass), *gradient, check]
        # The gradient's lines are only a reminder here, so they are the first to be left out.
        recap = [line._replace(rank=line.rank + 3) if line.title else line for line in gradient]
        return [*recap, check._replace(rank=6), *working.update_lines(explanation, klass, column)]

    def _describe(self, explanation: Explanation, phase: Phase, focus: Focus) -> None:
        step = f"Step {explanation.state.iteration:,} → {explanation.state.iteration + 1:,}"
        if explanation.state.change.recording:
            step = f"The reference’s step from your weights at {explanation.state.iteration:,}"
        name = explanation.inputs.data.class_names[focus.klass]
        weight = explanation.inputs.name_of(focus.column)
        if phase in ("gradient", "update"):
            details = [f"the weight w of {name}, {weight}", f"{name}, {weight}", weight]
        elif phase == "batch":
            details = [f"a batch of {len(explanation.labels):,}"]
        else:
            title = Example("train", int(explanation.step.rows[focus.place])).title(
                explanation.inputs.data
            )
            place = f"example {focus.place + 1:,} of the batch’s {len(explanation.labels):,}"
            details = [f"{title}, {place}", title]
        self.set_note(*(f"{step} · {detail}" for detail in details), step)

    def _choose(self, phase: Phase) -> None:
        self.session.pause()
        self.session.select(phase=phase)
        self._start_walk()

    def _advance(self) -> None:
        # Wait for a slow step to finish, so that more steps do not queue up behind it.
        if self.session.caught_up or not self.options.auto:
            next_phase(self.session)
        self._start_walk()

    def _start_walk(self) -> None:
        if not (self.options.auto and self.isVisible()):
            self.timer.stop()
            return
        self.session.pause()
        self.session.select(phase=self.session.selection.phase or PHASES[0])
        self.timer.start(round(self.options.seconds * 1000))

    def _clear_if_hidden(self) -> None:
        # If the whole window is hidden, keep the phase: a lesson sets it before the window first
        # shows.
        if self.window().isVisible() and not self.isVisible():
            self.session.select(phase=None)
