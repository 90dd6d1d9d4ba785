"""Above the panels during a lesson: its title, caption, formula, question and controls."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import QSizePolicy, QWidget

from linearlens.engine.data import BUILTINS
from linearlens.gui.lessons.model import Scene
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.prose import FormulaLine, Prose, caption_look
from linearlens.gui.lessons.question import Question
from linearlens.gui.lessons.task_bar import TaskBar
from linearlens.gui.painting.canvas import LEFT, RIGHT, Canvas, draw_text
from linearlens.gui.painting.text_layout import is_right_to_left
from linearlens.gui.painting.typeset import Piece, Words, marked_up
from linearlens.gui.panels.shared.live_text import UNKNOWN, pieces_of
from linearlens.gui.panels.shared.setting_controls import SettingControls
from linearlens.gui.session.session import Session
from linearlens.gui.stage.layout import WHITEBOARD
from linearlens.gui.stage.stage import Stage
from linearlens.gui.theme.look import GAP, PADDING, Look, look_of
from linearlens.gui.theme.style import restyle_all
from linearlens.gui.widgets.actions import action_button, text_button
from linearlens.gui.widgets.controls import label
from linearlens.gui.widgets.layouts import hbox, remove, vbox

# A long title shrinks, down to this share of its size, before it is cut short.
LEAST_TITLE = 0.6


class HoverRow(QWidget):
    """A row that signals when the pointer enters or leaves, for controls shown only on hover."""

    def __init__(self, changed: Callable[[], object]) -> None:
        super().__init__()
        self._changed = changed
        self.row = hbox(on=self)

    def enterEvent(self, event: QEvent) -> None:
        self._changed()

    def leaveEvent(self, event: QEvent) -> None:
        self._changed()


class Heading(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.text = ""

    def sizeHint(self) -> QSize:
        return QSize(0, max(caption_look(self).line_height("large"), self.look.px(30)))

    def paint(self, painter: QPainter, look: Look) -> None:
        share = self.width() / (caption_look(self).text_width(self.text, "large", True) * 1.04 + 1)
        look = caption_look(self, max(LEAST_TITLE, min(1.0, share)))
        align = LEFT
        if is_right_to_left(self.text):
            painter.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
            align = RIGHT
        draw_text(painter, look, QRectF(self.rect()), self.text, None, "large", align, bold=True)


class CaptionBar(QWidget):
    """The bar above the panels during a lesson.

    Each part keeps its height throughout a scene. When presenting, the buttons show only on hover.
    """

    def __init__(
        self, session: Session, stage: Stage, player: Player, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._session = session
        self._stage = stage
        self._player = player
        self.heading = Heading()
        self.place = label(kind="muted")
        self.caption = Prose(session, stage)
        self.formula = FormulaLine(session, stage)
        self.question = Question(session, stage, player)
        self.larger = text_button(actions["larger"], "")
        self.larger.setCheckable(True)
        self.forward = action_button(actions["next"], "right", "primary")
        self.tools = QWidget()
        hbox(
            self.place,
            self.larger,
            text_button(actions["restart"], "Reset scene"),
            text_button(actions["explore"], "Explore"),
            action_button(actions["previous"], "left"),
            self.forward,
            action_button(actions["leave"], "close", "quiet"),
            on=self.tools,
        )
        self.top = HoverRow(self._offer_tools)
        self.top.row.addWidget(self.heading, stretch=1)
        self.top.row.addWidget(self.tools, alignment=Qt.AlignmentFlag.AlignVCenter)
        self.task: TaskBar | None = None
        self.controls: QWidget = QWidget()
        self._controlled: list[str] | None = None
        self._column = vbox(
            self.top, self.caption, self.formula, self.question, self.controls, on=self
        )
        self.hide()
        player.changed.connect(self.restyle)
        player.caption_replaced.connect(self.restyle)
        stage.changed.connect(self._show_if_needed)

    @property
    def text(self) -> str:
        """The caption, the formula and any task, as they are on show."""
        task = self.task.text.text if self.task and not self.task.isHidden() else ""
        return " ".join(filter(None, (self.caption.text, self.formula.text, task))).strip()

    def add_task_bar(self, bar: TaskBar) -> None:
        """Insert the task bar above the scene's controls, so that they stay next to the panels."""
        self.task = bar
        self._column.insertWidget(self._column.indexOf(self.controls), bar)

    def restyle(self) -> None:
        look = look_of(self)
        player = self._player
        scene = self._player.scene
        self._show_if_needed()
        if scene is None:
            return
        side = look.px(PADDING if look.presenting else 4)
        self._column.setContentsMargins(side, 0, side, look.px(GAP - 2))
        self._column.setSpacing(look.px(3))
        has_own_title = "title" in scene.layout_at(0).panels or scene.panels == ["page"]
        self.heading.text = "" if has_own_title else scene.title
        self.heading.update()
        self.top.setFixedHeight(self.heading.sizeHint().height())
        self.place.setText(player.place)
        self.larger.setVisible(scene.larger is not None)
        if scene.larger:
            source = scene.larger.data
            self.larger.setText(
                f"On {BUILTINS[source].title if source in BUILTINS else 'more data'}"
            )
            self.larger.setAccessibleName(self.larger.text())
            self.larger.setChecked(player.larger)
        for field, prose in (("caption", self.caption), ("formula", self.formula)):
            every = [getattr(page, field) or "" for page in scene.pages]
            text = scene.latest(field, player.page_number) or ""
            if player.detour_caption:
                text = player.detour_caption if field == "caption" else ""
            prose.show_text(text, every, stands_in=bool(player.detour_caption))
            prose.setVisible(any(every))
        self.question.restyle()
        if self.task:
            self.task.restyle()
        self._fill_controls(scene, look)
        self._offer_tools()

    def _show_if_needed(self) -> None:
        is_filled = look_of(self).presenting and self._player.shows_only_page
        is_filled = is_filled or self._stage.is_visiting(WHITEBOARD)
        self.setVisible(self._player.scene is not None and not is_filled)

    def _offer_tools(self) -> None:
        self.tools.setVisible(not look_of(self).presenting or self.top.underMouse())

    def _fill_controls(self, scene: Scene, look: Look) -> None:
        names = scene.latest("controls", self._player.page_number) or []
        if names != self._controlled:
            remove(self.controls)
            self._controlled = names
            self.controls = SettingControls(self._session, names, False)
            self._column.addWidget(self.controls)
            restyle_all(self.controls)
        self.controls.setFixedHeight(look.px(28))
        self.controls.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.controls.setVisible(any(b.controls for b in scene.pages))


def notes_on(scene: Scene, page: int) -> list[Piece]:
    """A page's notes for the teacher, with any question's answer and any task's solution."""
    asked = scene.pages[page]
    pieces = marked_up(" ".join((scene.latest("notes", page) or "").split()))
    if asked.answer:
        gap = "\n\n" if pieces else ""
        pieces.append(Words(f"{gap}The answer: ", "good"))
        pieces.append(Words(asked.choices[asked.answer - 1], "good"))
    if scene.task and scene.task.solution:
        gap = "\n\n" if pieces else ""
        pieces.append(Words(f"{gap}The solution: ", "good"))
        pieces += pieces_of(scene.task.solution.text, Look().theme, lambda name: UNKNOWN)
    return pieces
