"""A lecture's or a section's title."""

from dataclasses import replace
from functools import partial

from pydantic import Field
from PySide6.QtCore import QRectF, QSizeF

from linearlens.gui.painting.canvas import draw_box
from linearlens.gui.panels.base import PanelOptions
from linearlens.gui.panels.shared.slide import Plan, Slide, Text
from linearlens.gui.theme.look import Look

TENTHS = range(5, 11)


class TitleOptions(PanelOptions):
    above: Text = Field(default="", description="A few words over the title, such as its number.")
    text: Text = Field(default="Linear Lens", description="The title.")
    below: Text = Field(default="Watch a classifier learn", description="A line under the title.")


class TitlePanel(Slide[TitleOptions]):
    help = "A title in large type. The scene's own heading is then left out."
    most_zoom = 1.8

    def plan(self, look: Look, space: QSizeF) -> Plan:
        plan = Plan()
        options = self.options
        width = space.width() * 0.88

        def write(text: str, zoom: float, colour: str, bold: bool, gap: float) -> None:
            if text:
                sized = replace(look, scale=look.scale * zoom)
                # The narrowest that takes no more lines, so that no word is left alone on one.
                tries = [self.paragraph(text, sized, width * n / 10, colour, bold) for n in TENTHS]
                words = min(tries, key=lambda each: (len(each.lines), each.width))
                plan.write(words, QRectF(0, plan.height + look.px(gap), width, words.height))

        write(options.above, 1, "accent", True, 0)
        write(options.text, 2.3, "ink", True, 3)
        rule = QRectF(0, plan.height + look.px(9), look.px(40), look.px(2.5))
        plan.add(partial(draw_box, rect=rule, fill=look.theme.accent, radius=look.px(1)))
        plan.height = rule.bottom()
        write(options.below, 1, "muted", False, 11)
        return plan
