"""Strokes of ink, and the clear sheet that shows them over a widget."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from PySide6.QtCore import QEvent, QMarginsF, QObject, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath
from PySide6.QtWidgets import QWidget

from linearlens.engine.common.arrays import Floats
from linearlens.gui.painting.canvas import Canvas
from linearlens.gui.painting.rects import padded
from linearlens.gui.plots.marks import distances_to_line
from linearlens.gui.plots.plot import Plot, polygon
from linearlens.gui.theme.look import HIGHLIGHTER, Look, faded

Tool: TypeAlias = Literal["pen", "highlighter", "eraser"]
# In pixels at scale 1.
WIDTHS: dict[Tool, float] = {"pen": 2.6, "highlighter": 15, "eraser": 20}
# A stroke belongs to a plot if this share of it lies there.
ON_A_PLOT = 0.5
# Qt's rasteriser is slow, and then wrong, far outside a widget.
FARTHEST = 30_000


@dataclass(frozen=True, eq=False)
class Stroke:
    """`points` are in the data of its widget's plot number `plot`, or else in shares of the widget.

    `titles` says what that plot's axes measured, and `overhang` how far the stroke left them.
    """

    tool: Tool
    points: Floats
    plot: int | None = None
    titles: tuple[str, str] = ("", "")
    overhang: QMarginsF | None = None


def share_within(pixels: Floats, rect: QRectF) -> float:
    low, high = np.array(rect.getCoords()).reshape(2, 2)
    return float(((pixels >= low) & (pixels <= high)).all(axis=1).mean())


def stroke_on(widget: QWidget, tool: Tool, pixels: Floats) -> Stroke:
    """A stroke through pixels of a widget, tied to the data if it lies on a plot."""
    for number, plot in enumerate(widget.findChildren(Plot)):
        inside = pixels - plot.mapTo(widget, QPoint()).toTuple()
        space = plot.space
        is_under = plot.isVisible() and share_within(inside, space) >= ON_A_PLOT
        if is_under and (values := plot.values_at(inside)) is not None:
            reach = space | padded(polygon(inside).boundingRect(), WIDTHS[tool])
            overhang = np.abs(np.array(reach.getCoords()) - np.array(space.getCoords()))
            return Stroke(tool, values, number, plot.measures, QMarginsF(*overhang))
    return Stroke(tool, pixels / widget.size().toTuple())


def draw_stroke(painter: QPainter, look: Look, tool: Tool, pixels: Floats) -> None:
    path = QPainterPath()
    path.addPolygon(polygon(pixels))
    # So that a mere tap leaves a dot.
    path.lineTo(path.currentPosition() + QPointF(0.01, 0))
    colour = look.theme.bad if tool == "pen" else faded(HIGHLIGHTER, 0.38)
    painter.strokePath(path, look.pen(colour, WIDTHS[tool]))


class InkLayer(Canvas):
    """A child that covers its widget, so that a picture of the widget has the ink too."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self._widget = widget
        self.strokes: list[Stroke] = []
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setGeometry(widget.rect())
        widget.installEventFilter(self)
        for plot in widget.findChildren(Plot):
            plot.view.sigRangeChanged.connect(self._follow_range)
        self.show()

    def placed(self) -> list[tuple[Stroke, Floats, QRectF]]:
        """Each stroke that is on show, with its pixels and the room that it is cut to."""
        found = []
        plots = self._widget.findChildren(Plot)
        for stroke in self.strokes:
            if stroke.plot is None:
                found.append((stroke, stroke.points * self.size().toTuple(), QRectF(self.rect())))
                continue
            plot = plots[stroke.plot]
            # An axis may drop its title for lack of room.
            titles = zip(stroke.titles, plot.measures, strict=True)
            is_same = all(old == new or not (old and new) for old, new in titles)
            pixels = plot.pixels_of(stroke.points) if is_same and plot.isVisible() else None
            if pixels is not None:
                corner = plot.mapTo(self._widget, QPoint())
                space = plot.space.translated(corner) + (stroke.overhang or QMarginsF())
                found.append((stroke, pixels.clip(-FARTHEST, FARTHEST) + corner.toTuple(), space))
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
        """A plot repaints only itself, and a stroke may hang over its edge."""
        if any(stroke.plot is not None for stroke in self.strokes):
            self.update()
