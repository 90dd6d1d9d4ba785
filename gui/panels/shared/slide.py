"""The base class of slides: panels with no card, whose options hold their content."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter

from linearlens.engine.common.errors import LensError
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.canvas import LEFT, Canvas
from linearlens.gui.painting.typeset import Paragraph, Piece, Tex, Words
from linearlens.gui.panels.base import Options, Panel, PanelOptions
from linearlens.gui.panels.shared.live_text import UNKNOWN, check_text, pieces_of, value_of
from linearlens.gui.panels.shared.slide_pictures import load_picture
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look

MOST_ITEMS = 16
MOST_CHARACTERS = 600
# Text shrinks by the factor SHRINK until it fits, down to LEAST_ZOOM times the body size.
SHRINK = 0.93
LEAST_ZOOM = 0.5
# A width so large that text never wraps.
UNWRAPPED = 1e9

Text = Annotated[str, Field(max_length=MOST_CHARACTERS), AfterValidator(check_text)]
Shown = Annotated[int, Field(ge=-1, description="How many have been revealed; -1 for all.")]


class Item(PanelOptions):
    """One entry of a slide, such as a bullet point. A plain string is read as its `text`."""

    text: Text
    note: Text = ""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return {"text": value} if isinstance(value, str) else value


class Passage(Paragraph):
    """A typeset paragraph that keeps its `source` text, so that it can be edited in place."""

    source = ""
    # How many earlier items of the slide have the same text.
    repeat = 0
    # Extra width on the left that belongs to the same source text, such as the left-hand side of an
    # equation.
    overhang = 0.0


@dataclass
class Plan:
    """A slide's layout: what to paint, and the size that it takes when fully revealed.

    `marks` pairs an opacity with a function that paints, relative to the plan's top left corner.
    """

    width: float = 0.0
    height: float = 0.0
    marks: list[tuple[float, Callable[[QPainter], object]]] = field(default_factory=list)

    # Each visible text and its rectangle, for editing it in place.
    passages: list[tuple[Passage, QRectF]] = field(default_factory=list)

    def add(self, mark: Callable[[QPainter], object], opacity: float = 1.0) -> None:
        if opacity:
            self.marks.append((opacity, mark))

    def write(
        self, text: Passage, rect: QRectF, opacity: float = 1.0, align: Qt.AlignmentFlag = LEFT
    ) -> None:
        """Add text to the plan, and grow the plan to hold it.

        With `LEFT`, right-to-left text is also placed at the left of `rect`, as one block.
        """
        if align == LEFT and text.is_right_to_left:
            rect = QRectF(rect.left(), rect.top(), text.width, rect.height())
        self.add(partial(text.paint, rect=rect, align=align), opacity)
        if opacity and text.source:
            text.repeat = sum(earlier.source == text.source for earlier, _ in self.passages)
            self.passages.append((text, rect.adjusted(-text.overhang, 0, 0, 0)))
        self.width = max(self.width, rect.left() + text.width)
        self.height = max(self.height, rect.bottom())


class SlideCanvas(Canvas):
    """Paints a `Plan`, centred."""

    def __init__(self) -> None:
        super().__init__()
        self.plan = Plan()

    @property
    def origin(self) -> QPointF:
        # Content looks centred when it is a little above the middle.
        across, down = self.width() - self.plan.width, self.height() - self.plan.height
        return QPointF(round(max(0, across) / 2), round(max(0, down) * 0.44))

    def passage_at(self, point: QPointF) -> tuple[Passage, QRectF] | None:
        """The nearest text, and where it is."""
        placed = [(text, rect.translated(self.origin)) for text, rect in self.plan.passages]

        def distance(rect: QRectF) -> float:
            across = max(rect.left() - point.x(), point.x() - rect.right(), 0)
            return across + max(rect.top() - point.y(), point.y() - rect.bottom(), 0)

        return min(reversed(placed), key=lambda each: distance(each[1]), default=None)

    def paint(self, painter: QPainter, look: Look) -> None:
        painter.translate(self.origin)
        for opacity, mark in self.plan.marks:
            painter.setOpacity(opacity)
            mark(painter)


class Slide(Panel[Options]):
    """A subclass overrides `plan`, which is tried with smaller and smaller type until it fits."""

    follows_run = False
    least_size = (220, 110)
    # The largest text size, as a multiple of the body text's.
    most_zoom = 2.0

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # Looks up a picture by its name. A lesson replaces this with its own lookup.
        self.picture_source: Callable[[str], QImage] = partial(load_picture, folder=None)
        self.canvas = SlideCanvas()
        self.body.addWidget(self.canvas)
        self.header.hide()
        self.setStyleSheet('[kind="card"] { background: transparent; border: none; }')

    def plan(self, look: Look, space: QSizeF) -> Plan:
        """Lay out the slide at the scale of `look`. The result may be too large for `space`."""
        raise NotImplementedError

    @classmethod
    def pictures(cls, options: Options) -> list[str]:
        """The names of the pictures that a slide with these options needs."""
        return []

    @classmethod
    def typeset_parts(cls, text: str) -> tuple[str, ...]:
        """Split a text into the parts that this kind of slide typesets separately."""
        return (text,)

    def picture(self, name: str) -> QImage:
        return self.picture_source(name)

    def unavailable(self, moment: Moment) -> tuple[str, None] | None:
        try:
            for name in self.pictures(self.options):
                self.picture(name)
        except LensError as error:
            return f"{error}.", None
        return None

    def watched(self, moment: Moment) -> tuple[object, ...]:
        return moment, self.picture_source

    def draw(self, moment: Moment) -> None:
        look = self.look
        space = QSizeF(self.body_area.size())
        zoom = self.most_zoom
        while True:
            plan = self.plan(replace(look, scale=look.scale * zoom), space)
            if (plan.width <= space.width() and plan.height <= space.height()) or zoom < LEAST_ZOOM:
                break
            zoom *= SHRINK
        self.canvas.plan = plan
        self.canvas.update()

    def pieces(self, text: str, colour: str = "ink", bold: bool = False) -> list[Piece]:
        """Parse a slide's text, and fill in its live numbers.

        `colour` is used wherever the markup gives none. Formulas are set in display style.
        """
        theme = self.look.theme
        moment = self.session.moment
        pieces: list[Piece] = []
        for piece in pieces_of(text, theme, lambda name: value_of(name, moment) or UNKNOWN):
            own = replace(piece, colour=colour) if piece.colour == theme.ink else piece
            if isinstance(own, Tex):
                own = replace(own, text=rf"\displaystyle {own.text}")
            pieces.append(replace(own, bold=True) if bold and isinstance(own, Words) else own)
        return pieces

    def paragraph(
        self, text: str, look: Look, width: float, colour: str = "ink", bold: bool = False
    ) -> Passage:
        paragraph = Passage(self.pieces(text, colour, bold), look, width)
        paragraph.source = text
        if not text:
            paragraph.height = 0
        return paragraph

    def aside(self, text: str, look: Look, width: float) -> Passage:
        """Typeset a note in muted, smaller text.

        It is not reduced below the window's body text, unless the slide's own text is smaller
        still.
        """
        scale = max(look.scale * 0.8, min(look.scale, self.look.scale))
        return self.paragraph(text, replace(look, scale=scale), width, "muted")


def opacity_of(index: int, shown: int) -> float:
    """An item's opacity: 1 if it has been revealed, and otherwise 0."""
    return float(shown < 0 or index < shown)
