"""A page of a PDF that a lesson includes."""

from collections.abc import Callable
from functools import partial

from pydantic import Field
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QImage, QPaintEngine, QPainter

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.canvas import Canvas
from linearlens.gui.painting.pdf import PdfPage
from linearlens.gui.painting.pictures import fitted
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.panels.shared.slide_pictures import PictureName
from linearlens.gui.plots.ink import FRAME
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look

# In a vector export, such as a PDF or an SVG, the page is embedded as a picture of at least this
# resolution.
LEAST_PRINTED = QSize(2560, 1440)


class PageOptions(PanelOptions):
    file: PictureName = Field(
        default="", description="A page of a PDF in the lesson's folder, as `slides.pdf#page=3`."
    )


class PageCanvas(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.page: PdfPage | None = None
        self.image: QImage | None = None

    @property
    def space(self) -> QSize:
        """The canvas's size in device pixels."""
        return self.size() * self.devicePixelRatioF()

    @property
    def frame(self) -> QRectF:
        """The page's rectangle, aligned to whole device pixels so that its text stays sharp."""
        if self.image is None:
            return QRectF(self.rect())
        ratio = self.devicePixelRatioF()
        frame = fitted(QRectF(self.rect()), self.image.height(), self.image.width())
        if abs(frame.width() * ratio - self.image.width()) < 2:
            frame.setSize(self.image.size().toSizeF() / ratio)
        frame.moveTo(round(frame.left() * ratio) / ratio, round(frame.top() * ratio) / ratio)
        return frame

    def paint(self, painter: QPainter, look: Look) -> None:
        if self.page is None or self.image is None:
            return
        # An exported picture may have a higher resolution than the screen.
        space = self.size() * painter.deviceTransform().m11()
        if painter.paintEngine().type() != QPaintEngine.Type.Raster:
            space = space.expandedTo(LEAST_PRINTED)
        is_finer = space.width() > self.space.width() + 1
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(self.frame, self.page.draw(space) if is_finer else self.image)


class PagePanel(Panel[PageOptions]):
    help = "A page of a PDF, as large as its space allows."
    follows_run = False
    least_size = (220, 110)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # Looks up a page by its name. The lesson that shows the panel sets this.
        self.page_source: Callable[[str], PdfPage] | None = None
        self.canvas = PageCanvas()
        self._drawing = self.background()
        self._damaged: dict[PdfPage, str] = {}
        self.body.addWidget(self.canvas)
        self.header.hide()
        self.setStyleSheet('[kind="card"] { background: transparent; border: none; }')

    def restyle(self) -> None:
        super().restyle()
        self._column.setContentsMargins(0, 0, 0, 0)

    def unavailable(self, moment: Moment) -> tuple[str, None] | None:
        try:
            problem = self._damaged.get(self._page())
        except LensError as error:
            problem = str(error)
        return (f"{problem.rstrip('.')}.", None) if problem else None

    def watched(self, moment: Moment) -> tuple[object, ...]:
        return self.page_source, self.canvas.space.toTuple()

    def draw(self, moment: Moment) -> None:
        canvas = self.canvas
        page = self._page()
        space = canvas.space
        image = page.kept_picture(space)
        if image is None:
            work = partial(self._picture_of, page, space)
            image = self._drawing.ask(work, (page.pdf, page.number), space.toTuple(), patient=True)
        # Show a cached picture of another size until the right size has been drawn.
        canvas.image = image or page.kept_picture()
        canvas.page = page
        self.setProperty(FRAME, canvas.frame)
        self.update()

    def _page(self) -> PdfPage:
        if self.page_source is None or not self.options.file:
            raise LensError("A lesson shows the pages of its PDF slides here")
        return self.page_source(self.options.file)

    def _picture_of(self, page: PdfPage, space: QSize, progress: Progress) -> QImage | None:
        try:
            return page.picture(space)
        except LensError as error:
            self._damaged[page] = str(error)
            return None
