"""Buttons and menu items that trigger actions."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton

from linearlens.gui.painting.canvas import menu_text
from linearlens.gui.widgets.controls import IconButton, button

Item = TypeVar("Item")

ITEMS_IN_A_MENU = 25


def tip_of(action: QAction) -> str:
    key = action.shortcut().toString(action.shortcut().SequenceFormat.NativeText)
    return f"{action.statusTip()} ({key})" if key else action.statusTip()


def action_button(action: QAction, icon: str, kind: str = "plain", size: int = 20) -> IconButton:
    return IconButton(icon, action.iconText(), tip_of(action), action.trigger, kind, size)


def text_button(action: QAction, text: str) -> QPushButton:
    return button(text, tip_of(action), action.trigger)


def add_item(
    menu: QMenu, text: str, act: Callable[[], object], checked: bool | None = None
) -> None:
    """Add an item to a menu. It is checkable unless `checked` is None."""
    action = menu.addAction(menu_text(text), lambda: act())
    action.setCheckable(checked is not None)
    action.setChecked(bool(checked))


def paged(menu: QMenu, items: Iterable[Item], more: str) -> Iterator[tuple[QMenu, Item]]:
    """Yield each item with the menu to put it in. A full menu gets a submenu titled `more`."""
    for index, item in enumerate(items):
        if index and index % ITEMS_IN_A_MENU == 0:
            menu = menu.addMenu(more)
        yield menu, item
