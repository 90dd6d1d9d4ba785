"""The matrix itself: shaded cells with their counts, the classes' names, recalls and precisions."""

from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter

from linearlens.engine.analysis.predictions import SplitPredictions
from linearlens.engine.explain.wording import fixed, percent
from linearlens.gui.painting.canvas import (
    CENTRE,
    LEFT,
    RIGHT,
    class_label_width,
    draw_box,
    draw_class_label,
    draw_class_marker,
    draw_note,
    draw_polygon,
    draw_text,
    draw_upright_title,
    outline,
)
from linearlens.gui.painting.pictures import rgb_of, to_image
from linearlens.gui.painting.rects import centred, cut_bottom, padded
from linearlens.gui.theme.look import Look, TextSize, faded
from linearlens.gui.widgets.keys import arrow_of, is_delete, is_enter
from linearlens.gui.widgets.pointer import Interactive, Target

# A correct class and a predicted class.
Cell: TypeAlias = tuple[int, int]

# The strongest shade for a cell that has text on it, so that the text stays readable.
STRONGEST_UNDER_TEXT = 0.5
LARGEST_CELL = 110
# With no more classes than this, recall and precision are written larger.
FEW_CLASSES = 4
# The key is whether the example is positive, and whether it is predicted to be.
OUTCOMES = {
    (True, True): "true positive",
    (True, False): "false negative",
    (False, True): "false positive",
    (False, False): "true negative",
}


class Confusions(NamedTuple):
    """What the matrix shows.

    `classes` are those in view. `opened` is the cell whose examples are listed, and `selected_cell`
    holds the selected example. `picked` is the selected class. `positive` is the positive class, if
    there are only two.
    """

    predictions: SplitPredictions
    classes: list[int]
    opened: Cell | None
    selected_cell: Cell | None
    picked: int | None
    positive: int | None


def cell_text(predictions: SplitPredictions, cell: Cell) -> str:
    names = predictions.inputs.data.class_names
    total = predictions.counts[cell[0]].sum()
    how = "classified correctly" if cell[0] == cell[1] else f"misclassified as {names[cell[1]]}"
    return f"{names[cell[0]]} {how}: {predictions.counts[cell]:,} of {total:,}"


class ConfusionMatrix(Interactive):
    # A cell, or () to close the open one.
    opened = Signal(object)
    clicked = Signal(object)
    entered = Signal()
    class_picked = Signal(int)

    def __init__(self) -> None:
        super().__init__("Confusion matrix")
        self.table: Confusions | None = None
        self.area = QRectF()
        # Whether the cells are large enough for text, and whether only a percentage fits.
        self._written = self._percentages = False
        self._names_width = self._heads_height = self._recall_width = 0.0
        self._figure_size: TextSize = "small"

    def show_table(self, table: Confusions) -> None:
        if table != self.table:
            self.table = table
            self.restyle()

    def arrange(self) -> None:
        if self.table:
            self._measure(self.table, self.look)

    def cell_rect(self, cell: Cell) -> QRectF:
        assert self.table is not None
        down, across = (self.table.classes.index(klass) for klass in cell)
        size = self.area.size() / len(self.table.classes)
        corner = self.area.topLeft() + QPointF(across * size.width(), down * size.height())
        return QRectF(corner, size)

    def paint(self, painter: QPainter, look: Look) -> None:
        if (table := self.table) is None or self.area.isEmpty():
            return
        self._paint_cells(painter, look, table)
        self._paint_rows(painter, look, table)
        self._paint_columns(painter, look, table)
        self._paint_precisions(painter, look, table)
        self._paint_titles(painter, look, table)
        if table.selected_cell and set(table.selected_cell) <= set(table.classes):
            corner = self.cell_rect(table.selected_cell).topLeft()
            side = look.px(6)
            corners = corner, corner + QPointF(side, 0), corner + QPointF(0, side)
            draw_polygon(painter, corners, look.theme.ink)
        if table.opened:
            cell = self.cell_rect(table.opened)
            area = self.area
            if cell.height() < look.px(8):
                # The cell is too small to find, so draw guide lines to it from its row and column
                # names.
                guide = faded(look.theme.ink, 0.16)
                painter.fillRect(QRectF(QPointF(area.left(), cell.top()), cell.bottomLeft()), guide)
                painter.fillRect(QRectF(QPointF(cell.left(), area.top()), cell.topRight()), guide)
                cell.adjust(-2, -2, 2, 2)
            outline(painter, look, cell, look.theme.ink, 1.6)
        if self.hasFocus():
            outline(painter, look, padded(self.area, 1), look.theme.accent, 1)

    def target_at(self, point: QPointF) -> Target | None:
        true, predicted = self._classes_at(point)
        if (table := self.table) is None or (true is None and predicted is None):
            return None
        predictions = table.predictions
        if true is None:
            name = predictions.inputs.data.class_names[predicted or 0]
            tip = f"{predictions.counts[:, predicted].sum():,} predicted to be {name}"
            if (precision := predictions.precision(predicted or 0)) is not None:
                tip += f", and {percent(precision)} of them are. That is its precision."
            return Target(tip, partial(self.class_picked.emit, predicted))
        cell = true, true if predicted is None else predicted
        mine = "\nThe selected example is here." if cell == table.selected_cell else ""
        tip = f"{cell_text(predictions, cell)} ({percent(predictions.shares[cell])}){mine}"
        if predicted is None:
            return Target(tip, partial(self.class_picked.emit, true))
        return Target(tip, partial(self.clicked.emit, cell))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        table = self.table
        arrow = arrow_of(event)
        if table and table.opened is None and (arrow or is_enter(event)):
            self.opened.emit((table.classes[0],) * 2)
        elif table and table.opened and arrow:
            places = np.add([table.classes.index(klass) for klass in table.opened], arrow)
            self.opened.emit(tuple(np.take(table.classes, places, mode="clip").tolist()))
        elif is_enter(event):
            self.entered.emit()
        elif is_delete(event):
            self.opened.emit(())
        else:
            event.ignore()

    def _classes_at(self, point: QPointF) -> tuple[int | None, int | None]:
        """The classes of the row and the column in line with a point. Either may be None."""
        classes = self.table.classes if self.table else []
        area = self.area

        def class_at(offset: float, length: float) -> int | None:
            return classes[int(offset / length * len(classes))] if 0 <= offset < length else None

        offset = point - area.topLeft()
        return class_at(offset.y(), area.height()), class_at(offset.x(), area.width())

    def _measure(self, table: Confusions, look: Look) -> None:
        names = table.predictions.inputs.data.class_names
        count = len(table.classes)
        line = look.line_height("small")
        gap = look.px(4)
        widest = max(class_label_width(look, names[klass], "small") for klass in table.classes)
        self._names_width = min(widest, self.width() * 0.24)
        self._figure_size = "body" if count <= FEW_CLASSES else "small"
        figure = look.text_width("100%", self._figure_size, bold=count <= FEW_CLASSES)
        self._recall_width = max(figure, look.text_width("recall", "small")) + gap
        foot = look.line_height(self._figure_size)
        left = max(line + self._names_width, look.text_width("precision", "small") + 2) + gap
        width = min(self.width() - left - self._recall_width - 2, count * look.px(LARGEST_CELL))
        # Names are horizontal if they fit, and otherwise vertical. If neither fits, markers replace
        # them.
        upright = min(widest, self.height() * 0.2)
        spare = self.height() - line - foot - upright - min(count, 12) * (line + gap)
        across = width / count >= min(widest, look.px(70))
        self._heads_height = line if across or spare < 0 else upright
        top = line + self._heads_height + gap / 2
        height = min(self.height() - top - foot - 2, width)
        width = min(width, height * 2.4)
        whole = centred(QRectF(self.rect()), left + width + self._recall_width, top + height + foot)
        self.area = QRectF(round(whole.left() + left), round(whole.top() + top), width, height)
        self._written = min(width, height) / count >= look.text_px("small")
        largest = str(table.predictions.counts.max())
        self._percentages = self._written and look.text_width(largest, "small") > width / count

    def _paint_cells(self, painter: QPainter, look: Look, table: Confusions) -> None:
        theme = look.theme
        area = self.area
        count = len(table.classes)
        shown = np.ix_(table.classes, table.classes)
        size = area.size() / count
        written = self._written
        shares = table.predictions.shares[shown]
        # The square root keeps a rare mistake visible beside the diagonal.
        strength = np.sqrt(shares) * (STRONGEST_UNDER_TEXT if written else 1)
        empty, wrong, right = (rgb_of(each) for each in (theme.inset, theme.warm, theme.accent))
        full = np.where(np.eye(count, dtype=bool)[..., None], right, wrong)
        pixels = empty + (full - empty) * strength[..., None]
        painter.drawImage(area, to_image(pixels.astype(np.uint8)))
        if not written:
            return
        for edge in range(1, count):
            x, y = area.left() + edge * size.width(), area.top() + edge * size.height()
            painter.fillRect(QRectF(round(x), area.top(), 1, area.height()), theme.surface)
            painter.fillRect(QRectF(area.left(), round(y), area.width(), 1), theme.surface)
        counts = table.predictions.counts[shown]
        large = min(size.width() / 1.3, size.height()) > look.px(56)
        for down, across in np.argwhere(counts >= (0 if large else 1)).tolist():
            corner = area.topLeft() + QPointF(across * size.width(), down * size.height())
            number = int(counts[down, across])
            versions = f"{number:,}", str(number)
            if self._percentages:
                share = shares[down, across]
                versions = "<1" if share < 0.005 else percent(share, 0)[:-1], "…"
            text = look.fitting(size.width(), *versions)
            place = QRectF(corner, size)
            if table.positive is not None:
                outcome = OUTCOMES[down == table.positive, across == table.positive]
                self._paint_outcome(painter, look, place, outcome)
            draw_text(painter, look, place, text, None, "large" if large else "small", CENTRE)

    def _paint_outcome(self, painter: QPainter, look: Look, cell: QRectF, outcome: str) -> None:
        """Write the outcome, such as "true positive", at the foot of a cell, if it fits.

        `cell` is then shrunk in place, to the space that is left for the count.
        """
        line = look.line_height("small")
        spare = cell.height() - line - look.line_height("large")
        if spare >= 0 and look.text_width("false negative", "small") + look.px(4) <= cell.width():
            cell.adjust(0, spare / 2, 0, -spare / 2)
            draw_text(painter, look, cut_bottom(cell, line), outcome, None, "small", CENTRE)

    def _paint_share(
        self, painter: QPainter, look: Look, place: QRectF, text: str, align: Qt.AlignmentFlag
    ) -> None:
        size = self._figure_size
        colour = look.theme.bad if text in ("never", "–") else None
        draw_text(painter, look, place, text, colour, size, align, bold=size != "small")

    def _paint_precisions(self, painter: QPainter, look: Look, table: Confusions) -> None:
        area = self.area
        pitch = area.width() / len(table.classes)
        row = QRectF(area.left(), area.bottom() + 1, pitch, look.line_height(self._figure_size))
        title = QRectF(0, row.top(), area.left() - look.px(4), row.height())
        draw_note(painter, look, title, "precision", RIGHT)
        size = self._figure_size
        has_percent, has_word, has_digits = (
            look.text_width(text, size, bold=size != "small") + 1 <= pitch
            for text in ("100%", "never", "100")
        )
        for klass in table.classes:
            share = table.predictions.precision(klass)
            if not has_digits:
                bar = row.adjusted(0, look.px(3), 0, 0)
                painter.fillRect(bar, look.theme.inset)
                bar.setHeight(bar.height() * (share or 0))
                painter.fillRect(bar, faded(look.theme.accent, 0.7))
            elif share is None:
                self._paint_share(painter, look, row, "never" if has_word else "–", CENTRE)
            else:
                text = percent(share, 0) if has_percent else fixed(100 * share, 0)
                self._paint_share(painter, look, row, text, CENTRE)
            row.translate(pitch, 0)

    def _paint_rows(self, painter: QPainter, look: Look, table: Confusions) -> None:
        area = self.area
        names = table.predictions.inputs.data.class_names
        gap = look.px(4)
        pitch = area.height() / len(table.classes)
        line = look.line_height("small")
        crowded = pitch < look.text_px("small")
        for klass, middle in self._labelled(table, look, 0):
            y = area.top() + middle - line / 2
            place = QRectF(area.left() - gap - self._names_width, y, self._names_width, line)
            if picked := klass == table.picked:
                draw_box(painter, place.adjusted(-2, 0, 2, 0), look.theme.selected, gap)
            draw_class_label(painter, look, place, klass, names[klass], "small", LEFT, picked)
            if not crowded:
                recall = table.predictions.recall(klass)
                text = "–" if recall is None else percent(recall, 0)
                place = QRectF(area.right(), y - line / 2, self._recall_width, 2 * line)
                self._paint_share(painter, look, place, text, RIGHT)
        if crowded:
            bars = QRectF(area.right() + gap, area.top(), self._recall_width - gap, area.height())
            painter.fillRect(bars, look.theme.inset)
            for slot, share in enumerate(
                table.predictions.shares.diagonal()[table.classes].tolist()
            ):
                bar = QRectF(bars.left(), bars.top() + slot * pitch, bars.width() * share, pitch)
                painter.fillRect(bar, faded(look.theme.accent, 0.7))

    def _paint_columns(self, painter: QPainter, look: Look, table: Confusions) -> None:
        area = self.area
        names = table.predictions.inputs.data.class_names
        pitch = area.width() / len(table.classes)
        line = look.line_height("small")
        bottom = area.top() - look.px(2)
        for klass, middle in self._labelled(table, look, 1):
            x = area.left() + middle
            if self._heads_height > line:
                painter.save()
                painter.translate(x, bottom)
                painter.rotate(-90)
                place = QRectF(0, -line / 2, self._heads_height, line)
                draw_text(
                    painter, look, place.adjusted(look.px(13), 0, 0, 0), names[klass], size="small"
                )
                painter.restore()
                draw_class_marker(painter, look, QPointF(x, bottom - look.px(5)), klass)
            elif pitch >= look.px(48):
                place = QRectF(x - pitch / 2, bottom - line, pitch, line)
                draw_class_label(painter, look, place, klass, names[klass], "small", CENTRE)
            else:
                draw_class_marker(painter, look, QPointF(x, bottom - line / 2), klass)

    def _paint_titles(self, painter: QPainter, look: Look, table: Confusions) -> None:
        area = self.area
        line = look.line_height("small")
        top = area.top() - look.px(2) - self._heads_height - line
        count = len(table.classes)
        total = len(table.predictions.counts)
        some = f" ({count} of {total})" if count < total else ""
        titles = [f"predicted class{some}", "predicted class"]
        if self._percentages:
            titles = [*(f"{title}, in % of each row" for title in titles), "predicted, % of row"]
        place = QRectF(area.left(), top, area.width(), line)
        draw_note(painter, look, place, look.fitting(area.width(), *titles), CENTRE)
        place = QRectF(area.right(), area.top() - line - look.px(2), self._recall_width, line)
        draw_note(painter, look, place, "recall", RIGHT)
        foot = QPointF(area.left() - look.px(4) - self._names_width - line, area.bottom())
        draw_upright_title(painter, look, foot, area.height(), "correct class")

    def _labelled(self, table: Confusions, look: Look, axis: int) -> list[tuple[int, float]]:
        """The classes to name along the rows (axis 0) or the columns, each with its label's offset.

        If the names would overlap, the open cell's class and the selected class come first.
        """
        length = (self.area.height(), self.area.width())[axis]
        line = look.line_height("small")
        pitch = length / len(table.classes)
        middles = {klass: (slot + 0.5) * pitch for slot, klass in enumerate(table.classes)}
        if pitch >= look.text_px("small"):
            return list(middles.items())
        chosen: list[tuple[int, float]] = []
        for klass in (table.opened and table.opened[axis], table.picked, *table.classes):
            if klass is not None and klass in middles:
                middle = min(max(middles[klass], line / 2), length - line / 2)
                if all(abs(middle - other) >= line for _, other in chosen):
                    chosen.append((klass, middle))
        return chosen
