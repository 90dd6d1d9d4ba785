"""The values that a sweep tries, unless it is given some."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from linearlens.engine.data.dataset import Dataset
from linearlens.engine.features import features_at_hand
from linearlens.engine.settings import DECLARED, Settings, Span, choices_of

# How many values to try for a declared setting that has no `sweep` of its own.
SPREAD_VALUES = 5
# The default values for a sweep of one setting.
USUAL_VALUES: dict[str, Sequence[Any]] = {
    "learning_rate": (1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0),
    "l2": (1e-5, 1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0),
    "l1": (1e-6, 1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1),
}
# The default values for one axis of a grid search.
USUAL_AXES: dict[str, Sequence[Any]] = {
    "learning_rate": (3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3),
    "l2": (1e-4, 1e-3, 0.01, 0.1, 1.0),
    "l1": (0.0, 1e-5, 1e-4, 1e-3, 0.01),
    "batch_size": (1, 8, 32, 200),
    "seed": (0, 1, 2, 3),
    "start_spread": (0.0, 0.05, 0.5, 5.0),
}


def usual_values(data: Dataset, settings: Settings) -> dict[str, Sequence[Any]]:
    """The values to try for each setting that can be swept alone."""
    numbers = {name: _rescaled(name, each, data, settings) for name, each in USUAL_VALUES.items()}
    return numbers | {"features": features_at_hand(data)}


def usual_axis(name: str, data: Dataset, settings: Settings) -> Sequence[Any]:
    """A few values of any simple setting, for one side of a grid."""
    if name in USUAL_AXES:
        return _rescaled(name, USUAL_AXES[name], data, settings)
    if (declared := DECLARED.get(name)) and (span := declared.declaration.usual):
        return declared.declaration.sweep or _spread_over(span, declared.annotation is int)
    choices = features_at_hand(data) if name == "features" else choices_of(name)
    return tuple(choices) or (False, True)


def _spread_over(span: Span, whole: bool) -> tuple[float, ...]:
    """Round values from one end of a setting's usual range to the other."""
    spaced = (np.geomspace if span.log else np.linspace)(span.low, span.high, SPREAD_VALUES)
    values = [span.low, *(float(f"{value:.2g}") for value in spaced[1:-1]), span.high]
    inside = [value for value in values if span.low <= value <= span.high]
    return tuple(dict.fromkeys(map(round if whole else float, inside)))


def _rescaled(name: str, values: Sequence[Any], data: Dataset, settings: Settings) -> Sequence[Any]:
    """Rescale values meant for pixels from 0 to 1, so that they act alike on 0 to 255."""
    powers = {"learning_rate": -1 if settings.update_rule.is_adaptive else -2, "l2": 2, "l1": 1}
    _, scale = settings.inputs_key
    if scale == 1 or name not in powers or not data.is_images:
        return values
    return [float(f"{value * scale ** powers[name]:.1g}") for value in values]
