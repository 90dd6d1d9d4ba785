"""The choice of features, and the live scores at the pipeline's end."""

from pydantic import Field

from linearlens.engine.features import features_for
from linearlens.engine.kernels.products import scores_of
from linearlens.engine.settings import Settings
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.panels.features.figure import FeatureContent, FeaturesFigure
from linearlens.gui.panels.shared.subject import (
    NEEDS_IMAGES,
    Browser,
    SubjectOptions,
    SubjectPanel,
    subject_of,
)
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.controls import Dropdown, label
from linearlens.gui.widgets.keys import up_and_down_keys
from linearlens.gui.widgets.layouts import Stretch, extend

# The side of a built-in drawing, in pixels. A smaller one has too few HOG cells to show its
# outline.
DRAWING_SIDE = 64
VALUES = ("features", "inputs", "pixel_count", "hog_count", "colour_count", "prediction")


class FeaturesOptions(SubjectOptions):
    scores: bool = Field(default=True, description="Show the classifier and its scores.")
    in_line: bool = Field(
        default=False, description="In a wide panel, show only the features in use, in one line."
    )


class FeaturesPanel(SubjectPanel[FeaturesOptions]):
    """Click a card to train on it, or a score to pick its class. Up and Down change the image."""

    help = (
        "The classifier need not see pixels. Describe the image by its edges or its colours "
        "first, and the same classifier can do better."
    )
    least_size = (340, 280)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.add_source_choice()
        self.add_switch("scores", "Scores", "Without them, the pictures are larger.", False)
        self.add_switch("in_line", "In one line", "Only the features in use.", False)
        tip = Settings.model_fields["features"].description or ""
        self.choice = Dropdown("Train on", tip)
        self.choice.chosen.connect(self._use)
        self.browser = Browser("image", self.browse)
        self.tools = [self.browser.previous, self.browser.next, label("Train on"), self.choice]
        extend(self.browser, *self.tools[2:])
        self.figure = FeaturesFigure(self._use, self.pick_class)
        self.figure.keys = up_and_down_keys(self.browse)
        extend(self.body, Stretch(self.figure), self.browser)

    def unavailable(self, moment: Moment) -> tuple[str, str | None] | None:
        return None if moment.data.is_images else NEEDS_IMAGES

    def watched(self, moment: Moment) -> tuple[object, ...]:
        return moment.state, self.session.caught_up

    def draw(self, moment: Moment) -> None:
        figure = self.figure
        subject = subject_of(self.session, self.options.source, DRAWING_SIDE)
        scored = subject.suits_run and self.options.scores
        figure.show_content(FeatureContent(subject, moment.inputs, scored, self.options.in_line))
        self.choice.set_choices(features_for(moment.data.shape))
        if self.session.caught_up:
            self.choice.show_value(moment.settings.features)
        remark = moment.inputs.description if subject.suits_run else "It is not scored."
        self.set_small_print(f"{subject.title}. {remark}", subject.title)
        content = figure.content
        assert content is not None

        score = (lambda: scores_of(content.x, moment.params)) if scored else None
        figure.predict(self.session, subject.label, score)

    def values(self) -> dict[str, str | None]:
        content = self.figure.content
        prediction = self.figure.prediction
        if content is None or content.inputs is not self.session.moment.inputs:
            return dict.fromkeys(VALUES)
        figures = (
            content.inputs.feature.title,
            *(f"{count:,}" for count in (content.inputs.width, *content.counts.values())),
            prediction.names[prediction.classes[0]] if prediction else None,
        )
        return dict(zip(VALUES, figures, strict=True))

    def _use(self, features: str) -> None:
        self.session.change(features=features)
        # Redraw even if the change is refused, so that the dropdown goes back to the current
        # features.
        self.refresh()
