"""The score table as text: examples across, classes down, and the losses below."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from linearlens.engine.analysis.examples import Example, example_scores
from linearlens.engine.explain.arithmetic import relation
from linearlens.engine.explain.score_working import (
    LOSS_DECIMALS,
    Working,
    WrittenScores,
    working_of,
)
from linearlens.engine.explain.wording import read_number, rounded, significant, written
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.losses import LOSSES
from linearlens.engine.model.losses.base import Stage
from linearlens.engine.model.losses.hinge import HingeLoss
from linearlens.engine.model.objective import penalty
from linearlens.engine.settings import Settings
from linearlens.engine.training.state import State

Part: TypeAlias = Literal["score"] | Stage
EVERYTHING = -1
COVERED = "?"
REGULARIZATION = "regularization"
WEIGHTED = "× weight"
FEW_CLASSES = 5
# A typed answer is right if its error is within both limits: an absolute one, and a fraction of the
# correct value.
ANSWER_ERROR = 0.0101
ANSWER_SHARE = 0.05
# The titles of the rows that name each example's classes.
CLASS_ROWS = "correct class", "predicted"


@dataclass(frozen=True)
class TableForm:
    """The options for writing the table.

    `reveal` counts the steps of working that are shown. A loss that is not yet revealed is covered
    by a question mark, until `answers` has the right value under its cell's name. With
    `asks_terms`, hinge terms and the correct class's probability get question marks too.
    """

    losses: tuple[str, ...]
    base_ten: bool = False
    summed: bool = False
    weighted: bool = False
    reveal: int = EVERYTHING
    brief: bool = False
    asks_terms: bool = False
    answers: tuple[tuple[str, float], ...] = ()

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        """The columns under each example: its scores, then the stages of the loss.

        With `brief`, or with two losses side by side, only the last stage of each loss is shown.
        """
        stages = [LOSSES[loss].stages for loss in self.losses]
        if len(stages) == 1 and not self.brief:
            return "score", *stages[0]
        return "score", *(stage for each in stages for stage in each[-1:])

    def has_total(self, settings: Settings) -> bool:
        """Whether to show regularization and a total. That needs one loss, as training has it."""
        as_trained = len(self.losses) == 1 and not (self.summed or self.base_ten)
        return as_trained and bool(settings.l1 or settings.l2)

    def caveat(self, settings: Settings) -> str:
        """A sentence on how this table differs from training, or "" if it does not."""
        departures = {
            f"the {LOSSES[settings.loss].title} loss": settings.loss not in self.losses,
            "ln": self.base_ten,
            "the mean": self.summed,
        }
        used = [text for text, departs in departures.items() if departs]
        return f"Training uses {' and '.join(used)}." if used else ""


class TableRow(NamedTuple):
    """A row of the table. `cells` has one text for each part of each example."""

    kind: Literal["class", "others", "loss", "weighted"]
    title: str
    cells: list[str]
    klass: int | None = None


class Summary(NamedTuple):
    """A number for the whole table, such as the mean loss.

    `over` says which examples it covers. `names` are its labels, from the longest to the shortest.
    """

    title: str
    text: str
    over: str = ""
    names: tuple[str, ...] = ()


def is_right_answer(answer: float, text: str) -> bool:
    """Whether a typed number is the one that a cell would show, but for rounding."""
    try:
        right = read_number(text.replace(",", ""))
    except ValueError:
        return False
    return abs(answer - right) <= min(ANSWER_ERROR, ANSWER_SHARE * abs(right))


class ScoreSheet:
    """The score table. `focus` is the example whose loss is written out in full.

    If there are more classes than `max_rows`, the remaining ones share the last row.
    """

    def __init__(
        self,
        inputs: Inputs,
        state: State,
        examples: Sequence[Example],
        form: TableForm,
        max_rows: int,
        focus: int = 0,
    ) -> None:
        self.inputs = inputs
        self.state = state
        self.examples = list(examples)
        self.form = form
        data = inputs.data
        self.settings = state.settings
        self.parts = form.parts
        self.names = data.class_names
        self.titles = [example.title(data) for example in examples]
        labels = np.array([example.label(data) for example in examples])
        scores = example_scores(inputs, state.params, examples)
        # A long table is easier to read with one decimal fewer, unless a small margin makes the
        # losses small.
        is_long = len(self.names) > FEW_CLASSES and state.settings.margin >= 1
        decimals = 1 if is_long else LOSS_DECIMALS
        self.scores = WrittenScores(scores, labels, state.settings, data.raw, decimals)
        self.workings = [self.working_for(loss) for loss in form.losses]
        self.reveal_steps = self.workings[0].reveal_steps
        is_revealing = 0 < form.reveal <= self.reveal_steps * len(examples)
        self.focus = (form.reveal - 1) // self.reveal_steps if is_revealing else focus
        self.classes, self._rest = self.scores.shown_and_rest(max_rows, self.focus)

    def working_for(self, loss: str) -> Working:
        return working_of(self.scores, LOSSES[loss].under(self.settings), self.form.base_ten)

    def steps_revealed(self, index: int) -> int:
        """How many steps of an example's working show. The mean comes after the last example."""
        if self.form.reveal == EVERYTHING:
            return self.reveal_steps
        return max(0, min(self.reveal_steps, self.form.reveal - index * self.reveal_steps))

    @property
    def first_summary_row(self) -> int:
        """Where `summaries` start in `grid`, below the headings, `lines` and the classes."""
        return 1 + len(self.lines) + len(CLASS_ROWS)

    def question_at(self, row: int, column: int) -> str | None:
        """The key in `answers` for a cell of `grid`, or None if the cell is not a question."""
        if not self._is_question(row, column):
            return None
        if row > len(self.lines):
            return self.summaries[row - self.first_summary_row].title
        index, place = divmod(column - 1, len(self.parts))
        line = self.lines[row - 1]
        return self._cell_name(index, self.parts[place], line.title, line.kind == "class")

    @property
    def questions(self) -> list[tuple[int, int]]:
        """Where the question marks are in `grid`, in the order in which they are worked out."""
        cells = [
            (row, column)
            for row, texts in enumerate(self.grid)
            for column in range(len(texts))
            if self._is_question(row, column)
        ]
        return sorted(cells, key=lambda cell: (cell[0] > len(self.lines), cell[1], cell[0]))

    def heading(self, part: Part) -> str:
        loss = self._owners[part].loss if part != "score" else None
        return f"{part}²" if isinstance(loss, HingeLoss) and loss.power == 2 else part

    @cached_property
    def lines(self) -> list[TableRow]:
        places = [(i, part) for i in range(len(self.examples)) for part in self.parts]
        lines = [
            TableRow("class", self.names[k], [self._cell(i, part, [k]) for i, part in places], k)
            for k in self.classes
        ]
        if rest := self._rest:
            cells = ["" if part == "score" else self._cell(i, part, rest) for i, part in places]
            lines.append(TableRow("others", f"{len(rest)} others", cells))
        for working in self.workings:
            cells = [self._loss(i, part, working, weighted=False) for i, part in places]
            lines.append(TableRow("loss", working.title(alone=len(self.workings) == 1), cells))
            if self.form.weighted:
                cells = [self._loss(i, part, working, weighted=True) for i, part in places]
                lines.append(TableRow("weighted", WEIGHTED, cells))
        return lines

    @cached_property
    def summaries(self) -> list[Summary]:
        """The loss of the examples shown, then any regularization loss and the total."""
        form = self.form
        count = len(self.examples)
        known = form.reveal == EVERYTHING or form.reveal > self.reveal_steps * count
        summaries = list(map(self._overall, self.workings))
        if form.has_total(self.settings):
            texts = self.penalty_and_total(self.workings[0])
            summaries += map(Summary, (REGULARIZATION, "total"), texts)
        return (
            summaries
            if known
            else [each._replace(text=self._covered(each.title, each.text)) for each in summaries]
        )

    def penalty_and_total(self, working: Working) -> tuple[str, str]:
        cost = float(rounded(penalty(self.state.params, self.settings)[0], LOSS_DECIMALS))
        return written(cost, LOSS_DECIMALS), written(working.overall() + cost, working.decimals)

    @property
    def total_sign(self) -> str:
        """The sign before the total: "=", or "≈" if the rounded parts do not add up to it."""
        *parts, total = (summary.text for summary in self.summaries)
        if COVERED in (*parts, total):
            return "="
        return relation(sum(map(read_number, parts)), [total])

    @property
    def caveat(self) -> str:
        return self.form.caveat(self.settings)

    @cached_property
    def grid(self) -> list[list[str]]:
        """Every cell: a row of headings, `lines`, the two rows of classes, and `summaries`."""
        scores = self.scores
        gap = [""] * (len(self.parts) - 1)
        rows = [["class", *(f"{t}: {self.heading(p)}" for t in self.titles for p in self.parts)]]
        rows += [[line.title, *line.cells] for line in self.lines]
        for title, classes in zip(CLASS_ROWS, (scores.labels, scores.predicted), strict=True):
            rows.append([title, *(text for k in classes for text in (self.names[k], *gap))])
        for title, text, over, _ in self.summaries:
            blanks = [""] * (len(rows[0]) - 2)
            rows.append([f"{title} ({over})" if over else title, text, *blanks])
        return rows

    @cached_property
    def _owners(self) -> dict[Stage, Working]:
        """The working that each stage's column belongs to."""
        return {stage: working for working in self.workings for stage in working.loss.stages}

    def _is_question(self, row: int, column: int) -> bool:
        # The rows of `CLASS_ROWS` are skipped, because a class can be named "?".
        has_numbers = 0 < row <= len(self.lines) or row >= self.first_summary_row
        return has_numbers and column > 0 and self.grid[row][column] == COVERED

    def _overall(self, working: Working) -> Summary:
        """The mean or the sum of the losses shown.

        It is called the data loss only if it is the mean over the whole training split, as in the
        top bar.
        """
        count = len(self.examples)
        how = "sum" if self.form.summed else "mean"
        which = f"{working.loss.title} " if len(self.workings) > 1 else ""
        text = working.loss_text(working.overall(self.form.summed))
        shown = f"of the {count} shown"
        briefer = f"{which}{how} {shown}", f"{which}{how} of {count}"
        trained_on = {row for split, row in self.examples if split == "train"}
        is_whole = len(trained_on) == count == len(self.inputs.data.train)
        if is_whole and not (self.form.summed or self.form.base_ten):
            title = f"{which}data loss"
            over = f"{how} {shown}"
            return Summary(title, text, over, (f"{title}, {over}", *briefer))
        title = f"{which}{'summed' if self.form.summed else how} loss"
        return Summary(title, text, shown, (f"{title} {shown}", *briefer))

    def _cell(self, index: int, part: Part, classes: list[int]) -> str:
        if part == "score":
            return self.scores.text(self.scores.values.item(index, classes[0]))
        working = self._owners[part]
        text = working.cell(index, part, classes, self.steps_revealed(index), self.reveal_steps)
        is_asked = part == "hinge" or (part == "p" and classes == [self.scores.labels[index]])
        if text or not (self.form.asks_terms and is_asked and len(classes) == 1):
            return text
        right = working.cell(index, part, classes, working.reveal_steps, working.reveal_steps)
        name = self._cell_name(index, part, self.names[classes[0]], True)
        return right and self._covered(name, right)

    def _cell_name(self, index: int, part: Part, row: str, is_class: bool) -> str:
        return f"{self.titles[index]}, {f'{part} of {row}' if is_class else row}"

    def _covered(self, name: str, text: str) -> str:
        """`text` if the question `name` has been answered correctly, or else a question mark."""
        answer = dict(self.form.answers).get(name)
        return text if answer is not None and is_right_answer(answer, text) else COVERED

    def _loss(self, index: int, part: Part, working: Working, weighted: bool) -> str:
        if part != ("score", *working.loss.stages)[-1]:
            is_weight = part == "score" and weighted
            return significant(self.scores.weights[index], 6) if is_weight else ""
        text = working.loss_text((working.weighted if weighted else working.losses).item(index))
        if self.steps_revealed(index) >= self.reveal_steps:
            return text
        row = WEIGHTED if weighted else working.title(alone=len(self.workings) == 1)
        return self._covered(self._cell_name(index, part, row, False), text)
