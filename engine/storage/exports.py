"""A run's numbers for other tools: its curve, its weights, and a script that repeats it."""

import io
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from linearlens.engine import storage
from linearlens.engine.common.arrays import Array
from linearlens.engine.common.atomic import check_target, write_file
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, in_stages, silent
from linearlens.engine.common.spreadsheets import as_text, csv_text
from linearlens.engine.data import Dataset
from linearlens.engine.data.encoding import feature_sources
from linearlens.engine.data.packing import PackedData, pack
from linearlens.engine.explain.wording import branch_labels
from linearlens.engine.settings import Settings
from linearlens.engine.timeline.curves import FROM_EVALUATIONS
from linearlens.engine.timeline.moment import BranchView, Moment
from linearlens.engine.training.state import Change

BATCH_COLUMNS = {"batch_loss": "loss", "batch_penalty": "penalty"}
COLUMNS = "step", "epoch", "examples_seen", *BATCH_COLUMNS, *FROM_EVALUATIONS, "run", "run_name"
MOST_WEIGHTS_IN_A_SCRIPT = 64


def curve_csv(moment: Moment, traces: Mapping[int, Array], progress: Progress = silent) -> bytes:
    """A CSV with a row for each step of each branch on show. `traces` are keyed by its number."""

    def rows() -> Iterator[Sequence[Any]]:
        yield COLUMNS
        named = dict(zip(moment.shown, branch_labels(moment.shown), strict=True))
        for branch, stage in in_stages(named, progress):
            for row in _curve_rows(branch, traces[branch.number], len(moment.data.train)):
                stage(row[0] / max(1, branch.length))
                yield [*row, branch.number, as_text(named[branch])]

    return csv_text(rows()).encode()


def _curve_rows(branch: BranchView, batches: Array, count: int) -> Iterator[list[Any]]:
    """A branch's CSV rows. The whole-split columns are filled where they were measured."""
    rows = {
        int(step): [seen, *values]
        for step, seen, *values in batches[["iteration", "seen", *BATCH_COLUMNS.values()]].tolist()
    }
    measured = {each.iteration: each for each in branch.evaluations}
    for step in sorted(rows.keys() | measured.keys()):
        evaluation = measured.get(step)
        seen, *values = rows.get(step) or [measured[step].seen, *[None] * len(BATCH_COLUMNS)]
        values += [evaluation and read(evaluation) for read in FROM_EVALUATIONS.values()]
        cells = ["" if value is None else f"{value:.7g}" for value in values]
        yield [step, f"{seen / count:.7g}", seen, *cells]


def weights_npz(moment: Moment) -> bytes:
    """The model as the bytes of an .npz file.

    For flattened values or features, scores = ((values - mean) / spread) @ weights.T + bias.
    """
    file = io.BytesIO()
    inputs = moment.inputs
    sources = feature_sources(moment.data)
    np.savez(
        file,
        weights=moment.params[:, :-1],
        bias=moment.params[:, -1],
        mean=inputs.mean,
        spread=inputs.spread,
        features=inputs.features,
        example_shape=moment.data.shape,
        column_names=np.array(moment.data.feature_names, str),
        source_columns=np.array([column for column, _, _ in sources], str),
        categories=np.array([value for _, value, _ in sources], str),
        fills=np.array([fill for _, _, fill in sources], float),
        value_range=np.array(moment.data.value_range or (), float),
        label=moment.data.label_column or "",
        class_names=moment.data.class_names,
        step=moment.iteration,
        allow_pickle=False,
        **inputs.extractor.constants,
    )
    return file.getvalue()


def write_script(
    path: Path, moment: Moment, run: storage.Snapshot, progress: Progress = silent
) -> Path | None:
    """Write a Python script that repeats the current branch up to the step on show.

    If the data or the edited weights do not fit in a short script, they go in a `.lens` file beside
    it, whose path is returned.
    """
    check_target(path, "py")
    changes = [change for change in moment.branch.changes if change.iteration <= moment.iteration]
    packed, _ = pack(moment.data)
    is_builtin = packed.builtin is not None and not packed.corrections
    is_large = moment.params.size > MOST_WEIGHTS_IN_A_SCRIPT
    edits_in_file = is_large and any(change.edited for change in changes)
    beside = None
    if is_builtin and not edits_in_file:
        loading = _lines_loading_builtin(packed)
    else:
        beside = free_name(path.with_suffix(".lens"))
        storage.write(beside, run, progress=progress)
        loading = _lines_loading_saved(beside, moment.data)
    training = _lines_training(moment, changes, edits_in_file)
    lines = ['"""Repeats a Linear Lens run, step for step."""', "", *loading, *training, ""]
    write_file(path, "\n".join(lines).encode())
    return beside


def _lines_loading_builtin(packed: PackedData) -> Iterator[str]:
    options = packed.options.model_dump(exclude_none=True)
    yield "from linearlens.engine import Run, Settings, load_dataset"
    yield ""
    yield f"data = load_dataset({_arguments(options, packed.builtin)})"


def _lines_loading_saved(saved: Path, data: Dataset) -> Iterator[str]:
    yield "from pathlib import Path"
    yield ""
    yield "from linearlens.engine import Run, Settings"
    if feature_sources(data):
        yield "from linearlens.engine.data import encode_row"
    yield ""
    yield f"saved = Run.open(Path(__file__).with_name({saved.name!r}))"
    yield "data = saved.data"
    yield from _lines_encoding(data)


def _lines_training(moment: Moment, changes: list[Change], edits_in_file: bool) -> Iterator[str]:
    start = changes[0]
    defaults = Settings().over(moment.data.presets)
    settings = start.settings.differences(defaults) | {"learning_rate": start.rate}
    yield f"run = Run(data, Settings({_arguments(settings)}))"
    yield from _lines_editing(start, edits_in_file)
    for before, change in pairwise(changes):
        yield f"run.step({change.iteration - before.iteration})"
        old, new = (each.settings.changed(learning_rate=each.rate) for each in (before, change))
        if differences := new.differences(old):
            yield f"run.change({_arguments(differences)})"
        yield from _lines_editing(change, edits_in_file)
    yield f"run.step({moment.iteration - changes[-1].iteration})"
    yield "print(run.evaluate())"


def free_name(path: Path) -> Path:
    """This path if no file has it, or else the first free one of `name-2`, `name-3` and so on."""
    names = (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in range(1, 10_000))
    free = next((name for name in names if not name.exists()), None)
    if free is None:
        raise LensError(f"There are too many files named like {path.name}.")
    return free


def _lines_encoding(data: Dataset) -> list[str]:
    """Lines that turn a new row of a table into features, as the saved rows were."""
    if not (sources := feature_sources(data)):
        return []
    return [
        "",
        f"LABEL = {data.label_column!r}",
        "# For each feature: its column, its one-hot category, and what fills a missing value.",
        "ENCODING = [",
        *(f"    {source!r}," for source in sources),
        "]",
        "",
        "",
        "def encode(row):",
        '    """The features of a row, given as a dict of its cells."""',
        "    return encode_row(data, row)",
        "",
        "",
    ]


def _lines_editing(change: Change, edits_in_file: bool) -> list[str]:
    if not change.edited or change.params is None:
        return []
    if edits_in_file:
        return [f"saved.seek({change.iteration})", "run.edit(saved.weights, saved.bias)"]
    return [f"run.edit({change.params[:, :-1].tolist()}, {change.params[:, -1].tolist()})"]


def _arguments(named: dict[str, Any], *first: object) -> str:
    return ", ".join([*map(repr, first), *(f"{name}={value!r}" for name, value in named.items())])
