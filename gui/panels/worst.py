"""The examples with the highest loss. A click, or an arrow key, selects one."""

from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QWidget

from linearlens.engine.analysis.predictions import SplitPredictions
from linearlens.engine.explain.wording import fixed
from linearlens.gui.panels.shared.split_panel import SplitOptions, SplitPanel, scored_thumbnail
from linearlens.gui.panels.shared.thumbnails import Thumbnail, Thumbnails, example_shape
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.arranger import Arranger

# Lengths are in pixels at scale 1.
TILE_WIDTH = 84
TILE_HEIGHT = 84


class WorstOptions(SplitOptions):
    """The options of the panel of worst examples. Only the split can be chosen."""


class WorstPanel(SplitPanel[WorstOptions]):
    help = (
        "The examples that cost the classifier most, each with its loss and its correct class. "
        "Wrong labels often turn up here."
    )
    least_size = (260, 200)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.grid = Thumbnails("The examples with the highest loss")
        self.arranger = Arranger(self._plan, self.grid)
        self.body.addWidget(self.arranger)
        self.grid.chosen.connect(self.select_example)

    def draw_predictions(self, predictions: SplitPredictions) -> None:
        self.arranger.arrange()
        losses = predictions.losses
        shape = example_shape(predictions.inputs, 2)._replace(least_width=TILE_WIDTH)
        rows = predictions.highest_losses(self.grid.space_for(shape, TILE_HEIGHT))
        heading = self.heading(predictions)
        count = f"{len(rows):,} of {len(losses):,}"
        if losses.min() == losses.max():
            self.set_note(f"{heading}. Every example has the same loss.", "All losses are equal.")
        else:
            key = "Under each: its loss and its correct class."
            self.set_note(f"{heading}, {count}. {key}", f"{heading}, {count}", count)
        describe = partial(_thumbnail, predictions)
        selection = self.session.selection
        self.grid.show_rows(predictions.inputs, predictions.split, rows, describe, selection, shape)

    def values(self) -> dict[str, str | None]:
        if (predictions := self.predictions) is None:
            return dict.fromkeys(("loss", "class", "predicted"))
        (row,) = predictions.highest_losses(1)
        names = predictions.inputs.data.class_names
        return {
            "loss": fixed(predictions.losses[row]),
            "class": names[predictions.labels[row]],
            "predicted": names[predictions.predicted[row]],
        }

    def _plan(self, rect: QRectF, look: Look) -> dict[QWidget, QRectF]:
        return {self.grid: rect}


def _thumbnail(predictions: SplitPredictions, row: int) -> Thumbnail:
    scored = scored_thumbnail(predictions, row, int(predictions.labels[row]), named=True)
    loss = fixed(predictions.losses[row])
    return scored._replace(text=loss, tip=f"Loss: {loss}\n{scored.tip}")
