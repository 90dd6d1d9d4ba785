"""A sweep as a table, with a row for each trial."""

from typing import Any

from linearlens.engine.common.spreadsheets import csv_text
from linearlens.engine.sweeps import Sweep


def sweep_rows(sweep: Sweep) -> list[dict[str, Any]]:
    best = sweep.best
    return [
        {
            **sweep.values_of(trial),
            **({"metric": trial.metric} if trial.metric else {"steps": trial.steps}),
            "train_accuracy": trial.train_accuracy,
            "val_accuracy": trial.val_accuracy,
            "diverged_at": trial.diverged_at,
            "best": trial is best,
        }
        for trial in sweep.trials
    ]


def sweep_csv(sweep: Sweep) -> bytes:
    rows = sweep_rows(sweep)
    return csv_text([rows[0].keys(), *(row.values() for row in rows)]).encode()
