"""Extra explanation for a student who is working alone. It is hidden while presenting."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QWidget

from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.lessons.model import Lesson
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.prose import Prose
from linearlens.gui.painting.typeset import BREAK, Paragraph, Piece, Words
from linearlens.gui.stage.stage import Stage
from linearlens.gui.theme.look import GAP, PADDING, look_of
from linearlens.gui.widgets.actions import action_button, text_button
from linearlens.gui.widgets.controls import label, scrolling, set_shown
from linearlens.gui.widgets.layouts import Stretch, hbox, holding, vbox

# The size of its text, as a share of the caption's.
TEXT_SHARE = 0.86
# The card's width, in pixels at scale 1.
WIDTH = 280
# In a view narrower than this, the card starts folded, to leave space for the panels.
NARROWEST_VIEW = 1100
# The largest share of the view's width that the card may take.
MOST_OF_VIEW = 0.4


class Paragraphs(Prose):
    """Prose in which bold words that end in a colon, such as "Try it:", begin a new paragraph."""

    def paragraph(self, pieces: Sequence[Piece]) -> Paragraph:
        spaced: list[Piece] = []
        for piece in pieces:
            if spaced and isinstance(piece, Words) and piece.bold and piece.text.endswith(":"):
                spaced += [BREAK, BREAK]
            spaced.append(piece)
        return super().paragraph(spaced)


class Explanation(QFrame):
    """A card beside the panels. It keeps its place through a scene, and folds to one button."""

    def __init__(
        self, stage: Stage, player: Player, preferences: Preferences, toggle: QAction
    ) -> None:
        super().__init__()
        self._player = player
        self._preferences = preferences
        self._was_asked_for = False
        self.setProperty("kind", "card")
        self.setAccessibleName("Explanation")
        self.prose = Paragraphs(stage.session, stage, TEXT_SHARE)
        self.fold_button = action_button(toggle, "right", "quiet", 16)
        self._heading = label("Explanation", "title")
        self._scroller = scrolling(holding(vbox(self.prose, Stretch())))
        self._scroller.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._scroller.setAccessibleName("Explanation")
        top = hbox(Stretch(self._heading), self.fold_button)
        self._column = vbox(top, Stretch(self._scroller, 1000), Stretch(), on=self)
        self.hide()
        player.changed.connect(self.restyle)
        player.turning.connect(lambda: self._scroller.verticalScrollBar().setValue(0))

    @property
    def is_open(self) -> bool:
        has_room = self._view_width >= look_of(self).px(NARROWEST_VIEW)
        return self._preferences.explanations and (has_room or self._was_asked_for)

    def toggle(self) -> None:
        self._was_asked_for = not self.is_open
        self._preferences.explanations = self._was_asked_for
        self.restyle()

    def restyle(self) -> None:
        look = look_of(self)
        scene = self._player.scene
        if scene is None or look.presenting or not any(page.explanation for page in scene.pages):
            set_shown(self, False)
            return
        is_open = self.is_open
        side = look.px(PADDING if is_open else 1)
        self._column.setContentsMargins(side, look.px(5), side // 2, look.px(5))
        self.fold_button.set_icon("right" if is_open else "help")
        self._heading.setVisible(is_open)
        set_shown(self._scroller, is_open)
        width = min(look.px(WIDTH), round(self._view_width * MOST_OF_VIEW))
        self.setFixedWidth(width if is_open else self.fold_button.sizeHint().width() + look.px(6))
        # During a detour the explanation may be untrue, so it is left blank.
        is_true = is_open and self._player.detour_caption is None
        text = scene.latest("explanation", self._player.page_number) if is_true else ""
        self.prose.show_text(text or "", [])
        self.show()

    @property
    def _view_width(self) -> int:
        view = self.parentWidget()
        return view.width() if view else 0


def topics_around(lesson: Lesson, number: int) -> list[str]:
    """The practice topics of a scene's lesson, which in a lecture is the scene's section."""
    section = lesson.scene[number].section
    scenes = (lesson.scene[n] for n in lesson.played if lesson.scene[n].section == section)
    return list(dict.fromkeys(topic for scene in scenes for topic in scene.practice))


class PracticeOffer(QWidget):
    """A button to practise, under a lesson's last scene, if the lesson has practice topics."""

    def __init__(self, player: Player, practise: QAction) -> None:
        super().__init__()
        self._player = player
        self.button = text_button(practise, "Practise this lesson")
        self.button.setProperty("kind", "choice")
        words = label("This is the lesson’s last scene. Check what you have learned:", "muted")
        self._row = hbox(Stretch(), words, self.button, on=self)
        self.hide()
        player.changed.connect(self.restyle)

    def restyle(self) -> None:
        look = look_of(self)
        self._row.setContentsMargins(0, look.px(GAP // 2), 0, 0)
        self._row.setSpacing(look.px(GAP))
        set_shown(self, not look.presenting and self._is_due())

    def _is_due(self) -> bool:
        lesson = self._player.lesson
        number = self._player.scene_number
        if lesson is None or not topics_around(lesson, number):
            return False
        section = lesson.scene[number].section
        return not any(lesson.scene[n].section == section for n in lesson.played if n > number)
