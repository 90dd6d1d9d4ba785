"""The perturbation's controls, and the search for an image to compare it with."""

from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from linearlens.engine.common.arrays import Pixels
from linearlens.engine.kernels.nearest import METRICS
from linearlens.engine.perturb import (
    PERTURBATIONS,
    Stranger,
    add_clutter,
    guesses_background,
    nearest_stranger,
    perturb,
    pixel_distance,
    scores_before_and_after,
)
from linearlens.engine.settings import Choices, Span
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.perturb.figure import PerturbContent, PerturbFigure, distance_text
from linearlens.gui.panels.shared.subject import (
    Browser,
    Subject,
    SubjectOptions,
    SubjectPanel,
    background_mask,
    subject_of,
)
from linearlens.gui.session.background import Background
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.controls import Dropdown, NumberControl, set_shown
from linearlens.gui.widgets.keys import up_and_down_keys
from linearlens.gui.widgets.layouts import Stretch, extend

VALUES = ("distance", "other_distance", "other_class", "before", "after")
GUESSED_BACKGROUND = (
    "Everything outside a central oval is taken as background, so clutter may cover the subject.",
    "Background: outside a central oval",
)


class PerturbOptions(SubjectOptions):
    kind: Annotated[str, AfterValidator(Choices(PERTURBATIONS).check)] = Field(
        default="shift", description=f"The change to make: {', '.join(PERTURBATIONS)}."
    )
    amount: float | None = Field(
        default=None,
        ge=-180,
        le=180,
        description="How much, in the change's own unit. If not given, a typical amount.",
    )
    metric: Annotated[str, AfterValidator(Choices(METRICS).check)] = Field(
        default="l2", description="How pixel distance is measured: l1 or l2."
    )
    scores: bool = Field(default=True, description="Show the classifier's scores for the data.")


class PerturbPanel(SubjectPanel[PerturbOptions]):
    """Click a score to pick its class. Up and Down go to the previous and the next image.

    Values: `distance`, `other_distance`, `other_class`, and the predictions `before` and `after`.
    """

    help = (
        "Move, turn, dim or cover an image and you still see the same thing, but its pixels may "
        "be further from the original than those of another class, and the prediction may change."
    )
    least_size = (340, 300)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.add_metric_choice()
        self.add_source_choice(in_header=False)
        self.add_switch("scores", "Scores", "What the classifier makes of both.", in_header=False)
        titles = {name: kind.title for name, kind in PERTURBATIONS.items()}
        self.kinds = Dropdown("Change", "What to do to the image.", titles)
        self.kinds.chosen.connect(lambda kind: self.set_options(kind=kind))
        self.amounts = {name: self._amount_control(name) for name in PERTURBATIONS}
        self.browser = Browser("image", self.browse, *self.amounts.values())
        self.browser.insertWidget(2, self.kinds)
        self.tools = [self.browser.previous, self.browser.next]
        self.figure = PerturbFigure(self.pick_class)
        self.figure.keys = up_and_down_keys(self.browse)
        extend(self.body, Stretch(self.figure), self.browser)
        self._stranger: Background[Stranger] = self.background()
        self._change = Watch()

    @property
    def amount(self) -> float:
        kind = PERTURBATIONS[self.options.kind]
        amount = self.options.amount
        return kind.usual if amount is None else min(max(amount, kind.low), kind.high)

    def set_options(self, **changes: Any) -> None:
        # Each change has its own unit, so an amount does not carry over.
        if changes.get("kind", self.options.kind) != self.options.kind:
            changes.setdefault("amount", None)
        super().set_options(**changes)

    def draw(self, moment: Moment) -> None:
        subject = subject_of(self.session, self.options.source)
        stranger = self._nearest_stranger(moment, subject)
        if self._change.changed(moment.inputs, subject, self.options, stranger):
            self._show_change(moment, subject, stranger)
        content = self.figure.content
        assert content is not None

        images = subject.image, content.changed
        score = partial(scores_before_and_after, moment.inputs, moment.params, *images)
        self.figure.predict(self.session, subject.label, score if content.is_scored else None)
        kind = PERTURBATIONS[self.options.kind]
        amount = f"{self.amount:g}{'' if kind.unit.startswith('%') else ' '}{kind.unit}"
        change = f"{kind.title}: {amount}".replace("-", "−") if kind.unit else kind.title
        untrained = (
            " The classifier is at step 0." if content.is_scored and not moment.iteration else ""
        )
        self.set_small_print(
            f"{subject.title}. {change}.{untrained}", f"{subject.title}. {change}", change
        )

    def values(self) -> dict[str, str | None]:
        content = self.figure.content
        prediction = self.figure.prediction
        found: dict[str, str | None] = dict.fromkeys(VALUES)
        if content and content.data is self.session.moment.data:
            names = content.data.class_names
            found["distance"] = distance_text(content.distance)
            if prediction:
                found["before"], found["after"] = (names[klass] for klass in prediction.classes)
            if content.stranger:
                found["other_distance"] = distance_text(content.stranger.distance)
                found["other_class"] = names[content.stranger.label]
        return found

    def _nearest_stranger(self, moment: Moment, subject: Subject) -> Stranger | None:
        train = moment.data.train
        metric = self.options.metric
        # A picture from outside the data has no class, so there is no other class either.
        if subject.label is None or (train.y == subject.label).all():
            return None
        search = partial(nearest_stranger, subject.image, subject.label, train, metric)
        return self._stranger.ask(search, (moment.data, subject, metric))

    def _show_change(self, moment: Moment, subject: Subject, stranger: Stranger | None) -> None:
        options = self.options
        image = subject.image
        self.kinds.show_value(options.kind)
        for name, control in self.amounts.items():
            set_shown(control, name == options.kind)
        self.amounts[options.kind].show_value(float(self.amount))
        is_clutter = options.kind == "background"
        mask = background_mask(options.source)
        if is_clutter and mask is not None:
            changed = add_clutter(image, mask, self.amount)
        else:
            changed = perturb(image, {options.kind: self.amount})
        is_guess = is_clutter and mask is None and guesses_background(image)
        notes = GUESSED_BACKGROUND if is_guess else ()
        distance = pixel_distance(image, changed, options.metric)
        is_scored = options.scores and subject.suits_run
        unscored = _why_unscored(moment, changed) if is_scored else ()
        self.set_note(*unscored or notes)
        is_scored = is_scored and not unscored
        self.figure.show_content(
            PerturbContent(
                moment.data, subject, changed, options.metric, distance, stranger, is_scored
            )
        )

    def _amount_control(self, name: str) -> NumberControl:
        kind = PERTURBATIONS[name]
        tip = f"From {kind.low:g} to {kind.high:g} {kind.unit}".strip() + ". At 0 nothing changes."
        control = NumberControl(kind.title, tip, Span(kind.low, kind.high), whole=True)
        control.title.hide()
        control.hide()
        control.changed.connect(self._set_amount)
        control.field.refused.connect(self.session.report_error)
        return control

    def _set_amount(self, amount: float) -> None:
        kind = PERTURBATIONS[self.options.kind]
        self.set_options(amount=min(max(amount, kind.low), kind.high))


def _why_unscored(moment: Moment, changed: Pixels) -> tuple[str, ...]:
    """Why a pretrained network cannot score the changed image, as versions of a note.

    The result is empty if the image can be scored.
    """
    feature = moment.inputs.feature
    if feature.is_pretrained and moment.data.derived.has_photos:
        return (
            "Not scored: the network sees a sharper copy than the one changed here.",
            "Not scored",
        )
    if not feature.can_describe(moment.data, changed):
        return "Not scored: the network’s weights are not on this computer.", "Not scored"
    return ()
