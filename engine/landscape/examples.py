"""The training examples that a surface is computed on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints, in_groups, slices
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.kernels.products import batch_gradient, scores_of, split_scores
from linearlens.engine.landscape.blocks import class_groups
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.losses import zero_one_loss
from linearlens.engine.model.objective import data_loss, hold_frozen, penalty
from linearlens.engine.settings import Settings

# Limits on a sample's scores (examples times classes): for a surface that must keep up with play,
# for one that may take its time, and for one that is computed once and then kept.
QUICK_SCORES = 20_000
PATIENT_SCORES = 600_000
LASTING_SCORES = 10_000_000
FEWEST_ROWS = 500
MOST_QUICK_ROWS = 2000
# Up to this many input values are kept as floats; more are converted as they are used.
KEPT_VALUES = 8_000_000
GRADIENT_ROWS = 4096
STACKED_SCORES = 2_000_000


@dataclass(frozen=True, eq=False)
class Examples:
    inputs: Inputs
    rows: Ints
    is_batch: bool = False

    @classmethod
    def sample(cls, inputs: Inputs, scores: int = QUICK_SCORES) -> Self:
        """A fixed sample of the training split, with about `scores` scores if it has that many."""
        classes = inputs.params_shape[0]
        quick = max(FEWEST_ROWS, min(MOST_QUICK_ROWS, QUICK_SCORES // classes))
        count = quick if scores <= QUICK_SCORES else max(quick, scores // classes)
        return cls(inputs, inputs.sample(count))

    @cached_property
    def labels(self) -> Ints:
        return self.inputs.labels(self.rows)

    @property
    def is_whole(self) -> bool:
        return len(self.rows) == len(self.inputs.data.train)

    def scores(self, models: Floats, progress: Progress = silent) -> Floats:
        """(M, N, K) scores, for (M, K, D + 1) parameters."""
        stacked = models.reshape(-1, models.shape[2]).astype(self.inputs.dtype, copy=False)
        size = max(1, KEPT_VALUES // self.inputs.width)
        if len(self.rows) <= size:
            scores = scores_of(self._x, stacked)
        elif self.is_whole and stacked.size <= KEPT_VALUES:
            scores = split_scores(self.inputs, stacked, progress=progress)
        else:
            parts = self._parts(size, progress)
            scores = np.vstack([scores_of(self.inputs.rows(rows), stacked) for rows in parts])
        # Stored class by class, which makes a sum or a maximum over the classes quicker.
        return np.ascontiguousarray(scores.T).reshape(len(models), -1, len(scores)).swapaxes(1, 2)

    def loss_and_error(
        self, scores: Floats, params: Floats, settings: Settings
    ) -> tuple[float, float]:
        """The total loss and the 0-1 loss of one model, from its scores."""
        penalties = (
            penalty(params[rows].astype(float), settings)[0] for rows in class_groups(params)
        )
        total = data_loss(scores.astype(float, copy=False), self.labels, settings) + sum(penalties)
        return total, float(zero_one_loss(scores, self.labels).mean(dtype=float))

    def losses(
        self, models: Sequence[Floats], settings: Settings, progress: Progress = silent
    ) -> list[tuple[float, float]]:
        """The total loss and the 0-1 loss of each model."""
        classes, columns = self.inputs.params_shape
        size = STACKED_SCORES // (classes * max(columns, len(self.rows)))
        found = []
        for few, stage in in_groups(models, size, progress):
            part = np.stack(few) if size > 1 else few[0][None]
            stage(0)
            pairs = zip(self.scores(part, stage), part, strict=True)
            found += [self.loss_and_error(scores, params, settings) for scores, params in pairs]
        return found

    def gradient(self, params: Floats, settings: Settings, progress: Progress = silent) -> Floats:
        """The gradient of the total loss, with zeros for the frozen weights."""
        gradient = penalty(params, settings)[1]
        for rows in self._parts(GRADIENT_ROWS, progress):
            share = len(rows) / len(self.rows)
            gradient += batch_gradient(self.inputs, rows, params, settings)[1] * share
        return hold_frozen(gradient, settings)

    @cached_property
    def _x(self) -> Floats:
        return self.inputs.rows(self.rows)

    def _parts(self, size: int, progress: Progress) -> Iterator[Ints]:
        return (self.rows[part] for part in slices(len(self.rows), size, progress))
