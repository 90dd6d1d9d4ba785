"""Small datasets and gestures for the panels that are about images."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from linearlens.engine.data.dataset import Dataset, Split


def noise(shape=(12, 16, 3), names=("<b>x</b>", "a_b & 50%", "a very long name " * 4), count=60):
    """Images, or rows for a shape of one side, that are brighter the higher their class."""
    random = np.random.default_rng(0)

    def split(size):
        y = np.arange(size) % len(names)
        x = random.uniform(0, 155, (size, *shape)) + (y * 100 / len(names)).reshape(
            -1, *[1] * len(shape)
        )
        return Split(x.astype(np.uint8 if len(shape) == 3 else float), y)

    return Dataset("Noise", list(names), split(count), split(9), split(6))


def click(stand, widget, rect=None, across=0.5, down=0.5):
    """At a share of the way across and down a part of a widget."""
    rect = rect or widget.rect()
    point = QPointF(rect.left() + rect.width() * across, rect.top() + rect.height() * down)
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point.toPoint())
    stand.session.settle()


def press(stand, widget, key, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(widget, key, modifier)
    stand.session.settle()


def choose(stand, **options):
    stand.panel.set_options(**options)
    stand.session.settle()


def spot(figure, words):
    """Where a board drew the part whose tip starts with those words."""
    return next(each.rect for each in figure.spots if each.tip.startswith(words))
