"""A question's choices, which stay on show with the verdict and the reason for the one picked."""

from string import ascii_uppercase

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from linearlens.gui.lessons.model import MOST_CHOICES, Page
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.prose import Prose, caption_look
from linearlens.gui.painting.canvas import (
    CENTRE,
    draw_box,
    draw_text,
    draw_verdict,
    outline,
    painting,
)
from linearlens.gui.painting.rects import cut_left
from linearlens.gui.session.session import Session
from linearlens.gui.stage.stage import Stage
from linearlens.gui.theme.look import faded
from linearlens.gui.widgets.controls import explain
from linearlens.gui.widgets.layouts import ACROSS, DOWN, Stretch, hbox, vbox

# The size of its text, as a share of the caption's.
SMALLER = 0.82


class AnswerButton(QAbstractButton):
    """Lettered, for a show of hands. A tick or a cross then takes the letter's place."""

    def __init__(self, letter: str) -> None:
        super().__init__()
        self.letter = letter
        self.words = ""
        self.verdict: bool | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    def show_choice(self, words: str, verdict: bool | None) -> None:
        self.words = words
        self.verdict = verdict
        explain(self, words, "Make your prediction, and see the answer.")
        self.setVisible(bool(words))
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        look = caption_look(self, SMALLER)
        width = look.text_width(self.words, "caption") + look.px(36)
        return QSize(round(width), look.line_height("caption") + look.px(9))

    def paintEvent(self, event: QEvent) -> None:
        look = caption_look(self, SMALLER)
        rect = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        theme = look.theme
        radius = rect.height() / 2
        colour = {None: theme.accent, True: theme.good, False: theme.bad}[self.verdict]
        is_lit = self.verdict is not None or self.underMouse() or self.hasFocus()
        with painting(self) as painter:
            draw_box(painter, rect, faded(colour, 0.1) if is_lit else theme.surface, radius)
            outline(painter, look, rect, colour if is_lit else theme.line, 0.8, radius)
            mark = cut_left(rect, look.px(25)).adjusted(look.px(3), 0, 0, 0)
            if self.verdict is None:
                draw_text(painter, look, mark, self.letter, colour, "caption", CENTRE, bold=True)
            else:
                draw_verdict(painter, look, mark.center(), self.verdict)
            draw_text(painter, look, rect, self.words, size="caption")


class Question(QWidget):
    """It has its room through the whole of a scene that asks anything."""

    def __init__(self, session: Session, stage: Stage, player: Player) -> None:
        super().__init__()
        self._player = player
        self.choices = [AnswerButton(letter) for letter in ascii_uppercase[:MOST_CHOICES]]
        self.feedback = Prose(session, stage, SMALLER)
        for index, choice in enumerate(self.choices):
            choice.clicked.connect(lambda _=False, index=index: player.answer(index))
        self._strut = QWidget()
        self._row = hbox(*self.choices, Stretch(self._strut))
        self._box = vbox(self._row, Stretch(self.feedback), on=self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def restyle(self) -> None:
        player = self._player
        scene = self._player.scene
        look = caption_look(self, SMALLER)
        questions = [page for page in scene.pages if page.choices] if scene else []
        self.setVisible(bool(questions))
        if scene is None or not questions:
            return
        asked = player.question
        guess = player.prediction
        is_told = asked is not None and asked is not scene.pages[player.page_number]
        for index, choice in enumerate(self.choices):
            words = asked.choices[index] if asked and index < len(asked.choices) else ""
            is_right = asked is not None and index + 1 == asked.answer
            is_marked = index == guess or (is_right and (is_told or guess is not None))
            choice.show_choice(words, is_right if is_marked else None)
        # A reason needs a line of its own. A bare verdict fits beside the choices.
        has_reasons = any(page.reasons for page in questions)
        self._box.setDirection(DOWN if has_reasons else ACROSS)
        self._box.setSpacing(look.px(3 if has_reasons else 6))
        self._row.setSpacing(look.px(5))
        every = [_feedback(page, i) for page in questions for i in range(len(page.reasons))]
        now = _feedback(asked, guess) if asked and guess is not None else ""
        self.feedback.show_text(now, every)
        self._strut.setFixedHeight(self.choices[0].sizeHint().height())


def _feedback(asked: Page, guess: int) -> str:
    verdict = r"\good{**Right.**}" if guess + 1 == asked.answer else r"\bad{**Not quite.**}"
    return f"{verdict} {asked.reasons[guess]}" if asked.reasons else verdict
