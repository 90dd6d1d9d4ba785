"""A row for each class and a column of bars for each stage, with both losses below."""

from functools import partial
from itertools import accumulate

from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter

from linearlens.engine.explain.softmax_stages import SoftmaxStage, Stages
from linearlens.engine.explain.wording import MINUS
from linearlens.engine.model.inputs import Inputs
from linearlens.gui.painting.canvas import (
    LEFT,
    RIGHT,
    class_label_width,
    draw_box,
    draw_class_label,
    draw_note,
    draw_text,
    outline,
)
from linearlens.gui.painting.pictures import draw_example
from linearlens.gui.painting.typeset import Paragraph, Tex, Words
from linearlens.gui.theme.look import Look, faded
from linearlens.gui.widgets.pointer import Interactive, Shape, Target
from linearlens.gui.widgets.zoom import WIDE_STEPS, grown

# Lengths are in pixels at scale 1.
HEAD = 36
ROW = 15
ROOMY_ROW = 48
SUM = 16
LOSS = 20
BAR = 16
GAP = 8
LEAST_BAR = 26
TALL_ROW = 35
# The last three values of the `reveal` option. TARGET is also that column's index.
TARGET = 3
SOFTMAX_LOSS = 4
SVM_LOSS = 5
# For each column: its titles from long to short, its formula, its share of the spare width and its
# tooltip.
COLUMNS = (
    (
        ("score",),
        "s",
        3.0,
        "The scores, or logits: any numbers, high for a likely class. Drag a bar to change it.",
    ),
    (("exponential", "exp"), "e^s", 1.5, "Always positive. The longest bar fills the column."),
    (("probability", "prob."), r"e^s / \Sigma", 1.4, "Each exponential's share of their sum."),
    (("target",), "y", 1.1, "One-hot: all of the probability belongs on the correct class."),
)
LOSS_TIP = (
    f"The cross-entropy loss is {MINUS}ln of the correct class's probability, which is never "
    "quite 0. The SVM loss is 0 once the correct class's score exceeds all others by the "
    "margin."
)


class Bars(Interactive):
    """The bars that lead from scores to probabilities.

    `picked` carries a class, and `dragged` a class and its new score.
    """

    picked = Signal(int)
    dragged = Signal(int, float)
    released = Signal()
    key_pressed = Signal(object)
    resized = Signal()

    def __init__(self) -> None:
        super().__init__("Scores, exponentials, probabilities and target")
        self.shown: Stages | None = None
        self.score_range = (0.0, 1.0)
        self.full_bar = 1.0
        self._rows: list[QRectF] = []
        self._columns: list[tuple[float, float]] = []
        self._numbers: list[float] = []
        self._look = Look()
        self._reveal = 0

    def rows_that_fit(self, classes: int) -> int:
        height = self.height() / self._zoomed(classes).scale
        return max(4, int((height - HEAD - SUM - 2 * LOSS) / ROW))

    def show_stages(
        self, inputs: Inputs, shown: Stages, reveal: int, picked: int | None, steady: bool
    ) -> None:
        """Show an example's stages.

        With `steady`, as in play or a drag, the space for numbers never shrinks.
        """
        self.shown = shown
        self._stages = shown.stages
        self._inputs = inputs
        self._reveal = reveal
        self._picked = picked
        look = self._look = self._zoomed(len(shown.names))
        usual = "−0.0" if shown.scores.brief else "−0.000", "0.000", "0.000", "0"
        texts = [(u, s.total, *s.texts) for u, s in zip(usual, self._stages, strict=True)]
        numbers = [look.text_width(max(each, key=len), bold=True) + 1 for each in texts]
        self._numbers = list(
            map(max, numbers, self._numbers if steady and self._numbers else numbers)
        )
        self._arrange(look, shown)
        self.update()

    def track(self, row: int, stage: int = 0) -> QRectF:
        """The rectangle for a bar: under its number, after it or, if space is short, behind it."""
        left, width = self._columns[stage]
        place = self._rows[row]
        px = self._look.px
        height = min(place.height() - px(4), px(BAR))
        if self._is_tall:
            return QRectF(left, place.center().y() + px(1), width, px(BAR - 4))
        indent = (self._numbers[stage] + px(6)) * self._is_beside(stage)
        return QRectF(left + indent, place.center().y() - height / 2, width - indent, height)

    def x_of(self, score: float) -> float:
        track = self.track(0)
        low, high = self.score_range
        return track.left() + track.width() * min(1.0, max(0.0, (score - low) / (high - low)))

    def paint(self, painter: QPainter, look: Look) -> None:
        if (shown := self.shown) is None:
            return
        theme = look.theme
        look = self._look
        corner = QRectF(0, self._top, self._columns[0][0] - look.px(GAP), look.px(HEAD - 3))
        draw_example(painter, look, corner, self._inputs, shown.example.row, shown.example.split)
        for row, klass in enumerate(shown.classes):
            place = self._rows[row]
            if klass == shown.label:
                draw_box(painter, place, theme.selected, look.px(4))
            if klass == self._picked:
                colour = theme.accent if self.hasFocus() else theme.axis
                outline(painter, look, place.adjusted(1, 0, -1, 0), colour, 1, look.px(4))
            name = QRectF(look.px(3), place.top(), corner.width(), place.height())
            bold = klass == shown.label
            draw_class_label(painter, look, name, klass, shown.names[klass], bold=bold)
        if shown.rest:
            place = self._rows[-1].adjusted(look.px(3), 0, 0, 0)
            draw_text(painter, look, place, f"{len(shown.rest)} others", theme.muted)
        for index, stage in enumerate(self._stages[: self._reveal + 1]):
            self._paint_heading(painter, look, index)
            self._paint_stage(painter, look, shown, index, stage)
        self._paint_losses(painter, look, shown)

    def target_at(self, point: QPointF) -> Target | None:
        if self._rows and point.y() > self._rows[-1].bottom() + self._look.px(SUM):
            return Target(LOSS_TIP) if self._reveal >= SOFTMAX_LOSS else None
        passed = sum(left <= point.x() for left, _ in self._columns[: self._reveal + 1])
        tip = COLUMNS[passed - 1][3] if passed else None
        if self.shown is None or (klass := self._class_at(point)) is None:
            return Target(tip)
        target = Target(tip or self.shown.names[klass], partial(self.picked.emit, klass))
        if not self._columns[0][0] <= point.x() < self._columns[1][0]:
            return target
        offset = self.shown.scores.values.item(0, klass) - self._score_at(point)
        return target._replace(
            drag=lambda to: self.dragged.emit(klass, self._score_at(to) + offset),
            release=self.released.emit,
            cursor=Shape.SizeHorCursor,
        )

    def arrange(self) -> None:
        self.resized.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()
        self.key_pressed.emit(event)

    def _zoomed(self, classes: int) -> Look:
        tall = HEAD + SUM + 2 * LOSS + min(classes, 16) * (ROW + 3) + 30
        return grown(self.look, self.size(), 480, tall, WIDE_STEPS)

    def _arrange(self, look: Look, shown: Stages) -> None:
        count = len(self._stages[1].texts)
        gap = look.px(GAP)
        free = self.height() - look.px(HEAD + SUM + 2 * LOSS)
        row = min(free / count, look.px(ROOMY_ROW))
        self._loss_row = look.px(LOSS) + min(look.px(14), (free - row * count) / 2)
        self._top = (free - row * count) / 2 - (self._loss_row - look.px(LOSS))
        top = self._top + look.px(HEAD)
        self._rows = [QRectF(0, top + i * row, self.width(), row) for i in range(count)]
        names = max(class_label_width(look, name) for name in sorted(shown.names, key=len)[-5:])
        headings = (look.text_width(column[0][-1], "small") + 1 for column in COLUMNS)
        least = list(map(max, self._numbers, headings))
        most_label = min(self.width() * 0.25, self.width() - sum(least) - 5 * gap)
        label = max(look.px(30), min(max(names, look.px(62) * bool(shown.rest)), most_label)) + gap
        spare = self.width() - label - sum(least) - 3.5 * gap
        if spare < 0:
            least = [width * (1 + spare / sum(least)) for width in least]
            spare = 0
        shares = [column[2] for column in COLUMNS]
        widths = [w + spare * share / sum(shares) for w, share in zip(least, shares, strict=True)]
        lefts = accumulate((width + gap for width in widths), initial=label)
        self._columns = list(zip(lefts, widths, strict=False))

    @property
    def _is_tall(self) -> bool:
        """Whether numbers go above their bars, as they do in narrow columns with tall rows."""
        is_narrow = not all(map(self._has_space, range(TARGET + 1)))
        return is_narrow and self._rows[0].height() >= self._look.px(TALL_ROW)

    def _has_space(self, stage: int) -> bool:
        return self._columns[stage][1] - self._numbers[stage] >= self._look.px(LEAST_BAR)

    def _is_beside(self, stage: int) -> bool:
        """Whether a column's numbers are clear of its bars, instead of being drawn over them."""
        return self._has_space(stage) or self._is_tall

    def _class_at(self, point: QPointF) -> int | None:
        rows = zip(self.shown.classes if self.shown else (), self._rows, strict=False)
        return next((klass for klass, place in rows if place.contains(point)), None)

    def _score_at(self, point: QPointF) -> float:
        track = self.track(0)
        low, high = self.score_range
        return low + (point.x() - track.left()) / track.width() * (high - low)

    def _paint_heading(self, painter: QPainter, look: Look, index: int) -> None:
        left, width = self._columns[index]
        names, formula, _, _ = COLUMNS[index]
        place = QRectF(left, self._top, width, look.px(15))
        arrow = "→ " if 0 < index < TARGET else ""
        name = look.fitting(width, arrow + names[0], *names)
        draw_note(painter, look, place, name)
        pieces = [Tex(formula)] if index != TARGET else [Words("one-hot", "muted")]
        paragraph = Paragraph(pieces, look, width, "body" if index != TARGET else "small")
        if len(paragraph.lines) == 1 and paragraph.width <= width + look.px(4):
            paragraph.paint(painter, place.translated(0, look.px(15)))

    def _paint_stage(
        self, painter: QPainter, look: Look, shown: Stages, index: int, stage: SoftmaxStage
    ) -> None:
        theme = look.theme
        left, width = self._columns[index]
        beside = self._is_beside(index)
        base = self.track(0, index).left() if index else self.x_of(0)
        # A probability and its target are compared, so they share a scale.
        full = min(self.track(0, each).width() for each in ((2, TARGET) if index > 1 else (index,)))
        for row, (length, text) in enumerate(zip(stage.lengths, stage.texts, strict=True)):
            klass = shown.classes[row] if row < len(shown.classes) else None
            colour = theme.axis if klass is None else look.class_colour(klass)
            bar = self.track(row, index)
            end = base + full * length if index else self.x_of(length)
            bar.setLeft(base)
            bar.setRight(end)
            painter.fillRect(bar.normalized(), faded(colour, 0.9 if beside else 0.28))
            if beside and not index:
                grip = QRectF(end - look.px(2.5), bar.top() - 1, look.px(5), bar.height() + 2)
                draw_box(painter, grip, theme.surface, look.px(2), look.pen(theme.ink, 0.9))
            place = QRectF(left, bar.top(), min(width, self._numbers[index]), bar.height())
            if self._is_tall:
                place.translate(look.px(3), -look.px(BAR))
            align = LEFT if self._is_tall else RIGHT
            draw_text(painter, look, place, text, align=align, bold=klass == shown.label)
            if beside:
                zero = QRectF(round(base), bar.top() - look.px(2), 1, bar.height() + look.px(4))
                painter.fillRect(zero, QColor(theme.axis))
        if stage.total:
            place = QRectF(left, self._rows[-1].bottom(), width, look.px(SUM))
            text = look.fitting(width, f"Σ = {stage.total}", stage.total)
            draw_note(painter, look, place, text)

    def _paint_losses(self, painter: QPainter, look: Look, shown: Stages) -> None:
        """Paint both losses on one scale, so that they can be compared."""
        theme = look.theme
        top = self._rows[-1].bottom() + look.px(SUM)
        if self._reveal >= SOFTMAX_LOSS:
            painter.fillRect(QRectF(0, round(top), self.width(), 1), QColor(theme.line))
        svm = "squared SVM" if shown.svm.loss.power == 2 else "SVM loss"
        rows = [
            (
                "cross-entropy",
                shown.softmax_working,
                shown.softmax_text,
                shown.softmax,
                theme.accent,
            ),
            (svm, shown.svm_working, shown.svm_text, shown.svm, theme.warm),
        ]
        losses = shown.softmax.unrounded.item(), shown.svm.unrounded.item()
        left = max(look.text_width(title) for title, *_ in rows) + look.px(GAP)
        most = max(self.full_bar, *losses)
        for title, working, text, loss, colour in rows[: max(0, self._reveal - TARGET)]:
            place = QRectF(0, top + 1, self.width(), self._loss_row - 1)
            draw_text(painter, look, place, title, colour)
            draw_text(painter, look, place, text, colour, "title", RIGHT, bold=True)
            place.adjust(left, 0, -look.text_width(text, "title", True) - look.px(4), 0)
            if not (working == text or text.startswith("<")):
                working += f" {loss.loss_sign(0)}"
            if working != text and look.text_width(working) <= place.width():
                draw_text(painter, look, place, working, align=RIGHT)
            length = (self.width() - left - look.px(205)) * loss.unrounded.item() / most
            reach = place.width() - look.text_width(working) - look.px(4)
            if 0 <= length <= reach:
                bar = QRectF(left, place.center().y() - look.px(5), max(1, length), look.px(10))
                painter.fillRect(bar, QColor(colour))
            top += self._loss_row
