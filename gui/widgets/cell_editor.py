"""An editor for typing a number into one cell of a painted table."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QLocale, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from linearlens.engine.common.errors import LensError
from linearlens.engine.explain.wording import MINUS
from linearlens.gui.painting.rects import around
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.controls import parse_number
from linearlens.gui.widgets.keys import is_enter, is_escape, overrides_shortcut


def starts_a_number(event: QKeyEvent) -> bool:
    """Whether a key pressed on a cell should open the editor, with that key typed."""
    plain = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.KeypadModifier
    # A full stop is left out, because a presentation remote sends it to blank the screen.
    typed = len(event.text()) == 1 and event.text() in f"0123456789+-{MINUS},"
    return typed and not event.modifiers() & ~plain


class CellEditor(QLineEdit):
    """A box for typing a number over a cell.

    Enter or a click elsewhere accepts, and Escape cancels. An unchanged text does nothing.
    """

    # The error, for a text that is not a number or a number that the cell cannot take.
    refused = Signal(object)

    def __init__(self, table: QWidget) -> None:
        super().__init__(table, alignment=Qt.AlignmentFlag.AlignCenter)
        self._table = table
        self._accept: Callable[[float], object] | None = None
        self.hide()

    def open(
        self,
        look: Look,
        cell: QRectF,
        name: str,
        text: str,
        accept: Callable[[float], object],
        typed: str = "",
    ) -> None:
        """Show the editor over `cell`, holding the key that was `typed` or else its `text`."""
        self._accept = accept
        width = max(cell.width(), look.text_width("−0.00000") + look.px(16))
        place = around(cell.center(), width, max(cell.height(), look.line_height() + look.px(6)))
        place.moveLeft(max(0.0, min(place.left(), self._table.width() - width)))
        self.setGeometry(place.toRect())
        self.setStyleSheet(f"font-size: {look.text_px()}px;")
        self.setAccessibleName(name)
        self.setText(typed or text.replace(".", QLocale().decimalPoint()))
        self.setModified(bool(typed))
        self.show()
        self.setFocus()
        if not typed:
            self.selectAll()

    def cancel(self) -> None:
        self._accept = None
        if self.hasFocus():
            self._table.setFocus()
        self.hide()

    def event(self, event: QEvent) -> bool:
        # The window binds Escape, which here cancels the entry.
        return overrides_shortcut(event, is_escape) or super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_escape(event):
            self.cancel()
        elif is_enter(event):
            self._finish()
        else:
            super().keyPressEvent(event)
            # Up and Down must not reach the table and move its cursor from under the editor.
            event.accept()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._finish()

    def _finish(self) -> None:
        accept = self._accept
        self.cancel()
        if accept and self.isModified():
            try:
                accept(parse_number(self.text()))
            except LensError as error:
                self.refused.emit(error)
