"""Pictures of a widget as the pages of one PDF, each with any notes under it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QIODevice, QLineF, QRectF, QSize
from PySide6.QtGui import QColor, QPainter, QPdfWriter
from PySide6.QtWidgets import QWidget

from linearlens.gui.export.pictures import paint_on, size_page
from linearlens.gui.painting.canvas import RIGHT, draw_text
from linearlens.gui.painting.typeset import Paragraph, Piece
from linearlens.gui.theme.look import GAP, PADDING, look_of

# Notes get at least this share of the picture's height, so that most pages are of one size.
NOTES_SHARE = 0.25
FOOT_ZOOM = 0.75


class DeckPage(NamedTuple):
    """A page's footer and notes. Each is None if the page has no space for it."""

    foot: str | None
    notes: Sequence[Piece] | None


def deck_pdf(widget: QWidget, title: str, pages: Iterable[DeckPage]) -> bytes:
    """A PDF with a vector picture of the widget for each of `pages`.

    The widget is painted as each page is yielded, so a generator can change it between pages.
    """
    buffer = QBuffer()
    painter = QPainter()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator("Linear Lens")
    writer.setResolution(widget.logicalDpiX())
    try:
        for number, page in enumerate(pages, 1):
            look = look_of(widget)
            width = widget.width()
            top = widget.height()
            side = look.px(GAP + PADDING)
            notes = Paragraph(page.notes or [], look, width - 2 * side)
            band = max(top * NOTES_SHARE, notes.height + 2 * side)
            size_page(writer, QSize(width, top if page.notes is None else round(top + band)))
            writer.newPage() if painter.isActive() else painter.begin(writer)
            paint_on(painter, widget)
            small = replace(look, scale=look.scale * FOOT_ZOOM)
            line = small.line_height() + small.px(4)
            foot = QRectF(side, top - line, width - 2 * side, line)
            if page.foot is not None:
                words = f"{page.foot} · page {number}"
                draw_text(painter, small, foot, words, look.theme.muted, align=RIGHT)
            if page.notes is not None:
                painter.fillRect(QRectF(0, top, width, band + 1), QColor(look.theme.surface))
                painter.setPen(look.pen(look.theme.line, 1))
                painter.drawLine(QLineF(0, top, width, top))
                notes.paint(painter, QRectF(side, top + side, width - 2 * side, notes.height))
    finally:
        if painter.isActive():
            painter.end()
    return bytes(buffer.data().data())
