"""Messages and progress bars. They never cover data, block the window or take the focus."""

import textwrap
import time

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from linearlens.engine.explain.wording import significant
from linearlens.engine.training.rates import Divergence
from linearlens.gui.painting.canvas import menu_text
from linearlens.gui.session.notices import Notice
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import look_of
from linearlens.gui.widgets.controls import IconButton, button, label
from linearlens.gui.widgets.layouts import Stretch, hbox, holding, vbox
from linearlens.gui.window.transport import Transport

NOTICE_MS = 6000
POLL_MS = 100
# Progress is not shown for work shorter than this, as it would only flicker.
QUIET_SECONDS = 0.4
MOST_CHARACTERS = 400
SLIM = "QPushButton, QToolButton { padding-top: 0; padding-bottom: 0; }"


class Notices(QFrame):
    """Shows messages and progress.

    They go at the right of the top bar if they fit, or else in a new row of `parent`. While
    presenting, they cover the status strip (`foot`) one line at a time, so that nothing moves.
    """

    def __init__(self, session: Session, parent: QWidget, foot: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self._home = parent
        self._foot = foot
        self._words = ""
        self._line = 0
        self._transport: Transport | None = None
        self.notice: Notice | None = None
        self._divergence: Divergence | None = None
        self._busy_since: float | None = None
        self.setProperty("kind", "notice")
        self.text = label(wrap=True)
        self.action = button("", "Do what the message suggests.", self.act, "primary")
        self._close = IconButton("close", "Dismiss", "Dismiss this message. (Escape)", self.dismiss)
        self.task_title = label()
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.cancel = button(
            "Cancel", "Stop this work. Nothing is lost. (Escape)", self.cancel_tasks
        )
        self._message = holding(hbox(Stretch(self.text), self.action, self._close))
        self._task = holding(hbox(self.task_title, Stretch(self.bar), self.cancel))
        self._column = vbox(self._message, self._task, on=self, padded=True)
        self._task.hide()
        self.hide()
        self._expiry = QTimer(self, singleShot=True, interval=NOTICE_MS)
        self._expiry.timeout.connect(self.dismiss)
        self._next_line = QTimer(self, singleShot=True, interval=NOTICE_MS)
        self._next_line.timeout.connect(self._show_next_line)
        # Removing a widget from a layout while Qt iterates over it crashes, so moves are deferred.
        self._place_soon = QTimer(self, singleShot=True, interval=0)
        self._place_soon.timeout.connect(self._place)
        foot.installEventFilter(self)
        self._poll = QTimer(self, interval=POLL_MS)
        self._poll.timeout.connect(self._show_tasks)
        session.noticed.connect(self.show_notice)
        session.tasks_changed.connect(self._start_polling)
        session.frame.connect(self._watch_for_divergence)
        session.frame.connect(self._clear_finished)

    def float_on(self, transport: Transport) -> None:
        self._transport = transport
        transport.installEventFilter(self)

    def show_notice(self, notice: Notice) -> None:
        self.notice = notice
        is_long = len(notice.text) > MOST_CHARACTERS
        self._words = f"{notice.text[:MOST_CHARACTERS]}…" if is_long else notice.text
        self._line = 0
        self._next_line.stop()
        self.action.setText(menu_text(notice.button or ""))
        self.action.setAccessibleName(notice.button or "")
        self.action.setVisible(notice.act is not None)
        self._expiry.stop() if notice.is_problem else self._expiry.start(
            NOTICE_MS * (4 if notice.act else 1)
        )
        self._place()

    def act(self) -> None:
        notice = self.notice
        self.dismiss()
        if notice and notice.act:
            notice.act()

    def dismiss(self) -> None:
        self.notice = None
        self._expiry.stop()
        self._place()

    def dismiss_remark(self) -> None:
        """Dismiss a passing message. Errors, and messages with a button other than Undo, stay."""
        notice = self.notice
        if notice and not notice.is_problem and notice.button in (None, "Undo"):
            self.dismiss()

    def cancel_tasks(self) -> None:
        for task in self._session.tasks:
            task.cancelled = True
        self._show_tasks()

    def escape(self) -> bool:
        """Cancel or dismiss what is on show. False if there was nothing."""
        if self.isHidden():
            return False
        self.dismiss() if self._task.isHidden() else self.cancel_tasks()
        return True

    def restyle(self) -> None:
        self._place_soon.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = QEvent.Type
        if event.type() in (kind.Resize, kind.Move, kind.ShowToParent, kind.HideToParent):
            self._place_soon.start()
        return False

    def _start_polling(self) -> None:
        self._clear_finished()
        if not self._poll.isActive():
            self._poll.start()

    def _clear_finished(self) -> None:
        if not (self._task.isHidden() or self._session.tasks):
            self._show_tasks()

    def _show_tasks(self) -> None:
        tasks = self._session.tasks
        now = time.perf_counter()
        self._busy_since = (self._busy_since or now) if tasks else None
        if not tasks and self._session.caught_up:
            self._poll.stop()
        showing = self._busy_since is not None and now - self._busy_since >= QUIET_SECONDS
        if showing:
            self.task_title.setText(f"{tasks[0].title}…")
            self.bar.setValue(round(tasks[0].fraction * 1000))
        if showing == self._task.isHidden():
            self._task.setVisible(showing)
            self._place()

    def _watch_for_divergence(self) -> None:
        divergence = self._session.moment.divergence
        old = self._divergence
        self._divergence = divergence
        if divergence and divergence != old:
            rate = divergence.suggested_rate
            text = f"{divergence.reason} The run is paused on its last finite state."
            remedy = f"Go back and use learning rate {significant(rate)}"
            self.show_notice(Notice(text, remedy, lambda: self._retry(rate), is_problem=True))
        elif old and not divergence and self.notice and self.notice.text.startswith(old.reason):
            self.dismiss()

    def _retry(self, rate: float) -> None:
        self._session.do(lambda run, progress: run.retry(rate, progress), "Replaying")

    def _show_next_line(self) -> None:
        self._line += 1
        self._place()

    def _place(self) -> None:
        self._message.setVisible(self.notice is not None)
        if self.notice is None and self._task.isHidden():
            self.hide()
            return
        rows = self._home.layout()
        assert rows is not None
        self.text.setText(self._words)
        if self._float_on_transport():
            rows.removeWidget(self)
        elif look_of(self._home).presenting:
            rows.removeWidget(self)
            self._cover_status_strip()
        elif rows.indexOf(self) < 0:
            rows.addWidget(self)
            self.lower()
        self.show()

    def _apply_style(self, slim: bool) -> int:
        """Apply the slim or the usual style, and return the preferred width."""
        look = look_of(self)
        if self.styleSheet() != (sheet := SLIM if slim else ""):
            self.setStyleSheet(sheet)
        self.text.setWordWrap(not slim)
        self._column.setContentsMargins(look.px(12), 0, look.px(4), 0)
        self._column.invalidate()
        words = look.text_width(self._words) + look.px(70)
        wanted = words + (0 if self.action.isHidden() else self.action.sizeHint().width())
        if self._message.isHidden():
            return look.px(360)
        return round(wanted if slim else max(wanted, look.px(360)))

    def _float_on_transport(self) -> bool:
        bar = self._transport
        if bar is None or bar.isHidden():
            self._apply_style(slim=False)
            return False
        if look_of(self).presenting:
            # Reparent first, so that it is measured at the controls' scale and not the projector's.
            self._move_to(bar)
        place = bar.spare_space()
        wanted = self._apply_style(slim=False)
        place.setLeft(max(place.left(), place.right() - wanted))
        least = self._column.totalMinimumSize()
        height = self.heightForWidth(place.width()) if self.notice else least.height()
        fits = place.width() >= least.width() and place.height() >= height
        if fits:
            self._move_to(bar)
            self.setGeometry(place)
            self.raise_()
        return fits

    def _cover_status_strip(self) -> None:
        self._move_to(self._home)
        # There is only one line, so a progress bar hides the message until it ends.
        self._message.setVisible(self._task.isHidden())
        place = self._foot.geometry()
        wanted = self._apply_style(slim=True)
        place.setBottom(self._home.rect().bottom())
        if self._task.isHidden() and wanted > place.width():
            self._show_line(wanted - place.width())
        place.setLeft(max(place.left(), place.right() - wanted))
        self.setGeometry(place)
        # Stack it just above the strip, so that the veil of a blanked screen still covers it.
        self.stackUnder(self._foot)
        self._foot.stackUnder(self)

    def _show_line(self, excess: float) -> None:
        """Show one line of a message that is `excess` pixels too wide.

        The lines take turns, and the message does not expire until all have been shown.
        """
        look = look_of(self)
        space = look.text_width(self._words) - excess - look.px(16)
        for letters in range(len(self._words) + 1, 0, -4):
            lines = textwrap.wrap(self._words, letters) or [""]
            if all(look.text_width(line) <= space for line in lines):
                break
        is_last = self._line % len(lines) == len(lines) - 1
        self.text.setText(lines[self._line % len(lines)] + ("" if is_last else " …"))
        if not self._next_line.isActive():
            self._next_line.start()
            if self._expiry.isActive() and self._line < len(lines) - 1:
                self._expiry.start(max(self._expiry.remainingTime(), 2 * NOTICE_MS))

    def _move_to(self, parent: QWidget) -> None:
        if self.parentWidget() is not parent:
            self.setParent(parent)
            self._close.restyle()
