"""One example's scores, and where in it each score comes from.

A click on a map selects its class and that input; Up and Down go through the ranking, and
Shift+arrows through the inputs. On the picture, Up and Down change the example, and Delete
dismisses the user's own picture.
"""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from pydantic import Field
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from linearlens.engine.analysis.evidence import Evidence, evidence_for
from linearlens.engine.analysis.templates import limits_of
from linearlens.engine.common.arrays import Floats
from linearlens.engine.explain.arithmetic import Line
from linearlens.engine.explain.step_working import evidence_sum
from linearlens.engine.explain.wording import example_title, fixed, significant
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.canvas import (
    class_label_width,
    draw_class_label,
    draw_note,
    draw_text,
    draw_tick_or_cross,
)
from linearlens.gui.painting.pictures import draw_example, draw_pixels
from linearlens.gui.painting.rects import cut_bottom, cut_left, cut_top
from linearlens.gui.painting.typeset import BREAK, Piece, Typeset, Words
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.panels.evidence.product import Product, ProductFigure
from linearlens.gui.panels.shared.class_bars import ClassBars
from linearlens.gui.panels.shared.class_maps import ClassMaps, Maps, SignedKey
from linearlens.gui.panels.shared.subject import browse
from linearlens.gui.panels.shared.weight_pictures import picture_for
from linearlens.gui.panels.shared.working import pieces_of
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.arranger import Arranger
from linearlens.gui.widgets.controls import set_shown
from linearlens.gui.widgets.figure import Figure
from linearlens.gui.widgets.keys import up_and_down_keys
from linearlens.gui.widgets.layouts import extend

FORMULA = r"s = \mathrm{for} + \mathrm{against} + \mathrm{bias}"


class EvidenceOptions(PanelOptions):
    view: Literal["all", "one"] = Field(
        "all",
        description="Every class's map, or for images one class's input × weights = products.",
    )
    reveal: int = Field(
        3, ge=0, le=3, description="The last part of `one`: 0 input, 1 weights, 2 products, 3 sum."
    )
    ranked: bool = Field(True, description="Order the maps by score, rather than by class.")
    first: int = Field(0, ge=0, le=100_000, description="The first map on show, if they scroll.")


class ScoredExample(NamedTuple):
    """An example and the evidence for its scores.

    `label` is None for the user's own picture. `klass` is the class whose sum is shown.
    """

    evidence: Evidence
    label: int | None
    klass: int
    x: Floats


def scored_example(session: Session) -> ScoredExample:
    moment = session.moment
    selection = session.selection
    if session.picture is None:
        x = moment.inputs.rows([selection.row], selection.split)
        label = selection.label(moment)
    else:
        x = moment.inputs.transform(session.picture[None])
        label = None
    evidence = evidence_for(moment.inputs, x[0], moment.params)
    return ScoredExample(
        evidence, label, evidence.ranking[0] if selection.klass is None else selection.klass, x[0]
    )


class ExampleFigure(Figure[ScoredExample]):
    """The example, its true and predicted classes and, if there is space, a bar for each score."""

    grows = False

    def __init__(self, session: Session, pick: Callable[[int], object]) -> None:
        super().__init__("The example and its scores")
        self.session = session
        self._pick = pick
        self.keys = {
            **up_and_down_keys(partial(browse, session)),
            Qt.Key.Key_Delete: lambda: session.show_picture(None),
        }

    def paint_content(
        self, painter: QPainter, look: Look, rect: QRectF, content: ScoredExample
    ) -> None:
        session = self.session
        line = look.line_height("small") + 1
        inputs = session.moment.inputs
        selection = session.selection
        names = inputs.data.class_names
        predicted = content.evidence.ranking[0]
        if len(names) != len(content.evidence.scores):
            return
        beside = rect.width() > rect.height() * 1.6
        # The picture shrinks, down to a limit, so that every class has a bar.
        spare = rect.height() - look.px(12) - (3 + len(names)) * line
        side = min(rect.height() * 0.42, max(spare, rect.height() * 0.25), rect.width())
        side = rect.height() if beside else side
        place = cut_left(rect, side, look.px(8)) if beside else cut_top(rect, side, look.px(4))
        if session.picture is None:
            draw_example(painter, look, place, inputs, selection.row, selection.split)
            title = example_title(selection.split, selection.row)
        else:
            draw_pixels(painter, place, session.picture)
            title = "Your picture"
        self.add_spot(place, title)
        draw_text(painter, look, cut_top(rect, line), title, size="small", bold=True)
        for role, klass in (("correct", content.label), ("predicted", predicted)):
            row = cut_top(rect, line)
            word = cut_left(row, look.text_px("small") * 5.1)
            draw_note(painter, look, word, role)
            if klass is None:
                draw_note(painter, look, row, "not known")
                continue
            if role == "predicted" and content.label is not None:
                taken = min(class_label_width(look, names[klass], "small"), row.width() - line)
                row.setWidth(taken)
                mark = QPointF(row.right() + line / 2, row.center().y())
                draw_tick_or_cross(painter, look, mark, klass == content.label)
            draw_class_label(painter, look, row, klass, names[klass], "small")
        if not beside and rect.height() > 3 * line:
            rect.setTop(rect.top() + look.px(8))
            bars = ClassBars(content.evidence.scores[None], names, content.klass, self._pick)
            self.spots += bars.draw(painter, look, rect, (predicted, content.klass, content.label))


class EvidencePanel(Panel[EvidenceOptions]):
    help = (
        "Each map multiplies the example by one class's weights, input by input. Adding up a map "
        "and the bias gives that class's score. Drop or paste a picture to score your own."
    )
    phases = ("scores",)
    least_size = (330, 290)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.dismiss = self.add_command(
            "Dismiss picture",
            "Go back to the selected example.",
            lambda: session.show_picture(None),
        )
        self.next = self.add_command("Next", "Select the next example.", lambda: browse(session, 1))
        views = {"all": "All classes", "one": "One class"}
        self._view = self.add_choice(
            "view", "View", "Compare the maps, or see how one is made.", views, False
        )
        self._ranked = self.add_switch(
            "ranked", "Ranked", "Put the class with the highest score first."
        )
        self.example_figure = ExampleFigure(session, self.pick_class)
        self.grid = ClassMaps("Input × weight for each class")
        self.key = SignedKey()
        self.about = Typeset(1, "small")
        self.sum = Typeset(2)
        self.arranger = Arranger(
            self._plan, self.example_figure, self.grid, self.key, self.about, self.sum
        )
        self.product = ProductFigure("Input × weights = products, and their sum")
        extend(self.body, self.arranger, self.product)
        self.product.hide()
        self._bars = False
        self.grid.chosen.connect(lambda klass, column: session.select(klass=klass, column=column))
        self.grid.scrolled.connect(lambda first: self.set_options(first=first))

    def draw(self, moment: Moment) -> None:
        session = self.session
        inputs = moment.inputs
        self.offer(self.dismiss, session.picture is not None)
        self.offer(self.next, session.picture is None and len(moment.data.train) > 1)
        invitation = "Drop or paste a picture to score it."
        if moment.data.is_images:
            self.set_small_print(f"{invitation} {inputs.description}", invitation)
        else:
            self.set_small_print(inputs.description)
        example = scored_example(session)
        picture = picture_for(inputs, merged=True)
        # The view of one class is not offered for bars. Each set shows only its own largest values,
        # so the inputs, weights and products would not line up.
        is_one = self.options.view == "one" and picture.aspect is not None
        self.offer(self._view, picture.aspect is not None)
        self.offer(self._ranked, not is_one)
        set_shown(self.arranger, not is_one)
        set_shown(self.product, is_one)
        if is_one:
            weights = moment.params[example.klass, :-1]
            reveal = self.options.reveal
            self.product.show_content(
                Product(inputs, example.x, weights, example.evidence, example.klass, reveal)
            )
            return
        self.example_figure.content = example
        self.example_figure.update()
        evidence = example.evidence
        names = moment.data.class_names
        limits = limits_of(picture.drawn(evidence.products), shared=True)
        maps = Maps(
            picture,
            evidence.products,
            limits,
            names,
            evidence.ranking if self.options.ranked else range(len(names)),
            inputs.name_of,
            " × weight =",
            remarks=[fixed(score) for score in evidence.scores.tolist()],
        )
        if self._bars != (bars := picture.aspect is None):
            self._bars = bars
            self.arranger.arrange()
        self.grid.show_from(self.options.first)
        self.grid.show_maps(maps, example.klass, session.selection.column)
        self.key.show_scale(picture, significant(limits[0], 2), ("against", "for"))
        parts = ["One scale for all.", "Under each map: its score.", picture.reading]
        self.about.show_pieces(*([Words(" ".join(parts[:n]), "muted")] for n in (3, 2, 1, 0)))
        self.sum.show_pieces(*self._sums(example, names[example.klass]))

    def values(self) -> dict[str, str | None]:
        evidence, label, klass, _ = scored_example(self.session)
        names = self.session.moment.data.class_names
        return {
            "class": names[klass],
            "for": fixed(evidence.support[klass]),
            "against": fixed(evidence.against[klass]),
            "bias": fixed(evidence.bias[klass]),
            "score": fixed(evidence.scores[klass]),
            "predicted": names[evidence.ranking[0]],
            "true_class": None if label is None else names[label],
        }

    def _sums(self, example: ScoredExample, name: str) -> list[list[Piece]]:
        formula, *numbers = pieces_of(
            Line("", FORMULA, evidence_sum(example.evidence, example.klass))
        )
        title = Words(f"{name}:  ", bold=True)
        return [
            [title, formula, BREAK, *numbers],
            [title, formula, *numbers],
            [formula, BREAK, *numbers],
            [formula, *numbers],
            numbers,
        ]

    def _plan(self, rect: QRectF, look: Look) -> dict[QWidget, QRectF]:
        line = look.line_height()
        gap = look.px(10)
        wide = rect.width() >= max(look.px(520), rect.height() * 1.1)
        places: dict[QWidget, QRectF] = {
            self.sum: cut_bottom(rect, line * (1.5 if rect.width() > look.text_px() * 48 else 2.5))
        }
        if wide:
            places[self.example_figure] = cut_left(
                rect, max(look.px(170), rect.width() * 0.24), gap
            )
            foot = cut_bottom(rect, 2.2 * look.line_height("small"))
            if not self._bars:
                places[self.key] = cut_left(foot, min(foot.width() / 2, look.px(240)), gap)
            places[self.about] = foot
        else:
            least = 3 * look.line_height("small") + look.px(10)
            places[self.example_figure] = cut_top(rect, max(least, rect.height() * 0.22))
            places[self.about if self._bars else self.key] = cut_bottom(
                rect, self.key.sizeHint().height()
            )
        return places | {self.grid: rect}
