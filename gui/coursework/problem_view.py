"""Shows a problem in one of the app's panels, with a text field over each number to find."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QRectF, Qt, QTimer
from PySide6.QtWidgets import QLineEdit, QWidget

from linearlens.engine.common.errors import LensError
from linearlens.engine.coursework.problem import Blank, Problem
from linearlens.engine.coursework.table import NumberTable
from linearlens.engine.data.listing import listing
from linearlens.engine.explain.score_table import EVERYTHING
from linearlens.engine.run import Run
from linearlens.gui.coursework.matrices import Matrices, card
from linearlens.gui.panels.matrices.drawing import UNKNOWN
from linearlens.gui.panels.matrices.layout import Cell
from linearlens.gui.panels.matrices.panel import MatricesPanel
from linearlens.gui.panels.scores.panel import ScoresPanel
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import look_of
from linearlens.gui.theme.style import apply_look, restyle_all
from linearlens.gui.widgets.controls import label, parse_number
from linearlens.gui.widgets.layouts import Stretch, extend, hbox, vbox

# The size of a field that stands below the panel, because no cell shows its answer.
SEPARATE_FIELD_SIZE = 150, 34


class AnswerField(QLineEdit):
    """The answer to one blank."""

    def __init__(self, blank: Blank, parent: QWidget) -> None:
        super().__init__(parent, alignment=Qt.AlignmentFlag.AlignCenter)
        self.setAccessibleName(blank.title)
        self.blank = blank
        self._pixels = look_of(parent).text_px("formula")
        self.setPlaceholderText(" / ".join(blank.choices))
        self.textEdited.connect(lambda: self.mark(None))
        self.mark(None)

    def feedback(self) -> str | None:
        """What is wrong with the answer, or None. Text that cannot be read raises `LensError`."""
        text = self.text().strip().lower()
        choices = self.blank.choices
        if choices and text not in choices:
            raise LensError(f"The class is {listing(choices, 'or')}.")
        return self.blank.feedback_on(choices.index(text) if choices else parse_number(text))

    def mark(self, is_right: bool | None) -> None:
        """A wrong answer has a dashed edge as well as its colour."""
        self.is_right = is_right
        theme = look_of(self).theme
        edge = {
            None: f"solid {theme.accent}",
            True: f"solid {theme.good}",
            False: f"dashed {theme.bad}",
        }
        self.setStyleSheet(
            f"font-size: {self._pixels}px; padding: 0; background: {theme.surface}; "
            f"border: 2px {edge[is_right]};"
        )

    def cover(self, cell: QRectF) -> None:
        self.setGeometry(cell.toRect())
        fitting = round(min(cell.height() * 0.6, cell.width() / 3.6))
        pixels = max(fitting, look_of(self).text_px("small"))
        if pixels != self._pixels:
            self._pixels = pixels
            self.mark(self.is_right)


class ProblemView(QWidget):
    """The panel takes no clicks or keys, which would change the problem or give it away."""

    def __init__(self, parent: QWidget, problem: Problem) -> None:
        super().__init__(parent)
        self._session = Session(Run(problem.data), self) if problem.data else None
        places = [blank.place for blank in problem.blanks if blank.place]
        self.panel = self._panel_for(problem, places)
        self.panel.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        for each in (self.panel, *self.panel.findChildren(QWidget)):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._canvas.installEventFilter(self)
        row = hbox()
        vbox(Stretch(self.panel), row, on=self)
        self.fields = [AnswerField(blank, self) for blank in problem.blanks]
        row.addStretch()
        for field in self.fields:
            if field.blank.place is None:
                field.setFixedSize(*(look_of(self).px(side) for side in SEPARATE_FIELD_SIZE))
                extend(row, label(field.blank.title, "title"), field)
            else:
                field.resize(0, 0)
        row.addStretch()
        restyle_all(self)

    def reveal_answers(self) -> None:
        """Put the right answer in every field that does not hold it yet."""
        for field in self.fields:
            field.setReadOnly(True)
            if not field.is_right:
                field.setText(field.blank.key)
                field.mark(None)
        if isinstance(self.panel, ScoresPanel):
            self.panel.set_options(reveal=EVERYTHING)

    def stop(self) -> None:
        if self._session:
            self._session.close()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # The positions of the cells are known only after the figure is painted.
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, self, self._place_fields)
        return False

    def _panel_for(self, problem: Problem, places: list[Cell]) -> QWidget:
        asked = places[0][0] if places else ""
        self._canvas: QWidget
        self._rect_of: Callable[[Cell], QRectF | None]
        if self._session is None:
            self._canvas = figure = Matrices()
            figure.show_tables([*problem.tables, NumberTable(asked, [[UNKNOWN]] * len(places))])
            self._rect_of = lambda cell: figure.cells.get(cell)
            return card(figure=figure)
        if asked in ("hinge", "p"):
            scores = ScoresPanel(self._session)
            scores.set_options(reveal=0)
            self._canvas = scores.table.viewport()
            self._rect_of = partial(_score_cell, scores)
            scores.header.hide()
            # The presenting look hides the panel's hints about editing.
            apply_look(scores, replace(look_of(self), presenting=True))
            return scores
        panel = MatricesPanel(self._session)
        is_step = asked == "W_next"
        panel.set_options(loss=False, gradient=is_step or asked == "dW", after=is_step)
        panel.cover(asked, asked.replace("W", "b"))
        self._canvas = panel.figure
        self._rect_of = lambda cell: panel.figure.cells.get(cell)
        panel.header.hide()
        return panel

    def _place_fields(self) -> None:
        origin = self._canvas.mapTo(self, QPoint())
        for field in self.fields:
            if field.blank.place and (rect := self._rect_of(field.blank.place)):
                field.cover(rect.translated(origin))


def _score_cell(panel: ScoresPanel, cell: Cell) -> QRectF | None:
    places = panel.table.places
    sheet = panel.table.cells.sheet
    if places is None or sheet is None:
        return None
    part, line, _ = cell
    return places.cell(line, list[str](sheet.parts).index(part))
