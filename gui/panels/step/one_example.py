"""The gradient of one example's loss: for each class, a coefficient times the example itself."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from linearlens.engine.analysis.step import ExampleGradient, example_gradient
from linearlens.engine.analysis.templates import limits_of
from linearlens.engine.explain.wording import example_title, fixed, significant
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.canvas import CENTRE, draw_class_label, draw_note
from linearlens.gui.painting.pictures import draw_example
from linearlens.gui.painting.rects import centred, cut_bottom, cut_left, cut_top
from linearlens.gui.painting.typeset import Tex, Typeset, Words
from linearlens.gui.panels.shared.class_maps import ClassMaps, Maps, SignedKey
from linearlens.gui.panels.shared.subject import browse
from linearlens.gui.panels.shared.weight_pictures import picture_for
from linearlens.gui.session.selection import Selection
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import GAP, Look
from linearlens.gui.widgets.arranger import Arranger
from linearlens.gui.widgets.figure import Figure
from linearlens.gui.widgets.keys import up_and_down_keys

FORMULA = Tex(r"\partial L_i / \partial w_k = a_k \, x_i")
READING = Words("  A step subtracts it, so a < 0 adds the example to that template.", "muted")


class Chosen(NamedTuple):
    inputs: Inputs
    selection: Selection
    label: int
    loss: float


class ChosenFigure(Figure[Chosen]):
    grows = False

    def paint_content(self, painter: QPainter, look: Look, rect: QRectF, content: Chosen) -> None:
        inputs, selection, label, loss = content
        line = look.line_height()
        side = max(1, min(rect.width(), rect.height() - 2 * line))
        rect = centred(rect, rect.width(), side + 2 * line)
        draw_example(painter, look, cut_top(rect, side), inputs, selection.row, selection.split)
        name = inputs.data.class_names[label]
        draw_class_label(painter, look, cut_top(rect, line), label, name, "body", CENTRE)
        draw_note(painter, look, rect, f"loss {fixed(loss)}", CENTRE)


class OneExample:
    """The view of the selected example's gradient. Up and Down on its picture choose another."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.found: ExampleGradient | None = None
        self.chosen = ChosenFigure("The chosen example")
        self.chosen.keys = up_and_down_keys(partial(browse, session))
        self.maps = ClassMaps("The gradient for each class")
        self.maps.chosen.connect(lambda klass, column: session.select(klass=klass, column=column))
        self.key = SignedKey()
        self.formula = Typeset(1.5)
        self.formula.show_pieces([FORMULA, READING], [FORMULA])
        self.widget = Arranger(self._plan, self.chosen, self.maps, self.key, self.formula)

    def draw(self, moment: Moment) -> str:
        """Update the view, and return a line that says what is on show."""
        inputs = moment.inputs
        selection = self._session.selection
        x = inputs.rows([selection.row], selection.split)[0]
        found = self.found = example_gradient(inputs, moment.state, x, selection.label(moment))
        self.chosen.show_content(Chosen(inputs, selection, found.label, found.loss))
        picture = picture_for(inputs)
        values = found.gradient[:, :-1]
        limits = limits_of(picture.drawn(values), shared=True)
        names = inputs.data.class_names
        remarks = [f"a = {significant(round(float(slope), 3))}" for slope in found.slopes]
        order = list(range(len(names)))
        maps = Maps(picture, values, limits, names, order, inputs.name_of, ": gradient")
        self.maps.show_maps(maps._replace(remarks=remarks), selection.klass, selection.column)
        self.key.show_scale(picture, significant(limits[0], 2))
        self.widget.arrange()
        title = example_title(selection.split, selection.row)
        if not found.slopes.any():
            return f"{title} has no loss, so its gradient is 0"
        return f"{title}: the gradient of its loss alone"

    def _plan(self, rect: QRectF, look: Look) -> dict[QWidget, QRectF]:
        gap = look.px(GAP)
        formula = cut_bottom(rect, self.formula.sizeHint().height())
        side = cut_left(rect, min(rect.width() * 0.22, rect.height() * 0.6), gap)
        key = cut_bottom(side, self.key.sizeHint().height(), gap)
        return {self.formula: formula, self.chosen: side, self.key: key, self.maps: rect}
