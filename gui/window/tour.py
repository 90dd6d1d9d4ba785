"""A short start for a newcomer: what the five panels show, one step by hand, then a lesson."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPainterPath
from PySide6.QtWidgets import QFrame, QWidget

from linearlens.engine.common.errors import LensError
from linearlens.engine.explain.wording import fixed
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.lessons.library import headings
from linearlens.gui.lessons.player import Player
from linearlens.gui.painting.canvas import Canvas
from linearlens.gui.stage.layout import STANDARD
from linearlens.gui.stage.stage import Stage
from linearlens.gui.theme.look import BLANK, GAP, RADIUS, Look, faded, look_of
from linearlens.gui.theme.style import restyle_all
from linearlens.gui.widgets.announcing import announce
from linearlens.gui.widgets.controls import IconButton, button, explain, label, set_shown
from linearlens.gui.widgets.keys import is_escape, overrides_shortcut
from linearlens.gui.widgets.layouts import Stretch, hbox, vbox

# Lengths are in pixels at scale 1.
CARD_WIDTH = 420
CARD_PADDING = 16


class Stop(NamedTuple):
    """A stop of the tour.

    `place` is the ID of the panel to highlight, or `STEP` for the button that takes a step.
    """

    place: str | None
    title: str
    text: str


STEP = "step button"
OFFER = Stop(
    None,
    "Welcome to Linear Lens",
    "This is a real image classifier, which has learned nothing yet. A two-minute tour shows what "
    "its five panels mean, lets you train it by one step, and leads to the first lesson.",
)
PANEL_STOPS = (
    Stop(
        "templates",
        "The weights",
        "The classifier has a set of weights for each class, drawn here as a picture. An image "
        "that matches a class’s picture gets a high score for it. The weights start as noise, and "
        "they are all that training changes.",
    ),
    Stop(
        "scores",
        "The scores",
        "Each column is one image, with its score for every class. The highest score is the "
        "prediction, and the outlined one is the correct class. Below them is the image’s loss: a "
        "number for how bad those scores are.",
    ),
    Stop(
        "hinge",
        "The loss function",
        "This is how scores become a loss. The further right, the more the correct class beats an "
        "incorrect one. The loss falls to 0 once it wins by a safe margin.",
    ),
    Stop(
        "curve",
        "The loss curve",
        "This plots the mean loss of all the images after each step of training. When it falls, "
        "the classifier is learning.",
    ),
    Stop(
        "landscape",
        "The loss landscape",
        "Each place on this map is another choice of weights, and it fades where the loss is "
        "lower. Training takes small steps downhill, and leaves its path here.",
    ),
)
BY_HAND = Stop(
    STEP,
    "Take one step",
    "A step looks at a few images, and changes every weight a little to lower their loss. Click "
    "this button, or press the Right key.",
)


class Shade(Canvas):
    """Dims the window around one part of it. Clicks pass through."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.lit = QRect()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paint(self, painter: QPainter, look: Look) -> None:
        hole = QPainterPath()
        hole.addRoundedRect(QRectF(self.lit), look.px(RADIUS), look.px(RADIUS))
        whole = QPainterPath()
        whole.addRect(QRectF(self.rect()))
        painter.fillPath(whole.subtracted(hole), faded(BLANK, 0.4))
        painter.strokePath(hole, look.pen(look.theme.accent, 2.5))


class Tour(QFrame):
    """A card that floats on the window. It blocks nothing, and Escape closes it."""

    def __init__(
        self, stage: Stage, player: Player, preferences: Preferences, step_button: QWidget
    ) -> None:
        window = step_button.window()
        super().__init__(window)
        self._stage = stage
        self._session = stage.session
        self._player = player
        self._preferences = preferences
        self._step_button = step_button
        self.stop = OFFER
        self._stops: list[Stop] = []
        # The moment at which the student was asked to take a step.
        self._before: Moment | None = None
        self.shade = Shade(window)
        self.setProperty("kind", "notice")
        self.title = label(kind="large")
        self.text = label(wrap=True)
        self.count = label(kind="muted")
        self.never = button("Do not show again", "It stays under Learn.", self._dismiss, "quiet")
        self.back = button("Back", "The previous part of the tour.", lambda: self._turn(-1))
        self.forward = button("", "", self._go_on, "primary")
        self.close_button = IconButton("close", "Close", "Close the tour. (Escape)", self.end)
        self._column = vbox(
            hbox(Stretch(self.title), self.close_button),
            self.text,
            hbox(self.never, self.count, Stretch(), self.back, self.forward),
            on=self,
        )
        self.setTabOrder(self.forward, self.never)
        self.hide()
        self.shade.hide()
        window.installEventFilter(self)
        self._session.panels_drawn.connect(self._follow_run)
        player.turning.connect(self.end)

    @property
    def is_only_offered(self) -> bool:
        return self.stop is OFFER

    @property
    def _is_presenting(self) -> bool:
        return look_of(self._stage).presenting or self._stage.window() is not self.window()

    def offer(self) -> None:
        self._show(OFFER)

    def start(self) -> None:
        if self._is_presenting:
            raise LensError("Stop presenting to take the tour.")
        self._player.leave()
        self._session.pause()
        self._session.when_caught_up(self._begin)

    def end(self) -> None:
        if self.isHidden():
            return
        if self.isAncestorOf(self.window().focusWidget()):
            self._stage.setFocus()
        self.hide()
        self.shade.hide()

    def restyle(self) -> None:
        look = look_of(self)
        self._column.setContentsMargins(*[look.px(CARD_PADDING)] * 4)
        self._column.setSpacing(look.px(GAP))
        self.text.setStyleSheet(f"font-size: {look.text_px('title')}px;")
        self._place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def event(self, event: QEvent) -> bool:
        return overrides_shortcut(event, is_escape) or super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.end() if is_escape(event) else event.ignore()

    def _dismiss(self) -> None:
        self._preferences.offers_tour = False
        self._preferences.save()
        self.end()

    def _begin(self) -> None:
        self._preferences.offers_tour = False
        if self._stage.enlarged or self._stage.layout_wanted.tree != STANDARD.tree:
            self._stage.visit(STANDARD)
        self._stops = [stop for stop in PANEL_STOPS if stop.place in self._stage.shown] + [BY_HAND]
        self._show(self._stops[0])

    def _go_on(self) -> None:
        if self.stop is OFFER:
            self.start()
        elif self.stop is BY_HAND:
            self._session.step(1)
        elif self.stop in self._stops:
            self._turn(1)
        else:
            self._session.attempt(lambda: self._player.open(next(iter(headings()))))

    def _turn(self, direction: int) -> None:
        self._show(self._stops[self._stops.index(self.stop) + direction])

    def _show(self, stop: Stop) -> None:
        self.stop = stop
        self._before = self._session.moment if stop is BY_HAND else None
        number = self._stops.index(stop) + 1 if stop in self._stops else 0
        forward = {OFFER: "Take the tour", BY_HAND: "Take the step"}.get(stop)
        forward = forward or ("Next" if number else "Start lesson 1")
        self.title.setText(stop.title)
        self.text.setText(stop.text)
        self.count.setText(f"{number} of {len(self._stops)}" if number else "")
        self.forward.setText(forward)
        explain(self.forward, forward, "Or press Enter.")
        self.setAccessibleName(stop.title)
        self.never.setVisible(stop is OFFER)
        set_shown(self.back, number > 1)
        self.show()
        restyle_all(self)
        if self.isVisible():
            self.forward.setFocus()
            announce(self, f"{stop.title}. {stop.text}")

    def _follow_run(self) -> None:
        if self.isHidden():
            return
        before = self._before
        now = self._session.moment
        if self.is_only_offered and now.iteration > 0:
            # The offer says that nothing has been learned, and it covers the moving panels.
            self.end()
        elif before and now.iteration > before.iteration and now.is_measured:
            self._show(Stop(None, "You have trained it", _outcome(before, now)))
        self._place()

    def _place(self) -> None:
        """Put the card on the first side of the highlighted part where it fits in the window."""
        if self._is_presenting:
            self.end()
        if self.isHidden():
            return
        window = self.window()
        gap = look_of(self).px(2 * GAP)
        width = look_of(self).px(CARD_WIDTH)
        card = QRect(0, 0, width, self._column.totalHeightForWidth(width))
        lit = self._lit_rect()
        stage = QRect(self._stage.mapTo(window, QPoint()), self._stage.size())
        space = window.rect().adjusted(gap, gap, -gap, -gap)
        if lit.isNull():
            card.moveCenter(stage.center())
        else:
            corners = (
                QPoint(lit.left(), lit.bottom() + gap),
                QPoint(lit.left() - gap - width, lit.top()),
                QPoint(lit.right() + gap, lit.top()),
                QPoint(lit.left(), lit.top() - gap - card.height()),
            )
            fitting = (at for at in corners if space.contains(card.translated(at)))
            card.moveTopLeft(next(fitting, space.topLeft()))
        if lit != self.shade.lit or self.shade.geometry() != window.rect():
            self.shade.lit = lit
            self.shade.setGeometry(window.rect())
            self.shade.update()
        self.shade.setVisible(not lit.isNull())
        self.setGeometry(card)
        self.shade.raise_()
        self.raise_()

    def _lit_rect(self) -> QRect:
        place = self.stop.place
        if place == STEP:
            widget = self._step_button
        elif place and place in self._stage.shown:
            widget = self._stage.panels[place]
        else:
            return QRect()
        return QRect(widget.mapTo(self.window(), QPoint()), widget.size()).adjusted(-2, -2, 2, 2)


def _outcome(before: Moment, after: Moment) -> str:
    change = ""
    if before.is_measured and before.evaluation and after.evaluation:
        old, new = (fixed(each.train.loss, 3) for each in (before.evaluation, after.evaluation))
        change = f"The data loss went from {old} to {new}, and every panel moved. "
    return (
        f"{change}Training is only more such steps. Press Space to take many, and Left to take one "
        "back. The lessons explain it all from the beginning, with things for you to try."
    )
