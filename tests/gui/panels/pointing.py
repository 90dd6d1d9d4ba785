"""Real presses and drags on a plot, at places given in its data's coordinates."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from linearlens.gui.theme import THEMES, Look

LEFT = Qt.MouseButton.LeftButton
SHIFT = Qt.KeyboardModifier.ShiftModifier
# Sizes and looks in which every panel must be legible, besides its least size.
ROOMS = [
    ((495, 520), Look(THEMES["projector"], 1.39, presenting=True)),
    ((1000, 620), Look(THEMES["dark"])),
]


def click(plot, x, y):
    QTest.mouseClick(plot.viewport(), LEFT, pos=plot.to_pixel(x, y).toPoint())


def drag(plot, start, end):
    first, last = (plot.to_pixel(*place).toPoint() for place in (start, end))
    QTest.mousePress(plot.viewport(), LEFT, pos=first)
    for place in ((first + last) / 2, last):
        QTest.mouseMove(plot.viewport(), place)
    QTest.mouseRelease(plot.viewport(), LEFT, pos=last)


def push(shown, button):
    QTest.mouseClick(button, LEFT)
    shown.session.settle()
