"""A sweep in words: each trial's settings and results, and warnings about the best one."""

from typing import Any

from linearlens.engine.explain.results import accuracy_warnings, class_listing
from linearlens.engine.explain.wording import SHORT_NAMES, percent, setting_text, significant
from linearlens.engine.model.imbalance import is_imbalanced
from linearlens.engine.settings import FULL_BATCH, Settings, choices_of
from linearlens.engine.sweeps import Sweep, Trial

STILL_FALLING = "The best trial’s loss is still falling: train for longer."
TITLES = {
    "k": "neighbours k",
    "learning_rate": "learning rate",
    "l2": "L2 strength",
    "l1": "L1 strength",
    "decay_steps": "decay steps T",
}


def title_of(name: str) -> str:
    return TITLES.get(name) or (Settings.model_fields[name].title or name).lower()


def value_text(name: str, value: Any) -> str:
    """A value alone, as on an axis."""
    if name == "class_weights" and not isinstance(value, str):
        return ",".join(map(significant, value)) if value else "equal"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return significant(value, 4)
    if name == "batch_size" and value == FULL_BATCH:
        return "full"
    return choices_of(name).get(value) or str(value)


def trial_text(sweep: Sweep, trial: Trial) -> str:
    if trial.metric is not None:
        return f"k = {trial.value}, {trial.metric.upper()}"
    return ", ".join(
        f"{SHORT_NAMES[name]} = {value_text(name, value)}"
        if name in SHORT_NAMES
        else setting_text(name, value)
        for name, value in sweep.values_of(trial).items()
    )


def trial_lines(sweep: Sweep, trial: Trial) -> list[str]:
    """A trial's settings and its accuracies, a line for each."""
    if trial.train_accuracy is None or trial.val_accuracy is None:
        return [trial_text(sweep, trial), f"diverged at step {trial.diverged_at:,}"]
    train, val = percent(trial.train_accuracy), percent(trial.val_accuracy)
    lines = [trial_text(sweep, trial), f"training {train}", f"validation {val}"]
    data = trial.inputs.data
    if trial.balanced_accuracy is not None and is_imbalanced(data):
        lines.append(f"balanced accuracy {percent(trial.balanced_accuracy)}")
    if trial.never_predicted:
        lines.append(f"never predicts {class_listing(data, trial.never_predicted, most=3)}")
    return [*lines, "loss still falling"] if trial.still_falling else lines


def warnings_on_best(sweep: Sweep) -> list[str]:
    """Warnings that the best trial's accuracy flatters it, or that it stopped too soon."""
    if not (sweep.finished and (best := sweep.best)):
        return []
    data = best.inputs.data
    warnings = accuracy_warnings(
        "The best trial", data, best.settings, best.val_accuracy, best.never_predicted
    )
    if best.still_falling:
        warnings.append(STILL_FALLING)
    return warnings


def warnings_on_values(sweep: Sweep) -> list[str]:
    """Warnings that the range of values was too narrow, or that a setting had no effect."""
    used = [trial.settings for trial in sweep.trials if trial.settings]
    names = sweep.values_of(sweep.trials[0]) if used and sweep.finished else ()
    idle = [name for name in names if not any(settings.applies(name) for settings in used)]
    warnings = [f"The {title_of(name)} has no effect under these settings." for name in idle]
    further = {"lowest": "a lower", "highest": "a higher"}
    if tries := [f"{further[end]} {title_of(name)}" for name, end in sweep.edges.items()]:
        warnings.append(f"The best is at the end of the range: try {' and '.join(tries)}.")
    return warnings
