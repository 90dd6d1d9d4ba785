"""The boxes that a formula is made of. Lengths are in ems of its text size, and y points up."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

# TeX's classes of atom, which decide the gaps between atoms. A "space" is ignored in deciding them.
Kind: TypeAlias = Literal["ord", "op", "bin", "rel", "open", "close", "punct", "inner", "space"]

# TeX's four style levels, and the text size of each.
DISPLAY, TEXT, SCRIPT, SCRIPT_SCRIPT = range(4)
SCALES = (1.0, 1.0, 0.72, 0.56)
# The number of SVG units in an em.
OUTLINE_EM = 20
# The size limits of a formula. No slide could show more, and its picture would fill the memory.
WIDEST = 300
TALLEST = 40


class FormulaError(Exception):
    """The error for a formula that cannot be typeset. Its message names the part at fault."""


def check_size(width: float, height: float) -> None:
    if width > WIDEST or height > TALLEST:
        raise FormulaError(f"it is more than {WIDEST}em wide or {TALLEST}em tall")


@dataclass(frozen=True)
class Style:
    """The size and font of a part of a formula.

    `alphabet` is a Unicode name, such as DOUBLE-STRUCK. In a cramped style, superscripts sit low.
    """

    level: int = TEXT
    is_cramped: bool = False
    alphabet: str | None = None
    is_bold: bool = False
    colour: str = "black"
    size: float = 1.0

    @property
    def scale(self) -> float:
        return SCALES[self.level] * self.size

    @property
    def cramped(self) -> "Style":
        return replace(self, is_cramped=True)

    @property
    def script(self) -> "Style":
        return replace(self, level=SCRIPT if self.level < SCRIPT else SCRIPT_SCRIPT)

    @property
    def in_fraction(self) -> "Style":
        return replace(self, level=min(self.level + 1, SCRIPT_SCRIPT))


class Outline(NamedTuple):
    """An SVG path, and the bounds of its ink."""

    path: str
    colour: str
    left: float
    right: float
    bottom: float
    top: float


@dataclass(frozen=True)
class Box:
    """A typeset part of a formula.

    `contents` are (x, y, part) triples, measured from the left end of the box's baseline.
    """

    width: float = 0.0
    ascent: float = 0.0
    descent: float = 0.0
    contents: tuple[tuple[float, float, "Box | Outline"], ...] = ()
    kind: Kind = "ord"
    # How far a slanted glyph overhangs at the top right. A subscript moves left by this much.
    italic_correction: float = 0.0
    # Where an accent is centred, if not over the middle.
    accent_x: float | None = None
    # Whether it is a single character, whose height does not affect where its scripts go.
    is_character: bool = False
    # Whether its scripts go under and over it, like the limits of a sum.
    has_limits: bool = False

    @property
    def height(self) -> float:
        return self.ascent + self.descent

    def outlines(self, x: float = 0.0, y: float = 0.0) -> Iterator[tuple[float, float, Outline]]:
        """Every outline in the box and the boxes within it, with its position."""
        for across, up, part in self.contents:
            if isinstance(part, Box):
                yield from part.outlines(x + across, y + up)
            else:
                yield x + across, y + up, part


def combined(width: float, *placed: tuple[float, float, Box], kind: Kind = "ord") -> Box:
    """A box as tall as the boxes in it, each given with its x and y."""
    ascent = max((y + box.ascent for _, y, box in placed), default=0.0)
    descent = max((box.descent - y for _, y, box in placed), default=0.0)
    return Box(width, ascent, descent, placed, kind)


def side_by_side(*boxes: Box) -> Box:
    placed = []
    x = 0.0
    for box in boxes:
        placed.append((x, 0.0, box))
        x += box.width
    return combined(x, *placed)


def stacked(*raised: tuple[float, Box], kind: Kind = "ord") -> Box:
    """A box of other boxes, centred horizontally. Each is given with its y."""
    width = max(box.width for _, box in raised)
    return combined(width, *(((width - box.width) / 2, y, box) for y, box in raised), kind=kind)


def space(width: float) -> Box:
    return Box(width, kind="space")


def polygon(corners: list[tuple[float, float]], colour: str) -> Box:
    points = " L ".join(f"{x * OUTLINE_EM:.3f} {-y * OUTLINE_EM:.3f}" for x, y in corners)
    xs, ys = zip(*corners, strict=True)
    outline = Outline(f"M {points} Z", colour, min(xs), max(xs), min(ys), max(ys))
    return Box(max(xs), max(ys), -min(ys), ((0, 0, outline),))


def rule(width: float, height: float, colour: str) -> Box:
    """A filled rectangle that stands on the baseline."""
    return polygon([(0, 0), (width, 0), (width, height), (0, height)], colour)
