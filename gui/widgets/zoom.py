"""Enlarges a figure's text and pictures when its panel has space to spare.

`grown` is for a figure that knows the size it needs, and rounds down so that it fits. `grown_look`
is for one that adapts to any size: it goes by the panel's size, and rounds to the nearest step.

This is not the user's zoom of a plot, which is in `plots/navigation.py`.
"""

from dataclasses import replace

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from linearlens.gui.theme.look import Look, look_of
from linearlens.gui.widgets.controls import card_of

# A figure is enlarged when its panel is larger than this, in pixels at scale 1.
ROOMY_PANEL = 580, 440
# Zoom factors are multiples of 0.1, so that cached fonts are reused.
TENTHS = tuple(tenths / 10 for tenths in range(18, 10, -1))
# Coarser steps, for text that is sized to fit its numbers. With fine steps, its size would keep
# changing as the numbers do.
WIDE_STEPS = (3.0, 2.6, 2.2, 1.9, 1.6, 1.4, 1.25, 1.12)


def most_zoom(look: Look, space: QSize, width: float, height: float) -> float:
    """How many times a figure of this size, at scale 1, can be enlarged within `space`."""
    return min(space.width() / width, space.height() / height) / look.scale


def zoomed(look: Look, zoom: float) -> Look:
    """The look enlarged by `zoom`, rounded down to a hundredth. It is never made smaller."""
    return replace(look, scale=look.scale * max(1.0, int(zoom * 100 + 1e-6) / 100))


def grown(
    look: Look, space: QSize, width: float, height: float, steps: tuple[float, ...] = TENTHS
) -> Look:
    """The look enlarged by the largest of `steps` at which a figure still fits in `space`.

    `width` and `height` are the figure's size at scale 1. `steps` go from largest to smallest.
    """
    most = most_zoom(look, space, width, height) + 1e-6
    return zoomed(look, next((step for step in steps if step <= most), 1.0))


def grown_look(widget: QWidget) -> Look:
    """The widget's look, enlarged to suit the space that its panel has."""
    look = look_of(widget)
    most = most_zoom(look, card_of(widget).size(), *ROOMY_PANEL)
    return zoomed(look, min(round(most, 1), TENTHS[0]))
