"""Works out from a loss function's parameters where it takes W, X, y and reg."""

from typing import NamedTuple

from linearlens.engine.coursework.student_function import (
    BIAS_ATTRIBUTES,
    EXAMPLES,
    LABELS,
    SCORES,
    STRENGTH,
    WEIGHTS,
    Slot,
    StudentFunction,
    is_like,
)

FORMS = "(W, X, y, reg), (scores, y), (theta, X, y), or (X, y) in a class that has self.W"


class LossSignature(NamedTuple):
    """Where a loss function takes each of its arguments.

    For the form `f(scores, y)`, `examples` is None and `weights` is the slot for the scores.
    """

    weights: Slot
    examples: Slot | None
    labels: Slot
    reg: Slot | None

    @property
    def takes_scores(self) -> bool:
        return self.examples is None

    @property
    def is_assignments(self) -> bool:
        """Whether it is the course assignment's `f(W, X, y, reg)`, which must return dW too."""
        return bool(self.reg) and not self.weights.is_attribute and self.weights.name == "W"


def loss_signature(function: StudentFunction) -> LossSignature | None:
    """How to call a loss function, or None if its parameters fit no form that courses use."""
    required = function.about.required
    named = [function.parameter_like(each) for each in (WEIGHTS, EXAMPLES, LABELS)]
    weights, examples, labels = named
    if any(name in BIAS_ATTRIBUTES for name in required) and examples:
        return None
    if weights and examples and labels:
        return _with_strength(function, Slot(weights), examples, labels)
    if attribute := function.weights_attribute:
        data = [examples, labels] if examples and labels else required[:2]
        if len(data) < 2 or set(BIAS_ATTRIBUTES) & set(function.about.own_names):
            return None
        if not (is_like(data[0], SCORES) and not examples):
            return _with_strength(function, Slot(attribute, is_attribute=True), *data)
    if len(required) == 2 and is_like(required[0], SCORES) and required[1] == labels:
        # In a method, X probably means the examples, and the checker cannot set up its model.
        is_examples = function.about.is_method and required[0] == "X"
        return None if is_examples else LossSignature(Slot(required[0]), None, Slot(labels), None)
    if len(required) == 4 and not function.about.is_method:
        return _with_strength(function, Slot(required[0]), required[1], required[2])
    return None


def _with_strength(
    function: StudentFunction, weights: Slot, examples: str, labels: str
) -> LossSignature | None:
    """Complete the signature by finding `reg`. None if a required parameter is unexplained.

    If no parameter has a usual name for `reg`, a single leftover one is taken for it, unless its
    name suggests a count or a margin.
    """
    about = function.about
    left = [name for name in about.required if name not in (weights.name, examples, labels)]
    strength = function.parameter_like(STRENGTH)
    if strength is None and left and not is_like(left[0], r"[mn]|num_\w+|n_\w+|k|delta|margin"):
        strength = left[0]
    if set(left) - {strength}:
        return None
    reg = Slot(strength) if strength else None
    held = [name for name in about.own_names if is_like(name, STRENGTH)]
    if reg is None and weights.is_attribute and held:
        reg = Slot(held[0], is_attribute=True)
    return LossSignature(weights, Slot(examples), Slot(labels), reg)
