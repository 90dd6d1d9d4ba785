"""A list of points, revealed one by one."""

from functools import partial

from pydantic import Field
from PySide6.QtCore import QRectF, QSizeF

from linearlens.gui.painting.canvas import CENTRE, draw_box, draw_text
from linearlens.gui.painting.rects import centred
from linearlens.gui.panels.base import PanelOptions
from linearlens.gui.panels.shared.slide import MOST_ITEMS, Item, Plan, Shown, Slide, opacity_of
from linearlens.gui.theme.look import Look


class PointsOptions(PanelOptions):
    items: tuple[Item, ...] = Field(
        default=(Item(text="A first point"), Item(text="A second point")),
        min_length=1,
        max_length=MOST_ITEMS,
        description="The points: each is text, or a `text` with a `note` to go under it.",
    )
    shown: Shown = -1
    numbered: bool = Field(default=False, description="Number the points.")


class PointsPanel(Slide[PointsOptions]):
    help = "A list whose points keep their places as they are revealed."

    def plan(self, look: Look, space: QSizeF) -> Plan:
        plan = Plan()
        options = self.options
        indent = look.px(24)
        width = space.width() - indent - look.px(8)
        accent = look.theme.accent
        for index, item in enumerate(options.items):
            opacity = opacity_of(index, options.shown)
            text = self.paragraph(item.text, look, width)
            note = self.aside(item.note, look, width)
            top = plan.height + look.px(10) if index else 0
            side = QRectF(0, top + text.baseline - look.px(13), look.px(17), look.px(17))
            if options.numbered:
                number = partial(draw_text, look=look, rect=side, text=str(index + 1), bold=True)
                plan.add(partial(number, colour=accent, align=CENTRE), opacity)
            else:
                dot = centred(side, look.px(5), look.px(5))
                plan.add(partial(draw_box, rect=dot, fill=accent, radius=look.px(3)), opacity)
            plan.write(text, QRectF(indent, top, width, text.height), opacity)
            plan.write(note, QRectF(indent, plan.height, width, note.height), opacity)
        return plan
