"""Screen reader support: descriptions of the painted figures, and announcements of changes."""

from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleInterface
from PySide6.QtWidgets import QAccessibleWidget, QWidget

from linearlens.gui.painting.canvas import Canvas
from linearlens.gui.panels.base import Panel
from linearlens.gui.plots.plot import Plot
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.announcing import announce, has_listener
from linearlens.gui.widgets.controls import card_of
from linearlens.gui.window.audience import AudienceView
from linearlens.gui.window.readout import Readout, figures
from linearlens.gui.window.timeline import Scrubber

# A change is announced after this long without another, so a held key announces only its end.
SETTLE_MS = 300
PLAY_MS = 5000


def describe_run(session: Session) -> str:
    """The top bar's figures."""
    shown = figures(session.moment, session.playing)
    text = ", ".join(f"{each.name} {each.value}" for each in shown)
    return f"{text[0].upper()}{text[1:]}."


class DescribedWidget(QAccessibleWidget):
    """A widget as screen readers see it.

    Its description begins with its present state, which is worked out at each request.
    """

    def __init__(
        self, widget: QWidget, role: QAccessible.Role, state: Callable[[QWidget], str]
    ) -> None:
        super().__init__(widget, role)
        self._state = state

    def text(self, kind: QAccessible.Text) -> str:
        widget = self.object()
        assert isinstance(widget, QWidget)
        usual = super().text(kind)
        if kind == QAccessible.Text.Name:
            return usual or f"{card_of(widget).accessibleName()}: plot"
        if kind == QAccessible.Text.Description and widget.isVisible():
            return self._state(widget)
        return usual


def _panel_state(widget: QWidget) -> str:
    from linearlens.gui.panels.descriptions import describe_panel

    panel = card_of(widget)
    assert isinstance(panel, Panel)
    own = "" if widget is panel else widget.accessibleDescription()
    return f"{describe_panel(panel)} {own}".strip()


def _run_state(widget: QWidget) -> str:
    assert isinstance(widget, Readout)
    return describe_run(widget.session)


def _timeline_state(widget: QWidget) -> str:
    assert isinstance(widget, Scrubber)
    moment = widget.session.moment
    return f"Step {moment.iteration:,} of {moment.length:,}. Up and Down move along the timeline."


def _interface_for(class_name: str, target: QObject) -> QAccessibleInterface | None:
    role = QAccessible.Role
    if isinstance(target, Panel):
        return DescribedWidget(target, role.Grouping, _panel_state)
    if isinstance(target, Readout):
        return DescribedWidget(target, role.StatusBar, _run_state)
    if isinstance(target, Scrubber):
        return DescribedWidget(target, role.Graphic, _timeline_state)
    if isinstance(target, Plot | Canvas):
        is_figure = isinstance(target, Plot) or target.focusPolicy() != Qt.FocusPolicy.NoFocus
        if is_figure and isinstance(card_of(target), Panel):
            return DescribedWidget(target, role.Chart, _panel_state)
    return None


@cache
def describe_figures() -> None:
    """Install the accessibility factory.

    Call this before creating any figure, since Qt caches the first interface that it finds.
    """
    QAccessible.installFactory(_interface_for)


class Announcer(QObject):
    """Announces a new step, a lesson's page and each message. In play it speaks every 5 seconds."""

    def __init__(self, session: Session, audience: AudienceView, window: QWidget) -> None:
        super().__init__(window)
        self._session = session
        self._bar = audience.caption_bar
        self._window = window
        self._said_of_run = ""
        self._said_step = 0
        self._said_of_page = ""
        self._due = QTimer(self, singleShot=True)
        self._due.timeout.connect(self._speak)
        session.panels_drawn.connect(self._wait_to_speak)
        session.noticed.connect(lambda notice: announce(window, notice.text))

    def _wait_to_speak(self) -> None:
        if not has_listener():
            return
        if not self._session.playing:
            self._due.start(SETTLE_MS)
        elif not self._due.isActive() or self._due.interval() != PLAY_MS:
            self._due.start(PLAY_MS)

    def _page_words(self) -> str:
        """The title, the verdict on an answer, the caption, and any choices or task."""
        bar = self._bar
        shown = [bar.question.feedback, bar.caption, *([bar.task.text] if bar.task else [])]
        parts = [bar.heading.text] if bar.isVisible() else []
        parts += [prose.accessibleName() for prose in shown if prose.isVisible()]
        choices = (each for each in bar.question.choices if each.isVisible())
        parts += [
            f"{each.letter}: {each.words}" for each in choices if not bar.question.feedback.text
        ]
        return " ".join(part if part[-1] in ".?!" else f"{part}." for part in parts if part)

    def _speak(self) -> None:
        session = self._session
        if not (session.playing or session.moment.is_measured):
            return
        page = self._page_words()
        run = describe_run(session)
        step = session.moment.iteration
        # On a new page, read its text and leave out the run's numbers.
        if page != self._said_of_page and page:
            announce(self._window, page)
        elif step != self._said_step or self._said_of_run not in ("", run):
            announce(self._window, run)
        self._said_step = step
        self._said_of_page = page
        self._said_of_run = run
