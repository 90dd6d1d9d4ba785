"""How many examples and classes fit, how large the type can be, and where each cell goes."""

from dataclasses import dataclass, replace
from itertools import accumulate

from PySide6.QtCore import QRectF, QSize

from linearlens.engine.scoring.sheet import Form, Sheet
from linearlens.gui.theme import Look
from linearlens.gui.widgets.canvas import class_label_width, text_width

# In pixels at scale 1.
ROW, ROOMY_ROW, LOSS_ROW, LINE, HEADING, PICTURE = 14.5, 24, 18, 18, 14, 28
SIDE, KEY_MARK, CELL_GAP, COLUMN_GAP = 104, 15, 7, 5
LEAST_WIDTH_WITH_SIDE = 520
ZOOMS = (3.0, 2.6, 2.2, 1.9, 1.6, 1.4, 1.25, 1.12)
WANTED_COLUMNS = 6
# The widest usual text of each part, so that columns keep still during play.
USUAL = {"score": "−0.000", "hinge": "0.000", "exp": "0.0000", "p": "0.00000"}


@dataclass(frozen=True)
class Needs:
    """What the table holds. `widths` are those of an example's parts, at scale 1."""

    form: Form
    classes: int
    examples: int
    label: float
    widths: tuple[float, ...]

    @property
    def column(self) -> float:
        return sum(self.widths) + COLUMN_GAP


def label_width(names: list[str], look: Look) -> float:
    plain = replace(look, scale=1.0)
    key = KEY_MARK + text_width(plain, "predicted", "small")
    longest = sorted(names, key=len)[-5:]
    return min(100, max(key, *(class_label_width(plain, name) for name in longest))) + 4


def part_widths(form: Form, brief: bool, sheet: Sheet | None = None) -> tuple[float, ...]:
    """Wide enough for a sheet's texts. The gap between cells can take in one more digit."""
    look, widths = Look(), []
    for place, part in enumerate(form.parts):
        usual = "0.00" if brief else USUAL[part]
        width = text_width(look, usual, bold=True) + CELL_GAP
        if sheet is not None:
            cells = (text for line in sheet.lines for text in line.cells[place :: len(form.parts)])
            longest = text_width(look, max(cells, key=len), bold=True)
            width = max(width, longest + (CELL_GAP if brief else 2))
        widths.append(max(width, 38) + 9 * (part == "score"))
    return tuple(widths)


class Plan:
    """`look` is the panel's, enlarged to fill the room."""

    def __init__(self, size: QSize, look: Look, needs: Needs) -> None:
        self.size, self.needs, form = size, needs, needs.form
        self.has_side = size.width() / look.scale >= LEAST_WIDTH_WITH_SIDE
        self.footers = len(form.losses) * (1 + form.weighted)
        self.figure_lines = 0 if self.has_side else len(form.losses) + (needs.classes < 6)
        fixed = HEADING + self.footers * LOSS_ROW + self.figure_lines * LINE
        beside = needs.label + SIDE * self.has_side
        wide = beside + min(needs.examples, WANTED_COLUMNS) * needs.column
        tall = fixed + 1.5 * PICTURE + min(needs.classes, 20) * (ROW + 3) + 2.5 * LINE
        room = min(size.width() / wide, size.height() / tall) / look.scale
        self.look = replace(look, scale=look.scale * next((z for z in ZOOMS if z <= room), 1.0))
        width, height = size.width() / self.look.scale, size.height() / self.look.scale
        free = height - fixed - PICTURE
        # The sum gives up its second line if every class can then be shown.
        just_fits = free - 2 * LINE < needs.classes * ROW <= free - LINE * len(form.losses)
        self.sum_height = float(LINE * (1 if just_fits or free < 5 * ROW + LINE else 2))
        self.free = free - self.sum_height
        self.rows = max(3, int(self.free / ROW))
        self.columns = max(1, min(needs.examples, int((width - beside) / needs.column)))
        if self.rows < needs.classes:
            self.columns = min(self.columns, max(1, (self.rows - 1) // 2))


class Places:
    """The rectangles of a sheet, in pixels."""

    def __init__(self, plan: Plan, sheet: Sheet) -> None:
        self.look, needs, self.has_side = plan.look, plan.needs, plan.has_side
        scale, (width, height) = plan.look.scale, (plan.size.width(), plan.size.height())
        rows = len(sheet.lines) - plan.footers
        self.left = needs.label * scale
        across = width - self.left - SIDE * scale * plan.has_side
        self.column_width = min(across / plan.columns, needs.column * scale * 2.2)
        self.right = self.left + self.column_width * len(sheet.examples)
        # Spare height goes to the pictures, the rows and the sum, until each has enough.
        spare = max(0.0, plan.free - rows * ROW)
        most_picture = min(self.column_width / scale - 24, 110) + HEADING - PICTURE
        wishes = [max(0.0, most_picture), (len(sheet.lines)) * (ROOMY_ROW - ROW), 2.0 * LINE]
        picture, spacing, writing = (wish * min(1, spare / sum(wishes)) for wish in wishes)
        self.top = max(0.0, spare - sum(wishes)) * scale / 2
        self.has_titles = picture >= HEADING + 12
        self.head = self.top + (PICTURE + picture + HEADING) * scale
        extra = spacing / len(sheet.lines)
        heights = [ROW + extra] * rows + [LOSS_ROW + extra] * plan.footers
        self.edges = [round(y) for y in accumulate((h * scale for h in heights), initial=self.head)]
        self.rule, bottom = self.edges[rows], self.edges[-1]
        used = sum(needs.widths) * scale
        stretch = min(1.25, (self.column_width - COLUMN_GAP * scale) / used)
        inset = (self.column_width - used * stretch) / 2
        self._parts = list(accumulate((w * scale * stretch for w in needs.widths), initial=inset))
        self.figures = QRectF(0, bottom, width, plan.figure_lines * LINE * scale)
        below = self.figures.bottom()
        self.sum = QRectF(0, below, width, min(height - below, (plan.sum_height + writing) * scale))
        if plan.has_side:
            left = self.right + 10 * scale
            self.figures = QRectF(left, self.top, width - left, bottom - self.top)

    def column(self, index: int) -> QRectF:
        left = self.left + index * self.column_width
        return QRectF(left, self.top, self.column_width, self.edges[-1] - self.top)

    def label(self, line: int) -> QRectF:
        return QRectF(0, self.edges[line], self.left, self.edges[line + 1] - self.edges[line])

    def span(self, place: int) -> tuple[float, float]:
        """The left edge and the width of one of a line's cells."""
        index, part = divmod(place, len(self._parts) - 1)
        left = self.left + index * self.column_width + self._parts[part]
        return left, self._parts[part + 1] - self._parts[part]

    def cell(self, line: int, place: int) -> QRectF:
        left, width = self.span(place)
        return QRectF(left, self.edges[line], width, self.edges[line + 1] - self.edges[line])
