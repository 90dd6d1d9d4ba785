"""Hands arrays of points to Qt without making a Python object for each point."""

from typing import Any

import numpy as np
from PySide6.QtCore import QLineF
from PySide6.QtGui import QPainter, QPen, QPolygonF
from shiboken6 import VoidPtr, wrapInstance

from linearlens.engine.common.arrays import Floats


def polygon(pixels: Floats) -> QPolygonF:
    """Convert (N, 2) pixel positions for `drawPolyline`, `drawPolygon` or `drawPoints`."""
    result = QPolygonF()
    result.resize(len(pixels))
    if len(pixels):
        size = 2 * len(pixels) * np.float64().nbytes
        memory: Any = VoidPtr(result.data(), size, True)  # type: ignore[call-arg, arg-type]
        np.frombuffer(memory, np.float64).reshape(-1, 2)[:] = pixels
    return result


def draw_segments(painter: QPainter, ends: Floats, pen: QPen) -> None:
    """Draw separate lines from an (N, 4) array, each row being x1, y1, x2, y2."""
    if len(ends):
        # Each row has the memory layout of a QLineF, so Qt can read the array as it is.
        lines = np.ascontiguousarray(ends, np.float64)
        painter.setPen(pen)
        first: Any = wrapInstance(lines.ctypes.data, QLineF)
        painter.drawLines(first, len(lines))
