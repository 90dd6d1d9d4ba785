"""A table of the visible runs: the settings in which they differ, and their results."""

from collections.abc import Sequence
from typing import NamedTuple

from linearlens.engine.explain.wording import SHORT_NAMES, differences, fixed, percent
from linearlens.engine.settings import Settings
from linearlens.engine.timeline.moment import BranchView, Moment

UNKNOWN = "…"
ABSENT = "–"


class RunColumn(NamedTuple):
    """One column of the table, with a cell for each run.

    `best` holds the rows with the best value. It is empty when all the rows tie.
    """

    title: str
    tip: str
    cells: tuple[str, ...]
    best: frozenset[int] = frozenset()


def setting_columns(branches: Sequence[BranchView]) -> list[RunColumn]:
    columns = []
    for name, texts in differences(branches).items():
        field = Settings.model_fields.get(name)
        title = SHORT_NAMES.get(name) or ((field and field.title) or name).lower()
        cells = tuple(text.removeprefix(title).lstrip(": ") or ABSENT for text in texts)
        tip = (field and field.description) or "Whether any weights were set by hand."
        columns.append(RunColumn(title, tip, cells))
    return columns


def result_columns(moment: Moment) -> list[RunColumn]:
    """The step, loss and accuracies of each run.

    The current run and those in a race are measured at the current step, and the others at their
    last step.
    """
    states = [moment.state_of(branch) for branch in moment.shown]
    found = [b.evaluation_at(s.iteration) for b, s in zip(moment.shown, states, strict=True)]
    steps = (each.iteration for each in (e or s for e, s in zip(found, states, strict=True)))
    losses = [each and each.train.loss for each in found]
    # The values of different losses say nothing about which run is better.
    is_one_loss = len({(s.settings.loss_function, s.settings.class_weights) for s in states}) == 1
    columns = [
        RunColumn("step", "The step that these results are from.", tuple(f"{t:,}" for t in steps)),
        RunColumn(
            "data loss",
            "The mean loss of the training examples.",
            tuple(UNKNOWN if loss is None else fixed(loss, 3) for loss in losses),
            _best_rows([loss and -round(loss, 3) for loss in losses] if is_one_loss else []),
        ),
    ]
    shares = {"training": [each and each.train.accuracy for each in found]}
    if len(moment.data.val):
        shares["validation"] = [each and each.val and each.val.accuracy for each in found]
    for split, values in shares.items():
        cells = tuple(UNKNOWN if value is None else percent(value) for value in values)
        columns.append(
            RunColumn(split, f"Accuracy on the {split} split.", cells, _best_rows(values))
        )
    return columns


def _best_rows(values: Sequence[float | None]) -> frozenset[int]:
    top = max((value for value in values if value is not None), default=None)
    rows = frozenset(row for row, value in enumerate(values) if value == top)
    return rows if len(rows) < len(values) else frozenset()
