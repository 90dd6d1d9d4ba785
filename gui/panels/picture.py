"""A picture: a lesson's own file, or a bundled one."""

from functools import partial

from pydantic import Field
from PySide6.QtCore import QRectF, QSizeF

from linearlens.gui.painting.canvas import CENTRE
from linearlens.gui.painting.pictures import fitted
from linearlens.gui.panels.base import PanelOptions
from linearlens.gui.panels.shared.slide import Plan, Slide, Text
from linearlens.gui.panels.shared.slide_pictures import BUNDLED, PictureName, draw_picture
from linearlens.gui.theme.look import Look


class PictureOptions(PanelOptions):
    file: PictureName = Field(
        default="cat", description="A picture in the lesson's folder, or the bundled `cat`."
    )
    label: Text = Field(default="", description="A line under the picture.")
    credit: Text = Field(default="", description="Whose picture it is. A bundled one has its own.")


class PicturePanel(Slide[PictureOptions]):
    help = "A picture, as large as its space allows."
    most_zoom = 1.35

    @classmethod
    def pictures(cls, options: PictureOptions) -> list[str]:
        return [options.file]

    def plan(self, look: Look, space: QSizeF) -> Plan:
        options = self.options
        width = space.width()
        gap = look.px(5)
        image = self.picture(options.file)
        label = self.paragraph(options.label, look, width)
        credit = self.aside(options.credit or BUNDLED.get(options.file, ""), look, width)
        height = max(space.height() / 2, space.height() - label.height - credit.height - gap - 2)
        place = fitted(QRectF(0, 0, width, height), image.height(), image.width())
        place.moveTop(0)
        plan = Plan(width, place.bottom() + gap)
        plan.add(partial(draw_picture, rect=place, image=image))
        for words in (label, credit):
            plan.write(words, QRectF(0, plan.height, width, words.height), align=CENTRE)
        return plan
