"""Keeps the bars up to date, and turns drags and keys into a new score."""

from pydantic import Field
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from linearlens.engine.explain.softmax_stages import Stages
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.panels.softmax.bars import SVM_LOSS, Bars
from linearlens.gui.panels.softmax.log_curve import LogCurve
from linearlens.gui.plots.steady_range import SteadyRange
from linearlens.gui.session.score_edits import drag_decimals, selected_example, set_score
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.controls import set_shown
from linearlens.gui.widgets.keys import is_shifted, nudge_of
from linearlens.gui.widgets.layouts import Stretch, extend, hbox

# The least width, at scale 1, with space for the curve beside the bars.
CURVE_FROM = 560


class SoftmaxOptions(PanelOptions):
    reveal: int = Field(
        default=SVM_LOSS,
        ge=0,
        le=SVM_LOSS,
        description="The last stage shown: 0 scores, 1 exponentials, 2 probabilities, 3 the "
        "target, 4 the cross-entropy loss, 5 the SVM loss.",
    )
    curve: bool = Field(default=False, description="Show the curve of −ln p beside the bars.")
    bars: bool = Field(default=True, description="Show the bars. Off, the curve fills the panel.")
    top_score: float = Field(
        default=1.0, ge=1, le=1e6, description="The scores’ scale reaches at least this high."
    )
    full_bar: float = Field(
        default=3.0, gt=0, description="The loss that fills a bar, unless either loss is larger."
    )


class SoftmaxPanel(Panel[SoftmaxOptions]):
    """Drag a score's bar to edit it. Up and Down pick a class; Shift with an arrow moves its score.

    `values`: the selected `example`, its `true_class` and `predicted` class, the correct class's
    `score` and probability `p`, the `errors` p − t, and its `softmax_loss` and `svm_loss`.
    """

    help = (
        "Softmax exponentiates the selected example's scores (the logits), then normalizes "
        "them into probabilities. Drag the correct class's score higher: the SVM loss reaches 0, "
        "and the cross-entropy loss never does."
    )
    phases = ("scores", "loss")
    least_size = (330, 220)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._uncover = self.add_command(
            "Uncover all", "Show every stage.", lambda: self.set_options(reveal=SVM_LOSS), False
        )
        self.add_switch(
            "curve", "Curve of −ln p", "The cross-entropy loss at each probability.", False
        )
        self.add_switch("bars", "Bars", "Each stage, from scores to probabilities.", False)
        self.bars = Bars()
        self.curve = LogCurve()
        extend(self.body, Stretch(hbox(Stretch(self.bars, 3), Stretch(self.curve, 2))))
        self._range = SteadyRange(slack=0.15, least_fill=0.5)
        self._subject = Watch()
        self.bars.resized.connect(self.refresh)
        self.bars.released.connect(self.refresh)
        self.bars.picked.connect(self.pick_class)
        self.bars.dragged.connect(self._move)
        self.bars.key_pressed.connect(self._press_key)

    def draw(self, moment: Moment) -> None:
        session = self.session
        bars = self.bars
        is_new = self._subject.changed(moment.data, self.look, bars.size())
        is_held = bars.pointer.held
        steady = bool(session.playing or is_held) and not is_new
        shown = self._stages(moment, bars.rows_that_fit(len(moment.params)))
        if not steady:
            self._range.forget()
        if not is_held:
            scores = shown.scores.values[0, shown.classes]
            low, high = min(-1.0, scores.min()), max(self.options.top_score, scores.max())
            # Leave space to drag the top score higher.
            bars.score_range = self._range.follow(low, high + (high - low) * 0.2, session.playing)
        has_space = self.width() >= self.look.px(CURVE_FROM)
        set_shown(bars, self.options.bars)
        self.curve.setVisible(not self.options.bars or (self.options.curve and has_space))
        self.curve.show_stages(shown, None if self.options.bars else moment.inputs)
        bars.full_bar = self.options.full_bar
        bars.show_stages(moment.inputs, shown, self.options.reveal, session.selection.klass, steady)
        self.offer(self._uncover, self.options.reveal < SVM_LOSS)
        values = self._values(shown)
        bars.setAccessibleDescription(", ".join(f"{k}: {v}" for k, v in values.items()))
        notes = []
        if moment.settings.class_weights:
            notes.append("Losses before class weights.")
        if shown.rest:
            notes.append("Correct class and top scores shown.")
        example = f"{values['example']}, predicted {values['predicted']}."
        self.set_small_print(f"{example} Drag a score.", example)
        self.set_note(*(" ".join(notes[:count]) for count in range(len(notes), 0, -1)))

    def values(self) -> dict[str, str | None]:
        return self._values(self._stages(self.session.moment, 3))

    def _values(self, shown: Stages) -> dict[str, str | None]:
        scores = shown.scores
        return {
            "example": shown.example.title(self.session.moment.data),
            "true_class": shown.names[shown.label],
            "predicted": shown.names[scores.predicted[0]],
            "score": scores.text(scores.values[0, shown.label]),
            "p": shown.p_text,
            "errors": shown.errors_text,
            "softmax_loss": shown.softmax_text,
            "svm_loss": shown.svm_text,
        }

    def _stages(self, moment: Moment, space: int) -> Stages:
        example = selected_example(self.session)
        picked = self.session.selection.klass
        return Stages(moment.inputs, moment.state, example, space, picked)

    def _press_key(self, event: QKeyEvent) -> None:
        shown = self.bars.shown
        picked = self.session.selection.klass
        if shown is None or (nudge := nudge_of(event)) is None:
            return
        if is_shifted(event):
            klass = shown.label if picked is None else picked
            step = 10.0 ** -drag_decimals(*self.bars.score_range)
            self._move(klass, shown.scores.values[0, klass] + nudge * step)
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            place = shown.classes.index(picked) - nudge if picked in shown.classes else 0
            self.session.select(klass=shown.classes[place % len(shown.classes)])
        else:
            return
        event.accept()

    def _move(self, klass: int, score: float) -> None:
        if klass < len(self.session.moment.params):
            score = round(score, drag_decimals(*self.bars.score_range))
            set_score(self.session, selected_example(self.session), klass, score)
