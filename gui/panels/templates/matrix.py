"""W drawn as a matrix, with one of its rows reshaped into a picture."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.data.listing import counted
from linearlens.gui.painting.canvas import (
    CENTRE,
    class_label_width,
    draw_class_label,
    draw_text,
    highlight,
)
from linearlens.gui.painting.pictures import fitted, signed_pixels, to_image
from linearlens.gui.painting.rects import cut_left, cut_right, cut_top, page_of, tiles
from linearlens.gui.panels.shared.class_maps import Maps
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.figure import Figure


@dataclass(frozen=True, eq=False)
class WeightMatrix:
    """The weights drawn as one matrix.

    `folded` is the class whose row is also drawn as a picture.
    """

    maps: Maps
    folded: int | None


class WeightMatrixFigure(Figure[WeightMatrix]):
    grows = False

    def __init__(self, pick: Callable[[int], object]) -> None:
        super().__init__("The matrix W")
        self._pick = pick

    def paint_content(
        self, painter: QPainter, look: Look, rect: QRectF, content: WeightMatrix
    ) -> None:
        maps = content.maps
        folded = content.folded
        line = look.line_height("small")
        classes, width = maps.values.shape
        gap = look.px(8)
        aside = cut_right(rect, min(rect.width() * 0.22, rect.height()), 2 * gap)
        head = cut_top(rect, look.line_height())
        shown = page_of(classes, min(classes, max(1, int(rect.height() // line))), folded or 0)
        rows = f"{classes:,}" if len(shown) == classes else f"{len(shown)} of {classes:,}"
        title = look.fitting(
            head.width() * 0.8, f"{rows} rows × {counted(width, 'column')}", f"{rows} × {width:,}"
        )
        draw_text(painter, look, head, title, align=CENTRE, bold=True)
        widest = max(class_label_width(look, maps.names[klass], "small") for klass in shown)
        for klass, row in zip(shown, tiles(rect, len(shown), 1), strict=True):
            name = maps.names[klass]
            limit = float(maps.limits[klass]) or 1.0
            self.add_spot(QRectF(row), name, partial(self._pick, klass))
            label = cut_left(row, min(widest, rect.width() * 0.4), gap)
            draw_class_label(painter, look, label, klass, name, "small", bold=klass == folded)
            strip = maps.values[klass].reshape(1, -1, maps.picture.channels)
            row.adjust(0, 1, 0, -1)
            painter.drawImage(row, to_image(signed_pixels(strip, look.theme, limit)))
            if klass == folded:
                place = fitted(aside, 100, round(100 * (maps.picture.aspect or 1)))
                maps.picture.draw(painter, look, place, maps.values[klass], limit)
                highlight(painter, look, row)
                highlight(painter, look, place)
