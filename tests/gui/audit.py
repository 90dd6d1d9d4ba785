"""Finds text that is clipped, overlapping, too small or miscounted, in what a widget paints."""

import re
from itertools import combinations
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QFontMetricsF, QPaintDevice, QPaintEngine, QPainter, QRegion
from PySide6.QtWidgets import QAbstractScrollArea, QGraphicsView, QWidget

TOLERANCE = 1.5
# They only tell Qt where a line may break and which way it reads.
INVISIBLE_MARKS = re.compile("[\u200b\u200e\u2066-\u2069]")
PLURAL_OF_ONE = re.compile(
    r"(?<![\d.,])1 (training )?(step|example|image|row|column|input|number|rival|guess|member)e?s\b"
)


class Painted(NamedTuple):
    text: str
    rect: QRectF
    pixels: int
    visible: QRectF
    baseline: float


class _Engine(QPaintEngine):
    def __init__(self):
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self.texts = []

    def drawTextItem(self, point, item):
        text = INVISIBLE_MARKS.sub("", item.text())
        if not text.strip():
            return
        painter = self.painter()
        ink = QFontMetricsF(item.font()).tightBoundingRect(text).translated(point)
        transform = painter.deviceTransform()
        visible = QRectF(self.systemClip().boundingRect())
        if painter.hasClipping():
            visible &= transform.mapRect(painter.clipBoundingRect())
        pixels = item.font().pixelSize()
        baseline = transform.map(point).y()
        self.texts.append(Painted(text, transform.mapRect(ink), pixels, visible, baseline))

    def begin(self, device):
        return True

    def end(self):
        return True

    def type(self):
        return QPaintEngine.Type.User

    def _ignore(self, *args):
        pass

    updateState = drawPath = drawPixmap = drawImage = drawPolygon = drawTiledPixmap = _ignore


class _Recorder(QPaintDevice):
    def __init__(self, widget):
        super().__init__()
        self.widget, self.engine = widget, _Engine()

    def paintEngine(self):
        return self.engine

    def metric(self, metric):
        kind = QPaintDevice.PaintDeviceMetric
        return {
            kind.PdmWidth: self.widget.width(),
            kind.PdmHeight: self.widget.height(),
            kind.PdmDepth: 32,
            kind.PdmDevicePixelRatio: 1,
            kind.PdmDevicePixelRatioScaled: int(self.devicePixelRatioFScale()),
        }.get(metric, self.widget.logicalDpiX())


def painted_text(widget):
    """Every run of text that the widget draws, in its own coordinates."""
    recorder = _Recorder(widget)
    with QPainter(recorder) as painter:
        widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
    return recorder.engine.texts


def texts(widget):
    return [each.text.strip() for each in painted_text(widget)]


def text_faults(widget, least_pixels=0):
    """What is wrong with the widget's text, in words. Text may scroll out of a scroll area."""
    scrolling = [
        QRectF(area.viewport().mapTo(widget, QPoint()), area.viewport().size())
        for area in widget.findChildren(QAbstractScrollArea)
        if area.isVisible() and area.verticalScrollBar().maximum()
        if not isinstance(area, QGraphicsView)
    ]
    faults, shown = [], []
    for each in painted_text(widget):
        across, down = (min(TOLERANCE, side / 3) for side in each.rect.size().toTuple())
        core = each.rect.adjusted(across, down, -across, -down)
        scrolled = any(area.contains(each.visible.center()) for area in scrolling)
        if not (scrolled or each.visible.contains(core)):
            faults.append(f"{each.text!r} is clipped")
        if each.text.startswith("[the formula"):
            faults.append(f"{each.text!r} stands for a formula")
        if PLURAL_OF_ONE.search(each.text):
            faults.append(f"{each.text!r} has a plural for one")
        if each.pixels < least_pixels:
            faults.append(f"{each.text!r} is {each.pixels} px, under {least_pixels:.1f}")
        shown.append((each.text, core & each.visible))
    for (one, here), (other, there) in combinations(shown, 2):
        if here.intersects(there):
            faults.append(f"{one!r} overlaps {other!r}")
    return faults
