"""A derivation, line by line, with the reason for each line beside it."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field
from PySide6.QtCore import QRectF, QSizeF

from linearlens.gui.panels.base import PanelOptions
from linearlens.gui.panels.shared.live_text import check_text
from linearlens.gui.panels.shared.slide import (
    MOST_CHARACTERS,
    MOST_ITEMS,
    UNWRAPPED,
    Item,
    Plan,
    Shown,
    Slide,
    opacity_of,
)
from linearlens.gui.theme.look import Look

# Splits a line that starts with a formula at its alignment mark, `&`. An escaped `&`, or one inside
# a matrix or cases, does not count.
ALIGNED = re.compile(r"\s*\$((?:(?!\\begin|\\&)[^$&])*)&(.*)", re.DOTALL)
# The opacity of the lines before the one that was revealed last.
EARLIER_OPACITY = 0.7


def _sides(text: str) -> tuple[str, str]:
    """What comes before and after the point at which the lines align."""
    match = ALIGNED.fullmatch(text)
    if match is None:
        return "", text
    return f"${match[1]}$" if match[1].strip() else "", f"${{}}{match[2]}"


def _check_line(text: str) -> str:
    for side in _sides(text):
        check_text(side)
    return text


class DerivationLine(Item):
    text: Annotated[str, Field(max_length=MOST_CHARACTERS), AfterValidator(_check_line)]


class DerivationOptions(PanelOptions):
    lines: tuple[DerivationLine, ...] = Field(
        default=(
            DerivationLine.model_construct(text=r"$L &= \frac{1}{2}(w - 6)^2$", note="the loss"),
            DerivationLine.model_construct(text=r"$\frac{dL}{dw} &= w - 6$", note="its derivative"),
        ),
        min_length=1,
        max_length=MOST_ITEMS,
        description="The lines, which align at `&`: each is text, or a `text` with a `note`.",
    )
    shown: Shown = -1


class DerivationPanel(Slide[DerivationOptions]):
    help = "Lines of maths with their reasons. The line last revealed stands out."
    most_zoom = 2.3

    @classmethod
    def typeset_parts(cls, text: str) -> tuple[str, ...]:
        return _sides(text)

    def plan(self, look: Look, space: QSizeF) -> Plan:
        plan = Plan()
        lines = self.options.lines
        shown = self.options.shown
        rows = [
            [self.paragraph(side, look, UNWRAPPED) for side in _sides(line.text)] for line in lines
        ]
        middle, rest = (max(side.width for side in column) for column in zip(*rows, strict=True))
        margin = middle + rest + look.px(20)
        for index, (line, (left, right)) in enumerate(zip(lines, rows, strict=True)):
            opacity = EARLIER_OPACITY if index < shown - 1 else opacity_of(index, shown)
            note = self.aside(line.note, look, max(space.width() - margin, space.width() / 4))
            left.source = ""
            right.source = line.text
            right.overhang = left.width + look.px(2)
            top = plan.height + look.px(9) if index else 0
            baseline = top + max(left.baseline, right.baseline)
            places = [(left, middle - left.width), (right, middle + look.px(2))]
            for words, x in [*places, (note, margin)] if line.note else places:
                place = QRectF(x, baseline - words.baseline, words.width, words.height)
                plan.write(words, place, opacity)
        return plan
