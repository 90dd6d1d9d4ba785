"""The confusion matrix beside the examples of one cell, or a decision threshold.

A click, Up, Down or Shift+arrows open a cell, Enter goes to its examples and Delete closes it. A
click on a row's name selects the class, and one on an example selects the example.
"""

from collections import deque
from functools import partial

from pydantic import Field
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QWidget

from linearlens.engine.analysis.predictions import SplitPredictions
from linearlens.engine.common.arrays import Floats
from linearlens.engine.data.dataset import SPLIT_TITLES, SplitName
from linearlens.engine.explain.results import class_listing
from linearlens.engine.explain.wording import fixed, percent
from linearlens.engine.model.imbalance import minority_class
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.rects import centred, cut_bottom, cut_left, cut_right, cut_top
from linearlens.gui.painting.typeset import BREAK, Typeset, Words
from linearlens.gui.panels.confusion.matrix import Cell, ConfusionMatrix, Confusions, cell_text
from linearlens.gui.panels.confusion.threshold_plots import (
    Decision,
    Ranking,
    RocPlot,
    ScoreHistograms,
)
from linearlens.gui.panels.confusion.words import (
    UNDEFINED,
    accuracy_notes,
    share_text,
    threshold_pieces,
)
from linearlens.gui.panels.shared import class_balance
from linearlens.gui.panels.shared.split_panel import SplitOptions, SplitPanel, scored_thumbnail
from linearlens.gui.panels.shared.thumbnails import Thumbnails, example_shape
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.arranger import Arranger

ZOOMED_CLASSES = 10
VALUES = (
    "accuracy",
    "split",
    "step",
    "true_class",
    "predicted_class",
    "count",
    "worst_class",
    "worst_accuracy",
    "baseline_accuracy",
    "balanced_accuracy",
    "never_predicted",
    "positive_class",
    "precision",
    "recall",
    "false_positive_rate",
    "threshold",
    "auc",
)
LARGEST_THRESHOLD = 1e15


class ConfusionOptions(SplitOptions):
    cell: tuple[int, int] | tuple[()] = Field(
        (), description="The open cell, as [true, predicted]; [] for the commonest mistake."
    )
    zoom: bool = Field(False, description="Of many classes, show only the ten most confused.")
    examples: bool = Field(True, description="Show the commonest mistake's examples, if they fit.")
    threshold: float = Field(
        0.0,
        ge=-LARGEST_THRESHOLD,
        le=LARGEST_THRESHOLD,
        description="Of two classes, predict the positive one where its score exceeds the other's "
        "by more than this. Only this panel uses it.",
    )
    positive: int = Field(
        -1, ge=-1, description="The class whose precision and recall are quoted; −1 for the rarest."
    )
    roc: bool = Field(
        True, description="For two classes, show the threshold on the scores and on the ROC curve."
    )


class ConfusionPanel(SplitPanel[ConfusionOptions]):
    help = (
        "Each row is a correct class and each column a prediction, so the diagonal counts the "
        "correct predictions and the other cells count mistakes. Click a cell to see its "
        "examples. With two classes, drag the threshold to trade precision against recall."
    )
    least_size = (340, 290)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._zoom = self.add_switch(
            "zoom", "Most confused", "Only the ten classes in the commonest mistakes, with counts."
        )
        tip = "Move the decision threshold, and follow it on the ROC curve."
        self._roc_switch = self.add_switch("roc", "Threshold", tip)
        balance = partial(class_balance.balance_classes, session)
        self.balance = self.add_command(class_balance.TITLE, class_balance.TIP, balance)
        tip = "Go back to predicting the class with the higher score."
        self._reset = self.add_command("Reset the threshold", tip, partial(self._move_threshold, 0))
        tip = "Make the other class the positive one. No prediction changes."
        self._swap = self.add_command("Swap the positive class", tip, self._swap_positive, False)
        self.histograms = ScoreHistograms()
        self.roc = RocPlot()
        self.threshold_line = Typeset(1.1)
        # A cache of (scores, ranking), for the predictions on screen and for the next ones.
        self._rankings: deque[tuple[Floats, Ranking]] = deque(maxlen=2)
        self._ranking: Ranking | None = None
        self.matrix = ConfusionMatrix()
        self.caption = Typeset(1, "small")
        self.examples = Thumbnails("Examples in the cell")
        self.examples.empty_text = "No examples"
        self._shown: Cell | None = None
        plots = self.histograms, self.roc
        parts = self.matrix, self.caption, self.examples, self.threshold_line, *plots
        self.arranger = Arranger(self._plan, *parts)
        self.body.addWidget(self.arranger)
        self.matrix.opened.connect(lambda cell: self.set_options(cell=cell))
        self.matrix.clicked.connect(self._toggle)
        self.matrix.class_picked.connect(self.pick_class)
        self.matrix.entered.connect(self._enter)
        self.examples.chosen.connect(self._choose)
        for plot in plots:
            plot.moved.connect(self._move_threshold)

    def draw(self, moment: Moment) -> None:
        self.offer(self.balance, class_balance.can_balance(moment))
        super().draw(moment)

    def prepare(self, predictions: SplitPredictions) -> None:
        self._ranking_of(predictions)

    def draw_predictions(self, predictions: SplitPredictions) -> None:
        predictions = self._with_threshold(predictions)
        selection = self.session.selection
        count = len(predictions.counts)
        self._draw_threshold(predictions)
        self.offer(self._zoom, count > ZOOMED_CLASSES)
        cell = self._cell(predictions)
        opened = self._opened(predictions)
        classes = list(range(count))
        if self.options.zoom:
            classes = predictions.most_confused(ZOOMED_CLASSES)
            if not set(cell) <= set(classes):
                classes = predictions.most_confused(ZOOMED_CLASSES, cell)
        selected_cell = None
        if selection.split == predictions.split:
            selected_cell = (
                int(predictions.labels[selection.row]),
                int(predictions.predicted[selection.row]),
            )
        self.arranger.arrange()
        hint = "A stronger colour is a larger share of its row."
        hint = "Click a cell for examples." if self.examples.isHidden() else hint
        self.set_note(*accuracy_notes(self.heading(predictions), predictions, hint))
        positive = self._positive(predictions) if count == 2 else None
        outlined = cell if opened or not self.examples.isHidden() else None
        self.matrix.show_table(
            Confusions(predictions, classes, outlined, selected_cell, selection.klass, positive)
        )
        if cell != self._shown:
            self._shown = cell
            self.examples.show_from(0)
        # Skip hidden examples: sorting a large cell's would make dragging the threshold lag.
        if not self.examples.isHidden():
            self._show_examples(predictions, cell)
        self._write_caption(predictions, cell, opened is not None)

    def values(self) -> dict[str, str | None]:
        if (predictions := self.predictions) is None:
            return dict.fromkeys(VALUES)
        predictions = self._with_threshold(predictions)
        data = predictions.inputs.data
        names = data.class_names
        cell = self._cell(predictions)
        positive = self._positive(predictions)
        ranking = self._ranking_of(predictions)
        roc = ranking and ranking.roc
        accuracy, worst = predictions.worst_class()
        return {
            "accuracy": percent(predictions.accuracy),
            "split": SPLIT_TITLES[predictions.split],
            "step": f"{predictions.state.iteration:,}",
            "true_class": names[cell[0]],
            "predicted_class": names[cell[1]],
            "count": f"{predictions.counts[cell]:,}",
            "worst_class": names[worst],
            "worst_accuracy": percent(accuracy),
            "baseline_accuracy": percent(predictions.baseline_accuracy),
            "balanced_accuracy": percent(predictions.balanced_accuracy),
            "never_predicted": class_listing(data, predictions.never_predicted) or "none",
            "positive_class": names[positive],
            "precision": share_text(predictions.precision(positive)),
            "recall": share_text(predictions.recall(positive)),
            "false_positive_rate": share_text(predictions.false_positive_rate(positive)),
            "threshold": fixed(self.options.threshold, ranking.decimals) if ranking else UNDEFINED,
            "auc": fixed(roc.area) if roc else UNDEFINED,
        }

    def _show_examples(self, predictions: SplitPredictions, cell: Cell) -> None:
        inputs = predictions.inputs
        selection = self.session.selection
        describe = partial(scored_thumbnail, predictions, klass=cell[1], named=False)
        rows = predictions.rows_in(*cell)
        shape = example_shape(inputs, 1)
        shape = shape._replace(least_width=50, least_height=40, most_height=110)
        self.examples.show_rows(inputs, predictions.split, rows, describe, selection, shape)

    def _positive(self, predictions: SplitPredictions) -> int:
        if 0 <= self.options.positive < len(predictions.counts):
            return self.options.positive
        return minority_class(predictions.inputs.data)

    def _with_threshold(self, predictions: SplitPredictions) -> SplitPredictions:
        if len(predictions.counts) != 2 or not self.options.threshold:
            return predictions
        return predictions.at_threshold(self._positive(predictions), self.options.threshold)

    def _ranking_of(self, predictions: SplitPredictions) -> Ranking | None:
        """The examples ranked by score, or None unless there are exactly two classes.

        Ranking sorts the whole split, so the result is cached.
        """
        if len(predictions.counts) != 2:
            return None
        positive = self._positive(predictions)
        # Loop over a copy, because the background thread may append to the cache meanwhile.
        for scores, ranking in self._rankings.copy():
            if scores is predictions.scores and ranking.positive == positive:
                return ranking
        ranking = Ranking.of(predictions, positive)
        self._rankings.append((predictions.scores, ranking))
        return ranking

    def _draw_threshold(self, predictions: SplitPredictions) -> None:
        ranking = self._ranking = self._ranking_of(predictions)
        threshold = self.options.threshold
        self.offer(self._roc_switch, ranking is not None)
        self.offer(self._swap, ranking is not None)
        self.offer(self._reset, ranking is not None and threshold != 0)
        if ranking is None:
            return
        false_rate = predictions.false_positive_rate(ranking.positive) or 0.0
        true_rate = predictions.recall(ranking.positive) or 0.0
        decision = Decision(ranking, threshold, (false_rate, true_rate))
        self.histograms.show_decision(decision)
        self.roc.show_decision(decision)
        self.threshold_line.show_pieces(*threshold_pieces(predictions, decision))

    def _move_threshold(self, threshold: float) -> None:
        self.set_options(threshold=min(max(threshold, -LARGEST_THRESHOLD), LARGEST_THRESHOLD))

    def _swap_positive(self) -> None:
        if self._ranking:
            other = 1 - self._ranking.positive
            self.set_options(positive=other, threshold=0.0 - self.options.threshold)

    def _toggle(self, cell: Cell) -> None:
        """Open a cell's examples.

        Clicking the open cell closes it, if its examples have taken the place of the ROC curve.
        """
        closes = self._ranking and self.options.roc and cell == self.options.cell
        self.set_options(cell=() if closes else cell)

    def _opened(self, predictions: SplitPredictions) -> Cell | None:
        cell = self.options.cell
        return (
            cell if cell and all(0 <= klass < len(predictions.counts) for klass in cell) else None
        )

    def _cell(self, predictions: SplitPredictions) -> Cell:
        """The cell whose examples to show: the open one, or else the commonest mistake."""
        first = int(predictions.labels[0])
        return self._opened(predictions) or next(iter(predictions.mistakes(1)), (first, first))

    def _write_caption(self, predictions: SplitPredictions, cell: Cell, opened: bool) -> None:
        preface = "" if opened else "Commonest mistake. " if cell[0] != cell[1] else "No mistakes. "
        what = Words(cell_text(predictions, cell), bold=True)
        winner = predictions.inputs.data.class_names[cell[1]]
        under = Words(f"Under each: its score for {winner}.", "muted")
        self.caption.show_pieces(
            [Words(preface, "muted"), what, BREAK, under],
            [Words(preface, "muted"), what],
            [what],
            [Words(f"{predictions.counts[cell]:,} in this cell", bold=True)],
        )

    def _plan(self, rect: QRectF, look: Look) -> dict[QWidget, QRectF]:
        options = self.options
        places: dict[QWidget, QRectF] = {}
        if self._ranking and (options.roc or options.threshold):
            places[self.threshold_line] = cut_top(rect, 1.1 * look.line_height(), look.px(2))
        if not (self._ranking and options.roc):
            return places | self._plan_examples(rect, look)
        if rect.width() >= max(look.px(800), rect.height() * 2.3) and not options.cell:
            side = min(rect.width() * 0.3, rect.height() * 1.2)
            places[self.roc] = centred(cut_right(rect, side, look.px(16)), side, side)
            places[self.histograms] = cut_left(rect, rect.width() * 0.5, look.px(16))
            return places | {self.matrix: rect}
        is_wide = rect.width() >= max(look.px(480), rect.height())
        if is_wide or not options.cell:
            height = max(rect.height() * 0.36, look.px(96))
            places[self.histograms] = cut_bottom(rect, height, look.px(4))
        if options.cell:
            return places | self._plan_examples(rect, look)
        if is_wide:
            side = min(rect.width() * 0.45, rect.height() * 1.25)
            rect = centred(rect, side + look.px(12) + rect.height() * 2.2, rect.height())
            places[self.roc] = centred(cut_right(rect, side, look.px(12)), side, side)
        elif rect.height() >= look.px(320):
            below = cut_bottom(rect, rect.height() * 0.5, look.px(4))
            places[self.roc] = centred(below, below.height() * 1.25, below.height())
        return places | {self.matrix: rect}

    def _plan_examples(self, rect: QRectF, look: Look) -> dict[QWidget, QRectF]:
        line = look.line_height("small")
        gap = look.px(12)
        if not (self.options.examples or self.options.cell):
            return {self.matrix: rect}
        if rect.width() >= max(look.px(520), rect.height() * 1.25):
            width = max(rect.width() * 0.3, rect.width() - rect.height() * 1.45)
            side = cut_right(rect, width, gap)
            lines = 3.3
        elif self.options.cell or rect.height() >= look.px(340):
            height = max(2 * line + look.px(38), rect.height() - rect.width(), rect.height() * 0.24)
            side = cut_bottom(rect, height, look.px(2))
            lines = 1.1
        else:
            return {self.matrix: rect}
        return {self.matrix: rect, self.caption: cut_top(side, lines * line), self.examples: side}

    def _enter(self) -> None:
        if self.examples.tiles and self.examples.isVisible():
            self.examples.setFocus()
            self.examples.picked.emit(self.examples.tiles[0].number)

    def _choose(self, split: SplitName, row: int) -> None:
        # Open the cell explicitly, so that it stays on show if the commonest mistake changes.
        self.set_options(cell=self._shown)
        self.select_example(split, row)
