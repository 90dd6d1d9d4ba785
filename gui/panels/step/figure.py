"""One phase of a step: its diagram, and its working beneath or beside it."""

import math
from typing import Literal, NamedTuple, TypeAlias

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QKeyEvent, QPainter

from linearlens.engine.analysis.step import Explanation
from linearlens.engine.explain.arithmetic import Line
from linearlens.engine.model.losses.hinge import HingeLoss
from linearlens.engine.model.losses.softmax import probabilities
from linearlens.gui.painting.canvas import draw_focus
from linearlens.gui.panels.shared.working import WorkingBlock
from linearlens.gui.panels.step.diagrams import Diagram, Focus, sum_of, tiles_of
from linearlens.gui.session.selection import Phase
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.keys import arrow_of, is_enter, is_shifted
from linearlens.gui.widgets.pointer import Interactive
from linearlens.gui.widgets.zoom import zoomed

# At scale 1: the area and width that suit text of the usual size, and the least height of a
# diagram.
USUAL_AREA = 600 * 340
USUAL_WIDTH = 440
LEAST_FIGURE = 72
# Above this aspect ratio, the working goes beside the diagram instead of under it.
BESIDE_FROM = 2.5
# Optional lines of working must leave this much more of the height for the diagram.
SPARE_FOR_FIGURE = 0.15
# The extra zoom when only the gradient, or the gradient check, is shown.
PART_ZOOM = 1.3

Show: TypeAlias = Literal["all", "pictures", "gradient", "check", "nudge"]


class StepContent(NamedTuple):
    explanation: Explanation
    phase: Phase
    focus: Focus
    lines: list[Line]
    show: Show = "all"


class StepFigure(Interactive):
    # The changes to the selection that a click or a key asks for.
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__("The working of the next step")
        self.page: StepContent | None = None

    def show_page(self, page: StepContent | None) -> None:
        self.page = page
        self.spots = []
        self.update()

    def paint(self, painter: QPainter, look: Look) -> None:
        if self.page is None:
            return
        draw_focus(painter, look, self)
        space = QRectF(self.rect()).adjusted(look.px(2), look.px(3), -look.px(2), 0)
        width, height = space.width() / look.scale, space.height() / look.scale
        zoom = min((width * height / USUAL_AREA) ** 0.5, width / USUAL_WIDTH, 2.2)
        look = zoomed(look, int(zoom * 10) / 10)
        if self.page.show in ("gradient", "check") and width > USUAL_WIDTH * PART_ZOOM:
            look = zoomed(look, PART_ZOOM)
        gap = look.px(8)
        if not self.page.lines:
            place = space
        elif width > BESIDE_FROM * height:
            place = space.adjusted(0, 0, -space.width() * 0.55, 0)
            left = place.right() + 2 * gap
            working = WorkingBlock(self.page.lines, look, space.right() - left, space.height())
            working.paint(painter, left, space.center().y() - working.height / 2)
        else:
            least = max(look.px(LEAST_FIGURE), space.height() * 0.32)
            most = space.height() - least - gap
            spare = space.height() * SPARE_FOR_FIGURE
            working = WorkingBlock(self.page.lines, look, space.width(), most, spare)
            # Measure in whole lines, so that the diagram does not jitter as the working changes.
            line = look.line_height()
            place = space.adjusted(0, 0, 0, -math.ceil((working.height + gap) / line) * line)
            working.paint(painter, space.left(), place.bottom() + gap)
        diagram = Diagram(painter, look, self.page.explanation, self.page.focus, self.picked.emit)
        if self.page.show in ("gradient", "check"):
            tiles = tiles_of(self.page.explanation, self.page.focus.klass)
            diagram.tiles(place, tiles[1:2] or tiles)
        elif self.page.show == "pictures" and self.page.phase == "update":
            diagram.tiles(place, sum_of(self.page.explanation, self.page.focus.klass))
        else:
            _paint_diagram(diagram, self.page, place)
        self.spots = diagram.spots

    def keyPressEvent(self, event: QKeyEvent) -> None:
        picks = self.page and _picks_for(event, self.page)
        if picks:
            self.picked.emit(picks)
        else:
            super().keyPressEvent(event)


def _paint_diagram(diagram: Diagram, page: StepContent, rect: QRectF) -> None:
    explanation = diagram.explanation
    focus = diagram.focus
    px = diagram.look.px
    scores = explanation.step.scores[[focus.place]]
    loss = explanation.settings.loss_function
    phase = page.phase
    tiles = tiles_of(explanation, focus.klass)
    if phase == "batch":
        diagram.batch(rect)
    elif phase == "loss" and isinstance(loss, HingeLoss):
        terms = loss.terms(scores, explanation.labels[[focus.place]])
        diagram.classes(rect, "Hinge terms", terms[0])
    elif phase == "loss" and "p" in loss.stages:
        diagram.classes(rect, "Probabilities", probabilities(scores)[0], full=1.0)
    elif phase in ("scores", "loss"):
        diagram.classes(rect, "Scores", scores[0])
    elif phase == "gradient":
        width = max(px(64), min(rect.height() - px(20), rect.width() * 0.33))
        tile = tiles[min(1, len(tiles) - 1)]
        if page.show == "pictures" and tile.title == "gradient":
            # Show the negative gradient, so that an image that the step adds to the template has
            # the positive colour.
            tile = tile._replace(title="negative gradient", values=-tile.values)
        diagram.tiles(QRectF(rect.left(), rect.top(), width, rect.height()), [tile])
        diagram.most_influential(rect.adjusted(width + px(10), 0, 0, 0))
    elif rect.height() > px(230):
        diagram.tiles(rect.adjusted(0, 0, 0, -px(84)), tiles)
        diagram.most_influential(rect.adjusted(px(8), rect.height() - px(80), -px(8), 0))
    else:
        diagram.tiles(rect, tiles)


def _picks_for(event: QKeyEvent, page: StepContent) -> dict[str, object]:
    """The changes that a key makes to the selection.

    Up and Down change the class, and Enter picks or unpicks the bias. Shift and an arrow move
    through the batch or, in the last two phases, through the weights.
    """
    place, klass, column = page.focus
    inputs = page.explanation.inputs
    down, right = arrow_of(event) or (0, 0)
    classes, columns = inputs.params_shape
    if is_enter(event):
        return {"klass": klass, "column": None if column == inputs.width else inputs.width}
    if not is_shifted(event):
        return {"klass": (klass + down) % classes} if down else {}
    if not (down or right):
        return {}
    if page.phase in ("gradient", "update"):
        stride = inputs.width // inputs.data.shape[0] if inputs.are_pixels else 1
        return {"klass": klass, "column": (column + right + down * stride) % columns}
    rows = page.explanation.step.rows
    return {"split": "train", "row": int(rows[(place + right + down) % len(rows)])}
