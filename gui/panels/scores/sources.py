"""Chooses the examples for the table's columns."""

from typing import Literal, NamedTuple, TypeAlias

from linearlens.engine.analysis.examples import Example, noun_for, varied_rows, worst_rows
from linearlens.engine.common.arrays import Ints
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.timeline.moment import Moment
from linearlens.engine.training.state import State
from linearlens.gui.session.background import Background
from linearlens.gui.session.score_edits import selected_example
from linearlens.gui.session.session import Session

Source: TypeAlias = Literal["fixed", "batch", "worst"]
# How many fixed examples, or worst examples, there are to page through.
POOL = 120


class ExamplePage(NamedTuple):
    examples: list[Example]
    number: int
    pages: int
    caption: str


class ExampleSources:
    def __init__(self, session: Session, worst: Background[tuple[State, Ints]]) -> None:
        self._session = session
        self._worst = worst
        self._varied: tuple[Dataset, Ints] | None = None
        # An example picked in another panel keeps its column while others are picked here.
        self._picked_elsewhere: Example | None = None

    def rows(self, moment: Moment, source: Source, wait: bool = False) -> Ints:
        """The rows to show. Without `wait`, the worst rows may be those of an earlier step."""
        data = moment.data
        if self._varied is None or self._varied[0] is not data:
            self._varied = data, varied_rows(moment.inputs, POOL)
            self._picked_elsewhere = None
        if source == "batch":
            return moment.next_batch
        inputs = moment.inputs
        state = moment.state
        if source == "worst" and (
            worst := self._worst.ask(
                lambda progress: (state, worst_rows(inputs, state, POOL, progress)),
                (data,),
                (state, wait),
                quick=wait,
                patient=self._session.playing,
            )
        ):
            return worst[1]
        return self._varied[1]

    def page(
        self, moment: Moment, source: Source, rows: Ints, number: int, columns: int
    ) -> ExamplePage:
        pages = -(-len(rows) // columns)
        number = min(number, pages - 1)
        start = number * columns
        examples = [Example("train", row) for row in rows[start : start + columns].tolist()]
        which = (
            f"{start + 1:,}–{start + len(examples):,}" if len(examples) > 1 else f"{start + 1:,}"
        )
        nouns = f"{noun_for(moment.data)}s"
        if source == "batch":
            caption = f"Next batch: {which} of {len(rows):,}."
        elif source == "fixed":
            caption = f"Fixed {nouns}." if pages > 1 else ""
            if not number:
                self._include_selected(moment.data, examples, columns)
        elif self._worst.value is None:
            caption = f"Finding the worst {nouns}…"
        else:
            state = self._worst.value[0]
            lag = "" if state is moment.state else f", at step {state.iteration:,}"
            caption = f"Largest losses: {which}{lag}."
        return ExamplePage(examples, number, pages, caption)

    def _include_selected(self, data: Dataset, examples: list[Example], columns: int) -> None:
        """Add the selected example to `examples`, in place.

        If the page is full, it replaces an example of its own class, or else the last one.
        """
        selected = selected_example(self._session)
        if selected not in examples:
            self._picked_elsewhere = selected
        if self._picked_elsewhere is None or self._picked_elsewhere in examples:
            return
        labels = [example.label(data) for example in examples]
        label = self._picked_elsewhere.label(data)
        place = labels.index(label) if label in labels else len(examples) - 1
        if len(examples) < columns:
            examples.append(self._picked_elsewhere)
        elif examples[place] != selected:
            examples[place] = self._picked_elsewhere
