"""Lines that mix words, typeset formulas and live numbers, quickly enough for every frame.

Keep changing numbers out of `Tex`: put them in `Digits` between fixed fragments.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter

from linearlens.gui.painting.canvas import CENTRE, LEFT, Canvas
from linearlens.gui.painting.tex import draw_tex, fragment
from linearlens.gui.theme.look import FAMILY, MATH_FAMILY, Look, TextSize, advance, font_of

# The maths font looks smaller than the text font at the same size.
MATH_BOOST = 1.15
ASCENT, DESCENT = 1.0, 0.36
WORD = re.compile(r"\n|[^ \n]+ *| +")


@dataclass(frozen=True)
class Words:
    """Plain text, which wraps at spaces. `colour` is a theme colour's name, or `#rrggbb`."""

    text: str
    colour: str = "ink"
    bold: bool = False


@dataclass(frozen=True)
class Digits:
    """Plain text in the formulas' font, for numbers and signs. It wraps only after itself."""

    text: str
    colour: str = "ink"


@dataclass(frozen=True)
class Tex:
    text: str
    colour: str = "ink"


Piece: TypeAlias = Words | Digits | Tex
BREAK = Words("\n")


def marked_up(text: str, colour: str = "ink") -> list[Piece]:
    """Our own text, never a user's, with `$formulas$` and `**emphasis**`."""
    pieces: list[Piece] = []
    for part in re.split(r"(\$[^$]+\$|\*\*[^*]+\*\*)", text):
        if len(part) > 2 and part[0] == part[-1] == "$":
            pieces.append(Tex(part[1:-1], colour))
        elif len(part) > 4 and part[:2] == part[-2:] == "**":
            pieces.append(Words(part[2:-2], colour, bold=True))
        elif part:
            pieces.append(Words(part, colour))
    return pieces


class _Box(NamedTuple):
    piece: Piece
    text: str
    width: float
    ascent: float
    descent: float


class Paragraph:
    """Pieces broken into lines no wider than `width`, where they can be."""

    def __init__(
        self, pieces: Sequence[Piece], look: Look, width: float, size: TextSize = "body"
    ) -> None:
        self.look = look
        self.pixels = look.text_px(size)
        self._math_pixels = round(self.pixels * MATH_BOOST)
        self.lines: list[list[_Box]] = [[]]
        used = 0.0
        for group in self._unbreakable(pieces):
            needed = sum(box.width for box in group)
            space = self.pixels * 0.25 * group[-1].text.endswith(" ")
            if group[0].text == "\n" or (used and used + needed - space > width):
                self.lines.append([])
                used = 0.0
            if group[0].text != "\n":
                self.lines[-1] += group
                used += needed
        self.width = max(self._width_of(line) for line in self.lines)
        self.height = sum(sum(self._extent(line)) for line in self.lines)

    @property
    def baseline(self) -> float:
        """How far the first line's baseline is from the top."""
        return self._extent(self.lines[0])[0]

    def paint(self, painter: QPainter, rect: QRectF, align: Qt.AlignmentFlag = LEFT) -> None:
        """Centred on the height of `rect`."""
        y = rect.top() + max(0.0, rect.height() - self.height) / 2
        for line in self.lines:
            ascent, descent = self._extent(line)
            x = rect.left() + (rect.width() - self._width_of(line)) / 2 * (align == CENTRE)
            for box in _joined(line):
                self._paint_box(painter, box, QPointF(x, round(y + ascent)))
                x += box.width
            y += ascent + descent

    def _paint_box(self, painter: QPainter, box: _Box, baseline: QPointF) -> None:
        colour = getattr(self.look.theme, box.piece.colour, box.piece.colour)
        if isinstance(box.piece, Tex):
            draw_tex(painter, baseline, box.text, self._math_pixels, colour)
        else:
            painter.setFont(font_of(*self._font(box.piece)))
            painter.setPen(QColor(colour))
            painter.drawText(baseline, box.text)

    def _font(self, piece: Words | Digits) -> tuple[str, int, bool]:
        if isinstance(piece, Words):
            return FAMILY, self.pixels, piece.bold
        return MATH_FAMILY, self._math_pixels, False

    def _unbreakable(self, pieces: Sequence[Piece]) -> Iterator[list[_Box]]:
        """Punctuation stays with the formula before it, and a bracket with the one after."""
        group: list[_Box] = []
        for box in (box for piece in pieces for box in self._boxes(piece)):
            if group:
                last = group[-1]
                in_maths = not (isinstance(last.piece, Words) or isinstance(box.piece, Words))
                if last.text[-1:].isspace() or box.text == "\n" or in_maths:
                    yield group
                    group = []
            group.append(box)
        if group:
            yield group

    def _boxes(self, piece: Piece) -> Iterator[_Box]:
        if isinstance(piece, Tex):
            box = fragment(piece.text).box
            size = self._math_pixels
            yield _Box(
                piece, piece.text, box.width() * size, -box.top() * size, box.bottom() * size
            )
            return
        font = self._font(piece)
        for text in WORD.findall(piece.text) if isinstance(piece, Words) else [piece.text]:
            yield _Box(piece, text, advance(text, *font), 0, 0)

    def _width_of(self, line: list[_Box]) -> float:
        space = self.pixels * 0.25 * bool(line and line[-1].text.endswith(" "))
        return sum(box.width for box in line) - space

    def _extent(self, line: list[_Box]) -> tuple[float, float]:
        ascent = max([self.pixels * ASCENT, *(box.ascent for box in line)])
        return ascent, max([self.pixels * DESCENT, *(box.descent for box in line)])


def _joined(line: list[_Box]) -> list[_Box]:
    boxes: list[_Box] = []
    for box in line:
        if boxes and box.piece is boxes[-1].piece and isinstance(box.piece, Words):
            last = boxes.pop()
            box = last._replace(text=last.text + box.text, width=last.width + box.width)
        boxes.append(box)
    return boxes


class Typeset(Canvas):
    """With `lines`, its height is fixed, so that nothing shifts during play. Without, it grows."""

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
        return "".join(box.text for line in self.paragraph().lines for box in line)

    def show_pieces(self, *versions: Sequence[Piece]) -> None:
        """The first version that fits is shown, so give the fullest first."""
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
    """A panel's main figures, on one line, in larger type where it is wide."""

    def __init__(self) -> None:
        super().__init__(lines=1.1)

    def arrange(self) -> None:
        self.text_size = "formula" if self.width() > self.look.px(600) else "body"
        self.updateGeometry()
