"""What the audience sees: the caption, the panels and, when presenting, a slim status strip."""

from collections.abc import Mapping

from PySide6.QtCore import (
    QEasingCurve,
    QEvent,
    QPointF,
    QRectF,
    Qt,
    QTimer,
    QVariantAnimation,
    Signal,
)
from PySide6.QtGui import QAction, QColor, QCursor, QPainter, QPainterPath, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.lessons.caption_bar import CaptionBar, HoverRow
from linearlens.gui.lessons.explanation import Explanation, PracticeOffer
from linearlens.gui.lessons.player import Player
from linearlens.gui.painting.canvas import Canvas
from linearlens.gui.session.session import Session
from linearlens.gui.stage.stage import Stage
from linearlens.gui.theme.look import BLANK, GAP, Look, faded, look_of
from linearlens.gui.widgets.controls import label
from linearlens.gui.widgets.layouts import Stretch, hbox, vbox
from linearlens.gui.widgets.term_tips import TermTips
from linearlens.gui.window.notices import Notices
from linearlens.gui.window.readout import Readout

SPOTLIGHT_RADIUS = 90
SPOTLIGHT_MS = 16
FADE_MS = 280


class Veil(Canvas):
    """Blanks the screen, or dims all of it but a circle around the pointer."""

    changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.blank = self.spotlight = False
        # Where the pointer maps to in this view, while it is over the laptop's mirror.
        self.pointer: QPointF | None = None
        self._light = QPointF()
        self._follow = QTimer(self, interval=SPOTLIGHT_MS)
        self._follow.timeout.connect(self._move_light)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    @property
    def pointer_on_desktop(self) -> QPointF:
        return QPointF(QCursor.pos()) if self.pointer is None else self.mapToGlobal(self.pointer)

    def set(self, blank: bool, spotlight: bool) -> None:
        self.blank = blank
        self.spotlight = spotlight
        if self._light.isNull():
            self._light = QPointF(self.rect().center())
        self._follow.start() if spotlight else self._follow.stop()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not blank)
        self.setVisible(blank or spotlight)
        self.raise_()
        self.update()
        self.changed.emit()

    def paint(self, painter: QPainter, look: Look) -> None:
        if self.blank:
            painter.fillRect(self.rect(), QColor(BLANK))
            return
        shade = QPainterPath()
        radius = look.px(SPOTLIGHT_RADIUS)
        shade.addRect(QRectF(self.rect()))
        shade.addEllipse(self._light, radius, radius)
        painter.fillPath(shade, faded(BLANK, 0.55))

    def _move_light(self) -> None:
        pointer = self.mapFromGlobal(self.pointer_on_desktop)
        # The light stays where it is when the pointer leaves, or the screen would go dark.
        if pointer != self._light and self.rect().contains(pointer.toPoint()):
            self._light = pointer
            self.update()


class Dissolve(Canvas):
    """A cross-fade between pages: a picture of the old page that fades out over the new one."""

    def __init__(self, parent: QWidget, player: Player) -> None:
        super().__init__(parent)
        self._view = parent
        self._player = player
        self._picture = QPixmap()
        self._fade = QVariantAnimation(self, duration=FADE_MS, startValue=1.0, endValue=0.0)
        self._fade.setEasingCurve(QEasingCurve.Type.InOutQuad)
        self._fade.valueChanged.connect(lambda _: self.update())
        self._fade.finished.connect(self.end)
        # Starts the fade anyway, so that a scene that is slow to build does not freeze the view.
        self._hold_timeout = QTimer(self, singleShot=True, interval=FADE_MS)
        self._hold_timeout.timeout.connect(self._release)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        player.turning.connect(self._hold)
        player.changed.connect(self._release)

    def end(self) -> None:
        self._fade.stop()
        self._hold_timeout.stop()
        self._picture = QPixmap()
        self.hide()

    def paint(self, painter: QPainter, look: Look) -> None:
        painter.setOpacity(1.0 if self._hold_timeout.isActive() else self._fade.currentValue())
        painter.drawPixmap(0, 0, self._picture)

    def _hold(self) -> None:
        """Cover the view with a picture of the old page. A second press skips the fade."""
        if self.isVisible() or not (self._player.moves and self._view.isVisible()):
            self.end()
            return
        self._picture = self._view.grab()
        self.setGeometry(self._view.rect())
        self._hold_timeout.start()
        self.show()

    def _release(self) -> None:
        if self.isVisible() and self._fade.state() != QVariantAnimation.State.Running:
            self._hold_timeout.stop()
            self._fade.start()


class AudienceView(QWidget):
    def __init__(
        self,
        session: Session,
        stage: Stage,
        player: Player,
        preferences: Preferences,
        actions: Mapping[str, QAction],
    ) -> None:
        super().__init__()
        self._session = session
        self.stage = stage
        self._player = player
        self.setProperty("kind", "page")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.caption_bar = CaptionBar(session, stage, player, actions)
        self.status = Readout(session, inline=True)
        self.unseen = label(kind="muted")
        self.strip = HoverRow(self._offer_status)
        self.strip.row.addWidget(self.status, stretch=1)
        self.strip.row.addWidget(self.unseen, alignment=Qt.AlignmentFlag.AlignRight)
        self.explanation = Explanation(stage, player, preferences, actions["explanation"])
        self.practice_offer = PracticeOffer(player, actions["lesson_practice"])
        self._middle = hbox(Stretch(stage), self.explanation)
        self._column = vbox(
            self.caption_bar, Stretch(self._middle), self.practice_offer, self.strip, on=self
        )
        self._column.setSpacing(0)
        self.dissolve = Dissolve(self, player)
        self.notices = Notices(session, self, self.strip)
        self.veil = Veil(self)
        TermTips(self)
        stage.changed.connect(self._offer_status)
        player.changed.connect(self._offer_status)
        player.turning.connect(self.notices.dismiss_remark)

    @property
    def wants_figures(self) -> bool:
        """Whether to show the run's loss and accuracy beside the current panels."""
        scene = self._player.scene
        return self.stage.follows_run and (scene is None or scene.status is not False)

    def restyle(self) -> None:
        self._offer_status()

    def resizeEvent(self, event: QEvent) -> None:
        self.veil.setGeometry(self.rect())
        self.dissolve.end()
        self.explanation.restyle()
        self._set_margins()

    def _set_margins(self) -> None:
        """Set the margins. On the projector, a PDF's page has no margin and no strip under it."""
        look = look_of(self)
        is_filled = look.presenting and self._player.shows_only_page
        edge = look.px(GAP) if look.presenting and not is_filled else 0
        self._middle.setSpacing(look.px(GAP))
        self._column.setContentsMargins(edge, edge, edge, edge // 4)
        self.strip.setVisible(not is_filled)
        if is_filled:
            # Lay out at once, so that the page is drawn for the space that it will have.
            self._column.activate()
            # Messages still appear in the strip's place.
            height = self.status.sizeHint().height()
            self.strip.setGeometry(0, self.height() - height, self.width(), height)

    def _offer_status(self) -> None:
        self._set_margins()
        presenting = look_of(self).presenting
        order = self.stage.layout_wanted.panels
        scene = self._player.scene
        is_wanted = scene is None or scene.status or self.strip.underMouse()
        self.status.setVisible(presenting and self.wants_figures and bool(is_wanted))
        # Reserve the strip's height, so that the panels stay still as its content changes.
        self.strip.setMinimumHeight(self.status.sizeHint().height() if presenting else 0)
        keys = [str(order.index(key) + 1) for key in self.stage.crowded_out]
        self.unseen.setText(f"more panels: key {', '.join(keys)}")
        self.unseen.setVisible(presenting and bool(keys))
        self._session.redraw()
