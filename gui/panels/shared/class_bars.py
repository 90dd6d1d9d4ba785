"""A bar for each class: its score, its score before and after a change, or its votes."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from linearlens.engine.common.arrays import Array, foremost
from linearlens.engine.explain.wording import decimals_for, fixed
from linearlens.gui.painting.canvas import (
    RIGHT,
    class_label_width,
    draw_box,
    draw_class_label,
    draw_note,
    draw_text,
)
from linearlens.gui.painting.rects import cut_bottom, cut_left, cut_right, cut_top, tiles
from linearlens.gui.theme.look import Look, faded
from linearlens.gui.widgets.pointer import Spot, Target

# The most height that a class's row may take, in lines of small text.
TALLEST_BAR = 1.8


class ClassBars(NamedTuple):
    """A bar for each class.

    `values` is (1, K), or (2, K) for before and after. The largest value of the last row is bold.
    The scale reaches at least `full`. `pooled` is the index of an extra, last entry that stands for
    several classes together, if there is one.
    """

    values: Array
    names: Sequence[str]
    picked: int | None
    pick: Callable[[int], object]
    full: float = 0.0
    pooled: int | None = None

    def draw(
        self, painter: QPainter, look: Look, rect: QRectF, wanted: Sequence[int | None]
    ) -> list[Spot]:
        """Draw one column of bars, and return their clickable spots.

        If not all classes fit, keep those in `wanted` and then those with the largest values.
        """
        line = look.line_height("small")
        rect = QRectF(rect)
        count = min(len(self.names), int(rect.height() // line))
        if 1 < count < len(self.names):
            count -= 1
            note = f"{count} of {len(self.names):,} classes shown"
            draw_note(painter, look, cut_bottom(rect, line), note)
        largest = np.argsort(-self.values[-1], kind="stable").tolist()
        shown = foremost([*(k for k in wanted if k is not None), *largest], count)
        return self.draw_columns(painter, look, rect, shown, 1) if shown else []

    def draw_columns(
        self, painter: QPainter, look: Look, rect: QRectF, shown: Sequence[int], columns: int
    ) -> list[Spot]:
        values = self.values
        names = self.names
        pooled = self.pooled
        whole = values.dtype.kind == "i"
        low, high = min(0.0, float(values.min())), max(self.full, float(values.max()))
        decimals = min(4, max(2, decimals_for(max(-low, high), 2)))
        texts = [
            [str(v) if whole else fixed(v, decimals) for v in values[:, k].tolist()] for k in shown
        ]
        longest = max(("00" if whole else "−0.00", *(t for row in texts for t in row)), key=len)
        number_width = look.text_width(longest, "small", bold=True) + look.px(3)
        widest = max(class_label_width(look, name, "small") for name in names)
        winner = int(values[-1, :pooled].argmax()) if values.any() else None
        rows = math.ceil(len(shown) / columns)
        places = tiles(rect, 1, columns, look.px(12))
        height = min(rect.height() / rows, look.line_height("small") * TALLEST_BAR)
        spots = []
        for index, (klass, numbers) in enumerate(zip(shown, texts, strict=True)):
            row = cut_top(places[index // rows], height)
            bold = klass == winner
            act = None if klass == pooled else partial(self.pick, klass)
            spots.append(Spot(QRectF(row), Target(f"{names[klass]}: {' → '.join(numbers)}", act)))
            if klass == self.picked:
                draw_box(painter, row, look.theme.selected, look.px(3))
            label = cut_left(row, min(widest, row.width() * 0.42), look.px(6))
            if klass == pooled:
                draw_note(painter, look, label, names[klass])
            else:
                draw_class_label(painter, look, label, klass, names[klass], "small", bold=bold)
            place = cut_right(row, number_width)
            draw_text(painter, look, place, numbers[-1], None, "small", RIGHT, bold)
            if len(numbers) == 2:
                place = cut_right(row, number_width + look.text_width(" →", "small"))
                draw_note(painter, look, place, f"{numbers[0]} →", RIGHT)
            row.setRight(row.right() - look.px(6))
            if row.width() > 0:
                ink = look.theme.axis if klass == pooled else look.class_colour(klass)
                _draw_bars(painter, look, row, values[:, klass].tolist(), ink, (low, high))
        return spots


def _draw_bars(
    painter: QPainter,
    look: Look,
    row: QRectF,
    values: list[float],
    ink: str,
    span: tuple[float, float],
) -> None:
    unit = row.width() / (span[1] - span[0] or 1.0)
    zero = round(row.left() - span[0] * unit)
    thickness = round(row.height() * (0.62 if len(values) == 1 else 0.36))
    top = round(row.center().y() - thickness * len(values) / 2)
    colours = [faded(look.theme.axis, 0.55), QColor(ink)][-len(values) :]
    for index, (value, colour) in enumerate(zip(values, colours, strict=True)):
        bar = QRectF(zero, top + index * thickness, value * unit, thickness)
        painter.fillRect(bar.normalized(), colour)
    painter.fillRect(QRectF(zero, row.top(), 1, row.height()), QColor(look.theme.axis))
