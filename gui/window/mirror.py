"""A live copy of the projector's picture on the laptop, which forwards the pointer and keys."""

import time

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRect, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QEnterEvent,
    QGuiApplication,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPixmap,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QWidget
from shiboken6 import isValid

from linearlens.gui.painting.canvas import CENTRE, Canvas, draw_text, outline
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import BLANK, THEMES, Look, faded, look_of
from linearlens.gui.theme.style import style_sheet
from linearlens.gui.window.audience import AudienceView

# During play, copying may take this share of the time that the frames take.
SHARE_OF_FRAMES = 0.15
# A picture that has been still for this long is copied again, with smooth scaling.
STILL_MS = 120
# These platforms allow a window to be captured without asking permission. On others, the view is
# painted a second time.
GRABBING_PLATFORMS = ("xcb", "windows", "offscreen")
Kind = QEvent.Type


class Mirror(Canvas):
    """A scaled copy of the audience's view. Call `source_painted` whenever that is painted."""

    def __init__(self, session: Session, audience: AudienceView) -> None:
        super().__init__()
        self._session = session
        self._audience = audience
        self.picture = QPixmap()
        # How long the last copy took, and the time budget built up for the next, in seconds.
        self._cost = 0.0
        self._credit = 0.0
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._copy_quickly)
        self._still = QTimer(self, singleShot=True, interval=STILL_MS)
        self._still.timeout.connect(self.copy)
        # The widgets under the pointer, from the innermost, and the one that a drag began on.
        self._hovered: list[QWidget] = []
        self._held: QWidget | None = None
        self._pointed_at = QPoint()
        self.setAccessibleName("What the audience sees")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.set_background("page")

    @property
    def place(self) -> QRect:
        """The rectangle of this widget that the picture fills."""
        size = self._audience.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        return QRect(QPoint((self.width() - size.width()) // 2, 0), size.expandedTo(QSize(1, 1)))

    def source_painted(self) -> None:
        self._still.start()
        session = self._session
        self._credit += SHARE_OF_FRAMES * session.frame_cost
        if self._credit >= self._cost or not session.playing:
            self._soon.start()

    def copy(self, smooth: bool = True) -> None:
        if not (self.isVisible() and self._audience.isVisible()):
            return
        ratio = self.devicePixelRatio()
        modes = Qt.TransformationMode
        mode = modes.SmoothTransformation if smooth else modes.FastTransformation
        size = self.place.size() * ratio
        self.picture = self._grab().scaled(size, Qt.AspectRatioMode.IgnoreAspectRatio, mode)
        self.picture.setDevicePixelRatio(ratio)
        self.repaint()

    def arrange(self) -> None:
        self._still.start()

    def showEvent(self, event: QEvent) -> None:
        self._soon.start()
        self._still.start()

    def hideEvent(self, event: QEvent) -> None:
        self._held = None
        self._hover(None, QPointF())

    def paint(self, painter: QPainter, look: Look) -> None:
        place = QRectF(self.place)
        painter.drawPixmap(self.place, self.picture)
        if self._audience.veil.blank:
            painter.fillRect(place, faded(BLANK, 0.6))
            band = QRectF(place)
            band.setHeight(2 * look.line_height("large"))
            painter.fillRect(band, QColor(BLANK))
            text = "The screen is blank. The next press brings it back."
            draw_text(painter, look, band, text, THEMES["dark"].ink, "large", CENTRE, bold=True)
        outline(painter, look, place.adjusted(0.5, 0.5, -0.5, -0.5), look.theme.axis, 1, 0)

    def event(self, event: QEvent) -> bool:
        kind = event.type()
        if isinstance(event, QMouseEvent):
            self._pass_mouse(event)
        elif isinstance(event, QWheelEvent | QContextMenuEvent | QHelpEvent):
            self._pass_pointed(event)
        elif isinstance(event, QKeyEvent) and (focus := self._audience.focusWidget()):
            self._send(focus, event)
            return event.isAccepted() or super().event(event)
        else:
            if kind == Kind.Leave and self._held is None:
                self._hover(None, QPointF())
            return super().event(event)
        event.accept()
        return True

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Move any popup that a forwarded event opens to the laptop, under the pointer."""
        if event.type() == Kind.Show and isinstance(watched, QWidget):
            is_popup = watched.windowType() == Qt.WindowType.Popup
            if is_popup and watched.parentWidget() and look_of(watched).presenting:
                self._bring_here(watched)
        return False

    def _bring_here(self, popup: QWidget) -> None:
        if isinstance(popup.parentWidget(), QMenu):
            return
        if isinstance(popup, QMenu):
            # Use the laptop's text size, which is smaller than the projector's.
            popup.setStyleSheet(style_sheet(self.look))
            once = Qt.ConnectionType.SingleShotConnection
            popup.aboutToHide.connect(lambda: popup.setStyleSheet(""), once)
            popup.adjustSize()
        corner = self.mapToGlobal(self._pointed_at)
        space = self.screen().availableGeometry()
        x = max(space.left(), min(corner.x(), space.right() - popup.width()))
        y = max(space.top(), min(corner.y(), space.bottom() - popup.height()))
        popup.move(x, y)

    @property
    def _magnification(self) -> float:
        return self._audience.width() / self.place.width()

    def _copy_quickly(self) -> None:
        start = time.perf_counter()
        self.copy(smooth=False)
        self._cost = time.perf_counter() - start
        self._credit = 0.0

    def _grab(self) -> QPixmap:
        audience = self._audience
        if audience.veil.blank:
            return self._under_veil()
        can_grab = QGuiApplication.platformName() in GRABBING_PLATFORMS
        picture = audience.screen().grabWindow(audience.window().winId()) if can_grab else None
        return picture or audience.grab()

    def _under_veil(self) -> QPixmap:
        """Render the page without the veil, so that the teacher can see it while it is blanked."""
        audience = self._audience
        picture = QPixmap(audience.size())
        picture.fill(self.look.theme.page)
        for part in (audience.caption_bar, audience.stage):
            if part.isVisible():
                part.render(picture, part.pos(), renderFlags=QWidget.RenderFlag.DrawChildren)
        return picture

    def _on_projector(self, point: QPointF) -> QPointF:
        return (point - QPointF(self.place.topLeft())) * self._magnification

    def _widget_at(self, point: QPointF) -> QWidget | None:
        audience = self._audience
        if not audience.rect().contains(point.toPoint()):
            return None
        return audience.childAt(point.toPoint()) or audience

    def _places(self, widget: QWidget, point: QPointF) -> tuple[QPointF, QPointF]:
        """Convert a point in the audience's view to the widget's and to global coordinates."""
        on_desktop = self._audience.mapToGlobal(point)
        return widget.mapFromGlobal(on_desktop), on_desktop

    def _pass_mouse(self, event: QMouseEvent) -> None:
        self._pointed_at = event.position().toPoint()
        point = self._on_projector(event.position())
        if self._held is None or not isValid(self._held):
            self._held = None
            self._hover(self._widget_at(point), point)
        target = self._held or self._widget_at(point)
        self._audience.veil.pointer = point
        self._held = target if event.buttons() else None
        if target is None:
            return
        if event.type() == Kind.MouseButtonPress:
            self.setFocus()
            _focus_by_click(target)
        buttons = event.button(), event.buttons(), event.modifiers()
        inside, on_desktop = self._places(target, point)
        self._send(target, QMouseEvent(event.type(), inside, on_desktop, *buttons))
        if QApplication.activePopupWidget() or QApplication.activeModalWidget():
            self._held = None
        if isValid(target):
            self.setCursor(target.cursor())

    def _pass_pointed(self, event: QWheelEvent | QContextMenuEvent | QHelpEvent) -> None:
        """Forward a wheel, context menu or tooltip event to the projector's widget.

        Tooltips and context menus still appear on the laptop.
        """
        here = event.position() if isinstance(event, QWheelEvent) else QPointF(event.pos())
        point = self._on_projector(here)
        if (target := self._widget_at(point)) is None:
            return
        inside, on_desktop = self._places(target, point)
        passed: QEvent
        if isinstance(event, QWheelEvent):
            turn = event.pixelDelta(), event.angleDelta(), event.buttons(), event.modifiers()
            passed = QWheelEvent(inside, on_desktop, *turn, event.phase(), event.inverted())
        elif isinstance(event, QContextMenuEvent):
            passed = QContextMenuEvent(event.reason(), inside.toPoint(), event.globalPos())
        else:
            passed = QHelpEvent(event.type(), inside.toPoint(), event.globalPos())
        self._send(target, passed)

    def _send(self, target: QWidget, event: QEvent) -> None:
        application = QApplication.instance()
        assert application is not None
        # Install the filter only briefly, since an application-wide filter slows every event.
        if event.type() != Kind.MouseMove:
            application.installEventFilter(self)
        try:
            application.sendEvent(target, event)
        finally:
            application.removeEventFilter(self)

    def _hover(self, innermost: QWidget | None, point: QPointF) -> None:
        """Tell each widget that the pointer has left it or entered it."""
        before = [each for each in self._hovered if isValid(each)]
        self._hovered = _with_ancestors(innermost)
        for widget in before:
            if widget not in self._hovered:
                QApplication.sendEvent(widget, QEvent(Kind.Leave))
        for widget in reversed(self._hovered):
            if widget not in before:
                inside, on_desktop = self._places(widget, point)
                QApplication.sendEvent(widget, QEnterEvent(inside, point, on_desktop))
        if innermost is None:
            self._audience.veil.pointer = None


def _with_ancestors(widget: QWidget | None) -> list[QWidget]:
    return [widget, *_with_ancestors(widget.parentWidget())] if widget else []


def _focus_by_click(target: QWidget) -> None:
    for widget in _with_ancestors(target):
        if widget.isEnabled() and widget.focusPolicy() & Qt.FocusPolicy.ClickFocus:
            widget.setFocus(Qt.FocusReason.MouseFocusReason)
            return
