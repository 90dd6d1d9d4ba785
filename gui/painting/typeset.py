"""Lines that mix words, typeset formulas and live numbers, quickly enough for every frame.

A live number is one that changes as the run plays. Each new `Tex` is slow to typeset, so put live
numbers in `Digits`, between formulas that stay the same.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from linearlens.engine.common.errors import LensError
from linearlens.gui.painting.canvas import CENTRE, LEFT, RIGHT, Canvas
from linearlens.gui.painting.tex import draw_tex, fragment
from linearlens.gui.painting.text_layout import ASCENT, DESCENT, Gap, Line, Part, Run, laid_out
from linearlens.gui.painting.text_probe import active_probe
from linearlens.gui.theme.look import MATH_FAMILY, Look, TextSize, advance, font_of

# The maths font looks smaller than the text font at the same size.
MATH_BOOST = 1.15
WORD = re.compile(r"\w+")
STYLED = re.compile(r"\\(?:textcolor\{#\w+\}|mathrm)\{((?:[^{}]|\{[^{}]*\})*)\}")


@dataclass(frozen=True)
class Words:
    """Plain text. `colour` is a theme colour's name, or `#rrggbb`.

    Prose, which an author wrote, decides whether a paragraph reads from right to left. Any other
    text, such as a live number or a class's name, is ordered by itself and placed as one unit.
    """

    text: str
    colour: str = "ink"
    bold: bool = False
    is_prose: bool = False


@dataclass(frozen=True)
class Digits:
    """Plain text in the formulas' font, for numbers and signs. It is never split by wrapping."""

    text: str
    colour: str = "ink"


@dataclass(frozen=True)
class Tex:
    text: str
    colour: str = "ink"


Piece: TypeAlias = Words | Digits | Tex
BREAK = Words("\n")


def marked_up(text: str, colour: str = "ink") -> list[Piece]:
    """Parse an author's text, with `$formulas$` and `**emphasis**`.

    Never pass it names from data, in which $ and * are not markup.
    """
    pieces: list[Piece] = []
    for part in re.split(r"(\$[^$]+\$|\*\*[^*]+\*\*)", text):
        if len(part) > 2 and part[0] == part[-1] == "$":
            pieces.append(Tex(part[1:-1], colour))
        elif len(part) > 4 and part[:2] == part[-2:] == "**":
            pieces.append(Words(part[2:-2], colour, bold=True, is_prose=True))
        elif part:
            pieces.append(Words(part, colour, is_prose=True))
    return pieces


def plain_text(pieces: Sequence[Piece]) -> str:
    """The pieces as text to speak or print. A formula's symbols become Unicode characters."""
    return "".join(_plain_formula(p.text) if isinstance(p, Tex) else p.text for p in pieces)


def _plain_formula(source: str) -> str:
    from linearlens.gui.painting.maths.symbols import character_of

    # Strip colour and font commands along with their braces, innermost first.
    while (shorter := STYLED.sub(r"\1", source)) != source:
        source = shorter
    return re.sub(r"\\[A-Za-z]+", lambda command: character_of(command[0]) or command[0], source)


def _or_its_error(piece: Piece) -> Piece:
    """The piece itself or, if it is a formula that cannot be typeset, the error message."""
    if isinstance(piece, Tex):
        try:
            fragment(piece.text)
        except LensError as error:
            return Words(f"[{error}]", "bad")
    return piece


class Span(NamedTuple):
    """Some of a paragraph's words, and where they are painted. They may take several lines."""

    text: str
    rects: list[QRectF]

    def contains(self, point: QPointF) -> bool:
        return any(rect.contains(point) for rect in self.rects)

    def underline(self, painter: QPainter, pen: QPen) -> None:
        painter.setPen(pen)
        for rect in self.rects:
            y = rect.bottom() - rect.height() * 0.1
            painter.drawLine(QPointF(rect.left(), y), QPointF(rect.right(), y))


class Paragraph:
    """Pieces wrapped to `width`. A word or a formula that is wider overflows.

    With `LEFT` alignment, right-to-left text starts at the right.
    """

    def __init__(
        self, pieces: Sequence[Piece], look: Look, width: float, size: TextSize = "body"
    ) -> None:
        self.look = look
        self.pixels = look.text_px(size)
        self._math_pixels = round(self.pixels * MATH_BOOST)
        self._pieces = [_or_its_error(piece) for piece in pieces if piece.text]
        self._layout = laid_out(tuple(map(self._part, self._pieces)), self.pixels, width)
        self.lines = self._layout.lines
        self.width = self._layout.width
        self.height = self._layout.height
        self.is_right_to_left = self._layout.is_right_to_left

    @property
    def text(self) -> str:
        """The paragraph as one line of text, with formulas as their source."""
        return "".join(piece.text for piece in self._pieces).replace("\n", "")

    @property
    def baseline(self) -> float:
        """How far the first line's baseline is from the top."""
        return self.lines[0].baseline

    def paint(self, painter: QPainter, rect: QRectF, align: Qt.AlignmentFlag = LEFT) -> None:
        """Paint the paragraph, centred on the height of `rect`."""
        for line in self.lines:
            origin = self._origin(line, rect, align)
            baseline = round(origin.y() + line.baseline)
            line.text_line.draw(painter, QPointF(origin.x(), baseline))
            for index, x in line.gaps:
                self._paint_maths(painter, self._pieces[index], QPointF(origin.x() + x, baseline))
        probe = active_probe.get()
        if probe and (span := self.span_at(probe.point_for(painter), rect, align, probe.pattern)):
            probe.found = span.text

    def spans(
        self, rect: QRectF, align: Qt.AlignmentFlag = LEFT, pattern: re.Pattern[str] = WORD
    ) -> list[Span]:
        """Each match among the words, where `paint` would put it. Formulas are not searched."""
        found = []
        for match in pattern.finditer(self._layout.text):
            rects = [
                place.translated(self._origin(line, rect, align))
                for line in self.lines
                for place in self._layout.rects_of(line, *match.span())
            ]
            found.append(Span(match[0], rects))
        return found

    def span_at(
        self,
        point: QPointF,
        rect: QRectF,
        align: Qt.AlignmentFlag = LEFT,
        pattern: re.Pattern[str] = WORD,
    ) -> Span | None:
        """The word, or the match of `pattern`, that is painted at a point."""
        spans = self.spans(rect, align, pattern)
        return next((span for span in spans if span.contains(point)), None)

    def _origin(self, line: Line, rect: QRectF, align: Qt.AlignmentFlag) -> QPointF:
        """What to add to a line's own coordinates to place it in `rect`."""
        spare = rect.width() - line.width
        if align == CENTRE:
            indent = spare / 2
        else:
            indent = spare if align == RIGHT or self.is_right_to_left else 0
        top = rect.top() + max(0.0, rect.height() - self.height) / 2
        return QPointF(rect.left() + indent - line.left, top)

    def _part(self, piece: Piece) -> Part:
        if isinstance(piece, Words):
            return Run(piece.text, self._colour(piece), piece.bold, piece.is_prose)
        size = self._math_pixels
        if isinstance(piece, Tex):
            box = fragment(piece.text).box
            return Gap(box.width() * size, -box.top() * size, box.bottom() * size)
        figures = piece.text.rstrip(" ")
        return Gap(advance(figures, MATH_FAMILY, size, False), spaces=piece.text[len(figures) :])

    def _paint_maths(self, painter: QPainter, piece: Piece, baseline: QPointF) -> None:
        if isinstance(piece, Tex):
            draw_tex(painter, baseline, piece.text, self._math_pixels, self._colour(piece))
        else:
            painter.setFont(font_of(MATH_FAMILY, self._math_pixels))
            painter.setPen(QColor(self._colour(piece)))
            painter.drawText(baseline, piece.text)

    def _colour(self, piece: Piece) -> str:
        return getattr(self.look.theme, piece.colour, piece.colour)


class Typeset(Canvas):
    """A widget that shows a paragraph.

    With `lines`, its height is fixed, so that nothing shifts during play. Otherwise it grows to
    fit.
    """

    def __init__(
        self, lines: float | None = None, size: TextSize = "body", align: Qt.AlignmentFlag = LEFT
    ) -> None:
        super().__init__()
        self.lines = lines
        self.text_size = size
        self.align = align
        self._versions: tuple[Sequence[Piece], ...] = ((),)
        self._height = 0

    @property
    def text(self) -> str:
        """What is on show, with formulas as their source."""
        return self.paragraph().text

    def show_pieces(self, *versions: Sequence[Piece]) -> None:
        """Show the first version that fits, so give the fullest first."""
        if versions != self._versions:
            self._versions = versions
            self.setAccessibleName("".join(piece.text for piece in versions[0]))
            self.arrange()
            self.update()

    def paragraph(self) -> Paragraph:
        look = self.look
        for pieces in self._versions:
            paragraph = Paragraph(pieces, look, self.width(), self.text_size)
            if self.lines is None:
                break
            if paragraph.height <= self.height() + 1 and paragraph.width <= self.width():
                break
        return paragraph

    def paint(self, painter: QPainter, look: Look) -> None:
        self.paragraph().paint(painter, QRectF(self.rect()), self.align)

    def sizeHint(self) -> QSize:
        if self.lines is None:
            return QSize(0, self._height)
        return QSize(0, round(self.lines * self.look.text_px(self.text_size) * (ASCENT + DESCENT)))

    def arrange(self) -> None:
        if self.lines is None and self._height != (height := round(self.paragraph().height) + 1):
            self._height = height
            self.updateGeometry()


class Headline(Typeset):
    """A panel's main numbers on one line, with larger text when there is enough width."""

    def __init__(self) -> None:
        super().__init__(lines=1.1)

    def arrange(self) -> None:
        self.text_size = "formula" if self.width() > self.look.px(600) else "body"
        self.updateGeometry()
