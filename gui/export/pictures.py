"""A widget as a PNG, SVG or PDF file."""

from contextlib import ExitStack
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPoint, QSize, QSizeF
from PySide6.QtGui import (
    QColor,
    QImage,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
    QPicture,
    QRegion,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from linearlens.engine.common.errors import LensError
from linearlens.gui.export.divergence import draw_mark, panel_to_mark
from linearlens.gui.export.svg import portable
from linearlens.gui.panels.base import Panel
from linearlens.gui.theme.look import look_of

KINDS = {"png": "PNG picture", "svg": "SVG drawing", "pdf": "PDF page"}
POINTS_AN_INCH = 72


def kind_of(path: Path, kinds: dict[str, str]) -> str:
    kind = path.suffix.lower()[1:]
    if kind not in kinds:
        raise LensError(f"Cannot write {path.name}: end its name with .{', .'.join(kinds)}.")
    return kind


def image_of(widget: QWidget, ratio: float = 1.0) -> QImage:
    image = QImage(widget.size() * ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    _paint(widget, image)
    return image


def png_bytes(image: QImage) -> bytes:
    """Slow for a large picture, and safe on any thread."""
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def picture_bytes(widget: QWidget, kind: str) -> bytes:
    if kind == "png":
        return png_bytes(image_of(widget))
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    if kind == "svg":
        drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        drawing.setOutputDevice(buffer)
        drawing.setResolution(widget.logicalDpiX())
        drawing.setSize(widget.size())
        drawing.setViewBox(widget.rect())
        drawing.setTitle("Linear Lens")
        # Painted directly, each child's clipping would be written without its offset.
        recording = QPicture()
        _paint(widget, recording)
        with QPainter(drawing) as painter:
            recording.play(painter)
    else:
        page = QPdfWriter(buffer)
        page.setResolution(widget.logicalDpiX())
        size_page(page, widget.size())
        _paint(widget, page)
    content = bytes(buffer.data().data())
    return portable(content.decode(), png_bytes).encode() if kind == "svg" else content


def size_page(writer: QPdfWriter, dots: QSize) -> None:
    """Of the next page, which has no margins."""
    size = QSizeF(dots) * POINTS_AN_INCH / writer.resolution()
    writer.setPageSize(
        QPageSize(size, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())


def _paint(widget: QWidget, device: QPaintDevice) -> None:
    with QPainter(device) as painter:
        paint_on(painter, widget)


def paint_on(painter: QPainter, widget: QWidget) -> None:
    marked = panel_to_mark(widget)
    with ExitStack() as poses:
        for panel in [widget] if isinstance(widget, Panel) else widget.findChildren(Panel):
            poses.enter_context(panel.hiding_controls())
        # Otherwise a PDF's images are JPEGs, in which a cell takes on its neighbours' colours.
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.fillRect(widget.rect(), QColor(look_of(widget).theme.page))
        widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
        if marked:
            draw_mark(painter, widget, *marked)
