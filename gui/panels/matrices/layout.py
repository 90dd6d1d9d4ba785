"""Where the matrices go. Lengths here are at scale 1, and the board multiplies them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeAlias

from PySide6.QtCore import QRectF

from linearlens.gui.theme import Look
from linearlens.gui.widgets.canvas import class_label_width, text_width

ROW, HEAD, BRACKET, SIGN, CELL_PAD, GAP, TEXT_LINE = 19, 21, 3, 15, 7, 7, 20
PIXEL, ARROW, WIDEST_NAMES, BETWEEN = 30, 26, 84, 22
LARGEST_ZOOM_TENTHS = 26
# From these widths a line of working needs no second line.
ONE_LINE_FROM = {"sum": 560, "loss": 800, "result": 560}
# The parts that give way, in turn, when there is no room for all.
GIVING_WAY = ("result", "after", "gradient", "loss", "picture")
# What each equation is made of, from the left: class names, matrices and signs.
EQUATIONS = {
    "forward": ("names", "W", "x", "+", "b", "=", "s"),
    "gradient": ("names", "dW", "db"),
    "after": ("names", "W_next", "b_next"),
}
WIDE = ("W", "dW", "W_next")
# A matrix's name, and a row and a column in it.
Cell: TypeAlias = tuple[str, int, int]
Texts: TypeAlias = dict[str, list[list[str]]]


class Content(NamedTuple):
    """All that the layout depends on. `cells` is the width of a cell of each matrix."""

    classes: int
    inputs: int
    picture: tuple[int, int]
    names: float
    cells: dict[str, float]
    loss_lines: int
    parts: tuple[str, ...]


class Plan(NamedTuple):
    """`classes` and `inputs` are how many fit at once. `places` has the parts that fit."""

    zoom: float
    classes: int
    inputs: int
    places: dict[str, QRectF]
    widths: dict[str, float]


def cell_widths(texts: Texts) -> dict[str, float]:
    look = Look()
    return {
        name: max(text_width(look, text) for row in [*rows, ["000"]] for text in row) + CELL_PAD
        for name, rows in texts.items()
    }


def names_width(names: Sequence[str]) -> float:
    return min(WIDEST_NAMES, max(class_label_width(Look(), name) for name in names)) + 3


def window(count: int, shown: int, around: int) -> range:
    """The page of `shown` indices that holds `around`."""
    first = min(around // shown * shown, count - shown)
    return range(first, first + shown)


def plan_for(content: Content, width: float, height: float) -> Plan:
    """Everything, as large as fits. Failing that, fewer inputs, then parts, then classes."""
    classes, inputs, parts = content.classes, content.inputs, list(content.parts)
    while inputs > 1 and _widest(content, inputs, ["forward"]) > width:
        inputs -= 1
    parts = [
        p
        for p in parts
        if p not in EQUATIONS or p == "forward" or _widest(content, inputs, [p]) <= width
    ]
    tallest = max(classes, int((height * 0.45 - HEAD) / ROW))
    inputs = min(inputs, max(4, tallest))
    while True:
        for tenths in range(LARGEST_ZOOM_TENTHS, 9, -1):
            zoom = tenths / 10
            places = _placed(content, classes, inputs, parts, width / zoom, height / zoom)
            if places:
                return Plan(zoom, classes, inputs, places, _widths(content, inputs))
        if spare := next((part for part in GIVING_WAY if part in parts), None):
            parts.remove(spare)
        elif (rows := max(classes, inputs) - 1) > 0:
            classes, inputs = min(classes, rows), min(inputs, rows)
        else:
            places = {"forward": QRectF(0, 0, width, height)}
            return Plan(1.0, 1, 1, places, _widths(content, 1))


def _widths(content: Content, inputs: int) -> dict[str, float]:
    widths = {
        name: cell * (inputs if name in WIDE else 1) + 2 * BRACKET + 3
        for name, cell in content.cells.items()
    }
    # Room for the heading over a single column.
    widths["db"] = max(widths["db"], 50)
    return widths | {"names": content.names, "+": SIGN, "=": SIGN}


def _widest(content: Content, inputs: int, equations: Collection[str]) -> float:
    widths = _widths(content, inputs)
    return max(sum(widths[item] for item in EQUATIONS[each]) for each in equations)


def _placed(
    content: Content, classes: int, inputs: int, parts: list[str], width: float, height: float
) -> dict[str, QRectF] | None:
    sizes = {part: (_widest(content, inputs, [part]), HEAD + ROW * classes) for part in EQUATIONS}
    sizes["forward"] = sizes["forward"][0], HEAD + ROW * max(classes, inputs)
    down, across = content.picture
    sizes["picture"] = (across * PIXEL + ARROW + PIXEL, HEAD + max(down * PIXEL, inputs * ROW))
    if sizes["picture"][0] + BETWEEN + sizes["forward"][0] > width:
        sizes["picture"] = ((across + inputs) * PIXEL + ARROW, down * PIXEL)
    for part, enough in ONE_LINE_FROM.items():
        lines = (content.loss_lines if part == "loss" else 1) + (width < enough)
        sizes[part] = (width, lines * TEXT_LINE + 5)
    rows: list[list[str]] = []
    for part in parts:
        if rows and sum(sizes[each][0] + BETWEEN for each in rows[-1]) + sizes[part][0] <= width:
            rows[-1].append(part)
        else:
            rows.append([part])
    heights = [max(sizes[part][1] for part in row) for row in rows]
    spare = height - sum(heights) - GAP * (len(rows) - 1) / 2
    if spare < 0 or any(sizes[part][0] > width for part in parts):
        return None
    gap = min(2 * GAP, GAP / 2 + spare / (len(rows) + 1))
    places, top = {}, (height - sum(heights) - gap * (len(rows) - 1)) / 2
    for row, tall in zip(rows, heights, strict=True):
        left = (width + BETWEEN - sum(sizes[part][0] + BETWEEN for part in row)) / 2
        for part in row:
            places[part] = QRectF(left, top, sizes[part][0], tall)
            left += sizes[part][0] + BETWEEN
        top += tall + gap
    return places
