"""A bar for each class: its score, its score before and after a change, or its votes."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from linearlens.engine.common.arrays import Array, foremost
from linearlens.engine.explain.wording import fixed
from linearlens.gui.painting.canvas import (
    RIGHT,
    class_label_width,
    draw_box,
    draw_class_label,
    draw_note,
    draw_text,
)
from linearlens.gui.painting.rects import cut_bottom, cut_left, cut_right, cut_top
from linearlens.gui.theme.look import Look, faded
from linearlens.gui.widgets.pointer import Interactive


def draw_class_bars(
    figure: Interactive,
    painter: QPainter,
    look: Look,
    rect: QRectF,
    values: Array,
    names: Sequence[str],
    wanted: Sequence[int | None],
    picked: int | None,
    pick: Callable[[int], object],
    most: int | None = None,
    pooled: int | None = None,
) -> None:
    """`values` is (1, K), or (2, K) for before and after, and the last row's largest is bold.

    Where not all classes fit, or `most` is given, those `wanted` come first and then the largest.
    Entry `pooled`, the last, is no class: it stands for several.
    """
    line, now = look.line_height("small"), values[-1]
    count = min(most or len(names), int(rect.height() // line))
    if most is None and 1 < count < len(names):
        count, rect = count - 1, QRectF(rect)
        left_out = f"{count} of {len(names):,} classes shown"
        draw_note(painter, look, cut_bottom(rect, line), left_out)
    ranked = [*(k for k in wanted if k is not None), *np.argsort(-now, kind="stable").tolist()]
    shown = foremost(ranked, count)
    if not shown:
        return
    whole = values.dtype.kind == "i"
    texts = [[str(v) if whole else fixed(v) for v in values[:, k].tolist()] for k in shown]
    longest = max(("00" if whole else "−0.00", *(t for row in texts for t in row)), key=len)
    number_width = look.text_width(longest, "small", bold=True) + look.px(3)
    widest = max(class_label_width(look, name, "small") for name in names)
    low, high = min(0.0, float(values.min())), max(0.0, float(values.max()))
    winner = int(now[:pooled].argmax()) if high > low else None
    height, rest = min(rect.height() / count, line * 1.8), QRectF(rect)
    for klass, numbers in zip(shown, texts, strict=True):
        row, bold = cut_top(rest, height), klass == winner
        act = None if klass == pooled else partial(pick, klass)
        figure.add_spot(row, f"{names[klass]}: {' → '.join(numbers)}", act)
        if klass == picked:
            draw_box(painter, row, look.theme.selected, look.px(3))
        label = cut_left(row, min(widest, rect.width() * 0.42), look.px(6))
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
