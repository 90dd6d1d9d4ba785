"""TeX's rules for rows, scripts, fractions, roots, accents and brackets."""

from collections.abc import Sequence
from dataclasses import replace

from linearlens.gui.painting.maths.boxes import (
    DISPLAY,
    SCRIPT,
    Box,
    Kind,
    Style,
    combined,
    polygon,
    rule,
    side_by_side,
    space,
    stacked,
)
from linearlens.gui.painting.maths.glyphs import character, constant, on_axis, stretched

# TeX's table of the space between atoms, in eighteenths of an em. The row is the left atom's kind,
# and the column is the right one's. A minus sign marks a space that is left out in scripts.
KINDS: tuple[Kind, ...] = ("ord", "op", "bin", "rel", "open", "close", "punct", "inner")
SPACING = {
    "ord": (0, 3, -4, -5, 0, 0, 0, -3),
    "op": (3, 3, 0, -5, 0, 0, 0, -3),
    "bin": (-4, -4, 0, 0, -4, 0, 0, -4),
    "rel": (-5, -5, 0, 0, -5, 0, 0, -5),
    "open": (0, 0, 0, 0, 0, 0, 0, 0),
    "close": (0, 3, -4, -5, 0, 0, 0, -3),
    "punct": (-3, -3, 0, -3, -3, -3, -3, -3),
    "inner": (-3, 3, -4, -5, -3, 0, -3, -3),
}
# The space beside a fraction, and in place of the bracket of `\left.`.
NULL_DELIMITER = 0.12
# TeX's least distances from the baseline to those of a numerator and a denominator.
DISPLAY_FRACTION_SHIFTS = 0.68, 0.69
SMALL_FRACTION_SHIFTS = 0.39, 0.35
# The font's tall brackets have too little space of their own at each side.
TALL_BRACKET = 1.25
TALL_BRACKET_MARGIN = 0.05
# A bracket covers at least this share of its contents' height, and is at most so many ems shorter.
DELIMITER_SHARE = 0.95
DELIMITER_SHORTFALL = 0.5


def row(atoms: Sequence[Box], style: Style) -> Box:
    """A box of atoms side by side, each as far from the last as their kinds require."""
    if len(atoms) == 1:
        return replace(atoms[0], kind="ord", has_limits=False)
    kinds = iter(_kinds_in_context([atom.kind for atom in atoms if atom.kind != "space"]))
    boxes = []
    last: Kind | None = None
    for atom in atoms:
        if atom.kind != "space":
            kind = next(kinds)
            gap = SPACING[last][KINDS.index(kind)] if last else 0
            if gap > 0 or (gap and style.level < SCRIPT):
                boxes.append(space(abs(gap) / 18 * style.scale))
            last = kind
        boxes.append(atom)
    return side_by_side(*boxes)


def _kinds_in_context(kinds: list[Kind]) -> list[Kind]:
    """Change "bin" to "ord" for each sign that lacks an operand on one side, as in -1."""
    for index, kind in enumerate(kinds):
        before = kinds[index - 1] if index else "open"
        after = kinds[index + 1] if index + 1 < len(kinds) else "close"
        has_left = before in ("ord", "close", "inner")
        if kind == "bin" and (not has_left or after in ("rel", "close", "punct")):
            kinds[index] = "ord"
    return kinds


def with_scripts(base: Box, sub: Box | None, sup: Box | None, style: Style) -> Box:
    if base.has_limits:
        return with_limits(base, sub, sup, style)
    up = constant("superscriptShiftUpCramped" if style.is_cramped else "superscriptShiftUp", style)
    down = constant("subscriptShiftDown", style)
    if not base.is_character:
        up = max(up, base.ascent - constant("superscriptBaselineDropMax", style))
        down = max(down, base.descent + constant("subscriptBaselineDropMin", style))
    if sup:
        up = max(up, sup.descent + constant("superscriptBottomMin", style))
    if sub:
        down = max(down, sub.ascent - constant("subscriptTopMax", style))
    if sup and sub:
        gap = (up - sup.descent) - (sub.ascent - down)
        lacking = max(0.0, constant("subSuperscriptGapMin", style) - gap)
        highest = constant("superscriptBottomMaxWithSubscript", style)
        lift = min(lacking, max(0.0, highest - (up - sup.descent)))
        up += lift
        down += lacking - lift
    placed = [(0.0, 0.0, base)]
    if sup:
        placed.append((base.width, up, sup))
    if sub:
        placed.append((base.width - base.italic_correction, -down, sub))
    width = max(x + box.width for x, _, box in placed) + constant("spaceAfterScript", style)
    return combined(width, *placed, kind=base.kind)


def with_limits(base: Box, under: Box | None, over: Box | None, style: Style) -> Box:
    raised = [(0.0, base)]
    if over:
        gap = constant("upperLimitGapMin", style) + over.descent
        raised.append((base.ascent + max(gap, 0.2 * style.scale), over))
    if under:
        gap = constant("lowerLimitGapMin", style) + under.ascent
        raised.append((-base.descent - max(gap, 0.6 * style.scale), under))
    return stacked(*raised, kind=base.kind)


def fraction(top: Box, bottom: Box, style: Style, has_bar: bool = True) -> Box:
    display = "DisplayStyle" if style.level == DISPLAY else ""
    axis = constant("axisHeight", style)
    thickness = constant("fractionRuleThickness", style)
    clearance = thickness / 2 + constant(
        "fractionNumDisplayStyleGapMin" if display else "fractionNumeratorGapMin", style
    )
    up, down = DISPLAY_FRACTION_SHIFTS if display else SMALL_FRACTION_SHIFTS
    up = max(up * style.scale, axis + clearance + top.descent)
    down = max(down * style.scale, bottom.ascent + clearance - axis)
    raised = [(up, top), (-down, bottom)]
    if not has_bar:
        # Make it as tall as with digits, so that all binomials have brackets of one size.
        return stacked(*raised, (up, Box(ascent=0.7 * style.in_fraction.scale)))
    bar = rule(max(top.width, bottom.width), thickness, style.colour)
    margin = space(NULL_DELIMITER * style.scale)
    return side_by_side(margin, stacked(*raised, (axis - thickness / 2, bar)), margin)


def root(body: Box, degree: Box | None, style: Style) -> Box:
    display = "DisplayStyle" if style.level == DISPLAY else ""
    gap = constant(f"radical{display}VerticalGap", style)
    thickness = constant("radicalRuleThickness", style)
    needed = body.height + gap + thickness
    sign = stretched("√", needed, style)
    top = body.ascent + gap + thickness + max(0.0, sign.height - needed) / 2
    placed = []
    x = 0.0
    if degree:
        x = max(0.0, degree.width + constant("radicalKernAfterDegree", style))
        placed.append((0.0, top - 0.4 * sign.height + degree.descent, degree))
    placed.append((x, top - sign.ascent, sign))
    x += sign.width
    placed += [(x, 0.0, body), (x, top - thickness, rule(body.width, thickness, style.colour))]
    return combined(x + body.width, *placed)


def accented(base: Box, accent: str, style: Style) -> Box:
    mark = character(accent, style)
    middle = base.width / 2 if base.accent_x is None else base.accent_x
    x = middle - (mark.width / 2 if mark.accent_x is None else mark.accent_x)
    y = max(0.0, base.ascent - constant("accentBaseHeight", style))
    ascent = max(base.ascent, y + mark.ascent)
    return replace(base, ascent=ascent, contents=((0, 0, base), (x, y, mark)))


def spanned(base: Box, char: str, is_over: bool, style: Style) -> Box:
    """The base with a brace, an arrow or a wide accent over or under it.

    With no character, the mark is a straight line.
    """
    if char:
        mark = stretched(char, base.width * (0.8 if char in "\u0302\u0303" else 1), style, False)
    else:
        mark = rule(base.width, constant("overbarRuleThickness", style), style.colour)
    gap = 0.1 * style.scale
    y = base.ascent + gap + mark.descent if is_over else -base.descent - gap - mark.ascent
    return stacked((0.0, base), (y, mark))


def delimiter(char: str, height: float, style: Style, kind: Kind) -> Box:
    r"""A bracket of this height or, with no character, the blank space of `\left.`."""
    if not char:
        return Box(NULL_DELIMITER * style.scale, kind=kind)
    margin = space(TALL_BRACKET_MARGIN * style.scale * (height > TALL_BRACKET * style.scale))
    bracket = on_axis(stretched(char, height, style), style)
    return replace(side_by_side(margin, bracket, margin), kind=kind)


def height_to_enclose(atoms: Sequence[Box], style: Style) -> float:
    axis = constant("axisHeight", style)
    half = max((max(atom.ascent - axis, atom.descent + axis) for atom in atoms), default=0)
    return max(2 * half * DELIMITER_SHARE, 2 * half - DELIMITER_SHORTFALL)


def bracketed(left: str, atoms: Sequence[Box], right: str, style: Style) -> Box:
    height = height_to_enclose(atoms, style)
    opening = delimiter(left, height, style, "open")
    closing = delimiter(right, height, style, "close")
    return replace(row([opening, *atoms, closing], style), kind="inner")


def framed(body: Box, style: Style, edge: str | None, fill: str | None = None) -> Box:
    pad = 0.3 * style.scale
    line = 0.05 * style.scale
    width, height = body.width + 2 * pad, body.height + 2 * pad
    bottom = -body.descent - pad
    placed = [(0.0, bottom, rule(width, height, fill))] if fill else []
    if edge:
        placed += [(0.0, y, rule(width, line, edge)) for y in (bottom, bottom + height - line)]
        placed += [(x, bottom, rule(line, height, edge)) for x in (0.0, width - line)]
    return combined(width, *placed, (pad, 0.0, body))


def struck_out(body: Box, start: float, end: float, style: Style) -> Box:
    """The body crossed by a line, whose ends are at these shares of its height."""
    reach = 0.1 * style.scale
    half = 0.035 * style.scale
    left, right = (-body.descent - reach + at * (body.height + 2 * reach) for at in (start, end))
    corners = [(0, left - half), (body.width, right - half), (body.width, right + half)]
    line = polygon([*corners, (0, left + half)], style.colour)
    return combined(body.width, (0, 0, body), (0, 0, line))
