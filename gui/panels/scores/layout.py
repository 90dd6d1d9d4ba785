"""How many examples and classes fit, how large the type can be, and where each cell goes."""

from dataclasses import dataclass, replace
from itertools import accumulate

from PySide6.QtCore import QRectF, QSize

from linearlens.engine.explain.score_table import FEW_CLASSES, ScoreSheet, TableForm
from linearlens.gui.painting.canvas import class_label_width
from linearlens.gui.theme.look import Look, TextSize
from linearlens.gui.widgets.zoom import WIDE_STEPS, grown, most_zoom

# Lengths are in pixels at scale 1.
ROW = 14.5
ROOMY_ROW = 24
LOSS_ROW = 18
LINE = 18
HEADING = 14
PICTURE = 28
SIDE = 92
KEY_MARK = 14
MARK = 8
CELL_GAP = 5
COLUMN_GAP = 3
# Numbers longer than this, such as 1.137e16, need a wider side column.
SHORT_FIGURE = 5
WIDE_SIDE = 136
LEAST_WIDTH_WITH_SIDE = 490
SIDE_FIGURE = 90
WANTED_COLUMNS = 5
LEAST_COLUMNS = 3
# The width that a worked example's column reaches after one training step. It is reserved from the
# start, so that the text size does not change.
STEPPED_COLUMN = 108
# Parts that would fit side by side are stacked if the type can then be this much larger.
WORTH_STACKING = 1.15
# The widest usual text of each part, so that columns keep still during play.
USUAL = {"score": "−0.000", "hinge": "0.000", "exp": "0.000", "p": "0.0000"}
SHORTER = {"score": "−0.00", "hinge": "0.00"}
# The widest that a class's name may be, and the space beside it for a class weight.
WIDEST_LABEL = 100
WEIGHT_SPACE = 16
# An example's picture is no larger than this, and leaves space beside it for a tick or a cross.
LARGEST_PICTURE = 110
BESIDE_PICTURE = 24


@dataclass(frozen=True)
class TableNeeds:
    """Everything that the table's layout depends on. Widths are at scale 1.

    `label` is the width of the column of class names. An example's column has several parts, such
    as its scores and its hinge terms, and `widths` has one for each. `noted` is whether a note must
    be shown, and `penalized` whether the regularization loss and the total are.
    """

    form: TableForm
    classes: int
    examples: int
    label: float
    widths: tuple[float, ...]
    noted: bool
    penalized: bool
    # Whether to say, if there is space, that scores can be edited.
    hinted: bool = False
    side: float = SIDE
    # Whether the picked example's sum is written out.
    worked: bool = True
    # Whether the picked example's column is highlighted.
    lights_pick: bool = True


def cell_size(classes: int) -> TextSize:
    return "body" if classes <= FEW_CLASSES else "small"


def label_width(names: list[str], form: TableForm, look: Look) -> float:
    plain = replace(look, scale=1.0)
    size = cell_size(len(names))
    key = KEY_MARK + plain.text_width("predicted", "small")
    widest = max(class_label_width(plain, name, size) for name in sorted(names, key=len)[-5:])
    return min(WIDEST_LABEL, max(key, widest + WEIGHT_SPACE * form.weighted)) + COLUMN_GAP


def part_widths(
    form: TableForm, look: Look, classes: int, brief: bool, sheet: ScoreSheet | None = None
) -> tuple[float, ...]:
    """The width of each part of an example's column, to fit typical numbers and `sheet`'s."""
    plain = replace(look, scale=1.0)
    size = cell_size(classes)
    widths = []
    usual = USUAL if classes <= FEW_CLASSES else USUAL | SHORTER
    for place, part in enumerate(form.parts):
        heading = plain.text_width("" if part == "score" else part, "small")
        width = max(heading, plain.text_width("0.00" if brief else usual[part], size)) + CELL_GAP
        if sheet is not None:
            cells = (text for line in sheet.lines for text in line.cells[place :: len(form.parts)])
            longest = plain.text_width(max(cells, key=len), size, bold=True)
            width = max(width, longest + (CELL_GAP + 2 if brief else 3))
        widths.append(width + MARK * (part == "score"))
    return tuple(widths)


class ScoresLayout:
    """How many rows and columns fit. `look` is the panel's, enlarged to fill the space.

    With few classes in a narrow panel, an example's parts are `stacked` under each other. `depth`
    is then the number of rows for each class.
    """

    def __init__(self, size: QSize, look: Look, needs: TableNeeds) -> None:
        self.size = size
        self.needs = needs
        self.footers = len(needs.form.losses) * (1 + needs.form.weighted)
        self._has_few_classes = needs.classes <= FEW_CLASSES
        self._least_columns = min(needs.examples, LEAST_COLUMNS)
        self.gap = COLUMN_GAP + CELL_GAP * (self._has_few_classes and len(needs.form.parts) > 2)
        self.column = sum(needs.widths) + self.gap
        # The height of everything except the classes' rows, the pictures and the written sum.
        self._fixed_height: float = self.footers * LOSS_ROW + HEADING
        self._choose_side(look)
        self._place_figures_and_note(size.height() / look.scale)
        self._choose_stacking(look)
        self.look = self._enlarged(look)
        self._count_rows_and_columns()

    @property
    def _width_beside_examples(self) -> float:
        return self.needs.label + self.needs.side * self.has_side

    def _choose_side(self, look: Look) -> None:
        """Put the overall losses in a column at the side, if the panel is wide and tall enough."""
        size = self.size
        needs = self.needs
        self.side_height = SIDE_FIGURE * len(needs.form.losses) + 2 * LINE * needs.penalized
        self.side_height += 3 * HEADING * needs.noted
        is_wide = size.width() >= max(LEAST_WIDTH_WITH_SIDE * look.scale, 1.5 * size.height())
        is_tall = size.height() / look.scale >= self.side_height + 2 * LINE
        remaining = size.width() / look.scale - needs.label - needs.side
        self.has_side = is_wide and is_tall and remaining >= self._least_columns * self.column

    def _place_figures_and_note(self, height: float) -> None:
        """Reserve space for the overall losses and the note.

        With no side column, the losses go below the table and the note above it.
        """
        needs = self.needs
        losses = len(needs.form.losses)
        is_tall = height >= self._fixed_height + PICTURE + 4 * LINE + min(needs.classes, 10) * ROW
        self.figure_lines = 0 if self.has_side else losses + (needs.penalized and is_tall)
        self._fixed_height += self.figure_lines * LINE
        least_height = needs.classes * ROW + self._fixed_height + PICTURE + (LINE + 1) * losses
        is_crowded = least_height > height
        is_hinted = needs.hinted and least_height + 5 * LINE < height
        has_note = (needs.noted or is_crowded or is_hinted) and not self.has_side
        self.note_height = HEADING * has_note
        self._fixed_height += self.note_height

    def _choose_stacking(self, look: Look) -> None:
        """Stack an example's parts if they do not fit side by side, or if it allows larger text."""
        size = self.size
        needs = self.needs
        form = needs.form
        least = self._least_columns
        rows = (needs.classes + form.weighted) * len(form.parts)
        stack_height = self._fixed_height + PICTURE + LINE + rows * ROW
        is_narrow = size.width() / look.scale - needs.label < least * self.column
        stack_fits = stack_height <= size.height() / look.scale
        self.stacked = self._has_few_classes and is_narrow and stack_fits
        if self._has_few_classes and len(form.parts) > 2 and not self.has_side:
            zoom_beside = most_zoom(look, size, needs.label + least * self.column, 1)
            stack_width = needs.label + least * STEPPED_COLUMN
            zoom_stacked = most_zoom(look, size, stack_width, 1.25 * stack_height)
            self.stacked |= zoom_stacked >= WORTH_STACKING * max(1, zoom_beside)
        self.depth = len(form.parts) if self.stacked else 1
        if self.stacked:
            self.column = max(needs.widths) + 2 * CELL_GAP
            self._fixed_height += form.weighted * len(form.losses) * (self.depth - 1) * ROW

    def _enlarged(self, look: Look) -> Look:
        """The largest look at which a comfortable table still fits."""
        needs = self.needs
        few = self._has_few_classes
        column = max(self.column, STEPPED_COLUMN * few)
        width = self._width_beside_examples + min(needs.examples, WANTED_COLUMNS) * column
        rows = min(needs.classes * self.depth, 20)
        height = self._fixed_height + 1.5 * PICTURE + rows * (ROW + 4 * few)
        height += 2.5 * LINE if needs.worked else 0
        height = max(height, self.has_side * self.side_height + 2 * LINE)
        return grown(look, self.size, width, height, WIDE_STEPS)

    def _count_rows_and_columns(self) -> None:
        needs = self.needs
        losses = len(needs.form.losses)
        free = self.size.height() / self.look.scale - self._fixed_height - PICTURE
        # The sum gives up its second line if every class can then be shown.
        just_fits = free - 2 * LINE < needs.classes * self.depth * ROW <= free - LINE
        is_one_line = (just_fits or free < 5 * ROW + LINE) and losses == 1
        self.sum_height = float(LINE * (1 if is_one_line else 2) + 2 * (losses > 1))
        if not needs.worked:
            self.sum_height = 0.0
        self.free = free - self.sum_height
        self.rows = max(3, int(self.free / ROW / self.depth), needs.classes * self.stacked)
        width = self.size.width() / self.look.scale - self._width_beside_examples
        self.columns = max(1, min(needs.examples, int(width / self.column)))
        if self.rows < needs.classes:
            self.columns = min(self.columns, max(1, (self.rows - 1) // 2))


class CellRects:
    """Where each part of a score sheet goes, in pixels.

    A `line` is an index into the sheet's lines, and a `place` is an index into a line's cells.
    """

    def __init__(self, plan: ScoresLayout, sheet: ScoreSheet) -> None:
        self.look = plan.look
        self.has_side = plan.has_side
        self.stacked = plan.stacked
        needs = plan.needs
        scale = plan.look.scale
        width, height = plan.size.width(), plan.size.height()
        self.lights_pick = needs.lights_pick
        self.text_size = cell_size(needs.classes)
        self._count = len(sheet.parts)
        rows = len(sheet.lines) - plan.footers
        self.left = needs.label * scale
        across = width - self.left - needs.side * scale * plan.has_side
        self.column_width = min(across / plan.columns, max(plan.column * 2.2, 160) * scale)
        self.right = self.left + self.column_width * len(sheet.examples)
        # Spare height goes to the pictures, the rows and the sum, until each has enough.
        self._depths = [1 if line.kind == "loss" else plan.depth for line in sheet.lines]
        spare = max(0.0, plan.free - rows * plan.depth * ROW)
        most_picture = (
            min(self.column_width / scale - BESIDE_PICTURE, LARGEST_PICTURE) + HEADING - PICTURE
        )
        wanted_heights = [
            max(0.0, most_picture),
            sum(self._depths) * (ROOMY_ROW - ROW),
            2.0 * LINE if needs.worked else 0.0,
        ]
        picture, spacing, writing = (
            wanted * min(1, spare / sum(wanted_heights)) for wanted in wanted_heights
        )
        self.note = QRectF(0, 0, width, plan.note_height * scale)
        leftover = max(0.0, spare - sum(wanted_heights))
        self.top = self.note.bottom() + max(0.0, leftover - LINE) * scale / 2
        self.has_titles = plan.stacked or picture >= HEADING + 12
        row = ROW + spacing / sum(self._depths)
        heights = [row * n + (LOSS_ROW - ROW) * (i >= rows) for i, n in enumerate(self._depths)]
        above = PICTURE + picture + HEADING
        self.top = max(self.top, (plan.has_side * plan.side_height - above - sum(heights)) * scale)
        self.head = self.top + above * scale
        self.edges = [round(y) for y in accumulate((h * scale for h in heights), initial=self.head)]
        self.rule = self.edges[rows]
        bottom = self.edges[-1]
        used = (plan.column - plan.gap) * scale
        stretch = min(1.25, (self.column_width - plan.gap * scale) / used)
        self.squeezed = stretch < 1
        inset = (self.column_width - used * stretch) / 2
        widths = [used / scale] if plan.stacked else needs.widths
        self._parts = list(accumulate((w * scale * stretch for w in widths), initial=inset))
        lift = min(leftover, LINE) * bool(plan.figure_lines)
        self.figures = QRectF(0, bottom, width, (plan.figure_lines * LINE + lift) * scale)
        below = self.figures.bottom()
        self.sum = QRectF(0, below, width, min(height - below, (plan.sum_height + writing) * scale))
        if plan.has_side:
            left, top = self.right + 8 * scale, min(self.top, bottom - plan.side_height * scale)
            self.figures = QRectF(left, top, min(width - left, 130 * scale), bottom - top)

    def column(self, index: int) -> QRectF:
        left = self.left + index * self.column_width
        return QRectF(left, self.top, self.column_width, self.edges[-1] - self.top)

    def span(self, place: int) -> tuple[float, float]:
        """The left edge and the width of one of a line's cells."""
        index, part = divmod(place, self._count)
        part *= not self.stacked
        left = self.left + index * self.column_width + self._parts[part]
        return left, self._parts[part + 1] - self._parts[part]

    def band(self, line: int, part: int) -> tuple[float, float]:
        """The top edge and the height of a line's cells for one part."""
        depth = self._depths[line]
        height = (self.edges[line + 1] - self.edges[line]) / depth
        return self.edges[line] + height * min(part, depth - 1), height

    def label(self, line: int, part: int = 0) -> QRectF:
        top, height = self.band(line, part)
        return QRectF(0, top, self.left, height)

    def cell(self, line: int, place: int) -> QRectF:
        left, width = self.span(place)
        top, height = self.band(line, place % self._count)
        return QRectF(left, top, width, height)
