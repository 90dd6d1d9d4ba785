"""One score in pictures: input × weights = products, and then their sum."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.analysis.evidence import Evidence
from linearlens.engine.common.arrays import Floats
from linearlens.engine.explain.arithmetic import relation
from linearlens.engine.explain.wording import fixed, read_number
from linearlens.engine.model.inputs import Inputs
from linearlens.gui.painting.canvas import (
    CENTRE,
    RIGHT,
    draw_class_label,
    draw_segment,
    draw_text,
    outline,
)
from linearlens.gui.painting.pictures import fitted, sign_colour
from linearlens.gui.painting.rects import centred, cut_bottom, cut_left, cut_right, cut_top, tiles
from linearlens.gui.panels.shared.weight_pictures import picture_for
from linearlens.gui.theme.look import Look, look_of
from linearlens.gui.widgets.figure import Figure
from linearlens.gui.widgets.zoom import grown

# In a figure larger than this, at scale 1, the text grows.
ROOMY = 480, 150
# The quantile of the magnitudes that gets full colour. Scaling to the maximum would leave a map of
# products nearly blank.
FULL_COLOUR = 0.99
SUM_WIDTH = 112


@dataclass(frozen=True, eq=False)
class Product:
    """The parts of the picture of one score.

    `weights` are those of `klass`. `reveal` is the last part on show, from 0 to 3.
    """

    inputs: Inputs
    x: Floats
    weights: Floats
    evidence: Evidence
    klass: int
    reveal: int


class ProductFigure(Figure[Product]):
    @property
    def look(self) -> Look:
        return grown(look_of(self), self.size(), *ROOMY)

    def paint_content(self, painter: QPainter, look: Look, rect: QRectF, content: Product) -> None:
        inputs = content.inputs
        klass = content.klass
        line = look.line_height()
        gap = look.px(16)
        side = min((rect.width() - look.px(SUM_WIDTH)) / 3 - gap, rect.height() - line)
        row = centred(rect, 3 * (side + gap) + look.px(SUM_WIDTH), side + line)
        total = cut_right(row, look.px(SUM_WIDTH), gap)
        names = tiles(cut_bottom(row, line).adjusted(-gap / 2, 0, gap / 2, 0), 1, 3)
        places = tiles(row, 1, 3, gap)
        # The products' colour scale comes from all classes, so that a weak match looks weak.
        products = content.evidence.products
        parts = (
            (content.x, content.x[None]),
            (content.weights, content.weights[None]),
            (products[klass], products),
        )
        for index, (values, scale) in enumerate(parts[: content.reveal + 1]):
            picture = picture_for(inputs, merged=index == 2)
            place = fitted(places[index], 100, round(100 * (picture.aspect or 1)))
            limit = float(np.quantile(np.abs(picture.drawn(scale)), FULL_COLOUR)) or 1.0
            picture.draw(painter, look, place, values, limit)
            outline(painter, look, place, look.theme.line, 1)
            if index == 1:
                name = inputs.data.class_names[klass]
                space = names[1].width() - look.px(13)
                name = look.fitting(space, f"weights: {name}", name, size="body")
                draw_class_label(painter, look, names[1], klass, name, align=CENTRE)
            else:
                name = "products" if index else "input"
                draw_text(painter, look, names[index], name, align=CENTRE)
        for sign, place in zip("×=→"[: content.reveal], places, strict=False):
            between = QRectF(place.right(), place.top(), gap, place.height())
            draw_text(painter, look, between, sign, None, "title", CENTRE)
        if content.reveal == 3:
            _draw_sum(painter, look, total.translated(0, -line / 2), content.evidence, klass)


def _draw_sum(painter: QPainter, look: Look, rect: QRectF, evidence: Evidence, klass: int) -> None:
    line = look.line_height() * 1.25
    rest = QRectF(rect.left(), rect.center().y() - 2 * line, rect.width(), 4 * line)
    *terms, score = (
        fixed(each[klass])
        for each in (evidence.support, evidence.against, evidence.bias, evidence.scores)
    )
    if relation(sum(map(read_number, terms)), [score]) == "≈":
        score = f"≈ {score}"
    names = "for", "against", "bias", "score"
    for name, text, sign in zip(names, (*terms, score), (1, -1, 0, 0), strict=True):
        row = cut_top(rest, line)
        is_total = name == "score"
        if is_total:
            draw_segment(painter, row.topLeft(), row.topRight(), look.pen(look.theme.ink))
        swatch = centred(cut_left(row, look.px(8), look.px(4)), look.px(8), look.px(8))
        if sign:
            painter.fillRect(swatch, sign_colour(look, sign))
        draw_text(painter, look, row, name, bold=is_total)
        draw_text(painter, look, row, text, align=RIGHT, bold=is_total)
