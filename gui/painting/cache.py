"""Caches painting that seldom changes, as a pixmap. Exports bypass the cache."""

import math
from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from linearlens.gui.painting.canvas import painting


def is_on_screen(painter: QPainter, widget: QWidget) -> bool:
    """Whether the painter paints the screen. An export needs shapes, not a cached pixmap."""
    is_raster = painter.paintEngine().type() == QPaintEngine.Type.Raster
    return is_raster and pixel_ratio(painter) == widget.devicePixelRatioF()


def pixel_ratio(painter: QPainter) -> float:
    """The target's device pixel ratio. In an export, `painter.device()` is still the widget."""
    return painter.paintEngine().paintDevice().devicePixelRatioF()


def blank_pixmap(
    painter: QPainter, width: float, height: float, ground: str | None = None
) -> QPixmap:
    ratio = pixel_ratio(painter)
    pixmap = QPixmap(math.ceil(width * ratio), math.ceil(height * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(QColor(ground) if ground else Qt.GlobalColor.transparent)
    return pixmap


class PixmapCache:
    """Keeps a picture of part of a widget, and paints it again only when its `key` changes."""

    def __init__(self, widget: QWidget) -> None:
        self._widget = widget
        self._key: object = None
        self._pixmap: QPixmap | None = None
        # Whether the last paint had the same key as the one before it.
        self._has_lasted = True

    def paint(
        self,
        painter: QPainter,
        rect: QRectF,
        key: object,
        marks: Callable[[QPainter], None],
        ground: str | None = None,
    ) -> None:
        """Paint `marks`, or their cached picture if `key` is unchanged.

        `marks` paints in the widget's pixels, on the colour `ground` if there is one.
        """
        if is_on_screen(painter, self._widget):
            key = key, QRectF(rect), ground, self._widget.devicePixelRatioF()
            same = key == self._key
            # Caching what changes on every frame would be slower than painting it.
            worth_keeping = same or self._has_lasted
            self._has_lasted = same
            if not same:
                self._key = key
                self._pixmap = None
            if self._pixmap is None and worth_keeping:
                self._pixmap = blank_pixmap(painter, rect.width(), rect.height(), ground)
                with painting(self._pixmap) as kept:
                    kept.translate(-rect.topLeft())
                    marks(kept)
            if self._pixmap is not None:
                painter.drawPixmap(rect.topLeft(), self._pixmap)
                return
        if ground:
            painter.fillRect(rect, QColor(ground))
        painter.save()
        marks(painter)
        painter.restore()
