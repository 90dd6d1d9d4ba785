"""A sweep as a table, with a row for each trial."""

from typing import Any

from linearlens.engine.common.spreadsheets import as_text, csv_text
from linearlens.engine.sweeps import Sweep, Trial


def sweep_rows(sweep: Sweep) -> list[dict[str, Any]]:
    best = sweep.best
    baseline = sweep.baseline_accuracy
    return [
        {
            **sweep.values_of(trial),
            **({"metric": trial.metric} if trial.metric else {"steps": trial.steps}),
            "train_accuracy": trial.train_accuracy,
            "val_accuracy": trial.val_accuracy,
            "diverged_at": trial.diverged_at,
            "best": trial is best,
            "baseline_accuracy": baseline,
            **({} if trial.metric else _checks_on(trial)),
        }
        for trial in sweep.trials
    ]


def sweep_csv(sweep: Sweep) -> bytes:
    rows = sweep_rows(sweep)
    return csv_text([rows[0].keys(), *(map(_cell, row.values()) for row in rows)]).encode()


def _checks_on(trial: Trial) -> dict[str, Any]:
    names = trial.inputs.data.class_names
    return {
        "balanced_accuracy": trial.balanced_accuracy,
        "never_predicted": [names[klass] for klass in trial.never_predicted],
        "still_falling": trial.still_falling,
    }


def _cell(value: object) -> object:
    return as_text("; ".join(map(str, value))) if isinstance(value, list | tuple) else value
