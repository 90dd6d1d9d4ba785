"""The next step of training, with all of its intermediate values kept."""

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
from linearlens.engine.training.state import State, Step, is_bounded, take_step

# The gradient check's step `h` changes no score by more than this. With very large weights `h` is
# larger, because rounding would otherwise lose it.
LARGEST_SCORE_CHANGE = 1e-4
# The numerical and analytic gradients agree if they differ by at most this fraction of the mean
# absolute gradient of an example, plus that of the regularization.
AGREEMENT = 1e-4
# Two losses this close differ only by rounding, so the numerical gradient is 0.
FLOAT64_NOISE = 1e-14


class BatchLoss(NamedTuple):
    data: float
    penalty: float

    @property
    def total(self) -> float:
        return self.data + self.penalty


class GradientCheck(NamedTuple):
    """One weight's analytic gradient, beside a central finite difference in float64.

    `above` and `below` are the batch's total loss with the weight moved by +`h` and −`h`. If the
    two gradients disagree, `outcome` gives the cause: a kink in the loss, or rounding error.
    """

    h: float
    above: float
    below: float
    analytic: float
    outcome: Literal["agrees", "kink", "rounding"]

    @property
    def numerical(self) -> float:
        return (self.above - self.below) / (2 * self.h)


@dataclass(frozen=True, eq=False)
class Explanation:
    """One step and its intermediate values.

    `losses` and `slopes` (the derivatives with respect to the scores) have a row for each example
    of the batch, and include its class weight. `after` is the same batch's loss once the step is
    taken, or None if the step would diverge.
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
        """The position of training example `row` in the batch.

        If it is not in the batch, use the example of class `label` that has the largest loss.
        """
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

    def most_influential(self, klass: int, count: int) -> tuple[Ints, Ints]:
        """The batch positions of the examples that affect one class's weights most.

        Returns up to `count` that pull the weights toward themselves (negative slope), and up to
        `count` that push them away. Each array has the strongest first.
        """
        slopes = self.slopes[:, klass]
        # Sort by the size of the slope, and break ties, which are common for the SVM, by the loss.
        # Complex numbers sort by their real part and then by their imaginary part.
        order = -np.abs(slopes) - 1j * self.losses

        def strongest(places: Ints) -> Ints:
            if len(places) > count:
                places = places[order[places].argpartition(count)[:count]]
            ranked: Ints = places[order[places].argsort()]
            return ranked

        return strongest(np.flatnonzero(slopes < 0)), strongest(np.flatnonzero(slopes > 0))

    def losses_along(self, klass: int, column: int, offsets: Floats) -> Floats:
        """The batch's total loss with each offset added to one weight, in float64."""
        return np.array(
            [self._with_offset(klass, column, offset)[1] for offset in offsets.tolist()]
        )

    def _with_offset(self, klass: int, column: int, offset: float) -> tuple[Floats, float]:
        """The scores and the total loss, with an offset added to one weight."""
        params = self.state.params.astype(np.float64)
        scores = self.step.scores.astype(np.float64)
        params[klass, column] += offset
        # A weight affects only its own class's scores, each by the offset times the input.
        scores[:, klass] += offset * self.column(column)
        data = data_loss(scores, self.labels, self.settings)
        return scores, data + penalty(params, self.settings)[0]

    def check(self, klass: int, column: int) -> GradientCheck:
        """Compare one weight's analytic gradient with a central finite difference."""
        settings = self.settings
        x = self.column(column)
        params = self.state.params.astype(np.float64)
        weight = float(params[klass, column])
        size = max(
            LARGEST_SCORE_CHANGE / max(1.0, float(np.abs(x).max())),
            1e-8 * float(np.abs(params).max()),
        )
        # Round down to a power of ten.
        h = 10.0 ** math.floor(math.log10(size) + 1e-9)
        totals = []
        moving = []
        for offset in (h, -h):
            scores, total = self._with_offset(klass, column, offset)
            totals.append(total)
            moving.append(example_slopes(scores, self.labels, settings) != 0)
        if math.isclose(*totals, rel_tol=FLOAT64_NOISE):
            totals[1] = totals[0]
        regularization = float(self.penalty_gradient[klass, column])
        analytic = float(self.step.data_gradient[klass, column]) + regularization
        check = GradientCheck(h, totals[0], totals[1], analytic, "agrees")
        scale = float(np.abs(self.slopes[:, klass] * x).mean()) + abs(regularization)
        if abs(check.numerical - analytic) <= AGREEMENT * scale:
            return check
        # At a kink of the loss, the derivative for some score switches between zero and non-zero.
        loss_kink = bool((moving[0] != moving[1]).any())
        l1_kink = settings.l1 > 0 and column < self.inputs.width and abs(weight) < h
        return check._replace(outcome="kink" if loss_kink or l1_kink else "rounding")


def explain(inputs: Inputs, state: State, progress: Progress = silent) -> Explanation:
    """Take the step from `state` as training does, without moving the run."""
    settings = state.settings
    with np.errstate(all="ignore"):
        step = take_step(inputs, state)
        progress(0.5)
        labels = inputs.labels(step.rows)
        losses = example_losses(step.scores, labels, settings)
        slopes = example_slopes(step.scores, labels, settings)
        before = BatchLoss(float(losses.mean()), step.penalty)
        after = None
        if is_bounded(moved := step.after.params):
            scores, _ = batch_gradient(inputs, step.rows, moved, settings)
            after = BatchLoss(data_loss(scores, labels, settings), penalty(moved, settings)[0])
        regularization = penalty(state.params, settings)[1]
    return Explanation(inputs, state, step, labels, losses, slopes, regularization, before, after)


class ExampleGradient(NamedTuple):
    """One example's loss and gradient.

    Row k of `gradient` is `slopes[k]` times the input, with a 1 appended for the bias.
    """

    label: int
    loss: float
    slopes: Floats
    gradient: Floats


def example_gradient(inputs: Inputs, state: State, x: Floats, label: int) -> ExampleGradient:
    """The loss and gradient of any preprocessed input `x`. It need not be in the next batch."""
    with_bias = np.append(x, 1.0)
    scores = (state.params @ with_bias)[None]
    labels = np.array([label])
    loss = float(example_losses(scores, labels, state.settings)[0])
    slopes = example_slopes(scores, labels, state.settings)[0]
    return ExampleGradient(label, loss, slopes, np.outer(slopes, with_bias))


def is_frozen(state: State, klass: int, column: int) -> bool:
    return not hold_frozen(np.ones(state.params.shape, np.float32), state.settings)[klass, column]


def usual_column(inputs: Inputs, settings: Settings, klass: int) -> int:
    """The weight to show by default: the class's first in `trainable`, or the middle pixel's."""
    for each, column in settings.trainable or ():
        if each == klass:
            return column
    if not inputs.are_pixels:
        return 0
    height, width, channels = inputs.data.shape
    return ((height - 1) // 2 * width + (width - 1) // 2) * channels
