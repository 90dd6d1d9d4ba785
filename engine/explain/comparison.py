"""The runs on show as a table: the settings in which they differ, and how each is doing."""

from collections.abc import Sequence
from typing import NamedTuple

from linearlens.engine.explain.wording import SHORT_NAMES, differences, fixed, percent
from linearlens.engine.settings import Settings
from linearlens.engine.timeline.moment import BranchView, Moment

UNKNOWN = "…"
ABSENT = "–"


class RunColumn(NamedTuple):
    """A cell for each run. `best` holds the rows that lead, if some do and others do not."""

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
    """Racers and the current run at the step on show, and other runs at their ends."""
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
            _leaders([loss and -round(loss, 3) for loss in losses] if is_one_loss else []),
        ),
    ]
    shares = {"training": [each and each.train.accuracy for each in found]}
    if len(moment.data.val):
        shares["validation"] = [each and each.val and each.val.accuracy for each in found]
    for split, values in shares.items():
        cells = tuple(UNKNOWN if value is None else percent(value) for value in values)
        columns.append(RunColumn(split, f"Accuracy on the {split} split.", cells, _leaders(values)))
    return columns


def _leaders(values: Sequence[float | None]) -> frozenset[int]:
    top = max((value for value in values if value is not None), default=None)
    rows = frozenset(row for row, value in enumerate(values) if value == top)
    return rows if len(rows) < len(values) else frozenset()
