"""Presentation mode: full screen here, or on another display with the controls left behind."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QWidget

from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.session.notices import Notice
from linearlens.gui.stage.stage import Stage
from linearlens.gui.widgets.dialogs import AudienceWindow
from linearlens.gui.widgets.keys import local_key_name
from linearlens.gui.widgets.layouts import vbox
from linearlens.gui.window.appearance import Appearance
from linearlens.gui.window.audience import AudienceView


class ProjectorWindow(AudienceWindow):
    """The window on the other display."""

    resized = Signal()
    closed = Signal()
    painted = Signal()

    def event(self, event: QEvent) -> bool:
        is_handled = super().event(event)
        if event.type() in (QEvent.Type.UpdateRequest, QEvent.Type.Paint):
            self.painted.emit()
        return is_handled

    def resizeEvent(self, event: QEvent) -> None:
        self.resized.emit()

    def closeEvent(self, event: QEvent) -> None:
        self.closed.emit()


class Presenter(QObject):
    changed = Signal()
    # The audience's view has left the other display, and must be put back in the main window.
    returned = Signal()
    # The other display's picture has changed.
    painted = Signal()

    def __init__(
        self,
        window: QWidget,
        stage: Stage,
        audience: AudienceView,
        appearance: Appearance,
        preferences: Preferences,
    ) -> None:
        super().__init__(window)
        self._window = window
        self._stage = stage
        self._audience = audience
        self._appearance = appearance
        self._preferences = preferences
        self.active = False
        self.projection: ProjectorWindow | None = None
        self._screen: QScreen | None = None
        self._state_before = Qt.WindowState.WindowNoState
        self._enlarged_before: str | None = None
        self._postponed_notice: Notice | None = None
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.screenRemoved.connect(self._screen_removed)

    @property
    def covers_controls(self) -> bool:
        """Whether the presentation fills the main window, and not a second display."""
        return self.active and self.projection is None

    def chosen_screen(self) -> QScreen:
        """The display that the user chose or, by default, one that the window is not on."""
        here = self._window.screen()
        screens = QGuiApplication.screens()
        named = [screen for screen in screens if screen.name() == self._preferences.display]
        # Mirrored displays are one display.
        others = [
            screen for screen in screens if screen.geometry().topLeft() != here.geometry().topLeft()
        ]
        return [*named, *others, here][0]

    def toggle(self) -> None:
        self.stop() if self.active else self.start()

    def start(self, full_screen: bool = True, on: QScreen | None = None) -> None:
        """Start presenting. With `on`, the panels go to a window of their own on that display."""
        window = self._window
        if self.active:
            return
        self.active = True
        self._enlarged_before = self._stage.enlarged
        # Hold back any message for the teacher, such as an offer to restore unsaved work.
        self._postponed_notice = self._audience.notices.notice
        self._audience.notices.dismiss()
        self._state_before = window.windowState()
        screen = on or self.chosen_screen()
        if on or (full_screen and screen is not window.screen()):
            self._project_on(screen)
        elif full_screen:
            window.showFullScreen()
        self._changed()

    def stop(self) -> None:
        if not self.active:
            return
        window = self._window
        self.active = False
        if self.projection:
            self._take_back()
        else:
            window.setWindowState(self._state_before)
        self._audience.veil.set(blank=False, spotlight=False)
        if self._stage.enlarged and not self._enlarged_before:
            self._stage.toggle_enlarged(None)
        self._changed()
        if (
            self._postponed_notice
            and self._postponed_notice.act
            and not self._postponed_notice.is_problem
        ):
            self._audience.notices.show_notice(self._postponed_notice)

    def _project_on(self, screen: QScreen) -> None:
        window = self._window
        self._screen = screen
        projection = self.projection = ProjectorWindow(window)
        # Keep the keyboard focus on the laptop's window.
        projection.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        projection.setWindowTitle("Presentation")
        projection.addActions(window.actions())
        vbox(self._audience, on=projection)
        projection.setScreen(screen)
        projection.setGeometry(screen.geometry())
        projection.resized.connect(self._appearance.apply)
        projection.painted.connect(self.painted)
        projection.closed.connect(self.stop)
        projection.showFullScreen()
        window.activateWindow()

    def _take_back(self) -> None:
        projection = self.projection
        self.projection = None
        assert projection is not None
        self.returned.emit()
        # Leave full screen first, or macOS is left with an empty black Space.
        projection.setWindowState(Qt.WindowState.WindowNoState)
        projection.close()
        projection.deleteLater()

    def _screen_removed(self, screen: QScreen) -> None:
        if self.projection and screen is self._screen:
            self.stop()
            self._stage.session.notify(
                f"The display was unplugged. {local_key_name('F5')} presents again."
            )

    def _changed(self) -> None:
        self._appearance.presenting = self.active
        self.changed.emit()
        self._appearance.apply()
        self._stage.setFocus()
