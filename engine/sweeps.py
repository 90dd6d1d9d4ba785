"""Choosing a setting on the validation split. Only `open_test` looks at the test split."""

import math
from bisect import bisect
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, TypeAlias

from pydantic import ValidationError

from linearlens.engine.common import checks
from linearlens.engine.common.errors import LensError, describe
from linearlens.engine.common.progress import Progress, in_stages, portion, silent
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.kernels.nearest import METRICS
from linearlens.engine.model.imbalance import baseline_accuracy
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.neighbours import Sample, accuracies_by_k, neighbours_in, samples_for
from linearlens.engine.settings import Settings, span_of
from linearlens.engine.training.evaluation import measure
from linearlens.engine.training.length import training_steps
from linearlens.engine.training.trials import Trial, train_trials
from linearlens.engine.training.usual_values import usual_values

__all__ = ["Sweep", "Trial", "open_test", "sweep_grid", "sweep_neighbours", "sweep_setting"]

USUAL_KS = (1, 3, 5, 7, 10, 15, 20, 30, 50, 100)
MOST_TRIALS = 2500
# If the trials' weights would take more bytes than this, only the best one keeps its state.
KEPT_BYTES = 64_000_000


@dataclass(frozen=True, eq=False)
class Sweep:
    """The trials so far, out of `planned`. `name` is "k", "grid" or a field of `Settings`."""

    name: str
    trials: tuple[Trial, ...]
    planned: int
    # How many training examples the training accuracies are measured on.
    train_count: int
    # Set if this is a preview, measured on a sample. A preview never counts as finished.
    sample: Sample | None = None

    @property
    def finished(self) -> bool:
        return len(self.trials) == self.planned and self.sample is None

    @property
    def best(self) -> Trial | None:
        """The first trial with the highest validation accuracy, or None if every one diverged."""
        sound = [trial for trial in self.trials if trial.diverged_at is None]
        return max(sound, key=lambda trial: trial.val_accuracy or 0.0, default=None)

    @property
    def baseline_accuracy(self) -> float | None:
        """The validation accuracy of always predicting the commonest training class."""
        return baseline_accuracy(self.trials[0].inputs.data) if self.trials else None

    @property
    def edges(self) -> dict[str, str]:
        """The numeric settings whose best value is at an end of the range that was tried.

        Each maps to "lowest" or "highest". A setting that can go no further is left out.
        """
        best = self.best
        edges = {}
        if not (best and best.settings and self.finished):
            return {}
        tied = [
            t for t in self.trials if t.diverged_at is None and t.val_accuracy == best.val_accuracy
        ]
        for name, value in self.values_of(best).items():
            # If another value does as well, there is no reason to widen the range.
            if any(self.values_of(trial)[name] != value for trial in tied):
                continue
            tried = {self.values_of(trial)[name] for trial in self.trials} - {None}
            if len(tried) < 2 or not (span_of(name) and best.settings.applies(name)):
                continue
            is_full_batch = name == "batch_size" and value >= self.train_count
            if value == min(tried) > (1 if isinstance(value, int) else 0):
                edges[name] = "lowest"
            elif value == max(tried) and not is_full_batch:
                edges[name] = "highest"
        return edges

    def values_of(self, trial: Trial) -> dict[str, Any]:
        """The values that a trial used, by setting name, for both a grid and a single sweep."""
        return trial.value if isinstance(trial.value, dict) else {self.name: trial.value}

    def with_best_state_only(self) -> "Sweep":
        """A copy in which only the best trial keeps its weights.

        The others can be trained again.
        """
        best = self.best
        trials = (t._replace(state=None) if t.state and t is not best else t for t in self.trials)
        return replace(self, trials=tuple(trials))

    def __repr__(self) -> str:
        over = " and ".join(self.values_of(self.trials[0])) if self.trials else self.name
        count = f"{len(self.trials):,} of {self.planned:,} trials"
        return f"<Sweep over {over}: {count}, best {self.best}>"


# A callback that receives the partial sweep whenever it gains results.
Report: TypeAlias = Callable[[Sweep], None]


def sweep_setting(
    inputs: Inputs,
    settings: Settings,
    name: str,
    values: Sequence[Any] | None = None,
    epochs: int | None = None,
    progress: Progress = silent,
    report: Report | None = None,
) -> Sweep:
    """Train from the start for each value of one setting. Results match a `Run`'s up to rounding.

    Feature sets differ in scale and width, so each takes the automatic learning rate and trains all
    of its weights.

    Args:
        inputs: The preprocessed data, from `Run.preprocessing`.
        settings: The settings that all trials share.
        name: The setting to vary.
        values: The values to try. `learning_rate`, `l2`, `l1` and `features` have defaults.
        epochs: How long each trial trains. Without it, 10 epochs or 2,000 steps, whichever is more.
        progress: Called now and then with the fraction that is done.
        report: Called with the sweep so far, as trials finish.

    Example:
        >>> from linearlens.engine import Run, load_dataset
        >>> run = Run(load_dataset("blobs"))
        >>> sweep_setting(run.preprocessing, run.settings, "learning_rate", [0, 0.1]).best.value
        0.1
    """
    data = _checked_data(inputs, progress, report)
    usual = usual_values(data, checks.instance(settings, "settings", Settings))
    name = checks.one_of(name, "name", usual if values is None else Settings.model_fields)
    grid = {name: checks.items(usual[name] if values is None else values, "values")}
    return _swept(name, inputs, settings, grid, _length(data, None, epochs), progress, report)


def sweep_grid(
    inputs: Inputs,
    settings: Settings,
    grid: Mapping[str, Sequence[Any]],
    steps: int | None = None,
    epochs: int | None = None,
    progress: Progress = silent,
    report: Report | None = None,
) -> Sweep:
    """Grid search: train afresh for every combination of some settings' values.

    Args:
        inputs: The preprocessed data, from `Run.preprocessing`.
        settings: The settings that all trials share.
        grid: The values of each setting, by its name. The last setting varies fastest.
        steps: How many steps each trial takes.
        epochs: How many epochs it takes instead. With neither, it is 10 epochs or 2,000 steps,
            whichever is more.
        progress: Called now and then with the fraction that is done.
        report: Called with the sweep so far, as trials finish.

    Example:
        >>> from linearlens.engine import Run, load_dataset
        >>> run = Run(load_dataset("blobs"))
        >>> grid = {"learning_rate": [0.01, 0.1], "l2": [0, 1]}
        >>> sweep_grid(run.preprocessing, run.settings, grid, steps=20).trials[1].value
        {'learning_rate': 0.01, 'l2': 1.0}
    """
    data = _checked_data(inputs, progress, report)
    if not isinstance(grid, Mapping) or not grid:
        raise LensError('grid must give each setting its values, as in {"l2": [0.01, 0.1]}.')
    if steps is not None and epochs is not None:
        raise LensError("Give steps or epochs, not both.")
    axes = {
        checks.one_of(name, "Each name in grid", Settings.model_fields): checks.items(
            values, f"The values of {name} in grid"
        )
        for name, values in grid.items()
    }
    length = _length(data, steps, epochs)
    return _swept("grid", inputs, settings, axes, length, progress, report)


def sweep_neighbours(
    inputs: Inputs,
    ks: Sequence[int] | None = None,
    metrics: Sequence[str] = tuple(METRICS),
    progress: Progress = silent,
    report: Report | None = None,
    first_look: Report | None = None,
) -> Sweep:
    """Score kNN for each k under each metric. A training example counts as its own neighbour.

    Args:
        inputs: The preprocessed data, from `Run.preprocessing`.
        ks: The numbers of neighbours to try. Without them, the usual ones are tried.
        metrics: One or both of "l1" and "l2".
        progress: Called now and then with the fraction that is done.
        report: Called with the sweep so far, as trials finish.
        first_look: On a large dataset, called with previews that are measured on growing samples.

    Example:
        >>> from linearlens.engine import Run, load_dataset
        >>> run = Run(load_dataset("blobs"))
        >>> sweep_neighbours(run.preprocessing, ks=[1, 5], metrics=["l2"]).trials[0].train_accuracy
        1.0
    """
    data = _checked_data(inputs, progress, report)
    ks = [k for k in USUAL_KS if k <= len(data.train)] if ks is None else ks
    ks = [checks.whole_number(k, "Each of ks", 1, len(data.train)) for k in checks.items(ks, "ks")]
    metrics = [
        checks.one_of(each, "Each of metrics", METRICS) for each in checks.items(metrics, "metrics")
    ]
    *samples, whole = samples_for(inputs, max(ks))

    def trials(sample: Sample, tell: Progress) -> Iterable[Trial]:
        for metric, stage in in_stages(metrics, tell):
            for k, train, val in accuracies_by_k(inputs, ks, metric, sample, stage):
                yield Trial(k, train, val, inputs, metric=metric)

    sweep = Sweep("k", (), len(ks) * len(metrics), whole.train)
    if first_look is not None:
        checks.function(first_look, "first_look")
        for sample in samples:
            found = tuple(trials(sample, portion(progress, 0, 0)))
            first_look(Sweep("k", found, sweep.planned, sample.train, sample))
    for trial in trials(whole, progress):
        sweep = replace(sweep, trials=(*sweep.trials, trial))
        if report:
            report(sweep)
    return sweep


def open_test(sweep: Sweep, progress: Progress = silent) -> float:
    """The test accuracy of the one trial that validation chose.

    Args:
        sweep: A finished sweep of data that has a test split.
        progress: Called now and then with the fraction that is done.

    Example:
        >>> from linearlens.engine import Run, load_dataset
        >>> run = Run(load_dataset("fashion"))
        >>> open_test(sweep_setting(run.preprocessing, run.settings, "l2", [0, 1], epochs=1)) > 0.5
        True
    """
    checks.function(progress, "progress")
    if not checks.instance(sweep, "sweep", Sweep).finished:
        raise LensError("Finish the sweep first: the test split is opened after the choice.")
    if (best := sweep.best) is None:
        raise LensError("Every trial diverged, so there is no model to test.")
    data = best.inputs.data
    if not len(data.test):
        raise LensError(f"{data.name} has no test split.")
    if best.state is not None:
        return measure(best.inputs, [best.state], "test", progress)[0].accuracy
    assert best.metric is not None
    found = neighbours_in(best.inputs, data.test.x, best.value, best.metric, progress)
    return found.accuracy(data.test.y)


def _length(data: Dataset, steps: int | None, epochs: int | None) -> Callable[[Settings], int]:
    """A function that gives a trial's number of steps from its settings."""
    if steps is not None:
        count = checks.whole_number(steps, "steps", 1)
        return lambda _: count
    if epochs is not None:
        epochs = checks.whole_number(epochs, "epochs", 1)
    return lambda plan: training_steps(len(data.train), plan.batch_size, epochs)


def _plans(inputs: Inputs, settings: Settings, grid: Mapping[str, list[Any]]) -> list[Settings]:
    """The settings of each trial: one for every combination of the grid's values."""
    base = checks.instance(settings, "settings", Settings).over(inputs.data.presets)
    if base.inputs_key != inputs.key:
        base = base.changed(features=inputs.features, pixel_range=inputs.pixel_range)
    if "features" in grid:
        base = base.changed(learning_rate=None, trainable=None)
    if (count := math.prod(map(len, grid.values()))) > MOST_TRIALS:
        raise LensError(f"Those values make {count:,} trials, and the limit is {MOST_TRIALS:,}.")
    try:
        return [base.changed(**dict(zip(grid, at, strict=True))) for at in product(*grid.values())]
    except ValidationError as error:
        raise LensError(f"One of the values does not suit {describe(error)}.") from error


def _swept(
    name: str,
    inputs: Inputs,
    settings: Settings,
    grid: Mapping[str, list[Any]],
    steps_for: Callable[[Settings], int],
    progress: Progress,
    report: Report | None,
) -> Sweep:
    """Train a trial for every combination of the grid's values, reporting as each finishes."""
    plans = _plans(inputs, settings, grid)
    places = list[int]()
    sweep = Sweep(name, (), len(plans), len(inputs.data.train))
    with closing(train_trials(inputs, plans, steps_for, progress)) as trials:
        for index, trial in trials:
            values = {each: getattr(plans[index], each) for each in grid}
            trial = trial._replace(value=values if name == "grid" else values[name])
            # Trials finish out of order, so insert each at its place in the plan.
            places.insert(at := bisect(places, index), index)
            sweep = replace(sweep, trials=(*sweep.trials[:at], trial, *sweep.trials[at:]))
            if trial.state and trial.state.nbytes * len(plans) > KEPT_BYTES:
                sweep = sweep.with_best_state_only()
            if report:
                report(sweep)
    return sweep


def _checked_data(inputs: Inputs, progress: Progress, report: Report | None) -> Dataset:
    data = checks.instance(inputs, "inputs", Inputs).data
    checks.function(progress, "progress")
    if report is not None:
        checks.function(report, "report")
    if not len(data.val):
        raise LensError(f"{data.name} has no validation split, which a sweep needs to choose on.")
    return data
