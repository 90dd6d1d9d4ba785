"""The base of the panels that score a whole split, which they do in the background."""

from functools import partial
from typing import TypeVar

from pydantic import Field

from linearlens.engine.analysis.predictions import SplitPredictions, predict_split
from linearlens.engine.common.progress import Progress
from linearlens.engine.data.dataset import SPLIT_TITLES, Dataset, SplitName
from linearlens.engine.explain.wording import fixed
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.panels.shared.corrections import add_corrections
from linearlens.gui.panels.shared.thumbnails import Thumbnail
from linearlens.gui.session.background import Background
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.arranger import Arranger


class SplitOptions(PanelOptions):
    split: SplitName = Field("val", description="The split to score; training if it is empty.")


Options = TypeVar("Options", bound=SplitOptions)


class SplitPanel(Panel[Options]):
    """A subclass puts its `arranger` in `body`, and overrides `draw_predictions`."""

    arranger: Arranger
    phases = ("scores",)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._split_choice = self.add_choice(
            "split",
            "Split",
            "Validation examples are never trained on. Keep the test split for the very end.",
            {name: title.capitalize() for name, title in SPLIT_TITLES.items()},
        )
        self._predictions: Background[SplitPredictions] = self.background()
        self._drawn = Watch()
        self.menu_opening.connect(partial(add_corrections, session))

    def draw_predictions(self, predictions: SplitPredictions) -> None:
        raise NotImplementedError

    def prepare(self, predictions: SplitPredictions) -> None:
        """Do any slow work needed to draw these predictions. Runs on the background thread."""

    def draw(self, moment: Moment) -> None:
        data = moment.data
        inputs = moment.inputs
        state = moment.state
        split = self._split_of(data)
        self.offer(self._split_choice, bool(len(data.val) or len(data.test)))

        def work(progress: Progress) -> SplitPredictions:
            predictions = predict_split(inputs, state, split, progress)
            self.prepare(predictions)
            return predictions

        subject = _split_signature(data, split)
        predictions = self._predictions.ask(work, subject, (inputs, state), patient=True)
        if self._drawn.changed(
            predictions, self.options, self.session.selection, self.look, self.size()
        ):
            self.arranger.setVisible(predictions is not None)
            self.body.activate()
            self.set_note("Scoring…") if predictions is None else self.draw_predictions(predictions)

    @property
    def predictions(self) -> SplitPredictions | None:
        """The predictions on show, or None if the data has changed since they were drawn."""
        found = self._predictions.value
        data = self.session.moment.data
        wanted = _split_signature(data, self._split_of(data))
        return (
            found if found and _split_signature(found.inputs.data, found.split) == wanted else None
        )

    def heading(self, predictions: SplitPredictions) -> str:
        """The split that was scored, and the step. During play, that step lags behind the run."""
        text = f"{SPLIT_TITLES[predictions.split].capitalize()} split"
        if predictions.split != self.options.split:
            text += f" (no {SPLIT_TITLES[self.options.split]} split)"
        return f"{text}, step {predictions.state.iteration:,}"

    def select_example(self, split: SplitName, row: int, **more: int) -> None:
        self.session.show_picture(None)
        self.session.select(split=split, row=row, **more)

    def _split_of(self, data: Dataset) -> SplitName:
        return self.options.split if len(data.split(self.options.split)) else "train"


def _split_signature(data: Dataset, split: SplitName) -> tuple[object, ...]:
    """Identifies a split loosely enough that dragging one of its points does not change it.

    While the signature is unchanged, old predictions can stay on screen until new ones arrive.
    """
    return data.name, data.class_names, data.shape, split, len(data.split(split))


def scored_thumbnail(predictions: SplitPredictions, row: int, klass: int, named: bool) -> Thumbnail:
    """A thumbnail with its score for `klass`, a tick or a cross and, if `named`, its class."""
    names = predictions.inputs.data.class_names
    score = fixed(predictions.scores[row, klass])
    label = int(predictions.labels[row])
    predicted = int(predictions.predicted[row])
    right = label == predicted
    outcome = f"Predicted: {names[predicted]}, which is {'correct' if right else 'incorrect'}."
    tip = f"Score for {names[klass]}: {score}\n{outcome}"
    return Thumbnail(row, score, right, label if named else None, tip)
