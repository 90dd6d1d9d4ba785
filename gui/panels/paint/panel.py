"""Paint on a copy of the picked image, or on a class's template, and watch the scores move.

A stroke shows as it is drawn, and becomes one edit when it ends. Paint on the image is an option of
the panel, so the dataset never changes. Paint on the template is an edit of the run's weights.
"""

from functools import partial
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeInt
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from linearlens.engine.common.arrays import Floats, Pixels
from linearlens.engine.common.progress import Progress
from linearlens.engine.data.listing import counted
from linearlens.engine.explain.wording import fixed, significant
from linearlens.engine.kernels.products import scores_of
from linearlens.engine.run import Run
from linearlens.engine.settings import Span
from linearlens.engine.timeline.moment import Moment
from linearlens.engine.training.state import Change
from linearlens.gui.painting.canvas import draw_text
from linearlens.gui.painting.pictures import signed_pixels
from linearlens.gui.painting.rects import centred, cut_top
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.panels.paint.easel import KEYS, Cell, Easel, Picture
from linearlens.gui.panels.shared.class_bars import TALLEST_BAR, ClassBars
from linearlens.gui.panels.shared.prediction import TIE
from linearlens.gui.panels.shared.subject import NEEDS_IMAGES, browse, subject_of
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import Look
from linearlens.gui.widgets.controls import Dropdown, label
from linearlens.gui.widgets.figure import Figure
from linearlens.gui.widgets.keys import up_and_down_keys
from linearlens.gui.widgets.layouts import Stretch, extend, hbox

WHITE = 255
LARGEST_BRUSH = 8
# The size of a painted weight while every weight is still 0.
FIRST_WEIGHT = 0.1
COLOURS = {"light": "White, or + weight", "dark": "Black, or − weight", "erase": "Eraser"}
# For each colour, its level on an image and its sign on a template.
LEVELS = {"light": WHITE, "dark": 0}
SIGNS = {"light": 1, "dark": -1, "erase": 0}

PaintedPixel = tuple[NonNegativeInt, NonNegativeInt, Annotated[int, Field(ge=0, le=WHITE)]]


class PaintOptions(PanelOptions):
    pixels: list[PaintedPixel] = Field(
        [], description="The paint on the image, as [row, column, level], each from 0."
    )
    colour: Literal["light", "dark", "erase"] = Field(
        "light",
        description="White or the largest weight, black or minus that, or back to the image's own "
        "pixel or a weight of 0.",
    )
    size: int = Field(2, ge=1, le=LARGEST_BRUSH, description="The brush's side, in pixels.")


class Stroke(NamedTuple):
    """A stroke that is still being drawn. `klass` is its template's class, or None on the image."""

    cells: frozenset[Cell]
    colour: str
    klass: int | None


class Scores(NamedTuple):
    bars: ClassBars
    label: int | None


class ScoresFigure(Figure[Scores]):
    def paint_content(self, painter: QPainter, look: Look, rect: QRectF, content: Scores) -> None:
        bars = content.bars
        line = look.line_height() + look.px(4)
        height = line + len(bars.names) * TALLEST_BAR * look.line_height("small")
        rect = centred(rect, rect.width(), min(height, rect.height()))
        predicted = int(bars.values[0].argmax())
        title = f"Predicted: {bars.names[predicted]}" if np.ptp(bars.values) else TIE
        draw_text(painter, look, cut_top(rect, line), title, bold=True)
        self.spots += bars.draw(painter, look, rect, (predicted, bars.picked, content.label))


class PaintPanel(Panel[PaintOptions]):
    help = (
        "Paint on a copy of the picked image, or on a class's template, and watch the scores "
        "move. Click a score to see that class's template."
    )
    phases = ("scores",)
    least_size = (400, 240)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._clean = self.add_command(
            "Clean the image", "Take all the paint off it.", lambda: self._set_pixels([])
        )
        self.add_command("Next image", "Any paint stays on top.", lambda: browse(session, 1))
        self.image = Easel("The image", self._describe_pixel)
        self.template = Easel("The template", self._describe_weight)
        self.image.twin = self.template
        self.template.twin = self.image
        self.scores = ScoresFigure("The scores. Up and Down pick a class's template")
        self.scores.keys = up_and_down_keys(self._pick_next)
        tip = "What the brush leaves on the image, or on the template."
        self.colour = Dropdown("Brush", tip, COLOURS)
        self.colour.chosen.connect(lambda colour: self.set_options(colour=colour))
        size = self.slider("size", "Size", "The brush's side, in pixels.", Span(1, LARGEST_BRUSH))
        figures = hbox(Stretch(self.image), Stretch(self.template), 12, Stretch(self.scores))
        tools = hbox(label("Brush", "muted"), self.colour, 12, Stretch(size), Stretch())
        extend(self.body, Stretch(figures), tools)
        self._stroke: Stroke | None = None
        # A finished stroke on a template, which is shown until the run has applied it.
        self._sent: Stroke | None = None
        # The undo stack: the image's paint before each stroke, and the run's latest `Change` at
        # that time. If the run has changed since, the run's undo comes first.
        self._undos: list[tuple[list[tuple[int, int, int]], Change]] = []
        for easel in (self.image, self.template):
            easel.stroke_grew.connect(partial(self._show_stroke, easel))
            easel.stroke_ended.connect(self._end_stroke)

    def unavailable(self, moment: Moment) -> tuple[str, str | None] | None:
        if not moment.data.is_images:
            return NEEDS_IMAGES
        if not moment.inputs.are_pixels:
            return "Only weights on pixels can be painted. Set the features to raw pixels.", None
        return None

    def draw(self, moment: Moment) -> None:
        subject = subject_of(self.session)
        names = moment.data.class_names
        klass = self.session.selection.class_in_focus(moment)
        image = self._image(self._paint_on_image())
        params = self._params()
        weights = params[klass, :-1].reshape(moment.data.shape)
        template = signed_pixels(weights, self.look.theme, _paint_weight(moment.params))
        size = self.options.size
        self.image.show_picture(Picture(image, f"Image: {subject.name}"), size)
        self.template.show_picture(Picture(template, f"Template: {names[klass]}", klass), size)
        bars = ClassBars(self._scores(image, params)[None], names, klass, self.pick_class)
        self.scores.content = Scores(bars, subject.label)
        self.scores.update()
        self.colour.show_value(self.options.colour)
        self.offer(self._clean, bool(self.options.pixels))
        # Always show a note. If one appeared with the first stroke, the pictures would shift under
        # the brush.
        changed = f"{counted(self._changed_pixels(image), 'pixel')} of the image changed."
        self.set_note(changed)
        self.set_small_print(f"{changed} {KEYS}", f"{changed} Drag to paint.", changed)

    def values(self) -> dict[str, str | None]:
        """The numbers that a task can read.

        A stroke in progress is left out, because a task's limits check only finished strokes.
        """
        moment = self.session.moment
        if self.unavailable(moment):
            return dict.fromkeys(("predicted", "true_class", "score_difference", "changed_pixels"))
        names = moment.data.class_names
        true = subject_of(self.session).label
        image = self._image(self.options.pixels)
        scores = self._scores(image, moment.params)
        difference = None if true is None else scores[true] - np.delete(scores, true).max()
        return {
            "predicted": names[int(scores.argmax())],
            "true_class": None if true is None else names[true],
            "score_difference": None if difference is None else fixed(difference),
            "changed_pixels": f"{self._changed_pixels(image):,}",
        }

    def undo(self) -> bool:
        if not self._undos or self._undos[-1][1] is not self.session.moment.state.change:
            return False
        self.set_options(pixels=self._undos.pop()[0])
        self.work_changed.emit()
        return True

    def _paint_on_image(self) -> list[tuple[int, int, int]]:
        """The image's painted pixels, including any stroke in progress."""
        stroke = self._stroke
        pixels = self.options.pixels
        if stroke is None or stroke.klass is not None:
            return pixels
        kept = [pixel for pixel in pixels if pixel[:2] not in stroke.cells]
        level = LEVELS.get(stroke.colour)
        return sorted(kept if level is None else kept + [(*cell, level) for cell in stroke.cells])

    def _image(self, pixels: list[tuple[int, int, int]]) -> Pixels:
        """A copy of the image with `pixels` painted on. Any that lie outside it are ignored."""
        image = subject_of(self.session).image.copy()
        paint = np.array(pixels, float).reshape(-1, 3)
        rows, columns, levels = paint[(paint[:, :2] < image.shape[:2]).all(axis=1)].astype(int).T
        image[rows, columns] = levels[:, None]
        return image

    def _changed_pixels(self, image: Pixels) -> int:
        return int((image != subject_of(self.session).image).any(axis=2).sum())

    def _params(self) -> Floats:
        """The run's parameters, with any strokes on a template that the run has not yet applied."""
        moment = self.session.moment
        params = moment.params
        for stroke in (None if self.session.caught_up else self._sent, self._stroke):
            if stroke and stroke.klass is not None and stroke.klass < len(params):
                params = _painted(params, moment.data.shape, stroke)
        return params

    def _scores(self, image: Pixels, params: Floats) -> Floats:
        x = self.session.moment.inputs.transform(image[None])
        scores: Floats = scores_of(x, params)[0]
        return scores

    def _describe_pixel(self, cell: Cell) -> str:
        levels = ", ".join(map(str, self._image(self.options.pixels)[cell].tolist()))
        return f"Row {cell[0] + 1}, column {cell[1] + 1}: {levels}"

    def _describe_weight(self, cell: Cell) -> str:
        moment = self.session.moment
        klass = self.session.selection.class_in_focus(moment)
        weights = self._params()[klass, :-1].reshape(moment.data.shape)[cell]
        return f"Row {cell[0] + 1}, column {cell[1] + 1}: {', '.join(map(significant, weights))}"

    def _pick_next(self, by: int) -> None:
        moment = self.session.moment
        self.pick_class((self.session.selection.class_in_focus(moment) + by) % len(moment.params))

    def _show_stroke(self, easel: Easel, cells: frozenset[Cell], erases: bool) -> None:
        klass = None
        if easel is self.template:
            self.session.pause()
            klass = self.session.selection.class_in_focus(self.session.moment)
        self._stroke = Stroke(cells, "erase" if erases else self.options.colour, klass)
        self.refresh()

    def _end_stroke(self) -> None:
        stroke = self._stroke
        pixels = self._paint_on_image()
        inputs = self.session.moment.inputs
        self._stroke = None
        self.refresh()
        if stroke is None or stroke.klass is None:
            self._set_pixels(pixels)
            return

        def edit(run: Run, progress: Progress) -> None:
            # The data or the features may have changed since the stroke was drawn.
            if run.preprocessing is inputs:
                with run.one_undo():
                    run.edit_params(_painted(run.state.params, run.data.shape, stroke))

        self._sent = stroke
        self.session.pause_and_do(edit)
        self.session.when_caught_up(self._forget_sent)

    def _forget_sent(self) -> None:
        self._sent = None

    def _set_pixels(self, pixels: list[tuple[int, int, int]]) -> None:
        if pixels != self.options.pixels:
            self._undos.append((self.options.pixels, self.session.moment.state.change))
            self.set_options(pixels=pixels)
            self.work_changed.emit()


def _paint_weight(params: Floats) -> float:
    """A painted weight's magnitude. It equals the largest, so the colour scale is unchanged."""
    return float(np.abs(params[:, :-1]).max()) or FIRST_WEIGHT


def _painted(params: Floats, shape: tuple[int, ...], stroke: Stroke) -> Floats:
    template = params[stroke.klass, :-1].reshape(shape).copy()
    rows, columns = np.array(list(stroke.cells)).T
    fits = (rows < shape[0]) & (columns < shape[1])
    template[rows[fits], columns[fits]] = SIGNS[stroke.colour] * _paint_weight(params)
    edited = params.copy()
    edited[stroke.klass, :-1] = template.ravel()
    return edited
