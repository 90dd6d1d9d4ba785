"""The step inspector: which phase, example and weight are on show, and the automatic walk."""

from pydantic import Field
from PySide6.QtCore import QEvent, QTimer

from linearlens.engine.moment import Moment
from linearlens.engine.scoring.examples import Example
from linearlens.engine.stepping import working
from linearlens.engine.stepping.explain import Check, Explanation, usual_column
from linearlens.engine.wording import significant
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.panels.step.board import Page, Show, StepBoard
from linearlens.gui.panels.step.figures import Focus
from linearlens.gui.panels.step.phase_row import PhaseRow
from linearlens.gui.phases import PHASES, next_phase
from linearlens.gui.selection import Phase
from linearlens.gui.session import Session
from linearlens.gui.widgets.explainer import Explainer

# The finite difference of a batch with more scores than this goes on a lane.
QUICK_SCORES = 20_000
FIGURES = (
    *("old_value", "data_gradient", "penalty_gradient", "gradient", "finite_difference"),
    *("rate", "new_value", "loss_before", "loss_after"),
)


class StepOptions(PanelOptions):
    auto: bool = Field(default=False, description="Walk through the phases, step after step.")
    seconds: float = Field(
        default=3.0, ge=0.05, le=60, description="How long the automatic walk shows each phase."
    )
    show: Show = Field(
        default="all",
        description="Everything, or only each phase’s pictures, the gradient’s picture, or that "
        "with its finite-difference check.",
    )


class StepPanel(Panel[StepOptions]):
    """Explains the step that is about to be taken, in the phase that the selection names.

    Click a phase, a thumbnail, a class or a pixel of a template to pick it. Up and Down change the
    class; Shift and an arrow move along the batch or, in the last two phases, the weights; Enter
    picks the bias. `values` has `FIGURES`, and `step`, `phase`, `class`, `weight`, `batch_size`.
    """

    options_model = StepOptions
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
            {6.0: "Slow", 3.0: "Calm", 1.0: "Brisk"},
            in_header=False,
        )
        self.row, self.board = PhaseRow(), StepBoard()
        self.body.addWidget(self.row)
        self.body.addWidget(self.board, stretch=1)
        self.row.chosen.connect(self._choose)
        self.board.picked.connect(lambda picks: session.select(**picks))
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self._advance)
        self.options_changed.connect(self._start_walk)
        self._explainer = Explainer(session)
        self._checking = session.lane()
        self._check_asked: tuple[Explanation, int, int] | None = None
        self._check: Check | None = None
        self._drawn: tuple[object, ...] = ()

    def draw(self, moment: Moment) -> None:
        selection = self.session.selection
        show = self.options.show
        self.row.show_phase(selection.phase)
        self.row.setVisible(phased := show in ("all", "pictures"))
        if self.options.auto and (self.session.playing or moment.divergence):
            self.set_options(auto=False)
        told = self._explainer.latest(moment)
        if told is None:
            self._drawn = ()
            self.board.show_page(None)
            self.set_note("Working out the next step…")
            return
        row = selection.row if selection.split == "train" else None
        place = told.place_of(row, selection.label(moment))
        if selection.phase and told.state is moment.state and not self.session.playing:
            # The other panels follow, so that all are about one example of the batch.
            self.session.select(split="train", row=int(told.step.rows[place]))
            selection = self.session.selection
        klass, column = selection.class_in_focus(moment), selection.column
        if column is None:
            column = usual_column(told.inputs, told.settings, klass)
        phase, focus = selection.phase or PHASES[0], Focus(place, klass, column)
        phase = phase if phased else "gradient"
        self._ask_for_check(told, klass, column)
        if self._drawn != (wanted := (told, phase, focus, self._check, show)):
            self._drawn = wanted
            self.board.show_page(Page(told, phase, focus, self._lines(told, phase, focus), show))
        self._describe(told, phase, focus)

    def values(self) -> dict[str, str | None]:
        words = ("step", "phase", "class", "weight", "batch_size")
        if (page := self.board.page) is None:
            return dict.fromkeys((*words, *FIGURES))
        told, (_, klass, column) = page.told, page.focus
        step, at, after = told.step, (klass, column), told.after
        figures = (
            *(told.state.params[at], step.data_gradient[at], told.penalty_gradient[at]),
            *(step.gradient[at], self._check and self._check.slope, told.state.rate),
            *(after and step.after.params[at], told.before.total, after and after.total),
        )
        names = told.inputs.data.class_names[klass], told.inputs.name_of(column)
        said = (f"{told.state.iteration:,}", page.phase, *names, f"{len(told.labels):,}")
        numbers = [None if each is None else significant(float(each), 4) for each in figures]
        return dict(zip((*words, *FIGURES), (*said, *numbers), strict=True))

    def showEvent(self, event: QEvent) -> None:
        super().showEvent(event)
        self._start_walk()

    def hideEvent(self, event: QEvent) -> None:
        self.timer.stop()
        # Moving a panel hides it for an instant, which must not cost a lesson its phase.
        QTimer.singleShot(0, self, self._clear_if_hidden)

    def _lines(self, told: Explanation, phase: Phase, focus: Focus) -> list[working.Line]:
        place, klass, column = focus
        if self.options.show in ("pictures", "gradient"):
            return []
        if phase == "batch":
            return working.batch_lines(told)
        if phase == "scores":
            return working.scores_lines(told, place, klass, column)
        if phase == "loss":
            return working.loss_lines(told, place)
        gradient = working.gradient_lines(told, klass, column)
        check = working.check_line(self._check)
        if self.options.show == "check":
            return [*(gradient if told.penalty_gradient[klass, column] else gradient[:1]), check]
        if phase == "gradient":
            return [working.coefficient_line(told, place, klass), *gradient, check]
        recap = [line._replace(rank=line.rank + 3) if line.title else line for line in gradient]
        return [*recap, check._replace(rank=6), *working.update_lines(told, klass, column)]

    def _ask_for_check(self, told: Explanation, klass: int, column: int) -> None:
        if self._check_asked == (told, klass, column):
            return
        self._check_asked, self._check = (told, klass, column), None
        if told.step.scores.size <= QUICK_SCORES:
            self._checking.cancel()
            self._check = told.check(klass, column)
        else:
            self._checking.request(lambda progress: told.check(klass, column), self._receive_check)

    def _receive_check(self, check: Check) -> None:
        self._check = check
        self.session.redraw()

    def _describe(self, told: Explanation, phase: Phase, focus: Focus) -> None:
        step = f"Step {told.state.iteration:,} → {told.state.iteration + 1:,}"
        name, weight = told.inputs.data.class_names[focus.klass], told.inputs.name_of(focus.column)
        if phase in ("gradient", "update"):
            details = [f"the weight w of {name}, {weight}", f"{name}, {weight}", weight]
        elif phase == "batch":
            details = [f"a batch of {len(told.labels):,}"]
        else:
            title = Example("train", int(told.step.rows[focus.place])).title(told.inputs.data)
            place = f"example {focus.place + 1:,} of the batch’s {len(told.labels):,}"
            details = [f"{title}, {place}", title]
        self.set_note(*(f"{step} · {detail}" for detail in details), step)

    def _choose(self, phase: Phase) -> None:
        self.session.pause()
        self.session.select(phase=phase)
        self._start_walk()

    def _advance(self) -> None:
        # A slow step is waited for, so that steps never queue up behind it.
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
        # A lesson is staged before its window is first shown.
        if self.window().isVisible() and not self.isVisible():
            self.session.select(phase=None)
