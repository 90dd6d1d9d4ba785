"""Telling a screen reader about news that does not move the focus."""

from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QWidget


def has_listener() -> bool:
    """Whether a screen reader is running."""
    return QAccessible.isActive()


def announce(widget: QWidget, text: str) -> None:
    if text and has_listener():
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(widget, text))
