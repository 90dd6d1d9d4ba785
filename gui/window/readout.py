"""The run's main numbers, each in a slot of its own so that nothing shifts."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPainter

from linearlens.engine.data.dataset import Dataset
from linearlens.engine.explain.results import baseline_meaning, class_listing
from linearlens.engine.explain.wording import fixed, percent, shortened
from linearlens.engine.model.imbalance import is_imbalanced, shown_baseline
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.canvas import Canvas, draw_note, draw_text
from linearlens.gui.painting.watch import Watch
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look

LONGEST_NAME = 10
BASELINE = "baseline"
NEVER_PREDICTED = "never predicted"


class Statistic(NamedTuple):
    """One figure of the readout. `widest` is a text as wide as the value usually gets."""

    name: str
    value: str
    widest: str
    tip: str
    is_warning: bool = False


def figures(moment: Moment, playing: bool) -> list[Statistic]:
    """The statistics to show, the most important first."""
    result = moment.evaluation
    has_val = bool(len(moment.data.val))
    accuracy = result and (result.val or result.train).accuracy
    split = "validation" if has_val else "training"
    baseline = percent(shown_baseline(moment.data))
    baseline_tip = f"The baseline is {baseline}: the accuracy of {baseline_meaning(moment.data)}."
    shown = [
        Statistic(
            "step", f"{moment.iteration:,}", "000,000", "How many updates the weights have had."
        ),
        Statistic("epoch", fixed(moment.epoch), "000.00", "Passes over the training examples."),
        Statistic(
            "data loss",
            fixed(result.train.loss, 3) if result else "…",
            "00.000",
            "The mean loss of all training examples, without regularization.",
        ),
        Statistic(
            f"{split} accuracy",
            "…" if accuracy is None else percent(accuracy),
            "100.0%",
            f"The share of {split} examples whose correct class has the largest score. "
            f"{baseline_tip}",
        ),
    ]
    # With classes of equal size, the baseline is only chance level, and the tip is enough.
    if imbalanced := is_imbalanced(moment.data):
        shown.append(Statistic(BASELINE, baseline, "100.0%", baseline_tip))
    if result and result.iteration and result.never_predicted and (imbalanced or not playing):
        shown.append(_never_predicted(moment.data, result.never_predicted, split))
    if result and (playing or not moment.is_measured):
        tip = "The loss and accuracy need a pass over all the data, so they trail the run."
        shown.append(Statistic("as of step", f"{result.iteration:,}", "000,000", tip))
    return shown


def _never_predicted(data: Dataset, classes: tuple[int, ...], split: str) -> Statistic:
    names = ", ".join(data.class_names[klass] for klass in classes)
    value = shortened(names, LONGEST_NAME)
    if value != names and len(classes) > 1:
        value = f"{len(classes):,} classes"
    tip = f"No {split} example is predicted to be {class_listing(data, classes)}."
    return Statistic(NEVER_PREDICTED, value, "", tip, is_warning=True)


class Readout(Canvas):
    """The row of live figures, such as the loss.

    With `inline`, each name stands before its value instead of above it.
    """

    def __init__(self, session: Session, inline: bool = False) -> None:
        super().__init__()
        self.session = session
        self._inline = inline
        self._drawn = Watch()
        self.figures: list[Statistic] = []
        self.set_background("page" if inline else "surface")
        self.setAccessibleName("Step, loss and accuracy")
        session.frame.connect(self._draw)

    def sizeHint(self) -> QSize:
        look = self.look
        return QSize(0, look.line_height("title") + (not self._inline) * look.line_height("small"))

    def showEvent(self, event: object) -> None:
        self._draw()

    def paint(self, painter: QPainter, look: Look) -> None:
        muted = look.theme.muted
        for figure, slot in self._slots(look):
            colour = look.theme.bad if figure.is_warning else None
            if self._inline:
                draw_text(painter, look, slot, figure.name, muted)
                rest = slot.adjusted(look.text_width(figure.name + " "), 0, 0, 0)
                draw_text(painter, look, rest, figure.value, colour, bold=True)
            else:
                top = QRectF(slot.left(), 0, slot.width(), look.line_height("small"))
                draw_note(painter, look, top, figure.name)
                rest = slot.adjusted(0, top.height(), 0, 0)
                draw_text(painter, look, rest, figure.value, colour, size="title", bold=True)

    @property
    def extra_width(self) -> int:
        """The space taken by the figures that only some runs have."""
        look = self.look
        extra = (slot for f, slot in self._slots(look) if f.name in (BASELINE, NEVER_PREDICTED))
        return sum(round(slot.width()) + look.px(16) for slot in extra)

    def tip_at(self, point: QPointF) -> str | None:
        return next((f.tip for f, slot in self._slots(self.look) if slot.contains(point)), None)

    def _slots(self, look: Look) -> list[tuple[Statistic, QRectF]]:
        slots = []
        left = 0.0
        for figure in self.figures:
            value = max(figure.value, figure.widest, key=len)
            if self._inline:
                width = look.text_width(figure.name + " ") + look.text_width(value, bold=True)
            else:
                name = look.text_width(figure.name, "small")
                width = max(name, look.text_width(value, "title", bold=True))
            if left + width > self.width():
                break
            slots.append((figure, QRectF(left, 0, width, self.height())))
            left += width + look.px(10 if self._inline else 16)
        return slots

    def _draw(self) -> None:
        shown = self.session.readout_moment, self.session.playing
        if not (self.isVisible() and self._drawn.changed(*shown)):
            return
        if (new := figures(*shown)) != self.figures:
            self.figures = new
            self.update()
