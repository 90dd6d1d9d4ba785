"""The step that is about to be taken, with all of its working kept."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.kernels.products import batch_gradient
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.objective import (
    data_loss,
    example_losses,
    example_slopes,
    hold_frozen,
    penalty,
)
from linearlens.engine.settings import Settings
from linearlens.engine.training.state import State, Step, is_sound, take_step

# A probe moves no score by more than this, unless the weights are too large to feel it.
PROBE = 1e-4
# Two gradients agree within this share of the terms that were added up to make them.
AGREEMENT = 1e-4
# Two losses this close differ only by rounding, and the slope between them is 0.
FLOAT64_NOISE = 1e-14


class BatchLoss(NamedTuple):
    data: float
    penalty: float

    @property
    def total(self) -> float:
        return self.data + self.penalty


class Check(NamedTuple):
    """The batch's total loss with one weight moved up and down by `h`, in float64."""

    h: float
    above: float
    below: float
    analytic: float
    verdict: Literal["agrees", "kink", "rounding"]

    @property
    def slope(self) -> float:
        return (self.above - self.below) / (2 * self.h)


@dataclass(frozen=True, eq=False)
class Explanation:
    """`losses` and `slopes` have a row for each example of the batch, with its class weight in.

    `after` is the same batch's loss once the step is taken, or None if the step would diverge.
    """

    inputs: Inputs
    state: State
    step: Step
    labels: Ints
    losses: Floats
    slopes: Floats
    penalty_gradient: Floats
    before: BatchLoss
    after: BatchLoss | None

    @property
    def settings(self) -> Settings:
        return self.state.settings

    def place_of(self, row: int | None, label: int) -> int:
        """A training row's place in the batch. Failing that, the costliest of its class."""
        places = np.flatnonzero(self.step.rows == row)
        if len(places):
            return int(places[0])
        return int(np.where(self.labels == label, self.losses, -1).argmax())

    def column(self, column: int) -> Floats:
        """One input of every example in the batch. The bias's input is 1."""
        inputs = self.inputs
        if column == inputs.width:
            return np.ones(len(self.labels))
        stored = inputs.stored["train"][self.step.rows, column].astype(np.float64)
        values: Floats = (stored - float(inputs.centre[column])) * inputs.scale
        return values

    def movers(self, klass: int, count: int) -> tuple[Ints, Ints]:
        """The places of the examples that pull a template toward them most, and push it away."""
        slopes = self.slopes[:, klass]
        # The SVM's coefficients often tie. Complex numbers sort by their real part first, so the
        # loss breaks the tie.
        order = -np.abs(slopes) - 1j * self.losses

        def strongest(places: Ints) -> Ints:
            if len(places) > count:
                places = places[order[places].argpartition(count)[:count]]
            ranked: Ints = places[order[places].argsort()]
            return ranked

        return strongest(np.flatnonzero(slopes < 0)), strongest(np.flatnonzero(slopes > 0))

    def losses_along(self, klass: int, column: int, nudges: Floats) -> Floats:
        """The batch's total loss with each nudge added to one weight, in float64."""
        return np.array([self._nudged(klass, column, nudge)[1] for nudge in nudges.tolist()])

    def _nudged(self, klass: int, column: int, nudge: float) -> tuple[Floats, float]:
        """The scores and the total loss."""
        params = self.state.params.astype(np.float64)
        scores = self.step.scores.astype(np.float64)
        params[klass, column] += nudge
        # Scores are linear in a weight: only its class's move, each by the nudge times x.
        scores[:, klass] += nudge * self.column(column)
        data = data_loss(scores, self.labels, self.settings)
        return scores, data + penalty(params, self.settings)[0]

    def check(self, klass: int, column: int) -> Check:
        """The gradient of one weight from two losses alone, by a central difference."""
        settings = self.settings
        x = self.column(column)
        params = self.state.params.astype(np.float64)
        weight = float(params[klass, column])
        size = max(PROBE / max(1.0, float(np.abs(x).max())), 1e-8 * float(np.abs(params).max()))
        h = 10.0 ** math.floor(math.log10(size) + 1e-9)
        totals = []
        moving = []
        for nudge in (h, -h):
            scores, total = self._nudged(klass, column, nudge)
            totals.append(total)
            moving.append(example_slopes(scores, self.labels, settings) != 0)
        if math.isclose(*totals, rel_tol=FLOAT64_NOISE):
            totals[1] = totals[0]
        pull = float(self.penalty_gradient[klass, column])
        analytic = float(self.step.data_gradient[klass, column]) + pull
        check = Check(h, totals[0], totals[1], analytic, "agrees")
        scale = float(np.abs(self.slopes[:, klass] * x).mean()) + abs(pull)
        if abs(check.slope - analytic) <= AGREEMENT * scale:
            return check
        # At a kink of the loss, some score starts or stops mattering.
        loss_kink = bool((moving[0] != moving[1]).any())
        l1_kink = settings.l1 > 0 and column < self.inputs.width and abs(weight) < h
        return check._replace(verdict="kink" if loss_kink or l1_kink else "rounding")


def explain(inputs: Inputs, state: State, progress: Progress = silent) -> Explanation:
    """Take the step from `state` as training does, without moving the run."""
    settings = state.settings
    with np.errstate(all="ignore"):
        step = take_step(inputs, state)
        progress(0.5)
        labels = inputs.labels(step.rows)
        losses = example_losses(step.scores, labels, settings)
        slopes = example_slopes(step.scores, labels, settings)
        before, after = BatchLoss(float(losses.mean()), step.penalty), None
        if is_sound(moved := step.after.params):
            scores, _ = batch_gradient(inputs, step.rows, moved, settings)
            after = BatchLoss(data_loss(scores, labels, settings), penalty(moved, settings)[0])
        pull = penalty(state.params, settings)[1]
    return Explanation(inputs, state, step, labels, losses, slopes, pull, before, after)


def is_frozen(state: State, klass: int, column: int) -> bool:
    return not hold_frozen(np.ones(state.params.shape, np.float32), state.settings)[klass, column]


def usual_column(inputs: Inputs, settings: Settings, klass: int) -> int:
    """A weight to show until one is picked: one that trains, or else the middle pixel's."""
    for each, column in settings.trainable or ():
        if each == klass:
            return column
    if not inputs.are_pixels:
        return 0
    height, width, channels = inputs.data.shape
    return ((height - 1) // 2 * width + (width - 1) // 2) * channels
