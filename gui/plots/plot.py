"""A plot in the product's look, with labels that keep out of each other's way."""

from collections.abc import Callable
from typing import TypeAlias, TypeVar

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
    QResizeEvent,
)
from PySide6.QtWidgets import QSizePolicy

from linearlens.engine.common.arrays import Floats
from linearlens.gui.painting.cache import PixmapCache
from linearlens.gui.painting.canvas import CENTRE, draw_box, draw_text, outline, painting
from linearlens.gui.painting.rects import around
from linearlens.gui.plots.axis import Axis, round_step
from linearlens.gui.theme.look import Look, TextSize, faded, look_of
from linearlens.gui.widgets.pointer import Pointer, Target

Layer: TypeAlias = Callable[[QPainter, Look], None] | None
Place = TypeVar("Place", float, Floats)
# Where a label may go, as steps from its point, in order of preference.
SIDES = ((1, -1), (-1, -1), (1, 1), (-1, 1), (0, -1), (0, 1), (1, 0), (-1, 0))


class Plot(pg.GraphicsView):  # type: ignore[misc]
    """`view` holds the ranges. `underlay` and then `overlay` paint in pixels over the axes.

    Below them, a `backdrop` is kept with the axes until they or its `backdrop_key` change.

    `target_at` says what a press or a drag does at a point. Such points are in data coordinates,
    as is `hovered_at`, which is None off the plot and during a drag.
    """

    hovered = Signal(object)
    # A handler accepts the keys that it uses.
    key_pressed = Signal(object)

    def __init__(self, x_title: str = "", y_title: str = "", grid: bool = True) -> None:
        super().__init__(background=None)
        self.x_axis, self.y_axis = Axis(x_title, upright=False), Axis(y_title, upright=True)
        self.grid = grid
        self.backdrop: Layer = None
        self.underlay: Layer = None
        self.overlay: Layer = None
        self.backdrop_key: object = None
        self.view = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0.0)
        self.view.disableAutoRange()
        self.scene().addItem(self.view)
        self.view.sigRangeChanged.connect(self.refresh)
        self._taken: list[QRectF] = []
        self._axes = PixmapCache(self)
        self._look: Look | None = None
        self._measured: object = None
        self.target_at: Callable[[QPointF], Target | None] = lambda point: None
        self.pointer = Pointer(self.viewport(), self._target_under)
        self.hovered_at: QPointF | None = None
        # The scene would ask for a second paint after the frame's own.
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setAcceptDrops(False)

    @property
    def look(self) -> Look:
        return self._look or look_of(self)

    @property
    def area(self) -> QRectF:
        """The pixels that the data fills."""
        area: QRectF = self.view.geometry()
        return area

    @property
    def space(self) -> QRectF:
        """The pixels that the picture may use."""
        return self.area

    @property
    def measures(self) -> tuple[str, str]:
        """What the axes measure, on whatever scale."""
        x, y = (axis.title.removesuffix(" (log scale)") for axis in (self.x_axis, self.y_axis))
        return x, y

    @property
    def framing(self) -> object:
        """Equal for as long as data stays at the same pixels, in the same look."""
        return self.look, self.area, *map(tuple, self.view.viewRange())

    def set_range(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        if [list(x), list(y)] != self.view.targetRange():
            self.view.setRange(xRange=x, yRange=y, padding=0)

    def refresh(self) -> None:
        """Repaint, after a change to an axis or to what the layers draw."""
        self.viewport().update()
        wanted = self.framing, self.size(), self.x_axis.state, self.y_axis.state
        if wanted != self._measured:
            self._measured = wanted
            self._make_space_for_axes()

    def _make_space_for_axes(self) -> None:
        look = self.look
        area = self.area
        low, high = self.view.viewRange()[1]
        top = look.line_height("small") // 2 if self.y_axis.visible else 1
        right, bottom = look.px(8) if self.x_axis.visible else 1, self.x_axis.thickness((), look)
        height = max(1, self.height() - top - bottom)
        left = self.y_axis.thickness(
            self.y_axis.ticks(low, high, height, look), look, self.height()
        )
        size = max(1, self.width() - left - right), height
        if (wanted := QRectF(left, top, *size)) != area:
            self.view.setGeometry(wanted)

    def restyle(self) -> None:
        self.refresh()

    def to_pixels(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """(N, 2) pixel positions."""
        return np.column_stack(self._placed(np.asarray(x, float), np.asarray(y, float)))

    def to_pixel(self, x: float, y: float) -> QPointF:
        return QPointF(*self._placed(float(x), float(y)))

    def _placed(self, x: Place, y: Place) -> tuple[Place, Place]:
        (left, right), (bottom, top) = self.view.state["viewRange"]
        area = self.area
        across, down = area.width() / float(right - left), area.height() / float(top - bottom)
        return area.left() + (x - float(left)) * across, area.bottom() - (y - float(bottom)) * down

    def to_data(self, pixel: QPointF) -> QPointF:
        return QPointF(self.view.mapSceneToView(pixel))

    def values_at(self, pixels: Floats) -> Floats | None:
        """The (N, 2) values that the axes read at some pixels. None if they read nothing there."""
        x, y = np.array([self.to_data(QPointF(*pixel)).toTuple() for pixel in pixels.tolist()]).T
        return np.column_stack([self.x_axis.value_at(x), self.y_axis.value_at(y)])

    def pixels_of(self, values: Floats) -> Floats | None:
        """The inverse of `values_at`, under the present ranges and scales."""
        return self.to_pixels(self.x_axis.place(values[:, 0]), self.y_axis.place(values[:, 1]))

    def pointed_at(self, pixel: QPointF) -> QPointF:
        """A pixel as `target_at` and `hovered` have it."""
        return self.to_data(pixel)

    def reserve(self, rect: QRectF) -> None:
        """From a layer: keep this frame's later labels off some pixels."""
        self._taken.append(rect)

    def label(
        self,
        painter: QPainter,
        at: QPointF,
        text: str,
        colour: str | None = None,
        size: TextSize = "small",
        bold: bool = False,
        sides: tuple[tuple[int, int], ...] = SIDES,
        boxed: bool = False,
    ) -> bool:
        """From a layer: write beside a pixel, on the first side with room. False if none has."""
        look = self.look
        lines = text.split("\n")
        pad = look.px(5 if boxed else 2)
        line = look.line_height(size)
        width = max(look.text_width(each, size, bold) for each in lines) + 2 * pad
        place = QRectF(0, 0, width, line * len(lines) + 2 * pad * boxed)
        area = self.area
        gap = look.px(10 if boxed else 4)
        for across, down in sides:
            offset = QPointF(across * (width / 2 + gap), down * (place.height() / 2 + gap))
            place.moveCenter(at + offset)
            if not across:
                place.moveLeft(max(area.left(), min(place.left(), area.right() - width)))
            if not down:
                place.moveTop(max(area.top(), min(place.top(), area.bottom() - place.height())))
            if area.contains(place) and (boxed or not any(map(place.intersects, self._taken))):
                break
        else:
            return False
        self._taken.append(QRectF(place))
        draw_box(painter, place, faded(look.theme.surface, 1 if boxed else 0.85), look.px(4))
        if boxed:
            outline(painter, look, place, look.theme.axis, 1, look.px(4))
        for index, each in enumerate(lines):
            row = QRectF(place.left() + pad, place.top() + pad * boxed + index * line, 0, line)
            row.setWidth(width - 2 * pad)
            draw_text(painter, look, row, each, colour, size, bold=bold)
        return True

    def hint(self, painter: QPainter, *versions: str, y: float | None = None) -> None:
        """From a layer: the first version that fits, in the middle of the plot or at height `y`."""
        look = self.look
        text = look.fitting(self.area.width(), *versions, size="body")
        middle = self.area.center() if y is None else QPointF(self.area.center().x(), y)
        place = around(middle, look.text_width(text) + look.px(12), look.line_height())
        # Or a grid line would strike the words through.
        draw_box(painter, place, look.theme.surface, look.px(4))
        draw_text(painter, look, place, text, look.theme.muted, align=CENTRE)

    def paint(self, painter: QPainter, look: Look) -> None:
        self._taken = []
        key = self.framing, self.x_axis.state, self.y_axis.state, self.grid, self.backdrop_key

        def paint_still(painter: QPainter) -> None:
            self._paint_axes(painter)
            self._paint_layers(painter, look, self.backdrop)

        self._axes.paint(painter, QRectF(self.rect()), key, paint_still, look.theme.surface)
        self._paint_layers(painter, look, self.underlay, self.overlay)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._look = look_of(self)
        try:
            with painting(self.viewport()) as painter:
                self.paint(painter, self._look)
        finally:
            self._look = None

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if hasattr(self, "view"):
            self.refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()
        self.key_pressed.emit(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pointer.press(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer.move(pixel := event.position())
        is_over = self.space.contains(pixel) and not self.pointer.held
        self._hover(self.pointed_at(pixel) if is_over else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.pointer.release()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # Passed on to the panel, which enlarges itself.
        event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def _hover(self, point: QPointF | None) -> None:
        self.hovered_at = point
        self.hovered.emit(point)

    def _target_under(self, pixel: QPointF) -> Target | None:
        target = self.target_at(self.pointed_at(pixel)) if self.space.contains(pixel) else None
        if target is None or (drag := target.drag) is None:
            return target
        return target._replace(drag=lambda to: drag(self.pointed_at(to)))

    def _paint_layers(self, painter: QPainter, look: Look, *layers: Layer) -> None:
        for layer in filter(None, layers):
            painter.save()
            painter.setClipRect(self.area, Qt.ClipOperation.IntersectClip)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            layer(painter, look)
            painter.restore()

    def _paint_axes(self, painter: QPainter) -> None:
        look = self.look
        area = self.area
        bounds = QRectF(self.rect())
        x_range, y_range = self.view.viewRange()
        x_ticks = self.x_axis.ticks(x_range[0], x_range[1], area.width(), look)
        y_ticks = self.y_axis.ticks(y_range[0], y_range[1], area.height(), look)
        across = [(self.to_pixel(at, 0).x(), text) for at, text in x_ticks]
        down = [(self.to_pixel(0, at).y(), text) for at, text in y_ticks]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(look.hairline(look.theme.line))
        for y, _ in down if self.grid else ():
            painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))
        if self.x_axis.visible:
            painter.setPen(look.pen(look.theme.axis, 0.8))
            painter.drawLine(area.bottomLeft(), area.bottomRight())
            for x, _ in across:
                painter.drawLine(QPointF(x, area.bottom()), QPointF(x, area.bottom() + look.px(3)))
        self.x_axis.paint(painter, look, across, area, bounds)
        self.y_axis.paint(painter, look, down, area, bounds)


def polygon(pixels: Floats) -> QPolygonF:
    """(N, 2) pixel positions for `drawPolyline`, `drawPolygon` or `drawPoints`."""
    result: QPolygonF = pg.functions.create_qpolygonf(len(pixels))
    if len(pixels):
        pg.functions.ndarray_from_qpolygonf(result)[:] = pixels
    return result


def draw_segments(painter: QPainter, ends: Floats, pen: QPen) -> None:
    """(N, 4) separate lines, each as x, y, x, y."""
    lines = PrimitiveArray(QLineF, 4)
    lines.resize(len(ends))
    lines.ndarray()[:] = ends
    painter.setPen(pen)
    painter.drawLines(*lines.drawargs())


class SteadyRange:
    """An axis range that moves only when the data leaves it or shrinks well inside, and glides."""

    def __init__(self, slack: float = 0.1, least_fill: float = 0.4) -> None:
        self.slack = slack
        self.least_fill = least_fill
        self.target: tuple[float, float] | None = None
        self._shown = (0.0, 1.0)

    def follow(self, low: float, high: float, glide: bool = False) -> tuple[float, float]:
        """Glide during play, when more frames are sure to come. An end at 0 stays at 0."""
        if high - low <= 1e-9 * max(abs(low), abs(high)):
            low, high = low - (abs(low) / 2), high + (abs(high) / 2 or 1.0)
        old = self.target
        if not (old and old[0] <= low and high <= old[1]) or (
            high - low < (old[1] - old[0]) * self.least_fill
        ):
            step = round_step((high - low) / 20)
            pad = (high - low) * self.slack
            bottom = 0.0 if low == 0 else float(np.floor((low - pad) / step) * step)
            self.target = bottom, float(np.ceil((high + pad) / step) * step)
        assert self.target is not None
        if not self.is_gliding:
            return self._shown
        shown = np.array(self._shown)
        target = np.array(self.target)
        far = np.abs(shown - target).max() > 0.004 * (target[1] - target[0])
        moved = shown + (target - shown) * 0.3 if glide and old and far else target
        self._shown = float(moved[0]), float(moved[1])
        return self._shown

    @property
    def is_gliding(self) -> bool:
        return self._shown != self.target

    def forget(self) -> None:
        self.target = None
