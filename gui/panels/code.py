"""Pseudocode, in which the highlighted line follows the phase of the run's next step."""

from functools import partial

from pydantic import Field
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter

from linearlens.gui.painting.canvas import draw_box
from linearlens.gui.panels.base import PanelOptions
from linearlens.gui.panels.shared.slide import (
    MOST_ITEMS,
    UNWRAPPED,
    Item,
    Plan,
    Shown,
    Slide,
    opacity_of,
)
from linearlens.gui.session.selection import Phase
from linearlens.gui.theme.look import Look

# A note's width is rounded up to a multiple of this, so that its live numbers do not shift the
# code.
NOTE_STEP = 40


class Statement(Item):
    """One line of code on a slide. Spaces before its text indent it."""

    phase: Phase | None = None


def _statement(text: str, phase: Phase | None = None, note: str = "") -> Statement:
    # Skip validation, which would load the typesetter as soon as this module is imported.
    return Statement.model_construct(text=text, phase=phase, note=note)


class CodeOptions(PanelOptions):
    lines: tuple[Statement, ...] = Field(
        default=(
            _statement("**repeat**", note="steps so far: {step}"),
            _statement("  draw a batch $X, y$", "batch", "{batch_size} of {examples}"),
            _statement(r"  $s \leftarrow f(X, W)$", "scores", "compute the scores"),
            _statement(r"  $L \leftarrow \mathrm{loss}(s, y)$", "loss", "compute the loss"),
            _statement(r"  $\warm{g} \leftarrow \nabla_W L$", "gradient", "compute the gradient"),
            _statement(
                r"  $W \leftarrow W - \violet{\alpha}\,\warm{g}$", "update", "update the weights"
            ),
        ),
        min_length=1,
        max_length=MOST_ITEMS,
        description="The lines: each is text, or a `text` with a `note` and the `phase` in which "
        "it is lit. The default is the loop of stochastic gradient descent.",
    )
    shown: Shown = -1


class CodePanel(Slide[CodeOptions]):
    help = "The training loop as pseudocode. Press I to run it line by line, on the real run."
    follows_run = True
    least_size = (270, 150)

    def plan(self, look: Look, space: QSizeF) -> Plan:
        plan = Plan()
        lines = self.options.lines
        edge = look.px(10)
        texts = [self.paragraph(line.text, look, UNWRAPPED) for line in lines]
        notes = [self.aside(line.note, look, UNWRAPPED) for line in lines]
        lefts = [edge + look.px(8) * (len(each.text) - len(each.text.lstrip())) for each in lines]
        margin = max(left + text.width for left, text in zip(lefts, texts, strict=True)) + edge
        step = look.px(NOTE_STEP)
        plan.width = margin + -(-max(note.width for note in notes) // step) * step + edge
        for index, (line, text, note) in enumerate(zip(lines, texts, notes, strict=True)):
            opacity = opacity_of(index, self.options.shown)
            row = QRectF(0, plan.height, plan.width, text.height + look.px(8))
            if line.phase and line.phase == self.session.selection.phase:
                plan.add(partial(_paint_light, look=look, row=row), opacity)
            plan.write(text, row.adjusted(lefts[index], 0, 0, 0), opacity)
            plan.write(note, row.adjusted(margin + edge / 2, 0, 0, 0), opacity)
        return plan


def _paint_light(painter: QPainter, look: Look, row: QRectF) -> None:
    draw_box(painter, row, look.theme.selected, look.px(3))
    bar = QRectF(row.left(), row.top(), look.px(3), row.height())
    draw_box(painter, bar, look.theme.accent, look.px(1.5))
