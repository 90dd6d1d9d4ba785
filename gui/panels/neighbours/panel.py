"""The kNN panel: its controls, and the searches that it runs in the background."""

from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field
from PySide6.QtWidgets import QGridLayout, QWidget

from linearlens.engine.analysis.queries import neighbours_of
from linearlens.engine.data.listing import counted
from linearlens.engine.explain.wording import decimals_for
from linearlens.engine.kernels.nearest import METRICS
from linearlens.engine.neighbours import Costs, Neighbours, measure_costs
from linearlens.engine.settings import Span
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.painting.watch import Watch
from linearlens.gui.panels.base import Panel, PanelOptions
from linearlens.gui.panels.neighbours.figures import (
    CostFigure,
    Query,
    QueryFigure,
    Vote,
    VoteFigure,
    bytes_text,
    ratio_text,
    seconds_text,
)
from linearlens.gui.panels.shared.subject import Browser
from linearlens.gui.panels.shared.thumbnails import Thumbnail, Thumbnails, example_shape
from linearlens.gui.session.background import Background
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.controls import set_shown
from linearlens.gui.widgets.keys import up_and_down_keys
from linearlens.gui.widgets.layouts import Stretch, extend

MOST_NEIGHBOURS = 100
VOTE_VALUES = ("k", "truth", "verdict", "votes", "nearest")
COST_VALUES = (
    "knn_memory",
    "linear_memory",
    "memory_ratio",
    "knn_time",
    "linear_time",
    "time_ratio",
)


class NeighboursOptions(PanelOptions):
    view: Literal["vote", "cost"] = Field(
        default="vote",
        description="One query's vote, or memory and time beside the linear model's.",
    )
    k: int = Field(default=5, ge=1, le=MOST_NEIGHBOURS, description="How many neighbours vote.")
    metric: Literal["l1", "l2"] = Field(default="l2", description="How distance is measured.")
    query: int = Field(
        default=0,
        ge=0,
        description="The query's row in the validation split, or in training if there is none.",
    )


class NeighboursPanel(Panel[NeighboursOptions]):
    """Selecting a validation example in any panel makes it the query.

    Up and Down on the query's picture choose another. Click a neighbour to select it, or a bar to
    pick its class.
    """

    help = (
        "kNN learns no weights. It keeps every training example, finds the k most like the query, "
        "and lets them vote."
    )
    least_size = (330, 290)
    follows_run = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view_choice = self.add_choice(
            "view",
            "View",
            "One query's vote, or what kNN costs beside the linear model.",
            {"vote": "Vote", "cost": "Cost"},
        )
        self.metric_choice = self.add_metric_choice()
        self.k = self.slider("k", "k", "How many neighbours vote.", Span(1, 25))
        self.browser = Browser("query", self._browse, self.k)
        self.query = QueryFigure(partial(self._browse, 0))
        self.votes = VoteFigure(self.pick_class)
        self.query.keys = up_and_down_keys(self._browse)
        self.grid = Thumbnails("The nearest training examples")
        self.costs = CostFigure()
        self.grid.empty_text = "Searching…"
        self.grid.grows = True
        self.grid.chosen.connect(self._select)
        self._voting = QWidget()
        layout = QGridLayout(self._voting)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.query, 0, 0)
        layout.addWidget(self.grid, 0, 1)
        layout.addWidget(self.votes, 1, 0, 1, 2)
        for index, (across, down) in enumerate(((1, 9), (3, 4))):
            layout.setColumnStretch(index, across)
            layout.setRowStretch(index, down)
        extend(self.body, Stretch(self._voting), Stretch(self.costs), self.browser)
        self.costs.hide()
        self.tools = [self.browser.previous, self.browser.next]
        self._found: Background[tuple[Query, str, Neighbours]] = self.background()
        self._costs: Background[Costs] = self.background()
        self._pick = Watch()

    def unavailable(self, moment: Moment) -> tuple[str, str | None] | None:
        if len(moment.data.train) + len(moment.data.val) < 2:
            return "One example has no neighbours.", "fashion"
        return None

    def draw(self, moment: Moment) -> None:
        selection = self.session.selection
        if self._pick.changed(selection.split, selection.row) and selection.split == "val":
            self.set_options(query=selection.row)
        query = self._query()
        inputs = moment.inputs
        metric = self.options.metric
        search = partial(neighbours_of, *query, MOST_NEIGHBOURS, metric)
        self._found.ask(lambda p: (query, metric, search(p)), (inputs,), (query, metric))
        if self.options.view == "cost":
            k = min(self.options.k, len(inputs.data.train))
            self._costs.ask(
                lambda _: measure_costs(inputs, moment.params, k, metric), (inputs, k, metric)
            )
        else:
            self._costs.clear()
        self.costs.show_content(self._costs.value)
        self._show(query)

    def memory(self) -> dict[str, Any]:
        return super().memory() | {"costs": self._costs.value}

    def recall(self, memory: dict[str, Any]) -> None:
        # Measuring again would give slightly different times.
        if memory["costs"]:
            self._costs.answer_with(memory["costs"])
        super().recall(memory)

    def values(self) -> dict[str, str | None]:
        found: dict[str, str | None] = dict.fromkeys(VOTE_VALUES + COST_VALUES)
        if self.unavailable(self.session.moment):
            return found
        if (vote := self.votes.content) and self._found.is_current:
            names = vote.query.inputs.data.class_names
            figures = str(vote.found.rows.size), names[vote.query.label], names[vote.winner]
            found.update(
                zip(VOTE_VALUES, (*figures, vote.tally, _distances(vote.found)[0]), strict=True)
            )
        if self.costs.content:
            knn, linear = self.costs.content
            memory = (
                *map(bytes_text, (knn.nbytes, linear.nbytes)),
                ratio_text(knn.nbytes / linear.nbytes),
            )
            times = map(seconds_text, (knn.seconds, linear.seconds))
            costs = *memory, *times, ratio_text(knn.seconds / linear.seconds)
            found.update(zip(COST_VALUES, costs, strict=True))
        return found

    def _query(self) -> Query:
        inputs = self.session.moment.inputs
        query = Query(inputs, "val" if len(inputs.data.val) else "train", 0)
        return query._replace(row=self.options.query % len(inputs.data.split(query.split)))

    def _show(self, asked: Query) -> None:
        """Show a query's neighbours.

        While a search is running, the previous query and its neighbours stay on screen.
        """
        options = self.options
        selection = self.session.selection
        inputs = asked.inputs
        query, metric, found = self._found.value or (asked, options.metric, None)
        voting = options.view == "vote"
        for widget in (self._voting, self.browser.previous, self.browser.next):
            set_shown(widget, voting)
        set_shown(self.costs, not voting)
        self.query.show_content(query)
        items: dict[int, Thumbnail] = {}
        if found:
            found = found.first(min(options.k, found.rows.size))
            for row, label, text in zip(
                found.rows[0], found.labels[0], _distances(found), strict=True
            ):
                tip = f"{METRICS[metric]} from the query: {text}"
                items[int(row)] = Thumbnail(int(row), text, klass=int(label), tip=tip)
        self.votes.show_content(Vote(query, found, selection.klass) if found else None)
        shape = example_shape(inputs, 2)._replace(least_width=52, least_height=26, most_height=260)
        rows = np.array(list(items), int)
        self.grid.show_rows(inputs, "train", rows, items.__getitem__, selection, shape)
        what = "pixels" if inputs.are_pixels else "standardized columns"
        if not inputs.feature.is_raw:
            what = f"standardized {inputs.feature.title} features"
        elif inputs.data.raw:
            what = "raw values"
        measure = f"{METRICS[metric]} on {what}"
        among = counted(len(inputs.data.train) - (query.split == "train"), "training example")
        if voting:
            nearest = f"Nearest {len(items) or options.k} of {among}"
            full = f"{nearest}, by {measure}"
            self.set_small_print(
                f"{query.title}. {full}", full, f"{nearest}, by {metric.upper()}", measure
            )
        else:
            self.set_small_print(
                f"Measured on this computer, with {among}", "Measured on this computer"
            )

    def _browse(self, count: int) -> None:
        inputs, split, row = self._query()
        self.set_options(query=(row + count) % len(inputs.data.split(split)))
        self._select(split, self.options.query)

    def _select(self, split: str, row: int) -> None:
        self.session.select(split=split, row=row)


def _distances(found: Neighbours) -> list[str]:
    decimals = decimals_for(float(found.distances.max()))
    return [f"{distance:,.{decimals}f}" for distance in found.distances[0]]
