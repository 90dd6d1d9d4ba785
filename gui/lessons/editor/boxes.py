"""The editor's controls. Each has a plain-text `value`, and emits `edited` when it changes."""

import math
from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QMimeData, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent, QTextCursor, QTextDocument
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QTextEdit

from linearlens.gui.widgets.actions import add_item
from linearlens.gui.widgets.controls import Dropdown, explain, refilled
from linearlens.gui.widgets.keys import is_enter, is_escape, overrides_shortcut

UNDO_KEYS = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo
# Ten times what a scene can show, so that a long passage can be pasted and then cut down.
MOST_PASTED = 20_000


class TextBox(QTextEdit):
    """A box for one paragraph, which grows to fit it. Undo keys go to the lesson's undo."""

    edited = Signal()
    entered = Signal()
    # Emitted with the reason when pasted text is rejected.
    refused = Signal(str)

    def __init__(self, name: str, hint: str, text: str) -> None:
        # A QPlainTextEdit that is as tall as its text can crash Qt as it is resized.
        super().__init__(placeholderText=hint, tabChangesFocus=True, undoRedoEnabled=False)
        self.setAcceptRichText(False)
        self.setPlainText(text)
        self.setAccessibleName(name)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.moveCursor(QTextCursor.MoveOperation.End)
        self.textChanged.connect(self.edited)
        self.textChanged.connect(self.updateGeometry)

    @property
    def value(self) -> str:
        return self.toPlainText().replace("\n", " ")

    def insertFromMimeData(self, source: QMimeData) -> None:
        kept = len(self.value) - len(self.textCursor().selectedText())
        if kept + len(source.text()) > MOST_PASTED:
            self.refused.emit(f"Nothing was pasted: a box holds {MOST_PASTED:,} characters.")
        else:
            super().insertFromMimeData(source)

    def sizeHint(self) -> QSize:
        # Measure a copy, since the box's own document is not laid out until it is visible.
        words = QTextDocument(self.toPlainText())
        words.setDefaultFont(self.font())
        words.setTextWidth(self.width() - 2 * self.frameWidth() - 1)
        return QSize(0, math.ceil(words.size().height()) + 2 * self.frameWidth() + 2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.updateGeometry()

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and any(event.matches(key) for key in UNDO_KEYS):
            event.ignore()
            return False
        return overrides_shortcut(event, is_escape) or super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_escape(event):
            self.clearFocus()
        elif is_enter(event):
            self.entered.emit()
        else:
            super().keyPressEvent(event)


class ChoiceBox(Dropdown):
    edited = Signal()

    def __init__(self, name: str, choices: Mapping[str, str], value: str) -> None:
        super().__init__(
            name, name, {value: value} | dict(choices) if value not in choices else choices
        )
        self.value = value
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.show_value(value)
        self.chosen.connect(self._choose)

    def _choose(self, value: str) -> None:
        self.value = value
        self.edited.emit()


class TickBox(QPushButton):
    """A button with a menu of items to tick. `value` is their keys, separated by spaces."""

    edited = Signal()

    def __init__(self, name: str, tip: str, choices: Mapping[str, str], value: str) -> None:
        super().__init__()
        self.value = value
        self._choices = choices
        explain(self, name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setStyleSheet("text-align: left; padding-left: 0.4em")
        self.setMenu(refilled(QMenu(self), self._fill))
        self._describe()

    def _fill(self, menu: QMenu) -> None:
        for key, title in self._choices.items():
            add_item(menu, title, partial(self._toggle, key), key in self.value.split())

    def _toggle(self, key: str) -> None:
        ticked = self.value.split()
        self.value = " ".join([k for k in ticked if k != key] if key in ticked else [*ticked, key])
        self._describe()
        self.edited.emit()

    def _describe(self) -> None:
        self.setText(", ".join(self._choices.get(k, k) for k in self.value.split()) or "None")


class PictureBox(QPushButton):
    """A button for choosing a picture.

    `ask` lets the user pick a file, and calls back with its name in the lesson.
    """

    edited = Signal()

    def __init__(
        self, value: str, bundled: Mapping[str, str], ask: Callable[[Callable[[str], None]], object]
    ) -> None:
        super().__init__()
        self.value = value
        self._bundled = bundled
        explain(self, "Picture", "Choose the picture. It is copied into the lesson.")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setStyleSheet("text-align: left; padding-left: 0.4em")
        menu = QMenu(self)
        add_item(menu, "From a file…", partial(ask, self._choose))
        for name, title in bundled.items():
            add_item(menu, title, partial(self._choose, name))
        self.setMenu(menu)
        self.setText(f"Picture: {bundled.get(value, 'your own').lower()}")

    def _choose(self, name: str) -> None:
        self.value = name
        self.setText(f"Picture: {self._bundled.get(name, 'your own').lower()}")
        self.edited.emit()
