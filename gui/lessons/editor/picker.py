"""A dialog for choosing scenes by their pictures: built-in ones, a lesson file's or a PDF's."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QEvent, QObject, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import (
    QAbstractButton,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from linearlens.engine.data.listing import counted
from linearlens.gui.lessons.editor.scenes import Choice
from linearlens.gui.lessons.library import outlines, sequences
from linearlens.gui.lessons.reading import Opened, open_lesson
from linearlens.gui.painting.canvas import CENTRE, draw_text, painting
from linearlens.gui.painting.pictures import fitted
from linearlens.gui.theme.look import GAP, PADDING, RADIUS, look_of
from linearlens.gui.widgets.controls import button, explain, label, scrolling
from linearlens.gui.widgets.dialogs import ok_and_cancel
from linearlens.gui.widgets.layouts import Stretch, hbox, vbox

COLUMNS = 3
LARGEST_SIZE = 1100, 660
SOURCES_WIDTH = 230


class Pictures(Protocol):
    """Gives pictures of scenes, one at a time and without blocking."""

    def request(
        self, opened: Opened, numbers: Sequence[int], use: Callable[[int, QImage], object]
    ) -> None: ...


class SceneCard(QAbstractButton):
    """A scene's picture and title. A click ticks it."""

    def __init__(self, number: int, title: str, width: int) -> None:
        super().__init__(checkable=True)
        self._title = f"{number + 1}   {title}" if title != f"Page {number + 1}" else title
        self._width = width
        self.picture: QImage | None = None
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        explain(self, title, title)

    def sizeHint(self) -> QSize:
        look = look_of(self)
        return QSize(self._width, self._width * 9 // 16 + look.line_height() + look.px(10))

    def paintEvent(self, event: QEvent) -> None:
        look = look_of(self)
        theme = look.theme
        card = QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5)
        edge = look.px(3)
        space = QRectF(0, 0, self._width, self._width * 9 / 16).adjusted(edge, edge, -edge, 0)
        side = look.px(16)
        row = QRectF(look.px(9), space.bottom(), 0, card.bottom() - space.bottom())
        box = QRectF(row.left(), row.center().y() - side / 2, side, side)
        row.setLeft(box.right() + look.px(8))
        row.setRight(card.right() - look.px(6))
        is_lit = self.isChecked() or self.hasFocus()
        with painting(self) as painter:
            painter.setBrush(QColor(theme.surface))
            painter.setPen(look.pen(theme.accent if is_lit else theme.line, 1 + self.isChecked()))
            painter.drawRoundedRect(card, look.px(RADIUS), look.px(RADIUS))
            picture = self.picture
            if picture is not None and not picture.isNull():
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(fitted(space, picture.height(), picture.width()), picture)
            else:
                words = "Drawing…" if picture is None else "It cannot be shown"
                draw_text(painter, look, space, words, theme.muted, "small", CENTRE)
            painter.setBrush(QColor(theme.accent if self.isChecked() else theme.surface))
            painter.setPen(look.pen(theme.accent if is_lit else theme.muted, 1))
            painter.drawRoundedRect(box, edge, edge)
            if self.isChecked():
                draw_text(painter, look, box, "✓", theme.surface, "small", CENTRE, bold=True)
            draw_text(painter, look, row, self._title)


class ScenePicker(QDialog):
    """The dialog for picking scenes to add.

    Ticks are kept when the user switches to another source. A file's scenes start ticked.
    """

    file_wanted = Signal()

    def __init__(self, parent: QWidget, pictures: Pictures) -> None:
        super().__init__(parent)
        look = look_of(parent)
        self._pictures = pictures
        self._choices: dict[Path, Choice] = {}
        self._files: dict[str, Opened] = {}
        self._shown: Opened | None = None
        self.cards: list[SceneCard] = []
        self.sources = QListWidget()
        self.sources.setAccessibleName("Lessons and files")
        self.sources.setFixedWidth(look.px(SOURCES_WIDTH))
        self.sources.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.sources.setStyleSheet(f"QListView::item {{ padding: {look.px(2)}px; }}")
        for lecture, *included in sequences().values():
            self._list(outlines()[lecture][0], lecture)
            for key in included:
                self._list(f"    {outlines()[key][0]}", key)
        self.sources.currentItemChanged.connect(self._show_source)
        self._title = label(kind="title")
        self.problem = label(kind="error", wrap=True)
        self._scroller = scrolling(QWidget())
        self._scroller.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._pictures_due = QTimer(self, singleShot=True, interval=0)
        self._pictures_due.timeout.connect(self._request_pictures)
        self._scroller.verticalScrollBar().valueChanged.connect(self._request_soon)
        self._scroller.viewport().installEventFilter(self)
        buttons = ok_and_cancel(self, "Add")
        self.add = buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.tick_all = button("All", "Tick all that are shown.", partial(self._tick_all, True))
        self.tick_none = button("None", "Clear these ticks.", partial(self._tick_all, False))
        other = button("A PDF or a lesson file…", "Choose from a file.", self.file_wanted.emit)
        for each in (self.tick_all, self.tick_none, other):
            each.setAutoDefault(False)
        self.add.setDefault(True)
        row = hbox(
            vbox(Stretch(self.sources), other),
            Stretch(
                vbox(
                    hbox(Stretch(self._title), self.tick_all, self.tick_none),
                    Stretch(self._scroller),
                    hbox(Stretch(self.problem), buttons),
                )
            ),
            on=self,
        )
        row.setContentsMargins(*[look.px(PADDING)] * 4)
        row.setSpacing(look.px(PADDING))
        space = parent.size() - QSize(look.px(24), look.px(40))
        self.setFixedSize(space.boundedTo(QSize(*map(look.px, LARGEST_SIZE))))
        self._count()

    @property
    def choices(self) -> list[Choice]:
        """The ticked scenes, in the order in which each source was first ticked."""
        return list(self._choices.values())

    def show_file(self, opened: Opened) -> None:
        key = str(opened.path)
        if key not in self._files:
            self._list(opened.path.name, key, at=0)
        self._files[key] = opened
        self._choices[opened.path] = Choice(opened, opened.lesson.played)
        items = map(self.sources.item, range(self.sources.count()))
        keys = [item.data(Qt.ItemDataRole.UserRole) for item in items]
        self.sources.setCurrentRow(-1)
        self.sources.setCurrentRow(keys.index(key))

    def show_problem(self, text: str) -> None:
        self.problem.setText(text)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._request_soon()
        return False

    def _list(self, title: str, key: str, at: int | None = None) -> None:
        item = QListWidgetItem(title)
        item.setData(Qt.ItemDataRole.UserRole, key)
        self.sources.insertItem(self.sources.count() if at is None else at, item)

    def _show_source(self, item: QListWidgetItem | None) -> None:
        if item is None:
            return
        key = item.data(Qt.ItemDataRole.UserRole)
        opened = self._shown = self._files.get(key) or open_lesson(key)
        look = look_of(self)
        gap = look.px(GAP)
        space = self.width() - self.sources.width() - 3 * look.px(PADDING) - look.px(20)
        width = (space - (COLUMNS - 1) * gap) // COLUMNS
        ticked = set(self._choices[opened.path].numbers if opened.path in self._choices else ())
        page = QWidget()
        grid = QGridLayout(page)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(gap)
        grid.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
        self.cards = []
        for number, scene in enumerate(opened.lesson.scene):
            card = SceneCard(number, scene.title, width)
            card.setChecked(number in ticked)
            card.clicked.connect(self._note_ticks)
            grid.addWidget(card, *divmod(number, COLUMNS))
            self.cards.append(card)
        self._scroller.setWidget(page)
        self.problem.clear()
        self._title.setText(look.elided(opened.lesson.title, space / 2, "body", True))
        self._count()
        self._request_soon()

    def _tick_all(self, ticked: bool) -> None:
        for card in self.cards:
            card.setChecked(ticked)
        self._note_ticks()

    def _note_ticks(self) -> None:
        if opened := self._shown:
            numbers = [number for number, card in enumerate(self.cards) if card.isChecked()]
            self._choices[opened.path] = Choice(opened, numbers)
            if not numbers:
                del self._choices[opened.path]
        self._count()

    def _count(self) -> None:
        count = sum(len(choice.numbers) for choice in self.choices)
        self.add.setText(f"Add {counted(count, 'scene')}" if count else "Add")
        self.add.setEnabled(count > 0)

    def _request_soon(self) -> None:
        self._pictures_due.start()

    def _request_pictures(self) -> None:
        """Ask for pictures of only the cards in view, as a PDF may have hundreds of pages."""
        cards = self.cards
        if self._shown is None or not self.isVisible():
            return
        height = cards[0].sizeHint().height() + look_of(self).px(GAP)
        top = self._scroller.verticalScrollBar().value()
        first = top // height * COLUMNS
        last = ((top + self._scroller.height()) // height + 1) * COLUMNS
        wanted = [n for n in range(first, min(last, len(cards))) if cards[n].picture is None]

        def use(number: int, picture: QImage) -> None:
            if cards is self.cards:
                width = round(cards[number].sizeHint().width() * self.devicePixelRatioF())
                smooth = Qt.TransformationMode.SmoothTransformation
                is_drawn = not picture.isNull()
                cards[number].picture = (
                    picture.scaledToWidth(width, smooth) if is_drawn else picture
                )
                cards[number].update()

        self._pictures.request(self._shown, wanted, use)
