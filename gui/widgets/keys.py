"""What the keys mean, the same way in every widget."""

import sys
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

# Rows down and columns across.
ARROWS = {
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
}
ENTER_KEYS = Qt.Key.Key_Return, Qt.Key.Key_Enter
# A second form for each key that needs Fn on a MacBook, or AltGr on a German or French keyboard.
ALTERNATIVE_KEYS = {
    "PgDown": "N",
    "PgUp": "Shift+N",
    "Home": "0",
    "End": "Shift+E",
    "F1": "?",
    "F2": "Return",
    "F5": "Ctrl+Return",
    "F6": "Shift+F",
    "Del": "Backspace",
    "]": ">",
    "[": "<",
}


def keys_with_alternatives(keys: Sequence[str]) -> list[str]:
    """A command's keys and their alternatives. The first is the one to show on this system."""
    forms: list[str] = []
    for key in keys:
        pair = [key, ALTERNATIVE_KEYS.get(key, key)]
        forms += reversed(pair) if sys.platform == "darwin" else pair
    return list(dict.fromkeys(forms))


def key_name(key: str) -> str:
    """A key's name as this system writes it, such as ⌘S for Ctrl+S on a Mac."""
    return QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)


def local_key_name(key: str) -> str:
    """The name of a key as this system shows it, or of its alternative on a Mac."""
    return key_name(keys_with_alternatives([key])[0])


def control_name() -> str:
    return "⌘" if sys.platform == "darwin" else "Ctrl"


def arrow_of(event: QKeyEvent) -> tuple[int, int] | None:
    """The rows and columns that an arrow key moves by."""
    return ARROWS.get(Qt.Key(event.key()))


def direction_of(event: QKeyEvent) -> tuple[int, int] | None:
    """An arrow key's x and y on a plot, where y goes up."""
    return (arrow[1], -arrow[0]) if (arrow := arrow_of(event)) else None


def nudge_of(event: QKeyEvent) -> int | None:
    """An arrow key's change to a value: 1 for Right and Up, and -1 for Left and Down."""
    return sum(direction) if (direction := direction_of(event)) else None


def is_shifted(event: QKeyEvent) -> bool:
    return bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)


def is_enter(event: QKeyEvent) -> bool:
    return event.key() in ENTER_KEYS


def is_delete(event: QKeyEvent) -> bool:
    return event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)


def is_escape(event: QKeyEvent) -> bool:
    return event.key() == Qt.Key.Key_Escape


def overrides_shortcut(event: QEvent, wanted: Callable[[QKeyEvent], bool]) -> bool:
    """Call this from a widget's `event`, so that a wanted key reaches it and not a shortcut.

    Returns True if it has dealt with the event.
    """
    is_offered = event.type() == QEvent.Type.ShortcutOverride
    if is_offered and isinstance(event, QKeyEvent) and wanted(event):
        event.accept()
        return True
    return False


def up_and_down_keys(move: Callable[[int], object]) -> dict[Qt.Key, Callable[[], object]]:
    """Keys for a `Figure`: Up calls `move(-1)`, and Down calls `move(1)`."""
    return {Qt.Key.Key_Up: partial(move, -1), Qt.Key.Key_Down: partial(move, 1)}
