"""A button that starts slow work in the background, and then shows its progress and stops it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QMenu, QProgressBar, QSizePolicy, QWidget

from linearlens.engine.common.progress import Progress
from linearlens.engine.timeline.experiment import Experiment
from linearlens.gui.session.session import Session
from linearlens.gui.session.tasks import TaskRunner
from linearlens.gui.widgets.actions import add_item
from linearlens.gui.widgets.controls import IconButton, button, explain, refilled
from linearlens.gui.widgets.layouts import Stretch, hbox

# A job takes a progress callback, and a callback for reporting partial results.
Work = Callable[[Progress, Callable[[Any], None]], object]


class JobBar(QWidget):
    """Starts, stops and remembers a sweep or a search.

    `result` is the result so far, and `question` holds the inputs that it was started with. Work
    that the user starts is recorded in the run, as an experiment. `question_of` gives an
    experiment's inputs, and `describe` its line in the menu of earlier results.
    """

    start_asked = Signal()
    # Emitted when a result that was recorded earlier is shown again.
    recalled = Signal()

    def __init__(
        self,
        session: Session,
        runner: TaskRunner,
        verb: str,
        tip: str,
        question_of: Callable[[Experiment], object],
        describe: Callable[[Experiment], str],
    ) -> None:
        super().__init__()
        self.result: Any = None
        self.question: object = None
        self._session = session
        self._runner = runner
        self._verb = verb
        self._tip = tip
        self._question_of = question_of
        self._describe = describe
        # Identifies the job on show, so that late results from an earlier job are not shown.
        self._token: object = None
        self._by_itself = False
        self._recorded: Sequence[Experiment] = ()
        # The inputs that the panel last asked for in `recall`.
        self._wanted: object = None
        # How many trials `result` holds.
        self._size = 0
        self.button = button(verb, tip, self._press, kind="primary")
        menu = refilled(QMenu(self), self._list_earlier)
        self.earlier = IconButton("branch", "Earlier results", "Each is saved with the run.", menu)
        self.earlier.hide()
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName("Progress")
        self.progress.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.progress.hide()
        self.row = hbox(self.button, self.earlier, Stretch(self.progress, 1000), Stretch(), on=self)
        self._runner.finished.connect(self._show_state)

    @property
    def busy(self) -> bool:
        return self._runner.busy

    @property
    def state(self) -> tuple[object, ...]:
        return self.result, self.busy, self.question

    def start(
        self, question: object, work: Work, options: dict[str, Any], by_itself: bool = False
    ) -> None:
        """Start a job. `options` are the panel's options that affect the result.

        `by_itself` means that the panel started the job, not the user. Such a job is not recorded
        in the run, and is cancelled if the bar is hidden.
        """
        token = self._token = object()
        self.result = None
        self.question = question
        self._by_itself = by_itself
        self._size = 0
        moment = self._session.moment
        experiment_of = partial(Experiment, moment.data, moment.settings, options)

        def keep(result: Any) -> None:
            experiment = experiment_of(result)
            if token is self._token:
                self.result = result
                self._size = experiment.size
                self._session.redraw()
            if experiment.size and not by_itself:
                self._session.ask(lambda run: run.timelines.record(experiment), recorded)

        def recorded(is_kept: bool) -> None:
            # The job's run is no longer in the window, so further results could not be stored.
            if not is_kept and token is self._token:
                self._runner.cancel()

        def run(progress: Progress) -> object:
            shown = 0

            def watched(fraction: float) -> None:
                nonlocal shown
                progress(fraction)
                if (hundredths := int(fraction * 100)) != shown:
                    shown = hundredths
                    self._session.post(lambda: self.progress.setValue(hundredths))

            return work(watched, lambda result: self._session.post(lambda: keep(result)))

        self.progress.setValue(0)
        self._runner.request(run, keep)
        self._show_state()

    def recall(self, recorded: Sequence[Experiment], wanted: object) -> None:
        """List the `recorded` experiments in the menu, and show one of them if that is due.

        `wanted` is the question that the panel would ask now. When it changes, show the experiment
        that matches it, or else the latest.
        """
        self._recorded = recorded
        questions = {each: self._question_of(each) for each in recorded}
        if recorded and not self.busy:
            is_new = wanted != self._wanted or self.question is None
            # Of several experiments with the same inputs, show the most complete.
            asked = wanted if is_new else self.question
            if answers := [each for each in recorded if questions[each] == asked]:
                self._show(max(answers, key=lambda each: each.size))
            elif is_new and self.question != wanted:
                self._show(recorded[-1])
        self._wanted = self._wanted if self.busy else wanted
        has_others = any(question != self.question for question in questions.values())
        self.earlier.setVisible(has_others and not self.busy)

    def forget(self) -> None:
        self._runner.cancel()
        self.result = self.question = self._token = None

    def hideEvent(self, event: QHideEvent) -> None:
        if self.busy and self._by_itself:
            self.forget()

    def _show(self, experiment: Experiment) -> None:
        question = self._question_of(experiment)
        if question != self.question or experiment.size > self._size:
            self._size = experiment.size
            self.result = experiment.outcome
            self.question = question
            self._token = None
            self.recalled.emit()
            self._session.redraw()

    def _list_earlier(self, menu: QMenu) -> None:
        for number, each in reversed(list(enumerate(self._recorded, start=1))):
            changes = each.settings.differences(self._session.moment.settings)
            text = f"{self._verb} {number}: {self._describe(each)}"
            if changes:
                text += f"  (other {', '.join(changes).replace('_', ' ')})"
            add_item(
                menu, text, partial(self._show, each), self._question_of(each) == self.question
            )

    def _press(self) -> None:
        self._runner.cancel() if self.busy else self.start_asked.emit()

    def _show_state(self) -> None:
        stop = "Stop", "Stop here, and keep the results so far."
        text, tip = stop if self.busy else (self._verb, self._tip)
        self.button.setText(text)
        explain(self.button, text, tip)
        self.progress.setVisible(self.busy)
        self._session.redraw()
