"""The `sweep` command: a grid over each setting that is given several values."""

import json
import sys
from argparse import Namespace

from linearlens.engine.common.atomic import check_target, write_file
from linearlens.engine.explain.sweeps import (
    title_of,
    trial_text,
    value_text,
    warnings_on_best,
    warnings_on_values,
)
from linearlens.engine.explain.wording import percent
from linearlens.engine.run import Run
from linearlens.engine.settings import Settings
from linearlens.engine.storage.sweep_table import sweep_csv, sweep_rows
from linearlens.engine.sweeps import Sweep, open_test, sweep_grid
from linearlens.engine.training.usual_values import usual_axis
from linearlens.gui.cli.commands import given_settings, load, print_lines, shown_progress

# The settings that are swept by default. If given just one value, they still get a column.
USUAL_GRID = ("learning_rate", "l2")


def sweep(arguments: Namespace) -> None:
    given = given_settings(arguments)
    lists = {name: each if isinstance(each, list) else [each] for name, each in given.items()}
    settings = Settings(**{name: values[0] for name, values in lists.items()})
    grid = {name: values for name, values in lists.items() if values[1:] or name in USUAL_GRID}
    data = load(arguments)
    if arguments.csv:
        check_target(arguments.csv, "csv")
    grid = grid or {name: list(usual_axis(name, data, settings)) for name in USUAL_GRID}
    with shown_progress("Sweeping") as progress:
        inputs = Run(data, settings, progress).preprocessing
        found = sweep_grid(inputs, settings, grid, arguments.steps, arguments.epochs, progress)
    best = found.best
    rows = sweep_rows(found)
    test = open_test(found) if arguments.test and best else None
    if arguments.csv:
        write_file(arguments.csv, sweep_csv(found))
    if arguments.json:
        chosen = next((row for row in rows if row["best"]), None)
        report = {"trials": rows, "best": chosen, "edges": found.edges, "test_accuracy": test}
        print(json.dumps(report | {"baseline_accuracy": found.baseline_accuracy}))
    else:
        conclusion = "Every trial diverged."
        if best:
            conclusion = (
                f"Best: {trial_text(found, best)}, validation {percent(best.val_accuracy or 0)}"
            )
            conclusion += f" (baseline {percent(found.baseline_accuracy or 0)})"
            conclusion += "" if test is None else f", test {percent(test)}"
        print_lines(line.replace("−", "-") for line in (*_table(found), conclusion))
    for warning in (*warnings_on_best(found), *warnings_on_values(found)):
        print_lines([warning], sys.stderr)


def _table(found: Sweep) -> list[str]:
    rows = [[*map(title_of, found.trials[0].value), "training", "validation", "balanced"]]
    for trial in found.trials:
        shares = trial.train_accuracy, trial.val_accuracy, trial.balanced_accuracy
        cells = [value_text(name, value) for name, value in trial.value.items()]
        rows.append(cells + ["diverged" if share is None else percent(share) for share in shares])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)) for row in rows]
