"""Matrices, cases and aligned equations."""

from dataclasses import dataclass, field
from itertools import accumulate, cycle
from typing import NamedTuple

from linearlens.gui.painting.maths.boxes import (
    DISPLAY,
    SCRIPT,
    TEXT,
    Box,
    Style,
    combined,
    rule,
)
from linearlens.gui.painting.maths.glyphs import on_axis
from linearlens.gui.painting.maths.layout import bracketed

# The least height of a row above and below its baseline, in ems.
ROW_ASCENT = 0.84
ROW_DESCENT = 0.36
LINE_THICKNESS = 0.045
SHARE_AT_LEFT = {"l": 0.0, "c": 0.5, "r": 1.0}


class Environment(NamedTuple):
    """The layout of a TeX environment.

    `columns` is as in an array, such as `cc|l`, and `gaps` are the spaces after columns. Both
    repeat if there are more columns. `left` and `right` are the brackets.
    """

    columns: str = "c"
    gaps: tuple[float, ...] = (1.0,)
    level: int = TEXT
    left: str = ""
    right: str = ""
    row_gap: float = 0.0
    margin: float = 0.0


ALIGNED = Environment("rl", (0.0, 1.5), DISPLAY, row_gap=0.3)
GATHERED = Environment(level=DISPLAY, row_gap=0.3)
ENVIRONMENTS = {
    "matrix": Environment(),
    "pmatrix": Environment(left="(", right=")"),
    "bmatrix": Environment(left="[", right="]"),
    "Bmatrix": Environment(left="{", right="}"),
    "vmatrix": Environment(left="|", right="|", margin=0.1),
    "Vmatrix": Environment(left="‖", right="‖", margin=0.1),
    "smallmatrix": Environment(gaps=(0.4,), level=SCRIPT, margin=0.15),
    "subarray": Environment(level=SCRIPT),
    "array": Environment(margin=0.4),
    "cases": Environment("l", left="{", row_gap=0.2, margin=0.1),
    "dcases": Environment("l", level=DISPLAY, left="{", row_gap=0.2, margin=0.1),
    "rcases": Environment("l", right="}", row_gap=0.2, margin=0.1),
    "eqnarray": Environment("rcl", (0.3,), DISPLAY, row_gap=0.3),
    **dict.fromkeys(("aligned", "align", "split"), ALIGNED),
    **dict.fromkeys(("gathered", "gather", "equation", "multline"), GATHERED),
}


@dataclass
class Row:
    cells: list[Box] = field(default_factory=list)
    has_line_above: bool = False
    gap_below: float = 0.0


def table(rows: list[Row], environment: Environment, style: Style) -> Box:
    """The box of a table, centred on the axis.

    A last row with no cells stands for a line under the table.
    """
    scale = style.scale
    count = max(len(each.cells) for each in rows)
    widths = [
        max(each.cells[column].width for each in rows if column < len(each.cells))
        for column in range(count)
    ]
    gaps = [gap * scale for gap, _ in zip(cycle(environment.gaps), widths)]
    margin = environment.margin * scale
    lefts = list(accumulate(map(sum, zip(widths, gaps, strict=True)), initial=margin))
    width = lefts[-1] - sum(gaps[-1:]) + margin
    thickness = LINE_THICKNESS * scale
    # Small rows, as under a sum, are packed tightly.
    strut = scale if environment.level < SCRIPT else 0.5 * scale
    placed = []
    y = 0.0
    for index, each in enumerate(rows):
        if each.has_line_above:
            placed.append((0.0, y - thickness / 2, rule(width, thickness, style.colour)))
        if not each.cells:
            continue
        y -= environment.row_gap * scale * (index > 0)
        y -= max(ROW_ASCENT * strut, *(cell.ascent + 0.06 * scale for cell in each.cells))
        alignments = cycle(environment.columns.replace("|", ""))
        for cell, left, column, letter in zip(each.cells, lefts, widths, alignments, strict=False):
            placed.append((left + (column - cell.width) * SHARE_AT_LEFT[letter], y, cell))
        y -= max(ROW_DESCENT * strut, *(cell.descent + 0.06 * scale for cell in each.cells))
        y -= each.gap_below
    column = 0
    for letter in environment.columns:
        if letter != "|":
            column += 1
        elif column <= count:
            x = 0 if not column else width if column == count else lefts[column] - gaps[0] / 2
            placed.append((x - thickness / 2, y, rule(thickness, -y, style.colour)))
    body = combined(width, *placed, (0, 0, Box(descent=-y)))
    body = on_axis(body, style)
    if environment.left or environment.right:
        return bracketed(environment.left, [body], environment.right, style)
    return body
