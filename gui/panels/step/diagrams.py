"""The pictures above the working of each phase."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from linearlens.engine.analysis.step import Explanation
from linearlens.engine.common.arrays import Floats, foremost
from linearlens.engine.explain.wording import MINUS, significant
from linearlens.gui.painting.canvas import (
    CENTRE,
    LEFT,
    RIGHT,
    draw_class_label,
    draw_note,
    draw_text,
    outline,
)
from linearlens.gui.painting.pictures import (
    column_at,
    column_rect,
    draw_example,
    draw_weights,
    signed_pixels,
    to_image,
)
from linearlens.gui.painting.rects import centred, cut_bottom, cut_left, cut_top, padded
from linearlens.gui.panels.shared.class_bars import TALLEST_BAR, ClassBars
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.pointer import Spot, Target

SMALLEST_THUMBNAIL = 24
LARGEST_THUMBNAIL = 96
LARGEST_TILE = 190
MOST_THUMBNAILS = 256
MOST_INFLUENTIAL = 8


class Focus(NamedTuple):
    """What the working is about: an example, by its index in the batch, and one weight."""

    place: int
    klass: int
    column: int


class WeightTile(NamedTuple):
    title: str
    values: Floats
    limit: float


@dataclass
class Diagram:
    """Paints parts of one explanation, and gathers the `spots` that can be clicked."""

    painter: QPainter
    look: Look
    explanation: Explanation
    focus: Focus
    # Called on a click, with the changes to make to the selection.
    pick: Callable[[dict[str, Any]], object]
    spots: list[Spot] = field(default_factory=list)

    def batch(self, rect: QRectF) -> None:
        """Draw the batch's thumbnails, at the largest size at which they all fit.

        If they cannot all fit, draw the page of them that has the example in focus.
        """
        look = self.look
        count = len(self.explanation.labels)
        gap = self.look.px(5)
        for side in range(look.px(LARGEST_THUMBNAIL), look.px(SMALLEST_THUMBNAIL) - 1, -1):
            across, down = int(rect.width() / (side + gap)), int(rect.height() / (side + gap))
            if across * down >= min(count, MOST_THUMBNAILS):
                break
        first = 0
        page = max(1, across * down)
        if page < count:
            rect = rect.adjusted(0, 0, 0, -look.line_height("small"))
            down = int(rect.height() / (side + gap))
            page = max(1, across * down)
            first = self.focus.place // page * page
            text = f"Showing {first + 1:,} to {min(count, first + page):,} of {count:,}"
            self._caption(QRectF(rect.bottomLeft(), rect.size()), text, align=CENTRE)
        shown = min(page, count - first)
        across = max(1, min(across, count))
        left = rect.center().x() - (across * (side + gap) - gap) / 2
        top = rect.center().y() - (math.ceil(min(page, count) / across) * (side + gap) - gap) / 2
        for index in range(shown if down else 0):
            y, x = divmod(index, across)
            place = QRectF(left + x * (side + gap), top + y * (side + gap), side, side)
            self._thumbnail(place, first + index)

    def classes(self, rect: QRectF, title: str, values: Floats, full: float = 0.0) -> None:
        """Draw the example in focus, and a bar for each class, on a scale that reaches `full`."""
        look = self.look
        explanation = self.explanation
        place, klass, _ = self.focus
        names = explanation.inputs.data.class_names
        label = int(explanation.labels[place])
        scores = explanation.step.scores[place]
        line = look.line_height("small")
        side = min(rect.height() - line - look.px(6), rect.width() * 0.2, look.px(LARGEST_TILE))
        left = cut_left(rect, rect.width() * 0.2 + look.px(8), look.px(8))
        left = centred(left, left.width(), side + line + look.px(4))
        picture = QRectF(left.left() + look.px(3), left.top(), side, side)
        self._thumbnail(picture, place, marked=False)
        draw_class_label(self.painter, look, cut_bottom(left, line), label, names[label], "small")

        rect = centred(rect, rect.width(), line * (1 + TALLEST_BAR * len(names)))
        down = max(1, int(rect.height() / line) - 1)
        across = max(1, min(math.ceil(len(names) / down), int(rect.width() / look.px(190))))
        shown = foremost([klass, label, *np.argsort(-scores).tolist()], down * across)
        some = f", {len(shown)} of {len(names)} classes" if len(shown) < len(names) else ""
        self._caption(cut_top(rect, line), title + some)
        bars = ClassBars(values[None], names, klass, lambda k: self.pick({"klass": k}), full)
        self.spots += bars.draw_columns(self.painter, look, rect, shown, across)

    def tiles(self, rect: QRectF, tiles: Sequence[WeightTile]) -> None:
        """Draw the tiles side by side, each with its title above and its colour scale below."""
        look = self.look
        inputs = self.explanation.inputs
        line = self.look.line_height("small")
        slot = min(rect.width() / len(tiles), look.px(LARGEST_TILE + 16))
        side = max(1, min(slot - look.px(10), rect.height() - 2 * line - look.px(4)))
        slot = min(slot, max(side + look.px(24), look.px(84)))
        top = rect.center().y() - side / 2 - line - look.px(2)
        for index, (title, values, limit) in enumerate(tiles):
            cell = QRectF(rect.center().x() + (index - len(tiles) / 2) * slot, top, slot, line)
            draw_text(self.painter, look, cell, title, size="small", align=CENTRE, bold=True)
            square = QRectF(cell.center().x() - side / 2, top + line + look.px(2), side, side)
            place = draw_weights(self.painter, look, square, values[:-1], inputs, limit)
            outline(self.painter, look, place, look.theme.line, 1)
            cell.moveTop(square.bottom() + look.px(2))
            self._scale(cell, limit)
            if self.focus.column < inputs.width:
                mark = column_rect(self.focus.column, place, inputs)
                mark = padded(mark, max(0.0, look.px(7) - mark.width()) / 2)
                outline(self.painter, look, mark, look.theme.surface, 3)
                outline(self.painter, look, mark, look.theme.ink, 1.3)
            self.spots.append(Spot(place, partial(self._weight_at, place, title, values)))

    def most_influential(self, rect: QRectF) -> None:
        """Draw the examples that affect this class's gradient most, each above its coefficient.

        One group has negative coefficients, so the step adds them to the template. The other has
        positive ones, so the step subtracts them.
        """
        look = self.look
        line = self.look.line_height("small")
        gap = self.look.px(6)
        stacked = rect.height() > 2 * (2 * line + look.px(30)) and rect.width() < 4 * rect.height()
        width = rect.width() if stacked else rect.width() / 2 - gap
        height = rect.height() / 2 if stacked else rect.height()
        side = max(1, min(height - 2 * line - gap - look.px(3), width / 2 - gap, look.px(64)))
        slot = max(side + gap, look.text_width("−0.000", "small") + gap)
        groups = self.explanation.most_influential(
            self.focus.klass, max(1, min(MOST_INFLUENTIAL, int(width / slot)))
        )
        used = side + 2 * line + gap + look.px(3)
        what = "the template" if width > look.px(190) else "it"
        titles = (f"pull {what} (a < 0)", f"push {what} (a > 0)")
        for index, (title, places) in enumerate(zip(titles, groups, strict=True)):
            left = rect.left() + (0 if stacked else index * (width + 2 * gap))
            top = rect.center().y() + ((index - 1) * used if stacked else -used / 2)
            head = QRectF(left + (slot - side) / 2, top, width - (slot - side) / 2, line)
            draw_text(self.painter, look, head, title, size="small", bold=True)
            if not len(places):
                self._caption(head.translated(0, line + look.px(3)), "none")
            for order, place in enumerate(places.tolist()):
                cell = QRectF(left + order * slot, top + line + look.px(3), slot, side)
                square = QRectF(cell.center().x() - side / 2, cell.top(), side, side)
                self._thumbnail(square, place, klass=self.focus.klass)
                slope = float(self.explanation.slopes[place, self.focus.klass])
                text = significant(slope, 2) if abs(slope) >= 1e5 else significant(round(slope, 3))
                self._caption(cell.translated(0, side + look.px(4)), text, align=CENTRE)

    def _weight_at(self, rect: QRectF, title: str, values: Floats, point: QPointF) -> Target:
        inputs = self.explanation.inputs
        picks = {"klass": self.focus.klass}
        if (column := column_at(point, rect, inputs)) is None:
            return Target(title, partial(self.pick, picks))
        tip = f"{title}, {inputs.name_of(column)}: {significant(float(values[column]), 4)}."
        return Target(f"{tip} Click to pick it.", partial(self.pick, picks | {"column": column}))

    def _scale(self, rect: QRectF, limit: float) -> None:
        """Draw a colour bar between −`limit` and +`limit`, or only "±limit" if that is too wide."""
        look = self.look
        end = significant(limit, 2)
        reach = max(look.text_width(text, "small") for text in (f"+{end}", "+0.000")) + look.px(3)
        half = min(look.px(16), rect.width() / 2 - reach - look.px(5))
        if not limit or half < look.px(6):
            self._caption(rect, f"±{end}" if limit else "all 0", align=CENTRE)
            return
        middle = rect.center()
        strip = QRectF(middle.x() - half, middle.y() - look.px(3), 2 * half, look.px(6))
        inputs = self.explanation.inputs
        channels = inputs.data.shape[2] if inputs.are_pixels else 1
        ramp = np.linspace(-1, 1, 32)[None, :, None].repeat(channels, axis=2)
        self.painter.drawImage(strip, to_image(signed_pixels(ramp, look.theme)))
        self._caption(
            QRectF(strip.left() - reach, rect.top(), reach - look.px(3), 0), MINUS + end, RIGHT
        )
        self._caption(QRectF(strip.right() + look.px(3), rect.top(), reach, 0), f"+{end}")

    def _thumbnail(self, rect: QRectF, place: int, marked: bool = True, **picks: int) -> None:
        look = self.look
        explanation = self.explanation
        row = int(explanation.step.rows[place])
        label = int(explanation.labels[place])
        drawn = draw_example(self.painter, look, rect, explanation.inputs, row)
        stripe = QRectF(drawn.left(), drawn.bottom(), drawn.width(), look.px(2))
        self.painter.fillRect(stripe, QColor(look.class_colour(label)))
        if marked and place == self.focus.place:
            frame = padded(drawn.united(stripe), look.px(1.5))
            outline(self.painter, look, frame, look.theme.accent)
        name = explanation.inputs.data.class_names[label]
        loss = significant(float(explanation.losses[place]))
        tip = f"Training example {row}: {name}, loss {loss}"
        self.spots.append(
            Spot(rect, Target(tip, partial(self.pick, {"split": "train", "row": row, **picks})))
        )

    def _caption(self, at: QRectF, text: str, align: Qt.AlignmentFlag = LEFT) -> None:
        line = QRectF(at.left(), at.top(), at.width(), self.look.line_height("small"))
        draw_note(self.painter, self.look, line, text, align)


def tiles_of(explanation: Explanation, klass: int) -> list[WeightTile]:
    """One class's tiles: weights before, gradient, the optimizer's direction, and weights after.

    The direction is shown only for an optimizer with memory. The two tiles of weights share a
    colour scale.
    """
    step = explanation.step
    rows = {"before": explanation.state.params[klass], "gradient": step.gradient[klass]}
    optimizer = explanation.settings.update_rule
    if optimizer.carried(step.after.memory) is not None:
        rows[optimizer.remembers[0]] = step.after.memory[0][klass]
    elif step.after.memory:
        rows["direction"] = step.direction[klass]
    if explanation.after is not None:
        rows["after"] = step.after.params[klass]
    rows = {title: row for title, row in rows.items() if np.isfinite(row).all()}
    limits = {title: float(np.abs(row[:-1]).max()) for title, row in rows.items()}
    limits["before"] = limits["after"] = max(limits["before"], limits.get("after", 0.0))
    return [WeightTile(title, row, limits[title]) for title, row in rows.items()]


def sum_of(explanation: Explanation, klass: int) -> list[WeightTile]:
    """Three tiles on one scale: the weights before, what the step adds, and the weights after."""
    if explanation.after is None:
        return tiles_of(explanation, klass)
    before, after = explanation.state.params[klass], explanation.step.after.params[klass]
    rows = {"before": before, "+ the step": after - before, "= after": after}
    limit = max(float(np.abs(row[:-1]).max()) for row in rows.values())
    return [WeightTile(title, row, limit) for title, row in rows.items()]
