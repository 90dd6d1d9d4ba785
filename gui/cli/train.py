"""The `train` command: trains one run, and prints its results and any warnings about them."""

import json
import sys
from argparse import Namespace
from typing import Any

from linearlens.engine.common.atomic import check_target
from linearlens.engine.common.progress import Progress, portion
from linearlens.engine.data import Dataset
from linearlens.engine.explain.results import accuracy_warnings
from linearlens.engine.explain.wording import about_duration
from linearlens.engine.features import FEATURES
from linearlens.engine.features.pretrained import LONG_SECONDS, Pretrained
from linearlens.engine.model.imbalance import baseline_accuracy
from linearlens.engine.run import Run
from linearlens.engine.settings import Settings
from linearlens.engine.training.length import LossTrend, training_steps
from linearlens.gui.cli.commands import (
    described,
    given_settings,
    load,
    print_lines,
    said,
    shown_progress,
)

# The fields of the report that are printed as warnings, and not as rows of the table.
WARNED = ("never_predicted", "still_falling")


def train(arguments: Namespace) -> None:
    settings = Settings(**given_settings(arguments))
    if arguments.save:
        check_target(arguments.save, "lens")
    dataset = load(arguments)
    _warn_of_long_wait(dataset, settings)
    with shown_progress("Training") as progress:
        run = Run(dataset, settings, progress)
        steps = arguments.steps
        if steps is None:
            steps = training_steps(len(dataset.train), run.settings.batch_size, arguments.epochs)
        trend = _train_for(run, steps, progress)
    result = run.evaluate()
    test = run.test()
    if arguments.save:
        run.save(arguments.save)
    report: dict[str, Any] = {
        "steps": run.iteration,
        "epochs": run.epoch,
        "learning_rate": run.state.change.rate,
        "loss": result.total_loss,
        "data_loss": result.train.loss,
        "penalty": result.penalty,
        "train_accuracy": result.train.accuracy,
        "val_accuracy": result.val and result.val.accuracy,
        "baseline_accuracy": baseline_accuracy(dataset),
        "balanced_accuracy": result.balanced_accuracy,
        "test_accuracy": test and test.accuracy,
        "diverged_at": run.diverged_at,
        "never_predicted": [dataset.class_names[klass] for klass in result.never_predicted],
        "still_falling": trend.is_falling,
    }
    if arguments.json:
        print(json.dumps(report | described(dataset)))
    else:
        rows = said(dataset) | _figures(report)
        print_lines(f"{name:<18} {text}" for name, text in rows.items())
    if divergence := run.divergence:
        warnings = [f"{divergence.reason} Try --learning-rate {divergence.suggested_rate:g}."]
    else:
        accuracy = report["val_accuracy"]
        warnings = accuracy_warnings(
            "The classifier", dataset, run.settings, accuracy, result.never_predicted
        )
    if trend.is_falling:
        warnings.append(f"The loss is still falling: train for longer, with --steps {4 * steps}.")
    print_lines(warnings, sys.stderr)


def _train_for(run: Run, steps: int, progress: Progress) -> LossTrend:
    trend = LossTrend(run.preprocessing, steps)
    for mark in trend.marks:
        if mark > run.iteration and not run.divergence:
            run.seek(mark, portion(progress, run.iteration / steps, mark / steps))
        trend.observe(run.state)
    return trend


def _figures(report: dict[str, Any]) -> dict[str, str]:
    """The rows of the printed table: each number's name, and its formatted value."""
    figures = {}
    for name, value in report.items():
        if value is not None and name not in WARNED:
            style = ".1%" if name.endswith("accuracy") else "," if isinstance(value, int) else ".4g"
            figures["total loss" if name == "loss" else name.replace("_", " ")] = f"{value:{style}}"
    return figures


def _warn_of_long_wait(dataset: Dataset, settings: Settings) -> None:
    feature = FEATURES[settings.features]
    if not isinstance(feature, Pretrained) or feature.refusal(dataset.shape):
        return
    if (seconds := feature.seconds_needed(dataset)) >= LONG_SECONDS:
        print(
            f"{feature.title} will take {about_duration(seconds)} over {dataset.count:,} images, "
            "once. To use fewer, give --per-class, --val-size and --test-size.",
            file=sys.stderr,
        )
