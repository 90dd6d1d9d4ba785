"""Real keys and clicks, at places and with values chosen at random."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QHelpEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QWidget,
)
from shiboken6 import isValid

LEFT = Qt.MouseButton.LeftButton
NO_KEY = Qt.KeyboardModifier.NoModifier
GESTURES = ["click", "drag", "double", "hover"] * 2 + ["scroll", "pan"]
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


def submenu_of(action):
    """In older PySide, `action.menu()` hands the menu to Python, which then deletes it."""
    parent = action.parent()
    return parent if isinstance(parent, QMenu) and parent.menuAction() is action else None


def click(widget, place):
    """In older Qt a button's menu runs inside the press, and may outlast the button.

    `QTest.mouseClick` would then release on freed memory.
    """
    QTest.mousePress(widget, LEFT, pos=place)
    QTest.mouseRelease(widget if isValid(widget) else QWidget(), LEFT, pos=place)


class Hands:
    """`window` gives the window in use. Nothing is typed in a file dialog: it reaches any file."""

    def __init__(self, random, note, window):
        self.random, self.pick, self.note, self.window = random, random.choice, note, window

    def press(self, key):
        self.note(f"  {key}")
        combination, target = QKeySequence(key)[0], QApplication.focusWidget() or self.window()
        if not isinstance(target.window(), QFileDialog):
            QTest.keyClick(target, combination.key(), combination.keyboardModifiers())

    def _place_in(self, widget, beyond=0):
        sides = widget.size().toTuple()
        return QPoint(*(self.random.randint(-beyond, side + beyond) for side in sides))

    def point_in(self, area):
        place = self._place_in(area)
        target = area.childAt(place) or area
        place, how = target.mapFrom(area, place), self.pick(GESTURES)
        self.note(f"  {how} {type(target).__name__} of {type(area).__name__} at {place.toTuple()}")
        if not target.isVisible():
            return
        for _ in self._gesture(how, target, place):
            # A change of scene may take the panel away in the middle of a gesture.
            if not isValid(target):
                break
        if isinstance(field := QApplication.focusWidget(), QLineEdit):
            self.type_in(field)

    def scribble(self, widget):
        """A drag that is short enough to stay on one plot."""
        start = self._place_in(widget)
        end = start + QPoint(self.random.randint(-60, 60), self.random.randint(-60, 60))
        self.note(f"  scribbles from {start.toTuple()} to {end.toTuple()}")
        QTest.mousePress(widget, LEFT, pos=start)
        QTest.mouseMove(widget, end)
        QTest.mouseRelease(widget, LEFT, pos=end)

    def _gesture(self, how, target, place):
        if how == "hover":
            yield QTest.mouseMove(target, place)
            tip = QHelpEvent(QEvent.Type.ToolTip, place, target.mapToGlobal(place))
            QApplication.sendEvent(target, tip)
        elif how in ("scroll", "pan"):
            notches = self.pick([1, 3, 8, 40, -1, -8])
            turn = QPoint(), QPoint(0, 120 * notches), Qt.MouseButton.NoButton, NO_KEY
            places = QPointF(place), QPointF(target.mapToGlobal(place))
            wheel = QWheelEvent(*places, *turn, Qt.ScrollPhase.NoScrollPhase, False)
            yield QApplication.sendEvent(target, wheel)
            if how == "pan":
                QTest.mousePress(target, Qt.MouseButton.MiddleButton, pos=place)
                QTest.mouseMove(target, self._place_in(target, beyond=30))
                QTest.mouseRelease(target, Qt.MouseButton.MiddleButton, pos=place)
        elif how == "drag":
            yield QTest.mousePress(target, LEFT, pos=place)
            for _ in range(3):
                place = self._place_in(target, beyond=30)
                QTest.mouseMove(target, place)
                yield QApplication.processEvents()
            QTest.mouseRelease(target, LEFT, pos=place)
        else:
            yield click(target, place)
            if how == "double":
                QTest.mouseDClick(target, LEFT, pos=place)

    def use_control_in(self, area):
        kinds = QAbstractButton, QAbstractSlider, QComboBox, QLineEdit
        found = [each for each in area.findChildren(QWidget) if isinstance(each, kinds)]
        if not (usable := [each for each in found if each.isVisible() and each.isEnabled()]):
            return
        control = self.pick(usable)
        self.note(f"  {type(control).__name__} {control.accessibleName()!r}")
        if isinstance(control, QLineEdit):
            self.type_in(control)
        elif isinstance(control, QAbstractButton):
            click(control, QPoint(8, control.height() // 2))
        elif isinstance(control, QComboBox):
            QTest.keyClick(control, self.pick([Qt.Key.Key_Up, Qt.Key.Key_Down]))
        else:
            self.point_in(control)

    def type_in(self, field):
        if not isinstance(field.window(), QFileDialog):
            text = self.pick(NUMBERS)
            self.note(f"  types {text!r}")
            field.selectAll()
            QTest.keyClicks(field, text)
            QTest.keyClick(field, Qt.Key.Key_Return)

    def choose_from(self, menu):
        menu.aboutToShow.emit()
        offered = [each for each in menu.actions() if each.isEnabled() and each.text()]
        action = self.pick([each for each in offered if each.text() != "Quit"] or [None])
        if action:
            self.note(f"  {action.text()!r}")
            submenu = submenu_of(action)
            self.choose_from(submenu) if submenu else action.trigger()
