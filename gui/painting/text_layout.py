"""Qt's line breaking, shaping and ordering of text, with gaps left in it for formulas."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QTextCharFormat, QTextLayout, QTextLine, QTextOption

from linearlens.gui.theme.look import FAMILY, advance, font_of, metrics_of

# The least height of a line above and below its baseline, as shares of the text size.
ASCENT = 1.0
DESCENT = 0.36
# Qt's fixed-point numbers overflow on a wider line.
WIDEST = 1e6

# A gap is a no-break space, widened, so punctuation stays with the formula beside it.
GAP_CHARACTER = "\u00a0"
MAY_BREAK = "\u200b"
NEW_LINE = "\u2028"
# Unicode bidi isolates. Text between either opening mark and END_ISOLATE is ordered independently
# of the text around it.
ISOLATE_LEFT_TO_RIGHT = "\u2066"
ISOLATE = "\u2068"
END_ISOLATE = "\u2069"

RIGHT_TO_LEFT_LETTER = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# From Hebrew to Khmer, marks may stack higher and lower than Latin letters reach.
TALL_SCRIPT = re.compile("[\u0590-\u17ff]")
# Thai, Lao, Burmese and Khmer have no spaces, and not every system can find their words.
UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
NUMBER = re.compile(r"[−+]?\d[\d.,e−%]*")
SIGNS = re.compile("[ =≈<>+−×/]*")


class Run(NamedTuple):
    """Text in one style. Only runs with `is_prose` decide the paragraph's direction."""

    text: str
    colour: str
    bold: bool
    is_prose: bool


class Gap(NamedTuple):
    """A space for something that the caller paints, with the space characters that follow it."""

    width: float
    ascent: float = 0.0
    descent: float = 0.0
    spaces: str = ""


Part: TypeAlias = Run | Gap


class Line(NamedTuple):
    """One line of laid-out text.

    `left` is where Qt put its text. `gaps` has each gap's index among the parts, and its x.
    """

    text_line: QTextLine
    left: float
    width: float
    top: float
    baseline: float
    bottom: float
    gaps: list[tuple[int, float]]


def is_right_to_left(text: str) -> bool:
    """Whether most words run right to left. The first word is no guide, as it may be "SVM"."""
    if not RIGHT_TO_LEFT_LETTER.search(text):
        return False
    majority = 0
    for word in text.split():
        directions = set(map(unicodedata.bidirectional, word))
        if directions & {"R", "AL"}:
            majority += 1
        elif "L" in directions:
            majority -= 1
    return majority >= 0


class TextLayout:
    """Parts wrapped to `width`. A word that is wider overflows. Get one from `laid_out`."""

    def __init__(self, parts: Sequence[Part], pixels: int, width: float) -> None:
        runs = [part for part in parts if isinstance(part, Run)]
        self.is_right_to_left = is_right_to_left("".join(run.text for run in runs if run.is_prose))
        self.text = ""
        self._pixels = pixels
        self._formats: list[QTextLayout.FormatRange] = []
        self._gaps: list[tuple[int, int, Gap]] = []
        self._join(parts, any(RIGHT_TO_LEFT_LETTER.search(run.text) for run in runs))
        self._layout = QTextLayout(self.text, font_of(FAMILY, pixels))
        self._layout.setCacheEnabled(True)
        self._layout.setFormats(self._formats)
        self._layout.setTextOption(self._options())
        self.lines: list[Line] = []
        self._layout.beginLayout()
        while (text_line := self._layout.createLine()).isValid():
            text_line.setLineWidth(min(max(width, 1), WIDEST))
            self.lines.append(self._placed(text_line))
        self._layout.endLayout()
        self.width = max(line.width for line in self.lines)
        self.height = self.lines[-1].bottom

    def rects_of(self, line: Line, start: int, end: int) -> list[QRectF]:
        """Where a line shows `text[start:end]`. Text of mixed direction may lie in two places."""
        first = max(_qt_length(self.text[:start]), line.text_line.textStart())
        last = min(_qt_length(self.text[:end]), _end_of(line.text_line))
        if first >= last:
            return []
        bounds = [run.boundingRect() for run in line.text_line.glyphRuns(first, last - first)]
        return [QRectF(box.left(), line.top, box.width(), line.bottom - line.top) for box in bounds]

    def _join(self, parts: Sequence[Part], mixes_directions: bool) -> None:
        """Build `text` and its formats from the parts, with bidi isolates if directions mix."""
        maths = _stretches_of_maths(parts) if mixes_directions else []
        for index, part in enumerate(parts):
            if any(index == stretch[0] for stretch in maths):
                self.text += ISOLATE_LEFT_TO_RIGHT
            if isinstance(part, Gap):
                self._gaps.append((index, _qt_length(self.text), part))
                self._add(GAP_CHARACTER, _gap_format(part.width, self._pixels))
            else:
                text = part.text.replace("\n", NEW_LINE)
                if mixes_directions and not part.is_prose and (words := text.strip()):
                    # Isolate it. Otherwise, in right-to-left text, a number's sign would change
                    # sides and a name would reorder the text after it.
                    text = text.replace(words, ISOLATE + words + END_ISOLATE, 1)
                self._add(text, _run_format(part.colour, part.bold))
            if any(index == stretch[-1] for stretch in maths):
                self.text += END_ISOLATE
            if isinstance(part, Gap):
                precedes_gap = index + 1 < len(parts) and isinstance(parts[index + 1], Gap)
                self.text += part.spaces or (MAY_BREAK if precedes_gap else "")

    def _add(self, text: str, style: QTextCharFormat) -> None:
        styled = QTextLayout.FormatRange()
        styled.start = _qt_length(self.text)
        styled.length = _qt_length(text)
        styled.format = style
        self._formats.append(styled)
        self.text += text

    def _options(self) -> QTextOption:
        options = QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
        options.setUseDesignMetrics(True)
        options.setTextDirection(
            Qt.LayoutDirection.RightToLeft
            if self.is_right_to_left
            else Qt.LayoutDirection.LeftToRight
        )
        if UNSPACED_SCRIPT.search(self.text):
            options.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        return options

    def _placed(self, text_line: QTextLine) -> Line:
        """Place a line under the previous one, tall enough for its formulas and diacritics."""
        start, end = text_line.textStart(), _end_of(text_line)
        ascent = self._pixels * ASCENT
        descent = self._pixels * DESCENT
        gaps = []
        for index, position, gap in self._gaps:
            if start <= position < end:
                ascent = max(ascent, gap.ascent)
                descent = max(descent, gap.descent)
                gaps.append((index, text_line.glyphRuns(position, 1)[0].positions()[0].x()))
        if TALL_SCRIPT.search(self.text):
            ink = metrics_of(FAMILY, self._pixels, True).tightBoundingRect(self.text)
            ascent = max(ascent, 1 - ink.top())
            descent = max(descent, 1 + ink.bottom())
        top = self.lines[-1].bottom if self.lines else 0.0
        text_line.setPosition(QPointF(0, -text_line.ascent()))
        extent = text_line.naturalTextRect()
        baseline = top + ascent
        return Line(
            text_line, extent.left(), extent.width(), top, baseline, baseline + descent, gaps
        )


@lru_cache(maxsize=512)
def laid_out(parts: tuple[Part, ...], pixels: int, width: float) -> TextLayout:
    """The cached layout of some parts.

    All digits have the same width, so a line whose gaps hold live numbers is laid out only once.
    """
    return TextLayout(parts, pixels, width)


def _stretches_of_maths(parts: Sequence[Part]) -> list[list[int]]:
    """Group the indices of formulas and numbers that have only signs or spaces between them."""
    stretches: list[list[int]] = [[]]
    for index, part in enumerate(parts):
        if isinstance(part, Gap) or (not part.is_prose and NUMBER.fullmatch(part.text)):
            stretches[-1].append(index)
        elif not SIGNS.fullmatch(part.text):
            stretches.append([])
    return [stretch for stretch in stretches if stretch]


def _end_of(text_line: QTextLine) -> int:
    return text_line.textStart() + text_line.textLength()


def _qt_length(text: str) -> int:
    """A text's length in UTF-16 code units, as Qt counts it. An emoji, for example, is two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


@lru_cache(maxsize=256)
def _run_format(colour: str, bold: bool) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setForeground(QColor(colour))
    style.setFontWeight(font_of(FAMILY, 1, bold).weight())
    return style


@lru_cache(maxsize=1024)
def _gap_format(width: float, pixels: int) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setFontLetterSpacingType(QFont.SpacingType.AbsoluteSpacing)
    style.setFontLetterSpacing(width - advance(GAP_CHARACTER, FAMILY, pixels, False))
    return style
