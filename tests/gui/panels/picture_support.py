"""Awkward datasets, and clicks, for the panels that show templates and examples."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from linearlens.engine.data.dataset import Dataset, Split

SHIFT = Qt.KeyboardModifier.ShiftModifier


def noisy(classes, shape):
    random = np.random.default_rng(0)
    centres = random.uniform(0, 255, (classes, *shape))

    def split(each):
        y = np.arange(classes * each) % classes
        x = centres[y] + random.normal(0, 200, (len(y), *shape))
        return Split(x.clip(0, 255).astype(np.uint8) if len(shape) == 3 else x, y)

    names = ["<b>x</b>", "a_b & 50%, with a very long name", *map(str, range(2, classes))]
    return Dataset("noisy", names, split(8), split(4), split(2))


def click(widget, point):
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point.toPoint())
    widget.window().session.settle()


def press(widget, key, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(widget, getattr(Qt.Key, f"Key_{key}"), modifier)
    widget.window().session.settle()
