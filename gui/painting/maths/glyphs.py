"""Characters as boxes: from the maths font or, if it lacks them, from the system's fonts."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from PySide6.QtGui import QGuiApplication, QPainterPath, QTextLayout
from ziamath.zmath import Latex

from linearlens.gui.painting.maths.boxes import (
    DISPLAY,
    OUTLINE_EM,
    SCRIPT,
    Box,
    FormulaError,
    Kind,
    Outline,
    Style,
    check_size,
    side_by_side,
)
from linearlens.gui.theme.look import FAMILY, font_of, metrics_of

# Text from the system's fonts is traced at this many pixels, and shrunk to match the maths font.
TRACED_AT = 100
SYSTEM_TEXT_SCALE = 0.88
# The words of a Unicode name that the mathematical forms omit. For example, LATIN SMALL LETTER A
# becomes MATHEMATICAL BOLD SMALL A.
SCRIPT_IN_NAME = re.compile(r"LATIN |GREEK |LETTER |LUNATE ")


@cache
def _font() -> Any:
    return Latex("x").font


def _em() -> int:
    units: int = _font().info.layout.unitsperem
    return units


def constant(name: str, style: Style) -> float:
    """One of the measurements in the font's OpenType MATH table, by its name there."""
    return float(getattr(_font().math.consts, name)) / _em() * style.scale


def character(char: str, style: Style, kind: Kind = "ord") -> Box:
    """The box of one character, in the style's alphabet.

    With no alphabet, letters are italic, apart from Greek capitals.
    """
    alphabet = style.alphabet
    if alphabet is None:
        is_italic = char in "∂ϵϑϕϖϱ" or "α" <= char <= "ω" or (char.isascii() and char.isalpha())
        alphabet = "ITALIC" if is_italic else ""
    char = _in_alphabet(char, alphabet, style.is_bold)
    font = _font()
    if not (index := font.glyphindex(char)):
        return replace(_system_text(char, style), kind=kind)
    if style.level >= SCRIPT:
        # The font has sturdier shapes for small sizes.
        index = font.gsub.sub([index], font.features)[0]
    box = _glyph_box(font.glyph_fromid(index), style)
    accent_x = font.math.topattachment(index)
    return replace(
        box,
        width=box.width + box.italic_correction,
        kind=kind,
        accent_x=None if accent_x is None else accent_x / _em() * style.scale,
        is_character=True,
    )


def text(words: str, style: Style) -> Box:
    """The box of some words in text mode, spaces included."""
    font = _font()
    words = unicodedata.normalize("NFC", words)
    if not all(font.glyphindex(char) and not unicodedata.combining(char) for char in words):
        return _system_text(words, style)
    styled = (_in_alphabet(char, style.alphabet or "", style.is_bold) for char in words)
    return side_by_side(*(_glyph_box(font.glyph(char), style) for char in styled))


def stretched(char: str, length: float, style: Style, upright: bool = True) -> Box:
    """The smallest form of a bracket, an arrow or a brace that is at least this long."""
    check_size(*((0, length) if upright else (length, 0)))
    font = _font()
    glyph = font.math.variant(font.glyphindex(char), length / style.scale * _em(), vert=upright)
    box = _glyph_box(glyph, style)
    if upright:
        return box
    # A combining accent has an advance of zero, so use the width of its outline.
    left, right = (x / _em() * style.scale for x in (glyph.bbox.xmin, glyph.bbox.xmax))
    return Box(right - left, box.ascent, box.descent, ((-left, 0, box),))


def on_axis(box: Box, style: Style) -> Box:
    """The box centred vertically on the maths axis, which is the height of a fraction's bar."""
    lift = constant("axisHeight", style) - (box.ascent - box.descent) / 2
    return replace(
        box, ascent=box.ascent + lift, descent=box.descent - lift, contents=((0, lift, box),)
    )


def large_operator(char: str, style: Style) -> Box:
    is_display = style.level == DISPLAY
    height = constant("displayOperatorMinHeight", style) if is_display else 0
    is_integral = "INTEGRAL" in unicodedata.name(char)
    box = on_axis(stretched(char, height, style), style)
    return replace(box, kind="op", has_limits=is_display and not is_integral)


def _in_alphabet(char: str, alphabet: str, is_bold: bool) -> str:
    """A character's form in an alphabet, such as double-struck R, or itself if it has none."""
    name = SCRIPT_IN_NAME.sub("", unicodedata.name(char, ""))
    bold = "SANS-SERIF BOLD" if alphabet == "SANS-SERIF" else f"BOLD {alphabet}".strip()
    names = [f"MATHEMATICAL {bold} {name}"] if is_bold else []
    if alphabet:
        # Some letters were in Unicode earlier, and have no MATHEMATICAL in their names.
        older = alphabet.replace("FRAKTUR", "BLACK-LETTER")
        names += [f"MATHEMATICAL {alphabet} {name}", f"{older} {name}"]
    if (alphabet, char) == ("ITALIC", "h"):
        names.append("PLANCK CONSTANT")
    for each in names:
        with suppress(KeyError):
            return unicodedata.lookup(each)
    return char


def _glyph_box(glyph: Any, style: Style) -> Box:
    unit = style.scale / _em()
    left, right, bottom, top = (edge * unit for edge in glyph.bbox)
    drawing = glyph.svgpath(scale_factor=style.scale * OUTLINE_EM / glyph.DFLT_SIZE_PT)
    if drawing is None:
        return Box(glyph.advance() * unit)
    path = "".join(part.get("d") for part in drawing.iter("path"))
    outline = Outline(path, style.colour, left, right, bottom, top)
    lean = (_font().math.italicsCorrection.getvalue(glyph.index) or 0) * unit
    return Box(glyph.advance() * unit, top, -bottom, ((0, 0, outline),), italic_correction=lean)


def _system_text(words: str, style: Style) -> Box:
    """The box of words that the maths font lacks.

    Qt chooses a font, and does the shaping and the bidirectional ordering.
    """
    if not isinstance(QGuiApplication.instance(), QGuiApplication):
        # Fonts need a GUI application. Without one, the formula is only being checked, so estimate.
        return Box(len(words) * style.scale, style.scale)
    font = font_of(FAMILY, TRACED_AT, style.is_bold)
    layout = QTextLayout(words, font)
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    traced = QPainterPath()
    for run in line.glyphRuns():
        for index, position in zip(run.glyphIndexes(), run.positions(), strict=True):
            if not index:
                raise FormulaError(f"no font on this computer can show {words!r}")
            glyph = run.rawFont().pathForGlyph(index)
            traced.addPath(glyph.translated(position.x(), position.y() - line.ascent()))
    unit = style.scale * SYSTEM_TEXT_SCALE / TRACED_AT
    ink = traced.boundingRect()
    if ink.isEmpty() and words.isprintable() and words.strip():
        raise FormulaError(f"{words!r} has no outline to draw")
    edges = (edge * unit for edge in (ink.left(), ink.right(), -ink.bottom(), -ink.top()))
    outline = Outline(_svg_path(traced, unit * OUTLINE_EM), style.colour, *edges)
    # Spaces at the end are not in the line's own width.
    width = metrics_of(FAMILY, TRACED_AT, style.is_bold).horizontalAdvance(words) * unit
    return Box(width, outline.top, -outline.bottom, ((0, 0, outline),))


def _svg_path(path: QPainterPath, scale: float) -> str:
    steps = []
    for element in map(path.elementAt, range(path.elementCount())):
        verb = "M" if element.isMoveTo() else "L" if element.isLineTo() else ""
        x, y = element.x * scale, element.y * scale
        steps.append(f"{'C' if element.isCurveTo() else verb} {x:.3f} {y:.3f}")
    return " ".join(steps)
