"""A field that opens over a cell."""

from collections.abc import Callable

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from linearlens.engine.errors import LensError
from linearlens.engine.wording import significant
from linearlens.gui.theme import Look
from linearlens.gui.widgets.controls import parse_number


class CellEditor(QLineEdit):
    """Enter or a click elsewhere applies what was typed. Escape leaves the cell as it was."""

    refused = Signal(object)

    def __init__(self, table: QWidget) -> None:
        super().__init__(table, alignment=Qt.AlignmentFlag.AlignRight)
        self._table = table
        self._apply: Callable[[float], object] | None = None
        self.hide()

    def open(
        self,
        cell: QRect,
        look: Look,
        name: str,
        value: float,
        typed: str,
        apply: Callable[[float], object],
    ) -> None:
        self._apply = apply
        self.setAccessibleName(name)
        self.setStyleSheet(f"font-size: {look.text_px()}px; padding: 0 {look.px(1)}px;")
        place = QRect(0, 0, max(cell.width(), look.px(58)), max(cell.height(), look.px(20)))
        place.moveCenter(cell.center())
        self.setGeometry(place)
        self.setText(significant(value, 9))
        self.show()
        self.setFocus()
        self.selectAll()
        if typed:
            self.insert(typed)

    def cancel(self) -> None:
        self._apply = None
        if self.hasFocus():
            self._table.setFocus()
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.cancel()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._finish()
        else:
            super().keyPressEvent(event)
        # Or the table would take the keys that a field has no use for.
        event.accept()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._finish()

    def _finish(self) -> None:
        apply, changed = self._apply, self.isModified()
        self.cancel()
        if apply is not None and changed:
            try:
                apply(parse_number(self.text()))
            except LensError as error:
                self.refused.emit(error)
