"""The curve of −ln p, with the selected example on it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.explain.softmax_stages import Stages
from linearlens.engine.explain.wording import MINUS
from linearlens.engine.model.inputs import Inputs
from linearlens.gui.painting.canvas import draw_box, draw_text
from linearlens.gui.painting.pictures import draw_example
from linearlens.gui.painting.rects import cut_left, cut_top
from linearlens.gui.plots.marks import draw_dots, draw_line
from linearlens.gui.plots.plot import Plot
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.zoom import zoomed

# The loss axis reaches this, unless the example's loss needs more.
USUAL_TOP = 7.0


class LogCurve(Plot):
    def __init__(self) -> None:
        super().__init__("p of the correct class", f"cross-entropy, {MINUS}ln p")
        self.overlay = self._paint_curve
        self._shown: Stages | None = None
        self._inputs: Inputs | None = None
        self.loss = 0.0
        self._top = USUAL_TOP
        self.x_axis.fixed_ticks = [(0, "0"), (0.5, "0.5"), (1, "1")]
        self.x_axis.is_continuous = True

    def show_stages(self, shown: Stages, inputs: Inputs | None) -> None:
        """Show an example's point on the curve.

        With `inputs`, its picture stands beside the point.
        """
        self._inputs = inputs
        self._shown = shown
        self.loss = shown.softmax.unrounded.item()
        self._top = max(USUAL_TOP, 1.1 * self.loss)
        self.set_range((-0.04, 1.04), (-0.05 * self._top, self._top))
        self.refresh()

    def _paint_curve(self, painter: QPainter, look: Look) -> None:
        if self._shown is None:
            return
        theme = look.theme
        p = np.exp(-self.loss)
        losses = self._top * np.linspace(0, 1, 120) ** 2
        draw_line(painter, self.to_pixels(np.exp(-losses), losses), look.pen(theme.ink, 2.4))
        guides = self.to_pixels([p, p, -1], [-self._top, self.loss, self.loss])
        draw_line(painter, guides, look.pen(theme.accent, 1.2, (2, 3)))
        colour = look.class_colour(self._shown.label)
        draw_dots(painter, guides[1:2], look.px(7), colour, look.pen(theme.surface, 1.5))
        text = f"p = {self._shown.p_text}\nloss {self._shown.softmax_text}"
        if self._inputs is None:
            # The curve stays near the left and bottom edges, so the top right corner is always
            # free.
            self.label(painter, self.area.topRight(), text, theme.accent, "large", True, boxed=True)
        else:
            self._paint_card(painter, look, QPointF(*guides[1]), text, self._inputs, self._shown)

    def _paint_card(
        self, painter: QPainter, look: Look, at: QPointF, text: str, inputs: Inputs, shown: Stages
    ) -> None:
        """Draw the card above the point and to its right, where the curve never is."""
        area = self.area
        gap = look.px(14)
        look = zoomed(
            look, min(area.height() / 150, area.width() / 400, 2 * look.scale) / look.scale
        )
        lines = text.split("\n")
        line = look.line_height("large")
        width = max(look.text_width(each, "large", bold=True) for each in lines) + 2 * line + gap
        left = min(at.x() + gap, area.right() - width)
        curve = self.to_pixel(0, -np.log(max(1e-9, self.to_data(QPointF(left, 0)).x()))).y()
        card = QRectF(left, max(area.top(), min(at.y(), curve) - gap - 2 * line), width, 2 * line)
        draw_box(painter, card, look.theme.surface, 0)
        picture = cut_left(card, 2 * line, gap)
        split, row = shown.example
        draw_example(painter, look, picture, inputs, row, split)
        for each, colour in zip(
            lines, (look.class_colour(shown.label), look.theme.accent), strict=True
        ):
            draw_text(painter, look, cut_top(card, line), each, colour, "large", bold=True)
