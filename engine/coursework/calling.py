"""Calls a student's loss on a case, with the arrays laid out in the way that it expects."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np

from linearlens.engine.common.arrays import Array, Floats, Ints
from linearlens.engine.coursework.cases import Case
from linearlens.engine.coursework.checked_losses import CheckedLoss
from linearlens.engine.coursework.diagnosis import Answer
from linearlens.engine.coursework.loss_signature import LossSignature
from linearlens.engine.coursework.mistakes import Mistake
from linearlens.engine.coursework.student_function import StudentFunction, call_with
from linearlens.engine.coursework.student_runner.calls import Result
from linearlens.engine.coursework.student_runner.faults import Fault

NOT_A_PAIR = Mistake("not a pair", "It must return two things: the loss, and then dW.")
NOT_WRITTEN = Mistake("not written", "It returns None for the {}, which is not written yet.")


class Layout(NamedTuple):
    """The array shapes and label format that a student's function expects.

    The checker's own layout, "ours", has W as (D, K), X as (N, D) and y as N class indices.
    """

    w: Literal["as ours", "transposed", "vector"] = "as ours"
    transposes_x: bool = False
    y: Literal["indices", "one-hot", "a column", "a row", "−1 and 1"] = "indices"
    tensor_type: str | None = None

    def weights(self, w: Floats) -> Floats:
        return {"as ours": w, "transposed": w.T, "vector": w[:, 0]}[self.w]

    def our_weights(self, w: Floats, shape: tuple[int, ...]) -> Floats:
        """Convert weights or a gradient from this layout back to the checker's `shape`."""
        return w.reshape(shape[::-1]).T if self.w == "transposed" else w.reshape(shape)

    def examples(self, x: Floats) -> Floats:
        return x.T if self.transposes_x else x

    def labels(self, y: Ints, classes: int) -> Array:
        if self.y == "one-hot":
            return self.examples(np.eye(classes)[y])
        return {"indices": y, "a column": y[:, None], "a row": y[None], "−1 and 1": 2 * y - 1}[
            self.y
        ]


class Outcome(NamedTuple):
    """One call's `answer`, or the `problem` that prevented one. `result` is the raw record."""

    answer: Answer
    problem: Fault | Mistake | None
    result: Result


@dataclass(frozen=True)
class LossCaller:
    """Calls a student's function in one layout, on the assumption that it computes `loss`."""

    function: StudentFunction
    signature: LossSignature
    loss: CheckedLoss
    layout: Layout
    old_indexing: bool = False

    def __call__(self, case: Case, reg: float) -> Outcome:
        signature = self.signature
        weights = self.layout.weights(case.w)
        values = {
            signature.weights: weights,
            signature.examples: self.layout.examples(case.x),
            signature.labels: self.layout.labels(case.y, case.w.shape[1]),
            signature.reg: reg,
        }
        call = call_with(values, self.layout.tensor_type)
        result = self.function.call(call._replace(old_indexing=self.old_indexing))
        found = result.fault or self._parts_of(result.returned, weights)
        if not isinstance(found, dict):
            return Outcome({}, found, result)
        if "gradient" in found:
            found["gradient"] = self.layout.our_weights(found["gradient"], case.w.shape)
        return Outcome(found, None, result)

    @property
    def weights_name(self) -> str:
        if self.signature.takes_scores:
            return "scores"
        return "θ" if self.loss.is_binary else "W"

    def __str__(self) -> str:
        """The layout, in words."""
        layout = self.layout
        axes = "N" if self.signature.takes_scores else "D", "1" if self.loss.is_binary else "K"
        shape = f"({', '.join(axes[::-1] if layout.w == 'transposed' else axes)})"
        text = f"{self.weights_name} as {'a vector' if layout.w == 'vector' else shape}"
        if not self.signature.takes_scores:
            text += f" and X as {'(D, N)' if layout.transposes_x else '(N, D)'}"
        if layout.y != "indices":
            text += f", with y as {layout.y}"
        return f"{text}, in PyTorch tensors" if layout.tensor_type else text

    def _parts_of(self, returned: Any, weights: Floats) -> Answer | Mistake:
        """The loss and gradient in what the function returned, or the mistake in its form."""
        if isinstance(returned, np.ndarray):
            if returned.size == 1:
                return {"loss": returned.reshape(())}
            is_gradient = "grad" in self.function.short_name.lower()
            return (
                {"gradient": returned}
                if is_gradient and self._fits(returned, weights)
                else NOT_A_PAIR
            )
        if not isinstance(returned, list) or len(returned) < 2:
            return NOT_A_PAIR
        loss, gradient, *more = returned
        # The assignment's notebook unpacks exactly two results from the functions that it names.
        if more and self.function.short_name.endswith(("_naive", "_vectorized")):
            return NOT_A_PAIR
        if loss is None or gradient is None:
            missing = "loss" if loss is None else "gradient"
            return Mistake(NOT_WRITTEN.name, NOT_WRITTEN.advice.format(missing))
        if isinstance(loss, str) or isinstance(gradient, str):
            return NOT_A_PAIR
        if self._fits(loss, weights) and gradient.size == 1:
            return Mistake(
                "results swapped", "It returns the gradient first. The loss comes first."
            )
        if loss.size != 1:
            return Mistake("loss is an array", f"The loss has shape {loss.shape}, not one number.")
        if not self._fits(gradient, weights):
            how = "is transposed: it has" if gradient.shape == weights.T.shape else "has"
            shapes = f"shape {gradient.shape}, and {self.weights_name} has {weights.shape}"
            return Mistake("dW’s shape", f"The gradient {how} {shapes}.")
        return {"loss": loss.reshape(()), "gradient": gradient}

    def _fits(self, gradient: Floats, weights: Floats) -> bool:
        """Whether the gradient has the weights' shape.

        For a vector, a row or a column will do too.
        """
        if self.loss.is_binary:
            return gradient.squeeze().shape == weights.squeeze().shape
        return gradient.shape == weights.shape


def layouts_for(
    function: StudentFunction, signature: LossSignature, loss: CheckedLoss
) -> Iterator[Layout]:
    """Every layout that courses use for this loss, the most usual first."""
    if loss.is_binary:
        layouts = [
            Layout("vector"),
            Layout("vector", y="a column"),
            Layout("as ours", y="a column"),
            Layout("as ours"),
            Layout("transposed", y="a column"),
            Layout("as ours", True, "a row"),
            Layout("vector", True),
            Layout("vector", y="−1 and 1"),
        ]
    else:
        layouts = [Layout(), Layout("transposed", True)]
        if not signature.takes_scores:
            layouts.insert(1, Layout("transposed"))
            layouts.append(Layout("as ours", True))
        layouts += [each._replace(y=y) for y in ("one-hot", "a column") for each in layouts]
    for layout, tensor_type in product(layouts, function.tensor_types):
        yield layout._replace(tensor_type=tensor_type)
