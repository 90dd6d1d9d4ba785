"""The card that says what the model is like at one point of the landscape."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.common.arrays import Floats
from linearlens.engine.explain.landscape import examples_in_full
from linearlens.engine.explain.wording import decimals_for, fixed, percent
from linearlens.engine.landscape import Chart
from linearlens.engine.landscape.paths import key_of
from linearlens.engine.model.inputs import Inputs
from linearlens.gui.painting.canvas import CENTRE, draw_box, draw_note, draw_text
from linearlens.gui.painting.pictures import draw_weights
from linearlens.gui.theme.look import Look

MOST_TEMPLATES = 10
SMALLEST_TEMPLATE = 22
LARGEST_TEMPLATE = 64


class PointPreview(NamedTuple):
    """A point of the landscape, its parameters and the phrases that describe it.

    If the point is a step of the path, `on_track` is its index in the chart's track.
    """

    point: tuple[float, float]
    params: Floats
    phrases: list[str]
    on_track: int | None = None


def loss_text(chart: Chart, loss: float) -> str:
    """A loss as text, with enough decimals to tell one part of the surface from the next."""
    scale = chart.loss_grids[0].scale
    return fixed(loss, min(8, max(3, decimals_for(scale.high - scale.low))))


def preview_of_spot(chart: Chart, a: float, b: float) -> PointPreview:
    spot = chart.point_at(a, b)
    phrases = [f"loss {loss_text(chart, spot.loss)}", f"accuracy {percent(spot.accuracy)}"]
    return PointPreview((a, b), spot.params, phrases + _caveat(chart))


def preview_of_step(chart: Chart, index: int) -> PointPreview:
    state = chart.track.states[index]
    a, b = chart.track.points[index].tolist()
    loss, errors = chart.true_losses[key_of(state)]
    phrases = [
        f"step {state.iteration:,}",
        f"true loss {loss_text(chart, loss)}",
        f"surface {loss_text(chart, chart.point_at(a, b).loss)}",
        f"accuracy {percent(1 - errors)}",
    ]
    return PointPreview((a, b), state.params, phrases + _caveat(chart), index)


def _caveat(chart: Chart) -> list[str]:
    """A phrase that names the examples used, if the surface does not use them all."""
    return [] if chart.examples.is_whole else [f"on {examples_in_full(chart.examples)}"]


class PreviewCard(NamedTuple):
    """The layout of a preview's card. `side` is the size of each of its `templates`."""

    rect: QRectF
    lines: list[str]
    templates: int
    side: int


def place_card(
    look: Look, area: QRectF, at: QPointF, path: Floats, phrases: list[str], classes: int
) -> PreviewCard:
    """Choose the card's size and corner, to avoid the pixel `at` and hide the least of `path`.

    Ties go to the largest card, and then to the corner furthest from `at`.
    """
    pad = look.px(4)
    gap = look.px(2)
    line = look.line_height("small")
    space = area.width() - 4 * pad
    smallest = look.px(SMALLEST_TEMPLATE)
    count = max(1, min(classes, MOST_TEMPLATES, int(space / (smallest + gap))))
    most = int(min(look.px(LARGEST_TEMPLATE), (space + gap) / count - gap, area.height() / 5.5))
    if most < smallest:
        count = most = 0
    inner = area.adjusted(pad, pad, -pad, -pad)
    cards = []
    for share in (1, 0.75, 0.5):
        side = max(int(most * share), min(most, smallest))
        strip = count * (side + gap) - gap
        lines = _wrapped(look, phrases, max(strip, space * share**2))
        width = min(space, max(strip, *(look.text_width(each, "small") for each in lines)))
        height = (len(lines) + (side >= 3 * line)) * line + side + 2 * pad - 2 * gap * (not side)
        width += 2 * pad
        corners = [
            QRectF(left, top, width, height)
            for left in (inner.left(), inner.right() - width)
            for top in (inner.top(), inner.bottom() - height)
        ]
        corners.sort(key=lambda rect: -(rect.center() - at).manhattanLength())
        cards += [
            PreviewCard(r, lines, count, side) for r in corners if share == 1 or area.contains(r)
        ]

    def hidden(card: PreviewCard) -> tuple[bool, int]:
        reach = np.array(card.rect.size().toTuple()) / 2 + 2 * pad
        under = (np.abs(path - card.rect.center().toTuple()) < reach).all(axis=1)
        return card.rect.contains(at), int(under.sum())

    return min(cards, key=hidden)


def draw_preview(
    painter: QPainter,
    look: Look,
    area: QRectF,
    at: QPointF,
    path: Floats,
    preview: PointPreview,
    inputs: Inputs,
) -> QRectF:
    pad = look.px(4)
    gap = look.px(2)
    line = look.line_height("small")
    names = inputs.data.class_names
    card, lines, count, side = place_card(look, area, at, path, preview.phrases, len(names))
    draw_box(painter, card, look.theme.surface, look.px(4), look.pen(look.theme.line))
    row = QRectF(card.left() + pad, card.top() + pad - gap, card.width() - 2 * pad, line)
    for text in lines:
        draw_text(painter, look, row, text, size="small")
        row.translate(0, line)
    weights = preview.params[:count, :-1]
    limit = None if inputs.are_pixels else float(abs(weights).max(initial=0))
    for klass, values in enumerate(weights):
        place = QRectF(row.left() + klass * (side + gap), row.top() + gap, side, side)
        draw_weights(painter, look, place, values, inputs, limit)
        if side >= 3 * line:
            caption = QRectF(place.left(), place.bottom() + gap, side, line)
            draw_note(painter, look, caption, names[klass], CENTRE)
    return card


def _wrapped(look: Look, phrases: list[str], width: float) -> list[str]:
    lines = phrases[:1]
    for phrase in phrases[1:]:
        joined = f"{lines[-1]} · {phrase}"
        lines[-1:] = [joined] if look.text_width(joined, "small") <= width else [lines[-1], phrase]
    return lines
