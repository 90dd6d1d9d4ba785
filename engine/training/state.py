"""One moment of training, and the two things that lead to another: a step and a change."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints, frozen, seeded
from linearlens.engine.common.errors import LensError
from linearlens.engine.data.limits import check_model
from linearlens.engine.kernels.blas import one_thread
from linearlens.engine.kernels.products import batch_gradient
from linearlens.engine.model.imbalance import class_counts
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.objective import hold_frozen, penalty
from linearlens.engine.model.optimizers.base import Memory, Optimizer
from linearlens.engine.model.schedules import Schedule
from linearlens.engine.settings import Settings
from linearlens.engine.training.batches import Cursor
from linearlens.engine.training.recording import Recording

# Past this, a weight's loss could overflow float32 or wreck a plot's axes.
LARGEST_WEIGHT = 1e12


@dataclass(frozen=True, eq=False)
class Change:
    """What the user set at one iteration. A branch's first change always has `params`.

    A first change may have a `recording`, which gives the weights while that change is in force.
    """

    iteration: int
    settings: Settings
    # The learning rate before any schedule: the one in `settings`, or else the automatic one.
    rate: float
    params: Floats | None = None
    # Whether `params` were set by the user, rather than drawn from the seed.
    edited: bool = False
    recording: Recording | None = None

    @cached_property
    def optimizer(self) -> Optimizer:
        return self.settings.update_rule

    @cached_property
    def schedule(self) -> Schedule:
        return self.settings.rate_schedule


class State(NamedTuple):
    """All that the next step depends on. `change` is the latest at or before `iteration`."""

    iteration: int
    params: Floats
    memory: Memory
    memory_steps: int
    cursor: Cursor
    change: Change
    # The iteration at which the learning rate or its schedule was last set.
    schedule_start: int = 0

    @property
    def settings(self) -> Settings:
        return self.change.settings

    @property
    def rate(self) -> float:
        """The learning rate of the next step, after the schedule."""
        return self.change.rate * self.change.schedule.factor(self.iteration - self.schedule_start)

    @property
    def nbytes(self) -> int:
        return self.params.nbytes * (1 + len(self.memory))

    def batch(self, inputs: Inputs) -> Ints:
        return self.cursor.batch(len(inputs.data.train), self.change.settings)


class Step(NamedTuple):
    """The intermediate results of one step. The scores and the penalty are from before it."""

    rows: Ints
    scores: Floats
    penalty: float
    data_gradient: Floats
    gradient: Floats
    direction: Floats
    after: State


@one_thread()
def take_step(inputs: Inputs, state: State) -> Step:
    """Take one step of training, with the matrix products kept to one thread."""
    return work_step(inputs, state)


def work_step(inputs: Inputs, state: State) -> Step:
    """Draw a batch, compute its gradient and update the weights.

    The caller must be inside `one_thread`. A loop enters that once and calls this, and other code
    calls `take_step`.
    """
    rows = state.batch(inputs)
    scores, data_gradient = batch_gradient(inputs, rows, state.params, state.change.settings)
    regularization, gradient, direction, after = descend(inputs, state, rows, data_gradient)
    return Step(rows, scores, regularization, data_gradient, gradient, direction, after)


def descend(
    inputs: Inputs, state: State, rows: Ints, data_gradient: Floats
) -> tuple[float, Floats, Floats, State]:
    """Finish a step, given the gradient of the batch's data loss.

    Returns the regularization loss, the total gradient, the update direction and the next state.
    """
    iteration, params, memory, memory_steps, cursor, change, schedule_start = state
    regularization, gradient = penalty(params, change.settings)
    gradient += data_gradient
    hold_frozen(gradient, change.settings)
    direction, memory = change.optimizer.update(gradient, memory, memory_steps + 1)
    moved = direction * -state.rate
    moved += params
    moved.setflags(write=False)
    cursor = cursor.after(len(rows), len(inputs.data.train.y))
    after = State(iteration + 1, moved, memory, memory_steps + 1, cursor, change, schedule_start)
    return regularization, gradient, direction, after


def multiplications(inputs: Inputs, state: State) -> int:
    """How many multiplications it takes to score the next batch."""
    return min(state.settings.batch_size, len(inputs.data.train)) * state.params.size


def is_bounded(params: Floats) -> bool:
    """Whether the weights are all finite numbers of a usable size."""
    return bool(np.vdot(params, params) < LARGEST_WEIGHT**2)


def fitted(inputs: Inputs, settings: Settings) -> Settings:
    """Validate the settings against this model, and turn "balanced" class weights into numbers."""
    classes, columns = shape = inputs.params_shape
    for weight in settings.trainable or ():
        if weight[0] >= classes or weight[1] >= columns:
            raise LensError(f"There is no weight {weight}: the parameters are {shape}.")
    return settings.for_classes(class_counts(inputs.data))


def check_params(inputs: Inputs, params: Floats) -> None:
    """Refuse parameters that do not suit this model."""
    if params.shape != inputs.params_shape:
        raise LensError(f"The parameters must be {inputs.params_shape}, not {params.shape}.")
    if not is_bounded(params):
        raise LensError(f"Weights must be finite numbers, smaller than {LARGEST_WEIGHT:.0e}.")


def first_state(change: Change) -> State:
    assert change.params is not None
    memory = change.settings.update_rule.empty_memory(change.params)
    return State(0, change.params, memory, 0, Cursor(), change)


def recorded_state(change: Change, iteration: int) -> State | None:
    """The state at an iteration, if the change has a recording that reaches it."""
    recording = change.recording
    if recording is None or iteration > recording.length:
        return None
    params = recording.snapshots[iteration // recording.every]
    batch_size = min(change.settings.batch_size, recording.examples)
    # An epoch's last batch may be short.
    epochs, batches = divmod(iteration, -(-recording.examples // batch_size))
    cursor = Cursor(epochs * recording.examples + batches * batch_size)
    return State(iteration, params, change.optimizer.empty_memory(params), 0, cursor, change)


def next_state(inputs: Inputs, state: State) -> State:
    """The state one step later on its branch: the recorded one, or else the one trained."""
    return recorded_state(state.change, state.iteration + 1) or take_step(inputs, state).after


def apply_change(inputs: Inputs, state: State, change: Change) -> State:
    """The state with `change` applied. The optimizer's memory is kept if the new one can use it."""
    params = state.params if change.params is None else change.params
    old, new = state.settings, change.settings
    if old.update_rule.remembers == new.update_rule.remembers:
        memory = tuple(hold_frozen(m.copy(), new) for m in state.memory)
        steps = state.memory_steps
    else:
        memory = new.update_rule.empty_memory(params)
        steps = 0
    cursor = state.cursor
    if new.seed != old.seed:
        cursor = cursor.leaving_seed(old.seed, len(inputs.data.train))
    is_same = (change.rate, change.schedule) == (state.change.rate, state.change.schedule)
    start = state.schedule_start if is_same else state.iteration
    return State(state.iteration, params, memory, steps, cursor, change, start)


def starting_params(inputs: Inputs, settings: Settings) -> Floats:
    """The dataset's own start, or seeded random weights and no bias."""
    # The size is checked only for a new start, so that a larger run that was saved still opens.
    shape = inputs.data.shape if inputs.are_pixels else (inputs.width,)
    check_model(len(inputs.data.class_names), shape)
    start = inputs.data.start
    if start is not None and inputs.feature.is_raw:
        return frozen(start.astype(inputs.dtype))
    params = np.empty(inputs.params_shape, inputs.dtype)
    random = seeded(settings.seed)
    for row in params:
        row[:] = random.standard_normal(len(row)) * (settings.start_spread / inputs.typical_length)
    params[:, -1] = 0
    return frozen(params)
