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
from linearlens.gui.plots.plot import Plot
from linearlens.gui.theme.look import look_of
from linearlens.gui.widgets.controls import set_masked

KINDS = {"png": "PNG picture", "svg": "SVG drawing", "pdf": "PDF page"}
POINTS_AN_INCH = 72


def kind_of(path: Path, kinds: dict[str, str]) -> str:
    """The path's suffix, which must be one of the `kinds`."""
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
    """Encode an image as PNG. This is slow for a large picture, and safe on any thread."""
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def picture_bytes(widget: QWidget, kind: str) -> bytes:
    """The widget as a file of one of the `KINDS`."""
    if kind == "png":
        return png_bytes(image_of(widget))
    return _svg_bytes(widget) if kind == "svg" else _pdf_bytes(widget)


def _svg_bytes(widget: QWidget) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    drawing.setOutputDevice(buffer)
    drawing.setResolution(widget.logicalDpiX())
    drawing.setSize(widget.size())
    drawing.setViewBox(widget.rect())
    drawing.setTitle("Linear Lens")
    # Record, then replay. Painting straight to SVG would misplace each child's clip region.
    recording = QPicture()
    _paint(widget, recording)
    with QPainter(drawing) as painter:
        recording.play(painter)
    return portable(bytes(buffer.data().data()).decode(), png_bytes).encode()


def _pdf_bytes(widget: QWidget) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    page = QPdfWriter(buffer)
    page.setResolution(widget.logicalDpiX())
    size_page(page, widget.size())
    _paint(widget, page)
    return bytes(buffer.data().data())


def size_page(writer: QPdfWriter, dots: QSize) -> None:
    """Set the size of the next page, in dots at the writer's resolution, with no margins."""
    size = QSizeF(dots) * POINTS_AN_INCH / writer.resolution()
    writer.setPageSize(
        QPageSize(size, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())


def _paint(widget: QWidget, device: QPaintDevice) -> None:
    with QPainter(device) as painter:
        paint_on(painter, widget)


def paint_on(painter: QPainter, widget: QWidget) -> None:
    """Paint the widget as it is exported: with no controls, and a badge if its run diverges."""
    marked = panel_to_mark(widget)
    with ExitStack() as restore_controls:
        for panel in [widget] if isinstance(widget, Panel) else widget.findChildren(Panel):
            restore_controls.enter_context(panel.hiding_controls())
        for plot in widget.findChildren(Plot):
            if (button := plot.whole_view_button) and button.mask().isEmpty():
                set_masked(button, True)
                restore_controls.callback(set_masked, button, False)
        # Otherwise Qt stores a PDF's images as JPEG, which bleeds colour between cells.
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.fillRect(widget.rect(), QColor(look_of(widget).theme.page))
        widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
        if marked:
            draw_mark(painter, widget, *marked)
