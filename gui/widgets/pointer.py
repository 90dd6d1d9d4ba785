"""Pointing, clicking and dragging, the same way in every figure and plot."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from linearlens.gui.painting.canvas import Canvas
from linearlens.gui.theme.look import Look, look_of
from linearlens.gui.widgets.zoom import grown_look

Shape = Qt.CursorShape
# A press that moves fewer pixels than this, at scale 1, counts as a click and not a drag.
STEADY = 4


class Target(NamedTuple):
    """What is at a point: its tooltip, and the callbacks for a press, a drag and a release."""

    tip: str | None = None
    press: Callable[[], object] | None = None
    drag: Callable[[QPointF], object] | None = None
    release: Callable[[], object] | None = None
    cursor: Shape | None = None


def following(
    go_to: Callable[[QPointF], object], at: QPointF, cursor: Shape | None = None
) -> Target:
    """A target that calls `go_to` with the pointer's position, on the press and during a drag."""
    return Target(None, partial(go_to, at), go_to, cursor=cursor)


class Spot(NamedTuple):
    """A painted rectangle and its target, which may be a function of the point within it."""

    rect: QRectF
    target: Target | Callable[[QPointF], Target]

    def at(self, point: QPointF) -> Target:
        return self.target if isinstance(self.target, Target) else self.target(point)


class Pointer:
    """Sends a widget's presses, drags and releases to its targets, and sets the cursor.

    Points are in pixels. `held` is the target that is being dragged.
    """

    def __init__(self, widget: QWidget, target_at: Callable[[QPointF], Target | None]) -> None:
        self._widget = widget
        self._target_at = target_at
        self.held: Target | None = None
        self._pressed_at: QPointF | None = None

    def press(self, event: QMouseEvent) -> None:
        """Press the target under the pointer. The event is accepted only if there is one."""
        point = event.position()
        is_left = event.button() == Qt.MouseButton.LeftButton
        target = (is_left and self._target_at(point)) or Target()
        event.setAccepted(bool(target.press or target.drag))
        if is_left:
            self.held = target if target.drag else None
            self._pressed_at = point
        if target.press:
            target.press()

    def move(self, point: QPointF) -> None:
        if not (self.held and self.held.drag):
            target = self._target_at(point) or Target()
            usual = Shape.PointingHandCursor if target.press else Shape.ArrowCursor
            if self._widget.cursor().shape() != (shape := target.cursor or usual):
                self._widget.setCursor(shape)
            return
        start = self._pressed_at
        steady = look_of(self._widget).px(STEADY)
        if start is None or (point - start).manhattanLength() >= steady:
            self._pressed_at = None
            self.held.drag(point)

    def release(self) -> None:
        held = self.held
        self.held = None
        if held and held.release:
            held.release()


class Interactive(Canvas):
    """A canvas with clickable parts. A subclass lists them in `spots`, or overrides `target_at`."""

    # Whether its text is enlarged when its panel is large.
    grows = False

    def __init__(self, name: str, focus: Qt.FocusPolicy = Qt.FocusPolicy.StrongFocus) -> None:
        super().__init__()
        self.spots: list[Spot] = []
        self.pointer = Pointer(self, self.target_at)
        self.setAccessibleName(name)
        self.setFocusPolicy(focus)
        self.setMouseTracking(True)

    @property
    def look(self) -> Look:
        return grown_look(self) if self.grows else look_of(self)

    def add_spot(self, rect: QRectF, tip: str, press: Callable[[], object] | None = None) -> None:
        """Give a part a tooltip, and perhaps an action for a click. Call this while painting."""
        self.spots.append(Spot(QRectF(rect), Target(tip, press)))

    def target_at(self, point: QPointF) -> Target | None:
        return next((s.at(point) for s in reversed(self.spots) if s.rect.contains(point)), None)

    def tip_at(self, point: QPointF) -> str | None:
        return target.tip if (target := self.target_at(point)) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pointer.press(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer.move(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.pointer.release()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # Passed on to the panel, which enlarges itself.
        event.ignore()
