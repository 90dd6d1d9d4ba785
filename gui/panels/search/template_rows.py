"""The best random weights and the run's, as pictures, class by class."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from linearlens.engine.common.arrays import Floats
from linearlens.engine.model.inputs import Inputs
from linearlens.gui.painting.canvas import CENTRE, draw_class_label, draw_text
from linearlens.gui.painting.pictures import draw_weights
from linearlens.gui.painting.rects import around, page_of
from linearlens.gui.theme.look import Look, faded
from linearlens.gui.widgets.pointer import Interactive


class TemplateRows(Interactive):
    """Two rows of templates: the best guess's above the run's."""

    def __init__(self, pick: Callable[[int], object]) -> None:
        super().__init__("The best random templates, above the run's", Qt.FocusPolicy.NoFocus)
        self._pick = pick
        self.inputs: Inputs | None = None
        self.rows: tuple[Floats | None, ...] = ()
        self.klass: int | None = None

    def columns(self) -> dict[int, QRectF]:
        """The column of each class that fits, always including the selected class."""
        assert self.inputs is not None
        look = self.look
        count = len(self.inputs.data.class_names)
        left = look.text_width("descent", "small", bold=True) + look.px(6)
        side = max(1.0, (self.height() - look.line_height("small")) / 2)
        fit = max(1, min(count, int((self.width() - left) / max(0.85 * side, look.px(66)))))
        first = page_of(count, fit, self.klass or 0).start
        width = min((self.width() - left) / fit, 2 * side)
        return {first + i: QRectF(left + i * width, 0, width, self.height()) for i in range(fit)}

    def paint(self, painter: QPainter, look: Look) -> None:
        self.spots = []
        if self.inputs is None:
            return
        line = look.line_height("small")
        pad = look.px(2)
        columns = self.columns()
        side = (self.height() - line) / 2
        for klass, column in columns.items():
            name = self.inputs.data.class_names[klass]
            chosen = klass == self.klass
            self.add_spot(column, name, partial(self._pick, klass))
            top = QRectF(column.left(), 0, column.width() - pad, line)
            if chosen:
                painter.fillRect(column, faded(look.theme.selected, 1))
            draw_class_label(painter, look, top, klass, name, "small", CENTRE, chosen)
        styles = ("random", look.theme.warm), ("descent", look.theme.accent)
        for index, (params, (name, colour)) in enumerate(zip(self.rows, styles, strict=True)):
            row = QRectF(0, line + index * side, self.width(), side)
            draw_text(painter, look, row, name, colour, "small", bold=True)
            for klass, column in columns.items():
                edge = min(side, column.width()) - 2 * pad
                cell = around(QPointF(column.center().x(), row.center().y()), edge, edge)
                if params is None:
                    painter.fillRect(cell, faded(look.theme.inset, 1))
                else:
                    draw_weights(painter, look, cell, params[klass, :-1], self.inputs)
