"""The names of a plot's lines, written where the lines end."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from linearlens.gui.painting.canvas import draw_segment, draw_text
from linearlens.gui.painting.rects import padded
from linearlens.gui.plots.legend import Key
from linearlens.gui.plots.plot import Plot
from linearlens.gui.theme.look import Look, TextSize, faded

# A name may take this share of the plot's width. Longer names go into a legend.
WIDEST_SHARE = 0.4
# The gap from a line's end to its name, in pixels at scale 1.
LEADER = 14
# Names keep this far from the end of a line, where a dot marks the current step.
DOT_REACH = 6


def space_for(look: Look, keys: Sequence[Key], space: QRectF) -> tuple[float, TextSize] | None:
    """The width that the names need, and the largest text size that fits. None if none fits."""
    sizes: tuple[TextSize, ...] = ("body", "small")
    for size, share in zip(sizes, (WIDEST_SHARE / 1.5, WIDEST_SHARE), strict=True):
        width = max(look.text_width(key.text, size, True) for key in keys) + look.px(LEADER + 2)
        if width <= share * space.width() and len(keys) * look.line_height(size) <= space.height():
            return width, size
    return None


def spread(wanted: Sequence[float], gap: float, low: float, high: float) -> list[float]:
    """Positions as near as possible to those wanted, in the same order and at least `gap` apart."""
    order = np.argsort(wanted, kind="stable")
    offsets = gap * np.arange(len(order))
    # Once the offsets are subtracted, the positions only need to be non-decreasing. That is
    # isotonic regression, solved by pooling adjacent violators.
    pools: list[list[float]] = []
    for place in np.take(wanted, order) - offsets:
        pools.append([place])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    pooled = np.clip([fmean(pool) for pool in pools for _ in pool], low, high - offsets[-1])
    places: list[float] = (pooled + offsets)[np.argsort(order)].tolist()
    return places


def paint_names(
    painter: QPainter, plot: Plot, ends: Sequence[tuple[QPointF, Key]], size: TextSize
) -> None:
    """Write the names in one column past the longest line, each joined to its line's end.

    A line that ends much sooner is named where it ends, because a long connector would look like
    more data.
    """
    furthest = max(end.x() for end, _ in ends) - plot.look.px(2 * LEADER)
    early = [(end, key) for end, key in ends if end.x() < furthest]
    latest = [each for each in ends if each not in early]
    _paint_column(painter, plot, latest, size)
    for end, _ in latest:
        plot.reserve(padded(QRectF(end, end), plot.look.px(DOT_REACH)))
    for end, key in early:
        at = QPointF(end.x(), min(max(end.y(), plot.area.top()), plot.area.bottom()))
        plot.label(painter, at, key.text, _ink(plot.look, key), size, bold=True)


def _ink(look: Look, key: Key) -> str:
    return look.theme.muted if key.colour == look.theme.axis else key.colour


def _paint_column(
    painter: QPainter, plot: Plot, ends: Sequence[tuple[QPointF, Key]], size: TextSize
) -> None:
    look = plot.look
    area = plot.area
    line = look.line_height(size)
    widths = [look.text_width(key.text, size, True) for _, key in ends]
    left = min(max(end.x() for end, _ in ends) + look.px(LEADER), area.right() - max(widths))
    heights = [min(max(end.y(), area.top()), area.bottom()) for end, _ in ends]
    places = spread(heights, line, area.top() + line / 2, area.bottom() - line / 2)
    for (end, key), height, y, width in zip(ends, heights, places, widths, strict=True):
        rect = QRectF(left, y - line / 2, width + 1, line)
        if height == end.y():
            thread = look.pen(faded(key.colour, 0.45), 1 / look.scale)
            draw_segment(painter, end, QPointF(left - look.px(3), y), thread)
        painter.fillRect(rect, look.theme.surface)
        draw_text(painter, look, rect, key.text, _ink(look, key), size, bold=True)
        plot.reserve(rect)
