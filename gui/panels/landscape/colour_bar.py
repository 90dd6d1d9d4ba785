"""The bar that explains a surface's colours."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy

from linearlens.engine.explain.wording import significant
from linearlens.engine.landscape.chart import LossGrid
from linearlens.engine.landscape.scale import Scale
from linearlens.gui.painting.canvas import (
    Canvas,
    draw_note,
    draw_segment,
    draw_text,
    draw_upright_title,
)
from linearlens.gui.painting.pictures import to_image
from linearlens.gui.panels.landscape.terrain import BAND_MIDDLES, colours_at, is_terraced
from linearlens.gui.theme.look import Look


class ColourBar(Canvas):
    """The colour scale of the losses.

    It is vertical beside a single map. With two maps, each has a horizontal bar above it.
    """

    def __init__(self) -> None:
        super().__init__()
        self.upright = True
        self._loss_grid: LossGrid | None = None
        self._shown: tuple[str, Scale, QRectF] | None = None
        self.digits = 4

    def show_scale(self, title: str, loss_grid: LossGrid, beside: QRectF) -> None:
        """Show a surface's scale. `beside` is the map's area, which the bar lines up with."""
        if self._shown != (title, loss_grid.scale, beside):
            self._loss_grid = loss_grid
            self._shown = (title, loss_grid.scale, beside)
            self.setAccessibleName(f"Colour bar: {title}")
            # The bar's labels never get less space, or the map beside them would keep shifting.
            digits = max(self.digits, *(len(text) for _, text in self._ticks(loss_grid, beside)))
            if digits > self.digits:
                self.digits = digits
                self.updateGeometry()
            self.update()

    def restyle(self) -> None:
        fixed = QSizePolicy.Policy.Fixed
        free = QSizePolicy.Policy.Ignored
        self.setSizePolicy(*((fixed, free) if self.upright else (free, fixed)))
        super().restyle()

    def sizeHint(self) -> QSize:
        look = self.look
        line = look.line_height("small")
        width = look.px(10) + round(look.text_width("0" * self.digits, "small")) + line
        return QSize(width, 2 * line + look.px(9))

    def tip_at(self, point: QPointF) -> str:
        return (
            "When one path is shown, its dots are coloured by their true loss. Where a dot "
            "differs from the map under it, the path has left the plane."
        )

    def paint(self, painter: QPainter, look: Look) -> None:
        if not (self._loss_grid and self._shown):
            return
        title, scale, area = self._shown
        line = look.line_height("small")
        places = np.linspace(0, 1, 256) if is_terraced(self._loss_grid) else BAND_MIDDLES
        colours = colours_at(look.theme, places)
        if self.upright:
            bar = QRectF(look.px(3), area.top(), look.px(6), area.height())
            painter.drawImage(bar, to_image(colours[::-1, None]))
        else:
            bar = QRectF(area.left(), line + look.px(1), area.width(), look.px(6))
            painter.drawImage(bar, to_image(colours[None]))
        for value, text in self._ticks(self._loss_grid, area):
            self._paint_tick(painter, bar, float(scale.place(value)), text)
        if self.upright:
            foot = QPointF(self.width() - line, area.bottom())
            draw_upright_title(painter, look, foot, bar.height(), title)
        else:
            heading = QRectF(bar.left(), 0, bar.width(), line)
            draw_text(painter, look, heading, title, size="small", bold=True)

    def _ticks(self, loss_grid: LossGrid, area: QRectF) -> list[tuple[float, str]]:
        space = area.height() / 2.6 if self.upright else area.width() / 4.2
        values = loss_grid.scale.ticks(max(2, min(7, int(space / self.look.line_height("small")))))
        if is_terraced(loss_grid):
            return [(value, f"{significant(value * 100, 6)}%") for value in values]
        return [(value, significant(value, 9)) for value in values]

    def _paint_tick(self, painter: QPainter, bar: QRectF, place: float, text: str) -> None:
        look = self.look
        line = look.line_height("small")
        width = look.text_width(text, "small")
        if self.upright:
            foot = QPointF(bar.right(), bar.bottom() - place * bar.height())
            tip = foot + QPointF(look.px(2), 0)
            space = QRectF(tip.x() + look.px(2), tip.y() - line / 2, width, line)
        else:
            foot = QPointF(bar.left() + place * bar.width(), bar.bottom())
            tip = foot + QPointF(0, look.px(2))
            space = QRectF(tip.x() - width / 2, tip.y(), width, line)
        draw_segment(painter, foot, tip, look.pen(look.theme.axis))
        draw_note(painter, look, space, text)
