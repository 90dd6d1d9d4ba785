"""A student's gradient, the right one and their difference, as a picture for each class."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.common.arrays import Floats
from linearlens.engine.explain.wording import significant
from linearlens.engine.model.inputs import Inputs
from linearlens.gui.painting.canvas import CENTRE, Canvas, draw_note, draw_text
from linearlens.gui.painting.pictures import draw_weights
from linearlens.gui.theme.look import Look

MOST_CLASSES = 10
TITLES = "your dW", "right dW", "difference"


class GradientPictures(Canvas):
    """The gradients of a `WrongStep`, as pictures.

    Each row has its own scale, written beside it.
    """

    def __init__(self, gradients: Floats, inputs: Inputs) -> None:
        super().__init__()
        self.setAccessibleName("Your gradient, the right one and their difference, as pictures")
        theirs, right, _ = np.nan_to_num(gradients[:, :, :-1], posinf=0, neginf=0)
        self.rows = theirs, right, theirs - right
        self._inputs = inputs

    def paint(self, painter: QPainter, look: Look) -> None:
        names = self._inputs.data.class_names
        count = min(len(names), MOST_CLASSES)
        line = look.line_height()
        gap = look.px(4)
        margin = look.text_width("first 10 classes", "small") + 4 * gap
        side = min((self.width() - margin) / count, (self.height() - line) / len(TITLES))
        left = (self.width() - margin - count * side) / 2
        top = (self.height() - line - len(TITLES) * side) / 2
        if count < len(names):
            draw_note(painter, look, QRectF(left, top, margin, line), f"first {count} classes")
        for column, name in enumerate(names[:count]):
            heading = QRectF(left + margin + column * side, top, side - gap, line)
            draw_note(painter, look, heading, name, CENTRE)
        for row, (title, values) in enumerate(zip(TITLES, self.rows, strict=True)):
            y = top + line + row * side
            limit = float(np.abs(values).max())
            label = QRectF(left, y + side / 2 - line, margin, line)
            draw_text(painter, look, label, title, bold=True)
            draw_note(painter, look, label.translated(0, line), f"±{significant(limit, 2)}")
            for column in range(count):
                cell = QRectF(left + margin + column * side, y, side - gap, side - gap)
                draw_weights(painter, look, cell, values[column], self._inputs, limit or 1)
