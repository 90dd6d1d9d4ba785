"""A scene's text with live numbers. Its height is fixed across reveals, so nothing shifts."""

import math
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from linearlens.gui.painting.canvas import Canvas
from linearlens.gui.painting.typeset import Paragraph, Piece, Words, plain_text
from linearlens.gui.panels.shared.live_text import UNKNOWN, pieces_of, value_of
from linearlens.gui.session.session import Session
from linearlens.gui.stage.stage import Stage
from linearlens.gui.theme.look import PRESENTED_TEXT, TEXT_PIXELS, Look, look_of

# A presented caption is at least this share of the screen's height.
PRESENTED_CAPTION = 1 / 28
# In the window, a caption is this many times the size of body text.
CAPTION_ZOOM = 1.3
# When space is reserved for a text, each live number is measured as if it were this.
STAND_IN = "00,000"
# The sizes at which a formula is tried, as shares of the caption's, until it fits on one line.
FORMULA_SHARES = (1.15, 1.0, 0.85, 0.72)
# While a number is being recomputed, the old text stays for this long.
PATIENCE_SECONDS = 0.5
SENTENCE_END = re.compile(r"(?<=[.?!؟] )|(?<=[\u3002\uff1f\uff01])")


def whole_sentences(pieces: Sequence[Piece]) -> list[Piece]:
    """The pieces, without any sentence that has an unknown number."""
    if not _has_unknown_number(pieces):
        return list(pieces)
    sentences: list[list[Piece]] = [[]]
    for piece in pieces:
        is_prose = isinstance(piece, Words) and piece.is_prose
        first, *others = SENTENCE_END.split(piece.text) if is_prose else [piece.text]
        sentences[-1].append(replace(piece, text=first))
        sentences += [[replace(piece, text=text)] for text in others]
    return [
        piece for each in sentences if not _has_unknown_number(each) for piece in each if piece.text
    ]


def _has_unknown_number(pieces: Sequence[Piece]) -> bool:
    return any(piece.text == UNKNOWN and not getattr(piece, "is_prose", False) for piece in pieces)


def caption_look(widget: QWidget, share: float = 1.0) -> Look:
    """The widget's look, scaled so that its "caption" text is `share` times a caption's size."""
    look = look_of(widget)
    zoom = PRESENTED_CAPTION / PRESENTED_TEXT if look.presenting else CAPTION_ZOOM
    return replace(look, scale=math.ceil(look.text_px() * zoom * share) / TEXT_PIXELS["caption"])


class Prose(Canvas):
    """A lesson's text with live numbers.

    It is as tall as the tallest text that it will show, so that the panels stay still.
    """

    is_formula = False

    def __init__(self, session: Session, stage: Stage, share: float = 1.0) -> None:
        super().__init__()
        self._session = session
        self._stage = stage
        self._share = share
        self._source = ""
        self._every: Sequence[str] = []
        self._pieces: list[Piece] = []
        self._height = 0
        self._least_height = 0
        # The last time at which every number in the text was known.
        self._last_whole = -math.inf
        session.panels_drawn.connect(lambda: self._draw() if self.isVisible() else None)

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self._pieces)

    def show_text(self, source: str, every: Sequence[str], stands_in: bool = False) -> None:
        """Show `source`, and reserve the height of the tallest text in `every`.

        With `stands_in`, it temporarily replaces the scene's own text, and keeps at least its
        height.
        """
        self._least_height = self._height if stands_in else 0
        self._source = source
        self._every = every
        self.restyle()

    def paragraph(self, pieces: Sequence[Piece]) -> Paragraph:
        return Paragraph(pieces, caption_look(self, self._share), self.width(), "caption")

    def arrange(self) -> None:
        self._pieces = whole_sentences(self._filled(self._source, self._value))
        self._last_whole = -math.inf
        every = [self._filled(text, lambda name: STAND_IN) for text in self._every]
        self._height = max(self._least_height, *map(self._height_of, [*every, self._pieces]))
        self.setAccessibleName(plain_text(self._pieces))
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(0, self._height)

    def paint(self, painter: QPainter, look: Look) -> None:
        paragraph = self.paragraph(self._pieces)
        height = self.height() if self.is_formula else paragraph.height
        place = QRectF(0, 0, self.width(), height)
        paragraph.paint(painter, place)

    def _draw(self) -> None:
        pieces = self._filled(self._source, self._value)
        now = time.perf_counter()
        if not _has_unknown_number(pieces):
            self._last_whole = now
        elif now - self._last_whole < PATIENCE_SECONDS and self._is_working():
            self._session.redraw()
            return
        pieces = whole_sentences(pieces)
        if pieces != self._pieces:
            self._pieces = pieces
            self.setAccessibleName(plain_text(self._pieces))
            self.update()
            if self._height_of(pieces) > self._height:
                self.restyle()

    def _is_working(self) -> bool:
        session = self._session
        is_measuring = bool(session.moment.unmeasured_now)
        return is_measuring or not session.caught_up or any(each.busy for each in session.runners)

    def _height_of(self, pieces: list[Piece]) -> int:
        return math.ceil(self.paragraph(pieces).height) + 1 if pieces else 0

    def _filled(self, text: str, value: Callable[[str], str]) -> list[Piece]:
        return pieces_of(text, self.look.theme, value, self.is_formula)

    def _value(self, name: str) -> str:
        owner, _, key = name.rpartition(".")
        if owner not in self._stage.panels:
            return value_of(name, self._session.moment) or UNKNOWN
        if owner not in self._stage.shown:
            return UNKNOWN
        values = self._stage.panels[owner].values()
        return values.get(key, f"[{owner} has no {key}]") or UNKNOWN


class FormulaLine(Prose):
    """A formula on a line of its own, larger than the caption where it fits."""

    is_formula = True

    def paragraph(self, pieces: Sequence[Piece]) -> Paragraph:
        for share in FORMULA_SHARES:
            paragraph = Paragraph(pieces, caption_look(self, share), self.width(), "caption")
            if len(paragraph.lines) == 1 and paragraph.width <= self.width():
                break
        return paragraph
