"""Where the matrices go. Lengths here are at scale 1, and the figure multiplies them."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from PySide6.QtCore import QRectF, QSizeF

from linearlens.engine.explain.arithmetic import Line
from linearlens.gui.painting.canvas import class_label_width
from linearlens.gui.theme.look import Look

ROW = 19
HEADING_HEIGHT = 20
BRACKET = 3
SIGN_WIDTH = 14
CELL_PAD = 7
GAP = 4
TEXT_LINE = 19
PIXEL_CELL_SIZE = 33
ARROW = 26
WIDEST_NAMES = 84
PART_GAP = 22
LARGEST_ZOOM_TENTHS = 26
# A line's width is estimated from its characters, and rounded up so that it seldom changes.
CHARACTER = 6.8
ROUND_UP_TO_CHARACTERS = 8
LOSS_EXTRA_HEIGHT = 12
# A part is an equation, the input picture, or some lines of working. "sum" works out a score,
# "chain" is the chain rule, "errors" is db × x = dW, "after" is the next weights, and "result" is
# the example's loss under them. Parts are dropped in this order when they do not all fit.
DROP_ORDER = ("result", "after", "gradient", "errors", "loss", "picture", "sum", "chain")
# Optional parts that are dropped straight away if they are wider than the panel.
SPARE_MATRICES = ("gradient", "errors", "after")
TIMES_X = "× x ="
# The least widths, where a heading needs more than the numbers do.
HEADINGS = {"dW": 104, "db": 52, "W_next": 60}
# What each equation is made of, from the left: class names, matrices and signs.
EQUATIONS = {
    "forward": ("names", "W", "x", "+", "b", "=", "s"),
    "input": ("x",),
    "product": ("names", "W", "x", "+", "b"),
    "scores": ("=", "s", "names"),
    "gradient": ("names", "dW", "db"),
    "errors": ("names", "db", TIMES_X, "dW"),
    "after": ("names", "W_next", "b_next"),
}
# The matrices that have a column for each input.
WIDE = ("W", "dW", "W_next")
# A matrix's name, and a row and a column in it.
Cell: TypeAlias = tuple[str, int, int]
Columns: TypeAlias = dict[str, tuple[float, ...]]
Texts: TypeAlias = dict[str, list[list[str]]]


class MatrixSizes(NamedTuple):
    """Everything that the layout depends on.

    `picture` is the image's rows and columns, and `names` is the width of the class names. `cells`
    has the widths of each matrix's columns, and `lengths` those of each part's lines of working.
    """

    classes: int
    inputs: int
    picture: tuple[int, int]
    names: float
    cells: Columns
    lengths: Columns
    parts: tuple[str, ...]


class MatrixLayout(NamedTuple):
    """Where the matrices go.

    `classes` and `inputs` are how many fit at once. `parts` are those that fit.
    """

    zoom: float
    classes: int
    inputs: int
    places: dict[str, QRectF]
    widths: dict[str, float]
    cells: Columns
    parts: tuple[str, ...]


def cell_widths(texts: Texts) -> Columns:
    look = Look()
    return {
        name: tuple(
            max(look.text_width(text) for text in (*column, "00")) + CELL_PAD
            for column in zip(*rows, strict=True)
        )
        for name, rows in texts.items()
    }


def line_length(line: Line) -> float:
    """A line's rough width if it does not wrap.

    A typeset formula is taken to have half as many characters as its TeX source.
    """
    count = len(f"{line.title}  {' '.join(line.worked or ())}{line.remark}") + len(line.formula) / 2
    return math.ceil(count / ROUND_UP_TO_CHARACTERS) * ROUND_UP_TO_CHARACTERS * CHARACTER


def widest(new: Columns, old: Columns) -> Columns:
    """Each column's larger width, so that columns do not shrink as the numbers change."""
    return {
        name: tuple(map(max, each, old[name])) if len(each) == len(old[name]) else each
        for name, each in new.items()
    }


def names_width(names: Sequence[str]) -> float:
    return min(WIDEST_NAMES, max(class_label_width(Look(), name) for name in names)) + 3


def plan_for(content: MatrixSizes, width: float, height: float) -> MatrixLayout:
    """The largest layout that fits.

    The inputs are first limited to suit the space. If nothing fits, parts are dropped in
    `DROP_ORDER`, and then fewer classes and inputs are shown.
    """
    classes = content.classes
    inputs = min(content.inputs, max(4, classes, int((height * 0.45 - HEADING_HEIGHT) / ROW)))
    while inputs > 1 and _width_of("product", _widths(content, inputs)) > width:
        inputs -= 1
    widths = _widths(content, inputs)
    parts = [p for p in content.parts if p not in SPARE_MATRICES or _width_of(p, widths) <= width]
    while True:
        # The equation is broken over two lines only where it cannot fit on one at any size.
        broken = _width_of("forward", widths) > width
        pieces = ("product", "scores") if broken else ("forward",)
        order = [each for part in parts for each in (pieces if part == "forward" else (part,))]
        largest = LARGEST_ZOOM_TENTHS * (2 if order == ["picture"] else 1)
        for tenths in range(largest, 9, -1):
            zoom = tenths / 10
            sizes = _sizes(content, widths, (classes, inputs), width / zoom)
            if places := _placed(
                {part: sizes[part] for part in order}, width / zoom, height / zoom
            ):
                return MatrixLayout(
                    zoom, classes, inputs, places, widths, content.cells, tuple(parts)
                )
        if spare := next((part for part in DROP_ORDER if part in parts), None):
            parts.remove(spare)
        elif (rows := max(classes, inputs) - 1) > 0:
            classes = min(classes, rows)
            inputs = min(inputs, rows)
            widths = _widths(content, inputs)
        else:
            return MatrixLayout(1.0, 1, 1, {}, widths, content.cells, ())


def _widths(content: MatrixSizes, inputs: int) -> dict[str, float]:
    """The width of each item of an equation, when this many inputs are shown."""
    widths = {
        name: max(sum(sorted(columns)[-inputs:]) + 2 * BRACKET + 4, HEADINGS.get(name, 0))
        for name, columns in content.cells.items()
    }
    return widths | {
        "names": content.names,
        "+": SIGN_WIDTH,
        "=": SIGN_WIDTH,
        TIMES_X: 3 * SIGN_WIDTH,
    }


def _width_of(equation: str, widths: dict[str, float]) -> float:
    return sum(widths[item] for item in EQUATIONS[equation])


def _sizes(
    content: MatrixSizes, widths: dict[str, float], shown: tuple[int, int], width: float
) -> dict[str, QSizeF]:
    classes, inputs = shown
    sizes = {
        part: QSizeF(
            _width_of(part, widths),
            HEADING_HEIGHT + ROW * (max(shown) if "x" in items else classes),
        )
        for part, items in EQUATIONS.items()
    }
    down, across = content.picture
    sizes["picture"] = QSizeF(
        (across + 1) * PIXEL_CELL_SIZE + ARROW,
        HEADING_HEIGHT + max(down * PIXEL_CELL_SIZE, inputs * ROW),
    )
    beside = next((sizes[part] for part in ("forward", "input") if part in content.parts), None)
    if beside is None:
        sizes["picture"] = QSizeF(across * PIXEL_CELL_SIZE, down * PIXEL_CELL_SIZE)
    elif sizes["picture"].width() + PART_GAP + beside.width() > width:
        sizes["picture"] = QSizeF(
            (across + inputs) * PIXEL_CELL_SIZE + ARROW, down * PIXEL_CELL_SIZE
        )
    for part, lengths in content.lengths.items():
        lines = sum(math.ceil(length / width) for length in lengths)
        sizes[part] = QSizeF(width, lines * TEXT_LINE + 2 + LOSS_EXTRA_HEIGHT * (part == "loss"))
    return sizes


def _placed(sizes: dict[str, QSizeF], width: float, height: float) -> dict[str, QRectF] | None:
    """Place the parts in centred rows, wrapping like text. None if they do not fit."""
    rows: list[list[str]] = []

    def width_of(row: list[str]) -> float:
        return sum(sizes[part].width() + PART_GAP for part in row) - PART_GAP

    for part in sizes:
        if rows and width_of([*rows[-1], part]) <= width:
            rows[-1].append(part)
        else:
            rows.append([part])
    heights = [max(sizes[part].height() for part in row) for row in rows]
    spare = height - sum(heights) - GAP * len(rows)
    if spare < 0 or any(size.width() > width for size in sizes.values()):
        return None
    gap = min(4 * GAP, GAP + spare / (len(rows) + 1))
    places = {}
    top = (height - sum(heights) - gap * (len(rows) - 1)) / 2
    for row, tall in zip(rows, heights, strict=True):
        left = (width - width_of(row)) / 2
        for part in row:
            places[part] = QRectF(left, top, sizes[part].width(), tall)
            left += sizes[part].width() + PART_GAP
        top += tall + gap
    return places
