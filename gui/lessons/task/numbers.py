"""The numbers of a run that a goal can name. They are exact, where a caption's are rounded."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from linearlens.engine.analysis.examples import Example, example_scores
from linearlens.engine.common.arrays import Floats
from linearlens.engine.model.imbalance import shown_baseline
from linearlens.engine.settings import DECLARED, span_of
from linearlens.engine.timeline.moment import Moment
from linearlens.engine.training.evaluation import Evaluation

# `changed_scores` looks at no more training examples than this.
MOST_COMPARED = 200


class Number(NamedTuple):
    """A number that a goal can test.

    `read` takes the moment on show and the task's first moment, and gives None if it cannot tell.
    """

    label: str
    read: Callable[[Moment, Moment], float | None]


def differ(first: Floats, second: Floats) -> np.ndarray:
    """Which entries differ by more than rounding."""
    return ~np.isclose(first, second, rtol=1e-5, atol=1e-6)


def _measured(label: str, read: Callable[[Evaluation], float | None]) -> Number:
    return Number(label, lambda now, start: now.evaluation and read(now.evaluation))


def _setting(name: str, now: Moment, start: Moment) -> float:
    return float(getattr(now.settings, name))


def _changed_weights(now: Moment, start: Moment) -> int | None:
    is_alike = now.params.shape == start.params.shape
    return int(differ(now.params, start.params).sum()) if is_alike else None


def _largest_change(now: Moment, start: Moment) -> float | None:
    if now.params.shape != start.params.shape:
        return None
    # Rounded, as 0.04 − 0.03 is a little more than 0.01 in binary.
    return round(float(np.abs(now.params - start.params).max()), 6)


def _correct_score(now: Moment, start: Moment) -> float:
    first = Example("train", 0)
    return float(example_scores(now.inputs, now.params, [first])[0, first.label(now.data)])


def _changed_scores(now: Moment, start: Moment) -> int | None:
    if now.data is not start.data:
        return None
    examples = [Example("train", row) for row in range(min(len(now.data.train), MOST_COMPARED))]
    scores = (example_scores(each.inputs, each.params, examples) for each in (now, start))
    return int(differ(*scores).sum())


NUMBERS: Mapping[str, Number] = {
    **{
        name: Number(name.replace("_", " ").capitalize(), partial(_setting, name))
        for name in (*DECLARED, "l2", "l1")
        if span_of(name)
    },
    "step": Number("Steps", lambda now, start: now.iteration),
    "steps": Number("Steps", lambda now, start: now.iteration),
    "epoch": Number("Epochs", lambda now, start: now.epoch),
    "seen": Number("Examples seen", lambda now, start: now.state.cursor.seen),
    "rate": Number("Learning rate", lambda now, start: now.state.rate),
    "batch_size": Number(
        "Batch size", lambda now, start: min(now.settings.batch_size, len(now.data.train))
    ),
    "inputs": Number("Features", lambda now, start: now.inputs.width),
    "parameters": Number("Parameters", lambda now, start: now.params.size),
    "loss": _measured("Training loss", lambda e: e.train.loss),
    "penalty": _measured("Regularization loss", lambda e: e.penalty),
    "total": _measured("Total loss", lambda e: e.total_loss),
    "train_accuracy": _measured("Training accuracy", lambda e: e.train.accuracy),
    "val_loss": _measured("Validation loss", lambda e: e.val and e.val.loss),
    "val_accuracy": _measured("Validation accuracy", lambda e: e.val and e.val.accuracy),
    "baseline_accuracy": Number("Baseline", lambda now, start: shown_baseline(now.data)),
    "balanced_accuracy": _measured("Balanced accuracy", lambda e: e.balanced_accuracy),
    "gap": _measured(
        "Generalization gap", lambda e: e.val and 100 * (e.train.accuracy - e.val.accuracy)
    ),
    "changed_weights": Number("Weights changed", _changed_weights),
    "largest_change": Number("Largest change", _largest_change),
    "correct_score": Number("Correct score", _correct_score),
    "changed_scores": Number("Scores changed", _changed_scores),
}
