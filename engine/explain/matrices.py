"""The numbers of a small model for one example, and the effect of editing one of them."""

import math
from dataclasses import dataclass

import numpy as np

from linearlens.engine.analysis.step import Explanation, is_frozen
from linearlens.engine.common.arrays import Floats
from linearlens.engine.common.errors import LensError
from linearlens.engine.data.dataset import Dataset, SplitName
from linearlens.engine.data.editing import move_example
from linearlens.engine.explain.arithmetic import Line, relation, short, work_out
from linearlens.engine.explain.step_working import MOST_TERMS
from linearlens.engine.explain.wording import read_number
from linearlens.engine.kernels.products import scores_of
from linearlens.engine.model.formula import Number, Operand, call
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.objective import example_slopes, hold_frozen
from linearlens.engine.training.state import is_bounded

MOST_CLASSES = 10
MOST_INPUTS = 16
# The digits shown of error × input. They are few, because the product is only an illustration.
CHAIN_DIGITS = 3


@dataclass(frozen=True, eq=False)
class MatrixSheet:
    """The numbers of one example's pass through the model.

    `gradient` is either that example's own, or the batch's, which the step uses.
    """

    explanation: Explanation
    split: SplitName
    row: int
    label: int
    x: Floats
    with_bias: bool
    scores: Floats
    gradient: Floats

    @property
    def params(self) -> Floats:
        return self.explanation.state.params

    @property
    def inputs(self) -> Inputs:
        return self.explanation.inputs

    def loss(self, scores: Floats) -> float:
        return self.explanation.settings.loss_function.value(scores, self.label)

    def scores_after(self) -> Floats | None:
        """The example's scores once the step is taken, or None if the step would diverge."""
        if self.explanation.after is None:
            return None
        scores: Floats = scores_of(self.x[None], self.explanation.step.after.params)[0]
        return scores

    def relation(self) -> str:
        """The sign "=" if the rounded cells multiply out to the scores shown, or else "≈"."""
        rounded = np.vectorize(lambda value: read_number(short(value)))
        x = np.append(rounded(self.x), self.with_bias)
        return relation(rounded(self.params) @ x, map(short, self.scores))

    def running_sum(self, klass: int, column: int) -> Line:
        """The sum of a score's products up to `column`. Column D adds the bias."""
        width = len(self.x)
        weights = self.params[klass]
        count = min(column + 1, width + self.with_bias)
        amounts = (weights * np.append(self.x, 1))[:count].tolist()
        products = (Number(weights.item(i)) * self.x.item(i) for i in range(width))
        parts = list[Operand]([*products, weights.item(-1)])[:count]
        if width > MOST_TERMS and count > 2:
            parts = [math.fsum(amounts[:-2]), *parts[-2:]]
        done = count == width + self.with_bias
        total = float(self.scores[klass]) if done else math.fsum(amounts)
        title = f"{self.inputs.data.class_names[klass]} {'score' if done else 'so far'}"
        return Line(title, worked=work_out(call("sum", *parts), total))

    def chain(self, klass: int, column: int) -> Line:
        """The chain rule for one entry of the gradient: the class's error dL/ds × the input."""
        slopes = self.gradient[klass]
        value = float(np.append(self.x, 1)[column])
        worked = work_out(Number(slopes.item(-1)) * value, float(slopes[column]), most=CHAIN_DIGITS)
        return Line(f"{self.inputs.data.class_names[klass]}: error × input", worked=worked)

    def stepped_by_hand(self, klass: int, column: int, value: float) -> Floats:
        """The parameters after an update with one entry of the gradient replaced."""
        state = self.explanation.state
        settings = self.explanation.settings
        if is_frozen(state, klass, column):
            raise LensError("That weight is frozen, so no gradient can move it.")
        gradient = hold_frozen(self.gradient.copy(), settings)
        gradient[klass, column] = value
        with np.errstate(all="ignore"):
            direction, _ = settings.update_rule.update(
                gradient, state.memory, state.memory_steps + 1
            )
            params: Floats = state.params - state.rate * direction
            if not is_bounded(params):
                raise LensError("A step with that gradient would make the weights overflow.")
        return params

    def data_with_input(self, column: int, value: float) -> Dataset:
        """The data, edited so that the classifier sees `value` at this input of the example."""
        if self.split != "train":
            raise LensError("Only training examples can be edited.")
        if not self.inputs.feature.is_raw:
            raise LensError("Features are computed from the example, and cannot be edited.")
        data = self.inputs.data
        values = data.train.x[self.row].astype(np.float64).ravel()
        values[column] = _stored_value(self.inputs, self.row, column, value)
        return move_example(data, self.row, values)


def is_small(inputs: Inputs) -> bool:
    return len(inputs.data.class_names) <= MOST_CLASSES and inputs.width <= MOST_INPUTS


def sheet_of(
    explanation: Explanation,
    split: SplitName,
    row: int,
    of_example: bool = False,
    with_bias: bool = True,
) -> MatrixSheet:
    """The sheet for one example. With `of_example`, its gradient is that example's own."""
    inputs = explanation.inputs
    params = explanation.state.params
    x = inputs.rows([row], split)
    labels = inputs.labels(np.array([row]), split)
    scores = scores_of(x, params)
    gradient = explanation.step.gradient
    if of_example:
        gradient = np.outer(example_slopes(scores, labels, explanation.settings), np.append(x, 1))
    shown = scores[0] if with_bias else params[:, :-1] @ x[0]
    return MatrixSheet(explanation, split, row, int(labels[0]), x[0], with_bias, shown, gradient)


def _stored_value(inputs: Inputs, row: int, column: int, wanted: float) -> float:
    """The value to store so that the preprocessed input becomes `wanted`.

    This allows for the edit's own effect on the mean and the spread.
    """
    train = inputs.data.train
    if inputs.data.raw:
        return wanted
    others = np.delete(train.x.reshape(len(train), -1)[:, column], row).astype(np.float64)
    count = len(others)
    if count and inputs.are_pixels:
        return float(others.mean() + wanted * inputs.spread[column] * (count + 1) / count)
    if not count or not others.var():
        raise LensError("This input is standardized, and has no spread in the other examples.")
    if abs(wanted) >= math.sqrt(count):
        raise LensError(f"Standardized, this input stays within ±{short(math.sqrt(count))}.")
    spread = math.sqrt((count + 1) * others.var() / (count - wanted**2))
    return float(others.mean() + wanted * spread)
