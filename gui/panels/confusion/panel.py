"""The confusion matrix beside the examples of one cell.

A click, Up, Down or Shift+arrows open a cell, Enter goes to its examples and Delete closes it. A
click on a row's name selects the class, and one on an example selects the example.
"""

from functools import partial

from pydantic import Field
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QWidget

from linearlens.engine.analysis.predictions import SplitPredictions
from linearlens.engine.data.dataset import SPLIT_TITLES, SplitName
from linearlens.engine.explain.wording import percent
from linearlens.gui.painting.rects import cut_bottom, cut_right, cut_top
from linearlens.gui.painting.typeset import BREAK, Typeset, Words
from linearlens.gui.panels.confusion.matrix import Cell, ConfusionMatrix, Confusions, cell_text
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
)


class ConfusionOptions(SplitOptions):
    cell: tuple[int, int] | tuple[()] = Field(
        (), description="The open cell, as [true, predicted]; [] for the commonest mistake."
    )
    zoom: bool = Field(False, description="Of many classes, show only the ten most confused.")


class ConfusionPanel(SplitPanel[ConfusionOptions]):
    help = (
        "Each row is a true class and each column a prediction, so the diagonal counts the "
        "correct predictions and the other cells count mistakes. Click a cell to see its "
        "examples."
    )
    least_size = (340, 290)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._zoom = self.add_switch(
            "zoom", "Most confused", "Only the ten classes in the commonest mistakes, with counts."
        )
        self.matrix = ConfusionMatrix()
        self.caption = Typeset(1, "small")
        self.examples = Thumbnails("Examples in the cell")
        self.examples.empty_text = "No examples"
        self._shown: Cell | None = None
        self.arranger = Arranger(self._plan, self.matrix, self.caption, self.examples)
        self.body.addWidget(self.arranger)
        self.matrix.opened.connect(lambda cell: self.set_options(cell=cell))
        self.matrix.class_picked.connect(self.pick_class)
        self.matrix.entered.connect(self._enter)
        self.examples.chosen.connect(self._choose)

    def draw_predictions(self, predictions: SplitPredictions) -> None:
        inputs = predictions.inputs
        selection = self.session.selection
        count = len(predictions.counts)
        summary = f"{self.heading(predictions)}: {percent(predictions.accuracy)} correct"
        whole = f"{summary} of {len(predictions.labels):,}"
        notes = [
            f"{whole}. A stronger colour is a larger share of its row.",
            summary,
            self.heading(predictions),
        ]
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
        if self.examples.isHidden():
            notes[0:1] = f"{whole}. Click a cell to see its examples.", f"{summary}. Click a cell."
        self.set_note(*notes)
        outlined = cell if opened or not self.examples.isHidden() else None
        self.matrix.show_table(
            Confusions(predictions, classes, outlined, selected_cell, selection.klass)
        )
        if cell != self._shown:
            self._shown = cell
            self.examples.show_from(0)
        describe = partial(scored_thumbnail, predictions, klass=cell[1], named=False)
        rows = predictions.rows_in(*cell)
        shape = example_shape(inputs, 1)
        shape = shape._replace(least_width=50, least_height=40, most_height=110)
        self.examples.show_rows(inputs, predictions.split, rows, describe, selection, shape)
        self._write_caption(predictions, cell, opened is not None)

    def values(self) -> dict[str, str | None]:
        if (predictions := self.predictions) is None:
            return dict.fromkeys(VALUES)
        names = predictions.inputs.data.class_names
        cell = self._cell(predictions)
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
        }

    def _opened(self, predictions: SplitPredictions) -> Cell | None:
        cell = self.options.cell
        return (
            cell if cell and all(0 <= klass < len(predictions.counts) for klass in cell) else None
        )

    def _cell(self, predictions: SplitPredictions) -> Cell:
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
        line = look.line_height("small")
        gap = look.px(12)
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
        # The commonest mistake may change as the run goes on; one that is being looked at stays.
        self.set_options(cell=self._shown)
        self.select_example(split, row)
