"""The top of a panel: its title and subtitle or, while in use, its options and small print."""

from typing import Any, NamedTuple

from PySide6.QtCore import QPoint, QRect, QTimer
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolTip, QWidget

from linearlens.gui.painting.typeset import Typeset, Words
from linearlens.gui.theme.look import GAP, look_of
from linearlens.gui.widgets.controls import IconButton, label, set_masked
from linearlens.gui.widgets.layouts import Stretch, hbox, vbox
from linearlens.gui.widgets.option_bar import OptionBar


class HeaderState(NamedTuple):
    """What the header shows.

    A panel is `active` while it has the pointer or the focus. The buttons then replace the
    subtitle, and the small print replaces the note.
    """

    active: bool = False
    # Whether a subtitle that does not fit beside the title may have a line of its own.
    is_tall: bool = False
    notes: tuple[str, ...] = ()
    small_print: tuple[str, ...] = ()
    # Whether to hide everything but the note or the small print.
    is_bare: bool = False


class Header(QWidget):
    def __init__(self, title: str, subtitle: str, help: str, menu: QMenu) -> None:
        super().__init__()
        self.state = HeaderState()
        self._subtitle = subtitle
        self.title = label(title, "title")
        self.help_button = IconButton("help", "Help", help, self._show_help, size=15)
        self.bar = OptionBar()
        self.menu_button = IconButton(
            "more", "Panel menu", "More ways to see and share this.", menu
        )
        self._buttons = self.help_button, self.bar, self.menu_button
        self.note = Typeset(lines=1, size="small")
        self.subtitle = Typeset(lines=1, size="small")
        self.subtitle.setParent(self)
        self.subtitle.show_pieces([Words(subtitle, "muted")])
        self._row = hbox(self.title, self.help_button, Stretch(self.bar), self.menu_button)
        self._column = vbox(self._row, self.note, on=self)
        self.note.hide()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.arrange()

    def arrange(self) -> None:
        """Decide which parts show in the current state, and place the subtitle."""
        look = look_of(self)
        state = self.state
        active, is_tall, notes, small_print, is_bare = state
        subtitle = "" if is_bare else self._subtitle
        for widget in (self.title, *self._buttons):
            widget.setVisible(not is_bare)
        left = self.title.sizeHint().width() + look.px(GAP)
        place = QRect(left, look.px(1), self.width() - left, self.title.height())
        fits = look.text_width(subtitle, "small") < place.width()
        self.subtitle.setGeometry(place)
        self.subtitle.setVisible(bool(subtitle) and fits and not active)
        at_rest = (notes or small_print) if is_bare else notes
        if subtitle and not fits and (is_tall or notes or small_print):
            at_rest = notes or (subtitle,)
        shown = small_print if active and small_print else at_rest
        self.note.show_pieces(*([Words(text, "muted")] for text in (*shown, "")))
        if self.note.isHidden() == (has_line := bool(at_rest or small_print)):
            self.note.setVisible(has_line)
            # Tell the panel's layout now. Qt would otherwise do so only on the next pass of the
            # event loop.
            self.updateGeometry()
        for button in self._buttons:
            set_masked(button, not active)
        # Showing a widget under the pointer sends enter and leave events, which change the state.
        if self.state != state:
            self.arrange()

    def set_title(self, title: str) -> None:
        if title != self.title.text():
            self.title.setText(title)
            self.arrange()

    def change(self, **changes: Any) -> None:
        if (state := self.state._replace(**changes)) != self.state:
            self.state = state
            self.arrange()

    def restyle(self) -> None:
        self._row.setSpacing(look_of(self).px(2))
        self._column.setSpacing(look_of(self).px(1))
        self.arrange()

    def resizeEvent(self, event: object) -> None:
        self.arrange()
        # Defer this: the panel is in the middle of a layout pass, which would use the old height.
        QTimer.singleShot(0, self, self.updateGeometry)

    def _show_help(self) -> None:
        place = self.help_button.mapToGlobal(QPoint(0, self.help_button.height()))
        QToolTip.showText(place, self.help_button.toolTip(), self)
