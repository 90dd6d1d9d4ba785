"""The base plot: themed axes, drawing layers, and labels that avoid overlapping."""

from collections.abc import Callable
from typing import TypeAlias, TypeVar

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QPushButton, QSizePolicy

from linearlens.engine.common.arrays import Floats
from linearlens.gui.painting.cache import PixmapCache
from linearlens.gui.painting.canvas import CENTRE, draw_box, draw_text, outline, painting
from linearlens.gui.painting.rects import around, padded
from linearlens.gui.plots.axis import Axis
from linearlens.gui.plots.navigation import Navigation
from linearlens.gui.theme.look import Look, TextSize, faded, look_of
from linearlens.gui.widgets.controls import button, set_masked, set_shown
from linearlens.gui.widgets.keys import control_name, direction_of, overrides_shortcut
from linearlens.gui.widgets.pointer import Pointer, Shape, Target

Layer: TypeAlias = Callable[[QPainter, Look], None] | None
Place = TypeVar("Place", float, Floats)
# The (x, y) directions from a point in which its label may go, in order of preference.
SIDES = ((1, -1), (-1, -1), (1, 1), (-1, 1), (0, -1), (0, 1), (1, 0), (-1, 0))
# The `angleDelta` that Qt reports for one notch of the mouse wheel.
WHEEL_NOTCH = 120
# The share of the view by which a key, or a sideways notch of the wheel, pans.
PAN_STEP = 0.1


class Plot(pg.GraphicsView):  # type: ignore[misc]
    """Axes around a pyqtgraph `ViewBox`, which `navigation` zooms and pans.

    A panel draws by setting three layers, each a function that paints in pixels. From the bottom,
    they are `backdrop`, `underlay` and `overlay`. The backdrop is cached with the axes, until the
    axes or `backdrop_key` change.

    `target_at` says what a press or a drag does at a point. Such points are in data coordinates, as
    is `hovered_at`, which is None off the plot and during a drag.
    """

    hovered = Signal(object)
    # Sends the key event, which a handler must accept if it uses the key.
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
        self.navigation = Navigation(self.view, self)
        self.navigation.moved.connect(self.refresh)
        # It is made when the plot is first zoomed.
        self.whole_view_button: QPushButton | None = None
        # The axes' titles and scales at the last refresh.
        self._scales: object = None
        # The rectangles that this frame's labels must avoid.
        self._taken: list[QRectF] = []
        self._axes = PixmapCache(self)
        # The look, cached for the length of one paint.
        self._look: Look | None = None
        # The values for which the axes were last laid out.
        self._measured: object = None
        self.target_at: Callable[[QPointF], Target | None] = lambda point: None
        self.pointer = Pointer(self.viewport(), self._target_under)
        self.hovered_at: QPointF | None = None
        # Otherwise the graphics scene would schedule a second, redundant paint for each frame.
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
        """The rectangle inside the axes, in pixels."""
        area: QRectF = self.view.geometry()
        return area

    @property
    def space(self) -> QRectF:
        """The rectangle that may be drawn on. A 3-D view makes it larger than `area`."""
        return self.area

    @property
    def measures(self) -> tuple[str, str]:
        """The titles of the axes, without any mention of a log scale."""
        x, y = (axis.title.removesuffix(" (log scale)") for axis in (self.x_axis, self.y_axis))
        return x, y

    @property
    def framing(self) -> object:
        """A key that changes when the data would move on screen, or the look changes."""
        return self.look, self.area, *map(tuple, self.view.viewRange())

    def set_range(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        """Set the full ranges of the axes. They are shown unless the user has zoomed."""
        self.navigation.follow((x, y))

    def zoom_by(self, steps: float, pixel: QPointF | None = None) -> None:
        """Zoom in, or out for negative steps, about a pixel or else the middle.

        If the pixel is on an axis, only that axis zooms.
        """
        if pixel is None:
            self.navigation.zoom(steps, None)
        else:
            axes = pixel.x() >= self.area.left(), pixel.y() <= self.area.bottom()
            self.navigation.zoom(steps, self.data_under(pixel), axes)

    def pan_by(self, pixels: QPointF) -> None:
        """Move the picture as a drag of this length would."""
        self.navigation.pan(-pixels.x() / self.area.width(), pixels.y() / self.area.height())

    def refresh(self) -> None:
        """Repaint, after a change to an axis or to what the layers draw."""
        self.viewport().update()
        scales = self.measures, self.x_axis.scale, self.y_axis.scale
        if scales != self._scales:
            self._scales = scales
            # An axis has a new quantity or scale, so the old zoom no longer applies.
            if self.navigation.is_bounded:
                self.navigation.show_whole()
        self.x_axis.is_zoomed = self.y_axis.is_zoomed = self.navigation.is_zoomed
        wanted = self.framing, self.size(), self.x_axis.state, self.y_axis.state
        if wanted != self._measured:
            self._measured = wanted
            self._make_space_for_axes()
            self._place_button()

    def _place_button(self) -> None:
        is_zoomed = self.navigation.is_zoomed
        if is_zoomed and self.whole_view_button is None:
            tip = f"Undo the zoom (V). To pan, drag with {control_name()} held."
            self.whole_view_button = button("Whole view", tip, self.navigation.show_whole)
            self.whole_view_button.setParent(self)
        if (shown := self.whole_view_button) is not None:
            margin = self.look.px(4)
            shown.adjustSize()
            corner = self.space.topRight() + QPointF(-shown.width() - margin, margin)
            shown.move(corner.toPoint())
            set_shown(shown, is_zoomed)
            set_masked(shown, self.look.presenting and not self.underMouse())

    def _make_space_for_axes(self) -> None:
        look = self.look
        area = self.area
        low, high = self.view.viewRange()[1]
        top = look.line_height("small") // 2 if self.y_axis.visible else 1
        right = look.px(8) if self.x_axis.visible else 1
        bottom = self.x_axis.thickness((), look)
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
        """Convert data coordinates to (N, 2) pixel positions."""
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

    def data_under(self, pixel: QPointF) -> QPointF | None:
        """The data point that stays fixed when zooming about this pixel."""
        return self.to_data(pixel)

    def values_at(self, pixels: Floats) -> Floats | None:
        """Convert (N, 2) pixels to the values on the axes, undoing any log scale.

        Returns None if the pixels stand for no values, as beside a 3-D surface.
        """
        x, y = np.array([self.to_data(QPointF(*pixel)).toTuple() for pixel in pixels.tolist()]).T
        return np.column_stack([self.x_axis.value_at(x), self.y_axis.value_at(y)])

    def pixels_of(self, values: Floats) -> Floats | None:
        """The inverse of `values_at`, under the present ranges and scales."""
        return self.to_pixels(self.x_axis.place(values[:, 0]), self.y_axis.place(values[:, 1]))

    def pointed_at(self, pixel: QPointF) -> QPointF:
        """Convert a pixel to the coordinates that `target_at` and `hovered` are given."""
        return self.to_data(pixel)

    def reserve(self, rect: QRectF) -> None:
        """Keep this frame's later labels out of a rectangle. Call it while painting a layer."""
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
        """Write text beside a pixel, on the first free one of `sides`. False if none is free.

        A `boxed` label is opaque, and may cover other labels.
        """
        look = self.look
        if self.navigation.is_zoomed and not padded(self.area, look.px(4)).contains(at):
            return False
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
        """Write the first wording that fits, in the middle of the plot or at height `y`."""
        look = self.look
        text = look.fitting(self.area.width(), *versions, size="body")
        middle = self.area.center() if y is None else QPointF(self.area.center().x(), y)
        place = around(middle, look.text_width(text) + look.px(12), look.line_height())
        # Without a background, a grid line would strike the words through.
        draw_box(painter, place, look.theme.surface, look.px(4))
        draw_text(painter, look, place, text, look.theme.muted, align=CENTRE)

    def paint(self, painter: QPainter, look: Look) -> None:
        self._taken = []
        if self.whole_view_button and self.navigation.is_zoomed:
            self.reserve(QRectF(self.whole_view_button.geometry()))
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

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and (direction := _pan_direction(event)):
            if event.type() == QEvent.Type.KeyPress:
                self.navigation.pan(PAN_STEP * direction[0], PAN_STEP * direction[1])
                return True
            if overrides_shortcut(event, lambda key: True):
                return True
        return bool(super().event(event))

    def wheelEvent(self, event: QWheelEvent) -> None:
        sideways, upwards = (turn / WHEEL_NOTCH for turn in event.angleDelta().toTuple())
        if abs(sideways) > abs(upwards):
            self.navigation.pan(-PAN_STEP * sideways, 0)
        elif upwards:
            self.zoom_by(upwards, event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()
        self.key_pressed.emit(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_middle = event.button() == Qt.MouseButton.MiddleButton
        is_held = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if (is_middle or is_held) and self.navigation.can_pan:
            self.pointer.held = self._panning(event.position(), Target())
        else:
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

    def enterEvent(self, event: QEvent) -> None:
        self._place_button()

    def leaveEvent(self, event: QEvent) -> None:
        self._place_button()
        self._hover(None)

    def _hover(self, point: QPointF | None) -> None:
        self.hovered_at = point
        self.hovered.emit(point)

    def _target_under(self, pixel: QPointF) -> Target | None:
        """The target at a pixel. If it has no drag of its own, dragging pans, when allowed."""
        target = self.target_at(self.pointed_at(pixel)) if self.space.contains(pixel) else None
        if target and (drag := target.drag):
            return target._replace(drag=lambda to: drag(self.pointed_at(to)))
        return self._panning(pixel, target or Target()) if self.navigation.can_pan else target

    def _panning(self, pixel: QPointF, target: Target) -> Target:
        """A copy of the target whose drag pans the view, starting from this pixel."""

        def drag(to: QPointF) -> None:
            nonlocal pixel
            self.pan_by(to - pixel)
            pixel = to

        cursor = target.cursor or (None if target.press else Shape.OpenHandCursor)
        return target._replace(drag=drag, cursor=cursor)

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


def _pan_direction(event: QKeyEvent) -> tuple[int, int] | None:
    """The direction in which Alt and an arrow pan. The arrows alone move through the run."""
    return direction_of(event) if event.modifiers() & Qt.KeyboardModifier.AltModifier else None
