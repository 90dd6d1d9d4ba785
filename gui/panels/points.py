"""A list of points, revealed one by one."""

from functools import partial

from pydantic import Field
from PySide6.QtCore import QRectF, QSizeF

from linearlens.gui.painting.canvas import CENTRE, LEFT, RIGHT, draw_box, draw_text
from linearlens.gui.painting.rects import centred
from linearlens.gui.painting.text_layout import is_right_to_left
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
        points = [
            (self.paragraph(item.text, look, width), self.aside(item.note, look, width))
            for item in options.items
        ]
        bullet = look.px(17)
        bullet_left = 0.0
        align = LEFT
        if is_right_to_left(" ".join(item.text for item in options.items)):
            width = max(passage.width for point in points for passage in point)
            plan.width = width + indent
            bullet_left = plan.width - bullet
            indent = 0
            align = RIGHT
        for index, (text, note) in enumerate(points):
            opacity = opacity_of(index, options.shown)
            top = plan.height + look.px(10) if index else 0
            side = QRectF(bullet_left, top + text.baseline - look.px(13), bullet, bullet)
            if options.numbered:
                number = partial(draw_text, look=look, rect=side, text=str(index + 1), bold=True)
                plan.add(partial(number, colour=accent, align=CENTRE), opacity)
            else:
                dot = centred(side, look.px(5), look.px(5))
                plan.add(partial(draw_box, rect=dot, fill=accent, radius=look.px(3)), opacity)
            plan.write(text, QRectF(indent, top, width, text.height), opacity, align)
            plan.write(note, QRectF(indent, plan.height, width, note.height), opacity, align)
        return plan
