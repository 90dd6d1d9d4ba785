"""A widget that paints itself, and the drawing functions that all panels share."""

import html
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QPaintDevice,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from linearlens.gui.painting.faults import contained
from linearlens.gui.painting.rects import padded
from linearlens.gui.painting.shapes import marker_shape
from linearlens.gui.painting.text_probe import active_probe
from linearlens.gui.theme.look import Look, TextSize, class_marker, look_of

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


Colour: TypeAlias = str | QColor


class Canvas(QWidget):
    """A widget that paints itself.

    Subclasses override `paint`, and `tip_at` to explain what is under the pointer.

    It expands to fill its space, but a subclass that overrides `sizeHint` keeps that height.
    """

    _ground: str | None = None

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        free = QSizePolicy.Policy.Expanding
        has_height = type(self).sizeHint is not QWidget.sizeHint
        self.setSizePolicy(free, QSizePolicy.Policy.Fixed if has_height else free)

    @property
    def look(self) -> Look:
        return look_of(self)

    def paint(self, painter: QPainter, look: Look) -> None:
        raise NotImplementedError

    def tip_at(self, point: QPointF) -> str | None:
        """The tooltip for a point, as plain text."""
        return None

    def set_background(self, colour: str) -> None:
        """Make the canvas opaque, in the theme colour of this name. Qt then skips its parents."""
        self._ground = colour
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def arrange(self) -> None:
        """Work out what depends on the size or the look. It is called when either changes."""

    def restyle(self) -> None:
        self.arrange()
        self.updateGeometry()
        self.update()

    def resizeEvent(self, event: object) -> None:
        self.arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            look = self.look
            if self._ground:
                painter.fillRect(self.rect(), QColor(getattr(look.theme, self._ground)))
            self.paint(painter, look)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (tip := self.tip_at(QPointF(event.pos()))):
            QToolTip.showText(event.globalPos(), tooltip(tip), self)
            return True
        return super().event(event)


@contextmanager
def painting(device: QPaintDevice) -> Iterator[QPainter]:
    """An antialiased painter. An error in the block is reported, and other widgets still paint."""
    with contained(), QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        yield painter


def tooltip(text: str) -> str:
    """Plain text as a tooltip that wraps, and in which `<b>` is not markup."""
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>"


def menu_text(text: str) -> str:
    """Plain text for a menu or a button, where `&` would otherwise mark a mnemonic."""
    return text.replace("&", "&&")


def draw_text(
    painter: QPainter,
    look: Look,
    rect: QRectF,
    text: str,
    colour: str | None = None,
    size: TextSize = "body",
    align: Qt.AlignmentFlag = LEFT,
    bold: bool = False,
) -> None:
    """Draw one line of plain text, shortened with an ellipsis if it is wider than `rect`."""
    width = look.text_width(text, size, bold)
    if width > rect.width() + 0.5:
        text = look.elided(text, rect.width(), size, bold)
        width = look.text_width(text, size, bold)
    spare = 0.0 if align == LEFT else (rect.width() - width) / (1 if align == RIGHT else 2)
    painter.setFont(look.font(size, bold))
    painter.setPen(QColor(colour or look.theme.ink))
    # Capitals are about 0.72 of the text size tall, so this centres them.
    baseline = round(rect.center().y() + look.text_px(size) * 0.36)
    painter.drawText(QPointF(rect.left() + spare, baseline), text)
    if probe := active_probe.get():
        probe.read_line(painter, text, rect.adjusted(spare, 0, 0, 0))


def draw_note(
    painter: QPainter, look: Look, rect: QRectF, text: str, align: Qt.AlignmentFlag = LEFT
) -> None:
    """Draw small text in the theme's muted colour."""
    draw_text(painter, look, rect, text, look.theme.muted, "small", align)


def draw_upright_title(
    painter: QPainter, look: Look, foot: QPointF, length: float, text: str
) -> None:
    """Draw text that reads upwards, centred on a strip whose bottom left corner is `foot`."""
    painter.save()
    painter.translate(foot)
    painter.rotate(-90)
    place = QRectF(0, 0, length, look.line_height("small"))
    draw_note(painter, look, place, text, CENTRE)
    painter.restore()


def draw_box(
    painter: QPainter, rect: QRectF, fill: Colour | None, radius: float, edge: QPen | None = None
) -> None:
    set_paint(painter, fill, edge)
    painter.drawRoundedRect(rect, radius, radius)


def draw_polygon(
    painter: QPainter, corners: Iterable[QPointF], fill: Colour, edge: QPen | None = None
) -> None:
    set_paint(painter, fill, edge)
    painter.drawPolygon(list(corners))
    # Clear the brush. In a PDF, Qt would apply its opacity to the next image.
    painter.setBrush(Qt.BrushStyle.NoBrush)


def draw_segment(painter: QPainter, start: QPointF, end: QPointF, pen: QPen) -> None:
    painter.setPen(pen)
    painter.drawLine(start, end)


def set_paint(painter: QPainter, fill: Colour | None, edge: QPen | None) -> None:
    painter.setPen(Qt.PenStyle.NoPen if edge is None else edge)
    painter.setBrush(Qt.BrushStyle.NoBrush if fill is None else QColor(fill))


def draw_class_marker(painter: QPainter, look: Look, centre: QPointF, klass: int) -> None:
    """Draw the class's shape in the class's colour."""
    shape = marker_shape(class_marker(klass), look.px(9))
    painter.fillPath(shape.translated(centre), QColor(look.class_colour(klass)))


def class_label_width(look: Look, name: str, size: TextSize = "body") -> float:
    return look.px(13) + look.text_width(name, size, bold=True)


def draw_class_label(
    painter: QPainter,
    look: Look,
    rect: QRectF,
    klass: int,
    name: str,
    size: TextSize = "body",
    align: Qt.AlignmentFlag = LEFT,
    bold: bool = False,
) -> None:
    """Draw a class's marker with its name beside it."""
    indent = look.px(13)
    spare = max(0.0, rect.width() - indent - look.text_width(name, size, bold))
    left = rect.left() + (0 if align == LEFT else spare if align == RIGHT else spare / 2)
    draw_class_marker(painter, look, QPointF(left + look.px(5), rect.center().y()), klass)
    place = QRectF(left + indent, rect.top(), rect.right() - left - indent, rect.height())
    draw_text(painter, look, place, name, size=size, bold=bold)


def draw_tick_or_cross(painter: QPainter, look: Look, centre: QPointF, right: bool) -> None:
    """Draw a tick for a correct answer, or a cross for an incorrect one."""
    strokes = [[(-4, 0), (-1, 3), (4, -3)]] if right else [[(-3, -3), (3, 3)], [(-3, 3), (3, -3)]]
    painter.setPen(look.pen(look.theme.good if right else look.theme.bad, 1.8))
    for stroke in strokes:
        painter.drawPolyline([centre + QPointF(x, y) * look.scale for x, y in stroke])


def outline(
    painter: QPainter, look: Look, rect: QRectF, colour: str, width: float = 2, radius: float = 0
) -> None:
    draw_box(painter, rect, None, radius, look.pen(colour, width))


def highlight(painter: QPainter, look: Look, rect: QRectF, colour: str | None = None) -> None:
    """Draw an outline that shows on a picture of any colour."""
    outline(painter, look, rect, look.theme.surface, 4)
    outline(painter, look, rect, colour or look.theme.accent, 2)


def draw_focus(painter: QPainter, look: Look, widget: QWidget) -> None:
    """Outline a widget if it has the keyboard focus."""
    if widget.hasFocus():
        edge = padded(QRectF(widget.rect()), -0.5)
        draw_box(painter, edge, None, look.px(5), look.pen(look.theme.axis, 1, (2, 2)))
