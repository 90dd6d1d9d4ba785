"""What the laptop shows while the panels are on another display."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from string import ascii_uppercase

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStackedWidget, QWidget

from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.lessons.detour import Detour
from linearlens.gui.lessons.model import Lesson, Page
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.reading import Opened, whole_lecture
from linearlens.gui.painting.canvas import Canvas
from linearlens.gui.painting.typeset import Paragraph, Piece, Words, marked_up
from linearlens.gui.session.session import Session
from linearlens.gui.stage.layout import WHITEBOARD
from linearlens.gui.theme.look import GAP, THEMES, Look, look_of
from linearlens.gui.widgets.actions import action_button, text_button
from linearlens.gui.widgets.controls import button, label, scrolling
from linearlens.gui.widgets.layouts import Stretch, hbox, holding, vbox
from linearlens.gui.window.audience import AudienceView
from linearlens.gui.window.ink import Ink
from linearlens.gui.window.lecture_clock import LectureClock
from linearlens.gui.window.mirror import Mirror
from linearlens.gui.window.overview import Overview, draw_preview
from linearlens.gui.window.previews import PageLook, PagePlace, Previews

# Notes use the first of these zooms at which they fit. If none fits, they scroll.
NOTE_ZOOMS = (1.3, 1.15, 1.0, 0.85)
# Previews are drawn this many presses ahead.
PAGES_AHEAD = 4
# The overview's pictures are drawn before it is opened, for this many scenes.
SCENES_AHEAD = 24
TOOLS = {
    "overview": "All scenes",
    "search": "Search",
    "blank": "Blank",
    "spotlight": "Spotlight",
    "pen": "Pen",
    "whiteboard": "Whiteboard",
}


class NextPicture(Canvas):
    """A preview of the next page, in the projector's shape."""

    def __init__(self, previews: Previews, audience: QWidget) -> None:
        super().__init__()
        self._previews = previews
        self._audience = audience
        self.place: PagePlace | None = None
        self.setAccessibleName("What the next press shows")
        previews.drawn.connect(self.update)

    def sizeHint(self) -> QSize:
        shape = self._audience.size()
        height = self.width() * shape.height() // max(1, shape.width())
        return QSize(0, min(height, self.window().height() // 3))

    def arrange(self) -> None:
        self.updateGeometry()

    def paint(self, painter: QPainter, look: Look) -> None:
        if self.place:
            size = self._audience.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
            rect = QRectF(0.5, 0.5, size.width() - 1, size.height() - 1)
            is_due = self._previews.picture(self.place) is None
            words = "Drawing the preview…" if is_due else "There is no preview of this page."
            draw_preview(painter, look, rect, self._previews, self.place, words)


class Notes(Canvas):
    """The presenter's notes, in large type and in a frame that scrolls."""

    def __init__(self) -> None:
        super().__init__()
        self._pieces: list[Piece] = []
        self.scroller = scrolling(self)

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self._pieces)

    def show_pieces(self, pieces: list[Piece]) -> None:
        if pieces != self._pieces:
            self._pieces = pieces
            self.setAccessibleName(self.text)
            self.scroller.verticalScrollBar().setValue(0)
            self.restyle()

    def paragraph(self) -> Paragraph:
        look = self.look
        # Always leave space for the scroll bar, so that the text does not rewrap when it appears.
        width = self.scroller.width() - look.px(2 * GAP)
        for zoom in NOTE_ZOOMS:
            larger = replace(look, scale=look.scale * zoom)
            paragraph = Paragraph(self._pieces, larger, width, "large")
            if paragraph.height <= self.scroller.height():
                break
        return paragraph

    def arrange(self) -> None:
        self.setMinimumHeight(int(self.paragraph().height))

    def paint(self, painter: QPainter, look: Look) -> None:
        paragraph = self.paragraph()
        paragraph.paint(painter, QRectF(0, 0, self.width(), paragraph.height))


class PresenterView(QWidget):
    """The mirror, the next page, the notes and the clock.

    A built-in lesson is counted, previewed and listed as a part of its lecture.
    """

    def __init__(
        self,
        session: Session,
        audience: AudienceView,
        player: Player,
        detour: Detour,
        ink: Ink,
        preferences: Preferences,
        actions: Mapping[str, QAction],
    ) -> None:
        super().__init__()
        self._session = session
        self._audience = audience
        self._player = player
        self._detour = detour
        self._ink = ink
        self._preferences = preferences
        self.previews = Previews(session, self)
        self.mirror = Mirror(session, audience)
        self.overview = Overview(self.previews)
        self.clock = LectureClock(preferences)
        self.title = label(kind="large")
        self.place = label(kind="muted")
        self.progress = QProgressBar(maximum=1000, textVisible=False)
        self.next_title = label(kind="title")
        self.next_picture = NextPicture(self.previews, audience)
        self.notes = Notes()
        self.detour_words = label()
        self.stay = button("Go on from here", "Forget the way back.", detour.stay)
        self.back = text_button(actions["end_detour"], "Back to the lecture")
        self.back.setProperty("kind", "primary")
        self.tools = {key: text_button(actions[key], text) for key, text in TOOLS.items()}
        self._lay_out(actions)
        # Refresh after the audience's view has been drawn, so that it never waits for this one.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.refresh)
        for change in (detour.changed, player.caption_replaced, audience.veil.changed):
            change.connect(self._soon.start)
        audience.stage.changed.connect(self._soon.start)
        ink.sheet.lifted.connect(self._soon.start)
        self.overview.scrolled.connect(self._soon.start)
        self.overview.chosen.connect(lambda number: session.attempt(partial(self._jump, number)))
        player.turning.connect(self.close_overview)

    @property
    def shows_overview(self) -> bool:
        return self.overview.isVisible()

    def set_in_use(self, in_use: bool) -> None:
        was_hidden = not self.isVisible()
        self.setVisible(in_use)
        if not in_use:
            self.close_overview()
            self.previews.close()
        elif was_hidden:
            self.mirror.setFocus()

    def toggle_overview(self) -> None:
        if self.shows_overview:
            self.close_overview()
        elif found := self._place_in_lecture():
            whole, here = found
            self._pages.setCurrentWidget(self.overview)
            self.overview.aspect = self._audience.width() / self._audience.height()
            self.overview.show_lesson(whole.lesson, here.scene)
            self.activateWindow()
            self.overview.setFocus()
            self.refresh()

    def close_overview(self) -> None:
        if self._pages.currentWidget() is self.overview:
            self._pages.setCurrentIndex(0)
            self.mirror.setFocus()
            self._soon.start()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        if not self._session.caught_up:
            self._session.when_caught_up(self._soon.start)
            return
        found = self._place_in_lecture()
        self._side.setVisible(found is not None)
        self.tools["overview"].setEnabled(found is not None)
        self._show_tools()
        self._show_detour()
        self.mirror.update()
        if found is None:
            self.title.setText("Presenting")
            self.place.setText("No lesson is on. Escape ends the presentation.")
            self.progress.reset()
            self.close_overview()
            return
        whole, here = found
        self._show_place(whole.lesson, here)
        self._show_notes(whole.lesson, here)
        self._show_next(whole, here)

    def restyle(self) -> None:
        gap = look_of(self).px(GAP)
        self._columns.setSpacing(2 * gap)
        self._notes_column.setSpacing(gap)
        self._column.setSpacing(gap)
        self.detour_bar.setContentsMargins(gap, gap // 2, gap // 2, gap // 2)
        self._soon.start()

    def showEvent(self, event: QEvent) -> None:
        self.refresh()

    def _lay_out(self, actions: Mapping[str, QAction]) -> None:
        for words in (self.title, self.place, self.next_title, self.detour_words):
            words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for tool in self.tools.values():
            tool.setCheckable(True)
            tool.clicked.connect(lambda: self._soon.start())
        self.detour_bar = holding(hbox(Stretch(self.detour_words), self.stay, self.back))
        self.detour_bar.setProperty("kind", "notice")
        self.detour_bar.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._notes_column = vbox(self.next_title, self.next_picture, Stretch(self.notes.scroller))
        self._side = holding(self._notes_column)
        self._columns = hbox(Stretch(self.mirror, 16), Stretch(self._side, 9))
        self._pages = QStackedWidget()
        self._pages.addWidget(holding(self._columns))
        self._pages.addWidget(self.overview)
        heading = vbox(self.title, self.place)
        heading.setSpacing(0)
        foot = hbox(
            action_button(actions["previous"], "left"),
            action_button(actions["next"], "right", "primary"),
            *self.tools.values(),
            Stretch(self.detour_bar),
            Stretch(share=0),
        )
        top = hbox(Stretch(heading), self.clock)
        self._column = vbox(top, self.progress, Stretch(self._pages), foot, on=self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def _place_in_lecture(self) -> tuple[Opened, PagePlace] | None:
        player = self._player
        if player.opened is None or player.scene is None:
            return None
        whole = whole_lecture(player.opened)
        return whole, PagePlace(whole.lesson.number_of(player.scene), player.page_number)

    def _jump(self, number: int) -> None:
        if found := self._place_in_lecture():
            self._detour.jump(partial(self._player.play, found[0], number), lasts=False)

    def _show_tools(self) -> None:
        veil = self._audience.veil
        in_use = {
            "overview": self.shows_overview,
            "blank": veil.blank,
            "spotlight": veil.spotlight,
            "pen": self._ink.tool == "pen",
            "whiteboard": self._audience.stage.is_visiting(WHITEBOARD),
        }
        for key, tool in self.tools.items():
            tool.setChecked(in_use.get(key, False))

    def _show_detour(self) -> None:
        detour = self._detour
        self.detour_bar.setVisible(detour.is_away)
        self.stay.setVisible(detour.has_jumped)
        if detour.way_back:
            self.detour_words.setText(f"You left “{detour.way_back.title}”")

    def _show_place(self, lesson: Lesson, here: PagePlace) -> None:
        scene = lesson.scene[here.scene]
        played = lesson.in_order(self._player.with_tasks or scene.task is not None)
        before = [number for number in played if number < here.scene]
        parts = [lesson.title, scene.section]
        parts.append(
            "a skipped scene" if scene.skip else f"scene {len(before) + 1} of {len(played)}"
        )
        if scene.reveal:
            parts.append(f"reveal {here.page} of {len(scene.reveal)}")
        self.title.setText(scene.title)
        self.place.setText(" · ".join(filter(None, parts)))
        presses = sum(len(lesson.scene[number].pages) for number in played) - 1
        done = sum(len(lesson.scene[number].pages) for number in before) + here.page
        share = min(1.0, done / max(1, presses))
        self.progress.setValue(round(share * self.progress.maximum()))
        if not self._detour.has_jumped:
            self.clock.follow(share)

    def _show_notes(self, lesson: Lesson, here: PagePlace) -> None:
        notes = lesson.scene[here.scene].latest("notes", here.page) or ""
        pieces = marked_up(" ".join(notes.split()))
        if asked := self._player.question:
            pieces = [*_answer_to(asked), Words("\n"), *pieces]
        self.notes.show_pieces(pieces or [Words("This page has no notes.", "muted")])

    def _show_next(self, whole: Opened, here: PagePlace) -> None:
        lesson = whole.lesson
        coming = [here._replace(shows_answer=True)] if self._player.owes_answer else []
        place: tuple[int, int] | None = here.scene, here.page
        beside = partial(lesson.page_beside, direction=1, with_tasks=self._player.with_tasks)
        while len(coming) < PAGES_AHEAD and place and (place := beside(*place)):
            coming.append(PagePlace(*place))
        following = coming[0] if coming else None
        self.next_title.setText(f"Next: {_name_of(lesson, following, here)}")
        self.next_picture.place = following
        self.next_picture.setVisible(following is not None)
        self.next_picture.restyle()
        theme = next(name for name, each in THEMES.items() if each == look_of(self).theme)
        page_look = PageLook(self._audience.size(), theme, self._preferences.larger_data)
        listed = self.overview.places_in_sight() if self.shows_overview else []
        # When idle, prepare the overview's pictures, starting from this scene.
        numbers = sorted(lesson.played, key=lambda number: number < here.scene)
        later = [PagePlace(n, len(lesson.scene[n].reveal)) for n in numbers[:SCENES_AHEAD]]
        self.previews.want(whole, page_look, [*listed, *coming, *later])


def _answer_to(asked: Page) -> list[Piece]:
    assert asked.answer is not None
    index = asked.answer - 1
    opening = Words(f"The answer is {ascii_uppercase[index]}: ", "good", bold=True)
    return [opening, Words(asked.choices[index], "good", is_prose=True), Words("\n")]


def _name_of(lesson: Lesson, place: PagePlace | None, here: PagePlace) -> str:
    if place is None:
        return "the end"
    scene = lesson.scene[place.scene]
    if place.shows_answer:
        return "the answer"
    return (
        f"reveal {place.page} of {len(scene.reveal)}" if place.scene == here.scene else scene.title
    )
