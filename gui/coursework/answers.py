"""The controls in which a student answers one blank of a problem."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QRadioButton, QWidget

from linearlens.engine.coursework.problem import Blank
from linearlens.gui.theme.look import GAP, look_of
from linearlens.gui.widgets.controls import parse_number
from linearlens.gui.widgets.layouts import hbox


class NumberField(QLineEdit):
    """An answer that is typed."""

    def __init__(self, blank: Blank, parent: QWidget) -> None:
        super().__init__(parent, alignment=Qt.AlignmentFlag.AlignCenter)
        self.setAccessibleName(blank.title)
        self.blank = blank
        self._pixels = look_of(parent).text_px("formula")
        self.textEdited.connect(lambda: self.mark(None))
        self.mark(None)

    def feedback(self) -> str | None:
        """What is wrong with the answer, or None. Text that cannot be read raises `LensError`."""
        return self.blank.feedback_on(parse_number(self.text().strip()))

    def focus(self) -> None:
        self.setFocus()
        self.selectAll()

    def reveal(self) -> None:
        self.setReadOnly(True)
        if not self.is_right:
            self.setText(self.blank.key)
            self.mark(None)

    def mark(self, is_right: bool | None) -> None:
        """Mark the answer as right, wrong (with a dashed edge) or, for None, not yet checked."""
        self.is_right = is_right
        theme = look_of(self).theme
        edge = {
            None: f"solid {theme.accent}",
            True: f"solid {theme.good}",
            False: f"dashed {theme.bad}",
        }
        self.setStyleSheet(
            f"font-size: {self._pixels}px; padding: 0; background: {theme.surface}; "
            f"border: 2px {edge[is_right]};"
        )

    def cover(self, cell: QRectF) -> None:
        """Place the field over a cell, and size its text to fit."""
        self.setGeometry(cell.toRect())
        fitting = round(min(cell.height() * 0.6, cell.width() / 3.6))
        pixels = max(fitting, look_of(self).text_px("small"))
        if pixels != self._pixels:
            self._pixels = pixels
            self.mark(self.is_right)


class ChoiceField(QWidget):
    """An answer that is picked, with a click or with the arrows and Space."""

    def __init__(self, blank: Blank, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName(blank.title)
        self.blank = blank
        self.buttons = [QRadioButton(text) for text in blank.choices]
        self._group = QButtonGroup(self)
        for number, each in enumerate(self.buttons):
            self._group.addButton(each, number)
        self._group.idToggled.connect(lambda: self.mark(None))
        hbox(*self.buttons, on=self).setSpacing(look_of(parent).px(2 * GAP))
        self.setFocusProxy(self.buttons[0])
        self.mark(None)

    def text(self) -> str:
        picked = self._group.checkedId()
        return self.blank.choices[picked] if picked >= 0 else ""

    def feedback(self) -> str | None:
        return self.blank.feedback_on(self._group.checkedId())

    def focus(self) -> None:
        self.buttons[max(0, self._group.checkedId())].setFocus()

    def reveal(self) -> None:
        self.buttons[int(self.blank.value)].setChecked(True)
        self.mark(True)
        for each in self.buttons:
            each.setEnabled(each.isChecked())

    def mark(self, is_right: bool | None) -> None:
        """Mark the chosen answer: a right one has a tick, and a wrong one is struck out."""
        self.is_right = is_right
        look = look_of(self)
        rules = f"QRadioButton {{ font-size: {look.text_px('formula')}px; }}"
        if not is_right:
            colour = look.theme.accent if is_right is None else look.theme.bad
            dot = f"image: none; background: {colour}; border-color: {colour};"
            rules += f"QRadioButton::indicator:checked {{ {dot} }}"
        self.setStyleSheet(rules)
        for each in self.buttons:
            font = each.font()
            font.setStrikeOut(is_right is False and each.isChecked())
            each.setFont(font)
