"""A question's choices, which stay on show with the verdict and the reason for the one picked."""

import math
from string import ascii_uppercase

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from linearlens.gui.lessons.model import MOST_CHOICES, Page
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.prose import Prose, caption_look
from linearlens.gui.painting.canvas import (
    CENTRE,
    draw_box,
    draw_text,
    draw_tick_or_cross,
    outline,
    painting,
)
from linearlens.gui.painting.rects import cut_left, cut_right
from linearlens.gui.painting.text_layout import is_right_to_left
from linearlens.gui.painting.typeset import Paragraph, Words
from linearlens.gui.session.session import Session
from linearlens.gui.stage.stage import Stage
from linearlens.gui.theme.look import faded
from linearlens.gui.widgets.controls import explain
from linearlens.gui.widgets.layouts import ACROSS, DOWN, Stretch, hbox, vbox

# The size of its text, as a share of the caption's.
SMALLER = 0.82
# What a choice needs beside its words, for its letter and its edges, in pixels at scale 1.
CHOICE_MARGINS = 36
CHOICE_SPACING = 5


class AnswerButton(QAbstractButton):
    """One choice of a question, with a letter by which an audience can vote for it.

    Once it is judged, a tick or a cross replaces the letter.
    """

    def __init__(self, letter: str) -> None:
        super().__init__()
        self.letter = letter
        self.words = ""
        self.verdict: bool | None = None
        self._widest = math.inf
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    def show_choice(self, words: str, verdict: bool | None, widest: float) -> None:
        """Show a choice and its verdict. Words that are wider than `widest` wrap."""
        self.words = words
        self._widest = widest
        self.verdict = verdict
        explain(self, words, "Make your prediction, and see the answer.")
        self.setVisible(bool(words))
        self.updateGeometry()
        self.update()

    def size_for(self, words: str, widest: float) -> QSize:
        look = caption_look(self, SMALLER)
        paragraph = self._paragraph(words, widest)
        width = math.ceil(paragraph.width) + look.px(CHOICE_MARGINS)
        return QSize(width, round(paragraph.height) + look.px(8))

    def sizeHint(self) -> QSize:
        return self.size_for(self.words, self._widest)

    def _paragraph(self, words: str, widest: float) -> Paragraph:
        look = caption_look(self, SMALLER)
        return Paragraph([Words(words, is_prose=True)], look, widest, "caption")

    def paintEvent(self, event: QEvent) -> None:
        look = caption_look(self, SMALLER)
        rect = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        theme = look.theme
        radius = min(rect.height() / 2, look.px(14))
        paragraph = self._paragraph(self.words, self._widest)
        colour = {None: theme.accent, True: theme.good, False: theme.bad}[self.verdict]
        is_lit = self.verdict is not None or self.underMouse() or self.hasFocus()
        with painting(self) as painter:
            draw_box(painter, rect, faded(colour, 0.1) if is_lit else theme.surface, radius)
            outline(painter, look, rect, colour if is_lit else theme.line, 0.8, radius)
            if paragraph.is_right_to_left:
                mark = cut_right(rect, look.px(25)).adjusted(0, 0, -look.px(3), 0)
            else:
                mark = cut_left(rect, look.px(25)).adjusted(look.px(3), 0, 0, 0)
            if self.verdict is None:
                draw_text(painter, look, mark, self.letter, colour, "caption", CENTRE, bold=True)
            else:
                draw_tick_or_cross(painter, look, mark.center(), self.verdict)
            paragraph.paint(painter, rect)


class Question(QWidget):
    """A question's choices.

    Their space is reserved through the whole of a scene that asks anything.
    """

    def __init__(self, session: Session, stage: Stage, player: Player) -> None:
        super().__init__()
        self._player = player
        self.choices = [AnswerButton(letter) for letter in ascii_uppercase[:MOST_CHOICES]]
        self.feedback = Prose(session, stage, SMALLER)
        for index, choice in enumerate(self.choices):
            choice.clicked.connect(lambda _=False, index=index: player.answer(index))
        # An empty widget that keeps the row as tall as the scene's tallest choice.
        self._strut = QWidget()
        self._row = hbox(*self.choices, Stretch(self._strut))
        self._box = vbox(self._row, Stretch(self.feedback), on=self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.restyle()

    def restyle(self) -> None:
        player = self._player
        scene = self._player.scene
        look = caption_look(self, SMALLER)
        questions = [page for page in scene.pages if page.choices] if scene else []
        self.setVisible(bool(questions))
        if scene is None or not questions:
            return
        asked = None if player.detour_caption else player.question
        guess = player.prediction
        is_told = player.shows_answer or asked is not scene.pages[player.page_number]
        widest = self._widest_choice(asked) if asked else math.inf
        for index, choice in enumerate(self.choices):
            words = asked.choices[index] if asked and index < len(asked.choices) else ""
            is_right = asked is not None and index + 1 == asked.answer
            is_marked = index == guess or (is_right and (is_told or guess is not None))
            choice.show_choice(words, is_right if is_marked else None, widest)
        # A reason needs a line of its own. A bare verdict fits beside the choices.
        is_crowded = any(self._widest_choice(page, 0.8) < math.inf for page in questions)
        is_stacked = is_crowded or any(page.reasons for page in questions)
        self._box.setDirection(DOWN if is_stacked else ACROSS)
        self._box.setSpacing(look.px(3 if is_stacked else 6))
        self._row.setSpacing(look.px(CHOICE_SPACING))
        is_mirrored = is_right_to_left(" ".join(questions[0].choices))
        self.setLayoutDirection(
            Qt.LayoutDirection.RightToLeft if is_mirrored else Qt.LayoutDirection.LeftToRight
        )
        every = [_feedback(page, i) for page in questions for i in range(len(page.choices))]
        now = _feedback(asked, guess) if asked and guess is not None else ""
        self.feedback.show_text(now, every)
        heights = [
            self.choices[0].size_for(words, self._widest_choice(page)).height()
            for page in questions
            for words in page.choices
        ]
        self._strut.setFixedHeight(max(heights))

    def _widest_choice(self, asked: Page, share: float = 1.0) -> float:
        """The width at which to wrap long choices, so that all fit in `share` of the row.

        It is infinite if none needs to wrap.
        """
        look = caption_look(self, SMALLER)
        margins = look.px(CHOICE_MARGINS) + look.px(CHOICE_SPACING) + 1
        space = self.width() * share - margins * len(asked.choices)
        widths = sorted(look.text_width(words, "caption") for words in asked.choices)
        for index, width in enumerate(widths):
            if width > (equal_share := space / (len(widths) - index)):
                return equal_share
            space -= width
        return math.inf


def _feedback(asked: Page, guess: int) -> str:
    colour, word = ("good", "Right") if guess + 1 == asked.answer else ("bad", "Not quite")
    # A left-to-right mark keeps the full stop with its word when the reason reads right to left.
    mark = "\u200e" if asked.reasons and is_right_to_left(asked.reasons[guess]) else ""
    verdict = rf"\{colour}{{**{word}.{mark}**}}"
    return f"{verdict} {asked.reasons[guess]}" if asked.reasons else verdict
