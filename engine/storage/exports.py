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
from linearlens.engine.data.packing import pack
from linearlens.engine.explain.wording import branch_labels
from linearlens.engine.settings import Settings
from linearlens.engine.timeline.curves import FROM_EVALUATIONS
from linearlens.engine.timeline.moment import BranchView, Moment
from linearlens.engine.training.state import Change

BATCH_COLUMNS = {"batch_loss": "loss", "batch_penalty": "penalty"}
COLUMNS = "step", "epoch", "examples_seen", *BATCH_COLUMNS, *FROM_EVALUATIONS, "run", "run_name"
MOST_WEIGHTS_IN_A_SCRIPT = 64


def curve_csv(moment: Moment, traces: Mapping[int, Array], progress: Progress = silent) -> bytes:
    """A row for each step of each run on show, whose `traces` are by number."""

    def rows() -> Iterator[Sequence[Any]]:
        yield COLUMNS
        named = dict(zip(moment.shown, branch_labels(moment.shown), strict=True))
        for branch, stage in in_stages(named, progress):
            for row in _curve_rows(branch, traces[branch.number], len(moment.data.train)):
                stage(row[0] / max(1, branch.length))
                yield [*row, branch.number, as_text(named[branch])]

    return csv_text(rows()).encode()


def _curve_rows(branch: BranchView, batches: Array, count: int) -> Iterator[list[Any]]:
    """The whole-split columns are filled where they were measured."""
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
    """scores = ((values - mean) / spread) @ weights.T + bias, for flattened values or features."""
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
    """Returns the `.lens` file beside it, if the data or the edits do not fit in a short script."""
    check_target(path, "py")
    changes = [change for change in moment.branch.changes if change.iteration <= moment.iteration]
    packed, _ = pack(moment.data)
    named = packed.builtin is not None and not packed.corrections
    too_long = moment.params.size > MOST_WEIGHTS_IN_A_SCRIPT and any(c.edited for c in changes)
    lines = ['"""Repeats a Linear Lens run, step for step."""', ""]
    beside = None
    if named and not too_long:
        options = packed.options.model_dump(exclude_none=True)
        lines += ["from linearlens.engine import Run, Settings, load_dataset", ""]
        lines += [f"data = load_dataset({_arguments(options, packed.builtin)})"]
    else:
        beside = free_name(path.with_suffix(".lens"))
        storage.write(beside, run, progress=progress)
        lines += ["from pathlib import Path", "", "from linearlens.engine import Run, Settings"]
        if feature_sources(moment.data):
            lines += ["from linearlens.engine.data import encode_row"]
        lines += [
            "",
            f"saved = Run.open(Path(__file__).with_name({beside.name!r}))",
            "data = saved.data",
            *_encoding(moment.data),
        ]
    defaults = Settings().over(moment.data.presets)
    first = changes[0].settings.differences(defaults) | {"learning_rate": changes[0].rate}
    lines += [f"run = Run(data, Settings({_arguments(first)}))", *_edit(changes[0], too_long)]
    for before, change in pairwise(changes):
        lines.append(f"run.step({change.iteration - before.iteration})")
        old, new = (each.settings.changed(learning_rate=each.rate) for each in (before, change))
        if differences := new.differences(old):
            lines.append(f"run.change({_arguments(differences)})")
        lines += _edit(change, too_long)
    lines += [f"run.step({moment.iteration - changes[-1].iteration})", "print(run.evaluate())", ""]
    write_file(path, "\n".join(lines).encode())
    return beside


def free_name(path: Path) -> Path:
    """This path or, so that no file is overwritten unasked, the like with a number."""
    names = (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in range(1, 10_000))
    free = next((name for name in names if not name.exists()), None)
    if free is None:
        raise LensError(f"There are too many files named like {path.name}.")
    return free


def _encoding(data: Dataset) -> list[str]:
    """Lines that turn a new row of a table into features, as the saved rows were."""
    if not (sources := feature_sources(data)):
        return []
    return [
        "",
        f"LABEL = {data.label_column!r}",
        "# For each feature: its column, the category that it flags, and its value at a gap.",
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


def _edit(change: Change, too_long: bool) -> list[str]:
    if not change.edited or change.params is None:
        return []
    if too_long:
        return [f"saved.seek({change.iteration})", "run.edit(saved.weights, saved.bias)"]
    return [f"run.edit({change.params[:, :-1].tolist()}, {change.params[:, -1].tolist()})"]


def _arguments(named: dict[str, Any], *first: object) -> str:
    return ", ".join([*map(repr, first), *(f"{name}={value!r}" for name, value in named.items())])
