"""A grid's validation accuracies, as a table of coloured cells."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from linearlens.engine.explain.sweeps import title_of, trial_lines, value_text
from linearlens.engine.explain.wording import fixed, percent
from linearlens.engine.sweeps import Sweep, Trial
from linearlens.gui.painting.canvas import (
    CENTRE,
    RIGHT,
    draw_note,
    draw_text,
    draw_tick_or_cross,
    draw_upright_title,
    highlight,
)
from linearlens.gui.painting.pictures import rgb_of
from linearlens.gui.theme.look import Look, TextSize, ink_on
from linearlens.gui.widgets.figure import Figure

# The colour scale covers at most this much accuracy below the best, so that the good trials can be
# told apart.
COLOURED_SPAN = 0.15
SIZES: tuple[TextSize, ...] = ("formula", "body", "small")


class Cells(NamedTuple):
    """The first of `axes` runs across, and the second upwards."""

    axes: dict[str, tuple[Any, ...]]
    sweep: Sweep | None
    picked: Trial | None
    stale: bool


class HeatMap(Figure[Cells]):
    """The accuracies of a grid search.

    A click calls `choose` with the trial's index. Up and Down call `cycle` with 1 and -1.
    """

    def __init__(self, choose: Callable[[int], object], cycle: Callable[[int], object]) -> None:
        super().__init__("Validation accuracy of each pair of values")
        self._choose = choose
        self.keys = {Qt.Key.Key_Up: partial(cycle, 1), Qt.Key.Key_Down: partial(cycle, -1)}

    def paint_content(self, painter: QPainter, look: Look, rect: QRectF, content: Cells) -> None:
        (_, xs), (_, ys) = content.axes.items()
        area = self._paint_axes(painter, look, rect, content)
        sweep = content.sweep
        width, height = area.width() / len(xs), area.height() / len(ys)
        trials = sweep.trials if sweep else ()
        found = {tuple(trial.value.values()): index for index, trial in enumerate(trials)}
        scores = [trial.val_accuracy for trial in trials if trial.val_accuracy is not None]
        top = max(scores, default=1.0)
        best = sweep and sweep.best
        span = min(COLOURED_SPAN, top - min(scores, default=0.0)) or 1.0
        gap = min(look.px(1), width / 20, height / 20)
        picked = None
        painter.setOpacity(0.45 if content.stale else 1)
        for (column, x), (row, y) in product(enumerate(xs), enumerate(ys)):
            cell = QRectF(
                area.left() + column * width, area.bottom() - (row + 1) * height, width, height
            ).adjusted(gap, gap, -gap, -gap)
            painter.fillRect(cell, QColor(look.theme.inset))
            if sweep and (index := found.get((x, y))) is not None:
                trial = trials[index]
                shade = max(0.0, 1 - (top - (trial.val_accuracy or 0)) / span)
                _paint_trial(painter, look, cell, trial, shade, trial is best)
                self.add_spot(cell, _tip(sweep, trial), partial(self._choose, index))
                picked = cell if trial is content.picked else picked
        if picked:
            highlight(painter, look, picked, look.theme.warm)
        painter.setOpacity(1)

    def _paint_axes(self, painter: QPainter, look: Look, rect: QRectF, content: Cells) -> QRectF:
        """Paint the axes, and return the rectangle that is left for the cells."""
        across, up = ([value_text(name, v) for v in each] for name, each in content.axes.items())
        line = look.line_height("small")
        pad = look.px(5)
        margin = min(max(look.text_width(text, "small") for text in up), rect.width() / 3)
        area = rect.adjusted(line + margin + 2 * pad, 0, 0, -2 * line)
        width, height = area.width() / len(across), area.height() / len(up)
        # If the labels would collide, write only every nth.
        every = 1 + int(line / max(height, 1))
        for row in range(0, len(up), every):
            middle = area.bottom() - (row + 0.5) * height
            place = QRectF(rect.left() + line + pad, middle - line / 2, margin, line)
            draw_note(painter, look, place, up[row], RIGHT)
        every = 1 + int((look.text_width("0.0003", "small") + pad) / max(width, 1))
        for column in range(every // 2, len(across) - every // 2, every):
            place = QRectF(0, area.bottom(), width * every - pad, line)
            place.moveLeft(area.left() + (column + 0.5) * width - place.width() / 2)
            draw_note(painter, look, place, across[column], CENTRE)
        x_title, y_title = map(title_of, content.axes)
        foot = QRectF(area.left(), area.bottom() + line, area.width(), line)
        draw_note(painter, look, foot, x_title, CENTRE)
        corner = QPointF(rect.left(), area.bottom())
        draw_upright_title(painter, look, corner, area.height(), y_title)
        return area


def _paint_trial(
    painter: QPainter, look: Look, cell: QRectF, trial: Trial, shade: float, is_best: bool
) -> None:
    if trial.val_accuracy is None:
        if not _write(painter, look, cell, {"diverged": "diverged"}, look.theme.bad, ("small",)):
            draw_tick_or_cross(painter, look, cell.center(), right=False)
        return
    low, high = rgb_of(look.theme.selected), rgb_of(look.theme.accent)
    colour = QColor(*(low + (high - low) * shade**2).round().astype(int).tolist())
    painter.fillRect(cell, colour)
    texts = {"100.0%": percent(trial.val_accuracy), "100": fixed(100 * trial.val_accuracy, 0)}
    if is_best and cell.height() > 2 * look.line_height(SIZES[0]):
        above = QRectF(cell.left(), 0, cell.width(), look.line_height("small"))
        above.moveBottom(cell.center().y() - look.px(2))
        _write(painter, look, above, {"best": "best"}, ink_on(colour), ("small",), True)
        cell = cell.adjusted(0, above.height(), 0, 0)
    _write(painter, look, cell, texts, ink_on(colour), SIZES, is_best)


def _write(
    painter: QPainter,
    look: Look,
    cell: QRectF,
    texts: dict[str, str],
    colour: str,
    sizes: tuple[TextSize, ...],
    bold: bool = False,
) -> bool:
    """Draw the first of `texts` that fits the cell, and return whether any did.

    Each key is the widest text of its format. That is what is measured, so that all cells use the
    same format and size.
    """
    for (widest, text), size in product(texts.items(), sizes):
        fits = look.text_width(widest, size, True) + look.px(4) <= cell.width()
        if fits and look.line_height(size) <= cell.height():
            draw_text(painter, look, cell, text, colour, size, CENTRE, bold)
            return True
    return False


def _tip(sweep: Sweep, trial: Trial) -> str:
    return "\n".join([*trial_lines(sweep, trial), "Click to open it as a run."])
