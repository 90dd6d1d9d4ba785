"""Builds the menu bar from the action table, and fills the menus that change."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from linearlens.gui.documents.backups import unsaved_work
from linearlens.gui.panels import PANELS
from linearlens.gui.panels.shared.corrections import add_corrections
from linearlens.gui.theme.look import THEMES
from linearlens.gui.widgets.actions import add_item
from linearlens.gui.widgets.controls import refilled
from linearlens.gui.widgets.keys import keys_with_alternatives
from linearlens.gui.window.actions import ACTIONS, MENUS, Submenu, Window
from linearlens.gui.window.branch_menu import fill_branches

UNSAVED_IN_A_MENU = 10


# The actions that repeat while their key is held down.
REPEATING = ("step", "back", "epoch", "phase", "phase_back", "undo")


def make_actions(owner: QWidget) -> dict[str, QAction]:
    """Make a `QAction` for each command.

    They are added to `owner` itself, so that their keys work while the menu bar is hidden.
    """
    actions = {}
    for key, item in ACTIONS.items():
        action = actions[key] = QAction(item.title, owner, statusTip=item.tip, toolTip=item.tip)
        action.setShortcuts([QKeySequence(each) for each in keys_with_alternatives(item.keys)])
        action.setAutoRepeat(key in REPEATING)
        owner.addAction(action)
    return actions


class Menus:
    def __init__(self, bar: QMenuBar, actions: Mapping[str, QAction], window: Window) -> None:
        self._window = window
        self.actions = actions
        for key, action in actions.items():
            run = partial(window.session.attempt, partial(ACTIONS[key].run, window))
            action.triggered.connect(lambda _=False, run=run: run())
        for title, items in MENUS.items():
            menu = bar.addMenu(title)
            menu.setToolTipsVisible(True)
            for item in items:
                if item is None:
                    menu.addSeparator()
                elif isinstance(item, Submenu):
                    refilled(menu.addMenu(item.title), getattr(self, item.filler))
                else:
                    menu.addAction(actions[item.id])
        for place in range(9):
            action = QAction(bar, shortcut=QKeySequence(str(place + 1)))
            action.triggered.connect(lambda _=False, place=place: window.navigator.enlarge(place))
            bar.window().addAction(action)

    def recent(self, menu: QMenu) -> None:
        paths = self._window.preferences.recent
        for path in paths:
            has_namesake = sum(other.name == path.name for other in paths) > 1
            text = f"{path.name}  ({path.parent})" if has_namesake else path.name
            add_item(menu, text, partial(self._window.documents.open, path))

    def unsaved(self, menu: QMenu) -> None:
        window = self._window
        entries = unsaved_work()
        for each in entries[:UNSAVED_IN_A_MENU]:
            add_item(menu, each.title, partial(window.documents.open, each.path))
        if entries:
            menu.addSeparator()
            add_item(
                menu, f"Show all {len(entries):,}, or discard…", lambda: window.dialogs.unsaved()
            )

    def panels(self, menu: QMenu) -> None:
        stage = self._window.stage
        for key, entry in PANELS.items():
            if not (entry.in_menus or key in stage.panels):
                continue
            shown = key in stage.shown
            text = f"{entry.title} (no space)" if key in stage.crowded_out else entry.title
            add_item(menu, text, partial(stage.set_shown, key, not shown), shown)

    def themes(self, menu: QMenu) -> None:
        window = self._window
        titles = {"system": "As the system"} | {key: theme.title for key, theme in THEMES.items()}
        for key, title in titles.items():
            add_item(
                menu,
                title,
                partial(window.appearance.set_theme, key),
                key == window.preferences.theme,
            )

    def displays(self, menu: QMenu) -> None:
        window = self._window
        for screen in QGuiApplication.screens():
            text = (
                f"{screen.name() or 'Display'}, {screen.size().width()} × {screen.size().height()}"
            )
            choose = partial(setattr, window.preferences, "display", screen.name())
            add_item(menu, text, choose, screen is window.presenter.chosen_screen())

    def branches(self, menu: QMenu) -> None:
        fill_branches(self._window.session, menu)

    def corrections(self, menu: QMenu) -> None:
        add_corrections(self._window.session, menu)
        if menu.isEmpty():
            menu.addAction("Only images can be corrected").setEnabled(False)

    def for_panel(self, key: str, menu: QMenu) -> None:
        window = self._window
        stage = self._window.stage
        add_item(
            menu, "Go back" if stage.enlarged else "Enlarge", partial(stage.toggle_enlarged, key)
        )
        layout = stage.layout_wanted
        others = [other for other in layout.panels if other != key]
        if others and key in layout.panels:
            move = menu.addMenu("Move")
            for side, words in {
                "swap": "Swap with",
                "left": "Left of",
                "right": "Right of",
                "above": "Above",
                "below": "Below",
            }.items():
                targets = move.addMenu(words)
                for other in others:
                    moved = layout.moved(key, side, other)  # type: ignore[arg-type]
                    add_item(targets, PANELS[other].title, partial(stage.set_layout, moved, key))
            add_item(menu, "Hide", partial(stage.set_shown, key, False))
        self.panels(menu.addMenu("Show another panel"))
        menu.addSeparator()
        add_item(menu, "Copy picture", lambda: window.exports.copy(key))
        if not window.presenter.covers_controls:
            add_item(menu, "Export picture…", lambda: window.exports.picture(key))
            add_item(menu, "Export figure for a report…", lambda: window.exports.figure(key))
            add_item(
                menu,
                "Export animation…",
                lambda: window.session.attempt(partial(window.exports.animation, key)),
            )
            for action in {
                "scores": ["table"],
                "curve": ["curve"],
                "templates": ["weights", "import"],
                "sweep": ["sweep"],
            }.get(key, []):
                menu.addAction(self.actions[action])
            if window.session.moment.data.corrections and key in ("scores", "confusion", "matches"):
                menu.addAction(self.actions["corrections"])
