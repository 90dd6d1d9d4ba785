"""Builds the sheet for each moment, and turns picks and edits into intents."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated

from pydantic import AfterValidator, Field
from PySide6.QtCore import QRectF, QSize

from linearlens.engine.data.dataset import Dataset
from linearlens.engine.explain.score_table import EVERYTHING, ScoreSheet, TableForm
from linearlens.engine.explain.table_formats import table_text
from linearlens.engine.explain.wording import significant
from linearlens.engine.model.losses import LOSSES
from linearlens.engine.settings import Choices, choices_of
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.panels.scores.layout import (
    SHORT_FIGURE,
    SIDE,
    WIDE_SIDE,
    CellRects,
    ScoresLayout,
    TableNeeds,
    label_width,
    part_widths,
)
from linearlens.gui.panels.scores.sources import ExamplePage, ExampleSources, Source
from linearlens.gui.panels.scores.view import ScoreTable
from linearlens.gui.panels.shared.corrections import add_corrections
from linearlens.gui.session.score_edits import selected_example, set_score
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.cell_editor import CellEditor

# The size, at scale 1, at which a table that was never shown is exported.
UNSEEN_SIZE = QSize(900, 420)
EDIT_HINT = "Double-click a score to change it."
ANSWER_HINT = "Double-click a ? to answer it."
# The lecture's two losses, which can be shown side by side.
BOTH = "svm", "softmax"
SHOWN = {"training": "As in training", **choices_of("loss"), "both": "SVM and softmax"}


class ScoresOptions(PanelOptions):
    source: Source = Field(
        default="fixed", description="Fixed examples, the next batch, or the largest losses."
    )
    page: int = Field(default=0, ge=0, le=10**9, description="Which page of them, from 0.")
    columns: int = Field(default=12, ge=1, le=24, description="The most examples on a page.")
    loss: Annotated[str, Choices(SHOWN), AfterValidator(Choices(SHOWN).check)] = Field(
        default="training",
        description="The loss that is worked out: `training`, any value of the `loss` setting, "
        "or `both` for the SVM and softmax. Training is not affected.",
    )
    base_ten: bool = Field(default=False, description="Show softmax losses with base-10 logs.")
    summed: bool = Field(default=False, description="Show the sum of the losses, not their mean.")
    weights: bool = Field(default=False, description="Show class weights, even when all are 1.")
    working: bool = Field(default=True, description="Write out the picked example's sum.")
    highlight: bool = Field(default=True, description="Light up the picked example's column.")
    brief: bool = Field(default=False, description="Leave out softmax's column of exponentials.")
    reveal: int = Field(
        default=EVERYTHING,
        ge=EVERYTHING,
        le=10**6,
        description="Steps revealed: each example's terms (or exponentials, then probabilities) "
        "and its loss, then the mean. 0 shows only scores, and -1 everything.",
    )
    ask_terms: bool = Field(
        default=False,
        description="Put a question mark on each covered hinge term, or on the correct "
        "class's probability.",
    )
    answers: dict[str, float] = Field(
        default={},
        description="The right answers that were typed over question marks, by the cell's name.",
    )


class ScoresPanel(Panel[ScoresOptions]):
    """Click to select. Double-click, press Enter or type to edit a score or a class's weight.

    A question mark takes an answer in the same way, and `unanswered` counts those that are left.
    Up, Down and Shift with Left or Right move between cells, and on to the next page.
    `values`: `mean`, `sum`, `penalty`, `total`, `svm_mean`, `softmax_mean` and `count` for the
    examples shown; `loss_1` to `loss_3` for the first three; and `example`, `loss`, `svm_loss`,
    `softmax_loss` and `predicted` for the one whose sum is written out.
    """

    help = (
        "Each column is one example: its score for every class, the loss from each incorrect "
        "class, and its loss. Double-click a score to change it, or a class's name to weight "
        "that class."
    )
    phases = ("batch", "scores", "loss")
    least_size = (320, 220)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._add_options()
        self.table = ScoreTable()
        self.body.addWidget(self.table, stretch=1)
        self.editor = CellEditor(self.table)
        self.editor.refused.connect(session.report_error)
        self._sources = ExampleSources(session, self.background())
        self._page = ExamplePage([], 0, 1, "")
        self._data = Watch()
        self._widths: tuple[object, tuple[float, ...], float] = (None, (), SIDE)
        self.table.picked.connect(self._pick)
        self.table.edit_asked.connect(self._edit)
        self.table.resized.connect(self.refresh)
        self.table.page_asked.connect(self._turn)
        self.menu_opening.connect(partial(add_corrections, session))

    def watched(self, moment: Moment) -> tuple[object, ...]:
        readout_tick = self.session.readout_tick
        return (
            moment.inputs,
            moment.state.change,
            moment.state if readout_tick is None else readout_tick,
        )

    def draw(self, moment: Moment) -> None:
        session = self.session
        if self._data.changed(moment.data):
            self.editor.cancel()
        sheet, plan, self._page = self._build_sheet(moment, self.table.size())
        self.table.show_sheet(sheet, CellRects(plan, sheet), session.selection, self._notes(sheet))
        for command in self._page_buttons:
            self.offer(command, self._page.pages > 1 and self.options.source != "fixed")
        self.offer(self._uncover, self.options.reveal != EVERYTHING)
        self.offer(self._base_ten, "p" in sheet.parts)
        self.offer(self._brief, "p" in sheet.parts and len(sheet.workings) == 1)

    def sheet(self) -> ScoreSheet:
        """The table on show or, while the panel is hidden, the one that it would show."""
        moment = self.session.moment
        shown = self.table.cells.sheet
        if shown is not None and self.is_drawn:
            return shown
        size = UNSEEN_SIZE * self.look.scale if shown is None else self.table.size()
        return self._build_sheet(moment, size, wait=not self.isVisible())[0]

    def table_text(self, format: str) -> str:
        """The table as "csv", "md" or "tex"."""
        return table_text(self.sheet(), format)

    def values(self) -> dict[str, str | None]:
        sheet = self.sheet()
        focus = sheet.focus
        workings = {name: sheet.working_for(name) for name in BOTH}
        only, *others = sheet.workings
        working = sheet.working_for(sheet.settings.loss) if others else only
        each = list(map(working.loss_text, working.losses))
        return {
            "mean": working.loss_text(working.overall()),
            "sum": working.loss_text(working.overall(summed=True)),
            **dict(zip(("penalty", "total"), sheet.penalty_and_total(working), strict=True)),
            **{f"{n}_mean": workings[n].loss_text(workings[n].overall()) for n in BOTH},
            **{f"{n}_loss": workings[n].loss_text(workings[n].losses[focus]) for n in BOTH},
            "count": str(len(each)),
            "unanswered": str(len(sheet.questions)),
            **{f"loss_{i + 1}": each[i] if i < len(each) else None for i in range(3)},
            "example": sheet.titles[focus],
            "loss": each[focus],
            "predicted": sheet.names[sheet.scores.predicted[focus]],
        }

    def _notes(self, sheet: ScoreSheet) -> list[str]:
        """What is said about the table, the fullest version first."""
        some = f"{len(sheet.classes)} of {len(sheet.names)} classes"
        cut = len(sheet.classes) < len(sheet.names)
        full, brief = (f"{some}: true, predicted and top scores.", f"{some}.") if cut else ("", "")
        caveat = sheet.caveat
        caption = self._page.caption
        versions: list[tuple[str, ...]] = [
            (caveat, caption, full),
            (caveat, caption, brief),
            (caveat, brief),
        ]
        if self._hints(sheet.inputs.data):
            versions.insert(0, (*versions[0], ANSWER_HINT if sheet.questions else EDIT_HINT))
        return [" ".join(filter(None, v)) for v in (*versions, (caveat or caption,))]

    def _hints(self, data: Dataset) -> bool:
        """Whether to hint that scores can be edited. Only raw data, as in worked examples, does."""
        return data.raw and not self.look.presenting

    def _add_options(self) -> None:
        sources = {"fixed": "Fixed", "batch": "Batch", "worst": "Worst"}
        tip = (
            "The same examples at every step, those of the next step, or those with the "
            "largest losses."
        )
        self.add_choice("source", "Examples", tip, sources)
        # The header places its buttons from right to left, so Next is added first.
        turns = {"Next page": ("›", 1), "Previous page": ("‹", -1)}
        self._page_buttons = [
            self.add_command(sign, f"{title}.", partial(self._turn, by))
            for title, (sign, by) in turns.items()
        ]
        for command, title in zip(self._page_buttons, turns, strict=True):
            command.title = title
            command.button.setAccessibleName(title)
        self.add_choice("loss", "Loss shown", "The same scores under another loss.", SHOWN, False)
        self.add_switch("weights", "Class weights", "Make some classes' mistakes count for more.")
        self.add_switch("summed", "Sum, not mean", "Only here: training uses the mean.", False)
        self.add_switch("working", "Working", "Write out the picked example's sum.", False)
        self._brief = self.add_switch("brief", "Brief", "Leave out the exponentials.", False)
        uncover = partial(self.set_options, reveal=EVERYTHING)
        self._uncover = self.add_command("Uncover all", "Show every term.", uncover, False)
        tip = "Only here: training uses ln."
        self._base_ten = self.add_switch("base_ten", "Base-10 logs", tip, False)

    def _form(self, moment: Moment) -> TableForm:
        options = self.options
        settings = moment.settings
        named = {"training": (settings.loss,), "both": BOTH}
        losses = named.get(options.loss, (options.loss,))
        weighted = options.weights or settings.class_weights is not None
        base_ten = options.base_ten and any("p" in LOSSES[loss].stages for loss in losses)
        form = TableForm(losses, base_ten, options.summed, weighted, options.reveal, options.brief)
        return replace(form, asks_terms=options.ask_terms, answers=tuple(options.answers.items()))

    def _build_sheet(
        self, moment: Moment, size: QSize, wait: bool = False
    ) -> tuple[ScoreSheet, ScoresLayout, ExamplePage]:
        """Build the table, its layout and its page of examples.

        The layout depends on the numbers' widths, and they depend on which examples fit. So this
        repeats until the widths stop growing.
        """
        options = self.options
        form = self._form(moment)
        names = moment.data.class_names
        rows = self._sources.rows(moment, options.source, wait)
        selected = selected_example(self.session)
        key = (moment.data, form.parts)
        usual = partial(part_widths, form, self.look, len(names), moment.data.raw)
        keep = self.session.playing and self._widths[0] == key
        widths, side = self._widths[1:] if keep else (usual(), SIDE)
        count = min(options.columns, len(rows))
        noted = options.source != "fixed" or bool(form.caveat(moment.settings))
        needs = TableNeeds(
            form,
            len(names),
            count,
            label_width(names, form, self.look),
            widths,
            noted,
            form.has_total(moment.settings),
            self._hints(moment.data),
            side,
            options.working,
            options.highlight,
        )
        while True:
            plan = ScoresLayout(size, self.look, needs)
            page = self._sources.page(moment, options.source, rows, options.page, plan.columns)
            focus = page.examples.index(selected) if selected in page.examples else 0
            write = partial(ScoreSheet, moment.inputs, moment.state, page.examples)
            sheet = whole = write(form, plan.rows, focus)
            if form.reveal != EVERYTHING:
                # Hidden numbers keep their space, so that nothing moves as they appear.
                whole = write(replace(form, reveal=EVERYTHING), plan.rows, focus)
            widths = tuple(map(max, needs.widths, usual(whole)))
            if any(len(each.text) > SHORT_FIGURE for each in sheet.summaries):
                side = WIDE_SIDE
            if (widths, side) == (needs.widths, needs.side):
                self._widths = key, widths, side
                return sheet, plan, page
            needs = replace(needs, widths=widths, side=side)

    def _binding(self, name: str) -> tuple[Callable[[], object], Callable[[object], object]]:
        """The getter and setter of an option. Setting `source` also goes back to the first page."""
        read, write = super()._binding(name)
        return read, (
            lambda new: self.set_options(source=new, page=0)
        ) if name == "source" else write

    def _turn(self, pages: int) -> None:
        if self.options.source != "fixed":
            self.set_options(page=(self._page.number + pages) % self._page.pages)

    def _pick(self, row: int, column: int) -> None:
        sheet = self.table.cells.sheet
        assert sheet is not None
        if column:
            self.session.select(**sheet.examples[(column - 1) // len(sheet.parts)]._asdict())
        elif row and (klass := sheet.lines[row - 1].klass) is not None:
            self.session.select(klass=klass)

    def _edit(self, row: int, column: int, typed: str) -> None:
        sheet = self.table.cells.sheet
        places = self.table.places
        if sheet is None or places is None:
            return
        index = (column - 1) // len(sheet.parts)
        klass = sheet.lines[row - 1].klass if row <= len(sheet.lines) else None
        accept: Callable[[float], object]
        if question := sheet.question_at(row, column):
            name = f"Your answer for {question}"
            text = ""
            accept = partial(self._answer, question)
        elif column and klass is not None:
            name = f"Score of {sheet.names[klass]}"
            text = sheet.grid[row][column]
            accept = partial(set_score, self.session, sheet.examples[index], klass)
        else:
            klass = int(sheet.scores.labels[index]) if klass is None else klass
            weights = sheet.settings.class_factors or (1.0,) * len(sheet.names)
            name = f"Weight of {sheet.names[klass]}"
            text = significant(weights[klass], 6)
            accept = partial(self._set_weight, weights, klass)
        self.session.pause()
        cell = QRectF(self.table.visualRect(self.table.cells.index(row, column)))
        self.editor.open(places.look, cell, name, text, accept, typed)

    def _answer(self, question: str, answer: float) -> None:
        """Check an answer that was typed over a question mark.

        A right one is kept and reveals its cell, and the cursor goes to the next question mark.
        """
        before = self.options.answers
        asked = self.sheet().questions
        self.set_options(answers=before | {question: answer})
        left = self.sheet().questions
        if left == asked:
            self.set_options(answers=before)
            self.session.notify(f"Not quite: that is not {significant(answer, 6)}. Try again.")
            return
        self.session.notify("Right.")
        answered = next((place for place, cell in enumerate(asked) if cell not in left), 0)
        if left:
            self.table.go_to(*left[answered % len(left)])

    def _set_weight(self, weights: tuple[float, ...], klass: int, weight: float) -> None:
        weights = (*weights[:klass], weight, *weights[klass + 1 :])
        self.session.change(class_weights=None if set(weights) == {1} else weights)
