"""Strokes of ink, and the transparent overlay that shows them on a widget."""

import numpy as np
from PySide6.QtCore import QEvent, QMarginsF, QObject, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath
from PySide6.QtWidgets import QWidget

from linearlens.engine.common.arrays import Floats
from linearlens.gui.painting.canvas import Canvas
from linearlens.gui.painting.rects import padded
from linearlens.gui.plots.marks import distances_to_line
from linearlens.gui.plots.plot import Plot
from linearlens.gui.plots.polylines import polygon
from linearlens.gui.plots.strokes import Stroke, Tool
from linearlens.gui.theme.look import HIGHLIGHTER, Look, faded

# Lengths are in pixels at scale 1.
WIDTHS: dict[Tool, float] = {"pen": 2.6, "highlighter": 15, "eraser": 20}
# A stroke belongs to a plot if this share of it lies there.
ON_A_PLOT = 0.5
# Coordinates are clipped to this, as Qt draws slowly and then wrongly far outside a widget.
FARTHEST = 30_000
# The name of a Qt property. If a widget's picture keeps its aspect ratio, as a PDF page does, the
# property holds the picture's rectangle, and strokes scale with that instead of with the widget.
FRAME = "inkFrame"


def share_within(pixels: Floats, rect: QRectF) -> float:
    """The fraction of the (N, 2) points that lie in the rectangle."""
    low, high = np.array(rect.getCoords()).reshape(2, 2)
    return float(((pixels >= low) & (pixels <= high)).all(axis=1).mean())


def stroke_on(widget: QWidget, place: str, tool: Tool, pixels: Floats) -> Stroke:
    """A stroke through pixels of a widget, tied to the data if it lies on a plot."""
    for number, plot in enumerate(widget.findChildren(Plot)):
        inside = pixels - plot.mapTo(widget, QPoint()).toTuple()
        space = plot.space
        is_under = plot.isVisible() and share_within(inside, space) >= ON_A_PLOT
        values = plot.values_at(inside) if is_under else None
        if values is not None and np.isfinite(values).all():
            reach = space | padded(polygon(inside).boundingRect(), WIDTHS[tool])
            overhang = np.abs(np.array(reach.getCoords()) - np.array(space.getCoords()))
            return Stroke(
                place=place,
                tool=tool,
                points=values.tolist(),
                plot=number,
                titles=plot.measures,
                overhang=overhang.tolist(),
            )
    return stroke_over(widget, place, tool, pixels)


def stroke_over(
    widget: QWidget, place: str | tuple[str, ...], tool: Tool, pixels: Floats
) -> Stroke:
    """A stroke that stretches with the widget."""
    corner, size = _frame_of(widget)
    return Stroke(place=place, tool=tool, points=((pixels - corner) / size).tolist())


def _frame_of(widget: QWidget) -> Floats:
    """The top left corner and the size of the rectangle that a widget's strokes scale with."""
    frame = widget.property(FRAME) or QRectF(widget.rect())
    return np.array(frame.getRect()).reshape(2, 2)


def draw_stroke(painter: QPainter, look: Look, tool: Tool, pixels: Floats) -> None:
    path = QPainterPath()
    path.addPolygon(polygon(pixels))
    # Add a tiny segment, so that a mere tap leaves a dot.
    path.lineTo(path.currentPosition() + QPointF(0.01, 0))
    colour = look.theme.bad if tool == "pen" else faded(HIGHLIGHTER, 0.38)
    painter.strokePath(path, look.pen(colour, WIDTHS[tool]))


class InkLayer(Canvas):
    """A transparent overlay that paints strokes. It is the widget's child, so exports show it."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self._widget = widget
        # Each stroke, with its points as an array.
        self._lines: list[tuple[Stroke, Floats]] = []
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setGeometry(widget.rect())
        widget.installEventFilter(self)
        for plot in widget.findChildren(Plot):
            plot.view.sigRangeChanged.connect(self._follow_range)
        self.show()

    def set_strokes(self, strokes: list[Stroke]) -> None:
        known = {id(stroke): points for stroke, points in self._lines}
        self._lines = [(each, np.asarray(known.get(id(each), each.points))) for each in strokes]
        self.update()

    def placed(self) -> list[tuple[Stroke, Floats, QRectF]]:
        """Each stroke that is on show, with its pixels and its clip rectangle."""
        found = []
        plots = self._widget.findChildren(Plot)
        corner, size = _frame_of(self._widget)
        for stroke, points in self._lines:
            if stroke.plot is None:
                stretched = (corner + points * size).clip(-FARTHEST, FARTHEST)
                found.append((stroke, stretched, QRectF(self.rect())))
                continue
            if stroke.plot >= len(plots):
                continue
            plot = plots[stroke.plot]
            # Hide the stroke if an axis now measures something else. An empty title matches any, as
            # an axis may drop its title for lack of space.
            titles = zip(stroke.titles, plot.measures, strict=True)
            is_same = all(old == new or not (old and new) for old, new in titles)
            pixels = plot.pixels_of(points) if is_same and plot.isVisible() else None
            if pixels is not None:
                shift = plot.mapTo(self._widget, QPoint())
                space = plot.space.translated(shift) + QMarginsF(*stroke.overhang)
                found.append((stroke, pixels.clip(-FARTHEST, FARTHEST) + shift.toTuple(), space))
        return found

    def strokes_near(self, pixels: Floats, reach: float) -> list[Stroke]:
        return [
            stroke
            for stroke, line, space in self.placed()
            if distances_to_line(line, pixels)[0].min() <= reach
            and share_within(pixels, padded(space, reach))
        ]

    def paint(self, painter: QPainter, look: Look) -> None:
        # The highlighter goes under the pen.
        for stroke, pixels, space in sorted(self.placed(), key=lambda each: each[0].tool == "pen"):
            painter.setClipRect(space)
            draw_stroke(painter, look, stroke.tool, pixels)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._widget.rect())
        return False

    def _follow_range(self) -> None:
        """Repaint the ink when a plot's range changes.

        A plot repaints only itself, and a stroke may hang over its edge.
        """
        if any(stroke.plot is not None for stroke, _ in self._lines):
            self.update()
