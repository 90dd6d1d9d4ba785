"""The examples with the highest and lowest scores for one class.

A click, or Up, Down and Shift+arrows in a row, selects an example. The list picks the class.
"""

from functools import partial
from typing import Literal

from pydantic import Field
from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QWidget

from linearlens.engine.analysis.predictions import Matches, SplitPredictions
from linearlens.engine.analysis.templates import limits_of
from linearlens.engine.data.dataset import SplitName
from linearlens.engine.explain.wording import fixed, percent, significant
from linearlens.gui.painting.canvas import class_label_width
from linearlens.gui.painting.rects import cut_left, cut_top
from linearlens.gui.painting.typeset import BREAK, Typeset, Words
from linearlens.gui.panels.shared.class_maps import ClassMaps, Maps, SignedKey
from linearlens.gui.panels.shared.split_panel import SplitOptions, SplitPanel, scored_thumbnail
from linearlens.gui.panels.shared.thumbnails import Thumbnails, example_shape
from linearlens.gui.panels.shared.weight_pictures import picture_for
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.arranger import Arranger
from linearlens.gui.widgets.controls import Dropdown

TITLES = ("Highest scores", "Lowest scores", "Lowest in its own class")
KEY = "Under each: a tick if classified correctly, its score, its correct class."
# A name that is wider than this, in pixels at scale 1, is shortened.
WIDEST_NAME = 96
REMARKS = ("most like the template", "most like its opposite", "what one template misses")


class MatchesOptions(SplitOptions):
    show: Literal["all", "highest", "lowest", "own_lowest"] = Field(
        "all", description="All three rankings, or one of them with larger pictures."
    )


class MatchesPanel(SplitPanel[MatchesOptions]):
    help = (
        "The examples that score highest and lowest for one class, each with its score and its "
        "correct class. A tick means that the classifier gets the example right."
    )
    least_size = (330, 290)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        rankings = {"all": "All three"} | dict(zip(Matches._fields, TITLES, strict=True))
        self.add_choice("show", "Ranking", "One ranking has larger pictures.", rankings, False)
        self.chooser = Dropdown("Class", "The class whose scores are ranked.")
        self.chooser.setProperty("kind", "chip")
        self.template = ClassMaps("Template")
        self.key = SignedKey()
        self.about = Typeset(1, "small")
        self.headings = [Typeset(1, "small") for _ in TITLES]
        self.rows = [Thumbnails(title) for title in TITLES]
        self._bars = False
        parts = (self.chooser, self.template, self.key, self.about, *self.headings, *self.rows)
        self.arranger = Arranger(self._plan, *parts)
        self.body.addWidget(self.arranger)
        self.chooser.chosen.connect(self.pick_class)
        self.template.chosen.connect(lambda k, column: session.select(klass=k, column=column))
        for heading, row, title, remark in zip(
            self.headings, self.rows, TITLES, REMARKS, strict=True
        ):
            bold = Words(title, bold=True)
            heading.show_pieces([bold, Words(f"  {remark}", "muted")], [bold])
            row.empty_text = "None in this split"
            row.chosen.connect(self._choose)

    def draw_predictions(self, predictions: SplitPredictions) -> None:
        inputs = predictions.inputs
        selection = self.session.selection
        klass = self._klass
        heading = self.heading(predictions)
        self.set_note(f"{heading}. {KEY}", KEY, heading)
        names = inputs.data.class_names
        picture = picture_for(inputs)
        self._bars = picture.aspect is None
        self.arranger.arrange()
        fonts = self.chooser.fontMetrics()
        space = self.chooser.width() - self.look.px(34)
        short = (fonts.elidedText(name, Qt.TextElideMode.ElideRight, space) for name in names)
        self.chooser.set_choices(dict(enumerate(short)))
        self.chooser.show_value(klass)
        weights = predictions.state.params[:, :-1]
        limits = limits_of(picture.drawn(weights), shared=False)
        maps = Maps(picture, weights, limits, names, [klass], inputs.name_of, ": weight")
        self.template.show_maps(maps, klass, selection.column)
        self.key.show_scale(picture, significant(limits[klass], 2))
        self._describe(predictions, klass)
        look = self.look
        shape = example_shape(inputs, 2)
        widest = max(class_label_width(look, name, "small") for name in names) / look.scale + 10
        width = max(shape.least_width, min(widest, WIDEST_NAME))
        shape = shape._replace(least_width=width, least_height=24)
        height = 64 if self.options.show == "all" else 100
        found = predictions.matches(klass, self.rows[self._shown[0]].space_for(shape, height))
        describe = partial(scored_thumbnail, predictions, klass=klass, named=True)
        for grid, rows in zip(self.rows, found, strict=True):
            grid.show_rows(inputs, predictions.split, rows, describe, selection, shape)

    def values(self) -> dict[str, str | None]:
        keys = [f"{end}_{what}" for end in Matches._fields for what in ("score", "class")]
        values: dict[str, str | None] = dict.fromkeys(["class", "step", *keys])
        if predictions := self.predictions:
            names = predictions.inputs.data.class_names
            klass = self._klass
            values |= {"class": names[klass], "step": f"{predictions.state.iteration:,}"}
            for end, rows in predictions.matches(klass, 1)._asdict().items():
                for row in rows:
                    values[f"{end}_score"] = fixed(predictions.scores[row, klass])
                    values[f"{end}_class"] = names[predictions.labels[row]]
        return values

    @property
    def _klass(self) -> int:
        return self.session.selection.class_in_focus(self.session.moment)

    @property
    def _shown(self) -> list[int]:
        return [n for n, name in enumerate(Matches._fields) if self.options.show in ("all", name)]

    def _describe(self, predictions: SplitPredictions, klass: int) -> None:
        accuracy = predictions.recall(klass)
        counts = predictions.counts[klass]
        if accuracy is None:
            self.about.show_pieces([])
            return
        right = Words(f"{percent(accuracy, 0)} correct", bold=True)
        how = Words(f"{counts[klass]:,} of its {counts.sum():,}", "muted")
        self.about.show_pieces([right, BREAK, how], [right], [])

    def _plan(self, rect: QRectF, look: Look) -> dict[QWidget, QRectF]:
        line = look.line_height("small")
        gap = look.px(6)
        width = min(rect.width() * (0.42 if self._bars else 0.25), rect.height() * 0.6)
        side = cut_left(rect, width, gap * 2)
        places: dict[QWidget, QRectF] = {self.chooser: cut_top(side, line + look.px(9), gap)}
        height = min(width + line + gap, side.height() - 4 * line - 2 * gap)
        places[self.template] = cut_top(side, height, gap)
        if not self._bars:
            places[self.key] = cut_top(side, self.key.sizeHint().height(), gap)
        places[self.about] = cut_top(side, min(side.height(), 2.3 * line))
        share = rect.height() // len(self._shown)
        for number in self._shown:
            places[self.headings[number]] = cut_top(rect, line + 1)
            places[self.rows[number]] = cut_top(rect, share - line - 1)
        return places

    def _choose(self, split: SplitName, row: int) -> None:
        # Keep the class selected. Otherwise it would change to the example's class, and the
        # rankings would change with it.
        self.select_example(split, row, klass=self._klass)
