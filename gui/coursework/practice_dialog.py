"""The dialog of random practice problems, by topic. It never changes the student's own run."""

from collections.abc import Sequence
from itertools import pairwise

from numpy.random import RandomState
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QDialog, QLabel, QListWidget, QWidget

from linearlens.engine.common.errors import USER_ERRORS, LensError, describe
from linearlens.engine.coursework.topics import TOPICS
from linearlens.engine.explain.arithmetic import Line
from linearlens.gui.coursework.problem_view import ProblemView
from linearlens.gui.coursework.progress import PracticeRecord
from linearlens.gui.coursework.sheet import statement
from linearlens.gui.painting.canvas import Canvas
from linearlens.gui.painting.typeset import Typeset, Words
from linearlens.gui.panels.shared.working import WorkingBlock
from linearlens.gui.theme.look import GAP, Look, look_of
from linearlens.gui.widgets.announcing import announce
from linearlens.gui.widgets.controls import button
from linearlens.gui.widgets.keys import is_enter
from linearlens.gui.widgets.layouts import Stretch, hbox, remove, vbox
from linearlens.gui.widgets.zoom import zoomed

LIST_WIDTH = 190
WORKING_ZOOM = 1.15
INSTRUCTIONS = "Type or pick each answer. Enter moves on, and then checks."


class WorkingView(Canvas):
    """Shows a problem's working, and sets its own height to fit every line."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Line] = []

    def show_lines(self, lines: list[Line]) -> None:
        self.lines = lines
        self.setAccessibleName("; ".join(" ".join(line.worked or [line.remark]) for line in lines))
        self.setFixedHeight(round(self._working().height))
        self.update()

    def arrange(self) -> None:
        self.show_lines(self.lines)

    def paint(self, painter: QPainter, look: Look) -> None:
        self._working().paint(painter, 0, 0)

    def _working(self) -> WorkingBlock:
        return WorkingBlock(self.lines, zoomed(self.look, WORKING_ZOOM), self.width(), float("inf"))


class PracticeDialog(QDialog):
    """The dialog of practice problems.

    Given one lesson's `topics`, it lists only those, and takes them in turn.
    """

    def __init__(
        self, parent: QWidget, progress: PracticeRecord, topics: Sequence[str] = ()
    ) -> None:
        super().__init__(parent)
        self._keys = list(topics or TOPICS)
        self._takes_turns = len(topics) > 1
        self.random = RandomState()
        self._progress = progress
        self.topics = QListWidget()
        self.topics.setAccessibleName("Topics")
        self.topics.addItems(self._keys)
        self.statement = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.feedback = Typeset(lines=2.1, size="caption")
        self.working = WorkingView()
        self.check_button = button("Check", "Mark your answers.", self._check, "primary")
        self.working_button = button("Show the working", "Every step, in full.", self._show_working)
        self.next_button = button("Next problem", "Fresh numbers.", self._go_on)
        self._lay_out()
        self.view: ProblemView | None = None
        self._show_progress()
        self.topics.currentRowChanged.connect(self._next_problem)
        self.topics.clicked.connect(self._focus_first)
        solved = [progress.of(topic).solved for topic in self._keys]
        self.topics.setCurrentRow(solved.index(min(solved)))

    @property
    def topic(self) -> str:
        return self._keys[self.topics.currentRow()]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not is_enter(event):
            super().keyPressEvent(event)
        elif self._is_over:
            self.next_button.setFocus()
            self._go_on()
        else:
            self._check()

    def done(self, result: int) -> None:
        if self.view:
            self.view.stop()
        super().done(result)

    def _lay_out(self) -> None:
        look = look_of(self)
        self.topics.setFixedWidth(look.px(LIST_WIDTH))
        self.topics.setSpacing(look.px(3))
        self.statement.setStyleSheet(f"font-size: {look.text_px('formula')}px;")
        close = button("Close", "Go back to where you were.", self.reject)
        buttons = hbox(self.check_button, self.working_button, self.next_button, Stretch(), close)
        self._column = vbox(self.statement, self.working, self.feedback, buttons)
        gap = look.px(GAP)
        hbox(self.topics, gap, Stretch(self._column), on=self, padded=True).setSpacing(gap)

    def _go_on(self) -> None:
        if self._takes_turns:
            self.topics.setCurrentRow((self.topics.currentRow() + 1) % len(self._keys))
        else:
            self._next_problem()

    def _next_problem(self) -> None:
        if self.view:
            self.view.stop()
            remove(self.view)
        self.problem = TOPICS[self.topic].make(self.random)
        self.view = ProblemView(self, self.problem)
        self._column.insertWidget(1, self.view, stretch=1)
        self._is_first_try = True
        self._is_over = False
        self.statement.setText(statement(self.problem))
        self.working.show_lines([])
        self._say(INSTRUCTIONS, "muted")
        for each in (self.check_button, self.working_button):
            each.setEnabled(True)
        for before, after in pairwise([self.topics, *self.view.controls, self.check_button]):
            self.setTabOrder(before, after)
        # Leave the focus in the list of topics, so that the arrow keys can keep moving through it.
        if not self.topics.hasFocus():
            self._focus_first()

    def _focus_first(self) -> None:
        assert self.view is not None
        self.view.fields[0].focus()

    def _check(self) -> None:
        assert self.view is not None
        fields = self.view.fields
        if empty := next((field for field in fields if not field.text().strip()), None):
            empty.focus()
            self._say(f"Next: {empty.blank.title}.", "muted")
            return
        errors = {}
        for field in fields:
            try:
                errors[field] = field.feedback()
            except LensError as error:
                field.focus()
                self._say(describe(error), "bad")
                return
        for field, error_text in errors.items():
            field.mark(error_text is None)
        if wrong := next((field for field in fields if errors[field]), None):
            given = wrong.text().strip()
            self._say(f"{wrong.blank.title}: not “{given}”. {errors[wrong]}", "bad")
            wrong.focus()
        else:
            self._say("Right. Enter brings the next problem.", "good")
            self._finish_problem()
        self._record(is_solved=wrong is None)

    def _show_working(self) -> None:
        self.working.show_lines(self.problem.working)
        self.working_button.setEnabled(False)
        if not self._is_over:
            self._say("Enter brings the next problem.", "muted")
            self._finish_problem()
            self._record(is_solved=False)

    def _finish_problem(self) -> None:
        assert self.view is not None
        self._is_over = True
        self.view.reveal_answers()
        self.next_button.setFocus()
        self.check_button.setEnabled(False)

    def _record(self, is_solved: bool) -> None:
        try:
            self._progress.record(self.topic, self._is_first_try, is_solved)
        except USER_ERRORS as error:
            self._say(f"{self.feedback.text} Progress was not saved: {describe(error)}", "warm")
        self._is_first_try = False
        self._show_progress()

    def _show_progress(self) -> None:
        for row, key in enumerate(self._keys):
            topic = TOPICS[key]
            tally = self._progress.of(key)
            how = f"{tally.solved} of {tally.tried} solved, {tally.at_once} first time"
            self.topics.item(row).setText(f"{topic.title}\n{how if tally.tried else 'not tried'}")

    def _say(self, text: str, colour: str) -> None:
        self.feedback.show_pieces([Words(text, colour)])
        announce(self, f"{self.problem.text} {text}" if text == INSTRUCTIONS else text)
