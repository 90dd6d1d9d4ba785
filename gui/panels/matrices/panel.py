"""W x + b = s for one example, then the loss, the gradient and the weights after the step."""

from collections.abc import Callable
from typing import Literal

from pydantic import Field

from linearlens.engine.data.listing import counted
from linearlens.engine.explain.arithmetic import Line, short
from linearlens.engine.explain.matrices import (
    CHAIN_DIGITS,
    MOST_CLASSES,
    MOST_INPUTS,
    MatrixSheet,
    is_small,
    sheet_of,
)
from linearlens.engine.explain.step_working import DIVERGES, example_loss_lines
from linearlens.engine.explain.wording import setting_text, significant
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.panels.matrices.drawing import UNKNOWN, MatrixContent
from linearlens.gui.panels.matrices.figure import MatrixFigure
from linearlens.gui.panels.matrices.layout import (
    Cell,
    MatrixLayout,
    MatrixSizes,
    Texts,
    cell_widths,
    line_length,
    names_width,
    plan_for,
    widest,
)
from linearlens.gui.panels.shared.next_step import next_step
from linearlens.gui.session.session import Session

VALUES = (
    "scores",
    "prediction",
    "loss",
    "bias_gradient",
    "running_sum",
    "scores_after",
    "loss_after",
)
SWITCHES = {
    "loss": ("Loss", "This example’s loss, worked out from its scores."),
    "gradient": ("Gradient", "How the loss changes with each weight and each bias."),
    "after": ("After", "The weights once the next step is taken."),
    "picture": ("Picture", "The image, and its pixels unrolled into x."),
    "bias": ("Bias", "Add b to the scores. The loss, gradient and step always include it."),
}


class MatricesOptions(PanelOptions):
    picture: bool = Field(default=True, description="Show a small grey image with its values.")
    x: bool = Field(default=True, description="Show the input x, unrolled from the image.")
    weights: bool = Field(default=True, description="Show W and the class names.")
    bias: bool = Field(
        default=True,
        description="Show b. If off, and so are loss, gradient and after, the scores are W x.",
    )
    scores: bool = Field(default=True, description="Show the scores s.")
    sum: bool = Field(
        default=True, description="Write out the lit score’s sum, or leave its space empty."
    )
    loss: bool = Field(default=True, description="Show the example’s loss.")
    gradient: bool = Field(default=True, description="Show dL/dW and dL/db.")
    after: bool = Field(default=True, description="Show the weights after the step.")
    gradient_of: Literal["batch", "example"] = Field(
        default="batch", description="The gradient that the step uses, or the example’s own."
    )
    chain: bool = Field(
        default=False,
        description="Write out a weight’s gradient, as the example’s error times its input, in "
        "place of the score’s sum.",
    )
    product: int = Field(
        default=0,
        ge=0,
        le=MOST_CLASSES * (MOST_INPUTS + 1),
        description="The product to light, from 1, along each row of W and then its bias. 0: none.",
    )


class MatricesPanel(Panel[MatricesOptions]):
    """Hover over or click a cell to highlight its product.

    A double click, Enter or typing edits a cell of W, x, b or the gradient. Up, Down and Shift with
    an arrow move the cursor.
    """

    help = (
        "A small model written out in full. Point at a weight to see its product join the score, "
        "and double-click a number to change it."
    )
    phases = ("scores", "gradient", "update")
    least_size = (345, 270)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.add_command("Next product", "Add one more product to the score.", self._next_product)
        self._switches = {name: self.add_switch(name, *words) for name, words in SWITCHES.items()}
        self._whose = self.add_choice(
            "gradient_of",
            "Gradient of",
            "The batch’s mean with regularization, which the step uses, or this example’s alone.",
            {"batch": "Batch", "example": "Example"},
        )
        self.figure = MatrixFigure(self._editing)
        self.body.addWidget(self.figure)
        self.figure.redraw_needed.connect(self.refresh)
        self.figure.moved.connect(self._pick)
        self.figure.editor.refused.connect(session.report_error)
        self._next_step = self.background()
        self._covered: tuple[str, ...] | None = None
        self._planned: tuple[MatrixSizes, tuple[float, float], MatrixLayout] | None = None

    def cover(self, *names: str) -> None:
        """Hide the working and put question marks in these matrices, for a practice problem."""
        self._covered = names
        self.refresh()

    def unavailable(self, moment: Moment) -> tuple[str, str | None] | None:
        if is_small(moment.inputs):
            return None
        return (
            f"Matrices are written out for up to {MOST_CLASSES} classes and {MOST_INPUTS} inputs. "
            f"This model has {len(moment.params):,} classes and "
            f"{counted(moment.inputs.width, 'input')}.",
            "worked-step",
        )

    def draw(self, moment: Moment) -> None:
        figure = self.figure
        options = self.options
        selection = self.session.selection
        explanation = next_step(self._next_step, moment, self.session.playing)
        if figure.page and figure.page.sheet.explanation.inputs is not moment.inputs:
            figure.editor.cancel()
            figure.under_pointer = None
        space = figure.width() / self.look.scale, figure.height() / self.look.scale
        if explanation is None:
            figure.show_page(None, None)
            return
        with_bias = options.bias or options.loss or options.gradient or options.after
        of_example = options.gradient_of == "example" or options.chain
        sheet = sheet_of(explanation, selection.split, selection.row, of_example, with_bias)
        lit = self._lit(sheet)
        texts = _texts(sheet, self._covered or ())
        if options.chain:
            rows = sheet.gradient[:, :-1].tolist()
            texts["dW"] = [[significant(value, CHAIN_DIGITS) for value in row] for row in rows]
        focus = selection.class_in_focus(moment), selection.column or 0
        shown = {"x": options.x, "W": options.weights}
        shown |= {"b": with_bias and options.weights, "+": with_bias and options.weights}
        shown |= {"s": options.scores, "=": options.scores}
        hidden = frozenset(name for name, on in shown.items() if not on)
        lines = self._lines(sheet, lit or (focus[0], len(sheet.x)))
        if not (options.sum and (lit or options.scores)):
            lines["sum"] = []
        around = self._place_of(sheet, self.options.product) or focus
        page = MatrixContent(sheet, texts, lines, hidden, of_example, lit, around, options.chain)
        content, plan = self._plan(page, space)
        figure.show_page(page, plan)
        self.offer(self._switches["picture"], any(content.picture))
        self.offer(
            self._whose, options.gradient and not options.chain and len(moment.data.train) > 1
        )
        self._describe(sheet, content, plan)

    def values(self) -> dict[str, str | None]:
        page = self.figure.page
        if page is None or not is_small(self.session.moment.inputs):
            return dict.fromkeys(VALUES)
        sheet = page.sheet
        after = page.sheet.scores_after()
        worked = next((line.worked for line in page.lines["sum"]), None)
        return {
            "scores": ", ".join(map(short, sheet.scores)),
            "prediction": sheet.explanation.inputs.data.class_names[int(sheet.scores.argmax())],
            "loss": short(sheet.loss(sheet.scores)),
            "bias_gradient": ", ".join(map(short, sheet.gradient[:, -1])),
            "running_sum": worked.result if worked else None,
            "scores_after": None if after is None else ", ".join(map(short, after)),
            "loss_after": None if after is None else short(sheet.loss(after)),
        }

    def _lines(self, sheet: MatrixSheet, product: tuple[int, int]) -> dict[str, list[Line]]:
        explanation = sheet.explanation
        after = sheet.scores_after()
        result = Line("", remark=DIVERGES, tone="bad")
        if after is not None:
            rule = f"{setting_text('optimizer', explanation.settings.optimizer)} at learning rate "
            outcome = f"scores {', '.join(map(short, after))}; " if len(after) <= 4 else ""
            remark = f"{significant(explanation.state.rate, 5)} gives this example {outcome}loss "
            result = Line("", remark=rule + remark + short(sheet.loss(after)))
        loss = example_loss_lines(sheet.scores, sheet.label, explanation.settings)
        written = [self._written(sheet, *product)]
        return {"sum": written, "chain": written, "loss": loss, "result": [result]}

    def _written(self, sheet: MatrixSheet, klass: int, column: int) -> Line:
        return (sheet.chain if self.options.chain else sheet.running_sum)(klass, column)

    def _plan(
        self, page: MatrixContent, space: tuple[float, float]
    ) -> tuple[MatrixSizes, MatrixLayout]:
        options = self.options
        inputs = page.sheet.explanation.inputs
        data = inputs.data
        cells = cell_widths(page.texts)
        picture = data.shape[:2] if inputs.are_pixels and data.shape[2] == 1 else (0, 0)
        # Reserve space for the longest sum, so that nothing shifts under the pointer.
        sums = [self._written(page.sheet, k, inputs.width) for k in range(len(data.class_names))]
        lengths = {part: tuple(map(line_length, page.lines[part])) for part in ("loss", "result")}
        lengths["sum"] = lengths["chain"] = (max(map(line_length, sums)),)
        if self._planned and self.session.playing:
            # During play, columns may widen but not narrow, so that they do not jitter.
            before = self._planned[0]
            cells = widest(cells, before.cells)
            lengths = widest(lengths, before.lengths)
        forward = options.weights or options.scores
        wanted = {
            "picture": options.picture and any(picture),
            "forward": forward,
            "input": options.x and not forward,
            "sum": forward and not options.chain,
            "loss": options.loss,
            "errors" if options.chain else "gradient": options.gradient,
            "chain": options.chain,
            "after": options.after and page.sheet.explanation.after is not None,
            "result": options.after,
        }
        if self._covered is not None:
            wanted |= dict.fromkeys(lengths, False)
        content = MatrixSizes(
            classes=len(data.class_names),
            inputs=inputs.width,
            picture=(picture[0], picture[1]),
            names=names_width(data.class_names),
            cells=cells,
            lengths=lengths,
            parts=tuple(part for part, on in wanted.items() if on),
        )
        if self._planned is None or self._planned[:2] != (content, space):
            self._planned = content, space, plan_for(content, *space)
        return content, self._planned[2]

    def _describe(self, sheet: MatrixSheet, content: MatrixSizes, plan: MatrixLayout) -> None:
        inputs = sheet.explanation.inputs
        counts = (plan.inputs, content.inputs, "inputs"), (plan.classes, content.classes, "classes")
        limits = [f"{shown} of {count} {what}" for shown, count, what in counts if shown < count]
        if content.parts != plan.parts:
            limits.append("enlarge for more")
        if sheet.explanation.state.change.recording:
            limits.insert(0, "the reference’s arithmetic, on your weights")
        step = f"Step {sheet.explanation.state.iteration:,}"
        truth = f"correct class: {inputs.data.class_names[sheet.label]}"
        versions = ([step, truth, *limits, inputs.description], [step, truth, *limits])
        self.set_small_print(
            *(" · ".join(each) for each in (*versions, [step, *limits], limits[:1]))
        )
        self.set_note(*(" · ".join(each) for each in (limits, limits[:1]) if each))

    def _place_of(self, sheet: MatrixSheet, product: int) -> tuple[int, int] | None:
        """The (class, input) of a product numbered from 1, or None if there is no such product."""
        classes = len(sheet.scores)
        columns = len(sheet.x) + sheet.with_bias
        return divmod(product - 1, columns) if 0 < product <= classes * columns else None

    def _lit(self, sheet: MatrixSheet) -> tuple[int, int] | None:
        """The product to highlight: the hovered one, else the option's, else the selected one."""
        chosen = self._place_of(sheet, self.options.product)
        cell = self.figure.under_pointer
        selection = self.session.selection
        if chosen is None and selection.klass is not None and selection.column is not None:
            chosen = selection.klass, selection.column
        if cell and cell[0] in ("W", "x", "b", "s") and self.options.weights:
            return self._product_of(sheet, cell)
        return chosen

    def _product_of(self, sheet: MatrixSheet, cell: Cell) -> tuple[int, int]:
        name, i, j = cell
        if name == "x":
            return self.session.selection.class_in_focus(self.session.moment), i
        return i, j if "W" in name else len(sheet.x) - (not sheet.with_bias)

    def _pick(self, cell: Cell) -> None:
        assert self.figure.page is not None
        klass, column = self._product_of(self.figure.page.sheet, cell)
        self.set_options(product=0)
        self.refresh()
        self.session.select(klass=klass, column=column)

    def _next_product(self) -> None:
        if (page := self.figure.page) is not None:
            following = self.options.product + 1
            self.set_options(product=following if self._place_of(page.sheet, following) else 0)

    def _editing(self, cell: Cell) -> tuple[float, Callable[[float], object]]:
        """Pause the run, and return a cell's value and a function that sets a new one."""
        assert self.figure.page is not None
        self.session.pause()
        sheet = self.figure.page.sheet
        name, i, j = cell
        at = i, j if "W" in name else len(sheet.x)

        def accept(value: float) -> None:
            # The run may have gone on a little since the editor opened.
            now = self.figure.page.sheet if self.figure.page else sheet
            if name == "x":
                self._edit_input(now, i, value)
            elif name in ("W", "b"):
                params = self.session.moment.params.copy()
                params[at] = value
                self.session.edit(params)
            else:
                self.session.edit(now.stepped_by_hand(*at, value))
                text = "The weights were moved by hand, with your gradient."
                self.session.notify(text, "Undo", self.session.undo)

        if name == "x":
            return float(sheet.x[i]), accept
        return float((sheet.params if name in ("W", "b") else sheet.gradient)[at]), accept

    def _edit_input(self, sheet: MatrixSheet, column: int, value: float) -> None:
        data = sheet.data_with_input(column, value)
        self.session.edit_data(data)
        if not data.raw:
            text = "The training statistics moved too, so W and b were restated to match."
            self.session.notify(text, "Undo", self.session.undo)


def _texts(sheet: MatrixSheet, covered: tuple[str, ...]) -> Texts:
    matrices = {"x": sheet.x[:, None], "s": sheet.scores[:, None]}
    after = sheet.explanation.step.after.params if sheet.explanation.after else sheet.params
    for form, params in {"{}": sheet.params, "d{}": sheet.gradient, "{}_next": after}.items():
        matrices |= {form.format("W"): params[:, :-1], form.format("b"): params[:, -1:]}
    return {
        name: [[UNKNOWN if name in covered else short(v) for v in row] for row in matrix.tolist()]
        for name, matrix in matrices.items()
    }
