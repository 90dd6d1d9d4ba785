"""The live classifier's scores for one image, under a line that says what it predicts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.common.arrays import Floats
from linearlens.gui.painting.canvas import RIGHT, draw_note, draw_text, draw_tick_or_cross
from linearlens.gui.painting.rects import centred, cut_left, cut_top
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.shared.class_bars import TALLEST_BAR, ClassBars
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.figure import Content, Figure

TIE = "All scores tie"


@dataclass(frozen=True, eq=False)
class Prediction:
    """One example's scores.

    `scores` is (1, K), or (2, K) for before and after a change. `label` is the correct class.
    """

    scores: Floats
    names: list[str]
    label: int | None
    picked: int | None

    @property
    def classes(self) -> list[int]:
        return [int(klass) for klass in self.scores.argmax(axis=1)]

    @property
    def changed(self) -> bool:
        return self.classes[0] != self.classes[-1]

    @property
    def headline(self) -> str:
        first, last = (self.names[self.classes[index]] for index in (0, -1))
        if self.scores.min() == self.scores.max():
            return TIE
        if self.changed:
            return f"Changed: {first} → {last}"
        return f"{'Predicts' if len(self.scores) == 1 else 'Still predicts'} {last}"


class PredictionFigure(Figure[Content]):
    """A figure that draws the current scores in its `live_rect`. Clicking one calls `pick`."""

    def __init__(self, name: str, pick: Callable[[int], object]) -> None:
        super().__init__(name)
        self.prediction: Prediction | None = None
        self._pick = pick
        self._scored = Watch()

    def predict(
        self, session: Session, label: int | None, score: Callable[[], Floats] | None
    ) -> None:
        """Update the prediction.

        `score` is called only if the state, the content or the picked class has changed.
        """
        moment = session.moment
        picked = session.selection.klass
        if self._scored.changed(moment.state, self.content, picked):
            names = moment.data.class_names
            self.prediction = Prediction(score(), names, label, picked) if score else None
            self.update_live()

    def paint_live(self, painter: QPainter, look: Look, rect: QRectF, content: Content) -> None:
        if (prediction := self.prediction) is None:
            return
        names = prediction.names
        classes = prediction.classes
        headline = prediction.headline
        line = look.line_height() + look.px(3)
        rest = centred(
            rect, rect.width(), line + len(names) * look.line_height("small") * TALLEST_BAR
        )
        row = cut_top(rest, line)
        label = prediction.label
        truth = "" if label is None else f"\nThe correct class is {names[label]}."
        self.add_spot(
            row, f"{headline}\nThe prediction is the class with the largest score.{truth}"
        )
        right = None if label is None or headline == TIE else classes[-1] == label
        key = "score" if len(classes) == 1 else "score before → after"
        if headline == TIE and not look.presenting:
            key = "Press Space to train"
        colour = look.theme.warm if prediction.changed else None
        draw_headline(painter, look, row, headline, right, [key], colour)
        bars = ClassBars(prediction.scores, names, prediction.picked, self._pick)
        self.spots += bars.draw(painter, look, rest, [*reversed(classes), label, prediction.picked])


def draw_headline(
    painter: QPainter,
    look: Look,
    rect: QRectF,
    text: str,
    right: bool | None,
    keys: Sequence[str],
    colour: str | None = None,
) -> None:
    """Draw a headline with its tick or cross and, at the right, the first of `keys` that fits."""
    row = QRectF(rect)
    if right is not None:
        mark = cut_left(row, look.px(15))
        draw_tick_or_cross(
            painter, look, QPointF(mark.left() + look.px(5), mark.center().y()), right
        )
    draw_text(painter, look, row, text, colour, bold=True)
    key = look.fitting(row.width() - look.text_width(text, bold=True) - look.px(10), *keys, "")
    draw_note(painter, look, row, key, RIGHT)
