"""A diagram of stages joined by arrows, in one row or several."""

from functools import partial

import numpy as np
from pydantic import Field
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter

from linearlens.gui.painting.canvas import CENTRE, draw_box
from linearlens.gui.painting.pictures import draw_example
from linearlens.gui.panels.base import PanelOptions
from linearlens.gui.panels.shared.live_text import COLOUR, named_colours
from linearlens.gui.panels.shared.slide import (
    MOST_ITEMS,
    Item,
    Plan,
    Shown,
    Slide,
    Text,
    opacity_of,
)
from linearlens.gui.panels.shared.slide_pictures import PictureName, draw_picture
from linearlens.gui.plots.marks import draw_arrow
from linearlens.gui.theme.look import Look, faded

# A stage whose `picture` has this name shows the selected example.
EXAMPLE = "example"
# Lengths are in pixels at scale 1.
ARROW = 22
WIDEST = 112
LOWEST = 46
INSET = 5


class PipelineStage(Item):
    """One box of a pipeline.

    With a `picture`, the text goes under the picture. `feed` labels an extra input, whose arrow
    comes down into the box. A stage with a `row` starts a new row, with that heading.
    """

    colour: str = Field(default="muted", pattern=f"^{COLOUR}$")
    picture: PictureName = ""
    feed: Text = ""
    row: Text | None = None


class PipelineOptions(PanelOptions):
    stages: tuple[PipelineStage, ...] = Field(
        default=(
            PipelineStage(text="an example", picture=EXAMPLE),
            PipelineStage(text="classifier", colour="accent", feed="weights"),
            PipelineStage(text="{classes} scores"),
        ),
        min_length=1,
        max_length=MOST_ITEMS,
        description="The stages: each is text, or a `text` with any of `note`, `colour`, "
        "`picture`, `feed` and `row`.",
    )
    shown: Shown = -1


class PipelinePanel(Slide[PipelineOptions]):
    help = "Stages joined by arrows. Several rows share their columns, so that they compare."

    @classmethod
    def pictures(cls, options: PipelineOptions) -> list[str]:
        return [stage.picture for stage in options.stages if stage.picture not in ("", EXAMPLE)]

    def plan(self, look: Look, space: QSizeF) -> Plan:
        rows: list[dict[int, PipelineStage]] = []
        for index, stage in enumerate(self.options.stages):
            if not rows or stage.row is not None:
                rows.append({})
            rows[-1][index] = stage
        columns = max(map(len, rows))
        gap = look.px(ARROW)
        width = min(look.px(WIDEST), (space.width() - look.px(4) + gap) / columns - gap)
        plan = Plan(columns * (width + gap) - gap)
        for row in rows:
            self._add_row(plan, look, row, width)
            plan.height += look.px(2 if row is rows[-1] else 12)
        return plan

    def _add_row(self, plan: Plan, look: Look, row: dict[int, PipelineStage], width: float) -> None:
        gap = look.px(ARROW)
        inner = width - 2 * look.px(INSET)
        first = min(row)
        opacity = {index: opacity_of(index, self.options.shown) for index in row}
        heading = self.paragraph(row[first].row or "", look, plan.width, bold=True)
        plan.write(heading, QRectF(0, plan.height, plan.width, heading.height), opacity[first])
        texts = {index: self.paragraph(stage.text, look, inner) for index, stage in row.items()}
        feeds = {index: self.paragraph(stage.feed, look, inner) for index, stage in row.items()}
        fed = max(feed.height for feed in feeds.values())
        top = plan.height + look.px(4) + (fed + gap * 0.8 if fed else 0)
        height = max(look.px(LOWEST), *(text.height + look.px(12) for text in texts.values()))
        if any(stage.picture for stage in row.values()):
            height = max(height, min(width, look.px(76)))
        for index, stage in row.items():
            box = QRectF((index - first) * (width + gap), top, width, height)
            text = texts[index]
            add, write = (partial(each, opacity=opacity[index]) for each in (plan.add, plan.write))
            x, y = box.center().toTuple()
            under = box.bottom() + look.px(4)
            if stage.picture:
                add(partial(self._paint_picture, look=look, rect=box, name=stage.picture))
                write(text, QRectF(box.left(), under, width, text.height), align=CENTRE)
                under += text.height
            else:
                colour = named_colours(look.theme)[stage.colour]
                add(partial(_paint_box, look=look, rect=box, colour=colour))
                write(text, box, align=CENTRE)
            note = self.aside(stage.note, look, width + gap / 2)
            write(note, QRectF(box.left(), under, width, note.height), align=CENTRE)
            if index > first:
                add(partial(_paint_arrow, look=look, ends=[(box.left() - gap, y), (box.left(), y)]))
            if stage.feed:
                above = QRectF(box.left(), top - gap * 0.8 - fed, width, fed)
                write(feeds[index], above, align=CENTRE)
                add(partial(_paint_arrow, look=look, ends=[(x, above.bottom()), (x, top)]))
            if max(text.width, feeds[index].width) > inner or note.width > width + gap / 2:
                # A word is wider than its box. Make the plan too wide to fit, so that the slide
                # tries smaller text.
                plan.width = np.inf

    def _paint_picture(self, painter: QPainter, look: Look, rect: QRectF, name: str) -> None:
        if name == EXAMPLE:
            pick = self.session.selection
            inputs = self.session.moment.inputs
            draw_example(painter, look, rect, inputs, pick.row, pick.split)
        else:
            draw_picture(painter, rect, self.picture(name))


def _paint_box(painter: QPainter, look: Look, rect: QRectF, colour: str) -> None:
    rect = rect.adjusted(2, 0, -2, 0)
    radius = look.px(6)
    draw_box(painter, rect, look.theme.surface, radius)
    draw_box(painter, rect, faded(colour, 0.08), radius, look.pen(colour, 0.9))


def _paint_arrow(painter: QPainter, look: Look, ends: list[tuple[float, float]]) -> None:
    tail, tip = np.array(ends)
    short = np.stack([tail + (tip - tail) * 0.16, tip - (tip - tail) * 0.14])
    draw_arrow(painter, look, short, look.pen(look.theme.axis, 1.1))
