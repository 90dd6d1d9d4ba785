"""The base class of clickable figures whose text grows with their panel."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent

from linearlens.gui.painting.canvas import draw_focus
from linearlens.gui.painting.rects import padded
from linearlens.gui.theme.look import Look, look_of
from linearlens.gui.widgets.keys import is_delete
from linearlens.gui.widgets.pointer import Interactive

Content = TypeVar("Content")


class Figure(Interactive, Generic[Content]):
    """An interactive picture of some content.

    Subclasses override `paint_content`. `keys` says what each key does while it has the focus.

    What changes with every step belongs in `paint_live`, inside `live_rect`, so that the rest is
    not painted again during play.
    """

    grows = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.content: Content | None = None
        self.keys: dict[Qt.Key, Callable[[], object]] = {}
        self.live_rect = QRectF()
        # How many of `spots` were added by `paint_content`. The rest are from `paint_live`.
        self._still_spots = 0
        self._only_live = self._show_focus = False

    def show_content(self, content: Content | None) -> None:
        if content != self.content:
            self.content = content
            self.update()

    def update_live(self) -> None:
        self.update(self.live_rect.toAlignedRect())

    def paint_content(self, painter: QPainter, look: Look, rect: QRectF, content: Content) -> None:
        raise NotImplementedError

    def paint_live(self, painter: QPainter, look: Look, rect: QRectF, content: Content) -> None:
        """Paint the part that changes during play.

        It is called after `paint_content`, and only if that set `live_rect`.
        """

    def paintEvent(self, event: QPaintEvent) -> None:
        self._only_live = self.live_rect.toAlignedRect().contains(event.rect())
        super().paintEvent(event)

    def paint(self, painter: QPainter, look: Look) -> None:
        if self.content is None:
            return
        if not self._only_live:
            self.spots = []
            self.live_rect = QRectF()
            self.paint_content(
                painter, look, padded(QRectF(self.rect()), -look.px(3)), self.content
            )
            self._still_spots = len(self.spots)
            if self._show_focus:
                draw_focus(painter, look_of(self), self)
        del self.spots[self._still_spots :]
        if not self.live_rect.isEmpty():
            self.paint_live(painter, look, self.live_rect, self.content)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key.Key_Delete if is_delete(event) else Qt.Key(event.key())
        if act := self.keys.get(key):
            act()
        else:
            event.ignore()

    def focusInEvent(self, event: object) -> None:
        self._show_focus = True
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._show_focus:
            self._show_focus = False
            self.update()
        super().mousePressEvent(event)
