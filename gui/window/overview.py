"""Every scene of a lecture as a small picture, to jump from."""

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPixmap, QPixmapCache, QResizeEvent
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from linearlens.gui.lessons.model import Lesson
from linearlens.gui.painting.canvas import CENTRE, draw_box, draw_note, draw_text, outline
from linearlens.gui.painting.rects import cut_bottom, padded
from linearlens.gui.theme.look import GAP, Look, look_of
from linearlens.gui.widgets.keys import arrow_of, is_enter, overrides_shortcut
from linearlens.gui.window.previews import PagePlace, Previews

# Tiles widen from this, in pixels at scale 1, to fill each row.
LEAST_WIDTH = 210
MOVING_KEYS = Qt.Key.Key_Home, Qt.Key.Key_End


def draw_preview(
    painter: QPainter, look: Look, rect: QRectF, previews: Previews, place: PagePlace, words: str
) -> None:
    """Draw a page's picture or, until there is one, some words in its place."""
    if picture := previews.picture(place):
        ratio = painter.device().devicePixelRatio()
        size = (rect.size() * ratio).toSize()
        key = f"preview {picture.cacheKey()} {size.width()}"
        small = QPixmap()
        if not QPixmapCache.find(key, small):
            smooth = Qt.TransformationMode.SmoothTransformation
            small = picture.scaled(size, Qt.AspectRatioMode.IgnoreAspectRatio, smooth)
            QPixmapCache.insert(key, small)
        painter.drawPixmap(rect.toRect(), small)
    else:
        draw_box(painter, rect, look.theme.inset, 0)
        draw_text(painter, look, padded(rect, -look.px(GAP)), words, look.theme.muted, align=CENTRE)
    outline(painter, look, rect, look.theme.axis, 1, 0)


class Overview(QListWidget):
    """A grid of scenes, each shown at its last reveal. `chosen` gives a scene's number."""

    chosen = Signal(int)
    scrolled = Signal()

    def __init__(self, previews: Previews) -> None:
        super().__init__()
        self.previews = previews
        self.lesson: Lesson | None = None
        self.places: list[PagePlace] = []
        self.scene_on_show = 0
        # The projector's width over its height.
        self.aspect = 16 / 9
        self.setAccessibleName("All the scenes")
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setUniformItemSizes(True)
        self.setItemDelegate(SceneTile(self))
        self.clicked.connect(lambda index: self.chosen.emit(self.places[index.row()].scene))
        self.verticalScrollBar().valueChanged.connect(lambda _: self.scrolled.emit())
        previews.drawn.connect(self.viewport().update)

    def show_lesson(self, lesson: Lesson, scene_on_show: int) -> None:
        played = lesson.played
        if lesson is not self.lesson:
            self.lesson = lesson
            self.places = [PagePlace(n, len(lesson.scene[n].reveal)) for n in played]
            self.clear()
            self.addItems([lesson.scene[number].title for number in played])
        self.scene_on_show = scene_on_show
        self._fit_tiles()
        if scene_on_show in played:
            self.setCurrentRow(played.index(scene_on_show))
            self.scrollTo(self.currentIndex(), QListWidget.ScrollHint.PositionAtCenter)

    def places_in_sight(self) -> list[PagePlace]:
        sight = self.viewport().rect()
        rects = (self.visualItemRect(self.item(row)) for row in range(self.count()))
        return [each for each, r in zip(self.places, rects, strict=True) if r.intersects(sight)]

    def event(self, event: QEvent) -> bool:
        return overrides_shortcut(event, _moves) or super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_enter(event) and self.currentRow() >= 0:
            self.chosen.emit(self.places[self.currentRow()].scene)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_tiles()
        super().resizeEvent(event)
        self.scrolled.emit()

    def _fit_tiles(self) -> None:
        look = look_of(self)
        space = self.viewport().width() - 2
        width = space // max(1, space // look.px(LEAST_WIDTH))
        words = look.line_height() + look.line_height("small")
        picture = (width - 2 * look.px(GAP)) / self.aspect
        self.setGridSize(QSize(width, round(picture) + words + 3 * look.px(GAP)))


class SceneTile(QStyledItemDelegate):
    def __init__(self, overview: Overview) -> None:
        super().__init__(overview)
        self._overview = overview

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return self._overview.gridSize()

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        overview = self._overview
        assert overview.lesson is not None
        look = look_of(overview)
        place = overview.places[index.row()]
        scene = overview.lesson.scene[place.scene]
        is_on_show = place.scene == overview.scene_on_show
        gap = look.px(GAP)
        rect = QRectF(option.rect)
        if option.state & QStyle.StateFlag.State_Selected:
            draw_box(painter, padded(rect, -1), look.theme.selected, gap)
        rect = padded(rect, -gap)
        section = cut_bottom(rect, look.line_height("small"))
        title = cut_bottom(rect, look.line_height(), gap)
        draw_preview(painter, look, rect, overview.previews, place, scene.title)
        if is_on_show:
            outline(painter, look, rect, look.theme.accent, 3, 0)
        draw_text(painter, look, title, f"{index.row() + 1}  {scene.title}", bold=is_on_show)
        draw_note(painter, look, section, "On show now" if is_on_show else scene.section)


def _moves(event: QKeyEvent) -> bool:
    return arrow_of(event) is not None or event.key() in MOVING_KEYS
