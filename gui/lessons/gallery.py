"""A card with a picture for each lesson: the user's own, and the built-in ones by lecture."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPainterPath, QPixmap
from PySide6.QtWidgets import QAbstractButton, QDialog, QGridLayout, QPushButton, QWidget

from linearlens.engine.common.portable import added
from linearlens.gui.documents.file_dialogs import LESSONS
from linearlens.gui.documents.preferences import Bookmark, Preferences, cover_path
from linearlens.gui.lessons.library import FOLDER, Done, headings, lectures, sequences
from linearlens.gui.painting.canvas import CENTRE, draw_box, draw_text, draw_tick_or_cross, painting
from linearlens.gui.painting.rects import cut_left
from linearlens.gui.painting.typeset import Paragraph, Words
from linearlens.gui.theme.look import RADIUS, look_of
from linearlens.gui.widgets.controls import button, explain, label, scrolling
from linearlens.gui.widgets.keys import arrow_of, is_enter
from linearlens.gui.widgets.layouts import vbox

COLUMNS = 4
THUMBNAIL_SHAPE = 9 / 20
WIDEST = 1060
# The most recent lesson files that are listed, not counting those in the app's own folder.
MOST_OWN = 12


def own_lessons(preferences: Preferences) -> list[Bookmark]:
    """The lesson files that were opened or saved lately, and then those in the app's folder."""

    def marks(paths: list[Path]) -> dict[str, Bookmark]:
        lessons = (path.resolve() for path in paths if path.suffix.lower()[1:] in LESSONS)
        return {str(path): Bookmark(source=str(path), title=path.stem) for path in lessons}

    known = {each.source: each for each in preferences.bookmarks if each.is_file}
    # The first `known` sets the order, and the second keeps the saved bookmarks as the values.
    recent = [each for each in (known | marks(preferences.recent) | known).values() if each.exists]
    listed = {each.source: each for each in recent[:MOST_OWN]} | marks(added("lessons"))
    return [known.get(source, each) for source, each in listed.items()]


class LessonCard(QAbstractButton):
    def __init__(self, key: str, title: str, summary: str, width: int, picture: Path) -> None:
        super().__init__()
        self.key = key
        self.title = title
        self.done = Done()
        self._summary = summary
        self._width = width
        self._thumbnail = QPixmap(picture)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        explain(self, title, summary)

    def show_done(self, done: Done) -> None:
        self.done = done
        self.setAccessibleDescription(f"{done.text} {self._summary}".strip())

    def sizeHint(self) -> QSize:
        look = look_of(self)
        words = look.line_height() + 2 * look.line_height("small") + look.px(16)
        return QSize(self._width, round(self._width * THUMBNAIL_SHAPE) + words)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Send keys straight to the gallery, or the scroll area would take the arrow keys.
        self.window().keyPressEvent(event)

    def paintEvent(self, event: QEvent) -> None:
        look = look_of(self)
        lit = self.hasFocus() or self.underMouse()
        card = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        outline = QPainterPath()
        outline.addRoundedRect(card, look.px(RADIUS), look.px(RADIUS))
        picture = QRectF(card.left(), card.top(), card.width(), card.width() * THUMBNAIL_SHAPE)
        with painting(self) as painter:
            painter.fillPath(outline, QColor(look.theme.surface))
            painter.save()
            painter.setClipPath(outline)
            if not self._thumbnail.isNull():
                size = (picture.size() * self.devicePixelRatioF()).toSize()
                smooth = self._thumbnail.scaled(
                    size,
                    Qt.AspectRatioMode.KeepAspectRatioByExpanding,
                    Qt.TransformationMode.SmoothTransformation,
                )
                middle = QRect(QPoint(), size)
                middle.moveCenter(smooth.rect().center())
                painter.drawPixmap(picture.toRect(), smooth, middle)
            else:
                painter.fillRect(picture, QColor(look.theme.page))
                draw_text(painter, look, picture, self.title, look.theme.muted, "large", CENTRE)
            painter.restore()
            painter.strokePath(
                outline, look.pen(look.theme.accent if lit else look.theme.line, 1 + lit)
            )
            left = look.px(10)
            width = card.width() - look.px(18)
            title = QRectF(left, picture.bottom() + look.px(6), width, look.line_height())
            draw_text(painter, look, title, self.title, bold=True)
            summary = Paragraph([Words(self._summary, "muted")], look, width, "small")
            summary.paint(painter, QRectF(left, title.bottom() + look.px(1), width, summary.height))
            if self.done.text:
                self._paint_done(painter, picture)

    def _paint_done(self, painter: QPainter, picture: QRectF) -> None:
        look = look_of(self)
        done = self.done
        colour = look.theme.good if done.is_complete else look.theme.accent
        mark = look.px(16) * done.is_complete
        width = look.text_width(done.text, "small", bold=True) + mark + look.px(16)
        badge = QRectF(0, 0, width, look.line_height("small") + look.px(6))
        badge.moveBottomRight(picture.adjusted(0, 0, -look.px(6), -look.px(4)).bottomRight())
        draw_box(painter, badge, look.theme.surface, badge.height() / 2, look.pen(colour, 1))
        if done.is_complete:
            centre = cut_left(badge, mark).translated(look.px(5), 0).center()
            draw_tick_or_cross(painter, look, centre, True)
        draw_text(painter, look, badge, done.text, colour, "small", CENTRE, bold=True)


class LessonGallery(QDialog):
    """The dialog of lesson cards. The arrow keys move between them, and Enter opens one."""

    chosen = Signal(str)

    def __init__(self, parent: QWidget, own: Sequence[Bookmark] = ()) -> None:
        super().__init__(parent)
        look = look_of(parent)
        titles = headings()
        gap = look.px(12)
        width = min(look.px(WIDEST), parent.width() - look.px(24))
        card_width = (width - (COLUMNS + 1) * gap - look.px(10)) // COLUMNS
        page = QWidget()
        grid = QGridLayout(page)
        grid.setContentsMargins(gap, gap, gap, gap)
        grid.setHorizontalSpacing(gap)
        grid.setVerticalSpacing(look.px(7))
        self.cards: list[LessonCard] = []
        self.plays: list[QPushButton] = []
        if own:
            grid.addWidget(label("Your lessons", "title"), 0, 0, 1, COLUMNS)
            self._add_cards(grid, [self._own_card(each, card_width) for each in own])
        for number, (lecture, keys) in enumerate(lectures().items(), 1):
            top = grid.rowCount()
            start = partial(self._choose, sequences()[lecture][0])
            tip = f"From its title, through every lesson, to its recap. ({number})"
            self.plays.append(button("Play the lecture", tip, start, "primary"))
            self.plays[-1].setShortcut(str(number))
            grid.addWidget(label(lecture, "title"), top, 0, 1, COLUMNS - 1)
            grid.addWidget(self.plays[-1], top, COLUMNS - 1, Qt.AlignmentFlag.AlignRight)
            pictures = FOLDER / "thumbnails"
            cards = [
                LessonCard(key, *titles[key], card_width, pictures / f"{key}.png") for key in keys
            ]
            self._add_cards(grid, cards)
        self._scroller = scrolling(page)
        vbox(self._scroller, on=self)
        self.setFixedSize(width, min(page.sizeHint().height(), parent.height() - look.px(40)))
        self.cards[0].setFocus()

    def show_done(self, by_title: Mapping[str, Done]) -> None:
        for card in self.cards:
            card.show_done(by_title.get(card.title, Done()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        focus = self.focusWidget()
        index = self.cards.index(focus) if isinstance(focus, LessonCard) else 0
        if arrow := arrow_of(event):
            card = self._card_beside(index, *arrow)
            card.setFocus()
            self._scroller.ensureWidgetVisible(card)
        elif is_enter(event) or event.key() == Qt.Key.Key_Space:
            (focus if isinstance(focus, QPushButton) else self.cards[index]).click()
        else:
            super().keyPressEvent(event)

    def _card_beside(self, index: int, down: int, across: int) -> LessonCard:
        """The card that an arrow key leads to.

        A row may be short, so up and down go to the nearest card of the next row.
        """
        here = self.cards[index]
        if across:
            return self.cards[max(0, min(len(self.cards) - 1, index + across))]
        beyond = [card for card in self.cards if (card.y() - here.y()) * down > 0]
        return min(
            beyond, key=lambda c: (abs(c.y() - here.y()), abs(c.x() - here.x())), default=here
        )

    def _add_cards(self, grid: QGridLayout, cards: list[LessonCard]) -> None:
        top = grid.rowCount()
        for index, card in enumerate(cards):
            card.clicked.connect(lambda _=False, key=card.key: self._choose(key))
            grid.addWidget(card, top + index // COLUMNS, index % COLUMNS)
        self.cards += cards

    def _own_card(self, bookmark: Bookmark, width: int) -> LessonCard:
        look = look_of(self)
        lines = [Path(bookmark.source).name]
        if bookmark.is_midway:
            lines.append(f"Left at “{bookmark.scene_title}”")
        summary = "\n".join(look.elided(line, width - look.px(24), "small") for line in lines)
        picture = cover_path(bookmark.source)
        return LessonCard(bookmark.source, bookmark.title, summary, width, picture)

    def _choose(self, key: str) -> None:
        self.accept()
        self.chosen.emit(key)
