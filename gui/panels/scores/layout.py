"""How many examples and classes fit, how large the type can be, and where each cell goes."""

from dataclasses import dataclass, replace
from itertools import accumulate

from PySide6.QtCore import QRectF, QSize

from linearlens.engine.explain.score_table import FEW_CLASSES, ScoreSheet, TableForm
from linearlens.gui.painting.canvas import class_label_width
from linearlens.gui.theme.look import Look, TextSize
from linearlens.gui.widgets.zoom import WIDE_STEPS, grown, most_zoom

# In pixels at scale 1.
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
# Figures of more characters than this, such as 1.137e16, need a wider side.
SHORT_FIGURE = 5
WIDE_SIDE = 136
LEAST_WIDTH_WITH_SIDE = 490
SIDE_FIGURE = 90
WANTED_COLUMNS = 5
LEAST_COLUMNS = 3
# A worked example's short numbers grow this wide at its first step, and the type should not jump.
STEPPED_COLUMN = 108
# Parts that would fit side by side are stacked if the type can then be this much larger.
WORTH_STACKING = 1.15
# The widest usual text of each part, so that columns keep still during play.
USUAL = {"score": "−0.000", "hinge": "0.000", "exp": "0.000", "p": "0.0000"}
SHORTER = {"score": "−0.00", "hinge": "0.00"}


@dataclass(frozen=True)
class Needs:
    """What the table holds. `label` and the `widths` of an example's parts are at scale 1."""

    form: TableForm
    classes: int
    examples: int
    label: float
    widths: tuple[float, ...]
    noted: bool
    penalised: bool
    # Whether to say, if there is room, that scores can be edited.
    hinted: bool = False
    side: float = SIDE
    # Whether the picked example's sum is written out.
    worked: bool = True
    lights_pick: bool = True


def cell_size(classes: int) -> TextSize:
    return "body" if classes <= FEW_CLASSES else "small"


def label_width(names: list[str], form: TableForm, look: Look) -> float:
    plain = replace(look, scale=1.0)
    size = cell_size(len(names))
    key = KEY_MARK + plain.text_width("predicted", "small")
    widest = max(class_label_width(plain, name, size) for name in sorted(names, key=len)[-5:])
    return min(100, max(key, widest + 16 * form.weighted)) + 3


def part_widths(
    form: TableForm, look: Look, classes: int, brief: bool, sheet: ScoreSheet | None = None
) -> tuple[float, ...]:
    """Wide enough for the usual texts, and for a sheet's own."""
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
    """`look` is the panel's, enlarged to fill the room.

    Where a few classes leave height to spare, and width is short, an example's parts are
    `stacked` under each other, and `depth` is the number of rows to a class.
    """

    def __init__(self, size: QSize, look: Look, needs: Needs) -> None:
        self.size = size
        self.needs = needs
        form = needs.form
        across = size.width() / look.scale - needs.label
        few = needs.classes <= FEW_CLASSES
        self.gap = COLUMN_GAP + CELL_GAP * (few and len(form.parts) > 2)
        least = min(needs.examples, LEAST_COLUMNS)
        self.column = sum(needs.widths) + self.gap
        is_wide = size.width() >= max(LEAST_WIDTH_WITH_SIDE * look.scale, 1.5 * size.height())
        self.side_height = SIDE_FIGURE * len(form.losses) + 2 * LINE * needs.penalised
        self.side_height += 3 * HEADING * needs.noted
        is_high = size.height() / look.scale >= self.side_height + 2 * LINE
        self.has_side = is_wide and is_high and across - needs.side >= least * self.column
        self.footers = len(form.losses) * (1 + form.weighted)
        fixed: float = self.footers * LOSS_ROW + HEADING
        roomy = (
            size.height() / look.scale >= fixed + PICTURE + 4 * LINE + min(needs.classes, 10) * ROW
        )
        self.figure_lines = 0 if self.has_side else len(form.losses) + (needs.penalised and roomy)
        fixed += self.figure_lines * LINE
        # With no side to stand in, a note goes above.
        least_height = needs.classes * ROW + fixed + PICTURE + (LINE + 1) * len(form.losses)
        crowded = least_height > size.height() / look.scale
        hinted = needs.hinted and least_height + 5 * LINE < size.height() / look.scale
        self.note_height = HEADING * ((needs.noted or crowded or hinted) and not self.has_side)
        fixed += self.note_height
        stack = fixed + PICTURE + LINE + (needs.classes + form.weighted) * len(form.parts) * ROW
        self.stacked = few and across < least * self.column and stack <= size.height() / look.scale
        if few and len(form.parts) > 2 and not self.has_side:
            abreast = most_zoom(look, size, needs.label + least * self.column, 1)
            piled = most_zoom(look, size, needs.label + least * STEPPED_COLUMN, 1.25 * stack)
            self.stacked |= piled >= WORTH_STACKING * max(1, abreast)
        self.depth = len(form.parts) if self.stacked else 1
        if self.stacked:
            self.column = max(needs.widths) + 2 * CELL_GAP
            fixed += form.weighted * len(form.losses) * (self.depth - 1) * ROW
        beside = needs.label + needs.side * self.has_side
        lines = needs.classes * self.depth
        wide = beside + min(needs.examples, WANTED_COLUMNS) * max(self.column, STEPPED_COLUMN * few)
        tall = fixed + 1.5 * PICTURE + min(lines, 20) * (ROW + 4 * few)
        tall += 2.5 * LINE if needs.worked else 0
        tall = max(tall, self.has_side * self.side_height + 2 * LINE)
        self.look = grown(look, size, wide, tall, WIDE_STEPS)
        width, height = size.width() / self.look.scale, size.height() / self.look.scale
        free = height - fixed - PICTURE
        # The sum gives up its second line if every class can then be shown.
        just_fits = free - 2 * LINE < lines * ROW <= free - LINE
        short = (just_fits or free < 5 * ROW + LINE) and len(form.losses) == 1
        self.sum_height = float(LINE * (1 if short else 2) + 2 * (len(form.losses) > 1))
        if not needs.worked:
            self.sum_height = 0.0
        self.free = free - self.sum_height
        self.rows = max(3, int(self.free / ROW / self.depth), needs.classes * self.stacked)
        self.columns = max(1, min(needs.examples, int((width - beside) / self.column)))
        if self.rows < needs.classes:
            self.columns = min(self.columns, max(1, (self.rows - 1) // 2))


class Places:
    """The rectangles of a sheet, in pixels."""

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
        most_picture = min(self.column_width / scale - 24, 110) + HEADING - PICTURE
        wishes = [
            max(0.0, most_picture),
            sum(self._depths) * (ROOMY_ROW - ROW),
            2.0 * LINE if needs.worked else 0.0,
        ]
        picture, spacing, writing = (wish * min(1, spare / sum(wishes)) for wish in wishes)
        self.note = QRectF(0, 0, width, plan.note_height * scale)
        leftover = max(0.0, spare - sum(wishes))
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
        (left, width) = self.span(place)
        (top, height) = self.band(line, place % self._count)
        return QRectF(left, top, width, height)
