"""A figure whose type grows with its room, and whose parts can be pointed at and clicked."""

from collections.abc import Callable
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from linearlens.gui.theme import Look, look_of
from linearlens.gui.widgets.canvas import Canvas, draw_focus, text_width

Scene = TypeVar("Scene")

# In a panel past this size, at scale 1, everything on a board grows, up to `MOST_GROWTH` times.
ROOMY = 580, 440
MOST_GROWTH = 1.8


class Spot(NamedTuple):
    rect: QRectF
    tip: str
    act: Callable[[], object] | None = None


class Board(Canvas, Generic[Scene]):
    """Subclasses override `paint_scene`. `keys` says what each key does while it has the focus.

    What changes with every step belongs in `paint_live`, inside `live_rect`, so that the rest is
    not painted again during play.
    """

    def __init__(self, name: str) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.spots: list[Spot] = []
        self.keys: dict[Qt.Key, Callable[[], object]] = {}
        self.live_rect = QRectF()
        self._still_spots = 0
        self._only_live = self._show_focus = False
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMouseTracking(True)

    @property
    def look(self) -> Look:
        return grown_look(self)

    def show_scene(self, scene: Scene | None) -> None:
        if scene != self.scene:
            self.scene = scene
            self.update()

    def update_live(self) -> None:
        self.update(self.live_rect.toAlignedRect())

    def paint_scene(self, painter: QPainter, look: Look, rect: QRectF, scene: Scene) -> None:
        raise NotImplementedError

    def paint_live(self, painter: QPainter, look: Look, rect: QRectF, scene: Scene) -> None:
        """Called after `paint_scene`, if that has set `live_rect`."""

    def add_spot(self, rect: QRectF, tip: str, act: Callable[[], object] | None = None) -> None:
        """While painting: explain a part, and perhaps say what a click on it does."""
        self.spots.append(Spot(QRectF(rect), tip, act))

    def tip_at(self, point: QPointF) -> str | None:
        return spot.tip if (spot := self._spot_at(point)) else None

    def paintEvent(self, event: QPaintEvent) -> None:
        self._only_live = self.live_rect.toAlignedRect().contains(event.rect())
        super().paintEvent(event)

    def paint(self, painter: QPainter, look: Look) -> None:
        if self.scene is None:
            return
        if not self._only_live:
            self.spots, self.live_rect = [], QRectF()
            edge = look.px(3)
            inside = QRectF(self.rect()).adjusted(edge, edge, -edge, -edge)
            self.paint_scene(painter, look, inside, self.scene)
            self._still_spots = len(self.spots)
            if self._show_focus:
                draw_focus(painter, look_of(self), self)
        del self.spots[self._still_spots :]
        if not self.live_rect.isEmpty():
            self.paint_live(painter, look, self.live_rect, self.scene)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if act := self.keys.get(Qt.Key(event.key())):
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
        spot = self._spot_at(event.position())
        if spot and spot.act and event.button() == Qt.MouseButton.LeftButton:
            spot.act()
        else:
            event.ignore()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        spot, shapes = self._spot_at(event.position()), Qt.CursorShape
        self.setCursor(shapes.PointingHandCursor if spot and spot.act else shapes.ArrowCursor)

    def _spot_at(self, point: QPointF) -> Spot | None:
        return next((spot for spot in reversed(self.spots) if spot.rect.contains(point)), None)


def grown_look(widget: QWidget) -> Look:
    """The widget's look, enlarged to suit the room that its panel has."""
    look, card = look_of(widget), _card_of(widget)
    room = min(card.width() / ROOMY[0], card.height() / ROOMY[1]) / look.scale
    return replace(look, scale=look.scale * min(max(1.0, round(room, 1)), MOST_GROWTH))


def set_shown(widget: QWidget, shown: bool) -> None:
    if not shown:
        _release_focus(widget)
    widget.setVisible(shown)


def set_usable(widget: QWidget, usable: bool) -> None:
    if not usable:
        _release_focus(widget)
    widget.setEnabled(usable)


def _release_focus(widget: QWidget) -> None:
    """Qt would pass it on, perhaps to a text field, which would then swallow the window's keys."""
    focused = widget.window().focusWidget()
    if focused and (focused is widget or widget.isAncestorOf(focused)):
        _card_of(widget).setFocus()


def _card_of(widget: QWidget) -> QWidget:
    while widget.property("kind") != "card" and (parent := widget.parentWidget()):
        widget = parent
    return widget


def cut_top(rect: QRectF, height: float, gap: float = 0) -> QRectF:
    """Take a strip off the top of `rect`, which shrinks, and return it."""
    strip = QRectF(rect.left(), rect.top(), rect.width(), height)
    rect.setTop(strip.bottom() + gap)
    return strip


def cut_bottom(rect: QRectF, height: float, gap: float = 0) -> QRectF:
    strip = QRectF(rect.left(), rect.bottom() - height, rect.width(), height)
    rect.setBottom(strip.top() - gap)
    return strip


def cut_left(rect: QRectF, width: float, gap: float = 0) -> QRectF:
    strip = QRectF(rect.left(), rect.top(), width, rect.height())
    rect.setLeft(strip.right() + gap)
    return strip


def cut_right(rect: QRectF, width: float, gap: float = 0) -> QRectF:
    strip = QRectF(rect.right() - width, rect.top(), width, rect.height())
    rect.setRight(strip.left() - gap)
    return strip


def centred(rect: QRectF, width: float, height: float) -> QRectF:
    """A rectangle of at most that size in the middle of `rect`."""
    inner = QRectF(0, 0, min(width, rect.width()), min(height, rect.height()))
    inner.moveCenter(rect.center())
    return inner


def tiles(rect: QRectF, rows: int, columns: int, gap: float = 0) -> list[QRectF]:
    """Equal parts of `rect`, in reading order."""
    across, down = (rect.width() + gap) / columns, (rect.height() + gap) / rows
    return [
        QRectF(rect.left() + column * across, rect.top() + row * down, across - gap, down - gap)
        for row in range(rows)
        for column in range(columns)
    ]


def fitting(look: Look, width: float, *versions: str) -> str:
    """The first version that fits as small text, or else the last."""
    return next((v for v in versions if text_width(look, v, "small") <= width), versions[-1])


def outline(painter: QPainter, look: Look, rect: QRectF, colour: str, width: float = 2) -> None:
    painter.setPen(look.pen(colour, width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(rect)


def highlight(painter: QPainter, look: Look, rect: QRectF, colour: str | None = None) -> None:
    """An outline that shows on a picture of any colour."""
    outline(painter, look, rect, look.theme.surface, 4)
    outline(painter, look, rect, colour or look.theme.accent, 2)
