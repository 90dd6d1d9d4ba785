"""Every loss and optimizer as settings to test, and a loss and an optimizer that say nothing more
than they must."""

from dataclasses import dataclass

import numpy as np
import pytest

from linearlens.engine.model.losses import LOSSES, Loss
from linearlens.engine.model.optimizers import OPTIMIZERS
from linearlens.engine.model.optimizers.base import Optimizer
from linearlens.engine.model.schedules import SCHEDULES
from linearlens.engine.settings import DECLARED

UNUSUAL = {"margin": 0.3, "squared": True, "momentum": 0.8, "decay_steps": 2}


def unusual(name):
    """A value of a declared setting that is not its default."""
    declared = DECLARED[name]
    if name in UNUSUAL:
        return UNUSUAL[name]
    if declared.annotation is bool:
        return not declared.declaration.default
    span = declared.declaration.usual
    return declared.annotation(span.low + 0.3 * (span.high - span.low))


def variants(setting, registry):
    """Each entry with its default options and, if it has any, with unusual ones."""
    usual = [{setting: name} for name in registry]
    return usual + [
        {setting: name} | {option: unusual(option) for option in entry.reads()}
        for name, entry in registry.items()
        if entry.reads()
    ]


EVERY_LOSS, EVERY_OPTIMIZER = variants("loss", LOSSES), variants("optimizer", OPTIMIZERS)
EVERY_SCHEDULE = variants("schedule", SCHEDULES)


@dataclass(frozen=True)
class Square(Loss):
    title = "Square"

    def values(self, scores, labels):
        return ((scores - np.eye(scores.shape[1])[labels]) ** 2).sum(axis=1)

    def slopes(self, scores, labels):
        return 2 * (scores - np.eye(scores.shape[1], dtype=scores.dtype)[labels])


@dataclass(frozen=True)
class Signs(Optimizer):
    title = "Signs"
    remembers = ("last gradient",)
    is_adaptive = True

    def update(self, gradient, memory, count):
        return np.sign(gradient + memory[0]), (gradient,)


@pytest.fixture
def bare_entries(monkeypatch):
    monkeypatch.setitem(LOSSES, "square", Square)
    monkeypatch.setitem(OPTIMIZERS, "signs", Signs)
    return {"loss": "square", "optimizer": "signs"}
