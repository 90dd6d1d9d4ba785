"""A lecture's or a section's title."""

from dataclasses import replace
from functools import partial

from pydantic import Field
from PySide6.QtCore import QRectF, QSizeF

from linearlens.gui.painting.canvas import LEFT, RIGHT, draw_box
from linearlens.gui.painting.text_layout import is_right_to_left
from linearlens.gui.panels.base import PanelOptions
from linearlens.gui.panels.shared.slide import Passage, Plan, Slide, Text
from linearlens.gui.theme.look import Look

# The line widths to try, in tenths of the widest allowed.
TENTHS = range(5, 11)


class TitleOptions(PanelOptions):
    above: Text = Field(default="", description="A few words over the title, such as its number.")
    text: Text = Field(default="Linear Lens", description="The title.")
    below: Text = Field(default="Watch a classifier learn", description="A line under the title.")


class TitlePanel(Slide[TitleOptions]):
    help = "A title in large type. The scene's own heading is then left out."
    most_zoom = 1.8

    def plan(self, look: Look, space: QSizeF) -> Plan:
        options = self.options

        def balanced(text: str, zoom: float, colour: str, bold: bool) -> Passage:
            """Wrap text as narrowly as possible without adding a line, to even out the lines."""
            sized = replace(look, scale=look.scale * zoom)
            widths = [space.width() * 0.88 * tenths / 10 for tenths in TENTHS]
            tries = [self.paragraph(text, sized, width, colour, bold) for width in widths]
            return min(tries, key=lambda each: (len(each.lines), each.width))

        above = balanced(options.above, 1, "accent", True)
        title = balanced(options.text, 2.3, "ink", True)
        below = balanced(options.below, 1, "muted", False)
        plan = Plan(width=max(above.width, title.width, below.width))
        align = RIGHT if is_right_to_left(options.text) else LEFT

        def write(words: Passage, gap: float) -> None:
            if words.source:
                top = plan.height + look.px(gap)
                plan.write(words, QRectF(0, top, plan.width, words.height), align=align)

        write(above, 0)
        write(title, 3)
        rule = QRectF(0, plan.height + look.px(9), look.px(40), look.px(2.5))
        if align == RIGHT:
            rule.moveRight(plan.width)
        plan.add(partial(draw_box, rect=rule, fill=look.theme.accent, radius=look.px(1)))
        plan.height = rule.bottom()
        write(below, 11)
        return plan
