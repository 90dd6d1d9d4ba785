"""Fragments of LaTeX as drawings. Typesetting is slow, so each one is cached."""

from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QByteArray, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPaintEngine, QPainter
from PySide6.QtSvg import QSvgRenderer

from linearlens.gui.painting.cache import pixel_ratio
from linearlens.gui.painting.formulas import svg_of
from linearlens.gui.painting.maths.boxes import OUTLINE_EM

# A larger formula is drawn afresh each time, as its picture would take too much memory.
MOST_KEPT_PIXELS = 500_000


@dataclass(frozen=True)
class Fragment:
    """A typeset formula. `box` is in units of the text size, with the baseline at y = 0."""

    svg: str
    box: QRectF


@lru_cache(maxsize=1024)
def fragment(source: str) -> Fragment:
    svg = svg_of(source)
    box = QSvgRenderer(QByteArray(svg.encode())).viewBoxF()
    return Fragment(svg, QRectF(box.topLeft() / OUTLINE_EM, box.size() / OUTLINE_EM))


def draw_tex(painter: QPainter, baseline: QPointF, source: str, pixels: int, colour: str) -> None:
    box = fragment(source).box
    top_left = baseline + QPointF(0, box.top() * pixels)
    is_small = box.width() * box.height() * pixels**2 < MOST_KEPT_PIXELS
    if is_small and painter.paintEngine().type() == QPaintEngine.Type.Raster:
        image = _raster(source, pixels, colour, pixel_ratio(painter))
        painter.drawImage(top_left.toPoint(), image)
    else:
        _renderer(source, colour).render(painter, QRectF(top_left, box.size() * pixels))


def _renderer(source: str, colour: str) -> QSvgRenderer:
    # Qt writes a missing stroke into an export as a black one.
    svg = fragment(source).svg.replace("<svg ", '<svg stroke="white" stroke-opacity="0" ', 1)
    return QSvgRenderer(QByteArray(svg.replace("black", colour).encode()))


@lru_cache(maxsize=256)
def _raster(source: str, pixels: int, colour: str, ratio: float) -> QImage:
    size = fragment(source).box.size() * pixels * ratio
    shape = int(size.width()) + 1, int(size.height()) + 1
    image = QImage(*shape, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        _renderer(source, colour).render(painter, QRectF(QPointF(), size))
    image.setDevicePixelRatio(ratio)
    return image
