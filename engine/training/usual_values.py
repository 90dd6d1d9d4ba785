"""The values that a sweep tries, unless it is given some."""

from collections.abc import Sequence
from typing import Any

from linearlens.engine.data.dataset import Dataset
from linearlens.engine.features import features_for
from linearlens.engine.settings import Settings, choices_of

USUAL_VALUES: dict[str, Sequence[Any]] = {
    "learning_rate": (1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0),
    "l2": (1e-5, 1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0),
    "l1": (1e-6, 1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1),
}
USUAL_AXES: dict[str, Sequence[Any]] = {
    "learning_rate": (3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3),
    "l2": (1e-4, 1e-3, 0.01, 0.1, 1.0),
    "l1": (0.0, 1e-5, 1e-4, 1e-3, 0.01),
    "margin": (0.0, 0.3, 1.0, 3.0, 10.0),
    "momentum": (0.0, 0.5, 0.9, 0.99),
    "batch_size": (1, 8, 32, 200),
    "decay_steps": (30, 100, 300, 1000),
    "seed": (0, 1, 2, 3),
    "start_spread": (0.0, 0.05, 0.5, 5.0),
}


def usual_values(data: Dataset, settings: Settings) -> dict[str, Sequence[Any]]:
    """The values to try for each setting that can be swept alone."""
    numbers = {name: _rescaled(name, each, data, settings) for name, each in USUAL_VALUES.items()}
    return numbers | {"features": tuple(features_for(data.shape))}


def usual_axis(name: str, data: Dataset, settings: Settings) -> Sequence[Any]:
    """A few values of any simple setting, for one side of a grid."""
    if name in USUAL_AXES:
        return _rescaled(name, USUAL_AXES[name], data, settings)
    choices = features_for(data.shape) if name == "features" else choices_of(name)
    return tuple(choices) or (False, True)


def _rescaled(name: str, values: Sequence[Any], data: Dataset, settings: Settings) -> Sequence[Any]:
    """The round values that train much the same when pixels run to 255."""
    powers = {"learning_rate": -1 if settings.update_rule.normalises else -2, "l2": 2, "l1": 1}
    _, scale = settings.inputs_key
    if scale == 1 or name not in powers or not data.is_images:
        return values
    return [float(f"{value * scale ** powers[name]:.1g}") for value in values]
