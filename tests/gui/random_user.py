"""A seeded random user of the real window: python -m tests.gui.random_user --actions N --seed S

The seed fixes the choices, but not how far the threads have come when each is made.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QPoint, Qt, QTimer, QUrl
from PySide6.QtGui import QHelpEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from linearlens.engine.data import BUILTINS, load_dataset
from linearlens.gui.lessons.library import headings
from linearlens.gui.panels import PANELS
from linearlens.gui.window.actions import ACTIONS
from tests.gui.odd_data import MAKERS
from tests.gui.oversight import Overseer, assert_closed_cleanly, assert_panels_agree
from tests.gui.support import open_window

LEFT = Qt.MouseButton.LeftButton
BUNDLED = [name for name, entry in BUILTINS.items() if not entry.remotes]
DRIVING_KEYS = "Space Space Right Right Left E Home End ] ] [ R P Ctrl+Z I PgDown PgDown PgUp Esc"
PANEL_KEYS = "Up Down Shift+Left Shift+Right Shift+Up Shift+Down Return Del Tab F6 1 2 3"
NUMBERS = [
    "0",
    "1",
    "2",
    "0.5",
    "0.01",
    "37",
    "1e-30",
    "1e6",
    "1e9",
    "1e99",
    "-3",
    "nan",
    "all",
    "",
]
# How often each method of `RandomUser` is chosen.
# fmt: off
HABITS = {
    "drive": 200, "command": 90, "point": 200, "panel_key": 60, "control": 130, "option": 70,
    "show_panel": 50, "menu": 30, "scrub": 30, "change_data": 22, "lesson": 14, "drop": 6,
    "resize": 8, "cancel": 8, "wait": 40, "check": 20, "reopen": 2,
}
# fmt: on


class RandomUser:
    """`folder` takes all that it saves. Only `wait` and `check` let the threads catch up."""

    def __init__(self, seed, folder):
        self.random, self.folder, self.overseer = random.Random(seed), folder, Overseer()
        self.pick, self.note = self.random.choice, self.overseer.note
        self.sources = [make(folder) for make in MAKERS.values()]
        self.window = open_window("blobs", remembers=True)
        self.checks = 0
        # A button's menu runs an event loop of its own, which only a timer can end.
        self._in_menus = QTimer(interval=20, timeout=self._use_popup)

    def act(self, count, keep_going=False):
        """Returns a report of each fault."""
        with self.overseer.watching():
            self._in_menus.start()
            for number in range(count):
                habit = self.random.choices(list(HABITS), list(HABITS.values()))[0]
                if QApplication.activeModalWidget() and habit != "reopen":
                    habit = "answer"
                self.note(f"{number}: {habit}")
                self._try(getattr(self, habit))
                if self.overseer.faults and not keep_going:
                    break
            self._try(self._close)
            self._in_menus.stop()
        return list(self.overseer.faults.values())

    def drive(self):
        self._press(self.pick(DRIVING_KEYS.split()))

    def command(self):
        action = self.pick([each for each in ACTIONS.values() if each.id != "quit"])
        self.note(f"  {action.id}")
        if action.keys:
            self._press(action.keys[0])
        else:
            self.window.menus.actions[action.id].trigger()

    def point(self):
        self._point_in(self._panel())

    def scrub(self):
        self._point_in(self.window.timeline.track)

    def panel_key(self):
        self._press(self.pick(PANEL_KEYS.split()))

    def control(self):
        self._use_control_in(self.pick([self.window, self.window.sidebar, self._panel()]))

    def option(self):
        """As a lesson or a saved file may set it, which reaches values that no control offers."""
        panel = self._panel()
        fields = panel.options.model_json_schema()["properties"]
        name = self.pick([*fields, None])
        field = fields.get(name, {})
        ends = [field[end] for end in ("minimum", "maximum") if end in field]
        values = field.get("enum") or ([True, False] if field.get("type") == "boolean" else ends)
        if values:
            value = self.pick([*values, field.get("default", values[0])])
            self.note(f"  {panel.id}.{name} = {value}")
            with suppress(ValueError):
                panel.options.model_validate(dict(panel.options) | {name: value})
                self.window.session.post(lambda: panel.set_options(**{name: value}))

    def show_panel(self):
        key, stage = self.pick(list(PANELS)), self.window.stage
        self.note(f"  {key}")
        self.pick([stage.toggle_enlarged, stage.set_shown, stage.set_shown])(key)

    def menu(self):
        bar = [action.menu() for action in self.window.menuBar().actions()]
        self._choose_from(self.pick([self._panel().menu, self.pick(bar)]))

    def change_data(self):
        source = self.pick([self.pick(BUNDLED), self.pick(self.sources)])
        self.note(f"  {source}")
        if source in BUNDLED:
            self.window.documents.use_builtin(source)
        else:
            self.window.documents.use_data(load_dataset(source))

    def lesson(self):
        key = self.pick(list(headings()))
        self.note(f"  {key}")
        self.window.player.open(key)
        for _ in range(self.pick([0, 1, 3, 8, 15])):
            self._press("PgDown")

    def drop(self):
        path = self.pick([*self.sources, *self._files(), self.sources[0] / "class 0" / "0.png"])
        self.note(f"  {path.name}")
        content = QMimeData()
        content.setUrls([QUrl.fromLocalFile(path)])
        self.window.attempt(lambda: self.window.files.take(content))

    def resize(self):
        self.window.resize(self.random.randint(700, 1920), self.random.randint(450, 1080))

    def cancel(self):
        self.window.theatre.notices.cancel.click()

    def wait(self):
        until = time.monotonic() + self.pick([0.02, 0.05, 0.15])
        while time.monotonic() < until:
            QApplication.processEvents()
            time.sleep(0.002)

    def check(self):
        session, deadline = self.window.session, time.monotonic() + 60
        while True:
            session.pause()
            try:
                session.settle(timeout=0.5)
                break
            except TimeoutError:
                assert time.monotonic() < deadline, "Cancel does not end the work."
                self.cancel()
        assert_panels_agree(self.window)
        self.checks += 1

    def reopen(self):
        try:
            self._close()
        finally:
            self.window.deleteLater()
            self.window = open_window(self.pick(BUNDLED), remembers=True)

    def answer(self):
        dialog = QApplication.activeModalWidget()
        if self.random.random() < 0.15:
            dialog.close()
        elif isinstance(dialog, QFileDialog):
            saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
            new = self.folder / f"file {self.random.randrange(4)}.{dialog.defaultSuffix()}"
            path = new if saving else self.pick(self._files() or self.sources[-1:])
            self.note(f"  {dialog.windowTitle()}: {path.name}")
            dialog.fileSelected.emit(str(path))
            dialog.reject()
        elif boxes := dialog.findChildren(
            QSpinBox, options=Qt.FindChildOption.FindDirectChildrenOnly
        ):
            for box in boxes:
                box.setValue(self.pick([0, 2, 3]))
            self.note(f"  {dialog.windowTitle()}: {[box.value() for box in boxes]}")
            QTest.keyClick(dialog, Qt.Key.Key_Return)
        else:
            self.pick([self.wait, lambda: self._use_control_in(dialog)])()
            if self.random.random() < 0.3:
                self._press("Return")

    def _try(self, habit):
        try:
            habit()
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if not (QApplication.activeModalWidget() or self.window.isActiveWindow()):
                self.window.activateWindow()
                QApplication.processEvents()
        except Exception as error:
            self.overseer.exception(error)

    def _close(self):
        self.window.close()
        assert_closed_cleanly(self.window)

    def _files(self):
        return sorted(
            p for p in self.folder.glob("file *") if p.suffix in (".lens", ".toml", ".png")
        )

    def _panel(self):
        return self.window.stage.panels[self.pick(self.window.stage.shown)]

    def _press(self, key):
        self.note(f"  {key}")
        combination, target = QKeySequence(key)[0], QApplication.focusWidget() or self.window
        if not isinstance(target.window(), QFileDialog):
            QTest.keyClick(target, combination.key(), combination.keyboardModifiers())

    def _place_in(self, widget, beyond=0):
        sides = widget.size().toTuple()
        return QPoint(*(self.random.randint(-beyond, side + beyond) for side in sides))

    def _point_in(self, area):
        place = self._place_in(area)
        target = area.childAt(place) or area
        place, how = target.mapFrom(area, place), self.pick(["click", "drag", "double", "hover"])
        self.note(f"  {how} {type(target).__name__} of {type(area).__name__} at {place.toTuple()}")
        if not target.isVisible():
            return
        if how == "hover":
            QTest.mouseMove(target, place)
            tip = QHelpEvent(QEvent.Type.ToolTip, place, target.mapToGlobal(place))
            QApplication.sendEvent(target, tip)
        elif how == "drag":
            QTest.mousePress(target, LEFT, pos=place)
            for _ in range(3):
                place = self._place_in(target, beyond=30)
                QTest.mouseMove(target, place)
                QApplication.processEvents()
            QTest.mouseRelease(target, LEFT, pos=place)
        else:
            QTest.mouseClick(target, LEFT, pos=place)
            if how == "double":
                QTest.mouseDClick(target, LEFT, pos=place)
        if isinstance(field := QApplication.focusWidget(), QLineEdit):
            self._type_in(field)

    def _use_control_in(self, area):
        kinds = QAbstractButton, QAbstractSlider, QComboBox, QLineEdit
        found = [each for each in area.findChildren(QWidget) if isinstance(each, kinds)]
        if not (usable := [each for each in found if each.isVisible() and each.isEnabled()]):
            return
        control = self.pick(usable)
        self.note(f"  {type(control).__name__} {control.accessibleName()!r}")
        if isinstance(control, QLineEdit):
            self._type_in(control)
        elif isinstance(control, QAbstractButton):
            QTest.mouseClick(control, LEFT, pos=QPoint(8, control.height() // 2))
        elif isinstance(control, QComboBox):
            QTest.keyClick(control, self.pick([Qt.Key.Key_Up, Qt.Key.Key_Down]))
        else:
            self._point_in(control)

    def _type_in(self, field):
        if not isinstance(field.window(), QFileDialog):
            text = self.pick(NUMBERS)
            self.note(f"  types {text!r}")
            field.selectAll()
            QTest.keyClicks(field, text)
            QTest.keyClick(field, Qt.Key.Key_Return)

    def _choose_from(self, menu):
        menu.aboutToShow.emit()
        offered = [each for each in menu.actions() if each.isEnabled() and each.text()]
        action = self.pick([each for each in offered if each.text() != "Quit"] or [None])
        if action:
            self.note(f"  {action.text()!r}")
            self._choose_from(action.menu()) if action.menu() else action.trigger()

    def _use_popup(self):
        if popup := QApplication.activePopupWidget():
            popup.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep-going", action="store_true", help="report every distinct fault")
    arguments, start = parser.parse_args(), time.monotonic()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(LINEARLENS_HOME=f"{folder}/home", LINEARLENS_CACHE=f"{folder}/cache")
        user = RandomUser(arguments.seed, Path(folder))
        faults = user.act(arguments.actions, arguments.keep_going)
    print(*faults, sep="\n\n")
    print(f"{len(faults)} faults, {user.checks} checks, {time.monotonic() - start:.0f} seconds")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
