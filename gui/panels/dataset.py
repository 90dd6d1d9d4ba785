"""The data itself: a row of examples for each class, in the training, validation and test sets."""

from functools import partial
from typing import NamedTuple

import numpy as np
from pydantic import Field
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.data.dataset import SplitName
from linearlens.engine.explain.wording import example_title
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.canvas import (
    class_label_width,
    draw_box,
    draw_class_label,
    draw_text,
    highlight,
)
from linearlens.gui.painting.pictures import draw_example
from linearlens.gui.painting.rects import cut_bottom, cut_left, cut_top, page_of, tiles
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.session.selection import Selection
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.figure import Figure
from linearlens.gui.widgets.keys import up_and_down_keys

# Each split's title, its purpose and the name of its theme colour.
SPLITS: dict[SplitName, tuple[str, str, str]] = {
    "train": ("Training", "fits the weights", "accent"),
    "val": ("Validation", "selects the model", "warm"),
    "test": ("Test", "is used once, last", "violet"),
}
# Lengths are in pixels at scale 1.
LARGEST_TILE = 72
NARROWEST_SPLIT = 100
WIDEST_NAME = 110


class DatasetOptions(PanelOptions):
    splits: bool = Field(
        default=True, description="Show all three splits, not only the training split."
    )


class Overview(NamedTuple):
    inputs: Inputs
    parts: tuple[SplitName, ...]
    selection: Selection
    klass: int


class DatasetFigure(Figure[Overview]):
    # Spare space goes to the examples, not to larger text.
    grows = False

    def __init__(self, session: Session) -> None:
        super().__init__("Examples of each class")
        self._session = session
        self.keys = up_and_down_keys(self._move)

    def paint_content(self, painter: QPainter, look: Look, rect: QRectF, content: Overview) -> None:
        data = content.inputs.data
        line = look.line_height()
        gap = look.px(14)
        names = data.class_names
        count = len(data.class_names)
        head = cut_top(rect, 2 * line + look.px(8), look.px(4))
        if rect.height() < count * line:
            foot = cut_bottom(rect, line)
            classes = page_of(count, max(1, int(rect.height() // line)), content.klass)
            text = f"{len(classes)} of {count:,} classes. Up and Down show the others."
            draw_text(painter, look, foot, text, look.theme.muted)
        else:
            classes = range(count)
        side = min(rect.height() // len(classes), look.px(LARGEST_TILE))
        widest = max(class_label_width(look, names[klass]) for klass in classes)
        labels = cut_left(rect, min(widest, look.px(WIDEST_NAME)), gap / 2)
        for klass in classes:
            place = cut_top(labels, side)
            draw_class_label(painter, look, place, klass, names[klass], bold=klass == content.klass)
        sizes = np.array([len(data.split(part)) for part in content.parts])
        space = rect.width() - gap * (len(sizes) - 1)
        # Each split gets a minimum width and a share of the rest by its size, in whole tiles.
        least = min(look.px(NARROWEST_SPLIT) + side, space / len(sizes))
        widths = least + (space - least * len(sizes)) * sizes / sizes.sum()
        widths = np.maximum(1, widths // side) * side
        for part, size, width in zip(content.parts, sizes, widths.tolist(), strict=True):
            column = cut_left(rect, width, gap)
            top = QRectF(column.left(), head.top(), width, head.height())
            _paint_heading(painter, look, top, part, size)
            for klass in classes:
                self._paint_row(painter, look, cut_top(column, side), content, part, klass)

    def _paint_row(
        self,
        painter: QPainter,
        look: Look,
        row: QRectF,
        content: Overview,
        part: SplitName,
        klass: int,
    ) -> None:
        data = content.inputs.data
        selection = content.selection
        places = tiles(row, 1, round(row.width() / row.height()))
        examples = np.flatnonzero(data.split(part).y == klass)[: len(places)].tolist()
        for tile, index in zip(places, examples, strict=False):
            place = draw_example(
                painter, look, tile.adjusted(0, 0, -2, -2), content.inputs, index, part
            )
            if (selection.split, selection.row) == (part, index):
                highlight(painter, look, place)
            # A test example's scores stay unseen until the test split is opened.
            choose = partial(self._session.select, split=part, row=index, klass=None)
            tip = f"{example_title(part, index)}: {data.class_names[klass]}"
            self.add_spot(place, tip, None if part == "test" else choose)

    def _move(self, by: int) -> None:
        if self.content:
            count = len(self.content.inputs.data.class_names)
            self._session.select(klass=(self.content.klass + by) % count)


def _paint_heading(painter: QPainter, look: Look, rect: QRectF, part: SplitName, size: int) -> None:
    title, use, tone = SPLITS[part]
    line = look.line_height()
    colour = getattr(look.theme, tone)
    draw_text(painter, look, cut_top(rect, line), f"{title} {size:,}", colour, bold=True)
    text = look.fitting(rect.width(), use, "", size="body")
    draw_text(painter, look, cut_top(rect, line), text, look.theme.muted)
    draw_box(painter, cut_bottom(rect, look.px(3)), colour, look.px(1.5))


class DatasetPanel(Panel[DatasetOptions]):
    help = (
        "The first examples of each class. Training examples fit the weights, validation "
        "examples choose the hyperparameters, and test examples are kept for the end."
    )
    follows_run = False
    least_size = (340, 200)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.add_switch("splits", "Splits", "Show the validation and test splits too.", False)
        self.sheet = DatasetFigure(session)
        self.body.addWidget(self.sheet)

    def draw(self, moment: Moment) -> None:
        wanted = list(SPLITS) if self.options.splits else list(SPLITS)[:1]
        parts = tuple(part for part in wanted if len(moment.data.split(part)))
        selection = self.session.selection
        self.sheet.show_content(
            Overview(moment.inputs, parts, selection, selection.class_in_focus(moment))
        )

    def values(self) -> dict[str, str | None]:
        return {part: f"{len(self.session.moment.data.split(part)):,}" for part in SPLITS}
