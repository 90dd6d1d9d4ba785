"""Checks a student's training loop, from the calls that it makes to its loss function."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from linearlens.engine.common.arrays import Floats, seeded
from linearlens.engine.coursework.comparison import side_by_side
from linearlens.engine.coursework.diagnosis import differs
from linearlens.engine.coursework.mistakes import Mistake
from linearlens.engine.coursework.report import Report, not_supported, wrong
from linearlens.engine.coursework.student_function import (
    EXAMPLES,
    LABELS,
    STRENGTH,
    WEIGHTS,
    Slot,
    StudentFunction,
    call_with,
    is_like,
)
from linearlens.engine.coursework.student_runner.calls import Result
from linearlens.engine.coursework.student_runner.watched_loss import LOSS_ARGUMENT, LossCall
from linearlens.engine.coursework.table import NumberTable

COUNT = 40
WIDTH = 4
CLASSES = 3
BATCH_SIZE = 8
STEPS = 6
LEARNING_RATE = 0.25
REG = 0.4
# The loop may add an input for the bias.
WEIGHT_SHAPES = [[d, CLASSES][::way] for d in (WIDTH, WIDTH + 1) for way in (1, -1)]
RATE_NAMES = r"learning_?rate|rate|lr|alpha|eta|step_?size"
STEP_NAMES = r"(num_|n_|max_)?(iters?|iterations|steps)"
# Gives the new weights from the old weights and the gradient.
Update = Callable[[Floats, Floats], Floats]
MISTAKEN_UPDATES: dict[Mistake, Update] = {
    Mistake(
        "uphill",
        "It steps uphill: the gradient is added to the weights. The gradient points to where "
        "the loss rises, so gradient descent subtracts it.",
    ): lambda w, g: w + LEARNING_RATE * g,
    Mistake(
        "no update", "The weights never change. The update is missing, or is made to a copy."
    ): lambda w, g: w,
    Mistake("no learning rate", "The step is not multiplied by the learning rate."): (
        lambda w, g: w - g
    ),
    Mistake("weights replaced", "The weights are replaced by the step, not moved by it."): (
        lambda w, g: -LEARNING_RATE * g
    ),
    Mistake("reg as learning rate", "The step is multiplied by reg, not the learning rate."): (
        lambda w, g: w - REG * g
    ),
    Mistake("averaged twice", "The gradient is already a mean, and is divided by N again."): (
        lambda w, g: w - LEARNING_RATE * g / BATCH_SIZE
    ),
}


class Loop(NamedTuple):
    """A student's training function, and the values to call it with, apart from the examples."""

    function: StudentFunction
    examples: Slot
    values: dict[Slot | None, Any]
    weights: Slot | None


def loop_check(function: StudentFunction) -> Callable[[], Report] | None:
    """A check of the function, or None unless it is like `train(X, y, learning_rate, …)`."""
    about = function.about
    attribute = function.weights_attribute
    examples, labels, rate = map(function.parameter_like, (EXAMPLES, LABELS, RATE_NAMES))
    is_named = is_like(function.short_name, r"train\w*|fit|sgd|gradient_?descent")
    if not (is_named and examples and labels and rate) or (about.is_method and not attribute):
        return None
    parameter = function.parameter_like(WEIGHTS)
    values: dict[Slot | None, Any] = {Slot(labels): _labels(), Slot(rate): LEARNING_RATE}
    others = {
        STRENGTH: REG,
        STEP_NAMES: STEPS,
        r"(num_|n_)?epochs": 2,
        r"batch_?size": BATCH_SIZE,
        r"loss(_?f\w*)?": LOSS_ARGUMENT,
        WEIGHTS: seeded(1).normal(size=(WIDTH, CLASSES)),
    }
    for pattern, value in others.items():
        if name := function.parameter_like(pattern):
            values[Slot(name)] = value
    weights = Slot(parameter) if parameter else None
    if attribute and not parameter:
        # The loop makes its own starting weights. Setting the attribute to None makes the call
        # report its final value in `Result.changed`.
        weights = Slot(attribute, is_attribute=True)
        values[weights] = None
    if set(about.required) - {examples, *(slot.name for slot in values if slot)}:
        return None
    return lambda: _check(Loop(function, Slot(examples), values, weights))


def _check(loop: Loop) -> Report:
    function = loop.function
    faults = []
    for tensor_type in function.tensor_types:
        # Try both orientations, because CS231n before 2016 kept each example in a column.
        for x in (_examples(), _examples().T):
            call = call_with({loop.examples: x, **loop.values}, tensor_type)
            result = function.call(call._replace(weight_shapes=WEIGHT_SHAPES))
            if result.loss_calls:
                return _judged(loop, result)
            faults.append(result.fault)
    is_assignments = {"learning_rate", "num_iters", "batch_size"} <= set(function.about.parameters)
    if is_assignments and faults[0]:
        return wrong(function.name, "It stopped with an error.", [], faults[0])
    reason = (
        "it does not call a loss function that returns the loss and a gradient for (D, K) weights"
    )
    return not_supported(function.name, reason, faults[0])


def _judged(loop: Loop, result: Result) -> Report:
    name = loop.function.name
    final = _final_weights(loop, result)
    calls = result.loss_calls
    # Some loops call the loss twice in each step, to record it or by an oversight.
    halves = [calls[::2], calls[1::2]] if len(calls) >= 2 * STEPS else []
    calls = next((each for each in halves if _follows(_steps(each, final), _sgd)), calls)
    steps = _steps(calls, final)
    found = list(_batch_mistakes(loop, calls))
    if steps and _follows(steps, _sgd):
        if found:
            return wrong(name, "The update is right, but the loop around it is wrong.", found)
        remark = "Each step subtracts the learning rate times the gradient on a batch."
        return Report(name, True, "The training loop is right.", [remark])
    known = [mistake for mistake, update in MISTAKEN_UPDATES.items() if _follows(steps, update)]
    if not (steps and known):
        if found:
            return wrong(name, "The training loop is wrong.", found)
        return not_supported(name, "its update is neither plain SGD nor a known mistake")
    first, end = steps[0]
    right = _sgd(first.weights, first.gradient)
    return replace(
        wrong(name, "The update of the weights is wrong.", [known[0], *found]),
        case=f"This is its first step, with a learning rate of {LEARNING_RATE} and a made-up dW.",
        inputs=[NumberTable.of("W", first.weights), NumberTable.of("dW", first.gradient)],
        results=side_by_side("new W", end, right, differs(end, right))[0],
    )


def _steps(calls: Sequence[LossCall], final: list[Floats]) -> list[tuple[LossCall, Floats]]:
    """Each call with the weights that came after it, where those are known."""
    return list(zip(calls, [*(each.weights for each in calls[1:]), *final], strict=False))


def _follows(steps: Sequence[tuple[LossCall, Floats]], update: Update) -> bool:
    """Whether every step changed the weights as `update` would."""
    return not any(differs(end, update(call.weights, call.gradient)).any() for call, end in steps)


def _batch_mistakes(loop: Loop, calls: Sequence[LossCall]) -> Iterator[Mistake]:
    given = [each for call in calls for each in call.arguments]
    if any(each is None for each in given):
        yield Mistake("no batch", "The batch is None: its sampling is not written yet.")
        return
    function = loop.function
    if function.parameter_like(STEP_NAMES) and len(calls) < STEPS:
        yield Mistake("ends early", f"It took {len(calls)} of {STEPS} steps. The loop ends early.")
    batches = [batch for call in calls if (batch := _batch_of(call))]
    if len(batches) < len(calls):
        return
    if any(not np.array_equal(_labels()[rows], labels) for rows, labels in batches):
        yield Mistake(
            "labels mismatched",
            "The batch’s labels are not those of its examples. X and y need the same indices.",
        )
    if not function.parameter_like(r"batch_?size"):
        return
    if len(batches[0][0]) != BATCH_SIZE:
        size = len(batches[0][0])
        yield Mistake("batch size", f"A batch has {size} examples, and batch_size is {BATCH_SIZE}.")
    elif len(batches) > 1 and max(rows.max() for rows, _ in batches) < BATCH_SIZE:
        yield Mistake(
            "first examples only",
            "Every batch comes from the first few examples. Sample from all the training data.",
        )
    elif len(batches) > 1 and len({tuple(sorted(rows)) for rows, _ in batches}) == 1:
        yield Mistake("same batch", "Every step uses the same batch. Sample inside the loop.")


def _batch_of(call: LossCall) -> tuple[Any, Any] | None:
    """The rows of the data that a call was given, and its labels, if both can be recognised."""
    arrays = [each for each in call.arguments if isinstance(each, np.ndarray)]
    labels = next((each for each in arrays if each.ndim == 1), None)
    x = next((each for each in arrays if each.ndim == 2), None)
    if x is None or labels is None:
        return None
    for table in (x, x.T):
        if table.shape[1] == WIDTH:
            matches = np.asarray(np.isclose(table[:, None], _examples(), atol=1e-5).all(axis=2))
            if matches.any(axis=1).all():
                return matches.argmax(axis=1), labels
    return None


def _final_weights(loop: Loop, result: Result) -> list[Floats]:
    """The weights that the loop returned or left behind, as a list of one or none."""
    returned = result.returned if isinstance(result.returned, list) else [result.returned]
    left = [result.changed.get(loop.weights.name)] if loop.weights else []
    shape = result.loss_calls[-1].weights.shape
    arrays = [each for each in (*returned, *left) if isinstance(each, np.ndarray)]
    return [each for each in arrays if each.shape == shape][:1]


def _sgd(weights: Floats, gradient: Floats) -> Floats:
    return weights - LEARNING_RATE * gradient


def _examples() -> Floats:
    return seeded(0).normal(size=(COUNT, WIDTH))


def _labels() -> Any:
    return seeded(0).permutation(np.arange(COUNT, dtype=np.int64) % CLASSES)
