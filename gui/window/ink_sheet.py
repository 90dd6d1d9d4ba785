"""The layer that receives pointer events while the pen, highlighter or eraser is selected."""

import math
from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QAction, QCursor, QMouseEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from linearlens.engine.common.arrays import Floats
from linearlens.gui.painting.canvas import Canvas
from linearlens.gui.painting.rects import padded
from linearlens.gui.plots.ink import WIDTHS, draw_stroke
from linearlens.gui.plots.strokes import Tool
from linearlens.gui.theme.look import Look
from linearlens.gui.theme.style import icon
from linearlens.gui.widgets.actions import action_button
from linearlens.gui.widgets.controls import IconButton
from linearlens.gui.widgets.layouts import hbox

# A stroke has a point every this many pixels, so that it can bend if an axis becomes logarithmic.
SPACING = 4
CURSOR = 24
BUTTON = 15
# The cursor's hot spot, as shares of its icon's width and height.
TIP = 0.17, 0.83


class InkSheet(Canvas):
    """The transparent layer that ink is drawn on.

    It covers `view`, and never takes the keyboard focus. Wheel events are passed on to `beneath`.
    """

    # Emitted with the tool and the points of a finished stroke.
    drawn = Signal(str, object)
    # Emitted with the points that the eraser has just passed over.
    rubbed = Signal(object)
    lifted = Signal()

    def __init__(self, view: QWidget, beneath: QWidget) -> None:
        super().__init__(view)
        self._view = view
        self._beneath = beneath
        self.tool: Tool | None = None
        self._stroke: Floats | None = None
        self.buttons: dict[str, IconButton] = {}
        self.bar = QFrame(self)
        self.bar.setProperty("kind", "card")
        self.bar.setCursor(Qt.CursorShape.ArrowCursor)
        self.bar.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.hide()

    def add_buttons(self, actions: Mapping[str, QAction]) -> None:
        icons = {tool: tool for tool in WIDTHS} | {"undo_ink": "undo", "clear_ink": "bin"}
        for key, name in icons.items():
            made = self.buttons[key] = action_button(actions[key], name, "quiet", BUTTON)
            made.setCheckable(key in WIDTHS)
        tip = "The ink stays. (Escape)"
        put_down = partial(self.hold, None)
        close = IconButton("close", "Put the tool down", tip, put_down, size=BUTTON)
        row = hbox(*self.buttons.values(), close, on=self.bar)
        row.setContentsMargins(2, 2, 2, 2)
        row.setSpacing(0)
        for each in (*self.buttons.values(), close):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def hold(self, tool: Tool | None) -> None:
        """Select a tool. With None, the sheet is hidden."""
        self.finish_stroke()
        self.tool = tool
        self._view.installEventFilter(self) if tool else self._view.removeEventFilter(self)
        for key, each in self.buttons.items():
            each.setChecked(key == tool)
        self.restyle()
        self.setVisible(tool is not None)

    def finish_stroke(self) -> None:
        """End any stroke that is being drawn, as if the pen had been lifted."""
        stroke = self._stroke
        self._stroke = None
        if stroke is not None:
            self.update()
            if self.tool != "eraser":
                self.drawn.emit(self.tool, stroke)
        self.lifted.emit()

    def restyle(self) -> None:
        if self.tool is None:
            return
        look = self.look
        self.setGeometry(self._view.rect())
        self.bar.adjustSize()
        self.bar.move(self.width() - self.bar.width() - look.px(2), look.px(2))
        side = look.px(CURSOR)
        drawing = icon(self.tool, look.theme.ink)
        picture = drawing.pixmap(QSize(side, side), self.devicePixelRatio())
        self.setCursor(QCursor(picture, round(side * TIP[0]), round(side * TIP[1])))

    def paint(self, painter: QPainter, look: Look) -> None:
        if self.tool and self.tool != "eraser" and self._stroke is not None:
            draw_stroke(painter, look, self.tool, self._stroke)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.restyle()
        return False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.tool and event.button() == Qt.MouseButton.LeftButton:
            self._stroke = np.array([event.position().toTuple()])
            self._extend(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._extend(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.finish_stroke()

    def wheelEvent(self, event: QWheelEvent) -> None:
        there = event.globalPosition()
        if target := self._beneath.childAt(self._beneath.mapFromGlobal(there).toPoint()):
            turn = event.pixelDelta(), event.angleDelta(), event.buttons(), event.modifiers()
            passed = QWheelEvent(
                target.mapFromGlobal(there), there, *turn, event.phase(), event.inverted()
            )
            QApplication.sendEvent(target, passed)

    def _extend(self, point: QPointF) -> None:
        if self._stroke is None:
            return
        last = self._stroke[-1]
        here = point.toTuple()
        count = math.ceil(math.dist(last, here) / SPACING)
        fresh = np.linspace(last, here, count + 1)
        self._stroke = np.vstack([self._stroke, fresh[1:]])
        if self.tool == "eraser":
            self.rubbed.emit(fresh)
        else:
            reach = self.look.px(WIDTHS["highlighter"])
            self.update(padded(QRectF(QPointF(*last), point).normalized(), reach).toAlignedRect())
