"""Larger type for a drawing that has room to spare."""

from dataclasses import replace

from PySide6.QtCore import QSize

from linearlens.gui.theme import Look

# In steps, so that type does not creep while numbers change.
ZOOMS = (3.0, 2.6, 2.2, 1.9, 1.6, 1.4, 1.25, 1.12)


def zoomed(look: Look, room: QSize, width: float, height: float) -> Look:
    """The look at which something that size at scale 1 best fills `room`. Never a smaller one."""
    most = min(room.width() / width, room.height() / height) / look.scale
    return replace(look, scale=look.scale * next((zoom for zoom in ZOOMS if zoom <= most), 1.0))
