"""The pages of a PDF, drawn by pdfium. Any thread may use this module.

pdfium is not thread-safe, even across documents. So every call holds one lock, and every object is
closed under it, rather than by the garbage collector on whichever thread that runs.
"""

from __future__ import annotations

import atexit
import io
import threading
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage

from linearlens.engine.common.errors import LensError
from linearlens.engine.data import limits

if TYPE_CHECKING:
    import pypdfium2 as pdfium  # type: ignore[import-untyped]
    from PIL.Image import Image

MOST_BYTES = 500_000_000
MOST_PAGES = 5000
MOST_OPEN = 4
# Four pages at 4K: the one on show, the one before it and two ahead.
KEPT_BYTES = 140_000_000
FLATTENED_SIZE = QSize(3840, 2160)
# A page larger than this when compressed losslessly is mostly photographs, so JPEG is used.
MOST_LOSSLESS_BYTES = 1_500_000
MOST_HEADING_CHARACTERS = 80

_pdfium_lock = threading.RLock()
# Two LRU caches, with the most recently used last.
_documents: dict[Pdf, pdfium.PdfDocument] = {}
_pictures: dict[PdfPage, tuple[QSize, QImage]] = {}
# A lock of its own, so that looking for a picture never waits while another is drawn.
_pictures_lock = threading.Lock()


class Pdf:
    """A whole file, held in memory. `name` is for messages."""

    def __init__(self, content: bytes | memoryview, name: str) -> None:
        self.content = content
        self.name = name
        with self.opened() as document:
            self.page_count = len(document)
            limits.check(self.page_count, MOST_PAGES, "pages in a PDF")
            # pdfium rebuilds a file that has lost its end, and leaves the lost parts blank.
            if b"%%EOF" not in bytes(content[-4096:]) and not _has_valid_index(document):
                raise LensError(f"{name} is damaged: its end is missing. Copy or export it again.")

    @classmethod
    def read(cls, path: Path) -> Pdf:
        limits.check(path.stat().st_size, MOST_BYTES, "bytes in a PDF")
        return cls(path.read_bytes(), path.name)

    def page(self, number: int) -> PdfPage:
        if not 1 <= number <= self.page_count:
            raise LensError(f"{self.name} has no page {number}: its last is {self.page_count}")
        return PdfPage(self, number)

    @contextmanager
    def opened(self) -> Iterator[pdfium.PdfDocument]:
        with _pdfium_lock:
            document = _documents.pop(self) if self in _documents else self._open()
            _documents[self] = document
            for old in list(_documents)[:-MOST_OPEN]:
                _documents.pop(old).close()
            yield document

    def _open(self) -> pdfium.PdfDocument:
        import pypdfium2 as pdfium

        # Registered after pypdfium2's own handler, so that it runs first.
        atexit.unregister(_close_all)
        atexit.register(_close_all)
        try:
            return pdfium.PdfDocument(bytes(self.content))
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                problem = "is locked with a password. Save a copy without one, and use that."
            else:
                problem = "is damaged, or is not a PDF."
            raise LensError(f"{self.name} {problem}") from error


class PdfPage(NamedTuple):
    """One page of a PDF. `number` counts from 1. A `space` is a size to fit, in device pixels."""

    pdf: Pdf
    number: int

    def picture(self, space: QSize) -> QImage:
        """Draw the page, or reuse its picture if it was one of the last few drawn."""
        with _pdfium_lock:
            kept = self.kept_picture(space)
            image = self.draw(space) if kept is None else kept
            with _pictures_lock:
                _pictures.pop(self, None)
                _pictures[self] = space, image
                while len(_pictures) > 1 and _kept_bytes() > KEPT_BYTES:
                    del _pictures[next(iter(_pictures))]
        return image

    def kept_picture(self, space: QSize | None = None) -> QImage | None:
        """The cached picture, if it was drawn for this `space`. With None, any size is accepted."""
        with _pictures_lock:
            drawn_for, image = _pictures.get(self, (None, None))
        return image if space is None or space == drawn_for else None

    def draw(self, space: QSize) -> QImage:
        """The page, as large as fits."""
        with self._bitmap(space) as bitmap:
            size = bitmap.width, bitmap.height
            return QImage(bitmap.buffer, *size, bitmap.stride, QImage.Format.Format_RGB32).copy()

    def heading(self) -> str:
        """The words in the largest type, which on a slide are its title."""
        import pypdfium2 as pdfium

        with self._loaded() as page, closing(page.get_textpage()) as text:
            left, bottom, right, top = page.get_bbox()
            lines = []
            for index in range(text.count_rects()):
                x0, y0, x1, y1 = box = text.get_rect(index)
                # Beamer moves what is not yet revealed off the page.
                if left <= x0 <= x1 <= right and bottom <= y0 <= y1 <= top:
                    first = text.get_index((x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, 1) or 0
                    lines.append((round(pdfium.raw.FPDFText_GetFontSize(text, first)), y1, box))
            if not lines:
                return ""
            _, y0, _, y1 = max(lines)[2]
            words = " ".join(text.get_text_bounded(left, y0, right, y1).split())
        return "".join(filter(str.isprintable, words))[:MOST_HEADING_CHARACTERS]

    def flattened(self) -> bytes:
        """A new PDF that holds this page's pixels and nothing else.

        A copy of the page itself could bring along comments, hidden layers, text that lies off the
        page, and the pictures of other pages.
        """
        import pypdfium2 as pdfium

        with self._bitmap(FLATTENED_SIZE) as bitmap:
            pixels = bitmap.to_pil().convert("RGB")
        jpeg = _as_jpeg_if_photograph(pixels)
        out = io.BytesIO()
        with _pdfium_lock, ExitStack() as stack:
            document = stack.enter_context(closing(pdfium.PdfDocument.new()))
            page = document.new_page(*pixels.size)
            image = pdfium.PdfImage.new(document)
            if jpeg:
                image.load_jpeg(jpeg, inline=True)
            else:
                image.set_bitmap(stack.enter_context(closing(pdfium.PdfBitmap.from_pil(pixels))))
            image.set_matrix(pdfium.PdfMatrix().scale(*pixels.size))
            page.insert_obj(image)
            page.gen_content()
            document.save(out)
        return out.getvalue()

    @contextmanager
    def _loaded(self) -> Iterator[pdfium.PdfPage]:
        import pypdfium2 as pdfium

        with self.pdf.opened() as document:
            try:
                with closing(document[self.number - 1]) as page:
                    yield page
            except pdfium.PdfiumError as error:
                raise LensError(f"Page {self.number} of {self.pdf.name} is damaged") from error

    @contextmanager
    def _bitmap(self, space: QSize) -> Iterator[pdfium.PdfBitmap]:
        with self._loaded() as page:
            width, height = page.get_size()
            # pdfium rounds each side up, so shrink a little to keep the bitmap within `space`.
            scale = min(max(1, space.width()) / width, max(1, space.height()) / height) * 0.999999
            with closing(page.render(scale, prefer_bgrx=True)) as bitmap:
                yield bitmap


def _close_all() -> None:
    """Close every document, as pypdfium2 complains of any that is open when the program ends."""
    with _pdfium_lock:
        while _documents:
            _documents.popitem()[1].close()


def _has_valid_index(document: pdfium.PdfDocument) -> bool:
    import pypdfium2 as pdfium

    return bool(pdfium.raw.FPDF_DocumentHasValidCrossReferenceTable(document))


def _kept_bytes() -> int:
    return sum(image.sizeInBytes() for _, image in _pictures.values())


def _as_jpeg_if_photograph(pixels: Image) -> io.BytesIO | None:
    if len(zlib.compress(pixels.tobytes(), 1)) <= MOST_LOSSLESS_BYTES:
        return None
    jpeg = io.BytesIO()
    pixels.save(jpeg, "JPEG", quality=92, subsampling=0)
    jpeg.seek(0)
    return jpeg
