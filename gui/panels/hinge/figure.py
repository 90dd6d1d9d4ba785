"""Paints the curves, the band, the batch and the points, and finds the handle at a point."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFocusEvent, QPainter

from linearlens.gui.painting.canvas import (
    draw_box,
    draw_class_marker,
    draw_segment,
    set_paint,
)
from linearlens.gui.painting.rects import around
from linearlens.gui.panels.hinge.content import MARGIN, HingeContent
from linearlens.gui.panels.hinge.histogram import paint_bars
from linearlens.gui.panels.hinge.labels import HingeLabels
from linearlens.gui.plots.marks import draw_line
from linearlens.gui.plots.plot import Plot
from linearlens.gui.theme.look import Look, TextSize, faded

CURVE_POINTS = 48


class HingeFigure(Plot):
    """The plot of the loss against the score difference.

    `active` is the handle under the pointer, or the one picked with the keyboard.
    """

    def __init__(self) -> None:
        super().__init__(grid=False)
        self.content: HingeContent | None = None
        self.active: int | None = None
        self.backdrop = self._paint_curves
        self.overlay = self._paint_labels
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Loss against the score difference")

    def show_content(self, content: HingeContent) -> None:
        self.content = content
        self.backdrop_key = (content.loss, content.options, content.readout_tick)

    def places(self) -> dict[int, QPointF]:
        """Each handle, in pixels."""
        if (content := self.content) is None:
            return {}
        high = self.view.viewRange()[0][1]
        handles = {
            handle: difference
            for handle, difference in content.handles.items()
            if difference <= high
        }
        differences = np.array(list(handles.values()))
        pixels = self.to_pixels(differences, content.height_of(differences)).tolist()
        places = {handle: QPointF(*pixel) for handle, pixel in zip(handles, pixels, strict=True)}
        if MARGIN in places:
            places[MARGIN].setY(self.area.top() + 2.9 * self.look.line_height(self._text_size))
        return places

    def handle_at(self, point: QPointF) -> int | None:
        """The handle near a point in data coordinates. The ε line can be grabbed anywhere."""
        pixel = self.to_pixel(point.x(), point.y())
        places = self.places()
        distances = {key: (place - pixel).manhattanLength() for key, place in places.items()}
        nearest = min(distances, key=distances.__getitem__, default=None)
        if nearest is not None and distances[nearest] <= self.look.px(13):
            return nearest
        on_line = MARGIN in places and abs(places[MARGIN].x() - pixel.x()) <= self.look.px(6)
        return MARGIN if on_line else None

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self.active is None and event.reason() != Qt.FocusReason.MouseFocusReason:
            self.active = next(iter(self.places()), None)
        self.refresh()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.active = None
        self.refresh()

    @property
    def _text_size(self) -> TextSize:
        # The text grows with the plot's size, which is measured in pixels at scale 1.
        space = min(self.width() / 1.3, self.height()) / self.look.scale
        return "formula" if space > 520 else "body" if space > 300 else "small"

    def _paint_curves(self, painter: QPainter, look: Look) -> None:
        if (content := self.content) is None:
            return
        theme = look.theme
        area = self.area
        hinge = content.hinge
        low, high = self.view.viewRange()[0]
        zero = self.to_pixel(0, 0).x()
        if hinge and content.options.band:
            edge = self.to_pixel(hinge.margin, 0).x()
            band = QRectF(zero, area.top(), edge - zero, area.height())
            painter.fillRect(band, faded(theme.warm, 0.14))
        painter.fillRect(QRectF(round(zero), area.top(), 1, area.height()), QColor(theme.line))
        if content.options.zero_one:
            stair = self.to_pixels([low, 0, 0, high], [1, 1, 0, 0])
            draw_line(painter, stair, look.pen(theme.ink, 1.5, (3, 2)))
        if content.options.curve:
            straight = hinge and hinge.power == 1
            evenly = np.linspace(low, high, 2 if straight else CURVE_POINTS)
            differences = np.sort(np.append(evenly, hinge.margin if hinge else 0))
            curve = self.to_pixels(differences, content.height_of(differences))
            draw_line(painter, curve, look.pen(theme.accent, 2))
        if content.readout_tick is not None:
            self._paint_batch(painter, look, content)
            places = self.places()
            if MARGIN in places:
                self._paint_margin(painter, look, places[MARGIN])
            self._labels(painter, content).name_parts(places)

    def _paint_batch(self, painter: QPainter, look: Look, content: HingeContent) -> None:
        if len(content.batch):
            clear = 2 * look.line_height(self._text_size)
            paint_bars(painter, look, self, content.batch, content.margin or 0.0, clear)

    def _paint_labels(self, painter: QPainter, look: Look) -> None:
        if (content := self.content) is None:
            return
        if content.readout_tick is None:
            self._paint_batch(painter, look, content)
        places = self.places()
        theme = look.theme
        reach = look.px(7)
        if MARGIN in places and content.readout_tick is None:
            self._paint_margin(painter, look, places[MARGIN])
        points = {klass: place for klass, place in places.items() if klass != MARGIN}
        lit = [klass for klass in points if klass in (self.active, content.picked)]
        for group, pen in ((points, look.pen(theme.axis, 0.7)), (lit, look.pen(theme.ink, 1.5))):
            set_paint(painter, theme.surface, pen)
            for klass in group:
                painter.drawEllipse(points[klass], reach, reach)
            for klass in reversed(group):
                draw_class_marker(painter, look, points[klass], klass)
        if content.readout_tick is None:
            self._labels(painter, content).name_all(places)

    def _labels(self, painter: QPainter, content: HingeContent) -> HingeLabels:
        return HingeLabels(self, painter, content, self._text_size, self.active)

    def _paint_margin(self, painter: QPainter, look: Look, place: QPointF) -> None:
        theme = look.theme
        x = place.x()
        pen = look.pen(theme.warm)
        fill = theme.surface
        if self.active == MARGIN:
            pen = look.pen(theme.warm, 2)
            fill = theme.warm
        draw_segment(painter, QPointF(x, self.area.top()), QPointF(x, self.to_pixel(0, 0).y()), pen)
        grip = around(place, look.px(8), look.px(18))
        draw_box(painter, grip, fill, look.px(4), pen)
        self.reserve(grip.adjusted(look.px(1), 0, -look.px(1), 0))
