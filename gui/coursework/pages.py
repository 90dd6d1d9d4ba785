"""Writes a searchable A4 PDF, as a series of blocks that are never split between pages."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF
from PySide6.QtGui import QPageLayout, QPageSize, QPainter, QPdfWriter, QTextDocument

from linearlens.gui.painting.canvas import RIGHT, draw_text
from linearlens.gui.theme.look import THEMES, Look

LOOK = Look(THEMES["projector"])
DOTS_PER_INCH = 96
MARGIN_MILLIMETRES = 18
# The footer's height, in dots.
FOOT = 24


class Pages:
    """A PDF that is written page by page, with `title` at the foot of each."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._buffer = QBuffer()
        self._buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        self._writer = writer = QPdfWriter(self._buffer)
        writer.setTitle(title)
        writer.setResolution(DOTS_PER_INCH)
        writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        writer.setPageMargins(QMarginsF() + MARGIN_MILLIMETRES, QPageLayout.Unit.Millimeter)
        self.width = writer.width()
        self._painter = QPainter(writer)
        self._top = 0.0
        self._number = 1

    def document(self, content: str) -> QTextDocument:
        """A document of this HTML, laid out to the width of the page."""
        document = QTextDocument()
        document.setDefaultFont(LOOK.font())
        document.setDocumentMargin(0)
        # Use a weight that the font has. Qt fakes others by printing twice, which spoils searching.
        document.setDefaultStyleSheet("h2, h3, b, th { font-weight: 600 }")
        document.setHtml(f'<body style="color: {LOOK.theme.ink}">{content}</body>')
        document.setTextWidth(self.width)
        return document

    @contextmanager
    def block(self, height: float, space_after: float) -> Iterator[QPainter]:
        """A painter whose origin is the top of the next block, on a new page if it needs one."""
        painter = self._painter
        foot = QRectF(0, self._writer.height() - FOOT, self.width, FOOT)
        if self._top and self._top + height > foot.top():
            self._writer.newPage()
            self._top = 0.0
            self._number += 1
        if not self._top:
            text = f"{self._title} · page {self._number}"
            draw_text(painter, LOOK, foot, text, None, "small", RIGHT)
        painter.translate(0, self._top)
        yield painter
        painter.resetTransform()
        self._top += height + space_after

    def finish(self) -> bytes:
        self._painter.end()
        return bytes(self._buffer.data().data())
