"""Shows a problem in one of the app's panels, with a text field over each number to find."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QRectF, Qt, QTimer
from PySide6.QtWidgets import QWidget

from linearlens.engine.coursework.problem import Problem
from linearlens.engine.coursework.table import NumberTable
from linearlens.engine.explain.score_table import EVERYTHING
from linearlens.engine.run import Run
from linearlens.gui.coursework.answers import ChoiceField, NumberField
from linearlens.gui.coursework.matrices import Matrices, card
from linearlens.gui.panels.matrices.drawing import UNKNOWN
from linearlens.gui.panels.matrices.layout import Cell
from linearlens.gui.panels.matrices.panel import MatricesPanel
from linearlens.gui.panels.scores.panel import ScoresPanel
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import GAP, look_of
from linearlens.gui.theme.style import apply_look, restyle_all
from linearlens.gui.widgets.controls import label
from linearlens.gui.widgets.layouts import Stretch, extend, hbox, vbox

# The size of a field that stands below the panel, because no cell shows its answer.
SEPARATE_FIELD_SIZE = 150, 34


class ProblemView(QWidget):
    """A problem's panel and its answer fields.

    The panel ignores clicks and keys, which could change the problem or reveal its answers.
    """

    def __init__(self, parent: QWidget, problem: Problem) -> None:
        super().__init__(parent)
        self._session = Session(Run(problem.data), self) if problem.data else None
        places = [blank.place for blank in problem.blanks if blank.place]
        self.panel = self._panel_for(problem, places)
        self.panel.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        for each in (self.panel, *self.panel.findChildren(QWidget)):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._canvas.installEventFilter(self)
        self.fields = [
            (ChoiceField if blank.choices else NumberField)(blank, self) for blank in problem.blanks
        ]
        self._lay_out()
        restyle_all(self)

    @property
    def controls(self) -> list[QWidget]:
        """The widgets that Tab can reach, in order."""
        groups = (each.buttons if isinstance(each, ChoiceField) else [each] for each in self.fields)
        return [control for group in groups for control in group]

    def reveal_answers(self) -> None:
        """Put the right answer in every field that does not hold it yet."""
        for field in self.fields:
            field.reveal()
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

    def _lay_out(self) -> None:
        """Place the answer fields.

        A field that has a cell is placed later, by `_place_fields`. The rest go under the panel,
        where number fields share a row and each multiple choice has its own.
        """
        px = look_of(self).px
        column = vbox(Stretch(self.panel), on=self)
        row = None
        for field in self.fields:
            if field.blank.place:
                field.resize(0, 0)
                field.raise_()
                continue
            if row is None or isinstance(field, ChoiceField):
                row = hbox()
                column.addLayout(hbox(Stretch(), row, Stretch()))
            extend(row, px(GAP), label(field.blank.title, "title"), px(GAP), field)
            if isinstance(field, ChoiceField):
                row = None
            else:
                field.setFixedSize(*map(px, SEPARATE_FIELD_SIZE))

    def _panel_for(self, problem: Problem, places: list[Cell]) -> QWidget:
        """Make the panel that shows the cells at `places`, with their values hidden.

        This also sets `_canvas`, the widget that paints the cells, and `_rect_of`, which finds one.
        """
        asked = places[0][0] if places else ""
        self._canvas: QWidget
        self._rect_of: Callable[[Cell], QRectF | None]
        if self._session is None:
            self._canvas = figure = Matrices()
            unknown = [NumberTable(asked, [[UNKNOWN]] * len(places))] if places else []
            figure.show_tables([*problem.tables, *unknown])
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
            place = field.blank.place
            if isinstance(field, NumberField) and place and (rect := self._rect_of(place)):
                field.cover(rect.translated(origin))


def _score_cell(panel: ScoresPanel, cell: Cell) -> QRectF | None:
    places = panel.table.places
    sheet = panel.table.cells.sheet
    if places is None or sheet is None:
        return None
    part, line, _ = cell
    return places.cell(line, list[str](sheet.parts).index(part))
